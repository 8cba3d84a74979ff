"""The intermediate form of tabular input: every source becomes a `Sheet` to be interpreted."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ..core.formatting import format_list, format_unknown_name_error
from ..core.types import Array
from .columns import Column
from .labels import match_names
from .patterns import EMPTY
from .provenance import build_ambiguity_error


@dataclass
class Sheet:
    """The columns of an input, and the `notes` on what its interpretation has dropped so far.

    The first row is stored as the headers until `set_header` decides whether it is one.
    """

    columns: list[Column]
    header_line: int | None = None  # None for a DataFrame, whose header is declared
    title_row: Sequence[str] = ()  # directly above the header
    notes: list[str] = field(default_factory=list)

    @property
    def row_count(self) -> int:
        """The number of rows below the header."""
        return len(self.columns[0].values)

    def set_header(self, has_header: bool) -> None:
        """Make the first row data unless `has_header`, and validate the header."""
        if self.header_line and not has_header:
            rows = self.columns[0].rows.insert(0, self.header_line)
            self.columns = [column.prepend_header(rows) for column in self.columns]
        if not self.row_count:
            raise ValueError("There are no data below the header.")
        names = pd.Index([str(column.header) for column in self.columns if column.header != ""])
        if names.has_duplicates:
            raise ValueError(f"The header has two columns {names[names.duplicated()][0]!r}.")
        *others, last = self.columns
        is_unnamed = has_header and self.header_line and others and last.header == ""
        if is_unnamed and "" in last.factors[1]:
            raise ValueError(
                f"{last.describe_cell(~last.match_cells(EMPTY))}, so it has more cells "
                "than the header. Put quotation marks around a cell that holds the delimiter."
            )

    def build_header_error(self, content: str = "data") -> ValueError:
        """Return the error for a first row that may be a header or `content`."""
        question = f"Line {self.header_line} may hold {content}, or the labels of the columns."
        return build_ambiguity_error(
            question, "header", {True: "Labels", False: content.capitalize()}
        )

    def find_columns(self, names: str | Iterable[Hashable]) -> list[Column]:
        """Return the columns with these names, ignoring case and punctuation if necessary."""
        by_name = {column.name: column for column in self.columns}
        matched = match_names([names] if isinstance(names, str) else map(str, names), by_name)
        if absent := [name for name in matched if name not in by_name]:
            raise ValueError(format_unknown_name_error("column", absent[0], by_name))
        return [by_name[name] for name in dict.fromkeys(matched)]

    def drop_columns(self, columns: Sequence[Column], reason: str) -> None:
        """Drop `columns`, and note the `reason`."""
        self.columns = [column for column in self.columns if column not in columns]
        if self.header_line is None:  # an unnamed pandas index is not data
            columns = [column for column in columns if column.position or column.header != ""]
        if columns:
            names = format_list(column.name for column in columns)
            self.notes.append(f"left out as {reason}: column{'s' * (len(columns) > 1)} {names}")

    def drop_rows(self, flags: Array, reason: str) -> None:
        """Drop the rows that `flags` marks, and note the `reason`."""
        if flags.all():
            raise ValueError(f"No row is left: all are {reason}.")
        if flags.any():
            rows = self.columns[0].rows[flags]
            noun = rows.name.lower() + "s" * (len(rows) > 1)
            self.notes.append(f"left out as {reason}: {noun} {format_list(rows, 5)}")
            self.columns = [column.select_rows(~flags) for column in self.columns]

    def drop_total_row(self) -> None:
        """Drop the last row, and note it as a total."""
        self.drop_rows(np.arange(self.row_count) == self.row_count - 1, "totals")
