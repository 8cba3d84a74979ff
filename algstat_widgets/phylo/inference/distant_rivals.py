"""Limit each edge's support by the subtrees that could cross it from farther than one edge.

A fragment, or a subtree beside an unresolved node, fits about equally well in many positions. An
edge can then beat both of its interchanges although the data do not determine its split.
"""

import numpy as np

from ...core.types import Array
from .bootstrap import compute_win_rates
from .moves import MoveBatch
from .optimization import FittedTopology
from .search import extend_moves, start_moves
from .topology import Move

# Losses of log-likelihood:
MAX_TIE_LOSS = 2.0  # a subtree moves on only from positions that lose less
_MAX_RIVAL_LOSS = 6.0
_MAX_INITIAL_LOSS = 30.0  # before the lengths are optimized


def _find_best_rivals(fit: FittedTopology, leads: Array) -> dict[int, tuple[float, Move, Array]]:
    """Map edges to the gain, move and lengths of the best SPR across them, by beam search."""
    topology = fit.topology
    edges = np.array(topology.list_inner_edges())
    tied_edges = edges[leads.min(axis=1) < MAX_TIE_LOSS].tolist()
    beam = extend_moves(topology, start_moves(topology, tied_edges))
    rivals: dict[int, tuple[float, Move, Array]] = {}
    while moves := extend_moves(topology, beam):
        gains = MoveBatch(fit, moves).compute_gains()
        ranking = np.argsort(-gains, kind="stable")[: topology.leaf_count]
        if not (moves := [moves[i] for i in ranking if gains[i] > -_MAX_INITIAL_LOSS]):
            break
        batch = MoveBatch(fit, moves)
        gains = batch.optimize(precision=0.2)
        for move, gain, lengths in zip(moves, gains, batch.lengths, strict=True):
            for edge in move.path[:-1]:
                if gain > (rivals[edge][0] if edge in rivals else -_MAX_RIVAL_LOSS):
                    rivals[edge] = gain, move, lengths
        beam = [move for move, gain in zip(moves, gains, strict=True) if abs(gain) < MAX_TIE_LOSS]
    return rivals


def compute_rival_limits(
    fit: FittedTopology, leads: Array, block_weights: Array, block_length: int
) -> tuple[Array, Array]:
    """Return each inner edge's support and lead against its best distant rival, or 1 and ∞.

    `leads` has each edge's leads over its two interchanges.
    """
    edges = fit.topology.list_inner_edges()
    limits, rival_leads = np.ones(len(edges)), np.full(len(edges), np.inf)
    if rivals := _find_best_rivals(fit, leads):
        gains, moves, lengths = zip(*rivals.values(), strict=True)
        rows = [edges.index(edge) for edge in rivals]
        batch = MoveBatch(fit, moves)
        batch.lengths = np.array(lengths)
        block_leads = -batch.compute_block_gains(block_length)[:, None]
        rival_leads[rows] = np.negative(gains)
        shares = 1 / (1 + np.exp(-rival_leads[rows].clip(0)))
        limits[rows] = np.minimum(compute_win_rates(block_leads, block_weights), shares)
    return limits, rival_leads
