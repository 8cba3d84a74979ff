"""The distinct columns of an alignment, and the driver that runs pruning programs on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ...core.progress import check_deadlines
from ...core.types import Array
from ...data.alignment import BASES, Alignment
from ...sampling.parallel import run_batches
from .program import LANES, MESSAGE

ANY_BASE = 15
_IUPAC_BY_MASK = b"ACMGRSVTWYHKDB"  # bit i of the 1-based position stands for BASES[i]
MASK_OF_LETTER = np.full(256, ANY_BASE, np.uint8)
MASK_OF_LETTER[list(_IUPAC_BY_MASK)] = range(1, ANY_BASE)

# Work is counted in instructions times patterns; one unit takes about 15 ns.
_MIN_BATCH_WORK, _MAX_BATCH_WORK = 150_000, 10_000_000
_BATCH_COUNT = 8  # independent of the number of cores, so that rounding is too
_MAX_STORED_VALUES = 4_000_000
_NO_SITE_VALUES = np.empty((0, 0))


def _pack_masks(rows: Sequence[Array], columns: Array, table: Array) -> Array:
    """Return `table[rows[taxon][columns]]` as [block, taxon, lane], padded with missing data."""
    padded = np.full(-(-len(columns) // LANES) * LANES, ANY_BASE, np.uint8)
    masks = np.empty((len(padded) // LANES, len(rows), LANES), np.uint8)
    for taxon, row in enumerate(rows):
        padded[: len(columns)] = table.take(row.take(columns))
        masks[:, taxon] = padded.reshape(-1, LANES)
    return masks


@dataclass(frozen=True, eq=False)
class SitePatterns:
    """Site patterns as bit masks of the possible bases.

    Attributes
    ----------
    masks
        Indexed by [pattern // LANES, taxon, pattern % LANES].
    pattern_of_site
        The pattern index of each site.
    on_progress
        Called after each group of batches, which takes at most a few seconds.
    """

    masks: Array
    pattern_of_site: Array
    on_progress: Callable[[], object]

    @classmethod
    def from_alignment(
        cls,
        alignment: Alignment,
        taxa: Sequence[str],
        on_progress: Callable[[], object] = lambda: None,
    ) -> Self:
        """Compress the sequences of `taxa` to their distinct columns."""
        from .kernels import index_patterns

        rows = np.array([alignment.index(taxon) for taxon in taxa])
        indices = np.zeros(alignment.sites, np.int32)
        letters = np.ascontiguousarray(alignment.letters)
        columns = np.empty(index_patterns(letters, MASK_OF_LETTER, rows, indices), np.intp)
        columns[indices] = np.arange(alignment.sites)
        masks = _pack_masks([letters[row] for row in rows], columns, MASK_OF_LETTER)
        return cls(masks, indices, on_progress)

    @property
    def site_count(self) -> int:
        """The length of the alignment."""
        return len(self.pattern_of_site)

    @cached_property
    def weights(self) -> Array:
        """The number of sites with each pattern; 0 for the padding."""
        return np.bincount(self.pattern_of_site, minlength=len(self.masks) * LANES).astype(float)

    def select_sites(self, sites: slice | Array) -> Self:
        """Return the patterns of `sites` alone."""
        used, indices = np.unique(self.pattern_of_site[sites], return_inverse=True)
        padded = np.resize(used, -(-len(used) // LANES) * LANES)
        columns = self.masks[padded // LANES, :, padded % LANES]
        masks = columns.reshape(-1, LANES, columns.shape[1]).swapaxes(1, 2).copy()
        return replace(self, masks=masks, pattern_of_site=indices)

    def subsample(self, site_count: int) -> Self:
        """Select sites at multiples of the golden ratio, which avoid the period of the codons."""
        positions = np.arange(site_count) * (np.sqrt(5) - 1) / 2 % 1
        return self.select_sites((positions * self.site_count).astype(int))

    def count_bases(self) -> Array:
        """Count A, C, G and T over all taxa, leaving out ambiguous characters."""
        weights, counts = self.weights.reshape(-1, LANES), np.zeros(ANY_BASE + 1)
        for taxon_masks in self.masks.swapaxes(0, 1):
            counts += np.bincount(taxon_masks.ravel(), weights.ravel(), ANY_BASE + 1)
        return counts[1 << np.arange(len(BASES))]

    def compute_coverages(self) -> Array:
        """Return the fraction of the sites at which each taxon has data."""
        counts = [self.weights @ (masks != ANY_BASE).ravel() for masks in self.masks.swapaxes(0, 1)]
        return np.array(counts) / self.site_count

    def run_program(
        self,
        program: Array,
        matrices: Array,
        root: Array,
        total_count: int,
        site_values: Array = _NO_SITE_VALUES,
    ) -> Array:
        """Run `program` on all patterns, in threads if it is long, and return its totals."""
        from .kernels import run_program

        weights, block_count = self.weights, len(self.masks)
        slot_count = int(program[program[:, 0] == MESSAGE, 1].max()) + 1
        work = len(program) * len(weights)
        batch_count = max(
            min(2 * (work // (2 * _MIN_BATCH_WORK)), _BATCH_COUNT), work // _MAX_BATCH_WORK, 1
        )
        totals = np.zeros(total_count)
        batch_totals = np.empty((min(batch_count, _BATCH_COUNT), total_count))

        def run_batch(index: int) -> None:
            start, stop = (i * block_count // batch_count * LANES for i in (index, index + 1))
            data, output = (matrices, root, self.masks, weights), batch_totals[index % _BATCH_COUNT]
            run_program(program, *data, start, stop, slot_count, output, site_values)

        for first in range(0, batch_count, _BATCH_COUNT):
            batches = range(first, min(first + _BATCH_COUNT, batch_count))
            if len(batches) == 1:  # saves starting a thread pool
                run_batch(first)
                check_deadlines()
            else:
                run_batches(run_batch, batches)
            totals += batch_totals[: len(batches)].sum(axis=0)
            self.on_progress()
        return totals

    def sum_by_block(
        self, program: Array, matrices: Array, root: Array, value_count: int, block_length: int
    ) -> Array:
        """Sum each value that `program` stores over runs of `block_length` consecutive sites."""
        step = max(_MAX_STORED_VALUES // (value_count * block_length), 1) * block_length
        sums = []
        for start in range(0, self.site_count, step):
            whole = step >= self.site_count
            part = self if whole else self.select_sites(slice(start, start + step))
            values = np.empty((value_count, len(part.weights)))
            part.run_program(program, matrices, root, value_count, values)
            starts = np.arange(0, part.site_count, block_length)
            sums.append(np.add.reduceat(values.take(part.pattern_of_site, axis=1), starts, axis=1))
        return np.hstack(sums)
