"""Count site patterns in bit-packed alignments, 64 sites at a time."""

import numpy as np

from ...core.jit import kernel, popcount
from ...core.types import Array

_WORDS_PER_CHUNK = 128  # the 32 rows of pairs then fit in the L1 cache


@kernel
def count_patterns(bits: Array, quartets: Array, counts: Array) -> None:
    """Add the pattern counts of each quartet to `counts[quartet, block]`.

    `bits[taxon, block, base]` is the bit set of the sites with that base. If `counts` has only one
    block, it receives the sum over all blocks.
    """
    pairs = np.empty((2, 16, _WORDS_PER_CHUNK), np.uint64)
    for block in range(bits.shape[1]):
        output_block = block % counts.shape[1]
        for start in range(0, bits.shape[3], _WORDS_PER_CHUNK):
            size = min(_WORDS_PER_CHUNK, bits.shape[3] - start)
            for index in range(len(quartets)):
                # 1. Intersect the bit sets of taxa 1 and 2, and of taxa 3 and 4.
                for side in range(2):
                    for pair in range(16):
                        first = bits[quartets[index, 2 * side], block, pair >> 2, start:]
                        second = bits[quartets[index, 2 * side + 1], block, pair & 3, start:]
                        for word in range(size):
                            pairs[side, pair, word] = first[word] & second[word]
                # 2. Count the sites in each intersection of two pairs, four columns at a time.
                for row in range(16):
                    for column in range(0, 16, 4):
                        a = b = c = d = 0
                        for word in range(size):
                            row_bits = pairs[0, row, word]
                            a += popcount(row_bits & pairs[1, column, word])
                            b += popcount(row_bits & pairs[1, column + 1, word])
                            c += popcount(row_bits & pairs[1, column + 2, word])
                            d += popcount(row_bits & pairs[1, column + 3, word])
                        for offset, total in enumerate((a, b, c, d)):
                            counts[index, output_block, 16 * row + column + offset] += total


@kernel
def count_pairs(bits: Array, pairs: Array, tables: Array) -> None:
    """Add the 4×4 table of each pair of taxa to `tables[pair, block]`, as in `count_patterns`."""
    for block in range(bits.shape[1]):
        output_block = block % tables.shape[1]
        for index in range(len(pairs)):
            taxon, other = pairs[index, 0], pairs[index, 1]
            for row in range(4):
                a = b = c = d = 0
                for word in range(bits.shape[3]):
                    row_bits = bits[taxon, block, row, word]
                    a += popcount(row_bits & bits[other, block, 0, word])
                    b += popcount(row_bits & bits[other, block, 1, word])
                    c += popcount(row_bits & bits[other, block, 2, word])
                    d += popcount(row_bits & bits[other, block, 3, word])
                for column, total in enumerate((a, b, c, d)):
                    tables[index, output_block, row, column] += total


@kernel(fastmath={"contract"})
def add_resampled_counts(block_weights: Array, counts: Array, totals: Array) -> None:
    """Add `block_weights @ counts` to `totals`. BLAS would nest threads and oversubscribe."""
    block_count = len(counts)
    for first in range(0, block_count, 4):
        a, b, c, d = (
            first,
            (first + 1) % block_count,
            (first + 2) % block_count,
            (first + 3) % block_count,
        )
        for draw in range(len(block_weights)):
            w, x = block_weights[draw, a], block_weights[draw, b] * (first + 1 < block_count)
            y, z = (
                block_weights[draw, c] * (first + 2 < block_count),
                block_weights[draw, d] * (first + 3 < block_count),
            )
            for i in range(256):
                partial_sum = w * counts[a, i] + x * counts[b, i]
                totals[draw, i] += partial_sum + y * counts[c, i] + z * counts[d, i]
