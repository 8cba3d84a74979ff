"""IDA: the total effects that the DAGs of a class allow, in a linear model."""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import override

import numpy as np

from ...core.formatting import format_count, format_list, format_number, format_overflow_note
from ...core.progress import ProgressMonitor
from ...core.report import Report, Summary
from ...core.types import Array
from ...core.validation import as_choice, make_read_only
from ..cases import Cases, as_cases, check_no_case_options
from ..column_types import ColumnType, TypeOverrides, describe_column_types
from ..frequencies import Weights
from ..graph import Graph, GraphLike, Node
from ..learning.features import build_features, encode_levels
from ..learning.results import SearchResult
from ..messages import MAX_SHOWN_ROWS, format_unknown_node_error
from ..samples import MIN_RESIDUAL_VARIANCE, Columns, Covariance
from .calculus import resolve_disjoint_sets
from .parent_sets import LocalCpdag, UndefinedEffectError, list_member_parent_sets

METHODS = ("local", "global")


@dataclass(frozen=True, repr=False, eq=False)
class IDAResult(Report):
    """The total effects that the DAGs of a class allow.

    Attributes
    ----------
    cause : node
        The treatment.
    effect : node
        The outcome.
    method : {"local", "global"}
        Whether there is one effect per possible parent set, or one per DAG.
    effects : ndarray
        The change in `effect` per unit of `cause`, for each of `parent_sets`.
    stderr : ndarray
        Standard errors conditional on the graph. They ignore the error in a learned graph, so
        intervals from them have less than nominal coverage.
    parent_sets : tuple of tuple
        The possible parents of `cause`.
    column_types : dict
        The type of each column in the regressions. It is empty for a `Covariance`.
    notes : tuple of str
        Changes to the input, and the meaning of effects that involve other than continuous columns.
    """

    cause: Node
    effect: Node
    method: str
    effects: Array
    stderr: Array
    parent_sets: tuple[tuple[Node, ...], ...]
    column_types: dict[Node, ColumnType] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def bound(self) -> float:
        """The least absolute value among the possible effects."""
        return float(np.abs(self.effects).min())

    @override
    def summary(self) -> Summary:
        counts, column_count = Counter(self.parent_sets), 3 if self.method == "global" else 2
        values = dict(zip(self.parent_sets, self.effects, strict=True))
        rows = [
            [format_list(parents) or "none", format_number(values[parents], 3), f"{count:,}"][
                :column_count
            ]
            for parents, count in counts.most_common(MAX_SHOWN_ROWS)
        ]
        notes = format_overflow_note(len(counts), len(rows))
        notes.append(
            f"If the graph is right, the estimated effect is at least "
            f"{format_number(self.bound, 3)} in absolute value."
        )
        notes += [*describe_column_types(self.column_types), *self.notes]
        title = f"Possible effects of {self.cause} on {self.effect} ({self.method} IDA)"
        return Summary(
            title, rows, [f"parents of {self.cause}", "effect", "DAGs"][:column_count], notes
        )


@dataclass(frozen=True, repr=False, eq=False)
class IDARanking(Report):
    """The results of local IDA for every cause of one effect.

    Attributes
    ----------
    effect : Node
        The outcome.
    results : dict[Node, IDAResult]
        The result of each cause, in descending order of its bound.
    conflicts : dict[Node, str]
        The reason, for each cause that has no result.
    notes : tuple[str, ...]
        Changes to the input, and the types of other than continuous columns.
    """

    effect: Node
    results: dict[Node, IDAResult]
    conflicts: dict[Node, str]
    notes: tuple[str, ...] = ()

    @property
    def bounds(self) -> dict[Node, float]:
        """The least absolute possible effect of each cause, in descending order."""
        return {cause: result.bound for cause, result in self.results.items()}

    @override
    def summary(self) -> Summary:
        rows = [
            [
                str(cause),
                format_number(result.bound, 3),
                format_list((format_number(e, 3) for e in result.effects), 4),
            ]
            for cause, result in list(self.results.items())[:MAX_SHOWN_ROWS]
        ]
        notes = [f"No answer for {format_list(self.conflicts, 5)}: see .conflicts."]
        title = (
            f"Bounds on the effects of {format_count(len(self.results), 'cause')} on {self.effect}"
        )
        header = ["cause", "bound", "possible effects"]
        return Summary(title, rows, header, [*(notes if self.conflicts else []), *self.notes])


