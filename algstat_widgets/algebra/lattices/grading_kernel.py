"""A small linear program for gradings. A general solver takes longer to set up than to run.

A tableau has a row for each `dependent` variable, which gives it in terms of the `free` ones.
"""

import numpy as np

from ...core.jit import borrowing_kernel
from ...core.types import Array

_CANCELLATION_TOLERANCE = 1e-11  # a sum this small relative to its terms is zero
_TIE_TOLERANCE = 1e-6

FEASIBLE, INFEASIBLE, PAUSED = range(3)


@borrowing_kernel
def _pivot_tableau(tableau: Array, row: int, column: int) -> None:
    """Make the variable of `row` free, and the variable of `column` dependent."""
    pivot = tableau[row, column]
    tableau[row, column] = -1.0
    for j in range(tableau.shape[1]):
        tableau[row, j] /= -pivot
    for i in range(len(tableau)):
        factor = tableau[i, column]
        if i != row and factor:
            tableau[i, column] = 0.0
            for j in range(tableau.shape[1]):
                total = tableau[i, j] + factor * tableau[row, j]
                tableau[i, j] = (
                    total if abs(total) > _CANCELLATION_TOLERANCE * abs(tableau[i, j]) else 0.0
                )


@borrowing_kernel
def solve_for_pivots(equations: Array, pivots: Array, start: int, stop: int) -> None:
    """Convert equations in echelon form to a tableau, apart from the columns in `pivots`."""
    for row in range(start, stop):
        _pivot_tableau(equations, row, pivots[row])


@borrowing_kernel
def run_dual_simplex(tableau: Array, dependent: Array, free: Array, max_steps: int) -> int:
    """Make the constants, in the last column, nonnegative at the least cost, in the last row."""
    for _ in range(max_steps):
        row = 0
        for i in range(len(dependent)):
            row = i if tableau[i, -1] < tableau[row, -1] else row
        if tableau[row, -1] >= 0:
            return FEASIBLE
        column, min_ratio = -1, np.inf
        for j in range(len(free)):
            if tableau[row, j] > 0 and tableau[-1, j] < min_ratio * tableau[row, j]:
                column, min_ratio = j, tableau[-1, j] / tableau[row, j]
        if column < 0:
            return INFEASIBLE
        _pivot_tableau(tableau, row, column)
        dependent[row], free[column] = free[column], dependent[row]
    return PAUSED


@borrowing_kernel
def sparsify_free_weights(
    tableau: Array, dependent: Array, free: Array, weights: Array, start: int, stop: int
) -> None:
    """Decrease each free weight until exactly one weight is 0, and make that variable free."""
    for column in range(start, stop):
        row, step, second_ratio = -1, weights[free[column]], np.inf
        for i in range(len(dependent)):
            if tableau[i, column] > 0:
                ratio = weights[dependent[i]] / tableau[i, column]
                second_ratio = min(second_ratio, max(ratio, step))
                if ratio < step:
                    row, step = i, ratio
        if second_ratio > step * (1 + _TIE_TOLERANCE):
            weights[free[column]] -= step
            for i in range(len(dependent)):
                weights[dependent[i]] -= step * tableau[i, column]
            if row >= 0:
                _pivot_tableau(tableau, row, column)
                dependent[row], free[column] = free[column], dependent[row]
            weights[free[column]] = 0.0


@borrowing_kernel
def reduce_pivot_determinant(
    tableau: Array, dependent: Array, free: Array, weights: Array, start: int, stop: int
) -> None:
    """Exchange free variables of positive weight where that reduces the pivots' determinant."""
    for column in range(start, stop):
        row, min_entry = -1, 1 - _TIE_TOLERANCE
        for i in range(len(dependent)):
            if weights[free[column]] and 0 < abs(tableau[i, column]) < min_entry:
                row, min_entry = i, abs(tableau[i, column])
        if row >= 0:
            _pivot_tableau(tableau, row, column)
            dependent[row], free[column] = free[column], dependent[row]
