"""Exact score-based search, by dynamic programming over subsets of the nodes."""

from functools import partial

import numpy as np

from ...core.progress import ProgressMonitor
from ...core.types import Array
from ..bitsets import NodeIndex, to_indices
from ..column_types import TypeOverrides
from ..frequencies import Weights
from ..monitoring import monitor_search
from ..structure.pdag import build_dag
from .greedy_equivalence import finish_search
from .order_optimization import (
    build_subset_sizes,
    check_subset_search_size,
    compute_best_order_scores,
)
from .results import Recorder, ScoreResult
from .scores import ScoreSource, as_score


def _compute_best_local_scores(
    joint_scores: Array, is_allowed: Array, y: NodeIndex, monitor: ProgressMonitor
) -> Array:
    """Return, for each set without y, the best local score of y with parents from that set."""
    monitor.update(0)
    best = np.full(len(joint_scores), -np.inf)
    halves = joint_scores.reshape(-1, 2, 1 << y)
    best.reshape(halves.shape)[:, 0] = halves[:, 1] - halves[:, 0]
    best[~is_allowed] = -np.inf
    for x in range(len(joint_scores).bit_length() - 1):
        halves = best.reshape(-1, 2, 1 << x)
        np.maximum(halves[:, 0], halves[:, 1], out=halves[:, 1])
    return best


def _trace_parents(local_scores: list[Array], totals: Array, recorder: Recorder) -> list[int]:
    """Return the parents of each node in a best DAG, from the last node to the first."""
    parents, remaining = [0] * len(local_scores), len(totals) - 1
    while remaining:
        sink = max(
            (totals[remaining ^ 1 << y] + local_scores[y][remaining ^ 1 << y], y)
            for y in to_indices(remaining)
        )[1]
        parents[sink] = remaining = remaining ^ 1 << sink
        for x in to_indices(remaining):
            if local_scores[sink][parents[sink] ^ 1 << x] == local_scores[sink][remaining]:
                parents[sink] ^= 1 << x
        text = "The best of the remaining nodes to put last is {0}, with parents {given}."
        recorder.add_step(
            "sinks", text, partial(build_dag, parents), [sink], to_indices(parents[sink])
        )
    return parents


def exact_search(
    data: ScoreSource,
    *,
    score: str = "auto",
    types: TypeOverrides = None,
    weights: Weights = None,
    penalty: float = 1.0,
    max_parents: int | None = None,
    seconds: float | None = None,
    record: bool = False,
) -> ScoreResult:
    """Learn the CPDAG with the highest score, by dynamic programming.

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
    max_parents : int, optional
        The maximum number of parents of a node.
    seconds : float, optional
        The time limit, after which `TooLarge` is raised. None means no limit.
    record : bool
        Whether to store each step in the `steps` of the result, for at most 40 variables.

    Returns
    -------
    ScoreResult

    Raises
    ------
    TooLarge
        If there are more than 20 variables, or 15 for the discrete and mixed scores.

    References
    ----------
    Silander and Myllymäki (2006), UAI 22:445.
    """
    scorer = as_score(data, score, penalty, types, weights)
    node_count, recorder = len(scorer.nodes), Recorder(scorer.nodes, record)
    check_subset_search_size(scorer.max_subset_nodes, node_count, "The exact search", "ges or mmhc")
    parent_limit = scorer.resolve_parent_limit(max_parents, "The exact search")
    is_allowed = build_subset_sizes(node_count) <= parent_limit
    with monitor_search(
        "The exact search", seconds, "use ges or mmhc", "sets", 2**node_count
    ) as monitor:
        joint_scores = scorer.compute_all_joint_scores(monitor)
        local_scores = [
            _compute_best_local_scores(joint_scores, is_allowed, y, monitor)
            for y in range(node_count)
        ]
        totals = compute_best_order_scores(local_scores, monitor)
        parents = _trace_parents(local_scores, totals, recorder)
        return finish_search("Exact search", scorer, parents, parent_limit, recorder, monitor)
