"""Exercises of chapter 15: Lake's invariants."""

import math

from .. import phylo
from ..core.formatting import format_number
from ..phylo.invariants.lake import MINUS, encode_lake_pattern
from .answers import read_numbers, read_pattern
from .feedback import Exercise, require
from .validators import expect_choice, expect_numbers


def _check_negative_lake_pattern(answer: object) -> None:
    code = encode_lake_pattern(read_pattern(answer))
    require(code in MINUS[1], f"That has the code {code}; you need 1314 or 1323.")


def _check_parsimony_inconsistency(answer: object) -> None:
    lengths = read_numbers(answer, (5,))
    require(
        lengths.min() > 0 and lengths.max() <= 0.5, "Keep every length above 0 and at most 0.5."
    )
    true_support, _, third_support = support = phylo.parsimony_support(
        phylo.pattern_probabilities(phylo.quartet(lengths.tolist()))
    )
    best_split = phylo.SPLITS[support.argmax()]
    require(
        best_split == "14|23",
        f"Parsimony converges to {best_split}: xxyy has probability "
        f"{format_number(true_support, 3)}, and xyyx {format_number(third_support, 3)}. "
        "Which two leaves should attract each other?",
    )


EXERCISES = [
    Exercise(
        expect_numbers(
            0.75 * (1 - math.exp(-0.4)),
            {
                0.3: "0.3 substitutions happen per site, but some hit one site twice.",
                0.25 * (1 - math.exp(-0.4)): "That is for one particular other base of three.",
            },
            decimals=3,
        ),
        0.247,
        "Each of the three other bases has probability (1 − exp(−4t/3))/4.",
        "¾(1 − exp(−0.4)) = 0.247, less than 0.3 because later changes hide earlier ones.",
    ),
    Exercise(
        _check_negative_lake_pattern,
        "ACAT",
        "Y = (1313 + 1324) − (1314 + 1323). Start with A, whose transition partner is G.",
        "Taxa 1 and 3 are of one family and taxa 2 and 4 of the other, and just one pair agrees.",
    ),
    Exercise(
        expect_numbers(
            9 / 256,
            {
                8 / 256: "That is exactly 7 of 8. Add the chance of 8 of 8.",
                18 / 256: "The test is one-sided: only a large plus supports the tree.",
            },
        ),
        "9/256",
        "On a wrong tree, each of the 8 sites is a fair coin.",
        "P(7 or 8 heads in 8 tosses) = (8 + 1)/256.",
    ),
    Exercise(
        _check_parsimony_inconsistency,
        (0.5, 0.02, 0.02, 0.5, 0.02),
        "Long branches attract. Make two of them long, and the rest short.",
        "Parallel changes on two long branches outnumber single changes on the inner one.",
    ),
    Exercise(
        expect_choice(
            "K81",
            {
                "JC69": "Under JC69 both transversions are equally likely, which is all we used.",
                "K80": "K80 changes the rate of transitions, which the argument never used.",
                "rates": "A linear equation that holds at each rate also holds for their mixture.",
            },
        ),
        "K81",
        "The proof used one fact: a change of family lands on either base with equal chance.",
        "K81 makes the two transversions unequal. Unequal rates do no harm, because the "
        "invariants are linear.",
    ),
]
