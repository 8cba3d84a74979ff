"""Interventional Markov equivalence."""

from ..bitsets import to_indices
from ..graph import Graph, GraphLike, as_dag
from ..structure.essential import EssentialGraph
from .targets import ExperimentsLike, as_family, build_experiment_masks


def interventional_cpdag(dag: GraphLike, experiments: ExperimentsLike) -> Graph:
    """Compute the essential graph of a DAG under observation and some experiments.

    An experiment orients the edges with exactly one endpoint among its targets, and Meek's rules
    orient others.

    Parameters
    ----------
    dag : GraphLike
        The true DAG.
    experiments : iterable
        The targets of each experiment: a node, a tuple of nodes, or None for no intervention.

    Returns
    -------
    Graph

    References
    ----------
    Hauser and Bühlmann (2012), J. Mach. Learn. Res. 13:2409.

    Examples
    --------
    >>> str(interventional_cpdag("A --> B --> C --> D", ["C"]))
    'A --- B; B --> C; C --> D'
    """
    dag = as_dag(dag)
    targeted = build_experiment_masks(as_family(experiments, dag.nodes), len(dag.nodes))
    return (
        EssentialGraph(dag.build_masks(dag.parents), targeted)
        .to_graph(dag.nodes)
        .inherit_annotations(dag)
    )


def interventionally_equivalent(
    first: GraphLike, second: GraphLike, experiments: ExperimentsLike
) -> bool:
    """Test whether observation and some experiments cannot distinguish two DAGs.

    Parameters
    ----------
    first, second : GraphLike
        The DAGs.
    experiments : iterable
        The targets of each experiment: a node, a tuple of nodes, or None for no intervention.

    Returns
    -------
    bool
    """
    dag = as_dag(first)
    family = [
        [dag.nodes[node] for node in to_indices(targets)]
        for targets in as_family(experiments, dag.nodes)
    ]
    other = as_dag(second)
    same_nodes = set(dag.nodes) == set(other.nodes)
    return same_nodes and interventional_cpdag(dag, family) == interventional_cpdag(other, family)
