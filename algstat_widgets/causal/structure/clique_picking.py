"""The size of a Markov equivalence class, by the clique-picking algorithm."""

import math
from collections.abc import Sequence
from functools import cache

from ..bitsets import NodeIndex, NodeMask, maximum_cardinality_search, to_indices
from ..graph import GraphLike
from .equivalence import as_cpdag
from .pdag import Pdag

type TreeEdge = tuple[int, int]
"""A directed edge of the clique tree, as two clique indices."""


@cache
def _count_orders_without_prefixes(size: int, prefixes: tuple[int, ...]) -> int:
    """Count the orders of a set that start with none of some nested subsets of ascending sizes."""
    return math.factorial(size) - sum(
        math.factorial(size - prefix) * _count_orders_without_prefixes(prefix, prefixes[:index])
        for index, prefix in enumerate(prefixes)
    )


class _CliqueTree:
    """The maximal cliques of a chordal component. Those that contain a node form a subtree."""

    def __init__(self, neighbours: Sequence[NodeMask], root: NodeIndex) -> None:
        self.cliques, self.tree_neighbours = [0], [list[int]()]
        clique_indices: dict[int, int] = {}
        for node, predecessors in maximum_cardinality_search(neighbours, [root]).items():
            if predecessors != self.cliques[-1]:
                parent_clique = max(clique_indices[other] for other in to_indices(predecessors))
                self.tree_neighbours[parent_clique].append(len(self.cliques))
                self.tree_neighbours.append([parent_clique])
                self.cliques.append(predecessors)
            self.cliques[-1] |= 1 << node
            clique_indices[node] = len(self.cliques) - 1
        self._counts: dict[tuple[int, int], int] = {}

    def _split_subtree(
        self, root_clique: int, preceding: NodeMask
    ) -> tuple[list[TreeEdge], list[TreeEdge]]:
        """Return the subtree whose separators strictly contain `preceding`, and its boundary."""
        inner_edges, boundary_edges = [(root_clique, root_clique)], list[TreeEdge]()
        for previous, current in inner_edges:
            for successor in self.tree_neighbours[current]:
                if successor != previous:
                    separator = self.cliques[current] & self.cliques[successor]
                    is_inner = separator != preceding and not preceding & ~separator
                    (inner_edges if is_inner else boundary_edges).append((current, successor))
        return inner_edges[1:], boundary_edges

    def count_orientations(self, root_clique: int = 0, preceding: NodeMask = 0) -> int:
        """Count the orientations of the subtree at `root_clique` that put `preceding` first."""
        if (root_clique, preceding) not in self._counts:
            tree_edges = self._split_subtree(root_clique, preceding)[0]
            total = self._sum_over_first_cliques(root_clique, preceding, tree_edges)
            self._counts |= {
                (clique, preceding): total for clique in (root_clique, *(t for _, t in tree_edges))
            }
        return self._counts[root_clique, preceding]

    def _sum_over_first_cliques(
        self, root_clique: int, preceding: NodeMask, tree_edges: list[TreeEdge]
    ) -> int:
        # 1. Count the orientations beyond each tree edge. Its separator comes first, which leaves
        # one subtree undirected; the same holds at each tree edge that leaves this subtree.
        branch_counts: dict[TreeEdge, int] = {}
        for current, successor in [
            *reversed(tree_edges),
            *(tree_edge[::-1] for tree_edge in tree_edges),
        ]:
            separator = self.cliques[current] & self.cliques[successor]
            outgoing_edges = (
                tree_edge
                for tree_edge in self._split_subtree(successor, separator)[1]
                if tree_edge != (successor, current)
            )
            branch_counts[current, successor] = self.count_orientations(
                successor, separator
            ) * math.prod(branch_counts.get(tree_edge, 1) for tree_edge in outgoing_edges)
        # 2. Sum over the first clique. An order that starts with a separator on the tree path
        # from the root was counted for an earlier clique.
        separators: dict[int, list[int]] = {root_clique: []}
        for current, successor in tree_edges:
            separator = self.cliques[current] & self.cliques[successor] & ~preceding
            nested = [
                other
                for other in separators[current]
                if other != separator and not other & ~separator
            ]
            separators[successor] = [*nested, separator]
        return sum(
            _count_orders_without_prefixes(
                (self.cliques[current] & ~preceding).bit_count(),
                tuple(map(int.bit_count, prefixes)),
            )
            * math.prod(
                branch_counts.get((current, successor), 1)
                for successor in self.tree_neighbours[current]
            )
            for current, prefixes in separators.items()
        )


def class_size(graph: GraphLike) -> int:
    """Count the DAGs in a Markov equivalence class, without enumerating them.

    Parameters
    ----------
    graph : GraphLike
        A DAG or a CPDAG.

    Returns
    -------
    int
        The number of DAGs.

    References
    ----------
    Wienöbst, Bannach and Liśkiewicz (2021), AAAI 35.

    Examples
    --------
    >>> class_size("A --> B --> C --> D")
    4
    """
    pdag = Pdag.from_graph(as_cpdag(graph))
    trees = (
        _CliqueTree(pdag.undirected, to_indices(nodes)[0]) for nodes in pdag.find_chain_components()
    )
    return math.prod(tree.count_orientations() for tree in trees)
