"""A Monte Carlo test that explorers can evaluate after any number of draws."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..core.types import Array
from .pvalues import PValueEstimate, compute_monte_carlo_pvalue
from .result import TestResult


@dataclass(frozen=True, eq=False, kw_only=True)
class RunningTest:
    """Precomputed draws from a fiber, and the test that each prefix of them gives.

    Attributes
    ----------
    title, statistic_name, df, asymptotic_pvalue
        As in `TestResult`.
    observed : float
        The statistic of the data.
    samples : ndarray or sequence of ndarray
        The sampled tables or edge lists.
    values : ndarray
        The statistic of each sample.
    efficiency : float or None
        The effective sample size per draw, or None for independent draws.
    format_notes : callable
        Maps a p-value estimate and `observed` to the notes of the result.
    """

    title: str
    statistic_name: str
    observed: float
    samples: Array | Sequence[Array]
    values: Array
    efficiency: float | None
    df: int | None = None
    asymptotic_pvalue: float | None = None
    format_notes: Callable[[PValueEstimate, float], list[str]] | None = None

    def compute_result(self, draw_count: int) -> TestResult:
        """Return the test based on the first `draw_count` draws."""
        values = self.values[:draw_count]
        effective_count = self.efficiency and self.efficiency * len(values)
        estimate = compute_monte_carlo_pvalue(values, self.observed, effective_count)
        return estimate.to_result(
            self.title,
            self.statistic_name,
            self.observed,
            df=self.df,
            asymptotic_pvalue=self.asymptotic_pvalue,
            notes=self.format_notes(estimate, self.observed) if self.format_notes else (),
        )
