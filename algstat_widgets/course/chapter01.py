"""Exercises of chapter 1: Varieties and ideals."""

from collections.abc import Callable, Sequence

import sympy as sp

from ..algebra import Ideal, implicitize
from ..core.formatting import format_list
from .answers import read_items, read_polynomial
from .feedback import AnswerValidator, Exercise, require
from .validators import expect_numbers

_TWISTED_CUBIC = "y - x^2, z - x^3"


def _read_ideal(answer: object, variables: Sequence[sp.Symbol]) -> Ideal:
    parts = read_items(getattr(answer, "generators", answer))
    require(parts, "Give one or more polynomials, with commas between them.")
    names = [variable.name for variable in variables]
    return Ideal([read_polynomial(part, names) for part in parts], variables, seconds=10)


def _expect_generators(build_ideal: Callable[[], Ideal], variety_name: str) -> AnswerValidator:
    def validate_answer(answer: object) -> None:
        expected = build_ideal()
        actual = _read_ideal(answer, expected.variables)
        nonmembers = [generator for generator in actual.generators if generator not in expected]
        require(not nonmembers, f"{format_list(nonmembers)} does not vanish on {variety_name}.")
        require(
            expected <= actual,
            f"All of these vanish on {variety_name}, but they do not generate all that do.",
        )

    return validate_answer


def _check_vanishing_nonmember(answer: object) -> None:
    polynomial = read_polynomial(answer, ["x", "y"])
    require(polynomial in Ideal("x, y"), "That is not zero at the origin, the variety's one point.")
    require(polynomial not in Ideal("y - x^2, y"), "That is in the ideal, which equals ⟨y, x²⟩.")


EXERCISES = [
    Exercise(
        _expect_generators(lambda: implicitize({"x": "t^2", "y": "t^3"}), "the curve"),
        "y^2 - x^3",
        "Find a power of x and a power of y that are the same power of t.",
        "Both x³ and y² are t⁶.",
    ),
    Exercise(
        _expect_generators(lambda: Ideal("x - y, y^2 - 1"), "both points"),
        "x - y, x^2 - 1",
        "Give the line through both points, and one more equation that picks them out on it.",
        "On the line x = y the points are the roots of x² − 1. Many other pairs of generators give "
        "the same ideal.",
    ),
    Exercise(
        _check_vanishing_nonmember,
        "x",
        "The variety is one point. Simplify the generators first.",
        "The ideal is ⟨y, x²⟩, so it holds x² but not x. It remembers that the line touches the "
        "parabola, which the bare point forgets.",
    ),
    Exercise(
        _expect_generators(lambda: Ideal(_TWISTED_CUBIC).eliminate("y"), "the projection"),
        "z - x^3",
        f"aw.algebra.Ideal({_TWISTED_CUBIC!r}).eliminate('y'), or put x = t.",
        "Seen along the y-axis, the curve (t, t², t³) is the graph of a cubic.",
    ),
    Exercise(
        expect_numbers(2, {1: "Each equation need not cut the dimension by one: look at x = 0."}),
        2,
        "Factor: either x = 0, or …",
        "The variety is the plane x = 0 with the line y = z = 0, and its dimension is that "
        "of the larger piece.",
    ),
]
