"""The pruning kernel and its optimizers, against enumeration, finite differences and IQ-TREE."""

import numpy as np
import pytest
from Bio.Data.IUPACData import ambiguous_dna_values

from algstat_widgets import datasets, phylo
from algstat_widgets.phylo.inference import nonstationary, optimization, site_patterns
from algstat_widgets.phylo.inference.moves import MoveBatch
from algstat_widgets.phylo.inference.nonstationary_search import ArrangementBatch
from algstat_widgets.phylo.inference.reversible import create_initial_model
from algstat_widgets.phylo.inference.search import _list_regrafts, list_all_interchanges
from algstat_widgets.phylo.inference.topology import Topology
from tests.phylo.random_trees import generate_drifting_model, generate_random_tree

IUPAC_BASES = ambiguous_dna_values | {"-": "ACGT", "?": "ACGT"}
GTR = phylo.GTR([2, 7, 1.5, 0.5, 9, 1], [0.3, 0.3, 0.1, 0.3])
PRIMATE_TREE = (
    "(Tarsius_syrichta:0.5,Lemur_catta:0.3,((((((Homo_sapiens:0.05,Pan:0.06):0.02,Gorilla:0.06)"
    ":0.07,Pongo:0.13):0.04,Hylobates:0.17):0.11,(((Macaca_fuscata:0.02,M_mulatta:0.02):0.03,"
    "M_fascicularis:0.06):0.04,M_sylvanus:0.07):0.24):0.1,Saimiri_sciureus:0.44):0.25);"
)


def fit_random_topology(alignment, rng):
    patterns = site_patterns.SitePatterns.from_alignment(alignment, alignment.names)
    distances = rng.uniform(0.1, 0.2, (len(alignment),) * 2)
    topology = Topology.from_distances((distances + distances.T) * (1 - np.eye(len(alignment))))
    model = create_initial_model("GTR", True, patterns.count_bases())
    return optimization.fit_topology(patterns, topology, model, 0.01)


def simulate_drift(seed, taxon_count=7, site_count=400):
    rng = np.random.default_rng(seed)
    tree = generate_random_tree(taxon_count, rng, 0.2)
    model = phylo.with_gamma(generate_drifting_model(tree, rng), 0.8)
    return tree, model, phylo.simulate(tree, site_count, model, rng=rng), rng


@pytest.mark.parametrize("seed", range(4))
def test_log_likelihood_equals_sum_over_enumerated_patterns(seed):
    tree, model, alignment, _ = simulate_drift(seed, taxon_count=4 + seed)
    counts = phylo.pattern_counts(alignment, tree.leaves)
    expected = (counts * np.log(phylo.pattern_probabilities(tree, model))).sum()
    assert phylo.compute_log_likelihood(alignment, tree, model) == pytest.approx(
        expected, rel=1e-12
    )


@pytest.mark.parametrize("code", IUPAC_BASES)
def test_ambiguity_code_sums_over_its_bases(code):
    bases = IUPAC_BASES[code]
    tree = "(a:.1,b:.2,c:.3,d:.4,e:.2);"
    probabilities = phylo.pattern_probabilities(tree, GTR)[:, 0, 1, 2, 0]
    expected = np.log(sum(probabilities["ACGT".index(base)] for base in bases))
    alignment = dict(zip("abcde", code + "ACGA", strict=True))
    assert phylo.compute_log_likelihood(alignment, tree, GTR) == pytest.approx(expected)


def test_scaling_prevents_underflow():
    tree = generate_random_tree(
        700, np.random.default_rng(0), mean_length=100
    )  # independent leaves
    alignment = phylo.simulate(tree, 11, rng=0)
    assert phylo.compute_log_likelihood(alignment, tree) == pytest.approx(-7700 * np.log(4))


def test_impossible_site_has_zero_likelihood():
    assert phylo.compute_log_likelihood({"a": "AC", "b": "AG"}, "(a:0,b:0);") == -np.inf


def test_fixed_tree_log_likelihood_agrees_with_iqtree():
    # IQ-TREE 2.0.7: -te TREE -blfix -m "GTR{2,7,1.5,0.5,9}+F{0.3,0.3,0.1,0.3}+G4{0.5}"
    value = phylo.compute_log_likelihood(
        datasets.primates(), PRIMATE_TREE, phylo.with_gamma(GTR, 0.5)
    )
    assert value == pytest.approx(-5759.2046, abs=1e-3)


@pytest.mark.parametrize(
    ("model", "gamma", "expected", "parameter_count"),
    [  # IQ-TREE 2.0.7 with -te
        ("JC69", False, -6424.2024, 21),
        ("K80", True, -5950.8746, 23),
        ("K81", False, -6132.1443, 23),
        ("HKY", True, -5728.0664, 26),
        ("GTR", True, -5719.3944, 30),
    ],
)
def test_fitted_log_likelihood_agrees_with_iqtree(model, gamma, expected, parameter_count):
    primates = datasets.primates()
    topology = phylo.Tree.parse(PRIMATE_TREE).without_lengths()
    fit = phylo.fit_tree(primates, topology, model, gamma=gamma)
    assert fit.log_likelihood == pytest.approx(expected, abs=0.05)
    assert fit.parameter_count == parameter_count
    recomputed = phylo.compute_log_likelihood(primates, fit.tree, fit.model)
    assert recomputed == pytest.approx(fit.log_likelihood, abs=1e-6)


