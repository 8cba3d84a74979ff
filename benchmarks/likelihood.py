"""Polynomial systems against PHCpack (the program `phc`), and the likelihood equations."""

import itertools
import math
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from algstat_widgets import likelihood
from algstat_widgets.algebra.systems import PolynomialSystem, find_start_system, trace_test
from algstat_widgets.likelihood import models

from .job import job

TABLES = {"3×3, degree 10": (3, 3), "3×4, degree 26": (3, 4), "4×4, degree 191": (4, 4)}


def make_phcpack_call(polynomials):
    """A call of its blackbox solver, on two threads."""
    text = f"{len(polynomials)}\n" + "".join(f"{polynomial};\n" for polynomial in polynomials)

    def run_solver():
        with tempfile.TemporaryDirectory() as directory:
            Path(directory, "system").write_text(text)
            command = ["phc", "-b", "-t2", "system", "solutions"]
            subprocess.run(
                command, cwd=directory, check=True, stdin=subprocess.DEVNULL, capture_output=True
            )

    return run_solver


def evaluate_quadrics(x, coefficients):
    terms = [a * b for a, b in itertools.combinations_with_replacement([1, *x], 2)]
    rows = np.array(coefficients, object).reshape(len(x), len(terms))
    return [sum(c * term for c, term in zip(row, terms, strict=True)) for row in rows]


def build_generic_quadrics(unknowns):
    return PolynomialSystem(evaluate_quadrics, unknowns, unknowns * math.comb(unknowns + 2, 2))


@job(
    "Random quadrics, from nothing",
    {"4 solutions": 2, "32 solutions": 5, "256 solutions": 8},
    peer="PHCpack",
    of=[find_start_system],
)
def prepare_polynomial_system(rng, unknowns):
    import sympy as sp

    coefficients = rng.normal(size=unknowns * math.comb(unknowns + 2, 2))

    def run_ours():
        start = find_start_system(build_generic_quadrics(unknowns), rng=rng)
        assert len(start.solve(coefficients).points) == 2**unknowns

    return run_ours, make_phcpack_call(evaluate_quadrics(sp.symbols(f"x:{unknowns}"), coefficients))


@job("ML degree of rank 2", TABLES, of=[likelihood.ml_degree, trace_test])
def prepare_ml_degree(_, shape):
    return lambda: likelihood.ml_degree(models.low_rank.__wrapped__(*shape, 2))


@job("Critical points of rank 2, for new counts", TABLES, of=[likelihood.critical_points])
def prepare_critical_points(rng, shape):
    model, counts = models.low_rank(*shape, 2), rng.integers(5, 100, shape)
    likelihood.ml_degree(model)
    return lambda: likelihood.critical_points(model, counts)


def run_numpy_em(table, classes, iterations, rng):
    """For two-way tables, where each step is three matrix products."""
    left_factor, right_factor = (
        rng.random((len(table), classes)),
        rng.random((classes, table.shape[1])),
    )
    for _ in range(iterations):
        ratios = table / (left_factor @ right_factor)
        left_factor, right_factor = (
            left_factor * (ratios @ right_factor.T),
            right_factor * (left_factor.T @ ratios),
        )
        right_factor /= right_factor.sum(axis=1, keepdims=True)
    return left_factor @ right_factor


@job(
    "Three latent classes, 20 × 200 iterations",
    {"4×4": 4, "12×12": 12, "40×40": 40},
    peer="NumPy",
    of=[likelihood.fit_latent_classes],
)
def prepare_latent_classes(rng, side):
    table = rng.poisson(20, (side, side))

    def run_ours():
        likelihood.fit_latent_classes(table, 3, tolerance=0, max_iterations=200, rng=rng)

    return run_ours, lambda: [run_numpy_em(table, 3, 200, rng) for _ in range(20)]


@job(
    "Nonnegative rank of a table of rank 3",
    {"4×4": 4, "18×18": 18, "60×60": 60},
    of=[likelihood.nonnegative_rank],
)
def prepare_nonnegative_rank(rng, side):
    rows, columns = rng.uniform(0, 2 * np.pi, (2, side))
    table = 1 + rng.uniform(0.3, 1) * np.cos(rows[:, None] - columns)
    return lambda: likelihood.nonnegative_rank(table)
