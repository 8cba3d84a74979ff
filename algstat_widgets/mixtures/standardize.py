"""Standardize raw moments to mean 0 and variance 1, and bound the rounding error."""

import math
from collections.abc import Sequence
from numbers import Rational

import numpy as np

from ..core.types import Array
from .moments import RingElement, shift_moments

_MAX_STANDARDIZED_MOMENT = 10**30


def bound_moment_rounding(moments: Array, offset: float) -> Array:
    """Bound the rounding error of standardized moments, held as raw ones `offset` from 0."""
    sizes = [abs(moment) for moment in moments.tolist()]
    for n in range(0, len(sizes), 2):  # an odd moment is a sum of terms larger than itself
        sizes[n] = max(sizes[n], sizes[n - 1] if n else 1)
    return 1e-15 * np.array(shift_moments(sizes, offset))


def standardize_moments(raw: Sequence[RingElement]) -> tuple[float, Array]:
    """Return the standard deviation and the standardized moments.

    Centring cancels most digits when the mean is large, so it uses exact integer arithmetic.
    """
    ratios = [
        (int(m.numerator), int(m.denominator)) if isinstance(m, Rational) else m.as_integer_ratio()
        for m in raw
    ]
    common_denominator = math.lcm(*(denominator for _, denominator in ratios))
    scaled = [top * (common_denominator**n // bottom) for n, (top, bottom) in enumerate(ratios, 1)]
    central = shift_moments(scaled, -scaled[0])
    if central[1] <= 0:
        variance = float(raw[1]) - float(raw[0]) * float(raw[0])
        raise ValueError(f"The variance m₂ − m₁² must be positive, not {min(variance, 0):g}.")
    if any(
        moment**2 > _MAX_STANDARDIZED_MOMENT**2 * central[1] ** n
        for n, moment in enumerate(central, 1)
    ):
        raise ValueError(
            f"A standardized moment is beyond the limit of {_MAX_STANDARDIZED_MOMENT:.0e}."
        )
    top, bottom = math.sqrt(central[1] / common_denominator**2).as_integer_ratio()
    standard = [
        moment * bottom**n / (top * common_denominator) ** n for n, moment in enumerate(central, 1)
    ]
    return top / bottom, np.array(standard)
