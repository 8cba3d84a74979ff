"""Conversion of user input to a table of counts."""

from collections.abc import Mapping
from os import PathLike

from ..core.validation import as_counts
from ..data.provenance import AmbiguousInputError, get_input_notes
from ..data.table import Axis, Table, TableLike

__all__ = ["Axis", "Table", "as_table"]


def as_table(data: TableLike) -> Table:
    """Validate a table of counts.

    Parameters
    ----------
    data : TableLike
        Nested lists, an array, a `Table`, a pandas object, a dict or a path. Labelled data are
        interpreted as by `aw.io.read_table`, which also takes options.

    Returns
    -------
    Table

    Raises
    ------
    ValueError
        If a count is negative, fractional or missing, or the layout is ambiguous.
    """
    if isinstance(data, str | PathLike | Mapping) or hasattr(data, "iloc"):
        from ..io import read_table

        try:
            return read_table(data)
        except AmbiguousInputError as error:
            error.usage = ", and pass aw.io.read_table(data, option) in place of the data"
            raise
    if isinstance(data, Table):
        counts = as_counts(data.counts, format_location=data.format_cell)
        return Table(counts, data.names, data.levels, get_input_notes(data))
    counts = as_counts(data)
    if counts.ndim == 0:
        raise ValueError("A table must have at least one axis, got a single number.")
    return Table(counts)
