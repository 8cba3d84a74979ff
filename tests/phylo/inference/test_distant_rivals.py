"""Support when some taxa fit equally well in many positions."""

import numpy as np
import pytest

from algstat_widgets import phylo
from tests.phylo.random_trees import generate_drifting_model

TREE = phylo.Tree.parse(
    "(((a:.1,b:.1):.1,(c:.1,d:.1):.1):.1,((e:.1,f:.1):.1,(g:.1,h:.1):.1):.1,(i:.1,j:.1):.1);"
)


def simulate_sequences(model="K80"):
    alignment = phylo.simulate(TREE, 1000, model, rng=0)
    return {name: alignment[name] for name in alignment.names}


def get_max_support(result):
    return max(edge.support for edge in result.edges)


def test_complete_sequences_keep_full_support():
    assert min(edge.support for edge in phylo.infer_tree(simulate_sequences(), rng=0).edges) > 0.95


@pytest.mark.parametrize("method", ["likelihood", "nonstationary"])
def test_groups_without_shared_sites_support_no_split(method):
    # Every interleaving of the two groups' trees has the same likelihood.
    sequences = {
        name: text[:500] + "-" * 500 if name in "acegi" else "-" * 500 + text[500:]
        for name, text in simulate_sequences().items()
    }
    assert get_max_support(phylo.infer_tree(sequences, method=method, rng=0)) < 0.9


@pytest.mark.parametrize("method", ["likelihood", "nonstationary"])
def test_one_invariant_site_does_not_determine_a_position(method):
    sequences = simulate_sequences(
        generate_drifting_model(TREE, np.random.default_rng(0), strength=3)
    )
    sequences = {name: text + "A" for name, text in sequences.items()}
    result = phylo.infer_tree(sequences | {"fragment": "N" * 1000 + "A"}, method=method, rng=0)
    assert get_max_support(result) < 0.7


def test_unrelated_sequence_is_reported():
    sequences = simulate_sequences()
    assert "Saturated" not in str(phylo.infer_tree(sequences, rng=0))
    result = phylo.infer_tree(sequences | {"reversed": sequences["a"][::-1]}, rng=0)
    assert "substitutions per site: reversed." in result.notes[-1]
