"""The parameter homotopy, which tracks all solutions from generic to given parameters."""

import cmath
from dataclasses import dataclass
from typing import override

import numpy as np
from numpy.typing import ArrayLike

from ...core.formatting import format_count
from ...core.report import Report, Summary
from ...core.types import Array
from ...core.validation import make_read_only
from .paths import (
    COMPENSATED_OPTIONS,
    DEFAULT_OPTIONS,
    SMALL_STEP_OPTIONS,
    PathEndpoints,
    find_first_duplicates,
    select_distinct_solutions,
    track_paths,
)
from .system import PolynomialSystem

# A segment between real parameters can cross the discriminant; a complex arc avoids it.
_SHORT_ARC_GAMMA = cmath.exp(0.6j)
_RETRY_GAMMAS = cmath.exp(0.9j), cmath.exp(-1.3j)
_MAX_COMPENSATED_PATHS = 4  # more failures indicate a non-generic target, not rounding


def is_real(points: Array, tolerance: float = 1e-8) -> Array:
    """Return a mask of the `points`, along the first axis, that are real within `tolerance`."""
    is_negligible = np.abs(points.imag) <= tolerance * (1 + np.abs(points.real))
    return is_negligible.all(axis=tuple(range(1, points.ndim)))


@dataclass(frozen=True, repr=False, eq=False)
class Solutions(Report):
    """The solutions of a system at given parameters.

    Each of the `degree` paths ends at a regular solution, at a singular solution or at infinity,
    or is lost.

    Attributes
    ----------
    system : PolynomialSystem
        The system.
    parameters : ndarray of complex
        The parameters at which it was solved.
    points : ndarray of complex
        The regular solutions, one in each row.
    errors : ndarray
        The estimated relative error of each regular solution.
    degree : int
        The number of paths: the solution count for generic parameters.
    singular : ndarray of complex
        Approximate singular solutions, with one row for each path that ends at one.
    diverged : int
        The number of paths that diverged to infinity.
    lost : int
        The number of paths on which the tracker failed.
    is_degree_known : bool
        Whether `degree` is established, and not only a lower bound.
    """

    system: PolynomialSystem
    parameters: Array
    points: Array
    errors: Array
    degree: int
    singular: Array
    diverged: int
    lost: int
    is_degree_known: bool

    @property
    def has_all_paths(self) -> bool:
        """Whether every path ended at a distinct regular solution."""
        return len(self.points) >= self.degree

    @property
    def is_complete(self) -> bool:
        """Whether there is no other isolated solution: `degree` is established, and reached."""
        return self.has_all_paths and self.is_degree_known

    @property
    def real(self) -> Array:
        """The real regular solutions, one in each row."""
        return self.points[is_real(self.points)].real

    @property
    def shortfall(self) -> str:
        """A description of the missing solutions, or an empty string if there are none."""
        if self.has_all_paths:
            return "" if self.is_degree_known else "There may be solutions that no path reaches."
        outcome_counts = {
            "ended at singular solutions": len(self.singular),
            "went to infinity": self.diverged,
            "could not be followed": self.lost,
        }
        details = ", ".join(
            f"{format_count(n, 'path')} {outcome}" for outcome, n in outcome_counts.items() if n
        )
        return (
            f"Found {len(self.points)} of the {self.degree} solutions of a general case: {details}."
        )

    @override
    def summary(self) -> Summary:
        title = f"{format_count(len(self.points), 'regular solution')}, {len(self.real)} real"
        return Summary(title, notes=[self.shortfall] if self.shortfall else [])


