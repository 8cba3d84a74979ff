"""Infer the header and the layout of a contingency table from its cells."""

import math
import re
from collections.abc import Sequence

import numpy as np

from ..core.formatting import format_list
from . import patterns
from .columns import Column, find_duplicate_rows, list_true_flags
from .numerals import is_label_sequence, is_number, is_year
from .provenance import AmbiguousInputError, Interpretation
from .sheet import Sheet
from .table_columns import find_count_column, holds_labels, is_key, split_grid

LAYOUTS = {
    "grid": "Labels first, then a column of counts for each level",
    "counts": "Every column holds counts",
    "long": "One row for each cell, with its count",
    "cases": "One row for each case",
}
_MIN_CASE_COUNT = 20  # fewer rows do not show that numbers are category codes


def infer_header(sheet: Sheet) -> bool:
    """Return whether the first row holds names, or raise `AmbiguousInputError`."""
    corner, *rest = headers = [column.header for column in sheet.columns]
    numeric = [column for column in sheet.columns if column.is_numeric]
    text_columns = [column for column in sheet.columns if not is_number(column.header)]
    recurring = [c for c in text_columns if c.header != "" and c.header in c.factors[1]]
    names = [str(c.header) for c in numeric if c in text_columns and c not in recurring]
    is_named = any(name and not patterns.BAD_NUMBER.fullmatch(name) for name in names)
    if not sheet.row_count:
        return len(text_columns) == len(headers)
    if is_named or corner == "":
        return True
    if len(text_columns) == len(headers) and not recurring:
        return True
    labels = [c.header for c in sheet.columns if c not in text_columns]
    if len(text_columns) == len(headers):  # "smoker" may name the column that also has "non-smoker"
        is_ambiguous = len(recurring) < len(headers) or any(
            re.search(rf"\bno[nt]?\W?{re.escape(str(c.header))}$", str(level), re.IGNORECASE)
            for c in text_columns
            for level in c.factors[1][:50]
        )
    elif any(not column.is_numeric and is_number(column.header) for column in sheet.columns):
        is_ambiguous = not recurring
    elif len(labels) == 1:
        is_ambiguous = is_year(labels[0]) and not is_year(numeric[-1].get_cell(0))
    elif text_columns:
        is_distinct = len(set(labels)) == len(labels)
        is_ambiguous = is_label_sequence(labels) or (is_distinct and sheet.row_count > 1)
        is_ambiguous &= not recurring or len(recurring) < len(text_columns)
    else:
        is_ambiguous = is_label_sequence(headers) and (sheet.row_count == 1 or is_year(corner))
        is_ambiguous |= all(map(is_year, rest)) or str(headers) == str(
            [*map(str, range(len(headers)))]
        )
    if is_ambiguous:
        raise sheet.build_header_error("counts" if numeric else "a case")
    return False


def _suggests_labels(column: Column) -> bool:
    """Return whether the name or the values of a numeric column are unlike those of counts."""
    levels, values = column.factors[1][:50], column.parse_lenient_counts()
    if patterns.VARIABLE.fullmatch(column.name) or 2 * len(levels) <= len(values):
        return True
    is_round = ((values <= 5) | (values % 5 == 0) | (values % 1 != 0)).all()
    is_padded = any(re.match(r"0\d", str(level)) for level in levels)
    is_descending = len(values) == 3 and values[0] > values[1] > values[2]  # common by chance
    is_sequence = is_label_sequence(levels) and (is_year(levels[0]) or not is_descending)
    return bool(is_round or is_padded or is_sequence)


def _find_stated_layout(columns: Sequence[Column]) -> str | None:
    """Return the layout that the header or a full factorial shows, although labels are numbers."""
    *others, last = columns
    named = [column for column in columns if not is_number(column.header)]
    if len(columns) < 2 or not last.is_numeric or last.header == "":
        return None
    if all(patterns.LEVEL.fullmatch(c.name) and c.is_numeric for c in columns):
        are_codes = columns[0].parse_lenient_counts().max() <= len(last.values)
        return None if are_codes or not columns[0].is_unique else "counts"
    if len(named) < len(others) and named == split_grid(columns)[0] and is_key(named):
        is_square = [str(c.header) for c in columns[1:]] == [*map(str, columns[0].factors[1])]
        is_named = not any(patterns.IDENTIFIER.fullmatch(str(c.header)) for c in named)
        return "grid" if is_named or is_square else None
    sizes = [len(column.factors[1]) for column in others]
    is_factorial = len(sizes) > 1 and min(sizes) > 1 and math.prod(sizes) == len(last.values)
    return "long" if is_factorial and len(last.factors[1]) > 2 and is_key(others) else None


