"""Synchronization of a k3d plot with a `Scene`. This is the only module that imports k3d."""

import warnings
from collections.abc import Iterator
from html import escape
from typing import Any, ClassVar, TypeGuard

import k3d
import numpy as np
from ipywidgets import Widget
from k3d.objects import Drawable

from ...core.types import Array
from .scene import FIELD_OF_VIEW, Balls, Body, Scene, Segments, Solid, Surface, Tag
from .tessellation import tessellate

type Solids = dict[str, Solid]
type Traits = dict[str, Any]  # keyword arguments of a k3d object

_MAX_POOL_SIZE = 4
_MAX_OVERLAY_TRIANGLES = 600


def _is_same_solid(old: Solid | None, new: Solid) -> bool:
    return old is not None and all(
        a is b or np.array_equal(a, b)
        for a, b in zip(vars(old).values(), vars(new).values(), strict=True)
    )


def _supports_overlay(solid: Solid) -> TypeGuard[Body]:
    """Return whether `solid` can be drawn in 2D: a surface must be translucent and small."""
    if isinstance(solid, Surface):
        return solid.opacity < 1 and len(solid.triangles) <= _MAX_OVERLAY_TRIANGLES
    return not isinstance(solid, Tag)


def _parse_hex_color(hex_color: str) -> int:
    return int(hex_color[1:], 16)


def _build_mesh_traits(vertices: Array, triangles: Array, **traits: object) -> Traits:
    return {"vertices": np.float32(vertices), "indices": np.uint32(triangles), **traits}


def _generate_drawable_traits(
    solids: Solids, palette: dict[str, str], hidden_names: set[str]
) -> Iterator[tuple[str, Traits]]:
    """Yield the name and traits of each k3d object.

    k3d renders the whole scene again for every object that changes, so all spheres and segments
    share one mesh. Hidden ones collapse to a point, since k3d rebuilds a mesh whose size changes.
    """
    vertices, triangles, colors = [], [], list[int]()
    for name, solid in solids.items():
        color = _parse_hex_color(palette[solid.color])
        match solid:
            case Surface() if len(solid.triangles) and name not in hidden_names:
                yield (
                    name,
                    _build_mesh_traits(
                        solid.vertices, solid.triangles, color=color, opacity=solid.opacity
                    ),
                )
            case Tag():
                position = solid.position.tolist()
                yield name, {"text": escape(solid.text), "position": position, "color": color}
            case Balls() | Segments():
                points, faces = tessellate(solid)
                triangles.append(faces + len(colors))
                vertices.append(points * (name not in hidden_names))
                colors += [color] * len(points)
    if colors:
        yield (
            "",
            _build_mesh_traits(
                np.vstack(vertices), np.vstack(triangles), colors=np.array(colors, np.uint32)
            ),
        )


def _create_drawable(traits: Traits) -> Drawable:
    if "text" in traits:
        return k3d.text(**traits, reference_point="cc", is_html=True, label_box=False, size=1.1)
    with warnings.catch_warnings(action="ignore"):  # k3d warns when it casts the indices
        return k3d.mesh(**traits, side="double", flat_shading=False, roughness=0.8)


def _pad_vertices(traits: Traits, vertex_count: int) -> Traits:
    per_vertex_keys = traits.keys() & {"vertices", "colors"}
    return traits | {
        key: np.resize(traits[key], (vertex_count, *traits[key].shape[1:]))
        for key in per_vertex_keys
    }


def _update_traits(drawable: Drawable, traits: Traits) -> None:
    with drawable.hold_sync(), drawable.hold_trait_notifications():
        for trait, value in traits.items():
            if not np.array_equal(getattr(drawable, trait), value):
                setattr(drawable, trait, value)


def _close_widget(widget: Widget) -> None:
    """Close a k3d widget and its layout. `k3d.Plot.close` leaves the plot registered."""
    widget.layout.close()
    Widget.close(widget)


