"""A rectangular region of a picture, with data coordinates and drawing methods."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...core.types import Array
from .marks import Anchor, Box, Dots, Label, Mark, Rectangles, Shape
from .theme import LETTER_WIDTH, TEXT_SIZE, TITLE_SIZE
from .ticks import compute_ticks

type Limits = tuple[float, float]
type PointerCallback = Callable[[float, float], Mapping[str, object]]
type Polylines = Array | Iterable[ArrayLike]
type Ticks = Mapping[float, str] | Mapping[int, str]

_BASELINE_OFFSET = 0.36  # from the vertical centre of a text to its baseline, in em
_HIT_BOX_HALF_WIDTH = 16.0  # in picture units


def format_target_id(kind: str, subject: object) -> str:
    """Return a target name that depends only on `kind` and on `repr(subject)`.

    A click may arrive after the picture has changed. A name made from a list index would then
    refer to another object; this one refers to the same subject, or matches no target.

    Parameters
    ----------
    kind : str
        Prefix of the name, such as "node". It must be a Python identifier.
    subject : object
        The object that the target represents.

    Returns
    -------
    str
        A name for `Panel.handle`, `Panel.button` or `Panel.on_pointer`.
    """
    return f"{kind}_{hashlib.blake2b(repr(subject).encode(), digest_size=6).hexdigest()}"


@dataclass(frozen=True)
class Target:
    """A hit box that maps pointer events to new parameter values."""

    name: str
    box: Box
    callback: PointerCallback  # takes picture units
    is_draggable: bool

    def to_svg(self) -> str:
        """Return the hit box as an SVG element."""
        x, y, width, height = self.box
        return (
            f'<rect class="{"drag" if self.is_draggable else "click"}" data-target="{self.name}" '
            f'x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"/>'
        )


class Panel:
    """A rectangular region of a picture with its own data coordinates.

    Create one with `Picture.panel`. Positions are in data coordinates; line widths, radii and text
    sizes are in picture units. A colour is one of "model", "data", "fit", "warning", "accent",
    "sky", "ink", "muted", "faint" and "paper".

    Parameters
    ----------
    box : Box
        (left, top, width, height) in picture units.
    x, y : tuple of float
        Data coordinates of the (left, right) and (bottom, top) edges.
    clip : bool
        Whether to clip lines, polygons and rectangles to `box`.

    Attributes
    ----------
    marks : list of Mark
        The shapes, dots and labels, in drawing order.
    targets : list of Target
        The hit boxes that respond to the pointer.
    """

    def __init__(self, box: Box, x: Limits, y: Limits, clip: bool) -> None:
        self.box, self.x, self.y = box, x, y
        self.marks: list[Mark] = []
        self.targets: list[Target] = []
        self._clip = box if clip else None
        self._scale = np.array([box.width / (x[1] - x[0]), -box.height / (y[1] - y[0])])
        self._shift = np.array([box.left, box.top]) - self._scale * (x[0], y[1])

    def to_picture_units(self, points: ArrayLike) -> Array:
        """Convert data coordinates to picture units.

        Parameters
        ----------
        points : array_like of shape (..., 2)
            Points (x, y) in data coordinates.

        Returns
        -------
        ndarray of shape (..., 2)
            The points in picture units.
        """
        return np.asarray(points) * self._scale + self._shift

    def _transform_columns(self, x: ArrayLike, y: ArrayLike) -> Array:
        points = np.empty((np.broadcast(x, y).size, 2))
        points[:, 0], points[:, 1] = x, y
        return self.to_picture_units(points)

    def _transform_polylines(self, pieces: Polylines) -> Sequence[Array] | Array:
        if isinstance(pieces, np.ndarray):
            return self.to_picture_units(pieces)
        return [self.to_picture_units(piece) for piece in pieces]

    def lines(
        self,
        pieces: Polylines,
        color: str = "ink",
        width: float = 1.5,
        *,
        dashed: bool = False,
        opacity: float = 1.0,
    ) -> None:
        """Draw several polylines in one style.

        Parameters
        ----------
        pieces : iterable of array_like of shape (n, 2)
            The vertices (x, y) of each polyline.
        color : str, default "ink"
            Colour name.
        width : float, default 1.5
            Line width.
        dashed : bool, default False
            Whether the lines are dashed.
        opacity : float, default 1
            Opacity between 0 and 1.
        """
        transformed = self._transform_polylines(pieces)
        self.marks.append(
            Shape(transformed, False, None, color, width, opacity, dashed, self._clip)
        )

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        color: str = "ink",
        width: float = 2.0,
        *,
        dashed: bool = False,
        opacity: float = 1.0,
    ) -> None:
        """Draw one polyline.

        Parameters
        ----------
        x, y : array_like
            Coordinates of the vertices, broadcast against each other.
        color : str, default "ink"
            Colour name.
        width : float, default 2
            Line width.
        dashed : bool, default False
            Whether the line is dashed.
        opacity : float, default 1
            Opacity between 0 and 1.
        """
        self.lines(
            np.stack(np.broadcast_arrays(x, y), axis=-1)[None],
            color,
            width,
            dashed=dashed,
            opacity=opacity,
        )

    def polygons(
        self, pieces: Polylines, color: str | None, opacity: float = 1.0, outline: str | None = None
    ) -> None:
        """Draw filled polygons.

        Parameters
        ----------
        pieces : iterable of array_like of shape (n, 2)
            The vertices (x, y) of each polygon. A polygon inside another, with the opposite
            orientation, is a hole.
        color : str or None
            Fill colour, or None for no fill.
        opacity : float, default 1
            Opacity of the fill, or of the outline if there is no fill.
        outline : str, optional
            Outline colour.
        """
        transformed = self._transform_polylines(pieces)
        self.marks.append(Shape(transformed, True, color, outline, 1.5, opacity, False, self._clip))

    def area(self, x: Array, y: Array, color: str, opacity: float = 0.2) -> None:
        """Fill the region between a curve and y = 0.

        Parameters
        ----------
        x, y : ndarray
            Coordinates of the curve.
        color : str
            Fill colour.
        opacity : float, default 0.2
            Opacity between 0 and 1.
        """
        outline = np.column_stack([np.r_[x[0], x, x[-1]], np.r_[0, y, 0]])
        self.polygons([outline], color, opacity)

    def rectangles(
        self,
        x0: ArrayLike,
        y0: ArrayLike,
        x1: ArrayLike,
        y1: ArrayLike,
        color: str | None,
        opacity: float = 1.0,
        outline: str | None = None,
    ) -> None:
        """Draw axis-aligned rectangles.

        Parameters
        ----------
        x0, y0, x1, y1 : array_like
            Coordinates of two opposite corners, broadcast against each other.
        color : str or None
            Fill colour, or None for no fill.
        opacity : float, default 1
            Opacity of the fill, or of the outline if there is no fill.
        outline : str, optional
            Outline colour.
        """
        corners = np.empty((np.broadcast(x0, y0, x1, y1).size, 8))
        for column, values in enumerate((x0, y0, x1, y0, x1, y1, x0, y1)):
            corners[:, column] = values
        transformed = self.to_picture_units(corners.reshape(-1, 4, 2))
        self.marks.append(
            Rectangles(transformed, True, color, outline, 1.5, opacity, False, self._clip)
        )

    def bars(
        self, x: ArrayLike, heights: ArrayLike, width: float, color: str, opacity: float = 1.0
    ) -> None:
        """Draw vertical bars from y = 0.

        Parameters
        ----------
        x, heights : array_like
            Centres and heights of the bars.
        width : float
            Width of each bar, in data coordinates.
        color : str
            Fill colour.
        opacity : float, default 1
            Opacity between 0 and 1.
        """
        centres = np.asarray(x)
        self.rectangles(centres - width / 2, 0, centres + width / 2, heights, color, opacity)

    def dots(
        self,
        x: ArrayLike,
        y: ArrayLike,
        color: str = "ink",
        radius: float = 5.0,
        *,
        hollow: bool = False,
        opacity: float = 1.0,
    ) -> None:
        """Draw circular markers.

        Parameters
        ----------
        x, y : array_like
            Coordinates of the centres, broadcast against each other.
        color : str, default "ink"
            Colour name.
        radius : float, default 5
            Radius in picture units.
        hollow : bool, default False
            Whether to draw only the outlines.
        opacity : float, default 1
            Opacity between 0 and 1.
        """
        fill, stroke, width = (None, color, 2.0) if hollow else (color, "paper", 1.0)
        self.marks.append(Dots(self._transform_columns(x, y), radius, fill, stroke, width, opacity))

    def arrow(
        self,
        start: ArrayLike,
        end: ArrayLike,
        color: str = "ink",
        width: float = 2.0,
        *,
        gap: float = 0.0,
        dashed: bool = False,
    ) -> None:
        """Draw a straight arrow.

        Parameters
        ----------
        start, end : array_like of shape (2,)
            Coordinates of the tail and the tip.
        color : str, default "ink"
            Colour name.
        width : float, default 2
            Line width, which also scales the arrowhead.
        gap : float, default 0
            Length to omit at each end, in picture units.
        dashed : bool, default False
            Whether the shaft is dashed.
        """
        tail, tip = self.to_picture_units(start), self.to_picture_units(end)
        direction = (tip - tail) / max(float(np.hypot(*(tip - tail))), 1e-9)
        tail, tip = tail + gap * direction, tip - gap * direction
        head_base = tip - (7 + 1.5 * width) * direction
        head_offset = (3 + 0.8 * width) * np.array([-direction[1], direction[0]])
        self.marks += [
            Shape(np.array([[tail, head_base]]), stroke=color, width=width, dashed=dashed),
            Shape(
                np.array([[tip, head_base + head_offset, head_base - head_offset]]),
                closed=True,
                fill=color,
            ),
        ]

    def text(
        self,
        x: float,
        y: float,
        text: str,
        color: str = "ink",
        *,
        size: float = TEXT_SIZE,
        anchor: Anchor = "center",
        offset: tuple[float, float] = (0, 0),
        bold: bool = False,
    ) -> None:
        """Draw one line of text, centred vertically on a point.

        Parameters
        ----------
        x, y : float
            Coordinates of the point.
        text : str
            Plain text; markup and LaTeX are not interpreted.
        color : str, default "ink"
            Colour name.
        size : float, default 13
            Font size.
        anchor : {"center", "left", "right"}
            Horizontal alignment.
        offset : tuple of float, default (0, 0)
            Displacement to the right and upwards, in picture units.
        bold : bool, default False
            Whether the font is bold.
        """
        (x0, x1), (y0, y1), (left, top, width, height) = self.x, self.y, self.box
        picture_x = left + (x - x0) / (x1 - x0) * width + offset[0]
        picture_y = top + (y1 - y) / (y1 - y0) * height - offset[1] + _BASELINE_OFFSET * size
        self.marks.append(Label(picture_x, picture_y, text, color, size, anchor, bold))

    def add_title(self, text: str) -> None:
        """Draw a title above the panel.

        Parameters
        ----------
        text : str
            The title.
        """
        left, top, width, _ = self.box
        self.marks.append(Label(left + width / 2, top - 12, text, size=TITLE_SIZE, bold=True))

    def x_axis(self, label: str = "", ticks: Ticks | None = None, whole: bool = False) -> None:
        """Draw the horizontal axis along the bottom edge.

        Parameters
        ----------
        label : str, optional
            Axis label.
        ticks : mapping of float to str, optional
            Tick labels by position. By default, round numbers spaced to fit the width.
        whole : bool, default False
            Whether to restrict the default ticks to integers.
        """
        left, top, width, height = self.box
        if ticks is None:
            max_label_length = max(map(len, compute_ticks(*self.x, 5, whole).values()), default=1)
            tick_spacing = max(50.0, (max_label_length + 3) * LETTER_WIDTH * TEXT_SIZE)
            ticks = compute_ticks(*self.x, int(width / tick_spacing), whole)
        bottom = top + height
        positions = self._transform_columns(list(ticks), 0)[:, 0].tolist()
        axis_segments = [
            [(left, bottom), (left + width, bottom)],
            *([(x, bottom), (x, bottom + 4)] for x in positions),
        ]
        self.marks.append(Shape(np.array(axis_segments), stroke="muted"))
        self.marks.append(Label(left + width / 2, bottom + 36, label))
        self.marks += [
            Label(x, bottom + 18, text, "muted", 12)
            for x, text in zip(positions, ticks.values(), strict=True)
        ]

    def y_axis(self, label: str = "", ticks: Ticks | None = None, whole: bool = False) -> None:
        """Draw the vertical axis along the left edge.

        Parameters
        ----------
        label : str, optional
            Axis label.
        ticks : mapping of float to str, optional
            Tick labels by position. By default, round numbers spaced to fit the height.
        whole : bool, default False
            Whether to restrict the default ticks to integers.
        """
        left, top, _, height = self.box
        if ticks is None:
            ticks = compute_ticks(*self.y, max(3, int(height / 45)), whole)
        positions = self._transform_columns(0, list(ticks))[:, 1].tolist()
        axis_segments = [
            [(left, top), (left, top + height)],
            *([(left - 4, y), (left, y)] for y in positions),
        ]
        self.marks.append(Shape(np.array(axis_segments), stroke="muted"))
        max_label_width = max(map(len, ticks.values()), default=0) * LETTER_WIDTH * 12
        self.marks.append(
            Label(left - 16 - max_label_width, top + height / 2, label, is_vertical=True)
        )
        self.marks += [
            Label(left - 7, y + _BASELINE_OFFSET * 12, text, "muted", 12, "right")
            for y, text in zip(positions, ticks.values(), strict=True)
        ]

    def legend(self, *entries: tuple[str, str, str], at: tuple[float, float] = (10, 10)) -> None:
        """Draw a legend with one row per entry.

        Parameters
        ----------
        *entries : tuple of str
            (text, colour, symbol). The symbol is "dot", "ring", "line", "dashes" or "patch".
        at : tuple of float, default (10, 10)
            Offset to the right of and below the panel's top left corner, in picture units.
        """
        x = self.box.left + at[0]
        for row, (text, color, symbol) in enumerate(entries):
            y = self.box.top + at[1] + 19 * row
            if symbol in ("dot", "ring"):
                fill, stroke = (color, None) if symbol == "dot" else (None, color)
                self.marks.append(Dots(np.array([[x + 8, y]]), 5, fill, stroke, 2))
            else:
                width, opacity = (10, 0.5) if symbol == "patch" else (2.5, 1)
                segment = np.array([[(x, y), (x + 16, y)]])
                dashed = symbol == "dashes"
                self.marks.append(Shape(segment, False, None, color, width, opacity, dashed))
            self.marks.append(Label(x + 23, y + _BASELINE_OFFSET * 12.5, text, "ink", 12.5, "left"))

    def handle(self, name: str, x: float, y: float, color: str, move: PointerCallback) -> None:
        """Draw a draggable point.

        Parameters
        ----------
        name : str
            Identifier of the target, unique within the picture and stable between frames.
        x, y : float
            Coordinates of the point.
        color : str
            Colour name.
        move : callable
            `move(x, y)` takes the new coordinates and returns the parameter values to set.
            Numbers are rounded and clamped to their sliders.
        """
        centre = self._transform_columns(x, y)
        self.marks += [Dots(centre, 13, color, opacity=0.22), Dots(centre, 7, color, "paper", 1.5)]
        self._add_target(name, self._compute_hit_box(x, y), move, True)

    def button(self, name: str, x: float, y: float, changes: Mapping[str, object]) -> None:
        """Add an invisible click target around a point.

        Parameters
        ----------
        name : str
            Identifier of the target, unique within the picture and stable between frames.
        x, y : float
            Coordinates of the centre.
        changes : mapping
            The parameter values to set on a click.
        """
        self._add_target(name, self._compute_hit_box(x, y), lambda *_: changes, False)

    def _compute_hit_box(self, x: float, y: float) -> Box:
        picture_x, picture_y = self.to_picture_units((x, y)).tolist()
        return Box(
            picture_x - _HIT_BOX_HALF_WIDTH,
            picture_y - _HIT_BOX_HALF_WIDTH,
            2 * _HIT_BOX_HALF_WIDTH,
            2 * _HIT_BOX_HALF_WIDTH,
        )

    def on_pointer(self, name: str, respond: PointerCallback, *, drags: bool = False) -> None:
        """Respond to clicks or drags anywhere in the panel.

        Parameters
        ----------
        name : str
            Identifier of the target, unique within the picture and stable between frames.
        respond : callable
            `respond(x, y)` takes the pointer's coordinates and returns the parameter values to
            set, like `move` in `handle`.
        drags : bool, default False
            Whether to respond throughout a drag, rather than to a click.
        """
        self._add_target(name, self.box, respond, drags)

    def _add_target(
        self, name: str, box: Box, callback: PointerCallback, is_draggable: bool
    ) -> None:
        if not name.isidentifier():
            raise ValueError(f"name must be a Python identifier, got {name!r}.")
        scale, shift = self._scale, self._shift

        def call_in_data_coordinates(picture_x: float, picture_y: float) -> Mapping[str, object]:
            return callback(*((np.array([picture_x, picture_y]) - shift) / scale).tolist())

        self.targets.append(Target(name, box, call_in_data_coordinates, is_draggable))
