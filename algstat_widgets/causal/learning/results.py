"""The results of the searches, and the recorder of their steps."""

import textwrap
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, override

from ...core.errors import TooLarge
from ...core.formatting import format_count, format_fixed, format_list, format_overflow_note
from ...core.report import Report, Summary
from ..column_types import ColumnType, describe_column_types
from ..graph import Graph, Node
from ..messages import MAX_SHOWN_EDGES
from ..notation import TAIL, Edge

MAX_RECORDED_NODES = 40


class Step(NamedTuple):
    """One step of a search that ran with `record=True`.

    Attributes
    ----------
    phase : str
        The phase of the algorithm.
    text : str
        A description of the step.
    graph : Graph
        The graph after the step.
    pair : tuple
        The endpoints of the edge that changed.
    given : tuple
        The nodes that the decision conditioned on.
    score : float or None
        The score after the step, in a score-based search.
    order : tuple
        The order after the step, in an order-based search.
    """

    phase: str
    text: str
    graph: Graph
    pair: tuple[Node, ...] = ()
    given: tuple[Node, ...] = ()
    score: float | None = None
    order: tuple[Node, ...] = ()

    def __str__(self) -> str:
        return f"{self.phase}: {self.text}"


class Recorder:
    """A log of steps. It is falsy if disabled, so that a search can skip describing them."""

    def __init__(self, nodes: Sequence[Node], is_enabled: bool) -> None:
        if is_enabled and len(nodes) > MAX_RECORDED_NODES:
            raise TooLarge(
                f"record=True keeps a graph for every step, and takes at most {MAX_RECORDED_NODES} "
                f"variables, not {len(nodes):,}."
            )
        self.nodes, self.is_enabled = nodes, is_enabled
        self.steps: list[Step] = []

    def __bool__(self) -> bool:
        return self.is_enabled

    def get_names(self, indices: Iterable[int]) -> tuple[Node, ...]:
        """Return the names of the nodes at `indices`."""
        return tuple(self.nodes[index] for index in indices)

    def add_step(
        self,
        phase: str,
        text: str,
        build_graph: Callable[[Sequence[Node]], Graph],
        pair: Sequence[int] = (),
        given: Iterable[int] = (),
        score: float | None = None,
        order: Iterable[int] = (),
    ) -> None:
        """Record a step. In `text`, {0} and {1} name the `pair`, and {given} the `given` nodes."""
        if self.is_enabled:
            pair_names, given_names = self.get_names(pair), self.get_names(sorted(given))
            description = text.format(*pair_names, given=format_list(given_names) or "nothing")
            step = Step(
                phase,
                description,
                build_graph(self.nodes),
                pair_names,
                given_names,
                score,
                self.get_names(order),
            )
            self.steps.append(step)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class SearchResult(Report):
    """The base class of the results of structure learning.

    Attributes
    ----------
    method : str
        The search, and the test or score that it used.
    graph : Graph
        The learned graph.
    notes : tuple of str
        Changes that were made to the input, and warnings about the graph.
    steps : tuple of Step
        The steps of the search, if it ran with `record=True`.
    column_types : dict
        The type of each column. It is empty for a `Covariance` or an `Oracle`.
    """

    method: str
    graph: Graph
    notes: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    column_types: dict[Node, ColumnType] = field(default_factory=dict)

    def _format_details(self) -> list[str]:
        return []

    @override
    def summary(self) -> Summary:
        nodes, edges = self.graph.nodes, self.graph.edges
        edge_texts = [str(edge).replace(" ", "\0") + ";" for edge in edges[:MAX_SHOWN_EDGES]]
        text = " ".join(edge_texts + format_overflow_note(len(edges), len(edge_texts))).rstrip(";")
        lines = [
            [line.replace("\0", " ")] for line in textwrap.wrap(text, 88, break_on_hyphens=False)
        ]
        size_text = f"{format_count(len(edges), 'edge')} on {format_count(len(nodes), 'node')}"
        notes = [*self._format_details(), *describe_column_types(self.column_types), *self.notes]
        return Summary(f"{self.method}: {size_text}", lines, notes=notes)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ScoreResult(SearchResult):
    """The result of a score-based search. `graph` is an equivalence class.

    Attributes
    ----------
    dag : Graph
        One member of the class.
    score : float
        The score of every member. Higher is better.
    """

    dag: Graph
    score: float

    def _format_details(self) -> list[str]:
        return [f"Score {format_fixed(self.score, 2)}."]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class OrderResult(SearchResult):
    """The result of a search for an identifiable model.

    An edge whose direction the data do not determine is undirected, and has no weight.

    Attributes
    ----------
    order : tuple
        The nodes, with causes before effects.
    weights : dict or None
        The coefficient of each edge (cause, effect), if the model is linear.
    """

    order: tuple[Node, ...]
    weights: dict[tuple[Node, Node], float] | None = None

    def _format_details(self) -> list[str]:
        is_decided = all(edge.is_directed for edge in self.graph.edges)
        return [
            f"{'Causal order' if is_decided else 'One possible order'}: {format_list(self.order)}."
        ]

    def drop_directions(self, pairs: Collection[tuple[Node, Node]]) -> OrderResult:
        """Make some edges undirected, and remove their weights.

        Parameters
        ----------
        pairs : collection of tuple
            The edges, each as (cause, effect).

        Returns
        -------
        OrderResult
            A modified copy.
        """
        edges = [
            Edge(edge.source, edge.target, TAIL, TAIL) if edge[:2] in pairs else edge
            for edge in self.graph.edges
        ]
        weights = self.weights and {
            pair: weight for pair, weight in self.weights.items() if pair not in pairs
        }
        return replace(self, graph=Graph(edges, self.graph.nodes), weights=weights)
