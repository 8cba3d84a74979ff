"""The embedding problem for K81 matrices."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import override

import numpy as np

from ... import phylo
from ...core.formatting import format_fixed
from ...core.types import Array
from ...phylo.invariants.embedding import compute_embeddable_boundary, compute_embeddable_slice
from ...view import Explorer, Picture, Slider
from ...view.drawing.level_sets import triangulate_grid

_CORNERS = phylo.k81_eigenvalues(np.eye(4))
_EDGES = np.array(list(itertools.combinations(_CORNERS, 2)))
_PATCHES = [triangulate_grid(patch) for patch in compute_embeddable_boundary(13)]
_SUBSTITUTIONS = ("A→A", "A→C", "A→G", "A→T")


@dataclass(frozen=True)
class EmbeddingState:
    """The result of `Embeddability`.

    Attributes
    ----------
    row : ndarray
        The first row of the matrix.
    stochastic : bool
        Whether it is a transition matrix.
    embeddable : bool
        Whether it is the exponential of a K81 rate matrix.
    rates : ndarray or None
        The off-diagonal first row of its logarithm, or None if there is none.
    """

    row: Array
    stochastic: bool
    embeddable: bool
    rates: Array | None


class Embeddability(Explorer):
    """The tetrahedron of K81 matrices, and the small part that continuous time can reach.

    The coordinates are the eigenvalues x, y and z. Drag the matrix through a slice.

    Attributes
    ----------
    x : float
        The first nontrivial eigenvalue, from −1 to 1.
    y : float
        The second.
    z : float
        The third, which is also the height of the slice.
    """

    x = Slider(0.55, -1, 1, "eigenvalue x")
    y = Slider(0.45, -1, 1, "eigenvalue y")
    z = Slider(0.5, -1, 1, "eigenvalue z")

    presets = {
        "Jukes–Cantor": {"x": 0.6, "y": 0.6, "z": 0.6},
        "Near the identity, but out of reach": {"x": 0.8, "y": 0.8, "z": 0.61},
        "Negative eigenvalues": {"x": -0.4, "y": -0.3, "z": 0.5},
    }

    @override
    def compute(self) -> EmbeddingState:
        row = phylo.k81_row((self.x, self.y, self.z)).round(12)
        stochastic = bool(row.min() >= 0)
        rates = phylo.k81_rates(row) if stochastic and min(self.x, self.y, self.z) > 1e-9 else None
        return EmbeddingState(
            row, stochastic, rates is not None and bool(phylo.is_embeddable(row)), rates
        )

    @override
    def draw(self, picture: Picture, result: EmbeddingState) -> None:
        z = self.z
        section = np.array([(1, z), (z, 1), (-1, -z), (-z, -1)])
        scene = picture.scene((0, 35, 380, 360), (6.6, 0.9, 2.2), title="All K81 matrices")
        for index, patch in enumerate(_PATCHES):
            scene.surface(f"patch {index}", *patch, "fit", 0.35)
        scene.segments("edges", _EDGES, "muted")
        scene.segments("slice", np.c_[section, [z] * 4][[0, 1, 1, 2, 2, 3, 3, 0]], "data", 0.02)
        scene.balls("matrix", (self.x, self.y, z), "data", 0.07)
        for corner, name in zip(_CORNERS, _SUBSTITUTIONS, strict=True):
            scene.tag(name, 1.18 * corner, name)
        panel = picture.panel(
            (440, 45, 280, 280), (-1, 1), (-1, 1), title=f"The slice z = {format_fixed(z, 2)}"
        )
        panel.polygons([section], "faint", 0.4, "data")
        if z > 0:
            panel.polygons([compute_embeddable_slice(z, 20)], "fit", 0.45)
        panel.x_axis("x")
        panel.y_axis("y")
        panel.legend(("embeddable", "fit", "patch"))
        panel.handle("matrix", self.x, self.y, "data", lambda x, y: {"x": x, "y": y})
        self._draw_bars(picture, 45, "Probabilities", _SUBSTITUTIONS, result.row)
        self._draw_bars(picture, 240, "Rates", _SUBSTITUTIONS[1:], result.rates)
        picture.caption = (
            "A probability is negative, so this is no transition matrix."
            if not result.stochastic
            else "An eigenvalue is not positive, so no K81 rates give this matrix."
            if result.rates is None
            else "No rate is negative: this matrix is exp(Q)."
            if result.embeddable
            else "A rate is negative: no process with constant rates gives this matrix."
        )

    def _draw_bars(
        self, picture: Picture, top: float, title: str, names: Sequence[str], values: Array | None
    ) -> None:
        panel = picture.panel(
            (805, top, 85, 30 * len(names)), (0, 1), (len(names) - 0.5, -0.5), title=title
        )
        if values is None:
            panel.text(0.5, 1, "none", "muted")
            return
        for row, (name, value) in enumerate(zip(names, values.round(12), strict=True)):
            color = "warning" if value < 0 else "model"
            panel.text(0, row, name, anchor="right", offset=(-8, 0))
            panel.rectangles(0, row - 0.3, min(abs(value), 1), row + 0.3, color, 0.6)
            panel.text(
                1,
                row,
                format_fixed(value),
                color if value < 0 else "ink",
                anchor="right",
                offset=(58, 0),
            )
