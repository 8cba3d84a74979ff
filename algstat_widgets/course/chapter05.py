"""Exercises of chapter 5: Graphical models."""

import numpy as np

from .. import datasets, tables
from ..core.formatting import format_number
from .answers import read_edges, read_numbers
from .feedback import Exercise, require
from .validators import expect_numbers

_NO_THREE_WAY = [[0, 1], [0, 2], [1, 2]]


def _check_not_decomposable(answer: object) -> None:
    edges = read_edges(answer)
    require({node for edge in edges for node in edge} <= {*range(5)}, "Use the nodes 0 to 4.")
    model = tables.LogLinearModel.graphical((2,) * 5, edges)
    require(not model.is_decomposable, "Every cycle of four or more nodes here has a chord.")
    edge_count = len({frozenset(edge) for edge in edges})
    require(
        edge_count == 8, f"That graph is not decomposable, but it has {edge_count} edges and not 8."
    )


def _check_mle_nonexistence(answer: object) -> None:
    table = tables.as_table(read_numbers(answer, (2, 2, 2)))
    for axes in _NO_THREE_WAY:
        require(table.margin(*axes).counts.min() > 0, f"The margin on the axes {axes} has a zero.")
    fit = tables.LogLinearModel(table, _NO_THREE_WAY).fit(table)
    min_fitted_count = format_number(fit.expected.counts.min(), 2)
    require(
        fit.on_boundary,
        f"The MLE exists, with {min_fitted_count} in its least cell. Block both signs of the move.",
    )


def _check_berkeley_fit_without_a(answer: object) -> None:
    counts = np.asarray(datasets.berkeley())[:, :, 1:]
    fit = tables.LogLinearModel(counts, [[0, 2], [1, 2]]).fit(counts)
    expect_numbers(
        (fit.pearson, fit.df), {(19.94, 6): "That still includes department A."}, decimals=1
    )(answer)


EXERCISES = [
    Exercise(
        expect_numbers(
            12,
            {
                4: "That is one slice. The third variable has three levels.",
                20: "That is for mutual independence.",
            },
        ),
        12,
        "Each level of the third variable holds its own 3×3 test of independence.",
        "Three slices with 2 · 2 degrees of freedom each.",
    ),
    Exercise(
        _check_not_decomposable,
        [(0, 1), (1, 2), (2, 3), (3, 0), (4, 0), (4, 1), (4, 2), (4, 3)],
        "Start from a four-cycle, and add edges that are not its chords.",
        "A wheel: the hub is joined to everything, but the rim still has no chord.",
    ),
    Exercise(
        _check_mle_nonexistence,
        [[[0, 1], [1, 1]], [[1, 1], [1, 0]]],
        "There is one move. Put a zero where it adds, and another where it subtracts.",
        "Zeros in opposite corners block the move both ways, so no such table is positive.",
    ),
    Exercise(
        expect_numbers((3, 8), {(0, 8): "The 7 others cannot make up all of the 10 who are ill."}),
        (3, 8),
        "At most as many as the smaller margin. And how many of the ill can the other row hold?",
        "The bounds are 8 + 10 − 15 = 3 and min(8, 10) = 8.",
    ),
    Exercise(
        _check_berkeley_fit_without_a,
        (2.7, 5),
        "With the smaller table u, call aw.tables.LogLinearModel(u, margins).fit(u).",
        "Without department A, admission and gender look independent within departments.",
    ),
]
