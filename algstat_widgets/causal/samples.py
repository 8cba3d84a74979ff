"""Validated columns of data, and covariance matrices, as inputs of the searches."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..core.errors import TooLarge
from ..core.formatting import format_count, format_list
from ..core.types import Array
from ..core.validation import as_finite, as_integer
from .graph import Graph, Node

if TYPE_CHECKING:
    from pandas import DataFrame, Series

type FrameLike = DataFrame | Mapping[Node, ArrayLike] | ArrayLike | Columns
"""A DataFrame, a dict of columns, or an array with cases as rows."""

MIN_RESIDUAL_VARIANCE = 1e-11  # as a fraction of a column's variance
MIN_ROWS = 4
MAX_LEVELS = 50
MAX_COLUMNS = 25_000
MAX_MAGNITUDE = 1e100  # sums of squares and ratios of units stay within floating point
_EXACT_SAMPLE_SIZE = 10**12  # correlations above 10⁻⁵ count, and rounding errors do not


class Columns(NamedTuple):
    """Column names, and an array of values with one row for each column."""

    nodes: tuple[Node, ...]
    values: Array  # one row for each node


def _reject_columns(nodes: Iterable[Node], problem: str, remedy: str) -> None:
    if names := [repr(node) for node in nodes]:
        raise ValueError(
            f"{problem} in column{'s' * (len(names) > 1)} {format_list(names)}. {remedy}"
        )


def _as_unique_nodes(nodes: Iterable[Node]) -> tuple[Node, ...]:
    counts = Counter(nodes)
    _reject_columns(
        (node for node in counts if counts[node] > 1), "A name is repeated", "Rename one."
    )
    return tuple(counts)


def convert_to_frame(data: Any) -> DataFrame:
    """Return a DataFrame with unique column names, in which masked entries are missing."""
    import pandas as pd

    if isinstance(data, Columns):
        data = dict(zip(*data, strict=True))
    elif isinstance(data, np.ma.MaskedArray) and data.dtype.names:
        data = {name: data[name] for name in data.dtype.names}
    elif isinstance(data, list | tuple) and any(map(np.ma.isMaskedArray, data)):
        data = [row.tolist() if np.ma.isMaskedArray(row) else row for row in data]
    if isinstance(data, Graph):
        raise ValueError("Expected data, not a graph. To ask the graph itself, pass Oracle(graph).")
    is_tabular = isinstance(data, np.ndarray | list | tuple | Mapping) or hasattr(data, "columns")
    try:
        if not is_tabular or (
            isinstance(data, np.ndarray) and data.ndim != 2 and not data.dtype.names
        ):
            raise ValueError(f"got {type(data).__name__}")
        is_foreign_frame = hasattr(data, "columns") and not isinstance(data, pd.DataFrame)
        frame = pd.DataFrame(
            {name: data[name] for name in data.columns} if is_foreign_frame else data
        )
    except (ValueError, TypeError) as error:
        raise ValueError(
            f"Data must be a table with cases as rows and variables as columns: {error}."
        ) from None
    _as_unique_nodes(frame.columns.tolist())
    return frame


def check_frame(frame: DataFrame) -> None:
    """Raise unless `frame` has a supported shape and no missing values."""
    if len(frame) < MIN_ROWS or not frame.shape[1]:
        shape_text = (
            f"{format_count(len(frame), 'row')} and {format_count(frame.shape[1], 'column')}"
        )
        raise ValueError(f"Data need at least {MIN_ROWS} rows and a column, but have {shape_text}.")
    if frame.shape[1] > MAX_COLUMNS:
        raise TooLarge(
            f"Every pair of columns is compared, so the limit is {MAX_COLUMNS:,} columns, not "
            f"{frame.shape[1]:,}. Are the cases the rows?"
        )
    is_missing = frame.isna().to_numpy()
    if is_missing.any():
        first_row = frame.index[is_missing.any(axis=1)][0]
        remedy = f"The first is in row {first_row}. Drop those rows, or fill them in."
        _reject_columns(
            frame.columns[is_missing.any(axis=0)].tolist(), "Values are missing", remedy
        )


def as_frame(data: FrameLike) -> DataFrame:
    """Return a DataFrame with a supported shape and no missing values."""
    check_frame(frame := convert_to_frame(data))
    return frame


def _is_real(column: Series) -> bool:
    if column.dtype.kind == "c":
        return False
    try:
        column.astype(float)
    except ValueError, TypeError:
        return False
    return True


def reject_constant_columns(nodes: Sequence[Node], is_constant: Array) -> None:
    """Raise a ValueError that names the `nodes` flagged in `is_constant`, if there are any."""
    _reject_columns(compress(nodes, is_constant), "Values are constant", "Leave them out.")


def _reject_extreme_magnitudes(nodes: Sequence[Node], magnitudes: Array) -> None:
    is_extreme = (magnitudes > MAX_MAGNITUDE) | (magnitudes > 0) & (magnitudes < 1 / MAX_MAGNITUDE)
    problem = f"Values are above {MAX_MAGNITUDE:.0e}, or all below {1 / MAX_MAGNITUDE:.0e},"
    _reject_columns(compress(nodes, is_extreme), problem, "Change the units.")


def as_columns(data: FrameLike) -> Columns:
    """Convert `data` to finite, nonconstant numeric columns."""
    return extract_numbers(as_frame(data))


def extract_numbers(frame: DataFrame) -> Columns:
    """Return the columns of a checked `frame` as finite numbers that vary."""
    nodes = tuple(frame.columns.tolist())
    _reject_columns(
        (node for node, dtype in zip(nodes, frame.dtypes, strict=True) if dtype.kind in "mM"),
        "There are dates or durations",
        "Convert them to numbers, such as days, or leave them out.",
    )
    non_numeric_indices = (
        index for index, dtype in enumerate(frame.dtypes) if dtype.kind not in "fiub"
    )
    _reject_columns(
        (nodes[index] for index in non_numeric_indices if not _is_real(frame.iloc[:, index])),
        "There is text, or other values that are not real numbers,",
        "Leave it out. The default test and score also take text, as categories.",
    )
    values = np.ascontiguousarray(frame.to_numpy(float).T)
    low, high = values.min(axis=1), values.max(axis=1)
    is_infinite = ~(np.isfinite(low) & np.isfinite(high))
    _reject_columns(compress(nodes, is_infinite), "Values are infinite", "Drop those rows.")
    magnitudes = np.maximum(high, -low)
    _reject_extreme_magnitudes(nodes, magnitudes)
    reject_constant_columns(nodes, high - low <= 1e-15 * magnitudes)
    return Columns(nodes, values)


def as_categories(data: FrameLike) -> Columns:
    """Encode the levels of each column as 0, 1, … in order of appearance."""
    frame = as_frame(data)
    nodes = tuple(frame.columns.tolist())
    codes = np.array(
        [column.factorize()[0].clip(max=MAX_LEVELS).astype(np.uint8) for _, column in frame.items()]
    )
    reject_constant_columns(nodes, codes.max(axis=1) == 0)
    _reject_columns(
        compress(nodes, codes.max(axis=1) == MAX_LEVELS),
        f"There are more than {MAX_LEVELS} different values",
        "Group them into categories, or treat the data as continuous.",
    )
    node_by_codes: dict[bytes, Node] = {}
    for node, column in zip(nodes, codes, strict=True):
        if (duplicate := node_by_codes.setdefault(column.tobytes(), node)) != node:
            raise ValueError(f"Columns {duplicate!r} and {node!r} are duplicates. Leave one out.")
    return Columns(nodes, codes)


def standardize_rows(values: Array) -> tuple[Array, Array]:
    """Return the rows scaled to mean 0 and variance 1, and their original standard deviations."""
    centred = values - values.mean(axis=1, keepdims=True)
    deviations = np.sqrt(np.einsum("ij,ij->i", centred, centred) / values.shape[1])
    centred /= deviations[:, None]
    return centred, deviations


def compute_normal_scores(column: Array) -> Array:
    """Return Φ⁻¹(midrank / (n + 1)) for each value."""
    from scipy.special import ndtri

    _, codes, counts = np.unique(column, return_inverse=True, return_counts=True)
    return ndtri((counts.cumsum() - (counts - 1) / 2) / (len(column) + 1))[codes]


def _compute_min_pivot(correlation: Array) -> float:
    """Return the smallest residual variance given the preceding variables, or 0 if singular."""
    try:
        return np.diag(np.linalg.cholesky(correlation)).min() ** 2
    except np.linalg.LinAlgError:
        return 0


class Covariance:
    """A covariance matrix, which a Gaussian test or score accepts in place of data.

    Parameters
    ----------
    matrix : array_like or DataFrame
        A symmetric matrix: positive definite, or semidefinite if `n` is small.
    nodes : iterable, optional
        The variable names. By default, the columns of a DataFrame, or 0, 1, ….
    n : int, optional
        The sample size. If omitted, the matrix is treated as exact.

    Attributes
    ----------
    nodes : tuple
        The variable names.
    n : int
        The sample size, or 10¹² for an exact matrix.
    deviations : ndarray
        The standard deviation of each variable.
    correlation : ndarray
        The correlation matrix.
    """

    def __init__(
        self, matrix: ArrayLike, nodes: Iterable[Node] | None = None, n: int | None = None
    ) -> None:
        sigma = as_finite(matrix, "Covariances")
        if sigma.ndim != 2 or sigma.shape != sigma.T.shape or not sigma.size:
            raise ValueError(f"A covariance matrix must be square, not of shape {sigma.shape}.")
        names = getattr(matrix, "columns", range(len(sigma))) if nodes is None else nodes
        self.nodes = _as_unique_nodes(names)
        if len(self.nodes) != len(sigma):
            raise ValueError(
                f"nodes must name each row of matrix: expected {len(sigma)}, got {len(self.nodes)}."
            )
        _reject_columns(
            compress(self.nodes, np.diag(sigma) < 0),
            "The variance is negative",
            "Variances must be positive.",
        )
        reject_constant_columns(self.nodes, np.diag(sigma) == 0)
        _reject_extreme_magnitudes(self.nodes, np.sqrt(np.diag(sigma)))
        self.n = (
            _EXACT_SAMPLE_SIZE if n is None else as_integer(n, "n", MIN_ROWS, _EXACT_SAMPLE_SIZE)
        )
        self.deviations = np.sqrt(np.diag(sigma))
        scale = np.outer(self.deviations, self.deviations)
        self.correlation = np.ascontiguousarray(sigma.clip(-2 * scale, 2 * scale) / scale)
        if not np.allclose(self.correlation, self.correlation.T):
            raise ValueError("A covariance matrix must be symmetric.")
        self._check_collinearity()
        if self.is_wide and not _compute_min_pivot(self.correlation + 1e-6 * np.eye(len(sigma))):
            raise ValueError("The covariance matrix is not positive semidefinite.")

    @classmethod
    def from_data(cls, data: FrameLike | Covariance) -> Covariance:
        """Compute the sample covariance, with divisor n.

        Parameters
        ----------
        data : DataFrame, dict, array_like or Covariance
            The observations, with cases as rows. A `Covariance` is returned unchanged.

        Returns
        -------
        Covariance

        Raises
        ------
        ValueError
            If columns are constant, collinear or not numeric.
        """
        if isinstance(data, Covariance):
            return data
        covariance = cls.from_columns(data if isinstance(data, Columns) else as_columns(data))
        covariance._check_collinearity()
        return covariance

    @classmethod
    def from_columns(cls, columns: Columns) -> Covariance:
        """Compute the sample covariance, without a check for collinearity.

        Parameters
        ----------
        columns : Columns
            Validated numeric columns.

        Returns
        -------
        Covariance
        """
        nodes, values = columns
        covariance = cls.__new__(cls)
        scaled, covariance.deviations = standardize_rows(values)
        covariance.nodes, covariance.n = nodes, values.shape[1]
        covariance.correlation = scaled @ scaled.T
        covariance.correlation /= covariance.n
        return covariance

    @property
    def matrix(self) -> Array:
        """The covariance matrix, in the original units."""
        return self.correlation * self.deviations * self.deviations[:, None]

    @property
    def is_wide(self) -> bool:
        """Whether there are too few cases to regress one variable on all others."""
        return self.n <= len(self.nodes) + 1

    def require_enough_rows(
        self, method: str, alternative: str = "Use pc, or fewer columns."
    ) -> None:
        """Raise a ValueError unless there are at least two more cases than variables.

        Parameters
        ----------
        method : str
            The name of the calling method, for the message.
        alternative : str
            The advice that ends the message.
        """
        if self.is_wide:
            raise ValueError(
                f"{method} needs at least two more rows than columns, but there are {self.n:,} "
                f"rows and {len(self.nodes):,} columns. {alternative}"
            )

    def _check_collinearity(self) -> None:
        """Raise if columns are collinear or, for wide data (always collinear), duplicates."""
        if self.is_wide:
            for index, row in enumerate(self.correlation[1:], 1):
                duplicate = int(np.abs(row[:index]).argmax())
                if row[duplicate] ** 2 > 1 - MIN_RESIDUAL_VARIANCE:
                    raise self.build_collinearity_error([duplicate, index])
            return
        if _compute_min_pivot(self.correlation) <= MIN_RESIDUAL_VARIANCE:
            raise self.build_collinearity_error(range(len(self.nodes)))

    def build_collinearity_error(self, column_indices: Iterable[int]) -> ValueError:
        """Build the error that names a linear relation among some columns.

        Parameters
        ----------
        column_indices : iterable of int
            Columns whose correlation matrix is singular or indefinite.

        Returns
        -------
        ValueError
        """
        indices = list(column_indices)
        block = self.correlation[np.ix_(indices, indices)]
        schur_complement, last = block.copy(), 0
        while last < len(indices) - 1 and schur_complement[0, 0] > MIN_RESIDUAL_VARIANCE:
            schur_complement = schur_complement[1:, 1:] - np.outer(
                schur_complement[1:, 0], schur_complement[0, 1:] / schur_complement[0, 0]
            )
            last += 1
        coefficients = np.abs(np.linalg.solve(block[:last, :last], block[:last, last]))
        names = [repr(self.nodes[indices[k]]) for k in (*np.flatnonzero(coefficients > 1e-5), last)]
        if schur_complement[0, 0] < -1e-6:
            return ValueError(f"The covariance of {format_list(names)} is not positive definite.")
        problem = "duplicates, up to their units" if len(names) == 2 else "collinear"
        return ValueError(f"Columns {format_list(names)} are {problem}. Leave one out.")

    def __repr__(self) -> str:
        cases = "exact" if self.n == _EXACT_SAMPLE_SIZE else format_count(self.n, "case")
        return f"Covariance of {format_list(self.nodes)} ({cases})"
