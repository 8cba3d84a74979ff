"""Learning a linear model with cycles and hidden common causes from randomized experiments."""

import itertools
from dataclasses import dataclass
from statistics import NormalDist
from typing import override

import numpy as np

from ...core.errors import TooLarge
from ...core.formatting import format_list, format_number, format_overflow_note
from ...core.progress import ProgressMonitor
from ...core.report import Summary
from ...core.types import Array
from ..bitsets import to_indices
from ..cases import DataLike, require_continuous
from ..column_types import TypeOverrides
from ..frequencies import Weights
from ..graph import Graph, Node
from ..learning.independence import as_level
from ..learning.results import SearchResult
from ..messages import MAX_SHOWN_EDGES
from ..monitoring import monitor_search
from ..notation import ARROW, TAIL, Edge
from ..samples import MIN_RESIDUAL_VARIANCE, MIN_ROWS, Covariance, standardize_rows
from .targets import (
    Experiments,
    RowTargets,
    as_experiments,
    build_experiment_masks,
    describe_experiment,
)

MAX_CYCLIC_NODES = 300


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class FeedbackResult(SearchResult):
    """The result of `linear_cyclic`. `graph` has the edges whose estimates are significant.

    Attributes
    ----------
    weights : dict
        The direct effect of each ordered pair (cause, effect).
    weight_stderr : dict
        The standard error of each direct effect.
    confounding : dict
        The noise covariance of each tested pair.
    confounding_stderr : dict
        The standard error of each noise covariance.
    untested : tuple
        The pairs with too few rows in which neither is a target, whose confounding is unknown.
    """

    weights: dict[tuple[Node, Node], float]
    weight_stderr: dict[tuple[Node, Node], float]
    confounding: dict[tuple[Node, Node], float]
    confounding_stderr: dict[tuple[Node, Node], float]
    untested: tuple[tuple[Node, Node], ...]

    @override
    def summary(self) -> Summary:
        effects = self.weights, self.weight_stderr
        covariances = self.confounding, self.confounding_stderr
        rows = [
            [
                str(edge),
                *(
                    format_number(estimates[edge[:2]], 3)
                    for estimates in (effects if edge.is_directed else covariances)
                ),
            ]
            for edge in self.graph.edges
        ]
        notes = [*format_overflow_note(len(rows), MAX_SHOWN_EDGES), *self.notes]
        header = ["edge", "estimate", "standard error"]
        return Summary(super().summary().title, rows[:MAX_SHOWN_EDGES], header, notes)


def _require_pair_condition(experiments: Experiments) -> None:
    nodes = experiments.nodes
    targeted = dict(zip(nodes, build_experiment_masks(experiments.family, len(nodes)), strict=True))
    pairs = itertools.permutations(nodes, 2)
    if missing_pairs := [f"{x} without {y}" for x, y in pairs if not targeted[x] & ~targeted[y]]:
        raise ValueError(
            "These experiments do not determine the direct effects. For each ordered pair, one "
            "must randomize the first node and not the second. "
            f"None sets {format_list(missing_pairs)}."
        )


def _fit_first_stage(experiments: Experiments, cases: Array) -> tuple[Array, Array]:
    """Centre each experiment in place; return the fit on its targets and the non-target mask."""
    fitted, is_untargeted = np.zeros_like(cases), np.ones(cases.shape, bool)
    for targets, rows in zip(experiments.family, experiments.rows, strict=True):
        cases[rows] = block = cases[rows] - cases[rows].mean(axis=0)
        if targets:
            is_untargeted[rows[:, None], to_indices(targets)] = False
            instruments = block[:, to_indices(targets)]
            weights, _, _, singular_values = np.linalg.lstsq(instruments, block, rcond=None)
            has_too_few_rows = len(rows) < targets.bit_count() + MIN_ROWS
            if has_too_few_rows or singular_values.min() ** 2 < MIN_RESIDUAL_VARIANCE * len(rows):
                raise ValueError(
                    f"In {describe_experiment(targets, experiments.nodes)}, each target must vary "
                    f"independently of the others, and there must be {MIN_ROWS} more rows "
                    "than targets."
                )
            fitted[rows] = instruments @ weights
    return fitted, is_untargeted


class _TwoStageFit:
    """Two-stage least squares of each node on all others, in the rows where it is no target.

    Matrices are indexed [x, y]. A standard error is the norm of the rows' influence values.
    """

    def __init__(
        self, cases: Array, fitted: Array, is_untargeted: Array, monitor: ProgressMonitor
    ) -> None:
        node_count, cross_products = cases.shape[1], fitted.T @ fitted
        self._cases, self._fitted, self._is_untargeted = cases, fitted, is_untargeted
        self._inverses = np.zeros((node_count, node_count, node_count))
        self.weights, self.weight_stderr = np.zeros((2, node_count, node_count))
        self._residuals = np.empty_like(cases)
        for y, inverse in enumerate(self._inverses):
            others = np.ix_(*[np.arange(node_count) != y] * 2)
            targeted_rows = fitted[~is_untargeted[:, y]]
            products = cross_products - targeted_rows.T @ targeted_rows
            inverse[others] = np.linalg.inv(products[others])
            self.weights[:, y] = inverse @ products[y]
            self._residuals[:, y] = residuals = (
                cases[:, y] - cases @ self.weights[:, y]
            ) * is_untargeted[:, y]
            scaled = fitted * residuals[:, None]
            variances = np.einsum("ij,ji->i", inverse @ (scaled.T @ scaled), inverse)
            self.weight_stderr[:, y] = np.sqrt(variances.clip(0))
            monitor.update()
        self.joint_row_counts = is_untargeted.T @ is_untargeted.astype(float)
        self.noise = self._residuals.T @ self._residuals / self.joint_row_counts.clip(1)

    def noise_stderr(self, monitor: ProgressMonitor) -> Array:
        """Return the upper triangle of standard errors, including the error of the weights."""
        cases = self._cases
        fitted = self._fitted
        is_untargeted = self._is_untargeted
        residuals = self._residuals
        cross_products, stderr = cases.T @ residuals, np.zeros_like(self.noise)
        sensitivities = np.empty_like(self._inverses)  # [y, :, x]: of cov(x, y) to y's weights
        for y, inverse in enumerate(self._inverses):
            sensitivities[y] = inverse @ (
                cross_products - cases[~is_untargeted[:, y]].T @ residuals[~is_untargeted[:, y]]
            )
        for y in range(len(stderr)):
            y_residuals, x_residuals = residuals[:, y, None], residuals[:, :y]
            influences = (x_residuals - fitted @ sensitivities[y, :, :y]) * y_residuals
            influences -= fitted @ sensitivities[:y, :, y].T * x_residuals
            influences -= (is_untargeted[:, :y] & is_untargeted[:, y, None]) * self.noise[:y, y]
            stderr[:y, y] = np.sqrt(np.einsum("ij,ij->j", influences, influences))
            monitor.update()
        return stderr / self.joint_row_counts.clip(1)


