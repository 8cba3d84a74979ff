"""A walk on a small fiber, drawn as a graph."""

from dataclasses import dataclass
from functools import partial
from typing import Any, override

import networkx as nx
import numpy as np

from ... import tables
from ...core.formatting import format_count, format_fixed
from ...core.types import Array
from ...core.validation import as_integer
from ...tables.fibers.traces import WalkTrace, compute_total_variation, trace_walk
from ...view import Data, Explorer, Integer, Picture, Value, remembered
from .cells import draw_cells, format_binomial, get_cells_width

MAX_TABLES, MAX_MOVES, MAX_CELLS, MAX_STEPS = 150, 9, 18, 3000
_MAX_THICK_EDGE_TABLES = 40  # more tables than this get thin edges
_COLORS = ("model", "fit", "accent", "sky")


@dataclass(frozen=True)
class FiberWalkState:
    """The fiber, its graph under the enabled moves, the walk and its visits per table."""

    fiber: tables.Fiber
    moves: Array
    graph: nx.Graph
    trace: WalkTrace
    visits: Array

    @property
    def component_count(self) -> int:
        """The number of connected components of `graph`."""
        return nx.number_connected_components(self.graph)


def _compute_layout(fiber: tables.Fiber, graph: nx.Graph) -> Array:
    """Use lattice coordinates if the fiber is planar, so that each move has one direction."""
    points = fiber.tables.reshape(len(graph), -1).astype(float)
    left_vectors, singular_values, _ = np.linalg.svd(points - points.mean(axis=0))
    if np.count_nonzero(singular_values > 1e-9) > 2:
        return np.array(list(nx.kamada_kawai_layout(graph).values()))
    flat = np.pad(
        left_vectors * np.r_[singular_values, np.zeros(len(left_vectors))][: len(left_vectors)],
        ((0, 0), (0, 1)),
    )
    z = flat[:, 0] + 1j * flat[:, 1]
    for start, end in list(graph.edges)[:1]:
        z *= np.exp(-1j * np.angle(z[end] - z[start]))
    z -= complex(*((part.max() + part.min()) / 2 for part in (z.real, z.imag)))
    return np.c_[z.real, z.imag] / max(np.abs(z.real).max() / 1.15, np.abs(z.imag).max(), 1)


