"""The argument groups of the path tracker, which can be imported without numba."""

from typing import NamedTuple

from ...core.types import Array


class TrackerOptions(NamedTuple):
    """Step control and precision of the predictor-corrector method."""

    contraction: float  # the target ratio of the second Newton update to the first
    tolerance: float  # a relative Newton update below this needs no second one
    max_steps: int
    is_compensated: bool = False  # evaluate with twice the digits, several times more slowly


class ParameterArcs(NamedTuple):
    """The parameters of each path: target + τ·offset, with τ = γs/(1 + (γ − 1)s)."""

    targets: Array
    offsets: Array
    gamma: complex
    min_s: float  # a path with 0 < s < min_s is abandoned


class PathState(NamedTuple):
    """The arrays that the tracker updates in place, with one row for each path."""

    points: Array
    s: Array  # the path parameter, which decreases from 1 to 0
    slopes: Array  # dx/ds
    errors: Array  # the relative size of the last Newton update
