"""The parser of DOT and of dagitty's language, which adds edge operators and roles to DOT."""

import itertools
from dataclasses import dataclass, field

from ...core.errors import TooLarge
from ...core.formatting import format_unknown_name_error
from ..notation import Edge
from ..roles import GRAPH_KINDS, ROLE_NAMES
from .attributes import (
    EDGE_ATTRIBUTES,
    ROLE_ATTRIBUTES,
    add_roles,
    is_invisible,
    parse_position,
    resolve_marks,
)
from .description import DAGITTY_OPERATORS, GraphDescription, quote_excerpt
from .dot_tokens import make_syntax_error, tokenize

type Attributes = dict[str, str]

DOT_HEADERS = ("digraph", "graph")
MAX_NESTING_DEPTH = 50
MAX_EDGE_COUNT = 1_000_000

_DOT_KEYWORDS = frozenset({"graph", "node", "edge", "subgraph", "digraph", "strict"})
_DAGITTY_KEYWORDS = frozenset({"graph", "node", "subgraph", *GRAPH_KINDS})
_DAGITTY_ROLES = ROLE_NAMES | {
    "l": "latent",
    "u": "latent",
    "s": "selected",
    "e": "exposure",
    "source": "exposure",
    "o": "outcome",
    "target": "outcome",
    "a": "adjusted",
}
# All other attributes only affect the drawing, or are the user's own data.
_RETAINED_ATTRIBUTES = EDGE_ATTRIBUTES | ROLE_ATTRIBUTES | {"pos", "label", "name", "key", "kind"}


@dataclass
class _Scope:
    """A graph or subgraph. A named subgraph keeps its members and defaults when it is reopened."""

    parent: _Scope | None = None
    depth: int = 0
    members: dict[str, None] = field(default_factory=dict)
    defaults: dict[str, Attributes] = field(default_factory=lambda: {"node": {}, "edge": {}})
    subgraphs: dict[str, _Scope] = field(default_factory=dict)

    def get_defaults(self, target: str) -> Attributes:
        inherited = self.parent.get_defaults(target) if self.parent else {}
        return inherited | self.defaults[target]