@pytest.mark.parametrize(
    ("newick", "edge_count"),
    [
        ("((a:.1,b:.2):.05,(c:.1,d:.3,e:.1):.05);", 6),
        ("(a:.1,b:.2,c:.1,d:.3,e:.2);", 5),
        ("(a:.1,((b:.2,c:.1):.1,d:.3):.1);", 5),
    ],
)
def test_fit_keeps_polytomies_and_root(newick, edge_count):
    tree = phylo.Tree.parse(newick)
    fit = phylo.fit_tree(
        phylo.simulate(tree, 200_000, rng=0), tree.without_lengths(), "JC69", gamma=False
    )
    assert fit.parameter_count == edge_count
    fitted, expected = ([node.length for node in t.nodes()][1:] for t in (fit.tree, tree))
    assert fitted == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("rescale", [False, True])
def test_gradients_agree_with_finite_differences(monkeypatch, rescale):
    *_, alignment, rng = simulate_drift(0, *((250, 24) if rescale else (7, 400)))
    checked_sizes = []

    def check_gradient(evaluate, start, *_):
        indices, direction = np.arange(len(start)), 1e-6 * rng.normal(size=start.shape)
        values, gradients = evaluate(start, indices)
        difference = (
            evaluate(start + direction, indices)[0] - evaluate(start - direction, indices)[0]
        )
        assert difference / 2 == pytest.approx(np.vecdot(gradients, direction), rel=1e-3, abs=1e-9)
        checked_sizes.append(start.shape)
        return start, values

    for module in ("optimization", "nonstationary", "nonstationary_search"):
        monkeypatch.setattr(
            f"algstat_widgets.phylo.inference.{module}.maximize_batch", check_gradient
        )
    fit = nonstationary.NonstationaryFit.from_stationary(fit_random_topology(alignment, rng))
    ArrangementBatch(fit.optimize(), fit.topology.list_inner_edges()[-4:]).optimize(0)
    assert len(checked_sizes) == 3


@pytest.mark.parametrize("seed", range(2))
def test_local_gain_equals_likelihood_of_rearranged_tree(seed):
    *_, alignment, rng = simulate_drift(seed, taxon_count=9)
    fit = fit_random_topology(alignment, rng)
    edges = fit.topology.list_inner_edges()
    moves = (
        list_all_interchanges(fit.topology, edges) + _list_regrafts(fit.topology, set(edges))[::5]
    )
    assert max(len(move.path) for move in moves) > 3
    batch = MoveBatch(fit, moves)
    gains = batch.optimize(precision=0)
    assert batch.compute_block_gains(7).sum(axis=1) == pytest.approx(gains, abs=1e-6)
    for move, gain, lengths in zip(moves, gains, batch.lengths, strict=True):
        topology = fit.topology.copy()
        topology.apply_move(move)
        topology.lengths[fit.topology.get_local_edges(move)] = lengths
        tree = topology.to_tree(alignment.names, dict.fromkeys(topology.list_inner_edges(), 1))
        expected = phylo.compute_log_likelihood(alignment, tree, fit.model.to_model())
        assert fit.log_likelihood + gain == pytest.approx(expected, abs=0.02)


def test_nonstationary_likelihood_equals_that_of_its_matrices():
    *_, alignment, rng = simulate_drift(1)
    fit = nonstationary.NonstationaryFit.from_stationary(fit_random_topology(alignment, rng))
    fit = fit.optimize()
    matrices = nonstationary.EdgeMatrices(fit.rate_roots, fit.class_rates).matrices
    subtrees = {}
    for edge, node in reversed(fit.find_child_nodes().items()):
        children = tuple(subtrees[child] for child in fit.topology.get_other_edges(node, edge))
        subtrees[edge] = phylo.Tree("" if children else alignment.names[node], children=children)
    tree = phylo.Tree(children=tuple(subtrees[edge] for edge in fit.topology.incident[fit.root]))
    classes = [
        phylo.GeneralMarkov(root, {subtrees[edge].leaves: matrices[edge, k] for edge in subtrees})
        for k, root in enumerate(fit.frequencies)
    ]
    expected = phylo.compute_log_likelihood(alignment, tree, phylo.Mixture(classes))
    assert fit.log_likelihood == pytest.approx(expected, abs=1e-4)
    batch = ArrangementBatch(fit, fit.topology.list_inner_edges())
    present = batch._compute_values_and_gradients(
        batch.rate_roots[::3], np.arange(0, len(batch.rate_roots), 3)
    )[0]
    assert present == pytest.approx(expected, abs=1e-4)


def test_batches_and_site_ranges_do_not_change_sums(monkeypatch):
    *_, alignment, rng = simulate_drift(2)
    fit = fit_random_topology(alignment, rng)
    batch = MoveBatch(fit, list_all_interchanges(fit.topology, fit.topology.list_inner_edges()))
    expected = batch.compute_block_gains(7)
    monkeypatch.setattr(site_patterns, "_MAX_STORED_VALUES", 500)
    monkeypatch.setattr(site_patterns, "_MAX_BATCH_WORK", 700)
    assert batch.compute_block_gains(7) == pytest.approx(expected)
    assert batch.compute_gains() == pytest.approx(expected.sum(axis=1), abs=1e-6)
