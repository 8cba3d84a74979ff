"""Build a graphical model by clicking its edges."""

import itertools
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, override

import numpy as np

from ... import datasets, tables
from ...core.errors import TooLarge
from ...core.formatting import (
    format_count,
    format_number,
    format_overflow_note,
    format_probability,
    truncate_text,
)
from ...data.table import TableLike
from ...plotting.charts import draw_nodes
from ...view import Choice, Data, Explorer, Integer, Picture, Value
from ...view.drawing.labels import abbreviate_labels
from ...view.drawing.theme import LETTER_WIDTH
from ...view.drawing.ticks import compute_ticks
from ..verdicts import format_verdict
from .cells import format_binomial

MAX_AXES, MAX_CELLS, _MAX_MOVES = 6, 256, 6000


@dataclass(frozen=True)
class ModelState:
    """`degrees` counts the moves of a minimal Markov basis, or is None if it is too large.

    `example` is the binomial of a move of the highest degree.
    """

    model: tables.LogLinearModel
    fit: tables.LogLinearFit[tables.LogLinearModel]
    degrees: dict[int, int] | None
    example: str


def _as_small_table(data: TableLike) -> tables.Table:
    table = tables.as_table(data)
    if not 2 <= len(table.shape) <= MAX_AXES or table.counts.size > MAX_CELLS:
        raise ValueError(
            f"This explorer takes 2 to {MAX_AXES} variables and up to {MAX_CELLS} cells, but the "
            f"shape is {table.shape}. aw.tables.LogLinearModel takes others."
        )
    return table


def _as_edges(edges: Any) -> tuple[tuple[Any, ...], ...]:
    pairs = tuple(tuple(edge) for edge in edges)
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError(f"edges must be pairs of variables, such as [(0, 1)], got {edges!r}.")
    return pairs


