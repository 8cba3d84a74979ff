"""A network as a contingency table: pairs of classes of nodes, by the state of the dyad.

Nodes with the same statistics have the same parameters, so they form one class. That keeps the
table small however many nodes there are. A dyad's states are (empty, joined), or for p₁ (empty,
→, ←, ↔). For counts there is one state, and its entry is the number of edges.
"""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from ..core.errors import TooLarge
from ..core.types import Array
from ..tables.loglinear.design import SparseMatrix
from .model import CONSTANT_RECIPROCATION, DYAD_RECIPROCATION, NetworkModel, refine_partition

MAX_CLASSES = 2500

type StatisticName = tuple[Hashable, ...]


def is_mutual(edges: Array, node_count: int) -> Array:
    """Return a mask of the edges whose reverse is also an edge."""
    return np.isin(edges[:, 0] * node_count + edges[:, 1], edges[:, 1] * node_count + edges[:, 0])


def compute_node_statistics(model: NetworkModel) -> dict[str, Array]:
    """Return the degree sequences that are sufficient statistics, by name."""
    edges, node_count = model.network.edges, len(model.network.nodes)
    if not model.degrees:
        return {}
    if not model.network.directed:
        return {"degree": np.bincount(edges.ravel(), minlength=node_count)}
    ends = {"out-degree": edges[:, 0], "in-degree": edges[:, 1]}
    if model.reciprocation == DYAD_RECIPROCATION:
        ends["mutual degree"] = edges[is_mutual(edges, node_count), 0]
    return {name: np.bincount(endpoints, minlength=node_count) for name, endpoints in ends.items()}


def compute_node_classes(model: NetworkModel) -> Array:
    """Return each node's class index, equal for nodes with equal labels and degrees."""
    return refine_partition(model.groups, compute_node_statistics(model).values())


def list_category_pairs(count: int, directed: bool) -> list[tuple[int, int]]:
    """List the pairs of `count` categories, ordered if `directed`."""
    return [(i, j) for i in range(count) for j in range(count) if directed or i <= j]


@dataclass(frozen=True, eq=False)
class DyadTable:
    """Row r is the classes `first[r]` and `second[r]`, with `dyads[r]` pairs of nodes.

    `design` has one column for each entry of `counts`, row by row, and `names` its rows' names.
    """

    classes: Array
    first: Array
    second: Array
    dyads: Array
    counts: Array
    design: SparseMatrix
    names: list[StatisticName]


def _build_design(
    model: NetworkModel,
    classes: Array,
    first_classes: Array,
    second_classes: Array,
    state_count: int,
) -> tuple[SparseMatrix, list[StatisticName]]:
    from scipy import sparse

    directed, representatives = model.network.directed, np.unique(classes, return_index=True)[1]
    names: list[StatisticName] = []
    entries: list[tuple[Array, int]] = []

    def add_statistics(new_names: list[StatisticName], *terms: tuple[Array, int]) -> None:
        entries.extend((len(names) + rows, state) for rows, state in terms)
        names.extend(new_names)

    def name_node_statistics(name: str) -> list[StatisticName]:
        return [(name, model.network.nodes[node]) for node in representatives]

    arcs = (
        [
            (first_classes, second_classes, 1),
            (second_classes, first_classes, 2),
            (first_classes, second_classes, 3),
            (second_classes, first_classes, 3),
        ]
        if state_count == 4
        else [(first_classes, second_classes, state_count - 1)]
    )
    if not model.degrees:
        add_statistics([("edges",)], (0 * first_classes, state_count - 1))
    elif not directed:
        add_statistics(
            name_node_statistics("degree"),
            (first_classes, state_count - 1),
            (second_classes, state_count - 1),
        )
    else:
        # With mutual degrees fixed, count one-way arcs separately: zeros then reveal the boundary.
        counted, prefix = (
            (arcs[:2], "one-way ") if model.reciprocation == DYAD_RECIPROCATION else (arcs, "")
        )
        add_statistics(
            name_node_statistics(f"{prefix}out-degree"),
            *((tail, state) for tail, _, state in counted),
        )
        add_statistics(
            name_node_statistics(f"{prefix}in-degree"),
            *((head, state) for _, head, state in counted),
        )
    if model.reciprocation == CONSTANT_RECIPROCATION:
        add_statistics([("mutual dyads",)], (0 * first_classes, 3))
    elif model.reciprocation == DYAD_RECIPROCATION:
        add_statistics(
            name_node_statistics("mutual degree"), (first_classes, 3), (second_classes, 3)
        )
    for labels, (name, values) in zip(
        model.labels[:, representatives], model.categories.items(), strict=True
    ):
        pairs = list_category_pairs(len(values), directed)
        row = np.zeros((len(values), len(values)), int)
        for index, (i, j) in enumerate(pairs):
            row[i, j] = index
        row = row if directed else np.maximum(row, row.T)
        terms = ((row[labels[tail], labels[head]], state) for tail, head, state in arcs)
        add_statistics([(name, values[i], values[j]) for i, j in pairs], *terms)
    rows = np.concatenate([rows for rows, _ in entries]).astype(np.int32)
    cells = np.concatenate(
        [
            np.arange(state, len(first_classes) * state_count, state_count, dtype=np.int32)
            for _, state in entries
        ]
    )
    shape = len(names), len(first_classes) * state_count
    return sparse.csc_array((np.ones(len(rows)), (rows, cells)), shape), names


def build_dyad_table(model: NetworkModel, classes: Array) -> DyadTable:
    """Count the dyads in each state for each pair of node classes."""
    network, sizes = model.network, np.bincount(classes)
    if len(sizes) > MAX_CLASSES:
        raise TooLarge(
            f"The nodes fall into {len(sizes):,} classes by their degrees and labels; the limit is "
            f"{MAX_CLASSES:,}."
        )
    state_count = 4 if model.reciprocation is not None else 1 if network.multiple else 2
    ordered = network.directed and state_count < 4
    dyads = np.outer(sizes, sizes) - np.diag(sizes)
    dyads = dyads if ordered else np.triu(dyads) - np.diag(dyads.diagonal() // 2)
    first, second = np.nonzero(dyads)
    tails, heads = classes[network.edges.T]
    state = np.full(len(tails), state_count - 1)
    if state_count == 4:
        state = np.where(is_mutual(network.edges, len(classes)), 3, 1 + (tails > heads))
    if not ordered:
        tails, heads = np.minimum(tails, heads), np.maximum(tails, heads)
    row = np.searchsorted(first * len(sizes) + second, tails * len(sizes) + heads)
    counts = np.bincount(row * state_count + state, minlength=len(first) * state_count).reshape(
        -1, state_count
    )
    if state_count == 4:
        counts[:, 3] //= 2
    if state_count > 1:
        counts[:, 0] = dyads[first, second] - counts.sum(axis=1)
    design, names = _build_design(model, classes, first, second, state_count)
    return DyadTable(classes, first, second, dyads[first, second], counts, design, names)
