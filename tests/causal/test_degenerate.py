import itertools
from math import nan

import numpy as np

from algstat_widgets import causal
from algstat_widgets.causal import (
    Covariance,
    CyclicModel,
    DiscreteModel,
    Graph,
    Knowledge,
    LinearModel,
    Oracle,
    Statement,
    StructuralModel,
)
from tests.degenerate import (
    Call,
    generate_degenerate_values,
    list_untested_functions,
    parametrize_calls,
)


class GraphText(str):
    """A graph in a text format."""


@generate_degenerate_values.register
def _(value: GraphText):
    corrupted = [value[:-1], value[1:], value * 2, value.replace(" ", ""), value.replace("A", "\0")]
    return ["", ";", "-->", '"A', r'"\A" --> B', "A --> A", "{" * 999, *corrupted]


@generate_degenerate_values.register
def _(value: Graph):
    nodes, edges, (x, y, *_) = value.nodes, value.edges, value.edges[0]
    subgraphs = [value.subgraph(nodes[:count]) for count in (0, 1, 2)]
    extreme = [Graph(nodes=nodes), Graph(itertools.combinations(nodes, 2)), value.skeleton()]
    added = [Graph([*edges, edge], nodes) for edge in [(y, x), (x, y, ">", ">"), (x, 1)]]
    changed = [Graph([(x, y, *marks), *edges[1:]], nodes) for marks in ("oo", ">>", "-o")]
    return [*subgraphs, *extreme, *added, *changed, None, [(x, nan)], [([x], y)], np.eye(2)]


@generate_degenerate_values.register
def _(value: LinearModel | DiscreteModel | CyclicModel):
    linear = [LinearModel(DAG, 0, 0), LinearModel(DAG, 1e200), LinearModel("", [])]
    return [*linear, DiscreteModel.random(DAG, 1), DiscreteModel("", {}), DAG, None]


@generate_degenerate_values.register
def _(value: Oracle):
    graphs = "A", "A; B; C", "A <-> B <-> C", "A --- B --- C --- D --- A"
    return [*map(Oracle, graphs), Oracle(DAG, ["A", "C"]), DAG, None]


@generate_degenerate_values.register
def _(value: Covariance):
    wide = Covariance.from_data(LinearModel("A --> B --> C; D; E", 1).sample(4, rng=0))
    return [Covariance([[1]], "A"), Covariance(np.eye(3), "ABC", 4), wide, Oracle(DAG)]


@generate_degenerate_values.register
def _(value: Knowledge):
    complete = Graph(itertools.combinations("ABC", 2))
    extreme = [Knowledge(complete), Knowledge(forbidden=complete.skeleton())]
    invalid = [Knowledge("A --> Q"), Knowledge(tiers="ABA"), Knowledge("A --> B", "A --> B")]
    return [*extreme, *invalid, Knowledge(tiers=[[], "C", "A"]), "A --> B"]


@generate_degenerate_values.register
def _(value: Statement):
    return [Statement("A", "A"), Statement("A", "Q"), Statement("A", "B", ("A",)), ("A",)]


DAG = Graph.parse("A --> B --> C; A --> C")
CPDAG, FRONT_DOOR = causal.cpdag(DAG), Graph.parse("A --> B --> C; A <-> C")
VERMA = Graph.parse("A --> B --> C --> D; B <-> D")
WEIGHTS, SIGMA = [0.9, -0.5, 0.8], [[1, 0.5, 0.2], [0.5, 1, 0.3], [0.2, 0.3, 1]]
LINEAR, DISCRETE = LinearModel(DAG, WEIGHTS), DiscreteModel.random(DAG, rng=0)
NONLINEAR = StructuralModel("A --> B", {"B": np.hypot})
CYCLIC = CyclicModel({("A", "B"): 0.5, ("B", "A"): -0.5})
DATA, CATEGORIES = LINEAR.sample(24, rng=0), DISCRETE.sample(60, rng=0)
MIXED = DATA.assign(B=DATA["B"] > 0, C=DATA["C"].clip(0))
TRIALS = causal.run_experiments(LINEAR, [None, *"ABC"], 8, rng=0)
COUNTED_TRIALS = causal.run_experiments(DISCRETE, [None, "B"], 40, rng=0)
ORACLE, COVARIANCE, KNOWLEDGE = Oracle(DAG), LINEAR.covariance(100), Knowledge("A --> B")
FORMULA, STRATEGY = causal.identify(FRONT_DOOR, "A", "C"), causal.optimal_strategy(CPDAG)
(CONSTRAINT,) = causal.verma_constraints(VERMA)
TESTS = causal.FisherZ(DATA), causal.RankTest(DATA), causal.GSquare(CATEGORIES), ORACLE

