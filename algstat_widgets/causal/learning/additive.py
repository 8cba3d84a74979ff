"""Additive noise models, in which residuals are independent only in the causal direction."""

from dataclasses import dataclass
from functools import partial
from typing import override

from numpy.typing import ArrayLike

from ...core.errors import TooLarge
from ...core.formatting import format_number, format_probability
from ...core.report import Report, Summary
from ...core.types import Array
from ..cases import Cases, DataLike, as_cases, require_continuous
from ..column_types import TypeOverrides
from ..frequencies import Weights
from ..graph import Graph, Node
from ..monitoring import monitor_search
from ..samples import Columns, Covariance, standardize_rows
from .independence import as_level
from .results import OrderResult, Recorder
from .smoothing import Smoother

MIN_CASES = 20
MAX_ADDITIVE_NODES = 20


def _read_measurements(data: DataLike, types: TypeOverrides, weights: Weights) -> Cases:
    cases = require_continuous(as_cases(data, types=types, weights=weights), "Fitting curves")
    columns = cases.columns
    if (n := columns.values.shape[1]) < MIN_CASES:
        raise ValueError(f"Fitting curves needs at least {MIN_CASES} rows, not {n}.")
    Covariance.from_data(columns).require_enough_rows("Fitting curves")
    return cases


@dataclass(frozen=True, eq=False)
class Regression:
    """A nonparametric regression, with an HSIC test of its residuals against the regressor.

    Attributes
    ----------
    cause : node
        The name of the regressor.
    effect : node
        The name of the response.
    inputs : ndarray
        The values of the regressor.
    fitted : ndarray
        The fitted values, in the units of the response.
    residuals : ndarray
        The response minus the fitted values.
    statistic : float
        The HSIC statistic, scaled to mean 1 under independence.
    pvalue : float
        The asymptotic p-value of independence.
    """

    cause: Node
    effect: Node
    inputs: Array
    fitted: Array
    residuals: Array
    statistic: float
    pvalue: float

    def __str__(self) -> str:
        return f"{self.cause} → {self.effect}"


def _fit_regression(columns: Columns, cause: int, effect: int) -> Regression:
    values, deviations = standardize_rows(columns.values)
    smoother = Smoother(values)
    residuals = smoother.compute_residuals(effect, [cause])
    dependence = smoother.run_independence_test(residuals, [cause])
    residuals *= deviations[effect]
    names = (columns.nodes[cause], columns.nodes[effect])
    fitted = columns.values[effect] - residuals
    return Regression(*names, columns.values[cause], fitted, residuals, *dependence)


@dataclass(frozen=True, repr=False, eq=False)
class CauseAndEffect(Report):
    """The regressions of two variables on each other.

    Attributes
    ----------
    forward : Regression
        The second variable regressed on the first.
    backward : Regression
        The first variable regressed on the second.
    alpha : float
        The significance level of the tests.
    notes : tuple of str
        Changes that were made to the input.
    """

    forward: Regression
    backward: Regression
    alpha: float
    notes: tuple[str, ...] = ()

    @property
    def better(self) -> Regression:
        """The regression with the smaller HSIC statistic, whether or not it passes its test."""
        return min(self.forward, self.backward, key=lambda fit: fit.statistic)

    @property
    def accepted(self) -> list[Regression]:
        """The regressions for which independence of the residuals is not rejected."""
        return [fit for fit in (self.forward, self.backward) if fit.pvalue > self.alpha]

    @property
    def graph(self) -> Graph:
        """A directed edge if exactly one regression is accepted, else an undirected edge."""
        pair = self.forward.cause, self.forward.effect
        if len(self.accepted) == 1:
            return Graph([(self.accepted[0].cause, self.accepted[0].effect)], pair)
        return Graph([pair]).skeleton()

    @property
    def verdict(self) -> str:
        """The conclusion, as one sentence."""
        if len(self.accepted) == 1:
            return f"Only {self.accepted[0]} leaves independent residuals."
        if self.accepted:
            return "Both directions fit, so the data cannot decide."
        return f"Neither direction fits additive noise, though {self.better} comes closer."

    @override
    def summary(self) -> Summary:
        rows = [
            (str(fit), format_number(fit.statistic, 3), format_probability(fit.pvalue, 2))
            for fit in (self.forward, self.backward)
        ]
        header = ["direction", "dependence", "p (HSIC, asymptotic)"]
        return Summary(
            "Residuals against the supposed cause", rows, header, [self.verdict, *self.notes]
        )


