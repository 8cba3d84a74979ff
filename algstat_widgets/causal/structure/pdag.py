"""Partially directed acyclic graphs on node indices, and Meek's orientation rules."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ..bitsets import (
    NodeIndex,
    NodeMask,
    Triple,
    find_reachable_mask,
    iter_adjacent_pairs,
    to_indices,
    to_mask,
)
from ..graph import Graph, Node, normalize_edge
from ..notation import ARROW, DIRECTED, TAIL


class ForcedOrientation(NamedTuple):
    """An orientation by one of Meek's rules. With `is_conflict`, they force both directions."""

    source: NodeIndex
    target: NodeIndex
    rule: int
    is_conflict: bool


class Pdag:
    """A mutable partially directed graph, as lists with one bit mask per node.

    An edge that is only in `adjacent` has conflicting orientations, and is written <->.
    """

    def __init__(self, adjacent: Sequence[NodeMask]) -> None:
        self.adjacent = list(adjacent)
        self.undirected = list(adjacent)
        self.parents = [0] * len(adjacent)
        self.children = [0] * len(adjacent)

    @classmethod
    def from_graph(cls, graph: Graph) -> Pdag:
        """Convert a graph that has only --> and --- edges."""
        pdag = cls([0] * len(graph.nodes))
        for edge_index, (source, target, source_mark, target_mark) in enumerate(
            graph.indexed_edges
        ):
            if pdag.adjacent[source] >> target & 1:
                raise ValueError(f"Two edges join {graph.nodes[source]} and {graph.nodes[target]}.")
            pdag.adjacent[source] |= 1 << target
            pdag.adjacent[target] |= 1 << source
            if (source_mark, target_mark) == DIRECTED:
                pdag.orient_edge(source, target)
            elif source_mark == target_mark == TAIL:
                pdag.undirected[source] |= 1 << target
                pdag.undirected[target] |= 1 << source
            else:
                edge = graph.edges[edge_index]
                raise ValueError(f"Expected only --> and --- edges, but the graph has {edge}.")
        return pdag

    def copy(self) -> Pdag:
        """Return an independent copy."""
        duplicate = Pdag(self.adjacent)
        duplicate.undirected, duplicate.parents = list(self.undirected), list(self.parents)
        duplicate.children = list(self.children)
        return duplicate

    def to_graph(self, nodes: Sequence[Node]) -> Graph:
        """Convert to a `Graph` on `nodes`."""
        indexed_edges = [
            normalize_edge(
                x,
                y,
                TAIL if (self.undirected[x] | self.children[x]) >> y & 1 else ARROW,
                TAIL if (self.undirected[x] | self.parents[x]) >> y & 1 else ARROW,
            )
            for x, y in iter_adjacent_pairs(self.adjacent)
        ]
        graph = Graph.from_indexed_edges(indexed_edges, nodes)
        for _, _, source_mark, target_mark in indexed_edges:
            if (
                source_mark == target_mark == ARROW
            ):  # a conflict edge must not be interpreted as confounding
                graph.kind = "pdag"
                break
        return graph

    def mark_conflict(self, x: NodeIndex, y: NodeIndex) -> None:
        """Turn x --- y into a conflict edge."""
        self.undirected[x] &= ~(1 << y)
        self.undirected[y] &= ~(1 << x)

    def orient_edge(self, source: NodeIndex, target: NodeIndex) -> None:
        """Turn source --- target into source --> target."""
        self.mark_conflict(source, target)
        self.children[source] |= 1 << target
        self.parents[target] |= 1 << source

    def _filter_noncolliders(
        self, a: NodeIndex, candidates: NodeMask, y: NodeIndex, ambiguous: Collection[Triple]
    ) -> NodeMask:
        """Return each x in `candidates` for which (x, a, y) is an unshielded non-collider."""
        nonadjacent = candidates & ~self.adjacent[y] & ~(1 << y)
        if nonadjacent and ambiguous:
            return to_mask(
                x for x in to_indices(nonadjacent) if (min(x, y), a, max(x, y)) not in ambiguous
            )
        return nonadjacent

    def _find_meek_rule(self, a: NodeIndex, b: NodeIndex, ambiguous: Collection[Triple]) -> int:
        """Return the number of the first rule that orients a --- b as a --> b, or 0."""
        if self._filter_noncolliders(a, self.parents[a], b, ambiguous):
            return 1
        if self.children[a] & self.parents[b]:
            return 2
        middle_nodes = self.undirected[a] & self.parents[b]
        for c in to_indices(middle_nodes):
            if self._filter_noncolliders(a, middle_nodes, c, ambiguous):
                return 3
        for c in to_indices(self.adjacent[a] & self.parents[b]):
            if self._filter_noncolliders(a, self.parents[c] & self.undirected[a], b, ambiguous):
                return 4
        return 0

    def apply_meek_rules(
        self, ambiguous: Collection[Triple] = (), changed: NodeMask | None = None
    ) -> Iterator[ForcedOrientation]:
        """Apply Meek's rules in place, and yield after each change.

        All edges of a round are evaluated before any is changed, so the node order does not matter.
        A triple in `ambiguous` does not count as a non-collider. `changed` holds the endpoints of
        the only edges that were oriented since the rules last ran.
        """
        changed = (1 << len(self.adjacent)) - 1 if changed is None else changed
        while affected := changed:
            for node in to_indices(changed):
                affected |= self.adjacent[node]
            rules = {
                (a, b): rule
                for a in to_indices(affected)
                for b in to_indices(self.undirected[a])
                if (self.parents[a] or self.parents[b])
                and (rule := self._find_meek_rule(a, b, ambiguous))
            }
            changed = 0
            for (a, b), rule in rules.items():
                if self.undirected[a] >> b & 1:
                    is_conflict = (b, a) in rules
                    (self.mark_conflict if is_conflict else self.orient_edge)(a, b)
                    changed |= 1 << a | 1 << b
                    yield ForcedOrientation(a, b, rule, is_conflict)

    def close_under_meek_rules(self, changed: NodeMask | None = None) -> Pdag:
        """Apply Meek's rules in place until none applies, and return this graph."""
        for _ in self.apply_meek_rules((), changed):
            pass
        return self

    def find_chain_components(self) -> list[NodeMask]:
        """Return the undirected components that have two or more nodes."""
        components, visited = [], 0
        for node, neighbours in enumerate(self.undirected):
            if neighbours and not visited >> node & 1:
                components.append(find_reachable_mask(self.undirected, 1 << node))
                visited |= components[-1]
        return components

    def find_extension(self) -> tuple[list[NodeMask], NodeMask]:
        """Return the parent sets of a consistent DAG extension, and the nodes that prevent one.

        References
        ----------
        Dor and Tarsi (1992).
        """
        parents = list(self.parents)
        remaining = (1 << len(parents)) - 1
        stack = list(range(len(parents)))
        while stack:
            node = stack.pop()
            if not remaining >> node & 1 or self.children[node] & remaining:
                continue
            undirected_neighbours = self.undirected[node] & remaining
            neighbours = undirected_neighbours | self.parents[node] & remaining
            if all(
                neighbours & ~self.adjacent[other] == 1 << other
                for other in to_indices(undirected_neighbours)
            ):
                parents[node] |= undirected_neighbours
                remaining ^= 1 << node
                stack += to_indices(neighbours)
        return parents, remaining


def build_dag(parents: Sequence[NodeMask], nodes: Sequence[Node]) -> Graph:
    """Return the DAG on `nodes` that has the given parent sets."""
    indexed_edges = [
        (x, y, TAIL, ARROW)
        for y, parent_mask in enumerate(parents)
        for x in to_indices(parent_mask)
    ]
    return Graph.from_indexed_edges(indexed_edges, nodes)