def _list_layouts_with_count_column(
    columns: Sequence[Column], count_column: Column, has_text: bool
) -> list[str]:
    """Return the plausible layouts, given that `count_column` has a name such as "count"."""
    first, row_count = columns[0], len(count_column.values)
    labels, counts = split_grid(columns)
    others = [column for column in columns if column is not count_column]
    # A column "n" may be the level "no" beside "y", or the total of a grid's row.
    if len(others) == 1 and first.name.lower() == "y" and not has_text:
        return ["counts", "long"]
    if count_column.name.lower() == "n" and len(counts) > 1 and is_key(labels) and len(labels) == 1:
        values = np.array([column.parse_lenient_counts() for column in counts])
        is_total = np.array_equal(values[:-1].sum(axis=0), values[-1])
        if is_total or any(column.name.lower() == "y" for column in counts):
            return ["grid"]
    is_variable = 2 * len(count_column.factors[1]) <= row_count and not is_key(others)
    is_variable |= row_count >= 10 and {*map(str, count_column.factors[1])} == {"0", "1"}
    is_grid = len(counts) > 1 and count_column in counts and is_key(labels)
    is_grid |= not has_text and count_column is first and first.is_unique
    return list_true_flags(long=True, grid=is_grid, cases=is_variable)


def _list_layouts_with_text_key(
    text_columns: Sequence[Column], numeric: Sequence[Column]
) -> list[str]:
    """Return the plausible layouts, given that the text columns identify the rows."""
    row_count = len(numeric[0].values)
    is_binary = row_count >= 10 and all(len(column.factors[1]) <= 2 for column in numeric)
    has_identifier = (
        len(text_columns) > 1 and row_count > 4 and any(c.is_unique for c in text_columns)
    )
    is_grid = len(numeric) > 1
    return list_true_flags(grid=is_grid, long=not is_grid, cases=is_binary or has_identifier)


def _list_layouts_with_unnamed_index(columns: Sequence[Column], repeat_count: int) -> list[str]:
    """Return the plausible layouts, given a numeric first column below an empty corner."""
    index, *variables = columns
    is_cases = 4 * repeat_count >= len(index.values) or (index.is_row_number and repeat_count)
    is_long = len(variables) > 2 and index.is_row_number and not variables[0].is_unique
    is_long = is_long and is_key(variables[:-1])
    return list_true_flags(
        grid=index.is_unique, long=is_long, cases=is_cases or not index.is_unique
    )


def _list_numeric_layouts(
    columns: Sequence[Column], has_index: bool, repeat_count: int, is_grid: bool, is_long: bool
) -> list[str]:
    """Return the plausible layouts of cells that are all numbers.

    `is_grid` and `is_long` say whether those layouts would give each row distinct labels.
    """
    first, labels, variables = columns[0], split_grid(columns)[0], columns[has_index:]
    row_count, has_header = len(first.values), columns[-1].header != ""
    is_cases = row_count > 2 and not any(column.is_unique for column in variables)
    is_cases &= has_header or repeat_count > 0
    is_sequence = row_count > 2 - has_header and is_label_sequence(first.factors[1][:50])
    if not has_header:  # bare counts are common, so another layout needs evidence
        is_factorial = math.prod(len(c.factors[1]) for c in labels) < 2 * row_count
        is_grid &= is_sequence if len(labels) == 1 else is_factorial
        is_long &= is_sequence if len(columns) == 2 else len(labels) > 1 and is_factorial
    elif not _suggests_labels(first):
        is_grid = is_long = False
    elif first.is_unique:
        is_long &= len(columns) == 2 and (row_count > 2 or is_sequence)
    return list_true_flags(grid=is_grid or has_index, counts=True, long=is_long, cases=is_cases)


