"""Independent draws from a fiber, as a series of two-way tables with given margins."""

from typing import NamedTuple

import numpy as np

from ...core.jit import borrowing_kernel, kernel
from ...core.types import Array
from ...sampling.random_kernel import draw_integer
from .hypergeometric_kernel import (
    DRAWN,
    GOOD,
    LANES,
    RESULT,
    TOTAL,
    WORKSPACE_SIZE,
    draw_hypergeometric,
)
from .scores_kernel import ScoreTable, get_cell_score

_ITEMS_PER_CELL = 5  # with fewer, shuffling the items is faster than drawing each cell
_U = np.uint64


class PlanArrays(NamedTuple):
    """A `DrawPlan` in the form that the kernel reads."""

    constants: Array  # the initial workspace
    blocks: Array  # rows of (offset in `totals`, row count, column count, offset of the cells)
    totals: Array  # the workspace indices of each block's row totals, then its column totals
    sources: Array  # for each cell of the result, the workspace indices of its two summands


@borrowing_kernel
def _draw_block_by_shuffling(
    state: np.uint64, values: Array, cells: Array, rows: Array, columns: Array, urn: Array
) -> np.uint64:
    cells[:] = 0
    for lane in range(values.shape[1]):
        urn_size = 0
        for column in range(len(columns)):
            for _ in range(values[_U(columns[column]), lane]):
                urn[_U(urn_size)] = column
                urn_size += 1
        for row in range(len(rows)):
            for _ in range(values[_U(rows[row]), lane]):
                state, urn_index = draw_integer(state, urn_size)
                urn_size -= 1
                cells[_U(row * len(columns) + urn[urn_index]), lane] += 1
                urn[urn_index] = urn[_U(urn_size)]
    return state


@borrowing_kernel
def _draw_block_by_patefield(
    state: np.uint64,
    values: Array,
    cells: Array,
    rows: Array,
    columns: Array,
    work: Array,
    log_factorials: Array,
) -> np.uint64:
    """Draw by Patefield's (1981) method. The last row holds each column's remaining total."""
    lane_count, width = values.shape[1], len(columns)
    column_remainders = cells[len(cells) - width :]
    for column in range(width):
        for lane in range(lane_count):
            column_remainders[column, lane] = values[_U(columns[column]), lane]
    for row in range(len(rows) - 1):
        for lane in range(lane_count):
            work[DRAWN + lane], work[TOTAL + lane] = values[_U(rows[row]), lane], 0
        for column in range(width):
            for lane in range(lane_count):
                work[TOTAL + lane] += column_remainders[column, lane]
        for column in range(width):
            column_remainder, cell = column_remainders[column], cells[row * width + column]
            for lane in range(lane_count):
                work[GOOD + lane], work[RESULT + lane] = column_remainder[lane], work[DRAWN + lane]
            if column < width - 1:
                state = draw_hypergeometric(state, work, lane_count, log_factorials)
            for lane in range(lane_count):
                cell[lane] = count = int(work[RESULT + lane])
                column_remainder[lane] -= count
                work[DRAWN + lane] -= count
                work[TOTAL + lane] -= work[GOOD + lane]
    return state


@kernel
def draw_tables(
    state: np.uint64,
    plan: PlanArrays,
    log_factorials: Array,
    scores: ScoreTable,
    statistics: Array,
    tables: Array,
) -> None:
    """Fill `statistics`, and `tables` if it has rows.

    Each column of `values` is the workspace of one draw.
    """
    constants, blocks, totals, sources = plan
    lane_count = min(LANES, len(statistics))
    values, work = np.empty((len(constants), lane_count), np.int64), np.empty(WORKSPACE_SIZE)
    urn = np.empty(_ITEMS_PER_CELL * len(constants), np.int32)
    for offset in range(len(constants)):
        values[offset] = constants[offset]
    for start in range(0, len(statistics), lane_count):
        # 1. Draw each two-way block in every lane.
        for totals_offset, height, width, offset in blocks:
            rows, columns = (
                totals[totals_offset : totals_offset + height],
                totals[totals_offset + height :][:width],
            )
            cells, total = values[offset : offset + height * width], 0
            for row in rows:
                total += values[row, 0]
            if total <= _ITEMS_PER_CELL * (height - 1) * (width - 1):
                state = _draw_block_by_shuffling(state, values, cells, rows, columns, urn)
            else:
                state = _draw_block_by_patefield(
                    state, values, cells, rows, columns, work, log_factorials
                )
        # 2. Assemble and score the table of each lane.
        sums = statistics[start : start + lane_count]
        sums[:] = 0
        for cell in range(len(sources)):
            first_summand, second_summand = values[sources[cell, 0]], values[sources[cell, 1]]
            for lane in range(len(sums)):
                sums[lane] += get_cell_score(
                    scores, cell, first_summand[lane] + second_summand[lane]
                )
            for lane in range(len(sums) * (len(tables) > 0)):
                tables[start + lane, cell] = first_summand[lane] + second_summand[lane]
