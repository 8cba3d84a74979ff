"""Block jackknife tests for sums over linked sites. Blocks lie along the first axis."""

import numpy as np

from ...core.types import Array

_TOLERANCE = 1e-9
_MAX_AUTOCORRELATION = 0.15


def merge_blocks(sums: Array, block_count: int) -> Array:
    """Add adjacent blocks until `block_count`, a divisor of their number, remain."""
    return sums.reshape(block_count, -1, *sums.shape[1:]).sum(axis=1)


def _center_blocks(sums: Array, block_count: int) -> Array:
    merged = merge_blocks(sums, block_count)
    return merged - merged.mean(axis=0)


def compute_stderr(sums: Array, block_counts: Array | int) -> Array:
    """Return the delete-one-block jackknife standard error of each total."""
    variances = np.zeros(sums.shape[1:])
    for count in np.unique(block_counts).tolist():
        squares = np.square(_center_blocks(sums, count)).sum(axis=0)
        variances = np.where(block_counts == count, squares * count / (count - 1), variances)
    return np.maximum(np.sqrt(variances), _TOLERANCE)


def choose_block_counts(sums: Array) -> Array:
    """Return 32, 16 or 8 for each test: the most blocks whose quarters are nearly uncorrelated.

    `sums` is indexed by [block, contrast, test].
    """
    counts = np.full(sums.shape[2], 32)
    for count in (32, 16):
        centered = _center_blocks(sums, 4 * count)
        covariance = (centered[1:] * centered[:-1]).sum(axis=0)
        variance = np.square(centered).sum(axis=0) + _TOLERANCE
        is_correlated = (covariance / variance).mean(axis=0) > _MAX_AUTOCORRELATION
        counts[is_correlated & (counts == count)] = count // 2
    return counts


def compute_joint_test(sums: Array) -> tuple[Array, Array, Array]:
    """Test whether all contrasts in `sums[block, contrast, test]` have a positive mean.

    Returns
    -------
    statistics, pvalues, block_counts : array
        The least t statistic of each test, its one-sided p-value and the number of blocks.
    """
    from scipy.special import stdtr

    block_counts = choose_block_counts(sums)
    totals = sums.sum(axis=0)
    totals[np.abs(totals) < _TOLERANCE] = 0
    # With few informative sites the t distribution fails; a sign test bounds the p-value below.
    informative_counts = (np.abs(sums) > _TOLERANCE).sum(axis=0).min(axis=0)
    statistics = (totals / compute_stderr(sums, block_counts)).min(axis=0)
    pvalues = np.maximum(stdtr(block_counts - 1, -statistics), 0.5**informative_counts)
    return statistics, pvalues, block_counts
