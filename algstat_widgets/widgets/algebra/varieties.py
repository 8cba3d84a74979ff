"""The real zeros of typed polynomials, and parametrizations beside their equations."""

import itertools
import textwrap
from dataclasses import dataclass
from typing import override

import numpy as np

from ...algebra.polynomials.families import (
    Equations,
    format_expression,
    parse_equations,
    parse_parametrization,
)
from ...algebra.polynomials.ideal import Ideal
from ...core.formatting import format_count, format_fixed
from ...core.types import Array
from ...plotting.charts import CUBE_EDGES
from ...view import Choice, Explorer, Panel, Picture, Scene, Slider, Text, remembered
from ...view.drawing.level_sets import Contours, triangulate_zero_set

_COLORS = ("model", "accent", "fit", "sky")
_PLANE_GRID = np.linspace(-1, 1, 150)  # an even count keeps the axes off the grid
_SPACE_GRID = np.linspace(-1, 1, 22) + 1e-4
_THUMBNAIL_GRID = np.linspace(-1, 1, 20)
_THUMBNAIL_EDGES = np.linspace(-3, 3, 6)
_REAL_LINE_SAMPLES = np.tan(np.linspace(-1.5705, 1.5705, 1200))

type _ColoredText = tuple[str, str]


@dataclass(frozen=True)
class VarietyState:
    """The equations at the current coefficients.

    `points` are the singular points of one plane curve, or the common points of several, as x + iy.
    """

    equations: Equations
    coefficients: tuple[float, ...]
    points: Array

    @property
    def ideal(self) -> Ideal:
        """The ideal of the equations at `coefficients`."""
        return self.equations.build_ideal(self.coefficients)


def _clip_polyline(points: Array, half_width: float) -> list[Array]:
    """Return the parts of a polyline whose coordinates lie within ±`half_width`."""
    inside = np.abs(points).max(axis=1) <= half_width
    cuts = np.flatnonzero(np.diff(inside)) + 1
    runs = zip(np.split(points, cuts), np.split(inside, cuts), strict=True)
    return [run for run, is_inside in runs if is_inside[0] and len(run) > 1]


