"""Convert text, numbers and sympy objects to validated sympy expressions."""

import re
from collections.abc import Iterable, Sequence

import sympy as sp

from ...core.formatting import format_unknown_name_error
from .parsing import parse_expression
from .tokens import split_polynomials

type PolynomialLike = str | float | sp.Expr | sp.Poly | sp.Equality
type PolynomialsLike = PolynomialLike | Iterable[PolynomialLike]


def get_symbol_key(symbol: sp.Symbol) -> str | sp.Dummy:
    """Return the name of `symbol`, ignoring its assumptions; a dummy is its own key."""
    return symbol if symbol.is_Dummy else symbol.name


def _unify_symbols(expression: sp.Expr, known: dict[str | sp.Dummy, sp.Symbol]) -> sp.Expr:
    """Replace each symbol by the `known` one of its name, and add new symbols to `known`."""
    symbols = sorted(expression.free_symbols, key=sp.default_sort_key)
    pairs = ((symbol, known.setdefault(get_symbol_key(symbol), symbol)) for symbol in symbols)
    return expression.xreplace({old: new for old, new in pairs if old != new})


def as_expression(
    value: PolynomialLike,
    variables: Sequence[sp.Symbol] | None,
    rational: bool = False,
    is_open: bool = False,
) -> sp.Expr:
    """Convert `value` to a polynomial or, if `rational`, a rational function.

    Other variables than `variables` are allowed if `is_open`, or if `variables` is None.
    """
    is_open, variables = is_open or variables is None, variables or ()
    if isinstance(value, str):
        return parse_expression(value, variables, rational, is_open)
    try:
        value = sp.sympify(value, strict=True)
    except sp.SympifyError:
        raise ValueError(f"Expected a polynomial, not {value!r}.") from None
    if not isinstance(value, sp.Expr | sp.Poly | sp.Equality):
        raise ValueError(f"Expected a polynomial, not {value!r}.")
    value = value.lhs - value.rhs if value.is_Equality else value.as_expr()
    value = value.xreplace({number: sp.Rational(str(number)) for number in value.atoms(sp.Float)})
    value = _unify_symbols(value, {get_symbol_key(symbol): symbol for symbol in variables})
    if not is_open and (undeclared := value.free_symbols - set(variables)):
        raise ValueError(
            format_unknown_name_error("variable", min(map(str, undeclared)), variables)
        )
    try:
        (sp.field if rational else sp.ring)(
            collect_symbols([value]) if is_open else variables, sp.QQ
        )[0].from_expr(value)
    except ValueError:
        raise ValueError(f"{value} is not a polynomial with rational coefficients.") from None
    return value


def as_expressions(
    values: PolynomialsLike, variables: Sequence[sp.Symbol] | None, rational: bool = False
) -> list[sp.Expr]:
    """Apply `as_expression` to one or many values, with one symbol for each name."""
    items = as_polynomial_list(values)
    if variables is not None:
        return [as_expression(item, variables, rational) for item in items]
    known: dict[str | sp.Dummy, sp.Symbol] = {}
    expressions = {  # sympy's objects come first, so that the user's own symbols are kept
        index: _unify_symbols(as_expression(item, None, rational), known)
        for index, item in enumerate(items)
        if not isinstance(item, str)
    }
    symbols = list(known.values())
    return [
        as_expression(item, symbols, rational, is_open=True)
        if isinstance(item, str)
        else expressions[index]
        for index, item in enumerate(items)
    ]


def collect_symbols(expressions: Iterable[sp.Expr]) -> tuple[sp.Symbol, ...]:
    """Return the symbols of `expressions` in natural order, with p2 before p10."""

    def get_natural_sort_key(symbol: sp.Symbol) -> list[int | str]:
        parts = re.split(r"(\d+)", symbol.name)
        return [int(part) if part.isdecimal() else part for part in parts]

    return tuple(
        sorted(
            set().union(*(expression.free_symbols for expression in expressions)),
            key=get_natural_sort_key,
        )
    )


def as_polynomial_list(values: PolynomialsLike) -> list[PolynomialLike]:
    """Return one value or many as a list; text is split at commas and semicolons."""
    if isinstance(values, str):
        return [*split_polynomials(values)]
    return list(values) if isinstance(values, Iterable | sp.MatrixBase) else [values]
