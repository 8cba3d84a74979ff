"""Lake's invariants on a quartet, against parsimony."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import override

import numpy as np

from ... import datasets, phylo
from ...core.formatting import format_fixed, format_probability, truncate_text
from ...core.types import Array
from ...io import as_alignment
from ...phylo.invariants import lake, simulation_study
from ...phylo.patterns.counts import count_quartet_patterns
from ...phylo.trees import quartets
from ...plotting.quartets import BRANCHES, DIRECTIONS, draw_quartet
from ...view import Choice, Data, Integer, Panel, Picture, Slider
from ...view.drawing.level_sets import Contours
from .taxa import AlignmentExplorer, FourTaxa

_LONG_LENGTHS, _SHORT_LENGTHS = np.linspace(0.01, 1, 30), np.linspace(0.01, 0.3**0.5, 20) ** 2
_FELSENSTEIN_LENGTHS = dict(zip(BRANCHES, (0.75, 0.05, 0.75, 0.05, 0.05), strict=True))


@dataclass(frozen=True)
class LakeState:
    """The result of `LakeInvariants`.

    Attributes
    ----------
    patterns : ndarray
        The tree's pattern probabilities, or the alignment's relative frequencies.
    invariants : ndarray
        X, Y and Z on `patterns`.
    test : LakeResult
        Lake's test on the pattern counts.
    parsimony : ndarray
        The number of parsimony-informative sites for each split.
    """

    patterns: Array
    invariants: Array
    test: phylo.LakeResult
    parsimony: Array


@lru_cache(maxsize=8)
def _compute_felsenstein_zone(model: phylo.K81) -> list[Array]:
    return Contours(
        _SHORT_LENGTHS,
        _LONG_LENGTHS,
        simulation_study.compute_parsimony_margin(_LONG_LENGTHS[:, None], _SHORT_LENGTHS, model),
    ).compute_band(-1, 0)


class LakeInvariants(AlignmentExplorer):
    """A tree on four taxa with its site patterns, Lake's three invariants and his test.

    Drag the branches of the simulated tree. Play simulates again.

    Attributes
    ----------
    mode : {"simulation", "data"}
        Whether to simulate on the tree 12|34, or to use `data`.
    model : {"K80", "JC69", "K81"}
        The simulated model. Under K81 the transversion rates are 1.8 and 0.2.
    sites : int
        The number of simulated sites.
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
    kappa : float
        The relative rate of transitions, under K80 and K81.
    seed : int
        The seed of the simulation.
    data : Alignment, path or dict
        The alignment; by default the primates.
    taxa : sequence of str or None
        Four taxa of `data`.
    share : float
        The fraction of the sites of `data` to use, from its start.
    """

    height = 470

    mode = Choice({"simulation": "simulated sites", "data": "the alignment"}, "test")
    model = Choice(["K80", "JC69", "K81"], "model", mode="simulation")
    sites = Integer(5000, 50, 10**7, "sites", log=True, mode="simulation")
    branch1 = Slider(0.5, 0, 1, "branch 1", mode="simulation")
    branch3 = Slider(0.5, 0, 1, "branch 3", mode="simulation")
    inner = Slider(0.25, 0, 0.5, "inner branch", mode="simulation")
    branch2 = Slider(0.25, 0, 1, "branch 2", mode="simulation")
    branch4 = Slider(0.25, 0, 1, "branch 4", mode="simulation")
    kappa = Slider(4, 0.5, 20, "transition rate κ", step=0.02, log=True, mode="simulation")
    seed = Integer(0, 0, 10**9, mode="simulation")
    data = Data(datasets.primates, as_alignment, mode="data")
    taxa = FourTaxa(mode="data")
    share = Slider(1, 0.02, 1, "share of sites", mode="data")

    presets = {
        "An easy tree": {"branch1": 0.25, "branch3": 0.25},
        "Felsenstein zone": {**_FELSENSTEIN_LENGTHS, "model": "JC69"},
        "Felsenstein zone, long sequences": {
            **_FELSENSTEIN_LENGTHS,
            "model": "JC69",
            "sites": 100_000,
        },
        "K81 misleads Lake": {**_FELSENSTEIN_LENGTHS, "model": "K81", "kappa": 1, "sites": 10**6},
        "Human, gorilla, macaque, lemur": {"mode": "data"},
    }
    file_defaults = {"share": 1}
    seconds_per_step = 0.7

    @property
    @override
    def can_play(self) -> bool:
        return self.mode == "simulation"

    @override
    def advance(self) -> Mapping[str, object]:
        return {"seed": self.seed + 1}

    def _get_lengths(self) -> list[float]:
        return [getattr(self, branch) for branch in BRANCHES]

    def _build_model(self) -> phylo.K81:
        if self.model == "K81":
            return phylo.K81(self.kappa, 1.8, 0.2)
        return phylo.K80(self.kappa) if self.model == "K80" else phylo.JC69()

    @override
    def compute(self) -> LakeState:
        if self.mode == "simulation":
            tree = phylo.quartet(self._get_lengths())
            patterns = phylo.pattern_probabilities(tree, self._build_model())
            counts = simulation_study.sample_patterns(patterns, self.sites, rng=self.seed)
            test = phylo.LakeResult.from_counts(counts)
        else:
            taxa = FourTaxa.resolve(self.taxa, self.data)
            sites = slice(int(np.ceil(self.share * self.data.sites)))
            counts = count_quartet_patterns(self.data, taxa, sites)
            patterns, test = counts / counts.sum(), phylo.LakeResult.from_counts(counts, taxa)
        return LakeState(
            patterns, phylo.lake_invariants(patterns), test, phylo.parsimony_support(counts)
        )

    @override
    def draw(self, picture: Picture, result: LakeState) -> None:
        is_simulated = self.mode == "simulation"
        if is_simulated:
            draw_quartet(picture, self._get_lengths(), "The true tree")
            self._draw_zone(picture)
        else:
            self._draw_candidates(picture, result.test)
        self._draw_evidence(picture, result, 400 if is_simulated else 600)
        self._draw_patterns(picture, result.patterns)
        source = "on the tree" if is_simulated else "in the data"
        for letter, split, value in zip("XYZ", phylo.SPLITS, result.invariants, strict=True):
            picture.readouts[f"{letter}, of {split}, {source}"] = format_fixed(value, 5)
        picture.readouts["sites used"] = f"{result.test.sites:,}"
        best_splits = np.flatnonzero(result.parsimony == result.parsimony.max())
        choice = f"picks {phylo.SPLITS[best_splits[0]]}" if len(best_splits) == 1 else "has a tie"
        truth = " The true tree is 12|34." if is_simulated and self.inner else ""
        picture.caption = f"{result.test.verdict} Parsimony {choice}.{truth}"

    def _draw_zone(self, picture: Picture) -> None:
        panel = picture.panel((760, 40, 185, 215), (0, 0.3), title="Felsenstein zone")
        panel.polygons(_compute_felsenstein_zone(self._build_model()), "warning", 0.25)
        panel.text(0.015, 0.94, "parsimony", "warning", size=12, anchor="left")
        panel.text(0.015, 0.87, "fails", "warning", size=12, anchor="left")
        panel.x_axis("branches 2, 4 and inner")
        panel.y_axis("branches 1 and 3")
        panel.on_pointer("zone", self._compute_zone_lengths, drags=True)
        if self.branch1 == self.branch3 and self.branch2 == self.branch4 == self.inner <= 0.3:
            panel.handle("trees", self.inner, self.branch1, "model", self._compute_zone_lengths)

    def _compute_zone_lengths(self, x: float, y: float) -> Mapping[str, object]:
        short = min(x, 0.3)
        return dict(zip(BRANCHES, (y, short, y, short, short), strict=True))

    def _draw_candidates(self, picture: Picture, test: phylo.LakeResult) -> None:
        panel = picture.panel((20, 40, 480, 240), (-1, 1), (2.5, -0.5), title="The three trees")
        for row, order in enumerate(quartets.SPLIT_ORDERS):
            color = "fit" if row in test.supported else "muted"
            internal_nodes = np.array([(-0.1, row), (-0.1, row), (0.1, row), (0.1, row)])
            tips = internal_nodes + DIRECTIONS * (0.22, -0.3)
            panel.lines([*zip(internal_nodes, tips, strict=True), internal_nodes[1:3]], color, 3)
            for leaf, (x, y) in zip(order, tips, strict=True):
                name = truncate_text(f"{leaf + 1} {test.taxa[leaf]}", 22)
                panel.text(x * 1.1, y, name, anchor="right" if x < 0 else "left")

    def _draw_evidence(self, picture: Picture, result: LakeState, x_offset: float) -> None:
        test, rows = result.test, (2.5, -0.5)
        max_count = max(*test.plus, *test.minus, 1)
        panel = picture.panel((x_offset - 10, 55, 185, 225), (0, 1.5 * max_count), rows)
        parsimony_panel = picture.panel(
            (x_offset + 200, 55, 95, 225), (0, max(result.parsimony.max(), 1)), rows
        )
        panel.text(0, -0.5, "Lake’s test", size=14.5, anchor="left", offset=(0, 32), bold=True)
        parsimony_panel.text(
            0, -0.5, "Parsimony", size=14.5, anchor="left", offset=(0, 32), bold=True
        )
        panel.legend(("plus", "data", "patch"), at=(0, -10))
        panel.legend(("minus", "muted", "patch"), at=(70, -10))
        parsimony_panel.text(0, -0.5, "sites in favour", size=12.5, anchor="left", offset=(0, 10))
        for row, split in enumerate(phylo.SPLITS):
            panel.text(0, row - 0.12, split, anchor="right", offset=(-8, 0), bold=True)
            for y, count, color in ((-0.24, test.plus[row], "data"), (0, test.minus[row], "muted")):
                panel.rectangles(0, row + y - 0.1, count, row + y + 0.1, color, 0.6)
                panel.text(count, row + y, f"{count:,}", size=12, anchor="left", offset=(4, 0))
            text = f"p = {format_probability(test.pvalues[row], 2)}".replace("= <", "<")
            self._draw_verdict(panel, row, text, row in test.supported)
            count = result.parsimony[row]
            parsimony_panel.rectangles(0, row - 0.34, count, row + 0.1, "data", 0.6)
            self._draw_verdict(
                parsimony_panel, row, f"{count:,}", count > np.delete(result.parsimony, row).max()
            )

    def _draw_verdict(self, panel: Panel, row: int, text: str, is_chosen: bool) -> None:
        is_false_split = self.mode == "simulation" and (row > 0 or not self.inner)
        color, sign = ("warning", " ✗") if is_false_split else ("fit", " ✓")
        text, color = (text + sign, color) if is_chosen else (text, "muted")
        panel.text(0, row + 0.25, text, color, anchor="left", bold=bool(is_chosen))

    def _draw_patterns(self, picture: Picture, patterns: Array) -> None:
        kind = "probabilities" if self.mode == "simulation" else "frequencies"
        title = f"Pattern {kind} in Lake’s code"
        panel = picture.panel((65, 340, 880, 85), (-0.7, 35.7), (0, 4), title=title)
        classes = phylo.lake_classes(patterns)
        other_codes = [
            code for code in classes if not any(code in codes for codes in lake.PLUS + lake.MINUS)
        ]
        invariant_codes = [
            code for plus, minus in zip(lake.PLUS, lake.MINUS, strict=True) for code in plus + minus
        ]
        codes = other_codes + invariant_codes
        heights = np.log10(np.maximum([classes[code] for code in codes], 1e-4)) + 4
        x = np.arange(36)
        panel.bars(x[:24], heights[:24], 0.8, "faint")
        for offset, color in ((0, "data"), (2, "muted")):
            mask = (x >= 24) & (x % 4 - offset >= 0) & (x % 4 - offset < 2)
            panel.bars(x[mask], heights[mask], 0.8, color, 0.6)
        for position, code in enumerate(codes):
            panel.text(position, 0, code, "muted", size=11, offset=(0, -11 - 14 * (position % 2)))
        for index, letter in enumerate("XYZ"):
            start = 23.6 + 4 * index
            panel.line([start, start + 3.8], 3.5, "muted", 1)
            panel.text(start + 1.9, 3.5, letter, offset=(0, 10), bold=True)
        panel.y_axis(ticks={0: "0.0001", 2: "0.01", 4: "1"})
