"""Drag handles for the components of a mixture."""

from functools import partial

import numpy as np

from ...mixtures import Mixture
from ...view import Panel


def add_peak_handles(panel: Panel, mixture: Mixture) -> None:
    """Add a handle on each peak i, which sets the parameters `mean{i}` and `deviation{i}`."""

    def move_peak(label: int, area: float, x: float, y: float) -> dict[str, float]:
        # The height of a peak is inversely proportional to its standard deviation.
        return {f"mean{label}": x, f"deviation{label}": area / max(y, 1e-3)}

    peaks = np.diag(mixture.compute_component_densities(mixture.means))
    for index, (mean, peak) in enumerate(zip(mixture.means, peaks, strict=True)):
        area = peak * np.sqrt(mixture.variances[index])
        panel.handle(f"peak{index + 1}", mean, peak, "model", partial(move_peak, index + 1, area))
