"""Parse localized numbers: 1,5 and 1.5; 1 234,5 and 1,234.5; −2, (2) and 2-; $2 and 2%."""

import math
import re
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from numbers import Real

_TO_ASCII = str.maketrans({"−": "-", "\u202f": " ", "\u2009": " ", "’": "'"})
_TO_ASCII |= {0xFEE0 + code: chr(code) for code in b"0123456789.,-+"}  # their full-width forms
_PERCENTAGE_SUFFIX = re.compile(r"(?<=\d) ?\([\d.,]+ ?%\)$")  # as in "12 (40%)"
_ACCOUNTING = re.compile(r"\((.+)\)|(.+)-")
_NEGATIVE_OR_LABEL = re.compile(r"\(\d+\)|\d+-")
UNIT_SYMBOL = re.compile(r"[$€£¥] ?(?=[-−\d])|(?<=\d) ?[%$€£¥]$")
_NUMBER = r"[-+]?(?:(?:[1-9]\d{0,2}(?:[G ']\d{3})+|\d+)(?:[D]\d*)?|[D]\d+)(?:[eE][-+]?\d+)?"
_FORMATS = {
    mark: re.compile(_NUMBER.replace("D", mark).replace("G", grouping), re.ASCII)
    for mark, grouping in (".,", ",.")
}
_TO_PLAIN = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}


def _normalize_numeral(text: str) -> str:
    text = UNIT_SYMBOL.sub("", text if text.isascii() else text.translate(_TO_ASCII))
    if not text.endswith((")", "-")):
        return text
    negative = _ACCOUNTING.fullmatch(text := _PERCENTAGE_SUFFIX.sub("", text))
    return f"-{negative[1] or negative[2]}" if negative else text


@lru_cache(2**12)
def list_decimal_marks(text: str) -> str:
    """Return the decimal marks with which `text` is a number: "," for 1,5 and ".," for 1,500."""
    text = _normalize_numeral(text)
    return "".join(mark for mark, pattern in _FORMATS.items() if pattern.fullmatch(text))


def is_number(cell: Hashable) -> bool:
    """Return whether `cell` is a number. "10-" and "(1)" are so only among other numbers."""
    if not isinstance(cell, str):
        return isinstance(cell, Real) and not isinstance(cell, bool)
    return bool(list_decimal_marks(cell)) and not _NEGATIVE_OR_LABEL.fullmatch(cell)


def infer_decimal_mark(cells: Iterable[Hashable]) -> str | None:
    """Return the mark of the first number that can be read in only one way."""
    marked = (cell for cell in cells if isinstance(cell, str) and ("," in cell or "." in cell))
    return next((marks for marks in map(list_decimal_marks, marked) if len(marks) == 1), None)


def parse_number(cell: Hashable, mark: str = ".") -> float:
    """Return NaN if `cell` is not a number with the decimal mark `mark`."""
    if not isinstance(cell, str):
        return float(cell) if isinstance(cell, Real) else math.nan
    text = _normalize_numeral(cell)
    return float(text.translate(_TO_PLAIN[mark])) if _FORMATS[mark].fullmatch(text) else math.nan


def is_year(cell: Hashable) -> bool:
    """Return whether `cell` is a four-digit integer from 1900 to 2100."""
    return str(cell).isdecimal() and len(str(cell)) == 4 and 1900 <= int(str(cell)) <= 2100


def is_label_sequence(cells: Sequence[Hashable]) -> bool:
    """Return whether distinct numbers look like labels: years, codes, or a monotone series."""
    values = [parse_number(cell) for cell in cells]
    steps = [second - first for first, second in pairwise(values)]
    is_monotone = len(values) > 2 and (min(steps) > 0 or max(steps) < 0)
    are_codes = len(values) > 1 and max(values) - min(values) == len(values) - 1 >= min(values)
    is_distinct = len(set(values)) == len(values)
    return is_distinct and (is_monotone or are_codes or all(map(is_year, cells)))
