"""Network models, defined by their sufficient statistics."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypedDict

import numpy as np

from ..core.errors import TooLarge
from ..core.formatting import format_unknown_name_error
from ..core.types import Array
from ..core.validation import as_choice
from .network import LabelSource, Network, NetworkxGraph, as_network

MODELS = {
    "erdos-renyi": "the Erdős–Rényi model",
    "beta": "the β model",
    "p1": "the p₁ model",
    "block": "the block model",
    "degree-corrected": "the degree-corrected block model",
    "bipartite": "the bipartite β model",
}
RECIPROCATION = ("zero", "constant", "dyad")
CONSTANT_RECIPROCATION, DYAD_RECIPROCATION = 1, 2  # indices in RECIPROCATION
MAX_CATEGORIES = 200
_RESERVED_NAMES = ("blocks", "sides", "edges", "degree", "in-degree", "out-degree")


type CovariatesLike = str | Collection[str] | dict[str, LabelSource]


class ModelOptions(TypedDict, total=False):
    """The keyword options of a network model, which `exact_test` documents."""

    blocks: LabelSource | None
    covariates: CovariatesLike | None
    reciprocation: str
    weight: str | None


def refine_partition(classes: Array, features: Iterable[Array]) -> Array:
    """Split the node classes until each feature is constant within each class."""
    for feature in features:
        classes = np.unique(classes * (feature.max() + 1) + feature, return_inverse=True)[1]
    return classes


@dataclass(frozen=True, eq=False)
class NetworkModel:
    """A log-linear model on the nodes of one network.

    The number of edges is always a sufficient statistic.

    Attributes
    ----------
    name : str
        A key of `MODELS`.
    network : Network
        The observed graph, as arrays.
    degrees : bool
        Whether the degrees are sufficient statistics.
    labels : ndarray
        One row of category codes for each node label. The number of edges between any two
        categories of a row is a sufficient statistic.
    categories : dict[str, list[Any]]
        The category values of each row of `labels`, by the label's name.
    reciprocation : int, optional
        For p₁ on a simple graph, whose dyads have four states: 0 for "zero", 1 for "constant" and
        2 for "dyad". Otherwise None.
    """

    name: str
    network: Network
    degrees: bool
    labels: Array
    categories: dict[str, list[Any]]
    reciprocation: int | None

    @cached_property
    def groups(self) -> Array:
        """The group index of each node, equal for nodes whose labels are all equal."""
        return refine_partition(np.zeros(len(self.network.nodes), np.int64), self.labels)

    def __repr__(self) -> str:
        if self.reciprocation is not None:
            kind = ("no", "constant", "dyad-specific")[self.reciprocation]
            return f"{MODELS[self.name]} with {kind} reciprocation"
        has_covariates = set(self.categories) - {"blocks", "sides"}
        covariate_text = f" with {', '.join(self.categories)}" if has_covariates else ""
        return MODELS[self.name] + covariate_text + " for counts" * self.network.multiple


def _find_bipartition(network: Network) -> LabelSource:
    import networkx as nx

    if any(side is not None for _, side in network.graph.nodes(data="bipartite")):
        return "bipartite"
    if not nx.is_bipartite(network.graph) or not nx.is_connected(network.graph):
        raise ValueError(
            "The bipartition is ambiguous or does not exist. Give each node the attribute "
            "'bipartite', or pass blocks=."
        )
    return nx.bipartite.color(network.graph)


def _collect_label_sources(
    name: str, network: Network, blocks: LabelSource | None, covariates: CovariatesLike | None
) -> dict[str, LabelSource]:
    sources = {}
    if name == "bipartite":
        sources["sides"] = _find_bipartition(network) if blocks is None else blocks
    elif name in ("block", "degree-corrected"):
        if blocks is None:
            raise ValueError(
                f"Block labels are missing: {MODELS[name]} needs blocks=, a node attribute or a "
                "dict. For unknown blocks, use latent_block_test."
            )
        sources["blocks"] = blocks
    elif blocks is not None:
        raise ValueError(f"blocks requires model 'block' or 'degree-corrected', got {name!r}.")
    names = (
        [covariates] if isinstance(covariates, str) else [] if covariates is None else covariates
    )
    for key, source in names.items() if isinstance(names, dict) else zip(names, names, strict=True):
        # A covariate's name must not hide another statistic's.
        sources[f"{key} (covariate)" if key in _RESERVED_NAMES else str(key)] = source
    return sources


def as_model(
    graph: NetworkxGraph,
    model: str = "beta",
    *,
    blocks: LabelSource | None = None,
    covariates: CovariatesLike | None = None,
    reciprocation: str = "zero",
    weight: str | None = None,
) -> NetworkModel:
    """Validate `graph` against a model's name and options, which `exact_test` documents."""
    network, name = as_network(graph, weight), str(model).lower().replace("_", "-")
    if name not in MODELS:
        raise ValueError(format_unknown_name_error("model", model, MODELS))
    as_choice(reciprocation, "reciprocation", RECIPROCATION)
    if name in ("beta", "bipartite") and network.directed:
        raise ValueError(
            f"This graph is directed, but {MODELS[name]} is not. Use model='p1' or, if directions "
            "do not matter, pass graph.to_undirected()."
        )
    if name == "p1" and not network.directed:
        raise ValueError(
            "The p₁ model is for directed graphs, but graph is undirected. Use model='beta'."
        )
    has_four_states = name == "p1" and not network.multiple
    if reciprocation != "zero" and not has_four_states:
        raise ValueError(
            f"reciprocation={reciprocation!r} requires model='p1' and a graph with no weights or "
            "multi-edges."
        )
    encoded_labels = {
        key: network.encode_labels(source)
        for key, source in _collect_label_sources(name, network, blocks, covariates).items()
    }
    rows = [codes for codes, _ in encoded_labels.values()]
    labels = np.array(rows, np.int64).reshape(-1, len(network.nodes))
    if labels.max(initial=0) >= MAX_CATEGORIES:
        raise TooLarge(f"A label has more than {MAX_CATEGORIES} values. Is it categorical?")
    if name == "bipartite":
        for u, v in network.edges[np.equal(*labels[0][network.edges.T])][:1]:
            raise ValueError(
                f"The edge {network.nodes[u], network.nodes[v]} stays within one side."
            )
        if labels[0].max() != 1:
            raise ValueError(f"A bipartite graph has two sides, not {labels[0].max() + 1}.")
    return NetworkModel(
        name,
        network,
        degrees=name not in ("erdos-renyi", "block"),
        labels=labels,
        categories={key: values for key, (_, values) in encoded_labels.items()},
        reciprocation=RECIPROCATION.index(reciprocation) if has_four_states else None,
    )
