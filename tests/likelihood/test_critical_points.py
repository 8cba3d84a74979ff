import pickle

import numpy as np
import pytest
import sympy as sp
from scipy import optimize

from algstat_widgets import likelihood
from algstat_widgets.likelihood import Model, critical_points, models

TOSSES = [51, 18, 73, 25, 75]


def compute_claw_tree_probabilities(*changes):
    """Three leaves: all bases equal, one of the three odd, or all different."""
    a, b, c = ([[1 - 3 * e if i == j else e for j in range(4)] for i in range(4)] for e in changes)
    patterns = {(0, 0, 0): 1, (0, 0, 1): 3, (0, 1, 0): 3, (1, 0, 0): 3, (0, 1, 2): 6}
    return [
        copies * sum(a[root][i] * b[root][j] * c[root][k] for root in range(4))
        for (i, j, k), copies in patterns.items()
    ]


@pytest.mark.parametrize(
    ("build", "degree"),
    [
        (models.hardy_weinberg, 1),
        (lambda: models.independence(3, 4), 1),
        (models.binary_cycle, 13),
        (lambda: models.binary_cycle(3), 3),
        (models.coins, 12),
        (lambda: Model(compute_claw_tree_probabilities, ["a", "b", "c"]), 23),
        (lambda: models.low_rank(3, 3, 2), 10),
        (lambda: models.low_rank(3, 4, 2), 26),
        # With a general scaling, the ML degree of a toric model is its degree.
        (lambda: models.toric([[0, 1, 2, 3, 4]], [2, 3, 7, 1, 5]), 4),
        (lambda: models.toric([[0, 0, 1, 1], [0, 1, 0, 1]], [1, 1, 1, 3]), 2),
    ],
)
def test_known_degrees(build, degree):
    actual = likelihood.ml_degree(build())
    assert (actual.degree, actual.confirmed) == (degree, True)


@pytest.mark.parametrize("seed", range(4))
def test_distributions_are_counted_and_not_parameters(seed):
    assert (
        likelihood.ml_degree(Model(["(1 - t^3)^2", "2t^3(1 - t^3)", "t^6"], rng=seed)).degree == 1
    )
    redundant = Model([["a c", "a d"], ["b c", "b d"]], rng=seed)
    assert (redundant.dimension, likelihood.ml_degree(redundant).degree) == (2, 1)
    best = critical_points(redundant, [[1, 2], [3, 4]]).best
    assert best.distribution == pytest.approx(np.outer([0.3, 0.7], [0.4, 0.6]))
    assert best.parameters is None


def test_a_curve_agrees_with_the_roots_of_its_score():
    t, counts = sp.Symbol("t"), [42, 17, 41]
    p = [t**4 + (1 - t) ** 4, 4 * t * (1 - t) ** 3, 6 * t**2 * (1 - t) ** 2 + 4 * t**3 * (1 - t)]
    score = sp.cancel(sum(u * term.diff(t) / term for u, term in zip(counts, p, strict=True)))
    roots = np.sort_complex(np.array(sp.Poly(sp.numer(score)).nroots(), complex).round(8))
    for model in (p, models.grouped_tosses()):
        result = critical_points(model, counts)
        actual = np.sort_complex([point.parameters[0].round(8) for point in result.points])
        assert actual == pytest.approx(roots)
        assert [point.kind for point in result.positive] == ["maximum", "maximum", "minimum"]


def test_local_searches_end_at_the_listed_maxima_of_two_coins():
    model, local_maxima = models.coins(), set()
    for start in np.random.default_rng(0).uniform(0.05, 0.95, (12, 3)):
        peer = optimize.minimize(
            lambda x: -likelihood.log_likelihood(model.distributions(x), TOSSES),
            start,
            bounds=[(0.001, 0.999)] * 3,
        )
        local_maxima.add(round(-peer.fun, 2))
    result = critical_points(model, TOSSES)
    assert {
        round(point.log_likelihood, 2) for point in result.maxima if point.in_bounds
    } == local_maxima
    assert result.best.log_likelihood == pytest.approx(max(local_maxima), abs=0.01)


def test_the_four_cycle_has_one_positive_point_and_it_keeps_the_margins():
    counts = np.random.default_rng(0).integers(1, 50, (2, 2, 2, 2))
    (point,) = critical_points(models.binary_cycle(), counts).positive
    fitted = counts.sum() * point.distribution.reshape(counts.shape)
    for axes in (0, 1), (1, 2), (2, 3), (0, 3):
        assert fitted.sum(axes) == pytest.approx(counts.sum(axes))


