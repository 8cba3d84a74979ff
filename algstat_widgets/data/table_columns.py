"""Classify the columns of a contingency table as labels, counts or metadata."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from . import patterns
from .columns import Column, find_duplicate_rows
from .numerals import is_number
from .provenance import build_ambiguity_error
from .sheet import Sheet
from .totals import is_percentage_of


def holds_labels(column: Column) -> bool:
    """Return whether `column` holds labels rather than numbers.

    In the first column one word suffices, as in "1, 2, 3+". Elsewhere it is a typing error.
    """
    if column.position or column.levels is None or not column.is_numeric:
        return not column.is_numeric
    skipped = (patterns.MISSING, patterns.BAD_NUMBER)
    texts = (str(level) for level in column.levels if not is_number(level))
    return any(not any(pattern.fullmatch(text) for pattern in skipped) for text in texts)


def forward_fill_labels(labels: Sequence[Column]) -> list[Column]:
    """Fill in the outer labels, which a merged cell states once for its group."""
    filled = list(labels)
    for index, column in enumerate(labels[:-1]):
        if "" in column.factors[1]:
            is_gap = column.match_cells(patterns.EMPTY) & ~labels[-1].match_cells(patterns.EMPTY)
            sources = np.maximum.accumulate(np.where(is_gap, 0, np.arange(len(is_gap))))
            filled[index] = replace(column.select_rows(sources), rows=column.rows)
    return filled


def is_key(columns: Sequence[Column]) -> bool:
    """Return whether `columns` together identify each row."""
    return bool(columns) and not find_duplicate_rows(forward_fill_labels(columns)).any()


def find_count_column(columns: Sequence[Column]) -> Column | None:
    """Return the numeric column with a name such as "count" or "n", if there is one."""
    named = [
        c for c in (*columns[1:], *columns[:1]) if patterns.COUNT.fullmatch(c.name) and c.is_numeric
    ]
    named = [c for c in named if c.name.lower() != "n"] or named
    return named[-1] if named and len(columns) > 1 else None


def split_grid(columns: Sequence[Column]) -> tuple[list[Column], list[Column]]:
    """Return the label columns, the fewest that tell the rows apart, and the count columns."""
    text_indices = [index for index, column in enumerate(columns) if holds_labels(column)]
    if text_indices and text_indices[0] > 0 and text_indices[-1] == len(columns) - 1:
        return [columns[i] for i in text_indices], [
            c for i, c in enumerate(columns) if i not in text_indices
        ]
    label_count = text_indices[-1] + 1 if text_indices else 1
    while label_count < len(columns) - 1 and not is_key(columns[:label_count]):
        label_count += 1
    return list(columns[:label_count]), list(columns[label_count:])


def holds_row_numbers(columns: Sequence[Column], layout: str | None) -> bool:
    """Return whether the first column numbers the rows, which other columns label."""
    first, *rest = columns
    if not (first.is_numeric and patterns.IDENTIFIER.fullmatch(str(first.header))):
        return False
    text_columns = [column for column in rest if not column.is_numeric and column.header != ""]
    has_count = find_count_column(rest) is not None
    if first.header == "":
        is_stated = layout in ("cases", "counts") or (layout == "long" and len(rest) > 1)
        is_long = has_count and layout is None and not rest[0].is_unique
        return any(c.header != "" for c in rest) and bool(text_columns or is_stated or is_long)
    if text_columns and is_key(text_columns) and not has_count:  # it may hold counts
        return first.is_row_number and len(first.values) > 3
    return first.is_unique and len(rest) > 0 and bool(text_columns or layout == "cases")


def _drop_row_numbers(sheet: Sheet, layout: str | None) -> None:
    if holds_row_numbers(sheet.columns, layout):
        sheet.drop_columns(sheet.columns[:1], "row numbers")
    if find_count_column(sheet.columns) and sheet.row_count > 3:
        unnamed = [c for c in sheet.columns[1:] if c.header == "" and c.is_numeric]
        sheet.drop_columns([c for c in unnamed if c.is_row_number], "row numbers")


def _drop_remarks_and_identifiers(sheet: Sheet) -> None:
    text_columns = [column for column in sheet.columns if not column.is_numeric]
    remarks = [
        c for c in text_columns[1:] if c in sheet.columns[2:] and len({*c.factors[1]} - {""}) == 1
    ]
    if remarks and sheet.row_count > 2:
        is_keyed = is_key([column for column in text_columns if column not in remarks])
        sheet.drop_columns([c for c in remarks if is_keyed or "" not in c.factors[1]], "a remark")
    if len(text_columns) > 1 and text_columns == sheet.columns:
        identifiers = [
            c for c in text_columns if (sheet.row_count >= 10 or not c.header) and c.is_unique
        ]
        sheet.drop_columns(identifiers * (identifiers != text_columns), "identifiers")


def _drop_percentages(sheet: Sheet) -> None:
    numeric = [column for column in sheet.columns if not holds_labels(column)]
    percentages = [
        c for c in numeric[1:] if patterns.PERCENTAGE.fullmatch(c.name) or c.list_unit_symbols()
    ]
    if not percentages or not is_key(sheet.columns[: sheet.columns.index(percentages[0]) - 1]):
        return
    counts = np.column_stack([c.parse_lenient_counts() for c in numeric if c not in percentages])
    for column in percentages:
        if not column.list_unit_symbols() and not is_percentage_of(column.parse_numbers(), counts):
            choices = {
                tuple(c.name for c in sheet.columns if c not in percentages): "Percentages",
                tuple(c.name for c in sheet.columns): "Counts",
            }
            question = f"Column {column.name!r} may hold percentages or counts."
            raise build_ambiguity_error(question, "columns", choices)
    sheet.drop_columns(percentages, "percentages")


def drop_metadata_columns(sheet: Sheet, layout: str | None) -> None:
    """Drop the columns whose values show that they are not variables or counts."""
    empty = [column for column in sheet.columns if column.is_empty and column.header != ""]
    sheet.drop_columns(empty * (empty != sheet.columns), "empty")
    _drop_row_numbers(sheet, layout)
    _drop_remarks_and_identifiers(sheet)
    if layout != "cases":
        _drop_percentages(sheet)
