"""A contingency table with its labels."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from os import PathLike
from typing import IO, TYPE_CHECKING, Any, override

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..core.formatting import format_number, format_overflow_note, format_unknown_name_error
from ..core.report import Report, Summary
from ..core.types import Array
from ..core.validation import make_read_only, require_unmasked
from .provenance import Provenance, format_input_notes

if TYPE_CHECKING:
    import pandas as pd

type Axis = int | str
type TableLike = (
    Table | ArrayLike | pd.DataFrame | pd.Series | Mapping[Any, Any] | PathLike[str] | IO[Any]
)

_MAX_DISPLAYED_ROWS = 40


class Table(Report):
    """A contingency table with named axes and labelled levels.

    Parameters
    ----------
    counts : array_like
        The entries, with an axis for each variable.
    names : sequence of str, optional
        The name of each axis, by default X1, X2, …
    levels : sequence of sequences, optional
        The labels along each axis, by default 1, 2, …
    notes : sequence of str, optional
        What was dropped or merged on input, for `provenance`.

    Attributes
    ----------
    counts : ndarray
        A read-only copy of the entries.
    names : tuple of str
        The name of each axis.
    levels : tuple of tuples
        The labels along each axis.

    Examples
    --------
    >>> table = Table([[3, 1], [2, 5]], ["Smokes", "Coughs"], [["yes", "no"], ["yes", "no"]])
    >>> table.margin("Coughs").counts
    array([5, 6])
    """

    def __init__(
        self,
        counts: ArrayLike,
        names: Sequence[str] | None = None,
        levels: Sequence[Sequence[Hashable]] | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        require_unmasked(counts, "Counts")
        self.counts: Array = make_read_only(np.array(counts))
        self._notes = tuple(notes)
        shape = self.counts.shape
        self.names = tuple(names or (f"X{axis + 1}" for axis in range(len(shape))))
        self.levels = tuple(map(tuple, levels or (range(1, size + 1) for size in shape)))
        if len(self.names) != len(shape) or tuple(map(len, self.levels)) != shape:
            raise ValueError(
                f"names and levels do not match the counts: expected shape {shape}, got "
                f"{len(self.names)} names and levels of shape {tuple(map(len, self.levels))}."
            )
        axes = zip(self.names, self.levels, strict=True)
        for scope, labels in [("the axes", self.names), *axes]:
            if duplicates := [label for label, count in Counter(labels).items() if count > 1]:
                raise ValueError(f"The label {duplicates[0]!r} appears twice among {scope}.")

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of levels on each axis."""
        return self.counts.shape

    @property
    def provenance(self) -> Provenance:
        """The shape, the total, and what was dropped or merged on input."""
        shape = " × ".join(map(str, self.shape)) + " levels" * (len(self.shape) == 1)
        return Provenance(f"{shape}, {format_number(self.counts.sum(), 3)} cases", self._notes)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self.counts, dtype=dtype)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Table)
            and (self.names, self.levels) == (other.names, other.levels)
            and np.array_equal(self.counts, other.counts)
        )

    def get_axis_index(self, key: Axis) -> int:
        """Return the index of an axis.

        Parameters
        ----------
        key : str or int
            The name or the index of the axis.

        Returns
        -------
        int
            The index into `names`.
        """
        if key in self.names:
            return self.names.index(key)
        if isinstance(key, int | np.integer) and 0 <= key < len(self.names):
            return int(key)
        raise ValueError(format_unknown_name_error("axis", key, self.names))

    def margin(self, *keep: Axis) -> Table:
        """Compute a marginal table.

        Parameters
        ----------
        *keep : str or int
            The axes to keep, by name or index. All others are summed over.

        Returns
        -------
        Table
            The margin, with its axes in the order of `keep`.
        """
        axes = [self.get_axis_index(key) for key in keep]
        counts = np.einsum(self.counts, list(range(self.counts.ndim)), axes)
        names, levels = [self.names[a] for a in axes], [self.levels[a] for a in axes]
        return Table(counts, names, levels, self._notes)

    def with_values(self, values: ArrayLike) -> Table:
        """Return a table with the same labels and other entries.

        Parameters
        ----------
        values : array_like
            The new entries, of the same shape.

        Returns
        -------
        Table
            The labelled values.
        """
        return Table(values, self.names, self.levels)

    def format_cell(self, index: Sequence[int]) -> str:
        """Describe a cell by its labels, for messages.

        Parameters
        ----------
        index : sequence of int
            The index of the cell on each axis.

        Returns
        -------
        str
            A phrase such as "the cell (Smokes = yes, Coughs = no)".
        """
        parts = zip(self.names, self.levels, index, strict=True)
        return f"the cell ({', '.join(f'{name} = {levels[i]}' for name, levels, i in parts)})"

    def to_pandas(self) -> pd.DataFrame | pd.Series:
        """Convert the table to a pandas object.

        Returns
        -------
        DataFrame or Series
            A DataFrame for a two-way table, otherwise a Series with an index level for each axis.
        """
        import pandas as pd

        if len(self.shape) != 2:
            index = pd.MultiIndex.from_product(self.levels, names=self.names)
            return pd.Series(self.counts.ravel(), index, name="count")
        rows, columns = (pd.Index(self.levels[a], name=self.names[a]) for a in (0, 1))
        return pd.DataFrame(self.counts, rows, columns)

    def code(self, longest: int) -> str | None:
        """Return a Python expression that recreates the table.

        Parameters
        ----------
        longest : int
            The maximum number of cells to write out.

        Returns
        -------
        str or None
            The expression, or None if there are more.
        """
        if self.counts.size > longest:
            return None
        if self == Table(self.counts):
            return repr(self.counts.tolist())
        levels = [
            [level if isinstance(level, int) else str(level) for level in axis]
            for axis in self.levels
        ]
        return f"aw.tables.Table({self.counts.tolist()}, {list(self.names)}, {levels})"

    @override
    def summary(self) -> Summary:
        *outer, last = self.levels
        lines = zip(itertools.product(*outer), self.counts.reshape(-1, len(last)), strict=True)
        rows = [
            [*map(str, labels), *(format_number(value) for value in values.tolist())]
            for labels, values in itertools.islice(lines, _MAX_DISPLAYED_ROWS)
        ]
        return Summary(
            f"{' × '.join(self.names)}, total {format_number(self.counts.sum())}",
            rows,
            header=[*self.names[:-1], *map(str, last)],
            notes=[
                *format_overflow_note(self.counts.size // len(last), len(rows)),
                *format_input_notes(self),
            ],
        )
