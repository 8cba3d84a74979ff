"""Exercises of chapter 4: Markov bases."""

from collections.abc import Set

import numpy as np

from .. import algebra, tables
from .answers import as_integers, read_array, read_numbers, read_polynomial
from .feedback import Exercise, require
from .validators import expect_numbers

_FAMILY_DESIGN_MATRIX = [[1, 1, 1, 1], [0, 1, 2, 3]]


def _check_binomial_of_move(answer: object) -> None:
    variables = tables.LogLinearModel((3, 3)).variables
    expected = algebra.binomial([1, -1, 0, 0, 1, -1, -1, 0, 1], variables)
    actual = read_polynomial(answer, variables).expand()
    require(len(actual.as_ordered_terms()) == 2, "A binomial is one monomial less another.")
    require(
        actual in (expected, -expected), "Multiply the cells with +1, then subtract those with −1."
    )


def _check_disconnected_fiber(answer: object) -> None:
    table = as_integers(read_numbers(answer, (2, 3)))
    require(table.min() >= 0, "Counts cannot be negative.")
    row_sums, column_sums = table.sum(axis=1), table.sum(axis=0)
    require(
        row_sums.all() and np.count_nonzero(column_sums) > 1, "This table is alone in its fiber."
    )
    # If the middle column has a count, the adjacent moves, in one of their two orders, replace
    # the move on columns 1 and 3. If it has none, neither of them applies.
    require(
        column_sums[1] == 0,
        "The two moves still connect the whole fiber, by way of the middle column.",
    )


def _check_markov_basis(answer: object) -> None:
    moves = np.atleast_2d(read_array(list(answer) if isinstance(answer, Set) else answer))
    require(moves.shape[1:] == (4,), "Give a list of moves, each a list of four integers.")
    moves = as_integers(moves)
    for move in moves:
        require(
            not (_FAMILY_DESIGN_MATRIX @ move).any(), f"{move.tolist()} changes the statistics."
        )
    signed_moves = {tuple(sign * move) for move in moves for sign in (1, -1)}
    # Each minimal move is the only link in a fiber of two tables, so every basis holds all three.
    for move in algebra.markov_basis(_FAMILY_DESIGN_MATRIX):
        endpoints = (np.maximum(sign * move, 0).tolist() for sign in (1, -1))
        require(
            tuple(move) in signed_moves, "Your moves do not connect {} with {}.".format(*endpoints)
        )


EXERCISES = [
    Exercise(
        expect_numbers(
            (4, 1 / 10),
            {(4, 1 / 4): "The tables are not equally likely.", (4, 1 / 20): "Count both extremes."},
        ),
        (4, 0.1),
        "The top left cell is 0, 1, 2 or 3, and decides the rest. Weigh each table by 1/∏u!.",
        "The weights are as 1 : 9 : 9 : 1, and both ends are as extreme as the data: p = 2/20.",
    ),
    Exercise(
        _check_binomial_of_move,
        "p11 p22 p33 - p12 p23 p31",
        "The positive entries make one monomial, and the negative entries the other.",
        "It is p₃₃(p₁₁p₂₂ − p₁₂p₂₁) + p₁₂(p₂₁p₃₃ − p₂₃p₃₁): two basic moves in a row.",
    ),
    Exercise(
        expect_numbers(
            1 / 3,
            {
                3: "A chance is at most 1, and this is the ratio upside down.",
                1: "The new table is less probable.",
            },
        ),
        "1/3",
        "Divide the product of the old factorials by that of the new ones.",
        "(2! 1! 3! 2!)/(3! 0! 2! 3!) is 1/3.",
    ),
    Exercise(
        _check_disconnected_fiber,
        [[1, 0, 0], [0, 0, 1]],
        "Both moves pass a count through the middle column. What if there is none to pass?",
        "With an empty middle column neither move applies. This is exercise 3.5 again: adjacent "
        "minors do not generate the ideal.",
    ),
    Exercise(
        _check_markov_basis,
        [[1, -2, 1, 0], [0, 1, -2, 1], [1, -1, -1, 1]],
        "Which pairs of families have the same total number of girls?",
        "0 + 2 = 1 + 1, 1 + 3 = 2 + 2 and 0 + 3 = 1 + 2. The first two add up to the third, "
        "but cannot move (1, 0, 0, 1).",
    ),
]
