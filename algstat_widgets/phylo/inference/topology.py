"""A binary unrooted tree with branch lengths that can be rearranged."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...core.types import Array
from ..trees.tree import Tree


@dataclass(frozen=True)
class Move:
    """Prune the subtree behind edge `pruned`, and regraft it on the last edge of `path`.

    `nodes[i]` is the near end of `path[i]`, so `nodes[0]` is where the subtree is attached. A path
    of two edges is a nearest-neighbour interchange (NNI) across the first.
    """

    pruned: int
    path: tuple[int, ...]
    nodes: tuple[int, ...]


def _round_length(length: float) -> float:
    return round(float(f"{length:.5g}"), 8)


class Topology:
    """Leaves are the nodes 0 to n − 1. An edge keeps its index when the tree is rearranged.

    Attributes
    ----------
    ends
        The two nodes of each edge.
    incident
        The edges at each node.
    lengths
        The length of each edge.
    """

    def __init__(self, leaf_count: int) -> None:
        self.leaf_count = leaf_count
        self.ends: list[list[int]] = []
        self.incident: list[list[int]] = [[] for _ in range(leaf_count)]
        self.lengths = np.zeros(2 * leaf_count - 3)

    @classmethod
    def from_distances(cls, distances: Array) -> Self:
        """Build a tree by Saitou and Nei's neighbour joining."""
        topology = cls(len(distances))
        active, matrix = list(range(len(distances))), distances.astype(float)
        while (count := len(active)) > 3:
            totals = matrix.sum(axis=1) / (count - 2)
            criterion = matrix - totals - totals[:, None]
            np.fill_diagonal(criterion, np.inf)
            i, j = sorted(divmod(int(criterion.argmin()), count))
            length = (matrix[i, j] + totals[i] - totals[j]) / 2
            active[i] = topology.join([active[i], active[j]], [length, matrix[i, j] - length])
            matrix[i] = matrix[:, i] = (matrix[i] + matrix[j] - matrix[i, j]) / 2
            matrix[j], active[j] = matrix[-1], active[-1]
            matrix[:, j] = matrix[:, -1]
            matrix, active = matrix[:-1, :-1], active[:-1]
        topology.join(active, (matrix.sum(axis=1) - matrix.sum() / 4).tolist())
        return topology

    def join(self, nodes: Sequence[int], lengths: Sequence[float]) -> int:
        """Add a node with an edge to each of `nodes`, and return it."""
        parent = len(self.incident)
        self.incident.append([])
        for node, length in zip(nodes, lengths, strict=True):
            self.add_edge(node, parent, length)
        return parent

    def add_edge(self, first: int, second: int, length: float) -> None:
        """Add an edge between two nodes. A negative `length` becomes 0."""
        self.lengths[len(self.ends)] = max(length, 0)
        self.incident[first].append(len(self.ends))
        self.incident[second].append(len(self.ends))
        self.ends.append([first, second])

    def copy(self) -> Self:
        """Return an independent copy."""
        clone = copy.copy(self)
        clone.ends = [list(nodes) for nodes in self.ends]
        clone.incident = [list(edges) for edges in self.incident]
        clone.lengths = self.lengths.copy()
        return clone

    def get_far_node(self, edge: int, node: int) -> int:
        """Return the end of `edge` that is not `node`."""
        return sum(self.ends[edge]) - node

    def get_other_edges(self, node: int, edge: int) -> list[int]:
        """Return the edges at `node` other than `edge`."""
        return [other for other in self.incident[node] if other != edge]

    def list_inner_edges(self) -> list[int]:
        """List the edges that do not end at a leaf."""
        return [edge for edge, nodes in enumerate(self.ends) if min(nodes) >= self.leaf_count]

    def traverse_from(self, edge: int, node: int) -> list[tuple[int, int]]:
        """List (edge, far node) breadth-first, starting along `edge` towards `node`."""
        queue = [(edge, node)]
        for parent_edge, parent in queue:
            for child_edge in self.incident[parent]:
                if child_edge != parent_edge:
                    queue.append((child_edge, sum(self.ends[child_edge]) - parent))
        return queue

    def list_subtrees(self, edge: int) -> list[list[int]]:
        """List the leaves of the subtrees A, B, C, D of the edge AB|CD, each nearest first."""
        return [
            [
                leaf
                for _, leaf in self.traverse_from(branch, self.get_far_node(branch, node))
                if leaf < self.leaf_count
            ]
            for node in self.ends[edge]
            for branch in self.get_other_edges(node, edge)
        ]

    def list_interchanges(self, edge: int) -> list[Move]:
        """List the moves that turn the edge AB|CD into AC|BD and into AD|BC."""
        near, far = self.ends[edge]
        pruned = self.get_other_edges(near, edge)[0]
        return [
            Move(pruned, (edge, target), (near, far)) for target in self.get_other_edges(far, edge)
        ]

    def get_local_edges(self, move: Move) -> list[int]:
        """Return the edges A, B, C, D and AB|CD around the subtree C once `move` is applied."""
        pruned, path, nodes = move.pruned, move.path, move.nodes
        behind = path[-2] if len(path) > 2 else self.get_third_edge(nodes[0], pruned, path[0])
        return [behind, self.get_third_edge(nodes[-1], *path[-2:]), pruned, path[-1], path[0]]

    def get_third_edge(self, node: int, first: int, second: int) -> int:
        """Return the edge at `node` that is neither `first` nor `second`."""
        return sum(self.incident[node]) - first - second

    def apply_move(self, move: Move) -> None:
        """Rearrange the tree. The edge that pruning frees becomes half of the target edge."""
        joint, freed, target = move.nodes[0], move.path[0], move.path[-1]
        merged = self.get_third_edge(joint, move.pruned, freed)
        self.lengths[merged] += self.lengths[freed]
        self.lengths[[freed, target]] = self.lengths[target] / 2
        for edge, source, destination in (
            (merged, joint, move.nodes[1]),
            (freed, move.nodes[1], move.nodes[-1]),
            (target, move.nodes[-1], joint),
        ):
            self.ends[edge][self.ends[edge].index(source)] = destination
            self.incident[source].remove(edge)
            self.incident[destination].append(edge)

    def apply_interchange(self, edge: int, index: int) -> None:
        """Turn AB|CD into AC|BD (`index` 0) or AD|BC (1), and keep all lengths."""
        lengths = self.lengths.copy()
        self.apply_move(self.list_interchanges(edge)[index])
        self.lengths = lengths

    def compute_splits(self) -> dict[int, int]:
        """Map each edge to the bit set of the leaves on the side without leaf 0."""
        first_edge, splits = self.incident[0][0], dict[int, int]()
        for edge, node in reversed(
            self.traverse_from(first_edge, self.get_far_node(first_edge, 0))
        ):
            children = self.get_other_edges(node, edge)
            splits[edge] = sum(splits[child] for child in children) if children else 1 << node
        return splits

    def compute_edge_keys(self) -> dict[int, frozenset[int]]:
        """Map each inner edge to a key that changes only if the four subtrees around it do."""
        splits = self.compute_splits()
        return {
            edge: frozenset(splits[e] for node in self.ends[edge] for e in self.incident[node])
            for edge in self.list_inner_edges()
        }

    def to_tree(self, names: Sequence[str], supports: Mapping[int, float]) -> Tree:
        """Convert to a `Tree` with the first taxon at the top level.

        Inner edges that are not in `supports` are contracted.
        """
        first_edge = self.incident[0][0]
        subtrees: dict[int, list[tuple[int, Tree]]] = {}  # with their least leaves, for sorting
        for edge, node in reversed(
            self.traverse_from(first_edge, self.get_far_node(first_edge, 0))
        ):
            length = _round_length(self.lengths[edge])
            below = sorted(
                item for child in self.get_other_edges(node, edge) for item in subtrees[child]
            )
            if node < self.leaf_count:
                below = [(node, Tree(names[node], length))]
            elif edge in supports:
                children = tuple(tree for _, tree in below)
                below = [(below[0][0], Tree("", length, children, support=supports[edge]))]
            subtrees[edge] = below
        first_leaf = Tree(names[0], _round_length(self.lengths[first_edge]))
        return Tree(children=(first_leaf, *(tree for _, tree in subtrees[first_edge])))
