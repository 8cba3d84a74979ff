"""Identifiable linear models: those with non-Gaussian noise, or with equal noise variances."""

import math
from dataclasses import replace

import numpy as np

from ...core.formatting import format_list
from ...core.progress import ProgressMonitor
from ...core.types import Array
from ..cases import DataLike, as_cases, check_no_case_options, require_continuous
from ..column_types import TypeOverrides
from ..frequencies import Weights
from ..graph import Graph, Node
from ..models.linear import condition_on
from ..monitoring import monitor_search
from ..samples import Covariance, standardize_rows
from .constraint_based import run_pc
from .independence import FisherZ, Oracle
from .pruning import fit_linear_dag
from .results import OrderResult, Recorder

_GAUSSIAN_LOG_COSH = 0.37457
_CONTRAST_WEIGHTS = 79.047, 7.4129  # Hyvärinen (1998), NIPS 10:273
_NORMALITY_ALPHA = 0.01
_MIN_NORMALITY_CASES = 20
_SKELETON_ALPHA = 0.01
_MAX_GIVEN = 3
_DECISIVE_JARQUE_BERA = 50


def _find_most_exogenous(values: Array, correlation: Array, monitor: ProgressMonitor) -> int:
    """Return the row with the least evidence of being an effect, by pairwise likelihood ratios."""
    from .kernels import compute_residual_contrasts

    slopes = correlation.copy()
    np.fill_diagonal(slopes, 0)  # so the diagonal describes the rows themselves
    contrasts = np.empty((*slopes.shape, 2))
    for index, row in enumerate(slopes):
        contrasts[index] = compute_residual_contrasts(values, index, row)
        monitor.update(0)
    negentropy = (contrasts - (_GAUSSIAN_LOG_COSH, 0)) ** 2 @ _CONTRAST_WEIGHTS
    cause_likelihoods = np.diag(negentropy)[:, None] + negentropy.T
    return int((np.minimum(cause_likelihoods - cause_likelihoods.T, 0) ** 2).sum(axis=1).argmin())


def _passes_normality_test(noise: Array, alpha: float) -> bool:
    """Return whether standardized `noise` passes the skewness and kurtosis tests."""
    if len(noise) < _MIN_NORMALITY_CASES:
        return True
    squares = noise * noise
    skewness, excess_kurtosis = squares @ noise / len(noise), squares @ squares / len(noise) - 3
    if len(noise) * (skewness**2 / 6 + excess_kurtosis**2 / 24) > _DECISIVE_JARQUE_BERA:
        return False  # without the cost of importing and calling scipy.stats
    from scipy.stats import kurtosistest, skewtest

    # The two statistics are dependent, so their sum of squares rejects too often at small alpha.
    return bool(min(skewtest(noise).pvalue, kurtosistest(noise).pvalue) > alpha / 2)


def _drop_unsupported_directions(
    result: OrderResult,
    pairs: set[tuple[Node, Node]],
    covariance: Covariance,
    monitor: ProgressMonitor,
) -> OrderResult:
    """Make the edges `pairs` undirected, and remove those whose ends some set separates.

    A wrong order needs extra edges to fit the covariance, so its adjacencies are no evidence.
    """
    if not pairs:
        return result
    tester = FisherZ(covariance)
    pc_result = run_pc(
        tester, _SKELETON_ALPHA, monitor.create_silent_child(), "first", max_given=_MAX_GIVEN
    )
    adjacent = {frozenset(edge[:2]) for edge in pc_result.graph.edges}
    unsupported = {frozenset(pair) for pair in pairs} - adjacent
    result = result.drop_directions(pairs)
    edges = [edge for edge in result.graph.edges if frozenset(edge[:2]) not in unsupported]
    return replace(result, graph=Graph(edges, result.graph.nodes))


