"""Contingency table counts, for the tests and scores of categorical data."""

import numpy as np

from ...core.types import Array
from ...sampling.parallel import run_batches
from ..bitsets import NodeMask, to_indices

_CASES_PER_BATCH = 2**19  # a smaller batch does not offset the overhead of a thread


class CellCounter:
    """A counter of the level combinations in `codes`, which has one row for each node."""

    def __init__(self, codes: Array) -> None:
        self.codes = np.ascontiguousarray(codes)
        self.level_counts = codes.max(axis=1).astype(np.int64) + 1
        counts = np.arange(codes.shape[1] + 1)
        self._xlogx = counts * np.log(counts.clip(1))

    def compute_g_squares(self, queries: Array) -> Array:
        """Return G² and its degrees of freedom for each query (x, y, given …)."""
        from .cells_kernel import accumulate_g_squares

        totals = np.zeros((len(queries), 2))
        batch_size = max(_CASES_PER_BATCH // self.codes.shape[1], 1)
        run_batches(
            lambda batch: accumulate_g_squares(
                self.codes, self.level_counts, self._xlogx, queries[batch], totals[batch]
            ),
            [slice(start, start + batch_size) for start in range(0, len(queries), batch_size)],
        )
        return totals.T

    def count_cells(self, nodes: NodeMask) -> Array:
        """Return the number of cases in each combination of levels of the bit set `nodes`."""
        from .cells_kernel import assign_cell_indices

        cells = np.empty(self.codes.shape[1], np.uint32)
        assign_cell_indices(
            self.codes, self.level_counts, np.array(to_indices(nodes), np.int32), cells
        )
        return np.bincount(cells)

    def compute_log_likelihood(self, nodes: NodeMask) -> float:
        """Return the maximum log-likelihood of the joint distribution of `nodes`."""
        return float(self._xlogx[self.count_cells(nodes)].sum() - self._xlogx[-1])
