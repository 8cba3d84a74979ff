"""Invariants tests for hybrid populations."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, overload, override

import numpy as np

from ...core.formatting import (
    format_count,
    format_list,
    format_number,
    format_overflow_note,
    format_probability,
    format_unknown_name_error,
)
from ...core.report import Report, Summary
from ...core.types import Array
from ...core.validation import as_choice
from ...data.alignment import AlignmentLike
from ...io.alignment import as_alignment
from ...io.populations import Populations, PopulationSource, as_populations
from ...sampling.result import PValueResult
from .frequencies import PooledSites, describe_pooling, require_population_count
from .triples import METHODS, compute_triple_tests

if TYPE_CHECKING:
    import pandas as pd

MAX_POPULATIONS = 100
_SHOWN_ROWS = 10
_METHOD_NOTES = {
    "clock": "Scores count all shared bases, which assumes equal rates of substitution.",
    "transversions": "Scores use transversions only, which allows unequal rates of substitution.",
    "hyde": "HyDe's test assumes unlinked sites and equal rates of substitution.",
}


@dataclass(frozen=True, repr=False, eq=False)
class HybridResult(PValueResult):
    """The test of one triple.

    Attributes
    ----------
    taxa : tuple of str
        The outgroup, the first parent, the hybrid and the second parent.
    sites : int
        The number of sites with data in four or more of the taxa analysed.
    statistic : float
        The lesser t statistic of the two excesses, or Z for "hyde".
    pvalue : float
        Its one-sided p-value.
    gamma : float or None
        The fraction of the hybrid's genome from the first parent; None if an excess is not
        positive.
    stderr : float or None
        The standard error of `gamma`.
    method : str
        The scores used: "clock", "transversions" or "hyde".
    block_count : int
        The number of jackknife blocks.
    """

    taxa: tuple[str, ...]
    sites: int
    statistic: float
    gamma: float | None
    stderr: float | None
    method: str
    block_count: int

    def _format_gamma(self) -> str:
        if self.gamma is None or self.stderr is None:
            return "none fits"
        return f"{self.gamma:.3f} ± {self.stderr:.3f}"

    @override
    def summary(self) -> Summary:
        _, first, hybrid, second = self.taxa
        is_hyde = self.method == "hyde"
        source = "asymptotic" if is_hyde else f"jackknife of {self.block_count} blocks"
        rows = [
            ("Z" if is_hyde else "t", format_number(self.statistic)),
            ("p-value", f"{format_probability(self.pvalue)} ({source})"),
            (f"share from {first}", self._format_gamma()),
        ]
        title = f"Is {hybrid} a hybrid of {first} and {second}? {format_count(self.sites, 'site')}"
        return Summary(title, rows, notes=[_METHOD_NOTES[self.method]])


@dataclass(frozen=True, repr=False, eq=False)
class HybridScan(Report, Sequence[HybridResult]):
    """A sequence of the tests of all triples, in order of increasing p-value.

    Attributes
    ----------
    results : tuple of HybridResult
        The tests.
    adjusted_pvalues : tuple of float
        Holm's adjustment, which controls the familywise error rate under any dependence.
    notes : tuple of str
        Which sequences were pooled, and which omitted.
    """

    results: tuple[HybridResult, ...]
    adjusted_pvalues: tuple[float, ...]
    notes: tuple[str, ...]

    @overload
    def __getitem__(self, index: int) -> HybridResult: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[HybridResult]: ...
    def __getitem__(self, index: int | slice) -> HybridResult | Sequence[HybridResult]:
        return self.results[index]

    def __len__(self) -> int:
        return len(self.results)

    @property
    def significant(self) -> tuple[HybridResult, ...]:
        """The tests with an adjusted p-value of at most 0.05."""
        return self.results[: sum(pvalue <= 0.05 for pvalue in self.adjusted_pvalues)]

    def to_pandas(self) -> pd.DataFrame:
        """Convert to a table.

        Returns
        -------
        DataFrame
            One row per triple.
        """
        import pandas as pd

        frame = pd.DataFrame(
            [result.taxa for result in self], columns=["outgroup", "first", "hybrid", "second"]
        )
        for field in ("statistic", "pvalue", "gamma", "stderr"):
            frame[field] = np.array([getattr(result, field) for result in self], float)
        frame.insert(6, "adjusted_pvalue", self.adjusted_pvalues)
        return frame.assign(method=[result.method for result in self])

    @override
    def summary(self) -> Summary:
        rows = [
            (
                *result.taxa[1:],
                format_probability(result.pvalue),
                format_probability(adjusted),
                result._format_gamma(),
            )
            for result, adjusted in zip(self[:_SHOWN_ROWS], self.adjusted_pvalues, strict=False)
        ]
        return Summary(
            f"{len(self.significant):,} of {len(self):,} triples significant at 5% after Holm's "
            f"correction; outgroup {self[0].taxa[0]}, {format_count(self[0].sites, 'site')}",
            rows,
            ["first", "hybrid", "second", "p-value", "adjusted", "share from first"],
            [*format_overflow_note(len(self), _SHOWN_ROWS), *self.notes],
        )


def _select_populations(groups: Populations, taxa: Sequence[str]) -> Populations:
    for taxon in taxa:
        if taxon not in groups:
            raise ValueError(format_unknown_name_error("taxon", taxon, groups))
    if len(set(taxa)) < len(taxa):
        raise ValueError(f"The four taxa must differ, got {format_list(taxa)}.")
    return {taxon: groups[taxon] for taxon in taxa}


def _run_tests(pooled: PooledSites, triples: Array, method: str) -> list[HybridResult]:
    names = pooled.names
    columns = (column.tolist() for column in compute_triple_tests(pooled, triples, method))
    return [
        HybridResult(
            (names[0], names[first + 1], names[hybrid + 1], names[second + 1]),
            pooled.sites,
            statistic,
            gamma if gamma > 0 else None,
            stderr if gamma > 0 else None,
            METHODS[int(method_index)],
            int(block_count),
            pvalue=pvalue,
        )
        for (
            first,
            hybrid,
            second,
        ), statistic, pvalue, gamma, stderr, method_index, block_count in zip(
            triples.tolist(), *columns, strict=True
        )
    ]


def hybrid_test(
    alignment: AlignmentLike,
    outgroup: str,
    first: str,
    hybrid: str,
    second: str,
    *,
    populations: PopulationSource | None = None,
    method: str = "auto",
) -> HybridResult:
    """Test whether `hybrid` descends from both `first` and `second`.

    Under the coalescent, a hybrid shares more derived bases with each parent than the parents
    share with each other. On a species tree, at least one of those excesses is not positive.
    A block jackknife allows for linkage, so the sites of each locus must be adjacent.

    Parameters
    ----------
    alignment : Alignment, path or dict
        The aligned DNA sequences.
    outgroup, first, hybrid, second : str
        Names of sequences, or of populations if `populations` is given.
    populations : dict, Series, DataFrame or path, optional
        {sequence: population}, {population: [sequence, ...]}, or a two-column map file.
    method : {"auto", "clock", "transversions", "hyde"}
        "clock" counts all shared bases and assumes equal substitution rates. "transversions"
        allows any rates, with less power. "auto" chooses by a relative-rate test.
        "hyde" is HyDe's test, which assumes both equal rates and unlinked sites.

    Returns
    -------
    HybridResult

    References
    ----------
    Kubatko and Chifman (2019), BMC Evol. Biol. 19:112.
    """
    alignment, method = as_alignment(alignment), as_choice(method, "method", METHODS)
    taxa = [str(taxon) for taxon in (outgroup, first, hybrid, second)]
    groups = _select_populations(as_populations(populations, alignment.names), taxa)
    return _run_tests(PooledSites(alignment, groups), np.array([[0, 1, 2]]), method)[0]


def scan_hybrids(
    alignment: AlignmentLike,
    outgroup: str,
    *,
    populations: PopulationSource | None = None,
    method: str = "auto",
) -> HybridScan:
    """Test each taxon as a hybrid of each pair of others, and adjust for multiple tests.

    Parameters
    ----------
    alignment : Alignment, path or dict
        The sequences of 4 to 100 taxa, including the outgroup.
    outgroup : str
        The name of a sequence, or of a population if `populations` is given.
    populations : dict, Series, DataFrame or path, optional
        As for `hybrid_test`.
    method : {"auto", "clock", "transversions", "hyde"}
        As for `hybrid_test`.

    Returns
    -------
    HybridScan
    """
    alignment, method = as_alignment(alignment), as_choice(method, "method", METHODS)
    groups, outgroup = as_populations(populations, alignment.names), str(outgroup)
    require_population_count(groups, MAX_POPULATIONS)
    groups = _select_populations(groups, [outgroup, *(name for name in groups if name != outgroup)])
    subsets = np.array(list(itertools.combinations(range(len(groups) - 1), 3)))
    triples = subsets[:, [[0, 1, 2], [0, 2, 1], [1, 0, 2]]].reshape(-1, 3)
    results = _run_tests(PooledSites(alignment, groups), triples, method)
    results.sort(key=lambda result: result.pvalue)
    scaled = np.arange(len(results), 0, -1) * [result.pvalue for result in results]
    adjusted = np.minimum(np.maximum.accumulate(scaled), 1)
    notes = describe_pooling(groups, alignment.names)
    return HybridScan(tuple(results), tuple(adjusted.tolist()), notes)