@dataclass(frozen=True, repr=False, eq=False)
class StartSystem(Report):
    """The solutions of a system for one generic choice of complex parameters.

    Attributes
    ----------
    system : PolynomialSystem
        The system.
    parameters : ndarray of complex
        The generic parameters.
    points : ndarray of complex
        The solutions, one in each row.
    confirmed : bool
        Whether a trace test showed that no solution is missing.
    is_exhaustive : bool
        Whether the number of solutions was given, or a total-degree homotopy accounted for
        all of its paths.
    """

    system: PolynomialSystem
    parameters: Array
    points: Array
    confirmed: bool = False
    is_exhaustive: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(
            self, "parameters", make_read_only(self.system.as_parameters(self.parameters))
        )
        object.__setattr__(self, "points", make_read_only(self.system.as_points(self.points)))
        if not self.degree:
            raise ValueError("A start system needs at least one solution.")

    @property
    def degree(self) -> int:
        """The number of solutions."""
        return len(self.points)

    @property
    def evidence(self) -> str:
        """A sentence that says how `degree` was established."""
        if self.confirmed:
            return "A trace test confirmed the count."
        if self.is_exhaustive:
            return "The count was given, or found by a total-degree homotopy."
        return "No trace test has confirmed the count, so it is a lower bound."

    @override
    def summary(self) -> Summary:
        title = f"{format_count(self.degree, 'solution')} for general parameters"
        return Summary(title, notes=[self.evidence])

    def solve(self, parameters: ArrayLike, *, previous: Solutions | None = None) -> Solutions:
        """Solve the system at given parameters by a parameter homotopy.

        If solutions are missing, all paths are tracked along other arcs and the results merged.

        Parameters
        ----------
        parameters : array_like
            The real or complex target parameters.
        previous : Solutions, optional
            A result for nearby parameters, from which the paths are shorter.

        Returns
        -------
        Solutions
            The regular solutions, and the outcomes of the other paths.
        """
        system, target = self.system, self.system.as_parameters(parameters)
        routes = [(self.points, self.parameters, gamma) for gamma in (1, *_RETRY_GAMMAS)]
        if previous is not None and previous.system is system and previous.has_all_paths:
            routes.insert(0, (previous.points, previous.parameters, _SHORT_ARC_GAMMA))
        solutions, counts = None, []
        for points, start, gamma in routes:
            endpoints = track_paths_with_retries(system, points, start, target, gamma)
            solutions = select_distinct_solutions(
                system, endpoints if solutions is None else solutions.concatenate(endpoints)
            )
            counts.append(len(solutions.points))
            # Two routes that agree, with every path accounted for, show a non-generic target.
            is_accounted_for = (
                counts[-1] + (endpoints.singular | endpoints.diverging).sum() >= self.degree
            )
            if counts[-1] >= self.degree or (is_accounted_for and counts[-2:-1] == counts[-1:]):
                break
        assert solutions is not None
        missing_count = max(self.degree - len(solutions.points), 0)
        singular = endpoints.points[endpoints.singular][:missing_count]
        diverged = min(int(endpoints.diverging.sum()), missing_count - len(singular))
        return Solutions(
            system,
            make_read_only(target),
            make_read_only(solutions.points),
            make_read_only(solutions.errors),
            self.degree,
            make_read_only(singular),
            diverged,
            lost=missing_count - len(singular) - diverged,
            is_degree_known=self.confirmed or self.is_exhaustive,
        )


def _mark_shared_endpoints(system: PolynomialSystem, endpoints: PathEndpoints) -> Array:
    """Return a mask of the paths whose regular endpoint is also that of another path."""
    is_shared = np.zeros(len(endpoints.points), bool)
    first_indices = find_first_duplicates(
        system.identify(endpoints.points[endpoints.regular]), endpoints.errors[endpoints.regular]
    )
    is_shared[endpoints.regular] = np.bincount(first_indices)[first_indices] > 1
    return is_shared


def track_paths_with_retries(
    system: PolynomialSystem, points: Array, start: Array, target: Array, gamma: complex
) -> PathEndpoints:
    """Track paths, and retry failed or colliding ones with smaller steps, then more digits."""
    endpoints = track_paths(system, points, start, target, gamma, DEFAULT_OPTIONS)
    if (needs_retry := ~endpoints.regular | _mark_shared_endpoints(system, endpoints)).any():
        endpoints.assign_rows(
            needs_retry,
            track_paths(system, points[needs_retry], start, target, gamma, SMALL_STEP_OPTIONS),
        )
        if 0 < len(failed := np.flatnonzero(~endpoints.regular)) <= _MAX_COMPENSATED_PATHS:
            retried = track_paths(system, points[failed], start, target, gamma, COMPENSATED_OPTIONS)
            endpoints.assign_rows(failed[retried.regular], retried.select_rows(retried.regular))
        is_multiple = _mark_shared_endpoints(system, endpoints) & endpoints.steep
        endpoints.regular[is_multiple], endpoints.singular[is_multiple] = False, True
    return endpoints
