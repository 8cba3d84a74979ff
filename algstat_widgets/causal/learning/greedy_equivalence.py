"""Greedy equivalence search: add, remove and turn edges of a class while its score rises.

A move changes the edge from `source` into `target`, in a member DAG where the target's parents
are its compelled ones and a clique of its undirected neighbours.
"""

from collections.abc import Sequence

import numpy as np

from ...core.formatting import format_count, format_probability
from ...core.progress import ProgressMonitor
from ..bitsets import NodeIndex, NodeMask, find_cliques, find_path, to_indices
from ..column_types import TypeOverrides
from ..frequencies import Weights
from ..monitoring import monitor_search
from ..structure.essential import EssentialGraph
from .results import Recorder, ScoreResult
from .scores import Score, ScoreSource, as_score

_CONFIRMATION_ALPHA = 0.01

type Move = tuple[float, NodeIndex, NodeMask]
"""The gain, the source and the clique."""


class _Phase:
    """One kind of move. A target's moves are recomputed only when edges near it change."""

    name: str
    text: str

    def __init__(self, graph: EssentialGraph, score: Score, max_parents: int) -> None:
        self.graph, self.score, self.max_parents = graph, score, max_parents

    def list_moves(self, target: NodeIndex) -> list[Move]:
        """List the moves that raise the score and satisfy the local validity conditions."""
        raise NotImplementedError

    def find_blocking_path(
        self, target: NodeIndex, source: NodeIndex, clique: NodeMask
    ) -> NodeMask:
        """Return the nodes of a path that makes the move invalid, or 0."""
        return 0

    def apply_move(self, target: NodeIndex, source: NodeIndex, clique: NodeMask) -> NodeMask:
        """Apply the move, and return the nodes whose edges or cliques changed."""
        raise NotImplementedError

    def find_affected_nodes(self, changed: NodeMask) -> NodeMask:
        for node in to_indices(changed):
            changed |= self.graph.adjacent[node]
        return changed

    def describe_move(self, gain: float) -> str:
        return f"{self.text} gains {gain:.1f}."

    def _list_parent_cliques(self, target: NodeIndex) -> list[int]:
        """List the cliques of neighbours with which `target` can take one more parent."""
        graph = self.graph
        free_parent_count = self.max_parents - graph.compelled[target].bit_count()
        return find_cliques(graph.adjacent, graph.undirected[target], free_parent_count - 1)

    def run_to_convergence(self, recorder: Recorder, monitor: ProgressMonitor) -> bool:
        """Apply the best move until none raises the score, and return whether any was applied."""
        graph, node_count = self.graph, len(self.score.nodes)
        queues: list[list[Move]] = [[] for _ in range(node_count)]
        blocked: dict[int, list[tuple[int, Move]]] = {}
        best_gains, stale, has_moved = np.zeros(node_count), (1 << node_count) - 1, False
        while True:
            # 1. List the moves of each target whose neighbourhood changed.
            for target in to_indices(stale):
                monitor.update(0)
                blocked.pop(target, None)
                queues[target] = queue = sorted(self.list_moves(target))
                best_gains[target] = queue[-1][0] if queue else 0
            stale = 0
            # 2. Take the best move, and defer it if a path makes it invalid.
            if not (queue := queues[target := int(best_gains.argmax())]):
                return has_moved
            _, source, clique = move = queue.pop()
            if path := self.find_blocking_path(target, source, clique):
                blocked.setdefault(target, []).append((path, move))
                best_gains[target] = queue[-1][0] if queue else 0
                continue
            # 3. Apply it, and requeue the deferred moves whose paths changed.
            others = (graph.compelled[target] | clique) & ~(1 << source)
            changed, has_moved = self.apply_move(target, source, clique), True
            stale = self.find_affected_nodes(changed)
            for blocked_target, blocked_moves in blocked.items():
                if unblocked := [
                    blocked_move for path, blocked_move in blocked_moves if path & changed
                ]:
                    blocked_moves[:] = [entry for entry in blocked_moves if not entry[0] & changed]
                    queues[blocked_target] = sorted(queues[blocked_target] + unblocked)
                    best_gains[blocked_target] = queues[blocked_target][-1][0]
            monitor.update()
            if recorder:
                text = self.describe_move(move[0])
                total = self.score.compute_total_score(graph.parents)
                recorder.add_step(
                    self.name, text, graph.to_graph, (source, target), to_indices(others), total
                )


