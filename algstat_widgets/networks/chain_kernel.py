"""A Markov chain on the graphs with given sufficient statistics.

The state is a list of labelled edges, and every proposal is symmetric, so the walk is uniform on
such lists. That is uniform on simple graphs, and proportional to 1/∏gᵢⱼ! on multigraphs.

Edge e has the ends 2e (tail) and 2e + 1 (head).
"""

# In a kernel, int and np.int64 are one type.
# mypy: disable-error-code="assignment, return-value"

from typing import NamedTuple

import numpy as np

from ..core.jit import borrowing_kernel, kernel
from ..core.types import Array
from ..sampling.random_kernel import draw_bits, draw_integer, draw_integer_pair, skip_draws
from .statistics_kernel import StatisticWorkspace, compute_graph_hash, compute_statistic
from .store_kernel import (
    ChainConfig,
    count_edges_between,
    prefetch,
    prefetch_pair,
    update_edge_count,
)

MAX_EXCURSION_MOVES = 64
_MAX_ATTEMPTS = 200
_PREFETCH_DISTANCE = 6  # proposals
_MOVE_KINDS, _ROTATION = 16, 0  # one directed move in 16 is a rotation
_U = np.uint64


class ChainState(NamedTuple):
    """The mutable arrays of a chain."""

    ends: Array
    store: Array
    links: Array  # with reciprocation, next and previous end; each node heads a circular list
    deviations: Array  # current minus observed value, for each statistic that a move can change
    log: Array  # the proposal and undo log, with rows of (edge, tail, head)
    groups: Array  # equal for nodes whose labels are all equal
    members: Array  # the nodes, group by group
    starts: Array  # the offset of each group in `members`
    labels: Array


@kernel(inline="always")
def _update_deviation(deviations: Array, index: int, sign: int) -> int:
    deviations[index] += sign
    return abs(deviations[index]) - abs(deviations[index] - sign)


@kernel(inline="always")
def _toggle_edge(config: ChainConfig, state: ChainState, edge: int, sign: int) -> int:
    """Insert or remove an edge, and return the change in the total absolute deviation."""
    u, v, total_deviation = state.ends[_U(2 * edge)], state.ends[_U(2 * edge + 1)], 0
    update_edge_count(config, state.store, u, v, sign)
    if config.reciprocation:
        links = state.links
        for end in range(2 * edge, 2 * edge + 2):
            if sign > 0:
                head = len(state.ends) + state.ends[end]
                links[end, 0], links[end, 1] = links[head, 0], head
            links[links[end, 1], 0] = end if sign > 0 else links[end, 0]
            links[links[end, 0], 1] = end if sign > 0 else links[end, 1]
        if count_edges_between(config, state.store, v, u):
            total_deviation += _update_deviation(
                state.deviations, u * (config.reciprocation - 1), sign
            )
            total_deviation += _update_deviation(
                state.deviations, v * (config.reciprocation - 1), sign
            )
    for row in range(config.label_count):
        a, b = state.labels[row, 0, u], state.labels[row, 0, v]
        first, second = (u, b) if config.directed or a <= b else (v, a)
        total_deviation += _update_deviation(
            state.deviations, state.labels[row, 1, first] + second, sign
        )
    return total_deviation


