"""The minimal I-map of each causal order, which the permutation searches compare."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ...core.formatting import format_count, format_list
from ...core.progress import ProgressMonitor
from ...core.types import Array
from ..bitsets import NodeIndex, NodeMask, to_indices, to_mask
from ..column_types import TypeOverrides
from ..frequencies import Weights
from ..graph import Graph, Node
from ..monitoring import monitor_search
from ..structure.equivalence import cpdag
from ..structure.pdag import build_dag
from .independence import FisherZ, IndependenceSource, IndependenceTest, as_level, as_test
from .results import Recorder, SearchResult


class OrderedDag(NamedTuple):
    """A topological order of node indices, and the parent mask of each node."""

    order: tuple[int, ...]
    parents: tuple[int, ...]

    @property
    def edge_count(self) -> int:
        """The number of edges."""
        return sum(map(int.bit_count, self.parents))

    def record_step(self, recorder: Recorder, phase: str, text: str, *pair: int) -> None:
        """Add this DAG to `recorder`, with its number of edges appended to `text`."""
        text = f"{text}: {format_count(self.edge_count, 'edge')}."
        recorder.add_step(phase, text, partial(build_dag, self.parents), pair, order=self.order)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PermutationResult(SearchResult):
    """The result of a permutation search. `graph` is the class of the sparsest DAG found.

    Attributes
    ----------
    dag : Graph
        The sparsest DAG found.
    order : tuple
        The order of which `dag` is the minimal I-map.
    ties : tuple of Graph
        Other equivalence classes that are equally sparse.
    exhaustive : bool
        False if a greedy search reached `max_orders` before it ran out of moves.
    """

    dag: Graph
    order: tuple[Node, ...]
    ties: tuple[Graph, ...] = ()
    exhaustive: bool = True

    def _format_details(self) -> list[str]:
        return [f"Order: {format_list(self.order)}."]


class MinimalMaps:
    """A cache of minimal I-maps.

    The parents of a node are the predecessors that it depends on, given all other predecessors.
    """

    def __init__(self, test: IndependenceTest, alpha: float, monitor: ProgressMonitor) -> None:
        self.test, self.alpha, self.monitor = test, as_level(alpha), monitor
        self.nodes = self.test.nodes
        if not test.supports_full_conditioning():
            raise ValueError(
                "A search over orders conditions on all other columns, and there are too few rows "
                f"for {len(self.nodes):,} columns. Use pc."
            )
        self._parent_cache: dict[tuple[int, int], int] = {}

    @cached_property
    def ranks(self) -> list[int]:
        """Each node's position in the tie-breaking order."""
        return np.argsort(self.test.find_marginal_dependence(self.alpha, self.monitor)[1]).tolist()

    def sort_by_rank(self, nodes: Iterable[int]) -> list[int]:
        """Sort `nodes` by the tie-breaking order."""
        return sorted(nodes, key=self.ranks.__getitem__)

    def flag_parents(self, y: NodeIndex, predecessors: Array) -> Array:
        """Flag the parents of y in each row of `predecessors`, which holds sets of one size."""
        set_count, set_size = predecessors.shape
        queries = np.full((set_count, set_size, set_size + 1), y, np.int32)
        queries[..., 1:] = predecessors[
            :, (np.arange(set_size)[:, None] + np.arange(set_size)) % set_size
        ]
        separated = self.test.run_queries(
            queries.reshape(-1, set_size + 1), self.monitor, self.alpha
        )
        return ~separated.reshape(set_count, -1)

    def _flag_parents_in_set(self, y: NodeIndex, predecessors: Sequence[int]) -> Array:
        test = self.test
        if (
            isinstance(test, FisherZ)
            and (rho := test.compute_full_partial_correlations(y, predecessors)) is not None
        ):
            self.monitor.update(len(predecessors))
            return rho >= test.compute_threshold(self.alpha, len(predecessors) - 1)
        return self.flag_parents(y, np.array([predecessors]))[0]

    def get_parents(self, y: NodeIndex, predecessors: NodeMask) -> NodeMask:
        """Return the parents of y among `predecessors`."""
        if predecessors and (y, predecessors) not in self._parent_cache:
            is_parent = self._flag_parents_in_set(y, to_indices(predecessors))
            self._parent_cache[y, predecessors] = to_mask(
                itertools.compress(to_indices(predecessors), is_parent)
            )
        return self._parent_cache.get((y, predecessors), 0)

    def build_imap(self, order: Sequence[int]) -> OrderedDag:
        """Return the minimal I-map of `order`."""
        parents = {
            y: self.get_parents(y, to_mask(order[:position])) for position, y in enumerate(order)
        }
        return OrderedDag(tuple(order), tuple(parents[y] for y in range(len(order))))

    def compute_cost(self, state: OrderedDag) -> int:
        """Return the objective that the greedy search minimizes."""
        return state.edge_count

    def build_essential_graph(self, dag: Graph) -> Graph:
        """Return the essential graph of `dag`."""
        return cpdag(dag)

    def parse_order(self, order: Sequence[Node]) -> list[int]:
        """Convert `order` to node indices, after checking that it is a permutation."""
        indices = list(map(Graph(nodes=self.nodes).index, order))
        if sorted(indices) != list(range(len(self.nodes))):
            raise ValueError(
                f"An order must name each of {format_list(self.nodes)} once, "
                f"but got {format_list(order)}."
            )
        return indices

    def iterate_reversals(self, state: OrderedDag) -> Iterator[tuple[int, int, OrderedDag]]:
        """Yield (x, y, new I-map) for the reversal of each covered edge x --> y."""
        for y in state.order:
            for x in to_indices(parents_of_y := state.parents[y]):
                if parents_of_y == state.parents[x] | 1 << x:
                    order, parents = list(state.order), list(state.parents)
                    order.remove(y)
                    order.insert(order.index(x), y)
                    parents[y] = self.get_parents(y, state.parents[x])
                    parents[x] = self.get_parents(x, state.parents[x] | 1 << y)
                    yield x, y, OrderedDag(tuple(order), tuple(parents))

    def build_result(
        self,
        method: str,
        optima: list[OrderedDag],
        recorder: Recorder,
        exhaustive: bool = True,
        has_all_ties: bool = False,
    ) -> PermutationResult:
        """Return the result for the first of `optima`, with the other classes as ties."""
        dags = [build_dag(state.parents, self.nodes) for state in optima]
        graph, *ties = dict.fromkeys(map(self.build_essential_graph, dags))
        remainder = "" if has_all_ties else " There may be more."
        tie_note = f"The data cannot decide: see .ties for {len(ties)} as sparse.{remainder}"
        notes = [tie_note] if ties else []
        if not exhaustive:
            notes.append("The walk reached max_orders, and a larger one may find a sparser graph.")
        return PermutationResult(
            method=f"{method} ({self.test.format_name(self.alpha)})",
            graph=graph,
            notes=(*notes, *self.test.notes),
            column_types=dict(self.test.column_types),
            steps=tuple(recorder.steps),
            dag=dags[0],
            order=recorder.get_names(optima[0].order),
            ties=tuple(ties),
            exhaustive=exhaustive,
        )


