"""Lake's linear invariants, and his test of the three trees on four taxa."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import override

import numpy as np
from numpy.typing import ArrayLike

from ...core.formatting import format_count, format_probability
from ...core.report import Report, Summary
from ...core.types import Array
from ...core.validation import as_counts
from ...data.alignment import AlignmentLike
from ..patterns.counts import select_and_count_quartet
from ..patterns.taxa import as_four_taxa
from ..patterns.validation import as_pattern_vectors, as_single_table
from ..substitution.models import TRANSITION
from ..trees.quartets import SPLIT_ORDERS, SPLITS, format_splits
from .selection import ModelChoice

PLUS = (("1133", "1234"), ("1313", "1324"), ("1331", "1342"))
MINUS = (("1134", "1233"), ("1314", "1323"), ("1332", "1341"))
SIGNIFICANCE_LEVEL = 0.05 / 3  # Bonferroni's correction for three tests


def encode_lake_pattern(pattern: Sequence[int]) -> str:
    """Encode a pattern in Lake's digits.

    1 is the first base, 2 its transition partner, 3 the first transversion, and 4 its partner.
    """
    first = pattern[0]
    digits = {first: "1", first ^ TRANSITION: "2"}
    for base in pattern:
        if base not in digits:
            digits |= {base: "3", base ^ TRANSITION: "4"}
    return "".join(digits[base] for base in pattern)


_CODES = np.array(
    [encode_lake_pattern(pattern) for pattern in itertools.product(range(4), repeat=4)]
)
CLASSES = tuple(np.unique(_CODES).tolist())
_MEMBERSHIP = np.equal.outer(_CODES, CLASSES).astype(int)
_PLUS, _MINUS = (
    np.stack([np.isin(_CODES, codes) for codes in side], axis=1).astype(int)
    for side in (PLUS, MINUS)
)


def lake_classes(patterns: ArrayLike) -> dict[str, float | list[float]]:
    """Sum the patterns within each of the 36 classes of Lake's code.

    Parameters
    ----------
    patterns : array_like of shape (..., 4, 4, 4, 4)
        The pattern counts or probabilities of four taxa.

    Returns
    -------
    dict
        The total for each code, such as "1133"; a list of totals for a stack of tables.
    """
    totals = as_pattern_vectors(patterns) @ _MEMBERSHIP
    return dict(zip(CLASSES, np.moveaxis(totals, -1, 0).tolist(), strict=True))


def compute_lake_terms(patterns: ArrayLike) -> tuple[Array, Array]:
    """Return the positive and the negative part of each invariant."""
    flat = as_pattern_vectors(patterns)
    return flat @ _PLUS, flat @ _MINUS


def lake_invariants(patterns: ArrayLike) -> Array:
    """Evaluate Lake's three linear invariants.

    Parameters
    ----------
    patterns : array_like of shape (..., 4, 4, 4, 4)
        The pattern counts or probabilities of four taxa.

    Returns
    -------
    ndarray of shape (..., 3)
        X, Y and Z, for 12|34, 13|24 and 14|23. Under JC69 and K80, each is zero on the two other
        trees.
    """
    plus, minus = compute_lake_terms(patterns)
    return plus - minus


def compute_sign_test_pvalues(plus: Array, minus: Array) -> Array:
    """Return P(Binomial(plus + minus, ½) ≥ plus)."""
    from scipy.special import betainc

    return np.where(plus > 0, betainc(np.maximum(plus, 1), minus + 1, 0.5), 1.0)


def build_family_contrasts(composition: Array) -> Array:
    """Return the contrasts u of A against G and w of C against T, given the base frequencies.

    Under TN93 each is an eigenvector of the rate matrix, and their product is zero. So u₁u₂w₃w₄
    has mean zero on every tree but 12|34, whatever the rates of sites and branches. With equal
    frequencies, u₁u₂w₃w₄ + w₁w₂u₃u₄ is proportional to Lake's X.
    """
    a, c, g, t = composition
    scales = np.sqrt([[a * g * (a + g)], [c * t * (c + t)]])
    return np.array([[g, 0, -a, 0], [0, t, 0, -c]]) / scales


def _find_model_violation(counts: Array, split_index: int) -> str | None:
    """Return the departure from K80 that could explain the support for a split, if any."""
    from scipy.special import ndtr

    choice = ModelChoice.from_counts(counts)
    if choice.best() == "K81":
        return "unequal transversion rates"
    if choice.best() not in ("SSM", "GMM"):
        return None
    margins = [np.moveaxis(counts, axis, 0).sum(axis=(1, 2, 3)) for axis in range(4)]
    base_counts = 1 + np.sum(margins, axis=0)
    u, w = build_family_contrasts(base_counts / np.sum(base_counts))
    weights = np.einsum("a,b,c,d->abcd", u, u, w, w)
    weights = weights + weights.transpose(2, 3, 0, 1)
    table = counts.transpose(SPLIT_ORDERS[split_index])
    statistic = (weights * table).sum() / np.sqrt((weights**2 * table).sum())
    return "unequal base frequencies" if ndtr(-statistic) > SIGNIFICANCE_LEVEL else None


@dataclass(frozen=True, repr=False, eq=False)
class LakeResult(Report):
    """The result of Lake's test. Each triple is in the order 12|34, 13|24, 14|23.

    Attributes
    ----------
    taxa : tuple of str
        The taxa 1 to 4.
    sites : int
        The number of complete sites.
    plus : tuple of int
        The number of sites in the positive terms of each invariant.
    minus : tuple of int
        The number of sites in its negative terms.
    pvalues : tuple of float
        The exact one-sided p-values of the sign test.
    violation : str or None
        A departure from K80 that could explain a significant p-value.
    """

    taxa: tuple[str, ...]
    sites: int
    plus: tuple[int, ...]
    minus: tuple[int, ...]
    pvalues: tuple[float, ...]
    violation: str | None = None

    @classmethod
    def from_counts(
        cls, patterns: ArrayLike, taxa: Sequence[str] = ("1", "2", "3", "4")
    ) -> LakeResult:
        """Run the sign tests on pattern counts, with no check for a `violation`.

        Parameters
        ----------
        patterns : array_like of shape (4, 4, 4, 4)
            The pattern counts.
        taxa : sequence of str
            The names of its four axes.

        Returns
        -------
        LakeResult
        """
        counts = as_single_table(as_counts(patterns, "Pattern counts"))
        plus, minus = compute_lake_terms(counts)
        return cls(
            taxa=as_four_taxa(taxa),
            sites=int(counts.sum()),
            plus=tuple(plus.tolist()),
            minus=tuple(minus.tolist()),
            pvalues=tuple(compute_sign_test_pvalues(plus, minus).tolist()),
        )

    @property
    def supported(self) -> tuple[int, ...]:
        """The indices of the splits that are significant at 5% after Bonferroni's correction."""
        return tuple(
            index for index, pvalue in enumerate(self.pvalues) if pvalue <= SIGNIFICANCE_LEVEL
        )

    @property
    def split(self) -> str | None:
        """The one supported split, or None if the data cannot decide."""
        return (
            SPLITS[self.supported[0]] if len(self.supported) == 1 and not self.violation else None
        )

    @property
    def verdict(self) -> str:
        """The conclusion, as a sentence."""
        if not self.supported:
            return "Lake's test cannot decide: no p-value is below 0.05/3."
        if self.violation:
            return f"Lake's test cannot decide: {self.violation} could explain its p-value."
        if self.split:
            return f"Lake's test supports {format_splits(self.taxa)[self.supported[0]]}."
        return "Lake's test cannot decide: it supports several trees, so its model is in doubt."

    @override
    def summary(self) -> Summary:
        rows = zip(format_splits(self.taxa), self.plus, self.minus, self.pvalues, strict=True)
        return Summary(
            f"Lake's test on {format_count(self.sites, 'site')}",
            [
                (name, f"{plus:,}", f"{minus:,}", format_probability(p))
                for name, plus, minus, p in rows
            ],
            header=["tree", "plus", "minus", "exact p-value"],
            notes=[self.verdict],
        )


def lake_test(alignment: AlignmentLike, taxa: Sequence[str] | None = None) -> LakeResult:
    """Test each of the three trees on four taxa by the sign of its invariant.

    Sites where one of the four has a gap or an ambiguous base are omitted. A significant split is
    withheld if the data reject K80 in a way that could explain it.

    Parameters
    ----------
    alignment : Alignment, path or dict
        The aligned DNA sequences.
    taxa : sequence of str, optional
        The four taxa. It may be omitted if `alignment` has exactly four.

    Returns
    -------
    LakeResult

    References
    ----------
    Lake (1987), Mol. Biol. Evol. 4:167.

    Examples
    --------
    >>> lake_test({"a": "AAA", "b": "AAG", "c": "CCC", "d": "CCC"}).plus
    (2, 0, 0)
    """
    counts, names = select_and_count_quartet(alignment, taxa)
    result = LakeResult.from_counts(counts, names)
    if result.split is None:
        return result
    return replace(result, violation=_find_model_violation(counts, result.supported[0]))
