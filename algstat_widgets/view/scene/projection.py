"""Perspective projection of a 3D scene to 2D marks, for export and for drag overlays."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...core.types import Array
from ..drawing.marks import Box, Dots, Label, Mark, Shape
from .scene import FIELD_OF_VIEW, Balls, Body, Scene, Surface, Tag

_PIECES_PER_SEGMENT = 12  # subdivision lets a surface occlude part of a segment
_LIGHT_DIRECTION = np.array(
    [0.36, 0.48, 0.8]
)  # in camera coordinates; the light is at the upper left
_UNIT_CIRCLE = np.exp(2j * np.pi * np.arange(24) / 24).view(float).reshape(-1, 2)


@dataclass(frozen=True)
class Facets:
    """Projected polygons, sorted from back to front for the painter's algorithm."""

    outlines: list[Array]
    colors: list[str]
    color_index: Array
    opacity: Array
    brightness: Array
    clip: Box


class _Camera:
    def __init__(self, pose: Sequence[float], box: Box) -> None:
        self.box = box
        self.eye, target, up = np.reshape(pose, (3, 3))
        self.forward = (target - self.eye) / np.linalg.norm(target - self.eye)
        right = np.cross(self.forward, up)
        right /= np.linalg.norm(right)
        self.axes = np.array([right, np.cross(self.forward, right), self.forward])
        self.focal_length = box.height / 2 / np.tan(np.radians(FIELD_OF_VIEW / 2))
        self.centre = np.array([box.left + box.width / 2, box.top + box.height / 2])

    def project_points(self, points: Array) -> tuple[Array, Array]:
        """Return the positions of `points` in picture units, and their depths."""
        camera_coordinates = (points - self.eye) @ self.axes.T
        return self.centre + self.focal_length * camera_coordinates[..., :2] / camera_coordinates[
            ..., 2:
        ], camera_coordinates[..., 2]


_get_cached_camera = lru_cache(maxsize=4)(_Camera)  # the camera is constant during a drag


def _compute_facets(solid: Body, camera: _Camera) -> tuple[Array, Array, Array]:
    """Return the projected outlines, depths and brightness of the facets of `solid`."""
    if isinstance(solid, Surface):
        corners = solid.vertices[solid.triangles]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        illumination = np.abs(normals @ (_LIGHT_DIRECTION @ camera.axes)) / (
            np.linalg.norm(normals, axis=1) + 1e-300
        )
        outlines, depths = camera.project_points(corners)
        return outlines, depths.mean(axis=1), 0.6 + 0.4 * illumination
    if isinstance(solid, Balls):
        centres, depths = camera.project_points(solid.centres)
        radii = camera.focal_length * solid.radius / depths
        outlines = centres[:, None] + radii[:, None, None] * _UNIT_CIRCLE
        return outlines, depths - 2 * solid.radius, np.ones(len(depths))
    fractions = np.linspace(0, 1, _PIECES_PER_SEGMENT + 1)[:, None]
    points, depths = camera.project_points(
        solid.ends[:, :1] * (1 - fractions) + solid.ends[:, 1:] * fractions
    )
    start, end = points[:, :-1].reshape(-1, 2), points[:, 1:].reshape(-1, 2)
    depths = ((depths[:, :-1] + depths[:, 1:]) / 2).ravel()
    offset = (end - start)[:, ::-1] * (1, -1)
    offset *= (camera.focal_length * solid.width / 2 / depths / (np.hypot(*offset.T) + 1e-300))[
        :, None
    ]
    outlines = np.stack([start + offset, end + offset, end - offset, start - offset], axis=1)
    return outlines, depths - 0.06, np.ones(len(depths))  # depth bias for lines on a surface


def _trace_boundary_loops(triangles: Array) -> Iterator[list[int]]:
    """Yield the vertex loops that remain when opposite edges cancel; they bound the same area."""
    starts, stops = triangles.ravel(), triangles[:, [1, 2, 0]].ravel()
    vertex_count = triangles.max(initial=0) + 1
    is_boundary = ~np.isin(
        starts * vertex_count + stops, stops * vertex_count + starts, kind="table"
    )
    successors = defaultdict(list)
    for start, stop in zip(starts[is_boundary].tolist(), stops[is_boundary].tolist(), strict=True):
        successors[start].append(stop)
    for first, ends in successors.items():
        while ends:
            loop = [ends.pop()]
            while loop[-1] != first and successors.get(loop[-1]):
                loop.append(successors[loop[-1]].pop())
            yield loop


def _compute_silhouettes(surface: Surface, camera: _Camera) -> Iterator[Shape]:
    """Yield one shape for the front-facing triangles, and one for the back-facing ones."""
    points = camera.project_points(surface.vertices)[0]
    a, b, c = (points[:, 0] + 1j * points[:, 1])[surface.triangles.T]
    is_front_facing = ((b - a).conj() * (c - a)).imag > 0
    for mask in is_front_facing, ~is_front_facing:
        boundaries = [points[loop] for loop in _trace_boundary_loops(surface.triangles[mask])]
        yield Shape(boundaries, True, surface.color, opacity=surface.opacity, clip=camera.box)


def project_overlay(
    solids: Sequence[Body], box: Box, camera_pose: Sequence[float]
) -> Iterator[Mark]:
    """Yield `solids` as 2D marks in `box`, ignoring occlusion."""
    camera = _get_cached_camera(tuple(camera_pose), box)
    for solid in solids:
        if isinstance(solid, Surface):
            yield from _compute_silhouettes(solid, camera)
            continue
        points, depths = camera.project_points(
            solid.centres if isinstance(solid, Balls) else solid.ends
        )
        scale = camera.focal_length / depths.mean() if depths.size else 0
        if isinstance(solid, Balls):
            is_inside = (np.abs(points - camera.centre) <= np.divide(box[2:], 2)).all(axis=1)
            yield Dots(points[is_inside], scale * solid.radius, solid.color)
        else:
            yield Shape(points, stroke=solid.color, width=scale * solid.width, clip=box)


def project_scene(scene: Scene, box: Box, camera_pose: Sequence[float]) -> list[Facets | Label]:
    """Project `scene` into `box` as depth-sorted facets, followed by its labels."""
    camera = _Camera(camera_pose, box)
    labels, bodies = [], []
    for solid in scene.solids.values():
        if isinstance(solid, Tag):
            (x, y), _ = camera.project_points(solid.position)
            labels.append(Label(x, y + 5, solid.text, solid.color, size=14))
        else:
            bodies.append(solid)
    if not bodies:
        return [*labels]
    outlines, depths, brightness = zip(
        *(_compute_facets(body, camera) for body in bodies), strict=True
    )
    order = np.argsort(-np.concatenate(depths), kind="stable")
    body_indices = np.repeat(np.arange(len(bodies)), [len(depth) for depth in depths])[order]
    all_outlines = [outline for group in outlines for outline in group]
    facets = Facets(
        outlines=[all_outlines[index] for index in order],
        colors=[body.color for body in bodies],
        color_index=body_indices,
        opacity=np.array([getattr(body, "opacity", 1.0) for body in bodies])[body_indices],
        brightness=np.concatenate(brightness)[order],
        clip=box,
    )
    return [facets, *labels]
