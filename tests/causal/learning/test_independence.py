import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from algstat_widgets import causal
from algstat_widgets.causal.learning.cells import CellCounter
from algstat_widgets.causal.samples import as_categories
from tests.causal.strategies import iter_statements, simulate_linear_model


def test_fisher_z_agrees_with_the_correlation_of_residuals():
    data = simulate_linear_model(6, 3, 60, 0)[1].to_numpy()
    test = causal.FisherZ(data)
    for size in range(5):
        queries = [(x, y, *z) for x, y, z in iter_statements(range(6)) if len(z) == size]
        expected = []
        for x, y, *given in queries:
            design = np.c_[np.ones(60), data[:, given]]
            residuals = data[:, [x, y]] - design @ np.linalg.lstsq(design, data[:, [x, y]])[0]
            z = np.arctanh(np.corrcoef(residuals.T)[0, 1]) * np.sqrt(57 - size)
            expected.append(2 * stats.norm.sf(abs(z)))
        batch = np.array(queries, np.int32)
        assert test.pvalues(batch) == pytest.approx(expected, rel=1e-8)
        assert (test.are_independent(batch, 0.05) == (np.array(expected) > 0.05)).all()


def test_rank_test_is_invariant_to_increasing_functions():
    model = causal.LinearModel("A --> B --> C <-- D", [1, 1, 1])
    transformed = np.exp(2 * model.sample(2000, rng=0))
    assert (
        causal.pc(transformed, test="rank").graph
        == causal.cpdag(model.dag)
        != causal.pc(transformed).graph
    )
    scores = (stats.norm.ppf(transformed[name].rank() / 2001) for name in "AD")
    rho = stats.pearsonr(*scores).statistic
    actual = causal.independence_test(transformed, "A", "D", test="rank").pvalue
    assert actual == pytest.approx(2 * stats.norm.sf(abs(np.arctanh(rho)) * 1997**0.5))


@pytest.mark.parametrize("test", ["fisher_z", "rank"])
def test_a_true_independence_is_rejected_at_about_the_level(test):
    generator, effects = np.random.default_rng(0), 200
    cause = generator.normal(size=(2000, 1))
    data = np.hstack([generator.normal(size=(2000, effects)) + cause, cause])
    queries = np.array([(x, y, effects) for x in range(effects) for y in range(x)])
    tester = causal.RankTest(np.exp(data)) if test == "rank" else causal.FisherZ(data)
    assert (tester.pvalues(queries) < 0.05).mean() == pytest.approx(0.05, abs=0.006)


@pytest.fixture(scope="module")
def categories():
    equations = {
        "A": lambda noise: np.digitize(noise, [-0.5, 0.5]),
        "B": lambda noise: noise > 0,
        "C": lambda a, b, noise: np.digitize(a + 1.5 * b + noise, [1, 2.5]),
        "D": lambda c, noise: c + noise > 1,
    }
    model = causal.StructuralModel("A --> C; B --> C --> D", equations)
    return model.dag, model.sample(3000, rng=0).astype(str)


def compute_g_square(data):
    """The statistic and the degrees of freedom, for the first two columns given the rest."""
    codes = as_categories(data).values
    return CellCounter(codes).compute_g_squares(np.arange(len(codes), dtype=np.int32)[None])[:, 0]


def compute_expected_df(table):
    """The usual count, or else the mean of G² by scipy's hypergeometric law of each cell."""
    rows, columns, total = table.sum(1)[:, None], table.sum(0), table.sum()
    x = np.arange(rows.max() + 1)[:, None, None]
    terms = stats.hypergeom.pmf(x, total, rows, columns) * special.rel_entr(
        x, rows * columns / total
    )
    return max(2 * terms.sum(), np.prod(np.subtract(table.shape, 1)))


def test_g2_adds_up_the_strata_with_the_levels_that_occur(categories):
    _, data = categories
    tables = [pd.crosstab(part["A"], part["D"]).to_numpy() for _, part in data.groupby(["B", "C"])]
    statistic, df = compute_g_square(data[["A", "D", "B", "C"]])
    parts = (stats.chi2_contingency(table, False, "log-likelihood") for table in tables)
    assert statistic == pytest.approx(sum(part.statistic for part in parts))
    assert df == pytest.approx(sum(map(compute_expected_df, tables)), rel=0.005)
    actual = causal.independence_test(data, "A", "D", ["B", "C"], test="g2")
    assert actual.pvalue == pytest.approx(stats.chi2.sf(statistic, df))


def test_g2_adds_up_scipys_tests_of_full_strata():
    data = pd.DataFrame(np.random.default_rng(0).integers(0, [3, 2, 2, 3], (100_000, 4)))
    parts = [
        stats.chi2_contingency(pd.crosstab(part[0], part[1]), False, "log-likelihood")
        for _, part in data.groupby([2, 3])
    ]
    expected = stats.chi2.sf(sum(part.statistic for part in parts), sum(part.dof for part in parts))
    actual = causal.independence_test(data, 0, 1, [2, 3], test="g2")
    assert actual.pvalue == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("cases", [6, 20, 60, 100, 400])