class _AdjustedRegressions:
    """Least squares in which a discrete parent enters through indicators of its levels."""

    def __init__(self, data: object, graph: Graph, types: TypeOverrides, weights: Weights) -> None:
        self.column_types: dict[Node, ColumnType] = {}
        self.notes: tuple[str, ...] = ()
        self._levels: dict[Node, tuple[object, ...]] = {}
        if isinstance(data, Covariance):
            check_no_case_options(data, types, weights)
            self.covariance = data
        else:
            cases = as_cases(data, types=types, weights=weights)
            self.column_types, self.notes, self._levels = (
                cases.column_types,
                cases.notes,
                cases.levels,
            )
            self.covariance = (
                Covariance.from_data(cases.columns)
                if cases.is_continuous
                else _compute_feature_covariance(cases)
            )
        self.columns: dict[Node, list[int]] = {}
        for index, node in enumerate(self.covariance.nodes):
            self.columns.setdefault(node, []).append(index)
        for node in graph.nodes:
            if node not in self.columns:
                raise ValueError(format_unknown_node_error("column", node, self.columns))

    def check_has_unit(self, node: Node) -> None:
        """Raise if `node` is categorical with more than two levels."""
        if self.column_types.get(node) == "categorical" and len(self.columns[node]) > 1:
            raise UndefinedEffectError(
                f"{node} has {len(self.columns[node]) + 1} unordered levels, so an effect per unit "
                "is undefined. Compare two levels, or declare its order with types=."
            )

    def estimate_slope(
        self, cause: Node, effect: Node, parents: Sequence[Node]
    ) -> tuple[float, float]:
        """Return the coefficient of `cause`, adjusted for `parents`, and its standard error."""
        if effect in parents:
            return 0.0, 0.0
        covariance, y = self.covariance, self.columns[effect][0]
        inputs = [self.columns[cause][0], *(k for node in parents for k in self.columns[node])]
        if (degrees_of_freedom := covariance.n - len(inputs) - 1) < 1:
            raise ValueError(
                f"{covariance.n} cases are too few to adjust for {len(parents)} parents of {cause}."
            )
        values, vectors = np.linalg.eigh(covariance.correlation[np.ix_(inputs, inputs)])
        if values[0] <= MIN_RESIDUAL_VARIANCE / len(inputs):
            raise covariance.build_collinearity_error(inputs)
        inverse, cross_correlations = (
            vectors / values @ vectors.T,
            covariance.correlation[inputs, y],
        )
        slopes = inverse @ cross_correlations
        variance = max(1 - slopes @ cross_correlations, 0) * inverse[0, 0] / degrees_of_freedom
        unit = covariance.deviations[y] / covariance.deviations[inputs[0]]
        return slopes[0] * unit, variance**0.5 * unit

    def build_result(
        self, cause: Node, effect: Node, method: str, parent_sets: Sequence[tuple[Node, ...]]
    ) -> IDAResult:
        self.check_has_unit(cause)
        slopes = {
            parents: self.estimate_slope(cause, effect, parents) for parents in set(parent_sets)
        }
        effects, stderr = make_read_only(np.array([slopes[parents] for parents in parent_sets])).T
        used_nodes = dict.fromkeys(itertools.chain([cause, effect], *slopes))
        column_types = {node: self.column_types[node] for node in used_nodes if self.column_types}
        notes = [
            f"{node} is coded 0, 1, … for {format_list(self._levels[node])}."
            for node in (cause, effect)
            if node in self._levels
        ]
        if describe_column_types(column_types):
            notes.append("Effects are the slopes of linear approximations.")
        return IDAResult(
            cause,
            effect,
            method,
            effects,
            stderr,
            tuple(parent_sets),
            column_types,
            (*notes, *self.notes),
        )


