"""The first rows and columns of some data, as text for the buttons of an upload question."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, TypedDict

from ...core.formatting import format_number, truncate_text
from ...core.report import Report

MAX_ROWS, MAX_COLUMNS, MAX_CELL_LENGTH = 4, 6, 16


class Preview(TypedDict):
    """A small table of text."""

    header: list[str]
    rows: list[list[str]]


def _format_cell(value: object) -> str:
    return truncate_text(
        format_number(value, 7) if isinstance(value, float) else str(value), MAX_CELL_LENGTH
    )


def _format_row(cells: Sequence[object]) -> list[str]:
    return [*map(_format_cell, cells[:MAX_COLUMNS]), *["…"] * (len(cells) > MAX_COLUMNS)]


def build_preview(data: Any) -> Preview:
    """Return the top left corner of pandas data, a graph's edge list or a `Report`'s summary."""
    if hasattr(data, "to_pandas") and not isinstance(data, Report):
        data = data.to_pandas()
    data = data.to_frame() if hasattr(data, "to_frame") else data
    if hasattr(data, "itertuples"):
        header, rows = list(data.columns), list(data.head(MAX_ROWS + 1).itertuples(index=False))
    elif hasattr(data, "is_directed"):
        connector = "→" if data.is_directed() else "–"
        header, rows = [], [(u, connector, v) for u, v in islice(data.edges(), MAX_ROWS + 1)]
    else:
        summary = data.summary()
        header, rows = summary.header, summary.rows
    cells = [_format_row(row) for row in rows[:MAX_ROWS]]
    return {"header": _format_row(header), "rows": cells + [["⋮"]] * (len(rows) > MAX_ROWS)}
