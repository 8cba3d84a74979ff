"""A bit-packed alignment, for counting the patterns of many quartets or pairs."""

import numpy as np

from ...core.types import Array
from ...data.alignment import BASES, Alignment
from ...sampling.parallel import run_batches

_WORDS_PER_BATCH = 10**7


class QuartetCounter:
    """Counts patterns separately in about `block_count` blocks of consecutive sites."""

    def __init__(self, alignment: Alignment, block_count: int = 1) -> None:
        length = -(-alignment.sites // block_count)
        block_count, word_count = -(-alignment.sites // length), -(-length // 64)
        self.taxon_count, self.block_count, self.block_length = len(alignment), block_count, length
        self._bits = np.empty((len(alignment), block_count, 4, word_count), np.uint64)
        padded = np.zeros((block_count, 64 * word_count), np.uint8)
        for taxon, letters in enumerate(alignment.letters):
            padded_letters = np.pad(letters, (0, block_count * length - len(letters)))
            padded[:, :length] = padded_letters.reshape(block_count, length)
            for base, letter in enumerate(BASES.encode()):
                self._bits[taxon, :, base] = np.packbits(padded == letter, axis=1).view(np.uint64)

    def _count_by_block(self, quartets: Array, block_count: int) -> Array:
        from .kernels import count_patterns

        counts = np.zeros((len(quartets), block_count, 256), np.int64)
        count_patterns(self._bits, np.array(quartets, np.int64, order="C"), counts)
        return counts

    def count_quartets(self, quartets: Array) -> Array:
        """Return the 4×4×4×4 counts for each row of four taxon indices."""
        return self._count_by_block(quartets, 1).reshape(-1, 4, 4, 4, 4)

    def count_resampled(self, quartet: Array, block_weights: Array) -> Array:
        """Return one quartet's counts for each row of block multiplicities in `block_weights`."""
        from .kernels import add_resampled_counts

        totals = np.zeros((len(block_weights), 256))
        add_resampled_counts(
            block_weights,
            self._count_by_block(quartet[None], self.block_count)[0].astype(float),
            totals,
        )
        return totals.reshape(-1, 4, 4, 4, 4)

    def count_all_pairs(self) -> Array:
        """Return the 4×4 table of each pair of taxa, in the order of `np.tril_indices(n, -1)`."""
        from .kernels import count_pairs

        pairs = np.column_stack(np.tril_indices(self.taxon_count, -1))
        tables = np.zeros((len(pairs), 1, 4, 4), np.int64)
        step = max(_WORDS_PER_BATCH // self._bits[0].size, 1)

        def count_batch(start: int) -> None:
            count_pairs(self._bits, pairs[start : start + step], tables[start : start + step])

        run_batches(count_batch, range(0, len(pairs), step))
        return tables[:, 0]

    def weigh_pair_counts(self, pairs: Array, weights: Array) -> Array:
        """Return, by [pair, block], the sum of the pair's 4×4 counts times its 4×4 `weights`."""
        from .kernels import count_pairs

        tables = np.zeros((len(pairs), self.block_count, 4, 4), np.int64)
        count_pairs(self._bits, np.array(pairs, np.int64, order="C"), tables)
        return np.einsum("pbij,pij->pb", tables, weights)
