"""Track solutions as the parameters change, and classify the endpoints."""

from typing import NamedTuple

import numpy as np

from ...core.progress import check_deadlines
from ...core.types import Array
from .system import PolynomialSystem
from .tracker_arguments import ParameterArcs, PathState, TrackerOptions

_BATCH_SIZE = 1024  # paths in one call of the kernel, which cannot be interrupted
_MAX_REGULAR_ERROR = 1e-6  # the largest relative error of a regular solution
_MAX_STALLED_S = 1e-4
_DUPLICATE_TOLERANCE = 1e-7
_MIN_STEEP_SLOPE = 1e5


DEFAULT_OPTIONS = TrackerOptions(0.04, 1e-9, 1000)
SMALL_STEP_OPTIONS = TrackerOptions(0.004, 1e-7, 2000)
# Ill-conditioned Jacobians allow no smaller contraction.
COMPENSATED_OPTIONS = TrackerOptions(0.04, 1e-11, 1000, is_compensated=True)


class PathEndpoints(NamedTuple):
    """One row for each path. A path that is not regular, singular or diverging has failed."""

    points: Array
    errors: Array
    regular: Array
    singular: Array
    diverging: Array
    steep: Array  # the derivative with respect to the parameters is very large

    def select_rows(self, rows: Array) -> PathEndpoints:
        """Return the endpoints that the index or mask `rows` selects."""
        return PathEndpoints(*(field[rows] for field in self))

    def assign_rows(self, rows: Array, other: PathEndpoints) -> None:
        """Overwrite the endpoints at `rows` with `other`."""
        for field, values in zip(self, other, strict=True):
            field[rows] = values

    def concatenate(self, other: PathEndpoints) -> PathEndpoints:
        """Return these endpoints followed by `other`."""
        return PathEndpoints(*map(np.concatenate, zip(self, other, strict=True)))


def draw_complex_normal(generator: np.random.Generator, *shape: int) -> Array:
    """Draw an array of standard complex normal values."""
    return generator.normal(0, np.sqrt(0.5), (*shape, 2)) @ np.array([1, 1j])


def track_paths(
    system: PolynomialSystem,
    points: Array,
    start: Array,
    target: Array,
    gamma: complex = 1,
    options: TrackerOptions = DEFAULT_OPTIONS,
) -> PathEndpoints:
    """Track `points` from the parameters `start` to `target`; each may have a row for each point.

    The parameters move on a straight line if `gamma` is 1, and otherwise on a circular arc.
    """
    from .kernels import run_tracker

    points = np.array(points, complex, order="C")
    targets, offsets = np.empty((2, len(points), system.parameters), complex)
    targets[:], offsets[:] = target, start - target
    # A path that is unfinished within rounding error of the target cannot be finished.
    scale = max(np.abs(targets).max(initial=1e-100), np.abs(start).max(initial=0))
    length = np.abs(offsets).max(initial=1e-100) / scale
    min_s = float(min(1e-13 / length, 1e-6))
    s, slopes, errors = np.ones(len(points)), np.zeros_like(points), np.zeros(len(points))
    for first_row in range(0, len(points), _BATCH_SIZE):
        rows = slice(first_row, first_row + _BATCH_SIZE)
        arcs = ParameterArcs(targets[rows], offsets[rows], complex(gamma), min_s)
        state = PathState(points[rows], s[rows], slopes[rows], errors[rows])
        run_tracker(system.program, arcs, options, state)
        check_deadlines()
    regular = (s == 0) & (errors < _MAX_REGULAR_ERROR)
    stalled = ~regular & (s < _MAX_STALLED_S) & np.isfinite(points + slopes).all(axis=1)
    # A coordinate behaves like a power of s near the end; a negative power goes to infinity.
    stalled_points = points[stalled]
    exponents = (s[stalled, None] * slopes[stalled] * stalled_points.conj()).real / (
        1 + np.abs(stalled_points) ** 2
    )
    diverging = np.zeros(len(points), bool)
    diverging[stalled] = exponents.min(axis=1) < -0.03
    steep = np.any(np.abs(slopes) > _MIN_STEEP_SLOPE * length * (1 + np.abs(points)), axis=1)
    return PathEndpoints(points, errors, regular, stalled & ~diverging, diverging, steep)


def find_first_duplicates(keys: Array, errors: Array) -> Array:
    """Return for each row of `keys` the index of the first equal row, within relative `errors`."""
    first_indices = np.arange(len(keys))
    if len(keys) < 2:
        return first_indices
    keys = keys.reshape(len(keys), -1).astype(complex)
    magnitudes = np.abs(keys) + 1e-300
    keys = np.ascontiguousarray(keys * (np.log1p(magnitudes) / magnitudes)).view(float)
    tolerances = np.maximum(_DUPLICATE_TOLERANCE, 30 * errors)
    # Equal rows are neighbours along any direction, so only neighbours are compared.
    direction = np.cos(np.arange(keys.shape[1]) ** 2) / keys.shape[1]
    projections = keys @ direction
    order = np.argsort(projections)
    for distance in range(1, len(keys)):
        a, b = order[:-distance], order[distance:]
        is_close = projections[b] - projections[a] <= tolerances.max()
        if not is_close.any():
            break
        a, b = a[is_close], b[is_close]
        is_duplicate = np.abs(keys[a] - keys[b]).max(axis=1) <= np.maximum(
            tolerances[a], tolerances[b]
        )
        np.minimum.at(first_indices, np.maximum(a, b)[is_duplicate], np.minimum(a, b)[is_duplicate])
    return first_indices


def select_distinct_solutions(system: PolynomialSystem, endpoints: PathEndpoints) -> PathEndpoints:
    """Return the regular endpoints without duplicates."""
    endpoints = endpoints.select_rows(endpoints.regular)
    first_indices = find_first_duplicates(system.identify(endpoints.points), endpoints.errors)
    return endpoints.select_rows(first_indices == np.arange(len(first_indices)))
