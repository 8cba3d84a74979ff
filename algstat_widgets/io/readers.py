"""The readers of tables and samples: load typed cells, then interpret them."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

import pandas as pd

from ..core.validation import as_choice, as_integer
from ..data.bins import Bins
from ..data.columns import DECIMAL_MARKS
from ..data.conversion import IN_MEMORY_TYPES, InMemoryData, convert_to_sheet, convert_to_table
from ..data.labels import SPELLINGS
from ..data.sample_layouts import SampleOptions, interpret_samples
from ..data.sheet import Sheet
from ..data.table import Table
from ..data.table_layouts import LAYOUTS
from ..data.tabulation import TableOptions, interpret_table
from .spreadsheet.delimited import read_delimited
from .spreadsheet.printed import parse_printed_table
from .spreadsheet.workbook import SIGNATURES, load_worksheets, read_worksheet, select_worksheet
from .text import Source, as_utf8, open_source

type Input = Source | InMemoryData


class ParserOptions(NamedTuple):
    """The readers' arguments that control how a file is split into cells."""

    sheet: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip_rows: int | None = None


def validate_options(**options: tuple[str | None, Collection[str]]) -> None:
    """Validate each option, given as `name=(value, choices)`, unless its value is None."""
    for name, (value, choices) in options.items():
        if value is not None:
            as_choice(value, f"value of {name}", choices)


def parse_content(content: bytes, options: ParserOptions, holds_samples: bool = False) -> Sheet:
    """Split a workbook or delimited text into typed cells."""
    sheet, delimiter, decimal, header, skip_rows = options
    validate_options(decimal=(decimal, DECIMAL_MARKS))
    if delimiter is not None and not (
        isinstance(delimiter, str) and re.fullmatch(r"[\t !#-~]", delimiter)
    ):
        raise ValueError(f"delimiter must be one ASCII character, not {delimiter!r}.")
    skip_rows = skip_rows if skip_rows is None else as_integer(skip_rows, "skip_rows", 0, 10**6)
    if content.startswith(SIGNATURES):
        rows = select_worksheet(load_worksheets(content), sheet)
        return read_worksheet(rows, decimal, header, skip_rows)
    return read_delimited(as_utf8(content), delimiter, decimal, header, skip_rows, holds_samples)


def read_table(
    source: Input,
    *,
    layout: str | None = None,
    columns: Sequence[str] | None = None,
    missing: str = "refuse",
    totals: bool | None = None,
    spelling: str | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    skip_rows: int | None = None,
) -> Table:
    r"""Read a contingency table from CSV, TSV, Excel, pasted text or a pandas object.

    Options that default to None are inferred, and needed only where the input is ambiguous.

    Parameters
    ----------
    source : path, open file, str, DataFrame, Series, dict or ndarray
        The file, which may be gzipped, its text of several lines, or data in memory.
    layout : {"grid", "counts", "long", "cases"}, optional
        "grid" has label columns and a column of counts for each level of one more variable,
        "counts" only counts, "long" a row for each cell, and "cases" a row for each case.
    columns : sequence of str, optional
        The columns to use. None of them is dropped. Those without a header are X1, X2, …
    missing : {"refuse", "drop", "keep"}, default "refuse"
        Whether rows with a missing label are an error, are dropped, or form a level.
    totals : bool, optional
        True drops a row or column that may be a total, and False keeps all of them.
    spelling : {"merge", "keep"}, optional
        Whether labels that differ only in case, width or a final period are merged.
    header : bool, optional
        Whether the first row holds names.
    delimiter : str, optional
        The ASCII character between cells.
    decimal : {".", ","}, optional
        The decimal mark.
    sheet : str, optional
        The name of the worksheet, if several hold data.
    skip_rows : int, optional
        The number of lines above the data. It turns off the detection of titles and units.

    Returns
    -------
    Table
        The counts. Its `provenance` says what was dropped or merged.

    Raises
    ------
    AmbiguousInputError
        If the cells have several interpretations. The error names the option to set.

    Examples
    --------
    >>> read_table("Smokes;cough;none;Total\nyes;3;1;4\nno;2;5;7").counts
    array([[3, 1],
           [2, 5]])
    """
    validate_options(
        layout=(layout, LAYOUTS),
        missing=(missing, ["refuse", "drop", "keep"]),
        spelling=(spelling, SPELLINGS),
    )
    options = TableOptions(layout, columns, missing, totals, spelling, header)
    if isinstance(source, IN_MEMORY_TYPES):
        return convert_to_table(source, options)
    with open_source(source) as content:
        has_options = any(x is not None for x in (layout, header, delimiter, skip_rows))
        if not has_options and len(content) < 2**20 and re.match(rb"\s*[ ,] ", content):
            counts = parse_printed_table(as_utf8(content).decode())
            if counts is not None:
                return convert_to_table(counts, options)
        parser_options = ParserOptions(sheet, delimiter, decimal, header, skip_rows)
        return interpret_table(parse_content(content, parser_options), options)


def read_samples(
    source: Input,
    *,
    columns: str | Sequence[str] | None = None,
    counts: str | bool | None = None,
    categories: bool = False,
    missing: str = "refuse",
    totals: bool | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    skip_rows: int | None = None,
) -> pd.Series | pd.DataFrame | Bins:
    r"""Read measurements from CSV, TSV, Excel, pasted text or a pandas object.

    Options that default to None are inferred, and needed only where the input is ambiguous.

    Parameters
    ----------
    source : path, open file, str, DataFrame, Series, dict or ndarray
        The file, which may be gzipped, its text of several lines, or data in memory.
    columns : str or sequence of str, optional
        The columns to use. By default, columns of text and of row numbers are dropped.
    counts : str or False, optional
        The name of the column of counts, or False if there is none.
    categories : bool, default False
        Whether to keep text whose labels repeat, with a categorical dtype.
    missing : {"refuse", "drop"}, default "refuse"
        Whether rows with a missing value are an error or are dropped.
    totals : bool, optional
        True drops closing rows that may be totals or summaries, and False keeps all rows.
    header : bool, optional
        Whether the first row holds names.
    delimiter : str, optional
        The ASCII character between cells.
    decimal : {".", ","}, optional
        The decimal mark.
    sheet : str, optional
        The name of the worksheet, if several hold data.
    skip_rows : int, optional
        The number of lines above the data. It turns off the detection of titles and units.

    Returns
    -------
    Series, DataFrame or Bins
        A Series for one variable, a DataFrame for several, and `Bins` for one with counts.
        pandas objects hold their `Provenance` in `.attrs["provenance"]`.

    Raises
    ------
    AmbiguousInputError
        If the cells have several interpretations. The error names the option to set.

    Examples
    --------
    >>> read_samples("length;count\n1,5;2\n2,5;1").counts
    array([2, 1])
    """
    validate_options(missing=(missing, ["refuse", "drop"]))
    options = SampleOptions(columns, counts, categories, missing, totals, header)
    if isinstance(source, IN_MEMORY_TYPES):
        return interpret_samples(convert_to_sheet(source), options)
    with open_source(source) as content:
        parser_options = ParserOptions(sheet, delimiter, decimal, header, skip_rows)
        return interpret_samples(parse_content(content, parser_options, True), options)
