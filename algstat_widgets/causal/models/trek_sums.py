"""The trek rule: a covariance is a sum over pairs of directed paths from a common top."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, NamedTuple

from ...core.errors import TooLarge
from ..graph import Graph, GraphLike, Node, as_dag
from ..notation import Edge
from .linear import create_edge_symbols

if TYPE_CHECKING:
    import sympy as sp

MAX_TREKS = 20_000
MAX_TREK_EDGES = 1_000_000


class Trek(NamedTuple):
    """Two directed paths from a common source. Either may be empty, and they may overlap.

    Attributes
    ----------
    top : Node
        The common source.
    left : tuple[Edge, ...]
        The path from `top` to the first endpoint.
    right : tuple[Edge, ...]
        The path from `top` to the second endpoint.
    """

    top: Node
    left: tuple[Edge, ...]
    right: tuple[Edge, ...]

    def __str__(self) -> str:
        left = (f"{edge.target} <--" for edge in reversed(self.left))
        return " ".join([*left, str(self.top), *(f"--> {edge.target}" for edge in self.right)])


def _measure_paths(dag: Graph, end: Node) -> dict[Node, tuple[int, int]]:
    """Return the number and total length of the directed paths from each ancestor to `end`."""
    sizes = {end: (1, 0)}
    for node in reversed(dag.topological_order()):
        if child_sizes := [sizes[child] for child in dag.children(node) if child in sizes]:
            count, length = map(sum, zip(*child_sizes, strict=True))
            sizes[node] = count, count + length
    return sizes


def _list_paths(dag: Graph, tops: list[Node], end: Node) -> dict[Node, list[tuple[Edge, ...]]]:
    """Return the directed paths to `end` from each of `tops` and from their descendants."""
    paths: dict[Node, list[tuple[Edge, ...]]] = {end: [()]}
    descendants = dag.descendants(tops) - {end}
    for node in filter(descendants.__contains__, reversed(dag.topological_order())):
        edges = (edge for edge in dag.get_incident_edges(node) if edge.is_directed)
        paths[node] = [(edge, *path) for edge in edges for path in paths.get(edge.target, ())]
    return paths


def treks(dag: GraphLike, x: Node, y: Node) -> list[Trek]:
    """List the treks between two nodes.

    Parameters
    ----------
    dag : GraphLike
        The DAG.
    x, y : Node
        The endpoints, which may be equal.

    Returns
    -------
    list[Trek]
        All treks, grouped by their top.

    Raises
    ------
    TooLarge
        For more than 20,000 treks, or 1,000,000 edges in total.
    """
    dag = as_dag(dag, allow_latent=True)
    dag.resolve_nodes([x, y])
    left_sizes, right_sizes = _measure_paths(dag, x), _measure_paths(dag, y)
    tops = [top for top in dag.nodes if top in left_sizes and top in right_sizes]
    trek_count = edge_count = 0
    for top in tops:
        (left_count, left_length), (right_count, right_length) = left_sizes[top], right_sizes[top]
        trek_count += left_count * right_count
        edge_count += left_length * right_count + right_length * left_count
    if trek_count > MAX_TREKS or edge_count > MAX_TREK_EDGES:
        count_text = f"{trek_count:,}" if trek_count < 10**15 else "more than 10¹⁵"
        raise TooLarge(
            f"There are {count_text} treks, and the limit is {MAX_TREKS:,}, with "
            f"{MAX_TREK_EDGES:,} edges in total. covariance answers without listing them."
        )
    left, right = _list_paths(dag, tops, x), _list_paths(dag, tops, y)
    return [Trek(top, *pair) for top in tops for pair in itertools.product(left[top], right[top])]


def trek_rule(dag: GraphLike, x: Node, y: Node) -> sp.Expr:
    """Express a covariance of a linear model as a sum over treks.

    Parameters
    ----------
    dag : GraphLike
        The DAG.
    x, y : Node
        The two nodes.

    Returns
    -------
    sp.Expr
        cov(x, y) in the weights a12, … and the noise variances w1, …, with the nodes numbered from
        1 in the order of `dag.nodes`.

    References
    ----------
    Sullivant, Talaska and Draisma (2010), Ann. Stat. 38:1665.

    Examples
    --------
    >>> trek_rule("X --> Y --> Z; X --> Z", "X", "Z")
    a12*a23*w1 + a13*w1
    """
    import sympy as sp

    dag = as_dag(dag, allow_latent=True)
    weight = dict(zip(dag.edges, create_edge_symbols(dag), strict=True))
    terms = (
        sp.Mul(sp.Symbol(f"w{dag.index(top) + 1}"), *map(weight.__getitem__, left + right))
        for top, left, right in treks(dag, x, y)
    )
    return sp.Add(*terms)
