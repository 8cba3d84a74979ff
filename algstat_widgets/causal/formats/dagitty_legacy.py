"""The parser of dagitty 2's format: a list of nodes, an empty line, and their adjacencies."""

import re
from urllib.parse import unquote

from ..notation import ARROW, Edge
from .attributes import parse_position
from .description import GraphDescription, quote_excerpt

type NumberedLine = tuple[int, str]

_ROLE_CODES = {"E": "exposure", "O": "outcome", "A": "adjusted", "U": "latent"}
_NODE_LINE = re.compile(r"(\S++)(?:\s++(1|[EOAU]++)(?:\s++@(\S++))?)?")


def _make_error(line_number: int, problem: str) -> ValueError:
    return ValueError(f"Cannot read dagitty's legacy format at line {line_number}: {problem}")


def _parse_node(graph: GraphDescription, line_number: int, line: str) -> None:
    if not (match := _NODE_LINE.fullmatch(line)):
        problem = f"expected a name and one of 1, E, O, A, U, not {quote_excerpt(line)}."
        raise _make_error(line_number, f"{problem} Write a space in a name as %20.")
    node = unquote(match[1], errors="strict")
    graph.nodes.append(node)
    for code in (match[2] or "").strip("1"):
        graph.roles.setdefault(_ROLE_CODES[code], []).append(node)
    if match[3]:
        graph.positions[node] = parse_position(match[3])


def _parse_matrix(graph: GraphDescription, lines: list[NumberedLine]) -> None:
    node_count = len(graph.nodes)
    for line_number, line in lines:
        if len(lines) != node_count or len(line.split()) != node_count:
            raise _make_error(line_number, f"expected a {node_count} × {node_count} matrix.")
    graph.edges = [
        Edge(parent, child)
        for parent, (_, line) in zip(graph.nodes, lines, strict=True)
        for child, entry in zip(graph.nodes, line.split(), strict=True)
        if entry == "1"
    ]


def _parse_adjacency_lists(graph: GraphDescription, lines: list[NumberedLine]) -> None:
    nodes, arcs = set(graph.nodes), dict[tuple[str, str], None]()
    for line_number, line in lines:
        names: list[str] = []
        for word in line.split():
            if word.startswith("@") and len(names) > 1:
                parse_position(word[1:])  # the control point of the preceding edge
            elif (name := unquote(word, errors="strict")) in nodes:
                names.append(name)
            else:
                problem = f"{quote_excerpt(word)} is not in the list of nodes."
                raise _make_error(line_number, problem)
        arcs |= {(names[0], child): None for child in names[1:]}
    graph.edges = [Edge(*arc, ARROW, ARROW) if arc[::-1] in arcs else Edge(*arc) for arc in arcs]


def parse_legacy_dagitty(text: str) -> GraphDescription:
    """Parse lines such as `X E @0,1`, and then a 0/1 matrix or lines of a node and its children.

    Names are percent-encoded. In the lists, a pair of opposite arcs is one bidirected edge.
    """
    graph = GraphDescription(kind="dag")
    lines = enumerate(map(str.strip, text.splitlines()), 1)
    for line_number, line in lines:
        if line:
            _parse_node(graph, line_number, line)
        elif graph.nodes:
            break
    edge_lines = [(line_number, line) for line_number, line in lines if line]
    is_matrix = {word for _, line in edge_lines for word in line.split()} in ({"0"}, {"0", "1"})
    (_parse_matrix if is_matrix else _parse_adjacency_lists)(graph, edge_lines)
    return graph
