"""Validate arrays of site pattern counts or probabilities."""

import math

from numpy.typing import ArrayLike

from ...core.errors import TooLarge
from ...core.types import Array
from ...core.validation import MAX_TOTAL, as_scalars

MAX_PATTERNS = 4**12  # 128 MB as float64


def require_pattern_limit(taxon_count: int, state_count: int = 4) -> None:
    """Raise `TooLarge` if there are more than `MAX_PATTERNS` site patterns."""
    if state_count**taxon_count > MAX_PATTERNS:
        limit = int(math.log2(MAX_PATTERNS) / math.log2(state_count))
        raise TooLarge(f"{taxon_count} taxa have too many patterns; the limit is {limit}.")


def as_patterns(patterns: ArrayLike) -> Array:
    """Convert counts, probabilities or symbols to an array, with no entry above `MAX_TOTAL`."""
    array = as_scalars(patterns, "patterns")
    if (
        array.dtype != object
        and max(array.real.max(initial=0), -array.real.min(initial=0)) > MAX_TOTAL
    ):
        raise ValueError(f"patterns has an entry beyond the limit of {MAX_TOTAL:.0e}.")
    return array


def as_pattern_vectors(patterns: ArrayLike) -> Array:
    """Validate `patterns` of shape (..., 4, 4, 4, 4), and reshape them to (..., 256)."""
    array = as_patterns(patterns)
    if array.shape[-4:] != (4, 4, 4, 4):
        raise ValueError(f"patterns must have shape (..., 4, 4, 4, 4), got {array.shape}.")
    return array.reshape(*array.shape[:-4], 256)


def as_single_table(patterns: Array) -> Array:
    """Return `patterns`, which must have shape (4, 4, 4, 4)."""
    if patterns.shape != (4, 4, 4, 4):
        raise ValueError(f"patterns must have shape (4, 4, 4, 4), got {patterns.shape}.")
    return patterns