class _Parser:
    """Recursive descent, with one token of lookahead."""

    def __init__(self, text: str, is_dagitty: bool) -> None:
        self.text, self.is_dagitty, self.is_strict = text, is_dagitty, False
        self.tokens = tokenize(text)[::-1]
        self.kind: str | None = None
        self.nodes: dict[str, Attributes] = {}
        self.edges: dict[object, tuple[str, str, str, Attributes, int]] = {}
        self.edge_count = 0

    def make_error(self, problem: str) -> ValueError:
        return make_syntax_error(self.text, self.tokens[-1][2], problem)

    def make_token_error(self, expected: str, advice: str = "") -> ValueError:
        category, value, _ = self.tokens[-1]
        actual = "the end" if category == "end" else quote_excerpt(value)
        return self.make_error(f"expected {expected}, not {actual}.{advice}")

    def accept(self, category: str) -> bool:
        if is_next := self.tokens[-1][0] == category:
            self.tokens.pop()
        return is_next

    def peek_word(self) -> str:
        category, value, _ = self.tokens[-1]
        return value.lower() if category == "name" else ""

    def peek_keyword(self) -> str:
        """Return the next token if it is a keyword. Only DOT ignores the case of keywords."""
        category, value, _ = self.tokens[-1]
        if category != "name":
            return ""
        if self.is_dagitty:
            is_name = value in GRAPH_KINDS and self.tokens[-2][0] != "{"
            return value if value in _DAGITTY_KEYWORDS and not is_name else ""
        return value.lower() if value.lower() in _DOT_KEYWORDS else ""

    def parse_identifier(self) -> str:
        category = self.tokens[-1][0]
        if category == "name":
            return self.tokens.pop()[1]
        if category != "quoted":
            raise self.make_token_error("a name")
        parts = [self.tokens.pop()[1]]
        while self.accept("+"):
            if self.tokens[-1][0] != "quoted":
                raise self.make_token_error("a quoted string after +")
            parts.append(self.tokens.pop()[1])
        return "".join(parts)

    def parse_attributes(self) -> Attributes:
        attributes = {}
        while self.accept("["):
            while not self.accept("]"):
                key = self.parse_identifier()
                if self.accept("="):
                    value = self.parse_identifier()
                    key = key.lower() if key.lower() in ROLE_ATTRIBUTES else key
                    if key in _RETAINED_ATTRIBUTES:
                        attributes[key] = value
                elif key.lower() in _DAGITTY_ROLES:
                    attributes[_DAGITTY_ROLES[key.lower()]] = "true"
                else:
                    raise self.make_error(format_unknown_name_error("role", key[:40], ROLE_NAMES))
                if not self.accept(","):
                    self.accept(";")
        return attributes

    def reject_roles(self, attributes: Attributes, owner: str) -> None:
        for key in attributes:
            if key in ROLE_ATTRIBUTES:
                raise self.make_error(
                    f"{key} is a role of a node, not of {owner}. "
                    f"Declare it in a statement of its own, as in X [{key}=true]."
                )

    def set_graph_attributes(self, attributes: Attributes, scope: _Scope) -> None:
        self.reject_roles(attributes, "a graph")
        if not scope.depth and (kind := attributes.get("kind", "").lower()) in GRAPH_KINDS:
            if self.kind not in (None, kind):
                raise self.make_error(f"kind={kind} contradicts the declared kind {self.kind}.")
            self.kind = kind

    def parse_node(self, scope: _Scope) -> str:
        category, value, _ = self.tokens[-1]
        if category == "name" and "-" in value[1:]:
            raise self.make_error(
                f"the hyphen in {quote_excerpt(value)} is not valid in an unquoted name. "
                'Put the name in "quotes", or write an edge as -> or --.'
            )
        if self.peek_keyword():
            raise self.make_token_error("a name", ' It is a keyword: put it in "quotes".')
        name = self.parse_identifier()
        for _ in range(0 if self.is_dagitty else 2):  # a port and a compass point
            if self.accept(":"):
                self.parse_identifier()
        if name not in self.nodes:
            self.nodes[name] = scope.get_defaults("node")
        member_scope = scope
        while member_scope.parent and name not in member_scope.members:
            member_scope.members[name] = None
            member_scope = member_scope.parent
        return name

    def parse_endpoint(self, scope: _Scope) -> list[str] | dict[str, None]:
        """Parse a list of nodes, or a subgraph, for which the result is its `members`."""
        name = None
        if self.tokens[-1][0] != "{":
            if self.peek_keyword() != "subgraph":
                nodes = [self.parse_node(scope)]
                while not self.is_dagitty and self.accept(","):
                    nodes.append(self.parse_node(scope))
                return nodes
            self.tokens.pop()
            name = None if self.tokens[-1][0] == "{" else self.parse_identifier()
        if scope.depth >= MAX_NESTING_DEPTH:
            raise self.make_error(f"subgraphs are nested more than {MAX_NESTING_DEPTH} deep.")
        subgraph = _Scope(scope, scope.depth + 1)
        if name is not None:
            subgraph = scope.subgraphs.setdefault(name, subgraph)
        self.parse_block(subgraph)
        return subgraph.members

    def parse_block(self, scope: _Scope) -> None:
        if not self.accept("{"):
            raise self.make_token_error("{")
        while not self.accept("}"):
            if self.tokens[-1][0] == "end":
                raise self.make_token_error("}")
            self.parse_statement(scope)

    def parse_statement(self, scope: _Scope) -> None:
        if self.accept(";"):
            return
        following = self.tokens[-2][0]
        if following == "=":
            key = self.parse_identifier()
            self.tokens.pop()
            self.set_graph_attributes({key: self.parse_identifier()}, scope)
        elif following == "[" and (keyword := self.peek_keyword()) in ("graph", "node", "edge"):
            self.tokens.pop()
            attributes = self.parse_attributes()
            if keyword == "graph":
                self.set_graph_attributes(attributes, scope)
                return
            if keyword == "edge":
                self.reject_roles(attributes, "an edge")
            scope.defaults[keyword] |= attributes
        else:
            self.parse_chain(scope)

    def parse_chain(self, scope: _Scope) -> None:
        """Parse a node statement, a subgraph, or a chain of edges."""
        endpoints, operators = [self.parse_endpoint(scope)], []
        while self.tokens[-1][0] == "operator":
            operators.append(self.tokens.pop())
            endpoints.append(self.parse_endpoint(scope))
        attributes = self.parse_attributes()
        if not operators:
            if isinstance(endpoints[0], dict):
                self.reject_roles(attributes, "a subgraph")
            else:
                for node in endpoints[0]:
                    self.nodes[node] |= attributes
            return
        self.reject_roles(attributes, "an edge")
        initial = scope.get_defaults("edge") | attributes
        for index, (_, operator, offset) in enumerate(operators):
            sources, targets = endpoints[index], endpoints[index + 1]
            self.edge_count += len(sources) * len(targets)
            if self.edge_count > MAX_EDGE_COUNT:
                raise TooLarge(f"The text declares more than {MAX_EDGE_COUNT:,} edges.")
            for pair in itertools.product(sources, targets) if sources and targets else ():
                # An edge that is declared again in a strict graph, or with its key, is updated.
                identity: object = len(self.edges)
                if self.is_strict or "key" in attributes:
                    ends = frozenset(pair) if operator == "--" else pair
                    identity = ends, operator, None if self.is_strict else attributes["key"]
                if existing := self.edges.get(identity):
                    self.edges[identity] = (*existing[:3], existing[3] | attributes, offset)
                else:
                    self.edges[identity] = (*pair, operator, initial, offset)

    def parse_graph(self, requires_header: bool) -> None:
        scope = _Scope()
        if requires_header:
            if self.peek_word() == "strict":
                self.tokens.pop()
                self.is_strict = True
            if (header := self.peek_word()) not in (*DOT_HEADERS, *GRAPH_KINDS):
                raise self.make_token_error(f"one of {', '.join((*DOT_HEADERS, *GRAPH_KINDS))}")
            self.tokens.pop()
            if header in GRAPH_KINDS:
                self.kind, self.is_dagitty = header, True
            if self.tokens[-1][0] != "{":
                self.parse_identifier()
            self.parse_block(scope)
            while self.accept(";"):
                pass
            if self.tokens[-1][0] != "end":
                raise self.make_token_error("the end", " The text must hold exactly one graph.")
        else:
            self.kind = "dag"
            while self.tokens[-1][0] != "end":
                self.parse_statement(scope)

    def build_description(self) -> GraphDescription:
        graph = GraphDescription(kind=self.kind)
        invisible = {node for node, attributes in self.nodes.items() if is_invisible(attributes)}
        for source, target, operator, attributes, offset in self.edges.values():
            default = DAGITTY_OPERATORS[operator]
            try:
                marks = resolve_marks(default, attributes) if attributes else default
            except ValueError as error:
                raise make_syntax_error(self.text, offset, str(error)) from None
            if marks is None:
                continue
            if source in invisible or target in invisible:
                problem = (
                    f"the visible edge between {source} and {target} ends at an invisible node. "
                    "Remove style=invis, and declare an unobserved variable with latent=true."
                )
                raise make_syntax_error(self.text, offset, problem)
            graph.edges.append(Edge(source, target, *marks))
        for node, attributes in self.nodes.items():
            if node not in invisible:
                graph.nodes.append(node)
                if attributes:
                    self.describe_node(graph, node, attributes)
        return graph

    def describe_node(self, graph: GraphDescription, node: str, attributes: Attributes) -> None:
        add_roles(graph, node, attributes)
        if position := attributes.get("pos"):
            graph.positions[node] = parse_position(position)
        for key in ("label", "name"):
            if (label := attributes.get(key, node)) != node and label in self.nodes:
                raise ValueError(
                    f"The node {node!r} has {key}={label!r}, which is also the identifier of "
                    f"another node, so the name {label!r} is ambiguous. Rename one of them."
                )


def parse_dot(
    text: str, *, is_dagitty: bool = False, requires_header: bool = True
) -> GraphDescription:
    """Parse DOT or dagitty text.

    A header `dag`, `pdag`, `mag` or `pag` implies `is_dagitty`: there are then no ports or
    comma-separated node lists, and `edge` is an ordinary name. With `requires_header=False`
    the text is the body of a `dag { … }`.
    """
    parser = _Parser(text, is_dagitty)
    parser.parse_graph(requires_header)
    return parser.build_description()
