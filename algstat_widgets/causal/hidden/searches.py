"""FCI, RFCI and FCI+: constraint-based searches that allow for latent variables."""

from collections.abc import Callable
from dataclasses import dataclass

from ..column_types import TypeOverrides
from ..frequencies import Weights
from ..learning.constraint_based import PCResult
from ..learning.independence import IndependenceSource, as_level, as_test
from ..learning.knowledge import Knowledge, as_knowledge
from ..learning.orientation import Conflict, as_collider_rule, format_orientation_warnings
from ..learning.skeleton import FEWER_TESTS_REMEDY
from ..monitoring import monitor_search
from ..notation import TAIL
from ..structure.separation import limit_conditioning_size
from .possible_d_sep import search_hierarchies, search_possible_d_sep
from .search_state import FciSearchState


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class FCIResult(PCResult):
    """The result of an FCI search. `graph` is a PAG, in which <-> means a latent common cause."""


def _run_fci(
    name: str,
    second_stage: Callable[[FciSearchState], object],
    data: IndependenceSource,
    alpha: float,
    test: str,
    types: TypeOverrides,
    weights: Weights,
    colliders: str,
    knowledge: Knowledge | None,
    max_given: int | None,
    seconds: float | None,
) -> FCIResult:
    rule = as_collider_rule(colliders)
    alpha = as_level(alpha)
    tester = as_test(data, test, types, weights)
    max_size = limit_conditioning_size(tester.max_given, max_given)
    with monitor_search(name, seconds, FEWER_TESTS_REMEDY, "tests") as monitor:
        state = FciSearchState(tester, alpha, max_size, as_knowledge(knowledge), monitor)
        second_stage(state)
        marks = state.orient_edges(rule)
    graph = marks.to_graph(state.nodes, tester.nodes)
    conflicts = tuple(
        Conflict(tuple(state.nodes[node] for node in nodes), reason)
        for nodes, reason in state.iterate_conflicts(marks)
    )
    ambiguous = tuple(
        tuple(state.nodes[index] for index in triple) for triple in sorted(state.ambiguous)
    )
    notes = format_orientation_warnings(conflicts, ambiguous)
    if (TAIL, TAIL) in graph.mark_pairs:
        notes.append("An edge --- means that the cases were selected, or that some test has erred.")
    limit_text = "" if max_given is None else f", at most {max_size} given"
    return FCIResult(
        method=f"{name} ({tester.format_name(alpha)}{limit_text})",
        graph=graph,
        notes=(*notes, *tester.notes),
        column_types=dict(tester.column_types),
        separating_sets=state.skeleton.separating_sets,
        conflicts=conflicts,
        ambiguous=ambiguous,
        tests=state.skeleton.test_count,
    )


def fci(
    data: IndependenceSource,
    alpha: float = 0.01,
    *,
    test: str = "auto",
    types: TypeOverrides = None,
    weights: Weights = None,
    colliders: str = "majority",
    knowledge: Knowledge | None = None,
    max_given: int | None = None,
    seconds: float | None = None,
) -> FCIResult:
    """Learn a PAG by fast causal inference, allowing for latent confounders and selection.

    With `max_given` this is anytime FCI: more edges and circles may remain, but if the tests are
    correct, so is every arrowhead and tail. `knowledge` refers to the edges of the MAG, and assumes
    that no selection acts on their endpoints: a forbidden A --> B puts an arrowhead at A, so a pair
    that is forbidden both ways can still be joined by <->.

    Parameters
    ----------
    data : DataFrame, dict, array_like, Table, Cases, Covariance or IndependenceTest
        The observations, with cases as rows and variables as columns, or their covariance. An
        `Oracle` or another `IndependenceTest` is used in place of `test`.
    alpha : float
        The significance level of each test, strictly between 0 and 1.
    test : {"auto", "fisher_z", "rank", "g2", "regression"}
        The conditional independence test. "auto" chooses by the column types.
    types : str or dict, optional
        The type of every column, or of some columns by name: "continuous", "categorical",
        "ordinal", "count" or "censored". Other columns are typed by their dtype and values.
    weights : column name, array_like or False, optional
        The number of cases in each row. False declares that no column holds such counts.
    colliders : {"majority", "conservative", "first"}
        An unshielded triple is a collider if its middle node is absent from most of the sets that
        separate its endpoints, from all of them, or from the first one found.
    knowledge : Knowledge, optional
        Required edges, forbidden edges and temporal tiers.
    max_given : int, optional
        The maximum size of a conditioning set.
    seconds : float, optional
        The time limit, after which `TooLarge` is raised. None means no limit.

    Returns
    -------
    FCIResult

    Raises
    ------
    TooLarge
        If the Possible-D-SEP stage could need more than 10⁹ tests.

    References
    ----------
    Spirtes, Glymour and Scheines (2000), Causation, Prediction, and Search.

    Examples
    --------
    >>> from algstat_widgets.causal import Oracle
    >>> fci(Oracle("A --> B <-- H --> C <-- D", latent="H")).graph
    Graph.parse('A o-> B; B <-> C; D o-> C')
    """
    return _run_fci(
        "FCI",
        search_possible_d_sep,
        data,
        alpha,
        test,
        types,
        weights,
        colliders,
        knowledge,
        max_given,
        seconds,
    )


