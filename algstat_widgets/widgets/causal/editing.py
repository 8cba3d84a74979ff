"""Parameters and helpers for the explorers in which clicks edit a graph."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, override

from ...causal import Graph
from ...causal.graph import Node
from ...causal.roles import Roles
from ...core.formatting import format_list, format_unknown_name_error
from ...view import Explorer, Parameter, Picture

type ParameterChanges = dict[str, object]
"""New values for some of an explorer's parameters."""


class NodeNames(Parameter[tuple[str, ...]]):
    """A parameter that holds some nodes of the explorer's `graph`, by default none."""

    def __init__(self, label: str = "") -> None:
        super().__init__((), label)

    @override
    def convert(self, value: object) -> tuple[str, ...]:
        nodes = value if isinstance(value, list | tuple | set | frozenset) else [value]
        return tuple(dict.fromkeys(map(str, nodes)))


class GraphExplorer(Explorer):
    """An explorer with a `graph` and some `NodeNames`."""

    def interpret_roles(self, roles: Roles) -> ParameterChanges:
        """Return the parameters that the declared roles of a new graph stand for."""
        return {}

    def _apply(self, values: Mapping[str, Any]) -> None:
        # Roles move from the graph into parameters, where clicks can change them.
        if "graph" in values:
            graph = self.parameters()["graph"].convert(values["graph"])
            plain_graph = graph.annotate(**Roles()._asdict())
            values = {**self.interpret_roles(graph.roles), **values, "graph": plain_graph}
        super()._apply(values)

    @override
    def consequences(self, values: Mapping[str, Any]) -> Mapping[str, object]:
        """Reject unknown nodes in `values`, and clear selections that a new graph invalidates."""
        nodes, cleared = values.get("graph", self.graph).nodes, dict[str, object]()
        for name, parameter in self.parameters().items():
            if isinstance(parameter, NodeNames):
                for node in values.get(name, parameter.get(self)):
                    if node not in nodes and name in values:
                        raise ValueError(format_unknown_name_error("node", node, nodes))
                    if node not in nodes:
                        cleared[name] = ()
        return cleared


class NodePair(NodeNames):
    """Two nodes, with a menu for each. While it is empty, the explorer's `pair` is the default."""

    def __init__(self, *slots: str) -> None:
        super().__init__(", ".join(slots))
        self.slots = list(slots)

    @override
    def convert(self, value: object) -> tuple[str, ...]:
        if len(names := super().convert(value)) not in (0, 2):
            raise ValueError(f"ends must be two different nodes, not {format_list(names)}.")
        return names

    @override
    def control(self, explorer: Any) -> dict[str, Any]:
        options = [[node, node] for node in explorer.graph.nodes]
        return {"kind": "choices", "options": options, "slots": self.slots, "value": explorer.pair}

    @override
    def from_control(self, explorer: Any, entered: tuple[int, str]) -> list[str]:
        return replace_endpoint(explorer.pair, *entered)


def interpret_ends(roles: Roles) -> ParameterChanges:
    """Return the `ends` that a declared exposure and outcome stand for."""
    if not roles.exposure and not roles.outcome:
        return {}
    if len(roles.exposure) != 1 or len(roles.outcome) != 1:
        raise ValueError(
            "This explorer takes one exposure and one outcome, or neither, but the graph declares "
            f"{len(roles.exposure)} and {len(roles.outcome)}."
        )
    return {"ends": (*roles.exposure, *roles.outcome)}


def replace_endpoint(ends: Sequence[str], slot: int, node: str) -> list[str]:
    """Return `ends` with `node` at index `slot`, swapped if it is already at the other index."""
    new_ends = list(ends)
    if new_ends[1 - slot] == node:
        return new_ends[::-1]
    new_ends[slot] = node
    return new_ends


def cycle_edge_state(graph: Graph, x: Node, y: Node) -> Graph:
    """Advance a pair through no edge, x → y and y → x, skipping a direction that adds a cycle."""
    base_graph = Graph([edge for edge in graph.edges if {*edge[:2]} != {x, y}], graph.nodes)
    candidates = (
        [] if y in graph.parents(x) else [(y, x)] if x in graph.parents(y) else [(x, y), (y, x)]
    )
    acyclic = [edge for edge in candidates if edge[1] not in base_graph.ancestors(edge[0])]
    return Graph([*base_graph.edges, *acyclic[:1]], graph.nodes)


def return_changes(changes: Mapping[str, object], *_: float) -> Mapping[str, object]:
    """Return `changes`: a pointer handler that ignores the coordinates."""
    return changes


def draw_button(
    picture: Picture, box: tuple[float, ...], name: str, label: str, changes: Mapping[str, object]
) -> None:
    """Draw a button that applies `changes` when clicked."""
    panel = picture.panel(box)
    panel.rectangles(0, 0, 1, 1, "faint", 0.6)
    panel.text(0.5, 0.5, label)
    panel.on_pointer(name, partial(return_changes, changes))
