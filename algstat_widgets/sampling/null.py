"""The distribution of a statistic under the model, and its tails."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from ..core.types import Array

# Statistics that are equal in exact arithmetic differ in their last digits, and such ties can
# make up half of a p-value. An absolute tolerance would swallow tiny probabilities instead.
TIE_TOLERANCE = 1e-9


def compare_to_observed(values: Array, observed: float) -> Array:
    """Return 1 for each value above `observed`, 0 for a tie and −1 for a value below it."""
    tolerance = TIE_TOLERANCE * max(abs(observed), 1.0)
    return (values > observed + tolerance).view(np.int8) - (values < observed - tolerance).view(
        np.int8
    )


@dataclass(frozen=True, eq=False)
class NullDistribution:
    """The distribution of a test statistic under the null hypothesis.

    Attributes
    ----------
    values : ndarray
        The enumerated or sampled values of the statistic.
    probabilities : ndarray
        The probability of each value.
    extreme : ndarray
        A boolean mask of the values that count towards the p-value.
    """

    values: Array
    probabilities: Array
    extreme: Array

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self.values, dtype)

    def __len__(self) -> int:
        return len(self.values)

    def mean(self, **_: object) -> float:
        """Compute the mean of the distribution.

        Returns
        -------
        float
        """
        return float(np.average(self.values, weights=self.probabilities))

    def std(self, **_: object) -> float:
        """Compute the standard deviation of the distribution.

        Returns
        -------
        float
        """
        squares = (self.values - self.mean()) ** 2
        return float(np.sqrt(np.average(squares, weights=self.probabilities)))
