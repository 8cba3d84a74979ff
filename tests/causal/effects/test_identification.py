import itertools

import numpy as np
import pytest

from algstat_widgets import causal
from algstat_widgets.causal import DiscreteModel, Edge, Graph, backdoor_sets, do_rule, identify
from algstat_widgets.core.errors import TooLarge

NAPKIN = "W --> Z --> X --> Y; W <-> X; W <-> Y"


def generate_admg(rng, size, directed_probability=0.5, bidirected_probability=0.25):
    pairs = list(itertools.combinations(rng.permutation(list("ABCDEFG"[:size])).tolist(), 2))
    edges = [pair for pair in pairs if rng.random() < directed_probability]
    edges += [Edge(*pair, ">", ">") for pair in pairs if rng.random() < bidirected_probability]
    return Graph(edges, "ABCDEFG"[:size])


def create_discrete_model(admg, rng, levels=2):
    bidirected = [edge for edge in admg.edges if not edge.is_directed]
    edges = [edge for edge in admg.edges if edge.is_directed]
    edges += [(f"U{k}", end) for k, arc in enumerate(bidirected) for end in arc[:2]]
    return DiscreteModel.random(Graph(edges, admg.nodes), levels, rng=rng)


def compute_true_distribution(model, do, given, effect):
    """P(effect | do, given) from the model with its equations replaced."""
    table = np.empty([model.levels[node] for node in (*do, *given, *effect)])
    for levels in np.ndindex(table.shape[: len(do)]):
        joint = model.do(dict(zip(do, levels, strict=True))).joint()
        table[levels] = np.einsum(joint, range(joint.ndim), [*map(model.dag.index, given + effect)])
    return table / table.sum(tuple(range(-len(effect), 0)), keepdims=True)


def list_subsets(items):
    return [subset for k in range(len(items) + 1) for subset in itertools.combinations(items, k)]


@pytest.mark.parametrize(
    ("graph", "formula"),
    [
        ("Z --> X --> Y; Z --> Y", "Σ_{Z} P(Z) P(Y | Z, X)"),
        ("X --> M --> Y; X <-> Y", "Σ_{M} P(M | X) Σ_{X′} P(X′) P(Y | X′, M)"),
        (NAPKIN, "[Σ_{W} P(W) P(X | W, Z) P(Y | W, Z, X)] / [Σ_{W} P(W) P(X | W, Z)]"),
        ("Y --> X; X <-> Y", "P(Y)"),
    ],
)
def test_classic_formulas(graph, formula):
    result, model = (
        identify(graph, "X", "Y"),
        create_discrete_model(Graph.parse(graph), 0, levels=3),
    )
    assert str(result.formula) == f"P(Y | do(X)) = {formula}"
    assert np.allclose(
        result.formula.evaluate(model), compute_true_distribution(model, ["X"], [], ["Y"])
    )
    assert result.formula.arbitrary == (("Z",) if graph == NAPKIN else ())


def check_identification(rng, size):
    graph, names = generate_admg(rng, size), rng.permutation(list("ABCDEFG"[:size])).tolist()
    a, b, c = np.cumsum([rng.integers(1, 3), rng.integers(1, 3), rng.integers(2)])
    cause, effect, given = names[:a], names[a:b], names[b:c]
    result = identify(graph, cause, effect, given)
    if result.identifiable:
        model = create_discrete_model(graph, rng, {"A": 3})
        assert np.allclose(
            result.evaluate(model), compute_true_distribution(model, cause, given, effect)
        )
        return True
    outer, inner, _ = result.obstruction
    assert set(inner) < set(outer)
    assert set(cause + given) & set(outer)
    assert not set(cause) & set(inner)
    for part in outer, inner:
        bidirected = [edge for edge in graph.subgraph(part).edges if not edge.is_directed]
        assert len(Graph(bidirected, part).components()) == 1
    assert graph.subgraph(outer).ancestors(inner) == set(outer)
    assert set(inner) <= graph.subgraph(set(names) - set(cause)).ancestors(effect + given)
    return False


