"""Moments of Gaussians on the line."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.types import Array

MAX_ORDER = 100
MAX_SAMPLE_VALUES = 10**8  # in one simulated sample
MAX_MAGNITUDE = 1e150  # its square is still a floating-point number

# A number, an array, a sympy expression or an element of a polynomial ring. These have no common
# base class, and the recurrences need only their arithmetic operators.
type RingElement = Any


def require_finite(values: ArrayLike, subject: str) -> None:
    """Raise `ValueError` if a numeric result has overflowed. Symbolic values pass."""
    array = np.asarray(values)
    if array.dtype != object and not np.isfinite(array).all():
        raise ValueError(f"{subject} are too large for floating point. Rescale the variables.")


def gaussian_moments(mean: RingElement, variance: RingElement, order: int) -> list[RingElement]:
    """Compute the raw moments of a univariate Gaussian.

    Parameters
    ----------
    mean, variance : number, ndarray or sympy expression
        The parameters of the Gaussian.
    order : int
        The highest order.

    Returns
    -------
    list
        m₀ … m_order.

    Examples
    --------
    >>> gaussian_moments(0, 1, 6)
    [1, 0, 1, 0, 3, 0, 15]
    """
    moments = [0 * mean + 1, mean]
    for n in range(2, order + 1):
        moments.append(mean * moments[-1] + (n - 1) * variance * moments[-2])
    return moments[: order + 1]


def compute_moments_and_jacobians(solutions: Array, order: int) -> tuple[Array, Array]:
    """Return m₀ … m_order of `solutions`, of shape (mixtures, 3, k), and their Jacobians."""
    weights, means, variances = solutions.transpose(1, 0, 2)
    powers = np.array(gaussian_moments(means, variances, order))
    weighted, n = powers * weights, np.arange(1.0, order + 1)[:, None, None]
    by_mean, by_variance = np.zeros((2, *powers.shape), powers.dtype)
    by_mean[1:] = n * weighted[:-1]
    by_variance[1:] = n / 2 * by_mean[:-1]
    jacobians = np.concatenate([powers, by_mean, by_variance], axis=2)
    return weighted.sum(axis=2).T, jacobians.transpose(1, 0, 2)


def shift_moments(moments: Sequence[RingElement], shift: RingElement) -> list[RingElement]:
    """Return the moments m₁, m₂, … of X + `shift`, given those of X."""
    row, shifted = [1, *moments], []
    while len(row) > 1:  # entry i becomes the mean of Xⁱ(X + shift)ⁿ, for n = 1, 2, …
        row = [higher + shift * lower for lower, higher in pairwise(row)]
        shifted.append(row[0])
    return shifted
