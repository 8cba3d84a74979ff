"""Validation of maximal ancestral graphs, and m-separation."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from ..bitsets import NodeMask, find_path, find_reachable_mask, to_indices
from ..graph import Graph, GraphLike, Node, as_graph
from ..notation import ARROW, CIRCLE, DIRECTED, TAIL, Edge, write_path
from ..structure.separation import d_separated


def compute_ancestor_masks(graph: Graph, selected: NodeMask = 0) -> list[int]:
    """Return, for each node, the mask of itself, `selected`, and the ancestors of both."""
    parents = graph.build_masks(graph.parents)
    ancestors = [find_reachable_mask(parents, selected)] * len(parents)
    for y in map(graph.index, graph.topological_order()):
        for x in to_indices(parents[y]):
            ancestors[y] |= ancestors[x]
        ancestors[y] |= 1 << y
    return ancestors


def iterate_inducing_paths(
    graph: Graph, ancestors: Sequence[int]
) -> Iterator[tuple[int, int, int]]:
    """Yield (x, y, inner nodes) of a shortest inducing path for each nonadjacent pair with one.

    Every inner node of an inducing path is a collider, and is in the `ancestors` of x or y.
    """
    adjacent, siblings = graph.build_masks(graph.neighbours), graph.build_masks(graph.siblings)
    arrow_targets = [
        a | b for a, b in zip(graph.build_masks(graph.children), siblings, strict=True)
    ]
    for x, x_targets in enumerate(arrow_targets):
        colliders = find_reachable_mask(siblings, x_targets)
        for y in range(x + 1, len(arrow_targets)) if x_targets else ():
            if colliders & arrow_targets[y] and not adjacent[x] >> y & 1:
                blocked = ~(ancestors[x] | ancestors[y]) | 1 << x | 1 << y
                if inner := find_path(siblings, x_targets, arrow_targets[y], blocked):
                    yield x, y, inner


def _format_shortest_path(graph: Graph, x: Node, y: Node, is_usable: Callable[[Edge], bool]) -> str:
    """Format a shortest path from x to y along the edges that satisfy `is_usable`."""
    paths, queue = {x: list[Edge]()}, [x]
    for node in queue:
        for edge in filter(is_usable, graph.get_incident_edges(node)):
            if edge.target not in paths:
                paths[edge.target] = [*paths[node], edge]
                queue.append(edge.target)
    return write_path(paths[y])


def _describe_mag_violation(graph: Graph) -> str:
    """Return the reason that an acyclic graph is not a MAG, or "" if it is one."""
    ancestors = compute_ancestor_masks(graph)
    for index, node in enumerate(graph.nodes):
        edges = graph.get_incident_edges(node)
        incoming = [edge for edge in edges if edge.at_source == ARROW]
        edge_counts = Counter(edge.target for edge in edges)
        for edge in edges:
            other = edge.target
            if CIRCLE in edge[2:]:
                return f"{edge} has a circle. Circles belong to a PAG, which stands for many MAGs"
            if edge_counts[other] > 1:
                return f"{node} and {other} share two edges. For an ADMG, mag(graph) gives its MAG"
            if edge[2:] == (ARROW, ARROW) and ancestors[graph.index(other)] >> index & 1:
                path = _format_shortest_path(graph, node, other, lambda step: step.is_directed)
                return f"{edge} says that {node} is no ancestor of {other}, but there is {path}"
            if edge[2:] == (TAIL, TAIL) and incoming:
                return (
                    f"{edge} says that {node} is an ancestor of a selection variable, and the "
                    f"arrowhead in {incoming[0].reversed()} says that it is not"
                )
    if not (inducing_path := next(iterate_inducing_paths(graph, ancestors), None)):
        return ""
    x, y, *inner = (
        graph.nodes[node] for node in (*inducing_path[:2], *to_indices(inducing_path[2]))
    )
    # In an ancestral graph, such a path has only <-> edges.
    path = _format_shortest_path(
        graph.subgraph([x, y, *inner]), x, y, lambda step: step.at_source == step.at_target
    )
    return (
        f"it is not maximal. {x} and {y} are not joined, yet no set separates them, "
        f"because of the inducing path {path}"
    )


def as_mag(graph: GraphLike) -> Graph:
    """Convert to a `Graph`, and check that it is a maximal ancestral graph.

    Parameters
    ----------
    graph : GraphLike
        The graph, in any form that `as_graph` accepts.

    Returns
    -------
    Graph
        The graph, with the kind "mag".

    Raises
    ------
    ValueError
        If the graph is not ancestral or not maximal. The message names the violation.
    """
    checked = as_graph(graph)
    if checked.kind == "pdag" and checked.mark_pairs - {DIRECTED}:
        raise ValueError(
            "This is not a MAG: it is declared a PDAG, whose --- edges have an unknown direction. "
            "member(graph) gives one of its DAGs."
        )
    if violation := _describe_mag_violation(checked):
        raise ValueError(f"This is not a MAG: {violation}.")
    return checked if checked.kind == "mag" else checked.annotate(kind="mag")


def m_separated(
    graph: GraphLike,
    x: Node | Iterable[Node],
    y: Node | Iterable[Node],
    given: Node | Iterable[Node] = (),
) -> bool:
    """Test m-separation, in which a collider is any node where two arrowheads meet.

    Parameters
    ----------
    graph : GraphLike
        An ADMG or a MAG.
    x, y : node or iterable of nodes
        The two sets of nodes.
    given : node or iterable of nodes
        The conditioning set.

    Returns
    -------
    bool

    Examples
    --------
    >>> m_separated("A --> B <-> C", "A", "C"), m_separated("A --> B <-> C", "A", "C", "B")
    (True, False)
    """
    graph = as_graph(graph)
    if (TAIL, TAIL) in graph.mark_pairs:
        as_mag(graph)  # only there does --- have a meaning
    return d_separated(graph, x, y, given)
