"""One immutable graph type for DAGs, CPDAGs, ADMGs and PAGs."""

from __future__ import annotations

import graphlib
import math
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from types import EllipsisType, MappingProxyType
from typing import TYPE_CHECKING

from ..core.formatting import format_list, format_unknown_name_error
from ..core.validation import as_choice
from . import notation
from .bitsets import NodeIndex, NodeMask, to_mask
from .formats.description import GraphDescription, Position
from .formats.detection import parse_text
from .formats.objects import MATRIX_ADVICE, read_edges, read_networkx, write_networkx
from .formats.writers import write_dagitty, write_dot
from .messages import format_unknown_node_error
from .notation import ARROW, CIRCLE, DIRECTED, TAIL, Edge
from .roles import ANCESTRAL_KINDS, GRAPH_KINDS, Roles

if TYPE_CHECKING:
    import networkx as nx

type Node = Hashable

type Nodes = Node | Iterable[Node]
"""One node, or several."""

type GraphLike = Graph | str | nx.Graph[Node] | Collection[Sequence[Node]]
"""A `Graph`, its text, a networkx graph, or a collection of (parent, child) pairs."""

type IndexedEdge = tuple[NodeIndex, NodeIndex, str, str]
"""An edge as (source index, target index, source mark, target mark)."""

_MARKS = (TAIL, CIRCLE, ARROW)  # an edge is written with the earlier mark first


def normalize_edge(x: NodeIndex, y: NodeIndex, source_mark: str, target_mark: str) -> IndexedEdge:
    """Return the edge in canonical direction: a tail first, an arrowhead last, or else x < y."""
    is_forward = (
        (x < y) if source_mark == target_mark else (source_mark == TAIL or target_mark == ARROW)
    )
    return (x, y, source_mark, target_mark) if is_forward else (y, x, target_mark, source_mark)


def _has_missing_node(nodes: Iterable[Node]) -> bool:
    try:
        return any(node is None or node != node for node in nodes)
    except TypeError:  # pandas.NA has no truth value
        return True


def _as_position(node: Node, position: Iterable[float]) -> Position:
    try:
        x, y = map(float, position)
        if math.isfinite(x) and math.isfinite(y) and not isinstance(position, str):
            return x, y
    except TypeError, ValueError:
        pass
    raise ValueError(f"The position of {node} must be two finite numbers, not {position!r}.")


