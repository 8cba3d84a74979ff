"""Contour lines, filled contours and isosurfaces of a function sampled on a grid."""

import itertools
from collections.abc import Sequence
from functools import cache

import numpy as np
from contourpy import contour_generator

from ...core.types import Array


class Contours:
    """The level sets of `values[j, i]`, the function at (x[i], y[j])."""

    def __init__(self, x: Array, y: Array, values: Array) -> None:
        self._generator = contour_generator(
            x, y, values, line_type="Separate", fill_type="ChunkCombinedOffset"
        )

    def compute_curves(self, level: float = 0.0) -> list[Array]:
        """Return the contour lines at `level`, each of shape (points, 2)."""
        return self._generator.lines(level)  # type: ignore[return-value]

    def compute_band(self, low: float, high: float) -> list[Array]:
        """Return the boundaries, including holes, of the region between levels `low` and `high`."""
        (points,), (offsets,) = self._generator.filled(low, high)  # type: ignore[misc]
        return [] if points is None else np.split(points, offsets[1:-1])  # type: ignore[index]


@cache
def _build_tetrahedron_cases() -> list[tuple[Array, Array]]:
    """Return each sign pattern on a tetrahedron's vertices, with the edges its triangles cut."""
    cases = []
    for signs in itertools.product([False, True], repeat=4):
        minority, majority = sorted(
            ([i for i in range(4) if signs[i] == sign] for sign in (False, True)), key=len
        )
        edges = [(i, j) for i in minority for j in majority]
        if edges:
            triangles = [edges] if len(minority) == 1 else [edges[:3], edges[:0:-1]]
            cases.append((np.array(signs), np.array(triangles)))
    return cases


def triangulate_zero_set(axes: Sequence[Array], values: Array) -> tuple[Array, Array]:
    """Return vertices and triangles of the zero set of `values`, by marching tetrahedra.

    `values[i, j, k]` is the function at (`axes[0][i]`, `axes[1][j]`, `axes[2][k]`).
    """
    # 1. Split each grid cell that has a sign change into six tetrahedra.
    points = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, 3)
    is_positive = values > 0
    corner_slices = itertools.product([slice(None, -1), slice(1, None)], repeat=3)
    positive_counts = np.sum([is_positive[end] for end in corner_slices], axis=0, dtype=np.int8)
    cubes = np.arange(values.size).reshape(values.shape)[:-1, :-1, :-1][positive_counts % 8 > 0]
    strides = values.shape[1] * values.shape[2], values.shape[2], 1
    vertex_offsets = np.array([np.cumsum([0, *order]) for order in itertools.permutations(strides)])
    tetrahedra = (cubes[:, None, None] + vertex_offsets).reshape(-1, 4)
    # 2. List the three grid edges that carry the vertices of each triangle.
    flat_values, signs = values.ravel(), is_positive.ravel()[tetrahedra]
    edges = np.concatenate(
        [
            tetrahedra[(signs == case_signs).all(axis=1)][:, case_edges].reshape(-1, 3, 2)
            for case_signs, case_edges in _build_tetrahedron_cases()
        ]
    )
    edges = np.where(flat_values[edges[..., :1]] > 0, edges[..., ::-1], edges)  # from − to +
    # 3. Interpolate one vertex on each distinct edge.
    edge_keys, triangles = np.unique(
        edges[..., 0] * flat_values.size + edges[..., 1], return_inverse=True
    )
    start, end = np.divmod(edge_keys, flat_values.size)
    fraction = flat_values[start] / (flat_values[start] - flat_values[end])
    vertices = points[start] + fraction[:, None] * (points[end] - points[start])
    # 4. Give all triangles the same orientation, which smooth shading requires.
    triangles = triangles.reshape(-1, 3)
    a, b, c = vertices[triangles.T]
    ascent = (points[end] - points[start])[triangles[:, 0]]
    is_reversed = np.einsum("ij,ij->i", np.cross(b - a, c - a), ascent) < 0
    return vertices, np.where(is_reversed[:, None], triangles[:, ::-1], triangles)


def triangulate_grid(points: Array) -> tuple[Array, Array]:
    """Return vertices and triangles of a parametric surface sampled as `points` (u, v, 3)."""
    index = np.arange(points.shape[0] * points.shape[1]).reshape(points.shape[:2])
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    return points.reshape(-1, 3), np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
