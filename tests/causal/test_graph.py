import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from algstat_widgets.causal import Edge, Graph, as_dag, d_separated
from tests.causal.strategies import dags, iter_statements

names = st.sampled_from(["A", "o", "foo", "x-1", "two words", 'q";', "é", "-->"])
marks = st.sampled_from("->o")
edges = st.builds(Edge, names, names, marks, marks).filter(lambda edge: edge.source != edge.target)


def test_text_form():
    text = "A --> B; B <-> C; C o-o D; D o-> E; E --- F; G"
    assert str(Graph.parse(text)) == text
    assert Graph.parse("B <-- A\nC <-o B") == Graph.parse("A->B o-> C")
    assert Graph.parse("A --> B") != Graph.parse("B --> A")


@given(st.lists(edges), st.lists(names))
def test_text_and_networkx_round_trips(edges, nodes):
    graph = Graph(edges, nodes)
    assert Graph.parse(str(graph)) == graph == Graph.from_networkx(graph.to_networkx())


@given(st.lists(edges), st.lists(names))
def test_dot_and_dagitty_round_trips(edges, nodes):
    graph = Graph(edges, nodes)
    assert Graph.from_dot(graph.to_dot()) == graph == Graph.from_dagitty(graph.to_dagitty())


def test_text_as_other_programs_write_it():
    dot = """strict digraph G { rankdir=LR; node [shape=box]  // layout
        a -> {b c} -> d [label="x -> y", weight=-1.5]; /* both */ a -> d [dir=both]
        subgraph cluster { edge [dir=none]; e -> f } "two words" }"""
    expected = 'a-->b-->d; a-->c-->d; a <-> d; e --- f; "two words"'
    assert Graph.from_dot(dot) == Graph.parse(expected)
    dagitty = 'pag {bb="0,0,1,1" X [exposure,pos="0.1,0.2"] Y [outcome] X -> Y Z<->X Y <- W @-> Z}'
    assert Graph.from_dagitty(dagitty) == Graph.parse("X --> Y <-- W o-> Z <-> X")


@given(dags(5))
def test_d_separation_agrees_with_networkx(dag):
    networkx_graph = dag.to_networkx()
    for x, y, z in iter_statements(dag.nodes):
        assert d_separated(dag, x, y, z) == nx.is_d_separator(networkx_graph, x, y, set(z))


def test_a_bidirected_edge_acts_as_a_hidden_cause():
    for x, y, z in iter_statements("ABCD"):
        hidden = d_separated("A --> B <-- H --> C <-- D", x, y, z)
        assert d_separated("A --> B <-> C <-- D", x, y, z) == hidden


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: as_dag("A --> B --> C --> A"), "cycle A --> B --> C --> A"),
        (lambda: as_dag("A --- B"), "A --- B"),
        (lambda: Graph.parse("A --> A"), "length one"),
        (lambda: Graph.parse("A --> ; B"), "character 7.*expected a node"),
        (lambda: Graph.parse("A ==> B"), "expected one of"),
        (lambda: Graph.from_dot("digraph {\n a -> }"), "line 2: expected a name"),
        (lambda: Graph.from_dot("A -> B"), "expected one of"),
        (lambda: d_separated("A --> B", "A", "C"), "Unknown node 'C'"),
        (lambda: d_separated("A --> B", "A", "B", "A"), "disjoint"),
        (lambda: d_separated("A o-> B", "A", "B"), "circle"),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
