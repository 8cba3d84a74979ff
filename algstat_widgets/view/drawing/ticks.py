"""Axis tick positions and labels."""

import math

from ...core.formatting import format_fixed, format_number


def compute_ticks(
    low: float, high: float, max_count: int, integers_only: bool = False
) -> dict[float, str]:
    """Return labels by position for at most about `max_count` round ticks in [`low`, `high`].

    >>> compute_ticks(-0.1, 1.0, 3)
    {0.0: '0', 0.5: '0.5', 1.0: '1.0'}
    """
    low, high = sorted((low, high))
    min_step = max((high - low) / max(max_count, 1), 1.0 if integers_only else 0.0)
    power = 10.0 ** math.floor(math.log10(min_step))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= min_step * 0.999)
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    first_index, last_index = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)

    def format_label(value: float) -> str:
        return format_fixed(value, decimals) if value and 0 < decimals < 6 else format_number(value)

    return {
        index * step: format_label(index * step) for index in range(first_index, last_index + 1)
    }
