"""Column types, weights and masks, as every search reads them."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest

from algstat_widgets import causal
from algstat_widgets.causal import Graph, as_cases
from algstat_widgets.core.errors import TooLarge
from algstat_widgets.data.provenance import AmbiguousInputError, Provenance
from algstat_widgets.io import read_samples
from algstat_widgets.tables import Table

NORMAL = np.random.default_rng(0).normal(size=600)
CODES = np.random.default_rng(1).integers(0, 5, 600)
SEARCHES = [
    *(causal.pc, causal.fci, causal.rfci, causal.fci_plus),
    *(causal.ges, causal.exact_search, causal.mmhc, causal.sparsest_permutation),
    partial(causal.greedy_sparsest_permutation, rng=0),
]
CELLS = pd.DataFrame({"a": list("xxyy"), "b": list("uvuv"), "count": [90, 10, 12, 88]})


def simulate_fork(case_count=2000):
    """x ← z → y, where the effect of the nominal z is not monotone in its codes."""
    rng = np.random.default_rng(0)
    z = rng.integers(0, 3, case_count)
    x, y = 2 * (z == 1) + rng.normal(size=(2, case_count))
    return pd.DataFrame({"x": x, "y": y, "z": z})


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (NORMAL, "continuous"),
        (NORMAL.round(1), "continuous"),
        ((NORMAL * 0.4 + 3).round(1), "continuous"),
        (NORMAL.astype(str), "continuous"),
        (NORMAL.astype(object), "continuous"),
        (NORMAL > 0, "categorical"),
        (np.where(NORMAL > 0, 1.5, 2.5), "categorical"),
        (CODES.astype(str), "categorical"),
        (pd.Categorical(CODES), "categorical"),
        (pd.Categorical(CODES, ordered=True), "ordinal"),
        (CODES, "ordinal"),
        (pd.array(CODES, "Int64"), "ordinal"),
        (CODES / 2, "ordinal"),
        (np.exp(1 + NORMAL).round(), "count"),
        (np.exp(3 + NORMAL).round() * (CODES > 1), "count"),
        (NORMAL.clip(-1), "censored"),
        (NORMAL.clip(max=1.5), "censored"),
        (np.where(CODES == 0, 0.123, NORMAL), "censored"),
        ((60 + 15 * NORMAL).round().clip(max=75), "censored"),
    ],
)
def test_column_type_is_inferred(column, expected):
    assert as_cases({"x": column}).column_types == {"x": expected}


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("dtype", ["category", str, int])
def test_nominal_column_separates_its_effects(search, dtype):
    result = search(simulate_fork().astype({"z": dtype}))
    assert result.graph.skeleton() == Graph.parse("x --- z; y --- z")
    assert "regression" in result.method or "mixed" in result.method
    assert f"continuous: x, y; {result.column_types['z']}: z" in repr(result)


def test_types_override_the_inference():
    frame = simulate_fork()
    assert causal.pc(frame, types={"z": "categorical"}).column_types["z"] == "categorical"
    assert "Fisher z" in causal.pc(frame, types="continuous").method
    assert "treats z as continuous" in causal.pc(frame, test="fisher_z").notes[-1]
    for types, cause in [({"w": "count"}, "'w'"), ("nominal", "nominal"), ("count", "holds -")]:
        with pytest.raises(ValueError, match=cause):
            causal.pc(frame, types=types)


@pytest.mark.parametrize("search", SEARCHES)
def test_weighted_rows_and_tables_equal_their_cases(search):
    expected = search(CELLS.loc[CELLS.index.repeat(CELLS["count"]), ["a", "b"]])
    assert expected.graph.skeleton() == Graph.parse("a --- b")
    for result in [
        search(CELLS, weights="count"),
        search(CELLS[["a", "b"]], weights=[90, 10, 12, 88]),
        search(Table([[90, 10], [12, 88]], ["a", "b"])),
    ]:
        assert (result.graph, result.method) == (expected.graph, expected.method)
        assert getattr(result, "score", 0) == getattr(expected, "score", 0)
        assert "200 cases in 4 weighted rows." in result.notes


@pytest.mark.parametrize("name", ["count", "Freq", "patients"])
def test_count_column_raises_ambiguous_input_error(name):
    frame = CELLS.rename(columns={"count": name})
    for call in causal.ges, partial(causal.pc, test="g2"):
        with pytest.raises(AmbiguousInputError) as error:
            call(frame)
        assert call(frame, **error.value.interpretations[0].options).graph.nodes == ("a", "b")
    with pytest.raises(AmbiguousInputError):
        causal.independence_test(frame, "a", "b")
    assert causal.independence_test(frame, "a", "b", weights=name).pvalue < 1e-20


def test_count_variable_with_repeated_rows_is_unambiguous():
    frame = {"a": CODES, "b": NORMAL > 0, "visits": np.exp(1 + NORMAL[::-1]).round()}
    assert as_cases(frame).column_types["visits"] == "count"


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ([0.5, 1, 2, 3], "whole numbers"),
        ([-1, 1, 2, 3], "negative"),
        ([1, 2], "one count per row"),
        ([10**12] * 4, "at most"),
        (np.ma.array([5, 6, 7, 8], mask=[0, 1, 0, 0]), "masked"),
        ("total", "'total'"),
    ],
)
def test_invalid_weights_are_refused(weights, cause):
    with pytest.raises(ValueError, match=cause):
        causal.pc(CELLS[["a", "b"]], weights=weights)


def test_masked_entries_are_missing():
    masked = np.ma.masked_greater(NORMAL.reshape(-1, 2), 2.5)
    structured = masked.view([("a", float), ("b", float)]).ravel()
    for data in masked, list(masked), structured, {"a": masked[:, 0], "b": masked[:, 1]}:
        with pytest.raises(ValueError, match="missing"):
            causal.pc(data)
    with pytest.raises(ValueError, match="missing"):
        causal.cause_or_effect(*masked.T)


@pytest.mark.parametrize("search", [*SEARCHES, causal.lingam, causal.equal_variances])
def test_results_show_input_notes_and_pickle(search):
    frame = pd.DataFrame(NORMAL.reshape(-1, 3))
    frame.attrs["provenance"] = Provenance("200 cases", ("left out: id",))
    result = search(frame)
    assert "left out: id" in repr(result)
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


@pytest.mark.parametrize("search", SEARCHES)
def test_searches_on_mixed_data_obey_the_time_limit(search):
    with pytest.raises(TooLarge, match="more than 0 seconds"):
        search(simulate_fork(100), seconds=0)


def test_searches_on_experiments_take_mixed_and_weighted_cases():
    rng = np.random.default_rng(0)
    is_target = np.arange(2000) >= 1000
    a = rng.integers(0, 3, 2000)
    b = np.where(is_target, 2.0, 2 * (a == 1) + rng.normal(size=2000))
    frame = pd.DataFrame({"a": pd.Categorical(a), "b": b, "c": rng.poisson(np.exp(1 + b / 2))})
    frame["target"] = np.where(is_target, "b", None)
    for search in causal.gies, partial(causal.igsp, rng=0):
        result = search(frame)
        assert result.graph == Graph.parse("a --> b --> c")
        assert result.column_types == {"a": "categorical", "b": "continuous", "c": "count"}
    doubled = causal.gies(frame.loc[frame.index.repeat(2)].reset_index(drop=True))
    assert causal.gies(frame.assign(n=2), weights="n").score == pytest.approx(doubled.score)


def test_searches_accept_read_samples_output():
    frame = simulate_fork().round(4)
    text = frame.assign(z=np.array(["north", "south", "west"])[frame["z"]]).to_csv(index=False)
    assert causal.pc(read_samples(text, categories=True)).graph == Graph.parse("x --- z --- y")
    assert any("left out" in note and "z" in note for note in causal.pc(read_samples(text)).notes)
    cells = read_samples(CELLS.to_csv(index=False), categories=True)
    assert causal.pc(cells, weights="count").graph == Graph.parse("a --- b")


def test_order_search_refuses_sparse_categories():
    with pytest.raises(ValueError, match="too few rows"):
        causal.sparsest_permutation(CODES.reshape(-1, 6).astype(str))


def test_ida_adjusts_for_the_levels_of_a_nominal_parent():
    frame = simulate_fork().astype({"z": "category"})
    frame["y"] += 0.5 * frame["x"]
    graph = "z --> x --> y; z --> y"
    design = np.column_stack([frame["x"], np.eye(3)[frame["z"].astype(int)]])
    expected = np.linalg.lstsq(design, frame["y"])[0][0]
    assert causal.ida(frame, graph, "x", "y").effects == pytest.approx([expected])
    assert "unordered levels" in causal.ida_ranking(frame, graph, "y").conflicts["z"]
    assert causal.ida_stability(frame, "y", draws=2, rng=0).answered["z"] == 0
    with pytest.raises(ValueError, match="unordered levels"):
        causal.ida(frame, graph, "x", "z")
