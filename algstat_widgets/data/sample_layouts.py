"""Interpret a `Sheet` as measurements: one observation a row, or bins with their counts."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.formatting import format_count, format_list
from ..core.types import Array
from ..core.validation import as_counts, make_read_only
from . import patterns
from .bins import Bins, repeat_rows
from .columns import Column
from .numerals import infer_decimal_mark, is_label_sequence, is_number, is_year, parse_number
from .provenance import Provenance, build_ambiguity_error
from .sheet import Sheet
from .totals import build_total_error, confirm_unlabelled_total

_BOUND = r"([-−]?[\d.]+(?:,\d+)??)"
_INTERVAL = re.compile(rf"(?!\d{{4}}-\d\d$)[\[(]? ?{_BOUND} ?(?:[-–—;,]|to) ?{_BOUND} ?[\])]?")
_OPEN_INTERVAL = re.compile(r"[\d.,]+ ?[-–+]")
_STATISTICS = (np.sum, np.mean, np.median, np.min, np.max, np.std, lambda x: np.std(x, ddof=1))


class SampleOptions(NamedTuple):
    """The arguments of `read_samples` that control how cells are interpreted."""

    columns: str | Sequence[str] | None
    counts: str | bool | None
    categories: bool
    missing: str
    totals: bool | None
    header: bool | None


def _is_header_unlike_values(column: Column) -> bool:
    """Return whether an integer in the first row differs in kind from the values below it."""
    if not str(column.header).isdecimal():
        return False
    values = column.parse_numbers(strict=False)[:200]
    if not len(values := values[np.isfinite(values)]):
        return False
    distance = abs(parse_number(column.header) - np.median(values))
    is_outlier = len(values) > 3 and distance > 2 * np.ptp(values)
    is_lone_year = is_year(column.header) and not is_year(int(values[0]))
    return bool(is_outlier or is_lone_year or (values % 1 > 0).mean() > 0.8)


def _infer_header(sheet: Sheet) -> bool:
    if not sheet.row_count:
        return not any(is_number(column.header) for column in sheet.columns)
    numeric = [c for c in sheet.columns if c.is_numeric or _holds_intervals(c, False)]
    skipped = (patterns.MISSING, patterns.BAD_NUMBER, _INTERVAL, _OPEN_INTERVAL)
    texts = [str(column.header) for column in numeric if not is_number(column.header)]
    if any(not any(pattern.fullmatch(text) for pattern in skipped) for text in texts):
        return True
    if (first := sheet.columns[0]).header == "" and sheet.row_count > 2 and first.is_row_number:
        return True
    headers = [column.header for column in numeric if is_number(column.header)]
    is_unlike = [_is_header_unlike_values(column) for column in numeric if is_number(column.header)]
    is_ambiguous = all(is_unlike) or (
        len(headers) > 2 and is_label_sequence(headers) and any(is_unlike)
    )
    is_ambiguous |= len(headers) > 1 and [*map(str, headers)] == [*map(str, range(len(headers)))]
    if numeric and len(set(headers)) == len(headers) and (is_ambiguous or texts):
        raise sheet.build_header_error()
    return not numeric


def _holds_intervals(column: Column, has_counts: bool) -> bool:
    """Beside counts, "(0,10)" is an interval and not a negative number."""
    cells = [str(level) for level in (column.levels or [])[:40] if level != ""]
    matches = [
        cell for cell in cells if _INTERVAL.fullmatch(cell) or _OPEN_INTERVAL.fullmatch(cell)
    ]
    flags = [not is_number(cell) or (has_counts and cell[-1] in ")-") for cell in matches]
    return 2 * sum(flags) > len(cells)


def _parse_midpoints(column: Column) -> Array:
    codes, levels = column.factors
    matches = [_INTERVAL.fullmatch(str(level)) for level in levels]
    bounds = [match.groups() if match else ("", "") for match in matches]
    mark = infer_decimal_mark(bound for pair in bounds for bound in pair) or "."
    midpoints = np.mean([[parse_number(bound, mark) for bound in pair] for pair in bounds], axis=1)
    if (invalid := np.isnan(midpoints)[codes]).any():
        raise ValueError(f"{column.describe_cell(invalid)}, but a bin needs two ends, as in 10–20.")
    return midpoints[codes]


def _drop_summary_rows(sheet: Sheet, totals: bool | None) -> None:
    """Drop the closing rows that are named for a statistic and hold one of the rows above."""
    labels, end = [column for column in sheet.columns if column.levels], sheet.row_count
    names: list[str] = []
    while end > 1 and len(names) < 10:
        cells = [(c, c.get_cell(end - 1)) for c in labels]
        summary_cells = [(c, cell) for c, cell in cells if patterns.SUMMARY.fullmatch(str(cell))]
        if (
            not summary_cells
            or (summary_cells[0][0].values == summary_cells[0][0].values[end - 1]).sum() > 1
        ):
            break  # a label that recurs is a category, such as the rating "Average"
        names.append(summary_cells[0][1].lower())
        end -= 1
    if end == sheet.row_count:
        return
    numbers = [c.parse_numbers(strict=False) for c in sheet.columns if c.is_numeric]
    is_verified = all(
        np.isnan(value)
        or any(
            _is_rounding_of(value, compute_statistic(above)) for compute_statistic in _STATISTICS
        )
        for column in numbers
        if len(above := column[:end][np.isfinite(column[:end])]) > 1
        for value in column[end:]
    )
    is_lone_name = names in (["max"], ["min"])
    if not totals and (not is_verified or is_lone_name or end < 3):
        if is_lone_name and not is_verified:
            return
        rows = sheet.columns[0].rows
        raise build_total_error(f"{rows.name} {rows[end]} may be a summary of the rows above it.")
    sheet.drop_rows(np.arange(sheet.row_count) >= end, "summaries")


def _is_rounding_of(value: float, exact: float) -> bool:
    decimals = len(f"{value:.10f}".rstrip("0").partition(".")[2])
    return abs(value - exact) <= min(0.51 * 10.0**-decimals, 0.02 * abs(exact)) + 1e-9 * abs(exact)


def _are_bin_bounds(columns: Sequence[Column]) -> bool:
    names = [column.name for column in columns]
    return len(names) == 2 and all(
        map(re.fullmatch, (patterns.LOWER, patterns.UPPER), names, strict=True)
    )


def _drop_identifiers(sheet: Sheet, numeric: list[Column]) -> list[Column]:
    """Return the numeric columns without those that number the rows."""
    has_header = any(column.header != "" for column in numeric)
    named = [c for c in numeric if has_header and patterns.IDENTIFIER.fullmatch(str(c.header))]
    named = [c for c in named if not (c.parse_numbers(strict=False) % 1 > 0).any()]
    others = [column for column in numeric if column not in named]
    for column in named if others else []:
        if not column.is_row_number and column.name.lower() in ("index", "obs"):
            choices = {
                tuple(c.name for c in others): "Leave it out",
                tuple(c.name for c in numeric if c.header != ""): "It is a measurement",
            }
            question = f"Column {column.name!r} may hold identifiers or measurements."
            raise build_ambiguity_error(question, "columns", choices)
    sheet.drop_columns(named if others else [], "row numbers")
    return others or numeric


def _find_count_column(numeric: list[Column], intervals: list[Column]) -> Column | None:
    """Return the column of counts, if the other columns describe the bins of one variable."""
    named = [column for column in numeric if patterns.COUNT.fullmatch(column.name)]
    candidates = named or (numeric if len(intervals) == len(numeric) == 1 else [])
    others = [column for column in numeric + intervals if column not in candidates]
    if len(candidates) != 1 or not (len(others) == 1 or _are_bin_bounds(others)):
        return None
    counts = candidates[0].parse_lenient_counts()
    if (counts % 1 > 0).any() or (counts < 0).any() or not (named or others[0].is_unique):
        return None
    if named and (intervals or len(others) == 2):
        return named[0]
    steps = np.diff(others[0].parse_numbers(strict=False))
    is_sorted = (steps > 0).all() or (steps < 0).all() or (np.diff(counts) <= 0).all()
    if named and is_sorted and others[0].is_unique:
        return named[0]
    name = candidates[0].name
    question = f"Column {name!r} may hold the counts of {others[0].name!r}, or measurements."
    raise build_ambiguity_error(question, "counts", {name: "Counts", False: "Measurements"})


def _select_columns(
    sheet: Sheet, options: SampleOptions
) -> tuple[list[Column], list[Column], Column | None]:
    """Return the variables, the columns whose cells are intervals, and the column of counts."""
    columns, counts, categories = options.columns, options.counts, options.categories
    has_counts = bool(counts) or any(patterns.COUNT.fullmatch(c.name) for c in sheet.columns)
    intervals = [column for column in sheet.columns if _holds_intervals(column, has_counts)]
    numeric = [c for c in sheet.columns if c.is_numeric and c not in intervals and not c.is_empty]
    count = sheet.find_columns(counts)[0] if isinstance(counts, str) else None
    selected = sheet.find_columns(columns) if columns else []
    numeric = numeric if selected else _drop_identifiers(sheet, numeric)
    texts = [c for c in sheet.columns if not c.is_numeric and categories and not c.is_unique]
    has_no_counts = texts or (selected and set(numeric) <= set(selected) and not intervals)
    if counts is None and not has_no_counts:
        count = _find_count_column(numeric, intervals)
    if not selected:
        selected = [c for c in sheet.columns if c in numeric + texts or (count and c in intervals)]
        sheet.drop_columns([c for c in sheet.columns if c not in [*selected, count]], "not numeric")
    count = None if selected == [count] else count
    if not (selected := [column for column in selected if column is not count]):
        raise ValueError(
            "No column holds numbers. To read text as categories, pass categories=True."
        )
    return selected, [column for column in intervals if column not in texts], count


def _parse_variables(
    sheet: Sheet, selected: list[Column], intervals: list[Column], missing: str
) -> tuple[dict[str, Array | pd.Categorical], Array]:
    """Return the values of each selected column, and a mask of the incomplete rows."""
    arrays, is_incomplete = {}, np.zeros(sheet.row_count, bool)
    for column in selected:
        is_binned = column in intervals
        if column.is_numeric or is_binned:
            values = _parse_midpoints(column) if is_binned else column.parse_numbers()
            is_incomplete |= np.isnan(values)
            sheet.notes += [f"{column.name} is in {unit}" for unit in column.list_unit_symbols()]
        else:
            values = pd.Categorical.from_codes(*column.factors)
            is_incomplete |= column.match_cells(patterns.NOT_AVAILABLE)
        if missing != "drop" and is_incomplete.any():
            choices = {"drop": "Leave out incomplete rows"}
            raise build_ambiguity_error(
                f"{column.describe_cell(is_incomplete)}.", "missing", choices
            )
        arrays[column.name] = values
    return arrays, is_incomplete


def interpret_samples(sheet: Sheet, options: SampleOptions) -> pd.Series | pd.DataFrame | Bins:
    """Return the measurements in `sheet`."""
    # Step 1: find the header, and parse the variables.
    if sheet.header_line:
        sheet.set_header(_infer_header(sheet) if options.header is None else options.header)
    if options.totals is not False:
        _drop_summary_rows(sheet, options.totals)
    selected, intervals, count = _select_columns(sheet, options)
    arrays, is_incomplete = _parse_variables(sheet, selected, intervals, options.missing)
    # Step 2: drop an unlabelled total, and the incomplete rows.
    sheet.columns = [count or selected[0]]
    measurements = [values for values in arrays.values() if values.dtype == float]
    if not count and confirm_unlabelled_total(measurements, selected[0].rows, options.totals):
        sheet.drop_total_row()
        arrays, is_incomplete = {name: v[:-1] for name, v in arrays.items()}, is_incomplete[:-1]
    frame = pd.DataFrame(arrays, copy=False)
    if is_incomplete.any():
        sheet.drop_rows(is_incomplete, "incomplete")
        frame = frame[~is_incomplete].reset_index(drop=True)
        for name in frame.select_dtypes("category"):
            frame[name] = frame[name].cat.remove_unused_categories()
    # Step 3: counts make bins of one variable, and repeat the rows of several.
    if count:
        frequencies = make_read_only(as_counts(sheet.columns[0].parse_counts()))
        frame = (frame / 2).sum(axis=1).to_frame("value") if _are_bin_bounds(selected) else frame
        if frame.shape[1] == 1:
            midpoints = make_read_only(np.array(frame, float)[:, 0])
            return Bins(midpoints, frequencies, frame.columns[0], tuple(sheet.notes))
        frame = frame.iloc[repeat_rows(np.arange(len(frame)), frequencies)].reset_index(drop=True)
    elif len(frame) == 1 and selected[0].header == "":  # a list, typed on one line
        frame = pd.DataFrame({"value": frame.to_numpy()[0]})
    result = frame.squeeze("columns")
    description = f"{format_count(len(frame), 'observation')} of {format_list(frame.columns, 6)}"
    result.attrs["provenance"] = Provenance(description, tuple(sheet.notes))
    return result
