"""Decomposable, score-equivalent scores of DAGs. Higher is better."""

import copy
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from types import MappingProxyType
from typing import override

import numpy as np

from ...core.progress import ProgressMonitor
from ...core.types import Array
from ...core.validation import as_choice, as_integer, as_number
from ..bitsets import NodeIndex, NodeMask, to_indices
from ..cases import (
    Cases,
    DataLike,
    Encoding,
    check_no_case_options,
    describe_gaussian_mismatch,
    read_cases,
)
from ..column_types import ColumnType, TypeOverrides
from ..frequencies import Weights
from ..graph import Graph, GraphLike, Node
from ..samples import MIN_RESIDUAL_VARIANCE, Covariance, as_categories
from ..structure.equivalence import member
from ..structure.essential import EssentialGraph
from ..structure.pdag import build_dag
from .cells import CellCounter
from .embedding import RIDGE, compute_log_determinant, embed_cases
from .features import check_mixed_cases
from .independence import Oracle
from .regression import ResidualTester
from .results import Recorder, ScoreResult

type ScoreSource = DataLike | Covariance | Oracle | Score
"""Data to score, an oracle, or a score that is already built."""

_MAX_CACHED_GAINS = 2**23


class Score:
    """The log-likelihood, minus `penalty` × ½ log n for each parameter: BIC at penalty 1.

    A subclass implements `compute_joint_score`.
    """

    name: str
    max_subset_nodes: int
    targeted: Sequence[int] = ()  # as for `EssentialGraph`
    column_types: Mapping[Node, ColumnType] = MappingProxyType({})
    notes: tuple[str, ...] = ()
    is_approximate = False  # if true, a search confirms its edges with `compute_pvalue`

    def __init__(self, nodes: tuple[Node, ...], n: int, penalty: float) -> None:
        self.nodes, self.n = nodes, n
        self.parameter_penalty = as_number(penalty, "penalty", 0) * math.log(n) / 2
        self.tolerance = 1e-7 + 1e-12 * n  # a smaller gain may be a rounding error
        self._gains: dict[tuple[int, int], Array] = {}

    def compute_joint_score(self, nodes: NodeMask) -> float:
        """Return the score of a complete DAG on `nodes`."""
        raise NotImplementedError

    def compute_pvalue(self, y: NodeIndex, x: NodeIndex, given: NodeMask) -> float:
        """Return the p-value of y ⊥ x given the bit set `given`, if the score is approximate."""
        raise NotImplementedError

    def compute_local_score(self, y: NodeIndex, parents: NodeMask) -> float:
        """Return the term of y in the score of a DAG where it has these `parents`."""
        return self.compute_joint_score(parents | 1 << y) - self.compute_joint_score(parents)

    def compute_total_score(self, parents: Sequence[int]) -> float:
        """Return the score of the DAG with these parent masks."""
        return sum(map(self.compute_local_score, range(len(parents)), parents, strict=True))

    def get_gains(self, y: NodeIndex, parents: NodeMask) -> Array:
        """Return, for each x outside the family, the change in y's score if x becomes a parent."""
        gains = self._gains.get((y, parents))
        if gains is None:
            if len(self._gains) * len(self.nodes) > _MAX_CACHED_GAINS:
                self._gains.clear()
            gains = self._gains[y, parents] = self._compute_gains(y, parents)
        return gains

    def _compute_gains(self, y: NodeIndex, parents: NodeMask) -> Array:
        new_scores = [
            self.compute_local_score(y, (parents | 1 << x) & ~(1 << y))
            for x in range(len(self.nodes))
        ]
        return np.array(new_scores) - self.compute_local_score(y, parents)

    def compute_all_joint_scores(self, monitor: ProgressMonitor) -> Array:
        """Return the joint score of every subset, indexed by bit mask."""
        joints = np.empty(2 ** len(self.nodes))
        for nodes in range(len(joints)):
            joints[nodes] = self.compute_joint_score(nodes)
            monitor.update()
        return joints

    def resolve_parent_limit(self, max_parents: int | None, method: str) -> int:
        """Validate `max_parents`, and cap it at what the sample size supports."""
        return len(self.nodes) if max_parents is None else as_integer(max_parents, "max_parents")

    def build_result(
        self, method: str, parents: Sequence[int], recorder: Recorder, notes: Sequence[str] = ()
    ) -> ScoreResult:
        """Return the result for the DAG with these parent masks."""
        return ScoreResult(
            method=f"{method} ({self.name})",
            graph=EssentialGraph(parents, self.targeted).to_graph(self.nodes),
            dag=build_dag(parents, self.nodes),
            score=self.compute_total_score(parents),
            steps=tuple(recorder.steps),
            notes=(*self.notes, *notes),
            column_types=dict(self.column_types),
        )