def test_g2_has_the_degrees_of_freedom_of_its_mean_over_random_tables(cases):
    data = np.random.default_rng(cases).integers(0, [3, 4], (cases, 2))
    table = stats.contingency.crosstab(*data.T).count
    tables = stats.random_table(table.sum(1), table.sum(0)).rvs(200_000, random_state=0)
    mean = 2 * special.rel_entr(tables, stats.contingency.expected_freq(table)).sum() / len(tables)
    usual = np.prod(np.subtract(table.shape, 1))
    assert compute_g_square(data)[1] == pytest.approx(max(mean, usual), rel=0.01)


@pytest.mark.parametrize(
    ("cases", "levels", "given"), [(200, 3, 2), (1000, 3, 3), (1000, 3, 4), (1000, 5, 2)]
)
def test_g2_keeps_its_level_on_sparse_tables(cases, levels, given):
    data = np.random.default_rng(0).integers(levels, size=(cases, 60 + given))
    queries = np.array([(x, y, *range(60, 60 + given)) for x in range(60) for y in range(x)])
    assert 0.005 < (causal.GSquare(data).pvalues(queries) < 0.05).mean() < 0.065


def test_g2_with_more_strata_than_rows_or_than_fit_in_one_table():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.integers(0, [50, 50, 30, 30, 2], (1500, 5)))
    statistic = df = 0
    for _, rows in data.groupby([2, 3, 4]).indices.items():
        table = stats.contingency.crosstab(*data.to_numpy()[rows, :2].T).count
        statistic += 2 * special.rel_entr(table, stats.contingency.expected_freq(table)).sum()
        df += compute_expected_df(table)
    assert compute_g_square(data)[1] == pytest.approx(df, rel=1e-5)
    assert compute_g_square(data)[0] == pytest.approx(statistic)
    assert causal.independence_test(data, 0, 1, [2, 3, 4], test="g2").pvalue > 0.05


def test_the_searches_take_categories(categories):
    dag, data = categories
    for search in causal.pc, causal.mmhc, causal.sparsest_permutation:
        assert search(data, test="g2").graph == dag
    for search in causal.ges, causal.exact_search:
        assert search(data, score="discrete").graph == dag
    table = pd.crosstab(data["C"], data["D"])
    test = stats.chi2_contingency(table, False, "log-likelihood")
    gain = causal.bic(data, "C --> D", score="discrete") - causal.bic(data, "C", score="discrete")
    assert gain == pytest.approx((test.statistic - test.dof * np.log(3000)) / 2)


VALID_DATA = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 4)), columns=list("abcd"))


WIDE = np.random.default_rng(0).normal(size=(25, 30))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: causal.pc(np.c_[WIDE, -WIDE[:, 4]]), "4, 30 are duplicates"),
        (lambda: causal.pc(np.c_[WIDE, WIDE[:, 1] + WIDE[:, 2]], 0.5), "are collinear"),
        (lambda: causal.ges(WIDE), "25 rows and 30 columns. Pass max_parents"),
        (lambda: causal.lingam(WIDE), "more rows than columns"),
        (lambda: causal.greedy_sparsest_permutation(WIDE), "too few rows"),
        (lambda: causal.exact_search(WIDE.T), "at most 20, not 25. Use ges"),
        (lambda: causal.sparsest_permutation(WIDE.T), "at most 15, not 25. Use greedy"),
        (lambda: causal.additive_noise(WIDE.T), "at most 20 variables"),
        (lambda: causal.pc(VALID_DATA, 0), "alpha"),
        (lambda: causal.pc(VALID_DATA, test="fisherz"), "Did you mean 'fisher_z'"),
        (lambda: causal.pc(WIDE.reshape(-1, 3), test="g2"), "more than 50 different"),
        (lambda: causal.pc(causal.random_dag(3)), r"Oracle\(graph\)"),
        (lambda: causal.Covariance([[1, 2], [2, 1]]), "not positive definite"),
        (lambda: causal.Covariance(np.eye(6) * 3 - 0.9, n=4), "not positive semidefinite"),
        (lambda: causal.pc(np.ones((4, 25_001))), "25,000 columns.*cases the rows"),
        (lambda: causal.equal_variances(VALID_DATA / VALID_DATA.std()), "as after standardizing"),
        (lambda: causal.GSquare(VALID_DATA > 0).pvalues([[0, 1, 0]]), "must all differ"),
        (lambda: causal.Oracle("A --> B", latent="C"), "Unknown node 'C'"),
        (lambda: causal.independence_test(VALID_DATA, "a", "b", "a"), "must all differ"),
    ],
)
def test_invalid_arguments_raise(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
