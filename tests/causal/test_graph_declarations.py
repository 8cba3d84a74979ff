"""Every public function that takes a graph honours its kind and roles, or rejects them."""

import inspect
import itertools
import pickle
import random

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings

from algstat_widgets import causal
from algstat_widgets.causal import Graph, LinearModel, Oracle, Statement
from algstat_widgets.causal.models.noises import NOISES
from algstat_widgets.causal.structure.open_paths import iter_simple_paths
from algstat_widgets.core.errors import TooLarge
from tests.causal.strategies import dags, iter_statements

PLAIN = Graph.parse("U --> X --> Y; U --> Y; X --> S <-- W")
LATENT = PLAIN.annotate(latent="U")
SELECTED = PLAIN.annotate(selected="S")
MAG, PAG = PLAIN.annotate(kind="mag"), causal.pag(PLAIN)
VARIANTS = {"latent": LATENT, "selected": SELECTED, "MAG": MAG, "PAG": PAG}
DATA = LinearModel(PLAIN, 0.5).sample(50, rng=0)
EQUATIONS = dict.fromkeys("XYS", lambda *inputs: sum(inputs))
STRUCTURE_ONLY = dict.fromkeys(VARIANTS)
SEPARATION = {"latent": True, "selected": False, "MAG": True}
OBSERVED_COLUMNS = {"latent": ["X", "Y", "S", "W"]}

# Each entry has a call, and its expected result for each variant that is accepted. None stands
# for the result on PLAIN. A variant that is not listed must be rejected by name.
CONTRACTS = {
    "as_graph": (lambda f, g: f(g) is g, STRUCTURE_ONLY),
    "as_dag": (lambda f, g: f(g), {}),
    "as_admg": (lambda f, g: f(g), {"latent": LATENT}),
    "as_mag": (lambda f, g: f(g), {"latent": LATENT, "selected": SELECTED, "MAG": MAG}),
    "as_cpdag": (lambda f, g: f(g), {}),
    "colliders": (lambda f, g: f(g), STRUCTURE_ONLY),
    "shd": (lambda f, g: f(g, PLAIN), {"latent": 0, "selected": 0, "MAG": 0, "PAG": 5}),
    "d_separated": (lambda f, g: f(g, "X", "W"), SEPARATION),
    "m_separated": (lambda f, g: f(g, "X", "W"), SEPARATION),
    "d_connected": (lambda f, g: "W" not in f(g, "X"), SEPARATION),
    "paths": (lambda f, g: not f(g, "X", "W").open, SEPARATION),
    "Oracle": (
        lambda f, g: ("".join(f(g).nodes), causal.independence_test(f(g), "X", "W").pvalue),
        {"latent": ("XYSW", 1), "selected": ("UXYW", 0), "MAG": ("UXYSW", 1)},
    ),
    "associahedron": (
        lambda f, g: set(f(g.subgraph("UXSW")).orders[0]),
        {"latent": set("XSW"), "selected": set("UXW"), "MAG": set("UXSW")},
    ),
    "latent_projection": (
        lambda f, g: f(g),
        {"latent": Graph.parse("X --> Y <-> X --> S <-- W"), "selected": SELECTED},
    ),
    "mag": (
        lambda f, g: f(g),
        {
            "latent": Graph.parse("Y <-- X --> S <-- W"),
            "selected": Graph.parse("W --- X --- U --> Y <-- X"),
            "MAG": MAG,
        },
    ),
    "pag": (
        lambda f, g: f(g),
        {
            "latent": causal.pag(PLAIN, "U"),
            "selected": causal.pag(PLAIN, selection="S"),
            "MAG": PAG,
        },
    ),
    "identify": (lambda f, g: f(g, "X", "Y").identifiable, {"latent": False}),
    "backdoor_sets": (
        lambda f, g: f(g, "X", "Y").exists,
        {"latent": False, "MAG": False, "PAG": False},
    ),
    "do_rule": (lambda f, g: f(g, 2, "Y", "X").holds, {"latent": False}),
    "verma_constraints": (lambda f, g: f(g), {"latent": []}),
    "LinearModel": (lambda f, g: list(f(g, 1).do({"X": 0}).sample(2)), OBSERVED_COLUMNS),
    "StructuralModel": (lambda f, g: list(f(g, EQUATIONS).sample(2)), OBSERVED_COLUMNS),
    "DiscreteModel": (lambda f, g: list(f.random(g).do({"X": 0}).sample(2)), OBSERVED_COLUMNS),
    "run_experiments": (
        lambda f, g: list(f(LinearModel.random(g), ["X"], 2))[:-1],
        OBSERVED_COLUMNS,
    ),
    "covariance": (lambda f, g: f(g, 1).tolist(), {"latent": None}),
    "treks": (lambda f, g: f(g, "X", "Y"), {"latent": None}),
    "trek_rule": (lambda f, g: f(g, "X", "Y"), {"latent": None}),
    "almost_principal_minor": (lambda f, g: f(g, 1, Statement("X", "Y")), {"latent": None}),
    "dependences": (lambda f, g: f(g, 1), {}),
    "hypersurfaces": (lambda f, g: f(g, max_given=0), {}),
    "unfaithful_fraction": (lambda f, g: f(g, 0.1, draws=2), {}),
    "Knowledge": (lambda f, g: f(required=g), {}),
    "bic": (lambda f, g: f(DATA, g), {}),
    "ida": (lambda f, g: f(DATA, g, "X", "Y"), {}),
    "ida_ranking": (lambda f, g: f(DATA, g, "Y"), {}),
    "interventional_cpdag": (lambda f, g: f(g, ["X"]), {}),
    "interventionally_equivalent": (lambda f, g: f(PLAIN, g, ["X"]), {}),
    **dict.fromkeys(["equivalent", "sid", "sid_bounds"], (lambda f, g: f(PLAIN, g), {})),
    **dict.fromkeys(
        [
            *("cpdag", "meek", "member", "members", "class_size", "best_target"),
            *("identifying_targets", "identifying_experiments", "verifying_targets"),
            "optimal_strategy",
        ],
        (lambda f, g: f(g), {}),
    ),
}
GRAPH_PARAMETERS = {"graph", "dag", "admg", "first", "truth", "guess", "model", "required"}


