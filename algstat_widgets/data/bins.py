"""Binned measurements."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, override

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..core.errors import TooLarge
from ..core.formatting import format_number
from ..core.report import Report, Summary
from ..core.types import Array
from .provenance import Provenance, format_input_notes

if TYPE_CHECKING:
    import pandas as pd

type SampleLike = ArrayLike | pd.Series | pd.DataFrame | Mapping[str, ArrayLike] | Bins

MAX_REPEATED_VALUES = 10**8


def repeat_rows(values: Array, counts: Array) -> Array:
    """Repeat each row of `values` by its entry in `counts`, within the size limit."""
    if (size := counts.sum() * values[0].size) > MAX_REPEATED_VALUES:
        raise TooLarge(f"The counts make {size:,.0f} values; the limit is {MAX_REPEATED_VALUES:,}.")
    return values.repeat(counts.astype(int), axis=0)


@dataclass(frozen=True, repr=False, eq=False)
class Bins(Report):
    """Binned measurements. `np.asarray` expands them to one value for each observation.

    Attributes
    ----------
    values : ndarray
        The midpoints of the bins.
    counts : ndarray
        The number of observations in each bin.
    name : str
        The name of the variable.
    notes : tuple of str
        What was dropped from the input.
    """

    values: Array
    counts: Array
    name: str
    notes: tuple[str, ...] = ()

    @property
    def provenance(self) -> Provenance:
        """The size of the sample, and what was dropped from the input."""
        size = f"{format_number(self.counts.sum())} observations in {len(self.values)} bins"
        return Provenance(f"{self.name}: {size}", self.notes)

    def mean(self) -> float:
        """Compute the mean of the observations.

        Returns
        -------
        float
            The mean of `values`, weighted by `counts`.
        """
        return float(np.average(self.values, weights=self.counts))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.asarray(repeat_rows(self.values, self.counts), dtype)

    @override
    def summary(self) -> Summary:
        rows = [("mean", format_number(self.mean()))]
        return Summary(self.provenance.description, rows, notes=format_input_notes(self))
