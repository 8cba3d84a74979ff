"""Conditional independence tests, and a d-separation oracle with the same interface.

A test evaluates a batch of queries. Each query is a row (x, y, given …) of node indices.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import NormalDist
from types import MappingProxyType
from typing import override

import numpy as np
from numpy.typing import ArrayLike

from ...core.formatting import format_list
from ...core.progress import ProgressMonitor
from ...core.report import Summary
from ...core.types import Array
from ...core.validation import as_choice, as_finite, as_integer, as_number
from ...sampling.result import PValueResult
from ..bitsets import NodeIndex
from ..cases import (
    Cases,
    DataLike,
    Encoding,
    check_no_case_options,
    describe_gaussian_mismatch,
    find_discrete_columns,
    read_cases,
)
from ..column_types import ColumnType, TypeOverrides, describe_column_types, format_column_types
from ..frequencies import Weights
from ..graph import Graph, GraphLike, Node, as_graph
from ..models.structural import LinearModel
from ..samples import (
    MIN_RESIDUAL_VARIANCE,
    Columns,
    Covariance,
    as_categories,
    compute_normal_scores,
)
from ..structure.separation import Statement, as_separation_graph, find_connected_nodes
from .cells import CellCounter
from .features import check_mixed_cases
from .regression import ResidualTester

type IndependenceSource = DataLike | Covariance | IndependenceTest
"""Data to test, or a test or an oracle that is already built."""

_MAX_CACHED_QUERIES = 2**14


class IndependenceTest:
    """The base class of conditional independence tests.

    A subclass sets `name` and `nodes`, and implements `pvalues`.

    Attributes
    ----------
    name : str
        The name that results show.
    nodes : tuple
        The variable names, in the order of their indices.
    batch_size : int
        The number of queries between two checks of the deadline.
    column_types : mapping
        The type of each column, if the test was built from data.
    notes : tuple of str
        Changes that were made to the input, and warnings about it.
    """

    name: str
    nodes: tuple[Node, ...]
    batch_size = 2**10  # the number of queries between two checks of the deadline
    column_types: Mapping[Node, ColumnType] = MappingProxyType({})
    notes: tuple[str, ...] = ()

    def _read_cases(self, data: object, encoding: Encoding) -> Cases:
        """Convert `data`, and keep the nodes, the column types and the notes for results."""
        cases = read_cases(data, None, None, encoding)
        self.nodes, self.column_types, self.notes = cases.nodes, cases.column_types, cases.notes
        return cases

    @property
    def max_given(self) -> int:
        """The size of the largest set that can be conditioned on."""
        return len(self.nodes) - 2

    def supports_full_conditioning(self) -> bool:
        """Check whether there are enough cases to test a pair given all other columns.

        Returns
        -------
        bool
        """
        return self.max_given >= len(self.nodes) - 2

    def format_name(self, alpha: float) -> str:
        """Format the name of the test with its significance level.

        Parameters
        ----------
        alpha : float
            The significance level of each test, strictly between 0 and 1.

        Returns
        -------
        str
        """
        return f"{self.name}, α = {alpha:g}"

    def __repr__(self) -> str:
        return f"The {self.name} test on {format_list(self.nodes)}"

    def _check_query_bounds(self, queries: ArrayLike) -> Array:
        """Return `queries` as int32 after a bounds check, which the kernels omit."""
        rows = queries if isinstance(queries, np.ndarray) else as_finite(queries, "queries")
        if rows.ndim != 2 or not 2 <= rows.shape[1] <= self.max_given + 2:
            raise ValueError(
                f"Each query must be a row (x, y, given …) with at most {self.max_given} given, "
                f"but queries has shape {rows.shape}."
            )
        is_in_range = rows.min(initial=0) >= 0 and rows.max(initial=0) < len(self.nodes)
        if not is_in_range or (rows.dtype.kind == "f" and (rows % 1).any()):
            raise ValueError(f"queries must hold node indices from 0 to {len(self.nodes) - 1}.")
        return np.ascontiguousarray(rows, np.int32)

    def _check_queries(self, queries: ArrayLike) -> Array:
        ascending = np.sort(rows := self._check_query_bounds(queries))
        if (repeats := ascending[:, 1:] == ascending[:, :-1]).any():
            x, y, *given = (self.nodes[k] for k in rows[repeats.any(axis=1).argmax()])
            raise ValueError(f"The variables in {Statement(x, y, tuple(given))} must all differ.")
        return rows

    def pvalues(self, queries: Array) -> Array:
        """Compute the p-value of x ⊥ y | given for each query.

        Parameters
        ----------
        queries : ndarray of shape (query_count, 2 + given_count)
            One row (x, y, given …) of node indices for each test.

        Returns
        -------
        ndarray of float
        """
        raise NotImplementedError

    def are_independent(self, queries: Array, alpha: float) -> Array:
        """Test whether the p-value of each query exceeds `alpha`.

        Parameters
        ----------
        queries : ndarray of shape (query_count, 2 + given_count)
            One row (x, y, given …) of node indices for each test.
        alpha : float
            The significance level of each test, strictly between 0 and 1.

        Returns
        -------
        ndarray of bool
        """
        return self.pvalues(queries) > alpha

    def run_queries(
        self, queries: Array, monitor: ProgressMonitor, alpha: float | None = None
    ) -> Array:
        """Evaluate queries in batches, and report progress after each batch.

        Parameters
        ----------
        queries : ndarray of shape (query_count, 2 + given_count)
            One row (x, y, given …) of node indices for each test.
        monitor : ProgressMonitor
            The monitor that counts the tests and enforces the time limit.
        alpha : float, optional
            The significance level.

        Returns
        -------
        ndarray
            The p-values or, if `alpha` is given, whether each exceeds it.
        """
        results = np.empty(len(queries), float if alpha is None else bool)
        for start in range(0, len(queries), self.batch_size):
            batch = queries[start : start + self.batch_size]
            batch_results = (
                self.pvalues(batch) if alpha is None else self.are_independent(batch, alpha)
            )
            results[start : start + self.batch_size] = batch_results
            monitor.update(len(batch))
        return results

    def _measure_marginal_dependence(
        self, alpha: float, monitor: ProgressMonitor
    ) -> tuple[Array, Array]:
        """Return the Boolean matrix of dependent pairs, and each node's total dependence."""
        node_count = len(self.nodes)
        x, y = np.triu_indices(node_count, 1)
        pvalues = np.ones((node_count, node_count))
        pvalues[x, y] = pvalues[y, x] = self.run_queries(
            np.column_stack([x, y]).astype(np.int32), monitor
        )
        return pvalues <= alpha, -np.log(pvalues + 1e-300).sum(axis=1)

    def find_marginal_dependence(
        self, alpha: float, monitor: ProgressMonitor
    ) -> tuple[Array, Array]:
        """Test every pair with an empty conditioning set.

        Parameters
        ----------
        alpha : float
            The significance level of each test, strictly between 0 and 1.
        monitor : ProgressMonitor
            The monitor that counts the tests and enforces the time limit.

        Returns
        -------
        dependent : ndarray of bool
            The symmetric matrix of dependent pairs.
        order : ndarray of int
            The nodes by decreasing total dependence, then by name. The searches break ties by this
            order, so that they do not depend on the order of the columns.
        """
        dependent, strength = self._measure_marginal_dependence(alpha, monitor)
        names, rounded = np.array(list(map(str, self.nodes))), strength.astype(np.float32)
        return dependent, np.lexsort([names, -rounded]).astype(np.int32)


