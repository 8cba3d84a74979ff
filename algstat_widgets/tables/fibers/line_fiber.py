"""Fibers of dimension one, such as that of a 2×2 table, whose tables lie on a line."""

import numpy as np

from ...core.types import Array


def find_probable_multiples(counts: Array, expected: Array, move: Array) -> tuple[range, int]:
    """Return the multiples k whose table `counts + k * move` has a representable probability.

    The second value is the size of the whole fiber. The distribution is log-concave with its mode
    near `expected`, so the range grows with the square root of the counts.
    """
    support = move != 0
    counts, expected, move = counts[support], expected[support], move[support]
    lowest = -int((counts // np.abs(move))[move > 0].min())
    highest = int((counts // np.abs(move))[move < 0].min())
    mode = (expected - counts) @ move / (move @ move)
    radius = 40 / np.sqrt((move**2 / expected).sum()) + 600  # beyond it, below 10⁻³⁰⁰
    window = range(max(int(mode - radius), lowest), min(int(mode + radius), highest) + 1)
    return window, highest - lowest + 1
