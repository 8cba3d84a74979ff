"""Turn a `Sheet` into a `Table`, once its layout is known."""

import math
import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.errors import TooLarge
from ..core.types import Array
from ..core.validation import as_counts
from . import patterns
from .columns import Column, find_duplicate_rows
from .labels import merge_spellings
from .provenance import build_ambiguity_error
from .sheet import Sheet
from .table import Table
from .table_columns import (
    drop_metadata_columns,
    find_count_column,
    forward_fill_labels,
    holds_row_numbers,
    split_grid,
)
from .table_layouts import choose_layout, infer_header
from .totals import find_total_rows

MAX_CELLS = 10**7
_TWO_NAMES = re.compile(r"(\w[^\\$]*?)(?: ?\\ ?| / )(\w[^\\$]*)")  # "Eye \ Hair"


class TableOptions(NamedTuple):
    """The arguments of `read_table` that control how cells are interpreted."""

    layout: str | None
    columns: Sequence[str] | None
    missing: str
    totals: bool | None
    spelling: str | None
    header: bool | None


def _resolve_missing_labels(sheet: Sheet, label_count: int, missing: str | None) -> None:
    is_incomplete = np.zeros(sheet.row_count, bool)
    for index, column in enumerate(sheet.columns[:label_count]):
        pattern = patterns.NOT_AVAILABLE if sheet.header_line else patterns.EMPTY
        levels = column.factors[1]
        present = [level for level in levels if not pattern.fullmatch(str(level))]
        is_check_box = len(present) == 1 and patterns.CHECK_MARK.fullmatch(str(present[0]))
        if missing == "keep" or (is_check_box and {*levels} == {*present, ""}):
            sheet.columns[index] = column.replace_levels(
                [x if x != "" else "(blank)" for x in levels]
            )
        elif len(present) < len(levels):
            is_incomplete |= column.match_cells(pattern)
            if missing != "drop":
                choices = {"drop": "Leave out incomplete rows", "keep": "Missing is a level"}
                question = f"{column.describe_cell(is_incomplete)}."
                raise build_ambiguity_error(question, "missing", choices)
    sheet.drop_rows(is_incomplete, "incomplete")


def _sum_by_labels(labels: Sequence[Column], counts: Array | None) -> Array:
    """Return an array with an axis for each label column, and one for the columns of `counts`."""
    shape = tuple(len(column.factors[1]) for column in labels)
    size = math.prod(shape)
    if size * (1 if counts is None else counts.shape[1]) > MAX_CELLS or len(shape) > 32:
        raise TooLarge(
            f"The columns have {shape} distinct values, which makes more than {MAX_CELLS:,} "
            "cells. Select columns that are not identifiers or measurements with columns=."
        )
    cells = np.ravel_multi_index([column.factors[0] for column in labels], shape)
    weights = [None] if counts is None else counts.T
    return np.stack([np.bincount(cells, w, size).reshape(shape) for w in weights], axis=-1)


def _extract_axis_name(sheet: Sheet, label_count: int) -> str:
    """Return the name of a grid's last axis, from its corner or from the title above it."""
    first, *rest = sheet.columns
    titles = [t for c in rest[label_count - 1 :] for t in sheet.title_row[c.position :][:1] if t]
    name = titles[0] if len(titles) == 1 else ""
    if label_count == 1 and first.header and all(column.get_cell(0) == "" for column in rest):
        name, first = first.name, replace(first, header=first.get_cell(0))  # as pandas prints it
        sheet.columns = [column.select_rows(slice(1, None)) for column in (first, *rest)]
    elif label_count == 1 and (both := _TWO_NAMES.fullmatch(first.name)):
        name, sheet.columns[0] = both[2], replace(first, header=both[1])
    return name


def _select_columns_and_layout(sheet: Sheet, options: TableOptions) -> str:
    """Reduce `sheet` to the table's columns, and return the stated or inferred layout."""
    layout = options.layout
    if options.columns:
        selected, count = sheet.find_columns(options.columns), find_count_column(sheet.columns)
        if count and count not in selected and layout in (None, "long"):
            selected, layout = [*selected, count], "long"
        sheet.columns = selected
    else:
        drop_metadata_columns(sheet, layout)
    if layout is None:
        layout = choose_layout(sheet)
        if not options.columns and holds_row_numbers(sheet.columns, layout):
            sheet.drop_columns(sheet.columns[:1], "row numbers")
    return layout


def _split_labels_and_counts(sheet: Sheet, layout: str) -> tuple[list[Column], list[Column]]:
    labels, count_columns = sheet.columns, list[Column]()
    if layout == "grid":
        labels, count_columns = split_grid(labels)
    elif layout == "counts":
        labels, count_columns = [], labels
    elif layout == "long":
        last = [column for column in labels if column.is_numeric][-1:] or labels[-1:]
        count_columns = [find_count_column(labels) or last[0]]
        labels = [column for column in labels if column not in count_columns]
    if layout != "cases" and not count_columns:
        raise ValueError(f"No column holds counts, which layout={layout!r} needs.")
    if sheet.header_line:  # labels from a workbook are text, like those from other files
        labels = [column.replace_levels([*map(str, column.factors[1])]) for column in labels]
        count_columns = [replace(column, header=str(column.header)) for column in count_columns]
    return labels, count_columns


