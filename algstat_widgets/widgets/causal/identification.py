"""An editor for an ADMG that shows the formula for an effect, or a hedge."""

import itertools
import string
import textwrap
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, override

import numpy as np

from ... import causal
from ...causal import Edge, Graph
from ...causal.graph import GraphLike, Node
from ...causal.models.examples import create_logistic_model
from ...causal.notation import ARROW
from ...causal.roles import Roles
from ...core.formatting import format_fixed, format_list, truncate_text
from ...core.types import Array
from ...plotting.causal_graphs import GraphPanel
from ...plotting.formulas import draw_formula
from ...view import Choice, Integer, Picture, format_target_id
from .editing import (
    GraphExplorer,
    NodePair,
    ParameterChanges,
    cycle_edge_state,
    draw_button,
    interpret_ends,
    replace_endpoint,
)
from .inputs import GraphParameter

_NODE_COUNTS = range(2, 8)
_MAX_CONFOUNDERS = 7
_CLICK_TOLERANCE = 14
_ARC_OFFSET = 26


class EffectAnalysis(NamedTuple):
    """One effect. `probabilities` holds P(effect = 1) at both levels of the cause, by method."""

    cause: str
    effect: str
    identified: causal.IdentificationResult
    backdoor: causal.BackdoorSets
    probabilities: dict[str, Array]


def _as_observed_admg(graph: GraphLike) -> Graph:
    """Return the diagram with its latent nodes replaced by <-> edges."""
    admg = causal.as_admg(graph)
    if admg.roles.adjusted:
        raise ValueError(
            f"The graph declares {format_list(admg.roles.adjusted)} as adjusted, but this explorer "
            "chooses the adjustment itself. Remove that role."
        )
    return causal.latent_projection(admg) if admg.roles.latent else admg


def _split_bidirected_edges(graph: Graph) -> tuple[Graph, list[Edge]]:
    directed = Graph((edge for edge in graph.edges if edge.is_directed), graph.nodes)
    return directed, [edge for edge in graph.edges if not edge.is_directed]


def _compute_edge_curves(
    graph_panel: GraphPanel, pairs: Sequence[Sequence[Node]], offset: float
) -> Array:
    """Return parabolic arcs between node boundaries, bent by `offset` to clear a straight edge.

    Only arcs between neighbours on the circle bend outwards: others would pass behind a node.
    """
    start, end = graph_panel.get_endpoints(pairs).transpose(1, 0, 2)[:, :, None]
    length = np.linalg.norm(end - start, axis=2, keepdims=True)
    normal = (end - start)[..., ::-1] * (1, -1) / length
    normal *= np.where((normal * (start + end)).sum(2, keepdims=True) < -1e-6, -1, 1)
    side = np.linalg.norm(np.subtract(*list(graph_panel.positions.values())[:2]))
    normal *= np.where(length > side + 1, -0.7, 1)
    fraction = 0.5 + np.linspace(-1, 1, 25)[:, None] * (0.5 - graph_panel.radius / length)
    return start + fraction * (end - start) + 4 * offset * fraction * (1 - fraction) * normal


