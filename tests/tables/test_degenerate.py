import numpy as np
import pandas as pd

from algstat_widgets import tables
from tests.degenerate import Call, list_untested_functions, parametrize_calls

TABLE = [[3, 1, 2], [1, 3, 0]]
CUBE = [[[3, 1], [2, 4]], [[2, 5], [3, 1]]]
PAIRS = [[0, 1], [0, 2], [1, 2]]
MODEL = tables.LogLinearModel((2, 2, 2), PAIRS)
DESIGN = [[1, 1, 1, 1], [0, 1, 2, 3]]
FIBER = tables.fiber(TABLE)


def call_fiber_methods(table):
    fiber = tables.fiber(table, PAIRS)
    drawn = [fiber.sample(2, law, rng=0) for law in ("hypergeometric", "uniform")]
    return fiber.count(), fiber.probabilities, fiber.bounds(), drawn


def run_exact_test_with_design(design, counts):
    return tables.exact_test(counts, tables.LogLinearModel.from_design(design), draws=400, rng=0)


CALLS = [
    Call(tables.as_table, pd.DataFrame(TABLE, ["u", "v"], ["a", "b", "c"])),
    Call(tables.as_genotypes, {"MM": 3, "MN": 5, "NN": 2}),
    Call(tables.genotype_probabilities, [0.2, 0.5], 0.1),
    Call(tables.hardy_weinberg_invariant, [0.2, 0.5, 0.3]),
    Call(tables.sample_genotypes, 0.3, 20, 0.1, rng=0),
    Call(tables.fit_hardy_weinberg, [3, 5, 2]),
    Call(tables.hardy_weinberg_model, 3),
    Call(tables.hardy_weinberg_test, [3, 5, 2], draws=200, rng=0),
    Call(tables.hardy_weinberg_test, [1, 3, 1, 2, 0, 2], draws=200, rng=0),
    Call(tables.hardy_weinberg_test, {"AA": 1, "AB": 2, "BC": 3}, draws=200, rng=0),
    Call(tables.two_by_two, [0.2, 0.5], [0.4, 0.9], 3),
    Call(tables.odds_ratio, [[3, 1], [1, 3]]),
    Call(tables.subtables, TABLE),
    Call(tables.minors, TABLE),
    Call(tables.fit_independence, TABLE),
    Call(tables.independence_test, TABLE),
    Call(tables.LogLinearModel, (2, 3), [0, 1], structural_zeros=np.eye(2, 3)),
    Call(tables.LogLinearModel, {"a": 2, "b": ["x", "y"]}, ["a", "b"]),
    Call(tables.LogLinearModel.graphical, (2, 2, 2), PAIRS[:2]),
    Call(tables.LogLinearModel.from_design, DESIGN, (2, 2)),
    Call(MODEL.fit, CUBE),
    Call(MODEL.check, CUBE),
    Call(MODEL.sweeps, CUBE, 3),
    Call(MODEL.markov_basis),
    Call(MODEL.fit(CUBE).asymptotic_pvalue, 2.0),
    Call(tables.move_kinds, FIBER.model.markov_basis()),
    Call(tables.fiber, TABLE, [0, 1], structural_zeros=[[0, 0, 0], [0, 0, 1]]),
    Call(call_fiber_methods, CUBE),
    Call(FIBER.graph, FIBER.model.markov_basis()),
    Call(FIBER.sample, 5, rng=0),
    Call(tables.exact_test, TABLE, statistic="probability", draws=200, rng=0),
    Call(tables.exact_test, TABLE, draws=200, method="independent draws", rng=0),
    Call(tables.exact_test, CUBE, PAIRS, draws=400, method="Metropolis walk", rng=0),
    Call(run_exact_test_with_design, DESIGN, [3, 1, 2, 2]),
]


@parametrize_calls(CALLS)
def test_degenerate_input(call):
    call.assert_handles_degenerate_input()


def test_every_public_function_is_covered():
    assert list_untested_functions(tables, CALLS) == []
