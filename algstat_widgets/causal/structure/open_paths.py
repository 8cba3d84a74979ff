"""The paths between two nodes, and why each is open or blocked."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import override

from ...core.errors import TooLarge
from ...core.formatting import format_list, format_overflow_note
from ...core.report import Report, Summary
from ..graph import Graph, GraphLike, Node, Nodes, as_graph
from ..notation import ARROW, Edge, write_path
from .separation import Statement, d_separated, find_arrowhead_at_undirected_edge

MAX_PATH_STEPS = 2_500_000
_MAX_SHOWN_PATHS = 40


@dataclass(frozen=True)
class Path:
    """A path, with the nodes that block it.

    Attributes
    ----------
    edges : tuple[Edge, ...]
        The edges, each with the earlier node of the path as its source.
    colliders : tuple[Node, ...]
        The inner nodes at which two arrowheads meet.
    blocks : tuple[Node, ...]
        The inner nodes that block the path.
    """

    edges: tuple[Edge, ...]
    colliders: tuple[Node, ...]
    blocks: tuple[Node, ...]

    @property
    def nodes(self) -> tuple[Node, ...]:
        """The nodes in path order."""
        return (self.edges[0].source, *(edge.target for edge in self.edges))

    @property
    def is_open(self) -> bool:
        """Whether no node blocks the path."""
        return not self.blocks

    @property
    def reason(self) -> str:
        """The text "open", or the first blocking node and why it blocks."""
        if self.is_open:
            return "open"
        node = self.blocks[0]
        return f"blocked: {node} is {'a closed collider' if node in self.colliders else 'given'}"

    def __str__(self) -> str:
        return write_path(self.edges)


@dataclass(frozen=True, repr=False, eq=False)
class Paths(Report):
    """The paths between two nodes.

    Attributes
    ----------
    statement : Statement
        The two nodes and the conditioning set.
    all : tuple[Path, ...]
        Every path: the open ones first, then by length.
    """

    statement: Statement
    all: tuple[Path, ...]

    @property
    def open(self) -> tuple[Path, ...]:
        """The paths that no node blocks."""
        return tuple(path for path in self.all if path.is_open)

    @override
    def summary(self) -> Summary:
        x, y, given = self.statement
        verdict = "d-connected" if self.open else "d-separated"
        rows = [(str(path), path.reason) for path in self.all[:_MAX_SHOWN_PATHS]]
        notes = format_overflow_note(len(self.all), len(rows))
        title = f"{x} and {y} are {verdict} given {format_list(given) or 'nothing'}"
        return Summary(title, rows, notes=notes)


def iter_simple_paths(graph: Graph, start: Node, end: Node) -> Iterator[tuple[Edge, ...]]:
    """Yield the paths between two different nodes that repeat no node.

    The search is depth-first. A node from which it found no path stays blocked until a node in
    its way is released, so the delay between two paths is linear (Johnson 1975).
    """
    path: list[Edge] = []
    blocked, active = {start}, {start}
    dependents: dict[Node, set[Node]] = {}
    # Each frame has a node, its untried edges, and the number of paths found before it.
    stack = [(start, iter(graph.get_incident_edges(start)), 0)]
    path_count = step_count = 0
    while stack:
        node, edges, earlier_count = stack[-1]
        for edge in edges:
            step_count += 1
            if edge.target in blocked:
                continue
            if edge.target != end:
                path.append(edge)
                blocked.add(edge.target)
                active.add(edge.target)
                stack.append((edge.target, iter(graph.get_incident_edges(edge.target)), path_count))
                break
            path_count += 1
            step_count += len(path)
            yield (*path, edge)
        else:
            stack.pop()
            active.remove(node)
            del path[-1:]
            if path_count > earlier_count:
                released = [node]
                for other in released:
                    blocked.discard(other)
                    released += dependents.pop(other, set()) - active
            else:
                for edge in graph.get_incident_edges(node):
                    dependents.setdefault(edge.target, set()).add(node)
        if step_count > MAX_PATH_STEPS:
            raise TooLarge(
                f"There are too many paths from {start} to {end} to list. "
                "d_separated and covariance answer without listing them."
            )


def paths(graph: GraphLike, x: Node, y: Node, given: Nodes = ()) -> Paths:
    """List the paths between two nodes, each classified as open or blocked.

    Parameters
    ----------
    graph : GraphLike
        A graph with no circle marks, in which no arrowhead meets a --- edge.
    x, y : Node
        The endpoints.
    given : Nodes
        The conditioning set. The graph's selected nodes are added to it.

    Returns
    -------
    Paths
        The paths, with their colliders and blocking nodes.

    Raises
    ------
    TooLarge
        If the enumeration takes more than 2.5 million steps.

    Examples
    --------
    >>> paths("A --> B --> C; A --> D <-- C", "A", "C", given="B")
    A and C are d-separated given B
      A --> B --> C  blocked: B is given
      A --> D <-- C  blocked: D is a closed collider
    """
    graph = as_graph(graph)
    conditions = graph.resolve_nodes(given)
    d_separated(graph, [x], [y], conditions)  # checks the graph and the nodes
    if (node := find_arrowhead_at_undirected_edge(graph)) is not None:
        raise ValueError(
            f"An arrowhead meets a --- edge at {node}, so a path through it has no definite "
            "status. Use d_separated, or list the paths of the DAG member(graph)."
        )
    conditions.update(graph.roles.selected)
    opening_ancestors = graph.ancestors(conditions)

    def classify_path(edges: tuple[Edge, ...]) -> Path:
        is_collider = {
            out.source: into.at_target == out.at_source == ARROW for into, out in pairwise(edges)
        }
        blocks = (
            node
            for node, collider in is_collider.items()
            if (node not in opening_ancestors if collider else node in conditions)
        )
        return Path(edges, tuple(filter(is_collider.get, is_collider)), tuple(blocks))

    classified = map(classify_path, list(iter_simple_paths(graph, x, y)))
    ranked = sorted(classified, key=lambda path: (not path.is_open, len(path.edges)))
    return Paths(Statement(x, y, tuple(sorted(conditions, key=graph.index))), tuple(ranked))
