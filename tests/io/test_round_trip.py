"""Data with awkward labels, written in every layout and format, are read back or refused.

`ROUND_TRIPS=300 pytest -s tests/io/test_round_trip.py` prints the share that needs a question.
"""

import csv
import itertools
import os
import random
from collections import Counter
from functools import partial
from io import BytesIO, StringIO

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest

import algstat_widgets as aw
from algstat_widgets.data.provenance import AmbiguousInputError

ROUND_TRIPS = int(os.environ.get("ROUND_TRIPS", 6))
LABELS = {
    "words": ["red", "green", "blue", "light grey", "Zoë", "oak", "elm", "ash", "O'Neil", "fir"],
    "numbers": [0, 1, 2, 3, 5, 10, 20, 50, 100, 250],
    "years": list(range(2015, 2025)),
    "codes": ["007", "01", "A1", "B2", "1a", "3+", "10-20", "X1", "IL-6", "1e3x"],
    "case variants": ["ab", "Ab", "aB", "AB", "yes", "Yes", "YES", "oak", "Oak", "OAK"],
    "keywords": ["index", "n", "total", "count", "id", "all", "mean", "obs", "source", "weight"],
}
NAMES = ["colour", "site", "group", "dose", "outcome"]
FORMATS = [",", ";", "\t", "|", "xlsx", "frame"]


def write_rows(rows, file_format, has_header=True):
    if file_format == "frame" and has_header:
        frame = pd.DataFrame(rows[1:], columns=rows[0])
        return frame.set_index("").rename_axis(None) if rows[0][0] == "" else frame
    if file_format == "xlsx":
        book, file = openpyxl.Workbook(), BytesIO()
        for row in rows:
            book.active.append(row)
        book.save(file)
        return file.getvalue()
    file, delimiter = StringIO(), "," if file_format == "frame" else file_format
    if delimiter == ";":
        rows = [[str(x).replace(".", ",") if isinstance(x, float) else x for x in r] for r in rows]
    csv.writer(file, delimiter=delimiter).writerows(rows)
    return file.getvalue().encode()


def read_back(read, content, is_original, options=None, depth=0):
    """Return "read", "question" if some answer gives the original, "refused" or "misread"."""
    options = options or {}
    try:
        data = read(BytesIO(content) if isinstance(content, bytes) else content, **options)
    except AmbiguousInputError as error:
        assert depth < 6, f"The options {options} do not settle {error}"
        outcomes = (
            read_back(read, content, is_original, options | dict(choice.options), depth + 1)
            for choice in error.interpretations
        )
        return "question" if {"read", "question"} & set(outcomes) else "unanswerable"
    except ValueError:
        return "refused"
    return "read" if is_original(data) else "misread"


def get_cells(table):
    labels = itertools.product(*([str(level) for level in axis] for axis in table.levels))
    return {key: n for key, n in zip(labels, table.counts.flat, strict=True) if n}


def generate_tables(rng, labels):
    levels = [rng.sample(labels, rng.randint(2, 4)) for _ in range(rng.choice([2, 2, 3]))]
    names = rng.sample(NAMES, len(levels))
    counts = {key: rng.randint(1, 12) for key in itertools.product(*levels)}
    expected = {tuple(map(str, key)): count for key, count in counts.items()}
    cases = [list(key) for key, count in counts.items() for _ in range(count)]
    rng.shuffle(cases)
    long = [[*key, count] for key, count in counts.items()]
    outer_keys = itertools.product(*levels[:-1])
    grid = [[*key, *(counts[*key, level] for level in levels[-1])] for key in outer_keys]
    layouts = {
        "grid": [[*names[:-1], *levels[-1]], *grid],
        "long": [[*names, "count"], *long],
        "long, other name": [[*names, "patients"], *long],
        "long, numbered": [["", *names, "Freq"], *([i, *row] for i, row in enumerate(long, 1))],
        "cases": [names, *cases],
        "cases, numbered": [["", *names], *([i, *row] for i, row in enumerate(cases))],
        "long, no header": long,
        "cases, no header": cases,
    }
    if len(levels) == 2:
        layouts["grid, no corner"] = [["", *levels[1]], *grid]
        if "total" not in labels:
            rows = [[*row, sum(row[1:])] for row in grid]
            total = ["Total", *np.sum([row[1:] for row in rows], axis=0).tolist()]
            layouts["grid, totals"] = [[names[0], *levels[1], "Total"], *rows, total]
    for layout, rows in layouts.items():
        yield layout, rows, aw.io.read_table, lambda table: get_cells(table) == expected


