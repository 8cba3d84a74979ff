"""Data parameters that are edited as a grid of counts."""

from collections.abc import Callable
from typing import Any, override

import numpy as np

from ...data.table import TableLike
from ...io.formats import TABLE
from ...tables import Genotypes, Table, as_genotypes, as_table
from ...tables.genetics.genotypes import GenotypesLike
from ...view import Data, Explorer
from ...view.drawing.labels import abbreviate_labels
from ...view.parameters import parse_typed_number

MAX_LEVELS = 15


class GenotypeEditor(Data[Genotypes]):
    """Three genotype counts, edited as one row."""

    def __init__(self, load: Callable[[], GenotypesLike]) -> None:
        super().__init__(load, as_genotypes, "counts", file=TABLE)

    @override
    def control(self, explorer: Explorer) -> dict[str, Any]:
        data = self.get(explorer)
        value = [[str(count) for count in data.counts]]
        return {"kind": "grid", "rows": [""], "columns": list(data.labels), "value": value}

    @override
    def from_control(self, explorer: Explorer, entered: Any) -> Genotypes:
        data = self.get(explorer)
        counts: list[Any] = list(data.counts)  # `as_genotypes` validates the typed value
        counts[entered["cell"][1]] = parse_typed_number(entered["text"])
        return Genotypes(tuple(counts), data.labels)


def as_two_way_table(data: TableLike) -> Table:
    """Validate a two-way table with 2 to `MAX_LEVELS` rows and columns."""
    table = as_table(data)
    if len(table.shape) != 2 or not all(2 <= size <= MAX_LEVELS for size in table.shape):
        raise ValueError(
            f"This explorer draws two-way tables with 2 to {MAX_LEVELS} rows and columns, but the "
            f"shape is {table.shape}. The functions in aw.tables take others."
        )
    return table


def _resize_table(table: Table, size_changes: list[int]) -> Table:
    shape = np.add(table.shape, size_changes)
    levels = [
        [*labels, *(n for n in range(len(labels) + 1, 99) if n not in labels)][:size]
        for labels, size in zip(table.levels, shape, strict=True)
    ]
    return Table(np.pad(table.counts, (0, 1))[: shape[0], : shape[1]], table.names, levels)


class TableEditor(Data[Table]):
    """A two-way table, edited as a resizable grid."""

    def __init__(self, load: Callable[[], TableLike], *, mode: str | None = None) -> None:
        super().__init__(load, as_two_way_table, "counts", mode=mode)

    @override
    def control(self, explorer: Explorer) -> dict[str, Any]:
        table = self.get(explorer)
        rows, columns = (
            list(abbreviate_labels(tuple(map(str, axis)), 20)) for axis in table.levels
        )
        value = [list(map(str, row)) for row in table.counts.tolist()]
        return {"kind": "grid", "rows": rows, "columns": columns, "resizable": True, "value": value}

    @override
    def from_control(self, explorer: Explorer, entered: Any) -> Table:
        table = self.get(explorer)
        if "grow" in entered:
            return _resize_table(table, entered["grow"])
        counts = table.counts.astype(object)
        counts[tuple(entered["cell"])] = parse_typed_number(entered["text"])
        return table.with_values(counts)
