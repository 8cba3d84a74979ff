"""The sufficient statistics and design matrix of a network model."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from ..core.errors import TooLarge
from .dyads import build_dyad_table, compute_node_statistics, is_mutual, list_category_pairs
from .model import ModelOptions, as_model
from .network import NetworkxGraph

if TYPE_CHECKING:
    import pandas as pd

MAX_DESIGN_NODES = 200
MAX_DESIGN_ENTRIES = 5 * 10**7


def sufficient_statistics(
    graph: NetworkxGraph, model: str = "beta", **options: Unpack[ModelOptions]
) -> dict[str, Any]:
    """Compute the statistics that all graphs of the fiber share.

    Parameters
    ----------
    graph : networkx.Graph
        The observed graph, with no self-loops.
    model : str
        "erdos-renyi", "beta", "p1", "block", "degree-corrected" or "bipartite".
    **options
        The model options, as for `exact_test`.

    Returns
    -------
    dict
        The statistics by name: a count, or a dict of counts by node or by pair of categories.

    Examples
    --------
    >>> import networkx as nx
    >>> sufficient_statistics(nx.path_graph(3))
    {'edges': 2, 'degree': {0: 1, 1: 2, 2: 1}}
    """
    network_model = as_model(graph, model, **options)
    network = network_model.network
    statistics: dict[str, Any] = {"edges": len(network.edges)}
    for name, values in compute_node_statistics(network_model).items():
        statistics[name] = dict(zip(network.nodes, values.tolist(), strict=True))
    if network_model.reciprocation:
        statistics["mutual dyads"] = int(is_mutual(network.edges, len(network.nodes)).sum()) // 2
    for labels, (name, categories) in zip(
        network_model.labels, network_model.categories.items(), strict=True
    ):
        pairs = labels[network.edges] if network.directed else np.sort(labels[network.edges])
        counts = np.bincount(pairs @ (len(categories), 1), minlength=len(categories) ** 2).tolist()
        statistics[name] = {
            (categories[i], categories[j]): counts[i * len(categories) + j]
            for i, j in list_category_pairs(len(categories), network.directed)
        }
    return statistics


def design_matrix(
    graph: NetworkxGraph, model: str = "beta", **options: Unpack[ModelOptions]
) -> pd.DataFrame:
    """Build the design matrix of a network model, for up to 200 nodes.

    Parameters
    ----------
    graph : networkx.Graph
        The observed graph, with no self-loops.
    model : str
        "erdos-renyi", "beta", "p1", "block", "degree-corrected" or "bipartite".
    **options
        The model options, as for `exact_test`.

    Returns
    -------
    pandas.DataFrame
        One row for each sufficient statistic, and one column for each nonempty state of each dyad.
    """
    import pandas as pd

    network_model = as_model(graph, model, **options)
    nodes = network_model.network.nodes
    if len(nodes) > MAX_DESIGN_NODES:
        raise TooLarge(
            f"graph has {len(nodes):,} nodes; the limit for a design is {MAX_DESIGN_NODES}."
        )
    table = build_dyad_table(network_model, np.arange(len(nodes)))
    if math.prod(table.design.shape) > MAX_DESIGN_ENTRIES:
        raise TooLarge(
            f"The design has more than {MAX_DESIGN_ENTRIES:,} entries. Merge categories."
        )
    state_count = table.counts.shape[1]
    edge_symbols = "→←↔" if state_count == 4 else "→" if network_model.network.directed else "–"
    pairs = zip(table.first, table.second, strict=True)
    columns = [f"{nodes[a]}{symbol}{nodes[b]}" for a, b in pairs for symbol in edge_symbols]
    nonempty_columns = np.flatnonzero(
        np.arange(table.counts.size) % state_count >= (state_count > 1)
    )
    rows = [" ".join(map(str, name)) for name in table.names]
    return pd.DataFrame(table.design[:, nonempty_columns].astype(int).toarray(), rows, columns)
