"""Inference of a numeric column's type from its values, and validation of `types=`."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Literal, cast

import numpy as np

from ..core.formatting import format_list
from ..core.types import Array
from ..core.validation import as_choice
from .graph import Node
from .messages import format_unknown_node_error
from .samples import MAX_LEVELS

type ColumnType = Literal["continuous", "categorical", "ordinal", "count", "censored"]
type TypeOverrides = str | Mapping[Node, str] | None

COLUMN_TYPES = ("continuous", "categorical", "ordinal", "count", "censored")
MAX_ORDINAL_LEVELS = 10
MIN_CASES_PER_LEVEL = 5
_MIN_SCREENED_ROWS = 256
_MIN_LARGE_COUNT = 10


def parse_type_overrides(types: TypeOverrides, nodes: Sequence[Node]) -> dict[Node, ColumnType]:
    """Return the declared type of each node that `types` covers."""
    if types is None:
        return {}
    if isinstance(types, str):
        types = dict.fromkeys(nodes, types)
    if not isinstance(types, Mapping):
        raise ValueError(
            f"types must be one type or a dict from columns to types, not {type(types).__name__}."
        )
    known_nodes = set(nodes)
    for node, column_type in types.items():
        if node not in known_nodes:
            raise ValueError(format_unknown_node_error("column", node, nodes))
        as_choice(column_type, "column type", COLUMN_TYPES)
    return cast("dict[Node, ColumnType]", dict(types))


def find_point_masses(column: Array) -> Array:
    """Return the values that are far more frequent than rounding explains, such as limits."""
    levels, counts = np.unique(column, return_counts=True)
    min_count = max(5, min(0.05 * len(column), math.sqrt(len(column))))
    is_point_mass = np.zeros(len(levels), bool)
    for index in np.flatnonzero(counts >= min_count):
        neighbour_counts = np.r_[counts[max(index - 5, 0) : index], counts[index + 1 : index + 6]]
        # Compare an extreme with its neighbours; heaping at interior round numbers is normal.
        if index in (0, len(levels) - 1):
            baseline = (neighbour_counts[:2] if index == 0 else neighbour_counts[-2:]).max(
                initial=1
            )
            is_point_mass[index] = counts[index] - baseline > 3 * math.sqrt(2 * baseline)
        else:
            is_point_mass[index] = counts[index] > 4 * np.delete(counts, index)[1:-1].max(initial=1)
    return levels[is_point_mass]


def _has_count_shape(column: Array) -> bool:
    """Return whether nonnegative values are concentrated near 0, or significantly right-skewed."""
    mean, deviation = column.mean(), column.std()
    skewness = (((column - mean) / deviation) ** 3).mean()
    return bool(mean < 1.5 * deviation or skewness > 2.5 * math.sqrt(6 / len(column)))


def is_measurement(column: Array, column_type: ColumnType) -> bool:
    """Return whether a column is continuous, or holds integers whose noise can be additive."""
    if column_type != "count":
        return column_type == "continuous"
    minimum = column.min()
    is_far_from_zero = minimum >= min(_MIN_LARGE_COUNT, 2 * column.std())
    return bool(is_far_from_zero or (minimum > 0 and not _has_count_shape(column)))


def infer_column_type(column: Array) -> ColumnType:
    """Return the type of one numeric column."""
    levels = np.unique(column)
    if len(levels) <= 2:
        return "categorical"
    if len(levels) <= min(MAX_ORDINAL_LEVELS, len(column) // 3):
        return "ordinal"
    point_masses = find_point_masses(column)
    if levels[0] >= 0 and not (levels % 1).any():
        # Counts often have their mode at the low end, which is then 0 or 1.
        if (point_masses > 1).any():
            return "censored"
        # A few frequent levels, such as months or hours, often act nonlinearly.
        has_few_levels = len(levels) <= min(MAX_LEVELS, len(column) // MIN_CASES_PER_LEVEL)
        if has_few_levels or len(point_masses) or _has_count_shape(column):
            return "count"
    return "censored" if len(point_masses) else "continuous"


@lru_cache(maxsize=8)
def _choose_screened_indices(case_count: int, screened_count: int) -> Array:
    """Step by the golden ratio, since a fixed stride could miss the ties of periodic data."""
    return np.unique((np.arange(screened_count) * 0.6180339887 % 1 * case_count).astype(int))


def infer_column_types(values: Array) -> list[ColumnType]:
    """Return the type of each row of `values`, in time sublinear in the cases if it has no ties."""
    case_count = values.shape[1]
    screened_count = max(_MIN_SCREENED_ROWS, 8 * math.isqrt(case_count))
    if case_count > screened_count:
        screened = values.take(_choose_screened_indices(case_count, screened_count), axis=1)
        screened.sort()
    else:
        screened = np.sort(values)
    needs_inference = (screened[:, 1:] == screened[:, :-1]).any(axis=1)
    needs_inference |= (screened[:, :4] % 1 == 0).all(axis=1)
    column_types: list[ColumnType] = ["continuous"] * len(values)
    for index in np.flatnonzero(needs_inference):
        column_types[index] = infer_column_type(values[index])
    return column_types


def format_column_types(column_types: Mapping[Node, str]) -> str:
    """Return one phrase such as "continuous: x, y; categorical: z"."""
    groups = {
        name: [node for node, column_type in column_types.items() if column_type == name]
        for name in COLUMN_TYPES
    }
    return "; ".join(f"{name}: {format_list(nodes, 8)}" for name, nodes in groups.items() if nodes)


def describe_column_types(column_types: Mapping[Node, str]) -> list[str]:
    """Return the line that a result shows, or no line if every column is continuous."""
    if set(column_types.values()) <= {"continuous"}:
        return []
    return [f"Column types ({format_column_types(column_types)})."]
