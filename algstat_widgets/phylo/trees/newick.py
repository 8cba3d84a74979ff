"""The syntax of Newick text. `Tree.parse` builds the tree."""

import math
import re
from dataclasses import dataclass

from ...core.formatting import truncate_text

_WORD = r"[^\s(),:;\[\]'][^\s(),:;\[\]]*+"
_COMMENT = r"\[(?:[^\[\]]++|\[[^\[\]]*+\])*+\]"
_TOKEN = re.compile(rf"{_WORD}|'(?:[^']++|'')*+'|{_COMMENT}|\S")
_UNSIGNED = r"(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?"
_LENGTH = re.compile(rf"[+-]?{_UNSIGNED}")
_SUPPORT = re.compile(rf"{_UNSIGNED}%?")
_NETWORK_NODE = re.compile(r"#(?:H|LGT|R)[0-9]+$")
_DECIMAL_COMMA = re.compile(r":-?[0-9]++,[0-9]++(?:[eE][+-]?[0-9]++)?[,);]")
_UNPAIRED = {
    "'": "the quote is not closed",
    "[": "the comment is not closed",
    "]": "']' closes no comment",
}


@dataclass(slots=True)
class NodeRecord:
    """One node as written. `label` is unquoted, and None if absent."""

    child_count: int = 0
    label: str | None = None
    length: float | None = None


def _build_syntax_error(text: str, token_index: int, cause: str) -> ValueError:
    offsets = [match.start() for match in _TOKEN.finditer(text)] + [len(text)]
    offset = offsets[token_index]
    context = truncate_text(text[max(offset - 20, 0) : offset + 20].strip(), 40)
    return ValueError(f"Invalid Newick at character {offset + 1}, near {context!r}: {cause}.")


def _has_decimal_commas(tokens: list[str]) -> bool:
    """Return whether there are several lengths, and all have the form 0,25."""
    text = "".join("'" if token[0] == "'" else token for token in tokens if token[0] != "[")
    return 1 < text.count(":") == len(_DECIMAL_COMMA.findall(text + ";"))


def parse_nodes(text: str) -> list[NodeRecord]:
    """Parse exactly one tree into its nodes in postorder. Bracketed comments are discarded."""
    text = text.removeprefix("\ufeff")
    if text.lstrip()[:6].upper() == "#NEXUS":
        raise ValueError("Expected Newick text, got a NEXUS file: export its tree as Newick.")
    if header := re.match(r"\s*([0-9]++(?:[ \t]++[0-9]++)?)\s*\(", text):
        raise ValueError(
            f"Invalid Newick: remove {header[1]!r} before the tree, such as a PAML header."
        )
    nodes: list[NodeRecord] = []
    open_child_counts: list[int] = []
    node, expects_length, tree_count = NodeRecord(), False, 0
    tokens = _TOKEN.findall(text)
    if (match := _DECIMAL_COMMA.search(text)) and _has_decimal_commas(tokens):
        raise ValueError(
            f"The Newick branch length {truncate_text(match[0][1:-1], 40)!r} seems to have a "
            "decimal comma. Write a point, or quote the name that follows the comma."
        )
    # The appended ";" ends a last tree that lacks one.
    for index, token in enumerate([*tokens, ";"]):
        cause = ""
        if token in _UNPAIRED:
            cause = _UNPAIRED[token]
        elif token[0] == "[":
            continue
        elif expects_length:
            expects_length = False
            if _LENGTH.fullmatch(token) and math.isfinite(length := float(token)):
                node.length = length
            else:
                cause = f"expected a branch length after ':', got {truncate_text(token, 40)!r}"
        elif token == ":" and node.length is None:
            expects_length = True
        elif token == "(" and node == NodeRecord():
            open_child_counts.append(0)
        elif token in ",)" and open_child_counts:
            nodes.append(node)
            open_child_counts[-1] += 1
            node = NodeRecord(open_child_counts.pop() if token == ")" else 0)
        elif token == ";":
            if open_child_counts:
                cause = "a '(' is not closed"
            elif node != NodeRecord():
                nodes.append(node)
                node, tree_count = NodeRecord(), tree_count + 1
        elif token in ",)":
            cause = f"{token!r} is outside all parentheses"
        elif token in "(:" or node.length is not None:
            cause = f"expected ',', ')' or ';', got {truncate_text(token, 40)!r}"
        elif node.label is not None:
            cause = (
                f"{truncate_text(token, 40)!r} follows a name; add a comma, or quote the whole name"
            )
        elif token[0] == "'":
            node.label = token[1:-1].replace("''", "'")
        elif "#" in token and _NETWORK_NODE.search(token):
            cause = (
                f"{truncate_text(token, 40)!r} is a reticulation, so this is a network, not a tree"
            )
        else:
            node.label = token
        if cause:
            raise _build_syntax_error(text, index, cause)
    if tree_count != 1:
        raise ValueError(f"Expected one tree in Newick form, but there are {tree_count}.")
    return nodes


def split_label(label: str) -> tuple[str, str]:
    """Split an internal node's label into its name and its trailing support values.

    >>> split_label("Apes/95/100"), split_label("0.9"), split_label("Apes")
    (('Apes', '95/100'), ('', '0.9'), ('Apes', ''))
    """
    parts = label.split("/")
    start = len(parts)
    while start and _SUPPORT.fullmatch(parts[start - 1]):
        start -= 1
    if start == 1 and not parts[0]:
        return label, ""
    return "/".join(parts[:start]), "/".join(parts[start:])


def parse_support(support_label: str) -> float:
    """Return the last number of a label such as "95/100"."""
    return float(support_label.rpartition("/")[2].removesuffix("%"))


def infer_support_scale(support_labels: list[str]) -> int | None:
    """Return 1 for fractions, 100 for percentages, and None for counts of unknown total."""
    largest = max(map(parse_support, support_labels), default=0)
    if largest <= 1 and not any(label.endswith("%") for label in support_labels):
        return 1
    return 100 if largest <= 100 else None


def quote_label(label: str) -> str:
    """Quote `label` if it would not otherwise parse as itself."""
    if re.fullmatch(r"[^\s(),:;'\[\]]*", label) and not _NETWORK_NODE.search(label):
        return label
    return "'" + label.replace("'", "''") + "'"
