"""The unfaithful fraction of random DAGs, against their size and their density."""

from functools import cache
from typing import override

import numpy as np

from ... import causal
from ...causal.models.faithfulness import estimate_detection_sample_size
from ...core.formatting import format_number
from ...core.types import Array
from ...plotting.causal_graphs import EdgeStyle, GraphPanel
from ...plotting.charts import spread_labels
from ...view import Choice, Explorer, Integer, Panel, Picture, Slider

_LAMBDAS = np.geomspace(0.001, 0.1, 41)
_NODES = np.arange(3, 11)
_DEGREES = np.arange(1, 9) / 2
_REFERENCE_THRESHOLDS = {0.1: "0.1", 0.01: "0.01", 0.001: "0.001"}
_COMPLETED_CONFIGURATIONS: set[tuple[int, float, str]] = set()
_PREVIEW_DIVISOR = 64  # divides the number of draws in a preliminary estimate


@cache
def _simulate_fractions(
    nodes: int, degree: float, form: str, divisor: int
) -> causal.UnfaithfulFraction:
    draws = min(4000, 2 ** (19 - nodes)) // divisor  # each node doubles the work of a draw
    return causal.random_unfaithful_fraction(nodes, degree, _LAMBDAS, draws=draws, form=form, rng=0)


def _interpolate_fraction(lam: float, values: float | Array) -> float:
    return float(np.interp(np.log(lam), np.log(_LAMBDAS), values))


class UnfaithfulGrowth(Explorer):
    """The share of random linear models with some partial correlation within λ of zero.

    Every draw has its own random DAG, and weights that are uniform on [−1, 1].

    Attributes
    ----------
    lam : float
        The threshold λ on the partial correlations.
    nodes : int
        The number of nodes, from 3 to 10.
    degree : float
        The expected number of neighbours of a node.
    form : {"strong", "adjacency"}
        Whether all d-connected pairs count, or only adjacent pairs.
    """

    height = 350

    lam = Slider(0.01, 0.001, 0.1, "threshold λ", step=0.05, log=True)
    nodes = Integer(6, 3, 10, "nodes")
    degree = Slider(2, 0.5, 4, "neighbours", step=0.5)
    form = Choice({"strong": "all d-connected pairs", "adjacency": "the ends of edges"}, "look at")

    presets = {
        "Ten nodes": {"nodes": 10},
        "Ten nodes, four million cases": {"nodes": 10, "lam": 0.001},
        "Only what loses an edge": {"nodes": 10, "form": "adjacency"},
    }

    def _estimate_fractions(self, nodes: int, degree: float) -> causal.UnfaithfulFraction:
        configuration = int(nodes), float(degree), self.form
        if configuration not in _COMPLETED_CONFIGURATIONS and not self.has_time():
            return _simulate_fractions(*configuration, _PREVIEW_DIVISOR)
        _COMPLETED_CONFIGURATIONS.add(configuration)
        return _simulate_fractions(*configuration, 1)

    @override
    def compute(self) -> causal.UnfaithfulFraction:
        estimate = self._estimate_fractions(self.nodes, self.degree)
        fraction, stderr = (
            _interpolate_fraction(self.lam, estimate.fraction),
            _interpolate_fraction(self.lam, estimate.stderr),
        )
        return causal.UnfaithfulFraction(self.lam, fraction, stderr, estimate.draws, self.form)

    @override
    def draw(self, picture: Picture, result: causal.UnfaithfulFraction) -> None:
        title = f"With {self.degree:g} expected neighbour{'s' * (self.degree != 1)}"
        panel = picture.panel((75, 40, 255, 255), (3, 10), title=title)
        self._draw_curves(
            panel, "nodes", _NODES, [(nodes, self.degree) for nodes in _NODES.tolist()]
        )
        panel.x_axis("nodes", {nodes: str(nodes) for nodes in _NODES.tolist()})
        panel.y_axis("unfaithful share", {0: "0", 0.5: "50%", 1: "100%"})
        panel = picture.panel((430, 40, 255, 255), (0.5, 4), title=f"With {self.nodes} nodes")
        self._draw_curves(
            panel, "degree", _DEGREES, [(self.nodes, degree) for degree in _DEGREES.tolist()]
        )
        panel.x_axis("expected neighbours", {degree: str(degree) for degree in range(1, 5)})
        panel.y_axis(ticks={0: "0", 0.5: "50%", 1: "100%"})
        dag = causal.random_dag(self.nodes, self.degree, rng=1)
        graph_panel = GraphPanel(picture, (765, 40, 180, 180), dag.nodes, 7, "One such DAG")
        graph_panel.draw_edges(dag.edges, EdgeStyle(width=1.3))
        for node in dag.nodes:
            graph_panel.draw_marker(node, "model", 7)
        graph_panel.panel.text(0, -125, f"{result.fraction:.1%}", "warning", size=28, bold=True)
        graph_panel.panel.text(0, -152, f"unfaithful, ± {result.stderr:.1%}", "muted")
        sample_size = float(f"{estimate_detection_sample_size(self.lam):.2g}")
        picture.caption = (
            f"Grey curves have the λ beside them. A test needs about {sample_size:,.0f} "
            f"cases to tell a correlation of {format_number(self.lam, 2)} from zero."
        )

    def _draw_curves(
        self, panel: Panel, name: str, x: Array, configurations: list[tuple[int, float]]
    ) -> None:
        table = [
            self._estimate_fractions(*configuration).fraction for configuration in configurations
        ]
        final_fractions = [_interpolate_fraction(lam, table[-1]) for lam in _REFERENCE_THRESHOLDS]
        label_positions = spread_labels(final_fractions[::-1], 0.06, (0.02, 1))[::-1]
        for (lam, label), label_y in zip(
            _REFERENCE_THRESHOLDS.items(), label_positions, strict=True
        ):
            panel.line(x, [_interpolate_fraction(lam, row) for row in table], "muted", 1.2)
            panel.text(x[-1], label_y, label, "muted", size=12, anchor="left", offset=(15, 0))
        panel.line(x, [_interpolate_fraction(self.lam, row) for row in table], "warning", 3)
        current_fraction = _interpolate_fraction(
            self.lam, self._estimate_fractions(self.nodes, self.degree).fraction
        )
        panel.handle(name, getattr(self, name), current_fraction, "warning", lambda x, _: {name: x})