def lingam(
    data: DataLike,
    *,
    types: TypeOverrides = None,
    weights: Weights = None,
    seconds: float | None = None,
    record: bool = False,
) -> OrderResult:
    """Learn a linear model with non-Gaussian noise, by DirectLiNGAM.

    The variable that is most independent of the others' residuals on it comes first. It is
    regressed out of them, and the search repeats. An edge between two nodes whose noise passes a
    normality test is undirected.

    Parameters
    ----------
    data : DataFrame, dict, array_like, Table or Cases
        The observations, with cases as rows and variables as columns.
    types : str or dict, optional
        The type of every column, or of some columns by name: "continuous", "categorical",
        "ordinal", "count" or "censored". Other columns are typed by their dtype and values.
    weights : column name, array_like or False, optional
        The number of cases in each row. False declares that no column holds such counts.
    seconds : float, optional
        The time limit, after which `TooLarge` is raised. None means no limit.
    record : bool
        Whether to store each step in the `steps` of the result, for at most 40 variables.

    Returns
    -------
    OrderResult

    Raises
    ------
    ValueError
        If a column is discrete or censored, or there are too few rows for the columns.

    References
    ----------
    Shimizu et al. (2011), J. Mach. Learn. Res. 12:1225; Hyvärinen and Smith (2013), J. Mach. Learn.
    Res. 14:111.
    """
    cases = require_continuous(as_cases(data, types=types, weights=weights), "lingam")
    columns = cases.columns
    covariance, recorder = Covariance.from_data(columns), Recorder(columns.nodes, record)
    covariance.require_enough_rows("LiNGAM")
    values, remaining = columns.values, list(range(len(columns.nodes)))
    order, gaussian_nodes = [], []
    # Bonferroni over all candidate residuals, since the search picks the least Gaussian ones.
    alpha = _NORMALITY_ALPHA / math.comb(len(remaining) + 1, 2)
    with monitor_search(
        "LiNGAM", seconds, "use fewer rows or columns", "variables", len(remaining)
    ) as monitor:
        while remaining:
            values = standardize_rows(values)[0]
            correlation = values @ values.T / covariance.n
            root = _find_most_exogenous(values, correlation, monitor)
            order.append(remaining.pop(root))
            if _passes_normality_test(values[root], alpha):
                gaussian_nodes.append(order[-1])
            values = np.delete(values - np.outer(correlation[root], values[root]), root, axis=0)
            monitor.update()
        result = fit_linear_dag("DirectLiNGAM", covariance, order, recorder, monitor, cases.notes)
        names = recorder.get_names(gaussian_nodes)
        undecided = {edge[:2] for edge in result.graph.edges if set(edge[:2]).issubset(names)}
        result = _drop_unsupported_directions(result, undecided, covariance, monitor)
    note = f"The noise of {format_list(names)} looks Gaussian: edges among them have no direction."
    notes = (*([note] if gaussian_nodes[1:] else []), *result.notes)
    return replace(result, notes=notes, column_types=cases.column_types)


def equal_variances(
    data: DataLike | Covariance | Oracle,
    *,
    types: TypeOverrides = None,
    weights: Weights = None,
    seconds: float | None = None,
    record: bool = False,
) -> OrderResult:
    """Learn a linear model whose noise terms have equal variances.

    Given the nodes ordered so far, a node whose parents are all among them has the smallest
    conditional variance. The result depends on the units of the columns.

    Parameters
    ----------
    data : DataFrame, dict, array_like, Table, Cases, Covariance or Oracle
        The observations, with cases as rows and variables as columns, or their covariance. An
        `Oracle` supplies the exact covariance of a linear model on its DAG.
    types : str or dict, optional
        The type of every column, or of some columns by name: "continuous", "categorical",
        "ordinal", "count" or "censored". Other columns are typed by their dtype and values.
    weights : column name, array_like or False, optional
        The number of cases in each row. False declares that no column holds such counts.
    seconds : float, optional
        The time limit, after which `TooLarge` is raised. None means no limit.
    record : bool
        Whether to store each step in the `steps` of the result, for at most 40 variables.

    Returns
    -------
    OrderResult

    Raises
    ------
    ValueError
        If the columns are standardized, discrete or censored.

    References
    ----------
    Peters and Bühlmann (2014), Biometrika 101:219; Chen, Drton and Wang (2019), Biometrika 106:973.
    """
    if isinstance(data, Oracle | Covariance):
        check_no_case_options(data, types, weights)
        covariance = data.compute_exact_covariance() if isinstance(data, Oracle) else data
        column_types, notes = {}, []
    else:
        cases = require_continuous(as_cases(data, types=types, weights=weights), "equal_variances")
        covariance, column_types = Covariance.from_data(cases.columns), cases.column_types
        notes = list(cases.notes)
    covariance.require_enough_rows("The search for equal variances")
    sigma, remaining = covariance.matrix, list(range(len(covariance.nodes)))
    order, variances, recorder = [], [], Recorder(covariance.nodes, record)
    is_standardized = np.allclose(covariance.deviations, covariance.deviations[0], 1e-9, 0)
    if is_standardized and np.triu(covariance.correlation, 1).any():
        raise ValueError(
            "All columns have the same variance, as after standardizing, which erases what this "
            "search reads. Pass the data in their own units."
        )
    with monitor_search(
        "Equal variances", seconds, "use fewer columns", "variables", len(remaining)
    ) as monitor:
        while remaining:
            order.append(remaining.pop(int(np.diag(sigma)[remaining].argmin())))
            variances.append(sigma[order[-1], order[-1]] / (covariance.n - len(order)))
            sigma = condition_on(sigma, order[-1])
            monitor.update()
        log_variance_range = np.ptp(np.log(variances))
        is_unequal = log_variance_range > 8 * np.sqrt(
            2 / (covariance.n - len(order))
        )  # standard errors
        ratio = float(max(variances)) / float(min(variances))
        if is_unequal:
            notes.insert(
                0, f"The noise variances differ by a factor of {ratio:.3g}: no edge is directed."
            )
        result = fit_linear_dag("Equal variances", covariance, order, recorder, monitor, notes)
        undecided = {edge[:2] for edge in result.graph.edges if is_unequal}
        result = _drop_unsupported_directions(result, undecided, covariance, monitor)
    return replace(result, column_types=column_types)
