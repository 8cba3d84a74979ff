"""Read delimited text. `csv` splits the first and last rows, and pandas the body."""

import csv
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from io import BytesIO
from itertools import islice

import numpy as np
import pandas as pd

from ...data.columns import DECIMAL_MARKS, Column, DecimalMarks, factorize_cells, find_empty_rows
from ...data.numerals import is_number
from ...data.patterns import COMMENT, COUNT, MISSING
from ...data.provenance import build_ambiguity_error
from ...data.sheet import Sheet
from .regions import HEAD_ROW_COUNT, TAIL_ROW_COUNT, Region, Row

DELIMITERS = {"\t": "Tabs", ";": "Semicolons", "|": "Bars", ",": "Commas", " ": "Spaces"}
_NA_VALUES = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL"]
_QUOTED = re.compile(r'"[^"]*"')
_PHASED_GENOTYPE = re.compile(r"(?<![^,;\s])[012.ACGT]\|[012.ACGT](?![^,;\s])")


def normalize_cells(cells: Sequence[str]) -> Row:
    """Remove surplus white space, and give each accented letter one code point."""
    joined = unicodedata.normalize("NFC", " ".join("\0".join(cells).replace("\u200b", "").split()))
    return joined.replace(" \0", "\0").replace("\0 ", "\0").split("\0")[: len(cells)]


