"""Exercises of chapter 11: Faithfulness."""

import sympy as sp

from .. import causal
from ..core.formatting import format_list, format_number
from .answers import read_numbers, read_polynomial
from .feedback import Exercise, require
from .graphs import read_nodes
from .validators import expect_numbers

_TRIANGLE = "1 --> 2; 1 --> 3; 2 --> 3"
_DIAMOND = "1 --> 2; 1 --> 3; 2 --> 4; 3 --> 4"


def _check_separating_set(answer: object) -> None:
    given = read_nodes(answer)
    require(
        "4" not in given, "4 is a collider on 2 → 4 ← 3, and conditioning on it opens that path."
    )
    require(causal.d_separated(_DIAMOND, "2", "3", given), "The path 2 ← 1 → 3 is still open.")


def _check_diamond_hypersurface(answer: object) -> None:
    polynomial = read_polynomial(answer, ["a12", "a13", "a24", "a34"])
    expected = causal.hypersurfaces(_DIAMOND)[causal.Statement("1", "4")]
    require(polynomial != 0, "The zero polynomial vanishes everywhere.")
    require(
        sp.div(polynomial, expected)[1] == 0,
        "That is not zero wherever cov(X₁, X₄) is. Add up both directed paths.",
    )
    # A power has the same zeros, and so has a multiple by a factor with no real zero.
    real_symbols = {symbol: sp.Dummy(real=True) for symbol in polynomial.free_symbols}
    for factor, _ in sp.factor_list(polynomial)[1]:
        require(
            sp.cancel(factor / expected).is_number or factor.subs(real_symbols).is_nonzero,
            f"That also vanishes where {factor} does. Leave out that factor.",
        )


def _check_vanishing_correlation(answer: object) -> None:
    weights = read_numbers(answer, (3,))
    require(abs(weights).min() >= 0.2, "Keep every weight at least 0.2 in size.")
    dependences = causal.dependences(_TRIANGLE, weights)
    rho = float(dependences.correlations[causal.Statement("2", "3")])
    violations = format_list(dependences.violations(0.01)) or "no statement"
    require(
        abs(rho) <= 0.01, f"ρ₂₃ is {format_number(rho, 2)}; these weights satisfy {violations}."
    )


EXERCISES = [
    Exercise(
        _check_separating_set,
        [1],
        "There are two paths from 2 to 3. Which of them has a collider?",
        "Conditioning on 1 blocks the fork, and leaving 4 alone keeps the collider closed.",
    ),
    Exercise(
        expect_numbers(
            -0.4, {0.4: "The direct effect must cancel the indirect one: mind the sign."}
        ),
        -0.4,
        "cov(X₁, X₃) is the sum over the two directed paths of the products of their weights.",
        "a₁₃ + 0.8 · 0.5 = 0.",
    ),
    Exercise(
        _check_vanishing_correlation,
        (1, -1, 0.5),
        "Choose a₁₂ and a₂₃, and solve a₁₂²a₂₃ + a₁₂a₁₃ + a₂₃ = 0 for a₁₃.",
        "The common cause 1 makes a negative correlation that cancels the edge 2 → 3.",
    ),
    Exercise(
        _check_diamond_hypersurface,
        "a12*a24 + a13*a34",
        "Write X₄ in terms of the noises, and find the coefficient of ε₁.",
        "The two directed paths contribute a₁₂a₂₄ and a₁₃a₃₄, and may cancel.",
    ),
    Exercise(
        expect_numbers(
            0.1 / 0.99**0.5,
            {0.1: "Close, but ρ is not the weight: ρ = a/√(1 + a²). Give four decimals."},
            decimals=4,
        ),
        0.1005,
        "With one edge, ρ = a/√(1 + a²). For which a in [−1, 1] is |ρ| ≤ 0.1?",
        "|ρ| ≤ λ means |a| ≤ λ/√(1 − λ²), which is that share of the interval.",
    ),
    Exercise(
        expect_numbers(0.3, {-0.3: "Conditioning on 4 adds a negative term: mind the sign."}),
        0.3,
        "Given X₁ and X₂, X₄ is a₁₄X₁ + 1.2X₂ plus noise of variance 2. Write the density of X₁, "
        "X₂ and X₄, and collect the terms in x₁x₂.",
        "The term in x₁x₂ has the coefficient a₁₂ − 1.2a₁₄/2, and independence needs it to vanish.",
    ),
]