class Identification(GraphExplorer):
    """A causal diagram, with the formula for an effect or the hedge that rules one out.

    A click between two nodes changes their edge, and a click on a node makes it the cause. The
    formula is checked on a random binary model.

    Attributes
    ----------
    graph : Graph
        An ADMG of 2 to 7 observed nodes.
    ends : tuple of str
        The cause and the effect, or () for the default `pair`.
    tool : {"confounding", "arrow"}
        Whether a click changes a <-> edge or a --> edge.
    seed : int
        The seed of the random model.
    """

    height = 450
    seconds_per_step = 0.8

    graph = GraphParameter("X --> M --> Y; X <-> Y", "graph", _NODE_COUNTS, _as_observed_admg)
    ends = NodePair("cause", "effect")
    tool = Choice({"confounding": "hidden common causes", "arrow": "arrows"}, "clicks change")
    seed = Integer(0, 0, 10**6)

    presets = {
        "Back door": {"graph": "X <-- Z --> Y; X --> Y"},
        "Front door": {"graph": "X --> M --> Y; X <-> Y"},
        "The bow": {"graph": "X --> Y; X <-> Y"},
        "An instrument": {"graph": "Z --> X --> Y; X <-> Y"},
        "The napkin": {"graph": "W --> Z --> X --> Y; W <-> X; W <-> Y", "seed": 6},
    }

    @override
    def interpret_roles(self, roles: Roles) -> ParameterChanges:
        return interpret_ends(roles)

    @property
    def pair(self) -> tuple[str, ...]:
        """The `ends`, by default X and Y if the graph has them, or its first and last node."""
        nodes = tuple(map(str, self.graph.nodes))
        return self.ends or (("X", "Y") if {"X", "Y"} <= set(nodes) else (nodes[0], nodes[-1]))

    @override
    def compute(self) -> EffectAnalysis:
        graph, (x, y) = self.graph, self.pair
        identified, probabilities = causal.identify(graph, x, y), {}
        if len(_split_bidirected_edges(graph)[1]) <= _MAX_CONFOUNDERS:
            model = create_logistic_model(graph, self.seed)
            probabilities["seeing"] = np.array([model.probability({y: 1}, {x: k}) for k in (0, 1)])
            probabilities["doing"] = np.array(
                [model.do({x: k}).probability({y: 1}) for k in (0, 1)]
            )
            if identified.identifiable:
                probabilities["formula"] = identified.evaluate(model)[:, 1]
        return EffectAnalysis(x, y, identified, causal.backdoor_sets(graph, x, y), probabilities)

    @override
    def advance(self) -> dict[str, int]:
        return {"seed": (self.seed + 1) % 10**6}

    @override
    def draw(self, picture: Picture, result: EffectAnalysis) -> None:
        self._draw_editor(picture, result)
        identified = result.identified
        color = "fit" if identified.identifiable else "warning"
        panel = picture.panel((440, 45, 500, 165), (0, 500), (165, 0))
        panel.rectangles(0, 0, 500, 165, color, 0.08)
        title = truncate_text(identified.summary().title, 56)
        panel.text(250, -17, title, color, size=15, bold=True)
        if identified.formula:
            draw_formula(panel, identified.formula)
        else:
            lines = textwrap.wrap(str(identified.obstruction), 58, max_lines=7)
            for row, line in enumerate(lines):
                panel.text(250, 82 + 22 * (row - (len(lines) - 1) / 2), line, size=14.5)
        self._draw_check(picture, result)
        backdoor_set = result.backdoor.one
        adjustment = (
            "No back-door set"
            if backdoor_set is None
            else f"A back-door set: {{{format_list(backdoor_set)}}}"
        )
        panel.text(250, 177, truncate_text(adjustment, 66), "muted")
        arbitrary = identified.formula.arbitrary if identified.formula else ()
        remark = (
            f"Any value of {format_list(arbitrary)} gives the same answer. " if arbitrary else ""
        )
        picture.caption = (
            f"{remark}Click between two nodes to change their "
            f"{'arrow' if self.tool == 'arrow' else 'hidden common cause'}, and on a node to make "
            "it the cause. Step draws another model."
        )

    def _draw_editor(self, picture: Picture, result: EffectAnalysis) -> None:
        nodes, (directed, bidirected) = self.graph.nodes, _split_bidirected_edges(self.graph)
        picture.panel((20, 45, 380, 10), title="Your diagram")
        # From X at the bottom left, over the top, to Y at the bottom right.
        order = sorted(nodes, key=lambda node: (node == "Y") - (node == "X"))
        top = (len(order) - 1) // 2
        graph_panel = GraphPanel(picture, (55, 62, 310, 310), order[top:] + order[:top], 20)
        pairs = list(itertools.combinations(nodes, 2))
        nonadjacent_pairs = [(x, y) for x, y in pairs if y not in self.graph.neighbours(x)]
        graph_panel.panel.lines(
            graph_panel.get_endpoints(nonadjacent_pairs), "faint", 1.2, dashed=True
        )
        if hedge := result.identified.obstruction:
            directed_part, confounded = _split_bidirected_edges(self.graph.subgraph(hedge.outer))
            for edges, offset in (list(directed_part.edges), 0), (confounded, _ARC_OFFSET):
                graph_panel.panel.lines(
                    _compute_edge_curves(graph_panel, edges, offset), "warning", 13, opacity=0.22
                )
        for curve in _compute_edge_curves(graph_panel, bidirected, _ARC_OFFSET):
            graph_panel.panel.lines([curve[1:-1]], "accent", 2, dashed=True)
            for head_base, tip in curve[[2, 0]], curve[[-3, -1]]:
                graph_panel.panel.arrow(
                    tip + 11 * (head_base - tip) / np.hypot(*(head_base - tip)), tip, "accent"
                )
        graph_panel.draw_graph(directed, colors={result.cause: "data", result.effect: "sky"})
        click_panel = picture.panel((25, 45, 370, 344), (-185, 185), (-172, 172))
        click_panel.on_pointer("graph", partial(self._handle_click, graph_panel, pairs, result))
        graph_panel.panel.legend(("cause", "data", "dot"), ("effect", "sky", "dot"), at=(-30, 348))
        entries = [("hidden common cause", "accent", "dashes"), ("hedge", "warning", "patch")]
        graph_panel.panel.legend(*entries[: 2 if hedge else 1], at=(55, 348))
        new_node = next(name for name in string.ascii_uppercase[::-1] if name not in nodes)
        others = [node for node in nodes if node not in result[:2]]
        if len(nodes) + 1 in _NODE_COUNTS:
            add_changes = {"graph": Graph(self.graph.edges, [*nodes, new_node]), "ends": result[:2]}
            draw_button(picture, (310, 397, 76, 23), "add", "+ node", add_changes)
        if others:
            remove_changes = {
                "graph": self.graph.subgraph({*nodes} - {others[0]}),
                "ends": result[:2],
            }
            name, label = (
                format_target_id("remove", others[0]),
                f"− {truncate_text(str(others[0]), 6)}",
            )
            draw_button(picture, (310, 424, 76, 23), name, label, remove_changes)

    def _handle_click(
        self,
        graph_panel: GraphPanel,
        pairs: list[tuple[Node, Node]],
        analysis: EffectAnalysis,
        *point: float,
    ) -> ParameterChanges:
        if (node := graph_panel.find_node(point)) is not None:
            return {"ends": replace_endpoint(analysis[:2], 0, str(node))}
        directed, bidirected = _split_bidirected_edges(self.graph)
        curves = np.concatenate(
            [
                _compute_edge_curves(graph_panel, pairs, 0),
                _compute_edge_curves(graph_panel, bidirected, _ARC_OFFSET),
            ]
        )
        distances = np.linalg.norm(curves - point, axis=2).min(axis=1)
        if distances.min() > _CLICK_TOLERANCE:
            return {}
        x, y = [*pairs, *bidirected][distances.argmin()][:2]
        if self.tool == "arrow":
            directed = cycle_edge_state(directed, x, y)
        else:
            bidirected = list({*bidirected} ^ {Edge(x, y, ARROW, ARROW)})
        return {"graph": Graph([*directed.edges, *bidirected], directed.nodes)}

    def _draw_check(self, picture: Picture, result: EffectAnalysis) -> None:
        x, y = (truncate_text(name, 10) for name in result[:2])
        box, title = (490, 275, 270, 145), "On a random model of this diagram"
        picture.panel((440, 275, 500, 10), title=title)
        panel = picture.panel(box, (-0.5, 1.5), (0, 1.1))
        if not result.probabilities:
            message = f"Drawn for up to {_MAX_CONFOUNDERS} hidden common causes."
            panel.text(1, 0.6, message, "muted")
            return
        styles = {
            "seeing": ("seeing", "muted", "patch"),
            "doing": ("doing: the truth", "model", "patch"),
            "formula": ("the formula", "fit", "patch"),
        }
        for index, (name, probabilities) in enumerate(result.probabilities.items()):
            centres = np.arange(2) + 0.28 * (index - (len(result.probabilities) - 1) / 2)
            panel.bars(centres, probabilities, 0.25, styles[name][1], 0.6)
            for centre, probability in zip(centres, probabilities, strict=True):
                panel.text(
                    centre, probability, format_fixed(probability, 2), size=12, offset=(0, 9)
                )
        panel.x_axis(ticks={0: f"{x} = 0", 1: f"{x} = 1"})
        panel.y_axis(f"P({y} = 1)", {0: "0", 0.5: "0.5", 1: "1"})
        panel.legend(*map(styles.__getitem__, result.probabilities), at=(280, 60))
