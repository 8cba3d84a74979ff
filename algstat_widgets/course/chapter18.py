"""Exercises of chapter 18: Choosing a model."""

import numpy as np

from .. import datasets, phylo
from ..core.formatting import format_list, format_number
from ..phylo.substitution.symmetry import compute_orbit_labels
from .answers import read_numbers, read_pattern
from .feedback import Exercise, require
from .validators import expect_choice, expect_numbers


def _check_k80_only_orbit(answer: object) -> None:
    patterns = np.array([read_pattern("AACG"), read_pattern(answer)]).T
    require(
        np.equal(*compute_orbit_labels("K80", patterns)), "No symmetry of K80 turns AACG into that."
    )
    require(
        not np.equal(*compute_orbit_labels("K81", patterns)),
        "K81 gives that the same probability too.",
    )


def _check_not_embeddable(answer: object) -> None:
    row = read_numbers(answer, (4,))
    require(row.min() > 0, "Keep all four entries positive.")
    require(row[0] >= 0.9, "Keep the first entry at 0.9 or more.")
    rates = format_list(format_number(rate, 2) for rate in phylo.k81_rates(row))
    require(not phylo.is_embeddable(row), f"That is embeddable, with the rates {rates}.")


def _check_yeast_model(answer: object) -> None:
    choice = phylo.select_model(datasets.yeasts(), ["Scer", "Spar", "Smik"])
    best = choice.best("bic")
    assert best is not None
    mistakes = {
        name: f"Its BIC is {format_number(bic - choice.bic[best])} above the best."
        for name, bic in choice.bic.items()
    }
    del mistakes[best]
    expect_choice(best, mistakes, {"general Markov": "GMM", "general Markov model": "GMM"})(answer)


EXERCISES = [
    Exercise(
        expect_numbers(
            5,
            {
                4: "There is also the pattern with three different bases.",
                3: "xxy, xyx and yxx differ.",
            },
        ),
        5,
        "Under JC69 it matters only which taxa agree.",
        "The orbits are xxx, xxy, xyx, yxx and xyz.",
    ),
    Exercise(
        _check_k80_only_orbit,
        "AATG",
        "K80 lets you swap C with T, and leave A and G alone.",
        "Under K81 the two transversions differ, so that swap is no symmetry.",
    ),
    Exercise(
        expect_numbers(
            87,
            {
                84: "The root distribution has three free parameters too.",
                60: "A tree on five leaves has seven branches.",
            },
        ),
        87,
        "Count 12 for each branch, and add the root.",
        "7 · 12 + 3 = 87, and by Chang's theorem none of them is redundant.",
    ),
    Exercise(
        _check_not_embeddable,
        (0.9, 0.05, 0.049, 0.001),
        "A change to C and then another change can add up to a change to T.",
        "In continuous time, two frequent kinds of change force some of the third.",
    ),
    Exercise(
        _check_yeast_model,
        "GMM",
        "aw.phylo.select_model(aw.datasets.yeasts(), ['Scer', 'Spar', 'Smik'])",
        "With this many sites, even slight asymmetries pay for their parameters.",
    ),
]
