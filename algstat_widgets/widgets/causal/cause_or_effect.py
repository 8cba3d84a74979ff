"""Two variables, regressed on each other."""

from typing import TYPE_CHECKING, override

import numpy as np

from ... import causal, datasets
from ...core.formatting import format_probability, truncate_text
from ...core.types import Array
from ...view import Choice, Explorer, Integer, Panel, Picture, Slider
from ...view.drawing.marks import Dots
from ...view.drawing.ticks import compute_ticks
from .editing import ParameterChanges
from .inputs import CasesData

if TYPE_CHECKING:
    from pandas import DataFrame

_MAX_DOTS = 500
_MAX_BINS = 8
_KNOT_COUNT = 80


def _compute_axis_limits(values: Array) -> tuple[float, float]:
    margin = 0.05 * np.ptp(values) or 1.0
    return values.min() - margin, values.max() + margin


def _draw_scatter(panel: Panel, x: Array, y: Array, color: str) -> None:
    """Draw dots without outlines, which would wash out dense regions."""
    panel.marks.append(
        Dots(panel.to_picture_units(np.column_stack([x, y])), 2.4, color, opacity=0.6)
    )


def _load_old_faithful() -> DataFrame:
    return datasets.old_faithful()[["eruptions", "waiting"]]


class CauseOrEffect(Explorer):
    """Regressions in both directions: only the causal one leaves independent residuals.

    Attributes
    ----------
    mode : {"simulation", "data"}
        Whether to simulate a model in which X causes Y, or to use `data`.
    bend : float
        The nonlinearity of the simulated effect, from 0 to 1.
    shape : float
        The noise distribution, from uniform (−1) through Gaussian (0) to exponential (1).
    noise : float
        The scale of the noise.
    size : int
        The number of simulated cases.
    seed : int
        The seed of the simulation.
    data : Cases
        Two continuous columns. By default, eruptions of Old Faithful.
    """

    height = 450
    seconds_per_step = 0.7

    mode = Choice({"simulation": "X causes Y", "data": "measurements"}, "data")
    bend = Slider(0.9, 0, 1, "nonlinearity", mode="simulation")
    shape = Slider(0, -1, 1, "flat ↔ skewed", step=0.05, mode="simulation")
    noise = Slider(0.25, 0.05, 2, "size of the noise", step=0.05, mode="simulation")
    size = Integer(400, 30, 3000, "cases", log=True, mode="simulation")
    seed = Integer(0, 0, 10**6)
    data = CasesData(_load_old_faithful, range(2, 3), mode="data")

    presets = {
        "Linear and Gaussian": {"bend": 0, "noise": 1},
        "Linear with flat noise": {"bend": 0, "noise": 1, "shape": -1},
        "Linear with skewed noise": {"bend": 0, "noise": 1, "shape": 1},
        "Old Faithful": {"mode": "data"},
    }

    def _compute_effect(self, x: Array, noise: Array) -> Array:
        return (1 - self.bend) * x + self.bend * np.tanh(3 * x) + self.noise * noise

    @override
    def compute(self) -> causal.CauseAndEffect:
        if self.mode == "data":
            return causal.cause_or_effect(self.data)
        noise = causal.blended_noise(self.shape)
        model = causal.StructuralModel("X --> Y", {"Y": self._compute_effect}, noise)
        return causal.cause_or_effect(model.sample(self.size, rng=self.seed))

    @property
    @override
    def can_play(self) -> bool:
        return self.mode == "simulation"

    @override
    def advance(self) -> ParameterChanges | None:
        return {"seed": (self.seed + 1) % 10**6} if self.can_play else None

    @override
    def draw(self, picture: Picture, result: causal.CauseAndEffect) -> None:
        for x_offset, fit in (75, result.forward), (555, result.backward):
            self._draw_direction(picture, x_offset, fit, fit in result.accepted)
        picture.caption = result.verdict

    def _draw_direction(
        self, picture: Picture, x_offset: float, fit: causal.Regression, is_accepted: bool
    ) -> None:
        cause, effect = (truncate_text(str(name), 16) for name in (fit.cause, fit.effect))
        order = np.argsort(fit.inputs)
        shown = order[np.linspace(0, len(order) - 1, min(len(order), _MAX_DOTS)).astype(int)]
        x, observed = fit.inputs[shown], (fit.fitted + fit.residuals)[shown]
        title = f"Suppose {cause} → {effect}"
        panel = picture.panel(
            (x_offset, 35, 375, 175),
            _compute_axis_limits(x),
            _compute_axis_limits(observed),
            title=title,
            clip=True,
        )
        _draw_scatter(panel, x, observed, "data")
        knots = shown[np.unique(np.searchsorted(x, np.linspace(x[0], x[-1], _KNOT_COUNT)))]
        panel.line(fit.inputs[knots], fit.fitted[knots], "model", 2.5)
        panel.x_axis()
        panel.y_axis(effect, compute_ticks(*panel.y, 5, False))

        color, residuals = "fit" if is_accepted else "warning", fit.residuals[shown]
        panel = picture.panel(
            (x_offset, 275, 375, 130),
            _compute_axis_limits(x),
            _compute_axis_limits(residuals),
            clip=True,
        )
        bin_count = min(_MAX_BINS, len(order) // 10)
        bin_size = len(order) // bin_count
        bins = order[
            np.linspace(0, len(order) - bin_size, bin_count, dtype=int)[:, None]
            + np.arange(bin_size)
        ]
        low, high = np.quantile(fit.residuals[bins], [0.05, 0.95], axis=1)
        panel.rectangles(fit.inputs[bins[:, 0]], low, fit.inputs[bins[:, -1]], high, color, 0.2)
        _draw_scatter(panel, x, residuals, color)
        panel.x_axis(cause)
        panel.y_axis("residual", compute_ticks(*panel.y, 4, False))
        verdict = "look independent" if is_accepted else f"depend on {cause}"
        label = f"Residuals {verdict}: p = {format_probability(fit.pvalue, 2)}".replace("= <", "<")
        panel.text(np.mean(panel.x), panel.y[1], label, color, size=14, offset=(0, 14), bold=True)
