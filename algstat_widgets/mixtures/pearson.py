"""Pearson's solution for two Gaussians. All moments here are standardized: m₁ = 0, m₂ = 1.

A solution is a 3×2 array: the weights, the means and the variances.
"""

import cmath
import math

import numpy as np

from ..core.types import Array
from ..core.validation import as_scalars
from .moments import RingElement, compute_moments_and_jacobians


def nonic_coefficients(
    m3: RingElement, lambda4: RingElement, lambda5: RingElement
) -> list[RingElement]:
    """Return the coefficients of Pearson's nonic, whose roots are x = μ₁μ₂ for centred means.

    `derive_nonic` derives the polynomial. The arguments may be numbers or symbols.

    Parameters
    ----------
    m3 : number or sympy expression
        The third central moment.
    lambda4 : number or sympy expression
        λ₄ = 9m₂² − 3m₄, in central moments.
    lambda5 : number or sympy expression
        λ₅ = 30m₂m₃ − 3m₅, in central moments.

    Returns
    -------
    list
        The coefficients of x⁹ … x⁰.
    """
    as_scalars([m3, lambda4, lambda5], "m₃, λ₄ and λ₅")
    return [
        24,
        0,
        -28 * lambda4,
        36 * m3**2,
        10 * lambda4**2 - 24 * m3 * lambda5,
        -148 * m3**2 * lambda4 - 2 * lambda5**2,
        288 * m3**4 - 12 * lambda4 * lambda5 * m3 - lambda4**3,
        24 * m3**3 * lambda5 - 7 * m3**2 * lambda4**2,
        32 * m3**4 * lambda4,
        -24 * m3**6,
    ]


def compute_nonic_invariants(moments: Array) -> tuple[float, float, float]:
    """Return m₃, λ₄ and λ₅ from standardized moments."""
    m3, m4, m5 = moments[2:5].tolist()
    return m3, 9 - 3 * m4, 30 * m3 - 3 * m5


def _solve_quadratic(total: complex, product: complex) -> tuple[complex, complex]:
    """Return the two numbers with this sum and product, avoiding cancellation in the smaller."""
    root = cmath.sqrt(total * total - 4 * product)
    larger = (total - root if (total.conjugate() * root).real < 0 else total + root) / 2
    return larger, product / (larger or 1)


def _list_mean_sum_candidates(
    x: complex, m3: float, lambda4: float, lambda5: float
) -> list[complex]:
    """Two candidates for s = μ₁ + μ₂, the better one first.

    Pearson's rational formula for s is 0/0 where two solutions share a root, as they do for
    symmetric data. The fourth moment gives a quadratic in s instead, and the fifth chooses.
    """
    u = m3 / x

    def compute_misfit(s: complex) -> float:
        slope, square = -(u + s) / 3, s * s
        fifth = s * (square + 8 * x + 15 * slope * slope) + 10 * slope * (square + 2 * x)
        return abs(3 * x * fifth - lambda5)

    return sorted(_solve_quadratic(-2 * u, (lambda4 / x - u * u - 6 * x) / 2), key=compute_misfit)


def _compute_residuals(solutions: Array, moments: Array) -> tuple[Array, Array]:
    """Return the residuals of m₀ … m₅, and their Jacobians."""
    values, jacobians = compute_moments_and_jacobians(solutions, 5)
    return values - np.array([1, *moments[:5]]), jacobians


def _refine_solutions(solutions: Array, moments: Array) -> Array:
    """Apply Newton's method, to recover the accuracy that nearly multiple roots lose."""
    for _ in range(4):
        errors, jacobians = _compute_residuals(solutions, moments)
        max_errors = np.abs(errors).max(axis=1)
        inaccurate = np.flatnonzero(
            max_errors > 1e-13 * np.abs(jacobians).max(axis=(1, 2)).clip(max=1e3)
        )
        if not len(inaccurate):
            break
        steps = np.linalg.pinv(jacobians[inaccurate], 1e-14) @ errors[inaccurate, :, None]
        updated = solutions[inaccurate] - steps.reshape(-1, 3, 2)
        is_improved = (
            np.abs(_compute_residuals(updated, moments)[0]).max(axis=1) < max_errors[inaccurate]
        )
        if not is_improved.any():
            break
        solutions[inaccurate[is_improved]] = updated[is_improved]
    return solutions


def _refine_root(x: complex, coefficients: list[float]) -> complex:
    """Apply Newton's method, which makes the absolute error of a tiny eigenvalue relative."""
    for _ in range(3):
        value, slope, size, length = 0j, 0j, 0.0, abs(x)
        for coefficient in coefficients:
            value, slope, size = (
                value * x + coefficient,
                slope * x + value,
                size * length + abs(coefficient),
            )
        if not 1e-15 * size < abs(value) < 0.1 * abs(slope * x):
            break
        x -= value / slope
    return x


def _find_upper_half_plane_roots(coefficients: list[float]) -> list[complex]:
    """Return the roots on and above the real axis. The others are their conjugates."""
    degree = max(index for index, coefficient in enumerate(coefficients) if coefficient)
    companion = np.eye(degree, k=-1)
    companion[:1] = [-coefficient / coefficients[0] for coefficient in coefficients[1 : degree + 1]]
    roots = np.linalg.eigvals(companion).tolist()
    return [_refine_root(complex(x), coefficients) for x in roots if x.imag >= 0] + [0j] * (
        9 - degree
    )


def solve_nonic(moments: Array) -> tuple[Array, Array]:
    """Return the nine roots, and the solution for each root that has one.

    With so few roots, Python scalars are several times faster than arrays.
    """
    m3, lambda4, lambda5 = compute_nonic_invariants(moments)
    roots = _find_upper_half_plane_roots(nonic_coefficients(m3, lambda4, lambda5))
    roots += [x.conjugate() for x in roots if x.imag]
    assigned_sums, solutions = list[tuple[complex, complex]](), []
    for x in filter(None, roots):
        s, other = _list_mean_sum_candidates(x, m3, lambda4, lambda5)
        tolerance = 1e-6 * abs(x)
        for other_root, other_sum in assigned_sums:
            if abs(other_root - x) < tolerance and abs(other - other_sum) > abs(s - other_sum):
                s, other = other, s
        assigned_sums.append((x, s))
        first, second = _solve_quadratic(s, x)
        if gap := second - first:
            slope = (m3 / x + s) / 3
            solutions += [second / gap, -first / gap, first, second]
            solutions += [1 + x - first * slope, 1 + x - second * slope]
    return np.array(roots), _refine_solutions(
        np.array(solutions, complex).reshape(-1, 3, 2), moments
    )


def solve_equal_means(moments: Array) -> Array:
    """Solve with both means 0. The variance is a two-point law with moments 1, m₄/3 and m₆/15."""
    second, third = moments[3] / 3, moments[5] / 15
    spread = second - 1
    skew = (third - 3 * second + 2) / spread
    gap = math.sqrt(skew**2 + 4 * spread)
    low, high = (skew - gap) / 2, (skew + gap) / 2
    return np.array([[high / gap, -low / gap], [0, 0], [1 + low, 1 + high]])
