"""Log-linear models."""

from __future__ import annotations

import itertools
import math
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, override

import numpy as np
from numpy.typing import ArrayLike

from ...algebra.lattices.lattice import as_integer_matrix
from ...algebra.lattices.markov import markov_basis
from ...core.errors import TooLarge
from ...core.formatting import format_count
from ...core.report import Report, Summary
from ...core.types import Array
from ...core.validation import MAX_TOTAL, as_finite, as_integer
from ...data.provenance import get_input_notes
from ...data.table import TableLike
from ..table import Axis, Table, as_table
from . import estimation, hierarchy
from .design import SparseMatrix, build_margin_matrix, compute_margin_indices, extract_dense_columns
from .fit import LogLinearFit
from .hierarchy import Facets
from .moves import MAX_ENTRIES, MAX_MOVES, compute_hierarchical_basis

if TYPE_CHECKING:
    import networkx as nx

    from ...algebra import Ideal

type MarginsLike = Iterable[Sequence[Axis] | Axis]
type ShapeLike = TableLike | tuple[int, ...] | dict[str, int | Sequence[Hashable]]

MAX_CELLS = 10**6
MAX_SWEEPS = 10**4


def _build_label_template(like: Any) -> Table:
    """Build a labelled zero table from a table, a shape, or {name: size or levels}."""
    if isinstance(like, tuple) and all(np.isscalar(size) for size in like):
        like = {f"X{axis + 1}": size for axis, size in enumerate(like)}
    if isinstance(like, dict):
        levels = [
            range(1, as_integer(size_or_levels, "The number of levels", 1) + 1)
            if np.isscalar(size_or_levels)
            else size_or_levels
            for size_or_levels in like.values()
        ]
        names, shape = list(like), tuple(map(len, levels))
    else:
        table = like if isinstance(like, Table) else as_table(like)
        names, levels, shape = list(table.names), list(table.levels), table.shape
    if not shape or 0 in shape:
        raise ValueError(f"A table needs an axis, and a level on each, but the shape is {shape}.")
    if math.prod(shape) > MAX_CELLS:
        raise TooLarge(f"The table has {math.prod(shape):,} cells; the limit is {MAX_CELLS:,}.")
    return Table(np.zeros(shape, np.int8), names, levels)


def _get_axis_indices(labels: Table, group: Sequence[Axis] | Axis) -> list[int]:
    keys: Any = [group] if np.isscalar(group) else group
    return [labels.get_axis_index(key) for key in keys]


