import itertools
from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import special, stats

from algstat_widgets import datasets, tables
from algstat_widgets.sampling import NotMixed
from algstat_widgets.tables.fibers import exact
from algstat_widgets.tables.fibers.traces import trace_walk

PAIRS = [[0, 1], [0, 2], [1, 2]]
TIES = [[5, 1, 2], [2, 2, 4], [1, 5, 2]]
CUBE = np.reshape([2, 1, 1, 1, 2, 2, 1, 2, 1, 2, 1, 1], (2, 2, 3))
LOUIS_DEMPSTER = [[0], [3, 1], [5, 18, 1], [3, 7, 5, 2]]


def is_within_monte_carlo_error(result, pvalue, error=0.0):
    return abs(result.pvalue - pvalue) < 4 * np.hypot(result.stderr, error)


@settings(max_examples=20)
@given(
    arrays(int, (2, 2, 2), elements=st.integers(0, 1)).filter(np.any),
    st.sampled_from([None, PAIRS, PAIRS[:2], [[0]]]),
)
def test_a_fiber_against_brute_force(counts, margins):
    fiber = tables.fiber(counts, margins)
    design = fiber.model.design
    choices = itertools.combinations_with_replacement(range(8), counts.sum())
    everything = np.array([np.bincount(cells, minlength=8) for cells in choices])
    members = everything[(everything @ design.T == design @ counts.ravel()).all(axis=1)]
    assert sorted(fiber.tables.reshape(-1, 8).tolist()) == sorted(members.tolist())
    assert fiber.count() == len(members)
    lower, upper = (bound.counts.ravel().tolist() for bound in fiber.bounds())
    assert (lower, upper) == (members.min(axis=0).tolist(), members.max(axis=0).tolist())
    weights = 1 / special.factorial(fiber.tables).reshape(-1, 8).prod(axis=1)
    assert fiber.probabilities == pytest.approx(weights / weights.sum())
    assert nx.is_connected(fiber.graph())


def test_ties_and_tiny_pvalues():
    assert tables.exact_test(TIES).pvalue == pytest.approx(3111107 / 18559827, rel=1e-12)
    tiny = tables.exact_test([[22, 0], [0, 102]], statistic="probability")
    assert tiny.pvalue == pytest.approx(7.175e-25, rel=1e-3, abs=0)


@given(arrays(int, (2, 2), elements=st.integers(0, 400)).filter(np.any))
def test_agrees_with_fishers_exact_test(counts):
    ours = tables.exact_test(counts, statistic="probability").pvalue
    assert ours == pytest.approx(stats.fisher_exact(counts).pvalue, rel=1e-8, abs=0)


