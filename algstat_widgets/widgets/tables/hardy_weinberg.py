"""The Hardy–Weinberg curve in de Finetti's triangle."""

from dataclasses import dataclass
from typing import Any, override

import numpy as np

from ... import datasets, tables
from ...core.formatting import format_fixed, format_probability
from ...core.types import Array
from ...plotting.charts import draw_tail_histogram
from ...sampling import TestResult
from ...view import Explorer, Integer, Picture, Slider
from .editors import GenotypeEditor

_THETAS = np.linspace(0, 1, 61)


@dataclass(frozen=True)
class HardyWeinbergState:
    """The population's genotype probabilities, and the fit and test of the data."""

    probabilities: Array
    fit: tables.GenotypeFit
    test: TestResult


def _to_de_finetti_coordinates(p: Array) -> tuple[Any, Any]:
    """Return x, the frequency of allele A, and y, the frequency of the heterozygote."""
    return p[..., 0] + p[..., 1] / 2, p[..., 1]


class HardyWeinberg(Explorer):
    """Genotype frequencies in a triangle, with the Hardy–Weinberg curve and the exact test.

    Drag the population along the curve, or the data anywhere. Play draws samples from the
    population.

    Attributes
    ----------
    theta : float
        The population's frequency of allele A.
    inbreeding : float
        The population's inbreeding coefficient F.
    data : array_like or Genotypes
        Three counts (AA, AB, BB); by default the MN blood groups.
    seed : int
        The random seed.
    """

    theta = Slider(0.3, 0, 1, "frequency θ")
    inbreeding = Slider(0, 0, 1, "inbreeding F")
    data = GenotypeEditor(datasets.mn_blood_groups)
    seed = Integer(0, 0, 10**9)

    presets = {
        "MN blood groups": {},
        "Too few heterozygotes": {"data": (38, 24, 38)},
        "A rare allele": {"data": (83, 13, 4), "theta": 0.6},
        "Cousins marry": {"inbreeding": 0.06},
        "Five million people": {"data": (1_252_000, 2_496_000, 1_252_000)},
    }

    @override
    def compute(self) -> HardyWeinbergState:
        return HardyWeinbergState(
            tables.genotype_probabilities(self.theta, self.inbreeding),
            tables.fit_hardy_weinberg(self.data),
            tables.hardy_weinberg_test(self.data),
        )

    @override
    def advance(self) -> dict[str, Any]:
        size = sum(self.data.counts)
        counts = tables.sample_genotypes(self.theta, size, self.inbreeding, rng=self.seed)
        return {"data": tables.Genotypes(tuple(counts), self.data.labels), "seed": self.seed + 1}

    def _move_data(self, x: float, y: float) -> dict[str, Any]:
        size = sum(self.data.counts)
        ab = round(size * min(max(y, 0), 1))
        aa = min(max(round(size * x - ab / 2), 0), size - ab)
        return {"data": tables.Genotypes((aa, ab, size - aa - ab), self.data.labels)}

    @override
    def draw(self, picture: Picture, result: HardyWeinbergState) -> None:
        self._draw_triangle(picture, result)
        fit, test, null = result.fit, result.test, result.test.null
        assert null is not None
        observed, mean, half_width = test.statistic, null.mean(), 4.5 * null.std() + 3
        half_width = min(max(half_width, 1.15 * abs(observed - mean)), 2.5 * half_width)
        panel = draw_tail_histogram(
            picture,
            (585, 40, 355, 305),
            null.values,
            null.probabilities,
            null.extreme,
            observed,
            (max(mean - half_width, -1), mean + half_width),
            "The exact test",
        )
        panel.legend(("counted in the p-value", "warning", "patch"))
        panel.x_axis("heterozygotes, given the allele counts", whole=True)
        panel.y_axis("probability")
        picture.readouts = {
            "population p₀, p₁, p₂": ", ".join(format_fixed(p, 2) for p in result.probabilities),
            "its p₁² − 4p₀p₂": format_fixed(
                tables.hardy_weinberg_invariant(result.probabilities), 4
            ),
            "the data’s p₁² − 4p₀p₂": format_fixed(fit.invariant, 4),
            "estimated θ and F": f"{format_fixed(fit.theta)}, {format_fixed(fit.inbreeding)}",
            "exact p-value": format_probability(test.pvalue, 3),
        }
        direction = "few" if fit.inbreeding > 0 else "many"
        picture.caption = " ".join(test.notes) or (
            f"These {sum(self.data.counts):,} individuals include too {direction} heterozygotes "
            "for equilibrium, at the 5% level."
            if test.pvalue <= 0.05
            else f"Chance explains how far these {sum(self.data.counts):,} individuals lie from "
            "the curve."
        )

    def _draw_triangle(self, picture: Picture, result: HardyWeinbergState) -> None:
        panel = picture.panel((65, 33, 360, 312))
        panel.polygons([[(0, 0), (1, 0), (0.5, 1)]], "faint", 0.25, "muted")
        panel.x_axis(
            "frequency θ of the first allele", {t: f"{t:g}" for t in (0, 0.25, 0.5, 0.75, 1)}
        )
        first, heterozygote, second = self.data.labels
        panel.text(1, 0, first, anchor="left", offset=(14, 6), bold=True)
        panel.text(0.5, 1, heterozygote, offset=(0, 20), bold=True)
        panel.text(0, 0, second, anchor="right", offset=(-14, 6), bold=True)
        panel.line(*_to_de_finetti_coordinates(tables.genotype_probabilities(_THETAS)), "model", 3)
        inbred = tables.genotype_probabilities(_THETAS, self.inbreeding)
        panel.line(*_to_de_finetti_coordinates(inbred), "model", 1.5, dashed=True)
        (x, y), (_, fitted) = (
            _to_de_finetti_coordinates(result.fit.observed),
            _to_de_finetti_coordinates(result.fit.fitted),
        )
        panel.line(x, [0, 2 * min(x, 1 - x)], "muted", 1, dashed=True)
        panel.line(x, [y, fitted], "fit", 3)
        population = _to_de_finetti_coordinates(result.probabilities)
        panel.handle("population", *population, "model", lambda x, _: {"theta": x})
        panel.handle("data", x, y, "data", self._move_data)
        panel.dots(x, fitted, "fit", 4.5)
        panel.legend(
            ("p₁² = 4p₀p₂", "model", "line"),
            ("population", "model", "dot"),
            ("data", "data", "dot"),
            ("its projection, the MLE", "fit", "dot"),
            at=(-55, -12),
        )