class Graph:
    """Nodes and marked edges. A pair (u, v) among the edges means u --> v.

    Two nodes may share several edges, as in `X --> Y; X <-> Y`. `==` compares the nodes, the
    edges, the latent and selected nodes, and the kinds if both graphs declare one.

    Parameters
    ----------
    edges : iterable of Edge or of pairs
        The edges. Repeated edges are merged.
    nodes : iterable of nodes
        Nodes to list first, which may be isolated. The other endpoints follow them.

    Attributes
    ----------
    indexed_edges : list of IndexedEdge
        The edges with node indices as endpoints, in the order of `edges`.
    nodes : tuple
        The nodes, in the order given.
    edges : tuple
        The edges, as `Edge` tuples.
    kind : {"dag", "pdag", "mag", "pag"} or None
        How the edges are interpreted. As in dagitty, a "dag" may have <-> edges. With None the
        marks decide.
    roles : Roles
        The latent, selected, exposure, outcome and adjusted nodes.
    positions : mapping
        The (x, y) coordinates of the nodes that have them.

    Examples
    --------
    >>> graph = Graph.parse("A --> B; B <-> C; D")
    >>> str(graph), graph.parents("B")
    ('A --> B; B <-> C; D', ('A',))
    """

    # Class-level defaults cost nothing in the searches, which construct many graphs.
    kind: str | None = None
    roles = Roles()
    _positions: Mapping[Node, Position] = MappingProxyType({})

    def __init__(self, edges: Iterable[Sequence[Node]] = (), nodes: Iterable[Node] = ()) -> None:
        try:
            edge_list = read_edges(edges)
            endpoints = [end for edge in edge_list for end in edge[:2]]
            self.nodes = tuple(dict.fromkeys([*nodes, *endpoints]))
        except TypeError:
            raise ValueError(
                "Each edge must be a pair of nodes, and each node a name or a number. For text "
                "such as 'A --> B', use Graph.parse."
            ) from None
        if _has_missing_node(self.nodes):
            raise ValueError("A node is NaN or None. Check the edges for a missing endpoint.")
        self.indexed_edges = sorted(set(map(self._to_indexed_edge, edge_list)))

    @classmethod
    def from_indexed_edges(
        cls, indexed_edges: Iterable[IndexedEdge], nodes: Iterable[Node]
    ) -> Graph:
        """Construct a graph without validation.

        Parameters
        ----------
        indexed_edges : iterable of IndexedEdge
            Distinct edges, each as `normalize_edge` returns it.
        nodes : Iterable[Node]
            The nodes to which the indices refer.

        Returns
        -------
        Graph
            The graph, with no kind, roles or positions.
        """
        graph = cls.__new__(cls)
        graph.nodes, graph.indexed_edges = tuple(nodes), sorted(indexed_edges)
        return graph

    @cached_property
    def _node_indices(self) -> dict[Node, NodeIndex]:
        return {node: index for index, node in enumerate(self.nodes)}

    @cached_property
    def edges(self) -> tuple[Edge, ...]:
        """The edges, sorted by the indices of their endpoints."""
        nodes = self.nodes
        return tuple(
            [
                Edge(nodes[x], nodes[y], source_mark, target_mark)
                for x, y, source_mark, target_mark in self.indexed_edges
            ]
        )

    def _to_indexed_edge(self, edge: Edge) -> IndexedEdge:
        source, target, source_mark, target_mark = edge
        x, y = self._node_indices[source], self._node_indices[target]
        if x == y:
            raise ValueError(f"The edge {edge} is a cycle of length one.")
        if source_mark not in _MARKS or target_mark not in _MARKS:
            raise ValueError(
                format_unknown_name_error(
                    "edge mark", target_mark if source_mark in _MARKS else source_mark, _MARKS
                )
            )
        return normalize_edge(x, y, source_mark, target_mark)

    @property
    def positions(self) -> Mapping[Node, Position]:
        """The (x, y) coordinates of the nodes that have them."""
        return MappingProxyType(self._positions)

    def annotate(
        self,
        *,
        kind: str | EllipsisType | None = ...,
        positions: Mapping[Node, Iterable[float]] | None = None,
        **roles: Nodes,
    ) -> Graph:
        """Return a copy in which the given declarations are replaced, and the others kept.

        Parameters
        ----------
        kind : {"dag", "pdag", "mag", "pag"} or None, optional
            None removes the declared kind.
        positions : mapping, optional
            The (x, y) coordinates of some nodes.
        **roles
            One node or several for `latent`, `selected`, `exposure`, `outcome` or `adjusted`.

        Returns
        -------
        Graph
            The annotated copy.

        Examples
        --------
        >>> Graph.parse("X <-- U --> Y").annotate(latent="U")
        Graph.parse('U --> X; U --> Y; U [latent]')
        """
        graph = Graph.from_indexed_edges(self.indexed_edges, self.nodes)
        graph.inherit_annotations(self, self.kind if kind is ... else kind)
        if graph.kind is not None and as_choice(graph.kind, "kind of graph", GRAPH_KINDS) != "pag":
            for edge in self.edges if self._has_circles else ():
                if CIRCLE in edge[2:]:
                    raise ValueError(f"The kind is {kind}, but only a pag can have {edge}.")
        for role, nodes in roles.items():
            as_choice(role, "role", Roles._fields)
            members = tuple(sorted(self.resolve_nodes(nodes), key=self.index))
            graph.roles = graph.roles._replace(**{role: members})
        if positions is not None:
            self.resolve_nodes(list(positions))
            graph._positions = {node: _as_position(node, xy) for node, xy in positions.items()}
        return graph

    def inherit_annotations(self, source: Graph, kind: str | None = None) -> Graph:
        """Finish constructing a derived graph, by copying roles and positions in place.

        Parameters
        ----------
        source : Graph
            The graph from which this one is derived.
        kind : str | None
            The kind of this graph.

        Returns
        -------
        Graph
            This graph.
        """
        self.kind = kind
        if any(source.roles):
            self.roles = Roles(*(tuple(filter(self._has_node, nodes)) for nodes in source.roles))
        if positions := source._positions:
            self._positions = {node: positions[node] for node in self.nodes if node in positions}
        return self

    def _has_node(self, node: Node) -> bool:
        return node in self._node_indices

    @property
    def _has_circles(self) -> bool:
        return any(CIRCLE in marks for marks in self.mark_pairs)

    @classmethod
    def _from_description(cls, description: GraphDescription) -> Graph:
        graph = cls(description.edges, description.nodes)
        kind, roles, positions = description.kind, description.roles, description.positions
        if kind or roles or positions:
            return graph.annotate(kind=kind, positions=positions, **roles)
        return graph

    def _to_description(self) -> GraphDescription:
        roles = {role: list(nodes) for role, nodes in self.roles._asdict().items()}
        return GraphDescription(
            list(self.nodes), list(self.edges), self.kind, roles, dict(self._positions)
        )

    @classmethod
    def parse(cls, text: str, kind: str | None = None) -> Graph:
        """Read arrow notation, DOT or dagitty text; the format is detected.

        Parameters
        ----------
        text : str
            Such as `A --> B --> C; C o-o D`, `digraph { A -> B }` or `mag { A -> B }`.
        kind : {"dag", "pdag", "mag", "pag"}, optional
            The kind, for a text that declares none.

        Returns
        -------
        Graph
            The graph, with its kind, roles and positions.

        Raises
        ------
        ValueError
            If any part of the text is invalid, ambiguous or cannot be represented.
        """
        description = parse_text(text)
        if kind is not None:
            if description.kind not in (None, kind):
                raise ValueError(f"kind={kind!r}, but the text declares a {description.kind}.")
            description.kind = as_choice(kind, "kind of graph", GRAPH_KINDS)
        return cls._from_description(description)

    @classmethod
    def from_networkx(cls, graph: nx.Graph[Node]) -> Graph:
        """Convert arcs to -->, and undirected edges to ---, unless they have `marks`.

        Parameters
        ----------
        graph : nx.Graph[Node]
            Its attribute `kind`, and node attributes such as `pos` and `latent=True`, are kept.

        Returns
        -------
        Graph
            The converted graph.
        """
        return cls._from_description(read_networkx(graph))

    def to_networkx(self) -> nx.DiGraph[Node]:
        """Convert to networkx.

        Returns
        -------
        nx.DiGraph[Node]
            One arc per edge, with the attributes that `from_networkx` reads.
        """
        return write_networkx(self._to_description())

    @classmethod
    def from_dot(cls, text: str) -> Graph:
        """Parse Graphviz text.

        Parameters
        ----------
        text : str
            DOT source. The attributes `dir`, `arrowhead` and `arrowtail` give the marks.

        Returns
        -------
        Graph
            The graph, with its kind, roles and positions.
        """
        return cls._from_description(parse_text(text, "dot"))

    def to_dot(self) -> str:
        """Convert to Graphviz text.

        Returns
        -------
        str
            DOT source, with the kind, roles and positions as attributes.
        """
        return write_dot(self._to_description())

    @classmethod
    def from_dagitty(cls, text: str) -> Graph:
        """Parse dagitty text.

        Parameters
        ----------
        text : str
            Text such as `dag { U [latent] U -> X }`.

        Returns
        -------
        Graph
            The graph, with its kind, roles and positions.
        """
        return cls._from_description(parse_text(text, "dagitty"))

    def to_dagitty(self) -> str:
        """Convert to dagitty text.

        Returns
        -------
        str
            The text. If no kind is declared, it is inferred from the marks.
        """
        return write_dagitty(self._to_description())

    def skeleton(self) -> Graph:
        """Return the skeleton.

        Returns
        -------
        Graph
            The same adjacencies, with every edge undirected.
        """
        edges = (Edge(*edge[:2], TAIL, TAIL) for edge in self.edges)
        return Graph(edges, self.nodes).inherit_annotations(self)

    @cached_property
    def mark_pairs(self) -> set[tuple[str, str]]:
        """The (source mark, target mark) pairs that occur on the edges."""
        return {indexed_edge[2:] for indexed_edge in self.indexed_edges}

    def __str__(self) -> str:
        roles = self.roles.group_by_node()
        declarations = (
            notation.write_name(node) + (f" [{', '.join(roles[node])}]" if node in roles else "")
            for node, incident_edges in zip(self.nodes, self.incidence_lists, strict=True)
            if node in roles or not incident_edges
        )
        return "; ".join([*map(str, self.edges), *declarations])

    def __repr__(self) -> str:
        is_evident = self.kind is None or self._has_circles
        return f"Graph.parse({str(self)!r}{'' if is_evident else f', kind={self.kind!r}'})"

    @cached_property
    def edge_set(self) -> frozenset[Edge]:
        """The edges, with symmetric ones in both directions: independent of the node order."""
        reversed_edges = (
            edge.reversed() for edge in self.edges if edge.at_source == edge.at_target
        )
        return frozenset([*self.edges, *reversed_edges])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Graph):
            return False
        if self.kind and other.kind and self.kind != other.kind:
            return False
        if self.roles is not other.roles and (
            set(self.roles.latent) != set(other.roles.latent)
            or set(self.roles.selected) != set(other.roles.selected)
        ):
            return False
        if self.nodes == other.nodes:
            return self.indexed_edges == other.indexed_edges
        return (
            self._node_indices.keys() == other._node_indices.keys()
            and self.edge_set == other.edge_set
        )

    def __hash__(self) -> int:
        return hash(self.edge_set)

    def index(self, node: Node, description: str = "node") -> NodeIndex:
        """Return the index of a node.

        Parameters
        ----------
        node : Node
            The node.
        description : str
            What the error message calls the node.

        Returns
        -------
        NodeIndex
            Its index in `nodes`.

        Raises
        ------
        ValueError
            If the graph has no such node.
        """
        try:
            return self._node_indices[node]
        except KeyError, TypeError:
            raise ValueError(format_unknown_node_error(description, node, self.nodes)) from None

    def resolve_nodes(self, nodes: Nodes) -> set[Node]:
        """Convert one node or several to a set.

        Parameters
        ----------
        nodes : Nodes
            A tuple that is itself a node counts as one node.

        Returns
        -------
        set[Node]
            The nodes.

        Raises
        ------
        ValueError
            If one of them is not in the graph.
        """
        if (
            not isinstance(nodes, Iterable)
            or isinstance(nodes, str)
            or (isinstance(nodes, tuple) and nodes in self.nodes)
        ):
            return {self.nodes[self.index(nodes)]}
        return {self.nodes[self.index(node)] for node in nodes}

    @cached_property
    def incidence_lists(self) -> list[list[IndexedEdge]]:
        """For each node index, the incident indexed edges with that node as the source."""
        incidence_lists: list[list[IndexedEdge]] = [[] for _ in self.nodes]
        for indexed_edge in self.indexed_edges:
            x, y, source_mark, target_mark = indexed_edge
            incidence_lists[x].append(indexed_edge)
            incidence_lists[y].append((y, x, target_mark, source_mark))
        return incidence_lists

    @cached_property
    def _incident_edge_cache(self) -> dict[NodeIndex, list[Edge]]:
        return {}

    def get_incident_edges(self, node: Node) -> Sequence[Edge]:
        """Return the edges that are incident to a node.

        Parameters
        ----------
        node : Node
            The node.

        Returns
        -------
        Sequence[Edge]
            The edges, each with `node` as its source.
        """
        x, cache = self.index(node), self._incident_edge_cache
        if x not in cache:
            nodes, indexed_edges = self.nodes, self.incidence_lists[x]
            cache[x] = [
                Edge(nodes[x], nodes[y], source_mark, target_mark)
                for _, y, source_mark, target_mark in indexed_edges
            ]
        return cache[x]

    def neighbours(self, node: Node) -> tuple[Node, ...]:
        """Return the nodes that are adjacent to a node.

        Parameters
        ----------
        node : Node
            The node.

        Returns
        -------
        tuple[Node, ...]
            The nodes that share an edge of any type with `node`.
        """
        return tuple(dict.fromkeys(edge.target for edge in self.get_incident_edges(node)))

    @cached_property
    def _parents_and_children(self) -> tuple[list[tuple[Node, ...]], list[tuple[Node, ...]]]:
        """The parents of each node, and its children."""
        parents: list[list[Node]] = [[] for _ in self.nodes]
        children: list[list[Node]] = [[] for _ in self.nodes]
        for x, y, source_mark, target_mark in self.indexed_edges:
            if source_mark == TAIL and target_mark == ARROW:
                parents[y].append(self.nodes[x])
                children[x].append(self.nodes[y])
        return list(map(tuple, parents)), list(map(tuple, children))

    def parents(self, node: Node) -> tuple[Node, ...]:
        """Return the parents of a node.

        Parameters
        ----------
        node : Node
            The node.

        Returns
        -------
        tuple[Node, ...]
            Each x with x --> `node`, in the order of `nodes`.
        """
        return self._parents_and_children[0][self.index(node)]

    def children(self, node: Node) -> tuple[Node, ...]:
        """Return the children of a node.

        Parameters
        ----------
        node : Node
            The node.

        Returns
        -------
        tuple[Node, ...]
            Each y with `node` --> y, in the order of `nodes`.
        """
        return self._parents_and_children[1][self.index(node)]

    def siblings(self, node: Node) -> tuple[Node, ...]:
        """Return the siblings of a node.

        Parameters
        ----------
        node : Node
            The node.

        Returns
        -------
        tuple[Node, ...]
            Each y with `node` <-> y.
        """
        return tuple(
            edge.target for edge in self.get_incident_edges(node) if edge[2:] == (ARROW, ARROW)
        )

    def build_masks(self, get_related: Callable[[Node], Iterable[Node]]) -> list[NodeMask]:
        """Encode a relation between nodes as bit masks.

        Parameters
        ----------
        get_related : callable
            Maps a node to its related nodes, as `parents` and `neighbours` do.

        Returns
        -------
        list[NodeMask]
            The related nodes of each node, in the order of `nodes`.
        """
        return [
            to_mask(map(self._node_indices.__getitem__, get_related(node))) for node in self.nodes
        ]

    def find_reachable(
        self, nodes: Nodes, get_successors: Callable[[Node], Iterable[Node]]
    ) -> set[Node]:
        """Return the closure of a node set under a relation.

        Parameters
        ----------
        nodes : Nodes
            The start nodes.
        get_successors : callable
            Maps a node to the nodes that are one step away.

        Returns
        -------
        set[Node]
            The reachable nodes, including `nodes`.
        """
        reached = self.resolve_nodes(nodes)
        frontier = list(reached)
        while frontier:
            new_nodes = set(get_successors(frontier.pop())) - reached
            reached |= new_nodes
            frontier += new_nodes
        return reached

    def ancestors(self, nodes: Nodes) -> set[Node]:
        """Return the ancestors of a node set.

        Parameters
        ----------
        nodes : Nodes
            One node or several.

        Returns
        -------
        set[Node]
            The nodes with a directed path to one of `nodes`, including `nodes`.
        """
        return self.find_reachable(nodes, self.parents)

    def descendants(self, nodes: Nodes) -> set[Node]:
        """Return the descendants of a node set.

        Parameters
        ----------
        nodes : Nodes
            One node or several.

        Returns
        -------
        set[Node]
            The nodes with a directed path from one of `nodes`, including `nodes`.
        """
        return self.find_reachable(nodes, self.children)

    def components(self) -> list[Graph]:
        """Split the graph into its connected components.

        Returns
        -------
        list[Graph]
            One induced subgraph per component.
        """
        visited: set[Node] = set()
        components = []
        for node in self.nodes:
            if node not in visited:
                members = self.find_reachable([node], self.neighbours)
                components.append(self.subgraph(members))
                visited |= members
        return components

    def subgraph(self, nodes: Iterable[Node]) -> Graph:
        """Return an induced subgraph.

        Parameters
        ----------
        nodes : Iterable[Node]
            The nodes to keep.

        Returns
        -------
        Graph
            The subgraph, with the kind, roles and positions of this graph.
        """
        members = self.resolve_nodes(list(nodes))
        edges = (
            edge
            for node in members
            for edge in self.get_incident_edges(node)
            if edge.target in members
        )
        return Graph(edges, sorted(members, key=self.index)).inherit_annotations(self, self.kind)

    @cached_property
    def _topological_order(self) -> tuple[Node, ...]:
        """The order from Kahn's algorithm. graphlib is four times slower, and only finds cycles."""
        in_degrees, incidence_lists = [0] * len(self.nodes), self.incidence_lists
        for _, y, source_mark, target_mark in self.indexed_edges:
            in_degrees[y] += source_mark == TAIL and target_mark == ARROW
        order = [x for x, in_degree in enumerate(in_degrees) if not in_degree]
        for x in order:
            for _, y, source_mark, target_mark in incidence_lists[x]:
                if source_mark == TAIL and target_mark == ARROW:
                    in_degrees[y] -= 1
                    if not in_degrees[y]:
                        order.append(y)
        if len(order) < len(self.nodes):
            try:
                graphlib.TopologicalSorter({x: self.parents(x) for x in self.nodes}).prepare()
            except graphlib.CycleError as error:
                cycle = " --> ".join(map(notation.write_name, error.args[1]))
                raise ValueError(
                    f"The graph has the cycle {cycle}, so it is not acyclic."
                ) from None
        return tuple(map(self.nodes.__getitem__, order))

    def topological_order(self) -> tuple[Node, ...]:
        """Sort the nodes topologically.

        Returns
        -------
        tuple[Node, ...]
            The nodes, with parents before children.

        Raises
        ------
        ValueError
            If there is a directed cycle. The message names it.
        """
        return self._topological_order