class GaussianScore(Score):
    """Each node adds −n/2 (1 + log(RSS/n)) − penalty × ½ log n × (parents + 1)."""

    name = "Gaussian BIC"
    max_subset_nodes = 20

    def __init__(self, data: Cases | Covariance, penalty: float = 1.0) -> None:
        if isinstance(data, Cases):
            self.column_types = data.column_types
            self.notes = data.notes + describe_gaussian_mismatch(data, f"The {self.name}")
        self.covariance = Covariance.from_data(data.columns) if isinstance(data, Cases) else data
        super().__init__(self.covariance.nodes, self.covariance.n, penalty)
        self._log_variances = 2 * np.log(self.covariance.deviations)

    def _convert_log_determinant[T: (float, Array)](self, log_determinant: T, size: T) -> T:
        return (
            -self.n / 2 * (size + log_determinant) - self.parameter_penalty * size * (size + 1) / 2
        )

    @override
    def compute_joint_score(self, nodes: NodeMask) -> float:
        indices = np.array(to_indices(nodes), int)
        log_determinant = np.linalg.slogdet(self.covariance.correlation[indices[:, None], indices])[
            1
        ]
        log_determinant += self._log_variances[indices].sum()
        return float(self._convert_log_determinant(log_determinant, len(indices)))

    def _compute_gains(self, y: NodeIndex, parents: NodeMask) -> Array:
        from .kernels import compute_likelihood_gains

        given = np.array(to_indices(parents), np.int32)
        gains = compute_likelihood_gains(
            self.covariance.correlation, y, given, MIN_RESIDUAL_VARIANCE
        )
        if math.isnan(gains[worst := gains.argmax()]):
            raise self.covariance.build_collinearity_error([*to_indices(parents), int(worst), y])
        return self.n * gains - self.parameter_penalty

    @override
    def compute_all_joint_scores(self, monitor: ProgressMonitor) -> Array:
        # Each node doubles the list of covariances of the later nodes: marginal and conditional.
        self.covariance.require_enough_rows("The exact search")
        covariances = self.covariance.correlation[None]
        log_determinants = np.zeros(1)
        sizes = np.zeros(1)
        for log_variance in self._log_variances:
            pivots, marginal = covariances[:, 0, 0], covariances[:, 1:, 1:]
            conditional = marginal - covariances[:, 1:, :1] * (
                covariances[:, :1, 1:] / pivots[:, None, None]
            )
            log_determinants = np.concatenate(
                [log_determinants, log_determinants + np.log(pivots) + log_variance]
            )
            covariances = np.concatenate([marginal, conditional])
            sizes = np.concatenate([sizes, sizes + 1])
        monitor.update(len(sizes))
        return self._convert_log_determinant(log_determinants, sizes)

    @override
    def resolve_parent_limit(self, max_parents: int | None, method: str) -> int:
        if max_parents is None:
            self.covariance.require_enough_rows(method, "Pass max_parents=, or use pc.")
        return min(super().resolve_parent_limit(max_parents, method), self.n - 3)


