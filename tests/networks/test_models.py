import itertools
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from algstat_widgets import datasets, networks

BLOCKS = [0, 1] * 10
MODELS = [
    (nx.Graph, "erdos-renyi", {}),
    (nx.Graph, "beta", {}),
    (nx.Graph, "block", {"blocks": BLOCKS}),
    (nx.Graph, "degree-corrected", {"blocks": BLOCKS}),
    (nx.Graph, "erdos-renyi", {"covariates": {"a": BLOCKS, "b": sorted(BLOCKS)}}),
    (nx.Graph, "bipartite", {"blocks": BLOCKS}),
    (nx.MultiGraph, "beta", {}),
    (nx.DiGraph, "p1", {}),
    (nx.DiGraph, "p1", {"reciprocation": "constant"}),
    (nx.DiGraph, "p1", {"reciprocation": "dyad"}),
]


def create_example_graph(kind, model):
    graph = kind(nx.gnp_random_graph(20, 0.3, seed=1, directed=kind is nx.DiGraph))
    if model == "bipartite":
        graph.remove_edges_from([(u, v) for u, v in graph.edges if u % 2 == v % 2])
    return graph


def test_the_karate_club_agrees_with_igraph():
    club = nx.karate_club_graph()
    for statistic, observed, mean, std, pvalue in [
        ("pearson", 364.65272303975684, 481.46, 52.77, 0.9966),
        ("triangles", 45, 39.29, 4.56, 0.1209),
    ]:
        result = networks.exact_test(club, statistic=statistic, rng=0)
        assert result.statistic == pytest.approx(observed)
        assert (result.null.mean(), result.null.std()) == pytest.approx((mean, std), abs=std / 15)
        assert result.pvalue == pytest.approx(pvalue, abs=5 * result.stderr + 0.001)
        assert ("no good fit" in repr(result)) == (statistic == "pearson")
        assert "pass weight=" in repr(result)


@given(st.sets(st.sampled_from(list(itertools.combinations(range(5), 2)))))
def test_the_extended_mle_is_positive_where_the_fiber_allows(edges):
    graph = nx.empty_graph(5)
    graph.add_edges_from(edges)
    fit = networks.fit(graph)
    degrees = [degree for _, degree in graph.degree]
    assert fit.probabilities.sum(axis=1) == pytest.approx(degrees, abs=1e-6)
    # The faces of the polytope, by Mahadev and Peled.
    sides = (np.array(signs) for signs in itertools.product((-1, 0, 1), repeat=5) if any(signs))
    on_face = any(s @ degrees == (s == 1).sum() * (4 - (s == -1).sum()) for s in sides)
    assert fit.on_boundary == on_face
    assert fit.is_rigid == (not list(networks.swaps(graph)))


@pytest.mark.parametrize(("kind", "model", "options"), MODELS)
def test_simulated_graphs_have_the_statistics_on_average(kind, model, options):
    graph, rng = create_example_graph(kind, model), np.random.default_rng(0)
    fit, design = (
        networks.fit(graph, model, **options),
        networks.design_matrix(graph, model, **options),
    )

    def flatten_statistics(graph):
        g = nx.to_numpy_array(graph)
        i, j = np.triu_indices(20, 1)
        states = [g * (1 - g.T), g.T * (1 - g), g * g.T] if kind is nx.DiGraph else [g]
        return design.to_numpy() @ np.stack([state[i, j] for state in states], axis=1).ravel()

    samples = np.array([flatten_statistics(fit.simulate(rng=rng)) for _ in range(150)])
    error = np.abs(samples.mean(axis=0) - flatten_statistics(graph))
    assert np.all(error <= 4.5 * samples.std(axis=0) / np.sqrt(150))


@pytest.mark.parametrize(("kind", "model", "options"), MODELS)
def test_pvalues_are_calibrated(kind, model, options):
    truth, rng, pvalues = (
        networks.fit(create_example_graph(kind, model), model, **options),
        np.random.default_rng(0),
        [],
    )
    for _ in range(20):
        result = networks.exact_test(truth.simulate(rng=rng), model, steps=1, rng=rng, **options)
        pvalues.append(rng.uniform(1 - result.lower_pvalue, result.pvalue))  # ties, at random
    assert stats.kstest(pvalues, "uniform").pvalue > 0.005


def test_planted_triangles_are_found():
    graph = nx.gnm_random_graph(300, 450, seed=0)
    for node in range(0, 45, 3):
        nx.add_cycle(graph, range(node, node + 3))
    for model in ("erdos-renyi", "beta"):
        assert (
            networks.exact_test(graph, model, statistic="triangles", steps=10**6, rng=0).pvalue
            < 0.005
        )


def test_custom_statistic_receives_labels_and_attributes():
    def count_cross_edges(graph):
        return sum(graph.nodes[u]["group"] != graph.nodes[v]["group"] for u, v in graph.edges)

    result = networks.exact_test(
        datasets.monks(), "p1", statistic=count_cross_edges, steps=1, rng=0
    )
    assert (result.statistic_name, result.statistic) == (
        "count_cross_edges",
        count_cross_edges(datasets.monks()),
    )
    assert result.lower_pvalue < 0.01


