"""Integer row reduction, which fails if an entry would exceed `max_entry`.

`reduce_to_hermite_form.py_func` is the same code in Python, where integers are unbounded.
"""

import numpy as np
from numba.extending import register_jitable

from ...core.jit import kernel
from ...core.types import Array


@register_jitable
def _subtract_row_multiple(
    rows: Array, target: int, source: int, multiplier: int, max_entry: float
) -> bool:
    for j in range(rows.shape[1]):
        if abs(float(multiplier) * rows[source, j]) + abs(rows[target, j]) > max_entry:
            return False
        rows[target, j] -= multiplier * rows[source, j]
    return True


@register_jitable
def _reduce_pivot_row(
    rows: Array, columns: Array, pivot_rows: Array, pivot_index: int, max_entry: float
) -> bool:
    """Bring the entries of one pivot's row into (−d, 0] at each later pivot d."""
    row = pivot_rows[pivot_index]
    for later_index in range(pivot_index + 1, len(columns)):
        if rows[row, columns[later_index]] and pivot_rows[later_index] >= 0:
            multiplier = -(
                -rows[row, columns[later_index]]
                // rows[pivot_rows[later_index], columns[later_index]]
            )
            if multiplier and not _subtract_row_multiple(
                rows, row, pivot_rows[later_index], multiplier, max_entry
            ):
                return False
    return True


@kernel
def reduce_to_hermite_form(
    rows: Array, columns: Array, pivot_rows: Array, max_entry: float, start: int, stop: int
) -> bool:
    """Compute the Hermite form in place, with pivots in `columns`. Return False on overflow.

    `pivot_rows` is initially −1, and receives the row of each column's pivot. Rows `start` to
    `stop` are inserted one at a time; changed rows are reduced at once to limit entry growth.
    """
    changed = np.zeros(len(columns), np.bool_)
    for new_row in range(start, stop):
        # 1. Eliminate the new row against each pivot row by Euclid's algorithm.
        row = new_row
        for pivot_index in range(len(columns)):
            column = columns[pivot_index]
            while row >= 0 and rows[row, column]:
                pivot_row = pivot_rows[pivot_index]
                if pivot_row >= 0:
                    multiplier = (rows[row, column] + rows[pivot_row, column] // 2) // rows[
                        pivot_row, column
                    ]
                    if not _subtract_row_multiple(rows, row, pivot_row, multiplier, max_entry):
                        return False
                if rows[row, column] < 0:
                    for j in range(rows.shape[1]):
                        rows[row, j] = -rows[row, j]
                if rows[row, column]:
                    pivot_rows[pivot_index], changed[pivot_index] = row, True
                    row = pivot_row
        # 2. Reduce the pivot rows that changed, or all of them after the last row.
        for pivot_index in range(len(columns) - 1, -1, -1):
            needs_reduction = changed[pivot_index] or (
                new_row == len(rows) - 1 and pivot_rows[pivot_index] >= 0
            )
            if needs_reduction and not _reduce_pivot_row(
                rows, columns, pivot_rows, pivot_index, max_entry
            ):
                return False
            changed[pivot_index] = False
    return True


@kernel
def size_reduce_rows(rows: Array, max_entry: float, start: int, stop: int) -> int:
    """Subtract from each row the multiples of rows `start` to `stop` that reduce its norm.

    Return the number of subtractions, or −1 on overflow.
    """
    change_count, support = 0, np.empty(rows.shape[1], np.int64)
    for source in range(start, stop):
        support_size, squared_norm = 0, 0.0
        for j in range(rows.shape[1]):
            support[support_size] = j
            support_size += rows[source, j] != 0
            squared_norm += float(rows[source, j]) ** 2
        for target in range(len(rows)):
            multiplier = 0.0
            for j in support[:support_size]:
                multiplier += float(rows[source, j]) * rows[target, j] / squared_norm
            if target != source and abs(multiplier) > 0.500001:
                if not _subtract_row_multiple(rows, target, source, round(multiplier), max_entry):
                    return -1
                change_count += 1
    return change_count
