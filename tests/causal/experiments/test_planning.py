"""Designs and strategies, against exhaustive search over the members of a class."""

import itertools
import math
import random
from functools import cache

import pytest

from algstat_widgets import causal
from algstat_widgets.causal import Graph, interventional_cpdag
from algstat_widgets.core.errors import TooLarge


def build_chordal_dag(seed):
    """A class with no collider: each new node is joined to part of a clique."""
    rng, parents = random.Random(seed), {0: []}
    for y in range(1, 6):
        x = rng.randrange(y)
        parents[y] = [x, *(z for z in parents[x] if rng.random() < 0.6)]
    return Graph((x, y) for y in parents for x in parents[y])


DAGS = [
    *map(build_chordal_dag, range(8)),
    *(causal.random_dag(6, 2, rng=seed) for seed in range(4)),
]


def count_undirected_edges(graph):
    return sum(not edge.is_directed for edge in graph.edges)


@pytest.mark.parametrize("dag", DAGS, ids=range(len(DAGS)))
def test_plans_match_exhaustive_search(dag):
    graph, members = causal.cpdag(dag), tuple(causal.members(dag))
    outcomes = {(member, x): frozenset(member.parents(x)) for member in members for x in dag.nodes}

    @cache
    def count_experiments(remaining):
        splits = [
            [
                tuple(member for member in remaining if outcomes[member, x] == outcome)
                for outcome in possible_outcomes
            ]
            for x in dag.nodes
            if len(possible_outcomes := {outcomes[member, x] for member in remaining}) > 1
        ]
        return min((1 + max(map(count_experiments, split)) for split in splits), default=0)

    strategy = causal.optimal_strategy(graph)
    assert strategy.experiments == count_experiments(members) == len(strategy.play())
    for member in members[:4]:
        targets = strategy.play(member)
        assert (
            len(targets) <= strategy.experiments and interventional_cpdag(member, targets) == member
        )

    for x, edges in causal.best_target(graph).left_open.items():
        assert edges == max(
            count_undirected_edges(interventional_cpdag(member, [x])) for member in members
        )

    def is_identifying(targets, dags):
        return all(interventional_cpdag(member, targets) == member for member in dags)

    for targets, dags in [
        (causal.identifying_targets(graph), members),
        (causal.verifying_targets(dag), [dag]),
    ]:
        assert is_identifying(targets, dags)
        smaller_sets = itertools.combinations(dag.nodes, len(targets) - 1) if targets else ()
        assert not any(is_identifying(subset, dags) for subset in smaller_sets)
    assert is_identifying(causal.identifying_experiments(graph), members)


@pytest.mark.parametrize("size", [2, 3, 4, 8, 9])
def test_paths_and_cliques(size):
    path = Graph(itertools.pairwise(range(size))).skeleton()
    clique = Graph(itertools.combinations(range(size), 2)).skeleton()
    assert causal.optimal_strategy(path).experiments == math.floor(math.log2(size))
    assert causal.optimal_strategy(clique).experiments == size - 1
    assert len(causal.identifying_experiments(clique)) == math.ceil(math.log2(size))


def test_invalid_input_raises():
    strategy = causal.optimal_strategy("A --- B --- C")
    assert "pass cpdag(dag)" in repr(causal.best_target("A --> B"))
    with pytest.raises(ValueError, match="No DAG fits"):
        causal.best_target("A --- B --- C --- D --- A")
    with pytest.raises(ValueError, match="only together with A --> C"):
        causal.identifying_targets("A --> B --- C")
    with pytest.raises(ValueError, match="Unknown intervention target 'D'"):
        strategy.after("D")
    with pytest.raises(ValueError, match="not in the class"):
        strategy.play("A --> B <-- C")
    with pytest.raises(TooLarge, match="seconds="):
        causal.optimal_strategy(Graph(itertools.pairwise(range(60))).skeleton(), seconds=0)
