"""Typed cells, stored by column."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..core.formatting import format_list
from ..core.types import Array
from .numerals import UNIT_SYMBOL, infer_decimal_mark, is_number, list_decimal_marks, parse_number
from .patterns import MISSING
from .provenance import build_ambiguity_error

DECIMAL_MARKS = {".": "The point marks decimals", ",": "The comma marks decimals"}


class DecimalMarks(NamedTuple):
    """The evidence for a file's decimal mark, in order of precedence."""

    stated: str | None = None  # by the `decimal` option
    inferred: str | None = None  # from the first rows of all columns
    default: str = "."

    @property
    def fallback(self) -> str:
        """The mark to use where a column gives no evidence of its own."""
        return self.inferred or self.default


@dataclass(frozen=True, eq=False)
class Column:
    """One column of cells.

    `values` holds numbers, or codes into `levels`, in which the empty cell is the level "".
    """

    header: Hashable
    values: Array
    levels: list[Any] | None
    rows: pd.Index  # line numbers or row labels, for messages
    position: int = 0
    declared_type: str | None = None  # "label", or "category", which also fixes the levels
    decimal_marks: DecimalMarks = field(default_factory=DecimalMarks)

    @property
    def name(self) -> str:
        """The header as text, or X1, X2, … if there is none."""
        return str(self.header) or f"X{self.position + 1}"

    @cached_property
    def factors(self) -> tuple[Array, list[Any]]:
        """The code of each row, and the distinct cells."""
        if self.levels is not None:
            return self.values, self.levels
        codes, numbers = pd.factorize(self.values, use_na_sentinel=False)
        return codes, ["" if number != number else number for number in numbers.tolist()]

    @cached_property
    def is_numeric(self) -> bool:
        """Whether at least half of the distinct cells, apart from missing ones, are numbers."""
        if self.levels is None or self.declared_type:
            return not self.declared_type
        sample = self.levels[:: len(self.levels) // 40 + 1]
        flags = [is_number(cell) for cell in sample if not MISSING.fullmatch(str(cell))]
        return 2 * sum(flags) >= len(flags)

    @property
    def is_unique(self) -> bool:
        """Whether no two rows have the same cell."""
        return len(self.factors[1]) >= len(self.values) == len(pd.unique(self.factors[0]))

    @property
    def is_empty(self) -> bool:
        """Whether all cells are empty."""
        if self.levels is None:
            return bool(np.isnan(self.values[:1]).all() and np.isnan(self.values).all())
        return self.levels in ([], [""])

    @property
    def is_row_number(self) -> bool:
        """Whether the cells increase by 1 from row to row."""
        return bool((np.diff(self.parse_numbers(strict=False)) == 1).all())

    def get_cell(self, index: int) -> Any:
        """Return the cell in row `index`, or "" if it is empty."""
        value = self.values[index].item()
        return self.levels[value] if self.levels else "" if value != value else value

    def match_cells(self, pattern: re.Pattern[str]) -> Array:
        """Return a mask of the rows whose cell fully matches `pattern`."""
        codes, levels = self.factors
        return np.array([bool(pattern.fullmatch(str(level))) for level in levels], bool)[codes]

    def replace_levels(self, levels: Sequence[Any]) -> Column:
        """Return the column with each level renamed. Equal new levels merge."""
        codes, merged = pd.factorize(np.fromiter(levels, object, len(levels)))
        old_codes = self.factors[0]
        codes = old_codes if len(merged) == len(levels) else codes[old_codes]
        return replace(self, values=codes, levels=merged.tolist())

    def select_rows(self, selection: Array | slice) -> Column:
        """Return the selected rows, without the unused levels unless the type is "category"."""
        values, levels = self.values[selection], self.levels
        if levels is not None and self.declared_type != "category":
            values, used = pd.factorize(values)
            levels = [levels[code] for code in used.tolist()]
        return replace(self, values=values, levels=levels, rows=self.rows[selection])

    def prepend_header(self, rows: pd.Index) -> Column:
        """Return the column with its header as the first cell."""
        number = parse_number(self.header, self.decimal_marks.fallback)
        if self.levels is None and (number == number or self.header == ""):
            first = int(number) if abs(number) < 2**53 and number.is_integer() else number
            return replace(self, header="", values=np.append(first, self.values), rows=rows)
        codes, levels = self.factors
        column = replace(self, header="", values=np.append(0, codes + 1), levels=[], rows=rows)
        return column.replace_levels([self.header, *levels])

    def describe_cell(self, flags: Array) -> str:
        """Return the location and the content of the first cell that `flags` marks."""
        cell = self.get_cell(index := int(np.argmax(flags)))
        content = "no value" if cell == "" else repr(cell)
        return f"{self.rows.name} {self.rows[index]} has {content} in column {self.name!r}"

    def _resolve_decimal_mark(self, texts: list[str], are_counts: bool) -> str:
        stated, inferred, default = self.decimal_marks
        if mark := stated or infer_decimal_mark(texts) or (not are_counts and inferred):
            return mark
        ambiguous = [text for text in texts if re.search("[,.]", text) and list_decimal_marks(text)]
        if not ambiguous:
            return "."
        present_mark, other_mark = (",", ".") if "," in ambiguous[0] else (".", ",")
        is_padded = all(text.endswith("000") for text in texts)
        are_fractions = len(ambiguous) == len(self.factors[1]) and (
            is_padded or present_mark == default
        )
        if are_counts and not are_fractions and inferred != present_mark:
            return other_mark
        if inferred or present_mark == default:
            return inferred or present_mark
        location = self.describe_cell(self.match_cells(re.compile(re.escape(ambiguous[0]))))
        question = f"{location}, where {present_mark!r} may mark decimals or thousands."
        raise build_ambiguity_error(question, "decimal", DECIMAL_MARKS)

    def parse_numbers(self, are_counts: bool = False, strict: bool = True) -> Array:
        """Return floats, with NaN for missing cells, and unless `strict` for all other text."""
        if self.levels is None:
            numbers, invalid = self.values.astype(float, copy=False), np.isinf(self.values)
        else:
            texts = [level for level in self.levels if isinstance(level, str)]
            mark = self._resolve_decimal_mark(texts, are_counts)
            numbers = np.array([parse_number(level, mark) for level in self.levels])[self.values]
            if (invalid := ~np.isfinite(numbers)).any():
                invalid &= ~self.match_cells(MISSING)
            if strict and len(symbols := self.list_unit_symbols()) > 1:
                raise ValueError(f"Column {self.name!r} mixes the units {format_list(symbols)}.")
        if strict and invalid.any():
            is_mixed = self.levels and is_number(self.get_cell(int(invalid.argmax())))
            cause = "has another decimal mark than the rest" if is_mixed else "is not a number"
            raise ValueError(f"{self.describe_cell(invalid)}, which {cause}.")
        return numbers

    def list_unit_symbols(self) -> list[str]:
        """Return the distinct currency and percent signs in the cells."""
        text = "\n".join(map(str, self.levels or ()))
        pattern = re.compile(UNIT_SYMBOL.pattern, re.MULTILINE)
        return sorted({symbol.strip() for symbol in pattern.findall(text)})

    def parse_lenient_counts(self) -> Array:
        """Return the cells as counts would be parsed, with NaN for text and no validation."""
        return self.parse_numbers(are_counts=True, strict=False)

    def parse_counts(self) -> Array:
        """Return the cells as floats, which must be nonnegative integers."""
        counts = self.parse_numbers(are_counts=True)
        if (invalid := ~((counts >= 0) & (counts % 1 == 0))).any():
            rule = "counts must be whole numbers, 0 or more"
            raise ValueError(f"{self.describe_cell(invalid)}, but {rule}.")
        return counts


def list_true_flags(**flags: object) -> list[str]:
    """Return the names of the keyword arguments whose values are true."""
    return [name for name, flag in flags.items() if flag]


def factorize_cells(cells: Array) -> tuple[Array, list[Any]]:
    """Return the `values` and `levels` of a column of objects. None and NaN become ""."""
    codes, levels = pd.factorize(cells)
    if (missing := codes < 0).any():
        codes, levels = pd.factorize(np.where(missing, "", cells))
    return codes, levels.tolist()


def find_empty_rows(columns: Sequence[Column]) -> Array:
    """Return a mask of the rows that are empty in all of `columns`."""
    is_empty = np.ones(len(columns[0].values), bool)
    for c in columns:
        if c.levels is None:
            is_empty &= is_empty.any() and np.isnan(c.values)
        else:
            is_empty &= is_empty.any() and "" in c.levels and c.values == c.levels.index("")
    return is_empty


def find_duplicate_rows(columns: Sequence[Column]) -> Array:
    """Return which rows repeat an earlier row in all of `columns`."""
    keys = np.zeros(len(columns[0].values), np.int64)
    for codes, levels in (column.factors for column in columns):
        keys = keys * len(levels) + codes
        keys = pd.factorize(keys)[0] if keys.max() > 2**31 else keys  # against overflow
    keys = pd.factorize(keys)[0]
    return np.append(False, keys[1:] <= np.maximum.accumulate(keys)[:-1])
