"""Maximum parsimony on four taxa."""

import numpy as np
from numpy.typing import ArrayLike

from ...core.types import Array
from ..patterns.validation import as_pattern_vectors
from ..trees.quartets import SPLIT_ORDERS

_BASES = np.indices((4, 4, 4, 4)).reshape(4, 256)
_SUPPORTS_SPLIT = np.stack(
    [(a == b) & (c == d) & (a != c) for order in SPLIT_ORDERS for a, b, c, d in [_BASES[[*order]]]],
    axis=1,
).astype(int)


def parsimony_support(patterns: ArrayLike) -> Array:
    """Sum the parsimony-informative patterns xxyy, xyxy and xyyx.

    Parameters
    ----------
    patterns : array_like of shape (..., 4, 4, 4, 4)
        The pattern counts or probabilities of four taxa.

    Returns
    -------
    ndarray of shape (..., 3)
        The totals for 12|34, 13|24 and 14|23. Maximum parsimony chooses the largest.
    """
    return as_pattern_vectors(patterns) @ _SUPPORTS_SPLIT
