"""Interventions on models, their equivalence classes, and the searches that use them."""

import itertools

import numpy as np
import pandas as pd
import pytest

from algstat_widgets import causal
from algstat_widgets.causal import DiscreteModel, Graph, LinearModel, Oracle
from algstat_widgets.causal.experiments.greedy import InterventionalScore
from algstat_widgets.causal.experiments.invariance import build_chow_invariance
from algstat_widgets.causal.experiments.targets import as_experiments
from algstat_widgets.causal.graph import remove_incident_edges
from algstat_widgets.core.errors import TooLarge

CHAIN = LinearModel("A --> B --> C --> D", [0.9, -0.8, 0.7])
STREET = DiscreteModel("rain --> wet", {"rain": [0.99, 0.01], "wet": [[0.999, 0.001], [0, 1]]})


def draw_dag_and_family(seed, size=5, degree=2.8):
    rng = np.random.default_rng(seed)
    dag = causal.random_dag(size, degree, rng=rng)
    picks = (rng.permutation(size)[: rng.integers(1, 3)] for _ in range(rng.integers(1, 3)))
    return dag, [tuple(dag.nodes[k] for k in pick) for pick in picks]


def test_conditioning_differs_from_intervening():
    assert STREET.probability({"rain": 1}, given={"wet": 1}) == pytest.approx(1000 / 1099)
    assert STREET.do({"wet": 1}).probability({"rain": 1}) == pytest.approx(0.01)
    assert STREET.probability({"wet": 0}, given={"wet": 1}) == 0


@pytest.mark.parametrize("seed", range(5))
def test_intervention_equals_parent_adjustment(seed):
    model = DiscreteModel.random(draw_dag_and_family(seed)[0], 3, rng=seed)
    *_, x, y = model.dag.topological_order()
    parents = model.dag.parents(x)
    strata = [dict(zip(parents, z, strict=True)) for z in np.ndindex(*[3] * len(parents))]
    adjusted = sum(model.probability({y: 0}, {x: 2, **z}) * model.probability(z) for z in strata)
    assert model.do({x: 2}).probability({y: 0}) == pytest.approx(adjusted)


def test_samples_follow_the_joint():
    model = DiscreteModel.random("C <-- B <-- A --> C", {"B": 3}, rng=0)
    counts = np.zeros(model.joint().shape)
    np.add.at(counts, tuple(model.sample(40_000, rng=0).to_numpy().T), 1 / 40_000)
    assert counts == pytest.approx(model.joint(), abs=0.01)


def test_linear_effects_sum_over_paths():
    model = LinearModel("A --> B --> C; A --> C", {("A", "B"): 2, ("B", "C"): 3, ("A", "C"): -1})
    assert [model.effect(*pair) for pair in ("AC", "BC", "CA")] == [5, 3, 0]
    rows = model.do({"B": 2}).sample(5000, rng=0)
    assert set(rows["B"]) == {2} and rows["C"].mean() == pytest.approx(6, abs=0.1)
    assert model.do({"B": 0}, variance=4).covariance().matrix[2, 2] == pytest.approx(38)
    assert model.means() == {"A": 0, "B": 0, "C": 0}
    curved = causal.StructuralModel("X --> Y", {"Y": lambda x, noise: x**2})
    assert set(curved.do({"X": 3}).sample(5, rng=0)["Y"]) == {9}


@pytest.mark.parametrize("seed", range(40))
def test_classes_match_their_definition(seed):
    dag, family = draw_dag_and_family(seed)
    equivalent_edge_sets = []
    for other in causal.members(dag):
        same = all(
            causal.equivalent(
                remove_incident_edges(dag, targets), remove_incident_edges(other, targets)
            )
            for targets in family
        )
        assert causal.interventionally_equivalent(dag, other, family) == same
        equivalent_edge_sets += [set(other.edges)] * same
    result = causal.interventional_cpdag(dag, family)
    assert {edge for edge in result.edges if edge.is_directed} == set.intersection(
        *equivalent_edge_sets
    )


@pytest.mark.parametrize("seed", range(25))
def test_igsp_with_an_oracle_finds_the_class(seed):
    dag, family = draw_dag_and_family(seed, 6)
    result = causal.igsp(Oracle(dag), family, start=dag.nodes, rng=0)
    assert result.graph == causal.interventional_cpdag(dag, family)


def is_acyclic(graph):
    try:
        return bool(graph.topological_order())
    except ValueError:
        return False


@pytest.mark.parametrize("seed", range(12))
def test_gies_ends_at_a_local_optimum(seed):
    dag, family = draw_dag_and_family(seed)
    data = causal.run_experiments(LinearModel.random(dag, rng=seed), [None, *family], 40, rng=0)
    result = causal.gies(data, record=True)
    scorer = InterventionalScore(as_experiments(data, "target"), "gaussian", 1, True)
    assert (np.diff([step.score for step in result.steps]) > 0).all()
    assert result.graph == causal.interventional_cpdag(result.dag, family)
    for member in causal.members(result.dag):
        if causal.interventionally_equivalent(member, result.dag, family):
            assert scorer.compute_total_score(member.build_masks(member.parents)) == pytest.approx(
                result.score
            )
            for pair in itertools.permutations(dag.nodes, 2):
                other_edges = [edge for edge in member.edges if {*edge[:2]} != {*pair}]
                for neighbour in filter(
                    is_acyclic, (Graph(other_edges + e, dag.nodes) for e in ([], [pair]))
                ):
                    assert (
                        scorer.compute_total_score(neighbour.build_masks(neighbour.parents))
                        < result.score + 1e-6
                    )


