"""Hardy–Weinberg equilibrium for a gene with two alleles, A and B.

Genotypes are in the order AA, AB, BB, so pᵢ is the probability of carrying i copies of B, and
θ is the frequency of A.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, override

import numpy as np

from ...core.formatting import format_number
from ...core.report import Report, Summary
from ...core.types import Array, Seed
from ...core.validation import as_integer, as_number
from ...data.genotypes import Genotypes
from ...data.provenance import format_input_notes
from ...sampling import pvalues
from ...sampling.result import TestResult
from ..terms import ScalarsLike, as_factors, require_broadcastable, require_in_range
from .genotypes import MAX_INDIVIDUALS, GenotypesLike, as_genotypes


def genotype_probabilities(theta: ScalarsLike, inbreeding: ScalarsLike = 0) -> Array:
    """Compute the genotype probabilities (p₀, p₁, p₂).

    Parameters
    ----------
    theta : float, array_like or sympy.Expr
        The frequency of allele A.
    inbreeding : float, array_like or sympy.Expr
        The inbreeding coefficient F: the fraction of heterozygotes lost to the homozygotes.

    Returns
    -------
    ndarray
        The probabilities of AA, AB and BB, along the last axis.

    Examples
    --------
    >>> genotype_probabilities(0.25)
    array([0.0625, 0.375 , 0.5625])
    """
    theta = as_factors(theta, "Values of theta")
    inbreeding = as_factors(inbreeding, "Values of inbreeding")
    require_in_range(theta, "theta", 0, 1)
    require_in_range(inbreeding, "inbreeding", -1, 1)
    require_broadcastable(theta, inbreeding, "theta and inbreeding")
    homozygote_excess = inbreeding * theta * (1 - theta)
    parts = [
        theta**2 + homozygote_excess,
        2 * theta * (1 - theta) - 2 * homozygote_excess,
        (1 - theta) ** 2 + homozygote_excess,
    ]
    probabilities = np.stack(parts, axis=-1)
    if probabilities.dtype == object:
        return probabilities
    if probabilities.min(initial=0) < -1e-12:
        raise ValueError(
            "inbreeding must be at least −min(θ, 1 − θ) / max(θ, 1 − θ), or a homozygote has "
            "negative probability."
        )
    return np.maximum(probabilities, 0)


def hardy_weinberg_invariant(probabilities: ScalarsLike) -> Any:
    """Evaluate p₁² − 4p₀p₂, which is zero exactly on the model.

    Parameters
    ----------
    probabilities : array_like
        (p₀, p₁, p₂) along the first axis, as numbers or sympy expressions.

    Returns
    -------
    float, ndarray or sympy.Expr
        The invariant, which equals −4Fθ(1 − θ).
    """
    values = as_factors(probabilities, "Probabilities")
    if values.shape[:1] != (3,):
        raise ValueError(
            f"probabilities must have 3 genotypes on axis 0, got shape {values.shape}."
        )
    p0, p1, p2 = values
    return p1**2 - 4 * p0 * p2


def sample_genotypes(theta: float, size: int, inbreeding: float = 0, *, rng: Seed = None) -> Array:
    """Sample genotype counts from a population.

    Parameters
    ----------
    theta : float
        The frequency of allele A.
    size : int
        The number of individuals.
    inbreeding : float
        The inbreeding coefficient F: the fraction of heterozygotes lost to the homozygotes.
    rng : int or numpy.random.Generator, optional
        The seed or random number generator.

    Returns
    -------
    ndarray
        The counts of AA, AB and BB.
    """
    probabilities = genotype_probabilities(
        as_number(theta, "theta"), as_number(inbreeding, "inbreeding")
    )
    return np.random.default_rng(rng).multinomial(
        as_integer(size, "size", 1, MAX_INDIVIDUALS), probabilities
    )


@dataclass(frozen=True, repr=False, eq=False)
class GenotypeFit(Report):
    """The maximum likelihood estimate under Hardy–Weinberg equilibrium.

    Attributes
    ----------
    data : Genotypes
        The observed counts.
    theta : float
        The estimated frequency of allele A.
    observed : ndarray
        The observed genotype frequencies.
    fitted : ndarray
        The fitted genotype probabilities.
    inbreeding : float
        The estimated inbreeding coefficient F; 0 if only one allele was observed.
    """

    data: Genotypes
    theta: float
    observed: Array
    fitted: Array
    inbreeding: float

    @property
    def expected(self) -> Array:
        """The expected genotype counts."""
        return sum(self.data.counts) * self.fitted

    @property
    def invariant(self) -> float:
        """p₁² − 4p₀p₂ at the observed frequencies."""
        return float(hardy_weinberg_invariant(self.observed))

    @property
    def pearson(self) -> float:
        """Pearson's X², which is nF²."""
        return sum(self.data.counts) * self.inbreeding**2

    @override
    def summary(self) -> Summary:
        theta, inbreeding = format_number(self.theta), format_number(self.inbreeding)
        return Summary(
            f"Hardy–Weinberg fit: θ = {theta}, F = {inbreeding}",
            [
                ["observed", *map(format_number, self.data.counts)],
                ["expected", *map(format_number, self.expected)],
            ],
            header=["", *self.data.labels],
            notes=format_input_notes(self.data),
        )


