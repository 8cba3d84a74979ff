"""The PC algorithm: a skeleton from tests, then colliders, then Meek's rules."""

from dataclasses import dataclass

from ...core.progress import ProgressMonitor
from ..column_types import TypeOverrides
from ..frequencies import Weights
from ..graph import Node
from ..monitoring import monitor_search
from ..structure.separation import limit_conditioning_size
from .independence import IndependenceSource, IndependenceTest, as_level, as_test
from .knowledge import Knowledge, as_knowledge
from .orientation import (
    Conflict,
    Orientation,
    as_collider_rule,
    classify_triples,
    format_orientation_warnings,
)
from .results import Recorder, SearchResult
from .separating_sets import SeparatingSets
from .skeleton import FEWER_TESTS_REMEDY, Skeleton


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PCResult(SearchResult):
    """The result of `pc`. An edge that the tests orient both ways is <-> in `graph`.

    Attributes
    ----------
    separating_sets : mapping
        The conditioning set that separated each nonadjacent pair, keyed in either order.
    conflicts : tuple of Conflict
        The test results that fit no DAG or contradict the background knowledge.
    ambiguous : tuple of tuple
        The unshielded triples (x, middle, y) on which the separating sets disagree.
    tests : int
        The number of independence tests that were run.
    """

    separating_sets: SeparatingSets
    conflicts: tuple[Conflict, ...]
    ambiguous: tuple[tuple[Node, ...], ...]
    tests: int


def pc(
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
    record: bool = False,
) -> PCResult:
    """Learn a CPDAG from conditional independence tests, by the PC algorithm.

    The result does not depend on the order of the columns.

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
    record : bool
        Whether to store each step in the `steps` of the result, for at most 40 variables.

    Returns
    -------
    PCResult

    References
    ----------
    Spirtes, Glymour and Scheines (2000), Causation, Prediction, and Search.

    Examples
    --------
    >>> from algstat_widgets.causal import Oracle
    >>> pc(Oracle("A --> C --> D; B --> C")).graph
    Graph.parse('A --> C; C --> D; B --> C')
    """
    rule = as_collider_rule(colliders)
    alpha = as_level(alpha)
    tester = as_test(data, test, types, weights)
    with monitor_search("PC", seconds, FEWER_TESTS_REMEDY, "tests") as monitor:
        return run_pc(tester, alpha, monitor, rule, knowledge, max_given, record)


def run_pc(
    tester: IndependenceTest,
    alpha: float,
    monitor: ProgressMonitor,
    rule: str = "majority",
    knowledge: Knowledge | None = None,
    max_given: int | None = None,
    record: bool = False,
) -> PCResult:
    """Run `pc` under the deadline of `monitor`."""
    max_size = limit_conditioning_size(tester.max_given, max_given)
    recorder = Recorder(tester.nodes, record)
    fixed, forbidden = as_knowledge(knowledge).to_matrices(tester.nodes)
    # 1. Remove the edges between conditionally independent nodes.
    skeleton = Skeleton(tester, alpha, fixed, forbidden, recorder, monitor)
    skeleton.run_search(max_size)
    # 2. Orient the known edges and the unshielded colliders.
    monitor.set_stage("Colliders")
    collider_triples, undecided = classify_triples(skeleton, rule, max_size)
    orientation = Orientation(skeleton.adjacent, recorder)
    orientation.apply_knowledge(forbidden & skeleton.adjacent)
    orientation.orient_colliders(collider_triples)
    monitor.update(0)
    # 3. Apply Meek's rules, and check that a DAG extends the result.
    orientation.apply_meek_rules(undecided)
    monitor.update(0)
    orientation.record_obstructions()
    ambiguous = tuple(map(recorder.get_names, sorted(undecided)))
    return PCResult(
        method=f"PC ({tester.format_name(alpha)})",
        graph=orientation.pdag.to_graph(tester.nodes),
        notes=(
            *format_orientation_warnings(orientation.conflicts, ambiguous),
            *skeleton.notes,
            *tester.notes,
        ),
        column_types=dict(tester.column_types),
        steps=tuple(recorder.steps),
        separating_sets=skeleton.separating_sets,
        conflicts=tuple(orientation.conflicts),
        ambiguous=ambiguous,
        tests=skeleton.test_count,
    )
