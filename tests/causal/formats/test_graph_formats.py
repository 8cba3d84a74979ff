"""The graph readers return what the input declares, or raise a ValueError that names the cause."""

import copy
import itertools
import pickle
import random
import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from algstat_widgets.causal import Edge, Graph, Roles, as_graph, backdoor_sets
from algstat_widgets.core.errors import TooLarge

AWKWARD_NAMES = [
    *("A", "o", "e", "node", "Edge", "graph", "subgraph", "strict", "dag", "latent", "1", "-6"),
    *("1.5", "IL-6", "two words", 'q";', "é", "e\u0301", "आयु", "-->", "→", "a\\", "\\n", "a\nb"),
    *("", " ", "{", "[latent]", "a:b", "//", "#", "/*", "<b>", "a,b", "%20", "X E"),
]
names = st.sampled_from(AWKWARD_NAMES) | st.text(max_size=4)


@st.composite
def annotated_graphs(draw):
    nodes = draw(st.lists(names, min_size=2, max_size=6, unique=True))
    kind = draw(st.sampled_from([None, "dag", "pdag", "mag", "pag"]))
    marks = st.sampled_from("->o" if kind in (None, "pag") else "->")
    pairs = draw(st.lists(st.sampled_from(list(itertools.permutations(nodes, 2))), max_size=6))
    graph = Graph([Edge(*pair, draw(marks), draw(marks)) for pair in pairs], nodes)
    coordinates = st.floats(-1e20, 1e20)
    return graph.annotate(
        kind=kind,
        positions=draw(st.dictionaries(st.sampled_from(nodes), st.tuples(*[coordinates] * 2))),
        **{role: draw(st.lists(st.sampled_from(nodes), max_size=2)) for role in Roles._fields},
    )


def get_contents(graph):
    return graph.nodes, graph.edges, graph.kind, graph.roles, dict(graph.positions)


