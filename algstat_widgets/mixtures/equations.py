"""The moment equations as polynomial systems, for every case that the nonic does not cover.

Adding one number to all variances changes only the second cumulant. So the equations are solved
with mean and variance 0, which puts a single Gaussian at the origin, and then scaled until the
remaining moments are of size 1. A mixture that is nearly Gaussian is then no special case.
"""

import math
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np

from ..algebra.systems import PolynomialSystem, Solutions, StartSystem, find_start_system
from ..algebra.systems.paths import find_first_duplicates
from ..core.types import Array
from .family import Family, sort_components
from .moments import RingElement, gaussian_moments

THREE_GAUSSIANS_PATH = Path(__file__).parent / "three_gaussians.npz"


def _compute_moment_scales(order: int) -> Array:
    """Return √(n!), the typical magnitude of the nth moment, for n = 0 … `order`."""
    return np.sqrt([float(math.factorial(n)) for n in range(order + 1)])


def _sort_components(family: Family, points: Array) -> Array:
    return points if family.known_weights else sort_components(family.as_array(points, []))


@cache
def build_moment_system(family: Family) -> PolynomialSystem:
    """Build the system. Its parameters are the scaled moments from m₃ on, and known weights."""
    order, has_known_weights = family.order, family.known_weights

    def evaluate_equations(x: Sequence[RingElement], p: Sequence[RingElement]) -> list[RingElement]:
        parts = zip(*family.split_parameters(x, p[order - 2 :]), strict=True)
        terms = [[w * moment for moment in gaussian_moments(mu, v, order)] for w, mu, v in parts]
        rows = zip(
            zip(*terms, strict=True),
            _compute_moment_scales(order),
            [1, 0, 0, *p[: order - 2]],
            strict=True,
        )
        return [sum(row) / size - target for row, size, target in rows][has_known_weights:]

    parameters = order - 2 + has_known_weights * family.k
    return PolynomialSystem(
        evaluate_equations,
        order + (not has_known_weights),
        parameters,
        identify=partial(_sort_components, family),
        is_irreducible=True,
    )


@cache
def get_start_system(family: Family) -> StartSystem:
    """Load the stored start system of `family`, or compute one by monodromy."""
    system = build_moment_system(family)
    if family == Family(3):
        with np.load(THREE_GAUSSIANS_PATH) as stored:
            return StartSystem(system, stored["parameters"], stored["points"], is_exhaustive=True)
    return find_start_system(system, degree=family.degree, rng=0)


def _subtract_unit_variance(moments: Array) -> Array:
    """Convert standardized m₁, m₂, … to m₀, m₁, … of the mixture with every variance less 1."""
    full, opposite = [1, *moments.tolist()], gaussian_moments(0, -1, len(moments))
    return np.array(
        [
            math.fsum(math.comb(n, i) * full[i] * opposite[n - i] for i in range(n + 1))
            for n in range(len(full))
        ]
    )


def solve_by_homotopy(
    family: Family, moments: Array, weights: Sequence[float], previous: Solutions | None
) -> tuple[Array, Solutions]:
    """Return the solutions for standardized, non-Gaussian moments, and the solver's report.

    A singular solution is included if it is nearly real, since it may be a distribution.
    """
    order = family.order
    scaled_moments = (_subtract_unit_variance(moments[:order]) / _compute_moment_scales(order))[3:]
    powers = np.arange(3, order + 1)
    scale = np.max(np.abs(scaled_moments) ** (1 / powers))
    report = get_start_system(family).solve(
        [*scaled_moments / scale**powers, *weights], previous=previous
    )
    singular_points = report.singular.real.astype(complex)
    residuals = report.system.compute_residuals(singular_points, report.parameters)
    singular_points = singular_points[np.abs(residuals).max(axis=1) < 1e-8]
    solutions = family.as_array(np.concatenate([report.points, singular_points]), weights)
    has_equal_weights = len(set(weights)) < len(weights)  # which allow relabelling again
    if len(singular_points) or has_equal_weights:
        first_indices = find_first_duplicates(
            sort_components(solutions), np.r_[report.errors, np.full(len(singular_points), 1e-5)]
        )
        solutions = solutions[np.unique(first_indices)]
    solutions = solutions * np.array([[1], [scale], [scale**2]])
    solutions[:, 2] += 1
    return solutions, report
