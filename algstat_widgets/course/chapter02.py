"""Exercises of chapter 2: Hardy–Weinberg."""

from collections.abc import Mapping

import sympy as sp

from .. import tables
from ..core.formatting import format_number
from .answers import read_numbers, read_polynomial
from .feedback import Exercise, require
from .validators import expect_numbers


def _check_inbreeding_invariant(answer: object) -> None:
    polynomial = read_polynomial(answer, ["p0", "p1", "p2"])
    p, theta = sp.symbols("p0:3"), sp.Symbol("theta")
    curve = tables.genotype_probabilities(theta, sp.Rational(1, 2))
    on_curve = sp.expand(polynomial.subs(dict(zip(p, curve, strict=True))))
    require(on_curve == 0, f"On the curve your polynomial is {on_curve}, and not 0.")
    require(
        sp.expand(polynomial.subs(p[2], 1 - p[0] - p[1])) != 0,
        "That vanishes on the whole triangle, so it says nothing about this curve.",
    )


def _check_small_significant_inbreeding(answer: object) -> None:
    counts = answer if isinstance(answer, Mapping) else read_numbers(answer, (3,))
    inbreeding = tables.fit_hardy_weinberg(counts).inbreeding
    require(
        abs(inbreeding) < 0.01,
        f"These counts have F = {format_number(inbreeding)}; keep |F| < 0.01.",
    )
    pvalue = tables.hardy_weinberg_test(counts).pvalue
    require(
        pvalue < 0.001, f"F is small, but p = {format_number(pvalue)}. What else can you change?"
    )


EXERCISES = [
    Exercise(
        expect_numbers(
            0.0392,
            {
                0.02: "That is the frequency of the allele. A carrier has one copy in two places.",
                0.0196: "Either parent can pass on the allele: a factor 2 is missing.",
                0.04: "That is twice the allele frequency. The other copy must be normal.",
                0.0396: "That includes the people with two copies.",
            },
            decimals=4,
        ),
        0.0392,
        "1/2500 is the square of the allele frequency.",
        "The allele has frequency 1/50, so 2 · 1/50 · 49/50 = 0.0392 of people are carriers.",
    ),
    Exercise(
        expect_numbers(
            (0.7, 11 / 21),
            {
                (0.3, 11 / 21): "θ is the frequency of A, the first allele.",
                (0.7, -11 / 21): "Too few heterozygotes means a positive F.",
            },
            decimals=3,
        ),
        (0.7, 0.524),
        "Count the A alleles among all 200. Then F = 1 − observed/expected heterozygotes.",
        "θ = 140/200, so 42 heterozygotes are expected and F = 1 − 20/42 = 11/21.",
    ),
    Exercise(
        expect_numbers(
            3 / 35,
            {
                1 / 3: "The three tables are not equally likely: weigh each by 2^AB/(AA! AB! BB!).",
                3 / 70: "That is the mid-p-value, which counts only half of the observed table.",
                11
                / 35: "The table with four heterozygotes is more probable than the observed one.",
            },
        ),
        "3/35",
        "The fiber holds (2, 0, 2), (1, 2, 1) and (0, 4, 0).",
        "The three tables have 6, 48 and 16 arrangements of 70. The observed one is the least "
        "probable, so p = 6/70.",
    ),
    Exercise(
        _check_inbreeding_invariant,
        "p1 - (p0 + p1/2)*(p2 + p1/2)",
        "On this curve p₁ = θ(1 − θ). Express θ and 1 − θ by p₀, p₁ and p₂.",
        "Inbreeding leaves θ = p₀ + p₁/2 alone and halves p₁, so p₁ = (p₀ + p₁/2)(p₂ + p₁/2).",
    ),
    Exercise(
        _check_small_significant_inbreeding,
        (252_000, 496_000, 252_000),
        "Fix F at 0.008, say, and think of the sample size.",
        "With enough people, any departure is significant. A p-value does not measure its size.",
    ),
]
