"""The integer kernel of a matrix, by Hermite normal form."""

import numpy as np
from numpy.typing import ArrayLike

from ...core.errors import TooLarge
from ...core.progress import iterate_batches
from ...core.types import Array
from ...core.validation import as_finite

MAX_COLUMNS = 5000
OVERFLOW_MESSAGE = "The computation overflows 64-bit integers. Use a matrix with smaller entries."
_MAX_ENTRY = 2.0**61
_MAX_ENTRIES_IN_PYTHON = 20_000


def as_integer_matrix(matrix: ArrayLike) -> Array:
    """Validate `matrix` and return it as a two-dimensional int64 array."""
    values = as_finite(matrix, "The entries of the matrix")
    if values.ndim != 2 or not values.shape[1]:
        raise ValueError(f"Expected a matrix with at least one column, got shape {values.shape}.")
    for index in np.argwhere(values != np.floor(values))[:1].tolist():
        value = values[*index]
        raise ValueError(f"The matrix must hold integers, but entry {tuple(index)} is {value:g}.")
    if np.abs(values).max(initial=0) >= 2**53:
        raise TooLarge(OVERFLOW_MESSAGE)
    if values.shape[1] > MAX_COLUMNS:
        raise TooLarge(f"The matrix has {values.shape[1]:,} columns; the limit is {MAX_COLUMNS:,}.")
    return values.astype(np.int64)


def compute_hermite_form(
    rows: Array, columns: Array, skipped_count: int = 0
) -> tuple[Array, Array]:
    """Return the pivot rows after integer elimination on `columns`, and their pivot columns.

    Rows with a pivot in the first `skipped_count` columns are omitted.
    """
    from .echelon_kernel import reduce_to_hermite_form

    reduced, pivot_rows = np.array(rows, np.int64, order="C"), np.full(len(columns), -1)
    # Adding one row can change every pivot row, and each is then reduced by the others.
    batches = iterate_batches(len(rows), 20 * rows.size)
    finished = all(
        reduce_to_hermite_form(reduced, columns, pivot_rows, _MAX_ENTRY, *batch)
        for batch in batches
    )
    if not finished and rows.size <= _MAX_ENTRIES_IN_PYTHON:  # the result may still be small
        reduced, pivot_rows = rows.astype(object), np.full(len(columns), -1)
        finished = reduce_to_hermite_form.py_func(reduced, columns, pivot_rows, 1e100, 0, len(rows))
    pivot_rows[:skipped_count] = -1
    reduced = reduced[pivot_rows[pivot_rows >= 0]]
    if not finished or np.abs(reduced).max(initial=0) > _MAX_ENTRY:
        raise TooLarge(OVERFLOW_MESSAGE)
    return reduced.astype(np.int64, copy=False), columns[pivot_rows >= 0]


def compute_echelon_kernel(matrix: Array) -> tuple[Array, Array]:
    """Return an echelon basis of the integer kernel as rows, and the pivot column of each."""
    row_count, column_count = matrix.shape
    stacked = np.hstack([matrix.T, np.eye(column_count, dtype=np.int64)])[::-1]
    reduced, pivots = compute_hermite_form(
        stacked, np.arange(row_count + column_count), skipped_count=row_count
    )
    return reduced[:, row_count:].copy(), pivots - row_count


def size_reduce_basis(basis: Array) -> Array:
    """Return a basis of the same lattice with shorter vectors, by pairwise size reduction."""
    from .echelon_kernel import size_reduce_rows

    basis = basis.copy()
    for _ in range(100):
        batches = iterate_batches(len(basis), 5 * basis.size)
        change_counts = [size_reduce_rows(basis, _MAX_ENTRY, *batch) for batch in batches]
        if -1 in change_counts:
            raise TooLarge(OVERFLOW_MESSAGE)
        if not any(change_counts):
            break
    return basis


def lattice_basis(matrix: ArrayLike) -> Array:
    """Compute a basis of short vectors for the integer solutions of Au = 0.

    Unlike a Markov basis, a lattice basis need not connect the nonnegative tables of a fiber.

    Parameters
    ----------
    matrix : array_like of int
        The matrix A, with at most 5,000 columns.

    Returns
    -------
    ndarray of int
        The basis vectors as rows.

    Raises
    ------
    ValueError
        If `matrix` is not an integer matrix, or the result overflows 64-bit integers.

    Examples
    --------
    >>> lattice_basis([[1, 1, 1], [0, 1, 2]])
    array([[ 1, -2,  1]])
    """
    return size_reduce_basis(compute_echelon_kernel(as_integer_matrix(matrix))[0])