def generate_samples(rng, labels):
    names, size = rng.sample(labels, rng.randint(1, 3)), rng.choice([5, 12, 40])
    rows = [[round(rng.gauss(20, 5), 2) for _ in names] for _ in range(size)]
    layouts = {
        "columns": [names, *rows],
        "numbered": [["", *names], *([i, *row] for i, row in enumerate(rows))],
        "with text": [[*names, "rating"], *([*r, rng.choice(["Good", "Average"])] for r in rows)],
        "no header": rows,
    }

    def is_original(data):
        return np.array(pd.DataFrame(np.asarray(data))).tolist() == rows

    for layout, cells in layouts.items():
        yield layout, cells, aw.io.read_samples, is_original
    bins = [[10 * index + 5, rng.randint(1, 9)] for index in range(6)]
    expected = [value for value, count in bins for _ in range(count)]
    intervals = [[f"{value - 5}-{value + 5}", count] for value, count in bins]
    for layout, cells in {"midpoints": bins, "intervals": intervals}.items():
        cells = [["length", "count"], *cells]
        yield layout, cells, aw.io.read_samples, lambda data: np.array(data).tolist() == expected


GENOTYPES = {
    "words": [("hom_ref", "het", "hom_alt"), ("AA", "AG", "GG"), ("MM", "MN", "NN")],
    "numbers": [(0, 1, 2)],
    "codes": [("0/0", "0/1", "1/1"), ("0|0", "0|1", "1|1"), ("A1A1", "A1A2", "A2A2")],
    "case variants": [("AA", "Aa", "aa")],
}


def generate_genotypes(rng, labels):
    kind = next(kind for kind in LABELS if LABELS[kind] is labels)
    if kind not in GENOTYPES:
        return
    expected = tuple(rng.randint(5, 40) for _ in range(3))
    rows = rng.sample([*map(list, zip(rng.choice(GENOTYPES[kind]), expected, strict=True))], 3)
    calls = [[label] for label, count in rows for _ in range(count)]
    layouts = {
        "long": [["genotype", "count"], *rows],
        "one row": [*map(list, zip(*rows, strict=True))],
        "calls": [["genotype"], *rng.sample(calls, len(calls))],
        "long, no header": rows,
    }

    def read(source, **options):
        return aw.tables.as_genotypes(aw.io.read_table(source, **options))

    for layout, cells in layouts.items():
        yield layout, cells, read, lambda genotypes: genotypes.counts == expected


def generate_networks(rng, labels):
    nodes, directed, weighted = rng.sample(labels, rng.randint(4, 8)), *rng.choices([0, 1], k=2)
    graph = nx.DiGraph() if directed else nx.Graph()
    nx.add_path(graph, nodes)
    graph.add_edges_from(rng.sample(nodes, 2) for _ in nodes)
    if directed:  # neither symmetric nor triangular
        graph.add_edge(nodes[1], nodes[0])
        graph.remove_edges_from([(nodes[2], nodes[1])])
    for edge in graph.edges:
        graph.edges[edge]["weight"] = rng.randint(2, 9) if weighted else 1

    def describe(graph):
        pair = tuple if graph.is_directed() else frozenset
        return {pair([str(u), str(v)]): w for u, v, w in graph.edges(data="weight", default=1)}

    edges = [[u, v, w][: 2 + weighted] for u, v, w in graph.edges(data="weight")]
    matrix = nx.to_numpy_array(graph, nodes, int).tolist()
    labelled = [[node, *row] for node, row in zip(nodes, matrix, strict=True)]
    layouts = {
        "edges": [["source", "target", "weight"][: 2 + weighted], *edges],
        "edges, no header": edges,
        "matrix": [["", *nodes], *labelled],
        "matrix, corner": [["who", *nodes], *labelled],
        "matrix, no row names": [nodes, *matrix],
    }
    for layout, rows in layouts.items():
        is_unstated = directed and "edges" in layout  # a list of pairs states no direction
        read = partial(aw.io.read_network, directed=True) if is_unstated else aw.io.read_network
        yield layout, rows, read, lambda result: describe(result) == describe(graph)


@pytest.mark.parametrize(
    "generate", [generate_tables, generate_samples, generate_genotypes, generate_networks]
)
def test_data_are_read_back_or_refused(generate):
    outcomes, failures = {"words": Counter(), "other": Counter()}, []
    for seed, (kind, labels) in itertools.product(range(ROUND_TRIPS), LABELS.items()):
        rng = random.Random(f"{seed} {kind}")
        for index, (layout, rows, read, is_original) in enumerate(generate(rng, labels)):
            file_format = FORMATS[(seed + index) % len(FORMATS)]
            content = write_rows(rows, file_format, "no header" not in layout)
            outcome = read_back(read, content, is_original)
            outcomes[kind if kind == "words" else "other"][outcome] += 1
            if outcome in ("misread", "unanswerable") or (kind, outcome) == ("words", "refused"):
                failures.append(f"{outcome}: {layout}, {kind}, {file_format!r}, {rows[:5]}")
    print(generate.__name__, outcomes, *failures, sep="\n")
    assert not failures
    assert outcomes["words"]["question"] <= 0.06 * outcomes["words"].total()
