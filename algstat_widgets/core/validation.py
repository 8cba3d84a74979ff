"""Conversion of users' arguments, with a ValueError that names the cause and the index."""

import math
from collections.abc import Callable, Collection
from numbers import Real
from typing import cast

import numpy as np

from .formatting import format_unknown_name_error
from .types import Array

type LocationFormatter = Callable[[tuple[int, ...]], str]

MAX_TOTAL = 10**15  # sums of counts stay exact in floating point


def _format_position(index: tuple[int, ...]) -> str:
    return f"position {index[0] if len(index) == 1 else index}" if index else "the value"


def _require_none(
    is_invalid: Array, values: Array, requirement: str, format_location: LocationFormatter
) -> None:
    if is_invalid.any():
        index = tuple(int(i) for i in np.argwhere(is_invalid)[0])
        value = values[index]
        actual = "is missing (NaN)" if math.isnan(value) else f"is {value:.15g}"
        raise ValueError(f"{requirement}, but {format_location(index)} {actual}.")


def require_unmasked(values: object, parameter_name: str) -> None:
    """Raise if `values`, or a row of it, has masked entries, which `np.asarray` would expose."""
    is_nested = isinstance(values, list | tuple) and values and hasattr(values[0], "__len__")
    for part in cast(list[object], values) if is_nested else [values]:
        if isinstance(part, np.ndarray) and type(part) is not np.ndarray and np.ma.is_masked(part):
            raise ValueError(
                f"{parameter_name} have masked entries. "
                "Remove them, or replace them with .filled(value)."
            )


def as_finite(
    values: object, parameter_name: str, format_location: LocationFormatter = _format_position
) -> Array:
    """Return a float array with no NaN or infinity. `parameter_name` is a plural noun."""
    require_unmasked(values, parameter_name)
    try:
        if np.iscomplexobj(cast(Array, values)):
            raise TypeError("they are complex")
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError, OverflowError) as error:
        cause = "the rows differ in length" if "inhomogeneous" in str(error) else error
        raise ValueError(
            f"{parameter_name} must be real numbers in a regular array: {cause}."
        ) from None
    _require_none(
        ~np.isfinite(array), array, f"{parameter_name} must be finite numbers", format_location
    )
    return array


def as_scalars(values: object, parameter_name: str) -> Array:
    """Return an array of symbols or exact numbers, or of finite machine numbers."""
    require_unmasked(values, parameter_name)
    try:
        array = np.asarray(values)
    except ValueError:  # the rows differ in length
        return as_finite(values, parameter_name)
    if array.dtype.kind not in "Oiubc":
        as_finite(array, parameter_name)
    return array


def as_weights(
    values: object, parameter_name: str, format_location: LocationFormatter = _format_position
) -> Array:
    """Return a float array of finite, nonnegative numbers."""
    array = as_finite(values, parameter_name, format_location)
    _require_none(array < 0, array, f"{parameter_name} cannot be negative", format_location)
    return array


def as_counts(
    values: object,
    parameter_name: str = "Counts",
    format_location: LocationFormatter = _format_position,
) -> Array:
    """Return an int64 array of nonnegative integers that are not all zero."""
    array = as_weights(values, parameter_name, format_location)
    _require_none(
        array != np.floor(array),
        array,
        f"{parameter_name} must be whole numbers, not fractions",
        format_location,
    )
    if not array.any():
        cause = "they are all zero" if array.size else "there are none"
        raise ValueError(f"{parameter_name} are empty: {cause}.")
    if array.max() > MAX_TOTAL or array.sum() > MAX_TOTAL:
        raise ValueError(f"{parameter_name} add up to more than the limit of {MAX_TOTAL:.0e}.")
    return array.astype(np.int64)


def as_number(
    value: object, parameter_name: str, minimum: float = -math.inf, maximum: float = math.inf
) -> float:
    """Return one finite number in the closed interval from `minimum` to `maximum`."""
    if not isinstance(value, Real):
        raise ValueError(f"{parameter_name} must be a number, not {value!r}.")
    if not math.isfinite(value):
        raise ValueError(f"{parameter_name} must be a finite number, not {value}.")
    if not minimum <= float(value) <= maximum:
        limits = (
            f"at least {minimum:g}"
            if maximum == math.inf
            else f"between {minimum:g} and {maximum:g}"
        )
        raise ValueError(f"{parameter_name} must be {limits}, not {float(value):g}.")
    return float(value)


def as_integer(
    value: object, parameter_name: str, minimum: float = 0, maximum: float = math.inf
) -> int:
    """Return one integer in the closed interval from `minimum` to `maximum`."""
    if not as_number(value, parameter_name, minimum, maximum).is_integer():
        raise ValueError(f"{parameter_name} must be a whole number, not {value}.")
    return int(cast(int, value))


def as_choice(value: object, parameter_name: str, options: Collection[str]) -> str:
    """Return `value` if it is one of `options`."""
    if not isinstance(value, str) or value not in options:
        raise ValueError(format_unknown_name_error(parameter_name, value, options))
    return value


def make_read_only(array: Array) -> Array:
    """Make `array` read-only in place, so that it can be shared, and return it."""
    array.flags.writeable = False
    return array
