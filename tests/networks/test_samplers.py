"""On small graphs, each chain preserves the statistics and has the right distribution."""

import itertools
from collections import Counter, defaultdict
from math import factorial, prod

import networkx as nx
import numpy as np
import pytest
from scipy import stats

from algstat_widgets import networks
from algstat_widgets.networks import chain
from algstat_widgets.networks.chain import Chain
from algstat_widgets.networks.model import as_model

CASES = {
    "Erdős–Rényi": (nx.Graph, 4, 3, "erdos-renyi", {}),
    "directed Erdős–Rényi": (nx.DiGraph, 3, 2, "erdos-renyi", {}),
    "β": (nx.Graph, 6, 6, "beta", {}),
    "p₁": (nx.DiGraph, 4, 5, "p1", {}),
    "p₁, only triangles": (nx.DiGraph, 3, 3, "p1", {}),
    "p₁, constant": (nx.DiGraph, 5, 5, "p1", {"reciprocation": "constant"}),
    "p₁, dyad": (nx.DiGraph, 4, 6, "p1", {"reciprocation": "dyad"}),
    "blocks": (nx.Graph, 5, 3, "block", {"blocks": "aabbb"}),
    "directed blocks": (nx.DiGraph, 4, 3, "block", {"blocks": "aabb"}),
    "degree-corrected": (nx.Graph, 6, 6, "degree-corrected", {"blocks": "aabbcc"}),
    "directed degree-corrected": (nx.DiGraph, 4, 5, "degree-corrected", {"blocks": "aabb"}),
    "two covariates": (nx.Graph, 4, 3, "erdos-renyi", {"covariates": {"x": "aabb", "y": "abab"}}),
    "bipartite": (nx.Graph, 6, 5, "bipartite", {"blocks": "aaabbb"}),
    "β with counts": (nx.MultiGraph, 4, 5, "beta", {}),
    "p₁ with counts": (nx.MultiDiGraph, 3, 5, "p1", {}),
    "blocks with counts": (nx.MultiGraph, 4, 3, "block", {"blocks": "aabb"}),
}


def expand_label_strings(options):
    def to_lists(value):
        return (
            {key: list(labels_text) for key, labels_text in value.items()}
            if isinstance(value, dict)
            else list(value)
        )

    return {
        key: value if key == "reciprocation" else to_lists(value) for key, value in options.items()
    }


def enumerate_fibers(kind, nodes, edges, model, options):
    """Enumerate all graphs, grouped by sufficient statistics computed from their definitions."""
    directed, multiple = kind().is_directed(), kind().is_multigraph()
    dyads = list((itertools.permutations if directed else itertools.combinations)(range(nodes), 2))
    labels = [*options.get("covariates", {}).values(), *filter(None, [options.get("blocks")])]
    dyads = [(u, v) for u, v in dyads if model != "bipartite" or labels[0][u] != labels[0][v]]
    graphs_by_statistics = defaultdict(list)
    for graph in (itertools.combinations_with_replacement if multiple else itertools.combinations)(
        dyads, edges
    ):
        arcs = graph if directed else graph + tuple(edge[::-1] for edge in graph)
        key = [sorted((label[u], label[v]) for u, v in arcs) for label in labels]
        if model not in ("erdos-renyi", "block"):
            key += map(sorted, zip(*arcs, strict=True))
        mutual = sorted(u for u, v in arcs if (v, u) in arcs)
        key.append({"constant": len(mutual), "dyad": mutual}.get(options.get("reciprocation")))
        graphs_by_statistics[repr(key)].append(graph)
    return sorted(graphs_by_statistics.values(), key=len)


def fit_edge_list(kind, nodes, edges, model, options):
    graph = nx.empty_graph(nodes, kind)
    graph.add_edges_from(edges)
    return networks.NetworkFit.from_model(as_model(graph, model, **expand_label_strings(options)))


def count_visits(fit, draws, thin):
    markov_chain, output, visit_counts = Chain(fit, "mutual", 1), np.empty((1, 2)), Counter()
    for _ in range(draws):
        markov_chain.advance(thin, output)
        edges = markov_chain.edges if fit.model.network.directed else np.sort(markov_chain.edges)
        visit_counts[tuple(sorted(map(tuple, edges.tolist())))] += 1
    return visit_counts


