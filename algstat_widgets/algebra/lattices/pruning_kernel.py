"""Find the redundant moves of a Markov basis by bounded searches in their fibers."""

# In a kernel, int and np.int64 are one type.
# mypy: disable-error-code="assignment, return-value"

from typing import NamedTuple

import numpy as np

from ...core.jit import borrowing_kernel, kernel
from ...core.types import Array
from .signature_kernel import BLOCK_SIZE, compute_signature, find_lowest_bit, find_possible_divisors

UNDECIDED, NEEDED, REDUNDANT = range(3)
_U = np.uint64


class PruningState(NamedTuple):
    """The arrays that the searches share."""

    thresholds: Array  # the exponents that signatures distinguish
    signatures: Array  # of both terms of every move
    statuses: Array  # UNDECIDED, NEEDED or REDUNDANT for each move
    tables: Array  # the queue of one breadth-first search


@kernel
def compute_term_signatures(moves: Array, thresholds: Array) -> Array:
    """Return the signatures of all terms; those of move k have the indices 2k and 2k + 1."""
    signatures = np.full(2 * len(moves) + BLOCK_SIZE, ~_U(0))
    for term in range(2 * len(moves)):
        signatures[term] = compute_signature(
            moves[term >> 1], 1 - 2 * (term & 1), moves.shape[1], thresholds
        )
    return signatures


@borrowing_kernel
def _search_fiber(
    moves: Array,
    move_index: int,
    side: int,
    thresholds: Array,
    signatures: Array,
    statuses: Array,
    tables: Array,
) -> int:
    """Search breadth-first from one term of a move by the other moves, and return its status.

    The search visits at most `len(tables)` tables. A table that shares a cell with the other term
    is connected to it by moves of lower degree.
    """
    cell_count, table_count = moves.shape[1], 1
    for j in range(cell_count):
        tables[0, j] = max(side * moves[move_index, j], 0)
    for queue_index in range(len(tables)):
        if queue_index == table_count:
            return NEEDED
        table_signature = compute_signature(tables[queue_index], 1, cell_count, thresholds)
        for start in range(0, 2 * len(moves), BLOCK_SIZE):
            candidate_mask = find_possible_divisors(signatures, start, table_signature)
            while candidate_mask:
                term = start + find_lowest_bit(candidate_mask)
                candidate_mask &= candidate_mask - _U(1)
                other, sign = _U(term >> 1), 1 - 2 * (term & 1)
                if other >= len(moves) or other == move_index or statuses[other] == REDUNDANT:
                    continue
                # 1. Apply the move, and stop if the table shares a cell with the other term.
                is_negative, is_connected, next_row = False, False, _U(table_count)
                for j in range(cell_count):
                    tables[next_row, j] = count = tables[queue_index, j] - sign * moves[other, j]
                    is_negative |= count < 0
                    is_connected |= (count > 0) & (side * moves[move_index, j] < 0)
                if is_negative:
                    continue
                if is_connected:
                    return REDUNDANT
                # 2. Keep the table in the queue unless it is there already.
                is_new = True
                for earlier in range(table_count):
                    differs = False
                    for j in range(cell_count):
                        differs |= tables[earlier, j] != tables[next_row, j]
                    is_new &= differs
                table_count += is_new
                if table_count == len(tables):
                    return UNDECIDED
    return UNDECIDED


@borrowing_kernel
def classify_moves(moves: Array, start: int, stop: int, state: PruningState) -> None:
    """Set the statuses of moves `start` to `stop`. Later searches skip redundant moves."""
    thresholds, signatures, statuses, tables = state
    for move_index in range(start, stop):
        for side in (1, -1):
            if statuses[move_index] == UNDECIDED:
                statuses[move_index] = _search_fiber(
                    moves, move_index, side, thresholds, signatures, statuses, tables
                )
