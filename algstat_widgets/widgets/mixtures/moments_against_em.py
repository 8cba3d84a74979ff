"""The moment fit and the EM fit of real data, for growing subsamples."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple, override

import numpy as np

from ... import datasets, mixtures
from ...core.formatting import format_fixed, truncate_text
from ...core.types import Array
from ...core.validation import as_choice, as_counts
from ...data.bins import SampleLike
from ...mixtures import EMFit, Mixture, Sample
from ...plotting.histogram import Histogram
from ...view import Data, Explorer, Integer, Panel, Picture, remembered
from ...view.data_parameter import SourcedData
from ..columns import require_column_limit

_MAX_OBSERVATIONS = 5000
_PERCENTS = range(4, 101, 2)
_BUNDLED = {
    "crabs": "Pearson’s crabs",
    "waiting": "Old Faithful: waits",
    "eruptions": "Old Faithful: eruptions",
}


@cache
def _load_bundled(name: str) -> Sample:
    return mixtures.as_sample(
        datasets.crabs() if name == "crabs" else datasets.old_faithful()[name]
    )


def _find_bundled_name(sample: Sample) -> str | None:
    return next((name for name in _BUNDLED if sample is _load_bundled(name)), None)


class _SampleParameter(Data[Sample]):
    """A user's own values, or a bundled sample, which is chosen by name or from a menu."""

    def __init__(self) -> None:
        super().__init__(lambda: _load_bundled("crabs"), self._validate_sample, "data")

    @override
    def wrap_value(self, value: Any) -> SourcedData[Sample]:
        is_bundled = isinstance(value, str) and value in _BUNDLED
        return super().wrap_value(_load_bundled(value) if is_bundled else value)

    @override
    def code(self, value: Sample) -> str:
        name = _find_bundled_name(value)
        return repr(name) if name else super().code(value)

    @override
    def from_control(self, explorer: Explorer, entered: Any) -> str:
        as_choice(entered, "data set", _BUNDLED)
        return entered

    @staticmethod
    def _validate_sample(value: Sample | SampleLike) -> Sample:
        sample = mixtures.as_sample(require_column_limit(value, 1))
        if not 25 <= sample.size <= _MAX_OBSERVATIONS:
            raise ValueError(
                f"This explorer takes 25 to {_MAX_OBSERVATIONS:,} observations, not "
                f"{sample.size:,.0f}. The functions in aw.mixtures take any number."
            )
        return sample

    @override
    def control(self, explorer: Explorer) -> dict[str, Any] | None:
        name = _find_bundled_name(self.get(explorer))
        options = [list(option) for option in _BUNDLED.items()]
        return {"kind": "choice", "options": options, "value": name} if name else None


class Fits(NamedTuple):
    """Both fits to a subsample. A fit is None if its method fails."""

    sample: Sample
    moments: Mixture | None
    em: EMFit | None

    @property
    def mixtures(self) -> list[Mixture | None]:
        """The moment fit and the EM fit."""
        return [self.moments, self.em.best if self.em else None]


