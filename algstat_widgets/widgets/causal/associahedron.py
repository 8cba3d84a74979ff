"""The permutohedron of four nodes, contracting to a DAG associahedron."""

import itertools
from functools import cache, lru_cache
from typing import NamedTuple, override

import numpy as np

from ... import causal
from ...causal import Graph
from ...causal.graph import GraphLike, Node, check_declarations
from ...core.formatting import format_count
from ...core.types import Array
from ...plotting.causal_graphs import EdgeStyle, GraphPanel
from ...view import Integer, Picture, Scene, Slider
from .editing import ParameterChanges
from .inputs import GraphParameter
from .rewinding import RewindingExplorer

_AXES = np.array([[1, 1, -1, -1], [1, -1, 1, -1], [1, -1, -1, 1]]).T / 2
_MAX_STEPS = 8
_RADIUS = 1.62
_EYE = (5.6, 2.6, 2.2)
_FRONT = np.array([0.8, 0.48, 0.36])  # the direction that the sparsest vertices face


class Walk(NamedTuple):
    """A polytope, and a recorded greedy search on it."""

    polytope: causal.Polytope
    search: causal.PermutationResult


def _project_to_3d(polytope: causal.Polytope) -> Array:
    points = polytope.points @ _AXES
    points -= (points.max(axis=0) + points.min(axis=0)) / 2
    radii = np.linalg.norm(points, axis=1)
    return points * _RADIUS / max(radii.mean(), radii.max() / 1.15)


@cache
def _build_permutohedron_mesh() -> tuple[Array, Array]:
    """Return the vertices, and a triangulation that stays valid as the faces contract."""
    polytope = causal.permutohedron(4)
    points, triangles = _project_to_3d(polytope), []
    for facet in map(np.array, polytope.list_facets()):
        centre = points[facet].mean(axis=0)
        offsets = points[facet] - centre
        boundary = facet[
            np.argsort(np.arctan2(offsets @ np.cross(centre, offsets[0]), offsets @ offsets[0]))
        ]
        triangles += [(boundary[0], *pair) for pair in itertools.pairwise(boundary[1:])]
    return points, np.array(triangles)


def _reflect_towards_viewer(points: Array, direction: Array) -> Array:
    """Reflect `points` so that `direction` faces the viewer."""
    normal = direction / (np.linalg.norm(direction) + 1e-6) - _FRONT
    return points - 2 * np.outer(points @ normal, normal) / (normal @ normal)


_build_polytope = lru_cache(maxsize=8)(causal.associahedron)


@lru_cache(maxsize=32)
def _run_walk(graph: Graph, start: int) -> Walk:
    polytope, oracle = _build_polytope(graph), causal.Oracle(graph)
    order = polytope.orders[start - 1]
    search = causal.greedy_sparsest_permutation(oracle, start=order, restarts=0, record=True, rng=0)
    return Walk(polytope, search)


def _trace_route(polytope: causal.Polytope, steps: tuple[causal.Step, ...]) -> list[int]:
    """Return the orders visited on the permutohedron, one adjacent transposition at a time."""
    orders = [steps[0].order]
    for step in steps[1:]:
        while orders[-1] != step.order:
            order, k = orders[-1], orders[-1].index(step.pair[1])
            orders.append((*order[: k - 1], order[k], order[k - 1], *order[k + 1 :]))
    return list(map(polytope.orders.index, orders))


def _format_order(order: tuple[Node, ...]) -> str:
    return " ".join(str(node)[:2] for node in order)


def _as_observed_graph(graph: GraphLike) -> Graph:
    return check_declarations(causal.as_graph(graph))


