"""Exercises of chapter 13: Interventions and effects."""

from .. import causal
from ..causal import Graph
from ..core.formatting import format_count
from .feedback import Exercise, require
from .graphs import read_graph, read_nodes, require_skeleton
from .validators import expect_numbers

_FORK = Graph.parse("A <-- B --> C --> D; C --> E")
_PATH = Graph.parse("A --- B --- C --- D --- E --- F --- G")
_CONFOUNDED = Graph.parse("X <-- A --> M <-- B --> Y; M --> X --> Y")


def _check_backdoor_set(answer: object) -> None:
    given = _CONFOUNDED.resolve_nodes(read_nodes(answer))
    require(not {"X", "Y"} & {*given}, "Leave out the cause and the effect.")
    backdoor_graph = Graph(edge for edge in _CONFOUNDED.edges if edge.source != "X")
    for path in causal.paths(backdoor_graph, "X", "Y", given).open:
        raise ValueError(f"The path {path} is open.")
    require("B" not in given, "That would work, but B was not measured.")


def _check_interventional_cpdag(answer: object) -> None:
    graph, expected = read_graph(answer, _FORK.nodes), causal.interventional_cpdag(_FORK, ["C"])
    require_skeleton(graph, expected)
    for edge in expected.edges:
        reason = "is at the target, so its direction shows" if edge.is_directed else "stays open"
        require(edge in graph.edges, f"The edge between {edge.source} and {edge.target} {reason}.")
    require(graph == expected, "Join each pair by one edge only.")


def _check_minimum_vertex_cover(answer: object) -> None:
    targets = _PATH.resolve_nodes(read_nodes(answer))
    for edge in _PATH.edges:
        require({*edge[:2]} & {*targets}, f"The edge {edge} can stay open.")
    min_target_count = len(causal.identifying_targets(_PATH))
    require(
        len(targets) == min_target_count,
        f"That works, but so can {format_count(min_target_count, 'target')}.",
    )


EXERCISES = [
    Exercise(
        expect_numbers(0.45, {0.66: "That is seeing: it weighs Z by P(z | X = 1), not by P(z)."}),
        0.45,
        "Setting X leaves the distribution of Z as it was.",
        "The adjustment formula gives ½ × 0.1 + ½ × 0.8.",
    ),
    Exercise(
        _check_backdoor_set,
        "AM",
        "One path needs M to block it. What does conditioning on M do to the other?",
        "M blocks X ← M ← B → Y, but it opens X ← A → M ← B → Y, which A blocks again.",
    ),
    Exercise(
        expect_numbers(0, {0.4: "That holds if X causes Y. The class has another DAG."}),
        0,
        "List the possible parents of X, and the effect that goes with each.",
        "If Y is a parent of X, the effect is 0. So an open edge to Y always makes the bound 0.",
    ),
    Exercise(
        _check_interventional_cpdag,
        "A --- B --> C --> D; C --> E",
        "First direct the edges at C. Then see whether Meek's rules apply.",
        "Both A → B → C and A ← B → C remain, since neither has a collider.",
    ),
    Exercise(
        _check_minimum_vertex_cover,
        "BDF",
        "If neither end of an edge is a target, either end could be the root.",
        "Every edge needs a target. Choosing in turn does better: D, and then B or F.",
    ),
    Exercise(
        expect_numbers(
            0.8, {1: "That is the direct effect. The change in Y also goes round the loop."}
        ),
        0.8,
        "Put the equation of Z into that of Y, and solve for Y.",
        "Y = X − ¼Y + noise, so the feedback divides the direct effect by 1¼.",
    ),
]
