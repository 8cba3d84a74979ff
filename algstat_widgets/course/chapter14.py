"""Exercises of chapter 14: Hidden variables."""

from .. import causal
from ..causal import Graph
from ..causal.notation import ARROW, CIRCLE, TAIL
from .feedback import AnswerValidator, Exercise, require
from .graphs import read_graph, require_skeleton
from .validators import expect_numbers

_DAG = Graph.parse("A --> M --> B --> C; B <-- H --> C")
_MAG_MARK_REASONS = {
    TAIL: "{0} is an ancestor of {1}, so their edge has a tail at {0}.",
    ARROW: "{0} is no ancestor of {1}, so their edge has an arrowhead at {0}.",
}
_PAG_MARK_REASONS = {
    TAIL: "On the edge to {1}, an arrowhead at {0} would make a new collider.",
    ARROW: "On the edge to {1}, every equivalent MAG has an arrowhead at {0}.",
    CIRCLE: "On the edge to {1}, the mark at {0} differs between equivalent MAGs.",
}
_CONDITIONAL_PROBABILITIES = [[[0.6, 0.1], [0.2, 0.1]], [[0.1, 0.5], [0.1, 0.3]]]


def _check_latent_projection(answer: object) -> None:
    expected = causal.latent_projection(_DAG, ["M", "H"])
    graph = read_graph(answer, expected.nodes)
    for edge in graph.edges:
        require(edge in expected.edges, f"No path through hidden nodes gives {edge}.")
    require(graph == expected, "An edge is missing. Two nodes may share both --> and <->.")


def _expect_edge_marks(expected: Graph, reasons: dict[str, str]) -> AnswerValidator:
    def validate_answer(answer: object) -> None:
        graph = read_graph(answer, expected.nodes)
        require_skeleton(graph, expected)
        require(len(graph.edges) == len(expected.edges), "Join each pair by one edge only.")
        for node in expected.nodes:
            actual_marks = {edge.target: edge.at_source for edge in graph.get_incident_edges(node)}
            for _, other, mark, _ in expected.get_incident_edges(node):
                require(actual_marks[other] == mark, reasons[mark].format(node, other))

    return validate_answer


def _check_unidentifiable_edge(answer: object) -> None:
    identifiable_edges = {
        "Z <-> Y": "That is one more back door from X to Y, and M still avoids it.",
        "Z --> M": "Z is observed, so the formula can adjust for it.",
    }
    added = read_graph(answer, "ZXMY")
    for edge, reason in identifiable_edges.items():
        require(added != read_graph(edge, "ZXMY"), reason)
    require(added == read_graph("X <-> M", "ZXMY"), "Choose one of the three edges.")


EXERCISES = [
    Exercise(
        _check_latent_projection,
        "A --> B; B --> C; B <-> C",
        "A directed path through hidden nodes becomes -->, and a hidden common cause <->.",
        "M passes on the effect of A, and H confounds B and C.",
    ),
    Exercise(
        _expect_edge_marks(causal.mag(_DAG, ["M", "H"]), _MAG_MARK_REASONS),
        "A --> B; B --> C; A --> C",
        "Try to separate A and C, first by nothing and then by B.",
        "Giving B blocks the chain but opens A → B ↔ C, so A and C are joined. H leaves no trace.",
    ),
    Exercise(
        _expect_edge_marks(causal.pag("A --> C <-- B; C --> D --> E"), _PAG_MARK_REASONS),
        "A o-> C; B o-> C; C --> D; D --> E",
        "Start with circles, place the collider, and then avoid new colliders.",
        "A hidden cause could replace A → C or B → C. Rule 1 directs the rest in turn.",
    ),
    Exercise(
        expect_numbers(
            causal.instrumental_inequality(_CONDITIONAL_PROBABILITIES).value,
            {0.5: "That is the sum for X = 1. Take the larger of the two."},
        ),
        1.1,
        "Fix x. For each y take the larger of the two rows, and add.",
        "For X = 0 the sum is 0.6 + 0.5. It exceeds 1, so Z is not a valid instrument.",
    ),
    Exercise(
        _check_unidentifiable_edge,
        "X <-> M",
        "The front door first needs the effect of X on M.",
        "X → M with X ↔ M is a hedge: nothing tells the action of X from the hidden cause.",
    ),
]
