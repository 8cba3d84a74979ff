"""Quartets vote on the edges of a tree, with weights from their flattenings."""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.progress import check_deadlines
from ...core.types import Array
from ...data.alignment import Alignment
from ..invariants.all_quartets import all_quartet_scores
from ..invariants.flattenings import (
    compute_identical_pair_weights,
    compute_quartet_weights,
    quartet_scores,
)
from ..patterns.quartet_counter import QuartetCounter
from ..trees.quartets import SPLIT_ORDERS
from .bootstrap import BLOCK_COUNT
from .topology import Topology

_QUARTET_BUDGET, _MIN_QUARTETS_PER_EDGE = 1500, 16
_FIRST_DRAWS, _CLEAR_LEAD = 15, 7  # a lead of this many standard deviations needs no more draws
_TABLES_PER_BATCH = 256


@dataclass(frozen=True, eq=False)
class QuartetVoter:
    """Weighs the arrangements AB|CD, AC|BD and AD|BC of the four subtrees around an edge."""

    alignment: Alignment
    method: str
    classes: int | None

    @cached_property
    def counter(self) -> QuartetCounter:
        """The alignment, packed in bootstrap blocks."""
        return QuartetCounter(self.alignment, BLOCK_COUNT)

    @cached_property
    def _cached_totals(self) -> dict[bytes, Array]:
        return {}

    def compute_distances(self) -> Array:
        """Return the weight of the quartets that separate two taxa: ideally a tree metric."""
        scored = all_quartet_scores(self.alignment, method=self.method, classes=self.classes)
        weights, together = (
            compute_quartet_weights(scored.scores),
            np.zeros((len(self.alignment),) * 2),
        )
        votes = np.where(weights.any(axis=1, keepdims=True), weights, 1 / 3)
        for split, order in enumerate(SPLIT_ORDERS):
            a, b, c, d = scored.quartets[:, order].T
            np.add.at(together, (np.r_[a, b, c, d], np.r_[b, a, d, c]), np.tile(votes[:, split], 4))
        return (together.max() - together) * (1 - np.eye(len(self.alignment)))

    def select_quartets(self, subtrees: list[list[int]]) -> Array:
        """Return all with a leaf in each subtree or, past the budget, those of the first leaves."""
        sizes = [len(leaves) for leaves in subtrees]
        budget = max(_QUARTET_BUDGET // (len(self.alignment) - 3), _MIN_QUARTETS_PER_EDGE)
        while math.prod(sizes) > budget:
            sizes[sizes.index(max(sizes))] -= 1
        nearest = (leaves[:size] for leaves, size in zip(subtrees, sizes, strict=True))
        return np.array(list(itertools.product(*nearest)))

    def weigh_counts(self, counts: Array) -> Array:
        """Return the weights of the three arrangements for each table of `counts`."""
        check_deadlines()
        weights = compute_quartet_weights(quartet_scores(counts, self.method, self.classes))
        abstaining = ~weights.any(axis=-1)
        weights[abstaining] = compute_identical_pair_weights(counts[abstaining])
        return weights

    def score_arrangements(self, topology: Topology, edge: int) -> Array:
        """Return the total weight of each arrangement."""
        quartets = self.select_quartets(topology.list_subtrees(edge))
        if (key := quartets.tobytes()) not in self._cached_totals:
            self._cached_totals[key] = self.weigh_counts(self.counter.count_quartets(quartets)).sum(
                axis=0
            )
        return self._cached_totals[key]

    def _compute_resampled_leads(self, quartets: Array, block_weights: Array) -> Array:
        totals = np.zeros((len(block_weights), 3))
        batch_size = max(_TABLES_PER_BATCH // len(totals), 1)
        for batch in itertools.batched(quartets, batch_size, strict=False):
            counts = np.array(
                [self.counter.count_resampled(quartet, block_weights) for quartet in batch]
            )
            totals += self.weigh_counts(counts).sum(axis=0)
        return totals[:, 0] - totals[:, 1:].max(axis=1)

    def compute_win_rate(self, topology: Topology, edge: int, block_weights: Array) -> float:
        """Return the share of resamples in which AB|CD has the most weight."""
        quartets = self.select_quartets(topology.list_subtrees(edge))
        leads = self._compute_resampled_leads(quartets, block_weights[:_FIRST_DRAWS])
        if len(block_weights) > _FIRST_DRAWS and not leads.mean() > _CLEAR_LEAD * leads.std(ddof=1):
            rest = self._compute_resampled_leads(quartets, block_weights[_FIRST_DRAWS:])
            leads = np.append(leads, rest)
        return float(np.mean(leads > 0))
