"""The Monte Carlo exact test, compared with the χ² approximation."""

from typing import Any, override

import numpy as np

from ... import datasets, tables
from ...core.formatting import format_number, format_probability
from ...core.types import Array
from ...plotting.charts import draw_sample_histogram
from ...sampling import TestResult
from ...sampling.running import RunningTest
from ...tables.fibers.traces import create_running_test
from ...tables.loglinear.fit import compute_chi_squared_density
from ...view import Choice, Data, Explorer, Integer, Picture, remembered
from ..verdicts import format_verdict, is_undecided
from .editors import as_two_way_table

MAX_DRAWS = 20_000


class ExactTest(Explorer):
    """Random tables with the margins of the data, and the histogram of their statistic.

    Play draws more tables. `result` is a `TestResult`.

    Attributes
    ----------
    draws : int
        The number of random tables, at most 20,000.
    law : str
        "hypergeometric", or "uniform" to demonstrate a common mistake.
    statistic : str
        "pearson" or "likelihood-ratio".
    data : TableLike
        A two-way table of up to 15×15; by default the birthdays.
    seed : int
        The random seed.
    """

    draws = Integer(300, 1, MAX_DRAWS, "random tables", log=True)
    law = Choice({"hypergeometric": "hypergeometric", "uniform": "uniform (a mistake)"}, "law")
    statistic = Choice(
        {"pearson": "Pearson’s X²", "likelihood-ratio": "likelihood ratio G²"}, "statistic"
    )
    data = Data(datasets.birthdays, as_two_way_table)
    seed = Integer(0, 0, 10**9)

    presets = {
        "Birthdays, from the first draw": {"draws": 1},
        "Birthdays: χ² fails for G²": {"draws": MAX_DRAWS, "statistic": "likelihood-ratio"},
        "Hair and eye colour": {"data": datasets.hair_eye(), "draws": 5000},
        "The same, sampled uniformly": {
            "data": datasets.hair_eye(),
            "draws": 5000,
            "law": "uniform",
        },
    }
    seconds_per_step = 0.08

    @override
    def advance(self) -> dict[str, Any] | None:
        next_draws = min(self.draws + 1 + self.draws // 15, MAX_DRAWS)
        return {"draws": next_draws} if next_draws > self.draws else None

    @remembered("data", "statistic", "law", "seed", stages=(100, 2000, MAX_DRAWS))
    def _sample_fiber(self, draws: int) -> RunningTest:
        fit = tables.LogLinearModel(self.data).fit(self.data)
        return create_running_test(fit, self.statistic, self.law, draws, self.seed)

    @override
    def compute(self) -> TestResult:
        return self._sample_fiber().compute_result(self.draws)

    @override
    def draw(self, picture: Picture, result: TestResult) -> None:
        running_test, df = self._sample_fiber(), result.df or 0
        assert result.null is not None
        draws = len(result.null)
        self._draw_table(picture, 40, "The data", self.data.counts, "data")
        self._draw_table(picture, 228, f"Table {draws:,}", running_test.samples[draws - 1], "model")
        spread = 4 * np.sqrt(2 * df) + 1
        low, high = (
            min(running_test.values.min(), df - spread),
            max(running_test.values.max(), df + spread),
        )
        limits = max(low, 0), min(max(high, 1.05 * running_test.observed), 6 * high)
        x = np.linspace(*limits, 200)[1:]
        curve = compute_chi_squared_density(df, x)
        panel = draw_sample_histogram(
            picture,
            (320, 40, 620, 305),
            result.null,
            result.statistic,
            limits,
            np.median(np.sort(curve)[-9:]),
        )
        panel.line(x, curve, "ink", 2)
        panel.legend(
            (f"χ² with df = {df}", "ink", "line"),
            ("at least as large as the data’s", "warning", "patch"),
            at=(400, -18),
        )
        panel.x_axis(result.statistic_name)
        panel.y_axis("density")
        pvalue, stderr = format_probability(result.pvalue, 3), format_number(result.stderr, 1)
        picture.readouts = {
            "the data’s statistic": format_number(result.statistic, 5),
            "tables with one as large": f"{result.null.extreme.sum():,} of {draws:,}",
            "sampled p-value": f"{pvalue} ± {stderr}",
            "asymptotic p-value": format_probability(result.asymptotic_pvalue or 0, 3),
        }
        if self.law == "uniform":
            picture.caption = (
                "Uniform tables are wilder than independent ones, so this p-value means nothing."
            )
            return
        verdict = (
            "These draws are too few to decide at the 5% level."
            if is_undecided(result)
            else format_verdict(result.pvalue, "independence")
        )
        picture.caption = f"{verdict} The random tables have the data’s margins."

    def _draw_table(
        self, picture: Picture, top: float, title: str, counts: Array, color: str
    ) -> None:
        rows, columns = counts.shape
        cell_size = min(200 / columns, 150 / rows)
        box = 130 - cell_size * columns / 2, top, cell_size * columns, cell_size * rows
        panel = picture.panel(box, (-0.5, columns - 0.5), (rows - 0.5, -0.5), title=title)
        panel.rectangles(-0.5, -0.5, columns - 0.5, rows - 0.5, None, outline="faint")
        largest = max(self.data.counts.max(), 4)
        radii = np.round(np.sqrt(np.minimum(counts / largest, 1.5)) * cell_size * 0.46, 1)
        for radius in np.unique(radii[counts > 0]):
            row, column = np.nonzero((radii == radius) & (counts > 0))
            panel.dots(column, row, color, radius)
