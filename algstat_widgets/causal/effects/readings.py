"""Possible descendants and back-door graphs in a DAG, ADMG, CPDAG, MAG or PAG."""

from collections.abc import Callable

from ...core.formatting import format_list
from ...core.validation import as_choice
from ..bitsets import orient_chordal_graph, to_indices
from ..graph import Graph, GraphLike, Node, as_admg, as_dag, as_graph
from ..hidden.ancestral import as_mag
from ..hidden.classes import pag
from ..notation import ARROW, CIRCLE, DIRECTED, TAIL, Edge
from ..structure.equivalence import as_cpdag

KINDS = ("dag", "admg", "cpdag", "mag", "pag")
_VALIDATORS: dict[str, Callable[[Graph], Graph]] = {
    "dag": as_dag,
    "admg": as_admg,
    "cpdag": as_cpdag,
    "mag": as_mag,
}
_COMPATIBLE_KINDS = {
    "dag": ("dag", "admg", "cpdag", "mag"),  # a DAG is also a MAG, which assumes less
    "pdag": ("dag", "cpdag"),
    "mag": ("mag",),
    "pag": ("pag",),
}


def _infer_kind(graph: Graph) -> str:
    marks = graph.mark_pairs
    if any(CIRCLE in pair for pair in marks):
        return "pag"
    return "cpdag" if (TAIL, TAIL) in marks else "admg" if (ARROW, ARROW) in marks else "dag"


def _resolve_kind(graph: Graph, requested: str | None) -> str:
    """Return the kind that the graph declares, or else the requested or the evident one."""
    if requested is not None:
        as_choice(requested, "kind of graph", KINDS)
        if graph.kind and requested not in _COMPATIBLE_KINDS[graph.kind]:
            raise ValueError(f"kind={requested!r}, but the graph is declared a {graph.kind}.")
        return requested
    return graph.kind if graph.kind in ("mag", "pag") else _infer_kind(graph)


def _build_class_member(graph: Graph, first: Node) -> Graph:
    """Return a DAG of a CPDAG, or a MAG of a PAG, with no avoidable arrowhead at `first`."""
    nodes, undirected, edges = graph.nodes, [0] * len(graph.nodes), []
    for edge in graph.edges:
        if ARROW in edge[2:]:
            edges.append(edge._replace(at_source=edge.at_source.replace(CIRCLE, TAIL)))
        else:
            x, y = map(graph.index, edge[:2])
            undirected[x] |= 1 << y
            undirected[y] |= 1 << x
    parents = orient_chordal_graph(undirected, [graph.index(first)])
    edges += [
        Edge(nodes[x], nodes[y])
        for y, parent_mask in parents.items()
        for x in to_indices(parent_mask)
    ]
    return Graph(edges, nodes)


def _check_pag(graph: Graph) -> None:
    for node in graph.nodes:
        if len(graph.get_incident_edges(node)) > len(graph.neighbours(node)):
            raise ValueError(f"This is not a PAG: two edges join {node} to the same node.")
    try:
        completed = pag(_build_class_member(graph, graph.nodes[0]))
    except ValueError as error:
        raise ValueError(f"This is not a PAG, since a member of it fails. {error}") from None
    if completed != graph:
        edge = next(edge for edge in completed.edges if edge not in graph.edge_set)
        raise ValueError(f"This is not a PAG: a MAG that fits it has {edge} in its own PAG.")


def _is_visible(graph: Graph, edge: Edge) -> bool:
    """Return whether a node not adjacent to the target rules out confounding of `edge`."""
    target_neighbours, parents = graph.neighbours(edge.target), graph.parents(edge.target)
    colliders = [edge.source]
    for node in colliders:
        if any(
            e.at_source == ARROW and e.target not in target_neighbours
            for e in graph.get_incident_edges(node)
        ):
            return True
        colliders += [n for n in graph.siblings(node) if n in parents and n not in colliders]
    return False


class TypedGraph:
    """A graph, validated for its kind. A MAG must be declared, since it resembles an ADMG."""

    def __init__(self, graph: GraphLike, kind: str | None) -> None:
        self.graph = graph = as_graph(graph)
        if not graph.nodes:
            raise ValueError("The graph has no nodes.")
        self.kind = _resolve_kind(graph, kind)
        if graph.roles.selected:
            raise ValueError(
                f"The graph declares {format_list(graph.roles.selected)} as selected, but the "
                "back-door criterion assumes no selection bias."
            )
        # Latent nodes restrict the sets, and play no part in the validity of the graph.
        graph = self.graph = graph.annotate(latent=()) if graph.roles.latent else graph
        for edge in graph.edges if self.kind in ("mag", "pag") else ():
            if TAIL in edge[2:] and ARROW not in edge[2:]:
                raise ValueError(
                    f"In a {self.kind.upper()}, {edge} allows selection bias, which the back-door "
                    "criterion excludes."
                )
        if self.kind == "pag":
            _check_pag(graph)
        else:
            self.graph = _VALIDATORS[self.kind](graph)

    def find_possible_descendants(self, cause: Node) -> set[Node]:
        """Return the nodes that a possibly directed path from `cause` reaches."""

        def get_possible_children(node: Node) -> list[Node]:
            return [
                edge.target
                for edge in self.graph.get_incident_edges(node)
                if edge.at_source != ARROW
            ]

        return self.graph.find_reachable([cause], get_possible_children)

    def build_backdoor_graph(self, cause: Node) -> Graph:
        """Return one member of the class, without the visible edges out of `cause`."""
        visible_edges = {
            (self.graph.index(cause), self.graph.index(edge.target), *DIRECTED)
            for edge in self.graph.get_incident_edges(cause)
            if edge.is_directed
            and (self.kind not in ("mag", "pag") or _is_visible(self.graph, edge))
        }
        member = (
            _build_class_member(self.graph, cause) if self.kind in ("cpdag", "pag") else self.graph
        )
        return Graph.from_indexed_edges(
            (
                indexed_edge
                for indexed_edge in member.indexed_edges
                if indexed_edge not in visible_edges
            ),
            member.nodes,
        )