class LiveScene:
    """A k3d plot that is updated incrementally from successive `Scene` objects."""

    _pool: ClassVar[list[LiveScene]] = []  # `static/scenes.js` explains why plots are reused

    @classmethod
    def acquire(cls, scene: Scene) -> LiveScene:
        """Return a pooled plot with the same initial camera as `scene`, or else a new one."""
        for pooled_scene in reversed(cls._pool):
            if pooled_scene._initial_camera == scene.camera:
                cls._pool.remove(pooled_scene)
                pooled_scene.reset_camera()
                return pooled_scene
        return cls(scene)

    def __init__(self, scene: Scene) -> None:
        self.plot = k3d.Plot(
            antialias=1,
            logarithmic_depth_buffer=False,
            camera_auto_fit=False,
            camera_fov=FIELD_OF_VIEW,
            camera_mode="orbit",
            camera_no_pan=True,
            camera_no_zoom=True,  # the wheel keeps scrolling the notebook
            grid_auto_fit=False,
            grid_visible=False,
            menu_visibility=False,
            axes_helper=0,
            lighting=1.9,
        )
        self._initial_camera = scene.camera
        self._drawables: dict[str, Drawable] = {}
        self._rendered_solids: Solids = {}
        self._palette: dict[str, str] = {}
        self._overlay_names: set[str] = set()
        self.reset_camera()

    def reset_camera(self) -> None:
        """Return the camera to its initial pose."""
        self.plot.camera = self._initial_camera

    def select_overlay_solids(self, scene: Scene, is_dragging: bool) -> list[Body]:
        """Return the solids that changed during the current drag, for rendering as an SVG overlay.

        They return to the plot once `is_dragging` is false. Until then WebGL has nothing to
        render, so the frame rate stays high even without a GPU.
        """
        overlay_solids = {
            name: solid
            for name, solid in scene.solids.items()
            if is_dragging
            and _supports_overlay(solid)
            and (
                name in self._overlay_names
                or not _is_same_solid(self._rendered_solids.get(name), solid)
            )
        }
        self._overlay_names = set(overlay_solids)
        return list(overlay_solids.values())

    def update_plot(self, scene: Scene, palette: dict[str, str]) -> None:
        """Send the changes in `scene` to the plot, hiding the solids that are in the overlay."""
        solids = {
            name: solid for name, solid in scene.solids.items() if name not in self._overlay_names
        }
        if (
            palette is self._palette
            and solids.keys() == self._rendered_solids.keys()
            and all(
                _is_same_solid(self._rendered_solids[name], solid) for name, solid in solids.items()
            )
        ):
            return
        self._rendered_solids, self._palette = solids, palette
        self.plot.background_color = _parse_hex_color(palette["paper"])
        traits_by_name = dict(_generate_drawable_traits(scene.solids, palette, self._overlay_names))
        for name in self._drawables.keys() - traits_by_name.keys():
            self._drawables[name].visible = False
        for name, traits in traits_by_name.items():
            if name not in self._drawables:
                self._drawables[name] = _create_drawable(traits)
                self.plot += self._drawables[name]
            drawable = self._drawables[name]
            if "vertices" in traits:
                # k3d applies `vertices` and `indices` separately. Growing `vertices` first, and
                # never shrinking it, keeps every index in range between the two updates.
                capacity = max(len(drawable.vertices), len(traits["vertices"]))
                _update_traits(
                    drawable,
                    _pad_vertices({key: getattr(drawable, key) for key in traits}, capacity),
                )
                traits = _pad_vertices(traits, capacity)
            _update_traits(drawable, {**traits, "visible": True})

    def release_to_pool(self) -> None:
        """Make the plot available to `acquire`, closing the oldest one if the pool is full."""
        self._pool.append(self)
        if len(self._pool) > _MAX_POOL_SIZE:
            self._pool.pop(0).close()

    def close(self) -> None:
        """Close the plot and its drawables."""
        for widget in (self.plot, *self._drawables.values()):
            _close_widget(widget)
        self._drawables.clear()
