import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import stats

from algstat_widgets import datasets, tables

grids = arrays(int, array_shapes(min_dims=2, max_dims=2, min_side=2), elements=st.integers(1, 30))


def test_hair_and_eye_colour():
    result = tables.independence_test(datasets.hair_eye())
    assert (result.statistic, result.df) == (pytest.approx(138.289841626008), 9)
    assert result.expected.to_pandas().loc["Brown", "Black"] == pytest.approx(220 * 108 / 592)


@given(grids)
def test_agrees_with_scipy(counts):
    ours, theirs = tables.independence_test(counts), stats.chi2_contingency(counts, False)
    assert (ours.statistic, ours.pvalue) == pytest.approx(theirs[:2], abs=1e-7)
    assert ours.expected.counts == pytest.approx(theirs.expected_freq)


@given(grids)
def test_minors_vanish_exactly_at_rank_one(counts):
    assert (not tables.minors(counts).any()) == (np.linalg.matrix_rank(counts) == 1)
    assert not tables.minors(np.outer(counts[:, 0], counts[0])).any()


def test_minors_of_huge_counts_do_not_overflow():
    assert tables.minors([[10**12, 1], [1, 10**12]]).item() == 10**24 - 1


@given(st.floats(0.01, 0.99), st.floats(0.01, 0.99), st.floats(0.01, 100))
def test_two_by_two_has_the_margins_and_odds_ratio(row, column, ratio):
    p = tables.two_by_two(row, column, ratio)
    assert (p[0].sum(), p[:, 0].sum(), p.sum()) == pytest.approx((row, column, 1))
    assert p[0, 0] * p[1, 1] / (p[0, 1] * p[1, 0]) == pytest.approx(ratio)


def test_an_empty_row_is_left_out_and_reported():
    result = tables.independence_test([[10, 20], [0, 0], [30, 40]])
    assert (result.df, result.statistic) == (1, pytest.approx(0.79365, abs=1e-5))
    assert "empty: X1 = 2" in repr(result)


def test_every_shape_of_dataframe_gives_the_same_table():
    cases = pd.DataFrame({"a": list("xxyyy"), "b": list("uvuvv")})
    expected = tables.Table([[1, 1], [1, 2]], ["a", "b"], ["xy", "uv"])
    counted = cases.groupby(["a", "b"]).size()
    for data in (
        cases,
        counted,
        counted.reset_index(name="Freq"),
        pd.crosstab(cases.a, cases.b),
        pd.crosstab(cases.a, cases.b, margins=True),
        expected.to_pandas(),
    ):
        assert tables.as_table(data) == expected


def test_labels_stay_text_in_html():
    html = tables.Table([[1, 2]], None, [["<b>"], ["$x$", "y"]])._repr_html_()
    assert "&lt;b&gt;" in html
    assert "$x$" not in html


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ([[1, -1], [2, 3]], r"negative, but position \(0, 1\)"),
        ([[1, 1.5], [2, 3]], "whole"),
        ([[1, 2], [3]], "differ in length"),
        ([], "empty"),
        ([1, 2, 3], "two-way"),
        (pd.DataFrame({"a": ["w", None], "b": ["u", "v"]}), "Row 1 has no value in column 'a'"),
        (pd.DataFrame({"a": ["x", "x"], "age": [3, 4]}), "'age' holds counts or categories"),
    ],
)
def test_bad_tables(table, cause):
    with pytest.raises(ValueError, match=cause):
        tables.independence_test(table)
