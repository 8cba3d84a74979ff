"""Exercises of chapter 10: Markov equivalence."""

from .. import causal
from ..causal import Graph
from ..core.formatting import format_count, format_list
from .feedback import Exercise, require
from .graphs import expect_cpdag_of, read_graph, read_nodes, require_skeleton
from .validators import expect_numbers

_KITE = Graph.parse("A <-- E --> D; A --> B <-- D; B --> C")
_FORK = Graph.parse("A --> B --> C --> D <-- E")


def _check_separator_without_b(answer: object) -> None:
    given = read_nodes(answer)
    require("B" not in given, "B does separate them, but find a set without it.")
    for path in causal.paths(_KITE, "E", "C", given).open:
        raise ValueError(f"The path {path} is still open.")


def _check_equivalent_dag(answer: object) -> None:
    dag = causal.as_dag(read_graph(answer, _FORK.nodes))
    require(dag != _FORK, "That is the same DAG. Turn an edge.")
    require_skeleton(dag, _FORK)
    for x, middle, y in causal.colliders(dag):
        require(middle == "D", f"{x} → {middle} ← {y} is a new unshielded collider.")
    require(causal.equivalent(dag, _FORK), "The collider C → D ← E must stay.")


def _check_singleton_class(answer: object) -> None:
    dag = causal.as_dag(read_graph(answer, "ABCD"))
    require(len(dag.edges) == 4, f"That has {format_count(len(dag.edges), 'edge')}, not four.")
    undirected_edges = [edge for edge in causal.cpdag(dag).edges if not edge.is_directed]
    require(
        not undirected_edges,
        f"Its class has {causal.class_size(dag)} members: see {format_list(undirected_edges)}.",
    )


EXERCISES = [
    Exercise(
        _check_separator_without_b,
        ["A", "D"],
        "Two paths lead from E to C, and neither has a collider.",
        "Each of the two paths needs a given node of its own.",
    ),
    Exercise(
        _check_equivalent_dag,
        "A <-- B --> C --> D <-- E",
        "Keep the skeleton and the collider at D, and make no other.",
        "The chain A – B – C may start from any of its three nodes.",
    ),
    Exercise(
        expect_cpdag_of(Graph.parse("A --> B --> D --> E; A --> C --> D; B --> E")),
        "A --- B --> D --> E; A --- C --> D; B --> E",
        "Mark the unshielded colliders first, and then apply rules 1 and 2.",
        "B → D ← C is a collider, rule 1 gives D → E, and rule 2 then gives B → E.",
    ),
    Exercise(
        expect_numbers(
            10, {18: "That counts all acyclic ways. Leave out those with a collider A, D."}
        ),
        10,
        "Count the members that start from each node. A member has just one node with no parent.",
        "Starting from A or from D leaves two choices each, and from B or from C three each.",
    ),
    Exercise(
        _check_singleton_class,
        "A --> C <-- B; A --> D <-- B",
        "No edge may be covered. Try two nodes with no parents.",
        "No edge is covered, so none can be turned without leaving the class.",
    ),
]
