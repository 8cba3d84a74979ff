"""Univariate samples, and their moments."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, override

import numpy as np
from numpy.typing import ArrayLike

from ..core.formatting import format_count, format_number
from ..core.report import Report, Summary
from ..core.types import Array
from ..core.validation import MAX_TOTAL, as_finite, as_integer, as_weights, make_read_only
from ..data.bins import Bins
from ..data.provenance import Provenance, format_input_notes, get_input_notes
from .moments import MAX_MAGNITUDE, MAX_ORDER, shift_moments

_BLOCK_SIZE = 2**13  # values at a time, so that the powers stay in the processor's cache


def as_frequencies(counts: ArrayLike, length: int) -> Array:
    """Validate `length` nonnegative frequencies. Integers keep their dtype."""
    weights = as_weights(counts, "Counts")
    if weights.shape != (length,):
        raise ValueError(
            f"counts must have one entry per value: expected shape ({length},), "
            f"got {weights.shape}."
        )
    if not weights.any():
        raise ValueError("The sample is empty: all counts are zero.")
    if weights.max() > MAX_TOTAL:
        raise ValueError(f"A count is beyond the limit of {MAX_TOTAL:.0e}.")
    return make_read_only(
        np.array(counts) if np.asarray(counts).dtype.kind in "iu" else weights.copy()
    )


@dataclass(frozen=True, repr=False, eq=False)
class Sample(Report):
    """A univariate sample, with a count for each value if it is binned.

    Attributes
    ----------
    values : ndarray
        The observations, or the midpoints of the bins.
    counts : ndarray or None
        The frequency of each value, or None if each occurs once.
    name : str
        The name of the variable.
    notes : tuple of str
        What was dropped from the input.
    """

    values: Array
    counts: Array | None = None
    name: str = "value"
    notes: tuple[str, ...] = ()  # what was dropped from the input

    def __post_init__(self) -> None:
        values, counts = self.values, self.counts
        is_float_array = type(values) is np.ndarray and values.dtype == float and counts is None
        values = np.asarray(values) if is_float_array else as_finite(values, "The values")
        values = values[:, 0] if values.shape[1:] == (1,) else values
        if values.ndim != 1:
            raise ValueError(f"Expected one column of values, got shape {values.shape}.")
        if not len(values):
            raise ValueError("The sample is empty.")
        object.__setattr__(self, "values", make_read_only(values.view()))
        if counts is not None:
            object.__setattr__(self, "counts", as_frequencies(counts, len(values)))
        low, _, high = self.min_mean_max
        if not max(-low, high) <= MAX_MAGNITUDE:
            as_finite(values, "The values")  # reports the index; valid data skip this pass
            raise ValueError(f"A value is beyond the limit of {MAX_MAGNITUDE:.0e}; rescale.")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sample) and all(
            np.array_equal(getattr(self, name), getattr(other, name))
            for name in ("values", "counts", "name")
        )

    @property
    def provenance(self) -> Provenance:
        """The size of the sample, and what was dropped from the input."""
        bins = "" if self.counts is None else f" in {len(self.values)} bins"
        return Provenance(f"{self.name}: {format_number(self.size)} observations{bins}", self.notes)

    @cached_property
    def size(self) -> float:
        """The number of observations."""
        return len(self.values) if self.counts is None else float(self.counts.sum(dtype=float))

    def iterate_blocks(self) -> Iterator[tuple[Array, Array | None]]:
        """Iterate over the sample in blocks that fit in the processor's cache.

        Yields
        ------
        values : ndarray
            The values of a block that have a positive count.
        counts : ndarray or None
            Their counts, if the sample has any.
        """
        for start in range(0, len(self.values), _BLOCK_SIZE):
            values = np.asarray(self.values[start : start + _BLOCK_SIZE], float)
            if self.counts is None:
                yield values, None
            elif (counts := np.asarray(self.counts[start : start + _BLOCK_SIZE], float)).any():
                yield values[counts > 0], counts[counts > 0]

    @cached_property
    def min_mean_max(self) -> tuple[float, float, float]:
        """The minimum, the mean and the maximum, from one pass over the data."""
        unit_weight = 1 / self.size
        uniform_weights = np.full(min(len(self.values), _BLOCK_SIZE), 1 / self.size)
        with np.errstate(invalid="ignore", over="ignore"):
            lows, means, highs = np.transpose(
                [
                    (
                        x.min(),
                        x @ (uniform_weights[: len(x)] if counts is None else counts * unit_weight),
                        x.max(),
                    )
                    for x, counts in self.iterate_blocks()
                ]
            )
            return float(lows.min()), float(means.sum()), float(highs.max())

    def compute_standard_moments(self, order: int) -> tuple[float, float, Array]:
        """Compute the standardized moments.

        Parameters
        ----------
        order : int
            The highest order, at least 2.

        Returns
        -------
        mean, std : float
            The mean and the standard deviation.
        moments : ndarray
            m₁ … m_order of the standardized values.
        """
        (low, mean, high), order = self.min_mean_max, as_integer(order, "order", 2, MAX_ORDER)
        unit = max(high - mean, mean - low)  # against overflow
        if not unit > 1 / MAX_MAGNITUDE:
            raise ValueError(f"The values deviate from their mean by only {unit:.3g}; rescale.")
        sums = np.zeros(order)
        powers = np.ones(((order + 3) // 2, min(len(self.values), _BLOCK_SIZE)))
        for values, counts in self.iterate_blocks():
            rows = powers[:, : len(values)]
            np.multiply(values - mean, 1 / unit, out=rows[1])
            for n in range(2, len(rows)):
                np.multiply(rows[n - 1], rows[1], out=rows[n])
            weighted = rows if counts is None else rows * counts
            sums += [weighted[n // 2] @ rows[n - n // 2] for n in range(1, order + 1)]
        residue = sums[0] / self.size  # what rounding left of the mean
        central = np.array(shift_moments((sums / self.size).tolist(), -residue))
        spread = math.sqrt(central[1])
        return mean + residue * unit, spread * unit, central / spread ** np.arange(1, order + 1)

    def add_observations(self, value: float, count: float) -> Sample:
        """Return a copy with additional observations of one value.

        Parameters
        ----------
        value : float
            The value to add.
        count : float
            Its frequency.

        Returns
        -------
        Sample
            The extended sample.
        """
        counts = np.ones(len(self.values)) if self.counts is None else self.counts
        values, counts = np.append(self.values, value), np.append(counts, count)
        return Sample(values, counts, self.name, self.notes)

    def code(self, longest: int) -> str | None:
        """Return a Python expression that recreates the sample.

        Parameters
        ----------
        longest : int
            The maximum number of values to write out.

        Returns
        -------
        str or None
            The expression, or None if there are more.
        """
        if len(self.values) > longest:
            return None
        counts = None if self.counts is None else self.counts.tolist()
        return f"aw.mixtures.Sample({self.values.tolist()}, {counts}, {self.name!r})"

    @override
    def summary(self) -> Summary:
        mean, deviation, moments = as_sample(self).compute_standard_moments(4)
        rows = {
            "mean": mean,
            "standard deviation": deviation,
            "skewness": moments[2],
            "excess kurtosis": moments[3] - 3,
        }
        cells = [(name, format_number(value)) for name, value in rows.items()]
        return Summary(self.provenance.description, cells, notes=format_input_notes(self))


def _is_frequency_table(data: Any) -> bool:
    """Return whether `data` is a dict, or a Series as from `value_counts` or `groupby.size`."""
    if not hasattr(data, "iloc") or data.ndim != 1:
        return isinstance(data, Mapping)
    if data.name is None and data.index.name is not None and data.dtype.kind in "iu":
        return True
    is_labelled = data.index.name is not None or list(data.index[:9]) != [*range(len(data))][:9]
    return data.name in ("count", "proportion") and is_labelled


def as_sample(values: Any, counts: ArrayLike | None = None) -> Sample:
    """Convert measurements to a `Sample`, dropping masked values.

    Parameters
    ----------
    values : array_like, Series, Bins or Sample
        The observations, in one column.
    counts : array_like, optional
        The frequency of each value, for binned data.

    Returns
    -------
    Sample
        The validated sample.

    Raises
    ------
    ValueError
        If the values are empty, constant or not finite.
    """
    data: Any = values  # duck-typed below, which avoids importing pandas
    frequencies: Any = counts
    notes = get_input_notes(data)
    if isinstance(data, Bins):
        data = Sample(data.values, data.counts, data.name, notes)
    elif isinstance(data, np.ndarray) and np.ma.is_masked(data) and data.size == len(data):
        is_kept = ~np.ma.getmaskarray(data).ravel()
        notes = (f"left out as masked: {format_count(int((~is_kept).sum()), 'value')}",)
        if frequencies is not None:
            frequencies = as_frequencies(frequencies, len(data))[is_kept]
        data = np.ma.compressed(data)
    elif hasattr(data, "iloc") and hasattr(frequencies, "iloc") and len(data) == len(frequencies):
        if not data.index.equals(frequencies.index) and set(data.index) == set(frequencies.index):
            frequencies = frequencies.loc[data.index]  # the labels pair them, not the positions
    elif frequencies is None and _is_frequency_table(data):
        raise ValueError(
            "These look like counts, labelled by value. Pass the values and the counts "
            "separately, as (data.index, data.values), or data.to_numpy() if each is an "
            "observation."
        )
    if not isinstance(data, Sample):
        sample = Sample(data, frequencies, str(getattr(data, "name", None) or "value"), notes)
    else:
        sample = data if frequencies is None else Sample(data.values, frequencies, data.name, notes)
    low, _, high = sample.min_mean_max
    if low == high:
        raise ValueError(f"The data are constant: every value is {low:g}.")
    return sample
