"""Rendering of a picture as a matplotlib figure, for PDF, SVG and PNG, without pyplot."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Bbox, BboxTransformFrom, Transform, TransformedBbox

from ..drawing.marks import DASH_PATTERN, Box, Dots, Label, Mark, Shape
from ..drawing.theme import FONTS
from ..picture import Picture
from ..scene.projection import Facets, project_scene

UNITS_PER_INCH = 96
_POINTS_PER_UNIT = 72 / UNITS_PER_INCH


def _build_path(mark: Shape | Dots) -> Path:
    if isinstance(mark, Dots):
        return Path.make_compound_path(
            *(Path.circle(centre, mark.radius) for centre in mark.centres)
        )
    if not mark.closed:
        return Path.make_compound_path(*map(Path, mark.pieces))
    rings = (Path(np.vstack([piece, piece[:1]]), closed=True) for piece in mark.pieces)
    return Path.make_compound_path(*rings)


def _build_clip_box(box: Box, transform: Transform) -> TransformedBbox:
    return TransformedBbox(Bbox.from_bounds(*box), transform)


def create_artist(mark: Mark | Facets, palette: dict[str, str], transform: Transform) -> Artist:
    """Return the matplotlib artist that draws `mark`."""
    if isinstance(mark, Label):
        weight = "bold" if mark.bold else "normal"
        return Text(
            mark.x,
            mark.y,
            mark.text,
            color=palette[mark.color],
            fontproperties=FontProperties(
                family=[FONTS[0]], weight=weight, size=mark.size * _POINTS_PER_UNIT
            ),
            horizontalalignment=mark.anchor,
            rotation=90 if mark.is_vertical else 0,
            rotation_mode="anchor",
            parse_math=False,
            usetex=False,
            transform=transform,
        )
    if isinstance(mark, Facets):
        colors = np.array([to_rgba(palette[name]) for name in mark.colors])[mark.color_index]
        colors[:, :3] *= mark.brightness[:, None]
        colors[:, 3] = mark.opacity
        return PathCollection(
            [Path(outline) for outline in mark.outlines],
            facecolors=colors,
            edgecolors=colors,
            linewidths=np.where(mark.opacity == 1, 0.3, 0).tolist(),  # an edge hides the seams
            transform=transform,
            clip_box=_build_clip_box(mark.clip, transform),
        )
    stroke_opacity = 1.0 if mark.fill else mark.opacity
    patch = PathPatch(
        _build_path(mark),
        facecolor=to_rgba(palette[mark.fill], mark.opacity) if mark.fill else "none",
        edgecolor=to_rgba(palette[mark.stroke], stroke_opacity) if mark.stroke else "none",
        linewidth=mark.width * _POINTS_PER_UNIT,
        joinstyle="round",
        snap=False,
        transform=transform,
    )
    if isinstance(mark, Shape) and mark.dashed:
        patch.set_linestyle((0, [length / mark.width for length in DASH_PATTERN]))
    if isinstance(mark, Shape) and mark.clip:
        patch.set_clip_box(_build_clip_box(mark.clip, transform))
    return patch


def _generate_marks(picture: Picture, camera: Sequence[float] | None) -> Iterator[Mark | Facets]:
    if picture.viewport:
        box, scene = picture.viewport
        yield from project_scene(scene, box, camera or scene.camera)
    for panel in picture.panels:
        yield from panel.marks


def build_picture_transform(picture: Picture, figure: Figure) -> Transform:
    """Return the transform from picture units to the display coordinates of `figure`."""
    bounds = Bbox.from_extents(0, picture.height, picture.width, 0)
    return BboxTransformFrom(bounds) + figure.transFigure


def to_figure(
    picture: Picture, palette: dict[str, str], camera: Sequence[float] | None = None
) -> Figure:
    """Render `picture` as a new figure. `camera` overrides the initial pose of its 3D scene."""
    size = (picture.width / UNITS_PER_INCH, picture.height / UNITS_PER_INCH)
    figure = Figure(size, dpi=UNITS_PER_INCH, facecolor=palette["paper"])
    figure.set_layout_engine("none")
    figure.add_axes((0, 0, 1, 1), visible=False)  # Jupyter does not display a figure without axes
    transform = build_picture_transform(picture, figure)
    for mark in _generate_marks(picture, camera):
        figure.add_artist(create_artist(mark, palette, transform)).set_zorder(1)
    return figure