class FiberWalk(Explorer):
    """All tables with the same margins as a graph, and a Metropolis walk on it.

    Click a move to disable it, or a table to start there.

    Attributes
    ----------
    steps : int
        The number of steps taken.
    data : TableLike
        A table of 2 or 3 axes and up to 18 cells, with up to 150 tables in its fiber and 9 moves.
    margins : list, optional
        By default independence, and for three axes independence of the first two given the third.
    off : tuple of int
        The indices of the disabled moves.
    start : int, optional
        The index of the initial table; by default that of the data.
    seed : int
        The random seed.
    """

    height = 440

    steps = Integer(1, 1, MAX_STEPS, "steps", log=True)
    data = Data(lambda: [[[2, 1], [2, 2]], [[2, 2], [2, 1]]], tables.as_table)
    margins = Value(None)
    off = Value((), lambda moves: tuple(sorted({as_integer(move, "A move") for move in moves})))
    start = Value(None, lambda index: None if index is None else as_integer(index, "start"))
    seed = Integer(0, 0, 10**9)

    presets = {
        "Two 2×2 slices": {},
        "A 2×3 table": {"data": [[3, 1, 2], [1, 3, 2]]},
        "An empty column": {"data": [[3, 0, 2], [1, 0, 3]]},
        "A 3×3 table": {"data": [[1, 0, 0], [0, 1, 1], [0, 1, 1]]},
        "No three-way interaction": {
            "data": [[[2, 1, 1], [1, 2, 2]], [[1, 2, 1], [2, 1, 1]]],
            "margins": [[0, 1], [0, 2], [1, 2]],
        },
    }
    file_defaults = {"steps": 1}
    seconds_per_step = 0.5

    @override
    def advance(self) -> dict[str, Any] | None:
        return {"steps": self.steps + 1} if self.steps < MAX_STEPS else None

    @remembered("data", "margins")
    def _build_full_graph(self) -> tuple[tables.Fiber, Array, nx.Graph, Array]:
        shape = self.data.shape
        if len(shape) not in (2, 3) or self.data.counts.size > MAX_CELLS:
            raise ValueError(
                f"Tables of 2 or 3 axes and up to {MAX_CELLS} cells are drawn, not {shape}."
            )
        default = None if len(shape) == 2 else [[0, 2], [1, 2]]
        fiber = tables.fiber(self.data, self.margins or default)
        moves, size = fiber.model.markov_basis(), fiber.count()
        if size > MAX_TABLES or not 1 <= len(moves) <= MAX_MOVES:
            raise ValueError(
                f"This fiber has {format_count(size, 'table')} and "
                f"{format_count(len(moves), 'move')}; up to "
                f"{MAX_TABLES} tables and 1 to {MAX_MOVES} moves are drawn."
            )
        graph = fiber.graph()
        return fiber, moves, graph, _compute_layout(fiber, graph)

    @remembered("data", "margins", "off", "start", "seed")
    def _trace_walk(self) -> tuple[nx.Graph, WalkTrace]:
        fiber, moves, _, _ = self._build_full_graph()
        enabled_moves = moves * ~np.isin(range(len(moves)), self.off).reshape(
            -1, *[1] * moves[0].ndim
        )
        start = self.start
        if start is None or start >= len(fiber.tables):
            start = [table.tolist() for table in fiber.tables].index(self.data.counts.tolist())
        graph = fiber.graph(enabled_moves)
        graph.remove_edges_from(list(nx.selfloop_edges(graph)))
        return graph, trace_walk(fiber, enabled_moves, start, MAX_STEPS, self.seed)

    @override
    def compute(self) -> FiberWalkState:
        (fiber, moves, _, _), (graph, trace) = self._build_full_graph(), self._trace_walk()
        visits = np.bincount(trace.path[: self.steps + 1], minlength=len(graph))
        return FiberWalkState(fiber, moves, graph, trace, visits)

    @override
    def draw(self, picture: Picture, result: FiberWalkState) -> None:
        self._draw_graph(picture, result)
        self._draw_moves(picture, result.moves)
        self._draw_step(picture, result)
        total_variation = compute_total_variation(result.fiber, result.visits)
        picture.readouts = {
            "tables in the fiber": str(len(result.graph)),
            "connected pieces": str(result.component_count),
            "tables visited": str(np.count_nonzero(result.visits)),
            "distance of visits from the law": format_fixed(total_variation, 2),
        }

    def _draw_graph(self, picture: Picture, result: FiberWalkState) -> None:
        _, _, full_graph, positions = self._build_full_graph()
        title = (
            "The fiber"
            if result.component_count == 1
            else f"The fiber, in {result.component_count} pieces"
        )
        panel = picture.panel((10, 30, 470, 380), (-1.42, 1.42), (-1.15, 1.15), title=title)
        for move in range(len(result.moves)):
            ends = positions[
                [(a, b) for a, b, m in full_graph.edges(data="move") if m == move]
                or np.zeros((0, 2), int)
            ]
            is_enabled = move not in self.off
            width = 2 if is_enabled and len(positions) <= _MAX_THICK_EDGE_TABLES else 0.8
            panel.lines(
                ends,
                self._get_move_color(move) if is_enabled else "faint",
                width,
                dashed=not is_enabled,
            )
        scale = min(24, 110 / np.sqrt(len(positions))) / np.sqrt(result.fiber.probabilities.max())
        frequencies = np.minimum(
            result.visits / result.visits.sum(), 1.3 * result.fiber.probabilities.max()
        )
        for node, (x, y) in enumerate(positions):
            radius = max(scale * np.sqrt(result.fiber.probabilities[node]), 2.5)
            panel.dots(x, y, "paper", radius)
            panel.dots(x, y, "data", scale * np.sqrt(frequencies[node]), opacity=0.6)
            panel.dots(x, y, "muted", radius, hollow=True)
            panel.button(f"table{node}", x, y, {"start": node, "steps": 1})
        before, after = positions[result.trace.path[self.steps - 1 : self.steps + 1]]
        if (before != after).any():
            panel.arrow(before, after, "ink", 3, gap=5)
        panel.dots(after[0], after[1], "ink", 5)
        panel.legend(("probability", "muted", "ring"), at=(70, 395))
        panel.legend(("share of visits", "data", "dot"), at=(185, 395))
        panel.legend(("the walker", "ink", "dot"), at=(320, 395))

    def _get_move_color(self, move: int) -> str:
        return _COLORS[move] if len(self._build_full_graph()[1]) <= len(_COLORS) else "muted"

    def _draw_moves(self, picture: Picture, moves: Array) -> None:
        picture.panel((510, 30, 440, 1), title="The Markov basis: click to switch off")
        column_count = 1 if len(moves) <= 4 else 3
        height = min(240 / -(-len(moves) // column_count), 115)
        shape = moves[0].shape
        cell_size = min(
            (height - (8 if column_count == 1 else 26)) / shape[0],
            (150 if column_count == 1 else 130) / get_cells_width(shape),
            34,
        )
        for index, move in enumerate(moves):
            x_offset, top = (
                530 + 140 * (index % column_count),
                42 + height * (index // column_count),
            )
            card = picture.panel((x_offset, top, 420 / column_count - 6, height - 4))
            is_enabled, text = index not in self.off, format_binomial(move)
            draw_cells(picture, (x_offset + 4, top + 2), cell_size, move * is_enabled)
            color = (
                "muted" if not is_enabled else self._get_move_color(index).replace("muted", "ink")
            )
            if column_count == 1:
                size = min(18, 440 / len(text))
                card.text(
                    0.42,
                    1 - (2 + cell_size * shape[0] / 2) / (height - 4),
                    text if is_enabled else "off",
                    color,
                    size=size,
                    anchor="left",
                )
            else:
                card.text(0.02, 0.12, text if is_enabled else "off", color, size=12, anchor="left")
            card.on_pointer(f"move{index}", partial(self._toggle_move, index))

    def _toggle_move(self, move: int, *_: float) -> dict[str, Any]:
        return {"off": set(self.off) ^ {move}}

    def _draw_step(self, picture: Picture, result: FiberWalkState) -> None:
        trace, step = result.trace, self.steps - 1
        before, target = trace.path[step], trace.targets[step]
        move = trace.signs[step] * result.moves[trace.moves[step]]
        table, width = result.fiber.tables[before], get_cells_width(move.shape)
        cell_size = min(120 / width, 90 / len(move), 28)
        panel = picture.panel(
            (510, 315, 440, cell_size * len(move)), (0, 440), title=f"Step {self.steps:,}"
        )
        x_offset = 220 - 1.5 * cell_size * width - 30
        parts = (table, 0 * move), (move, None), (table + move, np.minimum(table + move, 0))
        for index, (cells, signs) in enumerate(parts):
            x = x_offset + index * (cell_size * width + 30)
            draw_cells(picture, (510 + x, 315), cell_size, cells, signs)
            panel.text(x - 15, 0.5, ("", "+", "=")[index], size=18)
        ratio = result.fiber.probabilities[target] / result.fiber.probabilities[before]
        if trace.moves[step] in self.off:
            picture.caption = "This move is switched off, so the walker stays."
        elif target < 0:
            picture.caption = (
                "A count would be negative, so the walker stays. That is still a step."
            )
        else:
            outcome = "moves" if trace.path[step + 1] == target else "stays"
            picture.caption = (
                f"The new table is {ratio:.2g} times as probable, so the step is taken with chance "
                f"{min(ratio, 1):.2g}. The walker {outcome}."
            )