def as_graph(graph: GraphLike) -> Graph:
    """Convert any supported representation to a `Graph`.

    Parameters
    ----------
    graph : GraphLike
        A `Graph`, its text, a networkx graph, or a collection of (parent, child) pairs.

    Returns
    -------
    Graph
        The graph. A `Graph` is returned unchanged.

    Raises
    ------
    ValueError
        For any other input, including an adjacency matrix.
    """
    if isinstance(graph, Graph):
        return graph
    if isinstance(graph, str):
        return Graph.parse(graph)
    if hasattr(graph, "is_directed"):
        return Graph.from_networkx(graph)
    if isinstance(graph, list | tuple | set | Mapping) and all(
        isinstance(edge, Edge) or (isinstance(edge, list | tuple) and len(edge) == 2)
        for edge in graph
    ):
        return Graph(graph)
    is_matrix = hasattr(graph, "shape") or isinstance(graph, list)
    raise ValueError(
        "Expected a Graph, text such as 'A --> B', a networkx graph or a list of (parent, child) "
        f"pairs, not this {type(graph).__name__}.{f' {MATRIX_ADVICE}' if is_matrix else ''}"
    )


def check_declarations(
    graph: Graph, *, allow_latent: bool = False, allow_selected: bool = False
) -> Graph:
    """Return `graph` if its edges are direct causes, and the caller supports its roles."""
    if graph.kind in ANCESTRAL_KINDS:
        raise ValueError(
            f"The graph is a {graph.kind.upper()}, whose edges state ancestry and may hide "
            "confounding, but this computation needs edges that are direct causes."
        )
    if graph.roles.latent and not allow_latent:
        raise ValueError(
            f"The graph declares {format_list(graph.roles.latent)} as latent, but this computation "
            "assumes that every node is observed. Use its MAG or PAG, or remove the role."
        )
    if graph.roles.selected and not allow_selected:
        raise ValueError(
            f"The graph declares {format_list(graph.roles.selected)} as selected, but this "
            "computation assumes no selection bias. Use its MAG or PAG, or remove the role."
        )
    if graph.kind == "dag" and (TAIL, TAIL) in graph.mark_pairs:
        raise ValueError(
            "In a graph of kind dag, an undirected edge stands for selection bias, which this "
            "computation excludes. For an edge of unknown direction, declare the kind pdag."
        )
    return graph


