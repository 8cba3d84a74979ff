import itertools

import numpy as np
import pandas as pd
import pytest

from algstat_widgets import datasets, phylo
from algstat_widgets.data.alignment import Alignment
from algstat_widgets.io.populations import as_populations
from algstat_widgets.phylo.inference import species_tree
from algstat_widgets.phylo.inference.topology import Topology
from algstat_widgets.phylo.populations.frequencies import PooledSites

NAMES = ["a1", "a2", "b1", "NA"]
GROUPS = {"A": ("a1", "a2"), "7": ("b1", "NA")}
ASSIGNMENT = {"a1": "A", "a2": "A", "b1": 7, "NA": 7}
SPECIES = "(((h:1,p:1):1,q:2):1,o:3);"


def split_replicates(alignment, count):
    for letters in np.split(alignment.letters, count, axis=1):
        yield Alignment(zip(alignment.names, map(bytes, letters), strict=True))


def simulate_hybrid(sites, gamma, extra_rate=0):
    """Two individuals each of the outgroup o, parents p and q, their hybrid h, and r."""
    parts = []
    for near, far, proportion in [("p", "q", gamma), ("q", "p", 1 - gamma)]:
        tree = f"((((h:1,{near}:1):1,{far}:2):1,r:3):1,o:4);"
        for name in "ophqr":
            length = extra_rate * (name == "q")
            tree = tree.replace(name, f"({name}1:{length},{name}2:{length})")
        parts.append(
            phylo.simulate_coalescent(tree, round(sites * proportion), locus_length=10, rng=0)
        )
    return Alignment({name: parts[0][name] + parts[1][name] for name in parts[0].names})


POPULATIONS = {name: [f"{name}1", f"{name}2"] for name in "ophqr"}


@pytest.mark.parametrize(
    "source",
    [
        GROUPS,
        ASSIGNMENT,
        pd.Series(ASSIGNMENT),
        pd.Series(ASSIGNMENT).to_frame(),
        pd.DataFrame({"population": ASSIGNMENT.values(), "individual": NAMES}),
        "a1\tA\na2\tA\nb1\t7\nNA\t7\n",
        "a1   A\na2\t A\n\nb1 7 \nNA 7",
        "\ufeffindividual,population\r\na1,A\r\na2, A\r\nb1,7\r\nNA,7\r\n",
        'Samples of 2020;;\n;;\nSpecies;ID;\nA;a1;\n"A";a2;\n7;b1;\n7;NA;\n',
    ],
)
def test_population_maps_give_the_same_groups(source):
    assert as_populations(source, NAMES) == GROUPS


def test_a_dict_of_single_names_is_read_in_either_direction():
    assert as_populations({"A": "a1", "B": "b1"}, NAMES) == {"A": ("a1",), "B": ("b1",)}
    assert as_populations({"a1": "a1", "a2": "a1"}, NAMES) == {"a1": ("a1", "a2")}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ({"a1": "a2", "b1": "NA"}, "ambiguous"),
        ({"A": ["a1"], "B": ["a1"]}, "both 'A' and 'B'"),
        ({"A": ["a1"], "B": []}, "B has no sequences"),
        ({"a1": "A", "a2": np.nan}, "'a2' has no population"),
        ("a11,A\na2,A\nb1,B\n", "a11"),
        ("a1,A\nb2,B\n", "b2"),
        ("a1,A,north\nb1,B,south\n", "2 filled columns"),
        ("x,A\ny,B\n", "none of the sequences"),
        ({}, "empty"),
    ],
)
def test_invalid_population_maps_are_rejected(source, cause):
    with pytest.raises(ValueError, match=cause):
        as_populations(source, NAMES)


