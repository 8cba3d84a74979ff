import contextlib
import random
import re

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from algstat_widgets.data.provenance import AmbiguousInputError
from algstat_widgets.io.graphml import is_graphml, parse_graphml

NODES = '<node id="a"/><node id="b"/><node id="c"/>'
EDGE = '<edge source="a" target="b"/>'
WEIGHT_KEY = '<key id="w" for="edge" attr.name="weight" attr.type="double">{}</key>'
BOOLEAN_KEY = '<key id="k" for="node" attr.name="ill" attr.type="boolean"/>'


def make_document(body, keys="", direction="undirected"):
    return (
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="urn:yed">'
        f'{keys}<graph edgedefault="{direction}">{body}</graph></graphml>'
    )


def make_weighted_edge(source, target, weight):
    return f'<edge source="{source}" target="{target}"><data key="w">{weight}</data></edge>'


def test_defaults_apply_to_their_kind_of_element():
    keys = WEIGHT_KEY.format("<default>2.5</default>")
    keys += '<key id="g" for="node" attr.name="group"><default>staff</default></key>'
    keys += '<key id="y" attr.name="year" attr.type="int"><default> 2019 </default></key>'
    body = f'{NODES}<node id="d"><data key="g">guest</data></node>{EDGE}'
    graph = parse_graphml(make_document(body + make_weighted_edge("b", "c", 1), keys))
    assert graph.nodes["a"] == {"group": "staff", "year": 2019}
    assert graph.nodes["d"]["group"] == "guest"
    assert graph.edges["a", "b"] == {"weight": 2.5, "year": 2019}
    assert graph.edges["b", "c"]["weight"] == 1
    assert str(graph.provenance) == "4 nodes, 2 edges"


@pytest.mark.parametrize(("text", "expected"), [("\n True ", True), (" 0", False), ("", None)])
def test_padded_booleans(text, expected):
    body = f'<node id="a"><data key="k">{text}</data></node>'
    assert parse_graphml(make_document(body, BOOLEAN_KEY)).nodes["a"].get("ill") is expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_namespace_prefix(encoding):
    text = re.sub("<(/?)", r"<\1g:", make_document(NODES + EDGE)).replace("xmlns=", "xmlns:g=")
    assert is_graphml(text.encode(encoding)) and not is_graphml(b"source,graphml\na,b\n")
    assert list(parse_graphml(text.encode(encoding)).edges) == [("a", "b")]


@pytest.mark.parametrize(
    ("attribute", "nodes"), [("", "pabc"), ('yfiles.foldertype="group"', "abc")]
)
def test_nested_graphs_keep_their_edges(attribute, nodes):
    body = f'<node id="p" {attribute}><graph edgedefault="undirected">{NODES}{EDGE}</graph></node>'
    graph = parse_graphml(make_document(body + '<edge source="b" target="c"/>'))
    assert list(graph) == list(nodes) and list(graph.edges) == [("a", "b"), ("b", "c")]
    assert graph.nodes["a"]["parent"] == "p"
    assert "flattened 1 nested graph" in graph.provenance.notes


def test_edges_override_the_default_direction():
    body = NODES + '<edge source="a" target="b" directed=" true"/>'
    assert parse_graphml(make_document(body)).is_directed()
    with pytest.raises(AmbiguousInputError) as error:
        parse_graphml(text := make_document(body + '<edge source="b" target="c"/>'))
    graphs = [parse_graphml(text, **choice.options) for choice in error.value.interpretations]
    assert set(graphs[0].edges) == {("a", "b"), ("b", "c"), ("c", "b")}
    assert not graphs[1].is_directed() and graphs[1].number_of_edges() == 2


@pytest.mark.parametrize(("weight", "expected"), [(1, [1]), (4, [1, 4])])
def test_opposite_arcs_merge_only_with_equal_weights(weight, expected):
    body = NODES + make_weighted_edge("a", "b", 1) + make_weighted_edge("b", "a", weight)
    graph = parse_graphml(make_document(body, WEIGHT_KEY.format(""), "directed"), directed=False)
    assert [weight for *_, weight in graph.edges(data="weight")] == expected


@pytest.mark.parametrize(("second", "expected"), [("Bo", ["Ann", "Bo"]), ("Ann", ["n0", "n1"])])
@pytest.mark.parametrize(
    "label", ["<y:ShapeNode><y:NodeLabel>{}</y:NodeLabel></y:ShapeNode>", "{}"]
)
def test_unique_labels_replace_generated_ids(label, second, expected):
    body = "".join(
        f'<node id="n{index}"><data key="label">{label.format(name)}</data></node>'
        for index, name in enumerate(["Ann", second])
    )
    graph = parse_graphml(make_document(body, '<key id="label" for="node"/>'))
    assert list(graph) == expected and graph.nodes[expected[0]]["label"] == "Ann"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (make_document(NODES + '<hyperedge><endpoint node="a"/></hyperedge>'), "hyperedge"),
        (make_document('<node id="a"><locator/></node>'), "locator"),
        (make_document(NODES + NODES), "unique id, got 'a'"),
        (make_document(EDGE), "undeclared node 'a'"),
        (make_document(NODES + '<egde source="a" target="b"/>'), "egde"),
        (make_document(f'{NODES}<node id="d">{EDGE}</node>'), "<edge> inside <node>"),
        (make_document(NODES + EDGE, direction=""), "no declared direction"),
        (make_document(NODES + make_weighted_edge("a", "b", 1)), "no key 'w'"),
        (make_document('<node id="a"><data key="k">2</data></node>', BOOLEAN_KEY), "got '2'"),
        (make_document("</graph><graph>"), "one top-level <graph>, got 2"),
        (make_document(NODES)[:-3], "well-formed XML: .* line 1"),
    ],
)
def test_invalid_documents(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_graphml(text)


LABELS = st.text("ab7 <&'é", min_size=1, max_size=3)


@settings(derandomize=True, deadline=None)
@given(
    st.sampled_from([nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]),
    st.lists(st.tuples(LABELS, LABELS, st.floats(allow_nan=False))),
    st.dictionaries(LABELS, LABELS | st.booleans() | st.integers()),
)
def test_round_trip(graph_type, edges, groups):
    expected = graph_type()
    expected.add_weighted_edges_from(edges)
    expected.add_nodes_from((node, {"group": group}) for node, group in groups.items())
    graph = parse_graphml("\n".join(nx.generate_graphml(expected)))
    assert graph.is_directed() == expected.is_directed()
    assert list(graph.nodes(data=True)) == list(expected.nodes(data=True))
    assert sorted(graph.edges(data="weight")) == sorted(expected.edges(data="weight"))


def test_mutated_documents_keep_every_edge_or_raise_value_error():
    inner = f'<node id="p" yfiles.foldertype="group"><graph>{NODES}{EDGE}</graph></node>'
    text = make_document(inner + make_weighted_edge("b", "c", 1), WEIGHT_KEY.format(""))
    tokens, rng, read_count = re.findall(r"<[^<>]*>|[^<>]+", text), random.Random(0), 0
    for _ in range(3000):
        mutated = tokens.copy()
        index = rng.randrange(len(tokens))
        mutated[index : index + rng.randrange(2)] = rng.choices(tokens, k=rng.randrange(2))
        document = re.sub(r' \S+="[^"]*"', lambda m: m[0] * (rng.random() > 0.03), "".join(mutated))
        with contextlib.suppress(ValueError):
            assert parse_graphml(document, False).number_of_edges() == document.count("<edge")
            read_count += 1
    assert read_count > 300
