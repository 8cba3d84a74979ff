"""Ideals of polynomials with rational coefficients."""

import re
from functools import cache, cached_property

import sympy as sp

from ...core.formatting import format_overflow_note, format_unknown_name_error
from .expressions import (
    PolynomialLike,
    PolynomialsLike,
    as_expression,
    as_expressions,
    collect_symbols,
    get_symbol_key,
)
from .groebner import DEFAULT_SECONDS, compute_groebner_basis
from .parsing import VariablesLike, as_symbols

_MAX_DISPLAYED_GENERATORS = 12


def _compute_min_hitting_set_size(supports: frozenset[frozenset[int]]) -> int:
    @cache
    def count_variables(remaining: frozenset[frozenset[int]]) -> int:
        if not remaining:
            return 0
        return 1 + min(
            count_variables(frozenset(support for support in remaining if variable not in support))
            for variable in min(remaining, key=len)
        )

    return count_variables(supports)


class Ideal:
    """An ideal of polynomials with rational coefficients.

    `f in ideal`, `==` and `<=` test membership, equality and inclusion with a Gröbner basis, and
    `+` gives the sum of two ideals.

    Parameters
    ----------
    generators : str, sympy.Expr or iterable of these
        The generating polynomials. In text, commas or semicolons separate them.
    variables : str or iterable of names or symbols, optional
        The variables of the ring, largest first. By default, those of `generators` by name.
    seconds : float or None
        The time limit for each Gröbner basis. Past it, a ValueError suggests a remedy.

    Attributes
    ----------
    generators : tuple of sympy.Expr
        The nonzero generators, expanded.
    variables : tuple of sympy.Symbol
        The variables of the ring.

    Examples
    --------
    >>> cubic = Ideal("y - x^2, z - x^3")
    >>> "y^3 - z^2" in cubic, cubic.dimension, cubic.eliminate("x")
    (True, 1, Ideal('y^3 - z^2', 'y z'))
    """

    def __init__(
        self,
        generators: PolynomialsLike,
        variables: VariablesLike | None = None,
        *,
        seconds: float | None = DEFAULT_SECONDS,
    ) -> None:
        symbols = None if variables is None else as_symbols(variables)
        polynomials = [sp.expand(polynomial) for polynomial in as_expressions(generators, symbols)]
        self.generators = tuple(polynomial for polynomial in polynomials if polynomial != 0)
        self.variables = collect_symbols(polynomials) if symbols is None else symbols
        self.seconds = seconds

    def groebner_basis(self, order: str = "grevlex") -> tuple[sp.Expr, ...]:
        """Compute the reduced Gröbner basis.

        Parameters
        ----------
        order : {"grevlex", "grlex", "lex"}
            The monomial order, in which the first variable is the largest.

        Returns
        -------
        tuple of sympy.Expr
            The basis, with denominators cleared.
        """
        if order == "grevlex":
            return self._basis
        return tuple(
            compute_groebner_basis(self.generators, self.variables, order, 0, self.seconds)
        )

    @cached_property
    def _basis(self) -> tuple[sp.Expr, ...]:
        return tuple(compute_groebner_basis(self.generators, self.variables, seconds=self.seconds))

    def reduce(self, polynomial: PolynomialLike) -> sp.Expr:
        """Compute the normal form of a polynomial modulo the ideal.

        Parameters
        ----------
        polynomial : str or sympy.Expr
            The dividend, which may contain further variables.

        Returns
        -------
        sympy.Expr
            The remainder on division by the grevlex Gröbner basis: zero exactly for members.
        """
        value = as_expression(polynomial, self.variables, is_open=True)
        extra_variables = [
            symbol for symbol in collect_symbols([value]) if symbol not in self.variables
        ]
        ring = sp.ring([*self.variables, *extra_variables], sp.QQ, "grevlex")[0]
        return ring.from_expr(value).rem([*map(ring.from_expr, self._basis)]).as_expr()

    def __contains__(self, polynomial: PolynomialLike) -> bool:
        return bool(self.reduce(polynomial) == 0)

    def __le__(self, other: Ideal) -> bool:
        signed_generators = {*other.generators, *(-generator for generator in other.generators)}
        return all(
            generator in signed_generators or generator in other for generator in self.generators
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ideal) and self <= other and other <= self

    def __add__(self, other: Ideal) -> Ideal:
        variables: dict[str | sp.Dummy, sp.Symbol] = {}
        for symbol in (*self.variables, *other.variables):
            variables.setdefault(get_symbol_key(symbol), symbol)
        return Ideal(
            [*self.generators, *other.generators], variables.values(), seconds=self.seconds
        )

    def eliminate(self, variables: VariablesLike) -> Ideal:
        """Compute an elimination ideal.

        Parameters
        ----------
        variables : str or iterable of names or symbols
            The variables to eliminate.

        Returns
        -------
        Ideal
            The members without `variables`. They define the Zariski closure of the projection of
            the variety.
        """
        by_name = {item.name: item for item in self.variables}
        for symbol in as_symbols(variables):
            if symbol.name not in by_name:
                raise ValueError(format_unknown_name_error("variable", symbol.name, by_name))
        eliminated = [by_name[symbol.name] for symbol in as_symbols(variables)]
        remaining = [item for item in self.variables if item not in eliminated]
        basis = compute_groebner_basis(
            self.generators, [*eliminated, *remaining], "grevlex", len(eliminated), self.seconds
        )
        return Ideal(
            [item for item in basis if not item.has(*eliminated)], remaining, seconds=self.seconds
        )

    def saturate(self, polynomial: PolynomialLike) -> Ideal:
        """Compute the saturation I : f^∞.

        Parameters
        ----------
        polynomial : str or sympy.Expr
            The polynomial f.

        Returns
        -------
        Ideal
            The ideal without the components on which f vanishes.
        """
        inverse = sp.Dummy("_inverse")
        unit = 1 - inverse * as_expression(polynomial, self.variables)
        return (self + Ideal([unit], [*self.variables, inverse])).eliminate([inverse])

    @property
    def dimension(self) -> int:
        """The dimension of the complex variety, or −1 if it is empty."""
        if any(generator.is_number for generator in self._basis):
            return -1
        leading_monomials = (
            sp.Poly(generator, *self.variables).monoms("grevlex")[0] for generator in self._basis
        )
        supports = frozenset(
            frozenset(i for i, e in enumerate(lead) if e) for lead in leading_monomials
        )
        return len(self.variables) - _compute_min_hitting_set_size(supports)

    def macaulay2(self) -> str:
        """Export the ideal as Macaulay2 input.

        Returns
        -------
        str
            Code that defines the ring R and the ideal I.
        """
        names = [item.name for item in self.variables]
        has_valid_names = all(re.fullmatch(r"[a-z]\d*|[a-z]+\d+", name) for name in names)
        renamed = names if has_valid_names else [f"x{index}" for index in range(1, len(names) + 1)]
        substitution = dict(zip(self.variables, map(sp.Symbol, renamed), strict=True))
        lines = [_format_polynomial(item.xreplace(substitution)) for item in self.generators]
        comment = (
            ""
            if has_valid_names
            else f"-- {', '.join(renamed)} stand for {', '.join(map(ascii, names))}\n"
        )
        return f"{comment}R = QQ[{', '.join(renamed)}];\nI = ideal({', '.join(lines) or '0_R'})"

    def __repr__(self) -> str:
        shown = [
            _format_polynomial(generator)
            for generator in self.generators[:_MAX_DISPLAYED_GENERATORS]
        ]
        text = ", ".join(shown + format_overflow_note(len(self.generators), len(shown)))
        return f"Ideal({text!r}, {' '.join(map(str, self.variables))!r})"

    def _repr_latex_(self) -> str:
        shown = [
            sp.latex(generator) for generator in self.generators[:_MAX_DISPLAYED_GENERATORS]
        ] or ["0"]
        if len(self.generators) > _MAX_DISPLAYED_GENERATORS:
            shown.append(
                rf"\ldots\text{{ and {len(self.generators) - _MAX_DISPLAYED_GENERATORS} more}}"
            )
        rows = [r",\;\; ".join(shown[start : start + 3]) for start in range(0, len(shown), 3)]
        body = r",\\ ".join(rows)
        return rf"$\left\langle \begin{{array}}{{l}} {body} \end{{array}} \right\rangle$"


def _format_polynomial(polynomial: sp.Expr) -> str:
    return str(polynomial).replace("**", "^")