def as_dag(graph: GraphLike, *, allow_latent: bool = False) -> Graph:
    """Convert to a `Graph`, and check that it is a directed acyclic graph.

    Parameters
    ----------
    graph : GraphLike
        As for `as_graph`.
    allow_latent : bool
        Whether the graph may declare latent nodes.

    Returns
    -------
    Graph
        The DAG.

    Raises
    ------
    ValueError
        If there is a cycle, an edge other than -->, or a selected node, or the kind is "mag" or
        "pag".
    """
    dag = check_declarations(as_graph(graph), allow_latent=allow_latent)
    if dag.mark_pairs - {DIRECTED}:
        edge = next(edge for edge in dag.edges if not edge.is_directed)
        raise ValueError(f"Expected a DAG, but the edge {edge} is not of the form -->.")
    dag.topological_order()
    return dag


def as_admg(graph: GraphLike, *, allow_selected: bool = False) -> Graph:
    """Convert to a `Graph`, and check that it is an acyclic directed mixed graph.

    Parameters
    ----------
    graph : GraphLike
        As for `as_graph`.
    allow_selected : bool
        Whether the graph may declare selected nodes.

    Returns
    -------
    Graph
        The ADMG.

    Raises
    ------
    ValueError
        If there is a directed cycle or an edge other than --> and <->, or the kind is "mag" or
        "pag".
    """
    admg = check_declarations(as_graph(graph), allow_latent=True, allow_selected=allow_selected)
    for edge in admg.edges:
        if not edge.is_directed and edge[2:] != (ARROW, ARROW):
            raise ValueError(f"Expected a DAG or an ADMG, but {edge} is neither --> nor <->.")
    reject_conflict_edges(admg)
    admg.topological_order()
    return admg