class _ForwardPhase(_Phase):
    name, text = "forward", "Joining {0} and {1}, given {given},"

    def find_affected_nodes(self, changed: NodeMask) -> NodeMask:
        return changed

    def list_moves(self, target: NodeIndex) -> list[Move]:
        graph, moves = self.graph, []
        for clique in self._list_parent_cliques(target):
            excluded = graph.adjacent[target] | 1 << target
            for child in to_indices(graph.undirected[target] & ~clique):
                excluded |= graph.adjacent[child]
            gains = self.score.get_gains(target, graph.compelled[target] | clique)
            (sources,) = (gains > self.score.tolerance).nonzero()
            moves += [
                (gain, source, clique)
                for gain, source in zip(gains[sources].tolist(), sources.tolist(), strict=True)
                if not excluded >> source & 1
            ]
        return moves

    def find_blocking_path(
        self, target: NodeIndex, source: NodeIndex, clique: NodeMask
    ) -> NodeMask:
        graph = self.graph
        if shared := graph.undirected[target] & graph.adjacent[source] & ~clique:
            return shared
        return find_path(graph.possible_children, 1 << target, 1 << source, clique)

    def apply_move(self, target: NodeIndex, source: NodeIndex, clique: NodeMask) -> NodeMask:
        self.graph.reorient_from(*to_indices(clique), target)
        changed = self.graph.set_parents({target: self.graph.parents[target] | 1 << source})
        return changed | clique  # the new edge may complete a clique among their neighbours


class _BackwardPhase(_Phase):
    name, text = "backward", "Parting {0} and {1}, given {given},"

    def compute_removal_gain(self, target: NodeIndex, source: NodeIndex, given: NodeMask) -> float:
        return -float(self.score.get_gains(target, given)[source])

    def list_moves(self, target: NodeIndex) -> list[Move]:
        graph, moves = self.graph, []
        for source in to_indices(graph.compelled[target] | graph.undirected[target]):
            others = graph.compelled[target] & ~(1 << source)
            for clique in find_cliques(
                graph.adjacent, graph.undirected[target] & graph.adjacent[source]
            ):
                gain = self.compute_removal_gain(target, source, others | clique)
                if gain > self.score.tolerance:
                    moves.append((gain, source, clique))
        return moves

    def apply_move(self, target: NodeIndex, source: NodeIndex, clique: NodeMask) -> NodeMask:
        graph = self.graph
        graph.reorient_from(*to_indices(clique | graph.undirected[target] & 1 << source), target)
        return graph.set_parents({target: graph.parents[target] & ~(1 << source)})


class _ConfirmationPhase(_BackwardPhase):
    """The backward phase, with the p-value of the regression test in place of the score's gain."""

    name = "confirmation"

    def __init__(self, graph: EssentialGraph, score: Score, monitor: ProgressMonitor) -> None:
        super().__init__(graph, score, len(score.nodes))
        self._monitor = monitor

    def compute_removal_gain(self, target: NodeIndex, source: NodeIndex, given: NodeMask) -> float:
        self._monitor.update(0)
        pvalue = self.score.compute_pvalue(target, source, given)
        return pvalue if pvalue > _CONFIRMATION_ALPHA else 0

    def describe_move(self, gain: float) -> str:
        return (
            f"{{0}} and {{1}} are independent given {{given}} (p = {format_probability(gain, 2)})."
        )


class _TurningPhase(_Phase):
    """The phase that reverses an edge target --> source.

    References
    ----------
    Hauser and Bühlmann (2012), J. Mach. Learn. Res. 13:2409.
    """

    name, text = "turning", "Turning an edge into {0} → {1}"

    def list_moves(self, target: NodeIndex) -> list[Move]:
        graph, gains, moves = self.graph, self.score.get_gains, []
        for clique in self._list_parent_cliques(target):
            for source in to_indices(graph.possible_children[target] & ~clique):
                source_parents = graph.compelled[source] & ~(1 << target)
                if graph.undirected[target] >> source & 1:
                    if not clique & ~graph.adjacent[source]:
                        continue  # this reversal would stay in the equivalence class
                    source_parents |= clique & graph.adjacent[source]
                gain = gains(target, graph.compelled[target] | clique)[source]
                gain = float(gain - gains(source, source_parents)[target])
                if gain > self.score.tolerance:
                    moves.append((gain, source, clique))
        return moves

    def find_blocking_path(
        self, target: NodeIndex, source: NodeIndex, clique: NodeMask
    ) -> NodeMask:
        graph = self.graph
        if graph.undirected[target] >> source & 1:
            shared = clique & graph.adjacent[source]
            return find_path(graph.undirected, 1 << source, clique ^ shared, shared | 1 << target)
        detours = graph.possible_children[target] & ~(1 << source)
        avoided = clique | graph.undirected[source] | 1 << target
        return find_path(graph.possible_children, detours, 1 << source, avoided)

    def apply_move(self, target: NodeIndex, source: NodeIndex, clique: NodeMask) -> NodeMask:
        graph = self.graph
        if graph.undirected[target] >> source & 1:
            graph.reorient_from(*to_indices(clique), target, source)
        else:
            graph.reorient_from(*to_indices(clique), target)
            graph.reorient_from(source)
        return graph.set_parents(
            {
                target: graph.parents[target] | 1 << source,
                source: graph.parents[source] & ~(1 << target),
            }
        )


