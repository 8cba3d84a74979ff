"""The greedy sparsest permutation, with experiments to choose among equally sparse DAGs."""

from collections.abc import Iterator, Sequence

from ...core.progress import ProgressMonitor
from ...core.types import Seed
from ...core.validation import as_choice
from ..bitsets import NodeIndex, NodeMask
from ..cases import DataLike
from ..column_types import TypeOverrides
from ..frequencies import Weights
from ..graph import Graph, Node
from ..learning.greedy_permutation import SHORTER_SEARCH_REMEDY, run_permutation_search
from ..learning.independence import Oracle, as_level, as_test, choose_test, get_test_encoding
from ..learning.minimal_maps import MinimalMaps, OrderedDag, PermutationResult
from ..monitoring import monitor_search
from ..structure.essential import EssentialGraph
from .invariance import INVARIANCE_BUILDERS, build_oracle_invariance
from .targets import Experiments, RowTargets, as_experiments, build_experiment_masks


class _InterventionalMaps(MinimalMaps):
    """Observational I-maps, whose cost adds 1 for each changed mechanism of a non-target."""

    def __init__(
        self,
        experiments: Experiments,
        alpha: float,
        invariance_alpha: float,
        test: str,
        monitor: ProgressMonitor,
    ) -> None:
        data, nodes, self._family, rows = experiments
        test = as_choice(test, "test", ["auto", *INVARIANCE_BUILDERS])
        test = choose_test(data, test) if rows else test
        if 0 not in self._family:
            raise ValueError(
                "IGSP compares each experiment with plain observation, but every row has a "
                "target. Add rows without one, or use gies."
            )
        observed = data.take(rows[self._family.index(0)]) if rows else data
        super().__init__(as_test(observed, test), alpha, monitor)
        self._invariance_alpha = as_level(invariance_alpha, "invariance_alpha")
        self._targeted = build_experiment_masks(self._family, len(nodes))
        self._test_invariance = (INVARIANCE_BUILDERS[test] if rows else build_oracle_invariance)(
            experiments
        )
        self._violation_counts: dict[tuple[int, int], int] = {}

    def _count_violations(self, y: NodeIndex, parents: NodeMask) -> int:
        if (y, parents) not in self._violation_counts:
            self._violation_counts[y, parents] = sum(
                self._test_invariance(experiment, y, parents) <= self._invariance_alpha
                for experiment, targets in enumerate(self._family)
                if targets and not targets >> y & 1
            )
        return self._violation_counts[y, parents]

    def compute_cost(self, state: OrderedDag) -> int:
        return state.edge_count + sum(
            map(self._count_violations, range(len(self.nodes)), state.parents, strict=True)
        )

    def iterate_reversals(self, state: OrderedDag) -> Iterator[tuple[int, int, OrderedDag]]:
        cost = self.compute_cost(state)
        return (
            reversal
            for reversal in super().iterate_reversals(state)
            if self.compute_cost(reversal[2]) <= cost
        )

    def build_essential_graph(self, dag: Graph) -> Graph:
        return EssentialGraph(dag.build_masks(dag.parents), self._targeted).to_graph(dag.nodes)


def igsp(
    data: DataLike | Oracle,
    targets: RowTargets = "target",
    alpha: float = 0.01,
    *,
    invariance_alpha: float = 0.001,
    test: str = "auto",
    types: TypeOverrides = None,
    weights: Weights = None,
    start: Sequence[Node] | None = None,
    restarts: int = 4,
    max_orders: int = 2_000,
    seconds: float | None = None,
    record: bool = False,
    rng: Seed = None,
) -> PermutationResult:
    """Learn an interventional CPDAG by the interventional greedy sparsest permutation.

    The search minimizes the number of edges, plus the number of times that an experiment changes
    the conditional distribution of a non-target given its parents. Interventions may be soft: a
    target may still depend on its parents, as in a gene knockdown.

    Parameters
    ----------
    data : DataFrame, dict, array_like, Table, Cases or Oracle
        The observations, with cases as rows and variables as columns, or an `Oracle`.
    targets : str, sequence or array_like
        The name of the column that holds each row's intervention targets (a variable, a tuple of
        variables, or a blank), such a column itself, or Boolean flags in the shape of the data. For
        an `Oracle`, the list of experiments.
    alpha : float
        The significance level of each test, strictly between 0 and 1.
    invariance_alpha : float
        The significance level of each invariance test.
    test : {"auto", "fisher_z", "g2", "regression"}
        The conditional independence test. "auto" chooses by the column types.
    types : str or dict, optional
        The type of every column, or of some columns by name: "continuous", "categorical",
        "ordinal", "count" or "censored". Other columns are typed by their dtype and values.
    weights : column name, array_like or False, optional
        The number of cases in each row. False declares that no column holds such counts.
    start : sequence of nodes, optional
        The initial order. By default it is built from the Markov blankets, with random
        tie-breaking.
    restarts : int
        The number of further runs, each from an order built from the Markov blankets.
    max_orders : int
        The maximum number of DAGs to expand in one search for a lower cost.
    seconds : float, optional
        The time limit, after which `TooLarge` is raised. None means no limit.
    record : bool
        Whether to store each step in the `steps` of the result, for at most 40 variables.
    rng : int or numpy.random.Generator, optional
        The seed or generator of random numbers.

    Returns
    -------
    PermutationResult

    Raises
    ------
    ValueError
        If no row is observational.

    References
    ----------
    Wang, Solus, Yang and Uhler (2017), NIPS 30; the cost is that of Squires, Wang and Uhler (2020),
    UAI 36.

    Examples
    --------
    >>> from algstat_widgets.causal import Oracle
    >>> igsp(Oracle("A --> B --> C --> D"), ["C"], rng=0).graph
    Graph.parse('A --- B; B --> C; C --> D')
    """
    experiments = as_experiments(data, targets, types, weights, get_test_encoding(test))
    with monitor_search("IGSP", seconds, SHORTER_SEARCH_REMEDY, "tests") as monitor:
        maps = _InterventionalMaps(experiments, alpha, invariance_alpha, test, monitor)
        return run_permutation_search("IGSP", maps, start, restarts, max_orders, record, rng)
