import itertools
from collections import Counter
from fractions import Fraction
from math import factorial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from algstat_widgets import tables

genotypes = st.tuples(*[st.integers(0, 60)] * 3).filter(any)


def compute_reference_pvalue(aa, ab, bb):
    a, b = 2 * aa + ab, 2 * bb + ab
    weights = {
        h: Fraction(2**h, factorial((a - h) // 2) * factorial(h) * factorial((b - h) // 2))
        for h in range(ab % 2, min(a, b) + 1, 2)
    }
    return sum(w for w in weights.values() if w <= weights[ab]) / sum(weights.values())


@pytest.mark.parametrize(
    ("counts", "pvalue", "midp", "pearson"),
    [  # R's HardyWeinberg 1.7.8
        ((298, 489, 213), 0.655663488562095, 0.63309653294289, 0.221489587646586),
        ((2, 2, 2), 0.480519480519481, 0.285714285714286, 0.666666666666667),
        ((83, 13, 4), 0.0102934335488748, 0.00560614650829206, 9.50653432206086),
        ((79, 21, 0), 0.593645175927317, 0.438843338185342, 1.376361536781),
        ((0, 10, 0), 0.00690640628721124, 0.00413518370174717, 10),
        ((25, 50, 25), 1, 0.920708637335242, 0),
    ],
)
def test_agrees_with_r(counts, pvalue, midp, pearson):
    result = tables.hardy_weinberg_test(counts)
    assert (result.pvalue, result.midp) == pytest.approx((pvalue, midp), rel=1e-10)
    assert tables.fit_hardy_weinberg(counts).pearson == pytest.approx(pearson)


@given(genotypes)
def test_agrees_with_exact_arithmetic(counts):
    assert tables.hardy_weinberg_test(counts).pvalue == pytest.approx(
        compute_reference_pvalue(*counts), 1e-10, 0
    )


@pytest.mark.parametrize("counts", [(400, 0, 400), (300, 400, 300), (2000, 30, 9)])
def test_tiny_pvalues_keep_relative_precision(counts):
    assert tables.hardy_weinberg_test(counts).pvalue == pytest.approx(
        compute_reference_pvalue(*counts), 1e-9, 0
    )


def test_null_distribution_matches_allele_permutations():
    deals = Counter(
        sum((2 * person in allele_slots) != (2 * person + 1 in allele_slots) for person in range(6))
        for allele_slots in itertools.combinations(range(12), 5)
    )
    null = tables.hardy_weinberg_test((1, 3, 2)).null
    assert null.probabilities == pytest.approx([deals[h] / deals.total() for h in null.values])


def test_millions_of_people_approach_the_chi_squared_limit():
    counts = (12_505_000, 24_990_000, 12_505_000)
    limit = stats.chi2.sf(tables.fit_hardy_weinberg(counts).pearson, 1)
    assert tables.hardy_weinberg_test(counts).pvalue == pytest.approx(limit, rel=2e-3)


@given(genotypes)
def test_the_fit_maximizes_the_likelihood(counts):
    best = optimize.minimize_scalar(
        lambda theta: -np.dot(counts, stats.binom.logpmf([2, 1, 0], 2, theta)), bounds=(0, 1)
    )
    assert tables.fit_hardy_weinberg(counts).theta == pytest.approx(best.x, abs=1e-4)


def test_labels_decide_which_count_is_the_heterozygote():
    people = pd.Series(["AG"] * 5 + ["GA"] * 4 + ["GG"] * 3 + ["AA"])
    assert tables.as_genotypes(people.value_counts()).counts == (1, 9, 3)
    assert tables.as_genotypes({"C/T": 4, "C/C": 9}).counts == (9, 4, 0)


@pytest.mark.parametrize(
    ("counts", "cause"),
    [
        ((1, -2, 3), "negative, but the count of AB is -2"),
        ((1, 2, 0.5), "whole numbers.*BB"),
        ((np.nan, 2, 3), "AA is missing"),
        ((0, 0, 0), "all zero"),
        ((1, 2), "three counts"),
        ((10**11, 1, 1), "limit"),
    ],
)
def test_bad_counts(counts, cause):
    with pytest.raises(ValueError, match=cause):
        tables.hardy_weinberg_test(counts)
