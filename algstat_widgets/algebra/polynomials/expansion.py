"""Sparse arithmetic on rational functions, within limits on size and work.

sympy's rings store every exponent of every term, which makes a long sum quadratic.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

import sympy as sp

from ...core.errors import TooLarge

MAX_DEGREE = 200
MAX_TERMS = 20_000
MAX_DIGITS = 2_000
MAX_VARIABLES = 5_000
MAX_OPERATIONS = 2_000_000
_MAX_BITS = (10**MAX_DIGITS).bit_length()

# A monomial is an int: byte 0 is its degree, and byte i + 1 the exponent of variable i.
# So the product of two monomials is their sum.
type Polynomial = dict[int, int | Fraction]
type Quotient = tuple[Polynomial, Polynomial]

ONE: Polynomial = {0: 1}


def require_within_limits(condition: bool) -> None:
    """Raise `TooLarge` with a list of the limits unless `condition` holds."""
    if not condition:
        raise TooLarge(
            f"The polynomial is too large: the limits are degree {MAX_DEGREE}, "
            f"{MAX_TERMS:,} terms, {MAX_VARIABLES:,} variables, numbers of {MAX_DIGITS:,} digits "
            f"and {MAX_OPERATIONS:,} operations to expand it."
        )


def _count_bits(coefficients: Iterable[int | Fraction]) -> int:
    return max((max(abs(c.numerator), c.denominator) for c in coefficients), default=0).bit_length()


def _get_degree(polynomial: Polynomial) -> int:
    return max((monomial & 255 for monomial in polynomial), default=0)


def _encode_variable(index: int) -> int:
    return 1 + (256 << 8 * index)


def _iterate_powers(monomial: int) -> Iterator[tuple[int, int]]:
    """Yield the index and the exponent of each variable in `monomial`."""
    while byte_index := max(monomial.bit_length() - 1, 0) // 8:
        exponent = monomial >> 8 * byte_index
        monomial -= exponent << 8 * byte_index
        yield byte_index - 1, exponent


def get_constant(value: Quotient) -> int | Fraction | None:
    """Return `value` as a number, or None if it has a variable."""
    return value[0].get(0, 0) if value[1] == ONE and not any(value[0]) else None


class Expander:
    """Operations on quotients in lowest terms, whose denominator is `ONE` or not constant."""

    def __init__(self, symbols: Sequence[sp.Symbol]) -> None:
        require_within_limits(len(symbols) <= MAX_VARIABLES)
        self.symbols, self.operation_count = symbols, 0

    def make_variable(self, index: int) -> Quotient:
        """Return the variable `symbols[index]` as a quotient."""
        return {_encode_variable(index): 1}, ONE

    def _count_operations(self, count: int, bit_count: int = 0) -> None:
        self.operation_count += count * (1 + bit_count // 256 + len(self.symbols) // 256)
        require_within_limits(self.operation_count <= MAX_OPERATIONS)

    def _add_terms(self, total: Polynomial, terms: Polynomial) -> None:
        self._count_operations(len(terms))
        for monomial, coefficient in terms.items():
            total[monomial] = coefficient = total.get(monomial, 0) + coefficient
            if not coefficient:
                del total[monomial]
        bit_count = _count_bits(total.get(monomial, 0) for monomial in terms)
        require_within_limits(len(total) <= MAX_TERMS and bit_count <= _MAX_BITS)

    def _multiply_terms(self, left: Polynomial, right: Polynomial) -> Polynomial:
        if ONE in (left, right):
            return right if left == ONE else left
        require_within_limits(_get_degree(left) + _get_degree(right) <= MAX_DEGREE)
        self._count_operations(
            len(left) * len(right), _count_bits([*left.values(), *right.values()])
        )
        shorter, longer = sorted((left, right), key=len)
        product: Polynomial = {}
        for monomial, coefficient in shorter.items():
            self._add_terms(product, {monomial + m: coefficient * c for m, c in longer.items()})
        return product

    def _cancel_gcd(self, value: Quotient) -> Quotient:
        powers = {monomial: dict(_iterate_powers(monomial)) for monomial in value[0] | value[1]}
        indices = sorted(set().union(*powers.values()))
        self._count_operations(len(powers) * 20 * len(indices))
        dense = {m: tuple(powers[m].get(index, 0) for index in indices) for m in powers}
        ring = sp.ring([self.symbols[index] for index in indices], sp.QQ)[0]
        numerator_terms, denominator_terms = (
            ring({dense[m]: sp.QQ(*c.as_integer_ratio()) for m, c in part.items()})
            for part in value
        )
        units = [_encode_variable(index) for index in indices]
        parts: list[Polynomial] = [
            {int(math.sumprod(units, exponents)): int(c) for exponents, c in part.items()}
            for part in numerator_terms.cancel(denominator_terms)
        ]
        return parts[0], parts[1]

    def _cancel(self, numerator: Polynomial, denominator: Polynomial) -> Quotient:
        if any(denominator):
            numerator, denominator = self._cancel_gcd((numerator, denominator))
        if denominator == ONE or any(denominator):
            return numerator, denominator
        return self._multiply_terms(numerator, {0: 1 / Fraction(denominator[0])}), ONE

    def add(self, values: Iterable[Quotient]) -> Quotient:
        """Return the sum of `values`."""
        total: Polynomial = {}
        denominator = ONE
        for numerator_terms, denominator_terms in values:
            if denominator_terms != denominator:
                total = dict(self._multiply_terms(total, denominator_terms))
                self._add_terms(total, self._multiply_terms(numerator_terms, denominator))
                total, denominator = self._cancel(
                    total, self._multiply_terms(denominator, denominator_terms)
                )
                total = dict(total)  # it may be shared, and is updated in place
            else:
                self._add_terms(total, numerator_terms)
        return self._cancel(total, denominator)

    def multiply(self, left: Quotient, right: Quotient) -> Quotient:
        """Return the product of `left` and `right`."""
        return self._cancel(*map(self._multiply_terms, left, right, strict=True))

    def invert(self, value: Quotient) -> Quotient:
        """Return the reciprocal of `value`, which must not be zero."""
        if not value[0]:
            raise ValueError("The polynomial divides by zero.")
        return self._cancel(value[1], value[0])

    def raise_to_power(self, value: Quotient, exponent: int) -> Quotient:
        """Return `value` to the power `exponent`, which may be negative."""
        numerator, denominator = self.invert(value) if exponent < 0 else value
        return self._raise_terms(numerator, abs(exponent)), self._raise_terms(
            denominator, abs(exponent)
        )

    def _raise_terms(self, base: Polynomial, exponent: int) -> Polynomial:
        require_within_limits(_get_degree(base) * exponent <= MAX_DEGREE)
        require_within_limits((_count_bits(base.values()) - 1) * exponent <= _MAX_BITS)
        if len(base) <= 1 and exponent:
            return {monomial * exponent: c**exponent for monomial, c in base.items()}
        power = ONE
        for _ in range(exponent):
            power = self._multiply_terms(power, base)
        return power

    def convert_to_sympy(self, polynomial: Polynomial) -> sp.Expr:
        """Return `polynomial` as a sympy expression in `symbols`."""
        terms = []
        for monomial, coefficient in polynomial.items():
            powers = (self.symbols[i] ** exponent for i, exponent in _iterate_powers(monomial))
            terms.append(
                sp.Mul(sp.Rational(coefficient.numerator, coefficient.denominator), *powers)
            )
        return sp.Add(*terms)
