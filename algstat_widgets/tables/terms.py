"""Validation for formulas that accept numbers, arrays or symbols."""

from collections.abc import Sequence
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ..core.types import Array
from ..core.validation import as_number, as_scalars

if TYPE_CHECKING:
    import sympy as sp

type ScalarsLike = ArrayLike | sp.Expr | Sequence[sp.Expr]


def as_factors(values: ScalarsLike, parameter_name: str) -> Array:
    """Convert numbers or symbols to an array whose pairwise products cannot overflow."""
    array = as_scalars(values, parameter_name)
    largest = 0 if array.dtype == object else np.abs(array).max(initial=0)
    if array.dtype.kind in "iub":
        return array.astype(object if largest > 2**30 else np.int64)
    if largest > 1e150:
        raise ValueError(f"{parameter_name} must be below 10¹⁵⁰, got {largest:g}.")
    return array


def require_in_range(values: Array, name: str, low: float, high: float) -> None:
    """Raise ValueError if a number lies outside [`low`, `high`]; symbols are not checked."""
    is_numeric = values.dtype != object and values.size
    for value in (values.min(), values.max()) if is_numeric else values.flat:
        if isinstance(value, Real):
            as_number(value, name, low, high)


def require_broadcastable(first: Array, second: Array, names: str) -> None:
    """Raise ValueError unless the shapes of `first` and `second` broadcast."""
    try:
        np.broadcast_shapes(first.shape, second.shape)
    except ValueError:
        raise ValueError(
            f"{names} must broadcast, got shapes {first.shape} and {second.shape}."
        ) from None
