"""Find the data among the titles, units and footnotes of a file."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise

import numpy as np

from ...core.errors import TooLarge
from ...core.formatting import format_list
from ...data.columns import Column
from ...data.numerals import infer_decimal_mark, is_number
from ...data.patterns import BAD_NUMBER, COMMENT, COUNT, MISSING, UNIT
from ...data.sheet import Sheet

type Row = list[str]

MAX_COLUMNS = 5000
HEAD_ROW_COUNT, TAIL_ROW_COUNT = 200, 12


def _count_cells(row: Row) -> int:
    return len(row) - row.count("")


def _is_text(row: Row) -> bool:
    """Return whether `row` has neither numbers nor invalid or missing ones."""
    has_numbers = any(is_number(c) or c[:1].isdigit() or BAD_NUMBER.fullmatch(c) for c in row)
    return not has_numbers and not all(map(MISSING.fullmatch, row))


@dataclass
class Region:
    """The position of the data in a file, inferred from its first and last rows."""

    rows: dict[int, Row]  # the first rows, by line number
    is_space_delimited: bool = False

    def __post_init__(self) -> None:
        self.rows = {line: row for line, row in self.rows.items() if any(row)}
        if not self.rows:
            raise ValueError("There are no data: the input is empty, or its first 200 lines are.")
        self.notes: list[str] = []
        self.title_row: Row = []
        body = [row for row in self.rows.values() if not COMMENT.fullmatch(row[0])]
        body = body[len(body) // 3 :] or list(self.rows.values())
        widths = Counter(map(_count_cells, body))
        self._modal_width = max(widths, key=lambda width: (widths[width], width))
        self._is_numeric = 2 * sum(any(map(is_number, row)) for row in body[:20]) >= len(body[:20])

    def skip_footnotes(self, tail: Sequence[Row], line_count: int) -> int:
        """Return the number of closing rows that are comments, or sentences below a gap."""
        skipped = 0
        for index, row in enumerate(reversed(tail[1:]), 1):
            cells = list(filter(None, row))
            if self.is_space_delimited and len(cells) > self._modal_width:
                cells = [" ".join(cells)]
            is_short = len(cells) < max(self._modal_width, 2)
            is_sentence = len(cells) == 1 and re.search(r"[^\W\d].* .* ", cells[0])
            if not cells or (is_short and COMMENT.fullmatch(cells[0])):
                skipped = index
            elif not (is_sentence and (self._modal_width > 1 or self._is_numeric)):
                break
        if any(map(any, tail[len(tail) - skipped :])):
            self.notes.append("left out: the footnotes")
        self.rows = {n: r for n, r in self.rows.items() if n <= line_count - skipped} or self.rows
        return skipped

    def _is_title(self, row: Row, next_row: Row, has_gap: bool, margin: int) -> bool:
        width = _count_cells(row)
        modal_width = self._modal_width
        starts_left = any(row[: margin + 1])
        if COMMENT.fullmatch(row[0]) and (
            width != modal_width or self.is_space_delimited or modal_width == 1
        ):
            return True
        if is_number(next(filter(None, row))):
            return False
        if (width, modal_width) == (1, 2) and self.is_space_delimited and not has_gap:
            numbers = [other[0] for other in self.rows.values()]
            if len(numbers) > 3 and numbers[1:] == [*map(str, range(1, len(numbers)))]:
                return False  # R's write.table names only the column beside the row numbers
        if self.is_space_delimited and width > 1:  # the first row of an adjacency list is long
            below = {cell for other in self.rows.values() if other is not row for cell in other}
            if 2 * len(below.intersection(row)) >= width and not has_gap:
                return False
        is_above_header = self._is_numeric and _is_text(next_row)
        if width == modal_width:
            names_counts = any(map(COUNT.fullmatch, next_row)) > any(map(COUNT.fullmatch, row))
            return is_above_header and (has_gap or names_counts or ": " in row[0])
        is_above_header &= _count_cells(next_row) > 1 and not all(map(UNIT.fullmatch, next_row))
        if width > modal_width:
            return self.is_space_delimited and (
                has_gap or width > _count_cells(next_row) + 1 or is_above_header
            )
        is_header = width > 1 and not starts_left and not _is_text(next_row)  # with no corner
        is_narrow = (
            width < modal_width - 1 and not is_header and (not starts_left or " " in "".join(row))
        )
        return is_narrow or (starts_left and (width == 1 or has_gap)) or is_above_header

    def skip_titles(self, skip_rows: int | None) -> None:
        """Drop the rows above the header, and a row of units below it."""
        lines = list(self.rows)
        margin = min(
            len(row) - len("\0".join(row).lstrip("\0").split("\0")) for row in self.rows.values()
        )
        for line, next_line in pairwise(lines if skip_rows is None else []):
            row, has_gap = self.rows[line], next_line > line + 1
            if not self._is_title(row, self.rows[next_line], has_gap, margin):
                break
            self.title_row = [] if has_gap or COMMENT.fullmatch(row[0]) else row
            del self.rows[line]
        self.header_line = self.start_line = min(self.rows)
        if titles := lines[: lines.index(self.header_line)]:
            self.notes.append(
                f"left out as a title: line{'s' * (len(titles) > 1)} {format_list(titles, 5)}"
            )
        self.header, *rest = self.rows.values()
        is_short = rest and all(_count_cells(r) == _count_cells(self.header) + 1 for r in rest)
        if is_short and self.header[0] and (self.header[-1] or self.is_space_delimited):
            self.header.insert(0, "")  # R omits the corner above the row labels
        self.width = max(map(len, self.rows.values()))
        if self.width > MAX_COLUMNS:
            raise TooLarge(f"There are {self.width:,} columns; the limit is {MAX_COLUMNS:,}.")
        self.header += [""] * (self.width - len(self.header))
        row = self.rows.get(self.header_line + 1, [])
        is_rule = all("--" in cell for cell in row if cell)  # as in Markdown
        is_numbering = row[1:] and row == [f"({index + 1})" for index in range(len(row))]
        are_units = self._is_numeric and len(rest) > 1 and all(map(UNIT.fullmatch, row))
        are_units = are_units and _is_text(self.header)
        if row and skip_rows is None and (is_rule or is_numbering or are_units):
            self.start_line += 1
            self.notes += [f"left out as units: line {self.start_line}"] * (not is_rule)

    def infer_decimal_mark(self) -> str | None:
        """Return the decimal mark that the first rows show, if any."""
        return infer_decimal_mark(islice((c for row in self.rows.values() for c in row), 20_000))

    def build_sheet(
        self, columns: list[Column], is_empty: np.ndarray, header: bool | None
    ) -> Sheet:
        """Return the columns without empty rows and columns, or copies of the header."""
        columns = [c.select_rows(~is_empty) for c in columns] if is_empty.any() else columns
        margin = next(c.position for c in columns if c.header != "" or not c.is_empty)
        columns = [column for column in columns if column.header != "" or not column.is_empty]
        columns = [replace(c, position=c.position - margin) if margin else c for c in columns]
        sheet = Sheet(columns, self.header_line, self.title_row[margin:], self.notes)
        if len(columns) == 1 and is_empty.any():
            self.notes.append(f"left out: {is_empty.sum():,} empty cells")
        named = [column for column in columns if column.header != ""]
        if header is not False and all(c.header in (c.levels or ()) for c in named):
            # Joined exports repeat their header, whose words then occur in no other row.
            matches = np.array([c.values == c.factors[1].index(c.header) for c in named])
            is_copy = matches.all(axis=0)
            is_rare = (
                header is None and len(named) > 1 and is_copy.sum() <= max(1, len(is_copy) / 20)
            )
            are_words = not any(is_number(column.header) for column in named)
            if are_words and (matches == is_copy).all() and (is_rare or self._is_numeric):
                sheet.drop_rows(is_copy, "copies of the header")
        return sheet
