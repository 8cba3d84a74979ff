"""Exercises of chapter 3: Independence."""

import math

from .. import tables
from ..core.formatting import format_number
from ..core.types import Array
from .answers import read_numbers
from .feedback import Exercise, require
from .validators import expect_numbers


def _has_zero_minor(matrix: Array) -> bool:
    """Compare the two products of a 2×2 determinant, so that the scale does not matter."""
    (a, b), (c, d) = matrix
    return math.isclose(a * d, b * c, rel_tol=1e-12)


def _read_distribution(answer: object) -> Array:
    cells = read_numbers(answer, (2, 2))
    require(cells.min() >= 0, "Probabilities cannot be negative.")
    require(
        math.isclose(cells.sum(), 1),
        f"The cells add up to {cells.sum():.10g}, and not 1. You may type fractions, such as 1/3.",
    )
    return cells


def _check_dependent_midpoint(answer: object) -> None:
    first, second = map(_read_distribution, read_numbers(answer, (2, 2, 2)))
    for ordinal, table in (("first", first), ("second", second)):
        minor = tables.minors(table).item()
        require(
            _has_zero_minor(table), f"The {ordinal} table has the minor {format_number(minor)}."
        )
    require(
        not _has_zero_minor(first + second),
        "The average is independent too: your tables lie on one ruling. Change both margins.",
    )


def _check_only_adjacent_minors_vanish(answer: object) -> None:
    cells = read_numbers(answer, (2, 3))
    require(cells.min() >= 0, "Keep the entries nonnegative.")
    first, _, last = tables.minors(cells)[0]
    require(
        _has_zero_minor(cells[:, :2]) and _has_zero_minor(cells[:, 1:]),
        f"The adjacent minors are {first:g} and {last:g}.",
    )
    require(
        not _has_zero_minor(cells[:, ::2]),
        "The minor of columns 1 and 3 is zero too: the rank is below two.",
    )


EXERCISES = [
    Exercise(
        expect_numbers((15, 4), {(4, 15): "Give x first, then y."}),
        (15, 4),
        "Each row is a multiple of the other. Set two 2×2 minors to zero.",
        "The first column shows that the second row is 3 times the first.",
    ),
    Exercise(
        expect_numbers(
            215 * 127 / 592,
            {94: "That is the observed count.", 215 * 127 / 592**2: "Multiply by n for a count."},
            decimals=1,
        ),
        46.1,
        "Multiply the row sum by the column sum, and divide by the total.",
        "215 · 127 / 592 = 46.1, and twice as many were seen.",
    ),
    Exercise(
        expect_numbers(
            (7, 12),
            {
                (9, 10): "The row and the column probabilities each add up to 1.",
                (7, 13): "The cells add up to 1, so the simplex has dimension 19.",
                (7, 60): "60 is the number of minors, but they are not independent conditions.",
            },
        ),
        (7, 12),
        "Count the free parameters in the two margins, and subtract from the simplex's dimension.",
        "The model has dimension 3 + 4 = 7 in a simplex of dimension 19, which leaves 12 = 3 · 4.",
    ),
    Exercise(
        _check_dependent_midpoint,
        ([[1, 0], [0, 0]], [[0, 0], [0, 1]]),
        "The surface is curved. Which straight lines do not stay inside it?",
        "The model is not convex: pooling two groups can create a dependence that neither has.",
    ),
    Exercise(
        _check_only_adjacent_minors_vanish,
        [[1, 0, 0], [0, 0, 1]],
        "If the middle column is not zero, both others are multiples of it.",
        "A zero middle column kills both adjacent minors. Fewer equations than all the minors "
        "describe the model together with an extra piece on the boundary.",
    ),
]
