"""Marginalization of latent nodes: the latent projection and the maximal ancestral graph."""

import itertools
from collections.abc import Iterable

from ...core.errors import TooLarge
from ...core.formatting import format_list
from ..bitsets import iter_adjacent_pairs, to_mask
from ..graph import Graph, GraphLike, Node, as_admg, as_graph
from ..notation import ARROW, TAIL, Edge
from .ancestral import as_mag, compute_ancestor_masks, iterate_inducing_paths

MAX_MAG_NODES = 3_000


def _list_observed_nodes(graph: Graph, hidden: set[Node]) -> list[Node]:
    if hidden and len(hidden) == len(graph.nodes):
        raise ValueError("At least one node must stay observed.")
    return [node for node in graph.nodes if node not in hidden]


def _reject_overlap(hidden: set[Node], selected: set[Node]) -> None:
    if overlap := hidden & selected:
        raise ValueError(f"{format_list(overlap)} cannot be both latent and selected on.")


def latent_projection(dag: GraphLike, latent: Node | Iterable[Node] = ()) -> Graph:
    """Compute the ADMG on the observed nodes.

    x --> y stands for a directed path through latent nodes, and x <-> y for a latent common cause.

    Parameters
    ----------
    dag : GraphLike
        A DAG or an ADMG.
    latent : node or iterable of nodes
        The unobserved nodes, in addition to those that the graph declares.

    Returns
    -------
    Graph
        The projection, which keeps the graph's other roles.

    References
    ----------
    Verma and Pearl (1990), Equivalence and synthesis of causal models.

    Examples
    --------
    >>> latent_projection("X --> M --> Y; X <-- U --> Y", ["M", "U"])
    Graph.parse('X --> Y; X <-> Y')
    """
    graph = as_admg(dag, allow_selected=True)
    hidden = graph.resolve_nodes(latent).union(graph.roles.latent)
    _reject_overlap(hidden, set(graph.roles.selected))
    observed = _list_observed_nodes(graph, hidden)
    nearest_observed: dict[Node, set[Node]] = {}  # by directed paths from each node
    edges = []
    for node in reversed(graph.topological_order()):
        descendants = set().union(*(nearest_observed[child] for child in graph.children(node)))
        nearest_observed[node] = descendants if node in hidden else {node}
        if node in hidden:
            edges += [Edge(x, y, ARROW, ARROW) for x, y in itertools.combinations(descendants, 2)]
        else:
            edges += [Edge(node, child) for child in descendants]
    for edge in graph.edges:
        if not edge.is_directed:
            pairs = itertools.product(nearest_observed[edge.source], nearest_observed[edge.target])
            edges += [Edge(x, y, ARROW, ARROW) for x, y in pairs if x != y]
    return Graph(edges, observed).inherit_annotations(graph, graph.kind)


def mag(
    dag: GraphLike, latent: Node | Iterable[Node] = (), selection: Node | Iterable[Node] = ()
) -> Graph:
    """Compute the maximal ancestral graph on the observed nodes.

    Two nodes are adjacent if no observed set separates them. An endpoint has a tail if it is an
    ancestor of the other endpoint or of a selection node, and otherwise an arrowhead.

    Parameters
    ----------
    dag : GraphLike
        A DAG or an ADMG.
    latent : node or iterable of nodes
        The unobserved nodes, in addition to those that the graph declares.
    selection : node or iterable of nodes
        The selection nodes, which are always conditioned on, in addition to those that the graph
        declares.

    Returns
    -------
    Graph

    Raises
    ------
    TooLarge
        If more than 3,000 nodes are observed.

    References
    ----------
    Richardson and Spirtes (2002), Ann. Stat. 30:962.

    Examples
    --------
    >>> mag("Z --> X --> Y; X <-- U --> Y", "U")
    Graph.parse('Z --> X; Z --> Y; X --> Y', kind='mag')
    """
    graph = as_graph(dag)
    if graph.kind == "mag":  # the ADMG with the same edges has the same separations and ancestors
        graph = as_mag(graph).annotate(kind=None)
    graph = as_admg(graph, allow_selected=True)
    hidden = graph.resolve_nodes(latent).union(graph.roles.latent)
    selected = graph.resolve_nodes(selection).union(graph.roles.selected)
    _reject_overlap(hidden, selected)
    observed = _list_observed_nodes(graph, hidden | selected)
    if len(observed) > MAX_MAG_NODES:
        raise TooLarge(
            f"mag tests every pair, and takes {MAX_MAG_NODES:,} observed nodes, not "
            f"{len(observed):,}. latent_projection has the same separations, and no limit."
        )
    admg = latent_projection(graph, hidden)
    nodes, ancestors = admg.nodes, compute_ancestor_masks(admg, to_mask(map(admg.index, selected)))
    inseparable = (path[:2] for path in iterate_inducing_paths(admg, ancestors))
    edges = (
        Edge(
            nodes[x],
            nodes[y],
            *(TAIL if ancestors[b] >> a & 1 else ARROW for a, b in ((x, y), (y, x))),
        )
        for x, y in (*iter_adjacent_pairs(admg.build_masks(admg.neighbours)), *inseparable)
        if selected.isdisjoint((nodes[x], nodes[y]))
    )
    return Graph(edges, observed).inherit_annotations(graph, "mag")