def linear_cyclic(
    data: DataLike,
    targets: RowTargets = "target",
    alpha: float = 0.01,
    *,
    types: TypeOverrides = None,
    weights: Weights = None,
    seconds: float | None = None,
) -> FeedbackResult:
    """Learn x = Bx + noise, where B may have cycles and the noise terms may be correlated.

    A target's total effect on y is its direct effect, plus its total effects on the others times
    their direct effects on y. These equations are linear in B, and are solved by two-stage least
    squares. Targets must be randomized, not held constant. The graph has an edge where the estimate
    differs significantly from 0.

    Parameters
    ----------
    data : DataFrame, dict, array_like, Table or Cases
        The observations, with cases as rows and variables as columns.
    targets : str, sequence or array_like
        The name of the column that holds each row's intervention targets (a variable, a tuple of
        variables, or a blank), such a column itself, or Boolean flags in the shape of the data.
    alpha : float
        The significance level of each test, strictly between 0 and 1.
    types : str or dict, optional
        The type of every column, or of some columns by name: "continuous", "categorical",
        "ordinal", "count" or "censored". Other columns are typed by their dtype and values.
    weights : column name, array_like or False, optional
        The number of cases in each row. False declares that no column holds such counts.
    seconds : float, optional
        The time limit, after which `TooLarge` is raised. None means no limit.

    Returns
    -------
    FeedbackResult

    Raises
    ------
    ValueError
        If, for some ordered pair, no experiment targets the first node and not the second.
    TooLarge
        If there are more than 300 variables.

    References
    ----------
    Eberhardt, Hoyer and Scheines (2010), AISTATS 13:185.
    """
    experiments = as_experiments(data, targets, types, weights)
    threshold = -NormalDist().inv_cdf(as_level(alpha) / 2)
    if not experiments.rows:
        raise ValueError(
            "An oracle has no weights to estimate. Pass rows, as run_experiments makes."
        )
    nodes, node_count = experiments.nodes, len(experiments.nodes)
    if node_count > MAX_CYCLIC_NODES:
        raise TooLarge(
            f"linear_cyclic takes at most {MAX_CYCLIC_NODES} variables, not {node_count:,}."
        )
    measurements = require_continuous(experiments.data, "linear_cyclic")
    columns = measurements.columns
    Covariance.from_data(columns)  # names any collinear columns
    _require_pair_condition(experiments)
    values, deviations = standardize_rows(columns.values)
    cases = values.T.copy()
    method = "Linear cyclic model"
    with monitor_search(
        method, seconds, "use fewer rows or columns", "fits", 2 * node_count
    ) as monitor:
        fit = _TwoStageFit(cases, *_fit_first_stage(experiments, cases), monitor)
        noise_stderr = fit.noise_stderr(monitor)
    ordered_pairs = list(itertools.permutations(range(node_count), 2))
    pairs = list(itertools.combinations(range(node_count), 2))
    tested = [pair for pair in pairs if fit.joint_row_counts[pair] >= MIN_ROWS]
    untested = [(nodes[x], nodes[y]) for x, y in pairs if fit.joint_row_counts[x, y] < MIN_ROWS]

    def label_entries(
        matrix: Array, entries: list[tuple[int, int]]
    ) -> dict[tuple[Node, Node], float]:
        return {(nodes[x], nodes[y]): float(matrix[x, y]) for x, y in entries}

    ratios, products = deviations / deviations[:, None], deviations * deviations[:, None]
    edges = [
        Edge(nodes[x], nodes[y], mark)
        for mark, entries, values, stderr in (
            (TAIL, ordered_pairs, fit.weights, fit.weight_stderr),
            (ARROW, tested, fit.noise, noise_stderr),
        )
        for x, y in entries
        if abs(values[x, y]) > threshold * stderr[x, y]
    ]
    names = format_list(f"{x} with {y}" for x, y in untested)
    note = f"Never left alone together, so their confounding is unknown: {names}."
    return FeedbackResult(
        method=f"{method} (α = {alpha:g})",
        graph=Graph(edges, nodes),
        notes=(*([note] if untested else []), *measurements.notes),
        column_types=measurements.column_types,
        weights=label_entries(fit.weights * ratios, ordered_pairs),
        weight_stderr=label_entries(fit.weight_stderr * ratios, ordered_pairs),
        confounding=label_entries(fit.noise * products, tested),
        confounding_stderr=label_entries(noise_stderr * products, tested),
        untested=tuple(untested),
    )