def test_global_maximum_of_rank_two_agrees_with_em():
    result = None
    for counts in np.random.default_rng(0).integers(1, 60, (10, 3, 3)):
        result = critical_points(models.low_rank(3, 3, 2), counts, previous=result)
        assert len(result.points) == 10
        em = likelihood.fit_latent_classes(counts, 2, rng=0)
        assert result.best.log_likelihood == pytest.approx(em.log_likelihood, abs=1e-5)


def test_non_generic_data_and_models_get_notes():
    empty = critical_points(models.hardy_weinberg(), {"AA": 0, "AB": 6, "BB": 4})
    assert empty.best.parameters == pytest.approx([0.3], abs=1e-6)
    assert "Empty cells" in repr(empty)
    one_coin = critical_points(models.coins(), [1, 4, 6, 4, 1]).best
    assert one_coin.kind == "singular"
    assert 16 * one_coin.distribution == pytest.approx([1, 4, 6, 4, 1], abs=1e-2)
    assert "parameters out of bounds" in repr(critical_points(models.coins(), [5, 10, 70, 10, 5]))
    cusp = Model(["1 + t^2", "1 + t^3", "1"], bounds=(-1, 1))
    assert "singular or limiting" in repr(critical_points(cusp, [10, 45, 45]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Model("t, 1 - t"), "list of formulas"),
        (lambda: Model(["t", "1 -"]), "Formula 2"),
        (lambda: Model(["t", "q"], ["t"]), "Unknown variable 'q'"),
        (lambda: Model(["t", "0", "1 - t"]), "Outcome 2"),
        (lambda: Model(["t", "2t"]), "dimension 0"),
        (lambda: Model(["1", "2"]), "at least one parameter"),
        (lambda: Model(["t", "1 - t"], bounds=(1, 0)), "bounds"),
        (lambda: models.low_rank(6, 6, 3), "the limit is 14"),
        (lambda: critical_points(models.coins(), [1, 2, 3]), "shape"),
        (lambda: critical_points(models.coins(), [1, 2, -3, 4, 5]), "position 2"),
        (lambda: critical_points(models.coins(), [0] * 5), "all zero"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("counts", [[0, 0, 0, 18, 2], [5, 10, 70, 10, 5], [1, 9, 2, 30, 1]])
def test_best_point_is_the_maximum_over_a_grid_of_the_model(counts):
    model, axis = models.coins(), np.linspace(0, 1, 61)
    grid = np.stack(np.meshgrid(axis, axis, axis), axis=-1).reshape(-1, 3)
    grid_maximum = likelihood.log_likelihood(model.distributions(grid), counts).max()
    best = critical_points(model, counts).best
    assert grid_maximum - 1e-4 <= best.log_likelihood <= grid_maximum + 0.05
    assert best.in_bounds
    assert best.distribution == pytest.approx(model.distributions(best.parameters), abs=1e-6)


def test_best_point_can_lie_on_a_bound():
    result = critical_points(Model(["t", "1 - t"], bounds=(0, 0.5)), [9, 1])
    assert (result.best.kind, result.best.parameters) == ("boundary", pytest.approx([0.5]))
    assert "maximum in bounds" in repr(result)


def test_ml_degree_obeys_the_timeout():
    model = Model(["t^2", "t(1 - t)", "(1 - t)^2"])
    with pytest.raises(ValueError, match="ML degree took more than 0 seconds"):
        likelihood.ml_degree(model, seconds=0)
    assert likelihood.ml_degree(model).degree == 2


def test_results_can_be_pickled():
    result = critical_points(models.coins(), TOSSES)
    restored = pickle.loads(pickle.dumps(result))
    recomputed = critical_points(restored.model, TOSSES, previous=restored)
    assert recomputed.best.distribution == pytest.approx(result.best.distribution)


@pytest.mark.parametrize("inner", ["t^2", "t^2 + t/7", "t^3 - 2t"])
@pytest.mark.parametrize("seed", range(3))
def test_ramification_points_do_not_count_in_the_ml_degree(inner, seed):
    # Each model is the whole simplex of two outcomes, whose only critical point is the data.
    assert likelihood.ml_degree(Model([f"{inner} + 1", "1"], rng=seed)).degree == 1


@pytest.mark.parametrize("bounds", [None, (-np.inf, np.inf), (-10, 10)])
def test_best_has_real_parameters(bounds):
    best = critical_points(Model(["t^2 + 1", "1"], bounds=bounds), [5, 20]).best
    assert best.kind == "boundary"
    assert best.distribution == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize(
    ("bounds", "expected"), [((0, np.inf), 4), ((5, np.inf), 5), ((-np.inf, 3), 3)]
)
def test_infinite_bounds(bounds, expected):
    best = critical_points(Model(["t", "1"], bounds=bounds), [20, 5]).best
    assert best.parameters == pytest.approx([expected])
