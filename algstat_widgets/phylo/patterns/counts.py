"""Count the site patterns of an alignment."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from ...core.formatting import format_list
from ...core.types import Array
from ...data.alignment import BASES, AlignmentLike
from ...io.alignment import as_alignment
from .taxa import as_four_taxa, select_taxa
from .validation import require_pattern_limit

_SITES_PER_CHUNK = 2**16


def _compute_pattern_indices(letters: Array, dtype: DTypeLike) -> Array:
    """Return each site's pattern index, or the number of patterns if a base is unknown."""
    a, c, g, t = BASES.encode()
    indices, is_complete = np.zeros(letters.shape[1], dtype), np.ones(letters.shape[1], bool)
    for row in letters:
        is_complete &= (row == a) | (row == c) | (row == g) | (row == t)
        indices *= 4
        indices += (row // 2 ^ row // 4) & 3  # ASCII to 0..3, faster than a lookup table
    indices[~is_complete] = 4 ** len(letters)
    return indices


def pattern_counts(
    alignment: AlignmentLike, taxa: Sequence[str] | None = None, sites: slice = slice(None)
) -> Array:
    """Count the site patterns. A site counts only if all `taxa` have A, C, G or T there.

    Parameters
    ----------
    alignment : Alignment, path or dict
        The aligned DNA sequences.
    taxa : sequence of str, optional
        Up to 12 taxa; by default all.
    sites : slice
        The range of sites to count.

    Returns
    -------
    ndarray
        One axis for each taxon, indexed by A, C, G, T.
    """
    alignment = as_alignment(alignment)
    rows = [alignment.index(taxon) for taxon in select_taxa(alignment, taxa)]
    require_pattern_limit(len(rows))
    letters, pattern_count = alignment.letters[:, sites], 4 ** len(rows)
    counts = np.zeros(pattern_count + 1, np.int64)
    for start in range(0, letters.shape[1], _SITES_PER_CHUNK):
        chunk = letters[rows, start : start + _SITES_PER_CHUNK]
        np.add.at(counts, _compute_pattern_indices(chunk, np.min_scalar_type(pattern_count)), 1)
    return counts[:-1].reshape([4] * len(rows))


def count_observed_patterns(
    alignment: AlignmentLike, taxa: Sequence[str], sites: slice = slice(None)
) -> Array:
    """Return `pattern_counts`, and raise `ValueError` if no site is complete."""
    counts = pattern_counts(alignment, taxa, sites)
    if not counts.any():
        raise ValueError(f"No site has A, C, G or T in all of {format_list(taxa)}.")
    return counts


def count_quartet_patterns(
    alignment: AlignmentLike, taxa: Sequence[str], sites: slice = slice(None)
) -> Array:
    """Return `count_observed_patterns` for exactly four `taxa`."""
    return count_observed_patterns(alignment, as_four_taxa(taxa), sites)


def select_and_count_quartet(
    alignment: AlignmentLike, taxa: Sequence[str] | None
) -> tuple[Array, tuple[str, ...]]:
    """Return a quartet's pattern counts and names. `taxa` may be None if there are only four."""
    alignment = as_alignment(alignment)
    taxa = select_taxa(alignment, taxa)
    return count_quartet_patterns(alignment, taxa), taxa
