"""Independence in a two-way table: the matrices of rank one."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ...core.errors import TooLarge
from ...core.types import Array
from ...core.validation import as_finite, as_number, as_weights
from ...data.table import Table, TableLike
from ...sampling.result import TestResult
from ..table import as_table
from ..terms import ScalarsLike, as_factors, require_broadcastable, require_in_range
from .fit import LogLinearFit
from .model import LogLinearModel

MAX_MINORS = 10**7


def two_by_two(row: ArrayLike, column: ArrayLike, odds_ratio: float = 1.0) -> Array:
    """Compute the 2×2 distribution with given margins and odds ratio.

    Parameters
    ----------
    row : array_like
        The probability of the first row.
    column : array_like
        The probability of the first column.
    odds_ratio : float
        p₁₁p₂₂ / (p₁₂p₂₁).

    Returns
    -------
    ndarray
        The distribution, in the last two axes if the margins are arrays.

    Examples
    --------
    >>> two_by_two(0.5, 0.5, 9)
    array([[0.375, 0.125],
           [0.125, 0.375]])
    """
    ratio = as_number(odds_ratio, "odds_ratio", 0, 1e100)
    row, column = as_finite(row, "Margins"), as_finite(column, "Margins")
    require_in_range(row, "row", 0, 1)
    require_in_range(column, "column", 0, 1)
    require_broadcastable(row, column, "row and column")
    row, column = np.broadcast_arrays(row, column)
    # p₁₁ solves a quadratic; this form of the root has no 0/0 at an odds ratio of 1.
    linear = 1 + (row + column) * (ratio - 1)
    root = np.sqrt(np.maximum(linear**2 - 4 * ratio * (ratio - 1) * row * column, 0))
    corner = 2 * ratio * row * column / np.maximum(linear + root, 1e-300)
    corner = np.maximum(corner, row + column - 1)
    cells = np.stack([corner, row - corner, column - corner, 1 - row - column + corner], axis=-1)
    return np.maximum(cells, 0).reshape(*row.shape, 2, 2)


def odds_ratio(table: ArrayLike | Table) -> float:
    """Compute the odds ratio p₁₁p₂₂ / (p₁₂p₂₁).

    Parameters
    ----------
    table : array_like or Table
        A 2×2 table of counts or probabilities.

    Returns
    -------
    float
        Infinite if only the denominator is 0.

    Raises
    ------
    ValueError
        If a row or a column is empty.
    """
    cells = as_weights(table, "Cells")
    if cells.shape != (2, 2):
        raise ValueError(f"table must be 2×2 for an odds ratio, got shape {cells.shape}.")
    if not (cells.any(axis=0).all() and cells.any(axis=1).all()):
        raise ValueError("A table with an empty row or column has no odds ratio.")
    (a, b), (c, d) = (cells / cells.max(axis=1, keepdims=True)).tolist()
    return a * d / (b * c) if b * c else math.inf


def subtables(matrix: ScalarsLike | Table) -> Array:
    """Extract all 2×2 submatrices.

    Parameters
    ----------
    matrix : array_like
        A matrix of numbers or sympy expressions.

    Returns
    -------
    ndarray
        Indexed by pair of rows and pair of columns, each in the order 12, 13, …, 23, …
    """
    cells = as_factors(matrix, "Entries")
    if cells.ndim != 2:
        raise ValueError(f"matrix must have two axes, got shape {cells.shape}.")
    if math.prod(math.comb(size, 2) for size in cells.shape) > MAX_MINORS:
        raise TooLarge(f"A {cells.shape} matrix has more than {MAX_MINORS:,} minors.")
    sizes = cells.shape if min(cells.shape) > 1 else (0, 0)
    rows, columns = (np.transpose(np.triu_indices(size, 1)) for size in sizes)
    return cells[rows[:, None, :, None], columns[None, :, None, :]]


def minors(matrix: ScalarsLike | Table) -> Array:
    """Compute all 2×2 minors, which vanish exactly if the rank is at most one.

    Parameters
    ----------
    matrix : array_like
        A matrix of numbers or sympy expressions.

    Returns
    -------
    ndarray
        The determinants of `subtables`.

    Examples
    --------
    >>> minors([[1, 2, 3], [2, 4, 7]])
    array([[0, 1, 2]])
    """
    blocks = subtables(matrix)
    return blocks[..., 0, 0] * blocks[..., 1, 1] - blocks[..., 0, 1] * blocks[..., 1, 0]


def fit_independence(table: TableLike) -> LogLinearFit[LogLinearModel]:
    """Compute the MLE under independence: row sum × column sum / total.

    Parameters
    ----------
    table : TableLike
        A two-way table of counts, in any form that `as_table` accepts.

    Returns
    -------
    LogLinearFit
        The table of rank one with the margins of the data.
    """
    observed = as_table(table)
    if len(observed.shape) != 2:
        raise ValueError(f"table must be a two-way table, got shape {observed.shape}.")
    rows, columns = observed.counts.sum(axis=1), observed.counts.sum(axis=0)
    expected = observed.with_values(np.outer(rows / rows.sum(), columns))
    df = int(np.count_nonzero(rows) - 1) * int(np.count_nonzero(columns) - 1)
    return LogLinearFit(LogLinearModel(observed), observed, expected, df)


def independence_test(table: TableLike) -> TestResult:
    """Test independence by Pearson's X², with no continuity correction.

    Parameters
    ----------
    table : TableLike
        A two-way table of counts, in any form that `as_table` accepts.

    Returns
    -------
    TestResult
        Its p-value is asymptotic, from the χ² distribution.

    Examples
    --------
    >>> round(independence_test([[10, 20], [30, 40]]).statistic, 4)
    0.7937
    """
    fit = fit_independence(table)
    expected, notes = fit.expected.counts, list(fit.notes)
    if fit.df == 0:
        notes.append("With one row or one column, every table is independent.")
    elif (small_fraction := np.mean(expected[expected > 0] < 5)) > 0.2:
        notes.append(
            f"{small_fraction:.0%} of the expected counts are below 5, so χ² is a poor guide."
        )
    return TestResult(
        title=f"Test of independence of {' and '.join(fit.observed.names)}",
        statistic_name="Pearson's X²",
        statistic=fit.pearson,
        pvalue=fit.asymptotic_pvalue(fit.pearson),
        method="asymptotic",
        df=fit.df,
        expected=fit.expected,
        notes=tuple(notes),
    )
