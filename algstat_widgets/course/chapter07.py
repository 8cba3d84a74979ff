"""Exercises of chapter 7: Pearson's crabs."""

from collections.abc import Set

import numpy as np
import sympy as sp

from .. import datasets, mixtures
from ..core.formatting import format_number
from ..mixtures.moments import gaussian_moments
from .answers import read_array, read_numbers, read_polynomial
from .feedback import Exercise, require
from .validators import expect_numbers


def _check_sixth_moment(answer: object) -> None:
    polynomial = read_polynomial(answer, ["mu", "v"])
    mu, v = sp.symbols("mu v")
    error = sp.Poly(polynomial - gaussian_moments(mu, v, 6)[6], mu, v)
    require(error.is_zero, f"The coefficient of {error.LM().as_expr()} is wrong.")


def _check_no_admissible_mixture(answer: object) -> None:
    values = read_array(list(answer) if isinstance(answer, Set) else answer).squeeze()
    require(values.ndim == 1, "Give a list of numbers.")
    require(len(set(values)) >= 3, "Use at least three different values.")
    # For these moments `fit_moments` also matches m₆, so it may find no fit although five match.
    centered = (values - values.mean()) / np.ptp(values)
    standardized = centered / centered.std()
    m3, m4, m5 = (np.mean(standardized**order) for order in (3, 4, 5))
    require(
        max(abs(m3), abs(m5)) > 1e-9 or m4 <= 3 + 1e-9,
        "Here m₃ = m₅ = 0 and the tails are heavy, so a whole curve of mixtures with equal means "
        "has these five moments. Break the symmetry.",
    )
    fits = mixtures.fit_moments(values).admissible
    means = " and ".join(map(format_number, fits[0].means)) if fits else ""
    require(not fits, f"A mixture with the means {means} has these five moments.")


def _check_geyser_means(answer: object) -> None:
    fit = mixtures.fit_moments(datasets.old_faithful()["waiting"]).best
    means = read_numbers(list(answer) if isinstance(answer, Set) else answer, (2,))
    # The fit prints 79.747 as 79.75, which students round either way.
    expect_numbers(np.round(fit.means, 2), decimals=1)(sorted(means))


EXERCISES = [
    Exercise(
        _check_sixth_moment,
        "mu^6 + 15 mu^4 v + 45 mu^2 v^2 + 15 v^3",
        "Use Mᵣ = μMᵣ₋₁ + (r − 1)vMᵣ₋₂ on the fourth and fifth moments.",
        "The recursion gives μM₅ + 5vM₄.",
    ),
    Exercise(
        expect_numbers(
            (2, 1),
            {(4, 1): "That is μ². Take its root.", (2, 5): "5 is the variance of the mixture."},
        ),
        (2, 1),
        "Find λ₄ = 9m₂² − 3m₄, and use μ⁴ = λ₄/6.",
        "λ₄ = 225 − 129 = 96, so μ⁴ = 16; then σ² = m₂ − μ² = 1.",
    ),
    Exercise(
        expect_numbers(8, {9: "The weights add up to 1.", 6: "The weights are unknown too."}),
        8,
        "Count the means, the variances and the free weights.",
        "3 + 3 + 2 = 8 unknowns need 8 equations; in general 3k − 1.",
    ),
    Exercise(
        _check_geyser_means,
        (53.8, 79.7),
        "aw.mixtures.fit_moments(aw.datasets.old_faithful()['waiting']).best.means",
        "The geyser has short and long waits, and five moments find both.",
    ),
    Exercise(
        _check_no_admissible_mixture,
        [-2, 0, 0, 0, 0, 0, 0, 0, 0, 1],
        "Try many zeros and one value on each side of them, at unequal distances.",
        "Sample moments can land outside the set that two Gaussians reach. The equations keep "
        "their complex solutions, but none of them is a distribution.",
    ),
]
