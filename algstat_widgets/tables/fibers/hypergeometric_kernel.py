"""Hypergeometric variates in parallel lanes, in loops that the compiler vectorizes.

Each is the number of `good` items among those `drawn` without replacement from a `total`.
"""

import math

import numpy as np

from ...core.jit import borrowing_kernel, kernel
from ...core.types import Array
from ...sampling.random_kernel import draw_uniform

LANES = 128
# `work` is flat, with these rows: at fixed offsets, the compiler sees that they do not overlap.
GOOD, DRAWN, TOTAL, RESULT, _MODE, _REMAINDER, _UPPER_PMF, _LOWER_PMF, WORKSPACE_SIZE = range(
    0, 9 * LANES, LANES
)
_MAX_INVERSION_VARIANCE = 3000.0  # above this, searching from the mode is slower than rejection
_MAX_STEPS = 800


@kernel
def _compute_log_factorial_ratio(a: int, b: int) -> float:
    """Compute log(a!/b!) by Stirling's series in a form that stays accurate for large arguments."""
    if min(a, b) < 64:
        return math.lgamma(a + 1.0) - math.lgamma(b + 1.0)
    x, y = a + 1.0, b + 1.0
    series = (1 / x - 1 / y) / 12 - (1 / x**3 - 1 / y**3) / 360
    return (y - 0.5) * math.log1p((x - y) / y) + (x - y) * (math.log(x) - 1) + series


@kernel
def _draw_by_rejection(
    state: np.uint64, good: int, drawn: int, total: int
) -> tuple[np.uint64, int]:
    """Draw by Stadlober's (1990) ratio of uniforms, in time independent of the counts."""
    slack = total - good - drawn
    if max(0, -slack) == min(good, drawn):
        return state, min(good, drawn)
    mean = good * (drawn / total)
    variance = mean * ((total - good) / total) * ((total - drawn) / (total - 1))
    width = 2 * math.sqrt(2 / math.e * (variance + 0.5)) + 3 - 2 * math.sqrt(3 / math.e)
    mode = int((good + 1.0) * ((drawn + 1.0) / (total + 2.0)))
    while True:
        state, u = draw_uniform(state)
        state, v = draw_uniform(state)
        point = mean + 0.5 + width * (v - 0.5) / u
        if max(0, -slack) <= point < min(good, drawn) + 1:
            k = int(point)
            log_ratio = _compute_log_factorial_ratio(mode, k) + _compute_log_factorial_ratio(
                slack + mode, slack + k
            )
            log_ratio += _compute_log_factorial_ratio(good - mode, good - k)
            log_ratio += _compute_log_factorial_ratio(drawn - mode, drawn - k)
            if 2 * math.log(u) <= log_ratio:
                return state, k


@borrowing_kernel
def _start_inversion_at_modes(
    state: np.uint64, work: Array, lane_count: int, log_factorials: Array
) -> np.uint64:
    """Draw a uniform variate for each lane, and subtract the probability of the mode."""
    for k in range(lane_count):
        mode = (work[GOOD + k] + 1) * (work[DRAWN + k] + 1) / (work[TOTAL + k] + 2)
        work[_MODE + k] = work[RESULT + k] = np.floor(mode)
    table, as_index = log_factorials, np.uint64
    for k in range(lane_count):
        good, drawn = int(work[GOOD + k]), int(work[DRAWN + k])
        total, integer_mode = int(work[TOTAL + k]), int(work[_MODE + k])
        work[_UPPER_PMF + k] = (
            (table[as_index(good)] + table[as_index(drawn)] - table[as_index(total)])
            + (table[as_index(total - good)] + table[as_index(total - drawn)])
            - (table[as_index(integer_mode)] + table[as_index(total - good - drawn + integer_mode)])
            - (table[as_index(good - integer_mode)] + table[as_index(drawn - integer_mode)])
        )
    for k in range(lane_count):
        # exp(x) for x > −6 to 13 digits, as a power of its series: a call prevents vectorizing.
        x, probability = work[_UPPER_PMF + k] / 64, 1.0
        for order in range(9, 0, -1):
            probability = 1 + probability * (x * (1 / order))
        for _ in range(6):
            probability *= probability
        state, u = draw_uniform(state)
        work[_UPPER_PMF + k] = work[_LOWER_PMF + k] = probability
        work[_REMAINDER + k] = u - probability
    return state


@borrowing_kernel
def _advance_inversion(work: Array, lane_count: int, step: float) -> bool:
    """Subtract the next probability on each side; return whether any lane is unfinished."""
    active_count = 0
    for k in range(lane_count):
        mode, remainder = work[_MODE + k], work[_REMAINDER + k]
        a, b, c = mode, work[GOOD + k] - mode, work[DRAWN + k] - mode
        d = work[TOTAL + k] - a - b - c
        upper_divisor, lower_divisor = (a + step) * (d + step), (b + step) * (c + step)
        inverse, last = 1 / (upper_divisor * lower_divisor), step - 1
        up = work[_UPPER_PMF + k] * ((b - last) * (c - last) * lower_divisor * inverse)
        down = work[_LOWER_PMF + k] * ((a - last) * (d - last) * upper_divisor * inverse)
        candidate = mode + step if remainder <= up else mode - step
        work[RESULT + k] = candidate if remainder > 0 else work[RESULT + k]
        work[_REMAINDER + k] = remainder = remainder - up - down
        work[_UPPER_PMF + k], work[_LOWER_PMF + k] = (up, down) if remainder > 0 else (0.0, 0.0)
        active_count += remainder > 0
    return active_count > 0


@borrowing_kernel
def draw_hypergeometric(
    state: np.uint64, work: Array, lane_count: int, log_factorials: Array
) -> np.uint64:
    """Fill the row FOUND from the rows GOOD, DRAWN and TOTAL."""
    rejection_count = 0
    for k in range(lane_count):
        good, drawn, total = work[GOOD + k], work[DRAWN + k], work[TOTAL + k]
        scaled_variance = good * drawn * (total - good) * (total - drawn)
        rejection_count += (total >= len(log_factorials)) | (
            scaled_variance > _MAX_INVERSION_VARIANCE * total**3
        )
    if not rejection_count:
        state = _start_inversion_at_modes(state, work, lane_count, log_factorials)
        for step in range(1, _MAX_STEPS):
            if not _advance_inversion(work, lane_count, float(step)):
                return state
    for k in range(lane_count):
        if (
            rejection_count or work[_REMAINDER + k] > 0
        ):  # rounding can leave the probabilities short of 1
            state, work[RESULT + k] = _draw_by_rejection(
                state, int(work[GOOD + k]), int(work[DRAWN + k]), int(work[TOTAL + k])
            )
    return state
