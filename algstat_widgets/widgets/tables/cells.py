"""Small tables and moves, drawn as grids of cells."""

import numpy as np

from ...core.formatting import format_subscript, format_superscript
from ...core.types import Array
from ...plotting.charts import draw_signed_tiles
from ...view import Picture

_SLICE_GAP = 0.6  # between slices, in cells


def get_cells_width(shape: tuple[int, ...]) -> float:
    """Return the drawn width in cells, with the slices of the third axis side by side."""
    _, columns, slices = (*shape, 1)[:3]
    return slices * (columns + _SLICE_GAP) - _SLICE_GAP


def draw_cells(
    picture: Picture,
    origin: tuple[float, float],
    cell_size: float,
    table: Array,
    signs: Array | None = None,
) -> None:
    """Draw a table of two or three axes from its top left `origin`, shaded by sign."""
    cube = np.atleast_3d(table)
    width, height = get_cells_width(cube.shape), cube.shape[0]
    panel = picture.panel((*origin, cell_size * width, cell_size * height), (0, width), (height, 0))
    row, column, layer = np.meshgrid(*map(np.arange, cube.shape), indexing="ij")
    x = column + layer * (cube.shape[1] + _SLICE_GAP)
    strength = np.sign(np.atleast_3d(table if signs is None else signs)) * 0.7
    draw_signed_tiles(panel, (x + 0.04, row + 0.04, x + 0.96, row + 0.96), strength)
    for index, value in np.ndenumerate(cube):
        if signs is not None:
            text = str(value).replace("-", "−")
        else:
            text = {0: "", 1: "+", -1: "−"}.get(int(value), f"{value:+}".replace("-", "−"))
        if text:
            panel.text(
                x[index] + 0.5, float(row[index]) + 0.5, text, size=min(0.72 * cell_size, 16)
            )


def format_binomial(move: Array) -> str:
    """Format the binomial of `move`, such as p₁₁p₂₂ − p₁₂p₂₁."""
    terms = [
        "".join(
            f"p{format_subscript(''.join(str(i + 1) for i in cell))}"
            + format_superscript(power) * (power > 1)
            for cell, value in np.ndenumerate(sign * move)
            if (power := int(value)) > 0
        )
        for sign in (1, -1)
    ]
    return " − ".join(terms)
