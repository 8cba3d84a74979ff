"""Reduce a Markov basis to a minimal one."""

import numpy as np

from ...core.progress import iterate_batches
from ...core.types import Array
from .completion import MoveCountCallback, complete_moves
from .grading import Grading
from .lattice import compute_hermite_form

_MAX_SEARCHED_TABLES = 100


def _minimize_by_completion(
    moves: Array, is_undecided: Array, on_move_count: MoveCountCallback
) -> Array:
    """Remove the redundant moves up to the highest degree of an undecided move."""
    weights = np.ones(moves.shape[1])
    if moves.sum(axis=1).any():
        weights = Grading(
            *compute_hermite_form(moves, np.arange(moves.shape[1])), min_weight=1
        ).weights
    degrees = np.maximum(moves, 0) @ weights
    is_low_degree = degrees <= degrees[is_undecided].max() * (1 + 1e-9)
    return np.vstack(
        [
            complete_moves(moves[is_low_degree], weights, weights > 0, on_move_count, minimal=True),
            moves[~is_low_degree],
        ]
    )


def minimize_markov_basis(moves: Array, on_move_count: MoveCountCallback = lambda _: None) -> Array:
    """Remove each move whose terms the other moves connect, preferring to keep earlier moves."""
    from . import pruning_kernel as engine
    from .signature_kernel import compute_thresholds

    moves = np.array(moves[::-1], np.int64, order="C")
    thresholds, statuses = (
        compute_thresholds(moves, moves.shape[1]),
        np.full(len(moves), engine.UNDECIDED),
    )
    tables = np.empty((_MAX_SEARCHED_TABLES, moves.shape[1]), np.int64)
    state = engine.PruningState(
        thresholds, engine.compute_term_signatures(moves, thresholds), statuses, tables
    )
    for start, stop in iterate_batches(len(moves), 5 * moves.size):
        if start:
            on_move_count(len(moves))
        engine.classify_moves(moves, start, stop, state)
    retained_indices = np.flatnonzero(statuses != engine.REDUNDANT)[::-1]
    moves, is_undecided = moves[retained_indices], statuses[retained_indices] == engine.UNDECIDED
    return (
        _minimize_by_completion(moves, is_undecided, on_move_count) if is_undecided.any() else moves
    )
