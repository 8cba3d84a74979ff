"""Conversion between networkx graphs and edge arrays."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from ..core.errors import TooLarge
from ..core.formatting import format_count, format_list
from ..core.types import Array
from ..core.validation import as_counts
from ..data.provenance import format_input_notes

if TYPE_CHECKING:
    import networkx as nx

type NetworkxGraph = nx.Graph  # evaluated lazily, so that networkx is imported on first use
type LabelSource = str | Mapping[Any, Hashable] | Collection[Any]

MAX_NODES = 10**6
MAX_EDGES = 8 * 10**6  # counted with their weights


@dataclass(frozen=True, eq=False)
class Network:
    """A graph whose `edges` has a row of node indices per edge, repeated by its weight."""

    graph: NetworkxGraph
    nodes: list[Hashable]
    edges: Array
    directed: bool
    multiple: bool
    weight: str | None
    notes: tuple[str, ...]

    def to_networkx(self, edges: Array) -> NetworkxGraph:
        """Build a graph of the same type, nodes and node attributes, with these `edges`."""
        import networkx as nx

        if self.graph.is_multigraph():
            graph = nx.MultiDiGraph() if self.directed else nx.MultiGraph()
        else:
            graph = nx.DiGraph() if self.directed else nx.Graph()
        graph.add_nodes_from(self.graph.nodes(data=True))
        if self.weight is None:
            graph.add_edges_from((self.nodes[u], self.nodes[v]) for u, v in edges.tolist())
        else:
            ends = edges if self.directed else np.sort(edges)
            pairs, counts = np.unique(ends, return_counts=True, axis=0)
            rows = zip(pairs.tolist(), counts.tolist(), strict=True)
            weighted = ((self.nodes[u], self.nodes[v], count) for (u, v), count in rows)
            graph.add_weighted_edges_from(weighted, self.weight)
        return graph

    def encode_labels(self, source: LabelSource) -> tuple[Array, list[Any]]:
        """Return each node's category code, and the categories.

        `source` is a node attribute, {node: label}, a list of sets of nodes, or a list of labels.
        """
        if isinstance(source, str):
            label_by_node = dict(self.graph.nodes(data=source))
            source_description = f"attribute {source!r}"
        elif isinstance(source, Mapping) or hasattr(source, "to_dict"):
            mapping = cast("Mapping[Hashable, Hashable]", source)  # a Series has `items` too
            label_by_node, source_description = dict(mapping.items()), "label"
        elif not isinstance(source, Collection):
            raise ValueError(f"Labels must be a node attribute, a dict or a list, got {source!r}.")
        elif all(isinstance(part, set | frozenset) for part in source):
            label_by_node = {node: index for index, part in enumerate(source) for node in part}
            if len(label_by_node) < sum(map(len, source)):
                raise ValueError("The blocks overlap: each node must be in exactly one.")
            source_description = "block"
        elif len(source) == len(self.nodes):
            label_by_node, source_description = dict(zip(self.nodes, source, strict=True)), "label"
        else:
            raise ValueError(
                f"Expected one label for each of {len(self.nodes)} nodes, got {len(source)}."
            )
        values = [label_by_node.get(node) for node in self.nodes]
        pairs = zip(self.nodes, values, strict=True)
        if missing := [node for node, value in pairs if str(value) in ("None", "nan", "<NA>")]:
            raise ValueError(
                f"The {source_description} is missing for {format_count(len(missing), 'node')}: "
                f"{format_list(missing)}."
            )
        for value in (value for value in values if not isinstance(value, Hashable)):
            raise ValueError(f"A label must be a name or a number, not {value!r}.")
        codes = {value: code for code, value in enumerate(dict.fromkeys(values))}
        return np.array([codes[value] for value in values], np.int64), list(codes)


def require_graph(graph: object) -> None:
    """Raise ValueError unless `graph` is a networkx graph."""
    if not hasattr(graph, "is_directed"):
        raise ValueError(
            f"graph must be a networkx graph, got {type(graph).__name__}. Create one with "
            "networkx.Graph(edges) or networkx.DiGraph(edges)."
        )


def as_network(graph: NetworkxGraph, weight: str | None = None) -> Network:
    """Validate and convert `graph`. A multigraph or `weight` allows parallel edges."""
    require_graph(graph)
    nodes = list(graph)
    if not 2 <= len(nodes) <= MAX_NODES:
        raise ValueError(
            f"The graph has {format_count(len(nodes), 'node')}; 2 to {MAX_NODES:,} are needed."
        )
    index_by_node = {node: index for index, node in enumerate(nodes)}
    rows = list(graph.edges(data=weight or "weight"))
    if loops := [u for u, v, _ in rows if u == v]:
        raise ValueError(
            f"These models have no loops, but the graph has them at {format_list(loops)}. If they "
            "do not matter, call graph.remove_edges_from(list(networkx.selfloop_edges(graph)))."
        )
    edges = np.array([(index_by_node[u], index_by_node[v]) for u, v, _ in rows], np.int64).reshape(
        -1, 2
    )
    counts, notes = np.ones(len(rows), np.int64), [*format_input_notes(graph)]
    if weight is not None and rows:
        values = [value for *_, value in rows]
        counts = as_counts(
            values, "Weights", lambda index: f"{weight!r} of the edge {rows[index[0]][:2]}"
        )
        if counts.ndim > 1:
            raise ValueError(f"Each weight must be one number, not {values[0]!r}.")
    elif any(value not in (None, 1) for *_, value in rows):
        notes.append("Each edge counts once. To count the weights, pass weight='weight'.")
    if counts.sum() > MAX_EDGES:
        raise TooLarge(f"The edges add up to {counts.sum():,}; the limit is {MAX_EDGES:,}.")
    multiple = weight is not None or graph.is_multigraph()
    edges = np.repeat(edges, counts, axis=0)
    return Network(graph, nodes, edges, graph.is_directed(), multiple, weight, tuple(notes))