def _drop_total_of_cases(sheet: Sheet) -> None:
    """Drop a last row that is labelled as a total and holds only the number of cases."""
    name, *cells = (column.get_cell(-1) for column in sheet.columns)
    case_count = sheet.row_count - 1
    is_summary = cells and all(cell in ("", case_count, str(case_count)) for cell in cells)
    if is_summary and patterns.TOTAL.fullmatch(str(name)):
        sheet.drop_total_row()


def _parse_count_matrix(columns: Sequence[Column]) -> Array:
    return np.column_stack([column.parse_counts() for column in columns])


def _drop_totals(sheet: Sheet, label_count: int, totals: bool | None) -> Array:
    """Drop the rows and the count columns that are totals, and return the other counts."""
    labels, count_columns = sheet.columns[:label_count], sheet.columns[label_count:]
    counts = _parse_count_matrix(count_columns)
    unlabelled = Column("", np.zeros(len(counts), int), ["row"], count_columns[0].rows)
    is_total = find_total_rows(labels or [unlabelled], counts, totals)
    sheet.drop_rows(is_total, "totals")
    counts, names = counts[~is_total], [column.name for column in count_columns]
    if len(names) > 1:
        locations = pd.Index(map(repr, names), name="Column")
        headers = Column("", np.arange(len(names)), names, locations)
        is_total = find_total_rows([headers], counts.T, totals)
        columns = sheet.columns[label_count:]
        sheet.drop_columns([columns[index] for index in np.flatnonzero(is_total)], "totals")
        counts = counts[:, ~is_total]
    return counts


def _tabulate_rows(
    sheet: Sheet, label_count: int, counts: Array | None, is_grid: bool, options: TableOptions
) -> tuple[list[Column], Array]:
    """Return the cleaned label columns, and `counts` summed by them. None counts each row once."""
    row_count, missing = sheet.row_count, options.missing
    if is_grid and missing == "refuse" and "" not in sheet.columns[label_count - 1].factors[1]:
        missing = "keep"  # a grid's row labelled NA is a level
    _resolve_missing_labels(sheet, label_count, missing)
    raw_labels = sheet.columns[:label_count]
    labels = [merge_spellings(column, options.spelling, sheet.notes) for column in raw_labels]
    if counts is not None and sheet.row_count < row_count:
        counts = _parse_count_matrix(sheet.columns[label_count:])
    if (
        counts is not None
        and not options.columns
        and (is_repeat := find_duplicate_rows(labels)).any()
    ):
        if is_grid and find_duplicate_rows(raw_labels).any():
            raise ValueError(f"{labels[-1].describe_cell(is_repeat)} for the second time.")
        sheet.notes.append("added up the rows with equal labels")
    return labels, _sum_by_labels(labels, counts)


def _label_grid(
    labels: Sequence[Column], counts: Array, axis_name: str, headers: Sequence[Hashable]
) -> Table:
    """Label an axis by each of `labels`, and the last axis by `axis_name` and `headers`."""
    if not labels and len(counts) == 1:
        return Table(counts[0], [axis_name], [headers])
    if not labels:
        return Table(counts, ["Row", axis_name], [range(1, len(counts) + 1), headers])
    names = ["Row"] if len(labels) == 1 and not labels[0].header else [c.name for c in labels]
    names.append(axis_name + " 2" * (axis_name in names))
    return Table(counts, names, [*(column.factors[1] for column in labels), headers])


def interpret_table(sheet: Sheet, options: TableOptions, axis_name: str = "") -> Table:
    """Return the table in `sheet`. `axis_name` names a grid's last axis, if it is known."""
    # Step 1: find the header, the layout, and the columns of labels and of counts.
    if sheet.header_line:
        sheet.set_header(infer_header(sheet) if options.header is None else options.header)
    layout = _select_columns_and_layout(sheet, options)
    labels, count_columns = _split_labels_and_counts(sheet, layout)
    sheet.columns, label_count = labels + count_columns, len(labels)
    is_grid = len(count_columns) > 1 or not labels
    if labels and is_grid:
        axis_name = axis_name or _extract_axis_name(sheet, label_count)
        sheet.columns[:label_count] = forward_fill_labels(sheet.columns[:label_count])
    # Step 2: drop the totals, and the variable name that SPSS writes beside its levels.
    counts = _drop_totals(sheet, label_count, options.totals) if count_columns else None
    if counts is None and options.totals is not False:
        _drop_total_of_cases(sheet)
    if label_count == 2 and not labels[0].header and len(sheet.columns[0].factors[1]) == 1:
        outer, inner, *rest = sheet.columns
        sheet.columns, label_count = [replace(inner, header=outer.get_cell(0)), *rest], 1
    # Step 3: sum the rows by their labels, and label the axes.
    if labels or counts is None:
        labels, counts = _tabulate_rows(sheet, label_count, counts, is_grid, options)
    if is_grid:
        positions = {column.position for column in sheet.columns}
        headers = [
            column.header if column.header != "" else number
            for number, column in enumerate(count_columns, 1)
            if column.position in positions
        ]
        table = _label_grid(labels, counts, axis_name or "Column", headers)
    else:
        table = Table(counts[..., 0], [c.name for c in labels], [c.factors[1] for c in labels])
    counts = as_counts(table.counts, format_location=table.format_cell)
    return Table(counts, table.names, table.levels, sheet.notes)
