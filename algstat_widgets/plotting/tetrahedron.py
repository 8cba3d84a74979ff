"""The tetrahedron of 2×2 distributions, with the Segre surface inside."""

import itertools
from collections.abc import Sequence
from functools import cache

import numpy as np

from .. import tables
from ..core.types import Array
from ..view import Picture, Scene
from ..view.drawing.level_sets import triangulate_grid

# The cells 11, 12, 21, 22; height is p₁₁ + p₂₂ − p₁₂ − p₂₁.
_CORNERS = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]) * 0.8
_EDGES = np.array(list(itertools.combinations(_CORNERS, 2)))


def to_scene_coordinates(distributions: Array) -> Array:
    """Map 2×2 distributions, in the last two axes, to points in the scene."""
    return distributions.reshape(*distributions.shape[:-2], 4) @ _CORNERS


@cache
def _build_segre_surface() -> tuple[Array, Array, Array]:
    margins = np.linspace(0, 1, 17)
    points = to_scene_coordinates(tables.two_by_two(margins[:, None], margins))
    rulings = np.concatenate([points[2:-1:2, ::16], points[::16, 2:-1:2].swapaxes(0, 1)])
    return *triangulate_grid(points), rulings


def draw_tetrahedron(picture: Picture, box: Sequence[float], title: str) -> Scene:
    """Add a scene with the probability simplex and the Segre surface, and return it."""
    scene = picture.scene(box, eye=(5.1, -1.9, 1.5), title=title)
    vertices, triangles, rulings = _build_segre_surface()
    scene.surface("Segre surface", vertices, triangles, "sky", 0.45)
    scene.segments("rulings", rulings, "model", 0.008)
    scene.segments("edges", _EDGES, "muted", 0.012)
    for corner, name in zip(_CORNERS, ("p₁₁", "p₁₂", "p₂₁", "p₂₂"), strict=True):
        scene.tag(name, 1.14 * corner, name)
    return scene
