"""Hide nodes of a DAG, and see its MAG, its PAG and the mistakes of PC."""

from functools import lru_cache, partial
from typing import NamedTuple, override

from ... import causal
from ...causal import Edge, Graph, latent_projection, mag, pag
from ...causal.graph import GraphLike, Node
from ...causal.notation import ARROW, CIRCLE
from ...causal.roles import Roles
from ...core.formatting import format_overflow_note, truncate_text
from ...plotting.causal_graphs import EdgeStyle, GraphPanel, format_unicode_arrows
from ...view import Choice, Picture
from .editing import GraphExplorer, NodeNames, ParameterChanges
from .inputs import GraphParameter

_MIN_OBSERVED_NODES = 2
_MAX_NOTES = 4


class Views(NamedTuple):
    """The MAG, the PAG and the output of PC, with a description of each wrong edge of PC."""

    mag: Graph
    pag: Graph
    pc: Graph
    mistakes: dict[Edge, str]


def _as_dag_with_roles(graph: GraphLike) -> Graph:
    """Return a DAG that may declare latent and selected nodes."""
    dag = causal.as_graph(graph)
    causal.as_dag(dag.annotate(latent=(), selected=()))
    return dag


def _describe_pc_error(edge: Edge, admg: Graph, truth: Graph) -> str:
    """Return what is wrong with an edge of PC when it is read as in a CPDAG, or ""."""
    x, y = edge[:2]
    forward, backward = x in admg.ancestors([y]), y in admg.ancestors([x])
    if y not in truth.neighbours(x):
        return "a distant set separates"
    if edge[2:] == (ARROW, ARROW):
        return "a conflict: no DAG fits"
    if not forward and not backward:
        return "neither causes the other"
    if edge.is_directed and backward:
        return "the wrong way round"
    if x not in admg.parents(y) and y not in admg.parents(x):
        return "no direct effect"
    return ""


@lru_cache(maxsize=32)
def _compute_views(dag: Graph, hidden: tuple[str, ...], selected: tuple[str, ...]) -> Views:
    truth, admg = mag(dag, hidden, selected), latent_projection(dag, hidden)
    pc_graph = causal.pc(causal.Oracle(truth)).graph
    reasons = {edge: _describe_pc_error(edge, admg, truth) for edge in pc_graph.edges}
    return Views(
        truth, pag(truth), pc_graph, {edge: reason for edge, reason in reasons.items() if reason}
    )


