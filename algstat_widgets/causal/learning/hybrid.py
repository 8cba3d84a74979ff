"""Max-min hill climbing: tests choose the candidate edges, and a score chooses among them."""

import itertools
from collections.abc import Sequence

import numpy as np

from ...core.progress import ProgressMonitor
from ...core.types import Array
from ..bitsets import NodeIndex, NodeMask, to_indices, to_mask
from ..column_types import TypeOverrides
from ..frequencies import Weights
from ..monitoring import monitor_search
from ..structure.pdag import Pdag
from ..structure.separation import limit_conditioning_size
from .greedy_equivalence import finish_search
from .independence import (
    FisherZ,
    GSquare,
    IndependenceSource,
    IndependenceTest,
    RegressionTest,
    as_level,
    as_test,
)
from .results import Recorder, ScoreResult
from .scores import DiscreteScore, GaussianScore, MixedScore, Score, as_score
from .skeleton import FEWER_TESTS_REMEDY
from .tabu import run_tabu_search


def _compute_max_pvalues(
    test: IndependenceTest,
    target: NodeIndex,
    candidates: Array,
    conditioning_sets: Sequence[Sequence[int]],
    monitor: ProgressMonitor,
) -> Array:
    """Return each candidate's largest p-value with `target`, over the sets that exclude it."""
    max_pvalues = np.zeros(len(candidates))
    for size, group in itertools.groupby(conditioning_sets, len):
        given = list(group)
        queries = np.empty((len(candidates), len(given), size + 2), np.int32)
        queries[..., 0] = target
        queries[..., 1] = candidates[:, None]
        queries[..., 2:] = given
        is_valid = (queries[..., 2:] != queries[..., 1:2]).all(axis=2)
        pvalues = np.zeros(is_valid.shape)
        pvalues[is_valid] = test.run_queries(queries[is_valid], monitor)
        max_pvalues = np.maximum(max_pvalues, pvalues.max(axis=1))
    return max_pvalues


def _find_parents_and_children(
    test: IndependenceTest,
    target: NodeIndex,
    candidates: Array,
    alpha: float,
    max_size: int,
    monitor: ProgressMonitor,
) -> NodeMask:
    """Run MMPC: add the node with the max-min association, and drop the separated nodes."""
    max_pvalues = _compute_max_pvalues(test, target, candidates, [()], monitor)
    selected: list[int] = []
    while (max_pvalues <= alpha).any():
        new_node = int(candidates[max_pvalues.argmin()])
        is_candidate = (max_pvalues <= alpha) & (candidates != new_node)
        conditioning_sets = [
            (*subset, new_node)
            for size in range(min(max_size, len(selected) + 1))
            for subset in itertools.combinations(selected, size)
        ]
        candidates = candidates[is_candidate]
        new_pvalues = _compute_max_pvalues(
            test, target, np.array([*selected, *candidates], int), conditioning_sets, monitor
        )
        removable = list(itertools.compress(selected, new_pvalues > alpha))
        max_pvalues = np.maximum(max_pvalues[is_candidate], new_pvalues[len(selected) :])
        selected.append(new_node)
        for node in removable:  # retest, since its separating set may have lost a member
            remaining_sets = [subset for subset in conditioning_sets if set(subset) <= {*selected}]
            if (
                _compute_max_pvalues(test, target, np.array([node]), remaining_sets, monitor)[0]
                > alpha
            ):
                selected.remove(node)
    return to_mask(selected)


def _build_matching_score(test: IndependenceTest, penalty: float) -> Score:
    if isinstance(test, GSquare):
        return DiscreteScore(test.cases, penalty)
    if isinstance(test, RegressionTest):
        return MixedScore(test.cases, penalty)
    if isinstance(test, FisherZ):
        score = GaussianScore(test.covariance, penalty)
        score.column_types, score.notes = test.column_types, test.notes
        return score
    return as_score(test, "gaussian", penalty)


def mmhc(
    data: IndependenceSource,
    alpha: float = 0.05,
    *,
    test: str = "auto",
    types: TypeOverrides = None,
    weights: Weights = None,
    penalty: float = 1.0,
    max_given: int | None = None,
    seconds: float | None = None,
    record: bool = False,
) -> ScoreResult:
    """Learn a CPDAG by max-min hill climbing: a tabu search on the edges that tests retain.

    The score matches the test: discrete for "g2", mixed for "regression", and otherwise Gaussian.

    Parameters
    ----------
    data : DataFrame, dict, array_like, Table, Cases, Covariance or IndependenceTest
        The observations, with cases as rows and variables as columns, or their covariance. An
        `Oracle` or another `IndependenceTest` is used in place of `test`.
    alpha : float
        The significance level of each test, strictly between 0 and 1.
    test : {"auto", "fisher_z", "rank", "g2", "regression"}
        The conditional independence test. "auto" chooses by the column types.
    types : str or dict, optional
        The type of every column, or of some columns by name: "continuous", "categorical",
        "ordinal", "count" or "censored". Other columns are typed by their dtype and values.
    weights : column name, array_like or False, optional
        The number of cases in each row. False declares that no column holds such counts.
    penalty : float
        The multiplier of the BIC penalty. A value above 1 favours sparser graphs.
    max_given : int, optional
        The maximum size of a conditioning set.
    seconds : float, optional
        The time limit, after which `TooLarge` is raised. None means no limit.
    record : bool
        Whether to store each step in the `steps` of the result, for at most 40 variables.

    Returns
    -------
    ScoreResult

    References
    ----------
    Tsamardinos, Brown and Aliferis (2006), Machine Learning 65:31.
    """
    alpha, tester = as_level(alpha), as_test(data, test, types, weights)
    scorer = _build_matching_score(tester, penalty)
    node_count, max_size = len(tester.nodes), limit_conditioning_size(tester.max_given, max_given)
    recorder = Recorder(tester.nodes, record)
    with monitor_search("MMHC", seconds, FEWER_TESTS_REMEDY, "tests") as monitor:
        is_dependent, order = tester.find_marginal_dependence(alpha, monitor)
        neighbours = [
            _find_parents_and_children(
                tester, y, order[is_dependent[y, order]], alpha, max_size, monitor
            )
            for y in range(node_count)
        ]
        mutual_neighbours = [
            to_mask(x for x in to_indices(neighbours[y]) if neighbours[x] >> y & 1)
            for y in range(node_count)
        ]
        recorder.add_step(
            "candidates", "The tests leave these edges.", Pdag(mutual_neighbours).to_graph
        )
        parents = run_tabu_search(
            scorer, mutual_neighbours, np.argsort(order).tolist(), recorder, monitor
        )
        return finish_search("MMHC", scorer, parents, node_count, recorder, monitor)