def test_every_function_that_takes_a_graph_has_a_contract():
    exports = {name: getattr(causal, name) for name in causal.__all__}
    takes_graph = {
        name
        for name, value in exports.items()
        if not hasattr(value, "__dataclass_fields__")  # results are not inputs
        and not hasattr(value, "_fields")
        and GRAPH_PARAMETERS & set(inspect.signature(value).parameters)
    }
    assert takes_graph == set(CONTRACTS)


@pytest.mark.parametrize("name", CONTRACTS)
def test_declarations_are_honoured_or_rejected(name):
    (call, accepted), function = CONTRACTS[name], getattr(causal, name)
    plain_result = call(function, PLAIN)
    call(function, PLAIN.annotate(kind="dag", exposure="X", outcome="Y", adjusted="W"))
    for variant, graph in VARIANTS.items():
        if variant in accepted:
            expected = plain_result if accepted[variant] is None else accepted[variant]
            assert call(function, graph) == expected, variant
        else:
            with pytest.raises(ValueError, match="PAG|circle" if variant == "PAG" else variant):
                call(function, graph)


def test_latent_role_is_obeyed():
    graph = Graph.from_dagitty("dag { U [latent] U -> X U -> Y X -> Y }")
    assert not causal.identify(graph, "X", "Y").identifiable
    assert not causal.backdoor_sets(graph, "X", "Y").exists
    with pytest.raises(ValueError, match="latent"):
        causal.identify(graph, "X", "Y", given="U")


def test_graph_kind_is_obeyed():
    assert not causal.backdoor_sets(Graph.from_dagitty("mag { X -> Y }"), "X", "Y").exists
    assert causal.backdoor_sets("mag { Z -> X -> Y }", "X", "Y").exists
    assert not causal.backdoor_sets(causal.mag("X --> Y; X <-> Y"), "X", "Y").exists
    with pytest.raises(ValueError, match="declared a mag"):
        causal.backdoor_sets("mag { X -> Y }", "X", "Y", kind="dag")
    with pytest.raises(ValueError, match="selection bias"):
        causal.class_size("dag { X -- Y }")
    with pytest.raises(ValueError, match="PDAG"):
        causal.pag("pdag { X -- Y }")
    with pytest.raises(ValueError, match="different meanings"):
        causal.shd("dag { X -> Y }", "mag { X -> Y }")
    assert causal.colliders("mag { A <-> B <- C }") == [("A", "B", "C")]


def test_search_results_are_not_read_as_admgs():
    oracle = Oracle("A <-> B <-> C <-> D <-> A")
    with pytest.raises(ValueError, match="PAG"):
        causal.identify(causal.fci(oracle).graph, "A", "B")
    with pytest.raises(ValueError, match="conflicting"):
        causal.identify(causal.pc(oracle).graph, "A", "B")


def test_front_door_formula_with_a_latent_node_gives_the_interventional_distribution():
    graph = Graph.parse("dag { X [exposure] Y [outcome] U [latent] X -> M -> Y X <- U -> Y }")
    model, formula = causal.DiscreteModel.random(graph, rng=0), causal.identify(graph).formula
    assert "U" not in str(formula)
    assert formula.evaluate(model)[1, 0] == pytest.approx(model.do({"X": 1}).probability({"Y": 0}))


def test_model_covariance_omits_latent_nodes():
    covariance = LinearModel("X <-- U --> Y; U [latent]", 1).covariance()
    assert covariance.nodes == ("X", "Y")
    np.testing.assert_allclose(covariance.matrix, [[2, 1], [1, 2]])


