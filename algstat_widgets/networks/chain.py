"""One Markov chain on the fiber of a network."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

import numpy as np

from ..core.formatting import format_unknown_name_error
from ..core.types import Array
from .dyads import DyadTable
from .model import NetworkModel
from .network import NetworkxGraph

if TYPE_CHECKING:
    from .chain_kernel import ChainState
    from .statistics_kernel import StatisticWorkspace
    from .store_kernel import ChainConfig
type Statistic = str | Callable[[NetworkxGraph], float]

STATISTICS = ("pearson", "triangles", "mutual")
_MAX_DENSE_NODES = 8192  # a bit matrix of 8 MB
_CPU_CACHE_BYTES = 2**20


class FittedModel(Protocol):
    """The part of a `NetworkFit` that a chain reads."""

    @property
    def model(self) -> NetworkModel:
        """The model and its network."""

    @property
    def table(self) -> DyadTable:
        """The dyad counts by node class."""

    @property
    def pearson_terms(self) -> tuple[float, Array]:
        """The constant and the per-edge terms of X²."""


def _index_label_statistics(labels: Array, node_count: int) -> tuple[Array, int]:
    """Return each node's category and offset in `deviations` by label, and the array's length."""
    widths = labels.max(axis=1, initial=0) + 1
    starts = node_count + np.cumsum([0, *widths**2])
    return np.stack([labels, starts[:-1, None] + labels * widths[:, None]], axis=1), int(starts[-1])


def _build_kernel_state(model: NetworkModel, edges: Array) -> tuple[ChainConfig, ChainState]:
    """Build the configuration and the initial state of the kernel."""
    from . import chain_kernel
    from .store_kernel import ChainConfig

    network, ends = model.network, edges.astype(np.int32).ravel()
    node_count, reciprocation, label_count = (
        len(network.nodes),
        model.reciprocation or 0,
        len(model.labels),
    )
    dense = node_count <= _MAX_DENSE_NODES and not network.multiple
    slot_count = (
        node_count**2 // 64 + 1 if dense else 2 << min(len(ends), node_count**2).bit_length()
    )
    config = ChainConfig(
        node_count=node_count,
        directed=network.directed,
        multiple=network.multiple,
        dense=dense,
        uses_prefetch=8 * slot_count + ends.nbytes > _CPU_CACHE_BYTES,
        fixes_degrees=model.degrees,
        reciprocation=reciprocation,
        # Label-preserving moves are known to connect the fibers of the other models.
        uses_excursions=reciprocation > 0
        or label_count > (not model.degrees or model.name == "bipartite"),
        label_count=label_count,
    )
    labels, statistic_count = _index_label_statistics(model.labels, node_count)
    link_indices = np.arange(len(ends) + node_count if reciprocation else 0, dtype=np.int32)
    state = chain_kernel.ChainState(
        ends=ends,
        store=np.zeros(slot_count, np.uint64),
        links=np.column_stack([link_indices, link_indices]),
        deviations=np.zeros(statistic_count, np.int64),
        log=np.zeros((4 * chain_kernel.MAX_EXCURSION_MOVES, 3), np.int32),
        groups=model.groups,
        members=model.groups.argsort(kind="stable"),
        starts=np.append(0, np.bincount(model.groups).cumsum()),
        labels=np.array(labels, np.int64, order="C"),
    )
    chain_kernel.initialize_state(config, state)
    return config, state


def _build_statistic_workspace(
    fit: FittedModel, statistic: Statistic, edges: Array
) -> StatisticWorkspace:
    from .statistics_kernel import NO_STATISTIC, PEARSON, StatisticWorkspace

    if not callable(statistic) and statistic not in STATISTICS:
        raise ValueError(format_unknown_name_error("statistic", statistic, STATISTICS))
    kind = NO_STATISTIC if callable(statistic) else STATISTICS.index(statistic)
    baseline, terms = fit.pearson_terms if kind == PEARSON else (0.0, np.zeros((1, 1, 1)))
    node_count = len(fit.model.network.nodes)
    ranks = np.empty(node_count, np.int32)
    ranks[np.bincount(edges.ravel(), minlength=node_count).argsort()] = np.arange(node_count)
    scratch = np.zeros((5, node_count + 1), np.uint32), np.empty(len(edges), np.uint32)
    return StatisticWorkspace(
        kind, baseline, terms, fit.table.classes.astype(np.uint16), ranks, *scratch
    )


class Chain:
    """A Markov chain that starts at the data, or at `edges`.

    `value` is the statistic of the current graph.
    """

    value: float

    def __init__(
        self,
        fit: FittedModel,
        statistic: Statistic,
        seed: int | np.uint64 = 0,
        edges: Array | None = None,
    ) -> None:
        self._network = fit.model.network
        edges = self._network.edges if edges is None else edges
        self._workspace = _build_statistic_workspace(fit, statistic, edges)
        self._config, self._state = _build_kernel_state(fit.model, edges)
        self._seed = np.array([seed], np.uint64)
        self._custom_statistic = statistic if callable(statistic) else None
        self.advance(0, np.empty((1, 2)))

    @property
    def edges(self) -> Array:
        """A copy of the current edge list."""
        return self._state.ends.reshape(-1, 2).copy()

    def advance(self, thin: int, output: Array) -> None:
        """Fill each row of `output` with the statistic and the graph hash, `thin` steps apart."""
        from .chain_kernel import run_chain

        for part in output[:, None] if self._custom_statistic else [output]:
            run_chain(self._config, self._state, self._workspace, self._seed, thin, part)
            if self._custom_statistic:
                value = self._custom_statistic(self._network.to_networkx(self.edges))
                if not isinstance(value, int | float | np.number) or not np.isfinite(value):
                    raise ValueError(f"statistic must return one finite number, got {value!r}.")
                part[0, 0] = value
        self.value = float(output[-1, 0])
