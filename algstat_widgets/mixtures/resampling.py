"""Bootstrap estimates of the sampling variability of a fitted mixture."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import override

import numpy as np
from numpy.typing import ArrayLike

from ..core.formatting import format_number, format_subscript
from ..core.progress import ProgressMonitor
from ..core.report import Report, Summary
from ..core.types import Array, Seed
from ..core.validation import as_choice, as_counts, as_integer, as_number, make_read_only
from ..data.bins import SampleLike
from .em import fit_em
from .mixture import Mixture
from .sample import Sample, as_sample
from .solve import as_family, solve_sample_moments

_METHODS = {"moments": "moment", "em": "EM"}


def _stack_parameters(mixture: Mixture) -> Array:
    return np.array([mixture.weights, mixture.means, np.sqrt(mixture.variances)])


def _resample_counts(frequencies: Array, generator: np.random.Generator) -> Array:
    if frequencies.max() == 1 == frequencies.min():  # drawing indices is faster than a multinomial
        return np.bincount(
            generator.integers(len(frequencies), size=len(frequencies)), minlength=len(frequencies)
        )
    return generator.multinomial(frequencies.sum(), frequencies / frequencies.sum())


@dataclass(frozen=True, repr=False, eq=False)
class Bootstrap(Report):
    """The fits to bootstrap resamples of a sample.

    Attributes
    ----------
    estimate : Mixture
        The fit to the original sample.
    replicates : ndarray, shape (fits, 3, k)
        The weights, means and standard deviations of each fit, with components ordered by mean.
    failures : int
        The number of resamples that had no fit, and are not in `replicates`.
    method : {"moments", "em"}
        The fitting method.
    """

    estimate: Mixture
    replicates: Array
    failures: int
    method: str

    @property
    def stderr(self) -> Array:
        """The standard errors, with rows for the weights, means and standard deviations."""
        return self.replicates.std(axis=0, ddof=1)

    def interval(self, level: float = 0.95) -> Array:
        """Compute percentile confidence intervals.

        Parameters
        ----------
        level : float, default 0.95
            The confidence level.

        Returns
        -------
        ndarray, shape (2, 3, k)
            The lower and the upper limits, each laid out like `stderr`.
        """
        tail = (1 - as_number(level, "level", 0, 1)) / 2
        return np.quantile(self.replicates, [tail, 1 - tail], axis=0)

    @override
    def summary(self) -> Summary:
        values, stderr, (low, high) = _stack_parameters(self.estimate), self.stderr, self.interval()
        rows = [
            [
                f"{name}{format_subscript(j + 1)}",
                format_number(values[i, j]),
                format_number(round(stderr[i, j], 14), 2),
                f"{format_number(low[i, j], 3)} to {format_number(high[i, j], 3)}",
            ]
            for i, name in enumerate("αμσ")
            for j in range(values.shape[1])
        ]
        draws = len(self.replicates) + self.failures
        failure_note = (
            f"{self.failures:,} had no fit and are left out, so the true spread is wider."
        )
        return Summary(
            f"Bootstrap of the {_METHODS[self.method]} fit: {draws:,} resamples",
            rows,
            header=["", "estimate", "standard error", "95% interval"],
            notes=[failure_note] if self.failures else [],
        )


def bootstrap(
    values: Sample | SampleLike,
    k: int = 2,
    *,
    counts: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    equal_variances: bool = False,
    method: str = "moments",
    draws: int = 200,
    rng: Seed = None,
) -> Bootstrap:
    """Estimate the sampling variability of a mixture fit by the nonparametric bootstrap.

    Parameters
    ----------
    values : array_like, Series, Bins or Sample
        The observations, in one column.
    k : int, default 2
        The number of components.
    counts : array_like, optional
        The frequency of each value, for binned data.
    weights : array_like, optional
        The k mixing weights, if they are known.
    equal_variances : bool, default False
        Whether all components share one variance.
    method : {"moments", "em"}, default "moments"
        The fitting method.
    draws : int, default 200
        The number of resamples.
    rng : int or Generator, optional
        The seed or random generator.

    Returns
    -------
    Bootstrap
        The estimate and its replicates.

    Raises
    ------
    ValueError
        If the sample has no fit, or fewer than two resamples have one.
    """
    as_choice(method, "method", _METHODS)
    sample, draws = as_sample(values, counts), as_integer(draws, "draws", 2, 10**6)
    if sample.counts is None:
        distinct, frequencies = np.unique(sample.values, return_counts=True)
    else:
        distinct, frequencies = sample.values, as_counts(sample.counts, "Counts to resample")
    family, known_weights = as_family(k, weights, equal_variances)
    fit_by_em = partial(fit_em, weights=weights, equal_variances=equal_variances)
    if method == "em":
        estimate = fit_by_em(distinct, k, counts=frequencies).best
    else:
        solutions = solve_sample_moments(as_sample(distinct, frequencies), family, known_weights)
        estimate = solutions.best

    def fit_resample(resample: Sample) -> Mixture:
        if method == "em":
            return fit_by_em(resample, start=estimate, tolerance=1e-6).best
        return solve_sample_moments(resample, family, known_weights, solutions).best

    generator, replicates = np.random.default_rng(rng), []
    with ProgressMonitor("Bootstrap", draws, "resamples") as monitor:
        for _ in range(draws):
            resample = _resample_counts(frequencies, generator)
            with suppress(ValueError):  # constant, inadmissible or collapsed
                best = fit_resample(as_sample(distinct, resample))
                replicates += [_stack_parameters(best)] * (len(best.means) == len(estimate.means))
            monitor.update()
    if len(replicates) < 2:
        raise ValueError(f"Only {len(replicates)} of {draws} resamples had a fit.")
    return Bootstrap(
        estimate, make_read_only(np.array(replicates)), draws - len(replicates), method
    )
