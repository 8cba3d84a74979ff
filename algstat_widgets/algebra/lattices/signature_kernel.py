"""64-bit signatures of monomials: if one monomial divides another, its bits are a subset."""

import math

import numpy as np

from ...core.jit import kernel, popcount
from ...core.types import Array

BLOCK_SIZE = 32  # arrays of signatures are padded with all ones to a multiple of this
_U = np.uint64


@kernel
def compute_thresholds(moves: Array, variable_count: int) -> Array:
    """Return the exponents that a signature distinguishes: as many as fit into its 64 bits.

    They are quantiles of an exponential distribution, scaled by the entries' geometric mean.
    """
    log_sum, count = 0.0, 1
    for row in range(0, len(moves), len(moves) // 32 + 1):
        for j in range(variable_count):
            if moves[row, j]:
                log_sum, count = log_sum + math.log(abs(moves[row, j])), count + 1
    levels = np.ones(max(64 // variable_count, 1), np.int64)
    for level in range(1, len(levels)):
        quantile = -1.5 * math.exp(log_sum / count) * math.log(1 - level / len(levels))
        levels[level] = max(levels[level - 1], int(quantile)) + 1
    return levels


@kernel(inline="always")
def compute_signature(
    vector: Array, sign: int, variable_count: int, thresholds: Array
) -> np.uint64:
    """Return the signature of the monomial (sign · vector)⁺."""
    signature = _U(0)
    for level in range(len(thresholds)):
        threshold, shift = thresholds[level], level * variable_count
        for j in range(variable_count):
            signature |= _U(sign * vector[j] >= threshold) << _U((shift + j) & 63)
    return signature


@kernel(inline="always")
def find_possible_divisors(signatures: Array, start: int, signature: np.uint64) -> np.uint64:
    """Return a bit mask of the signatures in a block that are subsets of `signature`."""
    candidate_mask = _U(0)
    for k in range(BLOCK_SIZE):
        candidate_mask |= _U(signatures[_U(start + k)] & ~signature == 0) << _U(k)
    return candidate_mask


@kernel(inline="always")
def find_lowest_bit(word: np.uint64) -> int:
    """Return the index of the lowest set bit of `word`."""
    return popcount((word - _U(1)) & ~word)