@borrowing_kernel
def initialize_state(config: ChainConfig, state: ChainState) -> None:
    """Insert all edges into an empty state."""
    for edge in range(len(state.ends) // 2):
        _toggle_edge(config, state, edge, 1)
    for index in range(len(state.deviations)):
        state.deviations[index] = 0


@borrowing_kernel
def _find_reverse_edge(state: ChainState, edge: int) -> int:
    """Return the index of the edge that reciprocates `edge`."""
    end = state.links[len(state.ends) + state.ends[2 * edge], 0]
    while end & 1 == 0 or state.ends[end ^ 1] != state.ends[2 * edge + 1]:
        end = state.links[end, 0]
    return end >> 1


@kernel(inline="always")
def _propose_end(state: ChainState, row: int, end: int, node: int) -> None:
    entry, side = _U(row), _U(end & 1)
    state.log[entry, 0] = end >> 1
    state.log[entry, _U(1) + side] = node
    state.log[entry, _U(2) - side] = state.ends[_U(end ^ 1)]


@kernel(inline="always")
def _propose_move(
    config: ChainConfig,
    state: ChainState,
    seed: np.uint64,
    first_end: int,
    second_end: int,
    row: int,
    preserves_labels: bool,
) -> tuple[np.uint64, int]:
    """Write a move at these ends to the log from `row` on; return the seed and its edge count.

    A label-preserving proposal is symmetric, because it leaves the number of such choices
    unchanged.
    """
    ends, groups = state.ends, state.groups
    # 1. If the degrees are not fixed, relocate one edge.
    if not config.fixes_degrees and (
        preserves_labels or second_end & 1
    ):  # an excursion also uses swaps
        state.log[row, 0] = first_end >> 1
        for side in range(2):
            group = groups[ends[first_end & ~1 | side]]
            start, stop = (
                (state.starts[group], state.starts[group + 1])
                if preserves_labels
                else (0, config.node_count)
            )
            seed, offset = draw_integer(seed, stop - start)
            state.log[row, 1 + side] = state.members[_U(start) + offset]
        return seed, 1
    # 2. Otherwise choose a second end, by rejection sampling if it must match the first.
    if not config.fixes_degrees:
        seed, second = draw_integer(seed, len(ends))
        second_end = np.int64(second)
    kind = _U(_MOVE_KINDS)
    is_mutual = False
    if config.directed:
        seed, kind = draw_integer(seed, _MOVE_KINDS)
        second_end = second_end & ~1 | first_end & 1
        if config.reciprocation and preserves_labels and kind >= 8 - 7 * (config.reciprocation - 1):
            is_mutual = (
                count_edges_between(config, state.store, ends[first_end | 1], ends[first_end & ~1])
                > 0
            )
    if preserves_labels and (is_mutual or config.label_count):
        for attempt in range(_MAX_ATTEMPTS):
            is_same_group = groups[ends[first_end]] == groups[ends[second_end]]
            if is_same_group and (
                not is_mutual
                or count_edges_between(
                    config, state.store, ends[second_end | 1], ends[second_end & ~1]
                )
            ):
                break
            if attempt == _MAX_ATTEMPTS - 1:
                return seed, 0
            seed, second = draw_integer(seed, len(ends))
            second_end = (
                np.int64(second) & ~1 | first_end & 1 if config.directed else np.int64(second)
            )
    # 3. Swap the two ends, and extend the swap to mutual dyads or a third edge.
    _propose_end(state, row, first_end, ends[_U(second_end)])
    _propose_end(state, row + 1, second_end, ends[_U(first_end)])
    if is_mutual:  # two mutual dyads swap as if they were undirected edges
        side = first_end & 1 ^ 1
        _propose_end(
            state, row + 2, 2 * _find_reverse_edge(state, first_end >> 1) + side, ends[second_end]
        )
        _propose_end(
            state, row + 3, 2 * _find_reverse_edge(state, second_end >> 1) + side, ends[first_end]
        )
        return seed, 4
    if kind == _ROTATION:  # a cyclic shift of three ends can reverse a directed triangle
        seed, second = draw_integer(seed, len(ends))
        third_end = np.int64(second) & ~1 | first_end & 1
        _propose_end(state, row + 1, second_end, ends[third_end])
        _propose_end(state, row + 2, third_end, ends[first_end])
        return seed, 3
    return seed, 2


@kernel(inline="always")
def _is_valid_move(config: ChainConfig, state: ChainState, start: int, stop: int) -> bool:
    log, is_valid = state.log, True
    for row in range(_U(start), _U(stop)):
        u, v = log[row, 1], log[row, 2]
        is_valid &= u != v and (
            config.multiple or not count_edges_between(config, state.store, u, v)
        )
        for earlier in range(_U(start), row):
            is_valid &= log[earlier, 0] != log[row, 0]
            if config.directed and not config.multiple:
                is_valid &= log[earlier, 1] != u or log[earlier, 2] != v
    return is_valid


@kernel(inline="always")
def _prefetch_future_moves(config: ChainConfig, state: ChainState, end_seed: np.uint64) -> None:
    """Prefetch the ends that later moves will choose, so that their cache misses overlap."""
    ends = state.ends
    _, first_end, second_end = draw_integer_pair(
        skip_draws(end_seed, 2 * _PREFETCH_DISTANCE), len(ends), len(ends)
    )
    prefetch(ends, first_end)
    prefetch(ends, second_end)
    _, first_end, second_end = draw_integer_pair(
        skip_draws(end_seed, _PREFETCH_DISTANCE), len(ends), len(ends)
    )
    if config.directed:
        first_end, second_end = first_end & ~_U(1), second_end & ~_U(1)
    for tail in (ends[first_end], ends[second_end]):
        for head in (ends[first_end ^ _U(1)], ends[second_end ^ _U(1)]):
            prefetch_pair(config, state.store, tail, head)


@kernel(inline="always")
def _run_steps(
    config: ChainConfig, state: ChainState, seed: np.uint64, step_count: int
) -> np.uint64:
    """Advance the chain, and return the new seed.

    If label-preserving moves may not connect the fiber, one step in four is an excursion: a random
    number of unrestricted moves, undone unless they end in the fiber.
    """
    log, ends = state.log, state.ends
    seed, end_seed = draw_bits(seed)
    for _ in range(step_count):
        # 1. Choose one label-preserving move, or an excursion of geometric length.
        move_count, preserves_labels = 1, True
        if config.uses_excursions:
            seed, bits = draw_bits(seed)
            preserves_labels, bits = bits & _U(3) != 0, bits >> _U(2)
            while not preserves_labels and bits & _U(1):
                move_count, bits = move_count + 1, bits >> _U(1)
        log_size = total_deviation = 0
        for move in range(move_count + 1):
            if move < move_count:  # 2. Propose a move; an invalid one changes no edge.
                if config.uses_prefetch:
                    _prefetch_future_moves(config, state, end_seed)
                end_seed, first_end, second_end = draw_integer_pair(end_seed, len(ends), len(ends))
                seed, size = _propose_move(
                    config,
                    state,
                    seed,
                    np.int64(first_end),
                    np.int64(second_end),
                    log_size,
                    preserves_labels,
                )
                size *= _is_valid_move(config, state, log_size, log_size + size)
                row, direction = log_size, 1
                log_size += size
            elif total_deviation:  # 3. Undo all moves if they end outside the fiber.
                row, direction, size = log_size - 1, -1, log_size
            else:
                break
            for _ in range(size):  # exchange the edge with its log entry, which allows an undo
                entry = _U(row)
                edge = log[entry, 0]
                for sign in (-1, 1):
                    total_deviation += _toggle_edge(config, state, edge, sign)
                    if sign < 0:
                        tail, head = _U(2 * edge), _U(2 * edge + 1)
                        ends[tail], log[entry, 1] = log[entry, 1], ends[tail]
                        ends[head], log[entry, 2] = log[entry, 2], ends[head]
                row += direction
    return seed


@borrowing_kernel
def run_chain(
    config: ChainConfig,
    state: ChainState,
    workspace: StatisticWorkspace,
    seed: Array,
    thin: int,
    output: Array,
) -> None:
    """Fill each row of `output` with the statistic and the graph hash, `thin` steps apart."""
    # Constants for the most common configuration let the compiler specialize the loop.
    beta_config = ChainConfig(
        config.node_count, False, False, config.dense, config.uses_prefetch, True, 0, False, 0
    )
    for record in range(len(output)):
        if config == beta_config:
            seed[0] = _run_steps(beta_config, state, seed[0], thin)
        else:
            seed[0] = _run_steps(config, state, seed[0], thin)
        output[record, 0] = compute_statistic(config, state.ends, state.store, workspace)
        output[record, 1] = compute_graph_hash(config, state.ends)
