"""Writing graphs as DOT and dagitty text."""

import re
from collections import Counter
from collections.abc import Hashable

from numpy import format_float_positional

from ..notation import ARROW, CIRCLE, TAIL
from .description import DAGITTY_OPERATORS, GraphDescription

_DOT_SHAPES = {TAIL: "none", ARROW: "normal", CIRCLE: "odot"}
_OPERATOR_BY_MARKS = {marks: operator for operator, marks in DAGITTY_OPERATORS.items()}


def _quote_name(node: Hashable) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", str(node)) + '"'


def _format_nodes(graph: GraphDescription, role_suffix: str) -> list[str]:
    for name, count in Counter(map(str, graph.nodes)).items():
        if count > 1:
            raise ValueError(f"{count} nodes would be written as {name!r}. Rename them first.")
    attributes: dict[Hashable, list[str]] = {node: [] for node in graph.nodes}
    for role, nodes in graph.roles.items():
        for node in nodes:
            attributes[node].append(role + role_suffix)
    for node, position in graph.positions.items():
        # dagitty reads no exponents.
        coordinates = (format_float_positional(value, trim="-") for value in position)
        attributes[node].append(f'pos="{",".join(coordinates)}"')
    return [
        _quote_name(node) + (f" [{', '.join(items)}]" if items else "")
        for node, items in attributes.items()
    ]


def _format_block(header: str, lines: list[str]) -> str:
    return "\n".join([f"{header} {{", *(f"  {line}" for line in lines), "}"])


def write_dot(graph: GraphDescription) -> str:
    """Return Graphviz text, with the kind, roles and positions as attributes."""
    lines = [f"kind={graph.kind}"] if graph.kind else []
    lines += _format_nodes(graph, "=true")
    for edge in graph.edges:
        tail, head = (_DOT_SHAPES[mark] for mark in edge[2:])
        style = "" if edge.is_directed else f" [dir=both, arrowtail={tail}, arrowhead={head}]"
        lines.append(f"{_quote_name(edge.source)} -> {_quote_name(edge.target)}{style}")
    return _format_block("digraph", lines)


def _infer_kind(graph: GraphDescription) -> str:
    mark_pairs = {edge[2:] for edge in graph.edges}
    if any(CIRCLE in marks for marks in mark_pairs):
        return "pag"
    if (TAIL, TAIL) in mark_pairs:
        return "mag" if (ARROW, ARROW) in mark_pairs else "pdag"
    return "dag"


def write_dagitty(graph: GraphDescription) -> str:
    """Return dagitty text, with the kind inferred from the marks if none is declared."""
    lines = _format_nodes(graph, "")
    for edge in graph.edges:
        operator = _OPERATOR_BY_MARKS[edge.at_source, edge.at_target]
        lines.append(f"{_quote_name(edge.source)} {operator} {_quote_name(edge.target)}")
    return _format_block(graph.kind or _infer_kind(graph), lines)
