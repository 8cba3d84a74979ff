import itertools

import numpy as np
import pytest

from algstat_widgets import causal, datasets
from algstat_widgets.causal import Graph, Knowledge, Oracle
from tests.causal.strategies import is_acyclic, list_all_dags, simulate_linear_model

SACHS_CLASS = "raf --- mek; plc --- pip3 --- pip2; erk --- akt --- pka --- erk; p38 --> pkc <-- jnk"


@pytest.fixture(scope="module")
def cells():
    return datasets.sachs().query("condition == 'cd3cd28'").drop(columns="condition")


def run_greedy_permutation(oracle):
    """Start from the alphabetical order, which is unrelated to the causal one."""
    return causal.greedy_sparsest_permutation(oracle, start=oracle.nodes, restarts=0, rng=0)


CONSISTENT = [
    causal.pc,
    causal.ges,
    causal.exact_search,
    causal.sparsest_permutation,
    run_greedy_permutation,
]


def test_an_oracle_gives_every_class_on_four_nodes():
    classes = {causal.cpdag(dag): Oracle(dag) for dag in list_all_dags(4)}
    assert len(classes) == 185
    for search, (expected, oracle) in itertools.product(CONSISTENT, classes.items()):
        assert search(oracle).graph == expected


@pytest.mark.parametrize("seed", range(8))
def test_an_oracle_gives_the_true_class_of_larger_dags(seed):
    dag = causal.random_dag(7 + seed % 2, 2 + seed % 3, rng=seed)
    oracle = Oracle(dag)
    for search in CONSISTENT:
        assert search(oracle).graph == causal.cpdag(dag)
    dag = causal.random_dag(14, 2.5, rng=seed)
    for search in causal.pc, causal.ges, run_greedy_permutation:
        assert search(Oracle(dag)).graph == causal.cpdag(dag)
    candidates = causal.mmhc(Oracle(dag), record=True).steps[0].graph
    assert candidates == dag.skeleton()


