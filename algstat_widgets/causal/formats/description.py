"""What every graph reader returns, and the lexical checks that the parsers share."""

import unicodedata
from collections.abc import Hashable
from dataclasses import dataclass, field

from ..notation import ARROW, CIRCLE, TAIL, Edge

type MarkPair = tuple[str, str]
type Position = tuple[float, float]

DAGITTY_OPERATORS: dict[str, MarkPair] = {
    "->": (TAIL, ARROW),
    "<-": (ARROW, TAIL),
    "<->": (ARROW, ARROW),
    "--": (TAIL, TAIL),
    "@->": (CIRCLE, ARROW),
    "<-@": (ARROW, CIRCLE),
    "@-@": (CIRCLE, CIRCLE),
    "@--": (CIRCLE, TAIL),
    "--@": (TAIL, CIRCLE),
}


@dataclass
class GraphDescription:
    """The unchecked contents of a graph. `roles` maps a field of `Roles` to its nodes."""

    nodes: list[Hashable] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    kind: str | None = None
    roles: dict[str, list[Hashable]] = field(default_factory=dict)
    positions: dict[Hashable, Position] = field(default_factory=dict)


def strip_combining_marks(name: str) -> str:
    """Remove accents and vowel signs, which belong to words although they are not alphanumeric."""
    return "".join(char for char in name if not unicodedata.category(char).startswith("M"))


def quote_excerpt(text: str) -> str:
    """Quote at most 40 characters of the input for an error message."""
    return repr(text if len(text) <= 40 else text[:39] + "…")
