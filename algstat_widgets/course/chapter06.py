"""Exercises of chapter 6: Networks."""

import networkx as nx

from .. import networks
from ..core.formatting import format_count
from .answers import read_edges
from .feedback import Exercise, require
from .validators import expect_choice, expect_numbers


def _check_same_degrees_with_triangles(answer: object) -> None:
    graph = nx.Graph(read_edges(answer))
    degrees = sorted(degree for _, degree in graph.degree)
    require(degrees == [2] * 6, f"Your degrees are {degrees}; six nodes should have degree 2.")
    require(any(nx.triangles(graph).values()), "That is a ring again, with no triangle.")


def _check_singleton_fiber(answer: object) -> None:
    graph = nx.Graph(read_edges(answer))
    require(len(graph) == 5, f"That graph has {format_count(len(graph), 'node')}, and not 5.")
    require(5 <= graph.size() <= 8, "Use 5 to 8 edges.")
    for a, b, c, d in networks.swaps(graph):
        raise ValueError(f"The edges {a}–{b} and {c}–{d} can be swapped for {a}–{d} and {c}–{b}.")


def _check_fiber_disconnected_by_swaps(answer: object) -> None:
    graph = nx.DiGraph(read_edges(answer))
    for a, b in graph.edges:
        for c, d in graph.edges:
            can_swap = len({a, b, c, d}) == 4 and not (graph.has_edge(a, d) or graph.has_edge(c, b))
            require(not can_swap, f"The arrows {a}→{b} and {c}→{d} can swap their heads.")
    require(not networks.fit(graph, "p1").is_rigid, "No other graph has these in- and out-degrees.")


EXERCISES = [
    Exercise(
        _check_same_degrees_with_triangles,
        [(1, 2), (2, 3), (3, 1), (4, 5), (5, 6), (6, 4)],
        "Swap two opposite edges of the ring.",
        "Two triangles. Degrees do not decide that number, which is why it can test them.",
    ),
    Exercise(
        expect_numbers(
            1 / 7, {1 / 2: "Graphs with different labels count as different: there are many rings."}
        ),
        "1/7",
        "Count the labelled rings on six nodes, and the ways to split them into two triples.",
        "There are 5!/2 = 60 rings and 10 pairs of triangles, all equally likely: 10/70.",
    ),
    Exercise(
        _check_singleton_fiber,
        [(1, 2), (1, 3), (1, 4), (1, 5), (2, 3)],
        "Add the nodes one at a time, each joined to all earlier ones or to none.",
        "A graph that is built in this way allows no swap, and is a corner of the polytope.",
    ),
    Exercise(
        _check_fiber_disconnected_by_swaps,
        [(1, 2), (2, 3), (3, 1)],
        "Three nodes are enough.",
        "Swapping two arrows of a directed triangle makes a loop, yet its reversal has the same "
        "degrees. So the walk needs a move on three arrows.",
    ),
    Exercise(
        expect_choice(
            "triangles",
            {
                "edges": "The number of edges is the same on the whole fiber.",
                "pearson": "With equal fitted probabilities, X² depends only on the edge count.",
            },
        ),
        "triangles",
        "A statistic that is constant on the fiber cannot tell the data from the other graphs.",
        "The other two are functions of the sufficient statistic.",
    ),
]
