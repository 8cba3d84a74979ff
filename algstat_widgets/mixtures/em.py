"""Maximum likelihood by EM, started from the solutions of the moment equations."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, override

import numpy as np
from numpy.typing import ArrayLike

from ..core.formatting import format_count, format_fixed
from ..core.progress import ProgressMonitor
from ..core.report import Report, Summary
from ..core.types import Array
from ..core.validation import as_integer, as_number, make_read_only
from ..data.bins import SampleLike
from ..data.provenance import format_input_notes
from .component_count import find_sufficient_count, format_sufficient_count, iterate_single_gaussian
from .family import Family
from .mixture import Mixture, as_distribution
from .sample import Sample, as_sample
from .solutions import as_mixture
from .solve import as_family, as_known_weights, solve_sample_moments

_WORK_PER_CALL = 2_000_000  # values times iterations, between checks for an interrupt


@dataclass(frozen=True, repr=False, eq=False)
class EMFit(Report):
    """The run of EM that reached the highest likelihood.

    Attributes
    ----------
    best : Mixture
        The fitted mixture.
    start : Mixture
        The initial value of that run.
    trace : ndarray
        The log-likelihood before each iteration.
    converged : bool
        Whether the run met the tolerance within `max_iterations`.
    notes : tuple of str
        Warnings, and what was dropped from the input.
    """

    best: Mixture
    start: Mixture
    trace: Array
    converged: bool
    notes: tuple[str, ...]

    @property
    def log_likelihood(self) -> float:
        """The last entry of `trace`."""
        return float(self.trace[-1])

    @property
    def iterations(self) -> int:
        """The number of iterations."""
        return len(self.trace)

    @override
    def summary(self) -> Summary:
        rows = [
            ["start", *self.start.format_columns(), format_fixed(self.trace[0], 2)],
            ["EM", *self.best.format_columns(), format_fixed(self.log_likelihood, 2)],
        ]
        header = ["", *Mixture.COLUMNS, "log-likelihood"]
        return Summary("A local maximum of the likelihood", rows, header, self.notes)


class _EMRun(NamedTuple):
    start: Mixture
    fit: Mixture
    trace: Array
    converged: bool


def _build_evenly_spaced_start(sample: Sample, k: int, weights: list[float]) -> Mixture:
    """Return components of equal variance with evenly spaced means."""
    mean, std, _ = sample.compute_standard_moments(2)
    means = mean + std * np.linspace(-1, 1, k)
    return Mixture(weights or np.full(k, 1 / k), means, np.full(k, std**2 / k))


def _run_em(
    sample: Sample, start: Mixture, family: Family, tolerance: float, max_iterations: int
) -> _EMRun | None:
    """Run EM once, in standard units. Return None if a component collapses."""
    from .kernels import COLLAPSED, run_em_iterations

    mean, std, _ = sample.compute_standard_moments(2)
    values = (sample.values - mean) / std
    frequencies = (np.ones(len(values)) if sample.counts is None else sample.counts) / sample.size
    standard = start.rescale(-mean / std, 1 / std)
    fit = np.array([standard.weights, standard.means, standard.variances])
    constraints = not family.known_weights, family.equal_variances
    trace, iteration_count, converged = np.empty(max_iterations), 0, False
    with ProgressMonitor("EM", unit="iterations") as monitor:
        while iteration_count < max_iterations and not converged:
            batch = trace[iteration_count : iteration_count + _WORK_PER_CALL // len(values) + 1]
            count, converged = run_em_iterations(
                values, frequencies, fit, *constraints, batch, tolerance
            )
            if count == COLLAPSED:
                return None
            iteration_count += count
            monitor.update(count)
    log_likelihoods = sample.size * (trace[:iteration_count] - math.log(std))
    return _EMRun(start, as_mixture(fit, mean, std), log_likelihoods, converged)


def _iterate_smaller_fits(sample: Sample, family: Family) -> Iterator[Mixture]:
    mean, std, moments = sample.compute_standard_moments(4)
    yield from iterate_single_gaussian(sample, moments, mean, std)
    for count in range(2, family.k):
        smaller_family = Family(count, equal_variances=family.equal_variances)
        starts = solve_sample_moments(sample, smaller_family, []).admissible
        start = starts[0] if starts else _build_evenly_spaced_start(sample, count, [])
        if run := _run_em(sample, start, smaller_family, 1e-4, 500):
            yield run.fit


def fit_em(
    values: Sample | SampleLike,
    k: int = 2,
    *,
    counts: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    equal_variances: bool = False,
    start: Mixture | None = None,
    tolerance: float = 1e-9,
    max_iterations: int = 20_000,
) -> EMFit:
    """Fit a Gaussian mixture by EM, started from every admissible moment solution.

    The likelihood has no global maximum, since a component can collapse onto one value. A run in
    which that happens is discarded.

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
    start : Mixture, optional
        The only initial value. It determines k, which then has no limit.
    tolerance : float, default 1e-9
        A run stops when no parameter changes by this much, in standard units.
    max_iterations : int, default 20000
        The iteration limit of each run.

    Returns
    -------
    EMFit
        The run with the highest likelihood.

    Raises
    ------
    ValueError
        If a component collapses in every run.

    References
    ----------
    Dempster, Laird and Rubin (1977), J. R. Stat. Soc. B 39:1.

    Examples
    --------
    >>> fit_em([0, 1, 2, 10, 11, 12, 13]).best.means.round(6)
    array([ 1. , 11.5])
    """
    sample = as_sample(values, counts)
    notes = [*format_input_notes(sample)]
    tolerance = as_number(tolerance, "tolerance", 0)
    max_iterations = as_integer(max_iterations, "max_iterations", 1, 10**7)
    if start is None:
        family, known_weights = as_family(k, weights, equal_variances)
        result = solve_sample_moments(sample, family, known_weights)
        starts = [candidate for candidate in result.admissible if len(candidate.means) == family.k]
        if not starts:
            notes.append("No moment solution was admissible, so EM began with evenly spread means.")
            starts = [_build_evenly_spaced_start(sample, family.k, known_weights)]
    else:
        starts = [as_distribution(start, "start")]
        family = Family(len(start.means), weights is not None, bool(equal_variances))
        fixed_weights = start.weights if weights is None else as_known_weights(weights, family.k)
        if not np.allclose(np.sort(fixed_weights), np.sort(start.weights)):
            raise ValueError(
                f"start must have the known weights {np.asarray(fixed_weights).tolist()}, "
                f"got {start.weights.tolist()}."
            )
    runs = [
        run
        for candidate in starts
        if (run := _run_em(sample, candidate, family, tolerance, max_iterations))
    ]
    if not runs:
        raise ValueError(
            "EM collapsed: a component lost its weight or shrank onto one value. "
            "Try fewer components, or equal variances."
        )
    # Runs that reach the same maximum differ only by rounding; then the better start is reported.
    threshold = max(run.trace[-1] for run in runs) - 1e-9 * sample.size
    best_start, best, trace, converged = next(run for run in runs if run.trace[-1] >= threshold)
    if not converged:
        notes.append(f"EM was still moving after {format_count(max_iterations, 'iteration')}.")
    if start is None:
        smaller_fits = _iterate_smaller_fits(sample, family)
        notes += format_sufficient_count(find_sufficient_count(sample, best, smaller_fits, family))
    return EMFit(best, best_start, make_read_only(trace), converged, tuple(notes))
