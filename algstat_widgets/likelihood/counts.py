"""Tables of counts, and their log-likelihood."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.types import Array
from ..core.validation import MAX_TOTAL, as_finite, as_weights
from ..data.table import Table

type CountsLike = ArrayLike | Table


def _order_by_labels(values: Any, parameter_name: str) -> Any:
    """Return the counts in the order of their labels, where these are integers."""
    if isinstance(values, Table):
        counts = values.counts
        for axis, levels in enumerate(values.levels):
            if all(str(level).isdecimal() for level in levels):
                counts = counts.take(np.argsort([int(str(level)) for level in levels]), axis)
        return counts
    if hasattr(values, "iloc") and values.ndim == 1 and not values.index.is_monotonic_increasing:
        if all(dtype.kind in "iufb" for dtype in values.index.to_frame().dtypes):
            return values.sort_index()
        if values.name in ("count", "proportion") and values.is_monotonic_decreasing:
            raise ValueError(
                f"{parameter_name} are sorted by size, as value_counts returns them. Put them in "
                "the order of the model's cells, and pass them as a list."
            )
    return getattr(values, "counts", values)


def as_nonnegative_array(values: CountsLike, parameter_name: str) -> Array:
    """Validate counts or proportions, which need not be integers, and return an array."""
    array = as_weights(_order_by_labels(values, parameter_name), parameter_name)
    if array.max(initial=0) > MAX_TOTAL:
        raise ValueError(
            f"{parameter_name} exceed the limit of {MAX_TOTAL:.0e}: got {array.max():g}."
        )
    return array


def log_likelihood(distributions: ArrayLike, counts: CountsLike) -> Array:
    """Compute the multinomial log-likelihood Σ uᵢ log pᵢ, without the multinomial coefficient.

    Parameters
    ----------
    distributions : array_like
        The probabilities p along the last axis. Values below 10⁻³⁰⁰ are raised to it.
    counts : array_like or Table
        The one-dimensional counts u.

    Returns
    -------
    ndarray
        One log-likelihood for each distribution.
    """
    p, u = as_finite(distributions, "Probabilities"), as_nonnegative_array(counts, "Counts")
    if u.ndim != 1 or p.shape[-1:] != u.shape:
        raise ValueError(f"Counts of shape {u.shape} do not fit probabilities of shape {p.shape}.")
    return np.log(np.maximum(p, 1e-300)) @ u
