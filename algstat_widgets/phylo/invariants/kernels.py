"""Compute the singular values of many flattenings at once.

At 16×16, most of LAPACK's time is call overhead. Here each matrix occupies one SIMD lane, with the
lane as the last axis, so every step is vectorized.
"""

import numpy as np

from ...core.jit import kernel
from ...core.types import Array

_LANES = 64
_TINY = 1e-60  # keeps quotients finite, and is far below rounding
_CONVERGENCE_TOLERANCE = 1e-31  # for a squared subdiagonal entry
_CONTRACT = {"contract"}


@kernel(fastmath=_CONTRACT)
def _compute_gram_matrices(
    p: Array, indices: Array, normalize_rows: bool, gram: Array, scales: Array, lane_count: int
) -> None:
    """Write the lower triangle of F·Fᵀ for F = p[indices], optionally with row sums of 1."""
    scales[:] = 0
    for r in range(16):
        for j in range(16):
            cell = np.uint64(indices[r, j])
            for i in range(lane_count):
                scales[r, i] += p[cell, i]
        for i in range(lane_count):
            scales[r, i] = 1 / max(scales[r, i], _TINY) if normalize_rows else 1.0
        for s in range(r + 1):
            for i in range(lane_count):
                gram[r, s, i] = 0
            for j in range(0, 16, 4):
                a, b, c, d = indices[r, j], indices[r, j + 1], indices[r, j + 2], indices[r, j + 3]
                w, x, y, z = indices[s, j], indices[s, j + 1], indices[s, j + 2], indices[s, j + 3]
                for i in range(lane_count):
                    partial_sum = p[a, i] * p[w, i] + p[b, i] * p[x, i]
                    gram[r, s, i] += partial_sum + p[c, i] * p[y, i] + p[d, i] * p[z, i]
            for i in range(lane_count):
                gram[r, s, i] *= scales[r, i] * scales[s, i]


@kernel(fastmath=_CONTRACT)
def _tridiagonalize_matrices(
    gram: Array, d: Array, e: Array, v: Array, q: Array, lane_count: int
) -> None:
    """Apply Householder reflections. `d` gets the diagonal, and `e` the squared subdiagonal."""
    for k in range(15):
        for i in range(lane_count):
            d[k, i], e[k, i] = gram[k, k, i], 0
        for r in range(k + 1, 16):
            for i in range(lane_count):
                x = gram[r, k, i]
                v[r, i], q[r, i], e[k, i] = x, 0, e[k, i] + x * x
        for i in range(lane_count):  # the unused row k holds 2/|v|² and q·v
            x, norm = v[k + 1, i], np.sqrt(e[k, i])
            v[k, i] = 1 / (e[k, i] + abs(x) * norm) if e[k, i] > _TINY else 0.0
            v[k + 1, i], q[k, i] = x + np.copysign(norm, x), 0
        for r in range(k + 1, 16):
            for s in range(k + 1, 16):
                high, low = max(r, s), min(r, s)
                for i in range(lane_count):
                    q[r, i] += gram[high, low, i] * v[s, i]
            for i in range(lane_count):
                q[k, i] += q[r, i] * v[r, i]
        for r in range(k + 1, 16):
            for i in range(lane_count):
                q[r, i] = v[k, i] * (q[r, i] - 0.5 * v[k, i] * q[k, i] * v[r, i])
            for s in range(k + 1, r + 1):
                for i in range(lane_count):
                    gram[r, s, i] -= v[r, i] * q[s, i] + q[r, i] * v[s, i]
    for i in range(lane_count):
        d[15, i], e[15, i] = gram[15, 15, i], 0


@kernel(fastmath=_CONTRACT)
def _diagonalize_tridiagonal(d: Array, e: Array, lane_count: int) -> None:
    """Apply root-free QL steps with Wilkinson's shift until all lanes converge."""
    shift, cosine, sine = np.empty(lane_count), np.empty(lane_count), np.empty(lane_count)
    gamma, pivot = np.empty(lane_count), np.empty(lane_count)
    for top in range(15):
        for _ in range(40):
            unconverged_count = 0
            for i in range(lane_count):
                unconverged_count += e[top, i] > _CONVERGENCE_TOLERANCE
            if not unconverged_count:
                break
            for i in range(lane_count):
                gap, square = 0.5 * (d[top + 1, i] - d[top, i]), e[top, i] + _TINY
                shift[i] = d[top, i] - square / (gap + np.copysign(np.sqrt(gap**2 + square), gap))
            for i in range(lane_count):
                start = d[15, i] - shift[i]
                cosine[i], sine[i], gamma[i], pivot[i] = 1, 0, start, start * start
            for k in range(14, top - 1, -1):
                for i in range(lane_count):
                    square, old_gamma, old_pivot = e[k, i] + _TINY, gamma[i], pivot[i]
                    total = old_pivot + square
                    inverse = 1 / total
                    c, s = old_pivot * inverse, square * inverse
                    new_gamma = c * (d[k, i] - shift[i]) - s * old_gamma
                    new_pivot = new_gamma * new_gamma / c if c > 1e-200 else cosine[i] * square
                    d[k + 1, i], e[k + 1, i] = old_gamma + (d[k, i] - new_gamma), sine[i] * total
                    cosine[i], sine[i], gamma[i], pivot[i] = c, s, new_gamma, new_pivot
            for i in range(lane_count):
                d[top, i], e[top, i] = shift[i] + gamma[i], sine[i] * pivot[i]


@kernel(fastmath={"reassoc"})
def compute_squared_singular_values(
    patterns: Array, indices: Array, normalize_rows: bool, values: Array
) -> None:
    """Write those of the matrix `patterns[table][indices[k]]` to `values[table, k]`, unsorted.

    The matrix is first scaled to sum 1, or with `normalize_rows`, each of its rows.
    """
    p, gram = np.zeros((256, _LANES + 8)), np.empty((16, 16, _LANES + 8))
    d, e = np.empty((16, _LANES)), np.empty((16, _LANES))
    v, q = np.empty((16, _LANES)), np.empty((16, _LANES))
    for first in range(0, len(patterns), _LANES):
        lane_count = min(_LANES, len(patterns) - first)
        # 1. Normalize each table into its lane.
        for i in range(lane_count):
            total = 1e-300
            for cell in range(256):
                total += patterns[first + i, cell]
            for cell in range(256):
                p[cell, i] = patterns[first + i, cell] * (1 / total)
        padded = (lane_count + 15) // 16 * 16  # avoids the scalar remainder loop
        # 2. Compute the eigenvalues of the Gram matrix of each flattening.
        for k in range(len(indices)):
            _compute_gram_matrices(p, indices[k], normalize_rows, gram, v, padded)
            _tridiagonalize_matrices(gram, d, e, v, q, padded)
            _diagonalize_tridiagonal(d, e, padded)
            for i in range(lane_count):
                for j in range(16):
                    values[first + i, k, j] = d[j, i]
