"""Latent classes: tables that are mixtures of independent ones."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import override

import numpy as np
from numpy.typing import ArrayLike

from ..core.errors import TooLarge
from ..core.formatting import format_count, format_fixed
from ..core.progress import ProgressMonitor
from ..core.report import Report, Summary
from ..core.types import Array, Seed
from ..core.validation import as_integer, as_number, as_scalars, make_read_only
from .counts import CountsLike, as_nonnegative_array

MAX_CELLS = 2**24
_BATCH_ENTRIES = 2**15  # cells × iterations: a batch fits in the CPU cache
_LOG_LIKELIHOOD_TOLERANCE = 1e-6  # of the log-likelihood per observation


def mix_classes(weights: ArrayLike, profiles: Sequence[ArrayLike]) -> Array:
    """Compute the mixture Σ weights[c] · profiles[0][c] ⊗ profiles[1][c] ⊗ ….

    Parameters
    ----------
    weights : array_like
        The weight of each class.
    profiles : sequence of array_like
        One matrix for each variable, whose row c is its distribution in class c.

    Returns
    -------
    ndarray
        The table, with one axis for each variable.

    Examples
    --------
    >>> mix_classes([0.5, 0.5], [[[1, 0], [0, 1]], [[1, 0], [0, 1]]])
    array([[0.5, 0. ],
           [0. , 0.5]])
    """
    weights = as_nonnegative_array(weights, "The weights")
    factors = [as_nonnegative_array(profile, "The profiles") for profile in profiles]
    for position, factor in enumerate(factors, 1):
        if factor.ndim != 2 or factor.shape[:1] != weights.shape:
            raise ValueError(
                f"Profile {position} must have one row for each of {weights.size} classes, "
                f"got shape {factor.shape}."
            )
    if not factors or not weights.size:
        raise ValueError("weights needs at least one class, and profiles at least one variable.")
    if math.prod(factor.shape[1] for factor in factors) > MAX_CELLS:
        raise TooLarge(f"The table would have more than {MAX_CELLS:,} cells.")
    parts = zip(weights, *factors, strict=True)
    return reduce(np.add, (reduce(np.multiply.outer, part) for part in parts))


def flattening(table: CountsLike, rows: Sequence[int]) -> Array:
    """Flatten a table to a matrix.

    A mixture of r independent tables has rank at most r in every flattening.

    Parameters
    ----------
    table : array_like or Table
        A table of numbers or symbols.
    rows : sequence of int
        The axes that index the rows. The other axes index the columns.

    Returns
    -------
    ndarray
        The matrix.
    """
    array = as_scalars(getattr(table, "counts", table), "The entries")
    row_axes = [as_integer(axis, "A variable", 0, array.ndim - 1) for axis in rows]
    if not 0 < len(set(row_axes)) == len(row_axes) < array.ndim:
        raise ValueError(
            f"rows must list some of the {array.ndim} variables, each once, got {row_axes}."
        )
    column_axes = [axis for axis in range(array.ndim) if axis not in row_axes]
    return array.transpose(row_axes + column_axes).reshape(
        [math.prod(array.shape[i] for i in axes) for axes in (row_axes, column_axes)]
    )


@dataclass(frozen=True, repr=False, eq=False)
class LatentClasses(Report):
    """A latent class model fitted by EM, with the parameters of the best run.

    Attributes
    ----------
    weights : ndarray
        The class weights, in decreasing order.
    profiles : tuple of ndarray
        `profiles[v][c]` is the distribution of variable v in class c.
    traces : tuple of ndarray
        For each run, the log-likelihood before every iteration.
    saturated : float
        The log-likelihood of the saturated model, an upper bound for every model.
    size : float
        The sample size.
    unfinished : int
        The number of runs that did not converge within `max_iterations`.
    """

    weights: Array
    profiles: tuple[Array, ...]
    traces: tuple[Array, ...]
    saturated: float
    size: float
    unfinished: int

    @property
    def distribution(self) -> Array:
        """The fitted joint distribution."""
        return mix_classes(self.weights, self.profiles)

    @property
    def log_likelihood(self) -> float:
        """The highest final log-likelihood of any run."""
        return float(max(trace[-1] for trace in self.traces))

    @property
    def deviance(self) -> float:
        """Twice the difference between the saturated and the fitted log-likelihood."""
        return max(2 * (self.saturated - self.log_likelihood), 0.0)

    @property
    def ends(self) -> list[tuple[float, list[int]]]:
        """The distinct final log-likelihoods, highest first, each with the indices of its runs."""
        groups: list[tuple[float, list[int]]] = []
        for run in sorted(range(len(self.traces)), key=lambda run: -self.traces[run][-1]):
            final_value = float(self.traces[run][-1])
            if not groups or groups[-1][0] - final_value > _LOG_LIKELIHOOD_TOLERANCE * self.size:
                groups.append((final_value, []))
            groups[-1][1].append(run)
        return groups

    @override
    def summary(self) -> Summary:
        classes = f"{len(self.weights)} latent class{'es' * (len(self.weights) > 1)}"
        notes = [f"Deviance of the best run: {format_fixed(self.deviance, 2)}."]
        notes += [f"{format_count(self.unfinished, 'run')} had not settled."] * bool(
            self.unfinished
        )
        return Summary(
            f"{classes}, by EM from {format_count(len(self.traces), 'start')}",
            [[format_fixed(final_value), str(len(runs))] for final_value, runs in self.ends[:8]],
            header=["log-likelihood", "runs that ended there"],
            notes=notes,
        )


def _find_cell_runs(cells: Array) -> tuple[Array, Array]:
    """Return the start index and first cell of each run of neighbours along the last variable."""
    step = np.arange(cells.shape[1]) == cells.shape[1] - 1
    starts = np.flatnonzero(np.r_[True, (np.diff(cells, axis=0) != step).any(axis=1), True])
    return starts.astype(np.uint64), np.array(cells[starts[:-1]], np.uint64, order="C")


def fit_latent_classes(
    table: CountsLike,
    classes: int = 2,
    *,
    starts: int = 20,
    tolerance: float = 1e-9,
    max_iterations: int = 20_000,
    rng: Seed = None,
) -> LatentClasses:
    """Fit a mixture of independent tables by EM from random starts.

    EM finds local maxima, often on the boundary, and does not prove that the best one is global.

    Parameters
    ----------
    table : array_like or Table
        The counts, with two or more variables.
    classes : int
        The number of latent classes.
    starts : int
        The number of runs.
    tolerance : float
        A run has converged when an iteration changes every profile entry by less than this.
    max_iterations : int
        The maximum number of iterations in each run.
    rng : int or numpy.random.Generator, optional
        The seed or random generator.

    Returns
    -------
    LatentClasses
        The best fit, and the log-likelihoods of all runs.

    References
    ----------
    Kubjas, Robeva and Sturmfels (2015), Ann. Statist. 43:422.
    """
    from .kernels import CellRuns, run_em_iterations

    counts = as_nonnegative_array(table, "Counts")
    if counts.ndim < 2 or not counts.any():
        raise ValueError(
            "table must have at least two variables and a positive count, "
            f"got shape {counts.shape} and total {counts.sum():g}."
        )
    classes, starts = as_integer(classes, "classes", 1, 100), as_integer(starts, "starts", 1, 10**4)
    max_iterations = as_integer(max_iterations, "max_iterations", 1, 10**7)
    tolerance, generator = as_number(tolerance, "tolerance", 0), np.random.default_rng(rng)
    size, level_offsets = float(counts.sum()), np.cumsum([0, *counts.shape])
    runs = CellRuns(*_find_cell_runs(np.argwhere(counts) + level_offsets[:-1]))
    frequencies = counts[counts > 0] / size
    probabilities = np.empty((_BATCH_ENTRIES // len(frequencies) + 1, len(frequencies)))
    traces, fits, unconverged_count = [], [], 0
    with ProgressMonitor("EM", starts, "starts") as monitor:
        for _ in range(starts):
            weights = np.full(classes, 1 / classes)
            profiles = np.hstack([generator.dirichlet(np.ones(n), classes) for n in counts.shape])
            trace, iteration_count, is_converged = np.empty(max_iterations), 0, False
            while iteration_count < max_iterations and not is_converged:
                batch = probabilities[: max_iterations - iteration_count]
                update_count, is_converged = run_em_iterations(
                    runs, frequencies, weights, profiles, batch, tolerance
                )
                trace[iteration_count : iteration_count + update_count] = np.einsum(
                    "ij,j", np.log(batch[:update_count]), frequencies
                )
                iteration_count += update_count
            traces.append(make_read_only(size * trace[:iteration_count]))
            fits.append((weights, profiles))
            unconverged_count += not is_converged
            monitor.update()
    final_values = np.array([trace[-1] for trace in traces])
    weights, profiles = fits[np.argmax(final_values >= final_values.max() - 1e-12 * size)]
    order = np.argsort(-weights.round(9), kind="stable")
    by_variable = tuple(map(make_read_only, np.split(profiles[order], level_offsets[1:-1], axis=1)))
    saturated = size * float(frequencies @ np.log(frequencies))
    return LatentClasses(
        make_read_only(weights[order]),
        by_variable,
        tuple(traces),
        saturated,
        size,
        unconverged_count,
    )
