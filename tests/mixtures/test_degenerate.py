import numpy as np

from algstat_widgets import mixtures
from algstat_widgets.mixtures import Mixture, MultivariateMixture
from tests.degenerate import (
    Call,
    generate_degenerate_values,
    list_untested_functions,
    parametrize_calls,
)

TWO = Mixture([0.3, 0.7], [-2, 2], [1, 0.5])
PLANE = MultivariateMixture([0.4, 0.6], [[0, 0], [1, 2]], [np.eye(2), np.eye(2)])
VALUES, COUNTS = np.arange(9.0), [1, 8, 15, 7, 3, 9, 21, 10, 2]


@generate_degenerate_values.register
def _(value: Mixture):
    parts = value.weights, value.means, value.variances
    changes = [(0, [0, 1]), (0, [-1, 2]), (1, [0, 0]), (1, [0, 1e100]), (1, [1j, -1j])]
    changes += [(2, [0, 0]), (2, [1e-300, 1]), (2, [1e100, 1]), (2, [-1, 1])]
    changed = [Mixture(*parts[:index], new, *parts[index + 1 :]) for index, new in changes]
    return [Mixture([1], [0], [1]), *changed]


@generate_degenerate_values.register
def _(value: MultivariateMixture):
    parts = value.weights, value.means, value.covariances
    changes = [(0, [0, 1]), (1, 0 * value.means), (1, 1e100 * value.means), (2, 0 * parts[2])]
    changed = [
        MultivariateMixture(*parts[:index], new, *parts[index + 1 :]) for index, new in changes
    ]
    return [MultivariateMixture([1], [[0]], [[[1]]]), *changed]


SHAPES = {"weights": [0.4, 0.6], "equal_variances": True}
CALLS = [
    Call(Mixture, TWO.weights, TWO.means, TWO.variances),
    *(Call(method, TWO, 4) for method in (Mixture.moments, Mixture.cumulants)),
    Call(Mixture.pdf, TWO, VALUES),
    Call(Mixture.log_likelihood, TWO, VALUES, COUNTS),
    Call(Mixture.rescale, TWO, 1, 2),
    Call(Mixture.sample, TWO, 5, rng=0),
    Call(MultivariateMixture, PLANE.weights, PLANE.means, PLANE.covariances),
    Call(MultivariateMixture.moments, PLANE, 4),
    Call(MultivariateMixture.cumulants, PLANE, 4),
    Call(MultivariateMixture.sample, PLANE, 5, rng=0),
    Call(mixtures.Sample, VALUES, COUNTS),
    Call(mixtures.as_sample, VALUES, COUNTS),
    Call(mixtures.as_sample(VALUES).compute_standard_moments, 4),
    Call(mixtures.solve_moments, TWO.moments(6)),
    Call(mixtures.solve_moments, TWO.moments(4), **SHAPES),
    Call(mixtures.fit_moments, VALUES, counts=COUNTS),
    Call(mixtures.fit_moments, VALUES, equal_variances=True),
    Call(mixtures.fit_em, VALUES, counts=COUNTS, max_iterations=50),
    Call(mixtures.fit_em, VALUES - 4, weights=TWO.weights, start=TWO, max_iterations=50),
    Call(mixtures.bootstrap, VALUES, counts=COUNTS, draws=3, rng=0),
    Call(mixtures.bootstrap(VALUES, counts=COUNTS, draws=3, rng=0).interval),
    Call(mixtures.standard_root, TWO),
    Call(mixtures.nonic_coefficients, 0.5, 1, 2),
    Call(mixtures.cumulants, TWO.moments(4)),
    Call(mixtures.cumulants, PLANE.moments(2)),
    Call(mixtures.sample_moments, PLANE.sample(9, rng=0), 3, counts=COUNTS),
    Call(mixtures.moment_equations, 1, 2),
    Call(mixtures.symbolic_moments, 2, 1, 2),
    Call(mixtures.symbolic_cumulants, 2, 1, 2),
    Call(mixtures.moment_variety, 2, 2, 3),
    Call(mixtures.along_fiber, PLANE, 0.3, 1.1),
    Call(mixtures.fiber_covariances, PLANE, [0.3, 0.5], [1.1, 1]),
]


@parametrize_calls(CALLS)
def test_degenerate_input(call):
    call.assert_handles_degenerate_input()


def test_no_function_is_left_out():
    assert list_untested_functions(mixtures, CALLS) == ["derive_nonic"]  # it takes no input