def test_formulas_match_interventions_and_obstructions_are_hedges():
    rng = np.random.default_rng(0)
    assert 20 < sum(check_identification(rng, rng.integers(4, 7)) for _ in range(200)) < 180


def test_evaluation_requires_identifiability_and_positivity():
    with pytest.raises(ValueError, match=r"not identifiable.*Hidden causes tie X, Y"):
        identify("Z --> X --> Y; X <-> Y", "X", "Y").evaluate(np.ones((2, 2, 2)))
    formula, counts = identify("Z --> X --> Y; Z --> Y", "X", "Y").formula, np.ones((3, 2, 2))
    counts[2] = 0
    assert np.allclose(formula.evaluate(counts), 0.5)
    counts[0, 1] = 0
    with pytest.raises(ValueError, match="undefined at X = 1"):
        formula.evaluate(counts)
    with pytest.raises(ValueError, match="one axis for each"):
        formula.evaluate(np.ones((2, 2)))
    with pytest.raises(ValueError, match="Count the cases"):
        identify("X --> Y", "X", "Y").evaluate(DiscreteModel.random("X --> Y").sample(9))


def test_node_names_are_escaped():
    result = identify([(r"$\x{<b>", "Y")], r"$\x{<b>", "Y")
    assert not {"$", "<"} & set(result.formula.latex())
    assert r"\x" not in result.formula.latex()
    assert "<b>," not in result._repr_html_()
    assert "&lt;b&gt;" in result._repr_html_()


@pytest.mark.parametrize("rule", [1, 2, 3])
def test_rule_applies_exactly_when_its_equation_holds(rule):
    rng, outcomes = np.random.default_rng(rule), set()
    for _ in range(60):
        graph = generate_admg(rng, 4, bidirected_probability=0.15)
        model = create_discrete_model(graph, rng)
        observed, interventional = (
            compute_true_distribution(model, ["A"], ["B", "C"], ["D"]),
            compute_true_distribution(model, "AB", ["C"], ["D"]),
        )
        without = compute_true_distribution(model, ["A"], ["C"], ["D"])[:, None]
        sides = {
            1: (observed, without),
            2: (interventional, observed),
            3: (interventional, without),
        }[rule]
        holds = bool(do_rule(graph, rule, "D", "B", do="A", given="C"))
        assert holds == np.allclose(*sides, rtol=0, atol=1e-11)
        outcomes.add(holds)
    assert outcomes == {True, False}


def iter_path_extensions(graph, path, target):
    if path[-1].target == target:
        yield path
        return
    for edge in graph.get_incident_edges(path[-1].target):
        if all(edge.target != step.source for step in path):
            yield from iter_path_extensions(graph, [*path, edge], target)


def is_visible(graph, edge):
    target_neighbours, parents = graph.neighbours(edge.target), graph.parents(edge.target)
    return any(
        all(step.at_source == ">" for step in path)
        and all(step.at_target == ">" and step.target in parents for step in path[:-1])
        for nonadjacent in set(graph.nodes) - {*target_neighbours, edge.target}
        for first in graph.get_incident_edges(edge.source)
        for path in iter_path_extensions(graph, [first], nonadjacent)
    )


def list_backdoor_sets_by_definition(graph, kind, x, y):
    """Definition 3.7 of Maathuis and Colombo, path by path."""

    def is_open(path, given):
        for before, after in itertools.pairwise(path):
            marks, node = (before.at_target, after.at_source), after.source
            tail = before.reversed().is_directed or after.is_directed
            is_unshielded = after.target not in graph.neighbours(before.source)
            if marks == (">", ">"):
                if not graph.descendants(node) & set(given):
                    return False
            elif node in given or not (tail or (">" not in marks and is_unshielded)):
                return False
        return True

    def list_paths(target):
        return [
            path
            for first in graph.get_incident_edges(x)
            for path in iter_path_extensions(graph, [first], target)
        ]

    allowed = [
        node
        for node in graph.nodes
        if node not in (x, y)
        and not any(all(step.at_source != ">" for step in path) for path in list_paths(node))
    ]
    backdoor_paths = [
        path
        for path in list_paths(y)
        if not path[0].is_directed or (kind in ("mag", "pag") and not is_visible(graph, path[0]))
    ]
    return [
        subset
        for subset in list_subsets(allowed)
        if not any(is_open(path, subset) for path in backdoor_paths)
    ]