class Associahedron(RewindingExplorer):
    """The 24 orders of four nodes as a polytope, with a greedy walk to the sparsest DAG.

    Each independence of the graph contracts some edges, until every vertex is one DAG.

    Attributes
    ----------
    contraction : float
        The interpolation from the permutohedron (0) to the DAG associahedron (1).
    start : int
        The index of the initial order, from 1 to 24.
    steps : int
        The number of steps of the walk to show.
    graph : Graph
        The true graph, on four nodes.
    """

    height = 440
    seconds_per_step = 0.35
    rewind_values = {"contraction": 0, "steps": 0}

    contraction = Slider(0.5, 0, 1, "contraction")
    start = Integer(22, 1, 24, "starting order")
    steps = Integer(_MAX_STEPS, 0, _MAX_STEPS, "steps of the walk")
    graph = GraphParameter("1 --> 3; 2 --> 3 --> 4", "graph", range(4, 5), _as_observed_graph)

    presets = {
        "The permutohedron": {"contraction": 0},
        "The DAG associahedron": {"contraction": 1},
        "A chain": {"graph": "1 --> 2 --> 3 --> 4", "contraction": 1, "start": 19},
        "A diamond": {"graph": "1 --> 2 --> 3; 1 --> 4 --> 3", "contraction": 1, "start": 17},
        "An undirected cycle": {"graph": "1 --- 2 --- 3 --- 4 --- 1", "contraction": 1},
    }

    @override
    def compute(self) -> Walk:
        return _run_walk(self.graph, self.start)

    @override
    def advance(self) -> ParameterChanges | None:
        if self.contraction < 1:
            return {"contraction": min(round(self.contraction + 0.1, 2), 1)}
        last = min(len(self.result.search.steps) - 1, _MAX_STEPS)
        return {"steps": self.steps + 1} if self.steps < last else None

    @override
    def draw(self, picture: Picture, result: Walk) -> None:
        polytope, all_steps = result.polytope, result.search.steps
        steps = all_steps if self.steps == _MAX_STEPS else all_steps[: self.steps + 1]
        titles = {0: "The permutohedron", 1: "The DAG associahedron"}
        title = titles.get(self.contraction, "From permutohedron to associahedron")
        self._draw_polytope(picture.scene((0, 40, 470, 400), _EYE, title=title), polytope, steps)
        ring = GraphPanel(picture, (500, 45, 120, 120), self.graph.nodes, 13, "The truth")
        ring.draw_graph(self.graph, dict.fromkeys(self.graph.edges, EdgeStyle("model")))
        min_edge_count = min(len(dag.edges) for dag in polytope.vertices)
        ring.panel.legend(
            (f"sparsest: {format_count(min_edge_count, 'edge')}", "fit", "dot"),
            ("one edge more", "model", "dot"),
            ("denser still", "muted", "dot"),
            ("a swap of two independent nodes", "accent", "line"),
            ("the greedy walk", "data", "line"),
            ("its start", "data", "dot"),
            at=(170, 8),
        )
        picture.panel((490, 208, 460, 0.1), title="The walk: each order and its DAG")
        for index, step in enumerate(steps[-8:]):
            row, column = divmod(index, 4)
            step_ring = GraphPanel(
                picture, (507 + 115 * column, 208 + 116 * row, 76, 76), self.graph.nodes, 9
            )
            reversed_edges = [edge for edge in step.graph.edges if edge[1::-1] == step.pair]
            step_ring.draw_graph(step.graph, dict.fromkeys(reversed_edges, EdgeStyle("data", 2.5)))
            edge_count = len(step.graph.edges)
            step_ring.panel.text(0, -49, _format_order(step.order), size=12, bold=True)
            step_ring.panel.text(
                0,
                -64,
                format_count(edge_count, "edge"),
                "fit" if edge_count == min_edge_count else "muted",
                size=12,
            )
        picture.readouts["vertices in the end"] = str(len(polytope.vertices))
        picture.readouts["swaps to contract"] = f"{len(polytope.contracted)} of 36"
        statements = dict.fromkeys(str(polytope.swaps[swap]) for swap in polytope.contracted)
        picture.caption = f"The independences: {'; '.join(statements) or 'none'}."

    def _draw_polytope(
        self, scene: Scene, polytope: causal.Polytope, steps: tuple[causal.Step, ...]
    ) -> None:
        regular, triangles = _build_permutohedron_mesh()
        points = (1 - self.contraction) * regular + self.contraction * _project_to_3d(polytope)
        edge_counts = np.array([len(dag.edges) for dag in polytope.dags])
        points = _reflect_towards_viewer(points, (edge_counts.mean() - edge_counts) @ regular)
        corners = points[triangles].reshape(-1, 3)  # shared vertices would get smooth shading
        scene.surface("faces", corners, np.arange(len(corners)).reshape(-1, 3), "sky", 0.2)
        uncontracted = [swap for swap in polytope.swaps if swap not in polytope.contracted]
        scene.segments("kept", points[np.array(uncontracted, int)], "muted", 0.018)
        scene.segments("contracted", points[np.array(polytope.contracted, int)], "accent", 0.04)
        for excess, color in enumerate(["fit", "model", "muted"]):
            is_selected = np.minimum(edge_counts - edge_counts.min(), 2) == excess
            scene.balls(color, points[is_selected], color, 0.085 - 0.015 * excess)
        route = _trace_route(polytope, steps)
        scene.segments("walk", points[np.array([*itertools.pairwise(route)], int)], "data", 0.06)
        scene.balls("start", points[route[0]], "data", 0.11)