class _SubsampleFits:
    """One random permutation of a sample, and the cached fits to its prefixes."""

    def __init__(self, data: Sample, seed: int) -> None:
        repeats = 1 if data.counts is None else as_counts(data.counts)
        self.sample, self.histogram = data, Histogram.from_sample(data)
        self._shuffled_values = np.random.default_rng(seed).permutation(
            np.repeat(data.values, repeats)
        )
        self._fits: dict[int, Fits] = {}

    def fit_subsample(self, percent: int) -> Fits:
        if percent not in self._fits:
            subsample = self._shuffled_values[: len(self._shuffled_values) * percent // 100]
            sample, moments, em = Sample(*np.unique(subsample, return_counts=True)), None, None
            with suppress(ValueError):
                moments = mixtures.fit_moments(sample).best
            with suppress(ValueError):
                em = mixtures.fit_em(sample, tolerance=1e-6, max_iterations=5000)
            self._fits[percent] = Fits(sample, moments, em)
        return self._fits[percent]

    def compute_history(self, has_time: Callable[[], bool]) -> tuple[Array, Array]:
        """Return the sizes, and by size and method the first weight and both means, or NaN."""
        path = [
            self.fit_subsample(percent)
            for percent in _PERCENTS
            if percent in self._fits or has_time()
        ]
        rows = [
            [
                [fit.weights[0], *fit.means] if fit and len(fit.means) == 2 else [np.nan] * 3
                for fit in fits.mixtures
            ]
            for fits in path
        ]
        return np.array([fits.sample.size for fits in path]), np.reshape(rows, (-1, 2, 3))


class MomentsAgainstEM(Explorer):
    """Two Gaussians fitted by moments and by EM, as the observations arrive one by one.

    Attributes
    ----------
    data : str, Sample or array_like
        "crabs", "waiting", "eruptions", or 25 to 5,000 values.
    percent : int
        The percentage of the observations that is fitted.
    seed : int
        The seed of the permutation that orders the observations.
    """

    height = 420

    data = _SampleParameter()
    percent = Integer(80, 4, 100, "% seen")
    seed = Integer(1, 0, 20, "order of arrival")

    presets = {
        "All 1,000 crabs": {"percent": 100},
        "A hundred crabs": {"percent": 10},
        "Waits at Old Faithful": {"data": "waiting", "percent": 100},
        "Eruptions of Old Faithful": {"data": "eruptions", "percent": 100},
    }
    file_defaults = {"percent": 100}
    seconds_per_step = 0.15

    @override
    def advance(self) -> dict[str, Any]:
        return {"percent": min(self.percent + 2, 100) if self.percent < 100 else 4}

    @remembered("data", "seed")
    def _get_subsample_fits(self) -> _SubsampleFits:
        return _SubsampleFits(self.data, self.seed)

    @override
    def compute(self) -> Fits:
        return self._get_subsample_fits().fit_subsample(self.percent)

    @override
    def draw(self, picture: Picture, result: Fits) -> None:
        histogram, size = self._get_subsample_fits().histogram, result.sample.size
        span = (
            histogram.centres[0] - histogram.width / 2,
            histogram.centres[-1] + histogram.width / 2,
        )
        top, title = 1.5 * histogram.density.max(), f"The first {size:,.0f} observations"
        panel = picture.panel((65, 40, 420, 325), span, (0, top), title=title, clip=True)
        Histogram.from_sample(result.sample, span, len(histogram.centres)).draw(panel)
        x = np.linspace(*span, 140)
        for fit, color in zip(result.mixtures, ("accent", "fit"), strict=True):
            if fit:
                panel.lines(
                    [np.c_[x, part] for part in fit.compute_component_densities(x).T],
                    color,
                    1.2,
                    dashed=True,
                )
                panel.line(x, fit.pdf(x), color, 3)
        panel.legend(("moments", "accent", "line"), ("EM", "fit", "line"), at=(14, 8))
        panel.x_axis(truncate_text(self._get_subsample_fits().sample.name, 50))
        panel.y_axis("density")

        sizes, history = self._get_subsample_fits().compute_history(self.has_time)
        total_size = self._get_subsample_fits().sample.size
        size_limits = 0, 1.02 * total_size
        means = picture.panel(
            (570, 40, 375, 185), size_limits, span, title="The estimates as the sample grows"
        )
        weight = picture.panel((570, 250, 375, 115), size_limits, (0, 1))
        self._draw_history(means, sizes, history[..., 1:], "means", size)
        self._draw_history(weight, sizes, history[..., :1], "weight α₁", size)
        means.x_axis(ticks={})
        weight.x_axis("observations")
        failed_sizes = sizes[np.isnan(history[:, 0, 0])]
        weight.lines([[(n, 0), (n, 0.08)] for n in failed_sizes], "warning", 2.5)
        if len(failed_sizes):
            weight.text(
                size_limits[1],
                1,
                "ticks: no admissible solution",
                "warning",
                size=12,
                anchor="right",
            )
        weight.handle("seen", size, 0, "data", lambda x, _: {"percent": 100 * x / total_size})
        self._set_readouts(picture, result)

    def _draw_history(
        self, panel: Panel, sizes: Array, values: Array, label: str, size: float
    ) -> None:
        low, high = panel.y
        panel.line(size, [low, low + 0.9 * (high - low)], "data", 2, opacity=0.6)
        for moments, em in np.clip(values, *panel.y).T:
            runs = np.split(np.c_[sizes, em], np.flatnonzero(np.isnan(em)))
            pieces = [run[~np.isnan(run[:, 1])] for run in runs]
            panel.lines([piece for piece in pieces if len(piece)], "fit", 2.5)
            panel.dots(sizes[~np.isnan(moments)], moments[~np.isnan(moments)], "accent", 3.2)
        panel.y_axis(label)

    def _set_readouts(self, picture: Picture, result: Fits) -> None:
        sample, em = result.sample, result.em
        for name, fit in zip(("moments", "EM"), result.mixtures, strict=True):
            picture.readouts[f"{name}: weights; means"] = (
                "; ".join(fit.format_columns(3)[:2]) if fit else "–"
            )
        gain = "–"
        if em and result.moments:
            gain = format_fixed(em.log_likelihood - result.moments.log_likelihood(sample), 2)
        picture.readouts["EM’s gain in log-likelihood"] = gain
        picture.readouts["iterations"] = f"{em.iterations:,}" if em else "–"
        if em is None:
            picture.caption = "EM collapsed: one component shrank onto a single value."
        else:
            picture.caption = " ".join(em.notes) or (
                "EM starts at the moment solution and climbs to a local maximum of the likelihood."
            )
