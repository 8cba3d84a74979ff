"""Readers and validators for answers about causal graphs."""

import re
from collections.abc import Hashable, Iterable
from typing import Any

from .. import causal
from ..causal import Edge, Graph
from .answers import read_node_label
from .feedback import AnswerValidator, require


def read_nodes(answer: Any) -> list[str]:
    """Return one-character names, from a collection or from text such as "AB" or "{a, b}"."""
    if isinstance(answer, str):
        return list(re.sub(r"""\band\b|[-\s,;<>→'"()\[\]{}]""", "", answer).upper())
    if isinstance(answer, Iterable) or getattr(answer, "is_Matrix", False):
        return [name for item in answer for name in read_nodes(item)]
    return [str(read_node_label(answer)).upper()]


def _normalize_edge_text(text: str) -> str:
    """Rewrite A-B and A − B as A --- B. In exercises no node name contains a hyphen."""
    return re.sub(r"(?<=[A-Z])\s*[-−]\s*(?=[A-Z])", " --- ", text)


def read_graph(answer: object, nodes: Iterable[Hashable]) -> Graph:
    """Return the graph that `answer` describes on `nodes`. Omitted nodes are isolated."""
    if isinstance(answer, list | tuple | set) and all(isinstance(item, str) for item in answer):
        answer = "; ".join(answer)
    graph = causal.as_graph(_normalize_edge_text(answer) if isinstance(answer, str) else answer)
    require(graph.edges, "Type the edges as text, such as 'A --> B; B --- C'.")
    empty_graph = Graph(nodes=nodes)
    empty_graph.resolve_nodes([str(node).upper() for node in graph.nodes])
    edges = [
        edge._replace(source=str(edge.source).upper(), target=str(edge.target).upper())
        for edge in graph.edges
    ]
    return Graph(edges, empty_graph.nodes)


def require_skeleton(graph: Graph, expected: Graph) -> None:
    """Raise a ValueError that names a node pair if the skeletons of the two graphs differ."""
    for edge in graph.edges:
        is_adjacent = edge.target in expected.neighbours(edge.source)
        require(is_adjacent, f"{edge.source} and {edge.target} should not be joined.")
    for edge in expected.edges:
        is_adjacent = edge.target in graph.neighbours(edge.source)
        require(is_adjacent, f"{edge.source} and {edge.target} should be joined.")


def expect_cpdag_of(dag: Graph) -> AnswerValidator:
    """Build a validator for the CPDAG of `dag`."""

    def explain_orientation(edge: Edge) -> str:
        subject = f"The edge between {edge.source} and {edge.target}"
        if not edge.is_directed:
            return f"{subject} points both ways within the class."
        if any(edge.target == middle and edge.source in ends for *ends, middle in colliders):
            return f"{subject} is part of an unshielded collider."
        return f"{subject} is forced: one direction makes a new collider or a cycle."

    colliders = [(x, y, middle) for x, middle, y in causal.colliders(dag)]

    def validate_answer(answer: object) -> None:
        graph, expected = read_graph(answer, dag.nodes), causal.cpdag(dag)
        require_skeleton(graph, expected)
        for edge in expected.edges:
            require(edge in graph.edges, explain_orientation(edge))
        require(graph == expected, "Join each pair by one edge only.")

    return validate_answer