def _has_index_column(columns: Sequence[Column]) -> bool:
    """Return whether the first column is numeric and has the header of a row index."""
    first, has_header = columns[0], columns[-1].header != ""
    is_named_as_index = has_header and bool(patterns.IDENTIFIER.fullmatch(str(first.header)))
    is_candidate = is_named_as_index and len(columns) > 1 and first.is_numeric
    return is_candidate and (first.is_unique or first.header == "")


def _list_layouts(sheet: Sheet) -> list[str]:
    """Return the layouts that the cells make plausible, using the strongest evidence first."""
    columns, row_count, first = sheet.columns, sheet.row_count, sheet.columns[0]
    numeric = [column for column in columns if not holds_labels(column)]
    text_columns = [column for column in columns if column not in numeric]
    # Step 1: only text, or a single row of numbers.
    if not numeric or (row_count == 1 and not text_columns):
        return ["counts" if numeric else "cases"]
    # Step 2: a named column of counts, or text that identifies the rows.
    if count_column := find_count_column(columns):
        return _list_layouts_with_count_column(columns, count_column, bool(text_columns))
    if is_key(text_columns):
        return _list_layouts_with_text_key(text_columns, numeric)
    # Step 3: the header, unless repeated rows show that the numbers are category codes.
    has_index = _has_index_column(columns)
    variables = columns[has_index:]
    repeat_count = find_duplicate_rows(variables).sum()
    is_coded = 2 * repeat_count >= row_count >= _MIN_CASE_COUNT
    if not is_coded and (stated_layout := _find_stated_layout(columns)):
        return [stated_layout]
    if not is_coded and has_index and first.header == "":
        return _list_layouts_with_unnamed_index(columns, repeat_count)
    # Step 4: the layouts in which no two rows have the same labels.
    labels, counts = split_grid(columns)
    is_long = len(variables) > 1 and is_key([c for c in variables if c is not numeric[-1]])
    is_grid = len(counts) > 1 and is_key(labels)
    if text_columns:
        is_measured = len(numeric) == 1 and len(numeric[0].factors[1]) > 2
        if is_coded and not is_measured:
            return ["cases"]
        return list_true_flags(grid=is_grid, long=is_long or not is_grid, cases=True)
    if is_coded and columns[-1].header != "":
        is_binary = all(len(column.factors[1]) <= 2 for column in variables)
        is_labelled = has_index and first.is_unique and not (is_binary or first.is_row_number)
        return list_true_flags(grid=is_labelled, cases=True)
    return _list_numeric_layouts(columns, has_index, repeat_count, is_grid, is_long)


def choose_layout(sheet: Sheet) -> str:
    """Return the only plausible layout, or raise `AmbiguousInputError` with the alternatives."""
    columns, layouts = sheet.columns, _list_layouts(sheet)
    choices = [Interpretation(LAYOUTS[layout], {"layout": layout}) for layout in layouts]
    text_columns = [column for column in columns if holds_labels(column)]
    if layouts[0] == "grid" and is_key(text_columns) and text_columns != split_grid(columns)[0]:
        order = [column.name for column in sorted(columns, key=lambda c: c not in text_columns)]
        choices.append(Interpretation("Only text labels the rows", {"columns": order}))
    if layouts[-1] == "cases" and any(column.is_unique for column in text_columns):
        names = [
            column.name for column in columns if column not in text_columns or not column.is_unique
        ]
        choices[-1] = Interpretation(LAYOUTS["cases"], {"layout": "cases", "columns": names})
    if len(choices) == 1:
        return layouts[0]
    numeric = [column for column in columns if column not in text_columns]
    names = [repr(c.name) if c.header != "" else f"column {c.position + 1}" for c in numeric]
    question = f"Cannot tell whether {format_list(names)} holds counts or categories."
    if (
        len(text_columns) == 1
        and sheet.row_count < _MIN_CASE_COUNT
        and not text_columns[0].is_unique
    ):
        question = (
            f"{text_columns[0].describe_cell(find_duplicate_rows(text_columns))} again. {question}"
        )
    raise AmbiguousInputError(question, choices)
