"""GraphML. networkx's reader ignores key defaults and drops the edges of nested graphs."""

import re
from collections import Counter
from xml.etree.ElementTree import Element, ParseError, fromstring

import networkx as nx

from ..core.formatting import format_count
from ..data.provenance import DIRECTION_LABELS, Provenance, build_ambiguity_error

type Attributes = dict[str, object]

_BOOLEANS = dict.fromkeys(["true", "1", "yes"], True) | dict.fromkeys(["false", "0", "no"], False)
_NUMBER_TYPES = {"int": int, "integer": int, "long": int, "float": float, "double": float}
_CHILDREN = {"graph": ("node", "edge", "key"), "key": ("default",), "default": ()}
_DIRECTIONS = {"directed": True, "undirected": False}


def is_graphml(content: bytes) -> bool:
    """Return whether `content` opens a graphml element, with any namespace prefix."""
    return bool(re.search(rb"<(?:[\w.-]+:)?graphml\b", content[:8192].replace(b"\0", b"")))


def _parse_value(text: str, name: str, type_name: str) -> object:
    """Convert `text` to the declared type. An empty number or boolean is None."""
    try:
        if type_name == "boolean":
            return _BOOLEANS[text.strip().lower()]
        return _NUMBER_TYPES.get(type_name, str)(text)
    except KeyError, ValueError:
        if text.strip():
            raise ValueError(f"GraphML {name!r} must be {type_name}, got {text!r}.") from None
        return None


class _Keys:
    """The declared attributes of one kind of element: "graph", "node" or "edge"."""

    def __init__(self, root: Element, kind: str) -> None:
        self.kind, self.defaults = kind, {}
        self.declarations: dict[str | None, tuple[str, str]] = {}
        for key in root.iter("key"):
            declaration = key.get("attr.name", key.get("id", "")), key.get("attr.type", "").lower()
            self.declarations.setdefault(key.get("id"), declaration)
            if key.get("for", "all") in (kind, "all"):  # Gephi reuses ids between kinds
                self.declarations[key.get("id")] = declaration
                if default := key.findtext("default", "").strip():
                    self.defaults[declaration[0]] = _parse_value(default, *declaration)

    def read_attributes(self, element: Element) -> Attributes:
        attributes = self.defaults.copy()
        for data in element.findall("data"):
            if not (declaration := self.declarations.get(data.get("key"))):
                raise ValueError(f"GraphML declares no key {data.get('key')!r}.")
            if len(data) and declaration[1] in _NUMBER_TYPES:
                raise ValueError(f"GraphML {declaration[0]!r} must be a number, got XML.")
            if len(data):  # yEd's graphics
                tags = data.iterfind(f".//{{*}}{self.kind.title()}Label")
                labels = ((tag.text or "").strip() for tag in tags)
                attributes |= {"label": label} if (label := next(filter(None, labels), "")) else {}
            elif (value := _parse_value(data.text or "", *declaration)) is not None:
                attributes[declaration[0]] = value
        return attributes


