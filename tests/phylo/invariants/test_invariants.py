import itertools

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, stats

from algstat_widgets import datasets, phylo
from algstat_widgets.phylo.invariants.fourier import list_nonzero_coordinates
from algstat_widgets.phylo.substitution.symmetry import build_equivariant_model

QUARTETS = [phylo.quartet([None] * 5, split) for split in phylo.SPLITS]
TAXA = list("1234")


def compute_exact_patterns(tree, name):
    rng = np.random.default_rng(0)
    model = build_equivariant_model(
        tree, name, lambda *_: sp.Rational(int(rng.integers(1, 60)), 200)
    )
    model._root = np.array([sp.nsimplify(probability) for probability in model.root])
    return phylo.pattern_probabilities(tree, model, TAXA)


@pytest.mark.parametrize(
    ("name", "degrees"),
    [
        ("CFN", {2: 2}),
        ("JC69", {1: 51, 2: 10, 3: 23}),
        ("K80", {1: 30, 2: 54, 3: 390, 4: 351}),
    ],  # Macaulay2
)
def test_each_trees_ideal_vanishes_on_it_and_not_on_the_others(name, degrees):
    invariants = phylo.tree_invariants(QUARTETS[0], name)
    assert invariants.degrees == degrees
    assert not invariants.of_nodes[: degrees.get(1, 0) + degrees[2]].any()
    for tree in QUARTETS:
        q = phylo.fourier_transform(compute_exact_patterns(tree, name))
        values = q[*list_nonzero_coordinates(4, name).T]
        assert np.count_nonzero(q) == len(values)
        vanishing = [
            np.prod(values[m > 0] ** m[m > 0]) == np.prod(values[m < 0] ** -m[m < 0])
            for m in invariants.moves
        ]
        assert vanishing == invariants.vanish_on(tree).tolist()
        assert all(vanishing) == (tree is QUARTETS[0])


@pytest.mark.parametrize("true_index", range(3))
def test_exact_ranks_and_cavender_felsenstein(true_index):
    general, kimura = (
        compute_exact_patterns(QUARTETS[true_index], name) for name in ("GMM", "K81")
    )
    ranks = [sp.Matrix(phylo.flattening(general, [0, other])).to_DM().rank() for other in (1, 2, 3)]
    assert ranks == [4 if split == true_index else 16 for split in range(3)]
    for values in (phylo.determinant_invariants(general), phylo.agreement_invariants(kimura)):
        assert [value == 0 for value in values] == [split == true_index for split in range(3)]


