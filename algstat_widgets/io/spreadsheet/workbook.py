"""Read Excel and OpenDocument workbooks. Numbers keep their type and value."""

import zipfile
from collections.abc import Hashable, Sequence
from dataclasses import replace
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd

from ...core.formatting import format_list, format_unknown_name_error
from ...data.columns import Column, DecimalMarks, factorize_cells, find_empty_rows
from ...data.patterns import NODE_SHEET, NOTE_SHEET
from ...data.provenance import build_ambiguity_error
from ...data.sheet import Sheet
from ..text import require_size
from .delimited import normalize_cells
from .regions import HEAD_ROW_COUNT, TAIL_ROW_COUNT, Region

type Rows = list[list[Any]]

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def load_worksheets(content: bytes) -> dict[str, Rows]:
    """Return the rows of each sheet that is not empty."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(BytesIO(content)):
            require_size(sum(part.file_size for part in zipfile.ZipFile(BytesIO(content)).filelist))
        book = CalamineWorkbook.from_filelike(BytesIO(content))
        sheets = [book.get_sheet_by_name(n, load_merged_cells=False) for n in book.sheet_names]
    except (CalamineError, zipfile.BadZipFile, NotImplementedError) as error:
        raise ValueError(f"This is not a workbook that can be read: {error}.") from None
    return {s.name: s.to_python(False, preserve_errors=True) for s in sheets if s.height}


def _is_prose(rows: Rows) -> bool:
    nonempty_rows = [
        filled for row in rows[:50] if (filled := [cell for cell in row if cell != ""])
    ]
    return 2 * sum(len(row) == 1 and str(row[0]).count(" ") > 1 for row in nonempty_rows) >= len(
        nonempty_rows
    )


def select_worksheet(sheets: dict[str, Rows], name: str | None) -> Rows:
    """Return the sheet called `name`, or else the only one that holds data."""
    if name is not None and name not in sheets:
        raise ValueError(format_unknown_name_error("sheet", name, sheets))
    names = [n for n in sheets if not (NOTE_SHEET.fullmatch(n) or NODE_SHEET.fullmatch(n))]
    names = [n for n in names if not _is_prose(sheets[n])] or list(sheets)
    if name is None and len(names) > 1:
        question = f"The workbook has the sheets {format_list(names)}."
        raise build_ambiguity_error(question, "sheet", {n: f"Sheet {n}" for n in names})
    return sheets[name or names[0]] if sheets else []


def _simplify_number(cell: Hashable) -> Hashable:
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _format_cells(cells: Sequence[Hashable]) -> list[str]:
    """Return cells as labels, with 3.0 as "3" and an error as its code, such as "#DIV/0!"."""
    return normalize_cells([str(getattr(x, "value", x)) for x in map(_simplify_number, cells)])


def read_worksheet(
    rows: Rows, decimal: str | None, header: bool | None, skip_rows: int | None
) -> Sheet:
    """Return the cells of a worksheet."""
    head = enumerate(rows[: HEAD_ROW_COUNT + (skip_rows or 0)], 1)
    region = Region({line: _format_cells(row) for line, row in head if line > (skip_rows or 0)})
    tail = [_format_cells(row) for row in rows[-TAIL_ROW_COUNT:]]
    end = len(rows) - region.skip_footnotes(tail, len(rows))
    region.skip_titles(skip_rows)
    body = np.array(rows[region.header_line - 1 : end], object)
    lines = pd.RangeIndex(region.start_line + 1, max(end, region.start_line) + 1, name="Line")
    columns, marks = [], DecimalMarks(decimal, decimal)
    name: Hashable
    for position, name in enumerate(region.header[: body.shape[1]]):
        cells = body[len(body) - len(lines) :, position]
        if isinstance(number := body[0, position], float):
            name = _simplify_number(number)
        if {*map(type, cells)} == {float}:
            values = cells.astype(float)
            is_integral = ((values % 1 == 0) & (abs(values) < 2**53)).all()
            column = Column(name, values.astype(int) if is_integral else values, None, lines)
        else:
            texts = _format_cells([None if isinstance(x, float) else x for x in cells])
            typed = [
                x if isinstance(x, float) else text for x, text in zip(cells, texts, strict=True)
            ]
            codes, levels = factorize_cells(np.array(typed, object))
            levels = list(map(_simplify_number, levels))
            column = Column(name, codes, levels, lines)
        columns.append(replace(column, position=position, decimal_marks=marks))
    return region.build_sheet(columns, find_empty_rows(columns), header)
