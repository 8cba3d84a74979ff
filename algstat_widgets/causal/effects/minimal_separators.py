"""Enumeration of the minimal vertex separators of two nodes, with polynomial delay."""

from collections.abc import Iterator, Sequence

from ..bitsets import NodeIndex, NodeMask, to_indices


def _find_component(
    adjacency: Sequence[NodeMask], start: NodeMask, removed: NodeMask
) -> tuple[NodeMask, NodeMask]:
    """Return the nodes that `start` reaches without entering `removed`, and their boundary."""
    component, frontier, neighbours = start, start, 0
    while frontier:
        for node in to_indices(frontier):
            neighbours |= adjacency[node]
        frontier = neighbours & ~removed & ~component
        component |= frontier
    return component, neighbours & ~component


def iterate_minimal_separators(
    adjacency: Sequence[NodeMask], source: NodeIndex, target: NodeIndex
) -> Iterator[NodeMask]:
    """Yield, as bit sets, the minimal separators of two nodes of an undirected graph.

    Each branch either moves one node of the separator to the source's side, or fixes it in the
    separator. Reference: Takata (2010), Discrete Appl. Math. 158:1660.
    """
    stack = [(1 << source, 0)]
    while stack:
        source_side, fixed = stack.pop()
        boundary = _find_component(adjacency, source_side, ~source_side)[1]
        if boundary >> target & 1:
            continue
        separator = _find_component(adjacency, 1 << target, boundary)[1]
        if fixed & ~separator:
            continue
        source_side = _find_component(adjacency, 1 << source, separator)[0]
        yield separator
        for node in to_indices(separator & ~fixed):
            stack.append((source_side | 1 << node, fixed))
            fixed |= 1 << node
