"""Minors of a DAG's covariance matrix as polynomials in the weights, under a deadline.

sympy's determinant cannot be interrupted, and one of them can take minutes.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ...core.errors import TooLarge
from ...core.progress import check_deadlines
from ..graph import Graph
from .linear import create_edge_symbols

if TYPE_CHECKING:
    import sympy as sp

type Polynomial = dict[int, int]
"""The coefficient of each monomial. Byte k of a monomial is the exponent of weight k."""

MAX_TERM_COUNT = 500_000
_ONE: Polynomial = {0: 1}


def _sum_products(products: Iterable[tuple[int, Polynomial, Polynomial]]) -> Polynomial:
    """Return the sum of the products, each given as a sign and two factors."""
    total: Polynomial = {}
    for sign, first_factor, second_factor in products:
        for monomial, coefficient in first_factor.items():
            check_deadlines()
            if len(total) > MAX_TERM_COUNT:
                raise TooLarge(
                    f"A minor expands to more than {MAX_TERM_COUNT:,} terms. "
                    "Pass a smaller max_given or a graph with fewer edges."
                )
            factor = sign * coefficient
            for other, value in second_factor.items():
                total[monomial + other] = total.get(monomial + other, 0) + factor * value
    return {monomial: value for monomial, value in total.items() if value}


class SymbolicMinors:
    """Laplace expansion, with the smaller minors shared. The noise variances are 1."""

    def __init__(self, dag: Graph) -> None:
        self._symbols = create_edge_symbols(dag)
        self._minors: dict[tuple[tuple[int, ...], tuple[int, ...]], Polynomial] = {((), ()): _ONE}
        weights: list[dict[int, Polynomial]] = [{} for _ in dag.nodes]
        for edge_index, (parent, child, _, _) in enumerate(dag.indexed_edges):
            weights[child][parent] = {1 << 8 * edge_index: 1}
        self._sigma: dict[tuple[int, int], Polynomial] = {}
        order = list(map(dag.index, dag.topological_order()))
        for rank, y in enumerate(order):
            for x in order[: rank + 1]:
                products = [(1, weight, self._sigma[x, z]) for z, weight in weights[y].items()]
                noise = [(1, _ONE, _ONE)] if x == y else []
                self._sigma[x, y] = self._sigma[y, x] = _sum_products(products + noise)

    def _expand_minor(self, rows: tuple[int, ...], columns: tuple[int, ...]) -> Polynomial:
        if (rows, columns) not in self._minors:
            self._minors[rows, columns] = _sum_products(
                ((-1) ** k, entry, self._expand_minor(rows[1:], columns[:k] + columns[k + 1 :]))
                for k, column in enumerate(columns)
                if (entry := self._sigma[rows[0], column])
            )
        return self._minors[rows, columns]

    def compute_minor(self, rows: Iterable[int], columns: Iterable[int]) -> sp.Expr:
        """Return det Σ[rows, columns], expanded."""
        import sympy as sp

        terms = []
        for monomial, coefficient in self._expand_minor(tuple(rows), tuple(columns)).items():
            check_deadlines()
            exponents = zip(
                self._symbols, monomial.to_bytes(len(self._symbols), "little"), strict=True
            )
            terms.append(sp.Mul(coefficient, *(base**power for base, power in exponents if power)))
        return sp.Add(*terms)
