"""An explorer that shows a p-value says what follows from it."""

import networkx as nx
import pytest

import algstat_widgets as aw

DEPENDENT, INDEPENDENT = [[30, 5], [5, 30]], [[20, 21], [19, 20]]


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("Independence", {"data": DEPENDENT}, "The data reject independence"),
        ("Independence", {"data": INDEPENDENT}, "do not reject independence"),
        ("ExactTest", {"data": DEPENDENT}, "The data reject independence"),
        ("ExactTest", {"data": INDEPENDENT}, "do not reject independence"),
        ("ExactTest", {"data": DEPENDENT, "draws": 5}, "too few to decide"),
        ("ModelBuilder", {"data": DEPENDENT}, "The data reject the model [X1][X2]"),
        ("ModelBuilder", {"data": INDEPENDENT}, "do not reject the model [X1][X2]"),
        ("ModelBuilder", {"data": DEPENDENT, "edges": [(0, 1)]}, "it tests nothing"),
        ("NetworkTest", {"model": "erdos-renyi"}, "reject the model: they are too high"),
        ("NetworkTest", {"draws": 1000}, "do not reject the model"),
        ("NetworkTest", {"draws": 5}, "too few to decide"),
        ("NetworkTest", {"data": nx.complete_bipartite_graph(5, 5)}, "they are too low"),
        ("NetworkTest", {"data": nx.star_graph(4)}, "it tests nothing"),
    ],
)
def test_the_caption_states_the_verdict(name, values, expected):
    assert expected in getattr(aw.widgets, name)(**values).picture.caption


def test_the_repr_of_a_saturated_two_way_model_recreates_it():
    explorer = aw.widgets.ModelBuilder(data=DEPENDENT, edges=[(0, 1)])
    assert eval(repr(explorer)).result.fit.df == 0