def parse_graphml(text: str | bytes, directed: bool | None = None) -> nx.Graph:
    """Parse GraphML into a graph with a `provenance`, or a multigraph if edges are parallel.

    Nested graphs are flattened. `directed` overrides the declared directions of the edges.
    """
    # Step 1: parse the XML, strip its namespaces and validate its structure.
    try:
        root = fromstring(text.lstrip())
    except (ParseError, LookupError) as error:
        raise ValueError(f"This GraphML is not well-formed XML: {error}.") from None
    root.tag, pending = "graphml", [root]
    for parent in pending:
        for child in parent:
            child.tag = child.tag.rpartition("}")[2]
            if child.tag in _CHILDREN.get(parent.tag, ("graph", "key")):
                pending.append(child)
            elif child.tag not in ("data", "desc", "port") and parent.tag != "default":
                raise ValueError(f"GraphML <{child.tag}> inside <{parent.tag}> is not supported.")
    if (graph_count := len(root.findall("graph"))) != 1:
        raise ValueError(f"GraphML must have one top-level <graph>, got {graph_count}.")
    # Step 2: collect the nodes and edges of all graphs, including nested ones.
    graph_keys, node_keys, edge_keys = (_Keys(root, kind) for kind in ("graph", "node", "edge"))
    nodes: dict[str, Attributes] = {}
    edges, notes, elements = [], [], [item for item in pending if item.tag == "graph"]
    for element in elements:
        for node in element.findall("node"):
            if (name := node.get("id")) is None or name in nodes:
                raise ValueError(f"Each GraphML node needs a unique id, got {name!r}.")
            nodes[name] = node_keys.read_attributes(node)
        default = _DIRECTIONS.get(element.get("edgedefault", "").strip().lower())
        for edge in element.findall("edge"):
            flag = edge.get("directed")
            is_arc = _parse_value(flag, "directed", "boolean") if flag else default
            attributes = edge_keys.read_attributes(edge)
            edges.append((edge.get("source", ""), edge.get("target", ""), attributes, is_arc))
    endpoints = {name for edge in edges for name in edge[:2]}
    if undeclared := endpoints - nodes.keys():
        raise ValueError(f"A GraphML edge refers to the undeclared node {min(undeclared)!r}.")
    if len(elements) > 1:
        notes.append(f"flattened {format_count(len(elements) - 1, 'nested graph')}")
        for node in (item for item in pending if item.tag == "node"):
            for member in node.findall("graph/node"):
                nodes[member.attrib["id"]].setdefault("parent", node.get("id"))
            if node.get("yfiles.foldertype") and node.get("id") not in endpoints:
                notes.append(f"left out: yEd group {node.get('id')}")
                del nodes[node.attrib["id"]]
    # Step 3: give all edges the same kind of direction.
    directions = {edge[3] for edge in edges} or {elements[0].get("edgedefault") == "directed"}
    if directed is None and directions not in ({True}, {False}):
        cause = "have no declared direction" if None in directions else "are directed, and some not"
        raise build_ambiguity_error(f"Some edges {cause}.", "directed", DIRECTION_LABELS)
    directed = True in directions if directed is None else directed
    if directed and (
        reverse := [(v, u, a, True) for u, v, a, arc in edges if arc is False and u != v]
    ):
        edges += reverse
        notes.append(f"read {format_count(len(reverse), 'undirected edge')} in both directions")
    if not directed and True in directions:
        unpaired: Counter[tuple[str, str, object]] = Counter()
        arcs, edges = edges, []
        for u, v, attributes, is_arc in arcs:
            if is_arc and u != v and unpaired[v, u, attributes.get("weight")]:
                unpaired[v, u, attributes.get("weight")] -= 1
            else:
                unpaired[u, v, attributes.get("weight")] += bool(is_arc)
                edges.append((u, v, attributes, False))
        notes.append(
            f"dropped directions, merging {format_count(len(arcs) - len(edges), 'pair')} of arcs"
        )
    # Step 4: build the graph, and replace the ids that yEd and igraph generate.
    for graph_type in (nx.DiGraph, nx.MultiDiGraph) if directed else (nx.Graph, nx.MultiGraph):
        graph = graph_type()
        graph.add_nodes_from(nodes.items())
        graph.add_edges_from(edge[:3] for edge in edges)
        if graph.number_of_edges() == len(edges):
            break
    graph.graph.update(graph_keys.read_attributes(elements[0]))
    if nodes and all(re.fullmatch(r"(n\d+(::)?)+", name) for name in nodes):
        names = {
            name: str(row.get("name") or row.get("label") or "") for name, row in nodes.items()
        }
        if len(set(names.values()) - {""}) == len(nodes):
            graph = nx.relabel_nodes(graph, names)
            notes.append("named the nodes by their labels")
    description = f"{format_count(len(nodes), 'node')}, {format_count(len(edges), 'edge')}"
    graph.provenance = Provenance(description, tuple(notes))
    return graph