UNARY_GRAPH_FUNCTIONS = [
    *(causal.as_graph, causal.as_dag, causal.as_cpdag, causal.as_admg, causal.as_mag),
    *(causal.colliders, causal.cpdag, causal.member, causal.members, causal.class_size),
    *(causal.meek, causal.hypersurfaces, causal.associahedron, causal.verifying_targets),
]
GRAPHS = [
    *(Call(function, DAG) for function in UNARY_GRAPH_FUNCTIONS),
    *(Call(function, GraphText("A --> B o-o C")) for function in (causal.as_graph, Graph.parse)),
    Call(Graph.from_dot, GraphText(DAG.to_dot())),
    Call(Graph.from_dagitty, GraphText(FRONT_DOOR.to_dagitty())),
    Call(Graph.from_networkx, DAG.to_networkx()),
    Call(Graph, [("A", "B"), ("B", "C", "o", ">")], ["C", "D"]),
    Call(causal.as_dag, [(0, 1), (1, 2)]),
    *(Call(method, "B") for method in (DAG.index, DAG.parents, DAG.children, DAG.neighbours)),
    *(Call(method, ["A", "B"]) for method in (DAG.ancestors, DAG.descendants, DAG.subgraph)),
    *(
        Call(f, DAG, "A", "C", ["B"])
        for f in (causal.d_separated, causal.m_separated, causal.paths)
    ),
    *(Call(f, DAG, DAG) for f in (causal.equivalent, causal.shd, causal.sid, causal.sid_bounds)),
    *(Call(f, 3) for f in (causal.count_dags, causal.count_singletons, causal.count_classes)),
    *(Call(function, 3) for function in (causal.census, causal.permutohedron)),
    Call(causal.d_connected, DAG, "A", ["B"]),
    Call(causal.random_dag, 4, rng=0),
]
MODELS = [
    Call(StructuralModel, NONLINEAR.dag, NONLINEAR.equations),
    Call(LinearModel, DAG, WEIGHTS, [1, 2, 3]),
    Call(LinearModel, DAG, LINEAR.weights, {"A": 2}),
    Call(LinearModel.random, DAG, rng=0),
    Call(DiscreteModel, DAG, DISCRETE.tables),
    Call(DiscreteModel.random, DAG, rng=0),
    Call(CyclicModel, {("A", "B"): 0.5, ("B", "A"): 1}, {("A", "B"): 0.5}),
    *(Call(model.sample, 5, rng=0) for model in (LINEAR, NONLINEAR, DISCRETE, CYCLIC)),
    *(Call(model.do, {"A": 1, "B": 0}) for model in (LINEAR, NONLINEAR, DISCRETE, CYCLIC)),
    Call(LINEAR.effect, "A", "C"),
    Call(LINEAR.covariance, 50),
    Call(DISCRETE.probability, {"C": 1}, {"A": 0}),
    Call(DISCRETE.randomized, ["A", "B"]),
    Call(causal.blended_noise, 0.3),
    Call(causal.covariance, DAG, WEIGHTS),
    Call(causal.partial_correlation, SIGMA, 0, 1, [2]),
    *(Call(function, DAG, "B", "C") for function in (causal.treks, causal.trek_rule)),
    Call(causal.almost_principal_minor, DAG, WEIGHTS, Statement("A", "B", ("C",))),
    Call(causal.dependences, DAG, WEIGHTS, max_given=1),
    Call(causal.dependences(DAG, WEIGHTS).lost_edges, 0.1),
    Call(causal.unfaithful_fraction, DAG, [0.1, 0.2], draws=20, max_given=1, rng=0),
    Call(causal.random_unfaithful_fraction, 3, 1.5, 0.1, draws=20, rng=0),
]
LEARNING = [
    Call(Covariance, SIGMA, ["A", "B", "C"], 50),
    *(Call(reader, DATA) for reader in (Covariance.from_data, causal.FisherZ, causal.RankTest)),
    Call(causal.GSquare, CATEGORIES),
    Call(causal.RegressionTest, MIXED),
    Call(causal.as_cases, MIXED, types={"A": "continuous"}, weights=np.arange(24)),
    *(Call(search, MIXED) for search in (causal.pc, causal.ges)),
    Call(Oracle, DAG, ["B"]),
    Call(Knowledge, DAG, CPDAG, [["A"], ["B", "C"]]),
    *(Call(test.pvalues, np.array([[0, 1, 2], [2, 1, 0]])) for test in TESTS),
    Call(TESTS[0].compute_threshold, 0.05),
    Call(causal.independence_test, DATA, "A", "B", ["C"]),
    Call(causal.pc, DATA.to_numpy(), max_given=1, seconds=60, record=True),
    Call(causal.pc, CATEGORIES, test="g2", knowledge=KNOWLEDGE),
    Call(causal.pc, COVARIANCE),
    Call(causal.ges, DATA, max_parents=2, record=True),
    Call(causal.ges, COVARIANCE, max_parents=2),
    Call(causal.exact_search, CATEGORIES, score="discrete", max_parents=2),
    Call(causal.exact_search, ORACLE),
    Call(causal.mmhc, DATA, test="rank", max_given=1),
    Call(causal.bic, DATA, DAG),
    Call(causal.bic, COVARIANCE, DAG),
    Call(causal.minimal_imap, DATA, ["C", "A", "B"]),
    Call(causal.sparsest_permutation, DATA),
    Call(causal.greedy_sparsest_permutation, DATA, start=["C", "A", "B"], restarts=1, rng=0),
    Call(causal.associahedron, COVARIANCE),
    *(Call(search, DATA.to_numpy()) for search in (causal.lingam, causal.equal_variances)),
    Call(causal.equal_variances, ORACLE),
    Call(causal.additive_noise, DATA[["A", "B"]].to_numpy()),
    Call(causal.cause_or_effect, DATA["A"].to_numpy(), DATA["B"].to_numpy()),
]
EXPERIMENTS = [
    Call(causal.run_experiments, LINEAR, [None, ("A", "B")], 5, rng=0),
    Call(causal.interventional_cpdag, DAG, ["A", ("B", "C")]),
    Call(causal.interventionally_equivalent, DAG, DAG, ["A"]),
    Call(causal.gies, TRIALS),
    Call(causal.gies, COUNTED_TRIALS, score="discrete"),
    Call(causal.gies, DATA.to_numpy(), np.eye(24, 3)),
    Call(causal.igsp, TRIALS, restarts=0, rng=0),
    Call(causal.igsp, COUNTED_TRIALS, test="g2", restarts=0, rng=0),
    *(Call(search, ORACLE, ["B"]) for search in (causal.gies, causal.igsp)),
    Call(causal.linear_cyclic, TRIALS),
    *(Call(plan, CPDAG) for plan in (causal.best_target, causal.optimal_strategy)),
    *(Call(plan, CPDAG) for plan in (causal.identifying_targets, causal.identifying_experiments)),
    Call(STRATEGY.after, "B", DAG),
    Call(STRATEGY.play, DAG),
]
HIDDEN = [
    Call(causal.latent_projection, DAG, ["A"]),
    *(Call(function, VERMA, ["A"], ["D"]) for function in (causal.mag, causal.pag)),
    Call(causal.fci, DATA, knowledge=KNOWLEDGE, max_given=1),
    Call(causal.rfci, COVARIANCE),
    Call(causal.fci_plus, ORACLE),
    Call(causal.verma_constraints, FRONT_DOOR, ["B"]),
    Call(CONSTRAINT.gap, DiscreteModel.random("A --> B --> C --> D", rng=0)),
    Call(CONSTRAINT.values, np.arange(1, 17).reshape(2, 2, 2, 2), list("ABCD")),
    Call(causal.instrumental_inequality, np.arange(8).reshape(2, 2, 2)),
    *(Call(causal.instrumental_inequality, data, *"ABC") for data in (CATEGORIES, DISCRETE)),
]
EFFECTS = [
    Call(causal.do_rule, FRONT_DOOR, 2, "C", "B", given=["A"]),
    Call(causal.backdoor_sets, DAG, "B", "C", latent=["A"]),
    Call(causal.backdoor_sets, DAG, "B", "C", kind="mag"),
    Call(causal.identify, FRONT_DOOR, ["A"], ["C"], ["B"]),
    Call(FORMULA.evaluate, DISCRETE.joint(), ["A", "B", "C"]),
    Call(FORMULA.formula.evaluate, DISCRETE),
    Call(causal.ida, DATA, CPDAG, "A", "C"),
    Call(causal.ida, COVARIANCE, CPDAG, "A", "C", method="global"),
    Call(causal.ida_ranking, DATA, CPDAG, "C"),
    Call(causal.ida_stability, DATA, "C", top=1, draws=2, rng=0),
]
CALLS = GRAPHS + MODELS + LEARNING + EXPERIMENTS + HIDDEN + EFFECTS


@parametrize_calls(CALLS)
def test_degenerate_input(call):
    call.assert_handles_degenerate_input()


def test_every_public_function_is_covered():
    assert list_untested_functions(causal, CALLS) == []
