import itertools
import random
from collections import Counter, defaultdict
from unittest import mock

import numpy as np
import pytest

from algstat_widgets.causal import (
    Edge,
    Graph,
    Knowledge,
    LinearModel,
    Oracle,
    as_mag,
    d_connected,
    fci,
    fci_plus,
    latent_projection,
    m_separated,
    mag,
    pag,
    pc,
    random_dag,
    rfci,
)
from algstat_widgets.causal.hidden import possible_d_sep
from algstat_widgets.core.errors import TooLarge
from algstat_widgets.datasets import sachs

D_SEP_GRAPH = Graph.parse("X <-> U <-- Z --> V <-> Y; U --> Y; V --> X")


def list_connections(graph, nodes, always=()):
    """Every m-connection among the nodes."""
    return frozenset(
        (x, y, given)
        for size in range(len(nodes) - 1)
        for given in itertools.combinations(nodes, size)
        for x in set(nodes) - set(given)
        for y in d_connected(graph, x, [*given, *always]) & set(nodes)
    )


def find_unshielded_colliders(edges):
    joined = {frozenset(edge[:2]) for edge in edges}
    arrowheads = [(e[k], e[1 - k]) for e in edges for k in (0, 1) if e[2 + k] == ">"]
    return {
        (x, m, y)
        for m, x in arrowheads
        for n, y in arrowheads
        if m == n and x < y and {x, y} not in joined
    }


def iterate_mags(pairs, nodes, ends=None, is_candidate=bool):
    for marks in itertools.product(*ends or [("->", ">-", ">>", "--")] * len(pairs)):
        edges = [(*pair, *mark_pair) for pair, mark_pair in zip(pairs, marks, strict=True)]
        try:
            if is_candidate(edges):
                yield as_mag(Graph(edges, nodes))
        except ValueError:
            continue


def compute_shared_marks(members):
    def get_shared_mark(node, other):
        marks = {
            e.at_source
            for member in members
            for e in member.get_incident_edges(node)
            if e.target == other
        }
        return marks.pop() if len(marks) == 1 else "o"

    edges = [(x, y, get_shared_mark(x, y), get_shared_mark(y, x)) for x, y, *_ in members[0].edges]
    return Graph(edges, members[0].nodes)


@pytest.mark.parametrize(
    "skeleton",
    ["AB BC CD", "AB AC AD", "AB BC CD DA", "AB BC CA CD", "AB BC CD DA AC", "AB BC CD DE EA"],
)
def test_searches_find_the_marks_that_all_equivalent_mags_share(skeleton):
    pairs, classes = skeleton.split(), defaultdict(list)
    nodes = sorted(set("".join(pairs)))
    for member in iterate_mags(pairs, nodes):
        classes[list_connections(member, nodes)].append(member)
    assert len(classes) > 3
    for members in classes.values():
        expected, oracle = compute_shared_marks(members), Oracle(members[-1])
        assert fci(oracle).graph == fci_plus(oracle).graph == expected
        assert {pag(member) for member in members} == {expected}


# Only A --> B --> C shows that A o-> C has a tail.
RULE_EIGHT = Graph.parse("A --> B --> U --> V --> C; B --> C <-- A; C <-- D --> A <-- E --> C")
RULE_TEN = Graph.parse("A --> B --> C --> D --> E; A --> C --> E; A --> D; B --> E")


@pytest.mark.parametrize(
    "truth", [D_SEP_GRAPH, RULE_EIGHT, RULE_TEN], ids=["distant set", "rule 8", "rule 10"]
)
def test_rare_cases_against_enumeration(truth):
    nodes, pairs = truth.nodes, [edge[:2] for edge in truth.edges]
    expected, arrowheads = list_connections(truth, nodes), find_unshielded_colliders(truth.edges)
    into = {(end, middle) for x, middle, y in arrowheads for end in (x, y)}
    ends = [
        ["->"] * ((y, x) not in into) + [">-"] * ((x, y) not in into) + [">>"] for x, y in pairs
    ]
    members = iterate_mags(
        pairs, nodes, ends, lambda edges: find_unshielded_colliders(edges) == arrowheads
    )
    shared = compute_shared_marks(
        [member for member in members if list_connections(member, nodes) == expected]
    )
    assert fci(Oracle(truth)).graph == fci_plus(Oracle(truth)).graph == shared


