"""Exercises of chapter 19: Your own data."""

import atexit
import shutil
import tempfile
from pathlib import Path

import networkx as nx

from .. import datasets
from ..tables import as_table
from .answers import read_array
from .feedback import Exercise, require
from .validators import expect_choice, expect_numbers


def example_files() -> Path:
    """Write bundled data sets to files, in layouts typical of users' own data.

    Returns
    -------
    Path
        A new temporary directory, deleted at exit, with students.csv, geyser.csv, monks.csv and
        primates.fasta.
    """
    directory = Path(tempfile.mkdtemp(prefix="algstat-examples-"))
    atexit.register(shutil.rmtree, directory, ignore_errors=True)
    grid = datasets.hair_eye().to_pandas()
    grid["Total"] = grid.sum(axis=1)
    grid.loc["Total"] = grid.sum()
    primates = datasets.primates()
    files = {
        "students.csv": "Hair and eye colour\n\n" + grid.to_csv(sep=";", lineterminator="\n"),
        "geyser.csv": datasets.old_faithful().to_csv(
            sep=";", decimal=",", index=False, lineterminator="\n"
        ),
        "monks.csv": nx.to_pandas_edgelist(datasets.monks()).to_csv(
            index=False, lineterminator="\n"
        ),
        "primates.fasta": "".join(
            f">{taxon}\n{primates[taxon].lower()}\n" for taxon in primates.names
        ),
    }
    for name, text in files.items():
        (directory / name).write_text(text, encoding="utf-8")
    return directory


def _check_trial_table(answer: object) -> None:
    is_array = isinstance(answer, list | tuple) or str(answer).startswith(("[", "("))
    table = as_table(read_array(answer) if is_array else answer)
    counts = table.counts
    require(counts.sum() == 45, f"That table counts {counts.sum()} people, but there were 45.")
    require(counts.shape == (2, 2), f"It should have 2 rows and 2 columns, not {counts.shape}.")
    # Labels identify the cells in any order; without labels, only the position does.
    rows, columns = ([str(level).lower() for level in levels] for levels in table.levels)
    if "drug" in columns:
        counts, rows, columns = counts.T, columns, rows
    counts = counts[:: -1 if rows[0] == "placebo" else 1, :: -1 if columns[0] == "worse" else 1]
    require(
        counts.tolist() == [[12, 5], [7, 21]],
        "The total is right, but the cells are not. The rows are drug and placebo, and the "
        "columns better and worse.",
    )


EXERCISES = [
    Exercise(
        _check_trial_table,
        [[12, 5], [7, 21]],
        "Pass the text to aw.io.read_table, in triple quotes.",
        "Totals repeat what the cells say. Counted as data, they would make 180 people of 45.",
    ),
    Exercise(
        expect_numbers(
            4, {1: "That is right for 2×2, but the totals make a third row and column."}
        ),
        4,
        "A table of r rows and c columns has (r − 1)(c − 1) degrees of freedom.",
        "The totals fit perfectly, so X² stays as it was, and a real effect is held against the "
        "wrong curve.",
    ),
    Exercise(
        expect_numbers(17, {15: "That is the middle bin. Weight each midpoint by its count."}),
        17,
        "Each observation is placed at the midpoint of its bin.",
        "(2·5 + 4·15 + 4·25)/10 = 17.",
    ),
    Exercise(
        expect_numbers(
            60, {88: "That is the number of arrows. A returned pair makes only one edge."}
        ),
        60,
        "Pass directed=False, and call number_of_edges().",
        "28 pairs of arrows merge, and with them goes all that the data say about returned liking.",
    ),
    Exercise(
        expect_choice(
            "no",
            {"yes": "Among 20 tests of true models, one p-value below 0.05 is to be expected."},
            {"False": "no", "True": "yes"},
        ),
        "no",
        "How many of 20 p-values fall below 0.05 when nothing is going on?",
        "An exact p-value is exact for one test that was chosen beforehand. Report all 20.",
    ),
]
