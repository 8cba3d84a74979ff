"""Split scores on any number of taxa, from the patterns that occur."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import override

import numpy as np

from ...core.errors import TooLarge
from ...core.formatting import format_list, format_number, format_overflow_note
from ...core.progress import ProgressMonitor
from ...core.report import Report, Summary
from ...core.types import Array
from ...core.validation import as_integer
from ...data.alignment import AlignmentLike
from ...io.alignment import as_alignment
from ..patterns.taxa import select_taxa
from .flattenings import ZERO_SCORE_TOLERANCE

MAX_WINDOWS = 100_000


def select_complete_sites(codes: Array) -> Array:
    """Return the columns of `codes` with no unknown base."""
    return codes.compress(codes.max(axis=0) < 4, axis=1)


def label_distinct_patterns(codes: Array) -> Array:
    """Label the columns of `codes` with consecutive integers from 0, equal for equal columns."""
    labels = np.zeros(codes.shape[1], np.int64)
    for start in range(0, len(codes), 15):
        for row in codes[start : start + 15]:
            labels *= 4
            labels += row
        if labels.max(initial=0) < 8 * len(labels):  # a lookup table is then faster than sorting
            labels = (np.cumsum(np.bincount(labels) > 0) - 1)[labels]
        else:
            labels = np.unique(labels, return_inverse=True)[1]
    return labels


def compute_sparse_split_score(
    codes: Array, side: Sequence[int], rank: int, counts: Array | None = None
) -> float:
    """Return the split score of the rows `side` against the others, from a sparse flattening."""
    from scipy.sparse import csr_array
    from scipy.sparse.linalg import svds

    if not codes.shape[1]:
        return 0.0
    sides = [
        label_distinct_patterns(part)
        for part in (codes[list(side)], np.delete(codes, side, axis=0))
    ]
    rows, columns = sorted(sides, key=np.max)
    entries = np.ones(len(rows)) if counts is None else counts.astype(float)
    matrix = csr_array((entries, (rows, columns)))
    if matrix.shape[0] <= 300:
        largest = np.linalg.eigvalsh((matrix @ matrix.T).toarray())[-rank:]
    else:
        largest = (
            svds(matrix, rank, v0=np.ones(matrix.shape[0]), return_singular_vectors=False) ** 2
        )
    score = float(np.sqrt(max(1 - largest.sum() / np.square(matrix.data).sum(), 0)))
    return score * (score > ZERO_SCORE_TOLERANCE)


@dataclass(frozen=True, repr=False, eq=False)
class WindowScores(Report):
    """The score of one split in each window of sites.

    Attributes
    ----------
    side : tuple of str
        The taxa on one side of the split.
    starts : ndarray
        The zero-based index of each window's first site.
    scores : ndarray
        The score in each window. 0 means too few patterns, not a perfect fit.
    sites : ndarray
        The number of complete sites in each window.
    """

    side: tuple[str, ...]
    starts: Array
    scores: Array
    sites: Array

    @property
    def score(self) -> float:
        """The only score. Raises `ValueError` if there are several windows."""
        if len(self.scores) > 1:
            raise ValueError(f"There are {len(self.scores):,} windows; use .scores.")
        return float(self.scores.item())

    @override
    def summary(self) -> Summary:
        rows = [
            (f"{start + 1:,}", f"{sites:,}", format_number(score, 3) if score else "cannot decide")
            for start, sites, score in itertools.islice(
                zip(self.starts, self.sites, self.scores, strict=True), 30
            )
        ]
        notes = format_overflow_note(len(self.starts), 30)
        return Summary(
            f"Split score of {format_list(self.side)}",
            rows,
            ["from site", "sites used", "score"],
            notes,
        )


def split_score(
    alignment: AlignmentLike,
    side: Sequence[str],
    *,
    taxa: Sequence[str] | None = None,
    window: int | None = None,
    step: int | None = None,
    rank: int = 4,
) -> WindowScores:
    """Compute the score of a split of any size, on all sites or in sliding windows.

    Scores are comparable only between splits with sides of the same sizes.

    Parameters
    ----------
    alignment : Alignment, path or dict
        The aligned DNA sequences.
    side : sequence of str
        The taxa on one side of the split.
    taxa : sequence of str, optional
        The other side is those that are not in `side`; by default all taxa.
    window : int, optional
        The number of sites in a window; by default all.
    step : int, optional
        The offset between windows; by default `window`.
    rank : int
        The rank from which the distance is measured.

    Returns
    -------
    WindowScores

    Raises
    ------
    TooLarge
        Above 100,000 windows.
    """
    alignment = as_alignment(alignment)
    side = select_taxa(alignment, side)
    taxa = tuple(dict.fromkeys(side + select_taxa(alignment, taxa)))
    if not 2 <= len(side) <= len(taxa) - 2:
        raise ValueError(
            f"Each side of a split must have at least two taxa, got {len(side)} in side and "
            f"{len(taxa) - len(side)} others."
        )
    length = alignment.sites
    window = length if window is None else as_integer(window, "window", 1, length)
    starts = np.arange(
        0, length - window + 1, window if step is None else as_integer(step, "step", 1)
    )
    if len(starts) > MAX_WINDOWS:
        raise TooLarge(f"{len(starts):,} windows exceed the limit of {MAX_WINDOWS:,}. Raise step.")
    rank, scores, sites = as_integer(rank, "rank", 1, 100), [], []
    with ProgressMonitor("Windows", len(starts), "windows") as monitor:
        for start in starts:
            codes = select_complete_sites(alignment.to_codes(taxa, slice(start, start + window)))
            scores.append(compute_sparse_split_score(codes, range(len(side)), rank))
            sites.append(codes.shape[1])
            monitor.update()
    return WindowScores(tuple(side), starts, np.array(scores), np.array(sites))