@pytest.mark.parametrize(
    ("first", "z", "gamma"),
    [("Smik", 11.377518844, 0.494382022), ("Scer", 10.893015106, 0.439273553)],
)
def test_hybrids_agree_with_hyde(first, z, gamma):
    result = phylo.hybrid_test(datasets.yeasts(), "Scas", first, "Skud", "Sbay", method="hyde")
    assert (result.statistic, result.gamma) == pytest.approx((z, gamma), rel=1e-4)


def test_pooling_equals_the_mean_over_quartets_of_individuals():
    alignment, generator = simulate_hybrid(3000, 0.5), np.random.default_rng(0)
    letters = np.where(generator.random(alignment.letters.shape) < 0.2, 45, alignment.letters)
    alignment = Alignment(zip(alignment.names, map(bytes, letters), strict=True))
    quartets = itertools.product(*(POPULATIONS[name] for name in "ophq"))
    counts = sum(phylo.pattern_counts(alignment, quartet) for quartet in quartets) / 16
    with_q, parents, with_p = support = phylo.parsimony_support(counts)
    a, b = with_p - parents, with_q - parents
    result = phylo.hybrid_test(alignment, *"ophq", populations=POPULATIONS, method="hyde")
    assert result.gamma == pytest.approx(a / (a + b))
    assert result.statistic == pytest.approx(a * b / np.sqrt(support @ np.square([a, a - b, b])))


def test_heterozygotes_count_as_two_haplotypes():
    alignment = simulate_hybrid(3000, 0.5)
    codes = dict(
        zip(
            map(frozenset, ["A", "C", "G", "T", "AG", "CT", "CG", "AT", "GT", "AC"]),
            "ACGTRYSWKM",
            strict=True,
        )
    )
    diploids = {
        name: [codes[frozenset(pair)] for pair in zip(alignment[a], alignment[b], strict=True)]
        for name, (a, b) in POPULATIONS.items()
    }
    expected = phylo.hybrid_test(alignment, *"ophq", populations=POPULATIONS, method="clock")
    assert phylo.hybrid_test(diploids, *"ophq", method="clock").pvalue == pytest.approx(
        expected.pvalue
    )


@pytest.mark.parametrize(("extra_rate", "method"), [(0, "clock"), (2, "transversions")])
def test_scan_finds_the_planted_hybrid(extra_rate, method):
    alignment = simulate_hybrid(40_000, 0.7, extra_rate)
    # Interleave the loci, as the two ancestries are in a genome.
    order = np.random.default_rng(0).permutation(np.arange(40_000).reshape(-1, 10)).ravel()
    alignment = dict(zip(alignment.names, map(bytes, alignment.letters[:, order]), strict=True))
    scan = phylo.scan_hybrids(alignment, "o", populations=POPULATIONS)
    assert [(result.taxa, result.method) for result in scan.significant] == [
        (tuple("ophq"), method)
    ]
    assert abs(scan[0].gamma - 0.7) < 3 * scan[0].stderr < 0.2
    frame = scan.to_pandas()
    assert len(frame) == 12
    assert frame.adjusted_pvalue[0] == pytest.approx(12 * scan[0].pvalue)
    for result in scan:
        single = phylo.hybrid_test(alignment, *result.taxa, populations=POPULATIONS)
        assert single.statistic == pytest.approx(result.statistic)


@pytest.mark.parametrize(
    ("species", "sites", "locus_length"),
    [(SPECIES, 25_000, 500), ("(((h:1,p:4):1,q:2):1,o:6);", 10_000, 50)],
    ids=["linked sites", "fast parent"],
)
def test_hybrid_test_holds_its_level_where_hyde_does_not(species, sites, locus_length):
    genomes = phylo.simulate_coalescent(
        species, 60 * sites, 0.1, "K80", locus_length=locus_length, rng=0
    )
    rejection_counts = sum(
        np.array([phylo.hybrid_test(data, *"ophq", method=m).pvalue for m in ("auto", "hyde")])
        < 0.05
        for data in split_replicates(genomes, 60)
    )
    assert rejection_counts[0] <= 6 < 10 <= rejection_counts[1]


