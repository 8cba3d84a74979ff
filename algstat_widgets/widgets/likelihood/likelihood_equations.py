"""The likelihood on a small model, with all its critical points."""

from functools import cache, partial
from typing import Any, override

import numpy as np

from ... import likelihood
from ...core.formatting import format_count, format_fixed
from ...core.types import Array
from ...likelihood import CriticalPoint, CriticalPoints, log_likelihood, models
from ...plotting.complex_plane import Disc
from ...view import Choice, Explorer, Integer, Picture, Slider
from ...view.drawing.level_sets import Contours

_SAMPLE_SIZE = 100  # the sample size in the curve mode
_MIN_PROPORTION = 0.01
_CORNERS = np.array([[0.5, 0.866], [0, 0], [1, 0]])
_THETAS = np.linspace(0, 1, 201)[1:-1]
_BIASES = np.linspace(0.002, 0.998, 36)
_MAX_COUNT = 100


@cache
def _build_simplex_grid() -> tuple[Array, Array, Array]:
    x, y = np.linspace(0, 1, 90), np.linspace(0, 0.866, 80)
    points = np.stack(np.broadcast_arrays(x, y[:, None], 1.0), axis=-1)
    return x, y, points @ np.linalg.inv(np.c_[_CORNERS, np.ones(3)])


@cache
def _build_coin_grid() -> Array:
    """Return the distributions on a grid of t, s and the weight."""
    t, s, weight = np.meshgrid(_BIASES, _BIASES, np.linspace(0, 1, 50), indexing="ij")
    return models.coins().distributions(np.stack([weight, s, t], axis=-1)).copy()


def _get_marker_style(result: CriticalPoints, point: CriticalPoint) -> tuple[str, float]:
    if point.log_likelihood is None or not point.in_bounds:
        return "muted", 3.5
    if point is result.points[0]:
        return "fit", 7
    return ("accent", 6) if point.kind == "maximum" else ("ink", 4.5)


def _list_feasible_points(result: CriticalPoints) -> list[Any]:
    """Return the critical points in the model, the best one last so that it is drawn on top."""
    return [point for point in reversed(result.positive) if point.in_bounds]


def _make_count_parameter(default: int, heads: int) -> Integer:
    return Integer(default, 1, _MAX_COUNT, format_count(heads, "head"), mode="coins")


