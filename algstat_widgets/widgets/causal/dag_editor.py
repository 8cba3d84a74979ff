"""An editor for a DAG that shows its paths and its Markov equivalence class."""

import itertools
import math
import string
from functools import lru_cache, partial
from typing import NamedTuple, override

import numpy as np

from ... import causal
from ...causal import Graph
from ...causal.graph import Node
from ...causal.roles import Roles
from ...core.formatting import format_count, truncate_text
from ...plotting.causal_graphs import EdgeStyle, GraphPanel, format_unicode_arrows
from ...view import Integer, Picture, format_target_id
from .editing import (
    GraphExplorer,
    NodeNames,
    NodePair,
    ParameterChanges,
    cycle_edge_state,
    draw_button,
    interpret_ends,
    return_changes,
)
from .inputs import GraphParameter

_NODE_COUNTS = range(2, 8)
_PAGE_SIZE = 12
_LISTED_PATHS = 5
_CLICK_TOLERANCE = 14


class DagAnalysis(NamedTuple):
    """The paths between the selected nodes, and the Markov equivalence class."""

    paths: causal.Paths
    cpdag: Graph
    class_size: int


@lru_cache(maxsize=16)
def _get_member_page(cpdag: Graph, offset: int) -> list[Graph]:
    return list(itertools.islice(causal.members(cpdag), offset, offset + _PAGE_SIZE))


