"""Pattern probabilities beside their Fourier coordinates."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import override

import numpy as np

from ... import phylo
from ...core.formatting import format_fixed, format_subscript
from ...core.types import Array
from ...phylo.invariants.fourier import CHARACTER_CLASSES
from ...phylo.substitution.models import as_model
from ...plotting.charts import draw_heat_map, outline_cell
from ...plotting.quartets import BRANCHES, draw_quartet
from ...view import Choice, Explorer, Integer, Picture, Slider

_PARAMETERS, _COLORS = " xyz", ("faint", "model", "accent", "fit")


@dataclass(frozen=True)
class FourierState:
    """The result of `FourierCoordinates`.

    Attributes
    ----------
    probabilities : ndarray
        The pattern probabilities, with one axis for each leaf.
    coordinates : ndarray
        Their Fourier transform.
    eigenvalues : ndarray
        One row for each of the five branches, and one column for each character.
    """

    probabilities: Array
    coordinates: Array
    eigenvalues: Array


class FourierCoordinates(Explorer):
    """A quartet's pattern probabilities, and their Fourier transform, which is made of monomials.

    Drag the branches. Click a Fourier coordinate to show its monomial and highlight its branches.

    Attributes
    ----------
    branch1 : float
        The length of the branch to leaf 1.
    branch2 : float
        The length of the branch to leaf 2.
    branch3 : float
        The length of the branch to leaf 3.
    branch4 : float
        The length of the branch to leaf 4.
    inner : float
        The length of the internal branch.
    model : {"K81", "K80", "JC69", "CFN"}
        The group-based model, with its default rates.
    row : int
        The row of the selected Fourier coordinate.
    column : int
        Its column.
    """

    height = 390

    branch1 = Slider(0.4, 0, 1, "branch 1")
    branch3 = Slider(0.3, 0, 1, "branch 3")
    inner = Slider(0.25, 0, 0.5, "inner branch")
    branch2 = Slider(0.3, 0, 1, "branch 2")
    branch4 = Slider(0.45, 0, 1, "branch 4")
    model = Choice(["K81", "K80", "JC69", "CFN"], "model")
    row = Integer(5, 0, 15)
    column = Integer(6, 0, 15)

    presets = {
        "Two states": {"model": "CFN", "row": 2, "column": 3},
        "Jukes–Cantor": {"model": "JC69"},
        "A coordinate that vanishes": {"row": 1, "column": 9},
    }

    def _get_lengths(self) -> list[float]:
        return [getattr(self, branch) for branch in BRANCHES]

    @override
    def compute(self) -> FourierState:
        model = as_model(self.model)
        probabilities = phylo.pattern_probabilities(phylo.quartet(self._get_lengths()), model)
        eigenvalues = [
            phylo.fourier_transform(row) for row in model.matrix(self._get_lengths())[:, 0]
        ]
        return FourierState(
            probabilities, phylo.fourier_transform(probabilities), np.array(eigenvalues)
        )

    @override
    def draw(self, picture: Picture, result: FourierState) -> None:
        state_count = len(result.probabilities)
        size, letters = state_count**2, "ACGT" if state_count == 4 else "01"
        pairs = np.indices((state_count, state_count)).reshape(2, -1).T
        order_by_sum = np.argsort(pairs[:, 0] ^ pairs[:, 1], kind="stable")
        p, q = result.probabilities.reshape(size, size), result.coordinates.reshape(size, size)
        names = np.array([letters[a] + letters[b] for a, b in pairs])
        maps = {
            "Pattern probabilities p": ((p / p.max()) ** 0.35, names),
            "Fourier coordinates q": (
                np.abs(q[np.ix_(order_by_sum, order_by_sum)]).round(12) ** 0.5,
                names[order_by_sum],
            ),
        }
        for index, (title, (intensities, labels)) in enumerate(maps.items()):
            panel = draw_heat_map(picture, (365 + 315 * index, 40, 272, 272), intensities, title)
            for position, label in enumerate(labels.tolist()):
                panel.text(
                    0, position + 0.5, label, "muted", size=11, anchor="right", offset=(-4, 0)
                )
                for line, letter in enumerate(label):
                    panel.text(
                        position + 0.5, size, letter, "muted", size=11, offset=(0, -10 - 12 * line)
                    )
        row, column = min(self.row, size - 1), min(self.column, size - 1)
        outline_cell(panel, row, column)
        panel.on_pointer("coordinate", self._select_coordinate, drags=True)
        leaves = [*pairs[order_by_sum[row]], *pairs[order_by_sum[column]]]
        self._draw_monomial(
            picture, result, leaves, names[order_by_sum[row]] + names[order_by_sum[column]]
        )

    def _select_coordinate(self, x: float, y: float) -> Mapping[str, object]:
        return {"row": int(y), "column": int(x)}

    def _draw_monomial(
        self, picture: Picture, result: FourierState, leaf_characters: list[int], name: str
    ) -> None:
        characters, is_nonzero = (
            [*leaf_characters, leaf_characters[0] ^ leaf_characters[1]],
            leaf_characters[0] ^ leaf_characters[1] == leaf_characters[2] ^ leaf_characters[3],
        )
        classes = [CHARACTER_CLASSES[self.model][index] * is_nonzero for index in characters]
        draw_quartet(
            picture, self._get_lengths(), "The tree", [_COLORS[index] for index in classes]
        )
        labelled_branches = [branch for branch, index in enumerate(classes) if index]
        monomial = (
            " ".join(_PARAMETERS[classes[b]] + format_subscript(b + 1) for b in labelled_branches)
            or "1"
        )
        factors = (
            " · ".join(
                format_fixed(result.eigenvalues[b, characters[b]], 2) for b in labelled_branches
            )
            or "1"
        )
        text = (
            f"{monomial} = {factors} = {format_fixed(result.coordinates[*leaf_characters])}"
            if is_nonzero
            else "0"
        )
        picture.panel((0, 355, 960, 30)).text(0.5, 0.5, f"q({name}) = {text}", size=18)
        picture.caption = (
            "One eigenvalue for each lit branch; 5 is the inner one. "
            "Rows are taxa 1 and 2, columns 3 and 4."
            if is_nonzero
            else "The sums on the two sides of the inner branch differ, so this is 0."
        )
