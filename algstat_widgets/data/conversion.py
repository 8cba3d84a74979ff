"""The one conversion from DataFrames, Series, dicts and arrays to a `Sheet`."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .columns import Column, factorize_cells
from .provenance import get_input_notes
from .sheet import Sheet
from .table import Table
from .tabulation import TableOptions, interpret_table

type InMemoryData = pd.DataFrame | pd.Series | Mapping[Any, Any] | np.ndarray

IN_MEMORY_TYPES = (pd.DataFrame, pd.Series, Mapping, np.ndarray)
_GRAPH_HINT = "For a dict from nodes to their neighbours, use networkx.Graph(data)."


def _is_flat_mapping(data: object) -> bool:
    return isinstance(data, Mapping) and all(map(pd.api.types.is_scalar, data.values()))


def _convert_column(
    header: Hashable, data: pd.Series | pd.Index, rows: pd.Index, position: int, is_label: bool
) -> Column:
    if isinstance(data.dtype, pd.CategoricalDtype):
        codes, levels = data.array.codes.astype(np.intp), data.dtype.categories.tolist()
        if data.hasnans:
            codes, levels = np.where(codes < 0, len(levels), codes), [*levels, ""]
        return Column(header, codes, levels, rows, position, "category")
    if data.dtype.kind in "iuf" and not is_label:
        values = data.to_numpy(float, na_value=np.nan) if data.hasnans else data.to_numpy()
        return Column(header, values, None, rows, position)
    try:
        codes, levels = factorize_cells(data.to_numpy(object))
    except TypeError:
        cause = f"Column {header!r} holds lists or dicts, not single values."
        raise ValueError(f"{cause} {_GRAPH_HINT}") from None
    return Column(header, codes, levels, rows, position, "label" if is_label else None)


def convert_to_sheet(data: InMemoryData, strings_are_labels: bool = False) -> Sheet:
    """Convert a pandas object, a dict or an array, in which masked entries become missing.

    An index other than the default becomes the leading columns, as it does in a CSV file.
    """
    notes = list(get_input_notes(data))
    try:
        frame = pd.DataFrame(pd.Series(data) if _is_flat_mapping(data) else data)
    except ValueError as error:
        raise ValueError(f"The data do not form rows and columns: {error}. {_GRAPH_HINT}") from None
    if isinstance(frame.columns, pd.RangeIndex) and frame.columns.name is None:
        frame = frame.rename(columns=lambda _: "")
    if frame.empty:
        raise ValueError("The data are empty: there are no cells.")
    index, parts = frame.index, []
    if index.name is not None or not index.equals(pd.RangeIndex(len(index))):
        for level, name in enumerate(index.names):
            is_label = name is not None or index.nlevels > 1
            parts.append(("" if name is None else name, index.get_level_values(level), is_label))
    for name, series in frame.items():
        parts.append((name, series, strings_are_labels and series.dtype == "str"))
    rows = index.to_flat_index().rename("Row")
    columns = [_convert_column(h, cells, rows, i, flag) for i, (h, cells, flag) in enumerate(parts)]
    return Sheet(columns, notes=notes)


def _declare_as_labels(column: Column) -> Column:
    codes, levels = column.factors
    return replace(
        column, values=codes, levels=levels, declared_type=column.declared_type or "label"
    )


def convert_to_table(data: Any, options: TableOptions) -> Table:
    """Convert a pandas object, a dict or an array to a table."""
    layout = options.layout
    if isinstance(data, pd.DataFrame) and data.columns.nlevels > 1:
        data = data.stack(list(range(data.columns.nlevels))).dropna()
    is_short = len(data) < 10 and isinstance(getattr(data, "index", None), pd.RangeIndex)
    if is_short and isinstance(data, pd.Series) and data.dtype.kind in "iuf":
        data = data.rename_axis(data.index.name or "X1")
    sheet = convert_to_sheet(data, strings_are_labels=True)
    *labels, last = sheet.columns
    axis_name = str(getattr(getattr(data, "columns", None), "name", None) or "")
    if labels and last.is_numeric and (isinstance(data, pd.Series) or _is_flat_mapping(data)):
        is_row_index = labels[0].is_numeric and 2 * len(last.factors[1]) <= sheet.row_count > 9
        if not is_row_index:  # the index labels the counts, as after `value_counts`
            labels = list(map(_declare_as_labels, labels))
            sheet.columns, layout = [*labels, replace(last, header="count")], layout or "long"
    elif axis_name and all(data.dtypes.map(pd.api.types.is_numeric_dtype)):  # as from `crosstab`
        layout = layout or ("grid" if len(labels) >= data.shape[1] else "counts")
    elif is_short and all(column.header == "" and column.is_numeric for column in sheet.columns):
        layout = layout or ("counts" if len(sheet.columns) == data.shape[-1] else None)
    return interpret_table(sheet, options._replace(layout=layout), axis_name)
