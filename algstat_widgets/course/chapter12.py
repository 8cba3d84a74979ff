"""Exercises of chapter 12: Learning structure."""

from collections.abc import Set

from .. import causal
from ..causal import Graph
from .feedback import Exercise, require
from .graphs import expect_cpdag_of, read_graph, read_nodes, require_skeleton
from .validators import expect_choice, expect_numbers

_DIAMOND = Graph.parse("A --> B --> D; A --> C --> D")


def _check_minimal_imap(answer: object) -> None:
    dag = read_graph(answer, _DIAMOND.nodes)
    expected = causal.minimal_imap(causal.Oracle(_DIAMOND), "BCAD")
    require_skeleton(dag, expected)
    require(dag == expected, "Every edge must be an arrow that follows the order B, C, A, D.")


def _check_sparsest_order(answer: object) -> None:
    require(not isinstance(answer, Set), "A set has no order. Give text or a list.")
    order = read_nodes(answer)
    require(sorted(order) == list("ABCD"), "Give each of the four nodes once, as in 'DCBA'.")
    edge_count = len(causal.minimal_imap(causal.Oracle(_DIAMOND), order).edges)
    require(order[0] != "A", "Find an order that does not start with A.")
    require(edge_count == 4, f"The DAG of that order has {edge_count} edges, and four are enough.")


EXERCISES = [
    Exercise(
        expect_cpdag_of(Graph.parse("A --> B <-- C --> D; B --> D")),
        "A --> B; C --> B; B --> D; C --> D",
        "Each statement removes an edge. Is B in the set that separates A and C?",
        "A and C are separated without B, so B is a collider. Rule 1 gives B → D, and rule 2 "
        "then gives C → D.",
    ),
    Exercise(
        expect_numbers(
            (1 - 100 ** (-1 / 100)) ** 0.5,
            {1 - 100 ** (-1 / 100): "That is ρ². Take its root."},
            decimals=3,
        ),
        0.212,
        "The edge gains −(n/2) log(1 − ρ²) and costs ½ log n.",
        "Gain and cost are equal where 1 − ρ² = n^(−1/n).",
    ),
    Exercise(
        _check_minimal_imap,
        "B --> C --> A; B --> A; B --> D; C --> D",
        "When C's turn comes, only B is earlier. Are the two independent with nothing given?",
        "B and C come before their common cause, so they must be joined. That costs an edge.",
    ),
    Exercise(
        _check_sparsest_order,
        "BACD",
        "The sparsest orders are the causal orders of the DAGs in the true class.",
        "D must come last, and A must not come after both B and C.",
    ),
    Exercise(
        expect_choice(
            "lingam",
            {
                "pc": "X → Y and Y → X have the same independences, so PC leaves the edge open.",
                "ges": "Equivalent DAGs have the same score, so GES leaves the edge open.",
                "equal_variances": "A change of units would change its answer.",
            },
            {"DirectLiNGAM": "lingam"},
        ),
        "lingam",
        "Which of them uses more than the covariance matrix?",
        "With uniform noise, only the true direction leaves independent residuals.",
    ),
]
