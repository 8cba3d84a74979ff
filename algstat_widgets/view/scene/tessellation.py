"""Triangle meshes for spheres and line segments."""

import numpy as np

from ...core.types import Array
from ..drawing.level_sets import triangulate_grid
from .scene import Balls, Segments

_RING_ANGLES = np.linspace(0, 2 * np.pi, 6)
_LONGITUDE, _LATITUDE = np.meshgrid(np.linspace(0, 2 * np.pi, 13), np.linspace(0.01, 3.13, 9))
_SPHERE_MESH = triangulate_grid(
    np.dstack(
        [
            np.cos(_LONGITUDE) * np.sin(_LATITUDE),
            np.sin(_LONGITUDE) * np.sin(_LATITUDE),
            np.cos(_LATITUDE),
        ]
    )
)
_TUBE_TRIANGLES = triangulate_grid(np.zeros((2, len(_RING_ANGLES), 3)))[1]
_REFERENCE_DIRECTION = np.array([0.53, 0.31, 0.79])  # generic, so that no segment is parallel to it


def _normalize_vectors(vectors: Array) -> Array:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-300)


def tessellate(solid: Balls | Segments) -> tuple[Array, Array]:
    """Return the vertices and triangles of a mesh that approximates `solid`."""
    if isinstance(solid, Balls):
        vertices, triangles = (
            solid.centres[:, None] + solid.radius * _SPHERE_MESH[0],
            _SPHERE_MESH[1],
        )
    else:
        direction = _normalize_vectors(solid.ends[:, 1] - solid.ends[:, 0])
        normal = _normalize_vectors(np.cross(direction, _REFERENCE_DIRECTION))[:, None]
        binormal = np.cross(direction[:, None], normal)
        ring = normal * np.cos(_RING_ANGLES)[:, None] + binormal * np.sin(_RING_ANGLES)[:, None]
        tubes = solid.ends[:, :, None] + solid.width / 2 * ring[:, None]
        vertices, triangles = tubes.reshape(len(tubes), 2 * len(_RING_ANGLES), 3), _TUBE_TRIANGLES
    offsets = vertices.shape[1] * np.arange(len(vertices))[:, None, None]
    return vertices.reshape(-1, 3), (triangles + offsets).reshape(-1, 3)
