"""Independent draws, for the models whose fibers can be sampled without a walk."""

import math
from collections.abc import Sequence

import numpy as np

from ...core.progress import ProgressMonitor
from ...core.types import Array
from ...sampling.parallel import draw_seeds, run_batches
from ..loglinear.design import compute_margin_indices
from ..loglinear.hierarchy import Facet
from .statistics import TableScorer

_MAX_LOG_FACTORIALS = 2**17
_CELLS_PER_BATCH = 500_000


class DrawPlan:
    """The sequence of two-way draws that produces a random table.

    The workspace is an integer array with 0 at index 0. Each block is a random two-way table whose
    row and column totals are earlier entries. Each cell of the result is the sum of two entries.
    """

    def __init__(self) -> None:
        self._values = [np.zeros(1, np.int64)]
        self._blocks: list[tuple[int, int, int, int]] = []
        self._totals: list[int] = []
        self._size = 1
        self.sources = np.zeros((0, 2), np.int64)

    def add_constants(self, values: Array | Sequence[int]) -> Array:
        """Append `values` to the workspace, and return their indices."""
        self._values.append(np.asarray(values, np.int64))
        self._size += len(values)
        return np.arange(self._size - len(values), self._size)

    def add_two_way_block(self, rows: Array, columns: Array) -> Array:
        """Add a block whose totals are at these indices, and return the indices of its cells."""
        self._blocks.append((len(self._totals), len(rows), len(columns), self._size))
        self._totals += [*rows, *columns]
        return self.add_constants(np.zeros(len(rows) * len(columns))).reshape(
            len(rows), len(columns)
        )

    def draw_tables(
        self,
        scorer: TableScorer,
        draws: int,
        generator: np.random.Generator,
        return_tables: bool = False,
    ) -> tuple[Array, Array]:
        """Return the statistic of each draw and, if `return_tables`, the tables."""
        from scipy.special import gammaln

        from .draws_kernel import PlanArrays, draw_tables

        values = np.concatenate(self._values)
        blocks = np.array(self._blocks, np.int64).reshape(-1, 4)
        total = math.ceil(2 * scorer.expected.sum()) + 1
        log_factorials = gammaln(np.arange(1, min(total, _MAX_LOG_FACTORIALS) + 2))
        statistics, tables = (
            np.empty(draws),
            np.empty((draws * return_tables, len(self.sources)), np.int64),
        )
        batch_size = max(_CELLS_PER_BATCH // len(values), 1)
        slices = [slice(start, start + batch_size) for start in range(0, draws, batch_size)]
        plan = PlanArrays(values, blocks, np.array(self._totals, np.int64), self.sources)

        def process_batch(batch: tuple[slice, np.uint64]) -> None:
            rows, seed = batch
            draw_tables(
                seed, plan, log_factorials, scorer.score_table, statistics[rows], tables[rows]
            )

        with ProgressMonitor("Random tables", len(slices), "batches") as monitor:
            run_batches(
                process_batch,
                list(zip(slices, draw_seeds(generator, len(slices)), strict=True)),
                monitor,
            )
        return statistics, tables


def build_decomposable_plan(counts: Array, order: list[tuple[Facet, Facet]]) -> DrawPlan:
    """Join the margins in junction order, with a two-way table for each separator level."""
    plan, flat = DrawPlan(), counts.ravel()
    indices = np.zeros(0, np.int64)  # each cell's workspace index in the joined margin
    for facet, separator in order:
        index = compute_margin_indices(counts.shape, facet)
        margin = np.bincount(index, flat)
        margin_indices = np.where(margin > 0, plan.add_constants(margin), 0)[index]
        if not len(indices):
            indices = margin_indices
            continue
        joined, level = np.zeros_like(indices), compute_margin_indices(counts.shape, separator)
        for cells in np.argsort(level, kind="stable").reshape(level.max() + 1, -1):
            cells = cells[(indices[cells] > 0) & (margin_indices[cells] > 0)]
            if len(cells):
                rows, row = _order_levels_by_total(indices[cells], flat[cells])
                columns, column = _order_levels_by_total(margin_indices[cells], flat[cells])
                joined[cells] = plan.add_two_way_block(rows, columns)[row, column]
        indices = joined
    plan.sources = np.column_stack([indices, np.zeros_like(indices)])
    return plan


def _order_levels_by_total(indices: Array, counts: Array) -> tuple[Array, Array]:
    """Return the distinct indices by increasing total, and each cell's rank among them.

    The last row and column of a block need no draws, so they should be the largest.
    """
    distinct, index = np.unique(indices, return_inverse=True)
    order = np.argsort(np.bincount(index, counts), kind="stable")
    return distinct[order], np.argsort(order)[index]