@pytest.mark.parametrize("name", ["JC69", "K80", "K81", "SSM"])
def test_mixtures_span_the_orbit_space(name):
    rng = np.random.default_rng(0)
    points = [
        phylo.pattern_probabilities(
            tree, phylo.random_model(tree, name, change=0.5, rng=rng), TAXA
        ).ravel()
        for tree in QUARTETS * (phylo.mixture_dimension(name, 4) // 3 + 6)
    ]
    assert np.linalg.matrix_rank(points) == phylo.mixture_dimension(name, 4)


@pytest.mark.parametrize("name", ["JC69", "K80", "K81", "SSM", "GMM"])
def test_model_selection_chooses_the_true_model(name):
    model = phylo.random_model(QUARTETS[0], name, 2, rng=1)
    choice = phylo.select_model(phylo.simulate(QUARTETS[0], 200_000, model, rng=0))
    assert choice.best("bic") == name


def test_the_selection_likelihood_is_that_of_the_orbit_means():
    counts = phylo.pattern_counts(datasets.primates(), datasets.primates().names[:3])
    for name, value in phylo.ModelChoice.from_counts(counts).log_likelihood.items():
        fitted = phylo.invariants.selection.average_over_orbits(counts, name) / counts.sum()
        assert value == pytest.approx(counts[counts > 0] @ np.log(fitted[counts > 0]))


def test_model_dimensions_match_known_values():
    assert phylo.model_dimension("(a,b,c);", "GMM") == (39, 39)
    assert phylo.model_dimension("(a,b);", "GMM") == (15, 27)
    assert phylo.model_dimension(QUARTETS[0], "JC69", 3) == (12, 17)  # Lake's two, and the sum


@given(st.integers(0, 1000))
def test_parameters_are_recovered_from_three_leaves(seed):
    truth = phylo.random_model("(1,2,3);", "GMM", rng=seed)
    recovered = phylo.recover_parameters(phylo.pattern_probabilities("(1,2,3);", truth))
    assert recovered.root == pytest.approx(truth.root, abs=1e-7)
    for branch, matrix in truth.branches.items():
        assert recovered.branches[branch] == pytest.approx(matrix, abs=1e-7)


def test_embeddability_agrees_with_the_matrix_logarithm():
    rng = np.random.default_rng(0)
    for row in rng.dirichlet([12, 1, 1, 1], 12):
        logarithm = linalg.logm(row[np.bitwise_xor.outer(range(4), range(4))])[0, 1:].real
        assert phylo.k81_rates(row) == pytest.approx(logarithm)
        assert phylo.is_embeddable(row) == (logarithm.min() >= 0)
    assert phylo.is_embeddable(rng.dirichlet([1] * 4, 400_000)).mean() == pytest.approx(
        3 / 32, abs=0.002
    )


def test_gtr_is_reversible_and_gamma_rates_average_one():
    frequencies = np.array([0.1, 0.2, 0.3, 0.4])
    model = phylo.GTR([1, 4, 0.5, 2, 3, 1], frequencies)
    joint = phylo.pattern_probabilities("(a:0.2,b:0.5);", model)
    assert joint == pytest.approx(joint.T)
    assert joint.sum(axis=0) == pytest.approx(frequencies)
    short = phylo.pattern_probabilities("(a:1e-6,b:0);", phylo.with_gamma(model, 0.5))
    assert 1 - short.trace() == pytest.approx(1e-6, rel=1e-4)


def test_strand_symmetric_model_is_invariant_under_complement():
    p = phylo.pattern_probabilities(
        "(a:0.1,b:0.3,c:0.2);", phylo.StrandSymmetric([1, 4, 2, 3, 1, 5], 0.4)
    )
    assert p == pytest.approx(p[::-1, ::-1, ::-1])


def test_a_simulated_mixture_follows_its_probabilities():
    tree, model = (
        "(a:0.2,b:0.4,c:0.3);",
        phylo.with_gamma(phylo.Mixture(["K81", "JC69"], [0.3, 0.7]), 0.7),
    )
    counts = phylo.pattern_counts(phylo.simulate(tree, 100_000, model, rng=0), list("abc"))
    assert (
        stats.chisquare(
            counts.ravel(), 100_000 * phylo.pattern_probabilities(tree, model).ravel()
        ).pvalue
        > 1e-3
    )


def test_best_critical_point_exceeds_nearby_likelihoods():
    primates, tree = datasets.primates(), "(Homo_sapiens,Gorilla,Lemur_catta);"
    result = phylo.critical_points(tree, "JC69", primates)
    assert len(result.points) == 23
    counts = phylo.pattern_counts(primates, phylo.Tree.parse(tree).leaves)

    def compute_log_likelihood(changes):
        model = build_equivariant_model(
            phylo.Tree.parse(tree), "JC69", lambda branch, _: changes[branch - 1]
        )
        return (counts * np.log(phylo.pattern_probabilities(tree, model))).sum()

    best = result.best.parameters.real
    nearby = (best * factors for factors in itertools.product([0.5, 0.98, 1.02, 2], repeat=3))
    assert all(
        compute_log_likelihood(point.tolist()) < compute_log_likelihood(best.tolist())
        for point in nearby
    )


@pytest.mark.parametrize("tree", ["(a:.1,b:.3,c:.2);", "((a:.1,b:.3):.1,c:.1);"])
def test_the_preimage_within_bounds_is_found_among_the_relabellings(tree):
    counts = (1e12 * phylo.pattern_probabilities(tree, "CFN")).round()
    best = phylo.critical_points(tree, "CFN", counts).best
    assert best.in_bounds
    if best.parameters is not None:
        assert best.parameters == pytest.approx((1 - np.exp([-0.2, -0.6, -0.4])) / 2)
    counts[0, 0, 0] = counts[1, 1, 1] = 1  # now the leaves disagree more than chance allows
    result = phylo.critical_points(tree, "CFN", counts)
    assert not result.points[0].in_bounds
    assert result.best.kind == "boundary"
