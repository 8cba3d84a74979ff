"""Rewrite the library's messages for the page, which has controls and no Python arguments."""

import ast
import re
from collections.abc import Iterable, Mapping

from .forms import Option

# Quoted text comes first among the alternatives: it is the user's, and stays as it is.
_STRING = r"""'[^'\n]*'|"[^"\n]*\""""
_LITERAL = rf"{_STRING}|\[[^]\n]*]|{{[^}}\n]*}}|True|False|\d+"
_QUOTED = rf"(?<!\w)(?:{_STRING})"
_ARGUMENT = re.compile(
    rf"{_QUOTED}|(?P<verb>\b(?:[Pp]ass|[Ss]et) )?\b(?P<name>[a-z_]+)=(?P<value>{_LITERAL})?"
)
_PYTHON_ADVICE = re.compile(
    r"\b(?:pass|raise|use|set|call|with|lower)\b.*(?:\b[a-z_]+=|\b\w+\.\w+\()", re.IGNORECASE
)
_SENTENCE_END = re.compile(r"(?<=[.?]) (?=[A-Z])")


def _parse_literal(text: str) -> object:
    try:
        return ast.literal_eval(text)
    except ValueError, SyntaxError:  # a placeholder, such as […]
        return text


def remove_python_advice(sentences: Iterable[str]) -> str:
    """Join `sentences` without those that advise a keyword argument or a function call."""
    return " ".join(
        sentence
        for sentence in _SENTENCE_END.split(" ".join(sentences))
        if not _PYTHON_ADVICE.search(re.sub(_QUOTED, "", sentence))
    )


def rewrite_reader_error(message: str, options: Mapping[str, Option]) -> str:
    """Name form fields in place of a reader's arguments, and drop advice that has no field."""

    def replace_argument(match: re.Match[str]) -> str:
        if (option := options.get(match["name"] or "")) is None:
            return match[0]
        verb, text = "set ", option.label
        if match["value"]:
            verb, text = "choose ", f"{text}: {option.format_entry(_parse_literal(match['value']))}"
        if not match["verb"]:
            return f"“{text}”"
        return f"{verb.capitalize() if match['verb'].istitle() else verb}“{text}”"

    cause, *remedies = _SENTENCE_END.split(_ARGUMENT.sub(replace_argument, message))
    return f"{cause} {remove_python_advice(remedies)}".rstrip()


def rewrite_control_error(message: str, name: str, label: str) -> str:
    """Name a control by its `label` in a message that starts with its parameter's `name`."""
    if label and message.startswith(f"{name} must "):
        return f"“{label}”{message.removeprefix(name)}"
    return message
