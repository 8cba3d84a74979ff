"""Greedy interventional equivalence search, and its score."""

from collections.abc import Callable
from typing import override

import numpy as np

from ...core.errors import TooLarge
from ...core.formatting import format_count
from ...core.types import Array
from ..bitsets import NodeIndex, NodeMask, to_indices
from ..cases import DataLike, describe_gaussian_mismatch
from ..column_types import TypeOverrides
from ..frequencies import Weights
from ..learning.greedy_equivalence import run_greedy_search
from ..learning.independence import Oracle
from ..learning.results import ScoreResult
from ..learning.scores import (
    DiscreteScore,
    GaussianScore,
    MixedScore,
    Score,
    choose_score,
    get_score_encoding,
)
from ..samples import MIN_ROWS, Covariance
from .targets import Experiments, RowTargets, as_experiments, build_experiment_masks

MAX_COVARIANCE_ENTRIES = 2**28
_ORACLE_CASES = 10**9  # in each experiment


def _compute_moments(experiments: Experiments) -> tuple[Array, Array, Array]:
    """Return the size, mean and centred cross-product matrix of each experiment."""
    data, nodes, family, rows = experiments
    if isinstance(data, Oracle):
        target_names = ([nodes[node] for node in to_indices(targets)] for targets in family)
        sigmas = np.array([data.compute_exact_covariance(names).matrix for names in target_names])
        sizes = np.full(len(family), _ORACLE_CASES)
        return sizes, np.zeros((len(family), len(nodes))), sigmas * sizes[0]
    cases = np.ascontiguousarray(data.values.T)
    means, products = np.empty((len(rows), len(nodes))), np.empty((len(rows), *[len(nodes)] * 2))
    for experiment, indices in enumerate(rows):
        block = cases[indices] - cases[indices[0]]  # so that a value held constant leaves exactly 0
        shift = block.mean(axis=0)
        block -= shift
        means[experiment], products[experiment] = cases[indices[0]] + shift, block.T @ block
    return np.array([len(indices) for indices in rows]), means, products


def _make_gaussian_score_factory(
    experiments: Experiments, intercept: bool
) -> Callable[[Array], Score]:
    experiment_count, node_count = len(experiments.family), len(experiments.nodes)
    if (
        experiment_count + min(2**experiment_count, node_count)
    ) * node_count**2 > MAX_COVARIANCE_ENTRIES:
        raise TooLarge(
            f"GIES would hold covariance matrices of {node_count:,} variables for "
            f"{experiment_count:,} experiments, which is more than {MAX_COVARIANCE_ENTRIES:,} "
            "numbers. Use fewer of either."
        )
    sizes, means, products = _compute_moments(experiments)

    def build_score(is_included: Array) -> Score:
        weights = sizes * is_included
        mean_offsets = means - means[is_included.argmax()] * intercept
        mean_offsets -= weights @ mean_offsets / weights.sum() * intercept
        total = (
            np.tensordot(is_included.astype(float), products, 1)
            + mean_offsets.T * weights @ mean_offsets
        )
        return GaussianScore(Covariance(total / weights.sum(), experiments.nodes, weights.sum()))

    return build_score


def _make_subset_score_factory(
    full_score: DiscreteScore | MixedScore, rows: list[Array]
) -> Callable[[Array], Score]:
    return lambda is_included: full_score.select_rows(
        np.concatenate([rows[k] for k in np.flatnonzero(is_included)])
    )


