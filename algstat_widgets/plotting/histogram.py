"""A sample as a histogram on the density scale."""

from dataclasses import dataclass

import numpy as np

from ..core.types import Array
from ..mixtures import Sample
from ..view.drawing.panel import Limits, Panel

_MAX_BINS = 60


@dataclass(frozen=True)
class Histogram:
    """Bins of equal `width`, with their `centres` and probability `density`."""

    centres: Array
    density: Array
    width: float

    @classmethod
    def from_sample(
        cls, sample: Sample, span: Limits | None = None, bin_count: int = 0
    ) -> Histogram:
        """Bin `sample`. Bins align with evenly spaced values, so rounding makes no false peaks."""
        values = sample.values
        bin_count = bin_count or int(np.clip(np.sqrt(sample.size), 20, _MAX_BINS))
        if span is None:
            span = float(values.min()), float(values.max())
            step = np.diff(np.unique(values[:2000])).min(initial=span[1] - span[0])
            steps = round((span[1] - span[0]) / step) + 1
            if steps < 10 * bin_count:
                steps_per_bin = -(-steps // (_MAX_BINS if sample.counts is not None else bin_count))
                bin_count = -(-steps // steps_per_bin)
                span = span[0] - step / 2, span[0] - step / 2 + bin_count * steps_per_bin * step
        counts, edges = np.histogram(values, bin_count, span, weights=sample.counts)
        width = float(edges[1] - edges[0])
        return cls(edges[:-1] + width / 2, counts / (sample.size * width), width)

    def draw(self, panel: Panel) -> None:
        """Draw the bins as bars in `panel`."""
        panel.bars(self.centres, self.density, 0.92 * self.width, "data", 0.4)
