"""Exercises of chapter 9: Likelihood equations."""

from itertools import pairwise

import numpy as np
import sympy as sp

from .. import likelihood
from ..core.validation import as_counts
from .answers import read_array, read_items, read_numbers, read_polynomial
from .feedback import Exercise, require
from .validators import expect_numbers


def _contains_distribution(formulas: list[sp.Expr]) -> bool:
    """Return whether all `formulas` are nonzero and of one sign at some real value of t."""
    t = sp.Symbol("t")
    factors = [sp.Poly(part, t) for formula in formulas for part in sp.fraction(sp.cancel(formula))]
    roots = sorted({float(root) for factor in factors for root in factor.real_roots()}) or [0.0]
    # The signs are constant between consecutive roots.
    points = [roots[0] - 1, *((low + high) / 2 for low, high in pairwise(roots)), roots[-1] + 1]
    return any(
        abs(sum(sp.sign(formula.subs(t, sp.Rational(point))) for formula in formulas))
        == len(formulas)
        for point in points
    )


def _check_ml_degree_four(answer: object) -> None:
    items = read_items(answer)
    require(len(items) == 3, "Give a list of three formulas.")
    formulas = [read_polynomial(item, ["t"], rational=True) for item in items]
    model = likelihood.Model(formulas, ["t"])
    require(
        _contains_distribution(formulas),
        "No real t makes all three probabilities positive, so this curve misses the triangle.",
    )
    degree = likelihood.ml_degree(model).degree
    require(degree == 4, f"This curve has ML degree {degree}.")


def _check_unique_maximum(answer: object) -> None:
    counts = as_counts(read_numbers(answer, (5,)))
    require(counts.min() > 0, "Keep every count positive, or the maximum may be on the boundary.")
    result = likelihood.critical_points(likelihood.models.coins(4), counts)
    maximum_count = sum(point.in_bounds for point in result.maxima)
    require(
        maximum_count, "No smooth local maximum is within bounds. Spread the counts more widely."
    )
    require(maximum_count == 1, f"These counts have {maximum_count} local maxima within bounds.")


def _check_nonnegative_rank_exceeds_rank(answer: object) -> None:
    table = read_array(answer)
    require(table.ndim == 2, "Give a table, as a list of rows.")
    require(np.isin(table, (0, 1)).all(), "Use only zeros and ones.")
    ranks = likelihood.nonnegative_rank(table)
    require(ranks.rank == 3, f"This table has rank {ranks.rank}.")
    require(ranks.lower > 3, "A triangle fits round its columns, so three classes are enough.")


EXERCISES = [
    Exercise(
        expect_numbers(2, {3: "That is the number of roots.", 6: "Count each distinct root once."}),
        2,
        "List the distinct roots of the three polynomials.",
        "The roots are 0, 1 and −1, so the ML degree is 3 − 1.",
    ),
    Exercise(
        _check_ml_degree_four,
        ["t^2/2", "(1 - t)(3 - t)/8", "(5 + 4t - 5t^2)/8"],
        "Find three polynomials with sum 1 and five distinct roots in all.",
        "Five distinct roots give a likelihood equation of degree four. At a cusp, where all three "
        "derivatives vanish, one of its solutions would not count.",
    ),
    Exercise(
        _check_unique_maximum,
        [30, 45, 40, 55, 50],
        "Drag the bars until they look like data that two coins could give.",
        "Data close to the model usually have one clear maximum; rivals are a sign of a poor fit.",
    ),
    Exercise(
        expect_numbers((11, 4), {(13, 2): "That counts parameters, but the variety is defective."}),
        (11, 4),
        "Choose two rows freely; each other row is a combination of them. Then fix the sum.",
        "8 + 2·2 − 1 = 11, in a simplex of dimension 15. The 13 parameters cannot be identified.",
    ),
    Exercise(
        _check_nonnegative_rank_exceeds_rank,
        [[1, 1, 0, 0], [0, 0, 1, 1], [1, 0, 0, 1], [0, 1, 1, 0]],
        "Drag the rectangle out until it is the whole square.",
        "The columns are the corners of the square itself, and no triangle in it holds all four.",
    ),
]
