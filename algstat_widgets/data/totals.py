"""Detect the totals and percentages that were saved with the counts of a table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..core.types import Array
from .columns import Column
from .patterns import MAYBE_TOTAL, TOTAL
from .provenance import build_ambiguity_error

_MAX_CHECKED_ROWS = 200
_MIN_SUSPICIOUS_SUM = 30  # among smaller counts, a row is often the sum of the others by chance


def build_total_error(question: str) -> ValueError:
    """Return the error for a row or column that may be a total or data."""
    return build_ambiguity_error(question, "totals", {True: "Leave it out", False: "It is data"})


def _ends_in_sum(columns: Sequence[Array]) -> bool:
    """Return whether the last row is the sum of the others, and unlikely to be so by chance."""
    if not columns or len(columns[0]) < 3 or len(columns) * len(columns[0]) < 5:
        return False
    with np.errstate(over="ignore", invalid="ignore"):
        return bool(
            all(abs(column[:-1].sum() - column[-1]) <= 1e-9 * abs(column[-1]) for column in columns)
            and sum(abs(column[-1]) for column in columns) >= _MIN_SUSPICIOUS_SUM
            and np.any(columns, axis=0)[:-1].sum() >= 2
        )


def confirm_unlabelled_total(columns: Sequence[Array], rows: pd.Index, totals: bool | None) -> bool:
    """Return whether the last row is a sum to drop. Raise if it is one and `totals` is None."""
    is_sum = totals is not False and _ends_in_sum(columns)
    if is_sum and not totals:
        raise build_total_error(f"{rows.name} {rows[-1]} is the sum of those before it.")
    return is_sum


def find_total_rows(labels: Sequence[Column], counts: Array, totals: bool | None) -> Array:
    """Return which rows are totals. A row sums over the `labels` in which it says "Total"."""
    if totals is False:
        return np.zeros(len(counts), bool)
    rows = labels[0].rows
    has_total_label = np.column_stack([column.match_cells(TOTAL) for column in labels])
    is_named = has_total_label.any(axis=1)
    is_summed = np.column_stack([column.match_cells(MAYBE_TOTAL) for column in labels])
    codes = np.column_stack([column.factors[0] for column in labels])
    is_total, is_plain = is_named.copy(), ~is_summed.any(axis=1)
    candidates = np.flatnonzero(~is_plain)[-_MAX_CHECKED_ROWS:]
    for row in candidates:
        groups = [((codes == codes[row]) | is_summed[row]).all(axis=1) & is_plain]
        if is_named[row]:  # "All" and "n" may be real levels, which a total then includes
            in_group = ((codes == codes[row]) | has_total_label[row]).all(axis=1)
            groups += [in_group & ~is_total, ~is_total]
        is_sum = any(
            group.sum() > 1 - is_named[row]
            and np.array_equal(counts[group].sum(axis=0), counts[row])
            for group in groups
        )
        is_total[row] |= is_sum
        if is_named[row] and not is_sum and not totals:
            location = f"{rows.name} {rows[row]}"
            raise build_total_error(f"{location} is called a total, but is not the sum of others.")
    for row in candidates[~is_total[candidates]]:  # a label is a total in all its rows, or in none
        is_total &= is_named | ~((codes == codes[row]) & is_summed[row]).any(axis=1)
    if not is_total.any() and confirm_unlabelled_total(list(counts.T), rows, totals):
        is_total[-1] = True
    return is_total


def is_percentage_of(percentages: Array, counts: Array) -> bool:
    """Return whether `percentages` are the rounded percentages of a column of `counts`."""
    if (percentages % 1 > 0).any():  # fractions cannot be counts
        return True
    sums = [counts.sum(axis=1, keepdims=True), counts.sum(axis=0), counts.sum()]
    with np.errstate(invalid="ignore", divide="ignore"):
        # Saved totals double a sum along one axis, and quadruple it along both.
        errors = [
            abs(factor * counts / total - percentages[:, None])
            for total in sums
            for factor in (100, 200, 400)
        ]
    return any((error < 1).all(axis=0).any() for error in errors)
