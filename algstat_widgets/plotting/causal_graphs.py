"""Drawing of causal graphs, by default in a circular layout."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from ..causal import Edge, Graph
from ..causal.graph import Node
from ..causal.notation import ARROW, CIRCLE
from ..core.types import Array
from ..view import Picture
from ..view.drawing.labels import abbreviate_labels
from ..view.drawing.theme import LETTER_WIDTH, TEXT_SIZE


class EdgeStyle(NamedTuple):
    """The color, line width and dashing of an edge."""

    color: str = "ink"
    width: float = 1.8
    dashed: bool = False


def format_unicode_arrows(text: object) -> str:
    """Return the arrow notation of `text` with Unicode arrows."""
    plain = str(text).replace("-->", "→").replace("<--", "←")
    return plain.replace("<->", "↔").replace("---", "–")


def _compute_circular_layout(count: int) -> Array:
    angles = 2 * np.pi * (np.arange(count) - (count % 2 == 0) / 2) / count
    return np.column_stack([np.sin(angles), np.cos(angles)])


def _compute_clearance(points: Array, pairs: Array) -> float:
    """Return the minimum distance from a node to a non-incident edge, relative to the extent."""
    start, direction = points[pairs[:, 0], None], np.diff(points[pairs], axis=1)
    fraction = ((points - start) * direction).sum(2, keepdims=True) / (direction**2).sum(
        2, keepdims=True
    )
    distances = np.linalg.norm(start + fraction.clip(0, 1) * direction - points, axis=2)
    np.put_along_axis(distances, pairs, np.inf, axis=1)
    return distances.min() / np.ptp(points, axis=0).max()


@lru_cache(maxsize=16)
def compute_layout(graph: Graph) -> dict[Node, Array]:
    """Return a Kamada-Kawai layout, or a circular one if that has more clearance."""
    node_count, points = len(graph.nodes), _compute_circular_layout(len(graph.nodes))
    pairs = np.array([[*map(graph.index, edge[:2])] for edge in graph.edges])
    if len(pairs) > 1:
        skeleton = nx.compose(nx.empty_graph(node_count), nx.Graph(pairs.tolist()))
        path_lengths = nx.floyd_warshall_numpy(skeleton)
        path_lengths[np.isinf(path_lengths)] = path_lengths[np.isfinite(path_lengths)].max() + 1
        distances = {x: dict(enumerate(row)) for x, row in enumerate(path_lengths)}
        layout = nx.kamada_kawai_layout(skeleton, distances, dict(enumerate(points)))
        aligned, singular_values, _ = np.linalg.svd(list(layout.values()), full_matrices=False)
        aligned *= singular_values * np.where(aligned[0] > 0, -1, 1)  # principal axis horizontal
        aligned[:, 1] *= np.clip(
            singular_values[0] / (2 * singular_values[1] + 1e-9), 1, 2
        )  # stretch the minor axis
        if _compute_clearance(aligned, pairs) > min(_compute_clearance(points, pairs), 0.07):
            points = aligned
    return dict(zip(graph.nodes, points, strict=True))


class GraphPanel:
    """A panel, in picture units from its centre, with the nodes clockwise from the top.

    If `nodes` maps nodes to positions, those are scaled to the panel instead.
    """

    def __init__(
        self,
        picture: Picture,
        box: Sequence[float],
        nodes: Sequence[Node] | Mapping[Node, Array],
        radius: float = 16,
        title: str = "",
    ) -> None:
        width, height = box[2:]
        self.panel = picture.panel(
            box, (-width / 2, width / 2), (-height / 2, height / 2), title=title
        )
        self.radius = radius
        points = (
            np.array([*nodes.values()])
            if isinstance(nodes, Mapping)
            else _compute_circular_layout(len(nodes))
        )
        points -= (points.max(axis=0) + points.min(axis=0)) / 2
        half_extent = np.array([width, height]) / 2 - radius - 2
        points *= (half_extent / np.maximum(np.abs(points).max(axis=0), 0.5)).min()
        self.positions: dict[Node, Array] = dict(zip(nodes, points, strict=True))

    def find_node(self, point: Sequence[float]) -> Node | None:
        """Return the node at `point`, or None."""
        hits = (
            node
            for node, position in self.positions.items()
            if math.dist(position, point) <= self.radius + 4
        )
        return next(hits, None)

    def get_endpoints(self, edges: Sequence[Sequence[Node]]) -> Array:
        """Return the positions of the endpoints, with shape (len(edges), 2, 2)."""
        return np.reshape(
            [[self.positions[node] for node in edge[:2]] for edge in edges], (-1, 2, 2)
        )

    def draw_edges(self, edges: Sequence[Edge], style: EdgeStyle) -> None:
        """Draw edges in one style, batched because a picture may have hundreds."""
        if not edges:
            return
        endpoints = self.get_endpoints(edges)
        outwards = endpoints - endpoints[:, ::-1]
        outwards /= np.linalg.norm(outwards, axis=2, keepdims=True)
        marks = np.array([edge[2:] for edge in edges])
        is_arrow, is_circle = marks == ARROW, marks == CIRCLE
        length = min(7 + 1.5 * style.width, self.radius * 0.85)
        tips = endpoints - (self.radius + 1) * outwards
        head_bases, head_offsets = (
            tips - length * outwards,
            0.42 * length * outwards[..., ::-1] * (1, -1),
        )
        shafts = np.where((is_arrow | is_circle)[..., None], head_bases, tips)
        self.panel.lines(shafts, style.color, style.width, dashed=style.dashed)
        heads = np.stack([tips, head_bases + head_offsets, head_bases - head_offsets], axis=2)[
            is_arrow
        ]
        if len(heads):
            self.panel.polygons(heads, style.color)
        if is_circle.any():
            x, y = ((tips + head_bases) / 2)[is_circle].T
            self.panel.dots(x, y, style.color, 0.42 * length, hollow=True)

    def draw_marker(self, node: Node, color: str, radius: float, **style: Any) -> None:
        """Draw a circle at `node`."""
        x, y = self.positions[node]
        self.panel.dots(x, y, color, radius, **style)

    def draw_nodes(self, colors: Mapping[Node, str] | None = None) -> None:
        """Draw labelled circles, tinted for the nodes in `colors`."""
        panel, radius = self.panel, self.radius
        x, y = np.transpose(list(self.positions.values()))
        panel.dots(x, y, "paper", radius)
        for node, color in (colors or {}).items():
            self.draw_marker(node, color, radius, opacity=0.45)
        panel.dots(x, y, "ink" if radius > 10 else "muted", radius, hollow=True)
        names = abbreviate_labels(tuple(map(str, self.positions)), max(int(radius / 3.4), 1))
        for name, (label_x, label_y) in zip(names, self.positions.values(), strict=True):
            size = min(TEXT_SIZE, 1.25 * radius, 1.65 * radius / LETTER_WIDTH / max(len(name), 1))
            panel.text(label_x, label_y, name, size=size, bold=len(name) < 3 and radius > 10)

    def draw_graph(
        self,
        graph: Graph,
        edge_styles: Mapping[Edge, EdgeStyle] | None = None,
        colors: Mapping[Node, str] | None = None,
    ) -> None:
        """Draw the edges, in the default style unless in `edge_styles`, and then the nodes."""
        default_style = EdgeStyle(width=1.8 if self.radius > 10 else 1.2)
        styles = dict.fromkeys(graph.edges, default_style) | dict(edge_styles or {})
        for style in dict.fromkeys(styles.values()):
            self.draw_edges(
                [edge for edge, edge_style in styles.items() if edge_style == style], style
            )
        self.draw_nodes(colors)


def style_edge_errors(graph: Graph, truth: Graph) -> dict[Edge, EdgeStyle]:
    """Return warning styles: solid for edges that differ from `truth`, dashed for missing ones."""
    incorrect = (edge for edge in graph.edges if edge not in truth.get_incident_edges(edge.source))
    missing = (
        edge for edge in truth.skeleton().edges if edge.target not in graph.neighbours(edge.source)
    )
    return {
        **dict.fromkeys(incorrect, EdgeStyle("warning", 2.5)),
        **dict.fromkeys(missing, EdgeStyle("warning", 1.5, dashed=True)),
    }
