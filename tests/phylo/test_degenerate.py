from functools import wraps

import numpy as np
import pytest

from algstat_widgets import phylo
from algstat_widgets.io import Alignment
from algstat_widgets.phylo.invariants.simulation_study import METHODS
from tests.degenerate import (
    Call,
    generate_degenerate_values,
    list_untested_functions,
    parametrize_calls,
)

TREE = phylo.Tree.parse("(a:0.3,b:0.2,(c:0.3,d:0.4):0.2);")
CLAW = phylo.Tree.parse("(a:0.3,b:0.2,c:0.3);")
ALIGNMENT = phylo.simulate(TREE, 300, "K80", rng=0)
TAXA = list("abcd")
COUNTS = phylo.pattern_counts(ALIGNMENT)
ROW, UNIFORM_BINARY = np.array([0.7, 0.15, 0.1, 0.05]), np.full(2, 0.5)
MATRIX = np.array([[0.9, 0.1], [0.2, 0.8]])


@generate_degenerate_values.register
def _(value: Alignment):
    sequences = {name: value[name] for name in value.names}
    first = value.names[0]
    changed = [
        *(dict(list(sequences.items())[:count]) for count in (1, 3)),
        *({name: text[:sites] for name, text in sequences.items()} for sites in (1, 2)),
        *(dict.fromkeys(sequences, text) for text in ("AAAA", "----", sequences[first])),
        sequences | {first: "N" * value.sites},
    ]
    return [{}, *map(Alignment, changed)]


@generate_degenerate_values.register
def _(value: phylo.Tree):
    caterpillar = "(" * 520 + "t:1" + "".join(f",t{n}:1):1" for n in range(520)) + ";"
    lengths = None, 0, -1, np.nan, 1e300, np.array([0.1, 0.2]), np.array([])
    *others, last = value.children
    modified_trees = [
        phylo.Tree(children=(*others, phylo.Tree(last.name, length, last.children)))
        for length in lengths
    ]
    return [
        "",
        "a;",
        "(a:1,b:1);",
        "((a:1,b:1):1);",
        "(a:1,a:1);",
        "(a,b",
        caterpillar,
        *modified_trees,
    ]


@generate_degenerate_values.register
def _(value: phylo.Model):
    five_states = phylo.RateMatrix(np.ones((5, 5)), np.full(5, 0.2))
    one_branch = phylo.GeneralMarkov(np.full(4, 0.25), {"a": np.eye(4)})
    return ["no such name", None, "CFN", five_states, one_branch, phylo.with_gamma("JC69", 0.01, 2)]


def wrap_with_distribution_check(build):
    """Wrap a model constructor to check that the model gives a probability distribution."""

    @wraps(build)
    def check_distribution(*arguments, **keywords):
        patterns = phylo.pattern_probabilities("(a:0.1,b:2);", build(*arguments, **keywords))
        assert patterns.min() >= 0
        assert patterns.sum() == pytest.approx(1)

    return check_distribution


