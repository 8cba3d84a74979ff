"""Score tests of a model's symmetries, conditional on the orbit of each site's pattern.

Given its orbit, a pattern is uniform on it, for any tree and any mixture. A feature of a site that
averages to zero over the orbit is thus a linear invariant, and the sum of its squares estimates
its variance. The features here are few, so the tests keep their power as taxa are added.
"""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from ...core.types import Array
from ..substitution.symmetry import get_symmetry_group

_MAX_GROUPS = 12
_CHUNK_SITES = 4096
_OFF_DIAGONAL = ~np.eye(4, dtype=bool).ravel()


@cache
def _build_contrasts(model: str, richer_model: str, has_diagonal: bool) -> Array:
    """Return a basis of the 4×4 tables with the richer model's symmetries and orbit sums of 0."""

    def build_projection(name: str) -> Array:
        matrices = np.eye(4)[get_symmetry_group(name)]
        return np.mean([np.kron(matrix, matrix) for matrix in matrices], axis=0)

    projection, cells = (
        build_projection(richer_model) - build_projection(model),
        _OFF_DIAGONAL | has_diagonal,
    )
    values, vectors = np.linalg.eigh(projection[np.ix_(cells, cells)])
    return vectors[:, values > 0.5].T


def _compute_pvalue(total: Array, second_moment: Array) -> float:
    from scipy.special import chdtrc

    values, vectors = np.linalg.eigh(second_moment)
    is_positive = values > 1e-9 * max(values[-1], 1)
    statistic = (np.square(total @ vectors[:, is_positive]) / values[is_positive]).sum()
    return float(chdtrc(is_positive.sum(), statistic)) if is_positive.any() else 1.0


def compute_symmetry_pvalues(
    models: Sequence[str], patterns: Array, counts: Array
) -> dict[str, float]:
    """Test each of the nested `models` but the last, by the invariants of every step above it.

    A site's features are its base frequencies and the kinds of its mismatched pairs of taxa. One
    test pools all taxa. Another keeps up to 12 groups of taxa apart, and so detects asymmetries
    that differ between lineages. Bonferroni's bound combines all the tests.

    Parameters
    ----------
    models : sequence of str
        From the simplest to the richest.
    patterns : array
        Base codes, with one row for each taxon; 4 is missing.
    counts : array
        The number of sites with each column of `patterns`.
    """
    group_count = min(len(patterns), _MAX_GROUPS)
    bases = [_build_contrasts(*pair, True) for pair in pairwise(models)]
    group_bases = [_build_contrasts(*pair, False) for pair in pairwise(models)]
    sizes = [len(basis) for basis in bases] + [len(basis) * group_count for basis in group_bases]
    totals = [np.zeros(size) for size in sizes]
    moments = [np.zeros((size, size)) for size in sizes]
    for start in range(0, len(counts), _CHUNK_SITES):
        chunk, weights = (
            patterns[:, start : start + _CHUNK_SITES],
            counts[start : start + _CHUNK_SITES],
        )
        groups = np.array_split(chunk, group_count)
        by_group = np.array(
            [[(rows == base).sum(axis=0) for rows in groups] for base in range(4)], float
        )
        by_base = by_group.sum(axis=1)
        observed = by_base.sum(axis=0)
        # Dividing by the number of mismatched pairs gives each variable site the same weight.
        partners = by_base / np.maximum(observed**2 - np.square(by_base).sum(axis=0), 1)
        mismatches = (by_group[:, None] * partners[None, :, None]).reshape(16, -1)[_OFF_DIAGONAL]
        pooled = (by_base[:, None] * partners).reshape(16, -1)
        pooled[~_OFF_DIAGONAL] = by_base / np.maximum(observed, 1)
        features = [basis @ pooled for basis in bases]
        features += [(basis @ mismatches).reshape(-1, len(weights)) for basis in group_bases]
        for feature, total, moment in zip(features, totals, moments, strict=True):
            total += feature @ weights
            moment += (feature * weights) @ feature.T
    pvalues = np.reshape(list(map(_compute_pvalue, totals, moments, strict=True)), (2, -1))
    least = np.minimum.accumulate(pvalues.min(axis=0)[::-1])[::-1]
    return dict(zip(models, np.minimum(pvalues.size * least, 1).tolist(), strict=False))
