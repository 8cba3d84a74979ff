"""The Metropolis walk on a fiber."""

import math
from typing import NamedTuple

import numpy as np

from ...core.jit import borrowing_kernel
from ...core.types import Array
from ...sampling.random_kernel import draw_integer_pair, draw_uniform
from .scores_kernel import ScoreTable, get_cell_score

_MIN_LEAP_SCALE = 100
_LEAP_BITS = np.uint64(14)  # three random bits, all zero for a leap


class MoveArrays(NamedTuple):
    """Moves in compressed sparse row form, with the largest ordinary multiple of each."""

    starts: Array
    cells: Array
    entries: Array
    max_multiples: Array


@borrowing_kernel
def run_walk(
    seed: Array,
    table: Array,
    moves: MoveArrays,
    negative_log_probability: ScoreTable,
    is_hypergeometric: bool,
    scores: ScoreTable,
    thin: int,
    statistics: Array,
    tables: Array,
) -> None:
    """Take `thin` steps for each statistic. A rejected move counts as a step.

    A step adds a random multiple of a move, so that large counts mix as fast as small ones. For
    large counts, one step in eight is a leap with a heavy-tailed size, for data far from the model.
    """
    starts, cells, entries, max_multiples = moves
    state = seed[0]
    for index in range(len(statistics)):
        for _ in range(thin):
            # 1. Propose a signed multiple of a move.
            state, move, random_bits = draw_integer_pair(state, len(max_multiples), 2**31)
            multiple = (np.int64(random_bits >> np.uint64(1)) * max_multiples[move] >> 30) + 1
            if (
                is_hypergeometric
                and max_multiples[move] > _MIN_LEAP_SCALE
                and random_bits & _LEAP_BITS == 0
            ):
                state, power = draw_uniform(state)
                multiple = int(multiple * max_multiples[move] ** power)
            multiple *= 1 - 2 * np.int64(random_bits & np.uint64(1))
            # 2. Reject it if a count would be negative.
            first, last = starts[move], starts[move + np.uint64(1)]
            min_count = 0
            for k in range(first, last):
                min_count = min(min_count, table[cells[k]] + multiple * entries[k])
            if min_count < 0:
                continue
            # 3. Apply the Metropolis test, unless the target is uniform.
            if is_hypergeometric:
                log_ratio = 0.0
                for k in range(first, last):
                    count = table[cells[k]]
                    log_ratio += get_cell_score(negative_log_probability, cells[k], count)
                    log_ratio -= get_cell_score(
                        negative_log_probability, cells[k], count + multiple * entries[k]
                    )
                state, uniform = draw_uniform(state)
                if uniform > 1 + log_ratio and uniform > math.exp(log_ratio):
                    continue
            for k in range(first, last):
                table[cells[k]] += multiple * entries[k]
        # 4. Record the statistic, and the table if `tables` has rows.
        statistic = 0.0
        for cell in range(len(table)):
            statistic += get_cell_score(scores, cell, table[cell])
            if len(tables):
                tables[index, cell] = table[cell]
        statistics[index] = statistic
    seed[0] = state
