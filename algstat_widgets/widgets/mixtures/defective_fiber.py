"""Two Gaussians in space that their moments up to order three do not determine."""

from functools import cache
from typing import override

import numpy as np

from ... import mixtures
from ...core.formatting import format_fixed
from ...core.types import Array
from ...mixtures import MultivariateMixture
from ...view import Explorer, Panel, Picture, Slider
from ...view.drawing.level_sets import Contours, triangulate_grid
from ...view.drawing.panel import Limits

_REFERENCE = MultivariateMixture(
    [0.5, 0.5],
    [[0.9, 0.6, 0.5], [-0.9, -0.6, -0.5]],
    [
        [[1.3, 0.4, 0.1], [0.4, 0.7, 0.2], [0.1, 0.2, 0.9]],
        [[0.9, 0.3, 0.4], [0.3, 0.9, 0.1], [0.4, 0.1, 0.6]],
    ],
)
_WEIGHTS, _STRETCHES = (0.05, 0.95), (0.3, 1.7)
_SCENE_SCALE = 0.5


@cache
def _triangulate_sphere() -> tuple[Array, Array]:
    polar, azimuth = np.meshgrid(np.linspace(0, np.pi, 13), np.linspace(0, 2 * np.pi, 25))
    radius = np.sin(polar)
    return triangulate_grid(
        np.dstack([radius * np.cos(azimuth), radius * np.sin(azimuth), np.cos(polar)])
    )


@cache
def _compute_admissible_region() -> list[Array]:
    weights, stretches = np.linspace(*_WEIGHTS, 60), np.linspace(*_STRETCHES, 60)
    covariances = mixtures.fiber_covariances(_REFERENCE, weights, stretches[:, None])
    min_eigenvalues = np.linalg.eigvalsh(covariances).min(axis=(2, 3))
    return Contours(weights, stretches, min_eigenvalues).compute_band(0, np.inf)


@cache
def _compute_reference_moments() -> tuple[Array, Array]:
    """Return the order and the value of each moment of the reference mixture."""
    moments = _REFERENCE.moments(4)
    return np.array([sum(exponent) for exponent in moments]), np.array(list(moments.values()))


def _draw_bar_panel(
    picture: Picture, top: float, values: Array, y: Limits, title: str, color: str
) -> Panel:
    panel = picture.panel((650, top, 295, 125), (-1, len(values)), y, title=title, clip=True)
    panel.line(panel.x, 0, "faint", 1)
    panel.bars(np.arange(len(values)), values.round(9), 0.7, color, 0.75)
    panel.y_axis()
    return panel


class DefectiveFiber(Explorer):
    """A surface of mixtures of two Gaussians in ℝ³ that share all moments up to order three.

    Attributes
    ----------
    stretch : float
        The separation of the means, relative to the reference mixture.
    weight : float
        The weight α₁ of the first component.
    """

    stretch = Slider(0.7, *_STRETCHES, "separation")
    weight = Slider(0.4, *_WEIGHTS, "weight α₁")

    presets = {
        "The reference": {"stretch": 1, "weight": 0.5},
        "Far apart": {"stretch": 1.3, "weight": 0.5},
        "Close together": {"stretch": 0.45, "weight": 0.3},
        "Unequal weights": {"stretch": 1.1, "weight": 0.75},
        "No distribution": {"stretch": 1.6},
    }
    seconds_per_step = 0.08

    @override
    def advance(self) -> dict[str, float]:
        """Step along a closed loop inside the admissible region."""
        angle = np.arctan2((self.stretch - 0.95) / 0.28, (self.weight - 0.5) / 0.2) + 0.12
        weight, stretch = 0.5 + 0.2 * np.cos(angle), 0.95 + 0.28 * np.sin(angle)
        return {"weight": round(float(weight), 3), "stretch": round(float(stretch), 3)}

    @override
    def compute(self) -> MultivariateMixture:
        return mixtures.along_fiber(_REFERENCE, self.weight, self.stretch)

    @override
    def draw(self, picture: Picture, result: MultivariateMixture) -> None:
        self._draw_mixture(picture, result)
        panel = picture.panel((395, 40, 190, 305), _WEIGHTS, _STRETCHES, title="The fiber")
        panel.polygons(_compute_admissible_region(), "model", 0.18, "model")
        panel.text(0.5, 1.12, "distributions", "model", size=12)
        panel.dots(0.5, 1, "muted", 5, hollow=True)
        panel.x_axis("weight α₁", {0.2: "0.2", 0.5: "0.5", 0.8: "0.8"})
        panel.y_axis("separation of the means")
        color = "fit" if result.is_admissible else "warning"
        panel.handle(
            "mixture", self.weight, self.stretch, color, lambda x, y: {"weight": x, "stretch": y}
        )

        orders, reference = _compute_reference_moments()
        current, is_low_order = np.array(list(result.moments(4).values())), orders < 4
        change = current - reference
        low_order_panel = _draw_bar_panel(
            picture, 40, current[is_low_order], (-0.4, 2.4), "The 19 moments up to order 3", "model"
        )
        ticks = [[(x - 0.45, y), (x + 0.45, y)] for x, y in enumerate(reference[is_low_order])]
        low_order_panel.lines(ticks, "ink", 1.5)
        _draw_bar_panel(
            picture, 220, change[~is_low_order], (-2, 2), "Change in the 15 of order 4", "accent"
        )
        picture.readouts = {
            "largest change up to order 3": format_fixed(np.abs(change[is_low_order]).max(), 9),
            "largest change at order 4": format_fixed(np.abs(change[~is_low_order]).max()),
        }
        picture.caption = (
            "The ellipsoids lie one standard deviation from each mean. Ticks and changes refer "
            "to the mixture at the grey ring."
            if result.is_admissible
            else "Here a covariance has a negative eigenvalue, drawn flat. The moment equations "
            "still hold, but this is no distribution."
        )

    def _draw_mixture(self, picture: Picture, result: MultivariateMixture) -> None:
        scene = picture.scene((5, 40, 325, 340), eye=(3.2, -4.6, 1.9), title="The two components")
        vertices, triangles = _triangulate_sphere()
        scene.segments("axes", 1.25 * np.stack([-np.eye(3), np.eye(3)], axis=1), "muted", 0.008)
        for axis, name in zip(np.eye(3), ("x₁", "x₂", "x₃"), strict=True):
            scene.tag(name, 1.35 * axis, name, "muted")
        for index, color in enumerate(("sky", "data")):
            values, vectors = np.linalg.eigh(result.covariances[index])
            root = vectors * np.sqrt(values.clip(1e-4, 9)) @ vectors.T
            surface = _SCENE_SCALE * (result.means[index] + vertices @ root)
            scene.surface(f"component {index + 1}", surface, triangles, color, 0.55)
        scene.balls("means", _SCENE_SCALE * result.means, "ink", 0.035)
