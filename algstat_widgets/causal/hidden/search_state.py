"""The state of an FCI search: a skeleton, its separating sets, and the marks that they imply."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ...core.progress import ProgressMonitor
from ...core.types import Array
from ..bitsets import (
    NodeIndex,
    NodeMask,
    Triple,
    find_unshielded_triples,
    iter_subsets,
    rows_to_masks,
    to_indices,
    to_mask,
)
from ..learning.independence import IndependenceTest
from ..learning.knowledge import Knowledge
from ..learning.orientation import classify_triples
from ..learning.results import Recorder
from ..learning.skeleton import Skeleton
from ..notation import ARROW, TAIL
from .marks import Marks

type Query = tuple[NodeIndex, NodeIndex, NodeMask]
"""The nodes x and y, and the conditioning set."""


class _EdgeRemoved(Exception):
    """A signal to restart the orientation, because its marks depend on a removed edge."""


class FciSearchState:
    """The state of FCI, initialized by the skeleton search of PC.

    No conditioning set has more than `max_given` nodes. Nodes are numbered by the skeleton's
    `order`, so that no choice depends on the order of the columns.
    """

    def __init__(
        self,
        test: IndependenceTest,
        alpha: float,
        max_given: int,
        knowledge: Knowledge,
        monitor: ProgressMonitor,
    ) -> None:
        fixed, forbidden = knowledge.to_matrices(test.nodes)
        # A pair with neither direction allowed may still share a hidden cause.
        self.skeleton = Skeleton(test, alpha, fixed, None, Recorder(test.nodes, False), monitor)
        self.skeleton.run_search(max_given)
        self.max_given, self.monitor, order = max_given, monitor, self.skeleton.order
        self._columns, self._ranks = order.tolist(), np.argsort(order).tolist()
        self.nodes = [test.nodes[column] for column in self._columns]
        self.adjacent, self._fixed, self._forbidden = (
            rows_to_masks(matrix[order][:, order])
            for matrix in (self.skeleton.adjacent, fixed, forbidden)
        )
        self._separators: dict[tuple[int, int], int] = {}
        self._checked: set[Triple] = set()
        self.ambiguous: set[Triple] = set()

    def get_separating_set(self, x: NodeIndex, y: NodeIndex) -> NodeMask:
        """Return the set that separated the nonadjacent nodes x and y."""
        if (x, y) not in self._separators:
            columns = self.skeleton.separating_sets.get_indices(self._columns[x], self._columns[y])
            self._separators[x, y] = to_mask(self._ranks[column] for column in columns or ())
        return self._separators[x, y]

    def run_test_rows(self, rows: Array) -> Array:
        """Return whether each row (x, y, given …) is an independence."""
        return self.skeleton.are_independent(self.skeleton.order[rows])

    def run_ci_tests(self, queries: Sequence[Query]) -> list[bool]:
        """Return whether each query is an independence, testing in batches of equal size."""
        by_size, results = defaultdict(list), np.zeros(len(queries), bool)
        for index, (x, y, given) in enumerate(queries):
            by_size[given.bit_count()].append((index, x, y, *to_indices(given)))
        for rows in map(np.array, by_size.values()):
            results[rows[:, 0]] = self.run_test_rows(rows[:, 1:])
        return results.tolist()

    def remove_separated_edges(self, queries: Sequence[Query]) -> bool:
        """Remove each edge by its first separating query, and return whether any was removed."""
        separating_queries = itertools.compress(queries, self.run_ci_tests(queries))
        return sum(itertools.starmap(self.remove_edge, separating_queries)) > 0

    def remove_edge(self, x: NodeIndex, y: NodeIndex, given: NodeMask) -> bool:
        """Remove the edge unless it is fixed or absent, and return whether it was removed.

        A minimal subset of `given` is stored, since only then are its members ancestors.
        """
        if not (self.adjacent[x] & ~self._fixed[x]) >> y & 1:
            return False
        while reduced_queries := [(x, y, given ^ 1 << node) for node in to_indices(given)]:
            if True not in (results := self.run_ci_tests(reduced_queries)):
                break
            given = reduced_queries[results.index(True)][2]
        self.adjacent[x] ^= 1 << y
        self.adjacent[y] ^= 1 << x
        self.skeleton.remove_edges(self.skeleton.order[[[x, y, *to_indices(given)]]])
        return True

    def build_initial_marks(self, rule: str = "first") -> Marks:
        """Return the known marks and the unshielded colliders, after the extra tests of RFCI.

        Both edges of a triple must remain dependent given the set that separates its endpoints.
        Then its classification is correct even if the skeleton has edges that the MAG lacks.
        """
        while True:
            triples = find_unshielded_triples(self.adjacent)
            queries = {
                (min(end, middle), max(end, middle), given): None
                for x, middle, y in triples
                if (x, middle, y) not in self._checked
                and (given := self.get_separating_set(x, y) & ~(1 << middle))
                for end in (x, y)
            }
            self._checked.update(triples)
            if not self.remove_separated_edges(list(queries)):
                break
        self.ambiguous = self._find_ambiguous_triples(triples, rule)
        marks = Marks(self.adjacent, self.ambiguous)
        for node, (fixed, non_descendants) in enumerate(
            zip(self._fixed, self._forbidden, strict=True)
        ):
            marks.set_marks(ARROW, node, non_descendants)
            marks.set_marks(TAIL, node, fixed)
        marks.orient_colliders(filter(self._is_collider, set(triples) - self.ambiguous))
        return marks

    def _find_ambiguous_triples(self, triples: list[Triple], rule: str) -> set[Triple]:
        """Return the triples on which PC's vote disagrees with the set that removed the edge.

        The vote never overrides that set: next to a spurious edge, even an oracle can vote wrongly.
        """
        if rule == "first":
            return set()
        voted_colliders, undecided = classify_triples(self.skeleton, rule, self.max_given)
        colliders, tied = (
            set(map(self._renumber_triple, entry)) for entry in (voted_colliders, undecided)
        )
        return tied | {
            entry for entry in triples if self._is_collider(entry) != (entry in colliders)
        }

    def _renumber_triple(self, columns: Triple) -> Triple:
        x, middle, y = map(self._ranks.__getitem__, columns)
        return min(x, y), middle, max(x, y)

    def _is_collider(self, path: Sequence[int]) -> bool:
        return not self.get_separating_set(path[0], path[-1]) >> path[-2] & 1

    def _test_discriminating_path(self, path: list[int]) -> bool:
        """Retest the edges of `path`, and return whether its last inner node is a collider."""
        given = self.get_separating_set(path[0], path[-1])
        pairs = [*itertools.pairwise(path), *((node, path[-1]) for node in path[1:-2])]
        queries = [
            (x, y, subset) for x, y in pairs for subset in iter_subsets(given & ~(1 << x | 1 << y))
        ]
        if self.remove_separated_edges(queries):
            raise _EdgeRemoved
        return self._is_collider(path)

    def orient_edges(self, rule: str) -> Marks:
        """Apply the orientation rules, restarting whenever their tests remove an edge."""
        self.monitor.set_stage("Orienting")
        while True:
            marks = self.build_initial_marks(rule)
            try:
                marks.apply_rules(self._test_discriminating_path)
            except _EdgeRemoved:
                continue
            return marks

    def iterate_conflicts(self, marks: Marks) -> Iterator[tuple[Sequence[int], str]]:
        """Yield (nodes, reason) where `marks` contradict a separating set or a directed path."""
        for x, middle, y in find_unshielded_triples(self.adjacent):
            if (x, middle, y) in self.ambiguous:
                continue
            arrowheads = marks.near[ARROW][middle]
            has_both_arrowheads = arrowheads >> x & arrowheads >> y & 1
            is_collider = self._is_collider((x, middle, y))
            if has_both_arrowheads and not is_collider:
                yield (x, middle, y), "arrowheads meet at a node that helps to separate the ends"
            if is_collider and not has_both_arrowheads:
                yield (x, middle, y), "a collider contradicts the background knowledge"
        for pair in marks.iterate_false_arrowheads():
            yield pair, "an arrowhead says that the first is no ancestor, and a path that it is"
