import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from algstat_widgets import datasets, mixtures
from algstat_widgets.mixtures import Mixture
from tests.mixtures.random_mixtures import (
    compute_distance_to_nearest,
    flatten_parameters,
    generate_mixture,
)


def test_the_derived_nonic_is_the_one_that_is_solved():
    derived = sp.Poly(mixtures.derive_nonic(), sp.Symbol("x")).all_coeffs()
    assert derived == mixtures.nonic_coefficients(*sp.symbols("m3 lambda4 lambda5"))


def test_moments_agree_with_scipy():
    parts = stats.norm(-1, 2), stats.norm(3, 0.5)
    expected = [0.3 * parts[0].moment(n) + 0.7 * parts[1].moment(n) for n in range(1, 8)]
    assert Mixture([0.3, 0.7], [-1, 3], [4, 0.25]).moments(7) == pytest.approx(expected)


def test_the_crabs():
    result = mixtures.fit_moments(np.arange(1, 30), counts=datasets.crabs().counts)
    assert result.mean == pytest.approx(16.799)
    actual = [[m.weights[0], *m.means - 16.799, *np.sqrt(m.variances)] for m in result.admissible]
    expected = [
        [0.42406, -3.40099, 2.50411, 4.51164, 3.10942],
        [0.53298, -2.42702, 2.76975, 4.77025, 2.87726],
    ]
    assert np.array(actual) == pytest.approx(np.array(expected), abs=1e-5)


def test_all_nine_solutions_solve_the_equations_and_the_truth_is_first():
    rng = np.random.default_rng(0)
    for _ in range(200):
        truth = generate_mixture(2, rng)
        result = mixtures.solve_moments(truth.moments(6), 2)
        assert len(result.solutions) == 9
        assert flatten_parameters(result.best) == pytest.approx(flatten_parameters(truth), abs=1e-6)
        for solution in result.solutions:
            assert solution.moments(5) == pytest.approx(truth.moments(5), rel=1e-4, abs=1e-4)


@pytest.mark.parametrize("perturbation", [0, 1e-12, 1e-9, 1e-6, 1e-5, 1e-3])
def test_at_and_near_symmetry(perturbation):
    for truth in (
        Mixture([0.5 + perturbation, 0.5 - perturbation], [-1, 1], [0.5, 0.5]),
        Mixture([0.3, 0.7], [2, 2 + perturbation], [1, 3]),
    ):
        assert compute_distance_to_nearest(truth, mixtures.solve_moments(truth.moments(6))) < 2e-3


def test_a_low_weight_component_is_not_mistaken_for_symmetry():
    truth = Mixture([1e-8, 1 - 1e-8], [0.4, 2.3], [2.1, 3.7])
    assert compute_distance_to_nearest(truth, mixtures.solve_moments(truth.moments(6))) < 1e-3


def test_symmetric_cases_have_notes():
    assert "give m₆" in repr(mixtures.solve_moments([0, 1, 0, 4, 0]))
    single = mixtures.solve_moments(Mixture([1], [2], [3]).moments(5))
    assert flatten_parameters(single.best) == pytest.approx([1, 2, 3])
    assert "one Gaussian" in repr(single)


def test_no_admissible_solution_says_why():
    result = mixtures.fit_moments([-1, 0, 0, 0, 0, 0, 0, 0, 0, 1])
    with pytest.raises(ValueError, match="none also matches m₆"):
        _ = result.best


@given(st.floats(-1e6, 1e6), st.floats(1e-2, 1e6))
def test_units_and_offset_do_not_matter(shift, scale):
    crabs = datasets.crabs()
    plain = mixtures.fit_moments(crabs).best
    moved = mixtures.fit_moments(shift + scale * 100 * crabs.values, counts=crabs.counts).best
    assert moved.weights == pytest.approx(plain.weights, abs=1e-5)


def test_counts_equal_repeated_values():
    crabs = datasets.crabs()
    raw = mixtures.fit_moments(np.repeat(crabs.values, crabs.counts))
    assert flatten_parameters(raw.best) == pytest.approx(
        flatten_parameters(mixtures.fit_moments(crabs).best)
    )


def test_samples_follow_the_mixture():
    truth = Mixture([0.3, 0.7], [-2, 1], [1, 0.25])
    assert (
        compute_distance_to_nearest(truth, mixtures.fit_moments(truth.sample(200_000, rng=0)))
        < 0.03
    )


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: mixtures.fit_moments([3, 3, 3]), "constant"),
        (lambda: mixtures.fit_moments([]), "empty"),
        (lambda: mixtures.fit_moments([0, 1e200, 3e200]), "rescale"),
        (lambda: mixtures.solve_moments([0, 1e-300, 1, 1, 1]), "beyond the limit"),
        (lambda: mixtures.fit_moments([1, np.nan, 2]), "position 1 is missing"),
        (lambda: mixtures.fit_moments([1, 2], counts=[1, -1]), "negative"),
        (lambda: mixtures.fit_moments([1, 2], counts=[1]), "one entry per value"),
        (lambda: mixtures.solve_moments([0, 1, 0], 2), "5 raw moments"),
        (lambda: mixtures.solve_moments([2, 1, 0, 0, 0], 2), "variance"),
        (lambda: mixtures.solve_moments(Mixture([1], [1e5], [1]).moments(5)), "Centre the data"),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_symmetric_moments_with_a_small_sixth_moment_name_the_cause():
    # With equal means and variance 1, the Cauchy–Schwarz inequality gives m₆ > 5m₄²/3 = 60.
    assert mixtures.solve_moments([0, 1, 0, 6, 0, 61]).admissible
    result = mixtures.solve_moments([0, 1, 0, 6, 0, 59])
    assert not result.admissible
    assert "match m₁ … m₅, but none also matches m₆" in result.notes[-1]
