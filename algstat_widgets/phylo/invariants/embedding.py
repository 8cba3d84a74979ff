"""The embedding problem for K81 matrices: which ones arise in continuous time."""

import numpy as np
from numpy.typing import ArrayLike

from ...core.types import Array
from ...core.validation import as_scalars
from ..substitution.models import as_distribution
from .fourier import fourier_transform

_CHARACTER_TABLE = np.array([fourier_transform(row) for row in np.eye(4)])


def k81_eigenvalues(first_row: ArrayLike) -> Array:
    """Compute the three nontrivial eigenvalues of a K81 transition matrix.

    Parameters
    ----------
    first_row : array_like of shape (..., 4)
        The probabilities of A→A, A→C, A→G and A→T.

    Returns
    -------
    ndarray of shape (..., 3)
        The eigenvalues (x, y, z).
    """
    row = as_distribution(first_row, "first_row")
    if row.shape[-1:] != (4,):
        raise ValueError(f"first_row must have shape (..., 4), got {row.shape}.")
    return row @ _CHARACTER_TABLE[:, 1:]


def k81_row(eigenvalues: ArrayLike) -> Array:
    """Compute the first row of the K81 matrix with given eigenvalues.

    Parameters
    ----------
    eigenvalues : array_like of shape (..., 3)
        The eigenvalues (x, y, z).

    Returns
    -------
    ndarray of shape (..., 4)
        It may have negative entries.
    """
    values = as_scalars(eigenvalues, "eigenvalues")
    if values.shape[-1:] != (3,):
        raise ValueError(f"eigenvalues must have shape (..., 3), got {values.shape}.")
    return (1 + values @ _CHARACTER_TABLE[1:]) / 4


def is_embeddable(first_row: ArrayLike) -> np.bool | Array:
    """Test whether a K81 matrix is exp(Q) for a K81 rate matrix Q.

    The condition on its eigenvalues is x, y, z > 0, x ≥ yz, y ≥ xz and z ≥ xy.

    Parameters
    ----------
    first_row : array_like of shape (..., 4)
        The probabilities of A→A, A→C, A→G and A→T.

    Returns
    -------
    bool or ndarray of bool

    References
    ----------
    Roca-Lacostena and Fernández-Sánchez (2018), J. Theor. Biol. 445:128.

    Examples
    --------
    >>> bool(is_embeddable([0.7, 0.1, 0.1, 0.1])), bool(is_embeddable([0.8, 0.1, 0.1, 0]))
    (True, False)
    """
    values = k81_eigenvalues(first_row)
    products = np.roll(values, 1, axis=-1) * np.roll(values, 2, axis=-1)
    return ((values > 0) & (values >= products - 1e-12)).all(axis=-1)


def k81_rates(first_row: ArrayLike) -> Array:
    """Compute the off-diagonal entries of the logarithm of a K81 matrix.

    Parameters
    ----------
    first_row : array_like of shape (..., 4)
        The probabilities of A→A, A→C, A→G and A→T.

    Returns
    -------
    ndarray of shape (..., 3)
        The rates of A→C, A→G and A→T. The logarithm is a rate matrix if none is negative.

    Raises
    ------
    ValueError
        If an eigenvalue is not positive.
    """
    values = k81_eigenvalues(first_row)
    if values.min() <= 0:
        raise ValueError(
            f"first_row must have positive eigenvalues for a K81 logarithm, got {values.min():g}."
        )
    return np.log(values) @ _CHARACTER_TABLE[1:, 1:] / 4


def compute_embeddable_boundary(grid_size: int) -> list[Array]:
    """Return the boundary surfaces x = yz, y = xz and z = xy, as grids of (x, y, z)."""
    u, v = np.meshgrid(*[np.linspace(0, 1, grid_size)] * 2)
    return [np.roll(np.dstack([u * v, u, v]), shift, axis=-1) for shift in range(3)]


def compute_embeddable_slice(z: float, point_count: int) -> Array:
    """Return the vertices (x, y) of the embeddable region at `z` > 0, along the arc xy = z."""
    x = np.linspace(1, z, point_count)
    return np.vstack([(0, 0), np.column_stack([x, z / x])])
