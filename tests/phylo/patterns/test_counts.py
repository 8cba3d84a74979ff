import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from algstat_widgets import datasets, phylo
from algstat_widgets.phylo.patterns.quartet_counter import QuartetCounter


def test_tables_of_pairs_agree_with_the_counts():
    primates = datasets.primates()
    expected = [
        phylo.pattern_counts(primates, [primates.names[5], name]) for name in primates.names[:5]
    ]
    assert np.array_equal(QuartetCounter(primates, 7).count_all_pairs()[10:15], expected)


def test_resampled_counts_are_weighted_sums_of_blocks():
    primates, block_weights = datasets.primates(), np.arange(1.0, 8)
    blocks = [slice(start, start + 129) for start in range(0, primates.sites, 129)]
    counts = [phylo.pattern_counts(primates, primates.names[:4], block) for block in blocks]
    result = QuartetCounter(primates, 7).count_resampled(np.arange(4), block_weights[None])
    assert np.array_equal(result[0], np.tensordot(block_weights, counts, 1))


@given(st.lists(st.text("ACGT-N", min_size=3, max_size=3), min_size=1))
def test_counts_skip_sites_with_gaps(columns):
    alignment = dict(zip("xyz", map("".join, zip(*columns, strict=True)), strict=True))
    expected = [columns.count("".join(pattern)) for pattern in itertools.product("ACGT", repeat=3)]
    assert phylo.pattern_counts(alignment, list("xyz")).ravel().tolist() == expected
