"""Moves as binomials, and the toric ideals that they generate."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import sympy as sp

from ...core.types import Array
from ...core.validation import as_finite
from ..lattices.lattice import as_integer_matrix
from ..lattices.markov import MAX_MOVES, SECONDS, markov_basis
from .ideal import Ideal, as_expression
from .parsing import as_symbols


def _variables(variables: Any, count: int) -> Sequence[Any]:
    symbols = sp.symbols(f"p1:{count + 1}") if variables is None else as_symbols(variables)
    if len(symbols) != count:
        raise ValueError(f"Expected {count} variables, one for each cell, not {len(symbols)}.")
    return symbols


def _binomial(entries: list[int], symbols: Sequence[Any]) -> Any:
    powers = list(zip(symbols, entries, strict=True))
    plus, minus = (sp.Mul(*(p ** (s * e) for p, e in powers if s * e > 0)) for s in (1, -1))
    return plus - minus


def binomial(move: Any, variables: Any = None) -> Any:
    """p^(m⁺) − p^(m⁻), in p1, p2, … by default.

    >>> binomial([1, -2, 1])
    p1*p3 - p2**2
    """
    (entries,) = as_integer_matrix([as_finite(move, "The entries of a move").ravel()]).tolist()
    return _binomial(entries, _variables(variables, len(entries)))


def move(binomial: Any, variables: Any) -> Array:
    """The exponents of a binomial's positive term, less those of its negative term."""
    symbols = as_symbols(variables)
    terms = sp.ring(symbols, sp.QQ)[0].from_expr(as_expression(binomial, symbols)).terms()
    if len(terms) != 2 or terms[0][1] != -terms[1][1]:
        raise ValueError(f"{binomial} is not the difference of two monomials.")
    (minus, _), (plus, _) = sorted(terms, key=lambda term: term[1])
    return np.subtract(plus, minus)


def build_binomial_ideal(moves: Array, variables: Any = None) -> Ideal:
    ideal = Ideal([], _variables(variables, moves.shape[1]))
    # Checking and expanding thousands of generators would take longer than finding them.
    ideal.generators = tuple(_binomial(each, ideal.variables) for each in moves.tolist())
    return ideal


def toric_ideal(
    matrix: Any,
    variables: Any = None,
    *,
    seconds: float | None = SECONDS,
    max_moves: int = MAX_MOVES,
) -> Ideal:
    """The equations of pⱼ = ∏ᵢ tᵢ^Aᵢⱼ, minimally generated; the limits are for `markov_basis`."""
    return build_binomial_ideal(
        markov_basis(matrix, seconds=seconds, max_moves=max_moves), variables
    )
