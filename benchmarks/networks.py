"""Fits, walks and tests of network models, beside igraph."""

import networkx as nx
import numpy as np

from algstat_widgets import networks
from algstat_widgets.networks.chain import Chain

from .job import job

NODE_COUNTS = {"100 nodes": 100, "1,000 nodes": 1000, "10,000 nodes": 10_000}
SMALL_NODE_COUNTS = {"30 nodes": 30, "300 nodes": 300, "3,000 nodes": 3000}
TRIALS = 10**6


def sample_scale_free_graph(rng, nodes):
    """Three edges a node, with a few hubs."""
    return nx.barabasi_albert_graph(nodes, 3, seed=int(rng.integers(2**31)))


def sample_directed_graph(rng, nodes):
    """The same, with about a fifth of the dyads mutual."""
    graph = nx.empty_graph(nodes, nx.DiGraph)
    for u, v in sample_scale_free_graph(rng, nodes).edges:
        draw = rng.random()
        graph.add_edges_from([(u, v)] * (draw < 0.6) + [(v, u)] * (draw > 0.4))
    return graph


def sample_block_graph(rng, nodes):
    """Three blocks in the attribute `block`, with most edges inside them."""
    probabilities = (np.ones((3, 3)) + 15 * np.eye(3)) / nodes
    return nx.stochastic_block_model([nodes // 3] * 3, probabilities, seed=int(rng.integers(2**31)))


def create_swap_comparison(graph, statistic):
    """We record the statistic once for each edge of trials, as a test does. igraph has none."""
    import igraph

    edges, peer = graph.size(), igraph.Graph(list(graph.edges))
    chain, output = Chain(networks.fit(graph), statistic, 1), np.empty((TRIALS // edges, 2))
    return lambda: chain.advance(edges, output), lambda: peer.rewire(len(output) * edges)


@job("10⁶ swaps, with X²", NODE_COUNTS, peer="igraph", of=[networks.exact_test])
def prepare_pearson_swaps(rng, nodes):
    return create_swap_comparison(sample_scale_free_graph(rng, nodes), "pearson")


@job("10⁶ swaps, with triangles", NODE_COUNTS, peer="igraph", of=[networks.exact_test])
def prepare_triangle_swaps(rng, nodes):
    return create_swap_comparison(sample_scale_free_graph(rng, nodes), "triangles")


@job("Test of the β model", NODE_COUNTS | {"100,000 nodes": 100_000}, of=[networks.exact_test])
def prepare_beta_test(rng, nodes):
    graph = sample_scale_free_graph(rng, nodes)
    return lambda: networks.exact_test(graph, rng=rng)


@job("Test of p₁, dyad-specific", SMALL_NODE_COUNTS, of=[networks.exact_test])
def prepare_p1_test(rng, nodes):
    graph = sample_directed_graph(rng, nodes)
    return lambda: networks.exact_test(graph, "p1", reciprocation="dyad", rng=rng)


@job("Test of degree-corrected blocks", SMALL_NODE_COUNTS, of=[networks.exact_test])
def prepare_block_test(rng, nodes):
    graph = sample_block_graph(rng, nodes)
    return lambda: networks.exact_test(graph, "degree-corrected", blocks="block", rng=rng)


@job("Fit p₁, with its statistics", NODE_COUNTS, of=[networks.fit, networks.sufficient_statistics])
def prepare_fit(rng, nodes):
    graph = sample_directed_graph(rng, nodes)
    return lambda: [
        function(graph, "p1", reciprocation="dyad")
        for function in (networks.fit, networks.sufficient_statistics)
    ]


@job(
    "Design of the β model",
    {"10 nodes": 10, "60 nodes": 60, "200 nodes": 200},
    of=[networks.design_matrix],
)
def prepare_design_matrix(rng, nodes):
    graph = sample_scale_free_graph(rng, nodes)
    return lambda: networks.design_matrix(graph)


@job("Five graphs with given degrees", SMALL_NODE_COUNTS, peer="igraph", of=[networks.sample_fiber])
def prepare_fiber_sampling(rng, nodes):
    import igraph

    graph = sample_scale_free_graph(rng, nodes)

    def rewire_with_igraph():
        peer = igraph.Graph.from_networkx(graph)
        return [peer.rewire(30 * graph.size()) or peer.to_networkx() for _ in range(5)]

    return lambda: networks.sample_fiber(graph, draws=5, rng=rng), rewire_with_igraph


@job("1,000 graphs from the fit", SMALL_NODE_COUNTS, of=[networks.simulation_test])
def prepare_simulation_test(rng, nodes):
    graph = sample_scale_free_graph(rng, nodes)
    return lambda: networks.simulation_test(graph, rng=rng)


@job("Find three blocks", SMALL_NODE_COUNTS, of=[networks.plausible_blocks])
def prepare_block_sampling(rng, nodes):
    graph = sample_block_graph(rng, nodes)
    return lambda: networks.plausible_blocks(graph, 3, rng=rng)


@job(
    "Test three unknown blocks",
    {"30 nodes": 30, "100 nodes": 100, "1,000 nodes": 1000},
    of=[networks.latent_block_test],
)
def prepare_latent_block_test(rng, nodes):
    graph = sample_block_graph(rng, nodes)
    return lambda: networks.latent_block_test(graph, 3, rng=rng)


@job(
    "List all swaps, and make one",
    {"10 nodes": 10, "30 nodes": 30, "100 nodes": 100},
    of=[networks.swaps, networks.swap],
)
def prepare_swap_listing(rng, nodes):
    graph = sample_scale_free_graph(rng, nodes)
    return lambda: networks.swap(graph, list(networks.swaps(graph))[-1])
