"""Identifying and bounding effects; back-door sets against networkx."""

from functools import partial

from algstat_widgets import causal

from .causal import label_sizes, simulate_linear_data, simulate_wide_data
from .job import job


def select_query(graph):
    """Return the graph, a cause and an effect: the node with most ancestors, and such a parent."""

    def count_ancestors(node):
        return len(graph.ancestors(node))

    effect = max(graph.nodes, key=count_ancestors)
    return (
        causal.Graph(graph.edges, graph.nodes),
        max(graph.parents(effect), key=count_ancestors),
        effect,
    )


def generate_confounded_query(rng, nodes):
    dag = causal.random_dag(nodes + nodes // 4, 4, rng=rng)
    return select_query(causal.latent_projection(dag, dag.nodes[nodes:]))


@job("Identification", label_sizes("nodes", 10, 100, 1000), of=[causal.identify])
def identify(rng, nodes):
    return partial(causal.identify, *generate_confounded_query(rng, nodes))


@job("A rule of do-calculus", label_sizes("nodes", 10, 100, 1000), of=[causal.do_rule])
def do_rule(rng, nodes):
    graph, cause, effect = generate_confounded_query(rng, nodes)
    return partial(causal.do_rule, graph, 2, effect, cause)


@job(
    "A minimal back-door set",
    label_sizes("nodes", 10, 100, 1000),
    of=[causal.backdoor_sets],
    peer="networkx",
)
def backdoor(rng, nodes):
    import networkx as nx

    dag, cause, effect = select_query(causal.random_dag(nodes, 4, rng=rng))
    graph = dag.to_networkx()

    def run_networkx():
        allowed = set(graph) - nx.descendants(graph, cause) - {cause}
        graph.remove_edges_from(list(graph.out_edges(cause)))
        return nx.find_minimal_d_separator(graph, cause, effect, restricted=allowed)

    return lambda: causal.backdoor_sets(dag, cause, effect).one, run_networkx


@job("IDA, one cause", label_sizes("variables", 10, 100, 1000), of=[causal.ida])
def ida(rng, nodes):
    dag, cause, effect = select_query(causal.random_dag(nodes, 3, rng=rng))
    data = causal.LinearModel.random(dag, rng=rng).sample(1000, rng=rng)
    return partial(causal.ida, data, causal.cpdag(dag), cause, effect)


@job("IDA, every cause, 71 cases", label_sizes("genes", 40, 400, 4088), of=[causal.ida_ranking])
def ranking(rng, nodes):
    data = simulate_wide_data(rng, nodes)
    return partial(causal.ida_ranking, data, causal.pc(data), 0)


@job(
    "IDA and PC on 100 subsamples", label_sizes("variables", 5, 10, 100), of=[causal.ida_stability]
)
def stability(rng, nodes):
    return partial(causal.ida_stability, simulate_linear_data(rng, nodes), 0, rng=rng)