def ges(
    data: ScoreSource,
    *,
    score: str = "auto",
    types: TypeOverrides = None,
    weights: Weights = None,
    penalty: float = 1.0,
    turning: bool = True,
    max_parents: int | None = None,
    seconds: float | None = None,
    record: bool = False,
) -> ScoreResult:
    """Learn a CPDAG by greedy equivalence search, starting from the empty graph.

    Parameters
    ----------
    data : DataFrame, dict, array_like, Table, Cases, Covariance or Oracle
        The observations, with cases as rows and variables as columns, or their covariance. An
        `Oracle` supplies the exact covariance of a linear model on its DAG.
    score : {"auto", "gaussian", "discrete", "mixed"}
        The likelihood of the BIC score. "auto" chooses by the column types.
    types : str or dict, optional
        The type of every column, or of some columns by name: "continuous", "categorical",
        "ordinal", "count" or "censored". Other columns are typed by their dtype and values.
    weights : column name, array_like or False, optional
        The number of cases in each row. False declares that no column holds such counts.
    penalty : float
        The multiplier of the BIC penalty. A value above 1 favours sparser graphs.
    turning : bool
        If true, the forward, backward and turning phases repeat until no single edge change to any
        member of the class raises the score. If false, the first two run once.
    max_parents : int, optional
        The maximum number of parents of a node.
    seconds : float, optional
        The time limit, after which `TooLarge` is raised. None means no limit.
    record : bool
        Whether to store each step in the `steps` of the result, for at most 40 variables.

    Returns
    -------
    ScoreResult

    References
    ----------
    Chickering (2002), J. Mach. Learn. Res. 3:507.

    Examples
    --------
    >>> from algstat_widgets.causal import Oracle
    >>> ges(Oracle("A --> C --> D; B --> C")).graph
    Graph.parse('A --> C; C --> D; B --> C')
    """
    return run_greedy_search(
        "GES", as_score(data, score, penalty, types, weights), turning, max_parents, seconds, record
    )


def run_greedy_search(
    method: str,
    scorer: Score,
    turning: bool,
    max_parents: int | None,
    seconds: float | None,
    record: bool,
) -> ScoreResult:
    """Run GES over the equivalence classes of `scorer`, observational or interventional."""
    parent_limit = scorer.resolve_parent_limit(max_parents, method)
    recorder = Recorder(scorer.nodes, record)
    graph = EssentialGraph([0] * len(scorer.nodes), scorer.targeted)
    if recorder:
        recorder.add_step(
            "start", "No edges.", graph.to_graph, score=scorer.compute_total_score(graph.parents)
        )
    phases = [
        phase_class(graph, scorer, parent_limit)
        for phase_class in (_ForwardPhase, _BackwardPhase, _TurningPhase)
    ]
    with monitor_search(
        method, seconds, "pass max_parents=3 or a larger penalty", "moves"
    ) as monitor:
        phase_index = converged_count = 0
        while converged_count < len(phases) and (turning or phase_index < 2):
            converged_count = (
                1
                if phases[phase_index % len(phases)].run_to_convergence(recorder, monitor)
                else converged_count + 1
            )
            phase_index += 1
        return finish_search(method, scorer, graph.parents, parent_limit, recorder, monitor)


def finish_search(
    method: str,
    scorer: Score,
    parents: Sequence[int],
    max_parents: int,
    recorder: Recorder,
    monitor: ProgressMonitor,
) -> ScoreResult:
    """Return the result for the DAG `parents`, after testing the edges of an approximate score."""
    notes, parent_counts = [], list(map(int.bit_count, parents))
    if max_parents < len(parents) - 1 and max(parent_counts) >= max_parents:
        notes.append(
            f"The limit of {format_count(max_parents, 'parent')} was reached: edges may be missing."
        )
    if scorer.is_approximate:
        graph = EssentialGraph(parents, scorer.targeted)
        if _ConfirmationPhase(graph, scorer, monitor).run_to_convergence(recorder, monitor):
            parents = graph.parents
            removed_count = sum(parent_counts) - sum(map(int.bit_count, parents))
            notes.append(
                f"The regression test (α = {_CONFIRMATION_ALPHA:g}) removed "
                f"{format_count(removed_count, 'edge')} that the score alone would keep."
            )
    return scorer.build_result(method, parents, recorder, notes)
