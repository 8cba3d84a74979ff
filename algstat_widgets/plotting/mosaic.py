"""The mosaic of a two-way table: each cell's area is its share of the total."""

import numpy as np

from ..core.types import Array
from ..view import Panel
from .charts import draw_signed_tiles


def _compute_boundaries(weights: Array) -> Array:
    totals = weights.sum(axis=-1, keepdims=True)
    return np.insert(weights.cumsum(axis=-1), 0, 0, axis=-1) / np.where(totals > 0, totals, 1)


def _compute_midpoints(boundaries: Array) -> Array:
    return (boundaries[..., 1:] + boundaries[..., :-1]) / 2


def draw_mosaic(panel: Panel, cells: Array, strength: Array) -> tuple[Array, Array, Array]:
    """Draw rows from y = 0 down to 1, with dashes at the column boundaries under independence.

    Returns the midpoints of the rows, of the columns under independence, and of each tile.
    """
    row_boundaries, tile_boundaries, fitted = (
        _compute_boundaries(cells.sum(axis=1)),
        _compute_boundaries(cells),
        _compute_boundaries(cells.sum(axis=0)),
    )
    corners = np.broadcast_arrays(
        tile_boundaries[:, :-1],
        row_boundaries[:-1, None],
        tile_boundaries[:, 1:],
        row_boundaries[1:, None],
    )
    draw_signed_tiles(panel, corners, strength)
    x0, y0, x1, y1 = (corner.ravel() for corner in corners)
    panel.rectangles(x0, y0, x1, y1, None, outline="paper")
    panel.lines([[(x, -0.02), (x, 1.02)] for x in fitted[1:-1]], "fit", 1.5, dashed=True)
    return (
        _compute_midpoints(row_boundaries),
        _compute_midpoints(fitted),
        _compute_midpoints(tile_boundaries),
    )
