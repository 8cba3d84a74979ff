"""The first stage of PC: remove every edge whose ends some set of neighbours separates."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...core.formatting import format_count, format_probability
from ...core.progress import ProgressMonitor
from ...core.types import Array
from ..bitsets import rows_to_masks
from ..structure.pdag import Pdag
from .independence import FisherZ, IndependenceTest
from .results import Recorder
from .separating_sets import SeparatingSets

FEWER_TESTS_REMEDY = "pass max_given=2 or a smaller alpha"
_QUERIES_PER_BATCH = 2**16
_PAIRS_PER_BATCH = 2**12
_CELLS_PER_BLOCK = 2**18
_INITIAL_QUOTA = 6


class Neighbours(NamedTuple):
    """An adjacency matrix and its CSR form: x has `members[starts[x] : starts[x + 1]]`."""

    matrix: Array
    starts: Array
    members: Array


class Skeleton:
    """The adjacency search of PC-stable, initialized by the marginal tests.

    Pairs marked in `fixed` stay adjacent, and pairs that are `forbidden` both ways never are.
    Subsets are tried by decreasing total dependence of their nodes, so even the separating sets do
    not depend on the order of the columns.

    References
    ----------
    Colombo and Maathuis (2014), J. Mach. Learn. Res. 15:3921.
    """

    def __init__(
        self,
        test: IndependenceTest,
        alpha: float,
        fixed: Array,
        forbidden: Array | None,
        recorder: Recorder,
        monitor: ProgressMonitor,
    ) -> None:
        self.test, self.alpha, self.fixed = test, alpha, fixed
        self._recorder, self._monitor = recorder, monitor
        self.adjacent, self.order = test.find_marginal_dependence(alpha, monitor)
        self.test_count = math.comb(len(self.order), 2)
        self.adjacent |= fixed
        self.notes: list[str] = []
        self.separating_sets = SeparatingSets(test.nodes, ~self.adjacent)
        allowed = ~np.eye(len(self.order), dtype=bool)
        if forbidden is not None:
            allowed &= ~(forbidden & forbidden.T)
        self.adjacent &= allowed
        if recorder:
            recorder.add_step("start", "Every pair is joined.", as_pdag(allowed).to_graph)
            self._record_removals(allowed, np.argwhere(np.triu(allowed & ~self.adjacent)))

    def run_search(self, max_given: int) -> None:
        """Remove edges by conditioning sets of increasing size, up to `max_given`."""
        for size in range(1, max_given + 1):
            if np.count_nonzero(self.adjacent, axis=1).max() <= size:
                return
            self._remove_separated_edges(size)
        if np.count_nonzero(self.adjacent, axis=1).max() > max_given + 1:
            self.notes.append(
                f"Conditioning sets were limited to {format_count(max_given, 'variable')}: "
                "larger ones might remove more edges."
            )

    def _record_removals(self, adjacent: Array, queries: Array) -> None:
        for query in sorted(queries.tolist()):
            x, y, *given = query
            adjacent[x, y] = adjacent[y, x] = False
            pvalue = self.test.pvalues(np.array([query], np.int32))[0]
            pvalue_text = format_probability(pvalue, 2)
            text = f"{{0}} and {{1}} are independent given {{given}} (p = {pvalue_text})."
            phase = f"sets of size {len(given)}"
            self._recorder.add_step(phase, text, as_pdag(adjacent).to_graph, (x, y), given)

    def build_neighbour_lists(self) -> Neighbours:
        """Return a snapshot of the adjacencies, with each neighbour list sorted by `order`."""
        from .kernels import fill_neighbour_lists

        starts = np.empty(len(self.order) + 1, np.int64)
        members = np.empty(np.count_nonzero(self.adjacent), np.uint16)
        fill_neighbour_lists(self.adjacent, self.order, starts, members)
        return Neighbours(self.adjacent.copy(), starts, members)

    def _remove_separated_edges(self, size: int) -> None:
        """Remove each edge whose endpoints are separated by `size` neighbours of either one."""
        from .kernels import list_removable_edges

        neighbours, node_count = self.build_neighbour_lists(), len(self.order)
        self._monitor.set_stage(f"{len(neighbours.members) // 2:,} edges, sets of size {size}")
        rows_per_block = max(_CELLS_PER_BLOCK // node_count, 1)
        for start in range(0, node_count, rows_per_block):
            pairs = list_removable_edges(
                self.adjacent,
                self.fixed,
                self.order,
                start,
                min(start + rows_per_block, node_count),
            )
            removed = self._find_first_separations(pairs, neighbours, size)
            if self._recorder:
                self._record_removals(self.adjacent.copy(), removed)
            self.remove_edges(removed)

    def remove_edges(self, queries: Array) -> None:
        """Remove the edge of each query (x, y, given …), and store its separating set."""
        self.separating_sets.add_sets(queries)
        x, y = queries[:, 0], queries[:, 1]
        self.adjacent[x, y] = self.adjacent[y, x] = False

    def _find_first_separations(self, pairs: Array, neighbours: Neighbours, size: int) -> Array:
        """Return the first separating query of each pair that has one."""
        from .kernels import find_single_separators

        if size == 1 and isinstance(test := self.test, FisherZ):
            threshold = test.compute_threshold(self.alpha, 1)
            separators = np.empty(len(pairs), np.int32)
            test_count = find_single_separators(
                test.correlation, threshold, pairs, separators, *neighbours
            )
            self.test_count += test_count
            self._monitor.update(test_count)
            return np.column_stack([pairs, separators])[separators >= 0]
        is_resolved = np.zeros(len(pairs), bool)
        separating_queries = [np.empty((0, size + 2), np.int32)]
        for pair_indices, queries, separated in self.iterate_test_batches(
            pairs, neighbours, [size], is_resolved
        ):
            hits = np.flatnonzero(separated)
            first_hits = hits[np.diff(pair_indices[hits], prepend=-1) != 0]
            is_resolved[pair_indices[first_hits]] = True
            separating_queries.append(queries[first_hits])
        return np.concatenate(separating_queries)

    def are_independent(self, queries: Array) -> Array:
        """Run and count the tests, and return whether each query is an independence."""
        self.test_count += len(queries)
        return self.test.run_queries(queries, self._monitor, self.alpha)

    def iterate_test_batches(
        self,
        pairs: Array,
        neighbours: Neighbours,
        sizes: Sequence[int],
        is_resolved: Array | None = None,
    ) -> Iterator[tuple[Array, Array, Array]]:
        """Test `pairs` given subsets of their neighbours, in batches.

        Each batch is (pair indices, queries, whether independent). A pair that the caller marks in
        `is_resolved` between batches is not tested again.
        """
        from . import kernels

        max_degrees = np.diff(neighbours.starts)[pairs].max(axis=1, initial=0)
        pair_indices = np.empty(_QUERIES_PER_BATCH, np.int32)
        for size in sizes:
            queries = np.empty((_QUERIES_PER_BATCH, size + 2), np.int32)
            eligible = np.flatnonzero(max_degrees >= size)
            for start in range(0, len(eligible), _PAIRS_PER_BATCH):
                active = eligible[start : start + _PAIRS_PER_BATCH]
                cursors = np.zeros((len(active), size + 1), np.int32)
                cursors[:, 1:] = np.arange(size)
                quota = _QUERIES_PER_BATCH if is_resolved is None else _INITIAL_QUOTA
                while len(active):
                    quota = min(quota, _QUERIES_PER_BATCH // len(active))
                    query_count = kernels.fill_next_queries(
                        pairs, active, cursors, quota, *neighbours, pair_indices, queries
                    )
                    yield (
                        pair_indices[:query_count],
                        queries[:query_count],
                        self.are_independent(queries[:query_count]),
                    )
                    is_active = cursors[:, 0] != kernels.EXHAUSTED
                    if is_resolved is not None:
                        is_active &= ~is_resolved[active]
                    active, cursors, quota = active[is_active], cursors[is_active], 4 * quota


def as_pdag(adjacent: Array) -> Pdag:
    """Convert a Boolean adjacency matrix to an undirected `Pdag`."""
    return Pdag(rows_to_masks(adjacent))
