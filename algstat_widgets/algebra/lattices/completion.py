"""Run the completion kernel in interruptible batches, and grow its arrays on demand."""

from collections.abc import Callable

import numpy as np

from ...core.errors import TooLarge
from ...core.progress import get_batch_size
from ...core.types import Array
from .lattice import OVERFLOW_MESSAGE

_MAX_BATCH_SIZE = 5_000
_UNUSED_SIGNATURE = np.uint64(2**64 - 1)

type MoveCountCallback = Callable[[int], None]
"""Receives the number of stored moves after each batch, to update a `ProgressMonitor` or raise."""


def _grow_array(array: Array, length: int, axis: int = 0, fill: int | np.uint64 = 0) -> Array:
    shape = list(array.shape)
    shape[axis] = length
    grown = np.full(shape, fill, array.dtype)
    grown[tuple(map(slice, array.shape))] = array
    return grown


def complete_moves(
    inputs: Array,
    weights: Array,
    is_saturated: Array,
    on_move_count: MoveCountCallback,
    minimal: bool = False,
) -> Array:
    """Return a Gröbner basis of `inputs` or, if `minimal`, a minimal generating subset of them.

    The first `len(weights)` columns are the variables, graded by `weights`. `is_saturated` marks
    the variables in which the ideal is known to be saturated.
    """
    from . import completion_kernel as engine
    from .signature_kernel import compute_thresholds

    variable_count = len(weights)
    # The factor sorts an input after the S-pairs of the same degree.
    input_degrees = np.maximum(inputs[:, :variable_count], 0) @ weights * (1 + 1e-9)
    order = input_degrees.argsort(kind="stable")
    inputs, input_degrees = inputs.take(order, axis=0), input_degrees[order]
    problem = engine.CompletionProblem(
        inputs,
        input_degrees,
        weights,
        is_saturated.astype(np.int64),
        compute_thresholds(inputs, variable_count),
        float(input_degrees[-1]) if minimal else np.inf,
    )
    capacity = (len(inputs) // 32 + 2) * 64
    support_shape = -(-variable_count // 64), capacity
    state = engine.CompletionState(
        moves=np.empty((capacity, inputs.shape[1]), np.int64),
        signatures=np.full(capacity, _UNUSED_SIGNATURE),
        lead_supports=np.zeros(support_shape, np.uint64),
        tail_supports=np.zeros(support_shape, np.uint64),
        pair_degrees=np.empty(16 * capacity),
        pairs=np.empty(16 * capacity, np.int64),
        is_generator=np.zeros(len(inputs), bool),
        counters=np.zeros(3, np.int64),
    )
    while True:
        batch_size = min(get_batch_size(state.moves.size), _MAX_BATCH_SIZE)
        status = engine.run_completion(problem, state, batch_size)
        move_count = int(state.counters[engine.MOVE_COUNT])
        on_move_count(move_count)
        if status == engine.DONE:
            return inputs[state.is_generator] if minimal else state.moves[:move_count]
        if status == engine.OVERFLOWED:
            raise TooLarge(OVERFLOW_MESSAGE)
        if status == engine.MOVES_FULL:
            capacity = 2 * move_count
            state = state._replace(
                moves=_grow_array(state.moves, capacity),
                signatures=_grow_array(state.signatures, capacity, fill=_UNUSED_SIGNATURE),
                lead_supports=_grow_array(state.lead_supports, capacity, axis=1),
                tail_supports=_grow_array(state.tail_supports, capacity, axis=1),
            )
        elif status == engine.PAIRS_FULL:
            capacity = 2 * len(state.pairs) + len(state.moves)
            state = state._replace(
                pair_degrees=_grow_array(state.pair_degrees, capacity),
                pairs=_grow_array(state.pairs, capacity),
            )
