"""The regression test and the mixed score, against derivations and simulations."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from algstat_widgets import causal
from algstat_widgets.causal.learning.scores import as_score
from algstat_widgets.causal.monitoring import monitor_search
from benchmarks.independence_levels import DESIGNS, compute_rejection_rate, simulate_data


@pytest.mark.parametrize("design", DESIGNS, ids=" given ".join)
def test_default_test_holds_its_level(design):
    rng = np.random.default_rng(0)
    settings = itertools.product((100, 1000), range(4))
    rates = [compute_rejection_rate(rng, 2, design, *setting) for setting in settings]
    assert np.mean(rates) < 0.075 and max(rates) < 0.16  # 720 tests, 90 in each setting


@pytest.mark.parametrize("kind", ["binary", "nominal", "Likert", "Poisson", "censored"])
def test_default_test_has_power(kind):
    assert compute_rejection_rate(np.random.default_rng(0), 2, (kind, kind), 1000, 1, 0.8) > 0.8


def test_simulation_detects_an_unsuitable_test():
    rng, design = np.random.default_rng(0), ("Poisson", "continuous")
    assert compute_rejection_rate(rng, 2, design, 1000, 1, test="fisher_z") > 0.5


def compute_residuals(values, design):
    return values - design @ np.linalg.lstsq(design, values)[0]


def test_pvalue_is_the_larger_of_anova_and_the_robust_test():
    rng = np.random.default_rng(0)
    larger_sides = set()
    for _ in range(10):
        z, x = rng.integers(0, 3, (2, 90))
        y = z + 0.3 * x + rng.normal(size=90)
        strata, indicators = np.eye(3)[z], np.eye(3)[x][:, 1:]
        y_residuals, x_residuals = (
            compute_residuals(y, strata),
            compute_residuals(indicators, strata),
        )
        error = compute_residuals(y_residuals, x_residuals)
        explained = y_residuals @ y_residuals - error @ error
        anova_pvalue = stats.f.sf(explained / 2 / (error @ error / 85), 2, 85)
        products = np.linalg.qr(x_residuals)[0] * y_residuals[:, None]
        products /= np.sqrt(1 - 1 / np.bincount(z)[z])[:, None]
        gram = products @ products.T  # the statistic is sᵀ gram s for random signs s
        mean, variance = np.trace(gram), 4 * (np.triu(gram, 1) ** 2).sum()
        robust_pvalue = stats.gamma.sf(explained, mean**2 / variance, scale=variance / mean)
        data = {"x": x.astype(str), "y": y, "z": z.astype(str)}
        pvalue = causal.independence_test(data, "x", "y", "z").pvalue
        assert pvalue == pytest.approx(max(anova_pvalue, robust_pvalue))
        larger_sides.add(anova_pvalue > robust_pvalue)
    assert larger_sides == {False, True}


def test_mixed_score_of_an_edge_is_the_likelihood_ratio_of_a_linear_model():
    rng = np.random.default_rng(0)
    z, x = rng.integers(0, 4, 200), rng.normal(size=200)
    y = x + (z == 2) + rng.normal(size=200)
    error = compute_residuals(y, np.column_stack([x, np.eye(4)[z]]))
    expected = 100 * np.log(y.var() / error.var()) - 4 * np.log(200) / 2
    data = {"x": x, "y": y, "z": z.astype(str)}
    assert causal.bic(data, "x --> y <-- z") == pytest.approx(expected, abs=1e-3)


def test_mixed_gains_equal_differences_of_an_equivalent_score():
    data = simulate_data(np.random.default_rng(0), ("any", "nominal"), 300, 2)
    score = as_score(data)
    for y, parents in (0, 0), (3, 0b11), (1, 0b110100):
        others = [x for x in range(len(data)) if not (parents | 1 << y) >> x & 1]
        expected = [
            score.compute_local_score(y, parents | 1 << x) - score.compute_local_score(y, parents)
            for x in others
        ]
        assert score.get_gains(y, parents)[others] == pytest.approx(expected)
    chain, fork = [(0, 2), (2, 3)], [(2, 0), (2, 3)]
    assert causal.bic(data, chain) == pytest.approx(causal.bic(data, fork))


@pytest.mark.parametrize("search", [causal.pc, causal.ges, causal.exact_search, causal.mmhc])
@pytest.mark.parametrize("kind", ["count", "censored"])
def test_searches_add_no_edge_between_nonlinear_effects(search, kind):
    rng = np.random.default_rng(0)
    z = rng.normal(size=5000)
    if kind == "count":
        columns = [z, *rng.poisson(np.exp(1.5 * z), (2, 5000))]
    else:
        columns = np.vstack([z, z + rng.normal(size=(2, 5000))]).clip(0)
    assert search(dict(zip("zxy", columns, strict=True))).graph == causal.Graph.parse(
        "x --- z --- y"
    )


def test_mixed_score_accepts_nested_categories():
    rng = np.random.default_rng(0)
    town = rng.integers(0, 6, 500)
    frame = pd.DataFrame({"town": town, "region": town // 3}).astype("category")
    frame["y"] = town % 2 + rng.normal(size=500)
    assert causal.ges(frame).graph == causal.Graph.parse("region --- town --- y")


def test_level_holds_for_censored_columns_close_to_a_given_one():
    rng, pvalues = np.random.default_rng(0), []
    for _ in range(40):
        z = rng.normal(size=1000)
        x, y = (6 * z + rng.normal(size=(2, 1000))).clip(0)
        pvalues.append(causal.independence_test({"x": x, "y": y, "z": z}, "x", "y", "z").pvalue)
    assert np.mean(np.array(pvalues) <= 0.05) <= 0.15


def test_rank_test_refuses_tied_columns():
    data = simulate_data(np.random.default_rng(0), ("censored", "continuous"), 200, 1)
    with pytest.raises(ValueError, match="discrete or tied"):
        causal.pc(data, test="rank")


@pytest.mark.parametrize(("cuts", "dtype"), [([0], int), ([-6, 0, 6], int), ([-3, 3], str)])
def test_level_holds_for_steep_steps_of_a_given_column(cuts, dtype):
    rng, pvalues = np.random.default_rng(0), []
    for _ in range(40):
        z = rng.normal(size=1000)
        x, y = np.digitize(6 * z + rng.normal(size=(2, 1000)), cuts).astype(dtype)
        pvalues.append(causal.independence_test({"x": x, "y": y, "z": z}, "x", "y", "z").pvalue)
    assert np.mean(np.array(pvalues) <= 0.05) <= 0.15
    shared = 6 * z + rng.normal(size=1000)
    x, y = np.digitize(shared + 0.5 * rng.normal(size=(2, 1000)), cuts).astype(dtype)
    assert causal.independence_test({"x": x, "y": y, "z": z}, "x", "y", "z").pvalue < 1e-3


def test_grouping_by_conditioning_set_keeps_the_order_of_the_pvalues():
    test = causal.RegressionTest(simulate_data(np.random.default_rng(0), ("any", "any"), 200, 2))
    queries = np.array(list(itertools.permutations(range(4))), np.int32)
    with monitor_search("Test", None, "", "tests") as monitor:
        assert test.run_queries(queries, monitor) == pytest.approx(test.pvalues(queries))
