"""Node sets as integer bit masks, the representation of graphs in the searches."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from ..core.types import Array

type NodeIndex = int
"""The index of a node in `Graph.nodes`."""

type NodeMask = int
"""A set of nodes: bit i is set if the node with index i is a member."""

type Triple = tuple[NodeIndex, NodeIndex, NodeIndex]
"""An unshielded triple (x, middle, y) with x < y."""


@lru_cache(maxsize=2**14)
def to_indices(mask: NodeMask) -> tuple[NodeIndex, ...]:
    """Return the indices of the set bits, in ascending order."""
    members = []
    while mask:
        lowest = mask & -mask
        members.append(lowest.bit_length() - 1)
        mask ^= lowest
    return tuple(members)


def to_mask(members: Iterable[NodeIndex]) -> NodeMask:
    """Return the bit mask of distinct node indices."""
    return sum(1 << member for member in members)


def iter_subsets(nodes: NodeMask) -> Iterator[NodeMask]:
    """Yield the subsets of `nodes` in order of size."""
    for size in range(nodes.bit_count() + 1):
        yield from map(to_mask, itertools.combinations(to_indices(nodes), size))


def iter_adjacent_pairs(adjacent: Sequence[NodeMask]) -> Iterator[tuple[NodeIndex, NodeIndex]]:
    """Yield each pair of adjacent nodes (x, y) once, with x < y."""
    return ((x, y) for x, others in enumerate(adjacent) for y in to_indices(others >> x << x))


def find_unshielded_triples(adjacent: Sequence[NodeMask]) -> list[Triple]:
    """Return the paths (x, middle, y) in which x and y are not adjacent."""
    return [
        (x, middle, y)
        for middle, others in enumerate(adjacent)
        for x in to_indices(others)
        for y in to_indices((others & ~adjacent[x]) >> x + 1 << x + 1)
    ]


def _iter_bfs_layers(
    successors: Sequence[NodeMask], start: NodeMask, blocked: NodeMask
) -> Iterator[NodeMask]:
    layer = start & ~blocked
    while layer:
        yield layer
        blocked |= layer
        next_layer = 0
        for node in to_indices(layer):
            next_layer |= successors[node]
        layer = next_layer & ~blocked


def find_reachable_mask(successors: Sequence[NodeMask], start: NodeMask) -> NodeMask:
    """Return the nodes that are reachable from `start`, including `start`."""
    return sum(_iter_bfs_layers(successors, start, 0))


def find_path(
    successors: Sequence[NodeMask], start: NodeMask, goal: NodeMask, blocked: NodeMask = 0
) -> NodeMask:
    """Return the nodes of a shortest path from `start` to `goal` that avoids `blocked`, or 0."""
    layers: list[int] = []
    for layer in _iter_bfs_layers(successors, start, blocked):
        if layer & goal:
            path = last = 1 << to_indices(layer & goal)[0]
            for earlier in reversed(layers):
                last = next(1 << node for node in to_indices(earlier) if successors[node] & last)
                path |= last
            return path
        layers.append(layer)
    return 0


def find_cliques(
    adjacent: Sequence[NodeMask], candidates: NodeMask, max_size: float = math.inf
) -> list[NodeMask]:
    """Return the cliques within `candidates`, including the empty one."""
    cliques = [0] if max_size >= 0 else []
    for node in to_indices(candidates):
        cliques += [
            clique | 1 << node
            for clique in cliques
            if not clique & ~adjacent[node] and clique.bit_count() < max_size
        ]
    return cliques


def maximum_cardinality_search(
    neighbours: Sequence[NodeMask], first: Sequence[NodeIndex]
) -> dict[NodeIndex, NodeMask]:
    """Visit one component: the nodes in `first`, then always one with most visited neighbours.

    Returns the previously visited neighbours of each node, in visiting order. In a chordal graph
    they form a clique, so as parents they create no unshielded collider.
    """
    predecessors: dict[NodeIndex, NodeMask] = {}
    visited_neighbour_counts: dict[int, int] = {}
    visited = 0
    while visited_neighbour_counts or len(predecessors) < len(first):
        is_prescribed = len(predecessors) < len(first)
        node = (
            first[len(predecessors)]
            if is_prescribed
            else max(visited_neighbour_counts, key=visited_neighbour_counts.__getitem__)
        )
        visited_neighbour_counts.pop(node, None)
        predecessors[node] = neighbours[node] & visited
        visited |= 1 << node
        for other in to_indices(neighbours[node] & ~visited):
            visited_neighbour_counts[other] = visited_neighbour_counts.get(other, 0) + 1
    return predecessors


def orient_chordal_graph(
    neighbours: Sequence[NodeMask], first: Iterable[NodeIndex] = ()
) -> dict[NodeIndex, NodeMask]:
    """Return parent sets that orient every component without an unshielded collider.

    Each node in `first` is the source of its component.
    """
    parents: dict[NodeIndex, NodeMask] = {}
    for root in (*first, *range(len(neighbours))):
        if root not in parents:
            parents |= maximum_cardinality_search(neighbours, [root])
    return parents


def rows_to_masks(matrix: Array) -> list[NodeMask]:
    """Return one bit mask per row of a Boolean matrix."""
    rows = np.packbits(matrix, axis=1, bitorder="little")
    return [int.from_bytes(row.tobytes(), "little") for row in rows]
