"""Sums, products and ratios of observational probabilities, simplified as they are built."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ..graph import Node


@dataclass(frozen=True)
class Probability:
    """P(variables | given) in the observational distribution."""

    variables: frozenset[Node]
    given: frozenset[Node] = frozenset()

    @cached_property
    def free_variables(self) -> frozenset[Node]:
        """The variables on which the value depends."""
        return self.variables | self.given


@dataclass(frozen=True)
class Product:
    """A product of terms."""

    factors: tuple[Term, ...]

    @cached_property
    def free_variables(self) -> frozenset[Node]:
        """The variables on which the value depends."""
        return frozenset().union(*(factor.free_variables for factor in self.factors))


@dataclass(frozen=True)
class Sum:
    """A sum of `body` over `bound_variables`, which shadow outer variables of the same name."""

    bound_variables: frozenset[Node]
    body: Term

    @cached_property
    def free_variables(self) -> frozenset[Node]:
        """The variables on which the value depends."""
        return self.body.free_variables - self.bound_variables


@dataclass(frozen=True)
class Ratio:
    """A conditional distribution, which sums to one over `variables`."""

    variables: frozenset[Node]
    numerator: Term
    denominator: Term

    @cached_property
    def free_variables(self) -> frozenset[Node]:
        """The variables on which the value depends."""
        return self.numerator.free_variables | self.denominator.free_variables


type Term = Probability | Product | Sum | Ratio


def get_factors(term: Term) -> list[Term]:
    """Return the factors of a product, or any other term as a single factor."""
    return list(term.factors) if isinstance(term, Product) else [term]


def multiply_terms(terms: Iterable[Term]) -> Term:
    """Return the flattened product of `terms`."""
    factors = [factor for term in terms for factor in get_factors(term)]
    return factors[0] if len(factors) == 1 else Product(tuple(factors))


def _sum_out(node: Node, factors: list[Term]) -> list[Term] | None:
    """Return the factors after summing over `node`, or None if that needs a summation sign."""
    dependent = [factor for factor in factors if node in factor.free_variables]
    others = [factor for factor in factors if node not in factor.free_variables]
    match dependent:
        case [Probability(variables) | Ratio(variables)] if variables == {node}:
            return others
        case [Probability(variables, given)] if node in variables:
            return [*others, Probability(variables - {node}, given)]
        case [Probability() as first, Probability() as second]:
            for marginal, conditional in (first, second), (second, first):
                if node in marginal.variables and conditional.given == marginal.free_variables:
                    return [
                        *others,
                        Probability(
                            (marginal.variables | conditional.variables) - {node}, marginal.given
                        ),
                    ]
    return None


def marginalize_term(term: Term, variables: Iterable[Node]) -> Term:
    """Sum the distribution `term` over `variables`, in the order given."""
    remaining, factors = list(variables), get_factors(term)
    if isinstance(term, Sum) and remaining:
        remaining, factors = (
            [*remaining, *sorted(term.bound_variables, key=str)],
            get_factors(term.body),
        )
    for node in remaining * len(remaining):
        if node in remaining and (simplified := _sum_out(node, factors)) is not None:
            factors = simplified
            remaining.remove(node)
    inside = [factor for factor in factors if not factor.free_variables.isdisjoint(remaining)]
    outside = [factor for factor in factors if factor.free_variables.isdisjoint(remaining)]
    return multiply_terms(
        [*outside, Sum(frozenset(remaining), multiply_terms(inside))] if remaining else outside
    )


def condition_term(term: Term, variables: Iterable[Node]) -> Term:
    """Return the distribution of `variables` given the other variables of `term`."""
    heads = list(variables)
    numerator, denominator = get_factors(term), []
    for factor in get_factors(marginalize_term(term, heads)):
        if factor in numerator:
            numerator.remove(factor)
        else:
            denominator.append(factor)
    match numerator, denominator:
        case _, []:
            return multiply_terms(numerator)
        case [Probability() as top], [Probability() as bottom] if top.given == bottom.given:
            return Probability(top.variables - bottom.variables, bottom.free_variables)
    return Ratio(frozenset(heads), multiply_terms(numerator), multiply_terms(denominator))