def _split_rows(lines: Iterable[str], delimiter: str, limit: int | None = None) -> list[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        return list(map(normalize_cells, islice(reader, limit)))
    except csv.Error as error:
        raise ValueError(f"Line {reader.line_num} cannot be read: {error}.") from None


def _is_split_by_wide_gaps(lines: list[str]) -> bool:
    """Return whether two or more spaces separate a header and rows of a label and numbers."""
    lines = [line for line in lines if line.strip()]
    rows = [re.split(" {2,}", line.strip()) for line in lines]
    is_data = [len(row) > 1 and all(is_number(c) and " " not in c for c in row[1:]) for row in rows]
    start = is_data.index(True) if any(is_data) else 0
    if not start or not all(is_data[start:]) or re.search(r'[\t;|"]|,\s', "".join(lines[start:])):
        return False
    width, header, word_count = len(rows[-1]), rows[start - 1], len(lines[start - 1].split())
    has_no_corner = len(header) == width - 1 > 1 and word_count != width
    is_even = all(len(row) == width for row in rows[start:])
    return is_even and (len(header) == width or has_no_corner)


def _infer_delimiter(lines: list[str], decimal: str | None, holds_samples: bool) -> str:
    """Return the delimiter that splits the most lines into the same number of cells."""
    lines = [_QUOTED.sub('"q"', line.strip(" \n"))[:2000] for line in lines[:60] if line.strip()]
    lines = [line for line in lines if not COMMENT.match(line)][:40] or lines[:1] or [""]
    if "|" not in _PHASED_GENOTYPE.sub("", "\n".join(lines)):
        lines = [line.replace("|", "/") for line in lines]
    # Step 1: the commas and spaces in a single column of numbers are not delimiters.
    first, *rest = [line for line in lines if not MISSING.fullmatch(line)] or [""]
    body = rest[next((i for i, line in enumerate(rest[:3]) if is_number(line)), 0) :]
    if holds_samples and all(map(is_number, body or [first])) and body[:1] == rest[:1]:
        has_one_name = not is_number(first) and "," not in first
        is_split = all("," in line for line in lines) and (
            is_number(first) or re.fullmatch(r"[^,]+, [^,]+", first)
        )
        if is_split and decimal is None:
            question = f"{lines[-1]!r} may be one number or two."
            raise build_ambiguity_error(question, "decimal", DECIMAL_MARKS)
        is_spaced = all(line.count(" ") == first.count(" ") > 0 for line in lines)
        if decimal == "," if is_split else (has_one_name or is_number(first)) and not is_spaced:
            return "\t"
    # Step 2: list the delimiters that split most lines.
    splits, scores = {}, {}
    for delimiter in (d for d in DELIMITERS if any(d in line for line in lines)):
        rows = [_split_rows([line], delimiter)[0] for line in lines]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        later = rows[len(rows) // 3 :]
        is_header_split = delimiter != " " and len(rows[0]) > 1 and " " not in lines[-1]
        if 2 * sum(len(row) > 1 for row in later) >= len(later) or is_header_split:
            splits[delimiter], scores[delimiter] = rows, max(widths.values())
    # Step 3: a comma in a number or before a space belongs to its cell, if another delimiter fits.
    for delimiter, rows in splits.items():
        cells = [cell for row in rows[len(rows) // 3 :] for cell in row if "," in cell]
        is_prose = delimiter != " " and all(not re.search(r",\S", c) or is_number(c) for c in cells)
        is_even = delimiter != " " or scores[delimiter] > scores.get(",", 0)
        is_even |= all(
            any(map(str.isdecimal, row[1:])) for row in rows[len(rows) // 3 + 1 :] or [[]]
        )
        if delimiter != "," and is_even and (is_prose or all(map(is_number, cells))):
            scores.pop(",", None)
    best = [
        d for d in scores if d != " " and scores[d] == max(scores[o] for o in scores if o != " ")
    ]
    if len(best) > 1 and best[0] != "\t":
        choices = {delimiter: DELIMITERS[delimiter] for delimiter in best}
        raise build_ambiguity_error(
            "Several characters split the lines evenly.", "delimiter", choices
        )
    delimiter = (best or [*scores, "\t"])[0]
    # Step 4: below a single name, a character may be part of the labels in one column.
    top, *rows = splits.get(delimiter, [[]])
    if len(top) == 1 < len(rows) and not any(is_number(cell) for row in rows for cell in row):
        is_uneven = delimiter == " " and scores[" "] < len(rows)
        if is_uneven or any(not set(rows[0]).isdisjoint(row) for row in rows[1:]):
            choices = {"\t": "There is one column", delimiter: DELIMITERS[delimiter]}
            question = f"{delimiter!r} may separate columns, or be part of the labels."
            raise build_ambiguity_error(question, "delimiter", choices)
    return delimiter


def _parse_body(
    text: bytes, region: Region, delimiter: str, numeric: set[int], mark: str
) -> pd.DataFrame:
    file, positions, offset = BytesIO(text), range(region.width), region.start_line
    _split_rows(map(bytes.decode, file), delimiter, offset)  # pandas' skiprows slows every line
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                file,
                sep=delimiter,
                names=positions,
                dtype={index: object for index in positions if index not in numeric},
                decimal=mark if numeric else ".",
                keep_default_na=False,
                na_values={index: _NA_VALUES if index in numeric else [] for index in positions},
                skip_blank_lines=False,
                skipinitialspace=b" " in text,  # slow, even where there is none
            )
    except pd.errors.ParserError as error:
        cause = str(error).rpartition("error: ")[2].strip()
        cause = cause.replace("EOF inside string", "a quotation mark is never closed,")
        cause = re.sub(  # pandas counts lines from 1 and rows from 0
            r"(?:line|(row)) (\d+)", lambda m: f"line {int(m[2]) + offset + bool(m[1])}", cause
        )
        raise ValueError(f"The rows do not line up: {cause}.") from None


def read_delimited(
    text: bytes,
    delimiter: str | None,
    decimal: str | None,
    header: bool | None,
    skip_rows: int | None,
    holds_samples: bool = False,
) -> Sheet:
    """Return the cells of UTF-8 `text`. With `holds_samples`, pandas parses plain numbers."""
    # Step 1: normalize special formats, and infer the delimiter.
    if hint := re.match(rb'"?sep=(.).*', text):  # Excel's declaration
        text, delimiter = text[hint.end() :], delimiter or hint[1].decode(errors="replace")
    if holds_samples and re.match(rb"\s*\[1\] ", text):  # a vector, as R prints it
        text = b"\n".join(re.sub(rb"(?m)^ *\[\d+\]", b"", text).split())
    if skip_rows:
        text = b"\n" * skip_rows + b"".join(text.split(b"\n", skip_rows)[skip_rows:])
    lines = [line.decode() for line in islice(BytesIO(text), HEAD_ROW_COUNT + (skip_rows or 0))]
    del lines[max(int(np.searchsorted(np.cumsum([*map(len, lines)]), 2**20)), 10) :]
    if not delimiter and len(lines) < HEAD_ROW_COUNT and _is_split_by_wide_gaps(lines):
        text = re.sub(rb" {2,}", b"\t", re.sub(rb"(?m)^ +| +$", b"", text))
        return read_delimited(text, "\t", decimal, header, skip_rows, holds_samples)
    delimiter = delimiter or _infer_delimiter(lines, decimal, holds_samples)
    # Step 2: find the data between the titles and the footnotes.
    region = Region(dict(enumerate(_split_rows(lines, delimiter), 1)), delimiter == " ")
    tail = text[-(2**16) :].split(b"\n")[-TAIL_ROW_COUNT:]
    tail_rows = [_split_rows([line.decode(errors="ignore")], delimiter)[0] for line in tail]
    line_count = text.count(b"\n") + 1 if len(text) < 2**20 else 2**62
    if (skipped := region.skip_footnotes(tail_rows, line_count)) > (tail[-1] == b""):
        text = text[: -len(b"\n".join(tail[-skipped:])) or None]
    region.skip_titles(skip_rows)
    # Step 3: parse the body into typed columns.
    marks = DecimalMarks(
        decimal, decimal or region.infer_decimal_mark(), "," if delimiter == ";" else "."
    )
    mark, numeric = marks.fallback, set()
    if holds_samples and mark != delimiter:
        sample = [row for line, row in region.rows.items() if line > region.start_line][:20]
        # Counts stay text, since "1.200" among them means 1,200.
        numeric = {i for row in sample for i, cell in enumerate(row) if is_number(cell)}
        numeric -= {i for i, name in enumerate(region.header) if COUNT.fullmatch(name)}
    frame = _parse_body(text, region, delimiter, numeric, mark)
    rows = pd.RangeIndex(region.start_line + 1, region.start_line + 1 + len(frame), name="Line")
    columns = []
    for position, name in enumerate(region.header):
        values = frame[position].to_numpy()
        if values.dtype.kind in "if":
            columns.append(Column(name, values, None, rows, position, None, marks))
            continue
        codes, levels = factorize_cells(values.astype(object, copy=False))
        if position in numeric:  # pandas has parsed the chunks before an invalid number
            levels = [x if isinstance(x, str) else str(x).replace(".", mark) for x in levels]
        column = Column(name, codes, levels, rows, position, None, marks)
        cells = normalize_cells(levels)
        columns.append(column if cells == levels else column.replace_levels(cells))
    is_empty = find_empty_rows(columns)
    if numeric and is_empty.any():  # a row of NA is missing, not empty
        lines_of_text = text.split(b"\n")
        is_empty[is_empty] = [
            not re.search(rb'n|^""$', lines_of_text[n - 1].lower()) for n in rows[is_empty]
        ]
    return region.build_sheet(columns, is_empty, header)