def rfci(
    data: IndependenceSource,
    alpha: float = 0.01,
    *,
    test: str = "auto",
    types: TypeOverrides = None,
    weights: Weights = None,
    colliders: str = "majority",
    knowledge: Knowledge | None = None,
    max_given: int | None = None,
    seconds: float | None = None,
) -> FCIResult:
    """Learn a PAG by RFCI, which omits the Possible-D-SEP stage of `fci`.

    In rare cases a spurious edge remains.

    Parameters
    ----------
    data : DataFrame, dict, array_like, Table, Cases, Covariance or IndependenceTest
        The observations, with cases as rows and variables as columns, or their covariance. An
        `Oracle` or another `IndependenceTest` is used in place of `test`.
    alpha : float
        The significance level of each test, strictly between 0 and 1.
    test : {"auto", "fisher_z", "rank", "g2", "regression"}
        The conditional independence test. "auto" chooses by the column types.
    types : str or dict, optional
        The type of every column, or of some columns by name: "continuous", "categorical",
        "ordinal", "count" or "censored". Other columns are typed by their dtype and values.
    weights : column name, array_like or False, optional
        The number of cases in each row. False declares that no column holds such counts.
    colliders : {"majority", "conservative", "first"}
        An unshielded triple is a collider if its middle node is absent from most of the sets that
        separate its endpoints, from all of them, or from the first one found.
    knowledge : Knowledge, optional
        Required edges, forbidden edges and temporal tiers.
    max_given : int, optional
        The maximum size of a conditioning set.
    seconds : float, optional
        The time limit, after which `TooLarge` is raised. None means no limit.

    Returns
    -------
    FCIResult

    References
    ----------
    Colombo, Maathuis, Kalisch and Richardson (2012), Ann. Stat. 40:294.
    """
    return _run_fci(
        "RFCI",
        FciSearchState.build_initial_marks,
        data,
        alpha,
        test,
        types,
        weights,
        colliders,
        knowledge,
        max_given,
        seconds,
    )


def fci_plus(
    data: IndependenceSource,
    alpha: float = 0.01,
    *,
    test: str = "auto",
    types: TypeOverrides = None,
    weights: Weights = None,
    colliders: str = "majority",
    knowledge: Knowledge | None = None,
    max_given: int | None = None,
    seconds: float | None = None,
) -> FCIResult:
    """Learn a PAG by FCI+, in polynomial time if the degrees are bounded.

    With an oracle, the result is that of `fci`.

    Parameters
    ----------
    data : DataFrame, dict, array_like, Table, Cases, Covariance or IndependenceTest
        The observations, with cases as rows and variables as columns, or their covariance. An
        `Oracle` or another `IndependenceTest` is used in place of `test`.
    alpha : float
        The significance level of each test, strictly between 0 and 1.
    test : {"auto", "fisher_z", "rank", "g2", "regression"}
        The conditional independence test. "auto" chooses by the column types.
    types : str or dict, optional
        The type of every column, or of some columns by name: "continuous", "categorical",
        "ordinal", "count" or "censored". Other columns are typed by their dtype and values.
    weights : column name, array_like or False, optional
        The number of cases in each row. False declares that no column holds such counts.
    colliders : {"majority", "conservative", "first"}
        An unshielded triple is a collider if its middle node is absent from most of the sets that
        separate its endpoints, from all of them, or from the first one found.
    knowledge : Knowledge, optional
        Required edges, forbidden edges and temporal tiers.
    max_given : int, optional
        The maximum size of a conditioning set.
    seconds : float, optional
        The time limit, after which `TooLarge` is raised. None means no limit.

    Returns
    -------
    FCIResult

    References
    ----------
    Claassen, Mooij and Heskes (2013), Learning sparse causal models is not NP-hard.
    """
    return _run_fci(
        "FCI+",
        search_hierarchies,
        data,
        alpha,
        test,
        types,
        weights,
        colliders,
        knowledge,
        max_given,
        seconds,
    )