@pytest.mark.parametrize("seed", range(12))
def test_projections_keep_every_separation(seed):
    dag = random_dag(8, 3, rng=seed)
    observed, hidden, last = dag.nodes[:5], dag.nodes[5:], dag.nodes[7:]
    admg = latent_projection(dag, hidden)
    assert admg == latent_projection(latent_projection(dag, last), hidden[:2])
    assert mag(admg) == as_mag(mag(dag, hidden))
    assert (
        list_connections(dag, observed)
        == list_connections(admg, observed)
        == list_connections(mag(admg), observed)
    )
    selected = as_mag(mag(dag, hidden[:2], last))
    assert list_connections(selected, observed) == list_connections(dag, observed, last)


def draw_mag_with_d_sep_edge(seed):
    generator, order, edges = random.Random(seed), list("ZUVXY"), list(D_SEP_GRAPH.edges)
    for node in "ABC":
        order.insert(generator.randrange(len(order) + 1), node)
    for pair, marks in itertools.product(itertools.combinations(order, 2), ["->", ">>"]):
        if generator.random() < 0.07:
            edges.append(Edge(*pair, *marks))
    return mag(Graph(edges, sorted(order)), selection=["A"] * (seed % 3 == 0))


@pytest.mark.parametrize("seed", range(30))
def test_full_searches_are_complete_and_limited_ones_are_sound(seed):
    truth = draw_mag_with_d_sep_edge(seed)
    oracle = Oracle(truth)
    for search in fci, fci_plus:
        result = search(oracle)
        assert (result.graph, result.conflicts) == (pag(truth), ())
        assert all(m_separated(truth, *pair, s) for pair, s in result.separating_sets.items())
    selected = [end for e in truth.edges if e[2:] == ("-", "-") for end in e[:2]]
    for result in rfci(oracle), *(fci(oracle, max_given=depth) for depth in range(3)):
        assert set(truth.skeleton().edges) <= set(result.graph.skeleton().edges)
        for edge in (
            edge for node in truth.nodes for edge in result.graph.get_incident_edges(node)
        ):
            ancestor = edge.source in truth.ancestors([edge.target, *selected])
            assert edge.at_source in ("o", "-" if ancestor else ">")


@pytest.mark.parametrize("seed", [1, 2, 4, 5, 7, 8, 10, 11])
def test_true_knowledge_adds_only_true_marks(seed):
    truth = draw_mag_with_d_sep_edge(seed)
    order, arrows = truth.topological_order(), [edge for edge in truth.edges if edge.is_directed]
    known = Knowledge(required=arrows[seed % 3 :: 3], tiers=[order[:4], order[4:]])
    for search in fci, fci_plus:
        result = search(Oracle(truth), knowledge=known)
        assert (result.graph.skeleton(), result.conflicts) == (truth.skeleton(), ())
        assert set(known.required.edges) <= set(result.graph.edges)
        for node in truth.nodes:
            edges = (graph.get_incident_edges(node) for graph in (result.graph, truth, pag(truth)))
            for learned, true, unconstrained in zip(*edges, strict=True):
                assert learned.at_source in (true.at_source, unconstrained.at_source)


def test_knowledge_in_fci():
    chain, collider = Oracle("A --> B --> C"), Oracle("A --> B <-- C")
    assert fci(chain, knowledge=Knowledge(tiers="AB")).graph == Graph.parse("A o-> B --> C")
    neither = Knowledge(forbidden="A --- B")
    assert fci(collider, knowledge=neither).graph == Graph.parse("A <-> B <-o C")
    assert rfci(chain, knowledge=Knowledge("A --> C")).graph.parents("C")[0] == "A"
    (conflict,) = fci(collider, knowledge=Knowledge("B --> A")).conflicts
    assert "background knowledge" in conflict.reason