def fit_hardy_weinberg(counts: GenotypesLike) -> GenotypeFit:
    """Project the data onto the Hardy–Weinberg curve at constant allele frequency.

    Parameters
    ----------
    counts : array_like, dict, pandas object or path
        The genotype counts, in any form that `as_genotypes` accepts.

    Returns
    -------
    GenotypeFit

    Examples
    --------
    >>> fit_hardy_weinberg((298, 489, 213)).theta
    0.5425
    """
    data = as_genotypes(counts)
    aa, ab, bb = data.counts
    a, b = 2 * aa + ab, 2 * bb + ab
    inbreeding = (4 * aa * bb - ab**2) / (a * b) if a * b else 0.0
    theta, observed = a / (a + b), np.array(data.counts) / (aa + ab + bb)
    return GenotypeFit(data, theta, observed, genotype_probabilities(theta), inbreeding)


def _compute_heterozygote_distribution(a: int, b: int) -> tuple[Array, Array]:
    """Return the heterozygote counts for allele counts `a` and `b`, with log-probabilities.

    Counts whose probability underflows are omitted, so the work grows with
    the square root of the sample size.
    """
    minor_count, total = min(a, b), a + b
    mean = a * b / max(total - 1, 1)
    radius = 40 * mean / math.sqrt(total / 2) + 600
    low = max(int(mean - radius), 0) // 2 * 2 + minor_count % 2
    values = np.arange(low, min(int(mean + radius), minor_count) + 1, 2)
    h = values[:-1].astype(float)
    log_ratios = np.log((a - h) * (b - h) / ((h + 1) * (h + 2)))
    # Sum outwards from the mode, so that rounding is smallest where the probability is largest.
    mode = int(np.count_nonzero(log_ratios > 0))
    log_probabilities = np.concatenate(
        [-np.cumsum(log_ratios[:mode][::-1])[::-1], [0], np.cumsum(log_ratios[mode:])]
    )
    return values, log_probabilities - np.log(np.exp(log_probabilities).sum())


def run_two_allele_test(counts: GenotypesLike) -> TestResult:
    """Run the exact test for two alleles, with the heterozygote count as the statistic."""
    fit = fit_hardy_weinberg(counts)
    aa, ab, bb = fit.data.counts
    values, log_probabilities = _compute_heterozygote_distribution(2 * aa + ab, 2 * bb + ab)
    negative_log_probability = (
        -log_probabilities[(ab - values[0]) // 2]
        if values[0] <= ab <= values[-1]
        else 1 - log_probabilities.min()
    )
    estimate = pvalues.compute_exact_pvalue(
        -log_probabilities, np.exp(log_probabilities), negative_log_probability
    )
    estimate = replace(estimate, null=replace(estimate.null, values=values))
    singleton_note = (
        "Only one table has these allele counts, so the data cannot speak against the model."
    )
    result = estimate.to_result(
        "Test of Hardy–Weinberg equilibrium",
        "heterozygotes",
        ab,
        expected=fit.expected,
        notes=(singleton_note,) if len(values) == 1 else (),
    )
    return replace(result, lower_pvalue=None)
