"""Binary models that illustrate the difference between conditioning and intervening."""

import numpy as np

from ...core.types import Array
from ..graph import Graph
from .discrete import DiscreteModel


def create_bernoulli_table(probabilities: float | Array | list[float]) -> Array:
    """Return P(0) and P(1) along a new last axis."""
    return np.stack([1 - np.asarray(probabilities), np.asarray(probabilities)], axis=-1)


def _apply_bayes_rule(prior: Array, table: Array) -> tuple[Array, Array]:
    """Return the marginal and the conditional table of the reverse factorization."""
    joint = prior[:, None] * table
    return joint.sum(axis=0), (joint / joint.sum(axis=0)).T


def create_biomarker_models(prevalence: float, risks: list[float]) -> list[DiscreteModel]:
    """Return three models with the same P(marker) and P(disease | marker)."""
    marker, disease = create_bernoulli_table(prevalence), create_bernoulli_table(risks)
    disease_prior, marker_given_disease = _apply_bayes_rule(marker, disease)
    # Each risk is a mixture of the two that the gene gives, so those lie on either side.
    low, high = min(risks) / 2, (1 + max(risks)) / 2
    gene, marker_given_gene = _apply_bayes_rule(
        marker, create_bernoulli_table((np.array(risks) - low) / (high - low))
    )
    return [
        DiscreteModel("marker --> disease", {"marker": marker, "disease": disease}),
        DiscreteModel(
            "disease --> marker", {"disease": disease_prior, "marker": marker_given_disease}
        ),
        DiscreteModel(
            "marker <-- gene --> disease",
            {
                "gene": gene,
                "marker": marker_given_gene,
                "disease": create_bernoulli_table([low, high]),
            },
        ),
    ]


def create_logistic_model(graph: Graph, seed: int) -> DiscreteModel:
    """Return a random binary logistic model of an ADMG, with one latent parent per <-> edge.

    Uniform random tables would rarely show the confounding.
    """
    directed = [edge for edge in graph.edges if edge.is_directed]
    bidirected = [edge for edge in graph.edges if not edge.is_directed]
    latent_edges = [(number, end) for number, arc in enumerate(bidirected) for end in arc[:2]]
    dag, rng = Graph([*directed, *latent_edges], graph.nodes), np.random.default_rng(seed)
    tables = {}
    for node in dag.nodes:
        log_odds = np.array(rng.uniform(-0.3, 0.3))
        for _ in dag.parents(node):
            log_odds = np.add.outer(log_odds, rng.uniform(1, 2) * rng.permutation([-1, 1]))
        probability = 1 / (1 + np.exp(-log_odds))
        tables[node] = np.stack([1 - probability, probability], axis=-1)
    return DiscreteModel(dag, tables)