@settings(derandomize=True)
@given(annotated_graphs())
def test_round_trips_keep_kind_roles_and_positions(graph):
    copies = [
        Graph.parse(graph.to_dot()),
        Graph.from_dot(graph.to_dot()),
        Graph.from_networkx(graph.to_networkx()),
        pickle.loads(pickle.dumps(graph)),
        copy.deepcopy(graph),
        graph.subgraph(graph.nodes),
        *(
            read(graph.to_dagitty()).annotate(**{} if graph.kind else {"kind": None})
            for read in (Graph.parse, Graph.from_dagitty)
        ),
    ]
    for duplicate in copies:
        assert get_contents(duplicate) == get_contents(graph)
        assert duplicate == graph and hash(duplicate) == hash(graph)
    parsed = Graph.parse(str(graph), graph.kind)
    assert parsed == graph
    assert list(map(set, parsed.roles)) == list(map(set, graph.roles))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A → B ← C ↔ D", "A --> B <-- C <-> D"),
        ("A→B←C", "A --> B <-- C"),
        ("A —> B <– C — D o→ E", "A --> B <-- C --- D o-> E"),
        ("A -- B @-> C <-@ D --@ E", "A --- B o-> C <-o D --o E"),
        ("\ufeffA->B\r\nB->C,\rC->D", "A --> B --> C --> D"),
        ("age --> IL-6 --> CD4+", 'age --> "IL-6" --> "CD4+"'),
        ("log(x) --> X[1] --> p44/42 --> X'", '"log(x)" --> "X[1]" --> "p44/42" --> "X\'"'),
        ("graph --> dag; node", '"graph" --> "dag"; "node"'),
        ("X <-- U [Unobserved] --> Y", "U --> X; U --> Y; U [latent]"),
        ("digraph{Z->X;Z->Y;X->Y;}", "Z --> X --> Y; Z --> Y"),
        ('/* c */ STRICT DiGraph "a b" // c\n{\n# 1 "x"\na -> b # c\n}', "a --> b"),
        ("digraph { a -> b [style=invis]; b -> c [style=dashed] }", "b --> c; a"),
        ('digraph { edge [style="bold,invis"] a -> b; b -> c [style=solid] }', "b --> c; a"),
        ("digraph { spacer [style=invis]; spacer -> a [style=invis] }", "a"),
        (
            "digraph { a -> b [dir=back] b -> c [dir=both] c -> d [dir=none] }",
            "a <-- b <-> c --- d",
        ),
        ("graph { a -- b; b -- c [dir=forward]; c -- d [dir=back] }", "a --- b --> c <-- d"),
        ("digraph { a -> b [dir=both arrowtail=odot arrowhead=vee] }", "a o-> b"),
        ("digraph { a -> b [arrowhead=none]; b -> c [arrowtail=odot] }", "a --- b --> c"),
        ("digraph { a -> b; { edge [dir=none] c -> d } e -> f }", "a --> b; c --- d; e --> f"),
        ("digraph { subgraph s { edge [dir=none] a } subgraph s { b -> c } }", "a; b --- c"),
        ("digraph { subgraph s { a } subgraph s { b } -> c }", "a --> c <-- b"),
        ("digraph { a, b -> c }", "a --> c <-- b"),
        ("digraph { a -> { b -> { c } } }", "a --> b --> c <-- a"),
        ("strict digraph { a -> b; a -> b [dir=both] }", "a <-> b"),
        ("digraph { a -> b; a -> b [dir=both] }", "a <-> b; a --> b"),
        ("digraph { a -> b [key=0]; a -> b [key=0, dir=both] }", "a <-> b"),
        ('digraph { a:p:n -> "b":"q" }', "a --> b"),
        ('digraph { a [label=<<b>x; y</b>>]; <a> -> "b" + "c\\\nd" }', "a --> bcd"),
        ('digraph { "node" -> "a//b" [weight=1e-3] }', 'node --> "a//b"'),
        ("digraph { a; node [latent=true]; u -> a; v [latent=no] }", "u --> a; u [latent]; v"),
        ('digraph { U [observed="no"]; U -> X }', "U --> X; U [latent]"),
        ("x\ny\nm\n\nm x y", "x <-- m --> y"),
        ("x E\ny O\n\n0 1\n0 0", "x --> y"),
        ("dag { {a b} -> c <-> d -- e }", "a --> c; b --> c <-> d --- e"),
        ("dag { edge -> Node -> mag; u [u] s [s] }", "edge-->Node-->mag; u [latent]; s [selected]"),
        ('dag { age -> "IL-6" [pos="1,2" beta=-.3] }', 'age --> "IL-6"'),
        (
            "X E @0,1\nY O\nlow%20age 1\nU U\n\nX Y @1,1 low%20age\nlow%20age X\nU Y",
            'X --> Y <-- U; X <-> "low age"; U [latent]',
        ),
    ],
)
def test_text_is_read_as_declared(text, expected):
    assert as_graph(text) == Graph.parse(expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("dag { age -> IL-6; IL-6 -> CRP }", "hyphen in 'IL-6'"),
        ("digraph { a-b }", "hyphen in 'a-b'"),
        ("A --> C; B --> C; A-B", "'A-B' could be a name or an edge"),
        ("A --> B-C; B; C", "'B-C' could be a name or an edge"),
        ("A --> B, C", "comma"),
        ("A, B --> C", "comma"),
        ("A⇒B", "neither a name nor an edge"),
        ("A–B", "not '–'"),
        ("Y~X", "neither a name nor an edge"),
        ("A+B --> C", "neither a name nor an edge"),
        ("A --> {B}", "neither a name nor an edge"),
        ("blood pressure --> stroke", "quotes"),
        ("U [hidden]", "Unknown role 'hidden'"),
        ("dag { U [latnet] }", "Did you mean 'latent'"),
        ("dag { U [latent=maybe] }", "true or false"),
        ("dag { U -> X [latent] }", "not of an edge"),
        ("dag { {U V} [latent] }", "not of a subgraph"),
        ("dag { latent=U }", "not of a graph"),
        ("dag { A -> B, C -> D }", "not ','"),
        ("dag { age:sex -> Y }", "not ':'"),
        ("dag { a→b }", "neither a name nor an edge"),
        ("dag { a @-> b }", "only a pag"),
        ("dag { a -> a }", "length one"),
        ('dag { a [pos="1"] }', "two finite numbers"),
        ("dag { a <- b [dir=both] }", "contradicts"),
        ("dag { kind=mag }", "contradicts"),
        ("dag { a } dag { b }", "exactly one graph"),
        ("dag { a -> b", "expected }"),
        ('digraph {\n"a -> b }', "line 2: the quoted string"),
        ("digraph { a /* b }", "comment"),
        ("digraph { a -> edge }", "keyword"),
        ("digraph { a -> b [dir=reverse] }", "dir 'reverse'"),
        ("digraph { a -> b [arrowhead=inv] }", "not an edge mark"),
        ("digraph { u [style=invis]; u -> a }", "invisible node"),
        ("digraph { 0 [label=1] 1 [label=2] 0 -> 1 }", "ambiguous"),
        ("digraph " + "{" * 99, "nested"),
        ("X E\nY O\n\n0 1 0\n0 0 0", "2 × 2 matrix"),
        ("X E\nY O\n\nX Z", "line 4: 'Z' is not in the list"),
    ],
)
def test_text_is_rejected_with_its_cause(text, cause):
    with pytest.raises(ValueError, match=re.escape(cause)):
        Graph.parse(text)


