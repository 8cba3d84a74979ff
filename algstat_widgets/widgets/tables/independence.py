"""Independence as a surface, a mosaic and a set of minors."""

import itertools
import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, override

import numpy as np

from ... import datasets, tables
from ...core.formatting import format_fixed, format_number, format_probability
from ...core.types import Array
from ...plotting.charts import draw_heat_map, outline_cell, spread_labels
from ...plotting.mosaic import draw_mosaic
from ...plotting.tetrahedron import draw_tetrahedron, to_scene_coordinates
from ...sampling import TestResult
from ...view import Choice, Explorer, Integer, Picture, Scene, Slider
from ...view.drawing.labels import abbreviate_labels
from ..verdicts import format_verdict
from .editors import MAX_LEVELS, TableEditor


@dataclass(frozen=True)
class IndependenceState:
    """`point` is the 2×2 distribution in the tetrahedron; the rest describes the table."""

    point: Array
    minors: Array
    fit: tables.LogLinearFit[tables.LogLinearModel] | None = None
    test: TestResult | None = None


def _get_level_pair(pair_index: int, level_count: int) -> tuple[int, tuple[int, ...]]:
    pairs = list(itertools.combinations(range(level_count), 2))
    index = min(pair_index, len(pairs) - 1)
    return index, pairs[index]


