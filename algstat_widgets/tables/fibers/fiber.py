"""The tables that share their sufficient statistics with the data."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ...algebra.lattices.lattice import lattice_basis
from ...core.errors import TooLarge
from ...core.progress import ProgressMonitor
from ...core.types import Array, Seed
from ...core.validation import MAX_TOTAL, as_choice, as_finite, as_integer
from ...data.table import TableLike
from ..loglinear.design import SparseMatrix, compute_margin_indices, extract_dense_columns
from ..loglinear.model import LogLinearModel, MarginsLike, as_model
from ..loglinear.moves import MAX_ENTRIES, build_basic_moves
from ..table import Table, as_table
from .draws import DrawPlan, build_decomposable_plan
from .enumeration import FiberEnumerator
from .statistic_kinds import PEARSON, PROBABILITY
from .statistics import TableScorer
from .walk import MetropolisWalk

if TYPE_CHECKING:
    import networkx as nx

MAX_ENUMERATED_CELLS = 400
MAX_COUNTING_STEPS = 10**9
MAX_GRAPH_TABLES = 20_000
_MAX_WALK_MOVES = 6_000  # a larger basis takes long to find, and few of its moves apply
_MAX_CELLS_FOR_MARKOV_BASIS = 128


class Fiber:
    """The tables with the sufficient statistics of the data; create one with `fiber`.

    Under the model, the probability of a table u is proportional to 1/∏uᵢ!.

    Attributes
    ----------
    model : LogLinearModel
        The model that defines the sufficient statistics.
    observed : Table
        The data.
    expected : ndarray
        The flattened MLE, which also carries any extra weight on the cells.
    counts : ndarray
        The flattened data.
    support_indices : ndarray
        The cells with a positive expected count. The others are 0 throughout the fiber.
    create_plan : callable or None
        Builds the sampler of independent draws, if the model has one.
    """

    def __init__(
        self,
        model: LogLinearModel,
        observed: Table,
        expected: Array,
        create_plan: Callable[[], DrawPlan] | None = None,
    ) -> None:
        self.model, self.observed, self.expected = model, observed, expected.ravel()
        self.counts = observed.counts.ravel().copy()
        self.support_indices = np.flatnonzero(
            self.expected
        )  # the others are 0 throughout the fiber
        order = model.junction_order
        self.create_plan = (
            partial(build_decomposable_plan, observed.counts, order) if order else create_plan
        )

    def __repr__(self) -> str:
        return f"The fiber of a {'×'.join(map(str, self.model.shape))} table under {self.model}"

    @cached_property
    def enumerator(self) -> FiberEnumerator:
        """The depth-first search that lists or counts the tables."""
        if len(self.support_indices) > MAX_ENUMERATED_CELLS:
            raise TooLarge(f"Fibers are listed for up to {MAX_ENUMERATED_CELLS} cells. Sample it.")
        return FiberEnumerator(
            extract_dense_columns(self.model.sparse_design, self.support_indices),
            self.counts[self.support_indices],
        )

    def count(self) -> int:
        """Count the tables.

        Returns
        -------
        int

        Raises
        ------
        TooLarge
            If there are more than about 10¹⁰ tables or 400 cells.
        """
        if not self.enumerator.is_estimated_within(30 * MAX_COUNTING_STEPS):
            raise TooLarge("The fiber has too many tables to count, more than 10¹⁰. Sample it.")
        return self.enumerator.count(MAX_COUNTING_STEPS)

    @cached_property
    def tables(self) -> Array:
        """All tables of the fiber, along the first axis."""
        limit = MAX_ENTRIES // len(self.counts)
        if not self.enumerator.is_estimated_within(100 * limit) or self.count() > limit:
            raise TooLarge(f"The fiber has more than {limit:,} tables. Count or sample it.")
        support_tables = np.concatenate(list(self.enumerator.iterate_batches(MAX_COUNTING_STEPS)))
        tables = np.zeros((len(support_tables), len(self.counts)), np.int64)
        tables[:, self.support_indices] = support_tables
        return tables.reshape(-1, *self.model.shape)

    @cached_property
    def probabilities(self) -> Array:
        """The hypergeometric probability of each of `tables`."""
        flat = self.tables.reshape(len(self.tables), -1)
        negative_log_probabilities = TableScorer.from_expected(
            self.expected, PROBABILITY
        ).compute_statistics(flat)
        weights = np.exp(negative_log_probabilities.min() - negative_log_probabilities)
        return weights / weights.sum()

    def graph(self, moves: ArrayLike | None = None) -> nx.Graph:
        """Build the graph whose nodes are the tables and whose edges are moves.

        Parameters
        ----------
        moves : array_like, optional
            Integer tables that preserve the sufficient statistics; by default the Markov basis.

        Returns
        -------
        nx.Graph
            Nodes are indices in `tables`, with the attributes `table` and `probability`. The edge
            attribute `move` is an index in `moves`.
        """
        import networkx as nx

        if self.count() > MAX_GRAPH_TABLES:
            raise TooLarge(
                f"The fiber has more than {MAX_GRAPH_TABLES:,} tables, the limit for a graph."
            )
        steps = as_finite(self.model.markov_basis() if moves is None else moves, "Moves")
        if steps.size % len(self.counts) or (steps % 1).any() or (abs(steps) > MAX_TOTAL).any():
            raise ValueError(f"Each move must be a table of integers of shape {self.model.shape}.")
        steps = steps.astype(np.int64).reshape(-1, len(self.counts))
        for invalid_index in np.flatnonzero((self.model.sparse_design @ steps.T).any(axis=0))[:1]:
            raise ValueError(f"moves[{invalid_index}] changes the sufficient statistics.")
        flat = self.tables.reshape(len(self.tables), -1)
        index_by_table = {table.tobytes(): index for index, table in enumerate(flat)}
        graph = nx.Graph()
        for index, table in enumerate(self.tables):
            graph.add_node(index, table=table, probability=float(self.probabilities[index]))
        for move_index, step in enumerate(steps):
            for index in np.flatnonzero((flat >= -step).all(axis=1)).tolist():
                if (end := index_by_table.get((flat[index] + step).tobytes())) is not None:
                    graph.add_edge(index, end, move=move_index)
        return graph

    def bounds(self) -> tuple[Table, Table]:
        """Compute the integer bounds on each cell that publishing the statistics discloses.

        Returns
        -------
        tuple of Table
            The minimum and the maximum of each cell over the fiber.
        """
        shape, counts = self.model.shape, self.counts
        lower, upper = np.zeros_like(counts), np.zeros_like(counts)
        if order := self.model.junction_order:  # Dobra and Fienberg (2000)
            indices = [[compute_margin_indices(shape, axes) for axes in pair] for pair in order]
            sums = np.array([[np.bincount(i, counts)[i] for i in pair] for pair in indices], int)
            lower = np.maximum(sums[:, 0].sum(axis=0) - sums[1:, 1].sum(axis=0), 0)
            upper = sums[:, 0].min(axis=0)
        else:
            lower[self.support_indices], upper[self.support_indices] = self._solve_integer_bounds()
        with_labels = self.observed.with_values
        return with_labels(lower.reshape(shape)), with_labels(upper.reshape(shape))

    def _solve_integer_bounds(self) -> tuple[Array, Array]:
        from scipy.optimize import LinearConstraint, milp

        design, counts = (
            self.model.sparse_design[:, self.support_indices],
            self.counts[self.support_indices],
        )
        constraint = LinearConstraint(design, design @ counts, design @ counts)
        lower, upper, solver_options = counts.copy(), counts.copy(), {"mip_rel_gap": 0}
        with ProgressMonitor("Bounds", len(counts), "cells") as monitor:
            for cell in range(len(counts)):
                for sign in (-1, 1) if lower[cell] else (-1,):
                    cost = sign * (np.arange(len(counts)) == cell)
                    solution = milp(
                        cost, constraints=constraint, integrality=1, options=solver_options
                    ).x
                    table = np.rint(solution).astype(np.int64)
                    lower, upper = np.minimum(lower, table), np.maximum(upper, table)
                monitor.update()
        return lower, upper

    def _build_spanning_moves(self) -> SparseMatrix:
        from scipy import sparse

        model, size = self.model, len(self.counts)
        parts = [
            sparse.csr_array(
                (np.tile(signs, len(cells)), cells.ravel(), np.arange(len(cells) + 1) * len(signs)),
                (len(cells), size),
            )
            for cells, signs in (
                build_basic_moves(model.shape, model.facets) if model.facets else []
            )
        ]
        if not parts or (
            len(self.support_indices) < size and len(self.support_indices) <= MAX_ENUMERATED_CELLS
        ):
            basis = lattice_basis(extract_dense_columns(model.sparse_design, self.support_indices))
            parts.append(
                sparse.csr_array(basis)
                @ sparse.eye_array(size, dtype=int).tocsr()[self.support_indices]
            )
        return sparse.vstack(parts, format="csr")

    @cached_property
    def walk_moves(self) -> tuple[SparseMatrix, bool]:
        """Sparse moves for a walk, and whether they are known to connect the fiber."""
        from scipy.sparse import csr_array

        try:
            if len(self.counts) > _MAX_CELLS_FOR_MARKOV_BASIS and not self.model.is_decomposable:
                raise TooLarge
            basis = self.model.markov_basis(_MAX_WALK_MOVES).reshape(-1, len(self.counts))
            moves, is_connected = csr_array(basis), True
        except TooLarge:
            is_two_way = self.model.is_decomposable and len(self.model.shape) == 2
            moves, is_connected = self._build_spanning_moves(), is_two_way
        return moves[abs(moves) @ (self.expected == 0) == 0], is_connected

    def sample(
        self,
        draws: int,
        law: str = "hypergeometric",
        *,
        check_mixing: bool = True,
        rng: Seed = None,
    ) -> Array:
        """Sample tables from the fiber.

        For a decomposable model, hypergeometric draws are independent. All others come from a
        Metropolis walk, at least ten steps per cell apart.

        Parameters
        ----------
        draws : int
            The number of tables.
        law : str
            "hypergeometric" or "uniform".
        check_mixing : bool
            Whether a pilot run must pass the diagnostics of `exact_test`. Its autocorrelation time
            then sets the thinning.
        rng : int or numpy.random.Generator, optional
            The seed or random number generator.

        Returns
        -------
        ndarray
            The tables, along the first axis.
        """
        as_choice(law, "law", ["hypergeometric", "uniform"])
        draws = as_integer(draws, "draws", 1, MAX_ENTRIES // len(self.counts))
        generator = np.random.default_rng(rng)
        if self.create_plan and law == "hypergeometric":
            scorer = TableScorer.from_expected(self.expected, PEARSON)
            _, tables = self.create_plan().draw_tables(scorer, draws, generator, return_tables=True)
            return tables.reshape(draws, *self.model.shape)
        return self._run_walk(draws, law, generator, check_mixing)

    def _run_walk(
        self, draws: int, law: str, generator: np.random.Generator, check_mixing: bool
    ) -> Array:
        tables, (moves, _) = np.tile(self.counts, (draws, 1)), self.walk_moves
        if moves.shape[0]:
            scorer, thin = TableScorer.from_expected(self.expected, PEARSON), 10 * len(self.counts)
            walk = MetropolisWalk(self.counts, moves, scorer, generator, law == "hypergeometric")
            if check_mixing and walk.can_move():
                thin = walk.find_thinning(thin, generator)
            for part in np.array_split(tables, draws * thin // 10**6 + 1):
                walk.advance(0, thin, np.empty(len(part)), part)
        return tables.reshape(draws, *self.model.shape)


def fiber(
    table: TableLike,
    margins: MarginsLike | LogLinearModel | None = None,
    *,
    structural_zeros: ArrayLike | None = None,
) -> Fiber:
    """Create the fiber of the tables with the same margins as `table`.

    Parameters
    ----------
    table : TableLike
        The observed counts, in any form that `as_table` accepts.
    margins : list or LogLinearModel, optional
        The margins, as for `LogLinearModel`, or the model itself.
    structural_zeros : array_like, optional
        A boolean mask of the impossible cells, in the shape of the table.

    Returns
    -------
    Fiber

    Examples
    --------
    >>> fiber([[5, 1, 2], [2, 2, 4], [1, 5, 2]]).count()
    1035
    """
    data = as_table(table)
    fit = as_model(data, margins, structural_zeros).fit(data)
    return Fiber(fit.model, fit.observed, fit.expected.counts)
