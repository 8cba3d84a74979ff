"""A networkx graph as an explorer's data, and node layouts."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import override

import networkx as nx
import numpy as np

from ...core.types import Array
from ...networks.network import as_network
from ...view import Data
from ...view.data_parameter import SourcedData


def get_groups(graph: nx.Graph) -> tuple[Hashable, ...]:
    """Return the attribute "group" of each node, or () unless all nodes have one."""
    groups = tuple(group for _, group in graph.nodes(data="group"))
    return () if None in groups else groups


@dataclass(frozen=True)
class GraphData:
    """The part of a graph that explorers use, in the form that their `repr` prints."""

    nodes: tuple[Hashable, ...]
    edges: tuple[tuple[Hashable, Hashable], ...]
    directed: bool = False
    groups: tuple[Hashable, ...] = ()

    def build_graph(self) -> nx.Graph:
        """Build the networkx graph, with the node attribute "group"."""
        graph = nx.empty_graph(self.nodes, nx.DiGraph if self.directed else nx.Graph)
        graph.add_edges_from(self.edges)
        nx.set_node_attributes(graph, dict(zip(self.nodes, self.groups, strict=False)), "group")
        return graph


def as_simple_graph(
    data: nx.Graph | GraphData | Sequence[tuple[Hashable, Hashable]], max_nodes: int, max_edges: int
) -> nx.Graph:
    """Return a frozen copy of a networkx graph, a list of edges or a `GraphData`."""
    graph: nx.Graph = data.build_graph() if isinstance(data, GraphData) else data
    graph = nx.Graph(graph) if isinstance(graph, list | tuple) else graph
    network = as_network(graph)
    if network.multiple:
        raise ValueError(
            "This explorer draws simple graphs, but this is a multigraph. The functions in "
            "aw.networks take those."
        )
    if len(graph) > max_nodes or not 2 <= len(network.edges) <= max_edges:
        raise ValueError(
            f"This explorer draws up to {max_nodes} nodes and 2 to {max_edges} edges, not "
            f"{len(graph):,} and {len(network.edges):,}. The functions in aw.networks take others."
        )
    return nx.freeze(graph.copy())


class NetworkData(Data[nx.Graph]):
    """A networkx graph, compared and printed as a `GraphData`."""

    @override
    def get_key(self, value: nx.Graph) -> GraphData:
        return GraphData(tuple(value), tuple(value.edges), value.is_directed(), get_groups(value))

    @override
    def wrap_content(self, content: nx.Graph, source_name: str) -> SourcedData[nx.Graph]:
        data = super().wrap_content(content, source_name)
        has_weights = any(weight not in (None, 1) for *_, weight in content.edges(data="weight"))
        if not has_weights or data.provenance is None:
            return data
        notes = (*data.provenance.notes, "edge weights are not used")
        return replace(data, provenance=data.provenance._replace(notes=notes))

    @override
    def code(self, value: nx.Graph) -> str:
        text = f"aw.widgets.networks.graph_data.{self.get_key(value)!r}"
        return text if len(text) <= self.LONGEST_CODE else self.name


def compute_circular_layout(count: int) -> Array:
    """Return `count` points on the unit circle, clockwise from the top."""
    angles = 2 * np.pi * np.arange(count) / count
    return np.c_[np.sin(angles), np.cos(angles)]


def compute_spring_layout(graph: nx.Graph) -> Array:
    """Return force-directed node positions, scaled to the square [−1, 1]²."""
    undirected = nx.Graph(graph)
    positions = (
        nx.kamada_kawai_layout(undirected)
        if nx.is_connected(undirected)
        else nx.spring_layout(undirected, seed=0)
    )
    points = np.array(list(positions.values()))
    return 2 * (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9) - 1
