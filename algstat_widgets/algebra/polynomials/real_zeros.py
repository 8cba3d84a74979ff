"""Polynomials as numerical functions, to draw their real zeros."""

from collections.abc import Sequence

import numpy as np
import sympy as sp

from ...core.types import Array


class NumericPolynomial:
    """A polynomial that is evaluated on arrays term by term, without generating code."""

    def __init__(self, polynomial: sp.Expr, variables: Sequence[sp.Symbol]) -> None:
        terms = sp.Poly(polynomial, *variables).terms()
        self._terms = [(float(coefficient), powers) for powers, coefficient in terms]

    def __call__(self, *values: Array | float) -> Array:
        """Evaluate at `values`, one for each variable, with broadcasting."""
        total = np.zeros(np.broadcast_shapes(*map(np.shape, values)))
        for term, powers in self._terms:
            for value, power in zip(values[::-1], powers[::-1], strict=True):
                term = term * value**power if power else term
            total += term
        return total


class PlaneSystem:
    """Equations in the first two variables; the other variables are coefficients."""

    def __init__(self, polynomials: Sequence[sp.Expr], variables: Sequence[sp.Symbol]) -> None:
        x, y = variables[:2]
        parts = [*polynomials, *(f.diff(variable) for variable in (x, y) for f in polynomials)]
        terms = [sp.Poly(part, *variables).as_dict() for part in parts]
        powers = sorted(set().union(*terms))
        self._powers = np.reshape(powers, (-1, len(variables))).T
        self._size = self._powers[:2].max() + 1
        self._weights = np.array(
            [[part.get(exponents, 0) for exponents in powers] for part in terms], float
        )

    def _evaluate(self, z: Array, weights: Array) -> Array:
        """Return the values and both partial derivatives, with the shape (3, equations, points)."""
        x, y = np.vander(z.real, self._size, True), np.vander(z.imag, self._size, True)
        return (weights @ (x.T[self._powers[0]] * y.T[self._powers[1]])).reshape(3, -1, len(z))

    def find_isolated_zeros(
        self, coefficients: Sequence[float], half_width: float, grid_size: int = 9
    ) -> Array:
        """Return the real solutions in a square as x + iy, by Gauss–Newton from a grid.

        The accuracy suits plots. The result is empty if so many are found that they form a curve.
        """
        axis = np.linspace(-half_width, half_width, grid_size) * 0.93 + 0.011
        z = (axis + 1j * axis[:, None]).ravel()
        weights = self._weights * np.prod(np.array(coefficients) ** self._powers[2:].T, axis=1)
        for _ in range(16):
            values = self._evaluate(z, weights)
            (gx, xx, xy), (gy, _, yy) = np.einsum("iep,jep->ijp", values[1:], values)
            damping = 1e-12 * (xx + yy) + 1e-30
            xx, yy = xx + damping, yy + damping
            step = ((yy * gx - xy * gy) + 1j * (xx * gy - xy * gx)) / (xx * yy - xy**2)
            z = z - step / np.maximum(np.abs(step) / (half_width / 4), 1)
            if np.abs(step).max() < 1e-9:
                break
        f, fx, fy = self._evaluate(z, weights)
        is_solution = np.abs(f).max(0) < 1e-7 * np.hypot(fx, fy).max(0) + 1e-12
        z = z[is_solution & (np.maximum(abs(z.real), abs(z.imag)) <= half_width)]
        z = z[~np.tril(np.abs(z[:, None] - z) < 5e-3, -1).any(axis=1)]
        return z if len(z) < grid_size**2 / 3 else z[:0]
