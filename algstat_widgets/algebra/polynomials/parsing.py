"""Parse polynomials from text, which is never evaluated as Python."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

import sympy as sp

from ...core.errors import TooLarge
from ...core.formatting import truncate_text
from .expansion import MAX_DIGITS, ONE, Expander, Quotient, get_constant, require_within_limits
from .tokens import Token, normalize_name, tokenize_polynomial

MAX_LENGTH = 500_000
MAX_NESTING = 100
_MINUS_ONE: Quotient = {0: -1}, ONE

type VariablesLike = str | sp.Symbol | Iterable[str | sp.Symbol]


def as_symbols(variables: VariablesLike) -> tuple[sp.Symbol, ...]:
    """Convert text such as "x y z", names or symbols to distinct symbols."""
    names = variables.replace(",", " ").split() if isinstance(variables, str) else variables
    names = [names] if isinstance(names, sp.Symbol) else names
    if not isinstance(names, Iterable):
        raise ValueError(f"variables must be names such as 'x y z', got {variables!r}.")
    names = list(names)
    for name in (name for name in names if not isinstance(name, str | sp.Symbol)):
        raise ValueError(f"Each variable must be a name or a symbol, got {name!r}.")
    symbols = tuple(name if isinstance(name, sp.Symbol) else sp.Symbol(name) for name in names)
    if len({symbol.name for symbol in symbols}) < len(symbols):
        raise ValueError(f"variables must be distinct, got {symbols}.")
    return symbols


def _parse_number(text: str) -> Quotient:
    mantissa, _, exponent = text.lower().partition("e")
    require_within_limits(len(text) <= MAX_DIGITS)
    require_within_limits(len(mantissa) + abs(int(exponent or 0)) <= MAX_DIGITS)
    value = int(text) if text.isdecimal() else Fraction(text)
    return {0: value} if value else {}, ONE


class _Parser:
    """Recursive descent, which expands each subexpression as it is read."""

    def __init__(self, tokens: list[Token], symbols: dict[str, sp.Symbol], rational: bool) -> None:
        names = sorted({token.text for token in tokens if token.kind == "name"})
        self.expander = Expander([symbols.get(name) or sp.Symbol(name) for name in names])
        self.indices = {name: index for index, name in enumerate(names)}
        self.stack = [Token("end", ""), *reversed(tokens)]
        self.rational, self.depth = rational, 0

    def accept_operator(self, *operators: str) -> str | None:
        return self.stack.pop().text if self.stack[-1].text in operators else None

    def make_error(self, expected: str) -> ValueError:
        text = self.stack[-1].text
        actual = repr(truncate_text(text, 40)) if text else "the end"
        hint = " Write decimals with a point." if text == "," else ""
        return ValueError(
            f"Cannot read the polynomial: expected {expected}, but found {actual}.{hint}"
        )

    def parse_equation(self) -> Quotient:
        value = self.parse_sum()
        if self.accept_operator("="):
            value = self.expander.add([value, self.expander.multiply(_MINUS_ONE, self.parse_sum())])
        if self.stack[-1].kind != "end":
            raise self.make_error("+, − or *")
        return value

    def parse_sum(self) -> Quotient:
        def iterate_terms() -> Iterator[Quotient]:
            yield self.parse_product()
            while self.stack[-1].text in ("+", "-"):
                yield self.parse_product()

        return self.expander.add(iterate_terms())

    def has_implicit_factor(self) -> bool:
        return self.stack[-1].kind == "name" or self.stack[-1].text == "("

    def parse_product(self) -> Quotient:
        value = self.parse_power()
        while (operator := self.accept_operator("*", "/")) or self.has_implicit_factor():
            factor = self.parse_power()
            if operator == "/":
                factor = self.expander.invert(factor)
            if operator == "/" and self.has_implicit_factor():
                # A coefficient is clear if a space follows it, or if 1/(2x) is not allowed.
                is_coefficient = None not in (get_constant(value), get_constant(factor))
                if not is_coefficient or (self.rational and not self.stack[-1].follows_space):
                    raise ValueError(
                        f"It is ambiguous whether {truncate_text(self.stack[-1].text, 40)!r} "
                        "belongs to the denominator. Write a/(b*c) or a/b*c."
                    )
            value = self.expander.multiply(value, factor)
        return value

    def parse_sign(self) -> int:
        sign = 1
        while operator := self.accept_operator("+", "-"):
            sign *= -1 if operator == "-" else 1
        return sign

    def parse_power(self) -> Quotient:
        sign, value = self.parse_sign(), self.parse_atom()
        if self.accept_operator("^"):
            exponent_sign, exponent = self.parse_sign(), get_constant(self.parse_atom())
            if exponent is None or exponent.denominator != 1:
                actual = "a variable" if exponent is None else truncate_text(str(exponent), 40)
                raise ValueError(f"An exponent must be an integer, got {actual}.")
            value = self.expander.raise_to_power(value, exponent_sign * int(exponent))
        return value if sign == 1 else self.expander.multiply(_MINUS_ONE, value)

    def parse_atom(self) -> Quotient:
        if self.stack[-1].kind == "name":
            return self.expander.make_variable(self.indices[self.stack.pop().text])
        if self.stack[-1].kind == "number":
            return _parse_number(self.stack.pop().text)
        if not self.accept_operator("("):
            raise self.make_error("a number, a variable or (")
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise TooLarge(f"The brackets are nested more than {MAX_NESTING} deep.")
        value = self.parse_sum()
        self.depth -= 1
        if not self.accept_operator(")"):
            raise self.make_error(")")
        return value


def parse_expression(
    text: str, variables: Iterable[sp.Symbol], rational: bool, is_open: bool
) -> sp.Expr:
    """Parse `text` in `variables`, and also in new variables if `is_open`."""
    if len(text) > MAX_LENGTH:
        raise TooLarge(f"The polynomial is longer than the limit of {MAX_LENGTH:,} characters.")
    symbols = {normalize_name(symbol.name): symbol for symbol in variables}
    parser = _Parser(tokenize_polynomial(text, symbols, is_open), symbols, rational)
    numerator, denominator = map(parser.expander.convert_to_sympy, parser.parse_equation())
    if denominator != 1 and not rational:
        raise ValueError(
            f"This is not a polynomial: it divides by {truncate_text(str(denominator), 80)}."
        )
    return numerator if denominator == 1 else numerator / denominator


def parse_polynomial(
    text: str, variables: VariablesLike | None = None, *, rational: bool = False
) -> sp.Expr:
    """Parse a polynomial from text; `f = g` means f − g, and decimals are exact.

    Parameters
    ----------
    text : str
        The polynomial, with `^`, `**` or superscripts for powers. `*` is optional.
    variables : str or iterable of names or symbols, optional
        If given, no other name is allowed and `xy` means x·y.
    rational : bool
        Whether quotients of polynomials are allowed.

    Returns
    -------
    sympy.Expr
        The expanded polynomial, or a quotient in lowest terms.

    Raises
    ------
    ValueError
        If `text` is not a polynomial, has two plausible readings, or exceeds a limit.

    Examples
    --------
    >>> parse_polynomial("p₁² = 4p₀p₂")
    -4*p0*p2 + p1**2
    """
    if not isinstance(text, str):
        raise ValueError(f"Expected the text of a polynomial, not {text!r}.")
    symbols = () if variables is None else as_symbols(variables)
    return parse_expression(text, symbols, rational, is_open=variables is None)
