import networkx as nx
import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings

from algstat_widgets import causal
from tests.causal.strategies import dags, iter_statements

TRIANGLE = "1 --> 2; 1 --> 3; 2 --> 3"


def compute_rho_by_inversion(dag, weights, x, y, z):
    a = np.zeros((len(dag.nodes),) * 2)
    for edge, weight in zip(dag.edges, weights, strict=True):
        a[dag.index(edge.source), dag.index(edge.target)] = weight
    sigma = np.linalg.inv((np.eye(len(a)) - a) @ (np.eye(len(a)) - a).T)
    indices = [dag.index(node) for node in (x, y, *z)]
    precision = np.linalg.inv(sigma[np.ix_(indices, indices)])
    return -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])


def test_the_six_hypersurfaces():
    a12, a13, a23 = sp.symbols("a12 a13 a23")
    assert {str(key): value for key, value in causal.hypersurfaces(TRIANGLE).items()} == {
        "1 ⊥ 2": a12,
        "1 ⊥ 3": a13 + a12 * a23,
        "2 ⊥ 3": a12**2 * a23 + a12 * a13 + a23,
        "1 ⊥ 2 | 3": a12 - a13 * a23,
        "1 ⊥ 3 | 2": a13,
        "2 ⊥ 3 | 1": a23,
    }


@given(dags(5))
def test_dependences_are_exactly_the_nonzero_partial_correlations(dag):
    weights = np.random.default_rng(0).uniform(0.3, 1, len(dag.edges))
    correlations = causal.dependences(dag, weights).correlations
    for statement in iter_statements(dag.nodes):
        assert correlations.get(statement, 0) == pytest.approx(
            compute_rho_by_inversion(dag, weights, *statement), abs=1e-9
        )


@settings(max_examples=10)
@given(dags(4))
def test_symbolic_and_numeric_minors_agree(dag):
    weights = np.random.default_rng(0).uniform(-1, 1, len(dag.edges))
    names = [f"a{dag.index(edge.source) + 1}{dag.index(edge.target) + 1}" for edge in dag.edges]
    for statement, polynomial in causal.hypersurfaces(dag).items():
        value = polynomial.subs(dict(zip(names, weights, strict=True)))
        assert float(value) == pytest.approx(causal.almost_principal_minor(dag, weights, statement))


def test_fractions_of_the_triangle():
    result = causal.unfaithful_fraction(TRIANGLE, [0.1, 0.01, 0.001], draws=400_000, rng=1)
    assert np.all(np.abs(result.fraction - [0.518, 0.0644, 0.00662]) < 4 * result.stderr)


@pytest.mark.parametrize("form", ["strong", "adjacency"])
def test_fractions_agree_with_enumeration(form):
    dag = causal.Graph.parse("A-->B-->C-->D; A-->C; E-->D; F-->G")
    weights = np.random.default_rng(0).uniform(-1, 1, (len(dag.edges), 5_000))
    correlations = causal.dependences(dag, weights).correlations
    relevant = [
        rho
        for key, rho in correlations.items()
        if form == "strong" or key.y in dag.neighbours(key.x)
    ]
    result = causal.unfaithful_fraction(dag, 0.02, draws=5_000, form=form, rng=1)
    expected = np.mean(np.abs(relevant).min(axis=0) <= 0.02)
    assert result.fraction == pytest.approx(expected, abs=5 * result.stderr)


def test_a_graph_with_no_edges_is_always_faithful():
    assert causal.unfaithful_fraction("A; B", 0.5).fraction == 0


def test_large_graph_requires_max_given():
    path = nx.path_graph(40, nx.DiGraph)
    with pytest.raises(ValueError, match="max_given"):
        causal.unfaithful_fraction(path, 0.1)
    assert causal.unfaithful_fraction(path, 0.1, max_given=1, draws=100, rng=0).fraction == 1


def test_a_cycle_is_named():
    with pytest.raises(ValueError, match="cycle"):
        causal.unfaithful_fraction("A --> B --> A", 0.1)


def test_fractions_of_random_dags():
    result = causal.random_unfaithful_fraction(10, 2, [0.1, 0.01, 0.001], draws=1500, rng=0)
    assert np.all(np.abs(result.fraction - [0.99, 0.90, 0.68]) < 0.01 + 3 * result.stderr)
    edge = causal.random_unfaithful_fraction(2, 0.5, 0.1, form="adjacency", draws=40_000, rng=0)
    assert edge.fraction == pytest.approx(0.5 * 0.1 / 0.99**0.5, abs=4 * edge.stderr)
