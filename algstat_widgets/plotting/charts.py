"""Histograms, heat maps and other charts that several explorers share."""

import itertools
from collections.abc import Hashable, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..core.types import Array
from ..sampling.null import NullDistribution
from ..view.drawing.labels import abbreviate_labels
from ..view.drawing.marks import Anchor
from ..view.drawing.panel import Limits, Panel
from ..view.drawing.theme import LETTER_WIDTH, TEXT_SIZE
from ..view.picture import Picture

_MAX_BARS = 90
_OPACITY_LEVELS = 6
_CUBE_VERTICES = np.array(list(itertools.product([-1, 1], repeat=3)))
CUBE_EDGES = np.array(
    [pair for pair in itertools.combinations(_CUBE_VERTICES, 2) if np.dot(*pair) == 1]
)


def draw_tail_histogram(
    picture: Picture,
    box: Sequence[float],
    values: Array,
    weights: Array,
    in_tail: Array,
    observed: float,
    x: Limits,
    title: str = "",
    min_peak: float = 0,
) -> Panel:
    """Draw bars at evenly spaced, ascending `values`, with the fraction `in_tail` highlighted.

    Adjacent bars are merged to keep their number at most `_MAX_BARS`.
    """
    window = slice(*np.searchsorted(values, x))
    spacing = float(values[1] - values[0]) if len(values) > 1 else 1.0
    values, weights, in_tail = values[window], weights[window], in_tail[window]
    values_per_bar = len(values) // _MAX_BARS + 1
    starts = np.arange(0, len(values), values_per_bar)
    centres = values[starts] + spacing * (values_per_bar - 1) / 2
    totals = np.add.reduceat(weights, starts) / values_per_bar
    tails = np.add.reduceat(weights * in_tail, starts) / values_per_bar
    panel = picture.panel(
        box, x, (0, 1.3 * max(totals.max(), min_peak, 1e-300)), title=title, clip=True
    )
    half_width = 0.42 * spacing * values_per_bar
    panel.rectangles(centres - half_width, tails, centres + half_width, totals, "model", 0.55)
    panel.rectangles(centres - half_width, 0, centres + half_width, tails, "warning", 0.8)
    draw_value_marker(panel, observed, "observed")
    return panel


def draw_sample_histogram(
    picture: Picture,
    box: Sequence[float],
    draws: NullDistribution,
    observed: float,
    x: Limits,
    min_peak: float = 0,
    title: str = "",
) -> Panel:
    """Draw the density of `draws.values`, with `draws.extreme` highlighted.

    Integer values get bins of integer width.
    """
    bin_width, start = (x[1] - x[0]) / 60, x[0]
    if not (draws.values[:200] % 1).any():
        bin_width, start = np.ceil(bin_width), np.floor(start) - 0.5
    bin_count = int((x[1] - start) / bin_width) + 1
    bin_indices = np.clip((draws.values - start) // bin_width, 0, bin_count - 1).astype(int)
    counts, extreme_counts = (
        np.bincount(bin_indices, minlength=bin_count),
        np.bincount(bin_indices, draws.extreme, bin_count),
    )
    centres, density = (
        start + bin_width * (np.arange(bin_count) + 0.5),
        counts / (len(bin_indices) * bin_width),
    )
    extreme_fractions = extreme_counts / np.maximum(counts, 1)
    return draw_tail_histogram(
        picture, box, centres, density, extreme_fractions, observed, x, title, min_peak
    )


def draw_value_marker(panel: Panel, value: float, text: str, color: str = "data") -> None:
    """Draw a labelled vertical line at `value`, or an arrow at the edge if it is out of range."""
    (low, high), top = panel.x, panel.y[1]
    relative_position = (value - low) / (high - low)
    if 0 <= relative_position <= 1:
        panel.line(value, [0, 0.84 * top], color, 3)
        anchor: Anchor = (
            "left" if relative_position < 0.1 else "right" if relative_position > 0.9 else "center"
        )
        panel.text(value, 0.84 * top, text, color, anchor=anchor, offset=(0, 10), bold=True)
    elif relative_position < 0:
        panel.text(low, 0.5 * top, f"◀ {text}", color, anchor="left", offset=(6, 0), bold=True)
    else:
        panel.text(high, 0.5 * top, f"{text} ▶", color, anchor="right", bold=True)


def draw_signed_tiles(panel: Panel, corners: Sequence[ArrayLike], strength: Array) -> None:
    """Draw rectangles (x0, y0, x1, y1), shaded by `strength` from −1 (warning) to 1 (model)."""
    x0, y0, x1, y1, strength = (array.ravel() for array in np.broadcast_arrays(*corners, strength))
    levels = np.rint(np.clip(strength, -1, 1) * _OPACITY_LEVELS)
    for level in np.unique(levels):
        mask = levels == level
        color = "faint" if level == 0 else "model" if level > 0 else "warning"
        opacity = 0.6 if level == 0 else 0.12 + 0.6 * abs(level) / _OPACITY_LEVELS
        panel.rectangles(x0[mask], y0[mask], x1[mask], y1[mask], color, opacity)


def draw_heat_map(
    picture: Picture, box: Sequence[float], strength: Array, title: str = ""
) -> Panel:
    """Draw a matrix with entries in [−1, 1]. Cell (i, j) has its top left corner at (j, i)."""
    row_count, column_count = strength.shape
    panel = picture.panel(box, (0, column_count), (row_count, 0), title=title)
    y, x = np.indices(strength.shape)
    inset = 0.04 if strength.size < 500 else 0
    draw_signed_tiles(panel, (x + inset, y + inset, x + 1 - inset, y + 1 - inset), strength)
    return panel


def outline_cell(panel: Panel, row: float, column: float) -> None:
    """Highlight the border of one cell of a heat map."""
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0), (1, 0)])
    panel.lines([corners + np.array([column, row])], "data", 3.5)


def draw_nodes[Node: Hashable](
    panel: Panel, positions: Mapping[Node, Sequence[float]], radius: float = 14
) -> None:
    """Draw graph nodes as circles, labelled with the keys of `positions`, abbreviated to fit."""
    x, y = np.transpose(list(positions.values()))
    panel.dots(x, y, "paper", radius)
    panel.dots(x, y, "ink", radius, hollow=True)
    labels = abbreviate_labels(tuple(map(str, positions)), int(radius / 3.4))
    for label, (node_x, node_y) in zip(labels, positions.values(), strict=True):
        size = min(TEXT_SIZE, 1.7 * radius / LETTER_WIDTH / max(len(label), 1))
        panel.text(node_x, node_y, label, size=size, bold=len(label) < 3)


def spread_labels(positions: ArrayLike, min_gap: float, limits: Limits) -> Array:
    """Move ascending `positions` at least `min_gap` apart, within `limits`."""
    offsets = min_gap * np.arange(np.size(positions))
    shifted = np.asarray(positions) - offsets
    running_max, running_min = (
        np.maximum.accumulate(shifted),
        np.minimum.accumulate(shifted[::-1])[::-1],
    )
    return np.clip((running_max + running_min) / 2, limits[0], limits[1] - offsets[-1]) + offsets
