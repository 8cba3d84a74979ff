import numpy as np
import pytest

from algstat_widgets import causal
from algstat_widgets.causal import Graph, LinearModel, ida, ida_ranking, ida_stability
from algstat_widgets.core.errors import TooLarge


def compute_total_effect(dag, sigma, x, y):
    """From the path coefficients of the DAG, fitted to the covariance."""
    weights = np.zeros_like(sigma)
    for child, node in enumerate(dag.nodes):
        parents = [*map(dag.index, dag.parents(node))]
        weights[parents, child] = np.linalg.solve(
            sigma[np.ix_(parents, parents)], sigma[parents, child]
        )
    return np.linalg.inv(np.eye(len(sigma)) - weights)[dag.index(x), dag.index(y)]


@pytest.mark.parametrize("seed", range(25))
def test_global_and_local_effects_match_those_of_the_members(seed):
    dag = causal.random_dag(6, 2.5, rng=seed)
    sigma, cpdag = LinearModel.random(dag, rng=seed).covariance(), causal.cpdag(dag)
    local, global_result = (
        ida(sigma, cpdag, "X1", "X2", method=method) for method in ("local", "global")
    )
    effects = [
        compute_total_effect(member, sigma.matrix, "X1", "X2") for member in causal.members(cpdag)
    ]
    assert np.allclose(sorted(global_result.effects), sorted(effects))
    assert sorted(local.parent_sets) == sorted(set(global_result.parent_sets))
    assert np.isclose(local.bound, np.abs(effects).min())
    assert ida_ranking(sigma, cpdag, "X2").bounds["X1"] == local.bound
    for method in "local", "global":
        (only,) = ida(sigma, dag, "X1", "X2", method=method).effects
        assert np.isclose(only, compute_total_effect(dag, sigma.matrix, "X1", "X2"))


def test_the_standard_error_is_that_of_least_squares():
    from scipy.stats import linregress

    data = LinearModel("X --> Y", [2]).sample(30, rng=0)
    result, fit = ida(data, "X --> Y", "X", "Y"), linregress(data["X"], data["Y"])
    assert np.allclose([*result.effects, *result.stderr], [fit.slope, fit.stderr])


DATA = LinearModel("A --> B --> C --> D; X --> Y", [1, 1, 1, 2]).covariance()


@pytest.mark.parametrize(
    ("conflict", "message"),
    [
        ("A <-> B", "disputed"),
        ("A --> B --> C --> A", "form a cycle"),
        ("A --- B --- C --- D --- A", "no chord"),
        ("B --> A --- C", "no CPDAG has"),
        ("A --> B; A --- B", "two edges"),
    ],
)
def test_conflict_affects_only_incident_causes(conflict, message):
    graph = f"{conflict}; X --- Y"
    with pytest.raises(ValueError, match=message):
        ida(DATA, graph, "A", "Y")
    with pytest.raises(ValueError, match="valid CPDAG"):
        ida(DATA, graph, "X", "Y", method="global")
    assert np.allclose(ida(DATA, graph, "X", "Y").effects, [2, 0])
    ranking = ida_ranking(DATA, graph, "Y")
    assert message in ranking.conflicts["A"]
    assert "A" not in ranking.bounds


def test_an_ambiguous_triple_may_be_a_collider():
    from dataclasses import replace

    result = causal.pc(DATA)
    assert ("A", "C") not in ida(DATA, result, "B", "D").parent_sets
    ambiguous_result = replace(result, ambiguous=(("A", "B", "C"),))
    assert ("A", "C") in ida(DATA, ambiguous_result, "B", "D").parent_sets


def test_invalid_input_is_rejected():
    with pytest.raises(ValueError, match="For a PAG"):
        ida(DATA, "X o-o Y", "X", "Y")
    with pytest.raises(ValueError, match="Unknown column 'Q'"):
        ida(DATA, "X --- Y; Q", "X", "Y")
    complete = Graph((x, y) for y in range(16) for x in range(y)).skeleton()
    for method in "local", "global":
        with pytest.raises(TooLarge):
            ida(causal.Covariance(np.eye(16)), complete, 0, 1, method=method)


def test_stability_finds_the_causes_in_any_units():
    data = LinearModel("A --> Y; B --> Y; Y --> C; D --> E", [1, 1, 1, 1]).sample(600, rng=0)
    result = ida_stability(data, "Y", draws=10, rng=0)
    assert {cause for cause, frequency in result.frequencies.items() if frequency > 0.5} == {
        "A",
        "B",
    }
    scaled = ida_stability(data * [1, 1e3, 1e-3, 1, 5, 1], "Y", draws=10, rng=0)
    assert scaled.bounds == pytest.approx(result.bounds)
    assert "in the top 2" in repr(result)
