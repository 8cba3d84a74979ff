"""d-separation, which for graphs with <-> and --- edges is m-separation."""

from typing import NamedTuple

from ...core.formatting import format_list
from ...core.validation import as_integer
from ..graph import Graph, GraphLike, Node, Nodes, as_graph, reject_conflict_edges
from ..notation import ARROW, CIRCLE, TAIL
from .equivalence import member


class Statement(NamedTuple):
    """A conditional independence statement, x ⊥ y | given.

    Attributes
    ----------
    x : Node
        The first node.
    y : Node
        The second node.
    given : tuple[Node, ...]
        The conditioning set.
    """

    x: Node
    y: Node
    given: tuple[Node, ...] = ()

    def __str__(self) -> str:
        condition = f" | {', '.join(map(str, self.given))}" if self.given else ""
        return f"{self.x} ⊥ {self.y}{condition}"


def find_walk_endpoints(
    graph: Graph, sources: set[Node], blockers: set[Node], colliders: set[Node]
) -> set[Node]:
    """Return the ends of walks whose colliders are in `colliders`, and other nodes unblocked."""
    nodes, incidence_lists = graph.nodes, graph.incidence_lists
    frontier = [(graph.index(source), False) for source in sources]
    visited = set(frontier)
    for x, entered_by_arrow in frontier:
        node = nodes[x]
        can_leave_by_tail = node not in blockers
        can_leave_by_arrow = node in colliders if entered_by_arrow else can_leave_by_tail
        for _, y, source_mark, target_mark in (
            incidence_lists[x] if can_leave_by_tail or can_leave_by_arrow else ()
        ):
            if (can_leave_by_arrow if source_mark == ARROW else can_leave_by_tail) and (
                state := (y, target_mark == ARROW)
            ) not in visited:
                visited.add(state)
                frontier.append(state)
    return {nodes[x] for x, _ in visited}


def find_connected_nodes(graph: Graph, sources: set[Node], given: set[Node]) -> set[Node]:
    """Return the ends of open walks: those whose colliders, and no other inner nodes, are given.

    A walk may reverse at a given descendant, so walks and paths connect the same pairs.
    """
    return find_walk_endpoints(graph, sources, given, given) - given - sources


def _require_disjoint(first: set[Node], second: set[Node]) -> None:
    if shared := first & second:
        raise ValueError(
            f"The sets of nodes must be disjoint, but they share {format_list(shared)}."
        )


def find_arrowhead_at_undirected_edge(graph: Graph) -> Node | None:
    """Return a node at which an arrowhead meets a --- edge, as it cannot in an ancestral graph."""
    if (TAIL, TAIL) in graph.mark_pairs:
        for node, indexed_edges in zip(graph.nodes, graph.incidence_lists, strict=True):
            marks = {indexed_edge[2:] for indexed_edge in indexed_edges}
            if (TAIL, TAIL) in marks and any(source_mark == ARROW for source_mark, _ in marks):
                return node
    return None


def as_separation_graph(graph: Graph) -> Graph:
    """Return a graph in which m-separation gives the independences that `graph` declares."""
    if any(CIRCLE in marks for marks in graph.mark_pairs):
        edge = next(edge for edge in graph.edges if CIRCLE in edge[2:])
        raise ValueError(f"Separation needs definite marks, but {edge} has a circle.")
    reject_conflict_edges(graph)
    graph.topological_order()
    # In dagitty's dag, x --- y is a selected common child, for which m-separation is correct.
    if graph.kind == "dag" or (node := find_arrowhead_at_undirected_edge(graph)) is None:
        return graph
    if graph.kind in ("mag", "pag") or (ARROW, ARROW) in graph.mark_pairs:
        raise ValueError(
            f"An arrowhead meets a --- edge at {node}, so the graph is not ancestral, and "
            "separation in it is undefined."
        )
    # A --- edge of a PDAG can be part of a collider. All its DAGs have the same separations.
    return member(Graph.from_indexed_edges(graph.indexed_edges, graph.nodes)).inherit_annotations(
        graph
    )


def _reject_selected(graph: Graph, nodes: set[Node]) -> None:
    if selected := [node for node in graph.roles.selected if node in nodes]:
        raise ValueError(
            f"The graph declares {format_list(selected)} as selected, and so always conditioned "
            "on. A selected node cannot be the end of a path."
        )


def d_connected(graph: GraphLike, x: Nodes, given: Nodes = ()) -> set[Node]:
    """Find the nodes that are d-connected to a node set.

    Parameters
    ----------
    graph : GraphLike
        A graph with no circle marks.
    x : Nodes
        One node or several.
    given : Nodes
        The conditioning set. The graph's selected nodes are added to it.

    Returns
    -------
    set[Node]
        The nodes that an open path joins to `x`.
    """
    graph = as_separation_graph(as_graph(graph))
    sources, conditions = graph.resolve_nodes(x), graph.resolve_nodes(given)
    _require_disjoint(sources, conditions)
    _reject_selected(graph, sources)
    return find_connected_nodes(graph, sources, conditions.union(graph.roles.selected))


def d_separated(
    graph: GraphLike,
    x: Nodes,
    y: Nodes,
    given: Nodes = (),
) -> bool:
    """Test whether two node sets are d-separated.

    A path is blocked at a non-collider that is given, and at a collider that is not given and has
    no given descendant.

    Parameters
    ----------
    graph : GraphLike
        A graph with no circle marks. For a CPDAG, the answer is that of every DAG in its class.
    x, y : Nodes
        One node or several each.
    given : Nodes
        The conditioning set. The graph's selected nodes are added to it.

    Returns
    -------
    bool
        Whether every path between `x` and `y` is blocked.

    References
    ----------
    Pearl (2009), Causality.

    Examples
    --------
    >>> d_separated("A --> C; B --> C", "A", "B"), d_separated("A --> C; B --> C", "A", "B", "C")
    (True, False)
    """
    graph = as_graph(graph)
    sources, targets, conditions = map(graph.resolve_nodes, (x, y, given))
    _require_disjoint(sources | conditions, targets)
    _reject_selected(graph, targets)
    return not d_connected(graph, sources, conditions) & targets


def limit_conditioning_size(available_count: int, max_given: int | None) -> int:
    """Return the maximum size of a conditioning set: `available_count`, capped at `max_given`."""
    return (
        available_count
        if max_given is None
        else min(available_count, as_integer(max_given, "max_given"))
    )
