"""Positive gradings: weights on the columns that are orthogonal to every move."""

import numpy as np

from ...core.progress import iterate_batches
from ...core.types import Array


class Grading:
    """A grading whose `pivots` have positive weights, determined by those of the `free` columns.

    `basis` must be in echelon form. The free columns have weights of at least `min_weight`.
    """

    def __init__(self, basis: Array, pivots: Array, min_weight: float) -> None:
        from .grading_kernel import FEASIBLE, PAUSED, run_dual_simplex, solve_for_pivots

        equations = basis.astype(float)
        for start, stop in iterate_batches(len(pivots), 2 * equations.size):
            solve_for_pivots(equations, pivots, start, stop)
        self.pivots, self.free = pivots.copy(), np.delete(np.arange(basis.shape[1]), pivots)
        self._tableau = equations.take(self.free, axis=1)
        program = np.zeros((len(pivots) + 1, len(self.free) + 1))
        program[:-1, :-1], program[:-1, -1] = (
            self._tableau,
            min_weight * self._tableau.sum(axis=1) - 1,
        )
        program[-1, :-1] = 1 + np.sqrt(self.free + 2) / 1e4  # unequal costs keep it from cycling
        dependent, free, status = pivots.copy(), self.free.copy(), PAUSED
        for start, stop in iterate_batches(100 * basis.shape[1], 2 * program.size):
            if (status := run_dual_simplex(program, dependent, free, stop - start)) != PAUSED:
                break
        if status != FEASIBLE:
            raise ValueError(
                "The fibers of this matrix are infinite: some nonnegative vector has Au = 0. Look "
                "for a column of zeros, or add a row of ones."
            )
        self.weights = np.full(basis.shape[1], float(min_weight))
        self.weights[pivots] = 1
        self.weights[dependent] += program[:-1, -1]

    def sparsify_weights(self) -> None:
        """Change the pivots so that few free columns have weight, and the determinant is small."""
        from .grading_kernel import reduce_pivot_determinant, sparsify_free_weights

        for update in sparsify_free_weights, reduce_pivot_determinant:
            for start, stop in iterate_batches(len(self.free), 2 * self._tableau.size):
                update(self._tableau, self.pivots, self.free, self.weights, start, stop)

    def include_column(self, column: int) -> None:
        """Perturb the weights so that the free `column` has a positive weight."""
        slopes = self._tableau[:, (self.free == column).argmax()]
        step = 1 / max(-4 * (slopes / self.weights[self.pivots]).min(), 1 / self.weights.max())
        self.weights[self.pivots] += step * slopes
        self.weights[column] = step
