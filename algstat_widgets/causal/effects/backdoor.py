"""Adjustment sets by Pearl's back-door criterion, and its generalization to graph classes."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import override

from ...core.errors import TooLarge
from ...core.formatting import format_list
from ...core.progress import ProgressMonitor
from ...core.report import Report, Summary
from ...core.validation import as_number
from ..bitsets import to_indices, to_mask
from ..graph import Graph, GraphLike, Node, Nodes, as_graph
from ..messages import MAX_SHOWN_ROWS
from ..structure.separation import find_connected_nodes, find_walk_endpoints
from .calculus import get_query_nodes, resolve_disjoint_sets
from .minimal_separators import iterate_minimal_separators
from .readings import TypedGraph

MAX_SETS = 4096
_LISTING_ADVICE = "Take .one, iterate over the result, or test a set of your own with `in`."


@dataclass(frozen=True, repr=False, eq=False)
class BackdoorSets(Report):
    """The back-door sets for one effect. The result is true if there is one.

    Iterate over it for all sets, or test one with `nodes in result`.

    Attributes
    ----------
    cause : Node
        The treatment.
    effect : Node
        The outcome.
    kind : str
        How the graph was interpreted: "dag", "admg", "cpdag", "mag" or "pag".
    allowed : tuple[Node, ...]
        The nodes that a set may contain.
    back_doors : Graph
        The graph in which a set must separate `cause` from `effect`.
    required : tuple[Node, ...]
        The nodes that every set contains: the graph's adjusted nodes.
    seconds : float | None
        The time limit for each of `sets` and `minimal`.
    """

    cause: Node
    effect: Node
    kind: str
    allowed: tuple[Node, ...]
    back_doors: Graph
    required: tuple[Node, ...] = ()
    seconds: float | None = 30

    def _is_separator(self, given: set[Node]) -> bool:
        return self.effect not in find_connected_nodes(self.back_doors, {self.cause}, given)

    def _find_set_between(
        self, included: tuple[Node, ...], optional: tuple[Node, ...]
    ) -> set[Node] | None:
        """Return a back-door set with all of `included` and some of `optional`, or None.

        If any such set blocks the paths, then the ancestors among these nodes do.
        """
        ancestors = self.back_doors.ancestors([self.cause, self.effect, *included])
        candidate = ancestors & {*included, *optional}
        return candidate if self._is_separator(candidate) else None

    @cached_property
    def _ancestors(self) -> set[Node]:
        return self.back_doors.ancestors([self.cause, self.effect, *self.required])

    @cached_property
    def _optional(self) -> tuple[Node, ...]:
        required = set(self.required)
        return tuple(node for node in self.allowed if node not in required)

    def _sort_nodes(self, nodes: Iterable[Node]) -> tuple[Node, ...]:
        return tuple(sorted(nodes, key=self.back_doors.index))

    @cached_property
    def one(self) -> tuple[Node, ...] | None:
        """A minimal set, found without enumeration, or None."""
        if not set(self.required) <= set(self.allowed):
            return None
        if (separator := self._find_set_between(self.required, self.allowed)) is None:
            return None
        for end in self.cause, self.effect:  # keep the nodes that walks from both ends reach
            separator &= find_walk_endpoints(
                self.back_doors, {end}, separator, self._ancestors
            ).union(self.required)
        return self._sort_nodes(separator)

    @property
    def exists(self) -> bool:
        """Whether there is a back-door set."""
        return self.one is not None

    def __bool__(self) -> bool:
        return self.exists

    def __contains__(self, nodes: Nodes) -> bool:
        given = self.back_doors.resolve_nodes(nodes)
        return set(self.required) <= given <= set(self.allowed) and self._is_separator(given)

    def __iter__(self) -> Iterator[tuple[Node, ...]]:
        return self._iterate_sets(ProgressMonitor("", seconds=None, advice=""))

    def _iterate_sets(self, monitor: ProgressMonitor) -> Iterator[tuple[Node, ...]]:
        # Each entry has a witness, a valid set within its limits, if one is already known.
        optional = self._optional
        stack: list[tuple[tuple[Node, ...], int, set[Node] | None]] = []
        if self.one is not None:
            stack.append((self.required, 0, set(self.one)))
        while stack:
            chosen, index, witness = stack.pop()
            if witness is None:
                monitor.check_deadline()
                if (witness := self._find_set_between(chosen, optional[index:])) is None:
                    continue
            if index == len(optional):
                yield self._sort_nodes(chosen)
                continue
            is_in_witness = optional[index] in witness
            stack.append(
                ((*chosen, optional[index]), index + 1, witness if is_in_witness else None)
            )
            stack.append((chosen, index + 1, None if is_in_witness else witness))

    def _iterate_minimal_sets(self, monitor: ProgressMonitor) -> Iterator[tuple[Node, ...]]:
        """Yield the minimal separators of the moral graph of the ancestors."""
        if self.one is None:
            return
        nodes = [self.cause, self.effect, *filter(self._ancestors.__contains__, self._optional)]
        indices = {node: index for index, node in enumerate(nodes)}
        blockers, adjacency = {*nodes, *self.required}, []
        for node in nodes:
            monitor.check_deadline()
            reached = find_walk_endpoints(
                self.back_doors, {node}, blockers - {node}, self._ancestors
            )
            adjacency.append(to_mask(indices[other] for other in reached if other in indices))
        for separator in iterate_minimal_separators(adjacency, 0, 1):
            monitor.check_deadline()
            yield self._sort_nodes(
                [*self.required, *(nodes[index] for index in to_indices(separator))]
            )

    @cached_property
    def sets(self) -> tuple[tuple[Node, ...], ...]:
        """All back-door sets, in order of size."""
        return self._collect_sets(self._iterate_sets, "back-door sets")

    @cached_property
    def minimal(self) -> tuple[tuple[Node, ...], ...]:
        """The sets from which no node can be removed, other than a required one."""
        return self._collect_sets(self._iterate_minimal_sets, "minimal back-door sets")

    def _collect_sets(
        self, iterate: Callable[[ProgressMonitor], Iterator[tuple[Node, ...]]], description: str
    ) -> tuple[tuple[Node, ...], ...]:
        monitor = ProgressMonitor(
            f"Listing the {description}", seconds=self.seconds, advice=_LISTING_ADVICE
        )
        node_sets = list(itertools.islice(iterate(monitor), MAX_SETS + 1))
        if len(node_sets) > MAX_SETS:
            raise TooLarge(f"There are more than {MAX_SETS:,} {description}. {_LISTING_ADVICE}")
        index = self.back_doors.index
        return tuple(sorted(node_sets, key=lambda nodes: (len(nodes), [*map(index, nodes)])))

    @property
    def reason(self) -> str:
        """Why there is no set, or "" if there is one."""
        if self.exists:
            return ""
        x, y = self.cause, self.effect
        if forbidden := [node for node in self.required if node not in self.allowed]:
            return (
                f"The graph declares {format_list(forbidden)} as adjusted, but a back-door set "
                f"holds no latent node and no possible descendant of {x}."
            )
        if y in self.back_doors.children(x):
            return f"The graph does not establish that {x} causes {y} with no hidden common cause."
        if y in self.back_doors.neighbours(x):
            return f"The edge between {x} and {y} points into {x}, and nothing can block an edge."
        return (
            f"A back-door path from {x} to {y} stays open, whichever observed nodes are given "
            f"among those that cannot descend from {x}{self._required_clause}."
        )

    @property
    def _required_clause(self) -> str:
        return f", with {format_list(self.required)} adjusted" if self.required else ""

    @override
    def summary(self) -> Summary:
        context = f"for the effect of {self.cause} on {self.effect} in this {self.kind.upper()}"
        context += self._required_clause
        if self.one is None:
            return Summary(f"No back-door set {context}", notes=[self.reason])
        shown = list(itertools.islice(self, MAX_SHOWN_ROWS + 1))
        is_truncated = len(shown) > MAX_SHOWN_ROWS
        rows = [
            [f"{{{format_list(nodes)}}}"] for nodes in ([self.one] if is_truncated else self.sets)
        ]
        notes = [f"This one is minimal, and there are at least {MAX_SHOWN_ROWS} others."]
        return Summary(f"Back-door sets {context}", rows, notes=notes if is_truncated else [])


def backdoor_sets(
    graph: GraphLike,
    cause: Node = None,
    effect: Node = None,
    *,
    kind: str | None = None,
    latent: Nodes = (),
    seconds: float | None = 30,
) -> BackdoorSets:
    """Find the back-door sets Z, for which P(y | do(x)) = Σ P(y | x, z) P(z).

    Z contains no possible descendant of the cause and no latent node, and blocks every back-door
    path to the effect.

    Parameters
    ----------
    graph : Graph, str or networkx graph
        Its latent nodes are excluded from every set, and its adjusted nodes are included.
    cause, effect : node, optional
        By default the graph's exposure and outcome.
    kind : {"dag", "admg", "cpdag", "mag", "pag"}, optional
        By default the kind that the graph declares, or else the one that its marks show.
    latent : node or collection of nodes
        Further nodes that cannot be adjusted for.
    seconds : float or None
        The time limit for each of `.sets` and `.minimal`.

    Returns
    -------
    BackdoorSets
        The sets, which are enumerated on demand.

    References
    ----------
    Maathuis and Colombo (2015), Ann. Stat. 43:1060.

    Examples
    --------
    >>> backdoor_sets("X <-- A --> B --> Y; X --> Y", "X", "Y").minimal
    (('A',), ('B',))
    >>> backdoor_sets("X --> Y", "X", "Y", kind="mag").exists
    False
    """
    graph = as_graph(graph)
    typed_graph = TypedGraph(graph, kind)
    cause_nodes, effect_nodes = get_query_nodes(graph, cause, effect)
    latent_nodes = graph.resolve_nodes(latent).union(graph.roles.latent)
    causes, effects, _ = resolve_disjoint_sets(
        graph, ("cause", "effect"), cause=cause_nodes, effect=effect_nodes, latent=latent_nodes
    )
    if len(causes + effects) > 2:
        raise ValueError("backdoor_sets takes one cause and one effect. For several, use identify.")
    forbidden = typed_graph.find_possible_descendants(causes[0]) | {*effects, *latent_nodes}
    return BackdoorSets(
        cause=causes[0],
        effect=effects[0],
        kind=typed_graph.kind,
        allowed=tuple(node for node in graph.nodes if node not in forbidden),
        back_doors=typed_graph.build_backdoor_graph(causes[0]),
        required=tuple(node for node in graph.roles.adjusted if node not in causes + effects),
        seconds=None if seconds is None else as_number(seconds, "seconds", 0),
    )
