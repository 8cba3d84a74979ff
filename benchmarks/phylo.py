"""Quartets against NumPy and splitp, and trees against IQ-TREE (the program `iqtree2`)."""

import itertools
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from algstat_widgets import phylo
from algstat_widgets.phylo.invariants.simulation_study import METHODS, sample_patterns
from algstat_widgets.phylo.invariants.tree_likelihood import build_likelihood_model
from tests.phylo.random_trees import generate_random_tree

from .job import job

IQTREE_OPTIONS = "-m", "GTR+G4", "-alrt", "1000"  # its least number of replicates
SITE_COUNTS = {"1,000 sites": 1000, "10⁶ sites": 10**6, "10⁷ sites": 10**7}


def describe_sizes(*shapes):
    return {f"{taxa} taxa × {sites:,} sites": (taxa, sites) for taxa, sites in shapes}


def simulate_random_alignment(rng, taxa, sites, model="K80"):
    return phylo.simulate(generate_random_tree(taxa, rng), sites, model, rng=rng)


def run_iqtree(alignment, *options):
    """Run IQ-TREE's fast search on one thread, and return its tree."""
    fasta = "".join(f">{name}\n{alignment[name]}\n" for name in alignment.names)
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "a.fa").write_text(fasta)
        command = ["iqtree2", "-s", "a.fa", "-T", "1", "-seed", "1", "-quiet", "--fast", *options]
        subprocess.run(command, cwd=directory, check=True, capture_output=True)
        return phylo.Tree.parse(Path(directory, "a.fa.treefile").read_text())


def compute_singular_values(counts):
    flattenings = [counts.swapaxes(-3, axis).reshape(-1, 16, 16) for axis in (-3, -2, -1)]
    return np.linalg.svd(flattenings, compute_uv=False)


def compute_numpy_scores(a, b, c, d):
    """Compute the singular values from bases that are coded as 0 to 3, with no gaps."""
    counts = np.bincount(a << 6 | b << 4 | c << 2 | d, minlength=256)
    return compute_singular_values(counts.reshape(4, 4, 4, 4))


@job(
    "Split scores of a quartet", SITE_COUNTS, peer="NumPy, on coded bases", of=[phylo.split_scores]
)
def score_one_quartet(rng, sites):
    alignment = simulate_random_alignment(rng, 4, sites)
    codes = alignment.to_codes()
    return lambda: phylo.split_scores(alignment), lambda: compute_numpy_scores(*codes)


@job(
    "Split scores of a quartet, from text",
    {"1,000 sites": 1000, "10⁵ sites": 10**5, "10⁶ sites": 10**6},
    peer="splitp",
    of=[phylo.split_scores, phylo.pattern_counts],
)
def score_from_text(rng, sites):
    import splitp
    from splitp.parsers import fasta

    alignment = simulate_random_alignment(rng, 4, sites)
    sequences = {name: alignment[name] for name in alignment.names}

    def run_splitp():
        frequencies = fasta.pattern_counts_to_probs(*fasta.get_pattern_counts(sequences))
        flattenings = (
            splitp.flattening(split, frequencies) for split in ("01|23", "02|13", "03|12")
        )
        return [splitp.split_score(matrix) for matrix in flattenings]

    return lambda: phylo.split_scores(sequences), run_splitp


@job("Lake's test and the hybrid test", SITE_COUNTS, of=[phylo.lake_test, phylo.hybrid_test])
def run_quartet_tests(rng, sites):
    alignment = simulate_random_alignment(rng, 4, sites)
    return lambda: (phylo.lake_test(alignment), phylo.hybrid_test(alignment, *alignment.names))


@job(
    "Split scores of counted quartets",
    {"10 tables": 10, "2,000 tables": 2000, "20,000 tables": 20_000},
    peer="NumPy",
    of=[phylo.quartet_scores],
)
def score_stacked_tables(rng, tables):
    phylo.quartet_scores(np.ones((100, 4, 4, 4, 4)))  # the smallest size loads no kernel
    counts = sample_patterns(
        phylo.pattern_probabilities(generate_random_tree(4, rng)), 10**4, tables, rng
    )
    return lambda: phylo.quartet_scores(counts), lambda: compute_singular_values(counts)


@job(
    "Split scores of all quartets",
    describe_sizes((8, 1000), (16, 10**5), (16, 10**6)),
    peer="NumPy, on coded bases",
    of=[phylo.all_quartet_scores],
)
def score_all_quartets(rng, shape):
    alignment = simulate_random_alignment(rng, *shape)
    quartets = list(itertools.combinations(alignment.to_codes(), 4))
    return lambda: phylo.all_quartet_scores(alignment), lambda: [
        compute_numpy_scores(*q) for q in quartets
    ]


@job(
    "A tree with local support",
    describe_sizes((8, 1000), (16, 5000), (100, 1000), (16, 50_000)),
    peer="IQ-TREE --fast",
    of=[phylo.infer_tree],
)
def infer_supported_tree(rng, shape):
    alignment = simulate_random_alignment(rng, *shape, phylo.with_gamma("K80", 0.7))
    return lambda: phylo.infer_tree(alignment, rng=rng), lambda: run_iqtree(
        alignment, *IQTREE_OPTIONS
    )