class ModelBuilder(Explorer):
    """A graph on the variables of a table, with its independences, Markov basis and fit.

    Click between two variables to add or remove their edge.

    Attributes
    ----------
    interactions : str
        "cliques" for the graphical model, or "pairs" for two-way interactions only.
    sweeps : int
        The number of sweeps of iterative proportional fitting; 20 shows the MLE.
    data : TableLike
        A table of 2 to 6 variables and up to 256 cells; by default the Berkeley admissions.
    edges : list of pairs
        The edges between variables, by name or index.
    """

    height = 420

    interactions = Choice(
        {"cliques": "all within a clique", "pairs": "only in pairs"}, "interactions"
    )
    sweeps = Integer(20, 0, 20, "fitting sweeps")
    data = Data(datasets.berkeley, _as_small_table)
    edges = Value([(0, 1)], _as_edges)

    presets = {
        "Berkeley: gender decides?": {},
        "Berkeley: the department decides": {"edges": [(0, 2), (1, 2)]},
        "Berkeley: all pairs": {"edges": [(0, 1), (0, 2), (1, 2)], "interactions": "pairs"},
        "Titanic: independence": {"data": datasets.titanic(), "edges": []},
        "Titanic: a four-cycle": {
            "data": datasets.titanic(),
            "edges": [(0, 2), (1, 2), (1, 3), (0, 3)],
        },
    }
    file_defaults = {"edges": (), "sweeps": 20}

    @override
    def consequences(self, values: Mapping[str, Any]) -> Mapping[str, Any]:
        """Start a two-way table from independence, since its one edge saturates the model."""
        return {"edges": ()} if "data" in values and len(values["data"].shape) == 2 else {}

    def _get_edge_indices(self) -> set[tuple[int, ...]]:
        return {tuple(sorted(map(self.data.get_axis_index, edge))) for edge in self.edges}

    @override
    def compute(self) -> ModelState:
        model = tables.LogLinearModel.graphical(self.data, self._get_edge_indices())
        if self.interactions == "pairs":
            model = tables.LogLinearModel(
                self.data, [*self._get_edge_indices(), *range(len(model.shape))]
            )
        try:
            moves = model.markov_basis(_MAX_MOVES).reshape(-1, self.data.counts.size)
        except TooLarge:
            return ModelState(model, model.fit(self.data), None, "")
        degrees = moves.clip(0).sum(axis=1)
        is_legible = len(moves) and max(model.shape) < 10
        example = (
            format_binomial(moves[degrees.argmax()].reshape(model.shape)) if is_legible else ""
        )
        counts = dict(sorted(Counter(degrees.tolist()).items()))
        return ModelState(model, model.fit(self.data), counts, example)

    @override
    def draw(self, picture: Picture, result: ModelState) -> None:
        model, fit = result.model, result.fit
        self._draw_graph(picture, model)
        self._draw_independences(picture, model)
        self._draw_basis(picture, result.degrees, result.example)
        self._draw_fit(picture, fit)
        pvalue = fit.asymptotic_pvalue(fit.pearson)
        picture.readouts = {
            "decomposable": "yes" if model.is_decomposable else "no",
            "degrees of freedom": str(fit.df),
            "Pearson’s X²": format_number(round(fit.pearson, 6)),
            "likelihood ratio G²": format_number(round(fit.likelihood_ratio, 6)),
            "asymptotic p-value of X²": format_probability(pvalue, 2) if fit.df else "–",
        }
        zero_cells = format_count(fit.vanishing.sum(), "cell")
        boundary = f" The margins force {zero_cells} to 0: the MLE is extended."
        verdict = (
            format_verdict(pvalue, f"the model {model}")
            if fit.df
            else f"The model {model} is saturated: with 0 degrees of freedom, it tests nothing."
        )
        picture.caption = verdict + boundary * fit.on_boundary

    def _draw_graph(self, picture: Picture, model: tables.LogLinearModel) -> None:
        picture.panel((20, 45, 280, 1), title="Click to add or remove an edge")
        panel = picture.panel((20, 75, 280, 280), (-1.1, 1.1), (-1.1, 1.1))
        count, pairs = len(model.shape), self._get_edge_indices()
        angles = np.pi / 2 + np.pi / count + 2 * np.pi * np.arange(count) / count
        positions = np.c_[np.cos(angles), np.sin(angles)]
        positions = (
            (positions - (positions.max(0) + positions.min(0)) / 2)
            / np.maximum(np.ptp(positions, axis=0), 1)
            * 1.7
        )
        for pair in itertools.combinations(range(count), 2):
            start, end = positions[list(pair)]
            is_present = pair in pairs
            panel.lines(
                [[start, end]],
                "model" if is_present else "faint",
                4 if is_present else 1.5,
                dashed=not is_present,
            )
            x, y = start + (0.36 if 1 < pair[1] - pair[0] < count - 1 else 0.5) * (end - start)
            panel.dots(x, y, "model" if is_present else "faint", 10)
            panel.text(
                x, y, "−" if is_present else "+", "paper" if is_present else "ink", bold=True
            )
            panel.button("edge{}{}".format(*pair), x, y, {"edges": sorted(pairs ^ {pair})})
        draw_nodes(panel, {str(axis + 1): position for axis, position in enumerate(positions)}, 13)
        names = abbreviate_labels(tuple(map(str, self.data.names)), 14)
        for name, (x, y) in zip(names, positions, strict=True):
            panel.text(x, y, name, offset=(0, 24 if y > -0.1 else -24), bold=True)

    def _draw_independences(self, picture: Picture, model: tables.LogLinearModel) -> None:
        statements = [*map(repr, model.independences())] or ["no independence"]
        statements[5:] = format_overflow_note(len(statements), 5)
        panel = picture.panel((325, 45, 285, 130), title="What the model says")
        panel.rectangles(0, 0, 1, 1, "model", 0.08)
        size = min(16, max(275 / LETTER_WIDTH / max(map(len, statements)), 11))
        for row, statement in enumerate(statements):
            y_offset = 20.5 * ((len(statements) - 1) / 2 - row)
            panel.text(
                0.5, 0.5, truncate_text(statement, 44), "model", size=size, offset=(0, y_offset)
            )

    def _draw_basis(self, picture: Picture, degrees: dict[int, int] | None, example: str) -> None:
        frame = picture.panel((325, 225, 285, 165), title="Its Markov basis")
        frame.rectangles(0, 0, 1, 1, "faint", 0.25)
        if not degrees:
            frame.text(0.5, 0.5, "out of reach" if degrees is None else "no moves", "muted")
            return
        rows = max(len(degrees), 2)
        panel = picture.panel((410, 232, 140, 95), (0, max(degrees.values())), (rows - 0.5, -0.5))
        for row, (degree, count) in enumerate(degrees.items()):
            y = row + (rows - len(degrees)) / 2
            panel.rectangles(0, y - 0.28, count, y + 0.28, "model", 0.6)
            panel.text(0, y, f"degree {degree}", anchor="right", offset=(-6, 0))
            panel.text(count, y, f"{count:,}", anchor="left", offset=(5, 0), bold=True)
        lines = example.replace(" − ", "\n− ").split("\n") if len(example) > 34 else [example]
        frame.text(0.5, 0.32, "such as" * bool(example), "muted", size=12)
        for row, line in enumerate(lines):
            frame.text(0.5, 0.2, truncate_text(line, 40), size=15, offset=(0, -19 * row))

    def _draw_fit(self, picture: Picture, fit: tables.LogLinearFit[tables.LogLinearModel]) -> None:
        """Plot observed against fitted counts, on the variance-stabilizing square-root scale."""
        shows_mle = self.sweeps == self.parameters()["sweeps"].initial
        expected = (
            fit.expected if shows_mle else fit.model.sweeps(self.data, self.sweeps)
        ).counts.ravel()
        observed = self.data.counts.ravel()
        top = 1.08 * np.sqrt(max(observed.max(), fit.expected.counts.max()))
        title = (
            "Each cell against the MLE"
            if shows_mle
            else f"After {format_count(self.sweeps, 'sweep')}"
        )
        panel = picture.panel((685, 45, 260, 320), (0, top), (0, top), title=title, clip=True)
        panel.polygons([[(0, -1), (top, top - 1), (top, top + 1), (0, 1)]], "fit", 0.15)
        panel.line([0, top], [0, top], "fit", 1.5)
        x, y = np.minimum(np.sqrt(expected), top), np.sqrt(observed)
        is_outlier = np.abs(x - y) > 1
        panel.dots(x[~is_outlier], y[~is_outlier], "data")
        panel.dots(x[is_outlier], y[is_outlier], "warning")
        ticks = {
            root: format_number(root**2) for root in compute_ticks(0, top, 4, integers_only=True)
        }
        panel.legend(("within chance", "fit", "patch"))
        panel.x_axis("fitted count", ticks)
        panel.y_axis("observed count", ticks)
