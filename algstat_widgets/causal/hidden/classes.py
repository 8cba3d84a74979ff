"""The PAG of a known graph: the marks that all equivalent MAGs share."""

from collections.abc import Iterable, Sequence

from ..bitsets import NodeIndex, find_unshielded_triples
from ..graph import Graph, GraphLike, Node, as_graph
from ..notation import ARROW
from .ancestral import as_mag
from .marks import Marks
from .projection import mag


def pag(
    graph: GraphLike, latent: Node | Iterable[Node] = (), selection: Node | Iterable[Node] = ()
) -> Graph:
    """Compute the partial ancestral graph, which has the marks common to all equivalent MAGs.

    Two MAGs are Markov equivalent if and only if their PAGs are equal.

    Parameters
    ----------
    graph : GraphLike
        A MAG, or a DAG with latent or selection nodes. For an ADMG, pass `mag(admg)`.
    latent : node or iterable of nodes
        The unobserved nodes, in addition to those that the graph declares.
    selection : node or iterable of nodes
        The selection nodes, which are always conditioned on, in addition to those that the graph
        declares.

    Returns
    -------
    Graph

    Examples
    --------
    >>> pag("A --> C <-- B; C --> D")
    Graph.parse('A o-> C; C --> D; B o-> C')
    """
    graph = as_graph(graph)
    hidden, selected = graph.resolve_nodes(latent), graph.resolve_nodes(selection)
    is_projected = hidden or selected or graph.roles.latent or graph.roles.selected
    ancestral = mag(graph, hidden, selected) if is_projected else as_mag(graph)
    nodes, index = ancestral.nodes, ancestral.index
    arrowheads = {
        (index(node), index(edge.target))
        for node in nodes
        for edge in ancestral.get_incident_edges(node)
        if edge.at_source == ARROW
    }

    def is_collider(path: Sequence[NodeIndex]) -> bool:
        x, middle, y = path[-3:]
        return (middle, x) in arrowheads and (middle, y) in arrowheads

    marks = Marks(ancestral.build_masks(ancestral.neighbours))
    marks.orient_colliders(filter(is_collider, find_unshielded_triples(marks.adjacent)))
    marks.apply_rules(is_collider)
    return marks.to_graph(nodes).inherit_annotations(ancestral, "pag")