class InterventionalScore(Score):
    """A score of each node on the cases where it is no target, with the penalty of all cases."""

    def __init__(self, experiments: Experiments, score: str, penalty: float, intercept: bool):
        data, nodes, family, rows = experiments
        sizes = np.array([len(indices) for indices in rows] or [_ORACLE_CASES] * len(family))
        super().__init__(nodes, int(sizes.sum()), penalty)
        self.targeted = build_experiment_masks(family, len(nodes))
        score = choose_score(data, score) if rows else "gaussian"
        if rows:
            self.column_types, self.notes = data.column_types, data.notes
        if score != "gaussian":
            build_score = _make_subset_score_factory(
                MixedScore(data) if score == "mixed" else DiscreteScore(data), rows
            )
        else:
            self.notes += describe_gaussian_mismatch(data, "The Gaussian BIC") if rows else ()
            build_score = _make_gaussian_score_factory(experiments, intercept)
        self._subset_scores: dict[int, Score] = {}
        for node, targeted in zip(nodes, self.targeted, strict=True):
            if targeted in self._subset_scores:
                continue
            is_included = np.array([not targeted >> k & 1 for k in range(len(family))])
            if (untargeted_count := int(sizes @ is_included)) < MIN_ROWS:
                raise ValueError(
                    f"{node} is not a target in {format_count(untargeted_count, 'row')}, but "
                    f"learning its causes needs at least {MIN_ROWS}. "
                    "Add rows in which it is not a target."
                )
            try:
                self._subset_scores[targeted] = subset_score = build_score(is_included)
            except ValueError as error:
                raise ValueError(f"Where {node} is not a target: {error}") from None
            subset_score.parameter_penalty = self.parameter_penalty
            self.name = subset_score.name
            self.is_approximate = subset_score.is_approximate

    @override
    def compute_pvalue(self, y: NodeIndex, x: NodeIndex, given: NodeMask) -> float:
        return self._subset_scores[self.targeted[y]].compute_pvalue(y, x, given)

    @override
    def compute_local_score(self, y: NodeIndex, parents: NodeMask) -> float:
        return self._subset_scores[self.targeted[y]].compute_local_score(y, parents)

    def _compute_gains(self, y: NodeIndex, parents: NodeMask) -> Array:
        return self._subset_scores[self.targeted[y]]._compute_gains(y, parents)

    @override
    def resolve_parent_limit(self, max_parents: int | None, method: str) -> int:
        return min(
            score.resolve_parent_limit(max_parents, method)
            for score in self._subset_scores.values()
        )


def gies(
    data: DataLike | Oracle,
    targets: RowTargets = "target",
    *,
    score: str = "auto",
    types: TypeOverrides = None,
    weights: Weights = None,
    penalty: float = 1.0,
    intercept: bool = True,
    max_parents: int | None = None,
    seconds: float | None = None,
    record: bool = False,
) -> ScoreResult:
    """Learn an interventional CPDAG by greedy interventional equivalence search.

    Parameters
    ----------
    data : DataFrame, dict, array_like, Table, Cases or Oracle
        The observations, with cases as rows and variables as columns, or an `Oracle`.
    targets : str, sequence or array_like
        The name of the column that holds each row's intervention targets (a variable, a tuple of
        variables, or a blank), such a column itself, or Boolean flags in the shape of the data. For
        an `Oracle`, the list of experiments.
    score : {"auto", "gaussian", "discrete", "mixed"}
        The likelihood of the BIC score. "auto" chooses by the column types.
    types : str or dict, optional
        The type of every column, or of some columns by name: "continuous", "categorical",
        "ordinal", "count" or "censored". Other columns are typed by their dtype and values.
    weights : column name, array_like or False, optional
        The number of cases in each row. False declares that no column holds such counts.
    penalty : float
        The multiplier of the BIC penalty. A value above 1 favours sparser graphs.
    intercept : bool
        If false, all Gaussian noise is assumed to have mean 0.
    max_parents : int, optional
        The maximum number of parents of a node.
    seconds : float, optional
        The time limit, after which `TooLarge` is raised. None means no limit.
    record : bool
        Whether to store each step in the `steps` of the result, for at most 40 variables.

    Returns
    -------
    ScoreResult

    References
    ----------
    Hauser and Bühlmann (2012), J. Mach. Learn. Res. 13:2409.

    Examples
    --------
    >>> from algstat_widgets.causal import Oracle
    >>> gies(Oracle("A --> B --> C --> D"), ["C"]).graph
    Graph.parse('A --- B; B --> C; C --> D')
    """
    experiments = as_experiments(data, targets, types, weights, get_score_encoding(score))
    scorer = InterventionalScore(experiments, score, penalty, bool(intercept))
    return run_greedy_search("GIES", scorer, True, max_parents, seconds, record)
