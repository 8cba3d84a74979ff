"""Contracts of every search: invalid columns, column order, progress and time limits."""

import itertools
from functools import partial
from unittest import mock

import numpy as np
import pandas as pd
import pytest

from algstat_widgets import causal
from algstat_widgets.core.errors import TooLarge
from tests.causal.strategies import simulate_linear_model


def run_with_targets(search, data, **options):
    """Half of the rows are observed, and in the others each column in turn counts as a target."""
    names, half = sorted(getattr(data, "columns", "a")), len(data) // 2
    return search(
        data, [None] * half + [*itertools.islice(itertools.cycle(names), half)], **options
    )


def run_ida_stability(data, **options):
    return causal.ida_stability(data, min(getattr(data, "columns", "a")), draws=2, **options)


CONSTRAINT_BASED = [causal.pc, causal.fci, causal.rfci, causal.fci_plus]
SEARCHES = {
    **{search.__name__: search for search in CONSTRAINT_BASED},
    "ges": causal.ges,
    "exact_search": causal.exact_search,
    "mmhc": causal.mmhc,
    "sparsest_permutation": causal.sparsest_permutation,
    "greedy_sparsest_permutation": partial(causal.greedy_sparsest_permutation, rng=0),
    "lingam": causal.lingam,
    "equal_variances": causal.equal_variances,
    "additive_noise": causal.additive_noise,
    "gies": partial(run_with_targets, causal.gies),
    "igsp": partial(run_with_targets, causal.igsp, rng=0),
    "linear_cyclic": partial(run_with_targets, causal.linear_cyclic),
}
SEARCHES_WITH_IDA = SEARCHES | {"ida_stability": run_ida_stability}
VALID_DATA = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 4)), columns=list("abcd"))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (VALID_DATA.assign(e=0.1), "constant in column 'e'"),
        (VALID_DATA.assign(e=3 - 2 * VALID_DATA.b), "'b', 'e' are duplicates"),
        (
            VALID_DATA.assign(e=VALID_DATA.a - VALID_DATA.c)[list("aecbd")],
            "'a', 'e', 'c' are collinear",
        ),
        (VALID_DATA.assign(f=1j), "not real numbers, in column 'f'"),
        (VALID_DATA.assign(e=[f"id{row}" for row in range(60)]), "different values in column 'e'"),
        (
            VALID_DATA.assign(b=VALID_DATA.b.mask(VALID_DATA.index == 7)),
            "missing in column 'b'.*row 7",
        ),
        (
            VALID_DATA.assign(c=VALID_DATA.c.mask(VALID_DATA.index == 7, np.inf)),
            "infinite in column 'c'",
        ),
        (VALID_DATA.assign(d=VALID_DATA.d * 1e200), "above 1e.100.*column 'd'"),
        (VALID_DATA.set_axis(list("abca"), axis=1), "repeated in column 'a'"),
        (VALID_DATA[:3], "at least 4 rows"),
        (np.zeros(9), "must be a table"),
        ("cells.csv", "must be a table"),
    ],
)
def test_every_search_names_invalid_columns(data, cause):
    for search in SEARCHES_WITH_IDA.values():
        with pytest.raises(ValueError, match=cause):
            search(data)


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        ("low", "constant in column 'e'"),
        (np.where(VALID_DATA.b > 0, "high", "low"), "'b' and 'e' are duplicates"),
        (np.where(VALID_DATA.b > 0, "high", None), "missing in column 'e'"),
    ],
)
def test_every_categorical_search_names_invalid_columns(column, cause):
    by_score, by_order = ("ges", "exact_search", "gies"), ("mmhc", "sparsest_permutation", "igsp")
    searches = [partial(SEARCHES[name], score="discrete") for name in by_score]
    searches += [
        partial(search, test="g2") for search in (*CONSTRAINT_BASED, *map(SEARCHES.get, by_order))
    ]
    for search in searches:
        with pytest.raises(ValueError, match=cause):
            search((VALID_DATA > 0).assign(e=column))


@pytest.mark.parametrize("name", SEARCHES)
def test_no_graph_depends_on_the_order_of_the_columns(name):
    """The samples are small, so that the tests err and the searches meet ties."""
    size, seeds = (4, 2) if name == "additive_noise" else (8, 4)
    for seed in range(seeds):
        data = simulate_linear_model(size, 4, 80, seed)[1]
        assert SEARCHES[name](data).graph == SEARCHES[name](data.iloc[:, ::-1]).graph


@pytest.mark.parametrize("search", CONSTRAINT_BASED)
def test_inconsistent_test_results_are_reported_as_conflicts(search):
    result = search(simulate_linear_model(40, 5, 200, 0)[1], 0.05)
    assert result.conflicts and result.notes[0] == f"Conflict at {result.conflicts[0]}."
    assert result.notes[0] in repr(result)


@pytest.mark.parametrize("name", SEARCHES_WITH_IDA)
def test_every_search_has_progress_a_time_limit_and_advice_when_interrupted(name, monkeypatch):
    search, data = SEARCHES_WITH_IDA[name], simulate_linear_model(3, 2, 60, 0)[1]
    bar = mock.MagicMock(n=0)
    monkeypatch.setattr("algstat_widgets.core.progress.BAR_DELAY_SECONDS", -1)
    monkeypatch.setattr("tqdm.tqdm", lambda **_: bar)
    search(data, seconds=600)
    assert sum(call.args[0] for call in bar.update.call_args_list) > 0
    with pytest.raises(TooLarge, match=r"more than 0 seconds\. To shorten it"):
        search(data, seconds=0)
    bar.update.side_effect = KeyboardInterrupt
    with pytest.raises(KeyboardInterrupt, match=r"was interrupted\. To shorten it"):
        search(data)
