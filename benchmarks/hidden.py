"""Hidden variables: FCI against andrey-core, and the graphs that hiding leaves.

For every ten observed variables, one more is hidden.
"""

from functools import partial

from algstat_widgets import causal

from .causal import label_sizes, pair_with_andrey, simulate_linear_data
from .job import job


def simulate_observed_data(rng, nodes):
    return simulate_linear_data(rng, nodes + nodes // 10)[:, :nodes]


def draw_dag_with_latents(rng, nodes):
    dag = causal.random_dag(nodes + nodes // 10, 3, rng=rng)
    return dag, dag.nodes[nodes:]


@job("FCI", label_sizes("variables", 10, 30, 300), of=[causal.fci], peer="andrey-core")
def fci(rng, nodes):
    return pair_with_andrey(causal.fci, "fci", simulate_observed_data(rng, nodes), alpha=0.01)


@job("RFCI", label_sizes("variables", 10, 100, 1000), of=[causal.rfci])
def rfci(rng, nodes):
    return partial(causal.rfci, simulate_observed_data(rng, nodes))


@job("FCI+", label_sizes("variables", 10, 50, 500), of=[causal.fci_plus])
def fci_plus(rng, nodes):
    return partial(causal.fci_plus, simulate_observed_data(rng, nodes))


@job("Latent projection", label_sizes("nodes", 10, 200, 2000), of=[causal.latent_projection])
def projection(rng, nodes):
    return partial(causal.latent_projection, *draw_dag_with_latents(rng, nodes))


@job("MAG and PAG", label_sizes("nodes", 10, 200, 2000), of=[causal.mag, causal.pag])
def pag(rng, nodes):
    dag, latent = draw_dag_with_latents(rng, nodes)
    return lambda: causal.pag(causal.mag(dag, latent))


@job("Verma constraints", label_sizes("nodes", 4, 7, 10), of=[causal.verma_constraints])
def verma(rng, nodes):
    dag = causal.random_dag(nodes + 3, 3, rng=rng)
    return partial(causal.verma_constraints, dag, dag.topological_order()[:3])


@job(
    "Instrumental inequality",
    label_sizes("cases", 1000, 10**5, 10**6),
    of=[causal.instrumental_inequality],
)
def instrument(rng, cases):
    model = causal.DiscreteModel.random("Z --> X --> Y; X <-- U --> Y", rng=rng)
    return partial(causal.instrumental_inequality, model.sample(cases, rng=rng))
