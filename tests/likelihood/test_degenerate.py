import numpy as np

from algstat_widgets import likelihood
from algstat_widgets.likelihood import Model, models
from tests.degenerate import Call, list_untested_functions, parametrize_calls

FORMULAS = ["t^2", "t(1 - t)", "(1 - t)^2"]
CURVE = Model(FORMULAS, bounds=(0, 1))
TABLE = np.array([[4, 2, 1, 0], [1, 3, 2, 2], [1, 1, 5, 3], [5, 5, 3, 2]])

CALLS = [
    Call(Model, FORMULAS, ["t"], bounds=(0, 1)),
    Call(CURVE.distributions, [[0.3], [0.5]]),
    Call(likelihood.ml_degree, FORMULAS),
    Call(likelihood.critical_points, CURVE, [30, 50, 20]),
    Call(likelihood.critical_points, models.independence(), [[3, 1], [2, 5]]),
    Call(likelihood.log_likelihood, [[0.5, 0.5], [0.2, 0.8]], [3, 4]),
    Call(likelihood.mix_classes, [0.5, 0.5], [[[1, 0], [0, 1]], [[1, 0], [0, 1]]]),
    Call(likelihood.flattening, TABLE, [1]),
    Call(likelihood.fit_latent_classes, TABLE, starts=2, max_iterations=50, rng=0),
    Call(likelihood.nonnegative_rank, TABLE),
    Call(likelihood.rectangle_table, 0.3, 0.4),
    Call(models.coins),
    Call(models.low_rank, 3, 3, 2),
    Call(models.independence),
    Call(models.binary_cycle),
    Call(models.toric, [[0, 1, 2], [1, 1, 1]], [1, 2, 1]),
]


@parametrize_calls(CALLS)
def test_degenerate_input(call):
    call.assert_handles_degenerate_input()


def test_every_function_is_covered():
    assert list_untested_functions(likelihood, CALLS) == []
