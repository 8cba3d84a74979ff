import numpy as np
import pytest

from algstat_widgets import causal
from algstat_widgets.causal.learning.pruning import _iterate_lasso_path
from algstat_widgets.causal.learning.smoothing import build_kernel_features, run_hsic_test
from tests.causal.strategies import simulate_linear_model


@pytest.mark.parametrize("noise", ["uniform", "laplace", "exponential"])
def test_lingam_finds_the_dag_and_its_weights(noise):
    model, data = simulate_linear_model(7, 2.5, 4000, 1, noise)
    result = causal.lingam(data)
    assert (result.graph, result.notes) == (model.dag, ())
    assert result.weights == pytest.approx(model.weights, abs=0.06)


def test_violated_assumption_is_noted():
    _, data = simulate_linear_model(5, 2, 1000, 0)
    assert "looks Gaussian" in repr(causal.lingam(data))
    assert "variances differ" in repr(causal.equal_variances(data * [1, 2, 3, 4, 5]))


def test_the_compiled_contrasts_agree_with_numpy():
    from algstat_widgets.causal.learning.kernels import compute_residual_contrasts

    values = np.random.default_rng(0).standard_t(2, (3, 2500))
    slopes = np.array([0, 0.3, -0.9])
    u = (values[0] - slopes[:, None] * values) / np.sqrt(1 - slopes**2)[:, None]
    expected = np.mean([np.logaddexp(u, -u) - np.log(2), u * np.exp(-(u**2) / 2)], axis=2).T
    assert compute_residual_contrasts(values, 0, slopes) == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize("seed", range(10))
def test_each_knot_of_the_path_solves_a_lasso(seed):
    rng = np.random.default_rng(seed)
    design = rng.normal(size=(12, 6)) + 2 * rng.normal(size=(12, 1))
    gram, target = design.T @ design, design.T @ rng.normal(size=12)
    *knots, last = _iterate_lasso_path(gram, target)
    for coefficients in knots:
        residual_correlations, active = target - gram @ coefficients, coefficients != 0
        assert residual_correlations[active] == pytest.approx(
            np.abs(residual_correlations).max() * np.sign(coefficients[active])
        )
    assert last == pytest.approx(np.linalg.solve(gram, target))


@pytest.mark.parametrize("seed", range(3))
def test_equal_variances_identify_a_gaussian_dag(seed):
    model, data = simulate_linear_model(8, 3, 20_000, seed)
    assert causal.equal_variances(causal.Oracle(model.dag)).graph == model.dag
    result = causal.equal_variances(data)
    assert (result.graph, result.notes) == (model.dag, ())


def test_hsic_holds_its_level_and_agrees_with_full_kernel_matrices():
    rng = np.random.default_rng(0)
    pvalues = [
        run_hsic_test(*map(build_kernel_features, values)).pvalue
        for values in rng.exponential(size=(300, 2, 1, 100))
    ]
    assert 0.02 < np.mean(np.less(pvalues, 0.05)) < 0.09
    x = rng.normal(size=24)  # as many cases as landmarks
    y, centring = x**2 + rng.normal(size=24), np.eye(24) - 1 / 24
    squares = [np.subtract.outer(values, values) ** 2 for values in (x, y)]
    k, m = (
        centring @ np.exp(-values / np.median(values[values > 0])) @ centring for values in squares
    )
    expected = 24 * np.sum(k * m) / np.trace(k) / np.trace(m)
    assert run_hsic_test(
        build_kernel_features(x[None]), build_kernel_features(y[None])
    ).statistic == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("equation", "noise", "expected"),
    [
        (lambda x, noise: x + x**3 + noise, "gaussian", "X --> Y"),
        (lambda x, noise: x + noise, "uniform", "X --> Y"),
        (lambda x, noise: x + noise, "gaussian", "X --- Y"),
    ],
)
def test_cause_or_effect_decides_unless_the_model_is_linear_and_gaussian(equation, noise, expected):
    data = causal.StructuralModel("X --> Y", {"Y": equation}, noise).sample(600, rng=1)
    assert causal.cause_or_effect(data).graph == causal.Graph.parse(expected)
    assert causal.cause_or_effect(data["Y"] * 1e6, data["X"]).graph == causal.Graph.parse(expected)


def test_additive_noise_finds_a_nonlinear_diamond():
    equations = {
        "B": lambda a, noise: a**2 + noise / 2,
        "C": lambda a, noise: 2 * np.tanh(2 * a) + noise / 2,
        "D": lambda b, c, noise: 2 * np.sin(b) + c + noise / 2,
    }
    model = causal.StructuralModel("A --> B --> D; A --> C --> D", equations, "uniform")
    result = causal.additive_noise(model.sample(600, rng=0))
    # C is nearly additive in B and D too, so 600 cases leave that direction open.
    assert result.graph == causal.Graph.parse("A --> B --> D; A --> C --- D")
    assert all(result.order.index(x) < result.order.index(y) for x, y, *_ in model.dag.edges)


@pytest.mark.parametrize("search", [causal.lingam, causal.equal_variances])
def test_an_unidentified_order_adds_no_edge(search):
    a, b, c, noise = np.random.default_rng(0).normal(size=(4, 2000))
    result = search({"a": a, "b": b, "c": c, "y": (a + b + c + noise) / 10})
    assert result.graph == causal.Graph.parse("a --- y; b --- y; c --- y")


def test_lingam_rarely_directs_an_edge_of_gaussian_data():
    chains = np.random.default_rng(0).normal(size=(40, 500, 8)).cumsum(axis=2)
    graphs = [causal.lingam(chain).graph for chain in chains]
    assert sum(any(edge.is_directed for edge in graph.edges) for graph in graphs) <= 2
