"""Tests of whether a node's conditional distribution is invariant under an experiment."""

from collections.abc import Callable
from functools import cache, lru_cache, partial

import numpy as np

from ...core.types import Array
from ..bitsets import NodeIndex, NodeMask, to_indices
from ..cases import Cases
from ..graph import Graph, as_admg
from ..learning.independence import GSquare, IndependenceTest, Oracle, RegressionTest
from ..samples import standardize_rows
from ..structure.separation import find_connected_nodes
from .targets import Experiments

type Invariance = Callable[[int, NodeIndex, NodeMask], float]
"""A function from an experiment's index, a node and its parents to a p-value."""

_INDICATOR = object()  # the indicator node of an experiment; no column can have its name


def build_oracle_invariance(experiments: Experiments) -> Invariance:
    """Test invariance by d-separation from an indicator node that points to the targets."""
    oracle: Oracle = experiments.data
    nodes, dag = oracle.nodes, as_admg(oracle.dag)
    augmented_graphs = [
        Graph(
            [*dag.edges, *((_INDICATOR, nodes[y]) for y in to_indices(targets))],
            [*dag.nodes, _INDICATOR],
        )
        for targets in experiments.family
    ]
    return lambda experiment, y, parents: float(
        nodes[y]
        not in find_connected_nodes(
            augmented_graphs[experiment], {_INDICATOR}, {nodes[x] for x in to_indices(parents)}
        )
    )


def build_chow_invariance(experiments: Experiments) -> Invariance:
    """Combine Chow's test of the coefficients and an F test of the variance, by Bonferroni."""
    from scipy.special import fdtr, fdtrc

    values, rows = standardize_rows(experiments.data.values)[0], experiments.rows
    observational = experiments.family.index(0)

    @lru_cache(maxsize=2**14)
    def compute_rss(groups: tuple[int, ...], y: NodeIndex, parents: NodeMask) -> tuple[float, int]:
        """Return the residual sum of squares and its df, which a constant parent leaves alone."""
        indices = np.concatenate([rows[experiment] for experiment in groups])
        block: Array = values[np.ix_(np.array([y, *to_indices(parents)]), indices)].T
        design = np.column_stack([np.ones(len(indices)), block[:, 1:]])
        weights, _, rank, _ = np.linalg.lstsq(design, block[:, 0], rcond=1e-10)
        return float(np.square(block[:, 0] - design @ weights).sum()), len(indices) - int(rank)

    def compute_pvalue(experiment: int, y: NodeIndex, parents: NodeMask) -> float:
        observational_rss, observational_df = compute_rss((observational,), y, parents)
        experimental_rss, experimental_df = compute_rss((experiment,), y, parents)
        pooled_rss, pooled_df = compute_rss((observational, experiment), y, parents)
        excess = max(pooled_rss - observational_rss - experimental_rss, 0) / (
            pooled_df - observational_df - experimental_df
        )
        chow_pvalue = fdtrc(
            pooled_df - observational_df - experimental_df,
            observational_df + experimental_df,
            excess
            / ((observational_rss + experimental_rss) / (observational_df + experimental_df)),
        )
        variance_cdf = (
            fdtr(
                experimental_df,
                observational_df,
                experimental_rss / experimental_df / (observational_rss / observational_df),
            )
            if experimental_df
            else 0.5
        )
        return float(min(2 * chow_pvalue, 4 * variance_cdf, 4 * (1 - variance_cdf), 1))

    return compute_pvalue


def build_indicator_invariance(
    test_class: Callable[[Cases], IndependenceTest], experiments: Experiments
) -> Invariance:
    """Test the node against an indicator of the experiment, given the parents."""
    cases, rows, observational = experiments.data, experiments.rows, experiments.family.index(0)

    @cache
    def build_test(experiment: int) -> IndependenceTest:
        pooled = cases.values[:, np.concatenate([rows[observational], rows[experiment]])]
        values = np.vstack([pooled, np.arange(pooled.shape[1]) < len(rows[observational])])
        column_types = {**cases.column_types, _INDICATOR: "categorical"}
        return test_class(Cases(tuple(column_types), values, column_types))

    indicator = len(experiments.nodes)
    return lambda experiment, y, parents: float(
        build_test(experiment).pvalues(np.array([[indicator, y, *to_indices(parents)]]))[0]
    )


INVARIANCE_BUILDERS: dict[str, Callable[[Experiments], Invariance]] = {
    "fisher_z": build_chow_invariance,
    "g2": partial(build_indicator_invariance, GSquare),
    "regression": partial(build_indicator_invariance, RegressionTest),
}
