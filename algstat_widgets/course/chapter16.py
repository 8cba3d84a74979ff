"""Exercises of chapter 16: Fourier coordinates."""

import sympy as sp

from .. import phylo
from ..phylo.invariants.fourier import list_nonzero_coordinates
from .answers import read_pattern, read_polynomial
from .feedback import Exercise, require
from .validators import expect_numbers


def _check_coordinate_uses_all_branches(answer: object) -> None:
    a, b, c, d = read_pattern(answer)
    require(a ^ b == c ^ d, f"The sides add up to {'ACGT'[a ^ b]} and {'ACGT'[c ^ d]}, so it is 0.")
    require(a and b and c and d, "A leaf with the letter A contributes no factor.")
    require(a != b, "Equal letters on one side add up to A, so the inner branch drops out.")


def _check_topology_invariant(answer: object) -> None:
    names = ["q" + "".join(map(str, row)) for row in list_nonzero_coordinates(4, "CFN")]
    polynomial = read_polynomial(answer, names)
    require(
        sp.Poly(polynomial, *sp.symbols(names)).is_homogeneous,
        "Make all terms of the same degree; q0000 is 1, so it can be added as a factor.",
    )

    def evaluate_on_split(split: str) -> sp.Expr:
        exponents = phylo.monomial_map(phylo.quartet([None] * 5, split), "CFN", list("1234"))
        branch_values = sp.symbols(f"t:{len(exponents)}")
        monomials = (
            sp.prod(map(pow, branch_values, column.tolist(), strict=True)) for column in exponents.T
        )
        return sp.expand(polynomial.subs(dict(zip(names, monomials, strict=True))))

    require(evaluate_on_split("13|24") == 0, "That does not vanish on 13|24.")
    require(
        evaluate_on_split("12|34") != 0,
        "That vanishes on 12|34 too, so it cannot tell the two apart.",
    )


EXERCISES = [
    Exercise(
        expect_numbers(
            (1, 0.8, 0.6, 0.6), {(1, 0.6, 0.8, 0.6): "The character C is +1 on A and G."}
        ),
        (1, 0.8, 0.6, 0.6),
        "Use the signs + + + +, + − + −, + + − − and + − − +.",
        "Under K80 two of the eigenvalues are equal.",
    ),
    Exercise(
        expect_numbers(
            0.18, {0.2: "Two flips undo each other.", 0.64: "That is the eigenvalue 1 − 2f."}
        ),
        0.18,
        "Multiply the eigenvalues 1 − 2f, and turn the product back into a probability.",
        "0.8 · 0.8 = 1 − 2 · 0.18.",
    ),
    Exercise(
        _check_coordinate_uses_all_branches,
        "CGCG",
        "No leaf may have A, and the two sides must have the same sum, which is not A.",
        "All four leaves and the inner branch then have a character other than A.",
    ),
    Exercise(
        _check_topology_invariant,
        "q0000*q1111 - q1010*q0101",
        "Swap the roles of leaves 2 and 3 in the invariants of 12|34.",
        "It is a 2×2 minor of one block of the matrix with rows 13 and columns 24.",
    ),
    Exercise(
        expect_numbers(256, {1024: "Those whose letters do not add up to A vanish."}),
        256,
        "Choose four letters freely. How many choices are left for the fifth?",
        "The fifth letter is the sum of the others, so there are 4⁴.",
    ),
]
