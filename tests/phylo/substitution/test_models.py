import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, stats

from algstat_widgets import phylo

NEWICK = "((a:0.1,b:0.4):0.2,c:0.3,(d:0.05,e:0.6):0.15);"


@given(*[st.floats(0.1, 5)] * 3, st.floats(0, 3))
def test_a_transition_matrix_is_the_exponential_of_its_rates(rate_ag, rate_ac, rate_at, length):
    rates = np.array(
        [
            [0, rate_ac, rate_ag, rate_at],
            [rate_ac, 0, rate_at, rate_ag],
            [rate_ag, rate_at, 0, rate_ac],
            [rate_at, rate_ag, rate_ac, 0],
        ]
    )
    generator = rates / (rate_ag + rate_ac + rate_at) - np.eye(4)
    assert phylo.K81(rate_ag, rate_ac, rate_at).matrix(length) == pytest.approx(
        linalg.expm(length * generator), abs=1e-12
    )


def test_any_rate_matrix_has_its_exponential():
    model = phylo.RateMatrix(np.random.default_rng(0).exponential(size=(4, 4)), [0.25] * 4)
    lengths = np.array([0, 1e-9, 0.3, 7, 500])
    expected = linalg.expm(lengths[:, None, None] * model.rates)
    assert model.matrix(lengths) == pytest.approx(expected, rel=1e-10, abs=1e-20)


def test_pruning_agrees_with_the_sum_over_hidden_states():
    m = phylo.K81().matrix
    branches = map(m, (0.2, 0.1, 0.4, 0.3, 0.15, 0.05, 0.6))
    expected = np.einsum("ru,ua,ub,rc,rv,vd,ve->ebcda", *branches) / 4
    assert phylo.pattern_probabilities(NEWICK, "K81", list("ebcda")) == pytest.approx(expected)


def test_arrays_of_lengths_give_a_stack_of_distributions():
    stack = phylo.pattern_probabilities(phylo.quartet([np.array([0.1, 0.5]), 0.2, 0.3, 0.4, 0.1]))
    assert stack[1] == pytest.approx(
        phylo.pattern_probabilities(phylo.quartet([0.5, 0.2, 0.3, 0.4, 0.1]))
    )


def test_simulated_sites_follow_the_probabilities():
    counts = phylo.pattern_counts(phylo.simulate(NEWICK, 200_000, "K81", rng=0), list("abe"))
    expected = 200_000 * phylo.pattern_probabilities(NEWICK, "K81").sum(axis=(2, 3))
    assert stats.chisquare(counts.ravel(), expected.ravel()).pvalue > 0.001


@pytest.mark.parametrize(
    ("tree", "cause"),
    [
        ("(a:1,b,c:1);", "above b has no length"),
        ("(a:1,a:1);", "'a' names 2 leaves"),
        ("(a:1,b:-1);", "negative"),
        ("((a:1,b:1);", "Newick"),
        (f"({','.join(f't{n}:1' for n in range(13))});", "limit is 12"),
    ],
)
def test_invalid_trees_are_rejected(tree, cause):
    with pytest.raises(ValueError, match=cause):
        phylo.pattern_probabilities(tree)


def test_a_misnamed_branch_does_not_fall_back_on_the_default():
    tree = "(a:0.1,b:0.1,(c:0.1,d:0.1):0.1);"
    for name in "A", ("a", "b"):
        model = phylo.GeneralMarkov([0.25] * 4, {name: "K80"}, "JC69")
        with pytest.raises(ValueError, match="no branch above"):
            phylo.pattern_probabilities(tree, model)
        with pytest.raises(ValueError, match="no branch above"):
            phylo.simulate(tree, 10, phylo.with_gamma(model, 0.5))


def test_gamma_rates_reject_fixed_matrices():
    with pytest.raises(ValueError, match="fixed matrix"):
        phylo.with_gamma(phylo.random_model("(a,b,c);", "GMM", rng=0), 0.5)
