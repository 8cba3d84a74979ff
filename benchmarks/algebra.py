"""Markov bases beside 4ti2, and ideals beside plain sympy."""

import itertools

import numpy as np

from algstat_widgets import algebra, tables

from .job import job
from .older_python import call_in_older_python

PAIRS = [[0, 1], [0, 2], [1, 2]]


def make_markov_calls(matrix):
    peer = call_in_older_python("py4ti2", "Py4ti2int64.markov", "mat", matrix.tolist())
    return lambda: algebra.markov_basis(matrix), peer


def draw_matrix(rng, rows, columns, max_entry):
    """With a first row of ones, so that the fibers are finite."""
    return np.vstack([np.ones(columns, int), rng.integers(max_entry + 1, size=(rows - 1, columns))])


def draw_polynomial(rng, variables, degree):
    monomials = itertools.combinations_with_replacement(["1", *variables], degree)
    return " + ".join("*".join([str(rng.integers(1, 10)), *factors]) for factors in monomials)


def register_markov_job(name, sizes):
    return job(f"Markov basis, {name}", sizes, peer="4ti2", of=[algebra.markov_basis])


@register_markov_job("no three-way", {"3×3×3": (3, 3, 3), "3×3×4": (3, 3, 4), "3×4×4": (3, 4, 4)})
def prepare_no_three_way(_, shape):
    return make_markov_calls(tables.LogLinearModel(shape, PAIRS).design)


@register_markov_job("all pairs on part of 2⁵", {"20 cells": 20, "24 cells": 24, "27 cells": 27})
def prepare_structural_zeros(rng, cells):
    model = tables.LogLinearModel((2,) * 5, itertools.combinations(range(5), 2))
    return make_markov_calls(model.design[:, np.sort(rng.permutation(32)[:cells])])


@register_markov_job("entries 0–1", {"4×8": (4, 8), "8×22": (8, 22), "9×24": (9, 24)})
def prepare_binary_matrix(rng, shape):
    return make_markov_calls(draw_matrix(rng, *shape, 1))


@register_markov_job("entries 0–19", {"3×6": (3, 6), "4×10": (4, 10), "5×11": (5, 11)})
def prepare_small_entries(rng, shape):
    return make_markov_calls(draw_matrix(rng, *shape, 19))


@register_markov_job("one row to 10⁴", {"4 columns": 4, "8 columns": 8, "16 columns": 16})
def prepare_knapsack(rng, columns):
    return make_markov_calls(rng.integers(1000, 10_000, (1, columns)))


@job(
    "Lattice basis",
    {"3×10": (3, 10), "10×100": (10, 100), "10×1,000": (10, 1000)},
    of=[algebra.lattice_basis],
)
def prepare_lattice_basis(rng, shape):
    matrix = draw_matrix(rng, *shape, 1)
    return lambda: algebra.lattice_basis(matrix)


@job(
    "Toric ideal, and back to moves",
    {"3×6": (3, 6), "4×12": (4, 12), "5×20": (5, 20)},
    of=[algebra.toric_ideal, algebra.binomial, algebra.move],
)
def prepare_toric_ideal(rng, shape):
    matrix = draw_matrix(rng, *shape, 4)

    def run_ours():
        ideal = algebra.toric_ideal(matrix)
        return [algebra.move(binomial, ideal.variables) for binomial in ideal.generators]

    return run_ours


@job(
    "Parse a polynomial",
    {"10 terms": 2, "56 terms": 5, "455 terms": 12},
    peer="sympy",
    of=[algebra.parse_polynomial],
)
def prepare_parsing(rng, degree):
    import sympy

    exponents = [e for e in itertools.product(range(degree + 1), repeat=3) if sum(e) <= degree]
    text = " + ".join(f"{rng.integers(1, 999)}*x**{a}*y**{b}*z**{c}" for a, b, c in exponents)
    return lambda: algebra.parse_polynomial(text), lambda: sympy.parse_expr(text)


@job(
    "Gröbner basis of n quadrics",
    {"n = 2": 2, "n = 4": 4, "n = 5": 5},
    peer="sympy",
    of=[algebra.Ideal],
)
def prepare_groebner_basis(rng, count):
    import sympy

    names = [f"x{index}" for index in range(count)]
    quadrics = [sympy.parse_expr(draw_polynomial(rng, names, 2)) for _ in names]
    return (
        lambda: algebra.Ideal(quadrics).groebner_basis(),
        lambda: sympy.groebner(quadrics, *sympy.symbols(names), order="grevlex"),
    )


@job(
    "Implicitize a plane curve",
    {"degree 2": 2, "degree 4": 4, "degree 10": 10},
    peer="sympy's resultant",
    of=[algebra.implicitize],
)
def prepare_implicitization(rng, degree):
    import sympy

    t, x, y = sympy.symbols("t x y")
    first, second = (sympy.parse_expr(draw_polynomial(rng, "t", degree)) for _ in range(2))
    return (
        lambda: algebra.implicitize({x: first, y: second}),
        lambda: sympy.resultant(x - first, y - second, t),
    )
