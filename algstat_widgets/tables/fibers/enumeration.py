"""List or count the nonnegative integer tables with given statistics."""

from collections.abc import Iterator

import numpy as np

from ...algebra.lattices.lattice import compute_echelon_kernel
from ...core.errors import TooLarge
from ...core.progress import ProgressMonitor
from ...core.types import Array

_STEPS_PER_BATCH = 10**6
_CELLS_PER_BATCH = 2**17


class FiberEnumerator:
    """Depth-first search of a fiber. `design` is dense and nonnegative, with no zero column."""

    def __init__(self, design: Array, counts: Array) -> None:
        from .enumeration_kernel import SearchPlan

        basis, _ = compute_echelon_kernel(design)
        levels = np.arange(len(basis))[:, None]
        fixed_at_level = np.where(basis != 0, levels, -1).max(axis=0, initial=-1)
        # A constraint is a cell or a margin, and is checked when one of its cells is fixed.
        conditions = np.vstack([np.eye(len(counts), dtype=np.int64), design])
        condition, cell = np.nonzero(conditions)
        is_checked = np.zeros((len(basis) + 1, len(conditions)), bool)
        is_checked[fixed_at_level[cell], condition] = True
        level, checks = np.nonzero(is_checked[:-1])
        starts = np.searchsorted(condition, np.arange(len(conditions) + 1))
        check_starts = np.searchsorted(level, np.arange(len(basis) + 1))
        arrays = (
            basis,
            fixed_at_level,
            starts,
            cell,
            conditions[condition, cell],
            checks,
            check_starts,
        )
        self._plan = SearchPlan(*(np.array(array, np.int64, order="C") for array in arrays))
        self.basis, self._counts = basis, counts

    def is_estimated_within(self, node_count: float) -> bool:
        """Return whether the estimated search tree has at most `node_count` nodes."""
        from .enumeration_kernel import estimate_node_count

        return bool(
            estimate_node_count(self._plan, self._counts.copy(), 200, float(node_count))
            <= node_count
        )

    def _iterate_search(self, batch_size: int, max_steps: float) -> Iterator[tuple[Array, int]]:
        from .enumeration_kernel import LEVEL, TABLE_COUNT, resume_search

        table, remaining_multiples = self._counts.copy(), np.zeros(len(self.basis), np.int64)
        counters, steps = np.array([0, 0, 1]), 0
        with ProgressMonitor("Fiber", unit="tables") as monitor:
            while counters[LEVEL] >= 0:
                if steps > max_steps:
                    progress_text = f"{counters[TABLE_COUNT]:,} tables so far"
                    raise TooLarge(
                        f"The fiber is too large to enumerate: {progress_text}. Sample it."
                    )
                output = np.empty((batch_size, len(table)), np.int64)
                written_count = resume_search(
                    self._plan, table, remaining_multiples, counters, _STEPS_PER_BATCH, output
                )
                steps += 3 * written_count if written_count == batch_size > 0 else _STEPS_PER_BATCH
                monitor.update(counters[TABLE_COUNT] - monitor.completed_count)
                yield output[:written_count], int(counters[TABLE_COUNT])

    def iterate_batches(self, max_steps: float) -> Iterator[Array]:
        """Yield the tables in batches, with one flattened table per row."""
        rows = max(_CELLS_PER_BATCH // len(self._counts), 1)
        return (tables for tables, _ in self._iterate_search(rows, max_steps))

    def count(self, max_steps: float) -> int:
        """Count the tables without storing them."""
        return max(table_count for _, table_count in self._iterate_search(0, max_steps))