def check_backdoor(rng, kind, size=5):
    admg = generate_admg(rng, size, 0.4, 0 if kind in ("dag", "cpdag") else 0.15)
    graph = causal.mag(admg) if kind in ("mag", "pag") else admg
    graph = getattr(causal, kind)(graph) if kind in ("cpdag", "pag") else graph
    result = backdoor_sets(graph, "A", "B", kind=kind)
    sets = list_backdoor_sets_by_definition(graph, kind, "A", "B")
    assert list(result.sets) == sets
    assert [subset for subset in list_subsets(graph.nodes) if subset in result] == sets
    assert list(result.minimal) == [a for a in sets if not any({*b} < {*a} for b in sets)]
    assert result.one in result.minimal if sets else result.reason
    model = create_discrete_model(admg, rng)
    for subset in sets[:2]:
        weights = compute_true_distribution(model, [], [], list(subset)) if subset else 1
        adjusted = compute_true_distribution(model, [], ["A", *subset], ["B"]) * np.expand_dims(
            weights, -1
        )
        assert np.allclose(
            adjusted.reshape(2, -1, 2).sum(1), compute_true_distribution(model, "A", [], ["B"])
        )
    return bool(sets)


@pytest.mark.parametrize("kind", ["dag", "admg", "cpdag", "mag", "pag"])
def test_backdoor_sets_match_the_definition_and_give_the_effect(kind):
    rng = np.random.default_rng(0)
    assert 5 < sum(check_backdoor(rng, kind) for _ in range(60)) < 55


def test_set_limit_applies_only_to_the_full_list(monkeypatch):
    monkeypatch.setattr("algstat_widgets.causal.effects.backdoor.MAX_SETS", 20)
    graph = Graph.parse("X --> Y; X <-- Z --> Y;" + ";".join(f"N{k}" for k in range(6)))
    result = backdoor_sets(graph, "X", "Y")
    assert result.minimal == (("Z",),)
    assert "{Z}" in repr(result)
    assert not backdoor_sets(graph, "X", "Y", latent="Z")
    with pytest.raises(TooLarge, match="more than 20"):
        _ = result.sets


@pytest.mark.parametrize(
    ("graph", "kind", "message"),
    [
        ("A --> B --- C", None, "would be undirected"),
        ("A --- B --- C --- D --- A", None, "No DAG fits"),
        ("A --> C --> B; A <-> B", "mag", "not a MAG"),
        ("A --- B", "mag", "selection bias"),
        ("A o-> B o-o C", None, "not a PAG"),
        ("A o-o B o-o C o-o D o-o A", None, "not a PAG"),
        ("A o-o B; A o-> B", None, "two edges"),
        ("A --> B --> A", None, "cycle"),
        ("A --> B", "MAG", "Did you mean 'mag'"),
        ("A --> C", None, "Unknown node"),
    ],
)
def test_invalid_graphs_are_rejected(graph, kind, message):
    with pytest.raises(ValueError, match=message):
        backdoor_sets(graph, "A", "B", kind=kind)


def test_query_arguments_are_validated():
    with pytest.raises(ValueError, match="both hold X"):
        identify("X --> Y", "X", ["X", "Y"])
    with pytest.raises(ValueError, match="at least one"):
        identify("X --> Y", [], "Y")
    with pytest.raises(ValueError, match="1, 2 and 3"):
        do_rule("X --> Y", 4, "Y", "X")