def _compute_feature_covariance(cases: Cases) -> Covariance:
    """Return the covariance of each column and its level indicators, which repeat its name."""
    blocks = [
        build_features(column, encode_levels(column, column_type))
        for column, column_type in zip(cases.values, cases.column_types.values(), strict=True)
    ]
    names = tuple(node for node, block in zip(cases.nodes, blocks, strict=True) for _ in block)
    return Covariance.from_columns(Columns(names, np.vstack(blocks)))


def ida(
    data: object,
    graph: GraphLike | SearchResult,
    cause: Node,
    effect: Node,
    *,
    method: str = "local",
    types: TypeOverrides = None,
    weights: Weights = None,
) -> IDAResult:
    """Estimate the possible total effects of a cause, by regression on it and its parents.

    Parameters
    ----------
    data : table or Covariance
        The observations, in any form that `as_cases` takes, or their covariance.
    graph : GraphLike | SearchResult
        A CPDAG, a DAG or the result of a search.
    cause, effect : Node
        The treatment and the outcome.
    method : {"local", "global"}
        Whether to return one effect per possible parent set, or one per DAG of the class.
    types, weights : TypeOverrides
        As for `as_cases`.

    Returns
    -------
    IDAResult
        The effects, with their standard errors and parent sets.

    Raises
    ------
    ValueError
        If no DAG fits the edges at `cause`.
    TooLarge
        For more than 16,384 parent sets, or 10,000 DAGs with "global".

    References
    ----------
    Maathuis, Kalisch and Bühlmann (2009), Ann. Stat. 37:3133.

    Examples
    --------
    >>> from algstat_widgets.causal import LinearModel
    >>> ida(LinearModel("X --> Y", [2]).covariance(), "X --- Y", "X", "Y").effects.round(6)
    array([2., 0.])
    """
    as_choice(method, "method", METHODS)
    local_cpdag = LocalCpdag(graph)
    causes, effects = resolve_disjoint_sets(
        local_cpdag.graph, ("cause", "effect"), cause=cause, effect=effect
    )
    if len(causes + effects) > 2:
        raise ValueError("ida takes one cause and one effect. For all causes, use ida_ranking.")
    if method == "local":
        parent_sets = local_cpdag.list_parent_sets(causes[0])
    else:
        parent_sets = list_member_parent_sets(local_cpdag.graph, causes[0])
    regressions = _AdjustedRegressions(data, local_cpdag.graph, types, weights)
    regressions.check_has_unit(effects[0])
    return regressions.build_result(causes[0], effects[0], method, parent_sets)


def ida_ranking(
    data: object,
    graph: GraphLike | SearchResult,
    effect: Node,
    *,
    types: TypeOverrides = None,
    weights: Weights = None,
) -> IDARanking:
    """Run local IDA with every other node as the cause of one effect.

    Parameters
    ----------
    data : table or Covariance
        As for `ida`.
    graph : GraphLike | SearchResult
        A CPDAG, a DAG or the result of a search.
    effect : Node
        The outcome.
    types, weights : TypeOverrides
        As for `as_cases`.

    Returns
    -------
    IDARanking
        The causes in descending order of their bounds, and those with conflicts.
    """
    local_cpdag = LocalCpdag(graph)
    causes = list(local_cpdag.graph.nodes)
    del causes[local_cpdag.graph.index(effect)]
    regressions, results, conflicts = (
        _AdjustedRegressions(data, local_cpdag.graph, types, weights),
        [],
        {},
    )
    regressions.check_has_unit(effect)
    with ProgressMonitor("IDA", len(causes), "causes") as monitor:
        for cause in causes:
            try:
                results.append(
                    regressions.build_result(
                        cause, effect, "local", local_cpdag.list_parent_sets(cause)
                    )
                )
            except UndefinedEffectError as conflict:
                conflicts[cause] = str(conflict)
            monitor.update()
    results.sort(key=lambda result: -result.bound)
    notes = (*describe_column_types(regressions.column_types), *regressions.notes)
    return IDARanking(effect, {result.cause: result for result in results}, conflicts, notes)