def cause_or_effect(
    x: DataLike,
    y: ArrayLike | None = None,
    alpha: float = 0.05,
    *,
    types: TypeOverrides = None,
    weights: Weights = None,
) -> CauseAndEffect:
    """Infer the causal direction between two variables under an additive noise model.

    Parameters
    ----------
    x : array_like, DataFrame or dict
        The first variable or, if `y` is None, a table with two columns.
    y : array_like, optional
        The second variable.
    alpha : float
        The significance level of each test, strictly between 0 and 1.
    types : str or dict, optional
        The type of every column, or of some columns by name: "continuous", "categorical",
        "ordinal", "count" or "censored". Other columns are typed by their dtype and values.
    weights : column name, array_like or False, optional
        The number of cases in each row. False declares that no column holds such counts.

    Returns
    -------
    CauseAndEffect

    Raises
    ------
    ValueError
        If a column is discrete or heavily tied, or there are fewer than 20 cases.

    References
    ----------
    Hoyer, Janzing, Mooij, Peters and Schölkopf (2008), NIPS 21:689.
    """
    if y is not None:
        names = getattr(x, "name", None), getattr(y, "name", None)
        names = names if None not in names and names[0] != names[1] else ("x", "y")
        x = dict(zip(names, (getattr(column, "array", column) for column in (x, y)), strict=True))
    cases = _read_measurements(x, types, weights)
    columns = cases.columns
    if len(columns.nodes) != 2:
        raise ValueError(
            f"x must have two columns, not {len(columns.nodes)}. For more, use additive_noise."
        )
    return CauseAndEffect(
        _fit_regression(columns, 0, 1), _fit_regression(columns, 1, 0), as_level(alpha), cases.notes
    )


def additive_noise(
    data: DataLike,
    alpha: float = 0.01,
    *,
    types: TypeOverrides = None,
    weights: Weights = None,
    seconds: float | None = None,
    record: bool = False,
) -> OrderResult:
    """Learn a DAG in which each node is a smooth function of its parents plus independent noise.

    The variable whose residuals on all others are the most independent of them is the sink, and the
    search repeats on the rest. A parent is dropped if the residuals stay independent without it. An
    edge is undirected if its cause also fits as the sink, or if no variable does.

    Parameters
    ----------
    data : DataFrame, dict, array_like, Table or Cases
        The observations, with cases as rows and variables as columns.
    alpha : float
        The significance level of each test, strictly between 0 and 1.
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
    TooLarge
        If there are more than 20 variables.

    References
    ----------
    Peters, Mooij, Janzing and Schölkopf (2014), J. Mach. Learn. Res. 15:2009.
    """
    alpha, cases = as_level(alpha), _read_measurements(data, types, weights)
    nodes, values = cases.columns
    if len(nodes) > MAX_ADDITIVE_NODES:
        raise TooLarge(
            f"additive_noise takes at most {MAX_ADDITIVE_NODES} variables, not {len(nodes):,}. "
            'Use lingam, or pc with test="rank".'
        )
    smoother, recorder = Smoother(standardize_rows(values)[0]), Recorder(nodes, record)

    def compute_residuals(y: int, parents: list[int]) -> Array:
        monitor.update(0)
        return smoother.compute_residuals(y, parents)

    def has_reverse_fit(x: int, family: list[int]) -> bool:
        """Return whether x has independent residuals when regressed on the rest of `family`."""
        others = [node for node in family if node != x]
        return smoother.run_independence_test(compute_residuals(x, others), others).pvalue > alpha

    remaining, order = list(range(len(nodes))), list[int]()
    edges, notes, remedy = list[tuple[Node, Node]](), [], "use fewer rows or columns"
    undecided = set[tuple[Node, Node]]()
    with monitor_search("Additive noise", seconds, remedy, "variables", len(nodes) - 1) as monitor:
        while len(remaining) > 1:
            predictors = {y: [x for x in remaining if x != y] for y in remaining}
            dependences = {
                y: smoother.run_independence_test(compute_residuals(y, others), others)
                for y, others in predictors.items()
            }
            sink = min(remaining, key=lambda y: (-dependences[y].pvalue, dependences[y].statistic))
            parents = remaining = predictors[sink]
            for x in sorted(remaining, key=lambda y: dependences[y].statistic):
                reduced_parents = [parent for parent in parents if parent != x]
                noise = compute_residuals(sink, reduced_parents)
                if all(
                    smoother.run_independence_test(noise, regressors).pvalue > alpha
                    for regressors in ([x], remaining)
                ):
                    parents = reduced_parents
            if dependences[sink].pvalue <= alpha:
                notes.append(f"No fit of {nodes[sink]} leaves independent noise.")
            undecided.update(
                (nodes[x], nodes[sink])
                for x in parents
                if dependences[sink].pvalue <= alpha
                or (dependences[x].pvalue > alpha and has_reverse_fit(x, [sink, *parents]))
            )
            order.insert(0, sink)
            edges += [(nodes[x], nodes[sink]) for x in parents]
            text = "{0} comes last of those left, and its parents are {given}."
            recorder.add_step("order", text, partial(Graph, edges), [sink], parents)
            monitor.update()
    if undecided:
        notes.append("Edges are undirected where both directions fit, or neither does.")
    return OrderResult(
        method=f"Additive noise (α = {alpha:g})",
        graph=Graph(edges, nodes),
        order=recorder.get_names(remaining + order),
        notes=(*notes, *cases.notes),
        column_types=cases.column_types,
        steps=tuple(recorder.steps),
    ).drop_directions(undecided)