def test_weights_are_counts_and_nothing_is_thresholded():
    club = nx.karate_club_graph()
    (samples,) = networks.sample_fiber(club, weight="weight", rng=0)
    assert dict(samples.degree(weight="weight")) == dict(club.degree(weight="weight"))
    assert networks.exact_test(club, weight="weight", steps=1, rng=0).pvalue < 0.01


def test_a_large_table_of_dyads_skips_the_linear_program():
    graph = nx.DiGraph(nx.scale_free_graph(3000, seed=0))
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    fit = networks.fit(graph, "p1")
    assert fit.states.size > 20_000
    assert fit.probabilities.sum(axis=0) == pytest.approx([d for _, d in graph.in_degree], abs=1e-5)


def test_unknown_blocks_are_found_and_tested():
    graph = nx.planted_partition_graph(2, 20, 0.5, 0.05, seed=0)
    for model in ("block", "degree-corrected"):
        (blocks, _), *_ = networks.plausible_blocks(graph, 2, model, rng=0)
        assert list(blocks.values()) == [0] * 20 + [1] * 20
    options = {"statistic": "triangles", "draws": 4, "rng": 0}
    assert networks.latent_block_test(graph, 2, **options).pvalue > 0.05
    assert networks.latent_block_test(graph, 1, **options).pvalue < 0.01


def test_bimodal_block_posterior_is_stable_across_seeds():
    club = datasets.karate_club()

    def share_with_the_leaders_apart(seed):
        samples = networks.plausible_blocks(club, 2, draws=40, rng=seed)
        first, *_, last = club
        return sum(frequency for blocks, frequency in samples if blocks[first] != blocks[last])

    assert np.ptp([share_with_the_leaders_apart(seed) for seed in range(4)]) < 0.35


def test_blocks_follow_their_posterior():
    graph, weights = nx.bull_graph(), {}
    adjacency, pairs = nx.to_numpy_array(graph), list(itertools.combinations(range(5), 2))
    for blocks in itertools.product(range(3), repeat=5):
        if list(dict.fromkeys(blocks)) == [0, 1, 2]:
            dyads = Counter(frozenset((blocks[u], blocks[v])) for u, v in pairs)
            edges = Counter(frozenset((blocks[u], blocks[v])) for u, v in pairs if adjacency[u, v])
            chances = [special.beta(edges[key] + 1, n - edges[key] + 1) for key, n in dyads.items()]
            weights[blocks] = np.prod(chances) * special.factorial(np.bincount(blocks)).prod()
    samples = networks.plausible_blocks(graph, 3, "block", draws=2000, rng=0)
    observed_counts = {tuple(blocks.values()): 2000 * frequency for blocks, frequency in samples}
    expected = 2000 * np.array([*weights.values()]) / sum(weights.values())
    assert (
        stats.chisquare([observed_counts.get(blocks, 0) for blocks in weights], expected).pvalue
        > 1e-3
    )


def test_simulation_null_mean_matches_the_fit():
    club = datasets.karate_club()
    p = networks.fit(club).probabilities
    null = networks.simulation_test(club, draws=400, rng=0).null
    assert null.mean() == pytest.approx(np.trace(p @ p @ p) / 6, abs=4 * null.std() / 20)


def test_two_groups_invert_their_degrees():
    model = networks.TwoGroups(3, 5)
    assert model.estimate_beta(model.degrees((0.7, -1.2)), 4) == pytest.approx(
        [0.7, -1.2], abs=1e-3
    )


@pytest.mark.parametrize("kind", [nx.star_graph, nx.complete_graph, nx.empty_graph])
@pytest.mark.parametrize("multiple", [False, True])
def test_singleton_fiber_has_a_note(kind, multiple):
    result = networks.exact_test(kind(3, nx.MultiGraph if multiple else nx.Graph))
    assert result.pvalue == 1
    assert "Only one graph" in repr(result)


@pytest.mark.parametrize(
    ("graph", "options", "cause"),
    [
        (nx.Graph([(1, 1), (1, 2)]), {}, "loops.* at 1"),
        (nx.DiGraph([(1, 2)]), {}, "directed.*model='p1'"),
        (nx.path_graph(3), {"model": "p1"}, "directed graphs"),
        (nx.path_graph(3), {"model": "block"}, "labels are missing"),
        (nx.path_graph(3), {"model": "block", "blocks": {0: "a", 1: "b"}}, "missing for 1 node: 2"),
        (
            nx.path_graph(3),
            {"model": "erdos-renyi", "statistic": "pearson"},
            "constant on the fiber",
        ),
        (nx.cycle_graph(3), {"model": "bipartite", "blocks": [0, 1, 1]}, "within one side"),
        (nx.Graph([(1, 2, {"w": 0.5})]), {"weight": "w"}, r"whole.*edge \(1, 2\)"),
        (nx.cycle_graph(6), {"statistic": lambda graph: "many"}, "one finite number"),
        ([(1, 2)], {}, "networkx graph"),
    ],
)
def test_bad_input(graph, options, cause):
    with pytest.raises(ValueError, match=cause):
        networks.exact_test(graph, **options)
