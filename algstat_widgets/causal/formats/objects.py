"""Graphs as Python objects: collections of edges, and networkx graphs."""

from __future__ import annotations

import contextlib
from collections.abc import Hashable, Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import TYPE_CHECKING

import numpy as np

from ..notation import ARROW, TAIL, Edge
from ..roles import GRAPH_KINDS
from .attributes import EDGE_ATTRIBUTES, ROLE_ATTRIBUTES, add_roles, parse_position, resolve_marks
from .description import GraphDescription

if TYPE_CHECKING:
    import networkx as nx

MATRIX_ADVICE = (
    "For an adjacency matrix, whose direction depends on a convention, pass the result of "
    "networkx.from_numpy_array or from_pandas_adjacency with create_using=networkx.DiGraph."
)


def _make_edge(item: object) -> Edge:
    if type(item) is tuple and len(item) == 2:
        return Edge(*item)
    if isinstance(item, np.ndarray) and item.ndim == 1:
        item = list(item)
    if isinstance(item, tuple | list) and (
        len(item) == 2 or (2 < len(item) <= 4 and all(isinstance(mark, str) for mark in item[2:]))
    ):
        return Edge(*item)
    raise ValueError(
        f"Each edge must be a pair of nodes, not {item!r:.60}. For text such as 'A --> B', use "
        f"Graph.parse. {MATRIX_ADVICE}"
    )


def _resembles_adjacency_matrix(rows: Sequence[object]) -> bool:
    """Return whether two rows, which are valid edges, are more plausibly a 2 × 2 matrix."""
    match [row.tolist() if isinstance(row, np.ndarray) else row for row in rows]:
        case [list([0, Real() as upper]), list([Real() as lower, 0])]:
            are_labels = isinstance(upper, Integral) and isinstance(lower, Integral)
            return upper == lower or not (are_labels and upper and lower)
    return False


def read_edges(edges: Iterable[object]) -> list[Edge]:
    """Convert pairs, and reject containers whose iteration does not yield their edges."""
    if hasattr(edges, "is_directed") or hasattr(edges, "columns"):
        raise ValueError(
            f"edges must be a collection of pairs of nodes, not a {type(edges).__name__}. Use "
            "Graph.from_networkx for a networkx graph, and frame.itertuples(index=False) for a "
            f"DataFrame of parents and children. {MATRIX_ADVICE}"
        )
    if hasattr(edges, "mask") and np.ma.is_masked(edges):  # numpy.ma is imported on first use
        raise ValueError("edges has masked entries, so an edge has a missing end.")
    items = list(edges)
    if len(items) == 2 and not isinstance(items[0], tuple) and _resembles_adjacency_matrix(items):
        raise ValueError(
            f"edges could be two edges or a 2 × 2 matrix. Pass edges as tuples. {MATRIX_ADVICE}"
        )
    return [item if isinstance(item, Edge) else _make_edge(item) for item in items]


def _select_attributes(data: Mapping[str, object], keys: frozenset[str]) -> dict[str, str]:
    # networkx's pydot reader leaves the quotes in attribute values.
    return {key: str(value).strip('"') for key, value in data.items() if key in keys}


def read_networkx(source: nx.Graph[Hashable]) -> GraphDescription:
    """Read the edges, and the attributes that `write_networkx` or a DOT reader attaches."""
    if not all(hasattr(source, name) for name in ("is_directed", "nodes", "edges", "graph")):
        raise ValueError(f"Expected a networkx graph, not this {type(source).__name__}.")
    kind = str(source.graph.get("kind")).lower()
    graph = GraphDescription(list(source.nodes), kind=kind if kind in GRAPH_KINDS else None)
    graph.roles["latent"] = list(getattr(source, "latents", ()))  # pgmpy's subclasses
    for node, data in source.nodes(data=True):
        add_roles(graph, node, _select_attributes(data, ROLE_ATTRIBUTES))
        if (position := data.get("pos")) is not None:
            text = position if isinstance(position, str) else ",".join(map(str, np.ravel(position)))
            # networkx reserves no attribute, so a pos that is no point is the user's own data.
            with contextlib.suppress(ValueError):
                graph.positions[node] = parse_position(text.strip('"'))
    default = (TAIL, ARROW) if source.is_directed() else (TAIL, TAIL)
    for *ends, data in source.edges(data=True):
        marks = data.get("marks")
        if marks is None:
            attributes = _select_attributes(data, EDGE_ATTRIBUTES)
            if (marks := resolve_marks(default, attributes) if attributes else default) is None:
                continue
        if not isinstance(marks, Sequence) or len(marks) != 2:
            raise ValueError(f"The marks of the edge {tuple(ends)} must be a pair, not {marks!r}.")
        if marks[0] != marks[1] and not source.is_directed():
            raise ValueError(
                f"The edge {tuple(ends)} has different marks at its ends, but an undirected "
                "networkx graph does not keep the order of the ends. Use a DiGraph."
            )
        graph.edges.append(Edge(ends[0], ends[1], marks[0], marks[1]))
    return graph


def write_networkx(graph: GraphDescription) -> nx.DiGraph[Hashable]:
    """Return a DiGraph, or a MultiDiGraph if there are parallel edges."""
    import networkx as nx

    has_parallel_edges = len({edge[:2] for edge in graph.edges}) < len(graph.edges)
    result = nx.MultiDiGraph() if has_parallel_edges else nx.DiGraph()
    if graph.kind:
        result.graph["kind"] = graph.kind
    result.add_nodes_from(graph.nodes)
    for role, nodes in graph.roles.items():
        nx.set_node_attributes(result, dict.fromkeys(nodes, True), role)
    nx.set_node_attributes(result, graph.positions, "pos")
    for edge in graph.edges:
        result.add_edge(*edge[:2], **({} if edge.is_directed else {"marks": edge[2:]}))
    return result
