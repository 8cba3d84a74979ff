"""The lexer of DOT and dagitty text."""

import re

from .description import quote_excerpt, strip_combining_marks

type Token = tuple[str, str, int]
"""The category, the value and the offset. The category of punctuation is the character itself."""

IGNORED_TEXT = r"(?:\s++|//[^\r\n]*+|(?<!\S)\#[^\r\n]*+|/\*(?s:.*?)\*/)*+"
"""The pattern of whitespace and comments."""

_WORD = r"(?:[\w.]++|[^\x00-\x7f\s])++"
_TOKEN = re.compile(
    rf"""{IGNORED_TEXT}(?:
    (?P<operator><-[>@]?|@-[>@-]|--@?|->)
    |(?P<name>-?{_WORD}(?:-{_WORD})*+)
    |(?P<punctuation>[{{}}\[\];,=:+])
    |(?P<quoted>"(?:[^"\\]++|\\.)*+")
    |(?P<end>\Z)
    |(?P<other>/\*|.))""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r'\\(?:(["\\])|\r?\n)')
_ANGLE_BRACKET = re.compile("[<>]")
_UNTERMINATED = {'"': "quoted string", "/*": "comment", "<": "HTML string"}


def make_syntax_error(text: str, offset: int, problem: str) -> ValueError:
    """Return an error that gives `problem` and the line number of `offset`."""
    line_number = text.count("\n", 0, offset) + 1
    return ValueError(f"Cannot read the graph at line {line_number}: {problem}")


def _find_html_end(text: str, start: int) -> int | None:
    depth = 0
    for bracket in _ANGLE_BRACKET.finditer(text, start):
        depth += 1 if bracket.group() == "<" else -1
        if not depth:
            return bracket.end()
    return None


def _is_valid_name(name: str) -> bool:
    return all(char.isalnum() or char in "_.-" for char in strip_combining_marks(name))


def tokenize(text: str) -> list[Token]:
    """Split all of `text` into tokens, of which the last has the category "end"."""
    tokens: list[Token] = []
    offset = 0
    while match := _TOKEN.match(text, offset):
        category = match.lastgroup or ""
        start, offset = match.span(category)
        value = text[start:offset]
        if category == "punctuation":
            category = value
        elif category == "quoted":
            value = _ESCAPE.sub(r"\1", value[1:-1]) if "\\" in value else value[1:-1]
        elif category == "end":
            break
        elif category == "other" and value == "<" and (end := _find_html_end(text, start)):
            category, value, offset = "quoted", text[start + 1 : end - 1], end
        elif category == "other" or not (value.isascii() or _is_valid_name(value)):
            problem = (
                f"the {_UNTERMINATED[value]} that starts here is not closed."
                if value in _UNTERMINATED
                else f"{quote_excerpt(value)} is neither a name nor an edge operator. "
                'Put names with punctuation in "quotes".'
            )
            raise make_syntax_error(text, start, problem)
        tokens.append((category, value, start))
    return [*tokens, ("end", "", len(text))]