class LikelihoodEquations(Explorer):
    """Every critical point of the likelihood on a small model, as you drag the data.

    Attributes
    ----------
    mode : {"curve", "coins"}
        The model: four tosses of one coin, grouped into three outcomes, or the number of
        heads in four tosses of one of two coins, chosen unobserved.
    alike : float
        The proportion of observations in which all four tosses are equal.
    one_head : float
        The proportion with one head among the other observations.
    heads0 : int
        The count of observations with no heads.
    heads1 : int
        The count of observations with one head.
    heads2 : int
        The count of observations with two heads.
    heads3 : int
        The count of observations with three heads.
    heads4 : int
        The count of observations with four heads.
    """

    mode = Choice({"curve": "one coin", "coins": "two coins"}, "model")
    alike = Slider(0.42, _MIN_PROPORTION, 0.98, "all alike", step=0.005, mode="curve")
    one_head = Slider(0.3, 0.02, 0.98, "1 head, if not", step=0.005, mode="curve")
    heads0 = _make_count_parameter(51, 0)
    heads1 = _make_count_parameter(18, 1)
    heads2 = _make_count_parameter(73, 2)
    heads3 = _make_count_parameter(25, 3)
    heads4 = _make_count_parameter(75, 4)

    presets = {
        "One clear maximum": {"alike": 0.15, "one_head": 0.35},
        "Two maxima, nearly tied": {"alike": 0.5, "one_head": 0.23},
        "Two coins, two maxima": {"heads0": 51},
        "Two coins fit well": {
            "heads0": 30,
            "heads1": 45,
            "heads2": 40,
            "heads3": 55,
            "heads4": 50,
        },
    }

    @property
    def counts(self) -> Array:
        """The counts of the current model's outcomes."""
        if self.mode == "coins":
            return np.array([getattr(self, f"heads{heads}") for heads in range(5)])
        rest = (1 - self.alike) * np.array([self.one_head, 1 - self.one_head])
        return _SAMPLE_SIZE * np.array([self.alike, *rest])

    @override
    def compute(self) -> CriticalPoints:
        model = models.coins() if self.mode == "coins" else models.grouped_tosses()
        previous = getattr(self, "_result", None)
        return likelihood.critical_points(model, self.counts, previous=previous)

    @override
    def draw(self, picture: Picture, result: CriticalPoints) -> None:
        box, title = (710, 60, 235, 235), format_count(len(result.points), "critical point")
        points: Any = result.points
        if self.mode == "curve":
            self._draw_triangle(picture, result)
            self._draw_profile(picture, result)
            disc = Disc(picture, box, f"{title}: θ", centre=0.5, unit=0.5)
            disc.interval(0, 1)
            coordinates = np.array([point.parameters[0] for point in points])
        else:
            self._draw_counts(picture, result)
            self._draw_square(picture, result)
            disc = Disc(picture, box, f"{title}: s + t", centre=1, unit=0.6)
            disc.interval(0, 2)
            coordinates = np.array([point.parameters[1:].sum() for point in points])
        styles = [_get_marker_style(result, point) for point in points]
        for style in sorted(set(styles), key=lambda style: style[1]):
            has_style = [point_style == style for point_style in styles]
            disc.dots(coordinates[has_style], *style, hollow=style[0] == "muted")
        disc.panel.legend(
            ("the global maximum", "fit", "dot"),
            ("another local maximum", "accent", "dot"),
            ("a minimum or saddle", "ink", "dot"),
            ("outside the model", "muted", "ring"),
            at=(25, 258),
        )
        maxima = [
            point.log_likelihood
            for point in _list_feasible_points(result)
            if point.kind == "maximum"
        ]
        picture.readouts = {
            "ML degree": str(result.ml_degree.degree),
            "real": str(result.real_count),
            "in the model": str(len(_list_feasible_points(result))),
            "log-likelihood at the maxima": ", ".join(format_fixed(h, 2) for h in maxima[::-1])
            or "–",
        }
        picture.caption = " ".join(result.notes) or (
            "The list of critical points is complete, so the highest is the global maximum."
        )

    def _draw_triangle(self, picture: Picture, result: CriticalPoints) -> None:
        panel = picture.panel((25, 40, 320, 320), (0, 1), (-0.05, 0.95), title="Model and data")
        panel.polygons([_CORNERS], None, outline="muted")
        x, y, grid = _build_simplex_grid()
        contours = Contours(x, y, log_likelihood(grid, self.counts).clip(-2000))
        curve = models.grouped_tosses().distributions(_THETAS[:, None]) @ _CORNERS
        panel.lines([curve], "model", 3)
        for point in _list_feasible_points(result):
            color, radius = _get_marker_style(result, point)
            curves = contours.compute_curves(round(point.log_likelihood, 6))
            panel.lines(curves, color, 1.2, opacity=0.35 if color == "ink" else 0.9)
            point_x, point_y = point.distribution @ _CORNERS
            panel.dots(point_x, point_y, color, radius)
        panel.text(0.5, _CORNERS[0, 1], "all alike", offset=(0, 12))
        panel.text(0, 0, "one head", anchor="left", offset=(0, -14))
        panel.text(1, 0, "two or three heads", anchor="right", offset=(0, -14))

        def to_parameters(x: float, y: float) -> dict[str, object]:
            alike = min(max(y / _CORNERS[0, 1], 0), 0.98)
            return {"alike": alike, "one_head": 0.5 - (x - 0.5) / (1 - alike)}

        point_x, point_y = self.counts / _SAMPLE_SIZE @ _CORNERS
        panel.handle("data", point_x, point_y, "data", to_parameters)

    def _draw_profile(self, picture: Picture, result: CriticalPoints) -> None:
        distributions = models.grouped_tosses().distributions(_THETAS[:, None])
        log_likelihoods = log_likelihood(distributions, self.counts)
        lowest = min(
            [
                log_likelihoods.max() - 30,
                *(point.log_likelihood for point in _list_feasible_points(result)),
            ]
        )
        y_range = log_likelihoods.max() - lowest
        limits = round(lowest - 0.5 * y_range, 3), round(log_likelihoods.max() + 0.12 * y_range, 3)
        panel = picture.panel(
            (430, 40, 255, 305), (0, 1), limits, title="Along the model", clip=True
        )
        panel.line(_THETAS, log_likelihoods.clip(limits[0] - y_range), "model", 3)
        for point in _list_feasible_points(result):
            panel.dots(
                point.parameters.real, point.log_likelihood, *_get_marker_style(result, point)
            )
        panel.x_axis("P(heads) = θ")
        panel.y_axis("log-likelihood")

    def _draw_counts(self, picture: Picture, result: CriticalPoints) -> None:
        counts, heads, limits = self.counts, np.arange(5), (0, 1.12 * _MAX_COUNT)
        panel = picture.panel(
            (60, 40, 265, 305), (-0.6, 4.6), limits, title="Data and fits", clip=True
        )
        panel.bars(heads, counts, 0.7, "data", 0.4)
        for point in _list_feasible_points(result):
            if point.kind == "maximum":
                panel.line(
                    heads,
                    counts.sum() * point.distribution,
                    _get_marker_style(result, point)[0],
                    2.5,
                )
        panel.x_axis("heads in four tosses", {count: str(count) for count in range(5)})
        panel.y_axis("count")
        for head_count in range(5):
            to_parameters = partial(lambda name, _, y: {name: y}, f"heads{head_count}")
            panel.handle(f"bar{head_count}", head_count, counts[head_count], "data", to_parameters)

    def _draw_square(self, picture: Picture, result: CriticalPoints) -> None:
        panel = picture.panel((400, 40, 285, 305), title="Likelihood at the best weight")
        profile_likelihood = log_likelihood(_build_coin_grid(), self.counts).max(axis=-1)
        contours = Contours(_BIASES, _BIASES, profile_likelihood - profile_likelihood.max())
        for drop in (64, 32, 16, 8, 4, 2):
            panel.polygons(contours.compute_band(-drop, 1), "model", 0.12)
        panel.line([0, 1], [0, 1], "faint", 1)
        for point in _list_feasible_points(result):
            biases = np.sort(point.parameters[1:].real).clip(0, 1)
            panel.dots(biases, biases[::-1], *_get_marker_style(result, point))
        panel.x_axis("P(heads) of one coin, s")
        panel.y_axis("of the other, t")
