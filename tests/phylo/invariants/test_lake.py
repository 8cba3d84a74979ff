import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from algstat_widgets import datasets, phylo
from algstat_widgets.phylo.invariants import lake, simulation_study

FELSENSTEIN_LENGTHS = [0.75, 0.05, 0.75, 0.05, 0.05]


def compute_invariants(lengths, split, model):
    tree = phylo.quartet(lengths, split)
    return phylo.lake_invariants(phylo.pattern_probabilities(tree, model, list("1234")))


@pytest.mark.parametrize(
    ("taxa", "sites", "plus", "minus", "pvalues"),
    [  # counts by PHYLIP's dnainvar 3.697
        (
            "Homo_sapiens Gorilla Macaca_fuscata Lemur_catta",
            893,
            (25, 1, 0),
            (16, 1, 1),
            (0.1055117988, 0.75, 1),
        ),
        ("Homo_sapiens Pan Gorilla Pongo", 895, (3, 0, 0), (0, 1, 0), (0.125, 1, 1)),
    ],
)
def test_primate_counts_agree_with_phylip(taxa, sites, plus, minus, pvalues):
    result = phylo.lake_test(datasets.primates(), taxa.split())
    assert (result.sites, result.plus, result.minus) == (sites, plus, minus)
    assert result.pvalues == pytest.approx(pvalues)
    assert result.split is None


@given(st.lists(st.floats(0.01, 1), min_size=5, max_size=5), st.integers(0, 2), st.floats(0.5, 20))
def test_each_invariant_vanishes_on_the_two_other_trees(lengths, true_index, kappa):
    values = compute_invariants(lengths, phylo.SPLITS[true_index], phylo.K80(kappa))
    assert values[true_index] > 1e-10
    assert np.delete(values, true_index) == pytest.approx(0, abs=1e-15)


def test_invariants_do_not_vanish_under_k81():
    assert np.abs(compute_invariants(FELSENSTEIN_LENGTHS, "12|34", phylo.K81())).min() > 1e-6


@given(st.integers(1, 10**6), st.integers(0, 1000))
def test_the_sign_test_agrees_with_scipy(minus, lead):
    expected = stats.binom.sf(minus + lead - 1, 2 * minus + lead, 0.5)
    assert lake.compute_sign_test_pvalues(minus + lead, minus) == pytest.approx(expected, rel=1e-8)


def test_uninformative_sites_give_p_one_and_decisive_ones_a_tiny_p():
    assert phylo.lake_test(dict.fromkeys("abcd", "ACGT")).pvalues == (1, 1, 1)
    result = phylo.lake_test({"a": "A" * 900, "b": "A" * 900, "c": "C" * 900, "d": "C" * 900})
    assert result.pvalues[0] == pytest.approx(2.0**-900, abs=0)


def test_lake_converges_slowly_and_parsimony_is_inconsistent_in_the_felsenstein_zone():
    rates = phylo.recovery_rates(FELSENSTEIN_LENGTHS, [1000, 10_000], rng=0).rates
    assert rates["Lake"] == pytest.approx([0.53, 0.92], abs=0.04)
    assert rates["parsimony"].max() == 0
    assert (
        simulation_study.compute_parsimony_margin(0.75, 0.05)
        < 0
        < simulation_study.compute_parsimony_margin(0.1, 0.05)
    )


@pytest.mark.parametrize(
    ("taxa", "cause"),
    [
        ("abcx", "Unknown taxon 'x'"),
        ("abc", "four taxa"),
        ("aabc", "must differ"),
        ("abcd", "No site"),
    ],
)
def test_invalid_taxa_are_rejected(taxa, cause):
    with pytest.raises(ValueError, match=cause):
        phylo.lake_test({"a": "A-", "b": "AC", "c": "AC", "d": "NC"}, list(taxa))


@pytest.mark.parametrize(
    ("model", "sites", "violation"),
    [
        (phylo.GTR([1, 8, 1, 1, 8, 1], [0.4, 0.3, 0.08, 0.22]), 100_000, "base frequencies"),
        (phylo.K81(4, 1.8, 0.2), 30_000, "transversion rates"),
    ],
)
def test_a_split_that_a_model_violation_explains_is_withheld(model, sites, violation):
    star = phylo.quartet([0.4, 0.02, 0.4, 0.02, 0])
    result = phylo.lake_test(phylo.simulate(star, sites, model, rng=0))
    assert (result.supported, result.split) == ((1,), None)
    assert violation in result.verdict


def test_a_true_split_survives_unequal_base_frequencies():
    model = phylo.GTR([1, 8, 1, 1, 8, 1], [0.4, 0.3, 0.08, 0.22])
    tree = phylo.quartet([0.1] * 5, "14|23")
    assert (
        phylo.lake_test(phylo.simulate(tree, 20_000, model, rng=0), list("1234")).split == "14|23"
    )