class HiddenNodes(GraphExplorer):
    """A DAG with hidden nodes, its MAG and PAG, and what PC makes of the observed nodes.

    Click a node of the DAG to hide it, or to select the cases on it, and again to observe it.

    Attributes
    ----------
    graph : Graph
        The true DAG, on 2 to 9 nodes.
    tool : {"hidden", "selected"}
        The role that a click gives to a node.
    hidden : tuple of str
        The latent nodes.
    selected : tuple of str
        The selection nodes.
    """

    height = 345

    graph = GraphParameter(
        "A --> B <-- C --> D <-- E; D --> F", "graph", range(2, 10), _as_dag_with_roles
    )
    tool = Choice({"hidden": "hides it", "selected": "selects on it"}, "a click on a node")
    hidden = NodeNames()
    selected = NodeNames()

    presets = {
        "A hidden common cause": {"hidden": ("C",)},
        "An edge that skips a step": {"graph": "Z --> X --> Y; X <-- U --> Y", "hidden": ("U",)},
        "A cause beyond doubt": {"graph": "A --> C <-- B; C --> D"},
        "PC invents a cause": {
            "graph": "A <-- G --> C; B <-- H --> C; C --> D",
            "hidden": ("G", "H"),
        },
        "PC keeps a false edge": {
            "graph": "A --> B --> E; A --> F --> C; B <-- G --> C; E <-- D --> F",
            "hidden": ("D", "G"),
        },
        "Selection bias": {"graph": "A --> B --> S <-- C <-- D", "selected": ("S",)},
    }

    @override
    def interpret_roles(self, roles: Roles) -> ParameterChanges:
        is_declared = roles.latent or roles.selected
        return {"hidden": roles.latent, "selected": roles.selected} if is_declared else {}

    @override
    def compute(self) -> Views:
        if len(self.graph.nodes) - len({*self.hidden, *self.selected}) < _MIN_OBSERVED_NODES:
            raise ValueError("At least two nodes must stay observed.")
        return _compute_views(self.graph, self.hidden, self.selected)

    @override
    def draw(self, picture: Picture, result: Views) -> None:
        self._draw_dag(picture)
        added_edges = [
            edge
            for edge in result.mag.edges
            if edge not in self.graph.get_incident_edges(edge.source)
        ]
        certain = [edge for edge in result.pag.edges if CIRCLE not in edge[2:]]
        self._draw_view(
            picture,
            0,
            "Its MAG",
            result.mag,
            {edge: self._explain_added_edge(edge) for edge in added_edges},
            "model",
            "No new edges.",
        )
        self._draw_view(
            picture,
            1,
            "Its PAG: what FCI finds",
            result.pag,
            {edge: self._explain_pag_edge(edge) for edge in certain},
            "fit",
            "No edge is certain at both ends.",
        )
        self._draw_view(
            picture,
            2,
            "What PC finds",
            result.pc,
            result.mistakes,
            "warning",
            "No false claims.",
        )
        picture.caption = (
            "In the MAG and the PAG, an arrowhead says “not a cause of the other end”, and a "
            "circle says that the data cannot tell."
        )

    def _explain_added_edge(self, edge: Edge) -> str:
        if edge.is_directed and edge.source in self.graph.ancestors([edge.target]):
            return "no observed set separates"
        return "tied by hidden causes" if edge[2:] == (ARROW, ARROW) else "an effect of selection"

    def _explain_pag_edge(self, edge: Edge) -> str:
        if edge.is_directed:
            return "a cause, or selected" if self.selected else "certainly a cause"
        return "neither causes the other" if edge.at_source == ARROW else "certainly selected"

    def _draw_dag(self, picture: Picture) -> None:
        ring = GraphPanel(
            picture, (14, 40, 212, 212), self.graph.nodes, 17, "The true DAG: click a node"
        )
        latent_edges = [edge for edge in self.graph.edges if {*edge[:2]} & {*self.hidden}]
        colors: dict[Node, str] = dict.fromkeys(self.hidden, "muted")
        colors |= dict.fromkeys(self.selected, "data")
        ring.draw_graph(
            self.graph, dict.fromkeys(latent_edges, EdgeStyle("muted", dashed=True)), colors
        )
        ring.panel.on_pointer("graph", partial(self._handle_click, ring))
        ring.panel.legend(("hidden", "muted", "dot"), ("selected on", "data", "dot"), at=(55, 238))

    def _handle_click(self, ring: GraphPanel, *point: float) -> ParameterChanges:
        if (node := ring.find_node(point)) is None:
            return {}
        nodes_by_role = {"hidden": {*self.hidden}, "selected": {*self.selected}}
        changed = {name: nodes - {node} for name, nodes in nodes_by_role.items()}
        if changed == nodes_by_role and len(self.result.mag.nodes) > _MIN_OBSERVED_NODES:
            changed[self.tool].add(str(node))
        return {name: sorted(nodes) for name, nodes in changed.items()}

    def _draw_view(
        self,
        picture: Picture,
        column: int,
        title: str,
        graph: Graph,
        notes: dict[Edge, str],
        color: str,
        empty_text: str,
    ) -> None:
        """Draw `graph` in the layout of the DAG, and colour the edges that have `notes`."""
        ring = GraphPanel(picture, (254 + 240 * column, 40, 212, 212), self.graph.nodes, 17, title)
        ring.panel.line(-120, [130, -190], "faint", 1)
        ring.positions = {node: ring.positions[node] for node in graph.nodes}
        ring.draw_graph(graph, dict.fromkeys(notes, EdgeStyle(color, 2.5)))
        lines = [
            truncate_text(f"{format_unicode_arrows(edge)}: {reason}", 36)
            for edge, reason in notes.items()
        ]
        if lines[_MAX_NOTES:]:
            lines[_MAX_NOTES - 1 :] = format_overflow_note(len(lines), _MAX_NOTES - 1)
        for row, line in enumerate(lines or [empty_text]):
            ring.panel.text(0, -132 - 19 * row, line, color if lines else "muted", size=12)
