"""Results claim no direction, conflict, violation or completeness that the data do not support."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from algstat_widgets import causal
from algstat_widgets.causal import Graph, Knowledge, LinearModel, Oracle
from algstat_widgets.datasets import old_faithful
from algstat_widgets.tables import Table


@pytest.mark.parametrize(
    "search", [causal.cause_or_effect, causal.lingam, causal.additive_noise, causal.equal_variances]
)
def test_methods_for_additive_noise_refuse_discrete_effects(search):
    rng = np.random.default_rng(0)
    x = rng.normal(size=500)
    latent = x + rng.normal(size=500)
    counts = rng.poisson(np.exp(x)), rng.binomial(30, stats.norm.cdf(x))
    for y in 1.0 * (latent > 0), latent.round().clip(-2, 2), latent.clip(0), *counts:
        with pytest.raises(ValueError, match=r"needs continuous columns.*: y\)"):
            search({"x": x, "y": y})


@pytest.mark.parametrize("search", [causal.lingam, causal.additive_noise])
def test_linear_gaussian_edge_gets_no_direction(search):
    results = [search(LinearModel("A --> B", 1).sample(200, rng=seed)) for seed in range(10)]
    undirected = [result for result in results if result.graph == Graph.parse("A --- B")]
    assert len(undirected) >= 9
    assert not undirected[0].weights and "Causal order" not in repr(undirected[0])


def test_whole_minutes_count_as_measurements():
    assert causal.cause_or_effect(old_faithful()).graph == Graph.parse("eruptions --> waiting")


def test_unequal_variances_get_no_direction():
    data = LinearModel("A --> B", 0.2, [9, 1]).sample(1000, rng=0)
    assert causal.equal_variances(data).graph == Graph.parse("A --- B")


def draw_true_knowledge(rng, dag):
    pairs = list(itertools.permutations(dag.nodes, 2))
    edges = [edge[:2] for edge in dag.edges]
    required = [edge for edge in edges if rng.random() < 0.2]
    forbidden = [pair for pair in pairs if pair not in edges and rng.random() < 0.3]
    order = sorted(dag.nodes, key=lambda node: len(dag.ancestors(node)))
    tiers = [order[:2], order[-2:]] if rng.random() < 0.5 else []
    return Knowledge(required, forbidden, tiers)


@pytest.mark.parametrize("rule", ["majority", "conservative", "first"])
@pytest.mark.parametrize("search", [causal.pc, causal.fci, causal.rfci, causal.fci_plus])
def test_true_knowledge_makes_no_conflict(search, rule):
    rng = np.random.default_rng(0)
    for _ in range(40):
        dag = causal.random_dag(int(rng.integers(4, 8)), 2.5, rng=rng)
        result = search(Oracle(dag), knowledge=draw_true_knowledge(rng, dag), colliders=rule)
        assert not result.conflicts and not result.ambiguous
        assert result.graph.skeleton() == dag.skeleton()
        directed = {edge for edge in result.graph.edges if edge.is_directed}
        assert directed <= set(dag.edges)
        if search is causal.pc:
            assert directed >= {edge for edge in causal.cpdag(dag).edges if edge.is_directed}


def test_limited_searches_add_a_note():
    oracle = Oracle("A --> B --> D; A --> C --> D")
    assert "limited to 1 variable" in repr(causal.pc(oracle, max_given=1))
    assert not causal.pc(oracle, max_given=2).notes
    for search in causal.ges, causal.exact_search:
        assert "limit of 1 parent" in repr(search(oracle, max_parents=1))
        assert not search(oracle, max_parents=3).notes


@pytest.mark.parametrize(("shape", "size"), [((2, 2), 3), ((2, 2), 200), ((4, 3), 50)])
def test_instrumental_inequality_holds_its_level_on_the_boundary(shape, size):
    """Everyone has x = 0 and y ignores z, so the population's sum is exactly 1."""
    rng, results = np.random.default_rng(0), []
    for _ in range(200):
        counts = np.zeros((shape[0], 2, shape[1]))
        counts[:, 0] = rng.multinomial(size, np.full(shape[1], 1 / shape[1]), shape[0])
        results.append(causal.instrumental_inequality(counts))
    assert np.mean([result.value > 1 for result in results]) > 0.5
    assert np.mean([not result.holds for result in results]) < 0.075


def test_instrumental_inequality_rejects_by_fishers_test():
    counts = np.array([[[70, 20], [5, 5]], [[20, 60], [5, 15]]])
    expected = 4 * stats.fisher_exact([[70, 30], [40, 60]], "greater").pvalue
    rows = pd.DataFrame(list(np.ndindex(2, 2, 2)), columns=list("ZXY")).assign(n=counts.ravel())
    for result in [
        causal.instrumental_inequality(counts),
        causal.instrumental_inequality(Table(counts.T, list("YXZ"))),
        causal.instrumental_inequality(rows, weights="n"),
    ]:
        assert not result.holds and result.pvalue == pytest.approx(expected)
    assert causal.instrumental_inequality(counts // 10).holds
    assert not causal.instrumental_inequality(counts / 100).holds


def test_tests_and_results_pickle():
    dag = Graph.parse("A --> B --> C")
    linear, discrete = LinearModel(dag, 1, noise="uniform"), causal.DiscreteModel.random(dag, rng=0)
    data, categories = linear.sample(100, rng=0), discrete.sample(100, rng=0)
    mixed = data.assign(C=data["C"] > 0)
    for test in [
        Oracle(dag),
        causal.FisherZ(data),
        causal.RankTest(data),
        causal.GSquare(categories),
        causal.RegressionTest(mixed),
    ]:
        assert causal.pc(test).graph == causal.pc(pickle.loads(pickle.dumps(test))).graph
    trials = causal.run_experiments(linear, [None, *"ABC"], 50, rng=0)
    for result in [
        causal.as_cases(mixed),
        causal.pc(mixed, record=True),
        causal.independence_test(mixed, "A", "C"),
        causal.cause_or_effect(data[["A", "B"]]),
        *(search(trials) for search in (causal.gies, causal.igsp, causal.linear_cyclic)),
        causal.ida_ranking(data, dag, "C"),
        causal.ida_stability(data, "C", draws=2, rng=0),
        causal.instrumental_inequality(categories, *"ABC"),
        causal.identify("A --> B --> C; A <-> C", "A", "C"),
        causal.backdoor_sets(dag, "B", "C"),
        causal.verma_constraints("A --> B --> C --> D; B <-> D"),
        causal.optimal_strategy(causal.cpdag(dag)),
        causal.best_target(causal.cpdag(dag)),
        causal.associahedron(dag),
        causal.paths(dag, "A", "C"),
        causal.dependences(dag, [1, 1]),
        causal.census(3),
        Knowledge("A --> B"),
    ]:
        assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
