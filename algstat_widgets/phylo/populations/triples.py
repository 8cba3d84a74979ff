"""Hybrid statistics of many triples at once. Population 0 is the outgroup.

Every quartet score is an entry of a matrix product over sites, between values of the pairs
(outgroup, k) and values of the pairs (i, j). Its block sums are indexed by [block, k, pair].
"""

from collections.abc import Callable

import numpy as np

from ...core.progress import ProgressMonitor
from ...core.types import Array
from .frequencies import BLOCK_COUNT, PooledSites, build_pair_index, multiply_pairs
from .jackknife import compute_joint_test, compute_stderr

METHODS = ("clock", "transversions", "hyde", "auto")
_MAX_RATE_STATISTIC = 2.0
_BATCH_TRIPLES = 2048


def _sum_products(pooled: PooledSites, multiply: Callable[[Array], Array]) -> Array:
    count = len(pooled.names) - 1
    pair_count = count * (count - 1) // 2
    sums = np.zeros((BLOCK_COUNT, count, pair_count))
    with ProgressMonitor("Quartet scores", unit="chunks") as monitor:
        for blocks, frequencies in pooled.iterate_chunks(pair_count + 4 * count):
            sums[blocks] += multiply(frequencies)
            monitor.update()
    return sums


def _multiply_with_outgroup(outgroup_values: Array, values: Array) -> Array:
    """Multiply the outgroup's pairs in the first argument by the other pairs in the second."""
    outgroup_products = np.einsum(
        "cbs,cbks->bks", outgroup_values[:, :, 0], outgroup_values[:, :, 1:]
    )
    return outgroup_products @ multiply_pairs(values[:, :, 1:]).swapaxes(1, 2)


def _multiply_matches(frequencies: Array) -> Array:
    """Count xxyy and xxxx. The latter is common to a quartet's three scores, and cancels."""
    return _multiply_with_outgroup(frequencies, frequencies)


def _compute_rate_differences(pooled: PooledSites) -> Array:
    """Return how much farther j is from the outgroup than i, as [block, i, j]."""
    count = len(pooled.names) - 1
    sums = np.zeros((BLOCK_COUNT, count, count))
    for blocks, frequencies in pooled.iterate_chunks(4 * count):
        matches = np.einsum("cbs,cbks->bks", frequencies[:, :, 0], frequencies[:, :, 1:])
        sums[blocks] += matches @ frequencies[:, :, 1:].sum(axis=0).swapaxes(1, 2)
    return sums - sums.swapaxes(1, 2)


def _discount_rate_differences(excesses: Array, differences: Array) -> Array:
    """Subtract the bias of each positive rate difference; both arrays are [block, parent, triple].

    A parent that evolves faster than the hybrid matches the outgroup by chance more often, which
    inflates the other parent's excess even when the difference is not significant. The bias is at
    most the share of the differing sites that enter the excess, which is minus the regression
    slope of the excess on the difference.
    """
    centered = differences - differences.mean(axis=0)
    slopes = -(excesses * centered).sum(axis=0) / (np.square(centered).sum(axis=0) + 1e-12)
    return excesses - np.clip(slopes, 0, 1) * (differences.sum(axis=0) > 1e-9) * differences


def _compute_excesses(sums: Array, triples: Array) -> Array:
    """Return what the hybrid shares with each parent less what they share, [block, 2, triple]."""
    pair_index, (first, hybrid, second) = build_pair_index(sums.shape[1]), triples.T
    columns = np.stack([second, first, hybrid]) * sums.shape[2]
    columns += pair_index[np.stack([first, second, first]), np.stack([hybrid, hybrid, second])]
    scores = sums.reshape(len(sums), -1).take(columns, axis=1)
    return scores[:, :2] - scores[:, 2:]


def _compute_hyde_test(pooled: PooledSites, triples: Array, totals: Array) -> tuple[Array, Array]:
    """Return Hils's statistic for the ratio of the excesses `totals`, and its p-value."""
    from scipy.special import ndtr

    def count_shared_bases(frequencies: Array) -> Array:
        constant = sum(_multiply_matches(base[None]) for base in frequencies)
        return (_multiply_matches(frequencies) - constant).sum(axis=0) / frequencies.shape[1]

    counts = _sum_products(pooled, count_shared_bases).sum(axis=0)
    first, hybrid, second = triples.T
    parents = counts[hybrid, build_pair_index(len(counts))[first, second]]
    a, b = np.maximum(totals, 0)
    variance = (parents + b) * a**2 + parents * (a - b) ** 2 + (parents + a) * b**2
    statistics = a * b / np.sqrt(np.maximum(variance, 1e-300))
    return statistics, np.where(statistics > 0, ndtr(-statistics), 1)


def compute_triple_tests(pooled: PooledSites, triples: Array, method: str) -> Array:
    """Test each row (first, hybrid, second) of `triples`, which indexes the ingroup.

    Returns the rows statistic, p-value, gamma (0 if none fits), its standard error, index into
    `METHODS` and block count, with a column for each triple.
    """

    def multiply_transversions(frequencies: Array) -> Array:
        purines, pyrimidines = pooled.compute_contrasts(frequencies)[:, None]
        return _multiply_with_outgroup(purines, pyrimidines) + _multiply_with_outgroup(
            pyrimidines, purines
        )

    results, totals = np.zeros((6, len(triples))), np.zeros((2, len(triples)))
    hybrids, parents = triples[:, 1], triples[:, [2, 0]].T
    if method == "auto":
        differences = _compute_rate_differences(pooled)
        limits = _MAX_RATE_STATISTIC * compute_stderr(differences, 32)
        results[4] = (np.abs(differences.sum(axis=0)) > limits)[hybrids, parents].any(axis=0)
    else:
        results[4] = METHODS.index(method)
    uses_transversions = results[4] == METHODS.index("transversions")
    for selected, multiply in (
        (np.flatnonzero(~uses_transversions), _multiply_matches),
        (np.flatnonzero(uses_transversions), multiply_transversions),
    ):
        if not len(selected):
            continue
        sums = _sum_products(pooled, multiply)
        for batch in np.array_split(selected, -(-len(selected) // _BATCH_TRIPLES)):
            excesses = _compute_excesses(sums, triples[batch])
            tested = excesses
            if method == "auto" and multiply is _multiply_matches:
                rates = differences[:, hybrids[batch], parents[:, batch]]
                tested = _discount_rate_differences(excesses, rates)
            statistics, pvalues, block_counts = compute_joint_test(tested)
            a, b = totals[:, batch] = excesses.sum(axis=0)
            scale = np.where(np.minimum(a, b) > 1e-9, a + b, np.inf)
            influence = (b * excesses[:, 0] - a * excesses[:, 1]) / scale**2
            stderr = compute_stderr(influence, block_counts)
            results[:4, batch] = statistics, pvalues, a / scale, stderr
            results[5, batch] = block_counts
        del sums
    if method == "hyde":
        results[:2] = _compute_hyde_test(pooled, triples, totals)
    return results