class DiscreteScore(Score):
    """Each node has a free table of probabilities for each combination of its parents' levels."""

    name = "multinomial BIC"
    max_subset_nodes = 15

    def __init__(self, cases: Cases, penalty: float = 1.0) -> None:
        nodes, codes = as_categories(cases.columns)
        self.column_types, self.notes = cases.column_types, cases.notes
        super().__init__(nodes, codes.shape[1], penalty)
        self._level_counts = (codes.max(axis=1) + 1.0).tolist()
        self._set_codes(codes)

    def _set_codes(self, codes: Array) -> None:
        self._codes, self._gains = codes, {}
        self._get_log_likelihood = lru_cache(maxsize=2**18)(
            CellCounter(codes).compute_log_likelihood
        )

    def select_rows(self, rows: Array) -> DiscreteScore:
        """Return the score of the cases at `rows`, with the levels and penalty of all cases."""
        subset_score = copy.copy(self)
        subset_score._set_codes(self._codes[:, rows])
        return subset_score

    @override
    def compute_joint_score(self, nodes: NodeMask) -> float:
        cells = math.prod(self._level_counts[node] for node in to_indices(nodes))
        return self._get_log_likelihood(nodes) - self.parameter_penalty * (cells - 1)


class MixedScore(Score):
    """The Gaussian BIC of each column's block of features, less that of the empty graph.

    Counts, censored values and interactions fit this likelihood only approximately, so with many
    cases it favours extra edges. The searches remove those with the regression test.

    Reference: Andrews, Ramsey and Cooper (2019), PMLR 104:4, for the degenerate Gaussian score.
    """

    name = "mixed BIC"
    max_subset_nodes = 15
    is_approximate = True

    def __init__(self, cases: Cases, penalty: float = 1.0) -> None:
        check_mixed_cases(cases, "The mixed score")
        super().__init__(cases.nodes, cases.size, penalty)
        self.column_types, self.notes = cases.column_types, cases.notes
        blocks = embed_cases(cases)
        self._widths = np.array(list(map(len, blocks)))
        self._feature_nodes = np.repeat(np.arange(len(blocks)), self._widths)
        starts = self._widths.cumsum() - self._widths
        self._indices = [
            start + np.arange(len(block)) for start, block in zip(starts, blocks, strict=True)
        ]
        # Nodes of equal width, with their feature indices, are scored in one batch.
        self._batches = [
            (nodes, starts[nodes, None] + np.arange(width))
            for width in np.unique(self._widths)
            for nodes in [np.flatnonzero(self._widths == width)]
        ]
        self._set_features(cases, np.vstack(blocks) * math.sqrt(cases.size))

    def _set_features(self, cases: Cases, features: Array) -> None:
        self._cases, self._features, self._gains, self.n = cases, features, {}, cases.size
        centered = features - features.mean(axis=1, keepdims=True)
        self._covariance = (centered @ centered.T / self.n + RIDGE * np.eye(len(features))) / (
            1 + RIDGE
        )
        self._tester = ResidualTester(cases)

    def select_rows(self, rows: Array) -> MixedScore:
        """Return the score of the cases at `rows`, with the features and penalty of all cases."""
        subset_score = copy.copy(self)
        subset_score._set_features(
            replace(self._cases, values=self._cases.values[:, rows]), self._features[:, rows]
        )
        return subset_score

    def _get_feature_indices(self, nodes: Sequence[int]) -> Array:
        return np.concatenate([np.empty(0, int), *(self._indices[node] for node in nodes)])

    @override
    def compute_joint_score(self, nodes: NodeMask) -> float:
        indices = self._get_feature_indices(to_indices(nodes))
        parameter_count = (len(indices) ** 2 - self._widths[self._feature_nodes[indices]].sum()) / 2
        log_determinant = compute_log_determinant(self._covariance[indices[:, None], indices])
        return float(-self.n / 2 * log_determinant - self.parameter_penalty * parameter_count)

    def _compute_gains(self, y: NodeIndex, parents: NodeMask) -> Array:
        family = [*to_indices(parents), y]
        indices = self._get_feature_indices(family)
        factor = np.linalg.cholesky(self._covariance[indices[:, None], indices])
        loadings = np.linalg.solve(factor, self._covariance[indices]).T
        gains = -self.parameter_penalty * self._widths[y] * self._widths
        for nodes, features in self._batches:
            block = self._covariance[features[:, :, None], features[:, None, :]]
            on_parents, on_y = np.split(loadings[features], [-self._widths[y]], axis=2)
            given_parents = block - on_parents @ on_parents.mT
            given_family = given_parents - on_y @ on_y.mT
            with np.errstate(invalid="ignore"):  # both are singular within the family
                ratio = compute_log_determinant(given_parents) - compute_log_determinant(
                    given_family
                )
            gains[nodes] += self.n / 2 * ratio
        gains[family] = 0
        return gains

    @override
    def compute_pvalue(self, y: NodeIndex, x: NodeIndex, given: NodeMask) -> float:
        return self._tester.compute_pvalue(y, x, to_indices(given))

    @override
    def resolve_parent_limit(self, max_parents: int | None, method: str) -> int:
        # A family with as many features as cases would fit exactly.
        widest_families = np.sort(self._widths)[::-1].cumsum()
        limit = max(int(np.searchsorted(widest_families, self.n - 1)) - 1, 0)
        if max_parents is None and limit < len(self.nodes) - 1:
            raise ValueError(
                f"{method} needs more rows than numeric columns and levels, but there are "
                f"{self.n:,} rows and {len(self._feature_nodes):,} of those. "
                "Pass max_parents=, or use pc."
            )
        return min(super().resolve_parent_limit(max_parents, method), limit)


