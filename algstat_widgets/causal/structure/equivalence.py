"""Markov equivalence: the CPDAG of a DAG, and the members of its class."""

import itertools
from collections.abc import Iterable, Iterator

from ...core.formatting import format_list
from ..bitsets import to_indices
from ..graph import Graph, GraphLike, Node, as_dag, as_graph, check_declarations
from ..notation import ARROW, DIRECTED
from .essential import EssentialGraph
from .pdag import Pdag, build_dag


def colliders(graph: GraphLike) -> list[tuple[Node, Node, Node]]:
    """List the unshielded colliders.

    Parameters
    ----------
    graph : GraphLike
        Any graph.

    Returns
    -------
    list[tuple[Node, Node, Node]]
        The unshielded triples (x, middle, y) with two arrowheads at `middle`.
    """
    graph = as_graph(graph)
    neighbours = {node: set(graph.neighbours(node)) for node in graph.nodes}

    def get_sources(middle: Node) -> Iterable[Node]:
        if graph.kind == "pdag":  # there <-> is a conflict, and no arrowhead is established
            return graph.parents(middle)
        return dict.fromkeys(
            e.target for e in graph.get_incident_edges(middle) if e.at_source == ARROW
        )

    return [
        (x, middle, y)
        for middle in graph.nodes
        for x, y in itertools.combinations(get_sources(middle), 2)
        if y not in neighbours[x]
    ]


def cpdag(dag: GraphLike) -> Graph:
    """Compute the completed partially directed acyclic graph of a DAG.

    Parameters
    ----------
    dag : GraphLike
        The DAG.

    Returns
    -------
    Graph
        The edges on which all Markov equivalent DAGs agree are directed, and the others are ---.

    Examples
    --------
    >>> str(cpdag("A --> B --> C; D --> C --> E"))
    'A --- B; B --> C; C --> E; D --> C'
    """
    dag = as_dag(dag)
    return EssentialGraph(dag.build_masks(dag.parents)).to_graph(dag.nodes).inherit_annotations(dag)


def member(graph: GraphLike) -> Graph:
    """Find a consistent DAG extension of a partially directed graph.

    Parameters
    ----------
    graph : GraphLike
        A graph with --> and --- edges.

    Returns
    -------
    Graph
        A DAG that orients the --- edges with no cycle and no new unshielded collider.

    Raises
    ------
    ValueError
        If there is no such DAG.
    """
    graph = check_declarations(as_graph(graph))
    graph.topological_order()
    if graph.mark_pairs <= {DIRECTED}:
        return graph
    pdag = Pdag.from_graph(graph)
    parents, blocking_nodes = pdag.find_extension()
    if blocking_nodes:
        names = format_list(graph.nodes[node] for node in to_indices(blocking_nodes))
        raise ValueError(
            f"No DAG fits this graph: every orientation of the edges among {names} "
            "creates a cycle or a new collider."
        )
    return build_dag(parents, graph.nodes).inherit_annotations(graph)


def meek(graph: GraphLike) -> Graph:
    """Apply Meek's orientation rules.

    Parameters
    ----------
    graph : GraphLike
        A partially directed graph that has a consistent DAG extension.

    Returns
    -------
    Graph
        Each --- edge is oriented if its reverse would create a cycle or a new unshielded collider.

    References
    ----------
    Meek (1995), UAI 11:403.

    Examples
    --------
    >>> str(meek("A --> B --- C"))
    'A --> B; B --> C'
    """
    graph = as_graph(graph)
    member(graph)
    return (
        Pdag.from_graph(graph)
        .close_under_meek_rules()
        .to_graph(graph.nodes)
        .inherit_annotations(graph, graph.kind)
    )


def as_cpdag(graph: GraphLike) -> Graph:
    """Convert a DAG to its CPDAG, or validate a CPDAG.

    Parameters
    ----------
    graph : GraphLike
        A DAG or a CPDAG.

    Returns
    -------
    Graph
        The CPDAG.

    Raises
    ------
    ValueError
        If `graph` is neither.
    """
    graph = as_graph(graph)
    completed = cpdag(member(graph))
    if completed != graph and graph.mark_pairs - {DIRECTED}:
        edge = next(edge for edge in graph.edges if edge not in completed.edge_set)
        expected = "undirected" if edge.is_directed else "directed"
        raise ValueError(f"Expected a DAG or a CPDAG, but in a CPDAG {edge} would be {expected}.")
    return completed


def equivalent(first: GraphLike, second: GraphLike) -> bool:
    """Test two graphs for Markov equivalence.

    Parameters
    ----------
    first, second : GraphLike
        DAGs or CPDAGs.

    Returns
    -------
    bool
        Whether they have the same d-separations.
    """
    return as_cpdag(first) == as_cpdag(second)


def members(graph: GraphLike) -> Iterator[Graph]:
    """Enumerate a Markov equivalence class lazily.

    Parameters
    ----------
    graph : GraphLike
        A DAG or a CPDAG.

    Returns
    -------
    Iterator[Graph]
        The DAGs in its class.
    """
    graph = as_cpdag(graph)

    def enumerate_members() -> Iterator[Graph]:
        stack = [Pdag.from_graph(graph)]
        while stack:
            pdag = stack.pop()
            x = next((node for node, neighbours in enumerate(pdag.undirected) if neighbours), None)
            if x is None:
                yield build_dag(pdag.parents, graph.nodes).inherit_annotations(graph)
                continue
            y = to_indices(pdag.undirected[x])[0]
            for source, target in (y, x), (x, y):
                branch = pdag.copy()
                branch.orient_edge(source, target)
                # Meek's rules are complete, so every branch yields a DAG.
                stack.append(branch.close_under_meek_rules(1 << x | 1 << y))

    return enumerate_members()
