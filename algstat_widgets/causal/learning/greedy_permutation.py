"""The greedy sparsest permutation: a search over orders by reversals of covered edges."""

from collections.abc import Sequence

import numpy as np

from ...core.types import Seed
from ...core.validation import as_integer
from ..bitsets import NodeIndex, NodeMask
from ..column_types import TypeOverrides
from ..frequencies import Weights
from ..graph import Node
from ..monitoring import monitor_search
from .independence import IndependenceSource, as_test
from .minimal_maps import MinimalMaps, OrderedDag, PermutationResult
from .results import Recorder

type Reversal = tuple[NodeIndex, NodeIndex, OrderedDag]
"""The endpoints of a covered edge, and the minimal I-map after its reversal."""

MAX_RESTARTS = 1_000
SHORTER_SEARCH_REMEDY = "pass restarts=0, a smaller max_orders or a smaller alpha"


def _build_initial_order(maps: MinimalMaps, generator: np.random.Generator) -> list[int]:
    """Build an order from last to first, by minimum-fill elimination on the Markov blankets.

    The I-map of a random order is so dense that the tests fail before the search makes progress.
    """
    node_count = len(maps.nodes)
    shuffled = generator.permutation(maps.sort_by_rank(range(node_count))).tolist()
    blankets = {y: maps.get_parents(y, 2**node_count - 1 - 2**y) for y in shuffled}

    def compute_blankets_without(sink: NodeIndex) -> dict[int, int]:
        return {
            y: maps.get_parents(y, (blankets[y] | blankets[sink]) & ~(1 << y | 1 << sink))
            for y in blankets
            if blankets[y] >> sink & 1
        }

    def count_fill_edges(sink: NodeIndex) -> int:
        changes = compute_blankets_without(sink).items()
        return sum(blanket.bit_count() + 1 - blankets[y].bit_count() for y, blanket in changes)

    order: list[int] = []
    while blankets:
        order.insert(0, sink := min(blankets, key=count_fill_edges))
        blankets |= compute_blankets_without(sink)
        del blankets[sink]
    return order


def _find_descent_path(
    maps: MinimalMaps, start: OrderedDag, max_orders: int, generator: np.random.Generator
) -> tuple[list[Reversal], bool]:
    """Return reversals that lead to a lower cost, if any, and whether `max_orders` sufficed."""
    origins: dict[tuple[NodeMask, ...], tuple[OrderedDag, Reversal] | None] = {start.parents: None}
    stack, cost = [start], maps.compute_cost(start)
    for _ in range(max_orders):
        maps.monitor.update(0)
        state = stack.pop()
        reversals = [
            reversal
            for reversal in maps.iterate_reversals(state)
            if reversal[2].parents not in origins
        ]
        origins |= {reversal[2].parents: (state, reversal) for reversal in reversals}
        best = min((reversal[2] for reversal in reversals), key=maps.compute_cost, default=start)
        if maps.compute_cost(best) < cost:
            path = []
            while origin := origins[best.parents]:
                best, reversal = origin
                path.append(reversal)
            return path[::-1], True
        stack += [reversals[k][2] for k in generator.permutation(len(reversals))]
        if not stack:
            return [], True
    return [], False


def greedy_sparsest_permutation(
    data: IndependenceSource,
    alpha: float = 0.01,
    *,
    test: str = "auto",
    types: TypeOverrides = None,
    weights: Weights = None,
    start: Sequence[Node] | None = None,
    restarts: int = 4,
    max_orders: int = 2_000,
    seconds: float | None = None,
    record: bool = False,
    rng: Seed = None,
) -> PermutationResult:
    """Learn a CPDAG by a greedy search along the edges of the DAG associahedron.

    No move increases the number of edges. A run ends when it has expanded all reachable DAGs that
    are equally sparse, or `max_orders` of them.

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
    start : sequence of nodes, optional
        The initial order. By default it is built from the Markov blankets, with random
        tie-breaking.
    restarts : int
        The number of further runs, each from an order built from the Markov blankets.
    max_orders : int
        The maximum number of DAGs to expand in one search for a lower cost.
    seconds : float, optional
        The time limit, after which `TooLarge` is raised. None means no limit.
    record : bool
        Whether to store each step in the `steps` of the result, for at most 40 variables.
    rng : int or numpy.random.Generator, optional
        The seed or generator of random numbers.

    Returns
    -------
    PermutationResult

    References
    ----------
    Solus, Wang and Uhler (2021), Biometrika 108:795.
    """
    method = "Greedy sparsest permutation"
    with monitor_search(method, seconds, SHORTER_SEARCH_REMEDY, "tests") as monitor:
        maps = MinimalMaps(as_test(data, test, types, weights), alpha, monitor)
        return run_permutation_search(method, maps, start, restarts, max_orders, record, rng)


def run_permutation_search(
    method: str,
    maps: MinimalMaps,
    start: Sequence[Node] | None,
    restarts: int,
    max_orders: int,
    record: bool,
    rng: Seed,
) -> PermutationResult:
    """Run the greedy search with the reversals and the cost of `maps`."""
    restarts = as_integer(restarts, "restarts", 0, MAX_RESTARTS)
    max_orders = as_integer(max_orders, "max_orders", 1)
    generator, recorder, local_optima = np.random.default_rng(rng), Recorder(maps.nodes, record), {}
    for run_index in range(restarts + 1):
        if run_index or start is None:
            state = maps.build_imap(_build_initial_order(maps, generator))
        else:
            state = maps.build_imap(maps.parse_order(start))
        state.record_step(recorder, "start", "A new order")
        while True:
            path, exhaustive = _find_descent_path(maps, state, max_orders, generator)
            for x, y, state in path:
                state.record_step(recorder, "walk", "Turn {0} → {1}", x, y)
            if not path:
                break
        local_optima[state] = exhaustive
    min_cost = min(map(maps.compute_cost, local_optima))
    optima = [state for state in local_optima if maps.compute_cost(state) == min_cost]
    return maps.build_result(method, optima, recorder, local_optima[optima[0]])