def test_sachs_results_match_pcalg(cells):
    expected = Graph.parse(SACHS_CLASS)
    assert causal.pc(cells, 0.01).graph == causal.pc(cells, 0.05).graph == expected
    for search in causal.ges, causal.exact_search, causal.mmhc:
        assert search(cells).graph == expected
        assert search(cells).score == pytest.approx(-38167.840618386, abs=1e-6)
        assert search(np.log(cells)).score == pytest.approx(-1102.24415790319, abs=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_results_are_invariant_to_column_order_and_units(seed):
    _, data = simulate_linear_model(14, 4, 80, seed)
    rng = np.random.default_rng(seed)
    other = (data * rng.choice([-1, 1], 14) * 10 ** rng.uniform(-90, 90, 14)).iloc[
        :, rng.permutation(14)
    ]
    assert causal.ges(data).graph == causal.ges(other).graph
    for rule in "majority", "conservative", "first":
        first, second = (causal.pc(frame, 0.1, colliders=rule) for frame in (data, other))
        assert first.graph == second.graph
    for pair, given in first.separating_sets.items():
        assert set(given) == set(second.separating_sets[pair])


def compute_reference_skeleton(data, alpha):
    test, size = causal.FisherZ(data), data.shape[1]
    adjacent = {x: set(range(size)) - {x} for x in range(size)}
    for count in range(size - 1):
        before = {x: set(others) for x, others in adjacent.items()}
        for x, y in [(end, other) for end in before for other in before[end]]:
            queries = [(x, y, *z) for z in itertools.combinations(before[x] - {y}, count)]
            if queries and test.pvalues(np.array(queries, np.int32)).max() > alpha:
                adjacent[x].discard(y)
                adjacent[y].discard(x)
    return Graph([(x, y) for x in adjacent for y in adjacent[x]], adjacent).skeleton()


@pytest.mark.parametrize("seed", range(4))
def test_pc_matches_reference_skeleton_and_its_sets_separate(seed, monkeypatch):
    monkeypatch.setattr(causal.learning.skeleton, "_PAIRS_PER_BATCH", 7)
    monkeypatch.setattr(causal.learning.skeleton, "_QUERIES_PER_BATCH", 50)
    data = simulate_linear_model(12, 5, 500, seed)[1].to_numpy()
    result, test = causal.pc(data, 0.1), causal.FisherZ(data)
    assert result.graph.skeleton() == compute_reference_skeleton(data, 0.1)
    assert len(result.separating_sets) + len(result.graph.edges) == 66
    for (x, y), given in result.separating_sets.items():
        assert causal.independence_test(test, x, y, given).pvalue > 0.1


def test_pc_reports_a_conflict_exactly_when_no_dag_fits():
    outcomes = set()
    for seed in range(60):
        result = causal.pc(simulate_linear_model(9, 3, 100, seed)[1], 0.05)
        try:
            fits = bool(causal.member(result.graph))
        except ValueError:
            fits = False
        assert fits != bool(result.conflicts)
        assert all(conflict.nodes for conflict in result.conflicts)
        outcomes.add(fits)
    assert outcomes == {True, False}


def test_a_hidden_cause_shows_as_a_conflict():
    result = causal.pc(Oracle("A --> B <-- H --> C <-- D", latent=["H"]))
    assert result.graph == Graph.parse("A --> B <-> C <-- D")
    assert "Conflict at B, C" in repr(result)
    ring = causal.pc(Oracle("A --- B --- C --- D --- A"))
    assert [set(conflict.nodes) for conflict in ring.conflicts] == [set("ABCD")]


def test_a_split_vote_leaves_a_triple_undirected():
    weak = causal.LinearModel("A --> B --> C", [0.2, 0.2]).covariance(n=500)
    result = causal.pc(weak)
    assert (result.graph, result.ambiguous) == (Graph.parse("A --- B --- C"), (("A", "B", "C"),))
    assert causal.pc(weak, colliders="first").graph == Graph.parse("A --> B <-- C")


def test_background_knowledge():
    chain = Oracle("A --> B --> C; D")

    def run_pc(oracle=chain, **known):
        return causal.pc(oracle, knowledge=Knowledge(**known))

    assert run_pc(tiers=[["A"], ["B", "C"]]).graph == chain.dag
    assert run_pc(forbidden="B --> A").graph == chain.dag
    assert run_pc(required="C --> B").graph == Graph.parse("C --> B --> A; D")
    assert run_pc(required="C --> D").graph.parents("D") == ("C",)
    assert run_pc(forbidden="A --- B").graph.neighbours("A") == ()
    contradicted = run_pc(Oracle("A --> B <-- C"), required="B --> A")
    assert "background knowledge" in contradicted.conflicts[0].reason
    with pytest.raises(ValueError, match="B --> A is required, but"):
        run_pc(required="B --> A", tiers=[["A"], ["B"]])


def test_the_score_is_that_of_least_squares():
    model, data = simulate_linear_model(5, 2, 50, 1)
    expected = 0
    for node in data:
        design = np.c_[np.ones(50), data[list(model.dag.parents(node))]]
        rss = np.linalg.lstsq(design, data[node])[1][0]
        expected -= 25 * (1 + np.log(rss / 50)) + np.log(50) / 2 * design.shape[1]
    assert causal.bic(data, causal.cpdag(model.dag)) == pytest.approx(expected)


def test_the_exact_search_finds_the_best_of_all_dags():
    data = simulate_linear_model(4, 3, 40, 2)[1].set_axis(list("ABCD"), axis=1)
    score = causal.learning.scores.as_score(data)
    scores = {dag: causal.bic(score, dag) for dag in list_all_dags(4)}
    assert causal.exact_search(data).score == pytest.approx(max(scores.values()))
    forests = [value for dag, value in scores.items() if all(not dag.parents(x)[1:] for x in data)]
    assert causal.exact_search(data, max_parents=1).score == pytest.approx(max(forests))


def iterate_neighbour_dags(graph, phase):
    for dag in causal.members(graph):
        edges = {edge[:2] for edge in dag.edges}
        for x, y in itertools.permutations(dag.nodes, 2):
            if (x, y) in edges and phase != "forward":
                yield Graph(edges ^ {(x, y), *[(y, x)] * (phase == "turning")}, dag.nodes)
            elif phase == "forward" and y not in dag.neighbours(x):
                yield Graph(edges | {(x, y)}, dag.nodes)


def test_each_move_of_ges_is_the_best_change_to_any_member():
    phases = set()
    for seed in range(14):
        score = causal.learning.scores.as_score(simulate_linear_model(6, 4, 300, seed)[1])

        def compute_best_neighbour_score(graph, phase, score=score):
            neighbours = filter(is_acyclic, iterate_neighbour_dags(graph, phase))
            return max(
                score.compute_total_score(dag.build_masks(dag.parents)) for dag in neighbours
            )

        result = causal.ges(score, record=True)
        for before, after in itertools.pairwise(result.steps):
            phases.add(after.phase)
            assert after.graph == causal.as_cpdag(after.graph)
            if after.phase != "forward" or seed < 3:
                assert after.score == pytest.approx(
                    compute_best_neighbour_score(before.graph, after.phase)
                )
        assert (
            max(compute_best_neighbour_score(result.graph, phase) for phase in phases)
            < result.score + 1e-6
        )
    assert phases == {"forward", "backward", "turning"}


@pytest.mark.parametrize(("size", "seed"), [(11, 78), (10, 113), (25, 0)])
def test_ges_move_cache_does_not_change_the_result(size, seed, monkeypatch):
    data = simulate_linear_model(size, 5, 300, seed)[1]
    cached_result = causal.ges(data).graph
    for phase in (
        causal.learning.greedy_equivalence._Phase,
        causal.learning.greedy_equivalence._ForwardPhase,
    ):
        monkeypatch.setattr(phase, "find_affected_nodes", lambda *_: 2**size - 1)
    assert causal.ges(data).graph == cached_result


def test_the_greedy_walk_recovers_most_of_a_larger_graph_from_data():
    model, data = simulate_linear_model(30, 2.5, 5000, 0)
    actual = causal.greedy_sparsest_permutation(data, 0.001, rng=0).graph
    assert causal.shd(actual, causal.cpdag(model.dag)) < len(model.dag.edges) / 4


def test_ges_respects_max_parents():
    dag = causal.ges(simulate_linear_model(30, 5, 25, 0)[1], max_parents=2).dag
    assert max(len(dag.parents(node)) for node in dag.nodes) == 2


def test_a_replay_of_pc_changes_one_edge_a_step_and_ends_at_the_result():
    data = simulate_linear_model(7, 3, 300, 0)[1]
    result = causal.pc(data, record=True)
    graphs = [step.graph for step in result.steps]
    assert (len(graphs[0].edges), graphs[-1]) == (21, causal.pc(data).graph)
    assert set(itertools.starmap(causal.shd, itertools.pairwise(graphs))) == {1}


def test_a_cancellation_defeats_pc_and_not_the_sparsest_permutation():
    weights = {("1", "2"): 0.6, ("2", "3"): 1.2, ("3", "4"): 1, ("1", "4"): 1}
    model = causal.LinearModel(list(weights), weights)
    assert causal.pc(model.covariance()).separating_sets["1", "2"] == ("4",)
    result = causal.sparsest_permutation(model.covariance())
    assert (result.graph, result.ties) == (causal.cpdag(model.dag), ())


def test_ges_needs_faithfulness_too():
    model = causal.LinearModel("1 --> 2; 1 --> 3; 2 --> 3", [0.5, -0.25, 0.5])
    assert causal.ges(model.covariance()).graph == Graph.parse("1 --> 2 <-- 3")


@pytest.mark.parametrize("seed", range(8))
def test_the_sparsest_classes_are_those_of_a_search_over_all_orders(seed):
    test = causal.FisherZ(simulate_linear_model(4, 3, 30, seed)[1])
    imaps = [causal.minimal_imap(test, order) for order in itertools.permutations(test.nodes)]
    min_edge_count = min(len(dag.edges) for dag in imaps)
    result = causal.sparsest_permutation(test)
    assert {result.graph, *result.ties} == {
        causal.cpdag(g) for g in imaps if len(g.edges) == min_edge_count
    }


@pytest.mark.parametrize("graph", ["1-->3; 2-->3-->4", "1-->2-->3-->4; 1-->4", "1---2---3---4"])
def test_an_associahedron_is_convex_and_the_greedy_walk_keeps_to_its_edges(graph):
    from scipy.spatial import ConvexHull

    polytope = causal.associahedron(graph)
    points = np.unique(polytope.points.round(6), axis=0)
    hull = ConvexHull(points[:, :3])
    facets = len(np.unique(hull.equations.round(6), axis=0))
    assert len(hull.vertices) == len(points) == len(polytope.vertices)
    assert len(points) - len(polytope.edges) + facets == 2
    for order in polytope.orders:
        steps = causal.greedy_sparsest_permutation(
            Oracle(graph), start=order, restarts=0, record=True, rng=0
        ).steps
        for before, after in itertools.pairwise(steps):
            assert after.graph == polytope.dags[polytope.orders.index(after.order)]
            assert frozenset([before.graph, after.graph]) in polytope.edges


def test_the_classical_polytopes():
    assert len(causal.associahedron("1---2---3---4---5").vertices) == 42  # a Catalan number
    coordinates = {tuple(point) for point in causal.permutohedron(4).points.round(9)}
    assert coordinates == set(itertools.permutations([1, 2, 3, 4]))