def test_dagitty_declarations_are_kept():
    graph = Graph.from_dagitty('mag { X [e, pos="-1,2.5"] Y [outcome] Z [a] X -> Y }')
    assert graph.kind == "mag" and graph.positions == {"X": (-1, 2.5)}
    assert graph.roles == Roles(exposure=("X",), outcome=("Y",), adjusted=("Z",))
    assert eval(repr(graph)).kind == "mag"
    assert Graph.from_dagitty("a -> b c -> b") == Graph.parse("a --> b <-- c")


def test_equality_uses_the_declarations_that_change_the_model():
    plain = Graph.parse("U --> X")
    assert plain != plain.annotate(latent="U") != plain.annotate(selected="U")
    assert plain.annotate(kind="dag") != plain.annotate(kind="mag")
    assert plain == plain.annotate(kind="mag", exposure="U", positions={"U": (0, 0)})


def test_functions_detect_the_format():
    assert backdoor_sets("digraph{Z->X;Z->Y;X->Y;}", "X", "Y").minimal == (("Z",),)


def test_edge_count_of_block_products_is_limited():
    left, right = (" ".join(f"{prefix}{index}" for index in range(1001)) for prefix in "ab")
    with pytest.raises(TooLarge, match="1,000,000 edges"):
        Graph.parse(f"dag {{ {{{left}}} -> {{{right}}} }}")


SAMPLE_TEXTS = {
    "arrows": 'a --> b <-> "c" ; d o-> e \n u [latent] ; f → g',
    "dot": 'digraph { a -> { b "c" } [ dir = both ] ; subgraph { d -> e } f }',
    "dagitty": 'pag { u [ latent ] a <-> b @-> "c" { d e } -> f }',
    "legacy": "a E @0,1 \n b O \n c 1 \n\n a b c \n c b",
}
SAMPLE_TOKENS = {dialect: text.split(" ") for dialect, text in SAMPLE_TEXTS.items()}


@pytest.mark.parametrize("dialect", SAMPLE_TOKENS)
def test_no_inserted_token_is_skipped(dialect):
    tokens = SAMPLE_TOKENS[dialect]
    Graph.parse(" ".join(tokens))
    for index, extra in itertools.product(range(len(tokens) + 1), ["fresh", *"~?!&|⇒$\\^"]):
        try:
            graph = Graph.parse(" ".join([*tokens[:index], extra, *tokens[index:]]))
        except ValueError:
            continue
        is_block_name = tokens[index - 1] in ("digraph", "pag", "subgraph")
        assert extra == "fresh" and (is_block_name or "fresh" in graph.nodes)