@job(
    "Likelihood of a given tree, its fit, and the symmetry test",
    describe_sizes((8, 1000), (30, 10**4)),
    of=[phylo.compute_log_likelihood, phylo.fit_tree, phylo.run_symmetry_test],
)
def fit_given_tree(rng, shape):
    true_tree, model = generate_random_tree(shape[0], rng), phylo.with_gamma("K80", 0.7)
    alignment = phylo.simulate(true_tree, shape[1], model, rng=rng)
    return lambda: (
        phylo.compute_log_likelihood(alignment, true_tree, model),
        phylo.fit_tree(alignment, true_tree.without_lengths()),
        phylo.run_symmetry_test(alignment),
    )


@job("A large tree", describe_sizes((30, 10**5), (100, 10**6), (500, 10**4)), of=[phylo.infer_tree])
def infer_large_tree(rng, shape):
    alignment = simulate_random_alignment(rng, *shape)
    return lambda: phylo.infer_tree(alignment, rng=rng)


@job("Eriksson's tree", describe_sizes((6, 1000), (12, 10**4), (12, 10**5)), of=[phylo.svd_tree])
def infer_eriksson_tree(rng, shape):
    alignment = simulate_random_alignment(rng, *shape)
    return lambda: phylo.svd_tree(alignment)


@job(
    "A split in windows of 5,000 sites",
    describe_sizes((8, 10**4), (8, 10**5), (8, 10**6)),
    of=[phylo.split_score],
)
def score_windows(rng, shape):
    alignment = simulate_random_alignment(rng, *shape)
    return lambda: phylo.split_score(alignment, alignment.names[:4], window=5000)


@job(
    "Choice of a model", describe_sizes((4, 1000), (8, 10**5), (12, 10**6)), of=[phylo.select_model]
)
def select_model(rng, shape):
    alignment = simulate_random_alignment(rng, *shape)
    return lambda: phylo.select_model(alignment)


@job("Simulated sites", describe_sizes((4, 1000), (100, 10**5), (100, 10**6)), of=[phylo.simulate])
def simulate_sites(rng, shape):
    tree = generate_random_tree(shape[0], rng)
    return lambda: phylo.simulate(tree, shape[1], "K80", rng=rng)


@job(
    "Sites under the coalescent",
    describe_sizes((4, 1000), (4, 200_000), (4, 2 * 10**6)),
    of=[phylo.simulate_coalescent],
)
def simulate_coalescent(rng, shape):
    species = generate_random_tree(shape[0], rng, 1)
    return lambda: phylo.simulate_coalescent(species, shape[1], rng=rng)


@job(
    "Pattern probabilities of a random model",
    {"4 taxa": 4, "10 taxa": 10, "12 taxa": 12},
    of=[phylo.pattern_probabilities, phylo.random_model],
)
def compute_probabilities(rng, taxa):
    tree = generate_random_tree(taxa, rng)
    return lambda: phylo.pattern_probabilities(tree, phylo.random_model(tree, "GMM", rng=rng))


@job(
    "Recovery rates of six methods",
    {"100 draws": 100, "2,000 draws": 2000, "20,000 draws": 20_000},
    of=[phylo.recovery_rates],
)
def estimate_recovery_rates(rng, draws):
    lengths = rng.uniform(0.05, 0.5, 5)
    return lambda: phylo.recovery_rates(lengths, 1000, methods=list(METHODS), draws=draws, rng=rng)


@job(
    "Toric ideal of a tree",
    {"CFN, 4 taxa": ("CFN", 4), "K80, 4 taxa": ("K80", 4), "JC69, 5 taxa": ("JC69", 5)},
    of=[phylo.tree_invariants, phylo.monomial_map],
)
def compute_tree_invariants(rng, case):
    tree = generate_random_tree(case[1], rng)
    return lambda: phylo.tree_invariants(tree, case[0], rng.permutation(tree.leaves))


@job(
    "Dimension of the general Markov model",
    {"3 taxa": 3, "5 taxa": 5, "7 taxa": 7},
    of=[phylo.model_dimension],
)
def compute_dimension(rng, taxa):
    tree = generate_random_tree(taxa, rng)
    return lambda: phylo.model_dimension(tree, "GMM")


@job(
    "Critical points on a tree, from nothing",
    {"CFN, 3 taxa": ("CFN", 3), "CFN, 4 taxa": ("CFN", 4), "JC69, 3 taxa": ("JC69", 3)},
    of=[phylo.critical_points],
)
def find_critical_points(rng, case):
    tree = generate_random_tree(case[1], rng, 0.2)
    alignment = phylo.simulate(tree, 1000, rng=rng)
    build_likelihood_model.cache_clear()
    return lambda: phylo.critical_points(tree, case[0], alignment)
