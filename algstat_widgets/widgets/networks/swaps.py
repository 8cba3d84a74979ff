"""Double edge swaps, which preserve every degree."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, override

import networkx as nx
import numpy as np

from ... import networks
from ...core.formatting import format_count, format_subscript
from ...core.types import Array
from ...plotting.charts import draw_nodes
from ...view import Explorer, Integer, Panel, Picture, Value, format_target_id, remembered
from ...view.drawing.labels import abbreviate_labels
from .graph_data import NetworkData, as_simple_graph, compute_circular_layout

_MAX_SWAPS = 40
_EXAMPLE = [(1, 2), (2, 5), (5, 7), (7, 8), (1, 4), (4, 5), (3, 6)]


@dataclass(frozen=True)
class SwapState:
    """`nodes` is the last swap, (a, b, c, d), or empty if the graph allows none."""

    before: nx.Graph
    after: nx.Graph
    nodes: tuple[Hashable, ...]


def _as_undirected_graph(data: Any) -> nx.Graph:
    graph = as_simple_graph(data, 14, 30)
    if graph.is_directed():
        raise ValueError("This explorer swaps undirected edges, but the graph is directed.")
    return graph


class Swaps(Explorer):
    """A swap on a drawn graph: blue edges go, red edges come, and no degree changes.

    Play takes random swaps. Click two edges on the right to swap their ends.

    Attributes
    ----------
    random : int
        The number of random swaps.
    data : networkx.Graph or list of edges
        An undirected simple graph of up to 14 nodes and 30 edges.
    chosen : tuple
        The swaps (a, b, c, d) applied after the random ones.
    picked : tuple
        The edge selected for the next swap, or ().
    seed : int
        The random seed.
    """

    random = Integer(1, 1, _MAX_SWAPS, "random swaps")
    data = NetworkData(lambda: _EXAMPLE, _as_undirected_graph)
    chosen = Value((), lambda swaps: tuple(map(tuple, swaps)))
    picked = Value((), tuple)
    seed = Integer(0, 0, 10**9)

    presets = {
        "Eight nodes": {},
        "A ring": {"data": [(n, n % 6 + 1) for n in range(1, 7)]},
        "A graph with no swap": {"data": [(1, 2), (1, 3), (1, 4), (1, 5), (2, 3)]},
    }
    file_defaults = {"random": 1}
    seconds_per_step = 1.2

    @override
    def consequences(self, values: Mapping[str, Any]) -> Mapping[str, Any]:
        """Clear the chosen swaps when the random swaps that precede them change."""
        return {"chosen": (), "picked": ()} if values.keys() & {"random", "data", "seed"} else {}

    @override
    def advance(self) -> dict[str, Any]:
        return {"random": self.random % _MAX_SWAPS + 1}

    @remembered("data", "seed")
    def _sample_swap_states(self) -> list[SwapState]:
        generator, graph, states = np.random.default_rng(self.seed), self.data, []
        for _ in range(_MAX_SWAPS):
            options = list(networks.swaps(graph))
            swap = options[generator.integers(len(options))] if options else ()
            states.append(
                SwapState(graph, graph := networks.swap(graph, swap) if swap else graph, swap)
            )
        return states

    @override
    def compute(self) -> SwapState:
        state = self._sample_swap_states()[self.random - 1]
        for swap in self.chosen:
            state = SwapState(state.after, networks.swap(state.after, swap), swap)
        return state

    @override
    def draw(self, picture: Picture, result: SwapState) -> None:
        order = sorted(self.data.nodes, key=lambda node: (len(str(node)), str(node)))
        positions = dict(zip(order, compute_circular_layout(len(order)), strict=True))
        radius = 14 if len(str(order[-1])) < 3 else 21
        a, b, c, d = result.nodes or [None] * 4
        removed, added = ([(a, b), (c, d)], [(a, d), (c, b)]) if result.nodes else ([], [])
        unchanged = [edge for edge in result.before.edges if set(edge) not in map(set, removed)]
        pictures = {
            "Before": [(unchanged, "ink"), (removed, "model")],
            "The move": [(removed, "model"), (added, "warning")],
            "After: click two edges": [(unchanged, "ink"), (added, "warning")],
        }
        for column, (title, layers) in enumerate(pictures.items()):
            panel = picture.panel(
                (20 + 320 * column, 35, 280, 280), (-1.3, 1.3), (-1.3, 1.3), title=title
            )
            for edges, color in layers:
                panel.lines(
                    [[positions[u], positions[v]] for u, v in edges],
                    color,
                    2 if color == "ink" else 4,
                )
            if column == 2:
                self._draw_buttons(panel, result.after, positions)
            draw_nodes(panel, positions, radius)
            for node, degree in (result.before, result.before, result.after)[column].degree:
                x, y = (1 + (radius + 12) / 108) * positions[node]
                panel.text(x, y, "0" if column == 1 else str(degree), "fit", bold=True)
        text = picture.panel((0, 325, 960, 70))
        text.legend(("removed", "model", "line"), at=(300, 10))
        text.legend(("added", "warning", "line"), at=(410, 10))
        text.legend(("degree, or its change", "fit", "dot"), at=(505, 10))
        if result.nodes:
            text.text(0.482, 0.3, self._format_monomial(added), "warning", size=22, anchor="right")
            text.text(0.5, 0.3, "−", size=22)
            text.text(0.518, 0.3, self._format_monomial(removed), "model", size=22, anchor="left")
        swap_count = sum(1 for _ in networks.swaps(result.after))
        picture.caption = (
            "Each node loses as many edges as it gains. "
            f"The new graph allows {format_count(swap_count, 'swap')}."
            if result.nodes
            else "No swap keeps this graph simple, so it is the only one with its degrees."
        )

    def _format_monomial(self, edges: Sequence[tuple[Hashable, Hashable]]) -> str:
        labels = abbreviate_labels(tuple(map(str, self.data)), 8)
        label_by_node = dict(zip(self.data, labels, strict=True))
        names = (sorted(label_by_node[end] for end in edge) for edge in edges)
        return " ".join(
            f"p{format_subscript(u + v)}"
            if (u + v).isdecimal() and len(u + v) == 2
            else f"p({u},{v})"
            for u, v in names
        )

    def _draw_buttons(
        self, panel: Panel, graph: nx.Graph, positions: dict[Hashable, Array]
    ) -> None:
        swap_by_edge = {  # the edges that can be swapped with the picked one
            frozenset(swap[2 - offset : 4 - offset]): swap
            for swap in networks.swaps(graph)
            for offset in (0, 2)
            if set(swap[offset : offset + 2]) == set(self.picked)
        }
        for edge in graph.edges:
            x, y = 0.58 * positions[edge[0]] + 0.42 * positions[edge[1]]
            is_selected = set(edge) == set(self.picked)
            is_swappable = frozenset(edge) in swap_by_edge
            panel.dots(
                x,
                y,
                "data" if is_selected or is_swappable else "muted",
                9 if is_selected else 7 if is_swappable else 4,
            )
            panel.button(
                format_target_id("edge", sorted(map(repr, edge))),
                x,
                y,
                self._select_edge(swap_by_edge, edge),
            )

    def _select_edge(
        self,
        swap_by_edge: dict[frozenset[Hashable], tuple[Hashable, ...]],
        edge: tuple[Hashable, Hashable],
    ) -> dict[str, Any]:
        if frozenset(edge) in swap_by_edge:
            return {"chosen": (*self.chosen, swap_by_edge[frozenset(edge)]), "picked": ()}
        return {"picked": () if set(edge) == set(self.picked) else edge}
