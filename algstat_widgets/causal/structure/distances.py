"""Structural distances between an estimated graph and the true graph."""

from collections.abc import Iterable, Sequence

import numpy as np

from ...core.errors import TooLarge
from ...core.formatting import format_list
from ...core.progress import ProgressMonitor
from ..graph import Graph, GraphLike, Node, as_dag, as_graph, find_undirected_components
from ..roles import ANCESTRAL_KINDS
from .clique_picking import class_size
from .equivalence import as_cpdag, members

MAX_MEMBERS = 5_000


def _require_same_nodes(first: Graph, second: Graph) -> None:
    if unshared := set(first.nodes) ^ set(second.nodes):
        names = format_list(sorted(map(repr, unshared)))
        raise ValueError(f"The graphs must have the same nodes, but only one has {names}.")


def shd(first: GraphLike, second: GraphLike) -> int:
    """Compute the structural Hamming distance.

    Parameters
    ----------
    first, second : GraphLike
        Graphs on the same nodes.

    Returns
    -------
    int
        The number of node pairs whose edges differ.

    Examples
    --------
    >>> shd("A --> B --> C", "A --> B <-- C --> A")
    2
    """
    first, second = as_graph(first), as_graph(second)
    _require_same_nodes(first, second)
    kinds = [graph.kind for graph in (first, second) if graph.kind]
    if len({kind in ANCESTRAL_KINDS for kind in kinds}) > 1:
        raise ValueError(
            f"The edges of a {kinds[0].upper()} and of a {kinds[1].upper()} have different "
            "meanings. Convert the DAG with mag or pag first."
        )
    if first.nodes != second.nodes:
        second = Graph(second.edges, first.nodes)
    differing = set(first.indexed_edges).symmetric_difference(second.indexed_edges)
    return len({(x, y) if x < y else (y, x) for x, y, _, _ in differing})


def _find_incorrect_adjustments(
    truth: Graph, adjustments: Sequence[tuple[Node, Iterable[Node]]]
) -> list[int]:
    """Return, for each outcome, the bit mask of the invalid (cause, adjustment set) pairs.

    An adjustment is invalid if it blocks a causal path or leaves a non-causal walk open. All walks
    advance at once, one bit per adjustment. `up` and `down` hold the non-causal walks that arrive
    from a child and from a parent.
    """
    order = [truth.index(node) for node in truth.topological_order()]
    parents = [[truth.index(x) for x in truth.parents(node)] for node in truth.nodes]
    cause, given, descends, causal, blocked, down, up = ([0] * len(order) for _ in range(7))
    for k, (node, adjustment_set) in enumerate(adjustments):
        cause[truth.index(node)] |= 1 << k
        for parent in adjustment_set:
            given[truth.index(parent)] |= 1 << k
    passable = [
        ~(cause_mask | given_mask) for cause_mask, given_mask in zip(cause, given, strict=True)
    ]
    for y in order:
        for x in parents[y]:
            descends[y] |= cause[x] | descends[x]
            causal[y] |= cause[x] | causal[x] & passable[x]
            blocked[y] |= blocked[x]
        blocked[y] |= descends[y] & given[y]
    previous_down = None
    while previous_down != down:
        previous_down = list(down)
        for y in reversed(order):
            upward = cause[y] | up[y] & passable[y] | (down[y] | causal[y]) & given[y]
            for x in parents[y]:
                up[x] |= upward
        for y in order:
            for x in parents[y]:
                down[y] |= (up[x] | down[x]) & passable[x]
    return [blocked[y] | (up[y] | down[y]) & passable[y] for y in order]


def sid(truth: GraphLike, guess: GraphLike) -> int:
    """Compute the structural intervention distance between two DAGs.

    Parameters
    ----------
    truth : GraphLike
        The true DAG.
    guess : GraphLike
        The estimated DAG. For a CPDAG, see `sid_bounds`.

    Returns
    -------
    int
        The number of ordered pairs (x, y) for which adjusting for the parents of x in `guess` gives
        the wrong effect of x on y.

    References
    ----------
    Peters and Bühlmann (2015), Neural Computation 27:771.

    Examples
    --------
    >>> sid("A --> B; C", "A --> B --> C"), sid("A --> B", "B --> A")
    (0, 2)
    """
    truth, guess = as_dag(truth), as_dag(guess)
    _require_same_nodes(truth, guess)
    adjustments = [(node, guess.parents(node)) for node in guess.nodes]
    return sum(map(int.bit_count, _find_incorrect_adjustments(truth, adjustments)))


def sid_bounds(
    truth: GraphLike, guess: GraphLike, *, seconds: float | None = 30
) -> tuple[int, int]:
    """Compute the range of `sid` over a Markov equivalence class.

    The chain components are oriented independently, so each is optimized separately.

    Parameters
    ----------
    truth : GraphLike
        The true DAG.
    guess : GraphLike
        A DAG or a CPDAG that represents the estimated class.
    seconds : float | None
        The time limit, or None for no limit.

    Returns
    -------
    tuple[int, int]
        The minimum and the maximum.

    Raises
    ------
    TooLarge
        After `seconds`, or if a chain component has more than 5,000 orientations.
    """
    truth, guess = as_dag(truth), as_cpdag(guess)
    _require_same_nodes(truth, guess)
    monitor = ProgressMonitor(
        "sid_bounds", seconds=seconds, advice="Use sid(truth, member(guess)) for one DAG."
    )
    family_indices: dict[tuple[Node, tuple[Node, ...]], int] = {}

    def get_family_indices(dag: Graph) -> list[int]:
        monitor.check_deadline()
        families = ((node, guess.parents(node) + dag.parents(node)) for node in dag.nodes)
        return [family_indices.setdefault(family, len(family_indices)) for family in families]

    indices_by_component = []
    for component in find_undirected_components(guess):
        if component.edges and (size := class_size(component)) > MAX_MEMBERS:
            raise TooLarge(
                f"The edges among {format_list(component.nodes)} can be directed in {size:,} ways, "
                f"and the limit is {MAX_MEMBERS:,}. "
                "Use sid(truth, member(guess)) for one of them."
            )
        indices_by_component.append(
            [
                get_family_indices(dag)
                for dag in (members(component) if component.edges else [component])
            ]
        )
    counts = np.zeros(len(family_indices), int)
    for incorrect_mask in _find_incorrect_adjustments(truth, list(family_indices)):
        packed = np.frombuffer(
            incorrect_mask.to_bytes(len(family_indices) // 8 + 1, "little"), np.uint8
        )
        counts += np.unpackbits(packed, count=len(family_indices), bitorder="little")
    totals = [counts[indices].sum(axis=1).tolist() for indices in indices_by_component]
    return sum(map(min, totals)), sum(map(max, totals))
