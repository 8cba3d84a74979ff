"""Exercises of chapter 8: Moment varieties."""

import sympy as sp

from .. import mixtures
from ..core.formatting import format_count
from .answers import read_numbers, read_polynomial
from .feedback import Exercise, require
from .validators import expect_numbers


def _check_fourth_cumulant(answer: object) -> None:
    m2, m4 = sp.symbols("m2 m4")
    polynomial = sp.expand(read_polynomial(answer, ["m2", "m4"]))
    require(not (polynomial - m4).has(m4), "It should be m4 plus a polynomial in m2.")
    remainder = sp.expand(polynomial - mixtures.cumulants([0, m2, 0, m4])[3])
    require(remainder == 0, f"On a Gaussian this is {remainder}, not 0.")


def _check_three_alternative_solutions(answer: object) -> None:
    if isinstance(answer, mixtures.Mixture):
        answer = answer.weights, answer.means, answer.variances
    mixture = mixtures.Mixture(*read_numbers(answer, (3, 3)))
    require(mixture.is_admissible, "The weights and variances must be positive.")
    result = mixtures.solve_moments(mixture.subtract_mean().moments(8), 3)
    require(len(result.best.means) == 3, "Use three different components.")
    alternative_count = len(result.admissible) - 1
    require(
        alternative_count >= 3,
        f"This one has {format_count(alternative_count, 'rival')}. Let the components overlap.",
    )


EXERCISES = [
    Exercise(
        _check_fourth_cumulant,
        "m4 - 3 m2^2",
        "A Gaussian with mean 0 has m₂ = σ² and m₄ = 3σ⁴.",
        "It is −λ₄/3 in Pearson’s notation, and m₂² times the excess kurtosis.",
    ),
    Exercise(
        expect_numbers(-1, {1: "That takes four turns: x turns a quarter as fast as m."}),
        -1,
        "Write m = exp(it) and x = exp(it/4).",
        "Each turn multiplies x by i, so repeating one loop finds all four solutions.",
    ),
    Exercise(
        expect_numbers(
            (29, 34, 27),
            {
                (29, 34, 29): "That is the expected dimension, but the theorem gives a fiber.",
                (29, 35, 27): "Leave out m₀ = 1.",
            },
        ),
        (29, 34, 27),
        "A Gaussian has 4 + 10 parameters. What does the theorem say about the fiber?",
        "2·14 + 1 = 29 parameters and 4 + 10 + 20 = 34 moments. The weight and the distance of "
        "the means are lost, which leaves 27.",
    ),
    Exercise(
        _check_three_alternative_solutions,
        ([0.2, 0.5, 0.3], [-1, 0.5, 1.6], [0.49, 1, 0.64]),
        "Push the peaks together in the explorer until four dots are coloured; then see .truth.",
        "Overlapping components leave several distributions with almost the same density.",
    ),
    Exercise(
        expect_numbers(10, {240: "That counts each of the 24 labellings."}),
        10,
        "Look at the differences, then try fit_moments(waits, 4, equal_variances=True).",
        "1, 3, 6, 10: the common variance is a root of a determinant of degree k(k + 1)/2.",
    ),
]
