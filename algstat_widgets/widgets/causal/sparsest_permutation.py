"""A faithfulness violation under which PC fails and the sparsest permutation succeeds."""

from typing import NamedTuple, override

import numpy as np

from ... import causal
from ...core.formatting import format_fixed, format_list
from ...core.types import Array
from ...plotting.causal_graphs import EdgeStyle, GraphPanel, style_edge_errors
from ...view import Explorer, Integer, Picture, Slider, remembered

_DAG = causal.Graph.parse("1 --> 2 --> 3 --> 4; 1 --> 4")
_CLASS = causal.cpdag(_DAG)
_SWEEP = np.linspace(0, 1.2, 31)
_ALPHA = 0.01
_STATEMENT = causal.Statement("1", "2", ("4",))


class Comparison(NamedTuple):
    """The results of both searches on one model."""

    pc: causal.PCResult
    sparsest: causal.PermutationResult

    @property
    def correctness(self) -> tuple[bool, bool]:
        """Whether PC and the sparsest permutation each find exactly the true class."""
        return self.pc.graph == _CLASS, self.sparsest.graph == _CLASS and not self.sparsest.ties


def _list_edge_weights(a12: Array | float, a14: float) -> list[Array | float]:
    """Return the weights in the order of the DAG's edges."""
    return [a12, a14, 1.2, 1.0]


def _build_test(a12: float, a14: float, size: int) -> causal.FisherZ:
    return causal.FisherZ(causal.LinearModel(_DAG, _list_edge_weights(a12, a14)).covariance(size))


def _compare_searches(test: causal.FisherZ) -> Comparison:
    return Comparison(causal.pc(test, _ALPHA), causal.sparsest_permutation(test, _ALPHA))


class SparsestPermutation(Explorer):
    """PC and the sparsest permutation on a four-node DAG in which conditioning can cancel an edge.

    The tests use the model's exact covariance, with the critical values of the sample size.

    Attributes
    ----------
    a12 : float
        The weight of the edge 1 --> 2.
    a14 : float
        The weight of the edge 1 --> 4.
    size : int
        The sample size.
    """

    height = 450

    a12 = Slider(0.6, 0, 1.2, "weight a₁₂")
    a14 = Slider(1, 0.4, 1.6, "weight a₁₄", step=0.1)
    size = Integer(1000, 100, 100_000, "cases", log=True)

    presets = {
        "No cancellation": {"a12": 1},
        "An edge too weak for both": {"a12": 0.04},
        "Plenty of data": {"size": 100_000},
    }

    @override
    def compute(self) -> Comparison:
        return _compare_searches(_build_test(self.a12, self.a14, self.size))

    @remembered("a14", "size")
    def _get_sweep_cache(self) -> list[tuple[bool, bool]]:
        return []

    def _extend_sweep(self) -> Array:
        """Extend the sweep while time remains, and return whether each search is correct."""
        results = self._get_sweep_cache()
        while len(results) < len(_SWEEP) and self.has_time():
            results.append(
                _compare_searches(
                    _build_test(_SWEEP[len(results)], self.a14, self.size)
                ).correctness
            )
        return np.array(results, bool).reshape(-1, 2).T

    @override
    def draw(self, picture: Picture, result: Comparison) -> None:
        ring = GraphPanel(picture, (85, 55, 150, 140), _DAG.nodes)
        ring.panel.text(0, 98, "The truth", size=14.5, bold=True)
        ring.draw_graph(_DAG, dict.fromkeys(_DAG.edges, EdgeStyle("model")))
        for ends, weight in zip(
            ring.get_endpoints(_DAG.edges), _list_edge_weights(self.a12, self.a14), strict=True
        ):
            x, y = ends.mean(axis=0) * (1.45, 1.25)
            ring.panel.text(x, y, format_fixed(float(weight), 2), size=12)
        names = "PC", "Sparsest permutation"
        for x_offset, name, search, is_correct in zip(
            (405, 725), names, result, result.correctness, strict=True
        ):
            ring = GraphPanel(picture, (x_offset, 55, 150, 140), _DAG.nodes)
            verdict, color = ("right", "fit") if is_correct else ("wrong", "warning")
            verdict = "a tie" if getattr(search, "ties", ()) else verdict
            ring.panel.text(0, 98, f"{name}: {verdict}", color, size=14.5, bold=True)
            ring.draw_graph(search.graph, style_edge_errors(search.graph, _CLASS))
        self._draw_sweep(picture, names)
        separating_sets = result.pc.separating_sets
        false_statements = [
            causal.Statement(*edge[:2], separating_sets[edge[:2]])
            for edge in _DAG.edges
            if edge[:2] in separating_sets
        ]
        picture.caption = (
            f"PC accepts {format_list(false_statements)}, "
            "and one such statement is enough to lose an edge. "
            if false_statements
            else "PC keeps all four edges. "
        ) + f"The sparsest order has {len(result.sparsest.dag.edges)} edges."

    def _draw_sweep(self, picture: Picture, names: tuple[str, str]) -> None:
        panel = picture.panel((185, 225, 735, 120), (0, 1.2), (-0.55, 0.55), clip=True)
        threshold = _build_test(self.a12, self.a14, self.size).compute_threshold(_ALPHA, given=1)
        panel.rectangles(0, -threshold, 1.2, threshold, "warning", 0.2)
        panel.text(1.2, -0.45, "in the band, a test sees nothing", "warning", anchor="right")
        weights = _list_edge_weights(np.append(_SWEEP, self.a12), self.a14)
        *curve, current_rho = np.asarray(causal.dependences(_DAG, weights).correlations[_STATEMENT])
        panel.line(_SWEEP, curve, "model", 2.5)
        panel.y_axis("ρ of 1, 2 given 4", {-0.5: "−0.5", 0: "0", 0.5: "0.5"})
        panel.handle("weight", self.a12, current_rho, "data", lambda x, _: {"a12": x})
        strips = picture.panel((185, 355, 735, 48), (0, 1.2), (2, 0), clip=True)
        half_width = (_SWEEP[1] - _SWEEP[0]) / 2
        for row, (name, is_correct) in enumerate(zip(names, self._extend_sweep(), strict=True)):
            for mask, color in (is_correct, "fit"), (~is_correct, "warning"):
                x = _SWEEP[np.flatnonzero(mask)]
                strips.rectangles(x - half_width, row + 0.1, x + half_width, row + 0.9, color, 0.7)
            strips.text(0, row + 0.5, name, anchor="right", offset=(-10, 0))
        strips.line(self.a12, [0, 2], "ink", 2)
        strips.x_axis("weight a₁₂: green where the true class is found")