def reject_conflict_edges(graph: Graph) -> None:
    """Raise if `graph` is a PDAG with <->, which marks an orientation conflict."""
    if graph.kind == "pdag" and (ARROW, ARROW) in graph.mark_pairs:
        edge = next(edge for edge in graph.edges if edge[2:] == (ARROW, ARROW))
        raise ValueError(
            f"The graph is a PDAG, in which {edge} marks conflicting orientations rather than a "
            "hidden common cause. No DAG fits it."
        )


def remove_incident_edges(
    graph: Graph, into: Collection[Node] = (), out_of: Collection[Node] = ()
) -> Graph:
    """Return `graph` without the edges into `into` and the directed edges out of `out_of`."""
    remaining_edges = (
        indexed_edge
        for indexed_edge, edge in zip(graph.indexed_edges, graph.edges, strict=True)
        if edge.target not in into and edge.source not in (out_of if edge.is_directed else into)
    )
    return Graph.from_indexed_edges(remaining_edges, graph.nodes).inherit_annotations(
        graph, graph.kind
    )


def find_undirected_components(graph: Graph) -> list[Graph]:
    """Return the components without --> edges: a CPDAG's chain components, an ADMG's districts."""
    return Graph((edge for edge in graph.edges if not edge.is_directed), graph.nodes).components()