def test_three_informative_sites_are_not_significant():
    columns = (["ACCA"] + ["AAAA"] * 49 + ["AACC"] + ["AAAA"] * 49) * 3
    alignment = dict(zip("ophq", zip(*columns, strict=True), strict=True))
    assert phylo.hybrid_test(alignment, *"ophq").pvalue == 0.125


def test_transversion_scores_vanish_on_other_trees_under_hky():
    frequencies = [0.4, 0.1, 0.2, 0.3]
    model = phylo.with_gamma(phylo.GTR([1, 6, 1, 1, 6, 1], frequencies), 0.5)
    probabilities = phylo.pattern_probabilities(phylo.quartet([0.6, 0.05, 0.7, 0.1, 0.05]), model)
    alignment = Alignment(dict.fromkeys("abcd", "AAAACGGTTT" * 10**5))
    u, w = PooledSites(alignment, as_populations(None, "abcd")).compute_contrasts(np.eye(4))
    scores = [
        np.einsum("abcd,a,b,c,d", probabilities, *vectors)
        for vectors in ([u, u, w, w], [u, w, u, w], [u, w, w, u])
    ]
    assert scores[0] > 1e-4
    assert scores[1:] == pytest.approx([0, 0], abs=1e-8)


def test_species_tree_is_found_in_the_anomaly_zone():
    """The most probable gene tree is ((a,b),(c,d)), which is not the species tree."""
    species = phylo.Tree.parse("((((a:.3,b:.3):.1,c:.4):.1,d:.5):1,e:1.5);")
    genomes = phylo.simulate_coalescent(species, 100_000, 0.1, locus_length=5, rng=0)
    result = phylo.infer_tree(genomes, populations={name: name for name in "abcde"}, outgroup="e")
    assert result.tree.splits() == species.splits()
    assert result.tree.children[0].name == "e"


def test_species_tree_pools_individuals_and_reports_what_it_omits():
    alignment = simulate_hybrid(5000, 0.999)
    sequences = {name: alignment[name] for name in alignment.names} | {"z": "N" * 5000}
    populations = POPULATIONS | {"o": ["o1"], "Z": ["z"]}
    result = phylo.infer_tree(sequences, populations=populations)
    assert result.tree.splits() == phylo.Tree.parse("(((h,p),q),r,o);").splits()
    assert not any(edge.weak for edge in result.edges)
    assert result.omitted_taxa == ("Z",)
    assert "Left out, with no population: o2." in result.notes
    assert set(result.edges[0].sites) == {5000}


@pytest.mark.parametrize("has_clock", [True, False])
def test_search_recovers_from_a_random_start(has_clock):
    species = phylo.Tree.parse("((((a:1,b:1):1,c:2):1,(d:1,e:1):2):1,((f:1,g:1):1,h:2):2);")
    genomes = phylo.simulate_coalescent(species, 10_000, 0.05, locus_length=10, rng=0)
    distances = np.random.default_rng(0).random((8, 8)) * (1 - np.eye(8))
    topology = Topology.from_distances(distances + distances.T)
    pooled = PooledSites(genomes, as_populations(None, genomes.names))
    species_tree._search_by_interchanges(pooled, topology, has_clock, lambda: None)
    tree = topology.to_tree(genomes.names, dict.fromkeys(topology.list_inner_edges(), 1))
    assert tree.splits() == species.splits()


@pytest.mark.parametrize("species", ["(a:1,b:1,c:1,d:1);", "(a:4,b:.4,c:4,d:.4);"])
def test_star_trees_rarely_get_high_support(species):
    genomes = phylo.simulate_coalescent(species, 300_000, 0.1, "K80", locus_length=100, rng=0)
    populations = {name: name for name in "abcd"}
    results = (
        phylo.infer_tree(data, populations=populations) for data in split_replicates(genomes, 60)
    )
    assert sum(result.edges[0].support >= 0.95 for result in results) <= 6
