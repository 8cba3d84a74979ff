"""`infer_tree` on simulations with a known tree: accuracy, support and the choice of method."""

import pickle

import numpy as np
import pytest

from algstat_widgets import datasets, phylo
from algstat_widgets.core.errors import TooLarge
from algstat_widgets.phylo.inference import optimization, search
from algstat_widgets.phylo.inference.distances import compute_log_det
from algstat_widgets.phylo.invariants.simulation_study import simulate_drifting_example
from tests.phylo.random_trees import (
    generate_drifting_model,
    generate_random_tree,
    mask_blocks,
    redraw_lengths,
)

METHODS = "auto", "nonstationary", "logdet", "erik+2", "split", "svdquartets"
SIX_TAXA = phylo.Tree.parse("(((a:.05,b:.05):.05,(c:.05,d:.05):.05):.05,e:.1,f:.1);")


@pytest.mark.parametrize(
    ("taxon_count", "site_count", "mean_length", "missing_share", "min_share"),
    [(12, 1000, 0.08, 0, 0.95), (6, 650, 0.005, 0, 0.8), (12, 2000, 0.08, 0.3, 0.95)],
)
def test_most_true_edges_are_found(taxon_count, site_count, mean_length, missing_share, min_share):
    rng, shares = np.random.default_rng(0), []
    for _ in range(6):
        tree = generate_random_tree(taxon_count, rng, mean_length)
        alignment = phylo.simulate(tree, site_count, phylo.with_gamma("K80", 0.5), rng=rng)
        result = phylo.infer_tree(mask_blocks(alignment, missing_share, rng), rng=0)
        shares.append(len(result.tree.splits() & tree.splits()) / (taxon_count - 3))
    assert np.mean(shares) >= min_share


def test_close_relatives_get_a_tree():
    tree = phylo.Tree.parse("(((a:.005,b:.005):.008,c:.005):.008,d:.005,(e:.005,f:.005):.008);")
    assert phylo.infer_tree(phylo.simulate(tree, 650, rng=1), rng=0).tree.splits() == tree.splits()


def test_long_branches_get_no_confident_false_edge():
    alignment = phylo.simulate("((a:.2,b:.02):.005,c:.2,d:.02);", 1000, "K80", rng=6)
    (edge,) = phylo.infer_tree(alignment, rng=0).edges
    assert edge.weak or {"a", "b"} in map(set, edge.sides)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("inner_length", [0, 0.005])
def test_false_edges_rarely_reach_95_percent(method, inner_length):
    tree, false_count = f"((a:.2,b:.02):{inner_length},c:.2,d:.02);", 0
    for seed in range(20):
        alignment = phylo.simulate(tree, 1000, "K80", rng=seed)
        (edge,) = phylo.infer_tree(alignment, method=method, draws=40, rng=0).edges
        is_true = inner_length > 0 and {"a", "b"} in map(set, edge.sides)
        false_count += edge.support >= 0.95 and not is_true
    assert false_count <= 1


def test_repeated_sites_add_no_support():
    alignment = phylo.simulate("((a:.2,b:.2):.01,c:.2,d:.2);", 200, rng=1)
    linked = {name: "".join(base * 50 for base in alignment[name]) for name in alignment.names}
    assert phylo.infer_tree(linked, method="likelihood", rng=0).edges[0].support < 0.95


def test_taxon_without_data_is_named_and_erases_no_clade():
    alignment = phylo.simulate(SIX_TAXA, 6000, rng=0)
    sequences = {name: alignment[name] for name in alignment.names} | {"z": "N-" * 3000}
    result = phylo.infer_tree(sequences, rng=0)
    assert (result.tree.splits(), result.omitted_taxa) == (SIX_TAXA.splits(), ("z",))
    assert "no data: z" in repr(result)


def test_taxa_without_shared_sites_are_placed():
    alignment = phylo.simulate(SIX_TAXA, 4000, rng=0)
    sequences = {name: alignment[name] for name in alignment.names}
    sequences |= {"a": alignment["a"][:2000] + "-" * 2000, "c": "-" * 2000 + alignment["c"][2000:]}
    assert phylo.infer_tree(sequences, rng=0).tree.splits() == SIX_TAXA.splits()


