"""Conversion of users' data to the typed cases that every search reads."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from ..core.formatting import format_count, format_list
from ..core.types import Array
from ..data.provenance import format_input_notes
from ..data.table import Table
from .column_types import (
    ColumnType,
    TypeOverrides,
    format_column_types,
    infer_column_types,
    is_measurement,
    parse_type_overrides,
)
from .frequencies import Weights, check_no_count_column, convert_table, split_weights
from .graph import Graph, Node
from .numeric_codes import (
    check_no_missing_codes,
    find_integer_columns,
    find_nominal_columns,
    is_row_number,
)
from .samples import (
    MAX_LEVELS,
    MIN_ROWS,
    Columns,
    FrameLike,
    check_frame,
    convert_to_frame,
    extract_numbers,
    reject_constant_columns,
)

if TYPE_CHECKING:
    from pandas import DataFrame, Series

type DataLike = FrameLike | Table | Cases
"""Observations in any form that `as_cases` accepts."""

type Encoding = Literal["auto", "numbers", "categories"]
"""How columns are read: by their dtype, or all alike because the user named a test or score."""

_MIN_TREND_LEVELS = 4


@dataclass(frozen=True, eq=False, repr=False)
class Cases:
    """Validated data with a type for each column, as `as_cases` returns them.

    Attributes
    ----------
    nodes : tuple
        The column names.
    values : ndarray of shape (len(nodes), size)
        Numbers, or indices into `levels` for the columns that have them.
    column_types : dict
        "continuous", "categorical", "ordinal", "count" or "censored" for each node.
    levels : dict
        The labels of each column that was coded as 0, 1, ….
    notes : tuple of str
        What a file reader dropped, and how the rows were weighted.
    """

    nodes: tuple[Node, ...]
    values: Array
    column_types: dict[Node, ColumnType]
    levels: dict[Node, tuple[object, ...]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        """The number of cases."""
        return self.values.shape[1]

    @property
    def columns(self) -> Columns:
        """The names and the values, without the types."""
        return Columns(self.nodes, self.values)

    @property
    def is_continuous(self) -> bool:
        """Whether every column is continuous."""
        return set(self.column_types.values()) == {"continuous"}

    @property
    def is_categorical(self) -> bool:
        """Whether every column is categorical, or ordinal with too few levels to show a trend."""
        return all(
            column_type == "categorical"
            or (column_type == "ordinal" and len(np.unique(column)) < _MIN_TREND_LEVELS)
            for column_type, column in zip(self.column_types.values(), self.values, strict=True)
        )

    def take(self, rows: Array | slice) -> Cases:
        """Select cases, keeping the column types.

        Parameters
        ----------
        rows : ndarray or slice
            The indices of the cases.

        Returns
        -------
        Cases

        Raises
        ------
        ValueError
            If fewer than 4 cases remain, or a column becomes constant.
        """
        values = np.ascontiguousarray(self.values[:, rows])
        if values.shape[1] < MIN_ROWS:
            raise ValueError(f"Data need at least {MIN_ROWS} rows, but have {values.shape[1]}.")
        reject_constant_columns(self.nodes, np.ptp(values, axis=1) == 0)
        return replace(self, values=values)

    def to_pandas(self) -> DataFrame:
        """Convert to a DataFrame with the original labels.

        Returns
        -------
        DataFrame
            One row for each case.
        """
        import pandas as pd

        frame = pd.DataFrame(dict(zip(self.nodes, self.values, strict=True)))
        for node, levels in self.levels.items():
            is_ordered = self.column_types[node] == "ordinal"
            labels = pd.Index(levels, tupleize_cols=False)
            frame[node] = pd.Categorical.from_codes(frame[node].astype(int), labels, is_ordered)
        return frame

    def __repr__(self) -> str:
        return f"{format_count(self.size, 'case')} ({format_column_types(self.column_types)})"


def _infer_label_type(column: Series) -> ColumnType | None:
    """Return the type of a column of labels, or None if it holds numbers or unusable values."""
    import pandas as pd

    if isinstance(column.dtype, pd.CategoricalDtype):
        return "ordinal" if column.dtype.ordered and column.nunique() > 2 else "categorical"
    if column.dtype.kind == "b":
        return "categorical"
    if column.dtype.kind not in "OSU":
        return None
    content = pd.api.types.infer_dtype(column)
    if content in ("integer", "floating", "mixed-integer-float", "decimal", "complex"):
        return None
    try:  # Strings of digits are labels, but decimal fractions are measurements.
        return None if (column.astype(float) % 1).any() else "categorical"
    except ValueError, TypeError:
        return "categorical"


def _encode_labels(
    node: Node, column: Series, is_declared: bool
) -> tuple[Array, tuple[object, ...]]:
    """Return the code of each case, and the sorted labels that occur."""
    try:
        codes, labels = column.factorize(sort=True)
    except TypeError:
        raise ValueError(f"Column {node!r} must hold numbers or labels of one kind.") from None
    max_levels = MAX_LEVELS if is_declared else min(MAX_LEVELS, max(len(column) // 2, 2))
    if len(labels) > max_levels:
        raise ValueError(
            f"There are more than {max_levels} different values in column {node!r}, such as "
            f"{str(labels[-1])[:30]!r}. Leave it out, group them into categories or, if all are "
            f"numbers, pass types={{{node!r}: 'continuous'}}."
        )
    return codes, tuple(labels.tolist())


def _encode_nominal_numbers(node: Node, column: Series) -> tuple[Array, tuple[object, ...]]:
    if (level_count := column.nunique()) > MAX_LEVELS:
        raise ValueError(
            f"Column {node!r} looks like {level_count:,} category codes, since another column "
            f"depends on it but not on its order. The limit is {MAX_LEVELS} levels. Group them, "
            f"leave it out or, if it is a quantity, pass types={{{node!r}: 'continuous'}}."
        )
    return _encode_labels(node, column, True)


def build_cases(
    frame: DataFrame,
    types: TypeOverrides = None,
    encoding: Encoding = "auto",
    notes: Sequence[str] = (),
) -> Cases:
    """Encode and type the columns of `frame`, which has one row for each case."""
    check_frame(frame)
    nodes = tuple(frame.columns.tolist())
    declared = parse_type_overrides(types, nodes)
    if encoding == "categories":
        declared = {**dict.fromkeys(nodes, "categorical"), **declared}
    known_types, levels, codes = dict(declared), {}, {}
    for node, dtype in zip(nodes, frame.dtypes, strict=True):
        if encoding == "numbers" or (dtype.kind in "fiu" and node not in declared):
            continue
        label_type = _infer_label_type(frame[node])
        column_type = declared.get(node, label_type)
        if column_type == "categorical" or column_type == label_type == "ordinal":
            codes[node], levels[node] = _encode_labels(node, frame[node], node in declared)
            known_types[node] = column_type
    if codes:
        frame = frame.copy(deep=False)
        for node, column_codes in codes.items():
            frame[node] = column_codes
    values = extract_numbers(frame).values
    if len(known_types) < len(nodes):
        known_types = dict(zip(nodes, infer_column_types(values), strict=True)) | known_types
        skipped = declared.keys() | levels.keys()
        check_no_missing_codes(nodes, values, skipped)
        integer_indices = [
            index for index in find_integer_columns(values) if nodes[index] not in skipped
        ]
        if row_number_nodes := [
            nodes[index] for index in integer_indices if is_row_number(values[index])
        ]:
            notes = [
                *notes,
                f"Row numbers are treated as a variable: {format_list(row_number_nodes)}.",
            ]
        if encoding == "auto" and integer_indices:
            for index in find_nominal_columns(nodes, values, integer_indices):
                node, values = nodes[index], values.copy()  # it may be a view of the user's data
                values[index], levels[node] = _encode_nominal_numbers(node, frame[node])
                known_types[node] = "categorical"
    for node, column_type in declared.items():
        if column_type == "count" and (minimum := values[nodes.index(node)].min()) < 0:
            raise ValueError(f"Column {node!r} has type 'count', but holds {minimum:g}.")
    return Cases(nodes, values, {node: known_types[node] for node in nodes}, levels, tuple(notes))


def describe_weights(case_count: int, row_count: int) -> str:
    """Return the note that results show for weighted rows."""
    return f"{format_count(case_count, 'case')} in {format_count(row_count, 'weighted row')}."


def resolve_weights(
    frame: DataFrame, types: TypeOverrides, weights: Weights
) -> tuple[DataFrame, Array | None]:
    """Return the variables, and the row index of each case or None if each row is one case."""
    if weights is None:
        first_row = frame.iloc[:1].to_numpy()
        if first_row.dtype.kind != "f" or (first_row == first_row.round()).any():
            check_no_count_column(frame, types if isinstance(types, dict) else ())
    return (frame, None) if weights is None or weights is False else split_weights(frame, weights)


def read_cases(
    data: object,
    types: TypeOverrides,
    weights: Weights,
    encoding: Encoding,
    selections: Sequence[Node | Iterable[Node]] = (),
) -> Cases:
    """Return `as_cases(data)` under `encoding`, on the nodes in `selections` if there are any."""
    if isinstance(data, Cases):
        is_unchanged = types is None and weights is None and not selections
        if is_unchanged and (encoding != "numbers" or not data.levels):
            return data
        notes, frame = list(data.notes), data.to_pandas()
        if not isinstance(types, str):
            types = {**data.column_types, **parse_type_overrides(types, data.nodes)}
        weights = False if weights is None else weights
    elif isinstance(data, Table):
        notes, (frame, weights) = list(format_input_notes(data)), convert_table(data, weights)
    else:
        notes, frame = list(format_input_notes(data)), convert_to_frame(data)
    frame, rows = resolve_weights(frame, types, weights)
    if selections:
        names = Graph(nodes=frame.columns.tolist())
        selected = sorted(set().union(*map(names.resolve_nodes, selections)), key=names.index)
        declared = parse_type_overrides(types, names.nodes)
        types = {node: declared[node] for node in selected if node in declared}
        frame = frame[selected]
    if rows is not None:
        notes.append(describe_weights(len(rows), len(frame)))
        frame = frame.take(rows)
    return build_cases(frame, types, encoding, notes)


def as_cases(data: DataLike, *, types: TypeOverrides = None, weights: Weights = None) -> Cases:
    """Validate data and assign a type to each column, as every search does.

    A masked entry counts as a missing value.

    Parameters
    ----------
    data : DataFrame, dict, array_like, Table or Cases
        The observations, with cases as rows and variables as columns.
    types : str or dict, optional
        The type of every column, or of some columns by name: "continuous", "categorical",
        "ordinal", "count" or "censored". Other columns are typed by their dtype and values.
    weights : column name, array_like or False, optional
        The number of cases in each row. False declares that no column holds such counts.

    Returns
    -------
    Cases
        Every search accepts it in place of `data`.

    Raises
    ------
    AmbiguousInputError
        If `weights` is None and a column may hold the number of cases in each row.

    Examples
    --------
    >>> as_cases({"dose": [0.5, 1.2, 2.4, 3.1], "sex": ["f", "m", "f", "m"]})
    4 cases (continuous: dose; categorical: sex)
    """
    return read_cases(data, types, weights, "auto")


def check_no_case_options(data: object, types: TypeOverrides, weights: Weights) -> None:
    """Raise if `types` or `weights` accompany an input that has no rows."""
    if types is not None or weights is not None:
        raise ValueError(f"types and weights apply to rows of data, not to {type(data).__name__}.")


def find_discrete_columns(cases: Cases) -> dict[Node, ColumnType]:
    """Return the types of the columns that are neither continuous nor rounded measurements."""
    return {
        node: column_type
        for (node, column_type), column in zip(
            cases.column_types.items(), cases.values, strict=True
        )
        if not is_measurement(column, column_type)
    }


def require_continuous(cases: Cases, method: str) -> Cases:
    """Return `cases` if every column is continuous, or a measurement rounded to whole numbers."""
    if rejected := find_discrete_columns(cases):
        raise ValueError(
            f"{method} needs continuous columns, because discrete or tied values cannot have "
            f"additive noise ({format_column_types(rejected)}). Use pc or ges, which take such "
            'columns, or pass types="continuous" if they are rounded measurements.'
        )
    return replace(cases, column_types=dict.fromkeys(cases.nodes, "continuous"))


def describe_gaussian_mismatch(cases: Cases, name: str) -> tuple[str, ...]:
    """Return a note if the Gaussian test or score `name` was chosen for other column types."""
    others = [
        node for node, column_type in cases.column_types.items() if column_type != "continuous"
    ]
    note = f"{name} treats {format_list(others)} as continuous, which can add false edges."
    return (f"{note} The default suits the column types.",) if others else ()
