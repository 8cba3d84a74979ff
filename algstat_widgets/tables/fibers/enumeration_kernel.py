"""Depth-first search through a fiber.

The lattice basis is in echelon form. At level k a multiple of its k-th vector is added, and that
fixes the cells in which no later vector has an entry.
"""

from typing import NamedTuple

import numpy as np

from ...core.jit import borrowing_kernel
from ...core.types import Array
from ...sampling.random_kernel import draw_uniform

LEVEL, TABLE_COUNT, DESCENDING = range(3)  # indices in `counters`


class SearchPlan(NamedTuple):
    """The lattice basis, and the nonnegativity constraints in compressed sparse row form."""

    basis: Array
    fixed_at_level: Array  # for each cell
    constraint_starts: Array
    constraint_cells: Array
    coefficients: Array
    checks: Array  # the constraints to check, level by level
    check_starts: Array  # the offset of each level in `checks`


@borrowing_kernel
def _compute_multiple_range(table: Array, level: int, plan: SearchPlan) -> tuple[int, int]:
    """Return the range of multiples that keeps fixed cells and margin remainders nonnegative."""
    basis, fixed_at_level, starts, constraint_cells, coefficients, checks, check_starts = plan
    low, high = -(2**62), 2**62
    for check in checks[check_starts[level] : check_starts[level + 1]]:
        value = slope = 0
        for k in range(starts[check], starts[check + 1]):
            cell = constraint_cells[k]
            if check < len(table) or fixed_at_level[cell] > level:
                value += coefficients[k] * table[cell]
                slope += coefficients[k] * basis[level, cell]
        if slope > 0:
            low = max(low, -value if slope == 1 else -(value // slope))
        elif slope < 0:
            high = min(high, value if slope == -1 else value // -slope)
        elif value < 0:
            return 1, 0
    return low, high


@borrowing_kernel
def _add_multiple(table: Array, vector: Array, multiple: int) -> None:
    for cell in range(len(table)):
        table[cell] += multiple * vector[cell]


@borrowing_kernel
def resume_search(
    plan: SearchPlan,
    table: Array,
    remaining_multiples: Array,
    counters: Array,
    max_steps: int,
    output: Array,
) -> int:
    """Search until the end (LEVEL is −1), for `max_steps` steps, or until `output` is full.

    Returns the number of tables written. If `output` has no rows, they are only counted.
    """
    basis, written_count = plan.basis, 0
    level, descending = counters[LEVEL], counters[DESCENDING]
    for _ in range(max_steps):
        if level < 0 or 0 < len(output) == written_count:
            break
        if level == len(basis):  # 1. A leaf: record the table.
            counters[TABLE_COUNT] += 1
            if len(output):
                for cell in range(len(table)):
                    output[written_count, cell] = table[cell]
                written_count += 1
            descending = 0
        elif descending:  # 2. A new node: start at its lowest feasible multiple.
            low, high = _compute_multiple_range(table, level, plan)
            descending = int(low <= high)
            if descending and level == len(basis) - 1 and not len(output):
                counters[TABLE_COUNT] += high - low + 1
                descending = 0
            elif descending:
                _add_multiple(table, basis[level], low)
                remaining_multiples[level] = high - low
        elif remaining_multiples[level]:  # 3. Backtracking: go to the next multiple.
            _add_multiple(table, basis[level], 1)
            remaining_multiples[level] -= 1
            descending = 1
        level += 1 if descending else -1
    counters[LEVEL], counters[DESCENDING] = level, descending
    return written_count


@borrowing_kernel
def estimate_node_count(plan: SearchPlan, table: Array, probe_count: int, cutoff: float) -> float:
    """Estimate the size of the search tree by random descents (Knuth 1975), up to `cutoff`."""
    basis, state, total = plan.basis, np.uint64(0), 0.0
    for _ in range(probe_count):
        width = 1.0
        for level in range(len(basis)):
            low, high = _compute_multiple_range(table, level, plan)
            if low > high:
                break
            width *= high - low + 1
            total += width / probe_count
            if total > cutoff:
                return total
            state, uniform = draw_uniform(state)
            _add_multiple(table, basis[level], low + int(uniform * (high - low + 1)))
    return total
