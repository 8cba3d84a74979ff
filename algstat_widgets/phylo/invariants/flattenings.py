"""Flattenings, and their distance from low rank."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import overload, override

import numpy as np
from numpy.typing import ArrayLike

from ...core.formatting import format_count, format_number
from ...core.report import Report, Summary
from ...core.types import Array
from ...core.validation import as_choice, as_integer, as_weights
from ...data.alignment import AlignmentLike
from ..patterns.counts import select_and_count_quartet
from ..patterns.taxa import as_four_taxa
from ..patterns.validation import as_pattern_vectors, as_single_table
from ..trees.quartets import SPLIT_ORDERS, SPLITS, format_splits

METHODS = ("split", "erik+2", "svdquartets")
ZERO_SCORE_TOLERANCE = 1e-7  # squaring the singular values halves the precision
_MIN_TABLES_FOR_KERNEL = 16  # below this, loading the kernel costs more than it saves
_FLATTENING_INDICES = np.stack(
    [np.arange(256).reshape([4] * 4).transpose(order).reshape(1, 16, 16) for order in SPLIT_ORDERS]
)


def _get_flattening_indices(method: str) -> Array:
    """Return the pattern indices of each split's flattening, and for Erik+2 of its transpose."""
    return (
        np.hstack([_FLATTENING_INDICES, _FLATTENING_INDICES.swapaxes(2, 3)])
        if method == "erik+2"
        else _FLATTENING_INDICES
    )


def build_normalized_flattenings(patterns: ArrayLike, method: str) -> Array:
    """Return the matrices whose singular values `method` uses: one or two for each split."""
    flat = as_pattern_vectors(patterns)
    matrices = (flat / np.maximum(flat.sum(axis=-1, keepdims=True), 1e-300))[
        ..., _get_flattening_indices(method)
    ]
    if method == "erik+2":
        return matrices / np.maximum(matrices.sum(axis=-1, keepdims=True), 1e-300)
    return matrices / np.maximum(np.linalg.norm(matrices, axis=(-2, -1), keepdims=True), 1e-300)


