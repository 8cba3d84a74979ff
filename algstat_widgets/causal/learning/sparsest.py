"""The sparsest permutation: the fewest edges over all causal orders, found exactly."""

import itertools
from collections.abc import Hashable, Iterable
from functools import cache

import numpy as np

from ...core.types import Array
from ..bitsets import NodeMask, to_indices, to_mask
from ..column_types import TypeOverrides
from ..frequencies import Weights
from ..monitoring import monitor_search
from .independence import IndependenceSource, as_test
from .minimal_maps import MinimalMaps, PermutationResult
from .order_optimization import (
    build_subset_sizes,
    check_subset_search_size,
    compute_best_order_scores,
)
from .results import Recorder

MAX_EXACT_NODES = 15
MAX_TIES = 10


def _build_parent_table(maps: MinimalMaps) -> Array:
    """Return the parent mask of each node, for each mask of predecessors."""
    node_count = len(maps.nodes)
    sizes, table = build_subset_sizes(node_count), np.zeros((node_count, 2**node_count), np.int64)
    for set_size, y in itertools.product(range(1, node_count), range(node_count)):
        masks = np.flatnonzero(sizes == set_size)
        masks = masks[masks & 1 << y == 0]
        members = np.nonzero(masks[:, None] >> np.arange(node_count) & 1)[1].reshape(-1, set_size)
        table[y, masks] = (maps.flag_parents(y, members) * (1 << members)).sum(axis=1)
    return table


def _find_sparsest_orders(maps: MinimalMaps) -> Iterable[tuple[int, ...]]:
    table = _build_parent_table(maps)
    local_scores = -build_subset_sizes(len(table))[table]
    totals = compute_best_order_scores(list(local_scores), maps.monitor)

    @cache
    def find_optimal_orders(nodes: NodeMask) -> dict[frozenset[Hashable], tuple[int, ...]]:
        """Return an order of `nodes` for each sparsest class, keyed by skeleton and colliders."""
        orders = {} if nodes else {frozenset[Hashable](): tuple[int, ...]()}
        for y in reversed(maps.sort_by_rank(to_indices(nodes))):
            predecessors = nodes ^ 1 << y
            if totals[predecessors] + local_scores[y, predecessors] == totals[nodes]:
                parents = to_indices(int(table[y, predecessors]))
                for key, order in find_optimal_orders(predecessors).items():
                    pairs = map(to_mask, itertools.combinations(parents, 2))
                    colliders = {(pair, y) for pair in pairs if pair not in key}
                    edges = {1 << x | 1 << y for x in parents}
                    orders.setdefault(key | edges | colliders, (*order, y))
        return dict(itertools.islice(orders.items(), MAX_TIES + 1))

    return find_optimal_orders(2 ** len(table) - 1).values()


def sparsest_permutation(
    data: IndependenceSource,
    alpha: float = 0.01,
    *,
    test: str = "auto",
    types: TypeOverrides = None,
    weights: Weights = None,
    seconds: float | None = None,
    record: bool = False,
) -> PermutationResult:
    """Learn the class of the minimal I-map with the fewest edges over all orders.

    It assumes less than faithfulness: only that no other class is as sparse as the true one.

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
    seconds : float, optional
        The time limit, after which `TooLarge` is raised. None means no limit.
    record : bool
        Whether to store each step in the `steps` of the result, for at most 40 variables.

    Returns
    -------
    PermutationResult

    Raises
    ------
    TooLarge
        If there are more than 15 variables.

    References
    ----------
    Raskutti and Uhler (2018), Stat 7:e183.
    """
    method, alternative = "The sparsest permutation", "greedy_sparsest_permutation"
    with monitor_search(method, seconds, f"use {alternative}", "tests") as monitor:
        maps = MinimalMaps(as_test(data, test, types, weights), alpha, monitor)
        check_subset_search_size(MAX_EXACT_NODES, len(maps.nodes), method, alternative)
        optima = [maps.build_imap(order) for order in _find_sparsest_orders(maps)]
    recorder = Recorder(maps.nodes, record)
    for state in optima:
        state.record_step(recorder, "optimum", "A sparsest order")
    return maps.build_result(
        "Sparsest permutation", optima, recorder, has_all_ties=len(optima) <= MAX_TIES
    )