class Varieties(Explorer):
    """The real solutions of polynomial equations, and a parametrization beside its equation.

    Formulas may use the coefficients a, b and c. They are parsed, and never evaluated as Python.

    Attributes
    ----------
    mode : {"equations", "parametrization"}
        Which of the two inputs defines the variety.
    a : float
        The coefficient a, from −3 to 3.
    b : float
        The coefficient b, from −3 to 3.
    c : float
        The coefficient c, from −3 to 3.
    reach : float
        The half-width of the displayed square or cube.
    t : float
        The value of the parameter t that is highlighted.
    equations : str
        Up to four equations in x, y and z, separated by semicolons.
    parametrization : str
        Two or three functions of t and s, separated by semicolons.
    """

    height = 420

    mode = Choice({"equations": "equations", "parametrization": "a parametrization"}, "start from")
    a = Slider(-1, -3, 3, "coefficient a", step=0.05)
    b = Slider(1, -3, 3, "coefficient b", step=0.05)
    c = Slider(0, -3, 3, "coefficient c", step=0.05)
    reach = Slider(2.5, 0.5, 10, "zoom out", step=0.02, log=True)
    t = Slider(0.5, -4, 4, "parameter t", step=0.02, mode="parametrization")
    equations = Text("y^2 = x^3 + a x + b", "equations", mode="equations")
    parametrization = Text("t^2 + a; t^3 + a t", "x; y; z", mode="parametrization")

    presets = {
        "A cubic with a node": {"equations": "y^2 = x^3 + a x + b", "a": -3, "b": 2, "reach": 3.5},
        "A circle and a parabola": {"equations": "x^2 + y^2 = 2; y = b x^2 + a", "a": -1.6, "b": 2},
        "Hardy–Weinberg": {"equations": "y^2 = 4x(1 - x - y)", "reach": 1.5},
        "A saddle, cut by a plane": {"equations": "z = x y; z = c", "c": 0.3, "reach": 1.5},
        "From two sheets to one": {"equations": "x^2 + y^2 - z^2 = a", "a": -0.5},
        "The circle, less a point": {"parametrization": "(1 - t^2)/(1 + t^2); 2t/(1 + t^2)"},
        "A point that is missed": {"parametrization": "t^2 + a; t^3 + a t", "a": 0.7},
        "The twisted cubic": {"parametrization": "t; t^2; t^3", "reach": 1.5},
        "Whitney’s umbrella": {"parametrization": "s t; s; t^2 + a", "reach": 1.5},
    }

    @override
    def compute(self) -> VarietyState:
        if self.mode == "equations":
            equations = parse_equations(self.equations)
        else:
            equations = parse_parametrization(self.parametrization).equations
        coefficients = self.a, self.b, self.c
        return VarietyState(
            equations, coefficients, equations.find_special_points(coefficients, self.reach)
        )

    @override
    def draw(self, picture: Picture, result: VarietyState) -> None:
        equations, parametrized = result.equations, self.mode == "parametrization"
        lines = list(zip(equations.texts, itertools.cycle(_COLORS)))
        lines = lines or [("no equation: the image is everything", "ink")]
        function_lines = []
        if parametrized:
            functions = parse_parametrization(self.parametrization).functions
            function_lines = [
                (f"{x} = {format_expression(f)}", "data")
                for x, f in zip("xyz", functions, strict=False)
            ]
        if equations.in_space:
            self._draw_space(picture, result)
            self._draw_coefficients(picture, equations, [*function_lines, *lines])
        elif parametrized:
            self._draw_image(
                self._add_plane_panel(picture, (60, 35, 290, 290), "The image, for all real t")
            )
            self._draw_curves(
                self._add_plane_panel(picture, (560, 35, 290, 290), "The zeros of its equation"),
                result,
            )
            self._draw_text_lines(picture, (60, 383), function_lines, 50, 2)
            self._draw_text_lines(picture, (560, 383), lines, 42, 2)
        else:
            self._draw_curves(
                self._add_plane_panel(picture, (90, 40, 335, 335), "The real solutions"), result
            )
            self._draw_coefficients(picture, equations, lines)
        points = [
            f"({format_fixed(z.real, 2)}, {format_fixed(z.imag, 2)})"
            for z in np.sort_complex(result.points)
        ]
        kind = "common real point" if len(lines) > 1 else "singular point"
        caption = f"{format_count(len(points), kind)} in view".replace("0 ", "No ", not points) + (
            f": {', '.join(points[:9])}." if points else "."
        )
        picture.caption = "Drag the picture to turn it." if equations.in_space else caption

    def _draw_coefficients(
        self, picture: Picture, equations: Equations, lines: list[_ColoredText]
    ) -> None:
        """Draw the equations, and below them the plane of a and b."""
        top = 58 + 22 * self._draw_text_lines(picture, (560, 23), lines, 40, 6)
        if not equations.has_a_or_b:
            hint = "Type a or b into a formula, to drag them here."
            picture.panel((560, top, 380, 20)).text(0, 0.5, hint, "muted", anchor="left")
            return
        box, title = (600, top, 375 - top, 375 - top), "Drag the coefficients"
        panel = picture.panel(box, (-3, 3), (-3, 3), title=title)
        panel.rectangles(-3, -3, 3, 3, "faint", 0.3)
        panel.lines([[(k, -3), (k, 3)] for k in _THUMBNAIL_EDGES], "paper", 2)
        panel.lines([[(-3, k), (3, k)] for k in _THUMBNAIL_EDGES], "paper", 2)
        for curves, color in zip(self._compute_thumbnails(), _COLORS, strict=False):
            panel.lines(curves, color, 1.3, opacity=0.6)
        panel.x_axis("a")
        panel.y_axis("b")
        panel.handle("coefficients", self.a, self.b, "data", lambda x, y: {"a": x, "b": y})

    @remembered("mode", "equations", "c", "reach")
    def _compute_thumbnails(self) -> list[list[Array]]:
        """Return for each plane curve its thumbnails on a grid of a and b."""
        if self.mode != "equations" or (equations := parse_equations(self.equations)).in_space:
            return []
        axis, thumbnail_axis = self.reach * _THUMBNAIL_GRID, 0.52 * _THUMBNAIL_GRID
        return [
            [
                curve
                for a, b in itertools.product(_THUMBNAIL_EDGES[:-1] + 0.6, repeat=2)
                for values in [function(axis, axis[:, None], a, b, self.c)]
                for curve in Contours(
                    a + thumbnail_axis, b + thumbnail_axis, values
                ).compute_curves()
            ]
            for function in equations.functions
        ]

    def _draw_text_lines(
        self,
        picture: Picture,
        position: tuple[float, float],
        lines: list[_ColoredText],
        width: int,
        max_rows: int,
    ) -> int:
        """Draw `lines` wrapped to `width` characters, and return the number of rows."""
        panel = picture.panel((*position, 1, 1))
        rows = [(row, color) for text, color in lines for row in textwrap.wrap(text, width) or [""]]
        for index, (row, color) in enumerate(rows[:max_rows]):
            ellipsis = " …" if index == max_rows - 1 < len(rows) - 1 else ""
            panel.text(0, 1, row + ellipsis, color, size=16, anchor="left", offset=(0, -22 * index))
        return len(rows[:max_rows])

    def _add_plane_panel(self, picture: Picture, box: tuple[float, ...], title: str) -> Panel:
        r = self.reach
        panel = picture.panel(box, (-r, r), (-r, r), title=title, clip=True)
        panel.lines([[(-r, 0), (r, 0)], [(0, -r), (0, r)]], "faint", 1)
        panel.x_axis("x")
        panel.y_axis("y")
        return panel

    def _draw_curves(self, panel: Panel, result: VarietyState) -> None:
        axis, is_empty = self.reach * _PLANE_GRID, bool(result.equations.functions)
        for function, color in zip(result.equations.functions, _COLORS, strict=False):
            values = function(axis, axis[:, None], *result.coefficients)
            panel.lines(curves := Contours(axis, axis, values).compute_curves(), color, 3)
            is_empty &= not curves
        if is_empty and not len(result.points):
            panel.text(0, 0.1 * self.reach, "nothing in view", "muted")
        panel.dots(result.points.real, result.points.imag, "warning", 6)

    def _draw_image(self, panel: Panel) -> None:
        image, coefficients = parse_parametrization(self.parametrization), (self.a, self.b, self.c)
        panel.lines(
            _clip_polyline(image(_REAL_LINE_SAMPLES, 1, coefficients), 3 * self.reach), "data", 3
        )
        x, y = point = image(self.t, 1, coefficients)
        if np.abs(point).max() <= self.reach:
            panel.dots(x, y, "ink", 6)
            panel.text(x, y, f"t = {self.t:g}".replace("-", "−"), anchor="left", offset=(10, 10))

    def _draw_space(self, picture: Picture, result: VarietyState) -> None:
        scene = picture.scene((40, 5, 480, 410), (5.4, -3.9, 3.0))
        scene.segments("cube", CUBE_EDGES, "faint", 0.01)
        for name, position in {
            "x": (0, -1.2, -1.1),
            "y": (1.2, 0, -1.1),
            "z": (-1.1, -1.15, 0),
        }.items():
            scene.tag(name, position, name)
        axis, functions = self.reach * _SPACE_GRID, result.equations.functions
        for function, color in zip(functions, _COLORS, strict=False):
            values = function(axis[:, None, None], axis[:, None], axis, *result.coefficients)
            opacity = 1.0 if len(functions) == 1 else 0.55
            scene.surface(color, *triangulate_zero_set([_SPACE_GRID] * 3, values), color, opacity)
        if self.mode == "parametrization":
            self._draw_coordinate_curves(scene, result.coefficients)

    def _draw_coordinate_curves(self, scene: Scene, coefficients: tuple[float, ...]) -> None:
        """Draw curves of constant s, and the curve at the current t."""
        image, line = parse_parametrization(self.parametrization), _REAL_LINE_SAMPLES[::20]
        nets = {
            "data": [image(line, s, coefficients) for s in self.reach * np.linspace(-0.9, 0.9, 7)],
            "ink": [image(self.t, line, coefficients)],
        }
        for color, curves in nets.items():
            runs = [
                run / self.reach for curve in curves for run in _clip_polyline(curve, self.reach)
            ]
            steps = [np.stack([run[:-1], run[1:]], axis=1) for run in runs]
            segments = np.unique(np.concatenate([np.zeros((0, 2, 3)), *steps]), axis=0)
            if len(segments) == 1 and color == "ink":
                scene.balls("point", segments[0, 0], color, 0.06)
            else:
                scene.segments(f"net {color}", segments, color, 0.03)
