"""A network model fitted to a graph."""

from dataclasses import dataclass
from functools import cached_property
from typing import Unpack, override

import numpy as np

from ..core.errors import TooLarge
from ..core.formatting import format_count, format_number
from ..core.report import Report, Summary
from ..core.types import Array, Seed
from ..tables.loglinear.design import extract_dense_columns
from .chain import Chain
from .dyads import DyadTable, build_dyad_table, compute_node_classes
from .estimation import estimate_state_probabilities
from .model import ModelOptions, NetworkModel, as_model
from .network import NetworkxGraph

MAX_MATRIX_NODES = 10_000
_MAX_RANK_TEST_NODES = 500


@dataclass(frozen=True, repr=False, eq=False)
class NetworkFit(Report):
    """The MLE of a network model, extended to the boundary if necessary.

    Attributes
    ----------
    model : NetworkModel
        The model and the observed network.
    table : DyadTable
        The observed dyad counts, by pair of node classes and dyad state.
    states : ndarray
        For each row of `table`, the probability (for counts, the mean) of each state.
    """

    model: NetworkModel
    table: DyadTable
    states: Array

    @classmethod
    def from_model(cls, model: NetworkModel) -> NetworkFit:
        """Fit a model to its network.

        Parameters
        ----------
        model : NetworkModel
            The model to fit.

        Returns
        -------
        NetworkFit
        """
        table = build_dyad_table(model, compute_node_classes(model))
        return cls(model, table, estimate_state_probabilities(table))

    def _to_class_matrix(self, forward: Array, backward: Array | None = None) -> Array:
        """Arrange one value per row of `table` as a matrix over ordered pairs of classes."""
        table = self.table
        square = np.zeros((table.classes.max() + 1,) * 2)
        if backward is not None or not self.model.network.directed:
            square[table.second, table.first] = forward if backward is None else backward
        square[table.first, table.second] = forward
        return square

    @cached_property
    def probabilities(self) -> Array:
        """The matrix of edge probabilities (for counts, means), in the graph's node order."""
        classes, p = self.table.classes, self.states.T
        if len(classes) > MAX_MATRIX_NODES:
            raise TooLarge(
                f"The matrix has {len(classes):,} rows; the limit is {MAX_MATRIX_NODES:,}."
            )
        square = (
            self._to_class_matrix(p[1] + p[3], p[2] + p[3])
            if len(p) == 4
            else self._to_class_matrix(p[-1])
        )
        matrix = square[np.ix_(classes, classes)]
        np.fill_diagonal(matrix, 0)
        return matrix

    @property
    def forced_dyads(self) -> int:
        """The number of dyads for which the sufficient statistics exclude a state."""
        forced = (self.states == 0).any(axis=1)
        if self.model.name == "bipartite":
            sides = np.zeros(self.table.classes.max() + 1, int)
            sides[self.table.classes] = self.model.labels[0]
            forced &= sides[self.table.first] != sides[self.table.second]
        return int(self.table.dyads[forced].sum())

    @property
    def on_boundary(self) -> bool:
        """Whether the likelihood has no maximum at finite parameters."""
        return self.forced_dyads > 0

    @cached_property
    def is_rigid(self) -> bool:
        """Whether the sufficient statistics determine every dyad."""
        network = self.model.network
        if not network.multiple:
            return bool((np.count_nonzero(self.states, axis=1) == 1).all())
        if len(network.nodes) > _MAX_RANK_TEST_NODES or self.pearson > 1e-6 * len(network.edges):
            return not len(network.edges)
        # The fit equals the data, so only a dependence among the joined pairs can change them.
        table = build_dyad_table(self.model, np.arange(len(network.nodes)))
        nonzero_cells = np.flatnonzero(table.counts)
        if not 0 < len(nonzero_cells) <= table.design.shape[0]:
            return not len(nonzero_cells)
        return bool(
            np.linalg.matrix_rank(extract_dense_columns(table.design, nonzero_cells))
            == len(nonzero_cells)
        )

    @cached_property
    def pearson_terms(self) -> tuple[float, Array]:
        """X² of the empty graph, and the term of one arc by (is reciprocated, class, class).

        X² is Σ(g − p)²/p over the dyads, and for p₁ over their four states.
        """
        inverse = np.divide(1, self.states, out=np.zeros_like(self.states), where=self.states > 0).T
        if len(inverse) < 4:
            return -float(len(self.model.network.edges)), self._to_class_matrix(inverse[-1])[None]
        empty, forward, backward, both = inverse
        added = (
            self._to_class_matrix(forward - empty, backward - empty),
            self._to_class_matrix(both - backward, both - forward),
        )
        return float(self.table.dyads @ (empty - 1)), np.stack(added)

    @cached_property
    def pearson(self) -> float:
        """Pearson's X² of the observed graph."""
        return Chain(self, "pearson").value

    def sample_edges(self, generator: np.random.Generator) -> Array:
        """Sample an edge list from the fitted model.

        Parameters
        ----------
        generator : np.random.Generator
            The random number generator.

        Returns
        -------
        ndarray
            One row of two node indices for each edge.
        """
        table, network = self.table, self.model.network
        if network.multiple:
            state_counts = generator.poisson(table.dyads * self.states[:, 0])[:, None]
        else:
            state_counts = generator.multinomial(table.dyads, self.states)[:, 1:]
        totals, sizes = state_counts.sum(axis=1), np.bincount(table.classes)
        rows = np.flatnonzero(totals)
        row, last = np.repeat(rows, totals[rows]), np.cumsum(totals)
        index = generator.integers(table.dyads[row])
        if not network.multiple:  # resample without replacement where a dyad occurs twice
            dyads = np.sort(np.cumsum(table.dyads)[row] - 1 - index)
            for r in np.unique(row[1:][dyads[1:] == dyads[:-1]]):
                dyad_indices = generator.choice(table.dyads[r], totals[r], replace=False)
                index[last[r] - totals[r] : last[r]] = dyad_indices
        a, b = table.first[row], table.second[row]
        # Within a class, node i's partners are its successors in cyclic order.
        offset, i = np.divmod(index, sizes[a])
        j = np.where(a == b, (i + 1 + offset) % sizes[a], offset)
        members, starts = np.argsort(table.classes, kind="stable"), np.cumsum(sizes) - sizes
        pairs = members[np.c_[starts[a] + i, starts[b] + j]]
        state = np.repeat(
            np.tile(np.arange(state_counts.shape[1]), len(rows)), state_counts[rows].ravel()
        )
        return np.vstack([pairs[state != 1], pairs[state > 0, ::-1]])

    def simulate(self, *, rng: Seed = None) -> NetworkxGraph:
        """Sample a graph from the fitted model.

        Parameters
        ----------
        rng : int or numpy.random.Generator, optional
            The seed or random number generator.

        Returns
        -------
        networkx.Graph
            A graph whose expected sufficient statistics equal the observed ones.
        """
        return self.model.network.to_networkx(self.sample_edges(np.random.default_rng(rng)))

    @property
    def notes(self) -> tuple[str, ...]:
        """Remarks on the input and on a boundary MLE."""
        boundary = (
            f"The MLE lies on the boundary: the statistics rule out a state for "
            f"{format_count(self.forced_dyads, 'pair')} of nodes. This is the extended MLE."
        )
        return *self.model.network.notes, *[boundary] * self.on_boundary

    @override
    def summary(self) -> Summary:
        network = self.model.network
        rows = [
            ("nodes", f"{len(network.nodes):,}"),
            ("edges", f"{len(network.edges):,}"),
            ("Pearson's X²", format_number(round(self.pearson, 7), 6)),
        ]
        return Summary(f"Fit of {self.model}", rows, notes=self.notes)


def fit(graph: NetworkxGraph, model: str = "beta", **options: Unpack[ModelOptions]) -> NetworkFit:
    """Compute the maximum likelihood estimate of a network model.

    Parameters
    ----------
    graph : networkx.Graph
        The observed graph, with no self-loops.
    model : str
        "erdos-renyi", "beta", "p1", "block", "degree-corrected" or "bipartite".
    **options
        The model options, as for `exact_test`.

    Returns
    -------
    NetworkFit

    Examples
    --------
    >>> import networkx as nx
    >>> round(fit(nx.karate_club_graph()).pearson, 3)
    364.653
    """
    return NetworkFit.from_model(as_model(graph, model, **options))
