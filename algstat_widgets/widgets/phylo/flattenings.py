"""The three flattenings of a quartet, with their singular values."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import override

import numpy as np

from ... import datasets, phylo
from ...core.formatting import format_number, truncate_text
from ...core.types import Array
from ...io import as_alignment
from ...phylo.invariants import flattenings, simulation_study
from ...phylo.patterns.counts import count_quartet_patterns
from ...phylo.trees import quartets
from ...plotting.charts import draw_heat_map
from ...view import Choice, Data, Integer, Picture, Slider, Switch, remembered
from ...view.drawing.marks import Label
from .taxa import AlignmentExplorer, FourTaxa

_DECADES = 5
_METHODS = {
    "split score": ("split", 1),
    "split score, rank 8": ("split", 2),
    "Erik+2, one class": ("erik+2", 1),
    "Erik+2, two classes": ("erik+2", 2),
    "SVDquartets, rank 10": ("svdquartets", None),
}


@dataclass(frozen=True)
class FlatteningState:
    """The result of `Flattenings`.

    Attributes
    ----------
    matrices : ndarray of shape (3, 16, 16)
        The flattenings, normalized for the chosen score.
    singular_values : ndarray of shape (3, 16)
        Their singular values, in decreasing order.
    scores : SplitScores
        Their distances from the target rank.
    """

    matrices: Array
    singular_values: Array
    scores: phylo.SplitScores


class Flattenings(AlignmentExplorer):
    """The three 16×16 flattenings of a quartet, of which only the true one has low rank.

    Play simulates again.

    Attributes
    ----------
    mode : {"simulation", "data"}
        Whether to simulate on the tree 12|34, or to use `data`.
    method : str
        The score and its target rank, by the label in the menu.
    sites : int
        The number of simulated sites.
    long : float
        The length of branches 1 and 3.
    short : float
        The length of the other three branches.
    classes : int
        The number of GTR processes in the simulated mixture.
    exact : bool
        Whether to use the pattern probabilities instead of a sample.
    seed : int
        The seed of the simulation.
    data : Alignment, path or dict
        The alignment; by default the primates.
    taxa : sequence of str or None
        Four taxa of `data`.
    """

    height = 440

    mode = Choice({"simulation": "simulated sites", "data": "the alignment"}, "show")
    method = Choice(list(_METHODS), "score")
    sites = Integer(100_000, 100, 10**8, "sites", log=True, mode="simulation")
    long = Slider(0.3, 0.01, 1, "branches 1, 3", mode="simulation")
    short = Slider(0.2, 0.01, 0.5, "the other three", mode="simulation")
    classes = Integer(1, 1, 4, "classes of site", mode="simulation")
    exact = Switch(False, "no sampling", mode="simulation")
    seed = Integer(0, 0, 10**9, mode="simulation")
    data = Data(datasets.primates, as_alignment, mode="data")
    taxa = FourTaxa(mode="data")

    presets = {
        "Exact probabilities": {"exact": True},
        "Two classes have rank 8": {"exact": True, "classes": 2},
        "Long branches attract": {"long": 0.75, "short": 0.05, "sites": 2000},
        "Human, gorilla, macaque, lemur": {"mode": "data"},
        "Too few patterns": {
            "taxa": ("Homo_sapiens", "Pan", "Gorilla", "Pongo"),
            "method": "SVDquartets, rank 10",
        },
    }

    @property
    @override
    def can_play(self) -> bool:
        return self.mode == "simulation" and not self.exact

    @override
    def advance(self) -> Mapping[str, object]:
        return {"seed": self.seed + 1}

    @remembered("long", "short", "classes")
    def _compute_probabilities(self) -> Array:
        tree = phylo.quartet([self.long, self.short, self.long, self.short, self.short])
        return phylo.pattern_probabilities(tree, simulation_study.build_gtr_mixture(self.classes))

    @override
    def compute(self) -> FlatteningState:
        taxa: tuple[str, ...] = quartets.LEAVES
        if self.mode == "data":
            taxa = FourTaxa.resolve(self.taxa, self.data)
            patterns = count_quartet_patterns(self.data, taxa)
        elif self.exact:
            patterns = self._compute_probabilities()
        else:
            patterns = simulation_study.sample_patterns(
                self._compute_probabilities(), self.sites, rng=self.seed
            )
        method, classes = _METHODS[self.method]
        matrices = flattenings.build_normalized_flattenings(patterns, method)[:, 0]
        scores = phylo.SplitScores.from_counts(patterns, taxa, method, classes)
        return FlatteningState(matrices, np.linalg.svd(matrices, compute_uv=False), scores)

    @override
    def draw(self, picture: Picture, result: FlatteningState) -> None:
        scores, x = result.scores, np.arange(1, 17)
        is_exact = self.mode == "simulation" and self.exact
        for index, (matrix, values) in enumerate(
            zip(result.matrices, result.singular_values, strict=True)
        ):
            x_offset = 75 + 305 * index
            box, intensities = (x_offset + 10, 35, 224, 224), (matrix / matrix.max()) ** 0.3
            panel = draw_heat_map(picture, box, intensities, quartets.SPLITS[index])
            if self.mode == "data":
                a, b, c, d = (
                    truncate_text(scores.taxa[k], 15) for k in quartets.SPLIT_ORDERS[index]
                )
                panel.text(8, 16, f"{c}, {d}", "muted", size=12, offset=(0, -10))
                panel.marks.append(
                    Label(x_offset + 2, 147, f"{a}, {b}", "muted", 12, is_vertical=True)
                )
            panel = picture.panel((x_offset, 290, 245, 105), (0.3, 16.7), (0, _DECADES + 0.3))
            heights = np.log10(np.maximum(values, 10.0**-_DECADES)) + _DECADES
            panel.bars(x[: scores.rank], heights[: scores.rank], 0.8, "model", 0.6)
            panel.bars(x[scores.rank :], heights[scores.rank :], 0.8, "warning", 0.8)
            panel.x_axis("singular values", {n: str(n) for n in (1, 4, 8, 12, 16)})
            panel.y_axis(ticks={1: "10⁻⁴", 3: "0.01", 5: "1"})
            is_best = scores[index] == min(scores) and (scores.split or is_exact)
            is_nonzero = scores[index] > flattenings.ZERO_SCORE_TOLERANCE
            text = f"score {format_number(scores[index] * is_nonzero, 3)}"
            panel.text(
                16.7,
                _DECADES,
                text,
                "fit" if is_best else "ink",
                anchor="right",
                bold=bool(is_best),
            )
        picture.caption = (
            "On the true split, 12|34, the rank is at most 4 for each class of site: "
            f"here {min(4 * self.classes, 16)}."
            if is_exact
            else f"The red values would vanish at rank {scores.rank}. {scores.verdict}"
        )