class FisherZ(IndependenceTest):
    """Fisher's z test of zero partial correlation, for Gaussian data.

    If ρ is 0, then √(n − |given| − 3) artanh ρ is approximately standard normal.

    Parameters
    ----------
    data : DataFrame, dict, array_like, Table, Cases or Covariance
        The observations, with cases as rows and variables as columns, or their covariance.

    Attributes
    ----------
    covariance : Covariance
        The sample covariance.
    correlation : ndarray
        The correlation matrix.
    """

    name = "Fisher z"
    batch_size = 2**16

    def __init__(self, data: DataLike | Covariance) -> None:
        if not isinstance(data, Covariance):
            cases = self._read_cases(data, "numbers")
            self.notes += describe_gaussian_mismatch(cases, f"The {self.name} test")
            data = self._transform_cases(cases)
        self.covariance = Covariance.from_data(data)
        self.nodes, self.correlation = self.covariance.nodes, self.covariance.correlation

    def _transform_cases(self, cases: Cases) -> Columns:
        return cases.columns

    @property
    @override
    def max_given(self) -> int:
        return min(super().max_given, self.covariance.n - 4)

    def _compute_abs_correlations(self, queries: Array) -> Array:
        from .kernels import compute_partial_correlations

        rho = compute_partial_correlations(self.correlation, queries, MIN_RESIDUAL_VARIANCE)
        if math.isnan(rho.sum()):
            raise self.covariance.build_collinearity_error(queries[np.isnan(rho).argmax()])
        return np.abs(rho, out=rho)

    def _compute_z_scale(self, given_count: int) -> float:
        return math.sqrt(self.covariance.n - given_count - 3)

    def compute_threshold(self, alpha: float, given: int = 0) -> float:
        """Compute the critical value of |ρ|, below which independence is not rejected.

        Parameters
        ----------
        alpha : float
            The significance level of each test, strictly between 0 and 1.
        given : int
            The size of the conditioning set.

        Returns
        -------
        float
        """
        z_scale = self._compute_z_scale(as_integer(given, "given", 0, self.covariance.n - 4))
        return math.tanh(-NormalDist().inv_cdf(as_level(alpha) / 2) / z_scale)

    @override
    def pvalues(self, queries: Array) -> Array:
        from scipy.special import erfc

        queries = self._check_queries(queries)
        z = np.arctanh(self._compute_abs_correlations(queries)) * self._compute_z_scale(
            queries.shape[1] - 2
        )
        return erfc(z / math.sqrt(2))

    @override
    def are_independent(self, queries: Array, alpha: float) -> Array:
        queries = self._check_query_bounds(queries)
        return self._compute_abs_correlations(queries) < self.compute_threshold(
            alpha, queries.shape[1] - 2
        )

    def compute_full_partial_correlations(
        self, y: NodeIndex, others: Sequence[int]
    ) -> Array | None:
        """Compute |ρ| of y with each of `others` given the rest, from one matrix inverse.

        Parameters
        ----------
        y : int
            A node index.
        others : sequence of int
            The indices of the other nodes.

        Returns
        -------
        ndarray or None
            None if the correlation matrix of these nodes is singular.
        """
        from scipy.linalg.lapack import dpotrf, dpotri

        indices = np.array([y, *others])
        factor, error_code = dpotrf(self.correlation[indices[:, None], indices])
        if error_code:
            return None
        inverse = dpotri(factor)[0]
        return np.abs(inverse[0, 1:]) / np.sqrt(inverse[0, 0] * inverse.diagonal()[1:])

    def _measure_marginal_dependence(
        self, alpha: float, monitor: ProgressMonitor
    ) -> tuple[Array, Array]:
        matrix, threshold = self.correlation, self.compute_threshold(alpha)
        monitor.update(math.comb(len(matrix), 2))
        dependent = (matrix >= threshold) | (matrix <= -threshold)
        np.fill_diagonal(dependent, False)
        return dependent & dependent.T, np.einsum("ij,ij->i", matrix, matrix)


