"""P-values from the values of a statistic under the null hypothesis."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ..core.types import Array
from .chains import ChainOutput, effective_size
from .null import NullDistribution, compare_to_observed
from .result import TestResult


@dataclass(frozen=True, eq=False, kw_only=True)
class PValueEstimate:
    """Both tail probabilities of an observed statistic. The fields are as in `TestResult`."""

    method: str
    pvalue: float
    lower_pvalue: float
    null: NullDistribution
    midp: float | None = None
    stderr: float = 0.0
    draws: int | None = None
    steps: int | None = None
    effective_size: float | None = None

    def to_result(
        self,
        title: str,
        statistic_name: str,
        statistic: float,
        *,
        df: int | None = None,
        asymptotic_pvalue: float | None = None,
        expected: object = None,
        notes: Iterable[str] = (),
    ) -> TestResult:
        """Combine this estimate with the description of its test."""
        return TestResult(
            title=title,
            statistic_name=statistic_name,
            statistic=statistic,
            df=df,
            asymptotic_pvalue=asymptotic_pvalue,
            expected=expected,
            notes=tuple(notes),
            **vars(self),
        )


def compute_exact_pvalue(values: Array, weights: Array, observed: float) -> PValueEstimate:
    """Sum the tails of an enumerated distribution with unnormalized probabilities `weights`."""
    probabilities, signs = weights / weights.sum(), compare_to_observed(values, observed)
    below, tied, above = np.bincount(signs + 1, probabilities, 3).tolist()
    return PValueEstimate(
        method="enumeration",
        pvalue=min(above + tied, 1.0) if below else 1.0,
        lower_pvalue=min(below + tied, 1.0) if above else 1.0,
        midp=above + tied / 2,
        null=NullDistribution(values, probabilities, signs >= 0),
    )


def compute_singleton_pvalue(observed: float) -> PValueEstimate:
    """Return the p-value for a fiber whose only element is the data."""
    return compute_exact_pvalue(np.array([observed]), np.ones(1), observed)


def compute_monte_carlo_pvalue(
    values: Array, observed: float, effective_count: float | None = None
) -> PValueEstimate:
    """Estimate the tails from draws, which are independent unless `effective_count` is given.

    The observed value counts as one more draw, which keeps the test valid and p above 0.
    """
    method = "independent draws" if effective_count is None else "Metropolis walk"
    signs, size = compare_to_observed(values, observed), effective_count or len(values)
    upper, lower = (
        (float(tail.mean()) * size + 1) / (size + 1) for tail in (signs >= 0, signs <= 0)
    )
    uniform = np.broadcast_to(1 / len(values), values.shape)
    return PValueEstimate(
        method=method,
        pvalue=upper,
        lower_pvalue=lower,
        stderr=math.sqrt(upper * max(1 - upper, 1 / (size + 1)) / size),
        draws=len(values),
        effective_size=float(size),
        null=NullDistribution(values, uniform, signs >= 0),
    )


def compute_mcmc_pvalue(chains: ChainOutput, observed: float) -> PValueEstimate:
    """Estimate the tails from Markov chains.

    The effective sample size is that of the tail indicator, capped by that of the statistic if
    fewer than 100 draws lie on either side of `observed`.
    """
    in_tail = compare_to_observed(chains.series, observed) >= 0
    is_rare = min(in_tail.sum(), (~in_tail).sum()) < 100
    size = min(effective_size(in_tail) or np.inf, chains.effective_size if is_rare else np.inf)
    estimate = compute_monte_carlo_pvalue(chains.series.ravel(), observed, size)
    return replace(estimate, steps=chains.steps)
