import itertools
import math
from collections import defaultdict

import networkx as nx
import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from algstat_widgets import causal
from algstat_widgets.causal import Edge, Graph
from tests.causal.strategies import dags, iter_statements, list_all_dags


def build_consensus_graph(members):
    """The edges on which some DAGs with one skeleton agree, and --- for the others."""
    edges = (
        edge if all(edge in dag.edges for dag in members) else Edge(*edge[:2], "-", "-")
        for edge in members[0].edges
    )
    return Graph(edges, members[0].nodes)


def test_classes_on_four_nodes_are_the_dags_with_the_same_separations():
    classes = defaultdict(list)
    for dag in list_all_dags(4):
        classes[
            tuple(causal.d_separated(dag, *statement) for statement in iter_statements("ABCD"))
        ].append(dag)
    assert (len(list_all_dags(4)), len(classes)) == (causal.count_dags(4), causal.count_classes(4))
    assert sum(len(members) == 1 for members in classes.values()) == causal.count_singletons(4)
    for members in classes.values():
        assert {causal.cpdag(dag) for dag in members} == {build_consensus_graph(members)}
        assert set(causal.members(build_consensus_graph(members))) == set(members)
        assert causal.class_size(members[0]) == len(members)


@given(dags(7), st.randoms(use_true_random=False))
def test_meek_rules_orient_exactly_the_edges_common_to_consistent_members(dag, random):
    members = list(itertools.islice(causal.members(dag), 300))
    heads = {(end, middle) for x, middle, y in causal.colliders(dag) for end in (x, y)}

    def keep_orientations(known):
        return Graph(
            (e if e[:2] in known else Edge(*e[:2], "-", "-") for e in dag.edges), dag.nodes
        )

    assert causal.meek(keep_orientations(heads)) == causal.cpdag(dag)
    if len(members) < 300:
        known = {edge for edge in dag.edges if random.random() < 0.3}
        consistent = [member for member in members if known <= set(member.edges)]
        assert causal.meek(
            keep_orientations(heads | {edge[:2] for edge in known})
        ) == build_consensus_graph(consistent)


def test_meeks_fourth_rule():
    graph = causal.meek("D --> C --> B; A --- B; A --- C; A --- D")
    assert graph == Graph.parse("D --> C --> B; A --> B; A --- C; A --- D")


@pytest.mark.parametrize("seed", range(12))
def test_class_size_matches_enumeration_on_chordal_graphs(seed):
    chordal, _ = nx.complete_to_chordal_graph(nx.gnm_random_graph(8, 10, seed))
    assert causal.class_size(chordal) == len(set(causal.members(chordal)))


def test_classes_too_large_to_list():
    strip = Graph((x, x + step) for step in (1, 2) for x in range(1200 - step))
    assert causal.class_size(strip) == 4 * 1200 - 6  # 6 orders of a first triangle, less 2 a link
    assert causal.class_size(nx.complete_graph(25)) == math.factorial(25)
    almost_complete = nx.complete_graph(20)
    almost_complete.remove_edge(0, 1)
    assert causal.class_size(almost_complete) == 2 * math.factorial(19) - math.factorial(18)


def test_the_counts_of_gillispie_and_perlman():
    assert causal.census(6).classes == (1, 2, 11, 185, 8782, 1_067_825)
    classes_on_ten = 1_118_902_054_495_975_141
    assert classes_on_ten / causal.count_dags(10) == pytest.approx(0.26799, abs=5e-6)
    assert causal.count_singletons(10) / classes_on_ten == pytest.approx(0.27507, abs=5e-6)