K80 = phylo.K80()
MODELS = [
    Call(wrap_with_distribution_check(phylo.JC69)),
    Call(wrap_with_distribution_check(phylo.K80)),
    Call(wrap_with_distribution_check(phylo.K81)),
    Call(wrap_with_distribution_check(phylo.GTR), [1, 2, 1, 1, 2, 1], ROW),
    Call(wrap_with_distribution_check(phylo.StrandSymmetric), [1, 2, 1, 1, 2, 1]),
    Call(wrap_with_distribution_check(phylo.RateMatrix), [[0, 1], [2, 0]], UNIFORM_BINARY),
    Call(
        wrap_with_distribution_check(phylo.GeneralMarkov),
        UNIFORM_BINARY,
        {"a": MATRIX, "b": MATRIX},
    ),
    Call(wrap_with_distribution_check(phylo.Mixture), ["JC69", "K80"], UNIFORM_BINARY),
    Call(wrap_with_distribution_check(phylo.with_gamma), K80, 0.5),
]
CALLS = [
    Call(phylo.Tree.parse, "(a,b);"),
    Call(phylo.quartet, [0.1] * 5),
    Call(K80.matrix, [0.1, 1]),
    Call(phylo.CFN().matrix, [0.1, 1]),
    Call(phylo.GTR([1, 2, 1, 1, 2, 1], ROW).matrix, [0.1, 1]),
    Call(phylo.random_model, CLAW, "JC69", rng=0),
    Call(phylo.symbolic_model, CLAW, "CFN"),
    Call(phylo.pattern_probabilities, TREE, K80, TAXA),
    Call(phylo.pattern_counts, ALIGNMENT, TAXA),
    Call(phylo.simulate, TREE, 20, K80, rng=0),
    Call(phylo.simulate_coalescent, TREE, 20, model=K80, rng=0),
    Call(phylo.lake_classes, COUNTS),
    Call(phylo.lake_invariants, COUNTS),
    Call(phylo.lake_test, ALIGNMENT, TAXA),
    Call(phylo.LakeResult.from_counts, COUNTS),
    Call(phylo.parsimony_support, COUNTS),
    Call(phylo.recovery_rates, [0.1] * 5, [50, 100], K80, methods=list(METHODS), draws=2, rng=0),
    Call(phylo.agreement_invariants, COUNTS),
    Call(phylo.determinant_invariants, COUNTS),
    Call(phylo.fourier_transform, COUNTS),
    Call(phylo.monomial_map, TREE, "CFN", TAXA),
    Call(phylo.tree_invariants, TREE, "CFN", TAXA),
    Call(phylo.tree_invariants(TREE, "CFN").vanish_on, TREE),
    Call(phylo.flattening, COUNTS, [0, 1]),
    Call(phylo.quartet_scores, COUNTS, "erik+2", 2),
    Call(phylo.SplitScores.from_counts, COUNTS, TAXA, "split", 1),
    Call(phylo.split_scores, ALIGNMENT, TAXA, classes=1),
    Call(phylo.all_quartet_scores, ALIGNMENT, classes=1),
    Call(phylo.split_score, ALIGNMENT, TAXA[:2], taxa=TAXA, window=299, step=200),
    Call(phylo.svd_tree, ALIGNMENT),
    Call(phylo.infer_tree, ALIGNMENT, classes=1, draws=20, rng=0),
    Call(phylo.infer_tree, ALIGNMENT, model="HKY", outgroup="a", seconds=60, rng=0),
    Call(phylo.fit_tree, ALIGNMENT, TREE, "K80"),
    Call(phylo.compute_log_likelihood, ALIGNMENT, TREE, "K80"),
    Call(phylo.run_symmetry_test, ALIGNMENT),
    Call(phylo.hybrid_test, ALIGNMENT, *TAXA),
    Call(phylo.scan_hybrids, ALIGNMENT, TAXA[0], populations={name: [name] for name in TAXA}),
    Call(phylo.select_model, ALIGNMENT, TAXA),
    Call(phylo.ModelChoice.from_counts, COUNTS),
    Call(phylo.mixture_dimension, "K80", 4),
    Call(phylo.model_dimension, CLAW, "CFN"),
    Call(phylo.recover_parameters, phylo.pattern_probabilities(CLAW, "CFN")),
    Call(phylo.critical_points, CLAW, "CFN", [[[9, 2], [3, 1]], [[2, 1], [2, 8]]]),
    Call(phylo.critical_points, CLAW, "CFN", ALIGNMENT),
    Call(phylo.k81_eigenvalues, ROW),
    Call(phylo.k81_rates, ROW),
    Call(phylo.k81_row, ROW[1:]),
    Call(phylo.is_embeddable, ROW),
]


@parametrize_calls(MODELS + CALLS)
def test_degenerate_input(call):
    call.assert_handles_degenerate_input()


def test_every_public_function_is_covered():
    assert set(list_untested_functions(phylo, CALLS)) <= {call.function.__name__ for call in MODELS}
