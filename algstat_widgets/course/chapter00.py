"""Exercises of chapter 0: Start here."""

from .feedback import Exercise
from .validators import expect_numbers

EXERCISES = [
    Exercise(
        expect_numbers(
            0.5, {0.25: "That is the share of each homozygote at the top of the curve."}
        ),
        0.5,
        "Drag the blue point to the top of the curve, and read the middle probability.",
        "2θ(1 − θ) is largest at θ = ½, where it is ½: random mating never makes more than half "
        "of a population heterozygous.",
    ),
]
