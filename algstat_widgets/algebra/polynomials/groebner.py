"""Gröbner bases from sympy, under a deadline."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

import sympy as sp
from sympy.polys import groebnertools
from sympy.polys.orderings import MonomialOrder, grevlex, grlex, lex
from sympy.polys.rings import PolyRing

from ...core.progress import ProgressMonitor
from ...core.validation import as_choice

DEFAULT_SECONDS = 60.0
_ORDERS = {"grevlex": grevlex, "grlex": grlex, "lex": lex}
_TIMEOUT_ADVICE = (
    "Raise seconds=, use the order 'grevlex' and fewer variables, use toric_ideal for a monomial "
    "map, or hand Ideal.macaulay2() to Macaulay2."
)

type Monomial = tuple[int, ...]


class _BlockOrder(MonomialOrder):
    """An elimination order that equals only itself, so that sympy does not share its ring."""

    is_global = True

    def __init__(self, name: str, eliminated_count: int) -> None:
        order = _ORDERS[name]
        self.key = lru_cache(2**16)(
            lambda monomial: (
                grevlex(monomial[:eliminated_count]),
                order(monomial[eliminated_count:]),
            )
        )

    def __call__(self, monomial: Monomial) -> tuple[object, object]:
        return self.key(monomial)

    __eq__ = object.__eq__
    __hash__ = object.__hash__


def _run_sympy_buchberger(
    polynomials: Sequence[sp.Expr],
    variables: Sequence[sp.Symbol],
    order: _BlockOrder,
    on_step: Callable[[], None],
) -> list[sp.Expr]:
    """Return the reduced Gröbner basis, calling `on_step` at every reduction step.

    This uses private API of sympy, which has no time limit: it calls `groebnertools` directly,
    and replaces the ring's `leading_expv`.
    """
    ring = PolyRing(variables, sp.QQ, order)

    def get_leading_monomial(monomials: Iterable[Monomial]) -> Monomial:
        on_step()
        return max(monomials, key=order.key)

    ring.leading_expv = get_leading_monomial
    inputs = [element for element in map(ring.from_expr, polynomials) if element]
    return [element.clear_denoms()[1].as_expr() for element in groebnertools.groebner(inputs, ring)]


def compute_groebner_basis(
    polynomials: Sequence[sp.Expr],
    variables: Sequence[sp.Symbol],
    order: str = "grevlex",
    eliminated_count: int = 0,
    seconds: float | None = DEFAULT_SECONDS,
) -> list[sp.Expr]:
    """Return the reduced basis in a block order that eliminates the first `eliminated_count`."""
    as_choice(order, "order", _ORDERS)
    block_order = _BlockOrder(order, eliminated_count)
    with ProgressMonitor("The Gröbner basis", seconds=seconds, advice=_TIMEOUT_ADVICE) as monitor:
        return _run_sympy_buchberger(polynomials, variables, block_order, monitor.check_deadline)
