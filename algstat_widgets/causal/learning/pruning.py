"""Estimation of a sparse linear model from a causal order."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from ...core.progress import ProgressMonitor
from ...core.types import Array
from ..graph import Graph, Node
from ..samples import Covariance
from .results import OrderResult, Recorder


def _iterate_lasso_path(gram: Array, target: Array) -> Iterator[Array]:
    """Yield the coefficients at each knot of the lasso path, by least angle regression."""
    size = len(target)
    coefficients, active = np.zeros(size), np.zeros(size, bool)
    pivot = int(np.abs(target).argmax())
    max_correlation = abs(target[pivot])
    for _ in range(8 * size):
        active[pivot] ^= True
        residual_correlations, active_indices = target - gram @ coefficients, np.flatnonzero(active)
        direction = np.zeros(size)
        direction[active_indices] = np.linalg.solve(
            gram[active_indices[:, None], active_indices],
            np.sign(residual_correlations[active_indices]),
        )
        drift = gram @ direction
        with np.errstate(divide="ignore", invalid="ignore"):
            entering = (
                (max_correlation - residual_correlations) / (1 - drift),
                (max_correlation + residual_correlations) / (1 + drift),
            )
            steps = np.where(active, -coefficients / direction, entering)
        steps = np.where(steps > 1e-9 * max_correlation, steps, np.inf).min(axis=0)
        pivot = int(steps.argmin())
        step = min(steps[pivot], max_correlation)
        coefficients, max_correlation = coefficients + step * direction, max_correlation - step
        if max_correlation > 0 and active[pivot]:
            coefficients[pivot] = 0
        yield coefficients
        if max_correlation <= 0:
            return


def _select_regressors(gram: Array, target: Array, n: int) -> Array:
    """Return the regressors that the adaptive lasso selects, at the knot with the best BIC.

    References
    ----------
    Zou (2006), J. Am. Stat. Assoc. 101:1418.
    """
    ols_coefficients = np.linalg.solve(gram, target)
    scale, explained = np.abs(ols_coefficients), ols_coefficients @ target
    candidates = np.flatnonzero(scale > 1e-9)
    gram = (gram * scale * scale[:, None])[candidates[:, None], candidates]
    target = (target * scale)[candidates]
    weight = (n - len(ols_coefficients) - 1) / (1 - explained)
    best_bic, selected = weight * explained, candidates[:0]
    for coefficients in _iterate_lasso_path(gram, target) if len(candidates) else ():
        penalty = math.log(n) * np.count_nonzero(coefficients)
        if penalty > best_bic + math.log(n):
            break  # even a perfect fit would not offset this penalty
        excess_rss = explained - coefficients @ (2 * target - gram @ coefficients)
        if weight * excess_rss + penalty < best_bic:
            best_bic, selected = weight * excess_rss + penalty, candidates[coefficients != 0]
    return selected


def fit_linear_dag(
    method: str,
    covariance: Covariance,
    order: Sequence[int],
    recorder: Recorder,
    monitor: ProgressMonitor,
    notes: Sequence[str],
) -> OrderResult:
    """Choose each node's parents among the earlier nodes, and fit them by least squares."""
    nodes, matrix, deviations = covariance.nodes, covariance.correlation, covariance.deviations
    weights: dict[tuple[Node, Node], float] = {}
    for position, y in enumerate(order[1:], 1):
        monitor.update(0)
        predecessors = np.array(order[:position])
        parents = predecessors[
            _select_regressors(
                matrix[predecessors[:, None], predecessors], matrix[y, predecessors], covariance.n
            )
        ]
        slopes = np.linalg.solve(matrix[parents[:, None], parents], matrix[y, parents])
        for x, slope in zip(parents, slopes * deviations[y] / deviations[parents], strict=True):
            weights[nodes[x], nodes[y]] = float(slope)
        text = "{0} comes next, and its parents are {given}."
        recorder.add_step(
            "order", text, partial(Graph, weights), [y], parents, order=order[: position + 1]
        )
    return OrderResult(
        method=method,
        graph=Graph(weights, nodes),
        order=recorder.get_names(order),
        weights=weights,
        notes=tuple(notes),
        steps=tuple(recorder.steps),
    )
