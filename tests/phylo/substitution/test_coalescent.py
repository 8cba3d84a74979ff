import itertools

import numpy as np
import pytest

from algstat_widgets import phylo
from algstat_widgets.phylo.substitution.coalescent import simulate_gene_trees


def test_gene_tree_concordance_matches_the_coalescent_formula():
    parents, lengths = simulate_gene_trees(
        phylo.Tree.parse("((a:1,b:1):0.5,c:1.5);"), 40_000, np.random.default_rng(0)
    )
    assert np.mean(parents[:, 0] == parents[:, 1]) == pytest.approx(
        1 - 2 / 3 * np.exp(-0.5), abs=0.008
    )
    depths = [lengths[:, leaf] + (parents[:, leaf] == 3) * lengths[:, 3] for leaf in range(3)]
    assert all(np.allclose(a, b) for a, b in itertools.pairwise(depths))
