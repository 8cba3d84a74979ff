"""The β model and the polytope of its degree sequences."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, override

import networkx as nx
import numpy as np

from ... import networks
from ...core.formatting import format_count, format_fixed
from ...core.types import Array
from ...view import Explorer, Integer, Picture, Slider
from .graph_data import compute_circular_layout

_MODEL = networks.TwoGroups(3, 5)
_MAX_BETA = 4
_NODE_POSITIONS = compute_circular_layout(8)[np.arange(8) - 1]
_GRID = np.linspace(-_MAX_BETA, _MAX_BETA, 41)
_GRID_LINES = np.stack(np.broadcast_arrays(np.arange(-3, 4)[:, None], _GRID))


@dataclass(frozen=True)
class BetaState:
    """The expected degree of each group, a random graph, and the β model fitted to that graph."""

    degrees: Array
    graph: nx.Graph
    fit: networks.NetworkFit


@lru_cache(maxsize=256)
def _fit_beta_model(edges: tuple[tuple[int, int], ...]) -> networks.NetworkFit:
    return networks.fit(nx.compose(nx.empty_graph(len(_MODEL.groups)), nx.Graph(edges)))


class BetaModel(Explorer):
    """A random graph from the β model, and its place in the polytope of degree sequences.

    Three nodes share one parameter and five another, which makes the polytope a hexagon. Drag the
    expected degrees towards its boundary, and the parameters diverge. Play draws new graphs.

    Attributes
    ----------
    beta1 : float
        The parameter of the three nodes.
    beta2 : float
        The parameter of the five nodes.
    seed : int
        The random seed.
    """

    beta1 = Slider(0.6, -_MAX_BETA, _MAX_BETA, "β of three nodes", step=0.02)
    beta2 = Slider(-0.4, -_MAX_BETA, _MAX_BETA, "β of five nodes", step=0.02)
    seed = Integer(0, 0, 10**9)

    presets = {
        "A fair coin for each pair": {"beta1": 0, "beta2": 0},
        "A clique and its followers": {"beta1": 3, "beta2": -3},
        "Nearly empty": {"beta1": -1.5, "beta2": -1.5},
    }

    @override
    def advance(self) -> dict[str, Any]:
        return {"seed": self.seed + 1}

    @override
    def compute(self) -> BetaState:
        beta = self.beta1, self.beta2
        graph = _MODEL.simulate(beta, rng=self.seed)
        return BetaState(_MODEL.degrees(beta), graph, _fit_beta_model(tuple(graph.edges)))

    @override
    def draw(self, picture: Picture, result: BetaState) -> None:
        self._draw_graph(picture, result.graph)
        panel = picture.panel(
            (560, 35, 330, 315), (-0.2, 7.2), (-0.2, 7.2), title="The polytope of degrees"
        )
        panel.polygons([_MODEL.polytope], "faint", 0.3)
        panel.lines(
            np.concatenate([_MODEL.degrees(_GRID_LINES), _MODEL.degrees(_GRID_LINES[::-1])]),
            "faint",
            1,
        )
        panel.lines([[*_MODEL.polytope, *_MODEL.polytope[:2]]], "warning", 2.5)
        panel.x_axis("mean degree of the three", whole=True)
        panel.y_axis("mean degree of the five", whole=True)
        mean_degrees = np.bincount(_MODEL.groups, [degree for _, degree in result.graph.degree]) / (
            3,
            5,
        )
        panel.handle("degrees", result.degrees[0], result.degrees[1], "model", self._drag_degrees)
        panel.dots(mean_degrees[0], mean_degrees[1], "data", 6)
        panel.legend(
            ("expected", "model", "dot"),
            ("this graph", "data", "dot"),
            ("no MLE", "warning", "line"),
        )
        probabilities = map(
            format_fixed, _MODEL.compute_edge_probabilities((self.beta1, self.beta2))
        )
        names = "P(edge) among the three", "across", "among the five"
        picture.readouts = dict(zip(names, probabilities, strict=True))
        picture.readouts["expected degrees"] = ", ".join(
            format_fixed(degree, 2) for degree in result.degrees
        )
        picture.caption = (
            f"This graph’s degrees force {format_count(result.fit.forced_dyads, 'pair')} of nodes, "
            "so it has no MLE with one β for each node. "
            "(That polytope has 8 dimensions, and more faces.)"
            if result.fit.on_boundary
            else "This graph’s degrees lie inside the polytope, so its MLE exists."
        )

    def _drag_degrees(self, x: float, y: float) -> dict[str, Any]:
        first, second = _MODEL.estimate_beta((x, y), _MAX_BETA)
        return {"beta1": first, "beta2": second}

    def _draw_graph(self, picture: Picture, graph: nx.Graph) -> None:
        panel = picture.panel(
            (60, 35, 350, 350), (-1.2, 1.2), (-1.2, 1.2), title="A random graph, with its degrees"
        )
        panel.lines([_NODE_POSITIONS[list(edge)] for edge in graph.edges], "ink", 2)
        for group, color in enumerate(("accent", "fit")):
            x, y = _NODE_POSITIONS[_MODEL.groups == group].T
            panel.dots(x, y, color, 17)
        for node, degree in graph.degree:
            x, y = _NODE_POSITIONS[node]
            panel.text(x, y, str(degree), "paper", size=16, bold=True)
