"""Hill climbing by nearest-neighbour interchange (NNI) and subtree pruning and regrafting (SPR)."""

from collections.abc import Iterable, Sequence

import numpy as np

from ...core.types import Array
from .moves import MoveBatch
from .optimization import FittedTopology, fit_topology
from .reversible import ReversibleModel
from .site_patterns import SitePatterns
from .topology import Move, Topology

# In units of log-likelihood:
TOLERANCE = 0.03
_MIN_GAIN = 0.05
_MIN_CLEAR_LEAD = 8.0
_SPR_LOSS_MARGIN = 2.0  # beyond a clear lead, before the move's lengths are optimized

_SPR_RADIUS, _SPR_MOVES_PER_TAXON = 6, 12
_MAX_ROUNDS = 100
_SUBSAMPLE_SITES = 10_000


def _compute_clear_lead(topology: Topology) -> float:
    """Return the lead over its NNIs from which an edge is neither retested nor crossed by SPR.

    It is about three substitutions, each of which costs more log-likelihood on shorter branches.
    """
    return max(_MIN_CLEAR_LEAD, -3 * float(np.log(topology.lengths.mean())))


def _apply_best_moves(
    fit: FittedTopology, moves: Sequence[Move], gains: Array, lengths: Array
) -> FittedTopology:
    """Apply all improving moves that share no node, or only the best if they interfere."""
    ranking = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > _MIN_GAIN)]
    for candidates in (ranking, ranking[:1]):
        topology, used_nodes = fit.topology.copy(), set[int]()
        for index in candidates:
            if used_nodes.isdisjoint((move := moves[index]).nodes):
                used_nodes.update(move.nodes)
                edges = topology.get_local_edges(move)
                topology.apply_move(move)
                topology.lengths[edges] = lengths[index]
        result = fit_topology(fit.patterns, topology, fit.model, TOLERANCE)
        if result.log_likelihood > fit.log_likelihood + gains.max() / 2 or len(ranking) == 1:
            break
    return result


def start_moves(topology: Topology, edges: Iterable[int]) -> list[Move]:
    """List the four subtrees beside each of `edges`, as moves that have crossed nothing yet."""
    return [
        Move(pruned, (edge,), (node,))
        for edge in edges
        for node in topology.ends[edge]
        for pruned in topology.get_other_edges(node, edge)
    ]


def extend_moves(topology: Topology, moves: Iterable[Move]) -> list[Move]:
    """Move each subtree across its target edge, to each of the two edges beyond."""
    return [
        Move(move.pruned, (*move.path, edge), (*move.nodes, node))
        for move in moves
        if (node := topology.get_far_node(move.path[-1], move.nodes[-1])) >= topology.leaf_count
        for edge in topology.get_other_edges(node, move.path[-1])
    ]


def _list_regrafts(topology: Topology, weak_edges: set[int]) -> list[Move]:
    """List the moves that cross two or more edges, all weak, up to a budget; shortest first."""
    frontier = start_moves(topology, sorted(weak_edges))
    moves: list[Move] = []
    for depth in range(_SPR_RADIUS):
        frontier = extend_moves(topology, (m for m in frontier if m.path[-1] in weak_edges))
        if moves and len(moves) + len(frontier) > _SPR_MOVES_PER_TAXON * topology.leaf_count:
            break
        if depth:
            moves += frontier
    return moves


def _improve_by_regrafting(fit: FittedTopology, weak_edges: set[int]) -> FittedTopology:
    if not (moves := _list_regrafts(fit.topology, weak_edges)):
        return fit
    gains = MoveBatch(fit, moves).compute_gains()
    ranking = np.argsort(-gains, kind="stable")[: fit.topology.leaf_count]
    max_loss = _compute_clear_lead(fit.topology) + _SPR_LOSS_MARGIN
    if not (moves := [moves[index] for index in ranking if gains[index] > -max_loss]):
        return fit
    batch = MoveBatch(fit, moves)
    gains = batch.optimize(precision=0.3)
    return _apply_best_moves(fit, moves, gains, batch.lengths) if gains.max() > _MIN_GAIN else fit


def list_all_interchanges(topology: Topology, edges: Sequence[int]) -> list[Move]:
    """List the two NNIs of each of `edges`."""
    return [move for edge in edges for move in topology.list_interchanges(edge)]


def _run_hill_climbing(fit: FittedTopology, leads: dict[frozenset[int], float]) -> FittedTopology:
    """Apply NNIs until none improves, then SPRs, and repeat.

    `leads` caches each edge's lead over its NNIs, so that a clear edge is tested only once.
    """
    for _ in range(_MAX_ROUNDS):
        topology, keys = fit.topology, fit.topology.compute_edge_keys()
        improved, clear_lead = fit, _compute_clear_lead(topology)
        if edges := [edge for edge in keys if leads.get(keys[edge], 0) < clear_lead]:
            batch = MoveBatch(fit, moves := list_all_interchanges(topology, edges))
            gains = batch.optimize(precision=0.5)
            for edge, gain in zip(edges, gains.reshape(-1, 2).max(axis=1), strict=True):
                leads[keys[edge]] = -gain
            if gains.max() > _MIN_GAIN:
                improved = _apply_best_moves(fit, moves, gains, batch.lengths)
        if improved.log_likelihood < fit.log_likelihood + _MIN_GAIN:
            weak_edges = {edge for edge in keys if leads[keys[edge]] < clear_lead}
            improved = _improve_by_regrafting(fit, weak_edges)
        if improved.log_likelihood < fit.log_likelihood + _MIN_GAIN:
            break
        fit = improved
    return fit


def search_topology(
    patterns: SitePatterns, start: Topology, model: ReversibleModel
) -> FittedTopology:
    """Find a local maximum of the likelihood. A long alignment is first searched on a subsample."""
    leads: dict[frozenset[int], float] = {}
    if len(patterns.weights) > 2 * _SUBSAMPLE_SITES:
        subsample = patterns.subsample(_SUBSAMPLE_SITES)
        coarse = _run_hill_climbing(fit_topology(subsample, start, model, TOLERANCE), leads)
        start, model = coarse.topology, coarse.model
    return _run_hill_climbing(fit_topology(patterns, start, model, TOLERANCE), leads)
