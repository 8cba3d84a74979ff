import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from algstat_widgets import mixtures
from algstat_widgets.mixtures import Mixture, MultivariateMixture


def generate_two_component_mixture(n, seed):
    rng = np.random.default_rng(seed)
    roots = rng.normal(size=(2, n, n))
    covariances = roots @ roots.swapaxes(1, 2) + np.eye(n)
    return MultivariateMixture([0.4, 0.6], rng.normal(size=(2, n)), covariances)


def test_moments_and_cumulants_are_derivatives_of_the_generating_function():
    s, t, alpha = sp.symbols("s t alpha1")

    def gaussian(c):
        m1, m2, a, b, d = sp.symbols(f"mu{c}_1 mu{c}_2 sigma{c}_11 sigma{c}_12 sigma{c}_22")
        return sp.exp(m1 * s + m2 * t + (a * s**2 + 2 * b * s * t + d * t**2) / 2)

    generating = alpha * gaussian(1) + (1 - alpha) * gaussian(2)
    for function, actual in (
        (generating, mixtures.symbolic_moments(2, 2, 3)),
        (sp.log(generating), mixtures.symbolic_cumulants(2, 2, 3)),
    ):
        assert len(actual) == 9
        for i, j in [(0, 1), (1, 1), (2, 1)]:
            derivative = function.diff(s, i, t, j, simplify=False).subs({s: 0, t: 0})
            assert sp.expand(derivative - actual[i, j]) == 0


def test_a_gaussian_has_two_cumulants():
    assert Mixture([1], [1e4], [3]).cumulants(8) == pytest.approx([1e4, 3, 0, 0, 0, 0, 0, 0])
    assert {sum(a) for a, value in mixtures.symbolic_cumulants(1, 3, 5).items() if value} == {1, 2}


def test_sample_moments_approach_the_exact_ones():
    mixture = generate_two_component_mixture(2, 0)
    data = mixture.sample(200_000, rng=0)
    actual = mixtures.sample_moments(data, 3)
    assert actual[2, 1] == pytest.approx(np.mean(data[:, 0] ** 2 * data[:, 1]))
    assert actual == pytest.approx(mixture.moments(3), abs=0.1)
    binned = mixtures.sample_moments(data[:3], 4, counts=[2, 0, 1])
    assert binned == pytest.approx(mixtures.sample_moments(data[[0, 0, 2]], 4))


@pytest.mark.parametrize(
    ("k", "n", "order", "dimension", "defect"),
    [
        (2, 1, 5, 5, 0),
        (3, 1, 8, 8, 0),
        (3, 1, 7, 7, 0),
        (1, 3, 1, 3, 0),
        (2, 2, 3, 9, 0),
        (2, 3, 3, 17, 2),
        (2, 3, 4, 19, 0),
        (2, 4, 3, 27, 2),
        (3, 5, 3, 51, 4),
    ],
)
def test_dimensions(k, n, order, dimension, defect):
    variety = mixtures.moment_variety(k, n, order)
    assert (variety.dimension, variety.defect) == (dimension, defect)


@pytest.mark.parametrize(("k", "n", "order"), [(2, 3, 3), (3, 2, 4), (3, 5, 3)])
def test_the_dimension_is_the_rank_of_the_symbolic_jacobian(k, n, order):
    moments = list(mixtures.symbolic_moments(k, n, order).values())
    symbols = sorted(set().union(*(moment.free_symbols for moment in moments)), key=str)
    function = sp.lambdify([symbols], moments)
    point = np.random.default_rng(0).normal(size=len(symbols))
    jacobian = np.imag(function(point[:, None] + 1e-30j * np.eye(len(point)))) / 1e-30
    assert np.linalg.matrix_rank(jacobian) == mixtures.moment_variety(k, n, order).dimension


@given(st.integers(1, 4), st.floats(0.05, 0.95), st.floats(0.2, 0.9))
def test_along_the_fiber_only_the_fourth_moments_move(n, weight, stretch):
    start = generate_two_component_mixture(n, n)
    moved = mixtures.along_fiber(start, weight, stretch)
    assert moved.moments(3) == pytest.approx(start.moments(3), abs=1e-9)
    assert moved.moments(4) != pytest.approx(start.moments(4), abs=1e-5)
    assert mixtures.along_fiber(moved, 0.4, 1 / stretch).covariances == pytest.approx(
        start.covariances
    )


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: mixtures.moment_variety(50, 10, 3), "the limit is 700"),
        (lambda: mixtures.moment_variety(2, 10, 10), "the limit is 5,000"),
        (lambda: mixtures.symbolic_cumulants(5, 5, 8), "too long"),
        (lambda: mixtures.cumulants({(2,): 1}), r"needs the moment \(1,\)"),
        (lambda: mixtures.sample_moments([[1, 2], [3, np.nan]], 2), r"\(1, 1\) is missing"),
        (lambda: MultivariateMixture([1], [[0, 0]], [[[1, 1], [0, 1]]]), "not symmetric"),
        (lambda: MultivariateMixture([1], [0, 0], np.eye(2)), "shapes"),
        (
            lambda: mixtures.along_fiber(generate_two_component_mixture(3, 0), 1, 1),
            "strictly between",
        ),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