class RankTest(FisherZ):
    """Fisher's z test on normal scores, for increasing functions of Gaussian variables.

    The correlation of normal scores is asymptotically as precise as that of the Gaussians
    themselves, as Fisher's z assumes. An estimate from Spearman's correlation is not, and rejects
    too often.

    Parameters
    ----------
    data : DataFrame, dict, array_like, Table or Cases
        The observations, with cases as rows and variables as columns.

    References
    ----------
    Klaassen and Wellner (1997), Bernoulli 3:55.
    """

    name = "rank"

    def __init__(self, data: DataLike) -> None:
        super().__init__(read_cases(data, None, None, "numbers"))

    def _transform_cases(self, cases: Cases) -> Columns:
        tied = find_discrete_columns(cases)
        if len(tied) > 1 and len(cases.nodes) > 2:
            raise ValueError(
                "The rank test rejects too often when two columns are discrete or tied "
                f'({format_column_types(tied)}). Use test="regression", or pass '
                'types="continuous" if they are rounded measurements.'
            )
        return Columns(cases.nodes, np.array(list(map(compute_normal_scores, cases.values))))


class GSquare(IndependenceTest):
    """The likelihood ratio test for categorical data, adjusted for sparse tables.

    With few cases per cell, the mean of G² exceeds its nominal degrees of freedom, and over many
    strata that excess alone would reject. So the degrees of freedom of each stratum are at least
    the conditional mean of its G².

    Parameters
    ----------
    data : DataFrame, dict, array_like, Table or Cases
        The observations, with cases as rows and variables as columns.

    Attributes
    ----------
    cases : Cases
        The validated data.
    """

    name = "G²"

    def __init__(self, data: DataLike) -> None:
        self.cases = self._read_cases(data, "categories")
        codes = as_categories(self.cases.columns).values
        self._counter = CellCounter(codes)
        self.batch_size = max(2**24 // codes.shape[1], 1)

    @override
    def pvalues(self, queries: Array) -> Array:
        from scipy.special import chdtrc

        statistics, df = self._counter.compute_g_squares(self._check_queries(queries))
        return np.where(df > 0, chdtrc(np.maximum(df, 1), statistics), 1.0)

    @override
    def supports_full_conditioning(self) -> bool:
        # A case that is alone in its cell carries no evidence.
        cell_sizes = self._counter.count_cells((1 << len(self.nodes)) - 1)
        return bool(np.count_nonzero(cell_sizes == 1) <= cell_sizes.sum() / 2)


class RegressionTest(IndependenceTest):
    """A robust test of the covariance of regression residuals, for columns of any types.

    It needs at least 20 cases. To set types or weights, pass the result of `as_cases`.

    Parameters
    ----------
    data : DataFrame, dict, array_like, Table or Cases
        The observations, with cases as rows and variables as columns.

    Attributes
    ----------
    cases : Cases
        The validated data.
    """

    name = "regression"

    def __init__(self, data: DataLike) -> None:
        self.cases = self._read_cases(data, "auto")
        check_mixed_cases(self.cases, "The regression test")
        self._tester = ResidualTester(self.cases)
        self.batch_size = max(2**16 // self.cases.size, 1)

    @property
    @override
    def max_given(self) -> int:
        return min(super().max_given, self.cases.size // 5)

    @override
    def supports_full_conditioning(self) -> bool:
        all_indices = range(len(self.nodes))
        has_cases = self._tester.count_uncensored(all_indices) >= 5 * (len(self.nodes) - 2)
        return has_cases and super().supports_full_conditioning()

    @override
    def run_queries(
        self, queries: Array, monitor: ProgressMonitor, alpha: float | None = None
    ) -> Array:
        # Group the queries by conditioning set, since the cache holds few large regressions.
        if queries.shape[1] <= 2:
            return super().run_queries(queries, monitor, alpha)
        order = np.lexsort(np.sort(queries[:, 2:]).T)
        return super().run_queries(queries[order], monitor, alpha)[order.argsort()]

    @override
    def pvalues(self, queries: Array) -> Array:
        rows = self._check_queries(queries).tolist()
        return np.array([self._tester.compute_pvalue(x, y, given) for x, y, *given in rows])


class Oracle(IndependenceTest):
    """A test that reads independence from a graph by d-separation, with p-values 0 and 1.

    Parameters
    ----------
    dag : GraphLike
        The true graph.
    latent : node or iterable of nodes
        The unobserved nodes, in addition to those that the graph declares.
    """

    name = "oracle"

    def __init__(self, dag: GraphLike, latent: Node | Iterable[Node] = ()) -> None:
        self.dag = as_graph(dag)
        self.latent = self.dag.resolve_nodes(latent).union(self.dag.roles.latent)
        selected = set(self.dag.roles.selected)
        unobserved = self.latent | selected
        self.nodes = tuple(node for node in self.dag.nodes if node not in unobserved)
        if not self.nodes:
            raise ValueError("An oracle needs at least one observed node.")
        self._graph, self._selected = as_separation_graph(self.dag), selected
        self._connected_sets: dict[tuple[int, frozenset[int]], Collection[Node]] = {}

    def _get_connected_nodes(self, x: NodeIndex, given: frozenset[int]) -> Collection[Node]:
        if (x, given) not in self._connected_sets:
            if len(self._connected_sets) >= _MAX_CACHED_QUERIES:
                self._connected_sets.clear()
            given_nodes = {self.nodes[index] for index in given} | self._selected
            self._connected_sets[x, given] = find_connected_nodes(
                self._graph, {self.nodes[x]}, given_nodes
            )
        return self._connected_sets[x, given]

    @override
    def pvalues(self, queries: Array) -> Array:
        answers = (
            self.nodes[y] not in self._get_connected_nodes(x, frozenset(given))
            for x, y, *given in self._check_queries(queries).tolist()
        )
        return np.fromiter(answers, float, len(queries))

    def compute_exact_covariance(self, targets: Iterable[Node] = ()) -> Covariance:
        """Compute the covariance of the observed nodes in a generic linear model on the DAG.

        Parameters
        ----------
        targets : iterable of nodes
            The nodes that are randomized by an intervention.

        Returns
        -------
        Covariance
        """
        dag = self.dag.annotate(latent=())
        model = LinearModel.random(dag, rng=0).do(dict.fromkeys(targets, 0), variance=2)
        observed = list(map(self.dag.index, self.nodes))
        return Covariance(model.covariance().matrix[np.ix_(observed, observed)], self.nodes)

    @override
    def format_name(self, alpha: float) -> str:
        return self.name

    def __repr__(self) -> str:
        latent = [node for node in self.dag.nodes if node in self.latent]
        return f"Oracle({str(self.dag)!r}{f', latent={latent}' if latent else ''})"


TESTS = {"fisher_z": FisherZ, "rank": RankTest, "g2": GSquare, "regression": RegressionTest}


def get_test_encoding(test: str) -> Encoding:
    """Validate `test`, and return how it reads columns."""
    as_choice(test, "test", ["auto", *TESTS])
    return "numbers" if test in ("fisher_z", "rank") else "categories" if test == "g2" else "auto"


def choose_test(cases: Cases, test: str) -> str:
    """Return `test`, or for "auto" the name of the test that suits the column types."""
    if test != "auto":
        return test
    return "fisher_z" if cases.is_continuous else "g2" if cases.is_categorical else "regression"


def as_test(
    data: IndependenceSource,
    test: str = "auto",
    types: TypeOverrides = None,
    weights: Weights = None,
) -> IndependenceTest:
    """Build the named test on `data`, or return `data` if it is already an `IndependenceTest`."""
    encoding = get_test_encoding(test)
    if isinstance(data, IndependenceTest):
        check_no_case_options(data, types, weights)
        return data
    if isinstance(data, Covariance) and test in ("auto", "fisher_z"):
        check_no_case_options(data, types, weights)
        return FisherZ(data)
    cases = read_cases(data, types, weights, encoding)
    return TESTS[choose_test(cases, test)](cases)


def as_level(alpha: float, name: str = "alpha") -> float:
    """Return `alpha` as a float, after checking that it lies strictly between 0 and 1."""
    if not 1e-300 <= as_number(alpha, name) < 1:
        raise ValueError(f"{name} must lie strictly between 0 and 1, not {alpha}.")
    return float(alpha)


@dataclass(frozen=True, repr=False, eq=False)
class IndependenceResult(PValueResult):
    """The result of one conditional independence test.

    Attributes
    ----------
    statement : Statement
        The null hypothesis.
    method : str
        The name of the test.
    column_types : dict
        The type of each tested column.
    notes : tuple of str
        Changes that were made to the input, and warnings about it.
    """

    statement: Statement
    method: str
    column_types: dict[Node, ColumnType] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @override
    def summary(self) -> Summary:
        kind = "exact" if self.method == Oracle.name else "asymptotic"
        title = f"{self.statement}: p = {self.format_pvalue()} ({self.method}, {kind})"
        return Summary(title, notes=[*describe_column_types(self.column_types), *self.notes])


def independence_test(
    data: IndependenceSource,
    x: Node,
    y: Node,
    given: Node | Iterable[Node] = (),
    *,
    test: str = "auto",
    types: TypeOverrides = None,
    weights: Weights = None,
) -> IndependenceResult:
    """Test whether x and y are conditionally independent.

    Only the types of the tested columns affect the default test.

    Parameters
    ----------
    data : DataFrame, dict, array_like, Table, Cases, Covariance or IndependenceTest
        The observations, with cases as rows and variables as columns, or their covariance. An
        `Oracle` or another `IndependenceTest` is used in place of `test`.
    x, y : node
        The names of the two columns.
    given : node or iterable of nodes
        The conditioning set.
    test : {"auto", "fisher_z", "rank", "g2", "regression"}
        The conditional independence test. "auto" chooses by the column types.
    types : str or dict, optional
        The type of every column, or of some columns by name: "continuous", "categorical",
        "ordinal", "count" or "censored". Other columns are typed by their dtype and values.
    weights : column name, array_like or False, optional
        The number of cases in each row. False declares that no column holds such counts.

    Returns
    -------
    IndependenceResult
    """
    if not isinstance(data, IndependenceTest | Covariance):
        given = list(given) if isinstance(given, Iterator) else given
        data = read_cases(data, types, weights, get_test_encoding(test), ([x, y], given))
        types = weights = None
    tester = as_test(data, test, types, weights)
    names = Graph(nodes=tester.nodes)
    conditions = tuple(sorted(names.resolve_nodes(given), key=names.index))
    query = [names.index(node) for node in (x, y, *conditions)]
    if len(set(query)) < len(query):
        raise ValueError(f"The variables in {Statement(x, y, conditions)} must all differ.")
    if len(conditions) > tester.max_given:
        raise ValueError(
            f"There are too few rows to condition on {len(conditions)} variables: "
            f"given may have at most {tester.max_given}."
        )
    pvalue = float(tester.pvalues(np.array([query], np.int32))[0])
    statement = Statement(x, y, conditions)
    return IndependenceResult(
        statement, tester.name, dict(tester.column_types), tester.notes, pvalue=pvalue
    )
