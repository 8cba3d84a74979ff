"""Bowker's test of the linear invariants p(x, y) = p(y, x) of a stationary reversible model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, override

import numpy as np

from ...core.formatting import format_count, format_number, format_probability
from ...core.report import Summary
from ...core.types import Array
from ...data.alignment import AlignmentLike
from ...io.alignment import as_alignment
from ...sampling.result import PValueResult
from ..patterns.quartet_counter import QuartetCounter
from .reversible import PAIRS


@dataclass(frozen=True, repr=False, eq=False)
class SymmetryTest(PValueResult):
    """The pair of taxa whose 4×4 table of bases is the least symmetric.

    Attributes
    ----------
    taxa : tuple of str
        That pair.
    statistic : float
        Bowker's χ² for it.
    pvalue : float
        Its asymptotic p-value times `pair_count` (Bonferroni), at most 1.
    pair_count : int
        The number of pairs tested.
    """

    taxa: tuple[str, str]
    statistic: float
    pair_count: int

    @classmethod
    def from_tables(cls, tables: Array, names: Sequence[str]) -> Self:
        """Test the 4×4 tables of all pairs of taxa.

        Parameters
        ----------
        tables : ndarray
            One table of counts for each pair, in the order of `np.tril_indices(n, -1)`.
        names : sequence of str
            The names of the n taxa.

        Returns
        -------
        SymmetryTest
        """
        from scipy.special import chdtrc

        upper, lower = tables[:, *PAIRS], tables[:, *PAIRS[::-1]]
        statistics = ((upper - lower) ** 2 / np.maximum(upper + lower, 1)).sum(axis=1)
        pvalues = chdtrc(np.count_nonzero(upper + lower, axis=1).clip(1), statistics)
        index = np.lexsort((-statistics, pvalues))[0]
        second, first = (names[taxa[index]] for taxa in np.tril_indices(len(names), -1))
        pvalue = min(float(pvalues[index]) * len(tables), 1.0)
        return cls((first, second), float(statistics[index]), len(tables), pvalue=pvalue)

    @override
    def summary(self) -> Summary:
        rows = [
            ("least symmetric pair", " and ".join(self.taxa)),
            ("Bowker's χ²", format_number(self.statistic)),
            ("p-value, adjusted for all pairs", format_probability(self.pvalue, 2)),
        ]
        return Summary(f"Symmetry test of {format_count(self.pair_count, 'pair')} of taxa", rows)


def run_symmetry_test(alignment: AlignmentLike) -> SymmetryTest:
    """Test whether an alignment is compatible with a stationary, reversible model.

    Under GTR, with or without rate variation, each pair of taxa shows the bases (x, y) as often as
    (y, x). A base composition that differs between lineages breaks this symmetry.

    Parameters
    ----------
    alignment : Alignment, path or dict
        Two or more sequences. A pair uses the sites at which both have A, C, G or T.

    Returns
    -------
    SymmetryTest
    """
    alignment = as_alignment(alignment)
    if len(alignment) < 2:
        raise ValueError(f"alignment must have at least 2 taxa, got {len(alignment)}.")
    return SymmetryTest.from_tables(QuartetCounter(alignment).count_all_pairs(), alignment.names)