class Independence(Explorer):
    """The Segre surface of independent 2×2 tables, beside a mosaic and the minors of a table.

    Click a minor to see its 2×2 subtable in 3D.

    Attributes
    ----------
    mode : str
        "distribution" sets a 2×2 distribution by its margins and odds ratio; "data" shows `data`.
    row : float
        The probability of the first row.
    column : float
        The probability of the first column.
    odds_ratio : float
        The odds ratio of the distribution.
    data : TableLike
        A two-way table of up to 15×15; by default hair and eye colour.
    row_pair : int
        The index of the selected pair of rows.
    column_pair : int
        The index of the selected pair of columns.
    """

    mode = Choice({"distribution": "a 2×2 distribution", "data": "a table of counts"}, "show")
    row = Slider(0.6, 0.01, 0.99, "P(first row)", mode="distribution")
    column = Slider(0.45, 0.01, 0.99, "P(first column)", mode="distribution")
    odds_ratio = Slider(6, 0.01, 100, "odds ratio", step=0.02, log=True, mode="distribution")
    data = TableEditor(datasets.hair_eye, mode="data")
    row_pair = Integer(0, 0, math.comb(MAX_LEVELS, 2) - 1, mode="data")
    column_pair = Integer(2, 0, math.comb(MAX_LEVELS, 2) - 1, mode="data")

    presets = {
        "Independent": {"odds_ratio": 1},
        "Strong agreement": {"row": 0.5, "column": 0.5, "odds_ratio": 50},
        "Hair and eye colour": {"mode": "data"},
        "A table of rank one": {"data": [[10, 20, 30], [20, 40, 60], [5, 10, 15]]},
    }
    file_defaults = {"row_pair": 0, "column_pair": 0}
    seconds_per_step = 0.6

    @property
    @override
    def can_play(self) -> bool:
        return self.mode == "data"

    @override
    def advance(self) -> dict[str, Any]:
        """Visit the minors in turn."""
        rows, columns = self.result.minors.shape
        next_index = (self.row_pair * columns + self.column_pair + 1) % (rows * columns)
        return {"row_pair": next_index // columns, "column_pair": next_index % columns}

    def _get_selected_pairs(self) -> tuple[tuple[int, tuple[int, ...]], ...]:
        pairs = self.row_pair, self.column_pair
        return tuple(map(_get_level_pair, pairs, self.data.shape, strict=True))

    @override
    def compute(self) -> IndependenceState:
        if self.mode == "data":
            table = self.data
            block = table.counts[np.ix_(*(pair for _, pair in self._get_selected_pairs()))]
            point = block / max(block.sum(), 1)
            fit, test = tables.fit_independence(table), tables.independence_test(table)
            return IndependenceState(point, tables.minors(table.counts), fit, test)
        point = tables.two_by_two(self.row, self.column, self.odds_ratio)
        return IndependenceState(point, tables.minors(point))

    @override
    def draw(self, picture: Picture, result: IndependenceState) -> None:
        if self.mode == "data":
            scene = draw_tetrahedron(picture, (0, 45, 320, 330), "The chosen 2×2 part")
            self._draw_table(picture, result)
            self._draw_minors(picture, result)
        else:
            scene = draw_tetrahedron(picture, (20, 32, 450, 366), "All 2×2 distributions")
            self._draw_distribution(picture, result)
        if result.point.any():
            self._draw_point(scene, result.point)

    def _draw_point(self, scene: Scene, point: Array) -> None:
        row, column = np.clip([point[0].sum(), point[:, 0].sum()], 0, 1)
        data_position, fitted = (
            to_scene_coordinates(point),
            to_scene_coordinates(tables.two_by_two(row, column)),
        )
        scene.segments("projection", [data_position, fitted], "fit", 0.02)
        scene.balls("fit", fitted, "fit", 0.04)
        scene.balls("point", data_position, "data", 0.06)

    def _draw_distribution(self, picture: Picture, result: IndependenceState) -> None:
        point, minor = result.point, result.minors.item()
        panel = picture.panel((570, 52, 300, 300), y=(1, 0))
        panel.text(0.5, 0, "Its mosaic", size=14.5, offset=(0, 37), bold=True)
        row_midpoints, _, tiles = draw_mosaic(
            panel, point, 6 * minor * np.array([[1, -1], [-1, 1]])
        )
        for (i, j), p in np.ndenumerate(point):
            if min(point[i].sum(), p / point[i].sum() / 2) > 0.07:
                panel.text(tiles.item(i, j), row_midpoints.item(i), format_fixed(p, 2), size=15)
        panel.legend(("where independence would cut", "fit", "dashes"), at=(35, 328))
        panel.handle("margins", self.column, self.row, "fit", lambda x, y: {"column": x, "row": y})
        panel.handle("odds", point[0, 0] / self.row, 0, "data", self._drag_odds_ratio)
        picture.readouts = {
            "p₁₁p₂₂": format_fixed(point[0, 0] * point[1, 1], 4),
            "p₁₂p₂₁": format_fixed(point[0, 1] * point[1, 0], 4),
            "the minor p₁₁p₂₂ − p₁₂p₂₁": format_fixed(minor, 4),
            "odds ratio": format_number(self.odds_ratio, 3),
        }
        picture.caption = (
            "The minor is zero: the point lies on the surface, and the cuts line up."
            if self.odds_ratio == 1
            else "The point lies off the surface. The green one, on it, has the same margins."
        )

    def _drag_odds_ratio(self, x: float, _: float) -> dict[str, Any]:
        row, column = self.row, self.column
        corner = x * row
        cells = np.array([[corner, row - corner], [column - corner, 1 - row - column + corner]])
        return {"odds_ratio": tables.odds_ratio(np.maximum(cells, 1e-9))}

    def _draw_table(self, picture: Picture, result: IndependenceState) -> None:
        table, test = self.data, result.test
        assert test is not None
        assert result.fit is not None
        columns = table.shape[1]
        panel = picture.panel((395, 45, 265, 290), y=(1, 0), title="Observed, and rank-one MLE")
        row_midpoints, fitted, tiles = draw_mosaic(
            panel, table.counts, result.fit.residuals.counts / 5
        )
        row_labels, column_labels = (tuple(map(str, level_count)) for level_count in table.levels)
        positions = spread_labels(row_midpoints, 0.052, (0.02, 0.98))
        for label, y in zip(abbreviate_labels(row_labels, 9), positions, strict=True):
            panel.text(0, y, label, size=12, anchor="right", offset=(-6, 0))
        max_length = min(max(map(len, column_labels)), 34 // columns)
        column_positions = spread_labels(fitted, (max_length + 0.6) / 38, (0, 1))
        for label, x in zip(
            abbreviate_labels(column_labels, max_length), column_positions, strict=True
        ):
            panel.text(x, 1, label, size=12, offset=(0, -15))
        heights = table.counts.sum(axis=1) / table.counts.sum()
        for (i, j), count in np.ndenumerate(table.counts):
            observed, expected = (
                format_number(count),
                format_number(result.fit.expected.counts.item(i, j), 3),
            )
            tile_width = 265 * count / max(table.counts[i].sum(), 1)
            if heights[i] > 0.1 and tile_width > 7 * max(len(observed), len(expected)):
                panel.text(
                    tiles.item(i, j),
                    row_midpoints.item(i),
                    observed,
                    size=12,
                    offset=(0, 7),
                    bold=True,
                )
                panel.text(
                    tiles.item(i, j), row_midpoints.item(i), expected, size=11, offset=(0, -7)
                )
        panel.legend(("more than fitted", "model", "patch"), at=(-10, 330))
        panel.legend(("fewer", "warning", "patch"), at=(135, 330))
        panel.legend(("fit", "fit", "dashes"), at=(215, 330))
        odds = "undefined"
        with suppress(ValueError):
            odds = format_number(tables.odds_ratio(result.point), 3)
        picture.readouts = {
            "odds ratio of the part": odds,
            "nonzero minors": f"{np.count_nonzero(result.minors):,} of {result.minors.size:,}",
            "Pearson’s X²": format_number(test.statistic, 5),
            "degrees of freedom": str(test.df),
            "asymptotic p-value": format_probability(test.pvalue, 3),
        }

    def _draw_minors(self, picture: Picture, result: IndependenceState) -> None:
        minors, table = result.minors.astype(float), self.data
        strength = np.cbrt(minors / max(np.abs(minors).max(), 1))
        panel = draw_heat_map(picture, (735, 45, 210, 290), strength, "All 2×2 minors")
        (i, row_pair), (j, column_pair) = self._get_selected_pairs()
        outline_cell(panel, i, j)
        row_names, column_names = (
            {k + 0.5: f"{a},{b}" for k, (a, b) in enumerate(pairs) if len(pairs) <= max_ticks}
            for size, max_ticks in zip(table.shape, (15, 6), strict=True)
            for pairs in [list(itertools.combinations(range(1, size + 1), 2))]
        )
        panel.x_axis("pair of columns", column_names)
        panel.y_axis("pair of rows", row_names)
        panel.on_pointer(
            "minor", lambda x, y: {"row_pair": int(y), "column_pair": int(x)}, drags=True
        )
        (a, b), (c, d) = (
            map(format_number, row) for row in table.counts[np.ix_(row_pair, column_pair)]
        )
        first, second = (
            " and ".join(str(level_count[k]) for k in pair)
            for level_count, pair in zip(table.levels, (row_pair, column_pair), strict=True)
        )
        minor = f"{a} · {d} − {b} · {c} = {format_number(minors[i, j])}"
        test = result.test
        assert test is not None
        verdict = [format_verdict(test.pvalue, "independence")] if test.df else []
        part = f"Rows {first} with columns {second}: {minor}."
        picture.caption = " ".join([part, *verdict, *test.notes])
