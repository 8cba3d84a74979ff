"""The possible parent sets of a cause, from its neighbourhood or from all DAGs of a class."""

import itertools
import math
from collections import Counter

from ...core.errors import TooLarge
from ...core.formatting import format_list
from ..bitsets import NodeIndex, NodeMask, find_path, to_indices, to_mask
from ..graph import (
    Graph,
    GraphLike,
    Node,
    as_dag,
    as_graph,
    check_declarations,
    find_undirected_components,
)
from ..learning.results import SearchResult
from ..notation import ARROW, TAIL
from ..structure.clique_picking import class_size
from ..structure.equivalence import as_cpdag, members
from ..structure.pdag import Pdag

MAX_PARENT_SETS = 2**14
MAX_DAGS = 10_000


class UndefinedEffectError(ValueError):
    """No DAG fits the edges at a cause, or a node has no unit in which to measure an effect."""


class LocalCpdag:
    """A graph that has to be a valid CPDAG only at the queried causes."""

    def __init__(self, graph: GraphLike | SearchResult) -> None:
        self.graph = graph.graph if isinstance(graph, SearchResult) else as_graph(graph)
        index = self.graph.index
        self._ambiguous = {
            (index(middle), 1 << index(x) | 1 << index(y))
            for x, middle, y in getattr(graph, "ambiguous", ())
        }
        for edge in self.graph.edges:
            if edge[2:] not in ((TAIL, ARROW), (TAIL, TAIL), (ARROW, ARROW)):
                raise ValueError(
                    f"IDA needs a CPDAG, but the graph has {edge}. For a PAG, use backdoor_sets."
                )
        check_declarations(self.graph)
        if self.graph.kind == "dag":
            as_dag(self.graph)  # there <-> is a hidden common cause, not a conflict
        self._pdag = Pdag(self.graph.build_masks(self.graph.neighbours))
        for edge in self.graph.edges:
            if edge[2:] != (TAIL, TAIL):
                orient = self._pdag.orient_edge if edge.is_directed else self._pdag.mark_conflict
                orient(index(edge.source), index(edge.target))

    def _get_nodes(self, mask: NodeMask) -> tuple[Node, ...]:
        return tuple(self.graph.nodes[node] for node in to_indices(mask))

    def _may_be_collider(self, a: NodeIndex, x: NodeIndex, b: NodeIndex) -> bool:
        return bool(self._pdag.adjacent[a] >> b & 1) or (x, 1 << a | 1 << b) in self._ambiguous

    def _describe_conflict(self, x: NodeIndex) -> str:
        """Return why no CPDAG has these edges at `x`, or "" if there is no conflict."""
        pdag, nodes = self._pdag, self.graph.nodes
        edges, undirected_neighbours = (
            self.graph.get_incident_edges(nodes[x]),
            to_indices(pdag.undirected[x]),
        )
        if conflict_edges := [edge for edge in edges if edge[2:] == (ARROW, ARROW)]:
            return f"the direction of {format_list(conflict_edges)} is disputed"
        if len(edges) > pdag.adjacent[x].bit_count():
            return "two edges join it to the same node"
        if cycle := find_path(pdag.children, pdag.children[x], 1 << x):
            return f"the directed edges among {format_list(self._get_nodes(cycle))} form a cycle"
        for a, b in itertools.product(to_indices(pdag.parents[x]), undirected_neighbours):
            if not self._may_be_collider(a, x, b):
                return (
                    f"no CPDAG has {nodes[a]} --> {nodes[x]} --- {nodes[b]} with its ends apart "
                    "(if pc left this triple ambiguous, pass its result in place of its graph)"
                )
        for a, b in itertools.combinations(undirected_neighbours, 2):
            ends = 1 << a | 1 << b
            blocked = (pdag.adjacent[x] | 1 << x) & ~ends
            if not self._may_be_collider(a, x, b) and (
                path := find_path(pdag.undirected, 1 << a, 1 << b, blocked)
            ):
                cycle_names = format_list(self._get_nodes(path | 1 << x))
                return f"the undirected cycle through {cycle_names} has no chord"
        return ""

    def list_parent_sets(self, cause: Node) -> list[tuple[Node, ...]]:
        """Return the parents, with each set of undirected neighbours that adds no collider."""
        x, pdag = self.graph.index(cause), self._pdag
        conflict = self._describe_conflict(x)
        candidates = [] if conflict else [pdag.parents[x]]
        for node in to_indices(pdag.undirected[x]):
            compatible = to_mask(
                a for a in to_indices(pdag.adjacent[x]) if self._may_be_collider(a, x, node)
            )
            candidates += [
                parent_mask | 1 << node
                for parent_mask in candidates
                if not parent_mask & ~compatible
            ]
            if len(candidates) > MAX_PARENT_SETS:
                raise TooLarge(
                    f"{cause} has more than {MAX_PARENT_SETS:,} possible sets of parents. "
                    "Learn a sparser graph, or direct some edges with background knowledge."
                )
        acyclic = [
            parent_mask
            for parent_mask in candidates
            if not any(
                pdag.parents[node] & pdag.adjacent[x] & ~parent_mask
                for node in to_indices(parent_mask)
            )
        ]
        if not acyclic:
            reason = conflict or "every direction of its edges makes a cycle or a new collider"
            raise UndefinedEffectError(f"IDA cannot tell the parents of {cause}: {reason}.")
        return list(map(self._get_nodes, acyclic))


def list_member_parent_sets(graph: Graph, cause: Node) -> list[tuple[Node, ...]]:
    """Return the parents of `cause` in each DAG of a CPDAG. A DAG represents only itself."""
    try:
        as_cpdag(graph)
    except ValueError as error:
        raise ValueError(
            f'Global IDA needs a valid CPDAG. {error} method="local" needs one only at the cause.'
        ) from None
    components = find_undirected_components(graph)
    if (
        size := math.prod(class_size(subgraph) for subgraph in components if subgraph.edges)
    ) > MAX_DAGS:
        raise TooLarge(
            f"Global IDA lists at most {MAX_DAGS:,} DAGs, but this class has {size:,}. "
            'method="local" gives the same set of effects.'
        )
    # Components are directed independently, so only that of the cause has to be listed.
    component = next(subgraph for subgraph in components if cause in subgraph.nodes)
    counts = Counter(dag.parents(cause) for dag in members(component))
    return [
        tuple(sorted((*graph.parents(cause), *chosen), key=graph.index))
        for chosen, count in counts.items()
        for _ in range(count * size // counts.total())
    ]
