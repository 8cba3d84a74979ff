"""The total-degree homotopy, which reaches the isolated solutions on every component.

Reference: Sommese and Wampler (2005), The Numerical Solution of Systems of Polynomials, 8.4.1.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...core.errors import TooLarge
from ...core.types import Array
from .circuit import MAX_EXPONENT, Node, Operand
from .homotopy import track_paths_with_retries
from .paths import PathEndpoints, select_distinct_solutions, track_paths
from .system import PolynomialSystem

_ATTEMPT_COUNT = 3
_MIN_DENOMINATOR = 1e-12
_POLE_OFFSET = 1e-3
_START_WEIGHTS = 1e-8, 1e-16, 1e-24, 1e-32


@dataclass(frozen=True)
class _Quotient:
    """A rational function as a numerator and a denominator, with bounds on their degrees."""

    numerator: Any
    numerator_degree: int = 0
    denominator: Any = 1
    denominator_degree: int = 0

    def __add__(self, other: _Quotient | complex) -> _Quotient:
        other = _as_quotient(other)
        return _Quotient(
            self.numerator * other.denominator + other.numerator * self.denominator,
            max(
                self.numerator_degree + other.denominator_degree,
                other.numerator_degree + self.denominator_degree,
            ),
            self.denominator * other.denominator,
            self.denominator_degree + other.denominator_degree,
        )

    def __mul__(self, other: _Quotient | complex) -> _Quotient:
        other = _as_quotient(other)
        return _Quotient(
            self.numerator * other.numerator,
            self.numerator_degree + other.numerator_degree,
            self.denominator * other.denominator,
            self.denominator_degree + other.denominator_degree,
        )

    __radd__, __rmul__ = __add__, __mul__

    def __rtruediv__(self, dividend: complex) -> _Quotient:
        numerator = dividend * self.denominator
        return _Quotient(numerator, self.denominator_degree, self.numerator, self.numerator_degree)


def _as_quotient(value: _Quotient | complex) -> _Quotient:
    return value if isinstance(value, _Quotient) else _Quotient(value)


class TotalDegreeResult(NamedTuple):
    """The regular solutions that a total-degree homotopy found."""

    points: Array
    is_exhaustive: bool  # every path reached a distinct regular solution, a pole or infinity


def _continue_diverging_paths(
    homotopy: PolynomialSystem, start_points: Array, phase: complex, endpoints: PathEndpoints
) -> None:
    """Update the `endpoints` of paths that seem to diverge, but end at a large finite solution.

    One call of `track_paths` reduces the start system's weight to 10⁻¹³ of the largest parameter.
    With that weight as the only parameter, each further call continues where the last one stopped.
    """
    indices = np.flatnonzero(endpoints.diverging)
    if not len(indices):
        return
    tail = PolynomialSystem(lambda x, p: homotopy.equations(x, [p[0], 1]), homotopy.unknowns, 1)
    weights = phase * np.array(_START_WEIGHTS)[:, None]
    current = track_paths(homotopy, start_points[indices], np.r_[phase, 0], np.r_[weights[0], 1])
    for weight, next_weight in itertools.pairwise(weights):
        indices, points = indices[current.regular], current.points[current.regular]
        final = track_paths(tail, points, weight, np.zeros(1))
        endpoints.assign_rows(indices[final.regular], final.select_rows(final.regular))
        indices = indices[~final.regular]
        current = track_paths(tail, points[~final.regular], weight, next_weight)


def solve_total_degree(
    system: PolynomialSystem, parameters: Array, max_paths: int, generator: np.random.Generator
) -> TotalDegreeResult:
    """Return the regular solutions at `parameters`; none if Bézout's bound exceeds `max_paths`."""

    def evaluate_quotients(unknowns: Sequence[Operand | Array]) -> list[_Quotient]:
        variables = [_Quotient(unknown, 1) for unknown in unknowns]
        return list(map(_as_quotient, system.equations(variables, parameters.tolist())))

    def evaluate_homotopy(unknowns: Sequence[Node], weights: Sequence[Node]) -> list[Operand]:
        rows = zip(evaluate_quotients(unknowns), unknowns, degrees, strict=True)
        return [
            weights[0] * (unknown**degree - 1) + weights[1] * quotient.numerator
            for quotient, unknown, degree in rows
        ]

    def find_poles(points: Array, max_denominator: float) -> Array:
        """Mark the points where a denominator is small, also against its value nearby."""
        shifted = points + _POLE_OFFSET * np.exp(1j * np.arange(1, system.unknowns + 1))
        is_pole = np.zeros(len(points), bool)
        pairs = zip(
            *(evaluate_quotients(list(sample.T)) for sample in (points, shifted)), strict=True
        )
        for quotient, nearby in pairs:
            threshold = np.minimum(max_denominator, 0.01 * np.abs(nearby.denominator))
            is_pole |= np.abs(quotient.denominator) < threshold
        return is_pole

    unsolved = TotalDegreeResult(np.empty((0, system.unknowns), complex), False)
    degrees = [quotient.numerator_degree for quotient in evaluate_quotients([0] * system.unknowns)]
    if not 0 < math.prod(degrees) <= max_paths or max(degrees) > MAX_EXPONENT:
        return unsolved
    try:
        homotopy = PolynomialSystem(evaluate_homotopy, system.unknowns, 2)
    except TooLarge:
        return unsolved
    roots_of_unity = [np.exp(2j * np.pi * np.arange(degree) / degree) for degree in degrees]
    start_points = np.array(list(itertools.product(*roots_of_unity)))
    for phase in np.exp(2j * np.pi * generator.random(_ATTEMPT_COUNT)):
        start_weights, target_weights = np.array([[phase, 0], [0, 1]])
        endpoints = track_paths_with_retries(
            homotopy, start_points, start_weights, target_weights, 1
        )
        _continue_diverging_paths(homotopy, start_points, phase, endpoints)
        reached_count = len(select_distinct_solutions(homotopy, endpoints).points)
        reached_count += int((endpoints.singular | endpoints.diverging).sum())
        if reached_count == len(start_points):
            break
    # Clearing denominators adds poles of the original system as solutions.
    points = endpoints.points[endpoints.regular]
    points = points[~find_poles(points, _MIN_DENOMINATOR)]
    refined = track_paths(system, points, parameters, parameters)
    # A solution that is singular for general parameters cannot be followed to other parameters.
    singular = endpoints.points[endpoints.singular]
    singular = singular[~find_poles(singular, np.inf)]
    is_exhaustive = bool(
        reached_count == len(start_points)
        and refined.regular.all()
        and not system.is_wanted(singular).any()
    )
    points = select_distinct_solutions(system, refined).points
    return TotalDegreeResult(points[system.is_wanted(points)], is_exhaustive)