def minimal_imap(
    data: IndependenceSource,
    order: Sequence[Node],
    alpha: float = 0.01,
    *,
    test: str = "auto",
    types: TypeOverrides = None,
    weights: Weights = None,
    seconds: float | None = None,
) -> Graph:
    """Compute the minimal I-map of a causal order.

    It is the sparsest DAG with this order that implies no independence which the tests reject.

    Parameters
    ----------
    data : DataFrame, dict, array_like, Table, Cases, Covariance or IndependenceTest
        The observations, with cases as rows and variables as columns, or their covariance. An
        `Oracle` or another `IndependenceTest` is used in place of `test`.
    order : sequence of nodes
        Every column once, with causes before effects.
    alpha : float
        The significance level of each test, strictly between 0 and 1.
    test : {"auto", "fisher_z", "rank", "g2", "regression"}
        The conditional independence test. "auto" chooses by the column types.
    types : str or dict, optional
        The type of every column, or of some columns by name: "continuous", "categorical",
        "ordinal", "count" or "censored". Other columns are typed by their dtype and values.
    weights : column name, array_like or False, optional
        The number of cases in each row. False declares that no column holds such counts.
    seconds : float, optional
        The time limit, after which `TooLarge` is raised. None means no limit.

    Returns
    -------
    Graph
    """
    with monitor_search("The minimal I-map", seconds, "use fewer columns", "tests") as monitor:
        maps = MinimalMaps(as_test(data, test, types, weights), alpha, monitor)
        return build_dag(maps.build_imap(maps.parse_order(order)).parents, maps.nodes)
