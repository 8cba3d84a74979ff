"""Frequency weights: expansion of weighted rows, and detection of an undeclared count column."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ..core.errors import TooLarge
from ..core.types import Array
from ..core.validation import as_weights
from ..data.provenance import AmbiguousInputError, Interpretation
from ..data.table import Table
from .column_types import MAX_ORDINAL_LEVELS
from .graph import Node
from .messages import format_unknown_node_error
from .samples import MAX_LEVELS

if TYPE_CHECKING:
    from pandas import DataFrame, Series

type Weights = Node | ArrayLike | None

MAX_EXPANDED_VALUES = 2**27
_COUNT_NAMES = {"count", "counts", "freq", "frequency"}


def convert_table(table: Table, weights: Weights) -> tuple[DataFrame, Array]:
    """Return one row of categories for each cell of `table`, and the cell counts."""
    import pandas as pd

    if weights is not None:
        raise ValueError("weights does not apply to a Table, whose counts are the weights.")
    codes = np.indices(table.shape).reshape(len(table.shape), -1)
    columns = {
        name: pd.Categorical.from_codes(axis_codes, pd.Index(levels, tupleize_cols=False))
        for name, levels, axis_codes in zip(table.names, table.levels, codes, strict=True)
    }
    return pd.DataFrame(columns), table.counts.ravel()


def split_weights(frame: DataFrame, weights: Weights) -> tuple[DataFrame, Array]:
    """Return the variables of `frame`, and the row index of each case that `weights` counts."""
    import pandas as pd

    if np.isscalar(weights):
        if weights is True or weights not in frame.columns:
            raise ValueError(
                format_unknown_node_error("weights column", weights, frame.columns.tolist())
            )
        frame, weights = frame.drop(columns=weights), frame[weights]
    elif isinstance(weights, pd.Series) and not weights.index.equals(frame.index):
        raise ValueError("weights must have the same index as data, or be a plain array.")
    if np.ma.is_masked(weights):
        raise ValueError("weights has masked entries. Drop those rows, or fill them in.")
    counts = as_weights(weights, "weights")
    if counts.shape != (len(frame),):
        raise ValueError(
            f"weights must have one count per row: expected shape ({len(frame)},), "
            f"got {counts.shape}."
        )
    if (is_fractional := counts % 1 != 0).any():
        raise ValueError(
            f"weights must be whole numbers of cases, not {counts[is_fractional][0]:g}. Shares and "
            "survey weights do not give the sample size that tests and scores need."
        )
    max_cases = MAX_EXPANDED_VALUES // max(frame.shape[1], 1)
    if counts.max(initial=0) > max_cases or counts.sum() > max_cases:
        raise TooLarge(
            f"With {frame.shape[1]:,} columns, weights may add up to {max_cases:,} cases at most. "
            "Pass a random subsample, or a Covariance."
        )
    return frame, np.repeat(np.arange(len(frame)), counts.astype(np.int64))


def _is_count_column(column: Series) -> bool:
    return column.dtype.kind in "iuf" and bool(((column >= 0) & (column % 1 == 0)).all())


def _is_cell_listing(frame: DataFrame) -> bool:
    """Return whether the rows are distinct level combinations, where cases would have repeats."""
    row_count, cell_count = len(frame), 1
    expected_repeats = row_count * (row_count - 1) / 2
    for _, column in frame.items():
        proportions = column.value_counts(normalize=True).to_numpy()
        level_count = np.count_nonzero(proportions)
        if level_count > min(MAX_LEVELS, math.ceil(row_count / 2)):
            return False
        cell_count *= int(level_count)
        expected_repeats *= proportions @ proportions
    return (cell_count <= 2 * row_count or expected_repeats >= 5) and not frame.duplicated().any()


def check_no_count_column(frame: DataFrame, declared: Collection[Node]) -> None:
    """Raise `AmbiguousInputError` if a column outside `declared` may count the cases of its row."""
    candidates = [node for node in frame.columns if str(node).strip().lower() in _COUNT_NAMES]
    count_columns = [
        node for node in candidates if node not in declared and _is_count_column(frame[node])
    ]
    if not count_columns and frame.shape[1] > 2:
        level_counts = frame.nunique()
        node = level_counts.idxmax()
        is_varied = level_counts[node] > min(MAX_ORDINAL_LEVELS, len(frame) // 3)
        if is_varied and node not in declared and _is_count_column(frame[node]):
            count_columns = [node] if _is_cell_listing(frame.drop(columns=[node])) else []
    if count_columns:
        node = (
            count_columns[0].item()
            if isinstance(count_columns[0], np.generic)
            else count_columns[0]
        )
        raise AmbiguousInputError(
            f"Column {node!r} may hold the number of cases in each row.",
            [
                Interpretation(f"{node} counts the cases", {"weights": node}),
                Interpretation(f"{node} is a variable", {"weights": False}),
            ],
        )