class DagEditor(GraphExplorer):
    """A DAG with its open and blocked paths, its CPDAG and all DAGs equivalent to it.

    Click between two nodes to add, reverse or remove their edge, and on a node to condition on it.

    Attributes
    ----------
    graph : Graph
        A DAG of 2 to 7 nodes.
    ends : tuple of str
        The endpoints of the paths, or () for the default `pair`.
    path : int
        The number of the highlighted path, or 0 for all.
    given : tuple of str
        The conditioning set.
    page : int
        The page of the equivalence class, with 12 DAGs each.
    """

    height = 460

    graph = GraphParameter("A <-- E --> D; A --> B <-- D; B --> C", "graph", _NODE_COUNTS)
    ends = NodePair("from", "to")
    path = Integer(0, 0, 10, "single out path")
    given = NodeNames()
    page = Integer(0, 0, 10**4)

    presets = {
        "A chain": {"graph": "A --> B --> C"},
        "A collider": {"graph": "A --> B <-- C"},
        "A descendant opens a collider": {"given": ("C", "E")},
        "Conditioning does harm": {
            "graph": "A <-- B --> C <-- D --> E",
            "ends": ("A", "E"),
            "given": ("C",),
        },
        "A complete DAG": {"graph": "A --> B --> C --> D; A --> C; A --> D; B --> D"},
    }

    @override
    def interpret_roles(self, roles: Roles) -> ParameterChanges:
        return interpret_ends(roles) | ({"given": roles.adjusted} if roles.adjusted else {})

    @property
    def pair(self) -> tuple[Node, ...]:
        """The `ends`, by default the first node and the one opposite."""
        nodes = self.graph.nodes
        return self.ends or (nodes[0], nodes[(len(nodes) + 1) // 2])

    @override
    def compute(self) -> DagAnalysis:
        x, y = self.pair
        given = [node for node in self.given if node not in (x, y)]
        paths = causal.paths(self.graph, x, y, given)
        return DagAnalysis(paths, causal.cpdag(self.graph), causal.class_size(self.graph))

    @override
    def draw(self, picture: Picture, result: DagAnalysis) -> None:
        self._draw_editor(picture, result.paths)
        self._draw_paths(picture, result.paths)
        self._draw_class(picture, result)
        picture.caption = (
            f"{result.paths.summary().title}. Click between two nodes to add, turn or remove "
            "their edge, and on a node to condition on it."
        )

    def _get_selected_path_number(self, paths: causal.Paths) -> int:
        return min(self.path, len(paths.all))

    def _draw_editor(self, picture: Picture, paths: causal.Paths) -> None:
        graph_panel = GraphPanel(picture, (20, 45, 330, 330), self.graph.nodes, 20, "Your DAG")
        pairs = list(itertools.combinations(self.graph.nodes, 2))
        nonadjacent_pairs = [(x, y) for x, y in pairs if y not in self.graph.neighbours(x)]
        graph_panel.panel.lines(
            graph_panel.get_endpoints(nonadjacent_pairs), "faint", 1.2, dashed=True
        )
        selected = self._get_selected_path_number(paths)
        shown = paths.all[selected - 1 : selected] if selected else paths.all
        is_open_by_pair = {
            frozenset(edge[:2]): path.is_open for path in shown[::-1] for edge in path.edges
        }
        for is_open, color in (True, "fit"), (False, "warning"):
            highlighted = [
                pair for pair in pairs if is_open_by_pair.get(frozenset(pair)) is is_open
            ]
            graph_panel.panel.lines(graph_panel.get_endpoints(highlighted), color, 13, opacity=0.3)
        x, y, given = paths.statement
        graph_panel.draw_graph(
            self.graph, colors={x: "sky", y: "sky", **dict.fromkeys(given, "data")}
        )
        for node in {node for path in shown if selected for node in path.blocks}:
            graph_panel.draw_marker(node, "warning", 25, hollow=True)
        graph_panel.panel.on_pointer(
            "graph", partial(self._handle_click, graph_panel, pairs, paths.statement)
        )
        graph_panel.panel.legend(
            ("open path", "fit", "patch"), ("blocked", "warning", "patch"), at=(0, 365)
        )
        graph_panel.panel.legend(("end", "sky", "dot"), ("given", "data", "dot"), at=(125, 365))
        for row, (name, increment) in enumerate({"add": 1, "remove": -1}.items()):
            if len(self.graph.nodes) + increment in _NODE_COUNTS:
                label = "+ node" if increment > 0 else "− node"
                draw_button(
                    picture,
                    (270, 397 + 27 * row, 76, 23),
                    name,
                    label,
                    self._get_resize_changes(increment),
                )

    def _get_resize_changes(self, increment: int) -> ParameterChanges:
        nodes = self.graph.nodes
        if increment < 0:
            return {"graph": self.graph.subgraph(nodes[:-1])}
        new_node = next(name for name in string.ascii_uppercase if name not in nodes)
        return {"graph": Graph(self.graph.edges, [*nodes, new_node])}

    def _handle_click(
        self,
        graph_panel: GraphPanel,
        pairs: list[tuple[Node, Node]],
        statement: causal.Statement,
        *point: float,
    ) -> ParameterChanges:
        if (node := graph_panel.find_node(point)) is not None:
            toggled = {*statement.given} ^ {node}
            return {"given": sorted(map(str, toggled - {statement.x, statement.y}))}
        start, end = graph_panel.get_endpoints(pairs).transpose(1, 0, 2)
        fraction = ((point - start) * (end - start)).sum(1) / ((end - start) ** 2).sum(1)
        distances = np.hypot(*(start + fraction.clip(0, 1)[:, None] * (end - start) - point).T)
        if distances.min() > _CLICK_TOLERANCE:
            return {}
        return {"graph": cycle_edge_state(self.graph, *pairs[distances.argmin()]), "page": 0}

    def _draw_paths(self, picture: Picture, paths: causal.Paths) -> None:
        (x, y, _), selected = paths.statement, self._get_selected_path_number(paths)
        count = f"{format_count(len(paths.all), 'path')}, {len(paths.open)} open"
        panel = picture.panel((390, 352, 560, 100), (0, 560), (_LISTED_PATHS, 0))
        heading = f"From {truncate_text(str(x), 14)} to {truncate_text(str(y), 14)}: {count}"
        panel.text(0, -0.7, heading, size=14.5, anchor="left", bold=True)
        offset = max(selected - _LISTED_PATHS, 0)
        for row, path in enumerate(paths.all[offset : offset + _LISTED_PATHS]):
            color, bold = "fit" if path.is_open else "warning", offset + row + 1 == selected
            label = f"{offset + row + 1}.  {truncate_text(format_unicode_arrows(path), 32)}"
            panel.text(0, row + 0.5, label, anchor="left", bold=bold)
            panel.text(
                270, row + 0.5, truncate_text(path.reason, 34), color, anchor="left", bold=bold
            )

    def _draw_class(self, picture: Picture, result: DagAnalysis) -> None:
        nodes, size = self.graph.nodes, result.class_size
        undirected = [edge for edge in result.cpdag.edges if not edge.is_directed]
        graph_panel = GraphPanel(picture, (385, 45, 190, 190), nodes, 14, "Its CPDAG")
        graph_panel.draw_graph(result.cpdag, dict.fromkeys(undirected, EdgeStyle("model", 2.5)))
        graph_panel.panel.legend(
            ("same in all", "ink", "line"), ("can turn", "model", "line"), at=(35, 215)
        )
        title = f"Its class: {format_count(size, 'DAG')}"
        columns = 2 if size <= 4 else 3 if size <= 6 else 4
        cell = min(352 / columns, 132)
        left = 776 - cell * min(columns, size) / 2
        panel = picture.panel((600, 45, 352, 264), (600, 952), (309, 45), title=title)
        offset = self.page % math.ceil(size / _PAGE_SIZE) * _PAGE_SIZE
        for index, dag in enumerate(_get_member_page(result.cpdag, offset)):
            x, y = left + cell * (index % columns), 45 + cell * (index // columns)
            if dag == self.graph:
                panel.rectangles(x, y, x + cell, y + cell, "model", 0.13)
            member_panel = GraphPanel(
                picture, (x + 6, y + 6, cell - 12, cell - 12), nodes, cell / 13
            )
            reversible = [
                edge
                for edge in dag.edges
                if edge not in result.cpdag.get_incident_edges(edge.source)
            ]
            member_panel.draw_graph(dag, dict.fromkeys(reversible, EdgeStyle("model", 1.4)))
            member_panel.panel.on_pointer(
                format_target_id("member", str(dag)), partial(return_changes, {"graph": dag})
            )
        if size > _PAGE_SIZE:
            label = f"{offset + 1}–{min(offset + _PAGE_SIZE, size)}, next ▸"
            draw_button(
                picture, (800, 313, 150, 23), "more", label, {"page": offset // _PAGE_SIZE + 1}
            )
