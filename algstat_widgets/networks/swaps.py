"""Double edge swaps, the basic moves of the β model."""

import itertools
from collections.abc import Hashable, Iterator, Sequence

from .network import NetworkxGraph, require_graph


def _require_simple_graph(graph: NetworkxGraph) -> None:
    require_graph(graph)
    if graph.is_directed() or graph.is_multigraph():
        raise ValueError("Swaps require graph to be undirected, with no multi-edges.")


def _find_swap_error(
    graph: NetworkxGraph, a: Hashable, b: Hashable, c: Hashable, d: Hashable
) -> str | None:
    if len({a, b, c, d}) < 4:
        return "The two edges share a node, so swapping their ends gives a loop or nothing new."
    for u, v in ((a, b), (c, d)):
        if not graph.has_edge(u, v):
            return f"The graph has no edge {u}–{v}."
    for u, v in ((a, d), (c, b)):
        if graph.has_edge(u, v):
            return f"The edge {u}–{v} already exists."
    return None


def swap(graph: NetworkxGraph, nodes: Sequence[Hashable]) -> NetworkxGraph:
    """Apply a double edge swap to a copy of a graph.

    Parameters
    ----------
    graph : networkx.Graph
        An undirected simple graph.
    nodes : Sequence[Hashable]
        (a, b, c, d): the edges a–b and c–d are replaced by a–d and c–b.

    Returns
    -------
    networkx.Graph

    Raises
    ------
    ValueError
        If an edge is missing, or the result would not be a different simple graph.

    Examples
    --------
    >>> import networkx as nx
    >>> sorted(swap(nx.Graph([(1, 2), (3, 4)]), (1, 2, 3, 4)).edges)
    [(1, 4), (2, 3)]
    """
    _require_simple_graph(graph)
    if len(nodes) != 4:
        raise ValueError(f"nodes must have four elements, got {nodes!r}.")
    a, b, c, d = nodes
    if message := _find_swap_error(graph, a, b, c, d):
        raise ValueError(message)
    swapped = graph.copy()
    swapped.remove_edges_from([(a, b), (c, d)])
    swapped.add_edges_from([(a, d), (c, b)])
    return swapped


def swaps(graph: NetworkxGraph) -> Iterator[tuple[Hashable, ...]]:
    """Generate every double edge swap that keeps a graph simple.

    Parameters
    ----------
    graph : networkx.Graph
        An undirected simple graph.

    Yields
    ------
    tuple
        The nodes (a, b, c, d), as `swap` takes them.
    """
    _require_simple_graph(graph)
    for (a, b), edge in itertools.combinations(graph.edges, 2):
        yield from (
            (a, b, c, d) for c, d in (edge, edge[::-1]) if not _find_swap_error(graph, a, b, c, d)
        )
