"""Conversion of user input to genotype counts."""

import math
from collections import Counter
from collections.abc import Hashable, Mapping
from os import PathLike
from typing import Any

import numpy as np

from ...core.errors import TooLarge
from ...core.types import Array
from ...core.validation import as_counts
from ...data.genotypes import (
    DEFAULT_LABELS,
    Genotypes,
    drop_missing_calls,
    order_genotypes,
    split_alleles,
)
from ...data.provenance import get_input_notes
from ...data.table import TableLike
from ..table import Table, as_table

type GenotypesLike = Genotypes | TableLike | Mapping[Any, int]

MAX_ALLELES = 99
MAX_INDIVIDUALS = 10**10


def _convert_pandas(data: Any) -> Any:
    """Return the labelled counts of a pandas object, or its values if it has no labels."""
    from ...io import read_table

    if data.ndim == 1:
        has_labels = data.index.name is not None or list(data.index[:9]) != [*range(len(data))][:9]
        are_dosages = len(data) > 3 and data.dropna().isin([0, 1, 2]).all()
        if data.dtype.kind not in "iuf" or (are_dosages and data.index.dtype.kind == "i"):
            return dict(data.value_counts(dropna=False).items())  # one call for each individual
        return read_table(data, missing="keep", spelling="keep") if has_labels else data.to_numpy()
    if list(map(str, data.index)) == list(map(str, data.columns)) and len(data) > 1:
        return Table(data.fillna(0), ["allele", "other allele"], [data.columns] * 2)
    if len(data) > 1 and data.shape[1] in (2, 3):
        first, second = (set(data.iloc[:, index].dropna()) for index in (0, 1))
        if first & second and (data.shape[1] == 3 or len(data) > 3):  # two columns of alleles
            layout = "long" if data.shape[1] == 3 else "cases"
            return _get_cell_counts(
                read_table(data, layout=layout, missing="keep", spelling="keep")
            )
    return _convert_pandas(data.iloc[:, 0]) if data.shape[1] == 1 else as_table(data)


def _get_cell_counts(table: Table) -> dict[Hashable, Any]:
    """Return the counts of a one-way table by level, or of a two-way table by pair of levels."""
    if max(table.shape) == table.counts.size:
        levels = [axis for axis in table.levels if len(axis) == table.counts.size][-1]
        return dict(zip(levels, table.counts.flat, strict=True))
    if len(table.shape) != 2 or not set(table.levels[0]) & set(table.levels[1]):
        raise ValueError(
            f"Expected one count for each genotype, but the table has the shape {table.shape}."
        )
    rows, columns = table.levels
    return {(rows[i], columns[j]): table.counts[i, j] for i, j in np.argwhere(table.counts)}


def _extract_counts(data: Any) -> tuple[Any, list[str]]:
    """Return a dict of the called genotypes, or unlabelled counts, and notes on the input."""
    data = as_table(data) if isinstance(data, str | PathLike) else data
    notes = list(get_input_notes(data))
    if hasattr(data, "iloc"):
        data = _convert_pandas(data)
        notes = list(get_input_notes(data)) or notes
    if isinstance(data, Genotypes):
        return data, notes
    if isinstance(data, Table):
        is_unlabelled = data.levels == Table(data.counts).levels and data.names[0] in (
            "X1",
            "Row",
            "Column",
        )
        if len(data.shape) == 2 and data.levels[0] == data.levels[1]:
            _reject_symmetric(data.counts)
        data = data.counts.squeeze() if is_unlabelled else _get_cell_counts(data)
    elif isinstance(data, list | tuple) and data and all(isinstance(x, str) for x in data):
        data = data if all(map(str.isdigit, data)) else Counter(data)
    if isinstance(data, Mapping):
        labels = list(data)
        counts = as_counts(
            list(data.values()),
            format_location=lambda location: f"the count of {labels[location[0]]}",
        )
        if counts.ndim > 1:
            raise ValueError(f"Each genotype needs one count, but the shape is {counts.shape}.")
        data = drop_missing_calls(dict(zip(labels, counts.tolist(), strict=True)), notes)
    return data, notes


