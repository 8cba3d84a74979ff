"""Hardy–Weinberg equilibrium with any number of alleles, as a log-linear model."""

import math
from dataclasses import replace

import numpy as np

from ...core.types import Array, Seed
from ...core.validation import as_integer
from ...data.provenance import format_input_notes
from ...sampling.result import TestResult
from ..fibers.draws import DrawPlan
from ..fibers.exact import DEFAULT_DRAWS, run_fiber_test
from ..fibers.fiber import Fiber
from ..fibers.statistic_kinds import PROBABILITY
from ..fibers.statistics import parse_statistic_kind
from ..loglinear.model import LogLinearModel
from .genotypes import GenotypesLike, as_triangle, check_allele_count
from .hardy_weinberg import run_two_allele_test


def hardy_weinberg_model(alleles: int) -> LogLinearModel:
    """Create the log-linear model of Hardy–Weinberg equilibrium.

    Parameters
    ----------
    alleles : int
        The number of alleles, at most 99.

    Returns
    -------
    LogLinearModel
        Its cells are a lower triangle of genotypes, and its statistics the allele counts.
    """
    check_allele_count(alleles := as_integer(alleles, "alleles", 1))
    first, second = np.indices((alleles, alleles)).reshape(2, -1)
    design = np.eye(alleles, dtype=int)[:, first] + np.eye(alleles, dtype=int)[:, second]
    structural_zeros = (first < second).reshape(alleles, alleles)
    return LogLinearModel.from_design(design, (alleles, alleles), structural_zeros=structural_zeros)


def _build_pairing_plan(allele_counts: Array) -> DrawPlan:
    """Assign the alleles to each individual's first or second slot, then pair the slots."""
    plan = DrawPlan()
    slot_counts = plan.add_two_way_block(
        plan.add_constants([allele_counts.sum() // 2] * 2), plan.add_constants(allele_counts)
    )
    ordered = plan.add_two_way_block(*slot_counts)
    plan.sources = np.column_stack([np.tril(ordered).ravel(), np.tril(ordered.T, -1).ravel()])
    return plan


def hardy_weinberg_test(
    counts: GenotypesLike,
    *,
    statistic: str = "probability",
    draws: int = DEFAULT_DRAWS,
    method: str = "auto",
    rng: Seed = None,
) -> TestResult:
    """Run the exact test of Hardy–Weinberg equilibrium.

    Given the allele counts, a table has probability proportional to 2^heterozygotes / ∏uᵢⱼ!.

    Parameters
    ----------
    counts : array_like, dict, pandas object or path
        (AA, AB, BB), the rows of a lower triangle, or labelled genotypes.
    statistic : str
        As for `exact_test`. With the default, the p-value sums over the tables that are no more
        probable than the data.
    draws : int
        The number of tables, if the fiber is sampled.
    method : str
        "auto", "enumeration", "independent draws" or "Metropolis walk".
    rng : int or numpy.random.Generator, optional
        The seed or random number generator.

    Returns
    -------
    TestResult

    References
    ----------
    Levene (1949), Ann. Math. Stat. 20:91; Guo and Thompson (1992), Biometrics 48:361.

    Examples
    --------
    >>> round(hardy_weinberg_test((298, 489, 213)).pvalue, 6)
    0.655663
    >>> round(hardy_weinberg_test([[0], [3, 1], [5, 18, 1], [3, 7, 5, 2]]).pvalue, 6)
    0.017442
    """
    data = as_triangle(counts)
    square, notes = data.counts, format_input_notes(data)
    if len(square) <= 2 and parse_statistic_kind(statistic) == PROBABILITY and method == "auto":
        result = run_two_allele_test(np.pad(square, (0, 1))[np.tril_indices(2)])
        return replace(result, notes=(*notes, *result.notes))
    allele_counts = square.sum(axis=0) + square.sum(axis=1)
    ordered = np.outer(allele_counts / allele_counts.sum(), allele_counts / 2)
    expected = np.tril(ordered) + np.tril(ordered, -1)
    fiber = Fiber(
        hardy_weinberg_model(len(square)),
        data,
        expected,
        lambda: _build_pairing_plan(allele_counts),
    )
    df, heterozygotes = math.comb(np.count_nonzero(allele_counts), 2), np.tril(square, -1).sum()
    return run_fiber_test(
        fiber,
        df,
        statistic,
        method,
        draws,
        rng,
        title=f"Test of Hardy–Weinberg equilibrium with {len(square)} alleles",
        input_notes=notes,
        log_weight=heterozygotes * math.log(2),
    )
