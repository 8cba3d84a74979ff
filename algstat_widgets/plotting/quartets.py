"""The tree 12|34, with branches that can be dragged."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from ..core.types import Array
from ..view import Panel, Picture

DIRECTIONS = np.array([(-0.6, 0.8), (-0.6, -0.8), (0.6, 0.8), (0.6, -0.8)])
BRANCHES = ("branch1", "branch2", "branch3", "branch4", "inner")


def _compute_dragged_length(leaf: int, fork: Array, x: float, y: float) -> Mapping[str, object]:
    return {BRANCHES[leaf]: DIRECTIONS[leaf] @ ((x, y) - fork)}


def draw_quartet(
    picture: Picture, lengths: Sequence[float], title: str, colors: Sequence[str] = ("model",) * 5
) -> Panel:
    """Draw the tree in the top left corner, with handles for the `BRANCHES` parameters."""
    panel = picture.panel((10, 40, 310, 255), (-1.06, 1.06), (-0.87, 0.87), title=title)
    internal_nodes = np.array([(-1, 0), (-1, 0), (1, 0), (1, 0)]) * lengths[4] / 2
    tips = internal_nodes + np.array(lengths[:4])[:, None] * DIRECTIONS
    panel.lines(np.stack([tips, internal_nodes + DIRECTIONS], axis=1), "faint", 1.5, dashed=True)
    for ends, color in zip(
        [*zip(internal_nodes, tips, strict=True), internal_nodes[1:3]], colors, strict=True
    ):
        panel.lines([ends], color, 4)
    panel.handle("inner", lengths[4] / 2, 0, "sky", lambda x, _: {"inner": 2 * x})
    for leaf, (x, y) in enumerate(tips):
        panel.handle(
            BRANCHES[leaf],
            x,
            y,
            "model",
            partial(_compute_dragged_length, leaf, internal_nodes[leaf]),
        )
        label_offset = np.sign(DIRECTIONS[leaf]) * (20, 8)
        panel.text(x, y, str(leaf + 1), size=15, offset=tuple(label_offset), bold=True)
    return panel
