"""Pearson's nonic, and the mixtures that correspond to its roots."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, override

import numpy as np

from ... import datasets, mixtures
from ...core.formatting import format_count, format_fixed, truncate_text
from ...core.types import Array
from ...data.bins import SampleLike
from ...mixtures import Mixture, MomentSolutions, Sample
from ...plotting.histogram import Histogram
from ...view import Choice, Data, Explorer, Integer, Panel, Picture, Slider, Switch, remembered
from ..columns import require_column_limit
from .peaks import add_peak_handles

_SPAN = (-6.0, 6.0)
_ROOT_LIMIT = 1.7  # the half-width of the complex plane; admissible roots lie between −1 and 0


@lru_cache(maxsize=2)
def _generate_noise(size: int, seed: int) -> tuple[Array, Array]:
    uniform, normal = np.random.default_rng(seed).spawn(2)
    return uniform.random(size), normal.standard_normal(size)


def _as_sample(data: Sample | SampleLike) -> Sample:
    return mixtures.as_sample(require_column_limit(data, 1))


class PearsonMixture(Explorer):
    """Two Gaussians fitted by moments, beside the nine complex roots of Pearson's nonic.

    Attributes
    ----------
    mode : {"data", "simulation"}
        Whether to fit `data`, or samples from a known mixture. Play draws new samples.
    data : Sample or array_like
        The values to fit, by default Pearson's crabs.
    extra : int
        The number of observations that are added to `data`.
    extra_at : float
        Their value, in standard deviations from the mean.
    size : int
        The size of the simulated sample.
    exact : bool
        Whether to use the exact moments in place of a sample's.
    weight : float
        The weight α₁ of the first component.
    mean1 : float
        The mean of component 1.
    mean2 : float
        The mean of component 2.
    deviation1 : float
        The standard deviation of component 1.
    deviation2 : float
        The standard deviation of component 2.
    seed : int
        The seed of the simulated sample.
    """

    mode = Choice({"data": "the data", "simulation": "a known mixture"}, "fit")
    data = Data(datasets.crabs, _as_sample, mode="data")
    extra = Integer(0, 0, 50, "extra values", mode="data")
    extra_at = Slider(3.5, -4.5, 4.5, "at (in SDs)", step=0.02, mode="data")
    size = Integer(2000, 20, 100_000, "sample size", log=True, mode="simulation")
    exact = Switch(False, "exact moments", mode="simulation")
    mean1 = Slider(-1.5, -4, 4, "mean μ₁", step=0.05, mode="simulation")
    deviation1 = Slider(1.2, 0.3, 2.5, "deviation σ₁", mode="simulation")
    weight = Slider(0.4, 0.02, 0.98, "weight α₁", mode="simulation")
    mean2 = Slider(1, -4, 4, "mean μ₂", step=0.05, mode="simulation")
    deviation2 = Slider(0.8, 0.3, 2.5, "deviation σ₂", mode="simulation")
    seed = Integer(0, 0, 10**9, mode="simulation")

    presets = {
        "Pearson’s crabs": {"mode": "data"},
        "A large sample": {"size": 100_000},
        "A small, blurred sample": {"size": 100, "mean1": -0.5, "seed": 2},
        "Symmetric, two peaks": {"exact": True, "weight": 0.5, "mean1": -1, "deviation1": 0.8},
        "Equal means": {"exact": True, "mean1": 1, "deviation1": 2},
        "One Gaussian": {"exact": True, "mean1": 1, "deviation1": 0.8},
    }
    file_defaults = {"extra_at": 3.5}
    seconds_per_step = 0.7

    @override
    def consequences(self, values: Mapping[str, Any]) -> Mapping[str, Any]:
        """Extra values belong to the data that they were added to."""
        return {"extra": 0} if "data" in values else {}

    @property
    @override
    def can_play(self) -> bool:
        return self.mode == "simulation" and not self.exact

    @override
    def advance(self) -> dict[str, Any]:
        return {"seed": self.seed + 1}

    @property
    def truth(self) -> Mixture:
        """The mixture that the sliders describe."""
        variances = np.square([self.deviation1, self.deviation2])
        return Mixture([self.weight, 1 - self.weight], [self.mean1, self.mean2], variances)

    @override
    def compute(self) -> MomentSolutions:
        if self.mode == "data":
            mean, std, _ = self.data.compute_standard_moments(6)
            return mixtures.fit_moments(
                self.data.add_observations(mean + self.extra_at * std, self.extra)
            )
        if self.exact:
            return mixtures.solve_moments(self.truth.moments(6))
        self._sample = Sample(self.truth.transform_noise(*_generate_noise(self.size, self.seed)))
        return mixtures.fit_moments(self._sample)

    @override
    def draw(self, picture: Picture, result: MomentSolutions) -> None:
        box = (65, 40, 500, 305)
        panel = (self._draw_data if self.mode == "data" else self._draw_truth)(picture, box)
        x = np.linspace(*panel.x, 160)
        entries = [("the truth", "model", "line")] if self.mode == "simulation" else []
        for fit in result.admissible[:1]:
            for component in fit.compute_component_densities(x).T:
                panel.line(x, component, "fit", 1.2)
            panel.line(x, fit.pdf(x), "fit", 3)
            entries.append(("best fit, and its two parts", "fit", "line"))
        for rank, fit in enumerate(result.admissible[1:]):
            panel.lines(
                [np.c_[x, part] for part in fit.compute_component_densities(x).T],
                "accent",
                dashed=True,
            )
            entries += [] if rank else [("parts of the runner-up", "accent", "dashes")]
        panel.legend(*entries, at=(14, 8))
        panel.y_axis("density")
        self._draw_roots(picture, result)
        self._set_readouts(picture, result)

    @remembered("data")
    def _get_histogram(self) -> Histogram:
        return Histogram.from_sample(self.data)

    def _draw_data(self, picture: Picture, box: tuple[float, ...]) -> Panel:
        data = self.data
        histogram, (mean, std, _) = self._get_histogram(), data.compute_standard_moments(6)
        ends = [*histogram.centres[[0, -1]], mean - 4.7 * std, mean + 4.7 * std]
        top = 1.25 * histogram.density.max()
        title = f"{data.size:,.10g} observations"
        panel = picture.panel(box, (min(ends), max(ends)), (0, top), title=title, clip=True)
        histogram.draw(panel)
        panel.x_axis(truncate_text(data.name, 60))
        extra_value = mean + self.extra_at * std
        unit = top / 100
        panel.line(extra_value, [0, self.extra * unit], "data", 3)
        panel.handle(
            "extra",
            extra_value,
            self.extra * unit,
            "data",
            lambda x, y: {"extra_at": (x - mean) / std, "extra": y / unit},
        )
        panel.text(extra_value, self.extra * unit, f"+{self.extra}", offset=(0, 24), bold=True)
        return panel

    def _draw_truth(self, picture: Picture, box: tuple[float, ...]) -> Panel:
        truth, x = self.truth, np.linspace(*_SPAN, 160)
        top = max(0.5, 1.15 * truth.pdf(x).max())
        title = "Exact moments" if self.exact else f"A sample of {self.size:,}"
        panel = picture.panel(box, _SPAN, (0, top), title=title, clip=True)
        if not self.exact:
            histogram = Histogram.from_sample(self._sample, _SPAN)
            histogram.draw(panel)
        panel.line(x, truth.pdf(x), "model", 6, opacity=0.45)
        panel.x_axis("value")
        add_peak_handles(panel, truth)
        return panel

    def _draw_roots(self, picture: Picture, result: MomentSolutions) -> None:
        limits = (-_ROOT_LIMIT, _ROOT_LIMIT)
        panel = picture.panel((640, 40, 305, 305), limits, limits, title="The roots of the nonic")
        panel.lines(
            [[(-_ROOT_LIMIT, 0), (_ROOT_LIMIT, 0)], [(0, -_ROOT_LIMIT), (0, _ROOT_LIMIT)]],
            "faint",
            1,
        )
        panel.line([-1, 0], 0, "fit", 12, opacity=0.15)
        panel.x_axis("x = μ₁μ₂ in standard units: real part")
        panel.y_axis("imaginary part")
        roots = result.roots / result.std**2
        excess = np.maximum(np.maximum(abs(roots.real), abs(roots.imag)) / _ROOT_LIMIT, 1)
        inside, rim = roots[excess == 1], (roots / excess)[excess > 1]
        panel.dots(inside.real, inside.imag, "muted")
        panel.dots(rim.real, rim.imag, "muted", 4, hollow=True)
        for rank, fit in reversed(list(enumerate(result.admissible))):
            panel.dots(mixtures.standard_root(fit), 0, "accent" if rank else "fit", 7)
        if self.mode == "simulation":
            panel.dots(mixtures.standard_root(self.truth), 0, "model", 10, hollow=True)
        entries = [("the true x", "model", "ring")] * (self.mode == "simulation")
        panel.legend(*entries, *[("further out", "muted", "ring")] * bool(len(rim)), at=(12, 8))

    def _set_readouts(self, picture: Picture, result: MomentSolutions) -> None:
        weights, means, deviations = (
            result.best.format_columns(3) if result.admissible else ["–"] * 3
        )
        skewness, kurtosis = result.standard_moments[2:4]
        picture.readouts = {
            "skewness, excess kurtosis": f"{format_fixed(skewness)}, {format_fixed(kurtosis - 3)}",
            "fitted weights": weights,
            "fitted means": means,
            "fitted deviations": deviations,
            "misfit of m₆, best first": ", ".join(map(format_fixed, result.misfits)) or "–",
        }
        picture.caption = " ".join(result.notes) or (
            f"Of {len(result.solutions)} complex solutions, "
            f"{format_count(len(result.admissible), 'mixture')} with positive weights and "
            "variances can match the first five moments."
        )
