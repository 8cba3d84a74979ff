"""Faithfulness violations: independences of a linear model that its DAG does not imply."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, override

import numpy as np

from ...core.errors import TooLarge
from ...core.formatting import format_fixed, format_number, format_overflow_note
from ...core.report import Report, Summary
from ...core.types import Array
from ...core.validation import as_finite, as_number
from ..graph import Graph, GraphLike, Node, as_dag
from ..monitoring import monitor_search
from ..notation import Edge
from ..samples import MIN_RESIDUAL_VARIANCE
from ..structure.separation import Statement, find_connected_nodes, limit_conditioning_size
from .linear import EdgeWeights, compute_partial_correlations, covariance
from .symbolic_minors import SymbolicMinors

if TYPE_CHECKING:
    import sympy as sp

MAX_LISTED_STATEMENTS = 200_000
MAX_SYMBOLIC_STATEMENTS = 2_000


def check_count_limit(limit: int, count: int, description: str) -> None:
    """Raise `TooLarge` if `count` exceeds `limit`. `description` names the counted items."""
    if count > limit:
        raise TooLarge(
            f"This graph has {format_number(float(min(count, 10**300)), 3)} {description}, and the "
            f"limit is {limit:,}. Pass max_given=1 or 2 to condition on small sets only."
        )


def estimate_detection_sample_size(lam: float) -> float:
    """Return the sample size at which a correlation of `lam` is two standard errors from zero."""
    return 4 / lam**2


def _iter_connected_pairs(dag: Graph, given: tuple[Node, ...]) -> Iterator[tuple[Node, Node]]:
    for x in dag.nodes:
        if x not in given:
            connected = find_connected_nodes(dag, {x}, set(given))
            yield from ((x, y) for y in dag.nodes[dag.index(x) + 1 :] if y in connected)


def _list_connected_statements(dag: Graph, max_given: int | None, limit: int) -> list[Statement]:
    node_count, sizes = (
        len(dag.nodes),
        range(limit_conditioning_size(len(dag.nodes) - 2, max_given) + 1),
    )
    count = math.comb(node_count, 2) * sum(
        math.comb(node_count - 2, given_count) for given_count in sizes
    )
    check_count_limit(limit, count, "independence statements")
    return [
        Statement(x, y, given)
        for given_count in sizes
        for given in itertools.combinations(dag.nodes, given_count)
        for x, y in _iter_connected_pairs(dag, given)
    ]


def _get_minor_indices(dag: Graph, statement: Statement) -> tuple[list[int], list[int]]:
    x, y, given = statement
    if len({x, y, *given}) < len(given) + 2:
        raise ValueError(f"The variables in {statement} must all differ.")
    return [*map(dag.index, (x, *given))], [*map(dag.index, (y, *given))]


def _compute_numeric_covariance(dag: Graph, weights: EdgeWeights) -> Array:
    sigma = as_finite(covariance(dag, weights), "Covariances")
    if (largest := sigma.max(initial=0)) > 1 / MIN_RESIDUAL_VARIANCE:
        raise ValueError(
            f"These weights give a variance of {format_number(largest, 2)}, at which the noise "
            "is lost to rounding."
        )
    return sigma


def almost_principal_minor(
    dag: GraphLike, weights: EdgeWeights, statement: Statement
) -> float | Array:
    """Compute det Σ[x ∪ given, y ∪ given], which is zero exactly if the statement holds.

    Parameters
    ----------
    dag : GraphLike
        The DAG of a linear model with noise variances of 1.
    weights : EdgeWeights
        Numbers or arrays, as for `covariance`.
    statement : Statement
        The statement x ⊥ y | given.

    Returns
    -------
    float | Array
        The minor, with the axes of array weights.
    """
    dag = as_dag(dag, allow_latent=True)
    if not isinstance(statement, Statement):
        raise ValueError(f"Expected a Statement(x, y, given), not {statement!r}.")
    block = _compute_numeric_covariance(dag, weights)[np.ix_(*_get_minor_indices(dag, statement))]
    return np.linalg.det(np.moveaxis(block, (0, 1), (-2, -1)))


def hypersurfaces(
    dag: GraphLike, *, max_given: int | None = None, seconds: float | None = 30
) -> dict[Statement, sp.Expr]:
    """Compute the polynomials on whose zero sets a linear model is unfaithful.

    Parameters
    ----------
    dag : GraphLike
        The DAG.
    max_given : int | None
        The maximum size of a conditioning set.
    seconds : float | None
        The time limit, or None for no limit.

    Returns
    -------
    dict[Statement, sp.Expr]
        The `almost_principal_minor` of each d-connected statement, in the weights a12, a13, …, with
        the nodes numbered from 1 in the order of `dag.nodes`.

    Raises
    ------
    TooLarge
        After `seconds`, or for more than 2,000 statements or 500,000 terms in a minor.

    Examples
    --------
    >>> [(str(key), value) for key, value in hypersurfaces("X --> Y").items()]
    [('X ⊥ Y', a12)]
    """
    dag = as_dag(dag)
    statements = _list_connected_statements(dag, max_given, MAX_SYMBOLIC_STATEMENTS)
    if not statements:
        return {}
    minors, advice = {}, "pass max_given=1 or a graph with fewer edges"
    with monitor_search(
        "Expanding the minors", seconds, advice, "minors", len(statements)
    ) as monitor:
        sigma = SymbolicMinors(dag)
        for key in statements:
            minors[key] = sigma.compute_minor(*_get_minor_indices(dag, key))
            monitor.update()
    return minors


@dataclass(frozen=True, repr=False, eq=False)
class Dependences(Report):
    """The partial correlation of every statement that the DAG does not imply.

    Attributes
    ----------
    dag : Graph
        The DAG.
    correlations : dict[Statement, float | Array]
        ρ for each d-connected statement.
    """

    dag: Graph
    correlations: dict[Statement, float | Array]

    def violations(self, lam: float) -> list[Statement]:
        """List the statements that a test with threshold λ would wrongly accept.

        Parameters
        ----------
        lam : float
            The threshold λ, from 0 to 1.

        Returns
        -------
        list[Statement]
            The d-connected statements with |ρ| ≤ λ.
        """
        lam = as_number(lam, "lam", 0, 1)
        return [key for key, rho in self.correlations.items() if np.abs(rho) <= lam + 1e-15]

    def lost_edges(self, lam: float) -> list[Edge]:
        """List the edges that a constraint-based search with threshold λ would remove.

        Parameters
        ----------
        lam : float
            The threshold λ, from 0 to 1.

        Returns
        -------
        list[Edge]
            The edges whose endpoints have |ρ| ≤ λ given some set.
        """
        separated = {frozenset(statement[:2]) for statement in self.violations(lam)}
        return [edge for edge in self.dag.edges if frozenset(edge[:2]) in separated]

    @override
    def summary(self) -> Summary:
        rows = [
            (str(key), f"{np.shape(rho)} values" if np.ndim(rho) else format_fixed(float(rho), 4))
            for key, rho in itertools.islice(self.correlations.items(), 40)
        ]
        notes = format_overflow_note(len(self.correlations), len(rows))
        return Summary(f"Dependences in {self.dag}", rows, ["statement", "ρ"], notes)


def dependences(
    dag: GraphLike, weights: EdgeWeights, *, max_given: int | None = None
) -> Dependences:
    """Compute the partial correlations of a linear model with noise variances of 1.

    Parameters
    ----------
    dag : GraphLike
        The DAG.
    weights : EdgeWeights
        Numbers or arrays, as for `covariance`.
    max_given : int | None
        The maximum size of a conditioning set.

    Returns
    -------
    Dependences
        ρ for each d-connected statement.

    Raises
    ------
    TooLarge
        For more than 200,000 statements.
    """
    dag = as_dag(dag)
    statements = _list_connected_statements(dag, max_given, MAX_LISTED_STATEMENTS)
    sigma = _compute_numeric_covariance(dag, weights)
    correlations: dict[Statement, float | Array] = {}
    for given, group in itertools.groupby(statements, lambda statement: statement.given):
        keys = list(group)
        pairs = [(dag.index(x), dag.index(y)) for x, y, _ in keys]
        values = compute_partial_correlations(sigma, pairs, [dag.index(node) for node in given])
        correlations.update(zip(keys, values, strict=True))
    return Dependences(dag, correlations)
