"""Adaptive minimax choice of single-node experiments."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import override

from ...core.formatting import format_count, format_overflow_note
from ...core.progress import ProgressMonitor
from ...core.report import Report, Summary
from ..bitsets import NodeIndex, NodeMask, maximum_cardinality_search, to_indices, to_mask
from ..graph import Graph, GraphLike, Node, as_dag
from ..messages import MAX_SHOWN_ROWS
from ..monitoring import monitor_search
from ..structure.equivalence import equivalent, member
from ..structure.pdag import Pdag
from .designs import as_essential_graph

type Component = tuple[int, ...]
"""The neighbour masks of one chain component, renumbered from 0 to serve as a cache key."""


def _iterate_components(pdag: Pdag) -> Iterator[tuple[tuple[int, ...], Component]]:
    for nodes in map(to_indices, pdag.find_chain_components()):
        local_indices = {node: index for index, node in enumerate(nodes)}
        yield (
            nodes,
            tuple(to_mask(local_indices[x] for x in to_indices(pdag.undirected[y])) for y in nodes),
        )


def _orient_at_target(pdag: Pdag, target: NodeIndex, parents: NodeMask) -> Pdag:
    oriented = pdag.copy()
    for other in to_indices(pdag.undirected[target]):
        oriented.orient_edge(*((other, target) if parents >> other & 1 else (target, other)))
    return oriented.close_under_meek_rules(pdag.undirected[target] | 1 << target)


def _iterate_parent_sets(neighbours: Sequence[int], target: NodeIndex) -> Iterator[int]:
    """Yield the cliques among the neighbours of `target`, up to the symmetry of twin nodes."""
    previous_twin, last_twin = {}, dict[int, int]()
    for node in to_indices(neighbours[target]):
        closed_neighbourhood = neighbours[node] | 1 << node
        previous_twin[node] = last_twin.get(closed_neighbourhood, 0)
        last_twin[closed_neighbourhood] = 1 << node
    stack = [(0, neighbours[target])]
    while stack:
        clique, candidates = stack.pop()
        yield clique
        stack += [
            (clique | 1 << node, candidates & neighbours[node] & -(2 << node))
            for node in to_indices(candidates)
            if not previous_twin[node] & ~clique
        ]


def _count_edges(component: Sequence[int]) -> int:
    return sum(map(int.bit_count, component)) // 2


class _Planner:
    """A minimax search on chain components, which can be oriented independently."""

    def __init__(self, monitor: ProgressMonitor) -> None:
        self._monitor, self._experiment_counts = monitor, dict[Component, int]()

    def iterate_outcomes(
        self, component: Component, target: NodeIndex, cost: Callable[[Component], int]
    ) -> Iterator[tuple[int, int]]:
        """Yield the remaining cost and the parent mask of each outcome of an experiment."""
        pdag = Pdag(component)
        for parents in _iterate_parent_sets(component, target):
            self._monitor.update()
            yield (
                sum(
                    cost(remainder)
                    for _, remainder in _iterate_components(
                        _orient_at_target(pdag, target, parents)
                    )
                ),
                parents,
            )

    def count_experiments(self, component: Component) -> int:
        """Return the minimax number of experiments that orient `component`."""
        if component not in self._experiment_counts:
            # The largest clique may come first in the order, and then all but one node are needed.
            lower_bound = max(
                map(int.bit_count, maximum_cardinality_search(component, [0]).values())
            )
            best = len(component) - 1
            for target in sorted(
                range(len(component)), key=lambda node: -component[node].bit_count()
            ):
                if best == lower_bound:
                    break
                worst = 0
                for remaining_cost, _ in self.iterate_outcomes(
                    component, target, self.count_experiments
                ):
                    if (worst := max(worst, remaining_cost + 1)) >= best:
                        break
                best = min(best, worst)
            self._experiment_counts[component] = best
        return self._experiment_counts[component]

    def compute_worst_costs(self, pdag: Pdag, cost: Callable[[Component], int]) -> dict[int, int]:
        """Return the worst remaining cost for each target with an undirected edge, best first."""
        components = list(_iterate_components(pdag))
        total = sum(cost(component) for _, component in components)
        worst = {
            node: total - cost(component) + max(self.iterate_outcomes(component, index, cost))[0]
            for nodes, component in components
            for index, node in enumerate(nodes)
        }
        return dict(sorted(worst.items(), key=lambda item: item[::-1]))


@contextmanager
def _open_planner(seconds: float | None) -> Iterator[_Planner]:
    remedy = "plan ahead with identifying_experiments"
    with monitor_search("The search for a target", seconds, remedy, "outcomes") as monitor:
        yield _Planner(monitor)


def _summarize_ranking(title: str, heading: str, values: dict[Node, int]) -> Summary:
    if not values:
        note = "To plan for the class of a DAG, pass cpdag(dag)."
        return Summary("Every edge is directed, so no experiment is needed", notes=[note])
    rows = [[str(node), str(value)] for node, value in values.items()]
    notes = format_overflow_note(len(rows), MAX_SHOWN_ROWS)
    return Summary(title, rows[:MAX_SHOWN_ROWS], ["target", heading], notes)


@dataclass(frozen=True, repr=False, eq=False)
class BestTarget(Report):
    """The result of `best_target`.

    Attributes
    ----------
    target : node or None
        The best target, or None if every edge is directed.
    left_open : dict
        The worst-case number of undirected edges after an experiment on each node, best first.
    """

    target: Node | None
    left_open: dict[Node, int]

    @override
    def summary(self) -> Summary:
        return _summarize_ranking(
            f"Best single target: {self.target}", "open edges at worst", self.left_open
        )


def best_target(graph: GraphLike, *, seconds: float | None = 30) -> BestTarget:
    """Find the node whose experiment minimizes the worst-case number of undirected edges.

    Parameters
    ----------
    graph : GraphLike
        A CPDAG, observational or interventional.
    seconds : float, optional
        The time limit, after which `TooLarge` is raised. None means no limit.

    Returns
    -------
    BestTarget

    References
    ----------
    Hauser and Bühlmann (2012), PGM 6:123.

    Examples
    --------
    >>> best_target("A --- B --- C --- D --- E").target
    'C'
    """
    graph, pdag = as_essential_graph(graph)
    with _open_planner(seconds) as planner:
        worst = planner.compute_worst_costs(pdag, _count_edges)
    left_open = {graph.nodes[node]: edges for node, edges in worst.items()}
    return BestTarget(next(iter(left_open), None), left_open)


@dataclass(frozen=True, repr=False, eq=False)
class Strategy(Report):
    """An optimal adaptive strategy of single-node experiments.

    Attributes
    ----------
    graph : Graph
        The current interventional CPDAG.
    experiments : int
        The worst-case number of further experiments.
    target : node or None
        An optimal next target, or None if every edge is directed.
    costs : dict
        The worst-case number of experiments for each choice of the next target.
    seconds : float or None
        The time limit of each further search.
    """

    graph: Graph
    experiments: int
    target: Node | None
    costs: dict[Node, int]
    seconds: float | None

    @override
    def summary(self) -> Summary:
        title = (
            f"At most {format_count(self.experiments, 'experiment')}, starting with {self.target}"
        )
        return _summarize_ranking(title, "experiments at worst", self.costs)

    def after(self, target: Node, truth: GraphLike | None = None) -> Strategy:
        """Compute the strategy after one experiment.

        Parameters
        ----------
        target : node
            The intervention target.
        truth : GraphLike, optional
            The true DAG, a member of the class. By default each outcome is the worst case.

        Returns
        -------
        Strategy
        """
        pdag, nodes = Pdag.from_graph(self.graph), self.graph.nodes
        target_index = self.graph.index(target, "intervention target")
        true_parents = () if truth is None else self._as_member(truth).parents(target)
        parents = to_mask(map(self.graph.index, true_parents))
        with _open_planner(self.seconds) as planner:
            for members, component in _iterate_components(pdag):
                if truth is None and target_index in members:
                    worst = max(
                        planner.iterate_outcomes(
                            component, members.index(target_index), planner.count_experiments
                        )
                    )[1]
                    parents = to_mask(members[index] for index in to_indices(worst))
            return _build_strategy(
                _orient_at_target(pdag, target_index, parents), nodes, planner, self.seconds
            )

    def _as_member(self, truth: GraphLike) -> Graph:
        dag = Graph(as_dag(truth).edges, self.graph.nodes)
        directed_edges = {edge for edge in self.graph.edges if edge.is_directed}
        if not (equivalent(dag, member(self.graph)) and directed_edges <= set(dag.edges)):
            raise ValueError(f"The DAG {dag} is not in the class {self.graph}.")
        return dag

    def play(self, truth: GraphLike | None = None) -> tuple[Node, ...]:
        """Follow the strategy until every edge is directed.

        Parameters
        ----------
        truth : GraphLike, optional
            The true DAG, a member of the class. By default each outcome is the worst case.

        Returns
        -------
        tuple of nodes
            The targets, in the order of the experiments.
        """
        targets, state = [], self
        while state.costs:
            targets.append(state.target)
            state = state.after(state.target, truth)
        return tuple(targets)


def _build_strategy(
    pdag: Pdag, nodes: Sequence[Node], planner: _Planner, seconds: float | None
) -> Strategy:
    worst = planner.compute_worst_costs(pdag, planner.count_experiments)
    # Among targets of equal cost, the one that orients the most edges comes first.
    ranked = sorted(planner.compute_worst_costs(pdag, _count_edges), key=worst.__getitem__)
    costs = {nodes[node]: worst[node] + 1 for node in ranked}
    min_cost = min(costs.values(), default=0)
    return Strategy(pdag.to_graph(nodes), min_cost, next(iter(costs), None), costs, seconds)


def optimal_strategy(graph: GraphLike, *, seconds: float | None = 30) -> Strategy:
    """Find the adaptive strategy that orients a class with the fewest single-node experiments.

    Parameters
    ----------
    graph : GraphLike
        A CPDAG, observational or interventional.
    seconds : float, optional
        The time limit, after which `TooLarge` is raised. None means no limit.

    Returns
    -------
    Strategy
        A strategy that is optimal in the worst case.

    Examples
    --------
    >>> optimal_strategy("A --- B --- C --- D --- E --- F --- G").experiments
    2
    """
    graph, pdag = as_essential_graph(graph)
    with _open_planner(seconds) as planner:
        return _build_strategy(pdag, graph.nodes, planner, seconds)