@pytest.mark.parametrize("dialect", SAMPLE_TOKENS)
def test_fuzzed_text_is_rejected_or_round_trips(dialect):
    generator, accepted_count = random.Random(0), 0
    vocabulary = [*itertools.chain(*SAMPLE_TOKENS.values()), *AWKWARD_NAMES, *'<>"\\\0%@=+-,:']
    vocabulary += ["pos", "style=invis", "key=1", "kind=mag", "%ff", "\ud800", "nan"]
    for _ in range(2000):
        tokens = list(SAMPLE_TOKENS[dialect])
        for _ in range(generator.randint(1, 3)):
            index = generator.randrange(len(tokens))
            tokens[index : index + generator.randint(0, 2)] = generator.choices(
                vocabulary, k=generator.randint(0, 2)
            )
        text = generator.choice([" ", " ", ""]).join(tokens)
        try:
            graph = generator.choice([Graph.parse, Graph.from_dagitty])(text)
        except ValueError:
            continue
        accepted_count += 1
        assert Graph.parse(str(graph)) == graph == Graph.parse(graph.to_dot())
    assert accepted_count > 20


@pytest.mark.parametrize(
    "edges",
    [
        np.array([[0, 1], [1, 0]]),
        np.array([[0, 0.5], [0.3, 0]]),
        [[0, 1], [0, 0]],
        np.eye(4, k=1),
        pd.DataFrame([[0, 1], [0, 0]], ["X1", "Y2"], ["X1", "Y2"]),
        nx.DiGraph([("X1", "Y2")]),
        {"X1": ["Y2"]},
        ["X1", "Y2"],
        [{"X", "Y"}],
        [("X", "Y", 0.5)],
        [("X", None)],
        [("X", pd.NA)],
        np.ma.array([[1, 2], [2, 3], [3, 4]], mask=[[0, 0], [0, 1], [0, 0]]),
    ],
)
def test_objects_that_are_not_edge_lists_are_rejected(edges):
    with pytest.raises(ValueError, match=r"matrix|missing end"):
        Graph(edges)


def test_edge_lists_are_read():
    for edges in [[0, 1], [2, 0]], np.array([[0, 1], [2, 0]]), {(0, 1): 0.5, (2, 0): 1}:
        assert Graph(edges) == Graph([(0, 1), (2, 0)])


def test_networkx_attributes_are_read():
    source = nx.DiGraph([("a", "b", {"dir": '"both"'}), ("b", "c", {"style": "invis"})])
    source.add_node("c", latent=np.True_, exposure=0.7, pos=np.array([1, 2]))
    graph = as_graph(source)
    assert str(graph) == "a <-> b; c [latent]" and graph.positions == {"c": (1, 2)}
    with pytest.raises(ValueError, match="order of the ends"):
        as_graph(Graph.parse("a o-> b").to_networkx().to_undirected())


def test_export_does_not_merge_nodes():
    with pytest.raises(ValueError, match="2 nodes would be written as '1'"):
        Graph([(1, 2), ("1", 3)]).to_dot()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("X <--> Y; X ---> Z <--- W", "X <-> Y; X --> Z; W --> Z"),
        ("# a model\n\nX -> Y  # not Y -> X\nY -> Z // direct", "X --> Y; Y --> Z"),
        ('“lung cancer” -> "a # b"', '"lung cancer" --> "a # b"'),
        ("X <- U [latent] -> Y", "U --> X; U --> Y; U [latent]"),
    ],
)
def test_typed_variants_of_arrow_notation(text, expected):
    assert Graph.parse(text) == Graph.parse(expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("X -> Y; Z -> X, Z -> Y.", "period"), ("U -> X [latent]; U -> Y", "either node")],
)
def test_ambiguous_arrow_notation_is_rejected(text, cause):
    with pytest.raises(ValueError, match=cause):
        Graph.parse(text)


@pytest.mark.parametrize("name", ["Y.", "“Y”", "# Y"])
def test_names_that_resemble_syntax_round_trip(name):
    graph = as_graph([("Y", name)])
    assert Graph.parse(str(graph)) == graph


@pytest.mark.parametrize("first_line", ['bb="-3,-0.5,2,1.2"', 'X [pos="-2.2,1.5"]'])
def test_dagitty_statements_without_a_header_are_detected(first_line):
    graph = Graph.parse(f"{first_line}\nU [latent]\nU -> {{X Y}}")
    assert graph == Graph.parse("U --> X; U --> Y; U [latent]")
