"""A log-linear model fitted to a table."""

import itertools
import math
from dataclasses import dataclass
from typing import Protocol, override

import numpy as np

from ...core.formatting import format_count, format_list, format_number, format_probability
from ...core.report import Report, Summary
from ...core.types import Array
from ...core.validation import as_number
from ...data.provenance import format_input_notes
from ..table import Table


class CellModel(Protocol):
    """The part of a `LogLinearModel` that its fit reads."""

    shape: tuple[int, ...]
    possible: Array

    @property
    def df(self) -> int:
        """The codimension of the model."""


def compute_chi_squared_tail(df: int, statistic: float) -> float:
    """Compute the upper tail of the χ² distribution, which is 1 if `df` is 0."""
    from scipy.special import chdtrc

    return float(chdtrc(df, statistic)) if df else 1.0


def compute_chi_squared_density(df: int, x: Array) -> Array:
    """Compute the χ² density at positive `x`, or 0 if `df` is 0."""
    half = max(df, 1) / 2
    return bool(df) * np.exp((half - 1) * np.log(x / 2) - x / 2 - math.lgamma(half)) / 2


@dataclass(frozen=True, repr=False, eq=False)
class LogLinearFit[Model: CellModel](Report):
    """The MLE of a log-linear model or, on the boundary, the extended MLE.

    Attributes
    ----------
    model : LogLinearModel
        The fitted model.
    observed : Table
        The data.
    expected : Table
        The expected counts.
    df : int
        The degrees of freedom, which on the boundary are fewer than the model's.
    """

    model: Model
    observed: Table
    expected: Table
    df: int

    @property
    def vanishing(self) -> Array:
        """A mask of the cells whose expected count is 0, other than structural zeros."""
        return (self.expected.counts == 0) & self.model.possible.reshape(self.model.shape)

    @property
    def on_boundary(self) -> bool:
        """Whether the likelihood has no maximum at finite parameters."""
        return bool(self.vanishing.any())

    @property
    def residuals(self) -> Table:
        """The Pearson residuals (observed − expected) / √expected, whose squares sum to X²."""
        expected = self.expected.counts
        scale = np.sqrt(np.where(expected > 0, expected, 1))
        return self.observed.with_values((self.observed.counts - expected) / scale)

    @property
    def pearson(self) -> float:
        """Pearson's X²."""
        return float((self.residuals.counts**2).sum())

    @property
    def likelihood_ratio(self) -> float:
        """The likelihood ratio statistic G²."""
        from scipy.special import kl_div

        return max(2 * float(kl_div(self.observed.counts, self.expected.counts).sum()), 0)

    def asymptotic_pvalue(self, statistic: float) -> float:
        """Compute the p-value from the χ² distribution with `df` degrees of freedom.

        Parameters
        ----------
        statistic : float
            The value of X² or G².

        Returns
        -------
        float
        """
        return compute_chi_squared_tail(self.df, as_number(statistic, "statistic", 0))

    @property
    def notes(self) -> tuple[str, ...]:
        """Remarks on the input, on empty levels and on a boundary MLE."""
        data, unexplained = self.observed, self.vanishing
        notes = [*format_input_notes(data)]
        for axis, (name, levels) in enumerate(zip(data.names, data.levels, strict=True)):
            is_empty = self.expected.margin(axis).counts == 0
            if is_empty.any():
                empty_levels = format_list(itertools.compress(levels, is_empty))
                notes.append(f"Left out because they are empty: {name} = {empty_levels}.")
                np.moveaxis(unexplained, axis, 0)[is_empty] = False
        if count := int(unexplained.sum()):
            notes.append(
                f"The MLE lies on the boundary: the statistics force {format_count(count, 'cell')} "
                f"to 0, among them {data.format_cell(np.argwhere(unexplained)[0])}. "
                "This is the extended MLE, "
                f"with df = {self.df} in place of {self.model.df}."
            )
        return tuple(notes)

    @override
    def summary(self) -> Summary:
        statistics = {"Pearson's X²": self.pearson, "likelihood ratio G²": self.likelihood_ratio}
        rows = []
        for name, value in statistics.items():
            pvalue = format_probability(self.asymptotic_pvalue(value))
            rows.append((name, format_number(round(value, 9), 6), str(self.df), pvalue))
        header = "", "", "df", "asymptotic p-value"
        return Summary(f"Fit of {self.model}", rows, header, self.notes)