def _build_genotypes(data: Any, notes: list[str]) -> Genotypes:
    labels: tuple[str, ...] = DEFAULT_LABELS
    if isinstance(data, Genotypes):
        data, labels = data.counts, data.labels
    elif isinstance(data, dict):
        ordered = order_genotypes(data)
        data, labels = list(ordered.values()), tuple(ordered)
    counts = as_counts(
        data,
        format_location=lambda location: (
            f"the count of {labels[location[0] % 3] if location else 'all'}"
        ),
    )
    if counts.shape != (3,):
        raise ValueError(f"Expected three counts (AA, AB, BB), got shape {counts.shape}.")
    if counts.sum() > MAX_INDIVIDUALS:
        raise TooLarge(f"The counts add up to more than the limit of {MAX_INDIVIDUALS:,} people.")
    return Genotypes(tuple(counts.tolist()), labels, tuple(notes))


def as_genotypes(data: GenotypesLike) -> Genotypes:
    """Validate the three genotype counts of a gene with two alleles.

    Parameters
    ----------
    data : array_like, dict, pandas object or path
        The counts (AA, AB, BB), or labelled data, whose labels determine the order.

    Returns
    -------
    Genotypes

    Examples
    --------
    >>> as_genotypes({"0/1": 50, "0/0": 30, "1/1": 20, "./.": 5}).counts
    (30, 50, 20)
    """
    return _build_genotypes(*_extract_counts(data))


def check_allele_count(count: int) -> None:
    """Raise `TooLarge` if `count` exceeds `MAX_ALLELES`."""
    if count > MAX_ALLELES:
        raise TooLarge(f"There are {count:,} alleles, and the limit is {MAX_ALLELES}.")


def _reject_symmetric(counts: Array) -> None:
    if np.tril(counts, -1).any() and np.array_equal(counts, counts.T):
        raise ValueError(
            "The matrix is symmetric, so each heterozygote may be counted twice. Give one "
            "triangle: np.tril(counts), or its sum with the other if both are real counts."
        )


def _build_square(data: Any) -> Array:
    """Return the lower triangular matrix for its rows, its entries, or a square matrix."""
    shapes = [np.shape(row) for row in data] if isinstance(data, list | tuple) else None
    if shapes and shapes == [(length + 1,) for length in range(len(data))]:
        data = [count for row in data for count in row]
    counts = np.array(as_genotypes(data).counts) if shapes == [()] * 3 else as_counts(data)
    size = math.isqrt(2 * counts.size) if counts.ndim < 2 else len(counts)
    if counts.shape == (size * (size + 1) // 2,) and size > 1:
        square = np.zeros((size, size), np.int64)
        square[np.tril_indices(size)] = counts
        return square
    if counts.shape != (size, size):
        raise ValueError(
            "Expected three counts (AA, AB, BB) or the lower triangle for more alleles, but the "
            f"shape is {counts.shape}."
        )
    _reject_symmetric(counts)
    return np.tril(counts) + np.triu(counts, 1).T


def as_triangle(data: Any) -> Table:
    """Return genotype counts as a lower triangular table, whose levels are the alleles."""
    data, notes = _extract_counts(data)
    names = ["allele", "other allele"]
    pairs = [split_alleles(label) for label in data] if isinstance(data, dict) else []
    if not pairs or not all(pairs):
        is_labelled = isinstance(data, dict | Genotypes)
        square = _build_square(_build_genotypes(data, notes).counts if is_labelled else data)
        return Table(square, names, notes=notes)
    alleles = sorted({allele for pair in pairs for allele in pair}, key=lambda a: (len(a), a))
    check_allele_count(len(alleles))
    ends = np.array([[alleles.index(allele) for allele in pair] for pair in pairs])
    square = np.zeros((len(alleles), len(alleles)), np.int64)
    np.add.at(square, (ends.max(axis=1), ends.min(axis=1)), as_counts(list(data.values())))
    return Table(square, names, [alleles, alleles], notes)
