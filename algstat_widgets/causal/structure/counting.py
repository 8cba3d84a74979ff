"""The numbers of DAGs and of Markov equivalence classes on labelled nodes."""

import itertools
import math
from dataclasses import dataclass
from functools import cache
from typing import override

import numpy as np

from ...core.errors import TooLarge
from ...core.formatting import format_fixed
from ...core.report import Report, Summary
from ...core.validation import as_integer

MAX_ENUMERATED_NODES = 7  # the end of networkx's atlas of graphs
MAX_RECURRENCE_NODES = 100


def count_dags(nodes: int) -> int:
    """Count the labelled DAGs, by inclusion-exclusion over the sinks.

    Parameters
    ----------
    nodes : int
        The number of nodes, at most 100.

    Returns
    -------
    int
        The number of DAGs.

    References
    ----------
    Robinson (1973), Counting labeled acyclic digraphs.

    Examples
    --------
    >>> [count_dags(nodes) for nodes in range(1, 6)]
    [1, 3, 25, 543, 29281]
    """
    return _count_by_sinks(as_integer(nodes, "nodes", 0, MAX_RECURRENCE_NODES), False)


def count_singletons(nodes: int) -> int:
    """Count the Markov equivalence classes of size one.

    These are the DAGs with no covered edge x --> y, at which the parents of y are x and the parents
    of x.

    Parameters
    ----------
    nodes : int
        The number of nodes, at most 100.

    Returns
    -------
    int
        The number of classes.

    References
    ----------
    Steinsky (2003), Discrete Math. 270:267.
    """
    return _count_by_sinks(as_integer(nodes, "nodes", 0, MAX_RECURRENCE_NODES), True)


@cache
def _count_by_sinks(node_count: int, singletons_only: bool) -> int:
    terms = (
        (-1) ** (node_count - non_sink_count + 1)
        * math.comb(node_count, non_sink_count)
        * (2**non_sink_count - non_sink_count * singletons_only) ** (node_count - non_sink_count)
        * _count_by_sinks(non_sink_count, singletons_only)
        for non_sink_count in range(node_count)
    )
    return sum(terms) if node_count else 1


def count_classes(nodes: int) -> int:
    """Count the Markov equivalence classes, by enumerating the collider sets of each skeleton.

    Parameters
    ----------
    nodes : int
        The number of nodes.

    Returns
    -------
    int
        The number of classes.

    Raises
    ------
    TooLarge
        For more than 7 nodes.
    """
    if as_integer(nodes, "nodes", 1) > MAX_ENUMERATED_NODES:
        raise TooLarge(
            f"Classes are counted by enumeration, on at most {MAX_ENUMERATED_NODES} nodes. "
            "count_dags and count_singletons have formulas, and go further."
        )
    return _count_classes(int(nodes))


@cache
def _count_classes(node_count: int) -> int:
    import networkx as nx

    permutations = np.array(list(itertools.permutations(range(node_count)))).T
    precedes = permutations[:, None] < permutations
    total = 0
    for skeleton in nx.graph_atlas_g():
        if len(skeleton) != node_count:
            continue
        pattern = np.zeros(permutations.shape[1], np.int64)  # a bit for each triple: at most 30
        for middle in skeleton:
            for x, y in itertools.combinations(skeleton[middle], 2):
                if not skeleton.has_edge(x, y):
                    pattern = 2 * pattern + (precedes[x, middle] & precedes[y, middle])
        adjacency = nx.to_numpy_array(skeleton, dtype=bool)
        is_automorphism = np.ones(permutations.shape[1], bool)
        for x, y in skeleton.edges:
            is_automorphism &= adjacency[permutations[x], permutations[y]]
        total += len(np.unique(pattern)) * math.factorial(node_count) // int(is_automorphism.sum())
    return total


@dataclass(frozen=True, repr=False, eq=False)
class Census(Report):
    """Counts of DAGs and equivalence classes on 1, 2, … nodes.

    Attributes
    ----------
    dags : tuple[int, ...]
        The numbers of labelled DAGs.
    classes : tuple[int, ...]
        The numbers of Markov equivalence classes.
    singletons : tuple[int, ...]
        The numbers of classes of size one.
    """

    dags: tuple[int, ...]
    classes: tuple[int, ...]
    singletons: tuple[int, ...]

    @override
    def summary(self) -> Summary:
        counts = zip(self.dags, self.classes, self.singletons, strict=True)
        rows = [
            (
                str(p),
                f"{dags:,}",
                f"{class_count:,}",
                format_fixed(class_count / dags, 5),
                format_fixed(singleton_count / class_count, 5),
            )
            for p, (dags, class_count, singleton_count) in enumerate(counts, 1)
        ]
        header = ["nodes", "DAGs", "classes", "classes per DAG", "share of classes of size 1"]
        return Summary("DAGs and their equivalence classes (exact)", rows, header)


def census(nodes: int = 6) -> Census:
    """Tabulate the numbers of DAGs, of equivalence classes and of classes of size one.

    Parameters
    ----------
    nodes : int
        The largest number of nodes, at most 7.

    Returns
    -------
    Census
        The counts for each number of nodes from 1.
    """
    count_classes(nodes)
    sizes = range(1, int(nodes) + 1)
    counters = count_dags, count_classes, count_singletons
    return Census(*(tuple(map(count, sizes)) for count in counters))