@pytest.mark.parametrize("case", CASES)
def test_stationary_distribution_matches_enumeration(case):
    kind, nodes, _, model, options = CASES[case]
    nontrivial_fibers = [members for members in enumerate_fibers(*CASES[case]) if len(members) > 1]
    for members in nontrivial_fibers[:: -max(len(nontrivial_fibers) // 8, 1)]:
        draws = 30 * len(members) * (3 if kind().is_multigraph() else 1)
        visit_counts = count_visits(
            fit_edge_list(kind, nodes, members[0], model, options), draws, 1500
        )
        weights = np.array([1 / prod(map(factorial, Counter(graph).values())) for graph in members])
        expected = draws * weights / weights.sum()
        assert set(visit_counts) <= set(members)
        assert {graph for graph, mean in zip(members, expected, strict=True) if mean > 15} <= set(
            visit_counts
        )
        assert stats.chisquare([visit_counts[graph] for graph in members], expected).pvalue > 1e-4


def test_excursions_connect_matchings_of_three_blocks():
    """In three blocks of two nodes, these matchings differ in all three edges."""
    start, other = ((0, 3), (1, 4), (2, 5)), ((0, 5), (1, 2), (3, 4))
    fit = fit_edge_list(nx.Graph, 6, start, "degree-corrected", {"blocks": "aabbcc"})
    assert other in count_visits(fit, 300, 200)


def compute_reference_statistic(fit, graph, statistic):
    g = nx.to_numpy_array(graph)
    if statistic == "mutual":
        return (g * g.T).sum() / 2
    if statistic == "triangles":
        return (g @ g * g).sum() / (1 if graph.is_directed() else 6)
    p = fit.probabilities
    if fit.model.reciprocation is None:
        return ((g - p)[p > 0] ** 2 / p[p > 0]).sum() / (1 if graph.is_directed() else 2)
    both = fit._to_class_matrix(fit.states[:, 3], fit.states[:, 3])[
        np.ix_(fit.table.classes, fit.table.classes)
    ]
    probability = np.where(
        g * g.T, both, np.where(g + g.T, np.where(g, p, p.T) - both, 1 - p - p.T + both)
    )
    return (1 / probability[np.triu_indices(len(g), 1)] - 1).sum()


@pytest.mark.parametrize("dense", [True, False])
@pytest.mark.parametrize(
    ("kind", "model", "options"),
    [
        (nx.Graph, "beta", {}),
        (nx.Graph, "degree-corrected", {"blocks": [0, 1, 2] * 8}),
        (nx.DiGraph, "block", {"blocks": [0, 1] * 12}),
        (nx.DiGraph, "p1", {"reciprocation": "dyad"}),
        (nx.MultiGraph, "beta", {}),
        (nx.MultiDiGraph, "p1", {}),
    ],
)
def test_statistics_equal_their_definitions(kind, model, options, dense, monkeypatch):
    monkeypatch.setattr(chain, "_MAX_DENSE_NODES", 100 * dense)
    monkeypatch.setattr(chain, "_CPU_CACHE_BYTES", 0)
    graph = nx.empty_graph(24, kind)
    graph.add_edges_from(
        (u, v) for u, v in np.random.default_rng(0).integers(24, size=(130, 2)).tolist() if u != v
    )
    fit, observed_statistics = (
        networks.fit(graph, model, **options),
        networks.sufficient_statistics(graph, model, **options),
    )
    for statistic in ("pearson", "triangles", "mutual")[: 2 + graph.is_directed()]:
        markov_chain = Chain(fit, statistic, 1)
        markov_chain.advance(20_000, np.empty((1, 2)))
        sampled_graph = fit.model.network.to_networkx(markov_chain.edges)
        assert set(sampled_graph.edges()) != set(graph.edges())
        assert (
            networks.sufficient_statistics(sampled_graph, model, **options) == observed_statistics
        )
        assert markov_chain.value == pytest.approx(
            compute_reference_statistic(fit, sampled_graph, statistic)
        )


def test_transitive_triples_through_a_hub():
    graph = nx.wheel_graph(60).to_directed()
    assert Chain(networks.fit(graph, "p1"), "triangles").value == 6 * 59
