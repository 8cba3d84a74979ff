"""Non-adaptive experimental designs that orient every undirected edge."""

from collections.abc import Sequence
from itertools import count

from ..bitsets import orient_chordal_graph, to_indices, to_mask
from ..graph import Graph, GraphLike, Node, as_dag, as_graph
from ..structure.equivalence import member
from ..structure.pdag import Pdag


def as_essential_graph(graph: GraphLike) -> tuple[Graph, Pdag]:
    """Validate a CPDAG, observational or interventional, and return it with its `Pdag`.

    Its undirected components are chordal, and can be oriented independently.
    """
    graph = as_graph(graph)
    member(graph)
    pdag = Pdag.from_graph(graph)
    for y, neighbours in enumerate(pdag.undirected):
        for z in to_indices(neighbours):
            for x in to_indices(pdag.parents[y] & ~pdag.parents[z]):
                a, b, c = (graph.nodes[node] for node in (x, y, z))
                raise ValueError(
                    f"graph must be an observational or interventional CPDAG, in which "
                    f"{a} --> {b} --- {c} occurs only together with {a} --> {c}."
                )
    return graph, pdag


def _find_minimum_vertex_cover(
    neighbours: Sequence[int], nodes: Sequence[Node]
) -> tuple[Node, ...]:
    """Return a minimum vertex cover of a chordal graph, by omitting simplicial nodes."""
    cover = 0
    for node, earlier_neighbours in reversed(orient_chordal_graph(neighbours).items()):
        if not cover >> node & 1:
            cover |= earlier_neighbours
    return tuple(nodes[node] for node in to_indices(cover))


def identifying_targets(graph: GraphLike) -> tuple[Node, ...]:
    """Find a smallest set of single-node experiments that identifies every DAG in a class.

    Any undirected edge may be the only one in which two members differ, so each needs a target.

    Parameters
    ----------
    graph : GraphLike
        A CPDAG, observational or interventional.

    Returns
    -------
    tuple of nodes
        The target of each experiment.

    Examples
    --------
    >>> identifying_targets("A --- B --- C --- D --- E")
    ('B', 'D')
    """
    graph, pdag = as_essential_graph(graph)
    return _find_minimum_vertex_cover(pdag.undirected, graph.nodes)


def identifying_experiments(graph: GraphLike) -> list[tuple[Node, ...]]:
    """Find the fewest experiments, of any size, that identify every DAG in a class.

    The undirected part is properly coloured, and each experiment targets the colours in which one
    binary digit is 1. That takes ⌈log₂ ω⌉ experiments, where ω is the size of the largest
    undirected clique.

    Parameters
    ----------
    graph : GraphLike
        A CPDAG, observational or interventional.

    Returns
    -------
    list of tuple
        The targets of each experiment.

    References
    ----------
    Hauser and Bühlmann (2012), PGM 6:123.

    Examples
    --------
    >>> identifying_experiments("A --- B --- C --- D --- E")
    [('B', 'D')]
    """
    graph, pdag = as_essential_graph(graph)
    colours = [0] * len(graph.nodes)
    for node, earlier_neighbours in orient_chordal_graph(pdag.undirected).items():
        used_colours = {colours[other] for other in to_indices(earlier_neighbours)}
        colours[node] = next(colour for colour in count() if colour not in used_colours)
    return [
        tuple(
            node for node, colour in zip(graph.nodes, colours, strict=True) if colour >> digit & 1
        )
        for digit in range(max(colours, default=0).bit_length())
    ]


def verifying_targets(dag: GraphLike) -> tuple[Node, ...]:
    """Find a smallest set of single-node experiments that identifies a given true DAG.

    The targets must include an endpoint of each covered edge, since reversing one gives an
    equivalent DAG, and that suffices.

    Parameters
    ----------
    dag : GraphLike
        The DAG to verify.

    Returns
    -------
    tuple of nodes
        The target of each experiment.

    Examples
    --------
    >>> verifying_targets("A <-- B <-- C --> D --> E")
    ('C',)
    """
    dag = as_dag(dag)
    parents = dag.build_masks(dag.parents)
    forest = [
        to_mask(x for x in to_indices(node_parents) if node_parents == parents[x] | 1 << x)
        for node_parents in parents
    ]
    for y, covered_parents in enumerate(list(forest)):
        for x in to_indices(covered_parents):
            forest[x] |= 1 << y
    return _find_minimum_vertex_cover(forest, dag.nodes)
