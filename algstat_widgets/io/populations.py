"""Assignments of an alignment's sequences to populations."""

from __future__ import annotations

import csv
from collections.abc import Collection, Iterable, Mapping
from io import StringIO
from typing import TYPE_CHECKING

from ..core.formatting import format_list, format_unknown_name_error
from .text import Source, as_utf8, open_source

if TYPE_CHECKING:
    import pandas as pd

type PopulationSource = Mapping[str, str | Iterable[str]] | pd.Series | pd.DataFrame | Source
type Populations = dict[str, tuple[str, ...]]


def _group_individuals(pairs: Iterable[tuple[str, str]], names: Collection[str]) -> Populations:
    assignment: dict[str, str] = {}
    for individual, population in pairs:
        if individual not in names:
            raise ValueError(
                f"In populations: {format_unknown_name_error('sequence', individual, names)}"
            )
        if not population:
            raise ValueError(f"In populations, {individual!r} has no population.")
        if (other := assignment.setdefault(individual, population)) != population:
            raise ValueError(
                f"In populations, {individual!r} is in both {other!r} and {population!r}."
            )
    if not assignment:
        raise ValueError("populations is empty.")
    groups: dict[str, list[str]] = {}
    for individual, population in assignment.items():
        groups.setdefault(population, []).append(individual)
    return {population: tuple(members) for population, members in groups.items()}


def _interpret_rows(rows: list[list[str]], names: Collection[str]) -> Populations:
    """Group two columns, of which either may hold the sequence names."""
    columns = [column for column in zip(*rows, strict=True) if any(column)]
    if len(columns) != 2:
        raise ValueError(
            "populations must have 2 filled columns, a sequence name and its population, "
            f"got {len(columns)}."
        )
    individuals, populations = columns
    first_matches, second_matches = (len(set(column).intersection(names)) for column in columns)
    if first_matches == second_matches == len(rows) and individuals != populations:
        raise ValueError(
            "populations is ambiguous, as both sides hold sequence names. "
            "Pass {population: [sequence, ...]}."
        )
    if second_matches > first_matches:
        individuals, populations = populations, individuals
    return _group_individuals(zip(individuals, populations, strict=True), names)


def _read_rows(content: bytes, names: Collection[str]) -> list[list[str]]:
    """Split a map file with the delimiter that isolates the most sequence names."""
    text = as_utf8(content).decode()

    def split_rows(delimiter: str) -> list[list[str]]:
        reader = csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True)
        rows = ([cell.strip() for cell in row] for row in reader)
        return [row for row in rows if any(row)]

    def has_name(row: list[str]) -> bool:
        return any(cell in names for cell in row)

    try:
        candidates = [split_rows(delimiter) for delimiter in ",;\t"]
    except csv.Error as error:
        raise ValueError(f"Cannot split the population map: {error}.") from None
    candidates.append([line.split() for line in text.splitlines() if line.strip()])
    rows = max(candidates, key=lambda rows: sum(map(has_name, rows)))
    start = next((index for index, row in enumerate(rows) if has_name(row)), None)
    if start is None:
        raise ValueError(f"The population map names none of the sequences {format_list(names, 4)}.")
    # A leading row that names a population is a misspelled entry, not a title or a header.
    cells = {cell for row in rows[start:] for cell in row if cell}
    start = next((index for index in range(start) if cells.intersection(rows[index][-1:])), start)
    width = max(map(len, rows[start:]))
    return [row + [""] * (width - len(row)) for row in rows[start:]]


def _format_cell(value: object) -> str:
    import pandas as pd

    return "" if not isinstance(value, str) and pd.isna(value) is True else str(value)


def as_populations(populations: PopulationSource | None, names: Iterable[str]) -> Populations:
    """Validate an assignment of sequences to populations.

    Parameters
    ----------
    populations : dict, Series, DataFrame, path, text or None
        {sequence: population}, {population: [sequence, ...]}, or two columns in either order.
        With None, each sequence is its own population.
    names : iterable of str
        The names of the alignment's sequences.

    Returns
    -------
    dict
        The sequence names of each population.

    Examples
    --------
    >>> as_populations({"a1": "A", "a2": "A", "b1": "B"}, ["a1", "a2", "b1"])
    {'A': ('a1', 'a2'), 'B': ('b1',)}
    """
    known = dict.fromkeys(names)
    if populations is None:
        return {name: (name,) for name in known}
    import pandas as pd

    if isinstance(populations, pd.DataFrame):
        frame = populations.reset_index() if populations.shape[1] == 1 else populations
        return _interpret_rows([list(map(_format_cell, row)) for row in frame.to_numpy()], known)
    if not isinstance(populations, Mapping | pd.Series):
        with open_source(populations) as content:
            return _interpret_rows(_read_rows(content, known), known)
    items = [
        (
            str(key),
            list(value) if isinstance(value, Iterable) and not isinstance(value, str) else value,
        )
        for key, value in populations.items()
    ]
    if items and not any(isinstance(value, list) for _, value in items):
        return _interpret_rows([[key, _format_cell(value)] for key, value in items], known)
    if empty := [key for key, value in items if value == []]:
        raise ValueError(f"In populations, {format_list(empty)} has no sequences.")
    return _group_individuals(
        (
            (str(member), key)
            for key, value in items
            for member in (value if isinstance(value, list) else [value])
        ),
        known,
    )