@pytest.mark.parametrize(
    ("counts", "margins", "law"),
    [
        ([[2, 1, 0], [1, 1, 2], [0, 2, 1]], None, "hypergeometric"),  # shuffled
        ([[5, 2, 1], [1, 4, 2], [2, 1, 6]], None, "hypergeometric"),  # cell by cell
        ([[12, 7, 9], [3, 1, 2]], None, "hypergeometric"),
        (CUBE, PAIRS[1:], "hypergeometric"),
        (CUBE // 2, None, "hypergeometric"),
        (CUBE, PAIRS, "hypergeometric"),  # Metropolis walk
        (8 * CUBE, PAIRS, "hypergeometric"),  # Metropolis walk with multiples of moves
        (CUBE, PAIRS, "uniform"),
    ],
)
def test_samplers_match_the_enumerated_distribution(counts, margins, law):
    fiber = tables.fiber(counts, margins)
    sample_counts = Counter(table.tobytes() for table in fiber.sample(30_000, law, rng=0))
    observed = np.array([sample_counts[table.tobytes()] for table in fiber.tables])
    assert observed.sum() == 30_000
    expected = 30_000 * (
        fiber.probabilities if law != "uniform" else np.full(len(observed), 1 / len(observed))
    )
    pooled = np.where(expected > 10, np.arange(len(expected)) + 1, 0)
    observed, expected = (
        np.bincount(pooled, frequencies)[np.unique(pooled)] for frequencies in (observed, expected)
    )
    assert stats.chisquare(observed, expected).pvalue > 1e-3


def test_traced_walk_matches_the_enumerated_distribution():
    fiber = tables.fiber([[3, 1, 2], [1, 3, 2]])
    path = trace_walk(fiber, fiber.model.markov_basis(), 0, 40_000, 0).path
    assert np.bincount(path) / len(path) == pytest.approx(fiber.probabilities, abs=0.012)


@pytest.mark.parametrize(
    ("statistic", "birthdays", "berkeley"),
    [  # 10⁶ draws by R's r2dtable
        ("pearson", 0.677419, 0.002738),
        ("likelihood-ratio", 0.793566, 0.001499),
        ("probability", 0.802390, 0.001544),
    ],
)
def test_agrees_with_r(statistic, birthdays, berkeley):
    assert is_within_monte_carlo_error(
        tables.exact_test(datasets.birthdays(), statistic=statistic, rng=0), birthdays, 5e-4
    )
    result = tables.exact_test(datasets.berkeley(), PAIRS[1:], statistic=statistic, rng=0)
    assert result.method == "independent draws"
    assert is_within_monte_carlo_error(result, berkeley, 5e-5)


def test_no_draw_is_as_extreme_as_hair_and_eye_colour():
    assert tables.exact_test(datasets.hair_eye(), draws=9999, rng=0).pvalue == 1e-4


def test_large_fiber_is_sampled_with_a_note():
    assert "too large to list, so it was sampled" in repr(
        tables.exact_test(20 * np.array(TIES) + 99, draws=99)
    )


def test_every_pvalue_is_labelled():
    result = tables.exact_test([[3, 1], [1, 3]])
    assert (result.pvalue, result.midp) == pytest.approx((34 / 70, 18 / 70))
    lines = [" ".join(line.split()) for line in repr(result).splitlines() if "p-value" in line]
    assert lines == [
        "p-value 0.4857 (exact, by enumeration)",
        "mid-p-value 0.2571",
        "asymptotic p-value 0.1573",
    ]


def test_mcmc_standard_error_is_calibrated():
    truth = tables.exact_test(TIES).pvalue
    results = [
        tables.exact_test(TIES, method="Metropolis walk", draws=4000, rng=seed)
        for seed in range(60)
    ]
    errors = [(result.pvalue - truth) / result.stderr for result in results]
    assert 0.75 < np.sqrt(np.mean(np.square(errors))) < 1.3


@pytest.mark.parametrize(
    ("margins", "method"), [(PAIRS[:2], "independent draws"), (PAIRS, "Metropolis walk")]
)
def test_pvalues_are_uniform_under_the_model(margins, method):
    rng = np.random.default_rng(0)
    means = rng.uniform(1, 3, (3, 3, 1)) * rng.uniform(1, 3, (3, 1, 3))
    pvalues = [
        tables.exact_test(rng.poisson(means), margins, method=method, draws=1000, rng=rng).pvalue
        for _ in range(80)
    ]
    assert stats.kstest(pvalues, "uniform").pvalue > 0.01


def test_millions_of_counts_reach_the_chi_squared_limit():
    counts = np.random.default_rng(0).poisson(10**6, (3, 3, 3))
    for margins in (None, PAIRS):
        result = tables.exact_test(counts, margins, draws=20_000, rng=0)
        assert is_within_monte_carlo_error(result, result.asymptotic_pvalue)


def test_walk_converges_from_large_counts_far_from_the_model():
    result = tables.exact_test(10**11 * CUBE, PAIRS, draws=4000, rng=0)
    assert stats.kstest(result.null.values[::10], stats.chi2(result.df).cdf).pvalue > 1e-3


def test_the_uniform_walk_covers_a_fiber_of_large_counts():
    corners = tables.fiber([[10**6] * 2] * 2).sample(1000, "uniform", rng=0)[:, 0, 0]
    assert stats.kstest(corners, stats.uniform(0, 2 * 10**6).cdf).pvalue > 1e-3


def test_six_binary_variables_are_tested_without_a_basis():
    counts = np.random.default_rng(0).poisson(30, (2,) * 6)
    result = tables.exact_test(
        counts, list(itertools.combinations(range(6), 2)), draws=20_000, rng=0
    )
    assert "out of reach" in repr(result)
    assert is_within_monte_carlo_error(result, result.asymptotic_pvalue, 0.005)


def test_unmixed_walk_raises_not_mixed(monkeypatch):
    monkeypatch.setattr(exact, "MAX_STEPS", 1)
    with pytest.raises(NotMixed, match="not mixed"):
        tables.exact_test(np.eye(40, dtype=int) * 3, method="Metropolis walk", draws=100, rng=0)


def test_structural_zeros_and_empty_levels():
    counts = np.array([[0, 4, 1], [1, 0, 5], [3, 2, 0]])
    result = tables.exact_test(counts, structural_zeros=np.eye(3))
    assert (result.df, len(result.null)) == (1, 5)
    padded = tables.exact_test(np.pad(TIES, (0, 1)))
    assert padded.pvalue == pytest.approx(tables.exact_test(TIES).pvalue)
    assert "Left out because they are empty: X1 = 4" in repr(padded)
    assert "cannot speak" in repr(tables.exact_test([[3, 4], [0, 0]]))


def test_the_same_seed_gives_the_same_answer():
    first, second = (tables.exact_test(datasets.birthdays(), draws=20_000, rng=7) for _ in range(2))
    assert np.array_equal(first.null, second.null)


@pytest.mark.parametrize(
    ("statistic", "pvalue"),
    [
        ("probability", 0.01744233444368),
        ("likelihood-ratio", 0.01294513482445),
        ("pearson", 0.02017023459981),
    ],
)
def test_four_alleles_agree_with_hwxtest(statistic, pvalue):
    result = tables.hardy_weinberg_test(LOUIS_DEMPSTER, statistic=statistic)
    assert (result.pvalue, len(result.null)) == (pytest.approx(pvalue), 162_365)
    for method in ("independent draws", "Metropolis walk"):
        sampled = tables.hardy_weinberg_test(
            LOUIS_DEMPSTER, statistic=statistic, method=method, draws=40_000, rng=0
        )
        assert is_within_monte_carlo_error(sampled, pvalue)


def test_genotype_input_formats_agree():
    flat = [count for row in LOUIS_DEMPSTER for count in row]
    pairs = [(a, b) for i, a in enumerate("ABCD") for b in "ABCD"[: i + 1]]
    square = np.zeros((4, 4), int)
    square[np.tril_indices(4)] = flat
    long = pd.DataFrame(
        [(*pair, count) for pair, count in zip(pairs, flat, strict=True)], columns=["x", "y", "n"]
    )
    labelled = {"/".join(pair): count for pair, count in zip(pairs, flat, strict=True)}
    for data in (
        flat,
        square,
        square.T,
        long,
        labelled,
        long.loc[long.index.repeat(flat), ["x", "y"]],
    ):
        assert tables.hardy_weinberg_test(
            data, statistic="pearson", draws=9, method="independent draws"
        ).statistic == pytest.approx(14.626995718962)
    with pytest.raises(ValueError, match="counted twice"):
        tables.hardy_weinberg_test(square + square.T)


def test_two_alleles_agree_with_the_general_fiber_test():
    general = tables.hardy_weinberg_test((298, 489, 213), method="enumeration")
    assert general.pvalue == pytest.approx(0.655663488562095)


@pytest.mark.parametrize(
    "table",
    [
        [[2_400_000, 2_380_000], [2_390_000, 2_391_000]],
        [[3, 4_000_000], [9_000, 9_000_000_000]],
        [[5_100, 4_900], [3_950, 4_050]],
    ],
)
def test_large_two_by_two_table_is_exact(table):
    result = tables.exact_test(table, statistic="probability", rng=0)
    assert result.exact
    (a, b), (c, d) = table
    corners = np.arange(max(a - 40_000, a - d, 0), min(a + 40_000, a + b, a + c) + 1)
    ratios = (a + b - corners) / (corners + 1) * (a + c - corners) / (d - a + corners + 1)
    logs = np.r_[0, np.cumsum(np.log(ratios[:-1]))]
    weights = np.exp(logs - logs.max())
    expected = weights[weights <= weights[a - corners[0]] * (1 + 1e-7)].sum() / weights.sum()
    assert result.pvalue == pytest.approx(expected, rel=1e-6, abs=0)


def test_sampling_walk_is_thinned_until_it_mixes():
    counts = np.ones((2, 6, 6), int)
    drawn = tables.fiber(counts, [[0, 1], [0, 2], [1, 2]]).sample(200, rng=0)
    assert len({table.tobytes() for table in drawn}) > 190
