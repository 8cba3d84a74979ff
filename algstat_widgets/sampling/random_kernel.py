"""Random numbers inside kernels: SplitMix64, whose whole state is one word.

Each function returns the next state first. Seeds come from the user's `rng`.
"""

import numpy as np

from ..core.jit import kernel

_GOLDEN_GAMMA, _FIRST_MULTIPLIER, _SECOND_MULTIPLIER = map(
    np.uint64, (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
)
_HALF_WORD_BITS, _LOW_HALF_MASK = np.uint64(32), np.uint64(2**32 - 1)


@kernel
def draw_bits(state: np.uint64) -> tuple[np.uint64, np.uint64]:
    """Draw 64 random bits."""
    bits = state = state + _GOLDEN_GAMMA
    bits = (bits ^ bits >> np.uint64(30)) * _FIRST_MULTIPLIER
    bits = (bits ^ bits >> np.uint64(27)) * _SECOND_MULTIPLIER
    return state, bits ^ bits >> np.uint64(31)


@kernel
def draw_uniform(state: np.uint64) -> tuple[np.uint64, float]:
    """Draw a float strictly between 0 and 1."""
    state, bits = draw_bits(state)
    return state, (np.int64(bits >> np.uint64(12)) + 0.5) * 2.0**-52


@kernel
def draw_integer(state: np.uint64, bound: int) -> tuple[np.uint64, np.uint64]:
    """Draw an integer from 0 to `bound` − 1, for a `bound` under 2³²."""
    state, bits = draw_bits(state)
    high, low = (
        (bits >> _HALF_WORD_BITS) * np.uint64(bound),
        (bits & _LOW_HALF_MASK) * np.uint64(bound),
    )
    return state, high + (low >> _HALF_WORD_BITS) >> _HALF_WORD_BITS


@kernel
def draw_integer_pair(
    state: np.uint64, first_bound: int, second_bound: int
) -> tuple[np.uint64, np.uint64, np.uint64]:
    """Draw two bounded integers from 32 bits each, which is not exactly uniform."""
    state, bits = draw_bits(state)
    high, low = bits >> _HALF_WORD_BITS, bits & _LOW_HALF_MASK
    return (
        state,
        high * np.uint64(first_bound) >> _HALF_WORD_BITS,
        low * np.uint64(second_bound) >> _HALF_WORD_BITS,
    )


@kernel
def skip_draws(state: np.uint64, count: int) -> np.uint64:
    """Return the state after `count` more draws."""
    return state + np.uint64(count) * _GOLDEN_GAMMA
