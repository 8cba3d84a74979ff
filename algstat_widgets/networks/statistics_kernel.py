"""The named statistics of a list of edges.

A chain takes about one step per edge between two records, so recomputing the statistic for each
record is cheaper than updating it after every move.
"""

# In a kernel, int and np.int64 are one type.
# mypy: disable-error-code="assignment, return-value"

from typing import NamedTuple

import numpy as np

from ..core.jit import borrowing_kernel, kernel
from ..core.types import Array
from ..sampling.random_kernel import draw_bits
from .store_kernel import ChainConfig, count_edges_between, get_pair_key

PEARSON, TRIANGLES, MUTUAL, NO_STATISTIC = range(4)
_U = np.uint64


class StatisticWorkspace(NamedTuple):
    """The choice of statistic, with its constants and scratch arrays."""

    statistic: int
    baseline: float  # the value for the empty graph
    terms: Array  # as in `NetworkFit.pearson_terms`
    classes: Array
    ranks: Array  # of the nodes, by degree
    node_scratch: Array  # five scratch rows; those that hold counts are reset to zero
    heads: Array  # scratch for each edge


@borrowing_kernel
def _sum_pearson_terms(
    config: ChainConfig, ends: Array, store: Array, workspace: StatisticWorkspace
) -> float:
    terms, total = workspace.terms, 0.0
    for end in range(0, len(ends), 2):
        u, v = ends[_U(end)], ends[_U(end + 1)]
        a, b = workspace.classes[_U(u)], workspace.classes[_U(v)]
        term = terms[0, a, b]
        if config.multiple:
            term *= count_edges_between(config, store, u, v)
        elif len(terms) > 1 and count_edges_between(config, store, v, u):
            term = (term + terms[1, b, a]) / 2
        total += term
    return total


@kernel(inline="always")
def _orient_edge(
    config: ChainConfig, ends: Array, ranks: Array, end: int
) -> tuple[np.uint32, np.uint32]:
    """Direct an undirected edge to its node of higher degree, to keep adjacency lists short."""
    is_reversed = not config.directed and ranks[_U(ends[_U(end)])] > ranks[_U(ends[_U(end + 1)])]
    return np.uint32(ends[_U(end + is_reversed)]), np.uint32(ends[_U(end + 1 - is_reversed)])


@borrowing_kernel
def _build_adjacency_lists(config: ChainConfig, ends: Array, workspace: StatisticWorkspace) -> int:
    """Sort the arcs by their tails, and return the number of distinct tails."""
    tails, starts, sizes = (
        workspace.node_scratch[0],
        workspace.node_scratch[1],
        workspace.node_scratch[2],
    )
    count = filled = 0
    for end in range(0, len(ends), 2):
        tails[_U(count)] = u = _orient_edge(config, ends, workspace.ranks, end)[0]
        count += sizes[u] == 0
        sizes[u] += 1
    for u in tails[:count]:
        starts[u] = filled = filled + sizes[u]
    for end in range(0, len(ends), 2):
        u, v = _orient_edge(config, ends, workspace.ranks, end)
        starts[u] -= 1
        workspace.heads[starts[u]] = v
    return count


@borrowing_kernel
def _count_triangles(
    config: ChainConfig, ends: Array, store: Array, workspace: StatisticWorkspace
) -> float:
    """Count the triples u → v → w with u → w."""
    tails, heads = (
        workspace.node_scratch[0][: _build_adjacency_lists(config, ends, workspace)],
        workspace.heads,
    )
    starts, sizes = workspace.node_scratch[1], workspace.node_scratch[2]
    marks, pending, total = workspace.node_scratch[3], workspace.node_scratch[4], 0.0
    for u in tails:
        successors = heads[starts[u] : starts[u] + sizes[u]]
        for v in successors:
            pending[v] = marks[v] = marks[v] + 1
        for v in successors:
            closed_count = 0
            if config.directed and sizes[v] > 8 * len(successors):  # a hub
                for w in successors:
                    closed_count += count_edges_between(config, store, np.int64(v), np.int64(w))
            elif pending[v]:  # parallel edges are all counted at the first
                for k in range(_U(starts[v]), _U(starts[v] + sizes[v])):
                    closed_count += np.int64(marks[heads[k]])
            total += float(closed_count) * pending[v]
            pending[v] = 0
        for v in successors:
            marks[v] = 0
    for u in tails:
        sizes[u] = 0
    return total


@borrowing_kernel
def compute_statistic(
    config: ChainConfig, ends: Array, store: Array, workspace: StatisticWorkspace
) -> float:
    """Compute the statistic of `workspace` for the current graph."""
    if workspace.statistic == PEARSON:
        return workspace.baseline + _sum_pearson_terms(config, ends, store, workspace)
    if workspace.statistic == TRIANGLES:
        return _count_triangles(config, ends, store, workspace)
    reciprocated_count = 0
    if workspace.statistic == MUTUAL and config.directed:
        for end in range(0, len(ends), 2):
            reciprocated_count += count_edges_between(
                config, store, ends[_U(end + 1)], ends[_U(end)]
            )
    return reciprocated_count / 2


@borrowing_kernel
def compute_graph_hash(config: ChainConfig, ends: Array) -> int:
    """Sum a pseudorandom number for each edge.

    The sum measures how fast the graph changes, even where the statistic is almost constant.
    """
    total = 0
    for edge in range(len(ends) // 2):
        key = get_pair_key(config, ends[2 * edge], ends[2 * edge + 1])
        total += np.int64(draw_bits(key)[1] >> _U(54)) - 512
    return total
