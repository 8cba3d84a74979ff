"""The set that separated each pair of nodes."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ...core.types import Array
from ..bitsets import NodeIndex
from ..graph import Graph, Node


def _compute_pair_index(low: Any, high: Any) -> Any:
    """Return the row-major index of (high, low) below the diagonal, for ints or arrays."""
    return high * (high - 1) // 2 + low


class SeparatingSets(Mapping[tuple[Node, Node], tuple[Node, ...]]):
    """A compact mapping from pairs, in either order, to their separating sets."""

    def __init__(self, nodes: Sequence[Node], independent: Array) -> None:
        self._names = Graph(nodes=nodes)
        self._sets = array("h", [0])  # concatenated sets, each as its size and then its members
        # For each pair below the diagonal, row by row: where its set starts, or −1.
        self._starts = np.subtract(
            independent[np.tri(len(nodes), k=-1, dtype=bool)], 1, dtype=np.int32
        )

    def add_sets(self, queries: Array) -> None:
        """Store the conditioning set of each query (x, y, given …)."""
        x, y = queries[:, 0], queries[:, 1]
        rows = queries[:, 1:].astype(np.int16)
        rows[:, 0] = rows.shape[1] - 1
        starts = len(self._sets) + np.arange(0, rows.size, rows.shape[1])
        self._starts[_compute_pair_index(np.minimum(x, y), np.maximum(x, y))] = starts
        self._sets.frombytes(rows.tobytes())

    def get_indices(self, x: NodeIndex, y: NodeIndex) -> list[NodeIndex] | None:
        """Return the indices of the set that separated x and y, or None if none did."""
        if x == y or (start := self._starts.item(_compute_pair_index(min(x, y), max(x, y)))) < 0:
            return None
        return sorted(self._sets[start + 1 : start + 1 + self._sets[start]])

    def __getitem__(self, pair: tuple[Node, Node]) -> tuple[Node, ...]:
        try:
            indices = self.get_indices(*map(self._names.index, pair))
        except ValueError, TypeError:
            indices = None
        if indices is None:
            raise KeyError(pair)
        return tuple(self._names.nodes[k] for k in indices)

    def __iter__(self) -> Iterator[tuple[Node, Node]]:
        nodes = self._names.nodes
        for x, node in enumerate(nodes):
            later = np.arange(x + 1, len(nodes))
            yield from (
                (node, nodes[y]) for y in later[self._starts[_compute_pair_index(x, later)] >= 0]
            )

    def __len__(self) -> int:
        return int(np.count_nonzero(self._starts >= 0))

    def __repr__(self) -> str:
        return repr(dict(self)) if len(self) <= 200 else f"Separating sets of {len(self):,} pairs"
