"""Drawing primitives, in picture units: x increases to the right, and y downwards.

A mark is serialized to SVG in microseconds, so every frame can be drawn from scratch.
`export` renders the same marks with matplotlib.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Literal, NamedTuple, override

import numpy as np

from ...core.types import Array
from .theme import TEXT_SIZE

type Anchor = Literal["left", "center", "right"]
_SVG_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
_MAX_CIRCLES = 60
DASH_PATTERN = (6.0, 4.5)


class Box(NamedTuple):
    """An axis-aligned rectangle in picture units."""

    left: float
    top: float
    width: float
    height: float


def _format_coordinates(template: str, coordinates: Array) -> str:
    return template % tuple(coordinates.ravel().tolist())


def _format_style(fill: str | None, stroke: str | None, width: float, opacity: float) -> str:
    style = f"fill:var(--{fill})" if fill else "fill:none"
    if stroke:
        style += f";stroke:var(--{stroke});stroke-width:{width:g}"
    if opacity < 1:
        style += f";{'fill' if fill else 'stroke'}-opacity:{opacity:.2f}"
    return style


@dataclass(slots=True)
class Shape:
    """Polylines, or polygons if `closed`. Opacity applies to the fill when there is one."""

    pieces: Sequence[Array] | Array  # each of shape (points, 2)
    closed: bool = False
    fill: str | None = None
    stroke: str | None = None
    width: float = 1.0
    opacity: float = 1.0
    dashed: bool = False
    clip: Box | None = None

    def format_path_data(self) -> str:
        """Return the `d` attribute of the SVG path."""
        close_command = "z" if self.closed else ""
        if isinstance(self.pieces, Sequence):
            return "".join(
                _format_coordinates("M" + "%.1f %.1f " * len(piece) + close_command, piece)
                for piece in self.pieces
            )
        piece_count, point_count, _ = self.pieces.shape
        return _format_coordinates(
            ("M" + "%.1f %.1f " * point_count + close_command) * piece_count, self.pieces
        )

    def to_svg(self) -> str:
        """Return the shape as an SVG element."""
        style = _format_style(self.fill, self.stroke, self.width, self.opacity)
        if self.dashed:
            style += f";stroke-dasharray:{DASH_PATTERN[0]} {DASH_PATTERN[1]}"
        element = f'<path d="{self.format_path_data()}" style="{style}"/>'
        if self.clip is None:
            return element
        x, y, width, height = self.clip
        geometry = f'x="{x}" y="{y}" width="{width}" height="{height}"'
        return f'<svg {geometry} viewBox="{x} {y} {width} {height}">{element}</svg>'


class Rectangles(Shape):
    """Axis-aligned rectangles whose first side is horizontal.

    The path data has five numbers per rectangle instead of eight.
    """

    @override
    def format_path_data(self) -> str:
        corners = np.reshape(self.pieces, (-1, 8))
        return _format_coordinates(
            "M%.1f %.1fH%.1fV%.1fH%.1fz" * len(corners), corners[:, (0, 1, 2, 5, 0)]
        )


@dataclass(slots=True)
class Dots:
    """Circles of one radius and style."""

    centres: Array
    radius: float
    fill: str | None = None
    stroke: str | None = None
    width: float = 1.0
    opacity: float = 1.0

    def to_svg(self) -> str:
        """Return the circles as an SVG element."""
        if len(self.centres) > _MAX_CIRCLES and self.fill:
            # One path of zero-length round-capped segments renders faster than many circles.
            path = _format_coordinates("M%.1f %.1fh0" * len(self.centres), self.centres)
            style = _format_style(None, self.fill, 2 * self.radius - self.width, self.opacity)
            return f'<path d="{path}" style="{style};stroke-linecap:round"/>'
        circles = f'<circle cx="%.1f" cy="%.1f" r="{self.radius:g}"/>' * len(self.centres)
        style = _format_style(self.fill, self.stroke, self.width, self.opacity)
        return f'<g style="{style}">{_format_coordinates(circles, self.centres)}</g>'


@dataclass(slots=True)
class Label:
    """One line of plain text, with `y` at its baseline."""

    x: float
    y: float
    text: str
    color: str = "ink"
    size: float = TEXT_SIZE
    anchor: Anchor = "center"
    bold: bool = False
    is_vertical: bool = False  # rotated 90° anticlockwise

    def to_svg(self) -> str:
        """Return the escaped text as an SVG element."""
        position = f"{self.x:.1f} {self.y:.1f}"
        rotation = f' transform="rotate(-90 {position})"' if self.is_vertical else ""
        weight = ' font-weight="bold"' if self.bold else ""
        return (
            f'<text x="{self.x:.1f}" y="{self.y:.1f}" font-size="{self.size:g}"{weight}{rotation} '
            f'text-anchor="{_SVG_ANCHORS[self.anchor]}" style="fill:var(--{self.color})">'
            f"{escape(self.text)}</text>"
        )


type Mark = Shape | Dots | Label