def test_only_possible_d_sep_removes_the_spurious_edge():
    oracle = Oracle(D_SEP_GRAPH)
    assert set(fci(oracle).separating_sets["X", "Y"]) == set("UVZ")
    for result in pc(oracle), rfci(oracle), fci(oracle, max_given=2):
        assert "Y" in result.graph.neighbours("X")


def test_progress_counts_the_tests_of_every_stage(monkeypatch):
    bar = mock.MagicMock(n=0)
    bar.update.side_effect = lambda count: setattr(bar, "n", bar.n + count)
    monkeypatch.setattr("algstat_widgets.core.progress.BAR_DELAY_SECONDS", -1)
    monkeypatch.setattr("tqdm.tqdm", lambda **_: bar)
    result = fci(Oracle(D_SEP_GRAPH))
    assert sum(call.args[0] for call in bar.update.call_args_list) == result.tests
    assert "Possible-D-SEP" in str(bar.set_description.call_args_list)


def test_batches_hold_every_subset_once(monkeypatch):
    monkeypatch.setattr(possible_d_sep, "_ROWS_PER_BATCH", 5)
    rows = [
        tuple(row)
        for batch in possible_d_sep._iterate_combination_batches(7, 3)
        for row in batch.tolist()
    ]
    assert rows == list(itertools.combinations(range(7), 3))


def test_too_many_tests_are_refused_with_advice(monkeypatch):
    monkeypatch.setattr(possible_d_sep, "MAX_TESTS", 4)
    with pytest.raises(TooLarge, match="max_given=1"):
        fci(Oracle(D_SEP_GRAPH))


@pytest.mark.parametrize("search", [fci, rfci, fci_plus])
def test_data_give_the_pag(search):
    dag = Graph.parse("A --> B <-- H --> C <-- D; C --> E")
    data = LinearModel(dag, [0.8] * 5).sample(3000, rng=0).drop(columns="H")
    assert search(data).graph == pag(dag, "H")


def test_the_vote_halves_the_false_marks_and_keeps_most_true_ones():
    verdicts = {"first": Counter(), "majority": Counter()}
    for seed in range(20):
        dag = random_dag(12, 2.5, rng=seed)
        data = LinearModel.random(dag, rng=seed).sample(300, rng=seed)
        for rule, counts in verdicts.items():
            learned = fci(data.drop(columns=list(dag.nodes[::6])), colliders=rule).graph
            for x, y, mark, _ in itertools.chain(*map(learned.get_incident_edges, learned.nodes)):
                counts[(x in dag.ancestors(y)) == (mark == "-")] += mark != "o"
    assert verdicts["majority"][False] < 0.5 * verdicts["first"][False]
    assert verdicts["majority"][True] > 0.7 * verdicts["first"][True]


def test_fci_and_pc_report_the_same_ambiguous_triple():
    cells = np.log(sachs().query("condition == 'cd3cd28'").drop(columns="condition"))
    (triple,) = fci(cells).ambiguous
    assert (triple[1], {*triple}) == ("pkc", {*pc(cells).ambiguous[0]})
    assert "p38 o-> pkc" in str(fci(cells, colliders="first").graph)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("A --> B --> C --> A", "cycle"),
        ("A --> B --> C; A <-> C", "no ancestor of C, but there is A --> B --> C"),
        ("A --> B; A <-> B", "two edges"),
        ("A o-> B", "circle"),
        ("A --> B --- C", "arrowhead in A --> B"),
        ("A <-> B <-> C <-> D; B --> D; C --> A", "inducing path A <-> B <-> C <-> D"),
    ],
)
def test_invalid_mag_raises(text, reason):
    for function in as_mag, pag:
        with pytest.raises(ValueError, match=reason):
            function(text)


def test_invalid_roles_raise():
    for roles, reason in (["Q"], "Q"), (["A", "A"], "both"), ([["A", "B"]], "stay observed"):
        with pytest.raises(ValueError, match=reason):
            mag("A --> B", *roles)
