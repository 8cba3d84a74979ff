"""GIES against andrey-core, and the other functions that use or choose experiments."""

from functools import partial

import numpy as np

from algstat_widgets import causal

from .causal import draw_chordal_graph, label_sizes
from .job import job


def simulate_experiments(rng, nodes):
    """1,000 plain cases, and 100 from an experiment on each of a fifth of the variables."""
    model = causal.LinearModel.random(causal.random_dag(nodes, 3, rng=rng), rng=rng)
    data = causal.run_experiments(model, [None] * 10 + list(model.nodes[::5]), 100, rng=rng)
    flags = np.column_stack([data["target"] == node for node in model.nodes])
    return data.drop(columns="target").to_numpy(), flags


@job(
    "Simulated experiments on a fifth of the variables",
    label_sizes("variables", 10, 20, 200),
    of=[causal.run_experiments],
)
def simulation(rng, nodes):
    model = causal.LinearModel.random(causal.random_dag(nodes, 3, rng=rng), rng=rng)
    return partial(causal.run_experiments, model, [None, *model.nodes[::5]], 1000, rng=rng)


@job("GIES", label_sizes("variables", 10, 20, 200), of=[causal.gies], peer="andrey-core")
def gies(rng, nodes):
    import andrey

    arguments = simulate_experiments(rng, nodes)
    return partial(causal.gies, *arguments), partial(andrey.gies, *arguments)


@job("IGSP", label_sizes("variables", 5, 10, 100), of=[causal.igsp])
def igsp(rng, nodes):
    return partial(causal.igsp, *simulate_experiments(rng, nodes), rng=rng)


@job(
    "Linear cyclic model, 200 cases a variable",
    label_sizes("variables", 4, 20, 50),
    of=[causal.linear_cyclic],
)
def linear_cyclic(rng, nodes):
    ring = causal.CyclicModel({(x, (x + 1) % nodes): rng.uniform(-0.9, 0.9) for x in range(nodes)})
    return partial(causal.linear_cyclic, causal.run_experiments(ring, range(nodes), 200, rng=rng))


@job(
    "Interventional classes",
    label_sizes("nodes", 10, 200, 2000),
    of=[causal.interventional_cpdag, causal.interventionally_equivalent],
)
def classes(rng, nodes):
    dag = causal.random_dag(nodes, 3, rng=rng)
    return partial(
        causal.interventionally_equivalent, dag, causal.member(causal.cpdag(dag)), dag.nodes[::5]
    )


@job(
    "Experiments planned ahead",
    label_sizes("nodes", 10, 200, 2000),
    of=[causal.identifying_targets, causal.identifying_experiments, causal.verifying_targets],
)
def designs(rng, nodes):
    graph = draw_chordal_graph(rng, nodes)
    dag = causal.member(graph)
    return lambda: (
        causal.identifying_targets(graph),
        causal.identifying_experiments(graph),
        causal.verifying_targets(dag),
    )


@job("Best single target", label_sizes("nodes", 6, 20, 60), of=[causal.best_target])
def best_target(rng, nodes):
    return partial(causal.best_target, draw_chordal_graph(rng, nodes))


@job("Optimal strategy", label_sizes("nodes", 6, 11, 15), of=[causal.optimal_strategy])
def optimal_strategy(rng, nodes):
    return partial(causal.optimal_strategy, draw_chordal_graph(rng, nodes), seconds=None)
