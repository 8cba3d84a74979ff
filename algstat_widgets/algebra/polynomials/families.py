"""Families of equations and parametrizations with coefficients a, b and c, for plotting."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import sympy as sp

from ...core.errors import TooLarge
from ...core.formatting import format_superscript
from ...core.types import Array
from .expressions import as_expression, as_polynomial_list
from .ideal import Ideal
from .implicitization import implicitize
from .real_zeros import NumericPolynomial, PlaneSystem

COORDINATES, PARAMETERS, COEFFICIENTS = (sp.symbols(names) for names in ("x y z", "t s", "a b c"))
MAX_EQUATIONS, MAX_DEGREE, MAX_TERMS = 4, 20, 150
_TIMEOUT_SECONDS = 4


def format_expression(expression: sp.Expr) -> str:
    """Format a polynomial or rational function in Unicode.

    >>> format_expression(sp.sympify("x**2*y - 3*a"))
    'x²y − 3a'
    """

    def get_degree(term: sp.Expr) -> int:
        return sp.total_degree(term, *COORDINATES, *PARAMETERS) if term.is_polynomial() else 0

    terms = sorted(expression.as_ordered_terms(), key=get_degree, reverse=True)
    text = " + ".join(map(str, terms)).replace("+ -", "- ")
    formatted, *powers = text.split("**")
    for part in powers:
        digits = len(part) - len(part.lstrip("0123456789"))
        formatted += format_superscript(part[:digits]) + part[digits:]
    return formatted.replace("*", "").replace("-", "−")


def _normalize_sign(polynomial: sp.Expr) -> sp.Expr:
    return -polynomial if format_expression(polynomial).startswith("−") else polynomial


def _parse_plottable(
    text: str, variables: Sequence[sp.Symbol], rational: bool = False
) -> list[sp.Expr]:
    expressions = [
        as_expression(part, [*variables, *COEFFICIENTS], rational)
        for part in as_polynomial_list(text)
    ]
    for part in (part for expression in expressions for part in expression.as_numer_denom()):
        polynomial = sp.Poly(part, *variables, *COEFFICIENTS)
        if polynomial.total_degree() > MAX_DEGREE or len(polynomial.terms()) > MAX_TERMS:
            raise TooLarge(f"Pictures are drawn up to degree {MAX_DEGREE} and {MAX_TERMS} terms.")
        if max(map(abs, polynomial.coeffs())) > 10**30:
            raise TooLarge("Pictures are drawn for coefficients of up to 30 digits.")
    return expressions


class Equations:
    """Polynomials in x, y and perhaps z, whose coefficients may hold a, b and c."""

    def __init__(self, polynomials: list[sp.Expr], in_space: bool = False) -> None:
        self.polynomials = [_normalize_sign(sp.expand(f)) for f in polynomials]
        self.texts = [f"{format_expression(f)} = 0" for f in self.polynomials]
        self.in_space = in_space or any(f.has(COORDINATES[2]) for f in polynomials)
        self.has_a_or_b = any(f.has(*COEFFICIENTS[:2]) for f in polynomials)
        variables = [*COORDINATES[: 2 + self.in_space], *COEFFICIENTS]
        # A repeated factor does not change sign across its zeros, and would be invisible.
        square_free = [sp.sqf_part(f, *variables) for f in polynomials]
        self.functions = [NumericPolynomial(f, variables) for f in square_free]
        self._plane_system = None
        if not self.in_space and square_free:
            singular = [square_free[0], *(square_free[0].diff(f) for f in COORDINATES[:2])]
            common_factor = sp.gcd_list(square_free)  # a common curve has no isolated points
            cofactors = [sp.cancel(f / common_factor) for f in square_free]
            self._plane_system = PlaneSystem(cofactors if square_free[1:] else singular, variables)

    def find_special_points(self, coefficients: tuple[float, ...], half_width: float) -> Array:
        """Return the singular points of one plane curve, or the common points of several."""
        if self._plane_system is None:
            return np.zeros(0, complex)
        return self._plane_system.find_isolated_zeros(coefficients, half_width)

    def build_ideal(self, coefficients: tuple[float, ...]) -> Ideal:
        """Return the ideal at the given values of a, b and c."""
        values = dict(
            zip(COEFFICIENTS, (sp.Rational(f"{c:.10g}") for c in coefficients), strict=True)
        )
        generators = [polynomial.xreplace(values) for polynomial in self.polynomials]
        return Ideal(generators, COORDINATES[: 2 + self.in_space])


@lru_cache(maxsize=16)
def parse_equations(text: str) -> Equations:
    """Parse equations in x, y and z, separated by semicolons."""
    polynomials = _parse_plottable(text, COORDINATES)
    if not 1 <= len(polynomials) <= MAX_EQUATIONS:
        raise ValueError(f"Type 1 to {MAX_EQUATIONS} equations, with semicolons between them.")
    for polynomial in polynomials:
        if not polynomial.has(*COORDINATES):
            raise ValueError(
                f"The equation {format_expression(polynomial)} = 0 has no x, y or z in it."
            )
    return Equations(polynomials)


@dataclass(frozen=True)
class Parametrization:
    """Two or three rational functions of t and perhaps s, with the equations of their image."""

    functions: list[sp.Expr]
    equations: Equations
    fractions: list[list[NumericPolynomial]]

    def __call__(
        self, t: Array | float, s: Array | float, coefficients: tuple[float, ...]
    ) -> Array:
        """Return points with coordinates on the last axis, infinite or NaN at a pole."""
        values = t, s, *coefficients
        with np.errstate(all="ignore"):
            return np.stack(
                [
                    numerator(*values) / denominator(*values)
                    for numerator, denominator in self.fractions
                ],
                axis=-1,
            )


@lru_cache(maxsize=16)
def parse_parametrization(text: str) -> Parametrization:
    """Parse two or three functions of t and s, and implicitize them."""
    functions = _parse_plottable(text, PARAMETERS, rational=True)
    if len(functions) not in (2, 3):
        raise ValueError("Type x; y as functions of t, or x; y; z as functions of t and s.")
    used_coefficients = [
        item for item in COEFFICIENTS if any(function.has(item) for function in functions)
    ]
    coordinates = [*COORDINATES[: len(functions)], *used_coefficients]
    try:
        ideal = implicitize([*functions, *used_coefficients], coordinates, seconds=_TIMEOUT_SECONDS)
    except TooLarge:
        raise TooLarge(
            f"The implicit equation takes more than {_TIMEOUT_SECONDS} seconds. Lower the degree, "
            "or put numbers in place of a, b and c."
        ) from None
    variables = [*PARAMETERS, *COEFFICIENTS]
    fractions = [
        [NumericPolynomial(p, variables) for p in item.as_numer_denom()] for item in functions
    ]
    generators = sorted(ideal.generators, key=sp.count_ops)
    return Parametrization(functions, Equations(generators, len(functions) == 3), fractions)