@pytest.mark.parametrize("noise", [*NOISES, causal.blended_noise(-0.5)])
def test_models_pickle(noise):
    linear = LinearModel(LATENT, 0.5, noise=noise)
    structural = causal.StructuralModel("X --> Y", {"Y": np.add}, noise).do({"X": 1})
    for model in linear, linear.do({"X": 1}), structural:
        assert pickle.loads(pickle.dumps(model)).sample(5, rng=0).equals(model.sample(5, rng=0))


def test_adjusted_nodes_are_in_every_backdoor_set():
    graph = Graph.parse("dag { X [e] Y [o] M [a] X <- A -> M <- B -> Y X -> Y -> D }")
    assert set(map(frozenset, causal.backdoor_sets(graph).minimal)) == {
        frozenset("MA"),
        frozenset("MB"),
    }
    assert "D as adjusted" in causal.backdoor_sets(graph.annotate(adjusted="D")).reason


def generate_admg(generator, node_count):
    pairs = list(itertools.combinations(range(node_count), 2))
    edges = [pair for pair in pairs if generator.random() < 0.35]
    edges += [(*pair, ">", ">") for pair in pairs if generator.random() < 0.07]
    return Graph(edges, range(node_count))


def test_backdoor_sets_agree_with_enumeration():
    generator = random.Random(0)
    for _ in range(150):
        others, graph = generator.sample([0, 1, 2, 3, 4, 6], 6), generate_admg(generator, 8)
        latent, adjusted = others[: generator.randint(0, 1)], others[1 : generator.randint(1, 2)]
        graph = graph.annotate(latent=latent, adjusted=adjusted)
        back_doors = Graph((e for e in graph.edges if e[::2] != (5, "-")), graph.nodes)
        candidates = set(others) - set(latent) - graph.descendants(5)
        expected = [
            nodes
            for size in range(7)
            for nodes in itertools.combinations(sorted(candidates), size)
            if set(adjusted) <= set(nodes) and causal.d_separated(back_doors, 5, 7, list(nodes))
        ]
        minimal = [a for a in expected if not any(set(b) < set(a) for b in expected)]
        result = causal.backdoor_sets(graph, 5, 7)
        assert list(result.sets) == expected and list(result.minimal) == minimal
        assert result.one in (minimal or [None])


def test_minimal_sets_do_not_need_the_list_of_all_sets():
    graph = "X <-- Z --> Y; X --> Y; " + "; ".join(f"V{index} --> Y" for index in range(40))
    assert causal.backdoor_sets(graph, "X", "Y").minimal == (("Z",),)


@settings(derandomize=True, max_examples=40)
@given(dags(5))
def test_separation_in_a_cpdag_is_that_of_its_members(dag):
    cpdag = causal.cpdag(dag)
    for x, y, z in iter_statements(dag.nodes):
        assert causal.d_separated(cpdag, x, y, z) == causal.d_separated(dag, x, y, z)


def test_undirected_edge_between_two_colliders():
    cpdag = causal.cpdag("A --> B --> C; D --> C; A --> C; D --> B")
    assert causal.d_separated(cpdag, "A", "D")
    assert causal.independence_test(Oracle(cpdag), "A", "D").pvalue == 1
    with pytest.raises(ValueError, match="no definite status"):
        causal.paths(cpdag, "A", "D")


def test_simple_paths_agree_with_networkx():
    generator = random.Random(0)
    for _ in range(100):
        graph = generate_admg(generator, 9).skeleton()
        peer, (start, end) = graph.to_networkx().to_undirected(), generator.sample(graph.nodes, 2)
        actual = [[edge.target for edge in path] for path in iter_simple_paths(graph, start, end)]
        assert sorted(actual) == sorted(path[1:] for path in nx.all_simple_paths(peer, start, end))


def test_unresolvable_threshold_is_rejected():
    with pytest.raises(ValueError, match="rounding error"):
        causal.unfaithful_fraction(PLAIN, 1e-12)


def test_long_computations_are_limited():
    complete = Graph(itertools.combinations(range(16), 2))
    assert len(causal.paths(Graph([*complete.edges, ("Y", 0)]), 0, "Y").all) == 1
    for call in [
        lambda: causal.treks(complete, 14, 15),
        lambda: causal.hypersurfaces(complete, max_given=1, seconds=0.05),
        lambda: causal.sid_bounds("A --> B", "A --- B", seconds=0),
        lambda: causal.unfaithful_fraction(complete, 1e-7, seconds=0.05),
        lambda: causal.random_unfaithful_fraction(16, 3, 1e-7, seconds=0.05),
        lambda: causal.backdoor_sets(complete, 14, 15, seconds=0).minimal,
    ]:
        with pytest.raises(TooLarge):
            call()
