"""The second stages of FCI and FCI+, which find separating sets beyond the neighbours."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from ...core.errors import TooLarge
from ...core.types import Array
from ..bitsets import (
    NodeIndex,
    NodeMask,
    find_reachable_mask,
    iter_adjacent_pairs,
    iter_subsets,
    to_indices,
    to_mask,
)
from ..notation import ARROW
from .marks import Marks
from .search_state import FciSearchState

MAX_TESTS = 10**9
_ROWS_PER_BATCH = 2**15
_BASES_PER_BATCH = 2**8


def _find_possible_ancestors(
    possible_parents: list[int], node: NodeIndex, avoided: NodeIndex
) -> NodeMask:
    """Return the possible ancestors of `node`, by paths that do not pass through `avoided`."""
    return find_reachable_mask(
        [*possible_parents[:avoided], 0, *possible_parents[avoided + 1 :]], 1 << node
    )


def _find_possible_d_sep(
    marks: Marks, x: NodeIndex, y: NodeIndex, allowed: NodeMask, ancestors_of_y: NodeMask
) -> NodeMask:
    """Return the endpoints of the walks from x in `allowed` whose inner nodes may be colliders.

    Such a collider is an ancestor of x or y, and the first cannot be an ancestor of x.
    """
    adjacent, arrowheads = marks.adjacent, marks.near[ARROW]
    allowed &= ~(1 << x | 1 << y)
    reached, visited = adjacent[x] & allowed, defaultdict[int, int](int)
    queue = [(x, node) for node in to_indices(reached & ancestors_of_y)]
    for previous, node in queue:
        successors = adjacent[previous] | (
            arrowheads[node] if arrowheads[node] >> previous & 1 else 0
        )
        if unvisited := successors & adjacent[node] & allowed & ~visited[node] & ~(1 << previous):
            visited[node] |= unvisited
            reached |= unvisited
            queue += [(node, successor) for successor in to_indices(unvisited)]
    return reached


def _find_edges_to_retest(marks: Marks) -> dict[tuple[int, int], int]:
    """Return, for each edge that may be spurious, a superset of a set that would separate it.

    D-SEP of either endpoint separates a spurious edge, so the smaller one suffices. If one lies
    among the neighbours of its endpoint, then the skeleton search has tested the edge.
    """
    possible_parents, candidates_by_edge = marks.list_possible_parents(), {}
    for x, y in iter_adjacent_pairs(marks.adjacent):
        if min(marks.adjacent[x].bit_count(), marks.adjacent[y].bit_count()) < 3:
            continue  # a false edge needs, at each end, a collider and a cause besides itself
        ancestors = {
            x: _find_possible_ancestors(possible_parents, x, y),
            y: _find_possible_ancestors(possible_parents, y, x),
        }
        options = []
        for end, other in (x, y), (y, x):
            candidates = _find_possible_d_sep(
                marks, end, other, ancestors[x] | ancestors[y], ancestors[other]
            )
            if not candidates & ~marks.adjacent[end]:
                break
            options.append((candidates.bit_count(), end, other, candidates))
        else:
            _, end, other, candidates = min(options)
            candidates_by_edge[end, other] = candidates
    return candidates_by_edge


@lru_cache(maxsize=256)
def _build_combinations(count: int, size: int) -> Array:
    return np.array(list(itertools.combinations(range(count), size)), np.int8)


def _iterate_combination_batches(count: int, size: int) -> Iterator[Array]:
    """Yield the subsets of range(count) with `size` members, in lexicographic batches of rows."""
    if size == 1 or (count < 128 and math.comb(count, size) <= _ROWS_PER_BATCH):
        yield np.arange(count)[:, None] if size == 1 else _build_combinations(count, size)
        return
    for first in range(count - size + 1):
        for suffixes in _iterate_combination_batches(count - first - 1, size - 1):
            yield np.column_stack([np.full(len(suffixes), first), suffixes + np.int32(first + 1)])


def _test_candidate_subsets(state: FciSearchState, candidate_rows: Array, size: int) -> None:
    """Test each row (x, y, candidates …) given its subsets of `size`; remove separated edges."""
    for combinations in _iterate_combination_batches(candidate_rows.shape[1] - 2, size):
        columns = np.empty((len(combinations), size + 2), np.intp)
        columns[:, :2], columns[:, 2:] = (0, 1), combinations
        columns[:, 2:] += 2
        batch_size = max(_ROWS_PER_BATCH // len(combinations), 1)
        for start in range(0, len(candidate_rows), batch_size):
            rows = (
                candidate_rows[start : start + batch_size]
                .take(columns, axis=1)
                .reshape(-1, size + 2)
            )
            for x, y, *given in rows[state.run_test_rows(rows)].tolist():
                state.remove_edge(x, y, to_mask(given))


def search_possible_d_sep(state: FciSearchState) -> None:
    """Run the second stage of FCI, with conditioning sets of increasing size."""
    candidates_by_edge = _find_edges_to_retest(state.build_initial_marks())
    counts = [candidates.bit_count() for candidates in candidates_by_edge.values()]
    sizes, test_count = range(1, min(max(counts, default=0), state.max_given) + 1), 0
    for size in sizes:
        test_count += sum(math.comb(count, size) for count in counts)
        if test_count > MAX_TESTS:
            raise TooLarge(
                f"FCI could need more than {MAX_TESTS:,} tests, among up to {max(counts)} "
                f"candidates for an edge. Pass max_given={size - 1}, or use fci_plus or rfci."
            )
    for size in sizes:
        state.monitor.set_stage(f"Possible-D-SEP, sets of size {size}")
        rows_by_length = defaultdict(list)
        for (x, y), candidates in candidates_by_edge.items():
            if candidates.bit_count() >= size and state.adjacent[x] >> y & 1:
                rows_by_length[candidates.bit_count()].append((x, y, *to_indices(candidates)))
        for rows in rows_by_length.values():
            _test_candidate_subsets(state, np.array(rows, np.int32), size)


def _build_augmented_skeleton(state: FciSearchState) -> Marks:
    """Add an arrowhead at each node that makes a minimally separated pair dependent.

    Such a node is no ancestor of the pair or of its separating set.
    """
    marks = state.build_initial_marks()
    adjacent, arrowheads, all_nodes = (
        marks.adjacent,
        marks.near[ARROW],
        (1 << len(marks.adjacent)) - 1,
    )
    for x in range(len(adjacent)):
        queries, implied_arrowheads = [], []
        for y in to_indices(marks.get_nonadjacent(x) & all_nodes >> x << x):
            given = state.get_separating_set(x, y)
            if given.bit_count() >= state.max_given:
                continue
            members, neighbours = given | 1 << x | 1 << y, 0
            for member in to_indices(members):
                neighbours |= adjacent[member]
            for node in to_indices(neighbours & ~members):
                if members & adjacent[node] & ~arrowheads[node]:
                    queries.append((x, y, given | 1 << node))
                    implied_arrowheads.append((node, members))
        for arrowhead, separated in zip(
            implied_arrowheads, state.run_ci_tests(queries), strict=True
        ):
            if not separated:
                marks.set_marks(ARROW, *arrowhead)
    return marks


def _build_hierarchy(state: FciSearchState, nodes: NodeMask, max_size: int) -> NodeMask:
    """Close `nodes` under adding separating sets, stopping once it exceeds `max_size`."""
    processed = 0
    while (pending := nodes & ~processed) and nodes.bit_count() <= max_size:
        x = to_indices(pending)[0]
        for y in to_indices(processed & ~state.adjacent[x]):
            nodes |= state.get_separating_set(x, y)
        processed |= 1 << x
    return nodes


def _test_hierarchies(state: FciSearchState, x: NodeIndex, y: NodeIndex) -> bool:
    endpoints, max_size = 1 << x | 1 << y, state.max_given + 2
    neighbours = (state.adjacent[x] | state.adjacent[y]) & ~endpoints
    bases = itertools.takewhile(
        lambda base: base.bit_count() <= state.max_given, iter_subsets(neighbours)
    )
    while batch := list(itertools.islice(bases, _BASES_PER_BATCH)):
        hierarchies = dict.fromkeys(
            _build_hierarchy(state, base | endpoints, max_size) for base in batch
        )
        if state.remove_separated_edges(
            [
                (x, y, hierarchy ^ endpoints)
                for hierarchy in hierarchies
                if hierarchy.bit_count() <= max_size
            ]
        ):
            return True
    return False


def search_hierarchies(state: FciSearchState) -> None:
    """Run the second stage of FCI+.

    A spurious edge lies in u <-> x <-> y <-> v, where u is a possible ancestor of y and v of x. It
    is separated by some neighbours, together with the sets that separate those.
    """
    state.monitor.set_stage("Hierarchies")
    has_removed = True
    while has_removed:
        marks, has_removed = _build_augmented_skeleton(state), False
        possible_parents = marks.list_possible_parents()
        bidirected = [
            near & far for near, far in zip(marks.near[ARROW], marks.far[ARROW], strict=True)
        ]
        for x, y in iter_adjacent_pairs(marks.adjacent):
            if bidirected[x] >> y & 1 and all(
                bidirected[end] & ~(1 << other) & find_reachable_mask(possible_parents, 1 << other)
                for end, other in ((x, y), (y, x))
            ):
                has_removed |= _test_hierarchies(state, x, y)
