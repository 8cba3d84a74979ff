"""Detection of numbers that are codes: nominal labels, missing-value markers and row numbers."""

from collections.abc import Collection, Sequence

import numpy as np

from ..core.types import Array
from .column_types import MAX_ORDINAL_LEVELS, MIN_CASES_PER_LEVEL
from .graph import Node
from .samples import compute_normal_scores

_MISSING_VALUE_CODES = (-99, -999, -9999, -99999, 999, 9999, 99999)
_NOMINAL_ALPHA = 1e-3
_MIN_VON_NEUMANN_RATIO = 0.8  # about 2 for levels in random order, and near 0 for a smooth curve
_MIN_LEVEL_VARIANCE = 0.02  # relative to the variance within levels; heaping gives less
_MAX_COMPARED_COLUMNS = 100
_MIN_NUMBERED_ROWS = 20


def find_integer_columns(values: Array) -> list[int]:
    """Return the indices of the rows of `values` that hold only whole numbers."""
    screened = np.flatnonzero((values[:, :4] % 1 == 0).all(axis=1))
    return [int(index) for index in screened if not (values[index] % 1).any()]


def check_no_missing_codes(nodes: Sequence[Node], values: Array, skipped: Collection[Node]) -> None:
    """Raise if a column outside `skipped` has a code such as −999 far from its other values."""
    for extremes in values.min(axis=1), values.max(axis=1):
        for index in np.flatnonzero((extremes[:, None] == _MISSING_VALUE_CODES).any(axis=1)):
            node, code = nodes[int(index)], extremes[index]
            others = values[index, values[index] != code]
            if node not in skipped and 0 < 2 * np.ptp(others) < np.abs(others - code).min():
                raise ValueError(
                    f"Column {node!r} holds {code:g}, far from its other values, which looks like "
                    "a code for a missing value. Drop those rows or, if it is a true value, pass "
                    f"types={{{node!r}: 'continuous'}}."
                )


def is_row_number(column: Array) -> bool:
    """Return whether `column` counts up from 0 or 1 in steps of 1."""
    return len(column) >= _MIN_NUMBERED_ROWS and column[0] in (0, 1) and all(np.diff(column) == 1)


def _has_unordered_effect(codes: Array, responses: Array, alpha: float) -> bool:
    """Return whether a row of `responses` differs as much between adjacent codes as overall."""
    from scipy.special import chdtri

    sizes = np.bincount(codes)
    is_kept = sizes >= MIN_CASES_PER_LEVEL
    sizes = sizes[is_kept]
    means, mean_squares = (
        np.array([np.bincount(codes, row)[is_kept] for row in rows]) / sizes
        for rows in (responses, responses**2)
    )
    variances = (mean_squares - means**2) * sizes / (sizes - 1)
    pooled_variance = np.average(variances, axis=1, weights=sizes - 1).clip(1e-12)[:, None]
    mean_variances = np.maximum(variances, pooled_variance) / sizes
    squared_steps = np.diff(means) ** 2
    statistic = (squared_steps / (mean_variances[:, 1:] + mean_variances[:, :-1])).mean(axis=1)
    df = 2 * (len(sizes) - 1) / 3  # adjacent differences have correlation −1/2
    roughness = np.average(squared_steps, axis=1, weights=np.minimum(sizes[1:], sizes[:-1]))
    deviations = means - np.average(means, axis=1, weights=sizes)[:, None]
    between_variance = np.average(deviations**2, axis=1, weights=sizes)
    is_rough = roughness > np.maximum(
        _MIN_VON_NEUMANN_RATIO * between_variance, 2 * _MIN_LEVEL_VARIANCE * pooled_variance[:, 0]
    )
    return bool((is_rough & (statistic > chdtri(df, alpha / len(responses)) / df)).any())


def find_nominal_columns(
    nodes: Sequence[Node], values: Array, candidates: Sequence[int]
) -> list[int]:
    """Return the `candidates` with many levels on which another column depends, but not smoothly.

    A regression on such codes as numbers would leave their effects dependent.
    """
    nominal, scores = [], None
    compared = np.argsort(list(map(str, nodes)))[:_MAX_COMPARED_COLUMNS]
    for index in candidates if len(nodes) > 1 else ():
        _, codes, sizes = np.unique(values[index], return_inverse=True, return_counts=True)
        frequent = sizes[sizes >= MIN_CASES_PER_LEVEL]
        if len(sizes) <= MAX_ORDINAL_LEVELS or len(frequent) < 8 or frequent.sum() < len(codes) / 2:
            continue
        if scores is None:
            scores = np.array([compute_normal_scores(values[other]) for other in compared])
        if _has_unordered_effect(
            codes, scores[compared != index], _NOMINAL_ALPHA / len(candidates)
        ):
            nominal.append(index)
    return nominal