class LogLinearModel(Report):
    """The tables whose logarithm is a sum of one term for each margin.

    Parameters
    ----------
    like : TableLike, tuple or dict
        A table, its shape, or {axis name: size or levels}.
    margins : list, optional
        Lists of axes, by index or name. The default is mutual independence.
    structural_zeros : array_like, optional
        A boolean mask of the impossible cells, in the shape of the table.

    Attributes
    ----------
    labels : Table
        A table of zeros that holds the axis names and levels.
    shape : tuple of int
        The shape of the tables.
    facets : tuple or None
        The maximal margins as sorted tuples of axis indices; None for a model from a design.
    possible : ndarray
        A flat mask of the cells that are not structural zeros.

    Examples
    --------
    >>> model = LogLinearModel((2, 2, 2), [[0, 1], [1, 2]])
    >>> model.independences(), model.df, len(model.markov_basis())
    ([X1 ⊥ X3 | X2], 2, 2)
    """

    def __init__(
        self,
        like: ShapeLike,
        margins: MarginsLike | None = None,
        *,
        structural_zeros: ArrayLike | None = None,
    ) -> None:
        self.labels = _build_label_template(like)
        self.shape = self.labels.shape
        if isinstance(margins, str) or not isinstance(margins, Iterable | None):
            raise ValueError(f"margins must be a list such as [[0, 1], [2]], got {margins!r}.")
        groups: Any = range(len(self.shape)) if margins is None else margins
        self.facets: Facets | None = hierarchy.find_maximal_sets(
            _get_axis_indices(self.labels, group) for group in groups
        )
        zeros = np.zeros(self.shape, bool)
        if structural_zeros is not None:
            zeros = as_finite(structural_zeros, "The entries of structural_zeros")
        if zeros.shape != self.shape or not np.isin(zeros, (0, 1)).all():
            raise ValueError(f"structural_zeros must be True or False in the shape {self.shape}.")
        if zeros.all():
            raise ValueError("structural_zeros must leave a possible cell, but marks every cell.")
        self.possible = ~zeros.astype(bool).ravel()

    @classmethod
    def graphical(
        cls,
        like: ShapeLike,
        edges: Iterable[Sequence[Axis]] | nx.Graph,
        **options: ArrayLike | None,
    ) -> LogLinearModel:
        """Create the model whose margins are the maximal cliques of a graph.

        Parameters
        ----------
        like : TableLike, tuple or dict
            A table, its shape, or {axis name: size or levels}.
        edges : list of pairs or networkx.Graph
            The edges between axes, by index or name.
        **options
            `structural_zeros`, as for the constructor.

        Returns
        -------
        LogLinearModel
        """
        labels = _build_label_template(like)
        pairs = [_get_axis_indices(labels, edge) for edge in getattr(edges, "edges", edges)]
        if any(len(set(pair)) != 2 for pair in pairs):
            raise ValueError("Each edge must join two different axes.")
        return cls(labels, hierarchy.find_maximal_cliques(len(labels.shape), pairs), **options)

    @classmethod
    def from_design(
        cls, design: ArrayLike, like: ShapeLike | None = None, **options: ArrayLike | None
    ) -> LogLinearModel:
        """Create the model with a given design matrix.

        Parameters
        ----------
        design : array_like
            An integer matrix with a row for each sufficient statistic, and a column for each cell
            in row-major order.
        like : TableLike, tuple or dict, optional
            A table or its shape. By default the table has one axis.
        **options
            `structural_zeros`, as for the constructor.

        Returns
        -------
        LogLinearModel
        """
        from scipy.sparse import csc_array

        matrix = as_integer_matrix(design)
        model = cls((matrix.shape[1],) if like is None else like, None, **options)
        if matrix.shape[1] != len(model.possible):
            raise ValueError(f"The design has {matrix.shape[1]} columns for {model.shape} cells.")
        if matrix.min(initial=0) < 0:  # searching a fiber needs nonnegative entries
            ones = np.ones((1, matrix.shape[1]), np.int64)
            shifted = np.vstack([matrix - matrix.min(axis=1, keepdims=True), ones])
            if np.linalg.matrix_rank(np.vstack([matrix, ones])) > np.linalg.matrix_rank(matrix):
                raise ValueError(
                    "A design with negative entries must fix the total: add a row of 1s."
                )
            matrix = shifted
        for column in np.flatnonzero(~matrix.any(axis=0) & model.possible)[:1]:
            raise ValueError(f"Column {column} of the design is zero, so the fibers are infinite.")
        model.facets, model.sparse_design = None, csc_array(matrix)
        return model

    @cached_property
    def sparse_design(self) -> SparseMatrix:
        """The design matrix as a sparse array."""
        return build_margin_matrix(self.shape, self._require_facets())

    @property
    def design(self) -> Array:
        """The matrix that takes a flattened table to its sufficient statistics."""
        if math.prod(self.sparse_design.shape) > MAX_ENTRIES:
            raise TooLarge("The design is too large for a dense array; use .sparse_design.")
        return self.sparse_design.toarray()

    def _require_facets(self) -> Facets:
        if self.facets is None:
            raise ValueError("A model given by its design has no margins or graph.")
        return self.facets

    @property
    def margins(self) -> list[tuple[str, ...]]:
        """The maximal margins, as tuples of axis names."""
        return [
            tuple(self.labels.names[axis] for axis in facet) for facet in self._require_facets()
        ]

    @property
    def is_graphical(self) -> bool:
        """Whether the margins are the maximal cliques of a graph on all the axes."""
        facets = self.facets or ()
        return facets == hierarchy.find_maximal_cliques(
            len(self.shape), hierarchy.list_edges(facets)
        )

    @cached_property
    def junction_order(self) -> list[tuple[hierarchy.Facet, hierarchy.Facet]] | None:
        """The facets with their separators if the model is decomposable, and otherwise None."""
        if self.facets is None or len(set().union(*self.facets)) < len(self.shape):
            return None
        return hierarchy.find_junction_order(self.facets) if self.possible.all() else None

    @property
    def is_decomposable(self) -> bool:
        """Whether the model is that of a chordal graph, with no structural zeros."""
        return self.junction_order is not None

    def independences(self) -> list[hierarchy.Independence]:
        """List the conditional independences that the model implies.

        Returns
        -------
        list
            One statement, with `groups` and `given`, for each minimal separator of the graph.
        """
        if not self.possible.all():
            raise ValueError("With structural zeros, the model implies only quasi-independence.")
        return list(hierarchy.iterate_independences(self.labels.names, self._require_facets()))

    def _compute_df(self, cells: Array) -> int:
        if self.facets is not None and cells.all():
            faces = hierarchy.list_faces(self.facets)
            rank = sum(math.prod(self.shape[axis] - 1 for axis in face) for face in faces)
        elif self.junction_order:
            level_counts = [
                [len(np.unique(compute_margin_indices(self.shape, axes)[cells])) for axes in pair]
                for pair in self.junction_order
            ]
            rank = 1 + sum(margin - separator for margin, separator in level_counts)
        else:
            rank = estimation.compute_rank(self.sparse_design, cells)
        return int(cells.sum()) - rank

    @property
    def df(self) -> int:
        """The codimension of the model. A fit on the boundary has fewer degrees of freedom."""
        return self._compute_df(self.possible)

    def markov_basis(self, max_moves: int = MAX_MOVES) -> Array:
        """Compute a minimal Markov basis.

        Parameters
        ----------
        max_moves : int
            The limit on the number of moves.

        Returns
        -------
        ndarray
            The moves along the first axis, each in the shape of the table.

        Raises
        ------
        TooLarge
            If the computation needs more than `max_moves` moves.
        """
        max_moves = as_integer(max_moves, "max_moves", 1)
        if self.facets is not None and self.possible.all():
            return compute_hierarchical_basis(self.shape, self.facets, max_moves).reshape(
                -1, *self.shape
            )
        design = extract_dense_columns(self.sparse_design, np.flatnonzero(self.possible))
        support_moves = markov_basis(design, max_moves=max_moves)
        moves = np.zeros((len(support_moves), len(self.possible)), np.int64)
        moves[:, self.possible] = support_moves
        return moves.reshape(-1, *self.shape)

    @property
    def variables(self) -> list[str]:
        """The names p11, p12, … of the cells."""
        separator_text = "" if max(self.shape) < 10 else "_"
        cells = itertools.product(*(range(1, size + 1) for size in self.shape))
        return ["p" + separator_text.join(map(str, cell)) for cell in cells]

    def ideal(self) -> Ideal:
        """Compute the toric ideal of the model.

        Returns
        -------
        Ideal
            An ideal in the `variables` of the cells that are not structural zeros.
        """
        from ...algebra.polynomials.toric import build_binomial_ideal

        moves = self.markov_basis().reshape(-1, len(self.possible))[:, self.possible]
        return build_binomial_ideal(moves, list(itertools.compress(self.variables, self.possible)))

    def check(self, table: TableLike) -> Table:
        """Validate a table against the model's shape, labels and structural zeros.

        Parameters
        ----------
        table : TableLike
            The observed counts, in any form that `as_table` accepts.

        Returns
        -------
        Table
            The table with its own labels, or with the model's if it has none.
        """
        data = as_table(table)
        if data.shape != self.shape:
            raise ValueError(f"The model is for tables of shape {self.shape}, not {data.shape}.")
        if data == Table(data.counts):
            data = Table(data.counts, self.labels.names, self.labels.levels, get_input_notes(data))
        elif self.labels != Table(self.labels.counts) and data.names != self.labels.names:
            raise ValueError(f"The model has the axes {self.labels.names}, not {data.names}.")
        for axis, (levels, model_levels) in enumerate(
            zip(data.levels, self.labels.levels, strict=True)
        ):
            # The labels decide which cell is a structural zero, not their order.
            if (
                levels != model_levels
                and set(levels) == set(model_levels)
                and model_levels != tuple(range(1, len(model_levels) + 1))
            ):
                counts = data.counts.take([levels.index(level) for level in model_levels], axis)
                ordered = (*data.levels[:axis], model_levels, *data.levels[axis + 1 :])
                data = Table(counts, data.names, ordered, get_input_notes(data))
        for cell in np.argwhere(data.counts * ~self.possible.reshape(self.shape))[:1]:
            raise ValueError(f"A structural zero has a count: {data.format_cell(cell)}.")
        statistics = [] if self.facets else self.sparse_design @ data.counts.ravel().astype(float)
        if np.max(statistics, initial=0) > 2 * MAX_TOTAL:
            raise TooLarge(f"A sufficient statistic is past the limit of {2 * MAX_TOTAL:.0e}.")
        return data

    def _compute_margin_indices(self) -> list[Array]:
        return [compute_margin_indices(self.shape, facet) for facet in self._require_facets()]

    def sweeps(self, table: TableLike, count: int) -> Table:
        """Run iterative proportional fitting from a table of ones.

        Parameters
        ----------
        table : TableLike
            The observed counts, in any form that `as_table` accepts.
        count : int
            The number of sweeps through the margins, at most 10,000.

        Returns
        -------
        Table
        """
        data, count = self.check(table), as_integer(count, "count", 0, MAX_SWEEPS)
        margins, counts = self._compute_margin_indices(), data.counts.ravel()
        fitted, _ = estimation.run_proportional_fitting(margins, counts, self.possible, count)
        return data.with_values(fitted.reshape(self.shape))

    def fit(self, table: TableLike) -> LogLinearFit[LogLinearModel]:
        """Compute the maximum likelihood estimate.

        Parameters
        ----------
        table : TableLike
            The observed counts, in any form that `as_table` accepts.

        Returns
        -------
        LogLinearFit
            By Birch's theorem, the table on the model with the sufficient statistics of the data.
        """
        data, design = self.check(table), self.sparse_design
        counts = data.counts.ravel()
        cells = self.possible & estimation.find_candidate_support(design, counts)
        margins = None if self.facets is None else self._compute_margin_indices()
        fitted = estimation.compute_extended_mle(
            design, margins, counts, cells, self.is_decomposable
        )
        expected = data.with_values(fitted.reshape(self.shape))
        return LogLinearFit(self, data, expected, self._compute_df(fitted > 0))

    def __str__(self) -> str:
        if self.facets is None:
            return f"a design with {format_count(self.sparse_design.shape[0], 'row')}"
        return "".join(f"[{' '.join(margin)}]" for margin in self.margins)

    @override
    def summary(self) -> Summary:
        kind = "decomposable" if self.is_decomposable else "graphical" if self.is_graphical else ""
        rows = [("table", "×".join(map(str, self.shape))), ("degrees of freedom", str(self.df))]
        rows += [("structural zeros", str(zeros))] if (zeros := (~self.possible).sum()) else []
        return Summary(f"{f'{kind} log-linear'.strip().capitalize()} model {self}", rows)


def as_model(
    table: Table,
    margins: MarginsLike | LogLinearModel | None,
    structural_zeros: ArrayLike | None = None,
) -> LogLinearModel:
    """Return `margins` if it is a model, and otherwise the model that it defines on `table`."""
    if not isinstance(margins, LogLinearModel):
        return LogLinearModel(table, margins, structural_zeros=structural_zeros)
    if structural_zeros is not None:
        raise ValueError(
            "With a LogLinearModel as margins, pass structural_zeros to its constructor."
        )
    return margins