SCORES = {"gaussian": GaussianScore, "discrete": DiscreteScore, "mixed": MixedScore}


def get_score_encoding(score: str) -> Encoding:
    """Validate `score`, and return how it reads columns."""
    as_choice(score, "score", ["auto", *SCORES])
    return "numbers" if score == "gaussian" else "categories" if score == "discrete" else "auto"


def choose_score(cases: Cases, score: str) -> str:
    """Return `score`, or for "auto" the name of the score that suits the column types."""
    if score != "auto":
        return score
    return "gaussian" if cases.is_continuous else "discrete" if cases.is_categorical else "mixed"


def as_score(
    data: ScoreSource,
    score: str = "auto",
    penalty: float = 1.0,
    types: TypeOverrides = None,
    weights: Weights = None,
) -> Score:
    """Build the named score on `data`. An oracle gives the exact score of a linear model."""
    encoding = get_score_encoding(score)
    if isinstance(data, Oracle | Score):
        check_no_case_options(data, types, weights)
        return (
            data
            if isinstance(data, Score)
            else GaussianScore(data.compute_exact_covariance(), penalty)
        )
    if isinstance(data, Covariance) and score in ("auto", "gaussian"):
        check_no_case_options(data, types, weights)
        return GaussianScore(data, penalty)
    cases = read_cases(data, types, weights, encoding)
    return SCORES[choose_score(cases, score)](cases, penalty)


def bic(
    data: ScoreSource,
    graph: GraphLike,
    *,
    score: str = "auto",
    types: TypeOverrides = None,
    weights: Weights = None,
    penalty: float = 1.0,
) -> float:
    """Compute the BIC score of a graph.

    Parameters
    ----------
    data : DataFrame, dict, array_like, Table, Cases, Covariance or Oracle
        The observations, with cases as rows and variables as columns, or their covariance. An
        `Oracle` supplies the exact covariance of a linear model on its DAG.
    graph : GraphLike
        A DAG or a CPDAG. Columns that it does not name are isolated nodes.
    score : {"auto", "gaussian", "discrete", "mixed"}
        The likelihood of the BIC score. "auto" chooses by the column types.
    types : str or dict, optional
        The type of every column, or of some columns by name: "continuous", "categorical",
        "ordinal", "count" or "censored". Other columns are typed by their dtype and values.
    weights : column name, array_like or False, optional
        The number of cases in each row. False declares that no column holds such counts.
    penalty : float
        The multiplier of the BIC penalty. A value above 1 favours sparser graphs.

    Returns
    -------
    float
        The penalized log-likelihood. Higher is better.
    """
    scorer, dag = as_score(data, score, penalty, types, weights), member(graph)
    Graph(nodes=scorer.nodes).resolve_nodes(list(dag.nodes))
    dag = Graph(dag.edges, scorer.nodes)
    parents = dag.build_masks(dag.parents)
    max_parent_count = max(map(int.bit_count, parents))
    if max_parent_count > scorer.resolve_parent_limit(max_parent_count, "The score"):
        raise ValueError(f"There are too few rows to score a node with {max_parent_count} parents.")
    return scorer.compute_total_score(parents)
