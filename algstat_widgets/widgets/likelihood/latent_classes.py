"""Mixtures of independent tables: secant lines, nonnegative rank, and local maxima of EM."""

from typing import NamedTuple, override

import numpy as np

from ... import likelihood
from ...core.formatting import format_count, format_fixed, format_number
from ...core.types import Array
from ...likelihood import NonnegativeRank
from ...plotting.charts import draw_signed_tiles, spread_labels
from ...plotting.tetrahedron import draw_tetrahedron, to_scene_coordinates
from ...view import Choice, Explorer, Integer, Picture, Slider

_SAMPLE_SIZE = 1000  # observations behind the rectangle's table
_MAX_ITERATIONS = 3000
_SQUARE = np.array([[1, 1], [1, -1], [-1, -1], [-1, 1]])


class LatentClassState(NamedTuple):
    """A table with its ranks and, except in the secant mode, its EM fit."""

    table: Array
    ranks: NonnegativeRank
    fit: likelihood.LatentClasses | None


def _project_to_square(columns: Array) -> Array:
    """Return the coordinates in the square of distributions on four outcomes, given as rows."""
    pairs = columns.reshape(-1, 2, 2) + 1e-12
    return (pairs[..., 0] - pairs[..., 1]) / pairs.sum(axis=-1)


def _draw_table(
    picture: Picture,
    box: tuple[float, ...],
    table: Array,
    title: str,
    max_value: float,
    decimals: int,
) -> None:
    """Draw `table` as labelled tiles, with the darkest shade at `max_value`."""
    rows, columns = np.indices(table.shape)
    panel = picture.panel(box, (0, table.shape[1]), (table.shape[0], 0), title=title)
    corners = columns + 0.03, rows + 0.03, columns + 0.97, rows + 0.97
    draw_signed_tiles(panel, corners, table.round(6) / max_value)
    for (i, j), entry in np.ndenumerate(table):
        panel.text(j + 0.5, i + 0.5, format_fixed(entry, decimals), size=12)


