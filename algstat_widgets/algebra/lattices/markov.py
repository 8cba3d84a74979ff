"""Minimal Markov bases by project-and-lift, the method of Hemmecke and Malkin."""

import numpy as np
from numpy.typing import ArrayLike

from ...core.errors import TooLarge
from ...core.progress import ProgressMonitor
from ...core.types import Array
from ...core.validation import as_integer
from .completion import MoveCountCallback, complete_moves
from .grading import Grading
from .lattice import (
    as_integer_matrix,
    compute_echelon_kernel,
    compute_hermite_form,
    size_reduce_basis,
)
from .pruning import minimize_markov_basis

DEFAULT_SECONDS = 120
MAX_MOVES = 10**6
MAX_ENTRIES = 10**8  # moves × columns: 800 MB
_LIMIT_ADVICE = (
    "Raise seconds= or max_moves=, or try fewer levels. For a log-linear model, "
    "aw.tables.LogLinearModel uses its structure, and aw.tables.exact_test can do without a basis."
)


def _saturate_column(
    moves: Array, column: int, weights: Array, on_move_count: MoveCountCallback, is_lifting: bool
) -> Array:
    """Return moves that connect the same tables along paths that keep `column` nonnegative."""
    sort_keys = np.where(weights > 0, -1 - np.arange(len(weights)), 0)
    sort_keys[column] = -len(weights) - 1
    order, variable_count = sort_keys.argsort(kind="stable"), np.count_nonzero(sort_keys)
    is_saturated = np.full(variable_count, is_lifting)
    is_saturated[0] = False
    completed = complete_moves(
        moves.take(order, axis=1), weights[order[:variable_count]], is_saturated, on_move_count
    )
    return completed.take(order.argsort(), axis=1)


def _project_and_lift(basis: Array, pivots: Array, on_move_count: MoveCountCallback) -> Array:
    """Return a Markov basis, which need not be minimal.

    An echelon basis connects the fibers if only the pivot cells must be nonnegative. The other
    cells are then constrained one at a time: first as few as make the fibers finite, and then the
    rest, for which the current ideal is saturated and the completion is much faster.
    """
    grading = Grading(basis, pivots, min_weight=0)
    grading.sparsify_weights()
    moves, _ = compute_hermite_form(basis, np.sort(grading.pivots))
    if np.abs(moves).max() > 2:
        moves = np.vstack([size_reduce_basis(moves), moves])
    free = [column for column in sorted(grading.free.tolist()) if basis[:, column].any()]
    remaining = [column for column in free if not grading.weights[column]]
    for column in sorted({*free} - {*remaining}):
        moves = _saturate_column(moves, column, grading.weights, on_move_count, is_lifting=False)
    while remaining:
        column = remaining.pop((moves.take(remaining, axis=1) != 0).sum(axis=0).argmin())
        moves = _saturate_column(moves, column, grading.weights, on_move_count, is_lifting=True)
        grading.include_column(column)
    return moves


def sort_moves(moves: Array) -> Array:
    """Sort `moves` by degree, and make the first nonzero entry of each positive."""
    first_entries = moves[np.arange(len(moves)), (moves != 0).argmax(axis=1)]
    moves = moves * np.sign(first_entries)[:, None]
    return moves[np.lexsort([*-moves.T[::-1], np.abs(moves).sum(axis=1)])]


def markov_basis(
    matrix: ArrayLike, *, seconds: float | None = DEFAULT_SECONDS, max_moves: int = MAX_MOVES
) -> Array:
    """Compute a minimal set of moves that connects every fiber {u ≥ 0 : Au = b}.

    The binomials of the moves generate the toric ideal of A.

    Parameters
    ----------
    matrix : array_like of int
        The matrix A. Its fibers must be finite, as they are if A is nonnegative and has no
        zero column.
    seconds : float or None
        The time limit, or None for no limit.
    max_moves : int
        The maximum number of moves stored at any stage of the computation.

    Returns
    -------
    ndarray of int
        The moves as rows, by increasing degree.

    Raises
    ------
    ValueError
        If the fibers are infinite, or a limit is exceeded. The message suggests a remedy.

    References
    ----------
    Diaconis and Sturmfels (1998), Ann. Stat. 26:363.

    Examples
    --------
    >>> markov_basis([[1, 1, 1, 1], [0, 1, 2, 3]])
    array([[ 1, -1, -1,  1],
           [ 1, -2,  1,  0],
           [ 0,  1, -2,  1]])
    """
    matrix = as_integer_matrix(matrix)
    max_moves = min(as_integer(max_moves, "max_moves", 1), MAX_ENTRIES // matrix.shape[1])
    with ProgressMonitor(
        "The Markov basis", unit="moves", seconds=seconds, advice=_LIMIT_ADVICE
    ) as monitor:
        basis, pivots = compute_echelon_kernel(matrix)
        if not len(basis):
            return basis

        def report_move_count(move_count: int) -> None:
            monitor.update(max(move_count - monitor.completed_count, 0))
            if move_count > max_moves:
                raise TooLarge(
                    f"The Markov basis takes more than {max_moves:,} moves. {_LIMIT_ADVICE}"
                )

        return sort_moves(
            minimize_markov_basis(
                _project_and_lift(basis, pivots, report_move_count), report_move_count
            )
        )