@given(dags(6), st.randoms(use_true_random=False))
def test_sid_counts_the_biased_regressions(truth, random):
    order = random.sample(truth.nodes, len(truth.nodes))
    guess = Graph([e for e in itertools.combinations(order, 2) if random.random() < 0.4], order)
    model = causal.LinearModel.random(truth, rng=0)
    weights, sigma = np.zeros((len(order),) * 2), model.covariance().matrix
    for (x, y), weight in model.weights.items():
        weights[truth.index(x), truth.index(y)] = weight
    effects, error_count = np.linalg.inv(np.eye(len(order)) - weights), 0
    for x in truth.nodes:
        indices = [truth.index(node) for node in (x, *guess.parents(x))]
        slopes = np.linalg.solve(sigma[np.ix_(indices, indices)], sigma[indices])[0]
        error_count += np.sum(np.abs(slopes - effects[indices[0]]) > 1e-9)
    assert causal.sid(truth, guess) == error_count
    distances = [causal.sid(truth, dag) for dag in causal.members(guess)]
    assert causal.sid_bounds(truth, guess) == (min(distances), max(distances))


def test_distances_to_a_class():
    assert causal.shd("A --> B --> C", "A --- B --> C; A <-> C") == 2
    assert causal.sid_bounds("A --> B --> C", "A --- B --- C") == (0, 6)


@given(dags(5))
def test_a_path_is_open_exactly_when_its_ends_are_connected(dag):
    for x, y, z in iter_statements(dag.nodes):
        assert bool(causal.paths(dag, x, y, z).open) != causal.d_separated(dag, x, y, z)
    listed = nx.all_simple_paths(dag.to_networkx().to_undirected(), "A", "B")
    assert {path.nodes for path in causal.paths(dag, "A", "B").all} == set(map(tuple, listed))


@settings(max_examples=8)
@given(dags(4))
def test_the_trek_rule_gives_the_matrix_formula(dag):
    size = len(dag.nodes)
    index_pairs = [(dag.index(edge.source), dag.index(edge.target)) for edge in dag.edges]
    a = sp.Matrix(
        size, size, lambda i, j: sp.Symbol(f"a{i + 1}{j + 1}") * index_pairs.count((i, j))
    )
    noise = sp.symbols(f"w1:{size + 1}")
    mixing = sum((a**power for power in range(size)), sp.zeros(size))
    sigma = (mixing.T * sp.diag(*noise) * mixing).expand()
    assert sp.Matrix([[causal.trek_rule(dag, x, y) for y in dag.nodes] for x in dag.nodes]) == sigma
    assert sp.Matrix(causal.covariance(dag, [a[k] for k in index_pairs], noise)).expand() == sigma


@pytest.mark.parametrize("noise", ["gaussian", "uniform", "laplace", "exponential"])
def test_samples_have_the_models_covariance(noise):
    model = causal.LinearModel("B --> A --> C; B --> C", [0.5, -1, 0.8], {"A": 2}, noise)
    assert np.cov(model.sample(100_000, rng=0).T) == pytest.approx(
        model.covariance().matrix, abs=0.07
    )


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: causal.class_size("A --- B --- C --- D --- A"), "No DAG fits.*A, B, C, D"),
        (lambda: causal.members("A --> B --- C"), "A --> B would be undirected"),
        (lambda: causal.meek("A <-> B"), "only --> and ---"),
        (lambda: causal.meek("A --> B; A --- B"), "Two edges"),
        (lambda: causal.count_classes(8), "at most 7 nodes.*count_dags"),
        (lambda: causal.shd("A --> B", "A --> C"), "only one has 'B', 'C'"),
        (lambda: causal.sid_bounds(Graph(nodes=range(9)), nx.complete_graph(9)), "362,880 ways"),
        (lambda: causal.paths(nx.complete_graph(14), 0, 1), "too many paths"),
        (lambda: causal.dependences("X --> Y", 1e9), "lost to rounding"),
        (lambda: causal.StructuralModel("X --> Y", {}), "Y needs an equation"),
        (lambda: causal.LinearModel("X --> Y", [1], {"Y": -1}), "variance of Y"),
        (lambda: causal.LinearModel("X --> Y", [1], noise="normal"), "Unknown noise"),
    ],
)
def test_bad_input(call, cause, monkeypatch):
    monkeypatch.setattr(causal.structure.open_paths, "MAX_PATH_STEPS", 2_000)
    with pytest.raises(ValueError, match=cause):
        call()
