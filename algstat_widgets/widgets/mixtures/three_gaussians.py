"""All 225 solutions of the moment equations of three Gaussians."""

from typing import override

import numpy as np

from ... import mixtures
from ...core.formatting import format_count, format_fixed
from ...mixtures import Mixture, MomentSolutions
from ...plotting.complex_plane import Disc
from ...view import Explorer, Picture, Slider
from .peaks import add_peak_handles

_SPAN = (-6.5, 6.5)
_ALTERNATIVE_COLORS = ("accent", "data", "warning")


class ThreeGaussians(Explorer):
    """A mixture of three Gaussians, and all 225 complex mixtures with the same eight moments.

    The shares are divided by their sum to give the weights.

    Attributes
    ----------
    mean1 : float
        The mean of component 1.
    mean2 : float
        The mean of component 2.
    mean3 : float
        The mean of component 3.
    deviation1 : float
        The standard deviation of component 1.
    deviation2 : float
        The standard deviation of component 2.
    deviation3 : float
        The standard deviation of component 3.
    share1 : float
        The relative weight of component 1.
    share2 : float
        The relative weight of component 2.
    share3 : float
        The relative weight of component 3.
    """

    mean1 = Slider(-2, -4, 4, "mean μ₁", step=0.02)
    deviation1 = Slider(0.7, 0.3, 2, "deviation σ₁")
    share1 = Slider(2, 0.5, 10, "share 1", step=0.1)
    mean2 = Slider(0.5, -4, 4, "mean μ₂", step=0.02)
    deviation2 = Slider(1, 0.3, 2, "deviation σ₂")
    share2 = Slider(5, 0.5, 10, "share 2", step=0.1)
    mean3 = Slider(3, -4, 4, "mean μ₃", step=0.02)
    deviation3 = Slider(0.5, 0.3, 2, "deviation σ₃")
    share3 = Slider(3, 0.5, 10, "share 3", step=0.1)

    presets = {
        "Three clear peaks": {"mean1": -3.5, "deviation1": 0.4, "deviation2": 0.6},
        "Much overlap": {"mean1": -1, "mean3": 1.6, "deviation3": 0.8},
        "Symmetric": {"mean1": -3, "mean2": 0, "deviation1": 0.5, "share1": 3},
        "Really two": {"mean1": 0.5, "deviation1": 1},
    }

    @property
    def truth(self) -> Mixture:
        """The mixture that the sliders describe."""
        shares = np.array([self.share1, self.share2, self.share3])
        variances = np.square([self.deviation1, self.deviation2, self.deviation3])
        return Mixture(shares / shares.sum(), [self.mean1, self.mean2, self.mean3], variances)

    @override
    def compute(self) -> MomentSolutions:
        truth, previous = self.truth, getattr(self, "_result", None)
        moments = truth.subtract_mean().moments(9)
        return mixtures.solve_moments(moments, 3, about=truth.mean, previous=previous)

    @override
    def draw(self, picture: Picture, result: MomentSolutions) -> None:
        truth, x = self.truth, np.linspace(*_SPAN, 180)
        top = max(0.34, 1.15 * truth.pdf(x).max())
        title = "The distributions with these eight moments"
        panel = picture.panel((65, 40, 510, 305), _SPAN, (0, top), title=title, clip=True)
        for part in truth.compute_component_densities(x).T:
            panel.area(x, part, "model", 0.16)
        panel.line(x, truth.pdf(x), "model", 7, opacity=0.4)

        title = f"{format_count(len(result.standard_solutions), 'solution')} in the complex plane"
        disc = Disc(picture, (620, 40, 320, 320), title, centre=-0.5, unit=0.6)
        disc.interval(-1, 0)
        disc.dots(result.standard_roots, "muted", 3)
        disc.panel.text(0, -1, "x = −(variance between the means)", offset=(0, -18))

        entries = [("the truth", "model", "patch")]
        for rank, fit in reversed(list(enumerate(result.admissible))):
            color = _ALTERNATIVE_COLORS[(rank - 1) % len(_ALTERNATIVE_COLORS)] if rank else "fit"
            if rank:
                parts = [np.c_[x, part] for part in fit.compute_component_densities(x).T]
                panel.lines(parts, color, 1.2, dashed=True)
            panel.line(x, fit.pdf(x), color, 2)
            disc.dots(mixtures.standard_root(fit), color, 6.5)
            entries.insert(1, (f"misses m₉ by {format_fixed(result.misfits[rank])}", color, "line"))
        panel.legend(*entries, at=(14, 8))
        panel.x_axis("value")
        panel.y_axis("density")
        add_peak_handles(panel, truth)

        picture.readouts = {
            "complex solutions": str(len(result.standard_solutions)),
            "real": str(result.real_count),
            "admissible": str(len(result.admissible)),
            "true weights": ", ".join(format_fixed(weight, 2) for weight in truth.weights),
        }
        picture.caption = " ".join(result.notes) or (
            "Grey dots have complex or negative parameters. Coloured ones are distributions with "
            "the true m₁ … m₈, and m₉ tells them apart."
        )
