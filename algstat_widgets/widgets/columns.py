"""Validation of the number of columns that an explorer can draw."""

import itertools
import math

from ..core.formatting import format_count, format_list
from ..data.provenance import AmbiguousInputError, Interpretation

MAX_CHOICES = 12


def require_column_limit[T](data: T, max_columns: int) -> T:
    """Return `data`, or raise a ValueError if it has more than `max_columns` columns.

    If there are few possible selections, the error is an `AmbiguousInputError` that lists them.
    """
    names = [str(name) for name in getattr(data, "columns", [])]
    if len(names) <= max_columns:
        return data
    cause = f"There are {len(names):,} columns, and this explorer draws"
    if max_columns > 2 or math.comb(len(names), max_columns) > MAX_CHOICES:
        raise ValueError(
            f"{cause} {'at most ' * (max_columns > 2)}{format_count(max_columns, 'column')}. "
            f"Set columns= to a choice from: {format_list(names)}."
        )
    raise AmbiguousInputError(
        f"{cause} {max_columns}. Which {'one' if max_columns == 1 else 'pair'}?",
        [
            Interpretation(" and ".join(columns), {"columns": list(columns)})
            for columns in itertools.combinations(names, max_columns)
        ],
    )
