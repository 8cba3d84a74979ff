"""Dynamic programming over the subsets of the nodes, in place of a search over their orders."""

from collections.abc import Sequence

import numpy as np

from ...core.errors import TooLarge
from ...core.progress import ProgressMonitor
from ...core.types import Array


def check_subset_search_size(
    max_nodes: int, node_count: int, method: str, alternative: str
) -> None:
    """Raise `TooLarge` if `node_count` exceeds `max_nodes`."""
    if node_count > max_nodes:
        raise TooLarge(
            f"{method} visits every subset of the variables, and takes at most {max_nodes}, not "
            f"{node_count:,}. Use {alternative}."
        )


def build_subset_sizes(node_count: int) -> Array:
    """Return the number of nodes in each subset, indexed by bit mask."""
    sizes = np.zeros(1, np.int8)
    for _ in range(node_count):
        sizes = np.concatenate([sizes, sizes + 1])
    return sizes


def compute_best_order_scores(local_scores: Sequence[Array], monitor: ProgressMonitor) -> Array:
    """Return the highest total score of an order of each subset, indexed by bit mask.

    `local_scores[y][mask]` is the score of y when the nodes in `mask` precede it.
    """
    sizes = build_subset_sizes(len(local_scores))
    totals = np.full(len(sizes), -np.inf)
    totals[0] = 0
    for size in range(len(local_scores)):
        monitor.update(0)
        subsets_of_size = np.flatnonzero(sizes == size)
        for y, node_scores in enumerate(local_scores):
            predecessors = subsets_of_size[subsets_of_size & 1 << y == 0]
            extended = predecessors | 1 << y
            totals[extended] = np.maximum(
                totals[extended], totals[predecessors] + node_scores[predecessors]
            )
    return totals
