"""Monte Carlo estimates of the volume of the λ-unfaithful weights."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import override

import numpy as np
from numpy.typing import ArrayLike

from ...core.formatting import format_count, format_number
from ...core.progress import ProgressMonitor
from ...core.report import Report, Summary
from ...core.types import Array, Seed
from ...core.validation import as_choice, as_finite, as_integer, as_number
from ..graph import Graph, GraphLike, as_dag
from ..monitoring import monitor_search
from ..structure.separation import limit_conditioning_size
from .faithfulness import check_count_limit
from .linear import covariance
from .structural import compute_edge_probability

_MAX_NODES = 16
MAX_CONDITIONING_SETS = 2**_MAX_NODES
_BATCH_ENTRIES = 2**18
_MIN_THRESHOLD = 1e-8
_ROUNDING_ERROR = 1e-20  # a ρ² below this comes from a d-separation


@dataclass(frozen=True, repr=False, eq=False)
class UnfaithfulFraction(Report):
    """A Monte Carlo estimate of the fraction of λ-unfaithful weights.

    Attributes
    ----------
    lam : float | Array
        The thresholds λ.
    fraction : float | Array
        The estimate, with the shape of `lam`.
    stderr : float | Array
        Its standard error.
    draws : int
        The number of weight vectors drawn.
    form : str
        "strong" or "adjacency".
    """

    lam: float | Array
    fraction: float | Array
    stderr: float | Array
    draws: int
    form: str

    @override
    def summary(self) -> Summary:
        rows = zip(*map(np.ravel, (self.lam, self.fraction, self.stderr)), strict=True)
        draws = format_count(self.draws, "draw")
        return Summary(
            f"Weights that violate {self.form} faithfulness (sampled, {draws})",
            [
                (format_number(lam), format_number(fraction, 3), format_number(error, 1))
                for lam, fraction, error in rows
            ],
            header=["λ", "fraction", "standard error"],
        )


@cache
def _get_packed_indices(size: int) -> tuple[Array, Array]:
    """Return the rows and columns of a packed symmetric matrix: diagonal, then upper triangle."""
    x, y = np.triu_indices(size, 1)
    return np.r_[:size, x], np.r_[:size, y]


@cache
def _get_schur_rows(size: int, k: int) -> tuple[Array, Array, Array]:
    """Return the packed rows of the entries (i, j), (i, k) and (j, k), for conditioning on k."""
    row = np.empty((size, size), int)
    x, y = _get_packed_indices(size)
    row[x, y] = row[y, x] = np.arange(len(x))
    i, j = (array + (array >= k) for array in _get_packed_indices(size - 1))
    return row[i, j], row[i, k], row[j, k]


class _MinCorrelationSearch:
    """The minimum |ρ| of one DAG, by depth-first search over the conditioning sets."""

    def __init__(self, dag: Graph, adjacent_only: bool, max_given: int | None) -> None:
        self.dag, self.adjacent_only = dag, adjacent_only
        self.depth = limit_conditioning_size(len(dag.nodes) - 2, max_given)
        set_count = sum(math.comb(len(dag.nodes), size) for size in range(self.depth + 1))
        check_count_limit(MAX_CONDITIONING_SETS, set_count, "conditioning sets in one component")

    def update_minima(
        self, min_squares: Array, weights: Array, floor: float, monitor: ProgressMonitor
    ) -> None:
        """Update `min_squares` (ρ², one per draw) in place. Draws at or below `floor` are finished.

        An edge of weight zero is absent from that draw's DAG.
        """
        size = len(self.dag.nodes)
        is_adjacent = np.zeros((size, size, len(min_squares)), bool)
        for edge, weight in zip(self.dag.edges, weights, strict=True) if self.adjacent_only else ():
            x, y = map(self.dag.index, edge[:2])
            is_adjacent[x, y] = is_adjacent[y, x] = weight != 0

        def visit_conditioning_set(
            sigma: Array, minima: Array, draws: Array, remaining_nodes: Array, first_candidate: int
        ) -> None:
            """Recurse on the covariance of `remaining_nodes`, conditioning on later candidates."""
            # 1. Update the minimum with the pairs under the current conditioning set.
            monitor.check_deadline()
            count = len(remaining_nodes)
            x, y = (array[count:] for array in _get_packed_indices(count))
            inverses = 1 / sigma[:count]
            squares = sigma[count:] ** 2
            squares *= inverses[x]
            squares *= inverses[y]
            if self.adjacent_only:
                squares += ~is_adjacent[remaining_nodes[x], remaining_nodes[y]][:, draws]
            else:
                np.copyto(squares, 1, where=squares < _ROUNDING_ERROR)
            np.minimum(minima, squares.min(axis=0), out=minima)
            # 2. Condition on each further node. Dropping finished draws makes the minima a copy.
            all_minima, active_indices = minima, None
            for k in range(first_candidate, count) if size - count < self.depth else ():
                active_draws = np.flatnonzero(minima > floor)
                if not len(active_draws):
                    break
                if len(active_draws) < 0.7 * len(minima):
                    if active_indices is not None:
                        all_minima[active_indices] = minima
                    active_indices = (
                        active_draws if active_indices is None else active_indices[active_draws]
                    )
                    sigma, minima = sigma.take(active_draws, axis=1), minima[active_draws]
                    draws, inverses = draws[active_draws], 1 / sigma[:count]
                rows_ij, rows_ik, rows_jk = _get_schur_rows(count, k)
                conditional = sigma[rows_ik]
                conditional *= sigma[rows_jk]
                conditional *= inverses[k]
                np.subtract(sigma[rows_ij], conditional, out=conditional)
                visit_conditioning_set(
                    conditional,
                    minima,
                    draws,
                    np.concatenate([remaining_nodes[:k], remaining_nodes[k + 1 :]]),
                    k,
                )
            if active_indices is not None:
                all_minima[active_indices] = minima

        packed = covariance(self.dag, weights)[_get_packed_indices(size)]
        visit_conditioning_set(packed, min_squares, np.arange(len(min_squares)), np.arange(size), 0)


def _estimate_fraction(
    components: list[Graph],
    draw_weights: Callable[[tuple[int, int]], Array],
    lam: ArrayLike,
    draws: int,
    form: str,
    max_given: int | None,
    seconds: float | None,
) -> UnfaithfulFraction:
    thresholds, draws = as_finite(lam, "Thresholds lam"), as_integer(draws, "draws", 1, 10**8)
    if not thresholds.size:
        raise ValueError("lam is empty.")
    min_threshold, _ = (as_number(end, "lam", 0, 1) for end in (thresholds.min(), thresholds.max()))
    as_choice(form, "form", ("strong", "adjacency"))
    if form == "strong" and np.any((thresholds > 0) & (thresholds < _MIN_THRESHOLD)):
        raise ValueError(
            f"lam must be 0 or at least {_MIN_THRESHOLD:g} for the strong form, because smaller "
            "partial correlations cannot be told from rounding error."
        )
    searches = [
        _MinCorrelationSearch(component, form == "adjacency", max_given) for component in components
    ]
    largest = max((len(component.nodes) for component in components), default=1)
    batch_size = max(min(_BATCH_ENTRIES // largest**2, 2**13), 1)
    violation_counts = np.zeros(thresholds.shape)
    advice = "use fewer draws or a smaller graph"
    with monitor_search("The unfaithful fraction", seconds, advice, "draws", draws) as monitor:
        for start in range(0, draws, batch_size):
            min_squares = np.full(min(batch_size, draws - start), np.inf)
            for search in searches:
                weights = draw_weights((len(search.dag.edges), len(min_squares)))
                search.update_minima(min_squares, weights, min_threshold**2, monitor)
            min_squares[min_squares >= 1] = np.inf  # no statement counted
            violation_counts += np.searchsorted(np.sort(min_squares), thresholds**2, side="right")
            monitor.update(len(min_squares))
    fraction = violation_counts / draws
    smoothed = (violation_counts + 1) / (
        draws + 2
    )  # keeps the standard error positive at 0 violations
    values = thresholds, fraction, np.sqrt(smoothed * (1 - smoothed) / draws)
    lams, fractions, stderr = (array if thresholds.ndim else float(array) for array in values)
    return UnfaithfulFraction(lams, fractions, stderr, draws, form)


def unfaithful_fraction(
    dag: GraphLike,
    lam: ArrayLike,
    *,
    draws: int = 10_000,
    form: str = "strong",
    max_given: int | None = None,
    seconds: float | None = None,
    rng: Seed = None,
) -> UnfaithfulFraction:
    """Estimate the fraction of weights, uniform on [−1, 1], for which some |ρ| is at most λ.

    Parameters
    ----------
    dag : GraphLike
        The DAG.
    lam : ArrayLike
        The threshold λ, or an array of thresholds, which needs no more draws.
    draws : int
        The number of weight vectors.
    form : {"strong", "adjacency"}
        Whether all d-connected statements count, or only those about the endpoints of an edge.
    max_given : int | None
        The maximum size of a conditioning set.
    seconds : float | None
        The time limit, or None for no limit.
    rng : Seed
        A seed or a generator.

    Returns
    -------
    UnfaithfulFraction
        The estimate and its standard error.

    Raises
    ------
    TooLarge
        After `seconds`, or for more than 65,536 conditioning sets in one component.

    References
    ----------
    Uhler, Raskutti, Bühlmann and Yu (2013), Ann. Stat. 41:436.

    Examples
    --------
    >>> dag = "1 --> 2; 1 --> 3; 2 --> 3"
    >>> round(unfaithful_fraction(dag, 0.1, draws=100_000, rng=0).fraction, 2)
    0.52
    """
    components = [component for component in as_dag(dag).components() if component.edges]
    generator = np.random.default_rng(rng)
    return _estimate_fraction(
        components,
        lambda shape: generator.uniform(-1, 1, shape),
        lam,
        draws,
        form,
        max_given,
        seconds,
    )


def random_unfaithful_fraction(
    nodes: int,
    degree: float,
    lam: ArrayLike,
    *,
    draws: int = 10_000,
    form: str = "strong",
    seconds: float | None = None,
    rng: Seed = None,
) -> UnfaithfulFraction:
    """Estimate `unfaithful_fraction` with a new `random_dag(nodes, degree)` for every draw.

    Parameters
    ----------
    nodes : int
        The number of nodes, from 2 to 16.
    degree : float
        The expected number of neighbours of a node.
    lam : ArrayLike
        The threshold λ, or an array of thresholds.
    draws : int
        The number of models.
    form : {"strong", "adjacency"}
        As for `unfaithful_fraction`.
    seconds : float | None
        The time limit, or None for no limit.
    rng : Seed
        A seed or a generator.

    Returns
    -------
    UnfaithfulFraction
        The estimate and its standard error.
    """
    size, generator = as_integer(nodes, "nodes", 2, _MAX_NODES), np.random.default_rng(rng)
    probability = compute_edge_probability(size, degree)

    def draw_weights(shape: tuple[int, int]) -> Array:
        return generator.uniform(-1, 1, shape) * (generator.random(shape) < probability)

    complete = Graph(itertools.combinations(range(size), 2))
    return _estimate_fraction([complete], draw_weights, lam, draws, form, None, seconds)
