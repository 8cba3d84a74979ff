import networkx as nx

from algstat_widgets import networks
from tests.degenerate import Call, list_untested_functions, parametrize_calls

GRAPH = nx.Graph([(0, 1), (1, 2), (2, 0), (2, 3), (3, 4), (4, 5)])
nx.set_node_attributes(GRAPH, dict(enumerate("ababab")), "club")
BLOCKS = [0, 0, 0, 1, 1, 1]
GROUPS = networks.TwoGroups(3, 5)


def exact_test_of_counts(weights):
    graph = nx.Graph()
    graph.add_weighted_edges_from((*edge, w) for edge, w in zip(GRAPH.edges, weights, strict=False))
    return networks.exact_test(graph, weight="weight", steps=1, rng=0)


def fit_with_options(model, blocks, covariates, reciprocation):
    options = {"blocks": blocks, "covariates": covariates, "reciprocation": reciprocation}
    return networks.fit(GRAPH, model, **options), networks.sufficient_statistics(
        GRAPH, model, **options
    )


CALLS = [
    Call(networks.exact_test, GRAPH, statistic="triangles", steps=1, rng=0),
    Call(networks.exact_test, GRAPH.to_directed(), "p1", steps=1, rng=0),
    Call(exact_test_of_counts, [2, 1, 3, 1, 1, 2]),
    Call(networks.sample_fiber, nx.MultiGraph(GRAPH), "erdos-renyi", 2, steps=50, rng=0),
    Call(networks.simulation_test, GRAPH, draws=3, rng=0),
    Call(fit_with_options, "degree-corrected", BLOCKS, {"a": "club"}, "zero"),
    Call(networks.fit, nx.path_graph(6), "bipartite"),
    Call(networks.sufficient_statistics, GRAPH, "beta"),
    Call(networks.design_matrix, GRAPH.to_directed(), "p1"),
    Call(networks.plausible_blocks, GRAPH, 2, draws=2, rng=0),
    Call(networks.latent_block_test, GRAPH, 2, "block", draws=1, rng=0),
    Call(networks.swap, GRAPH, (0, 1, 4, 5)),
    Call(networks.swaps, GRAPH),
    Call(networks.TwoGroups, 3, 5),
    Call(GROUPS.compute_edge_probabilities, [0.5, -1]),
    Call(GROUPS.degrees, [0.5, -1]),
    Call(GROUPS.estimate_beta, [3, 2], 4),
    Call(GROUPS.simulate, [0.5, -1], rng=0),
]


@parametrize_calls(CALLS)
def test_degenerate_input(call):
    call.assert_handles_degenerate_input()


def test_every_public_function_is_covered():
    assert list_untested_functions(networks, CALLS) == []