def _compute_squared_singular_values(patterns: Array, method: str) -> Array:
    """Return those of `build_normalized_flattenings`, in increasing order."""
    if patterns.size < 256 * _MIN_TABLES_FOR_KERNEL:
        matrices = build_normalized_flattenings(patterns, method)
        return np.linalg.eigvalsh(matrices @ matrices.swapaxes(-2, -1))
    from .kernels import compute_squared_singular_values

    flat, indices = (
        np.ascontiguousarray(as_pattern_vectors(patterns).reshape(-1, 256)),
        _get_flattening_indices(method),
    )
    values = np.empty((len(flat), indices.size // 256, 16))
    compute_squared_singular_values(flat, indices.reshape(-1, 16, 16), method == "erik+2", values)
    if method != "erik+2":
        values /= np.maximum(values.sum(axis=-1, keepdims=True), 1e-300)
    values.sort()
    return values.reshape(*patterns.shape[:-4], *indices.shape[:-1])


def resolve_target_rank(method: str, classes: int | None) -> int:
    """Validate `method` and `classes`, and return the rank of the true split's flattening."""
    as_choice(method, "method", METHODS)
    if method == "svdquartets":
        return 10
    default = 2 if method == "erik+2" else 1
    return 4 * (default if classes is None else as_integer(classes, "classes", 1, 3))


def quartet_scores(patterns: ArrayLike, method: str = "split", classes: int | None = None) -> Array:
    """Compute the three split scores from pattern counts or probabilities.

    Parameters
    ----------
    patterns : array_like of shape (..., 4, 4, 4, 4)
        The pattern counts or probabilities of four taxa.
    method : {"split", "erik+2", "svdquartets"}
        The score; see `split_scores`.
    classes : int or None
        The number of site classes allowed, 1 to 3. None means 2 for "erik+2", and otherwise 1.

    Returns
    -------
    ndarray of shape (..., 3)
        The scores of 12|34, 13|24 and 14|23. The least is the best.
    """
    rank = resolve_target_rank(method, classes)
    squares = _compute_squared_singular_values(as_weights(patterns, "patterns"), method)
    tail, rounding = squares[..., : 16 - rank], 1e-15 * squares[..., -1:]
    return np.sqrt(np.where(tail > rounding, tail, 0).sum(axis=-1)).mean(axis=-1)


def compute_quartet_weights(scores: Array) -> Array:
    """Return weights proportional to 1/score, or all 0 if too few patterns make a score 0."""
    inverse = 1 / np.maximum(scores, ZERO_SCORE_TOLERANCE)
    return (
        inverse
        / inverse.sum(axis=-1, keepdims=True)
        * (scores > ZERO_SCORE_TOLERANCE).all(axis=-1, keepdims=True)
    )


def compute_identical_pair_weights(patterns: Array) -> Array:
    """Return 1 for a split with two identical sequences on one side, if some site has xx|yy."""
    occurs, is_equal = (
        as_pattern_vectors(patterns)[..., _FLATTENING_INDICES[:, 0]] > 0,
        np.eye(4, dtype=bool),
    )
    is_unequal = ~is_equal.ravel()
    has_identical_pair = ~occurs[..., is_unequal, :].any(axis=(-2, -1)) | ~occurs[
        ..., is_unequal
    ].any(axis=(-2, -1))
    return np.asarray(
        has_identical_pair & (occurs[..., ::5, ::5] & ~is_equal).any(axis=(-2, -1)), float
    )


@dataclass(frozen=True, repr=False, eq=False)
class SplitScores(Report, Sequence[float]):
    """The three split scores of a quartet, which is also a sequence of them.

    Attributes
    ----------
    taxa : tuple of str
        The taxa 1 to 4.
    sites : int
        The number of complete sites.
    rank : int
        The rank from which the distances are measured.
    scores : tuple of float
        The scores of 12|34, 13|24 and 14|23.
    """

    taxa: tuple[str, ...]
    sites: int
    rank: int
    scores: tuple[float, ...]

    @classmethod
    def from_counts(
        cls, patterns: ArrayLike, taxa: Sequence[str], method: str, classes: int | None
    ) -> SplitScores:
        """Score one table of pattern counts.

        Parameters
        ----------
        patterns : array_like of shape (4, 4, 4, 4)
            The pattern counts or probabilities.
        taxa : sequence of str
            The names of its four axes.
        method : {"split", "erik+2", "svdquartets"}
            The score; see `split_scores`.
        classes : int or None
            The number of site classes allowed, 1 to 3. None means 2 for "erik+2", and otherwise 1.

        Returns
        -------
        SplitScores
        """
        table = as_single_table(as_weights(patterns, "patterns"))
        scores = tuple(quartet_scores(table, method, classes).tolist())
        return cls(
            as_four_taxa(taxa), round(table.sum()), resolve_target_rank(method, classes), scores
        )

    @overload
    def __getitem__(self, index: int) -> float: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[float]: ...
    def __getitem__(self, index: int | slice) -> float | Sequence[float]:
        return self.scores[index]

    def __len__(self) -> int:
        return 3

    def __iter__(self) -> Iterator[float]:
        return iter(self.scores)

    @property
    def split(self) -> str | None:
        """The split with the least score, or None if the data cannot decide."""
        least, second, _ = sorted(self.scores)
        return (
            SPLITS[self.scores.index(least)]
            if min(least, second - least) > ZERO_SCORE_TOLERANCE
            else None
        )

    @property
    def verdict(self) -> str:
        """The conclusion, as a sentence."""
        if self.split:
            return (
                f"The least score belongs to {format_splits(self.taxa)[SPLITS.index(self.split)]}."
            )
        if min(self.scores) > ZERO_SCORE_TOLERANCE:
            return "The data cannot decide: the least scores are equal."
        return f"The data cannot decide: too few patterns occur to give a rank above {self.rank}."

    @override
    def summary(self) -> Summary:
        formatted_scores = (
            format_number(score * (score > ZERO_SCORE_TOLERANCE), 3) for score in self.scores
        )
        rows = list(zip(format_splits(self.taxa), formatted_scores, strict=True))
        return Summary(
            f"Distances from rank {self.rank} on {format_count(self.sites, 'site')}",
            rows,
            notes=[self.verdict],
        )


def split_scores(
    alignment: AlignmentLike,
    taxa: Sequence[str] | None = None,
    *,
    method: str = "split",
    classes: int | None = None,
) -> SplitScores:
    """Compute the distance of each flattening of a quartet from the rank that its tree implies.

    Parameters
    ----------
    alignment : Alignment, path or dict
        The aligned DNA sequences.
    taxa : sequence of str, optional
        The four taxa. It may be omitted if `alignment` has exactly four.
    method : {"split", "erik+2", "svdquartets"}
        "split" is the relative distance from rank 4 per class. "erik+2" first scales the rows, and
        then the columns, to sum 1. "svdquartets" uses the rank 10 of the coalescent.
    classes : int, optional
        The number of site classes allowed, 1 to 3; by default 2 for "erik+2", and otherwise 1.

    Returns
    -------
    SplitScores

    References
    ----------
    Allman, Kubatko and Rhodes (2016) for "split", Fernández-Sánchez and Casanellas (2016) for
    "erik+2", and Chifman and Kubatko (2014) for "svdquartets".
    """
    return SplitScores.from_counts(*select_and_count_quartet(alignment, taxa), method, classes)
