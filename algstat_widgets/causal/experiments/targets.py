"""Which nodes each experiment intervenes on, and which cases come from which experiment."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...core.formatting import format_list, format_unknown_name_error
from ...core.types import Array
from ...data.provenance import format_input_notes
from ...data.table import Table
from ..bitsets import NodeMask, to_indices, to_mask
from ..cases import (
    Cases,
    Encoding,
    build_cases,
    check_no_case_options,
    describe_weights,
    resolve_weights,
)
from ..column_types import TypeOverrides, infer_column_type
from ..frequencies import Weights, convert_table
from ..graph import Node
from ..learning.independence import Oracle
from ..messages import format_unknown_node_error
from ..samples import MIN_ROWS, Covariance, check_frame, convert_to_frame

if TYPE_CHECKING:
    from pandas import DataFrame

type ExperimentsLike = Node | Iterable[Node | Iterable[Node] | None]
"""The targets of each experiment: a node, several nodes, or None for no intervention."""

type RowTargets = str | ArrayLike | ExperimentsLike
"""A column name, the targets of each row, or Boolean flags in the shape of the data."""


def _is_blank(entry: object) -> bool:
    if isinstance(entry, float):
        return math.isnan(entry)
    return (
        entry is None or type(entry).__name__ == "NAType" or (isinstance(entry, str) and not entry)
    )


def parse_target_mask(entry: object, nodes: Sequence[Node]) -> NodeMask:
    """Convert one node, several nodes, or a blank (no intervention) to a bit mask."""
    if _is_blank(entry):
        return 0
    names = [entry]
    is_tuple_node = isinstance(entry, tuple) and entry in nodes
    if isinstance(entry, Iterable) and not isinstance(entry, str) and not is_tuple_node:
        names = list(entry)
    for name in names:
        # True would pass for a column called 1.
        if isinstance(name, bool | np.bool_ | np.ndarray) or name not in nodes:
            raise ValueError(
                f"{format_unknown_node_error('intervention target', name, nodes)} A target must "
                "be one of the variables. Give several as a tuple, and None for no intervention."
            )
    return to_mask({nodes.index(name) for name in names})


def as_family(experiments: ExperimentsLike, nodes: Sequence[Node]) -> list[NodeMask]:
    """Return the target mask of each experiment."""
    if isinstance(experiments, str) or not isinstance(experiments, Iterable):
        experiments = [experiments]
    return [parse_target_mask(entry, nodes) for entry in experiments]


def build_experiment_masks(family: Sequence[int], node_count: int) -> list[int]:
    """Return, for each node, the bit mask of the experiments that target it."""
    targeted = [0] * node_count
    for experiment, targets in enumerate(family):
        for node in to_indices(targets):
            targeted[node] |= 1 << experiment
    return targeted


def describe_experiment(targets: NodeMask, nodes: Sequence[Node]) -> str:
    """Return a phrase that names the experiment on `targets`."""
    names = format_list(nodes[node] for node in to_indices(targets))
    return f"the experiment on {names}" if targets else "plain observation"


class Experiments(NamedTuple):
    """Cases grouped by their targets. `data` is a `Cases`, or an `Oracle`, which has no `rows`."""

    data: Any
    nodes: tuple[Node, ...]
    family: list[NodeMask]
    rows: list[Array]


def _parse_target_flags(flags: ArrayLike, frame: DataFrame) -> list[int]:
    nodes, array = frame.columns.tolist(), np.asarray(flags)
    if not hasattr(flags, "columns") and array.shape[1] != len(nodes):
        raise ValueError(f"targets has {array.shape[1]} columns, but the data have {len(nodes)}.")
    if not np.isin(array, (0, 1)).all():
        raise ValueError("A table of targets holds True where a value was set, and else False.")
    columns = as_family(list(getattr(flags, "columns", nodes)), nodes)
    masks = [0] * len(array)
    for row, column in np.argwhere(array).tolist():
        masks[row] |= columns[column]
    return masks


def _parse_target_entries(entries: Iterable[object], nodes: Sequence[Node]) -> list[int]:
    cache: dict[str, int] = {}
    masks = []
    for entry in entries:
        if (key := repr(entry)) not in cache:  # a list has no hash, and NaN is not itself
            cache[key] = parse_target_mask(entry, nodes)
        masks.append(cache[key])
    return masks


def _retype_on_untargeted_rows(
    cases: Cases, rows: dict[int, list[int]], types: TypeOverrides
) -> Cases:
    """Infer types again without the values that experiments set, which look like point masses."""
    column_types = dict(cases.column_types)
    for index, node in enumerate(cases.nodes):
        is_declared = isinstance(types, str) or node in (types or ()) or node in cases.levels
        if not is_declared and column_types[node] != "continuous":
            untargeted_rows = [row for mask in rows if not mask >> index & 1 for row in rows[mask]]
            if len(untargeted_rows) >= MIN_ROWS:
                column_types[node] = infer_column_type(cases.values[index, untargeted_rows])
    return replace(cases, column_types=column_types)


def as_experiments(
    data: Any,
    targets: Any,
    types: TypeOverrides = None,
    weights: Weights = None,
    encoding: Encoding = "auto",
) -> Experiments:
    """Group the cases by `targets`: a column name, an entry per row, or a matrix of flags."""
    import pandas as pd

    if isinstance(data, Oracle):
        check_no_case_options(data, types, weights)
        family = list(dict.fromkeys([0, *as_family(targets, data.nodes)]))
        return Experiments(data, data.nodes, family, [])
    if isinstance(data, Covariance):
        raise ValueError("One covariance matrix cannot stand for several experiments. Pass rows.")
    notes = list(format_input_notes(data))
    if isinstance(data, Cases):
        check_no_case_options(data, types, weights)
        types = {
            node: column_type
            for node, column_type in data.column_types.items()
            if not isinstance(targets, str) or node != targets
        }
        data, weights, notes = data.to_pandas(), False, list(data.notes)
    elif isinstance(data, Table):
        data, weights = convert_table(data, weights)
    if isinstance(targets, str):
        names = list(getattr(data, "columns", data if isinstance(data, Mapping) else ()))
        if targets not in names:
            cause = (
                format_unknown_name_error("column", targets, names)
                if names
                else "The data name no columns."
            )
            raise ValueError(f"{cause} targets must say what was set in each row.")
        data, targets = {name: data[name] for name in names if name != targets}, data[targets]
    if isinstance(targets, Mapping | set) or not hasattr(targets, "__len__"):
        raise ValueError("targets must be the name of a column, or have an entry for each row.")
    frame, case_rows = resolve_weights(convert_to_frame(data), types, weights)
    nodes = tuple(frame.columns.tolist())
    if case_rows is None:
        check_frame(frame)
    if len(targets) != len(frame):
        raise ValueError(
            f"targets needs an entry for each of {len(frame):,} rows, not {len(targets):,}."
        )
    labels = targets.index if isinstance(targets, pd.Series | pd.DataFrame) else frame.index
    if not labels.equals(frame.index) and set(labels) == set(frame.index):
        raise ValueError("targets has the rows of the data in another order. Sort them alike.")
    if getattr(targets, "ndim", 1) == 2:
        masks = _parse_target_flags(targets, frame)
    else:
        masks = _parse_target_entries(
            targets.tolist() if hasattr(targets, "tolist") else targets, nodes
        )
    if case_rows is not None:
        notes.append(describe_weights(len(case_rows), len(frame)))
        frame, masks = frame.take(case_rows), [masks[row] for row in case_rows.tolist()]
    rows: dict[int, list[int]] = {}
    for row, mask in enumerate(masks):
        rows.setdefault(mask, []).append(row)
    cases = _retype_on_untargeted_rows(build_cases(frame, types, encoding, notes), rows, types)
    return Experiments(cases, nodes, list(rows), [np.array(indices) for indices in rows.values()])