@pytest.mark.parametrize("intercept", [True, False])
def test_the_score_is_a_sum_of_regressions(intercept):
    data = causal.run_experiments(CHAIN, [None, "B", ("B", "D")], 100, rng=0)
    result, total = causal.gies(data, intercept=intercept), 0
    for y in "ABCD":
        rows = data[[y not in (targets or ()) for targets in data["target"]]].assign(one=1.0)
        parents = list(result.dag.parents(y))
        design = rows[parents + ["one"] * intercept].to_numpy(float)
        error = rows[y] - design @ np.linalg.lstsq(design, rows[y], rcond=None)[0]
        total -= len(rows) * (1 + np.log((error**2).mean())) + np.log(300) * (len(parents) + 1)
    assert result.score == pytest.approx(total / 2)


@pytest.mark.parametrize("variance", [0, 1])
@pytest.mark.parametrize("search", [causal.gies, causal.igsp])
def test_searches_on_data(search, variance):
    data = causal.run_experiments(CHAIN, [None, "C"], 1000, variance=variance, rng=1)
    assert search(data).graph == Graph.parse("A --- B --> C --> D")


def test_searches_on_categories():
    copy = [[0.85, 0.15], [0.3, 0.7]]
    model = DiscreteModel("A --> B --> C", {"A": [0.9, 0.1], "B": copy, "C": copy})
    data = causal.run_experiments(model, [None, "B"], 3000, rng=0)
    assert causal.gies(data, score="discrete").graph == model.dag
    assert causal.igsp(data, test="g2", rng=0).graph == model.dag


def test_without_targets_gies_is_ges():
    data = LinearModel.random(causal.random_dag(12, 3, rng=0), rng=0).sample(300, rng=0)
    gies_result, ges_result = causal.gies(data, [None] * 300), causal.ges(data)
    assert gies_result.graph == ges_result.graph and gies_result.score == pytest.approx(
        ges_result.score
    )


def test_the_invariance_test_keeps_its_level():
    rng, pvalues = np.random.default_rng(0), []
    for _ in range(100):
        data = causal.run_experiments(CHAIN, [None, "B"], 30, rng=rng)
        pvalues.append(build_chow_invariance(as_experiments(data, "target"))(1, 2, 0b10))
    assert 0.1 < np.mean(np.array(pvalues) < 0.2) < 0.3


def test_all_target_formats_agree():
    data = causal.run_experiments(CHAIN, [None, "C"], 100, rng=0)
    values, column = data.drop(columns="target"), data["target"]
    flags = pd.DataFrame({node: column == node for node in "ABCD"})
    lists = [[targets] if targets else [] for targets in column]
    forms = column, column.astype("string"), column.fillna(""), lists, flags[["C"]], flags.values
    assert {causal.gies(values, form).score for form in forms} == {causal.gies(data).score}


DATA = causal.run_experiments(CHAIN, [None, "C"], 20, rng=0)
VALUES = DATA.drop(columns="target")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: STREET.do({"Wet": 1}), "intervention target 'Wet'. Did you mean 'wet'"),
        (lambda: CHAIN.do({"E": 1}), "Unknown intervention target 'E'"),
        (lambda: causal.gies(DATA.replace("C", "E")), "Unknown intervention target 'E'"),
        (lambda: causal.igsp(Oracle("A --> B"), ["E"]), "Unknown intervention target 'E'"),
        (lambda: causal.interventional_cpdag("A --> B", ["E"]), "Unknown intervention target"),
        (lambda: causal.gies(VALUES.values, [True] * 40), "Unknown intervention target True"),
        (lambda: causal.gies(VALUES), "Unknown column 'target'"),
        (lambda: causal.gies(VALUES, ["C"]), "each of 40 rows"),
        (lambda: causal.gies(VALUES, DATA["target"][::-1]), "another order"),
        (lambda: causal.gies(VALUES, ["C"] * 40), "C is not a target in 0 rows"),
        (lambda: causal.igsp(VALUES, ["C"] * 40), "every row has a target"),
        (lambda: CHAIN.do("A"), "a value"),
        (lambda: CHAIN.do({"A": 1}).covariance(), "A held constant"),
        (lambda: STREET.do({"wet": 2}), "level of wet"),
        (lambda: STREET.probability({}, {"rain": 1, "wet": 0}), "probability 0"),
        (lambda: DiscreteModel("X --> Y", {"X": [1, 0], "Y": [1, 0]}), "axes X, Y"),
        (lambda: DiscreteModel("X", {"X": [1, 1]}), "sum to 1"),
    ],
)
def test_invalid_input_raises(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_oversized_joint_raises():
    with pytest.raises(TooLarge):
        DiscreteModel.random(Graph(nodes=range(40))).joint()
