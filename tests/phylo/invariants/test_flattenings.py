import numpy as np
import pytest

from algstat_widgets import datasets, phylo
from algstat_widgets.phylo.invariants.simulation_study import sample_patterns
from tests.phylo.random_trees import generate_random_tree

APES = ["Homo_sapiens", "Pan", "Gorilla", "Pongo"]


@pytest.mark.parametrize(
    ("data", "taxa", "sites", "scores"),
    [  # splitp 0.3.2
        ("primates", APES, 895, [0.022759273243322567, 0.028669030476383812, 0.02331794072796133]),
        (
            "yeasts",
            ["Scer", "Spar", "Smik", "Calb"],
            127_022,
            [0.01865718983, 0.03368896508, 0.03167534314],
        ),
    ],
)
def test_split_scores_agree_with_splitp(data, taxa, sites, scores):
    alignment = getattr(datasets, data)()
    result = phylo.split_scores(alignment, taxa)
    assert (list(result), result.sites) == (pytest.approx(scores), sites)
    assert phylo.split_score(alignment, taxa[::2], taxa=taxa).score == pytest.approx(scores[1])


def test_too_few_patterns_give_no_split():
    result = phylo.split_scores(datasets.primates(), APES, method="svdquartets")
    assert result.split is None
    assert "cannot decide" in repr(result)


def test_all_quartet_scores_agree_with_split_scores():
    primates = datasets.primates()
    result = phylo.all_quartet_scores(primates, method="erik+2")
    for row in range(0, 495, 61):
        single = phylo.split_scores(
            primates, [primates.names[i] for i in result.quartets[row]], method="erik+2"
        )
        assert (result.scores[row].tolist(), result.sites[row]) == (
            pytest.approx(list(single)),
            single.sites,
        )


@pytest.mark.parametrize("sites", [0, 3, 40, 1000, 10**9])
def test_a_stack_of_scores_agrees_with_the_singular_values(sites):
    counts = sample_patterns(phylo.pattern_probabilities(phylo.quartet([0.2] * 5)), sites, 70, 0)
    flat = np.array([[phylo.flattening(table, [0, k]) for k in (1, 2, 3)] for table in counts])

    def compute_rank_distance(matrices, rank):
        return np.linalg.norm(np.linalg.svd(matrices, compute_uv=False)[..., rank:], axis=-1)

    relative = compute_rank_distance(flat, 4) / np.linalg.norm(flat, axis=(2, 3)).clip(1)
    erik = (
        sum(
            compute_rank_distance(flat / flat.sum(axis, keepdims=True).clip(1), 8)
            for axis in (2, 3)
        )
        / 2
    )
    assert phylo.quartet_scores(counts) == pytest.approx(relative, abs=1e-8)
    assert phylo.quartet_scores(counts, "erik+2") == pytest.approx(erik, abs=1e-8)


def test_a_large_split_agrees_with_a_dense_svd():
    alignment = phylo.simulate(generate_random_tree(10, np.random.default_rng(0), 0.5), 450, rng=0)
    names, dense = alignment.names, phylo.flattening(phylo.pattern_counts(alignment), range(5))
    dense = dense[dense.any(axis=1)][:, dense.any(axis=0)]
    assert min(dense.shape) > 300  # where the sparse method takes over
    values = np.linalg.svd(dense, compute_uv=False)
    assert phylo.split_score(alignment, names[:5]).score == pytest.approx(
        np.linalg.norm(values[4:]) / np.linalg.norm(values)
    )


def test_windows_find_a_change_of_tree():
    halves = [
        phylo.simulate(phylo.quartet([0.1] * 5, split), 5000, rng=0) for split in ("12|34", "13|24")
    ]
    joined = {name: halves[0][name] + halves[1][name] for name in "1234"}
    scores = phylo.split_score(joined, ["1", "2"], window=2500).scores
    assert scores[:2].max() < scores[2:].min() / 2


def test_eriksson_recovers_a_balanced_tree():
    tree = phylo.Tree.parse("((a:.1,b:.1):.1,(c:.1,d:.1):.1,(e:.1,f:.1):.1);")
    assert phylo.svd_tree(phylo.simulate(tree, 20_000, rng=0)).tree.splits() == tree.splits()


def test_svdquartets_finds_the_species_tree():
    genomes = phylo.simulate_coalescent("(((a:1,c:1):0.3,b:1.3):0.3,d:1.6);", 100_000, 0.2, rng=0)
    assert phylo.split_scores(genomes, list("abcd"), method="svdquartets").split == "13|24"