class LatentClasses(Explorer):
    """Mixtures of independent tables: the secant variety, nonnegative rank, and where EM stops.

    Attributes
    ----------
    mode : {"secant", "nonnegative", "em"}
        Whether to show a mixture of two tables, nested polygons, or runs of EM.
    weight : float
        The weight of class 1.
    row1 : float
        The bias of the row's coin in class 1.
    column1 : float
        The bias of the column's coin in class 1.
    row2 : float
        The bias of the row's coin in class 2.
    column2 : float
        The bias of the column's coin in class 2.
    a : float
        The half-width of the rectangle of `rectangle_table`.
    b : float
        The half-height of that rectangle.
    diagonal : int
        The diagonal counts of the 4×4 table for EM, whose other counts are 2.
    classes : int
        The number of classes that EM fits.
    seed : int
        The seed of EM's random starts.
    """

    mode = Choice(
        {"secant": "mixing two tables", "nonnegative": "nonnegative rank", "em": "where EM stops"},
        "show",
    )
    weight = Slider(0.5, 0, 1, "weight of class 1", mode="secant")
    row1 = Slider(0.85, 0, 1, "class 1: rows", mode="secant")
    column1 = Slider(0.8, 0, 1, "class 1: columns", mode="secant")
    row2 = Slider(0.15, 0, 1, "class 2: rows", mode="secant")
    column2 = Slider(0.25, 0, 1, "class 2: columns", mode="secant")
    a = Slider(0.35, 0.05, 1, "half-width a", mode="nonnegative")
    b = Slider(0.35, 0.05, 1, "half-height b", mode="nonnegative")
    diagonal = Integer(4, 2, 12, "diagonal counts", mode="em")
    classes = Integer(2, 1, 4, "classes", mode="em")
    seed = Integer(0, 0, 10**9, mode="em")

    presets = {
        "Two opposite classes": {"row1": 1, "column1": 1, "row2": 0, "column2": 0},
        "A chord inside the surface": {"row2": 0.85},
        "A triangle just fits": {"a": 0.41, "b": 0.41},
        "Rank 3, but four classes": {"a": 0.7, "b": 0.7},
        "The hundred Swiss francs": {"diagonal": 4},
    }
    seconds_per_step = 0.8

    @property
    @override
    def can_play(self) -> bool:
        return self.mode == "em"

    @override
    def advance(self) -> dict[str, object]:
        return {"seed": self.seed + 1}

    def _compute_mixture(
        self, weight: float, tosses: int, second_biases: tuple[float, float] | None = None
    ) -> Array:
        """Return the mixture in which row and column are independent binomials in each class."""
        biases = zip(
            (self.row1, self.column1), second_biases or (self.row2, self.column2), strict=True
        )
        profiles = [[likelihood.models.binomial(tosses, 1 - p) for p in pair] for pair in biases]
        return likelihood.mix_classes([weight, 1 - weight], profiles)

    @override
    def compute(self) -> LatentClassState:
        if self.mode == "secant":
            table = self._compute_mixture(self.weight, 2)
            return LatentClassState(table, likelihood.nonnegative_rank(table), None)
        if self.mode == "nonnegative":
            table, classes, starts, seed = (
                _SAMPLE_SIZE * likelihood.rectangle_table(self.a, self.b),
                3,
                8,
                0,
            )
        else:
            table = 2 + (self.diagonal - 2) * np.eye(4)
            classes, starts, seed = self.classes, 30, self.seed
        fit = likelihood.fit_latent_classes(
            table, classes, starts=starts, tolerance=1e-7, max_iterations=_MAX_ITERATIONS, rng=seed
        )
        return LatentClassState(table, likelihood.nonnegative_rank(table), fit)

    @override
    def draw(self, picture: Picture, result: LatentClassState) -> None:
        ranks, fit = result.ranks, result.fit
        picture.readouts = {"rank": str(ranks.rank), "nonnegative rank": str(ranks.lower)}
        if fit is None:
            self._draw_secant(picture, result.table)
            return
        picture.readouts["deviance of the best fit"] = format_fixed(fit.deviance, 2)
        if self.mode == "nonnegative":
            self._draw_rectangle(picture, result, fit)
        else:
            self._draw_runs(picture, result.table, fit)

    def _draw_secant(self, picture: Picture, table: Array) -> None:
        scene = draw_tetrahedron(picture, (5, 40, 430, 350), "2×2: chords fill the tetrahedron")
        first, mixed, second = (
            to_scene_coordinates(self._compute_mixture(w, 1)) for w in (1, self.weight, 0)
        )
        others = [
            to_scene_coordinates(self._compute_mixture(0, 1, (p, self.column2)))
            for p in np.linspace(0, 1, 9)
        ]
        scene.segments("other chords", [(first, other) for other in others], "accent", 0.006)
        scene.segments("chord", [first, second], "accent", 0.022)
        scene.balls("classes", [first, second], "model", 0.06)
        scene.balls("mixture", mixed, "data", 0.075)

        _draw_table(picture, (470, 40, 135, 135), self._compute_mixture(1, 2), "Class 1", 0.4, 2)
        _draw_table(picture, (635, 40, 135, 135), self._compute_mixture(0, 2), "Class 2", 0.4, 2)
        _draw_table(picture, (810, 40, 135, 135), table, "3×3 mixture", 0.4, 2)
        values = np.linalg.svd(table, compute_uv=False).round(9)
        title = "Singular values of the 3×3 mixture"
        panel = picture.panel(
            (520, 230, 380, 125), (0.4, 3.6), (0, max(0.5, 1.2 * values[0])), title=title
        )
        panel.bars([1, 2, 3], values, 0.6, "data", 0.7)
        for position_index, value in enumerate(values, 1):
            panel.text(position_index, value, format_number(value, 2), offset=(0, 11))
        panel.x_axis(ticks={1: "first", 2: "second", 3: "third"})
        picture.readouts["determinant"] = format_fixed(np.linalg.det(table), 9)
        picture.caption = (
            "In each class, row and column come from two unrelated coins, tossed once (left) or "
            "twice (right). The determinant stays 0."
        )

    def _draw_rectangle(
        self, picture: Picture, result: LatentClassState, fit: likelihood.LatentClasses
    ) -> None:
        limits = (-1.08, 1.08)
        panel = picture.panel(
            (30, 40, 345, 345), limits, limits, title="The columns, in their plane"
        )
        panel.polygons([_SQUARE], "faint", 0.3, "muted")
        triangle = result.ranks.triangle
        color = "warning" if triangle is None else "fit"
        corners = _project_to_square(fit.profiles[0] if triangle is None else triangle).round(6)
        panel.polygons([corners], color, 0.15, color)
        panel.dots(corners[:, 0], corners[:, 1], color, 6)
        columns = _project_to_square(result.table.T)
        panel.polygons([columns], "data", 0.3, "data")
        panel.dots(columns[:, 0], columns[:, 1], "data")
        panel.handle("corner", self.a, self.b, "data", lambda x, y: {"a": x, "b": y})
        _draw_table(picture, (430, 105, 230, 230), result.table, "The table, of rank 3", 140, 0)
        fitted = _SAMPLE_SIZE * fit.distribution
        _draw_table(picture, (710, 105, 230, 230), fitted, "EM’s best three classes", 140, 0)
        picture.readouts["(1 + a)(1 + b)"] = format_fixed((1 + self.a) * (1 + self.b))
        picture.caption = (
            "No triangle inside the square holds all four columns, so no three classes mix to "
            "this table. EM’s classes, in red, are pressed against the boundary."
            if triangle is None
            else "The square holds the distributions in the plane of the columns. A triangle fits "
            "in between, so its corners are three classes that mix to every column."
        )

    def _draw_runs(self, picture: Picture, table: Array, fit: likelihood.LatentClasses) -> None:
        max_value, optima = table.max(), fit.ends
        _draw_table(picture, (30, 40, 190, 150), table, "The counts", max_value, 0)
        _draw_table(
            picture, (30, 230, 190, 150), fit.size * fit.distribution, "The best fit", max_value, 1
        )
        best = fit.log_likelihood
        y_range = max(2.5 * (best - optima[-1][0]), 0.1 * (fit.saturated - best), 0.05)
        log_iterations = np.log10(max(100, *map(len, fit.traces)))
        limits, title = (
            (best - y_range, best + 0.1 * y_range),
            f"EM from {len(fit.traces)} random starts",
        )
        panel = picture.panel(
            (340, 40, 490, 305), (0, log_iterations), limits, title=title, clip=True
        )
        steps = np.unique(np.geomspace(1, 10**log_iterations, 45).round().astype(int))
        labels = spread_labels([value for value, _ in optima[:6]][::-1], 0.06 * y_range, limits)[
            ::-1
        ]
        for rank, (_, runs) in reversed(list(enumerate(optima))):
            color = "warning" if rank else "fit"
            run_values = [np.take(fit.traces[run], steps - 1, mode="clip") for run in runs]
            curves = [
                np.c_[np.log10(steps), values.clip(best - 2 * y_range)] for values in run_values
            ]
            panel.lines(curves, color, 1.3, opacity=0.7)
            if rank < len(labels):
                text = format_count(len(runs), "run")
                panel.text(
                    log_iterations,
                    labels[rank],
                    text,
                    color,
                    anchor="left",
                    offset=(8, 0),
                    bold=True,
                )
        panel.x_axis("iteration", {n: f"{10**n:,}" for n in range(int(log_iterations) + 1)})
        panel.y_axis("log-likelihood")
        suboptimal_count = len(fit.traces) - len(optima[0][1])
        picture.readouts["runs that stopped lower"] = str(suboptimal_count)
        picture.caption = (
            "EM never goes down, so a run that reaches a lower local maximum stays there."
            if suboptimal_count
            else "All runs reached one height. That suggests a global maximum, but is no proof."
        )
