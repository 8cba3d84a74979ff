"""Choosing a model by its symmetries."""

from collections.abc import Mapping
from typing import override

import numpy as np

from ... import datasets, phylo
from ...core.formatting import format_number
from ...core.types import Array
from ...io import as_alignment
from ...phylo.invariants import selection, simulation_study
from ...phylo.patterns.counts import count_quartet_patterns
from ...plotting.charts import draw_heat_map
from ...view import Choice, Data, Integer, Picture, remembered
from .taxa import AlignmentExplorer, FourTaxa

_TREE = phylo.quartet([None] * 5)


def _format_pvalue(pvalue: float) -> str:
    return "p < 0.001" if pvalue < 0.001 else f"p = {format_number(pvalue, 2)}"


class ModelSelection(AlignmentExplorer):
    """Five nested models for mixtures, compared by tests, AICc and BIC on simulated or real sites.

    Click a model to see where the data break its symmetries. Play draws another true model.

    Attributes
    ----------
    mode : {"simulation", "data"}
        Whether to simulate on a quartet, or to use `data`.
    sites : int
        The number of simulated sites.
    truth : {"K81", "JC69", "K80", "SSM", "GMM"}
        The simulated model.
    classes : int
        Its number of mixture components.
    against : {"JC69", "K80", "K81", "SSM", "GMM"}
        The model whose Pearson residuals are drawn.
    seed : int
        The seed of the random matrices and of the sites.
    data : Alignment, path or dict
        The alignment; by default the primates.
    taxa : sequence of str or None
        Four taxa of `data`.
    """

    mode = Choice({"simulation": "simulated sites", "data": "the alignment"}, "test")
    sites = Integer(10_000, 100, 10**7, "sites", log=True, mode="simulation")
    truth = Choice(["K81", "JC69", "K80", "SSM", "GMM"], "true model", mode="simulation")
    classes = Integer(2, 1, 5, "classes of site", mode="simulation")
    against = Choice(selection.MODELS, "residuals of")
    seed = Integer(0, 0, 10**9, mode="simulation")
    data = Data(datasets.primates, as_alignment, mode="data")
    taxa = FourTaxa(mode="data")

    presets = {
        "Too few sites for the truth": {"truth": "GMM", "sites": 500},
        "Enough sites": {"truth": "GMM", "sites": 10**6, "against": "SSM"},
        "Primates": {"mode": "data", "against": "K80"},
        "Yeasts": {"data": datasets.yeasts(), "against": "SSM"},
    }

    @property
    @override
    def can_play(self) -> bool:
        return self.mode == "simulation"

    @override
    def advance(self) -> Mapping[str, object]:
        return {"seed": self.seed + 1}

    @remembered("truth", "classes", "seed")
    def _compute_probabilities(self) -> Array:
        return phylo.pattern_probabilities(
            _TREE, phylo.random_model(_TREE, self.truth, self.classes, rng=self.seed)
        )

    @remembered("mode", "sites", "truth", "classes", "seed", "data", "taxa")
    def _compute_counts(self) -> Array:
        if self.mode == "data":
            return count_quartet_patterns(self.data, FourTaxa.resolve(self.taxa, self.data))
        return simulation_study.sample_patterns(
            self._compute_probabilities(), self.sites, rng=self.seed
        )

    @override
    def compute(self) -> phylo.ModelChoice:
        return phylo.ModelChoice.from_counts(self._compute_counts())

    @override
    def draw(self, picture: Picture, result: phylo.ModelChoice) -> None:
        residuals = selection.compute_pearson_residuals(self._compute_counts(), self.against)
        panel = draw_heat_map(
            picture,
            (30, 40, 310, 310),
            residuals.reshape(16, 16) / 6,
            f"The 256 patterns against {self.against}",
        )
        panel.legend(("more than its orbit’s mean", "model", "patch"), at=(5, 328))
        panel.legend(("fewer", "warning", "patch"), at=(225, 328))
        for x_offset, title, scores in ((640, "AICc", result.aicc), (800, "BIC", result.bic)):
            panel = picture.panel(
                (x_offset, 40, 145, 310), (0, 8), (4.5, -0.5), title=f"{title} − best"
            )
            for row, (name, score) in enumerate(scores.items()):
                is_best = name == result.best(title.lower())
                difference = score - min(scores.values()) if result.best(title.lower()) else None
                length = min(np.log10(1 + (difference or 0)), 5)
                panel.rectangles(0, row - 0.25, length, row + 0.25, "muted", 0.5)
                text = (
                    "best"
                    if is_best
                    else "too few sites"
                    if difference is None
                    else format_number(difference, 3)
                )
                panel.text(
                    length,
                    row,
                    text,
                    "fit" if is_best else "ink",
                    anchor="left",
                    offset=(5, 0),
                    bold=is_best,
                )
            panel.x_axis(ticks={0: "0", 2: "100", 4: "10⁴"})
        panel = picture.panel((490, 40, 135, 310), y=(4.5, -0.5), title="Tests")
        for row, name in enumerate(selection.MODELS):
            pvalue, is_chosen = result.pvalues.get(name), name == result.best()
            is_rejected = pvalue is not None and pvalue <= selection.SIGNIFICANCE_LEVEL
            panel.text(
                0.5,
                row,
                "chosen" if is_chosen else "rejected" if is_rejected else "fits",
                "fit" if is_chosen else "ink",
                offset=(0, 8),
                bold=is_chosen,
            )
            detail = "no symmetries" if pvalue is None else _format_pvalue(pvalue)
            panel.text(0.5, row, detail, "muted", size=12, offset=(0, -9))
        panel = picture.panel((385, 40, 560, 310), y=(4.5, -0.5))
        for row, (name, parameters) in enumerate(result.parameters.items()):
            panel.text(
                0,
                row,
                name,
                "data" if name == self.against else "ink",
                anchor="left",
                offset=(0, 8),
                bold=True,
            )
            panel.text(
                0, row, f"{parameters} parameters", "muted", size=12, anchor="left", offset=(0, -9)
            )
        panel.on_pointer(
            "model", lambda _, y: {"against": selection.MODELS[int(np.clip(y + 0.5, 0, 4))]}
        )
        truth = f" The truth is {self.truth}." if self.mode == "simulation" else ""
        picture.caption = f"{result.sites:,} sites. {' '.join(result.summary().notes)}{truth}"
