"""A tabu search over the DAGs whose edges are among given candidates."""

import heapq
import itertools
from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial

from ...core.progress import ProgressMonitor
from ..bitsets import NodeIndex, NodeMask, find_path, to_indices
from ..structure.pdag import build_dag
from .results import Recorder
from .scores import Score

_TABU_LENGTH = 100
_MAX_STALLED_ITERATIONS = 15

type Change = tuple[int, int, int, float, int, int, str]
"""The sort key (negated rounded gain, rank of x, rank of y), then gain, x, y and a verb."""


def _iterate_edge_changes(
    score: Score, parents: Sequence[int], y: NodeIndex, candidates: NodeMask, max_parents: int
) -> Iterator[tuple[float, int, str]]:
    """Yield (gain, x, verb) for adding, removing or reversing each edge from x into y."""
    parents_of_y = parents[y]
    for x in to_indices(candidates):
        if parents_of_y >> x & 1:
            yield -score.get_gains(y, parents_of_y ^ 1 << x)[x], x, "Remove"
        elif parents_of_y.bit_count() < max_parents:
            gain = score.get_gains(y, parents_of_y)[x]
            if parents[x] >> y & 1:
                yield gain - score.get_gains(x, parents[x] ^ 1 << y)[y], x, "Turn into"
            else:
                yield gain, x, "Add"


def run_tabu_search(
    score: Score,
    candidates: Sequence[int],
    ranks: Sequence[int],
    recorder: Recorder,
    monitor: ProgressMonitor,
) -> Sequence[int]:
    """Apply the best change that is not tabu, even at a loss, until the best score stalls.

    Changes that lead to equivalent DAGs have equal gains, and `ranks` breaks those ties.
    """
    node_count = len(candidates)
    parent_limit, best_parents = score.resolve_parent_limit(node_count, "MMHC"), [0] * node_count
    parents, tabu_list = best_parents, deque([best_parents], _TABU_LENGTH)
    changes: dict[int, list[Change]] = {}
    stale, gain_since_best, stalled_count = (1 << node_count) - 1, 0.0, 0
    while stalled_count < _MAX_STALLED_ITERATIONS:
        for y in to_indices(stale):
            changes[y] = [
                (-round(gain / score.tolerance), ranks[x], ranks[y], gain, x, y, verb)
                for gain, x, verb in _iterate_edge_changes(
                    score, parents, y, candidates[y], parent_limit
                )
            ]
        heap = list(itertools.chain(*changes.values()))
        heapq.heapify(heap)
        while heap:
            *_, gain, x, y, verb = heapq.heappop(heap)
            new_parents = list(parents)
            new_parents[y] ^= 1 << x
            new_parents[x] &= ~(1 << y)
            if new_parents not in tabu_list and not find_path(new_parents, new_parents[y], 1 << y):
                break
        else:
            break
        parents = new_parents
        gain_since_best += gain
        stalled_count += 1
        stale = parents[x] | parents[y] | 1 << x | 1 << y
        tabu_list.append(parents)
        if gain_since_best > score.tolerance:
            best_parents, gain_since_best, stalled_count = parents, 0.0, 0
        monitor.update(0)
        if recorder:
            build_graph, total = partial(build_dag, parents), score.compute_total_score(parents)
            recorder.add_step(
                "climbing", f"{verb} {{0}} → {{1}}.", build_graph, (x, y), score=total
            )
    return best_parents
