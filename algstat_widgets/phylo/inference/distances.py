"""Distances between taxa, and the four-point condition at an edge."""

import numpy as np

from ...core.types import Array
from ..patterns.quartet_counter import QuartetCounter
from .topology import Topology

_MIN_SHARED_SITES = 10
_MIN_SINGULAR_VALUE = 1e-3
_LEAVES_PER_SUBTREE = 4
_PSEUDOCOUNTS = np.eye(4) / 2  # keep a table regular when a base is absent
# Over AB, AC, AD, BC, BD, CD: half of (AC + BD) − (AB + CD), and of (AD + BC) − (AB + CD).
_FOUR_POINT = np.array([[-1, 1, 0, 0, 1, -1], [-1, 0, 1, 1, 0, -1]]) / 2


def build_distance_matrix(distances: Array, tables: Array, taxon_count: int) -> Array:
    """Arrange the distances of all pairs. Taxa that share too few sites are joined via a third."""
    shared_sites = tables.sum(axis=(1, 2))
    is_known = shared_sites >= min(_MIN_SHARED_SITES, shared_sites.max())
    matrix, (rows, columns) = np.zeros((taxon_count,) * 2), np.tril_indices(taxon_count, -1)
    matrix[rows, columns] = matrix[columns, rows] = np.where(is_known, distances, np.inf)
    known = matrix.copy()
    for taxon in np.flatnonzero(np.isinf(known).any(axis=1)):
        detours = (known[taxon] + known).min(axis=1).clip(max=distances[is_known].max())
        matrix[taxon] = np.where(np.isinf(known[taxon]), detours, known[taxon])
    return matrix


def compute_f81_distances(tables: Array) -> Array:
    """Return Felsenstein's 1981 distances with gamma rates of shape 2, which vary little."""
    frequencies = tables.sum(axis=(0, 1)) + tables.sum(axis=(0, 2)) + 1
    saturation = 1 - np.square(frequencies / frequencies.sum()).sum()
    sites = tables.sum(axis=(1, 2))
    differing = (sites - np.trace(tables, axis1=1, axis2=2)) / np.maximum(sites, 1)
    return 2 * saturation * (np.maximum(1 - differing / saturation, 0.02) ** -0.5 - 1)


def compute_log_det(tables: Array, rate_variance: float) -> tuple[Array, Array]:
    """Return the log-determinant distances of 4×4 tables of counts, and their gradients.

    Let σ be the singular values of a table divided by the square roots of its margins. Then
    −Σ log σ / 4 is Lake's paralinear distance, a tree metric under the general Markov model. For
    gamma rates of variance v, (σ⁻ᵛ − 1) / v replaces −log σ, which is exact under stationarity.
    """
    tables = tables + _PSEUDOCOUNTS
    row_sums, column_sums = tables.sum(axis=-1, keepdims=True), tables.sum(axis=-2, keepdims=True)
    scales = 1 / np.sqrt(row_sums * column_sums)
    left, values, right = np.linalg.svd(tables * scales)
    values = np.maximum(values, _MIN_SINGULAR_VALUE)
    distances = np.expm1(-rate_variance * np.log(values)).sum(axis=-1) / (4 * rate_variance)
    direct = (left * -(values[..., None, :] ** (-rate_variance - 1))) @ right * scales / 4
    weighted = direct * tables / 2
    through_rows = weighted.sum(axis=-1, keepdims=True) / row_sums
    return distances, direct - through_rows - weighted.sum(axis=-2, keepdims=True) / column_sums


class LogDetScorer:
    """Scores the edges of a topology by the distances between the leaves nearest to them."""

    def __init__(self, counter: QuartetCounter, tables: Array, rate_variance: float) -> None:
        self._counter, taxon_count = counter, counter.taxon_count
        self._distances, self._gradients = compute_log_det(tables, rate_variance)
        self._shared_sites = tables.sum(axis=(1, 2))
        self.matrix = build_distance_matrix(self._distances, tables, taxon_count)
        variances = (self._gradients**2 * tables).sum(axis=(1, 2))
        self._variances = variances + 1 / (self._shared_sites + 1.0) ** 2

    def _weigh_pairs(self, topology: Topology, edge: int) -> tuple[Array, Array, Array]:
        """Return pairs of leaves, their indices, and their coefficients in the two leads.

        A leaf has one weight in all its pairs, so the paths inside the subtrees cancel.
        """
        subtrees = [np.array(leaves) for leaves in topology.list_subtrees(edge)]
        weights = []
        for index, leaves in enumerate(subtrees):
            others = np.array([other[0] for i, other in enumerate(subtrees) if i != index])
            variances = self._variances[_index_pairs(leaves[:, None], others)].sum(axis=1)
            best = np.argsort(variances, kind="stable")[:_LEAVES_PER_SUBTREE]
            subtrees[index], precisions = leaves[best], variances[best] ** -2
            weights.append(precisions / precisions.sum())
        leaves, leaf_weights = np.concatenate(subtrees), np.concatenate(weights)
        groups = np.repeat(np.arange(4), [len(part) for part in subtrees])
        first, second = np.nonzero(groups[:, None] < groups)
        pair_kinds = groups[first] * (5 - groups[first]) // 2 + groups[second] - 1
        coefficients = _FOUR_POINT[:, pair_kinds] * leaf_weights[first] * leaf_weights[second]
        pairs = np.sort([leaves[first], leaves[second]], axis=0)[::-1]
        return pairs.T, _index_pairs(*pairs), coefficients

    def score_arrangements(self, topology: Topology, edge: int) -> Array:
        """Return scores of AB|CD, AC|BD and AD|BC. The greatest is the best."""
        pairs, _, coefficients = self._weigh_pairs(topology, edge)
        return np.append(0, -coefficients @ self.matrix[*pairs.T])

    def compute_block_leads(self, topology: Topology, edge: int) -> Array:
        """Return the leads over AC|BD and AD|BC by [rival, block], linearized for the bootstrap."""
        pairs, indices, coefficients = self._weigh_pairs(topology, edge)
        terms = self._counter.weigh_pair_counts(pairs, self._gradients[indices])
        terms += (self.matrix[*pairs.T] - terms.sum(axis=1))[:, None] / terms.shape[1]
        is_observed = self._shared_sites[indices] >= min(
            _MIN_SHARED_SITES, self._shared_sites.max()
        )
        if np.abs(coefficients[:, ~is_observed]).sum() > 0.1:  # the lead would rest on imputation
            coefficients = 0 * coefficients
        return coefficients @ terms


def _index_pairs(first: Array, second: Array) -> Array:
    """Return the positions of pairs of taxa in the order of `np.tril_indices(n, -1)`."""
    greater = np.maximum(first, second)
    return greater * (greater - 1) // 2 + np.minimum(first, second)
