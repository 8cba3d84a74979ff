"""Choosing the parser for a text. A text that its parser rejects is not passed to another."""

import re

from .arrows import parse_arrows
from .dagitty_legacy import parse_legacy_dagitty
from .description import GraphDescription
from .dot import parse_dot
from .dot_tokens import IGNORED_TEXT

_HEADER = re.compile(
    rf"""{IGNORED_TEXT}(?:strict\b{IGNORED_TEXT})?(?:digraph|graph|dag|pdag|mag|pag)\b{IGNORED_TEXT}
    (?:[\w.]++(?:-[\w.]++)*+|"(?:[^"\\]|\\.)*+")?{IGNORED_TEXT}\{{""",
    re.VERBOSE | re.IGNORECASE,
)
_DAGITTY_COORDINATES = re.compile(r'\b(?:bb|pos)="-?[\d.]++,-?[\d.]')
_EMPTY_LINE = re.compile(r"\n[ \t\r]*+\n")
_PUNCTUATION = re.compile(r'--|[<>{}\[\];"→←↔⟶⟵⟷–—]|o-o|@-@')
_ADJACENT_WORDS = re.compile(r"[^\s,][ \t]++[^\s,]")


def _is_legacy_dagitty(text: str) -> bool:
    """Return whether `text` has two sections of words, and no syntax of the other formats."""
    return bool(
        _EMPTY_LINE.search(text.strip())
        and not _PUNCTUATION.search(text)
        and _ADJACENT_WORDS.search(text)
    )


def parse_text(text: str, dialect: str | None = None) -> GraphDescription:
    """Parse a graph in `dialect`, "dot" or "dagitty", or else in the format that it has."""
    if not isinstance(text, str):
        raise ValueError(f"text must be a string, not {type(text).__name__}.")
    text = text.removeprefix("\ufeff")
    if dialect == "dot" or _HEADER.match(text):
        return parse_dot(text, is_dagitty=dialect == "dagitty")
    if _is_legacy_dagitty(text):
        return parse_legacy_dagitty(text)
    if dialect == "dagitty" or _DAGITTY_COORDINATES.search(text):
        return parse_dot(text, is_dagitty=True, requires_header=False)
    return parse_arrows(text)
