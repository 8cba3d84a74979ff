"""The permutohedron, and the DAG associahedron to which a model's independences contract it."""

import itertools
from dataclasses import dataclass
from functools import cached_property
from typing import override

import numpy as np

from ...core.report import Report, Summary
from ...core.types import Array
from ...core.validation import as_integer
from ..bitsets import to_indices, to_mask
from ..graph import Graph, GraphLike, Node
from ..monitoring import monitor_search
from ..structure.pdag import build_dag
from ..structure.separation import Statement
from .independence import IndependenceSource, Oracle, as_test
from .minimal_maps import MinimalMaps

MAX_POLYTOPE_NODES = 6


@dataclass(frozen=True, repr=False, eq=False)
class Polytope(Report):
    """A permutohedron or a DAG associahedron, with a point and a DAG for each order.

    Attributes
    ----------
    orders : tuple of tuple
        All permutations of the nodes.
    points : ndarray
        The coordinates of each order. Orders with the same DAG share a point.
    dags : tuple of Graph
        The minimal I-map of each order.
    swaps : dict
        The edges of the permutohedron: index pairs of orders that differ by an adjacent
        transposition. Each maps to the statement that the two transposed nodes are independent
        given their predecessors.
    contracted : tuple
        The keys of `swaps` whose statements hold.
    """

    orders: tuple[tuple[Node, ...], ...]
    points: Array
    dags: tuple[Graph, ...]
    swaps: dict[tuple[int, int], Statement]
    contracted: tuple[tuple[int, int], ...]

    @cached_property
    def vertices(self) -> dict[Graph, list[int]]:
        """The indices of the orders at each vertex, keyed by its DAG."""
        groups: dict[Graph, list[int]] = {}
        for position, dag in enumerate(self.dags):
            groups.setdefault(dag, []).append(position)
        return groups

    @cached_property
    def edges(self) -> set[frozenset[Graph]]:
        """The edges, as pairs of DAGs."""
        ends = (frozenset(self.dags[k] for k in swap) for swap in self.swaps)
        return {pair for pair in ends if len(pair) == 2}

    def list_facets(self) -> list[list[int]]:
        """List the facets of the permutohedron, some of which the contraction collapses.

        Returns
        -------
        list of list of int
            For each proper subset of the nodes, the indices of the orders that start with it.
        """
        groups: dict[frozenset[Node], list[int]] = {}
        for position, order in enumerate(self.orders):
            for length in range(1, len(order)):
                groups.setdefault(frozenset(order[:length]), []).append(position)
        return list(groups.values())

    @override
    def summary(self) -> Summary:
        rows = [
            ("vertices", f"{len(self.vertices):,} from {len(self.orders):,} orders"),
            ("edges", f"{len(self.edges):,}"),
            ("swaps contracted", f"{len(self.contracted):,} of {len(self.swaps):,}"),
        ]
        return Summary("DAG associahedron" if self.contracted else "Permutohedron", rows)


def _find_submodular_function(
    independent: dict[tuple[int, int, int], bool], node_count: int
) -> Array:
    """Find a submodular function that is tight exactly on the independences.

    Entropy is one such function, but it makes some edges too short to see. This one has nearly
    uniform slack elsewhere.
    """
    from scipy.optimize import linprog

    slack = np.zeros((len(independent), 2**node_count + 1))
    for row, (x, y, given) in enumerate(independent):
        slack[row, [given | 1 << x, given | 1 << y, given, given | 1 << x | 1 << y]] = 1, 1, -1, -1
    is_tight = np.array(list(independent.values()))
    slack_rows, max_slack = slack[~is_tight], np.eye(2**node_count + 1)[-1]
    solution = linprog(
        len(slack_rows) * max_slack + slack_rows.sum(axis=0),
        A_ub=np.vstack([-slack_rows, slack_rows - max_slack]),
        b_ub=np.repeat([-1, 0], len(slack_rows)),
        A_eq=slack[is_tight],
        b_eq=np.zeros(is_tight.sum()),
        bounds=[
            (0, 0) if subset.bit_count() < 2 else (None, None) for subset in range(2**node_count)
        ]
        + [(0, None)],
    )
    if not solution.success:
        raise ValueError("These independences contradict each other, and have no polytope.")
    return solution.x


def _build_polytope(maps: MinimalMaps) -> Polytope:
    nodes = maps.nodes
    node_count = as_integer(len(nodes), "The number of nodes", 2, MAX_POLYTOPE_NODES)
    orders = {order: k for k, order in enumerate(itertools.permutations(range(node_count)))}
    swaps = {
        (k, orders[(*order[:i], y, x, *order[i + 2 :])]): (x, y, to_mask(order[:i]))
        for order, k in orders.items()
        for i, (x, y) in enumerate(itertools.pairwise(order))
        if x < y
    }
    independent = {
        (x, y, given): not maps.get_parents(y, given | 1 << x) >> x & 1
        for x, y, given in swaps.values()
    }
    set_function = _find_submodular_function(independent, node_count)
    points = np.empty((len(orders), node_count))
    for order, k in orders.items():
        points[k, list(order)] = -np.diff(set_function[np.cumsum([0, *(1 << y for y in order)])])
    return Polytope(
        orders=tuple(tuple(nodes[y] for y in order) for order in orders),
        points=points + 1,
        dags=tuple(build_dag(maps.build_imap(order).parents, nodes) for order in orders),
        swaps={
            swap: Statement(nodes[x], nodes[y], tuple(nodes[k] for k in to_indices(given)))
            for swap, (x, y, given) in swaps.items()
        },
        contracted=tuple(swap for swap, query in swaps.items() if independent[query]),
    )


def associahedron(model: GraphLike | IndependenceSource, alpha: float = 0.01) -> Polytope:
    """Build the DAG associahedron of a set of conditional independences.

    Parameters
    ----------
    model : GraphLike, Oracle or Covariance
        The source of the independences, on 2 to 6 nodes. An undirected graph gives its graph
        associahedron.
    alpha : float
        The significance level of each test, strictly between 0 and 1.

    Returns
    -------
    Polytope

    References
    ----------
    Mohammadi, Uhler, Wang and Yu (2018), SIAM J. Discrete Math. 32:64.

    Examples
    --------
    >>> len(associahedron("A --> C; B --> C").vertices)
    5
    """
    is_graph = isinstance(model, Graph | str | list | tuple | set) or hasattr(model, "is_directed")
    with monitor_search("The associahedron", None, "use fewer nodes", "tests") as monitor:
        return _build_polytope(
            MinimalMaps(as_test(Oracle(model) if is_graph else model), alpha, monitor)
        )


def permutohedron(nodes: int) -> Polytope:
    """Build the permutohedron, which is the associahedron of a model with no independence.

    Parameters
    ----------
    nodes : int
        The number of nodes, from 2 to 6.

    Returns
    -------
    Polytope
        The coordinates of a point are the positions of the nodes 1, 2, … in its order.
    """
    node_count = as_integer(nodes, "nodes", 2, MAX_POLYTOPE_NODES)
    return associahedron(Graph(itertools.combinations(map(str, range(1, node_count + 1)), 2)))