@pytest.mark.parametrize("method", METHODS[:4])
def test_rooted_tree_has_lengths_and_support(method):
    alignment = phylo.simulate(SIX_TAXA, 20_000, rng=0)
    result = phylo.infer_tree(alignment, method=method, outgroup=["e", "f"], rng=0)
    tree = phylo.Tree.parse(pickle.loads(pickle.dumps(result)).newick)
    assert tree.children[0].leaves == ("e", "f")
    assert sum(node.length or 0 for node in tree.nodes()) == pytest.approx(0.55, abs=0.02)
    assert {node.support for node in tree.nodes() if node.leaves == ("a", "b")} == {1}


def test_method_follows_the_symmetry_test_and_aic():
    stationary = phylo.infer_tree(phylo.simulate(SIX_TAXA, 2000, rng=0))
    assert (stationary.method, stationary.symmetry.pvalue > 0.05) == ("likelihood", True)
    primates = phylo.infer_tree(datasets.primates())
    assert (primates.method, primates.symmetry.pvalue < 0.05) == ("likelihood", True)
    assert "raise the AIC" in repr(primates)
    drifting = phylo.infer_tree(simulate_drifting_example())
    assert (drifting.method, "lowers the AIC" in repr(drifting)) == ("nonstationary", True)


def test_true_tree_is_found_under_drift_with_unequal_rates():
    rng = np.random.default_rng(0)
    tree = redraw_lengths(generate_random_tree(7, rng), rng, inner=(0.02, 0.04), outer=(0.2, 0.6))
    alignment = phylo.simulate(
        tree, 10_000, phylo.with_gamma(generate_drifting_model(tree, rng), 1), rng=rng
    )
    assert phylo.infer_tree(alignment, method="likelihood").tree.splits() != tree.splits()
    assert phylo.infer_tree(alignment).tree.splits() == tree.splits()


def test_search_on_a_subsample_finishes_on_all_sites(monkeypatch):
    rng = np.random.default_rng(0)
    alignment = phylo.simulate(generate_random_tree(12, rng), 3000, rng=rng)
    expected = phylo.infer_tree(alignment)
    monkeypatch.setattr(search, "_SUBSAMPLE_SITES", 60)
    result = phylo.infer_tree(alignment)
    assert result.tree.splits() == expected.tree.splits()
    assert result.log_likelihood == pytest.approx(expected.log_likelihood, abs=0.2)


def test_time_limit_is_obeyed():
    with pytest.raises(TooLarge, match="seconds"):
        phylo.infer_tree(datasets.yeasts(), seconds=0.001)


def test_symmetry_statistic_is_bowkers():
    # AC 6 against CA 2, and GT 1 against TG 0: χ² = 16/8 + 1/1 on two degrees of freedom.
    result = phylo.run_symmetry_test({"x": "AAAAAACCGT-", "y": "CCCCCCAATTA"})
    assert (result.statistic, result.pvalue) == pytest.approx((3, np.exp(-1.5)))


def test_log_det_is_the_paralinear_distance_with_its_gradient():
    rng = np.random.default_rng(0)
    table = 1e6 * (np.eye(4) + rng.uniform(0, 0.2, (4, 4)))
    distance, gradient = compute_log_det(table, 1e-8)
    margins = np.log(table.sum(axis=0) * table.sum(axis=1)).sum() / 2
    assert distance == pytest.approx((margins - np.linalg.slogdet(table)[1]) / 4, rel=1e-4)
    step = rng.normal(size=(4, 4))
    change = compute_log_det(table + step, 1e-8)[0] - distance
    assert change == pytest.approx(np.vdot(gradient, step), rel=1e-3)


def test_surrogate_rounds_reach_the_same_maximum(monkeypatch):
    alignment = phylo.simulate(SIX_TAXA, 30_000, phylo.with_gamma("K80", 0.5), rng=0)
    expected = phylo.fit_tree(alignment, SIX_TAXA).log_likelihood
    monkeypatch.setattr(optimization, "_MIN_PATTERNS_FOR_SURROGATE", 0)
    assert phylo.fit_tree(alignment, SIX_TAXA).log_likelihood == pytest.approx(expected, abs=0.1)
