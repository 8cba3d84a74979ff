"""Cavender and Felsenstein's (1987) invariants. Unlike Lake's, each is zero on its own tree."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...core.types import Array
from ..patterns.validation import as_patterns
from ..trees.quartets import SPLIT_ORDERS


def _transpose_for_splits(patterns: ArrayLike) -> list[Array]:
    array = as_patterns(patterns)
    if array.ndim != 4 or len(set(array.shape)) > 1 or len(array) < 2:
        raise ValueError(f"patterns must have shape (k, k, k, k) with k ≥ 2, got {array.shape}.")
    array = array if array.dtype.kind in "Oc" else array.astype(float)  # products overflow int64
    return [array.transpose(order) for order in SPLIT_ORDERS]


def _compute_determinant(matrix: Array) -> Any:
    if matrix.dtype != object:
        return np.linalg.det(matrix)
    from sympy import Matrix

    return Matrix(matrix).det()


def determinant_invariants(patterns: ArrayLike) -> Array:
    """Evaluate Cavender and Felsenstein's determinantal invariants.

    That of 12|34 is det J₁₃ det J₂₄ − det J₁₄ det J₂₃, where Jᵢⱼ is the marginal table of two
    leaves. Under the general Markov model, each is zero on its own tree.

    Parameters
    ----------
    patterns : array_like of shape (k, k, k, k)
        Pattern counts or probabilities, numeric or symbolic.

    Returns
    -------
    ndarray of shape (3,)
        The values for 12|34, 13|24 and 14|23.
    """

    def compute_marginal_determinant(p: Array, *summed_axes: int) -> Any:
        return _compute_determinant(p.sum(axis=summed_axes))

    return np.array(
        [
            compute_marginal_determinant(p, 1, 3) * compute_marginal_determinant(p, 0, 2)
            - compute_marginal_determinant(p, 1, 2) * compute_marginal_determinant(p, 0, 3)
            for p in _transpose_for_splits(patterns)
        ]
    )


def agreement_invariants(patterns: ArrayLike) -> Array:
    """Evaluate Cavender and Felsenstein's invariants for group-based models.

    That of 12|34 is the covariance of the events "1 and 2 agree" and "3 and 4 agree". Each is zero
    on its own tree.

    Parameters
    ----------
    patterns : array_like of shape (k, k, k, k)
        Pattern counts or probabilities, numeric or symbolic.

    Returns
    -------
    ndarray of shape (3,)
        The values for 12|34, 13|24 and 14|23.
    """
    return np.array(
        [
            p.sum() * p.trace().trace() - p.trace().sum() * p.trace(0, 2, 3).sum()
            for p in _transpose_for_splits(patterns)
        ]
    )
