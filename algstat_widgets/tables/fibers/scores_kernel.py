"""Each cell's term in a statistic. Terms are small near the fit, so sums lose no precision."""

import math
from typing import NamedTuple

import numpy as np

from ...core.jit import kernel
from ...core.types import Array
from .statistic_kinds import LIKELIHOOD_RATIO, PEARSON


class ScoreTable(NamedTuple):
    """One statistic, with `window[cell, k]` the term of the count `first_counts[cell] + k`."""

    kind: int
    expected: Array
    first_counts: Array
    window: Array


@kernel
def compute_cell_term(kind: int, count: int, expected: float) -> float:
    """Compute one cell's term; for PROBABILITY, −log of the Poisson probability of `count`.

    On a fiber, Poisson probabilities around any table of the model are proportional to the
    hypergeometric ones.
    """
    residual = count - expected
    if expected == 0 or kind == PEARSON:
        return residual * residual / expected if expected else 0.0
    deviance = count * math.log1p(residual / expected) - residual if count else expected
    if kind == LIKELIHOOD_RATIO or count == 0:
        return 2 * deviance if kind == LIKELIHOOD_RATIO else deviance
    n = float(count)
    if count < 100:
        return deviance + math.lgamma(n + 1) - n * math.log(n) + n
    return (
        deviance
        + math.log(2 * math.pi * n) / 2
        + (1 - (1 - 2 / (7 * n * n)) / (30 * n * n)) / (12 * n)
    )


@kernel
def tabulate_terms(kind: int, expected: Array, first_counts: Array, window: Array) -> None:
    """Fill each row of `window` with a cell's terms, from its entry of `first_counts` on."""
    for cell in range(len(expected)):
        for offset in range(window.shape[1]):
            window[cell, offset] = compute_cell_term(
                kind, first_counts[cell] + offset, expected[cell]
            )


@kernel(inline="always")
def get_cell_score(scores: ScoreTable, cell: int, count: int) -> float:
    """Look up a cell's term, or compute it if `count` is outside the tabulated window."""
    cell_index = np.uint64(cell)
    offset = np.uint64(count - scores.first_counts[cell_index])
    if offset < np.uint64(scores.window.shape[1]):
        return scores.window[cell_index, offset]
    return compute_cell_term(scores.kind, count, scores.expected[cell_index])


@kernel
def score_tables(scores: ScoreTable, tables: Array) -> Array:
    """Compute the statistic of each row of `tables`."""
    totals = np.zeros(len(tables))
    for row in range(len(tables)):
        for cell in range(tables.shape[1]):
            totals[row] += get_cell_score(scores, cell, tables[row, cell])
    return totals
