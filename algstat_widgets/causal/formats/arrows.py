"""The parser of arrow notation: `A --> B <-> C; U [latent]`."""

import json
import re
from collections.abc import Hashable

from ...core.formatting import format_unknown_name_error
from ..notation import ARROW, CIRCLE, TAIL, Edge
from ..roles import ROLE_NAMES
from .description import (
    DAGITTY_OPERATORS,
    GraphDescription,
    MarkPair,
    quote_excerpt,
    strip_combining_marks,
)

# Word processors replace -- by an en dash or an em dash.
_SPELLINGS = {
    (TAIL, ARROW): "--> ---> → ⟶ –> —>",
    (ARROW, TAIL): "<-- <--- ← ⟵ <– <—",
    (ARROW, ARROW): "<--> <---> ↔ ⟷ <–> <—>",
    (TAIL, TAIL): "--- – —",
    (CIRCLE, ARROW): "o-> o→",
    (ARROW, CIRCLE): "<-o ←o",
    (CIRCLE, CIRCLE): "o-o",
    (CIRCLE, TAIL): "o--",
    (TAIL, CIRCLE): "--o",
}
_OPERATORS: dict[str, MarkPair] = DAGITTY_OPERATORS | {
    operator: marks for marks, operators in _SPELLINGS.items() for operator in operators.split()
}
# A circle mark is a letter and a dash can be part of a name, so both need adjacent whitespace.
_TOKEN = re.compile(
    r"""(?P<separator>[;,\n\r])
    |(?P<comment>(?<!\S)(?:\#|//)[ \t][^\n\r]*+)
    |(?P<operator><--->?|<-->|--->|(?:[<@-]|(?<=\s)o)-(?:[>@-]|o(?=\s))|->|<-|--|<[–—]>?|[–—]>
        |(?<=\s)(?:o→|[–—](?=\s))|←o(?=\s)|[→←↔⟶⟵⟷])
    |(?P<quoted>"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"|“[^“”\n\r]*+”)
    |(?P<roles>\[[^\[\]\n]*+\])
    |(?P<name>(?:[^\s;,"<>\[→←↔⟶⟵⟷–—-]++|-(?![>-])|\[\d++\])++)
    |\S""",
    re.VERBOSE,
)
# Names such as IL-6, CD4+, X', p44/42, log(x) and X[1].
_UNQUOTED_NAME = re.compile(r"-?[\w.]++(?:[-/][\w.]++|\([\w.+-]++\)|\[\d++\])*+['′″*+%]*+")
_STATEMENT_END = re.compile(r"[ \t]*+(?:[;,\n\r#]|//|$)")
_QUOTING_ADVICE = 'Put names with spaces or punctuation in "quotes".'


def _make_error(text: str, offset: int, problem: str) -> ValueError:
    context = f", after {text[max(0, offset - 20) : offset]!r}" if offset else ""
    return ValueError(f"Cannot read the graph at character {offset + 1}{context}: {problem}")


def _parse_roles(token: re.Match[str]) -> list[str]:
    words = token.group()[1:-1].lower().replace(",", " ").split()
    for word in words or [""]:
        if word not in ROLE_NAMES:
            raise _make_error(
                token.string,
                token.start(),
                format_unknown_name_error("role", word[:40], ROLE_NAMES),
            )
    return [ROLE_NAMES[word] for word in words]


def _check_unquoted_names(text: str, offsets: dict[str, int], graph: GraphDescription) -> None:
    """Reject names that contain an unknown operator, or that may be an edge written as A-B."""
    punctuated = [name for name in offsets if not (name.isidentifier() or name.isalnum())]
    if not punctuated:
        return
    nodes, endpoints = set(graph.nodes), {end for edge in graph.edges for end in edge[:2]}
    for name in punctuated:
        if not _UNQUOTED_NAME.fullmatch(name if name.isascii() else strip_combining_marks(name)):
            problem = f"{quote_excerpt(name)} is neither a name nor an edge. {_QUOTING_ADVICE}"
            raise _make_error(text, offsets[name], problem)
        if name.endswith(".") and name[:-1] in nodes:
            problem = (
                f"{quote_excerpt(name)} differs from another node only by a period. "
                'Remove the period, or put the name in "quotes".'
            )
            raise _make_error(text, offsets[name], problem)
        if "-" in name[1:] and (name not in endpoints or nodes.issuperset(name.split("-"))):
            problem = (
                f"{quote_excerpt(name)} could be a name or an edge. "
                'Put a name in "quotes", and write an undirected edge as ---.'
            )
            raise _make_error(text, offsets[name], problem)


def parse_arrows(text: str) -> GraphDescription:
    """Parse chains of edges, separated by semicolons, commas or line breaks."""
    graph = GraphDescription()
    nodes: dict[Hashable, None] = {}
    unquoted_offsets: dict[str, int] = {}
    previous_node: str | None = None
    marks: MarkPair | None = None
    has_edge = False
    had_edge_before_comma: bool | None = None
    for token in _TOKEN.finditer(text + "\n"):
        category, word = token.lastgroup, token.group()
        if category == "comment":
            continue
        follows_node = previous_node is not None and not marks
        if category in ("name", "quoted") and not follows_node:
            if category == "quoted":
                word = json.loads(word) if word[0] == '"' else word[1:-1]
            elif word not in unquoted_offsets:
                unquoted_offsets[word] = token.start()
            nodes[word] = None
            if marks:
                graph.edges.append(Edge(previous_node, word, *marks))
                has_edge = True
            previous_node, marks = word, None
        elif category == "operator" and word in _OPERATORS and follows_node:
            marks = _OPERATORS[word]
        elif category == "separator" and not marks:
            if previous_node is not None and had_edge_before_comma not in (None, has_edge):
                problem = (
                    "a comma between an edge and a single node is ambiguous. Write each edge "
                    "in full, and separate an isolated node with a semicolon."
                )
                raise _make_error(text, token.start(), problem)
            had_edge_before_comma = has_edge if word == "," and follows_node else None
            previous_node, has_edge = None, False
        elif category == "roles" and follows_node:
            for role in _parse_roles(token):
                if role == "latent" and has_edge and _STATEMENT_END.match(text, token.end()):
                    problem = (
                        "[latent] after an edge may refer to the edge or to either node. "
                        "Declare the node in its own statement, as in U -> X; U [latent]."
                    )
                    raise _make_error(text, token.start(), problem)
                graph.roles.setdefault(role, []).append(previous_node)
        else:
            expected = "one of --> --- <-> o-> o-o, or ;" if follows_node else "a node"
            actual = "the end of the line" if word.isspace() else quote_excerpt(word)
            problem = f"expected {expected}, not {actual}. {_QUOTING_ADVICE}"
            raise _make_error(text, token.start(), problem)
    graph.nodes = list(nodes)
    _check_unquoted_names(text, unquoted_offsets, graph)
    return graph
