"""Whole numbers as measurements, nominal codes, row numbers and codes for missing values."""

import numpy as np
import pandas as pd
import pytest

from algstat_widgets import causal
from algstat_widgets.causal import Graph, as_cases


def simulate_chain(case_count=500):
    noise = np.random.default_rng(0).uniform(-1, 1, (case_count, 3))
    return pd.DataFrame(noise.cumsum(axis=1), columns=list("xyz"))


def simulate_sites(level_count, offset=1):
    rng = np.random.default_rng(0)
    site = rng.integers(level_count, size=1000)
    x, y = rng.normal(size=level_count)[site] + rng.normal(size=(2, 1000))
    return pd.DataFrame({"x": x, "y": y, "site": site + offset})


@pytest.mark.parametrize("search", [causal.pc, causal.ges])
@pytest.mark.parametrize(("level_count", "offset"), [(12, 1), (20, -5), (40, 10_000)])
def test_nominal_codes_separate_their_effects(search, level_count, offset):
    frame = simulate_sites(level_count, offset).astype(float)
    original = frame.copy()
    result = search(frame)
    assert result.column_types["site"] == "categorical"
    assert result.graph.skeleton() == Graph.parse("x --- site --- y")
    assert frame.equals(original)


def test_too_many_nominal_codes_are_refused_unless_declared():
    with pytest.raises(ValueError, match="'site' looks like 80 category codes"):
        causal.pc(simulate_sites(80))
    assert as_cases(simulate_sites(80), types={"site": "continuous"}).is_continuous


@pytest.mark.parametrize("case_count", [200, 20_000])
def test_smooth_and_step_effects_keep_a_column_numeric(case_count):
    rng = np.random.default_rng(0)
    month, noise = rng.integers(1, 13, case_count), rng.normal(size=case_count)
    for effect in 0, month, 3 * np.sin(month * np.pi / 6), 5 * (month > 6), (month - 6) ** 2:
        assert as_cases({"month": month, "y": effect + noise}).column_types["month"] == "count"


def test_rounding_keeps_the_graph_of_a_small_sample():
    frame = simulate_chain(40)
    result = causal.pc((15 * frame + 60).round())
    assert "Fisher z" in result.method
    assert result.graph == causal.pc(frame).graph == Graph.parse("x --- y --- z")
    assert as_cases((15 * frame[:12] + 60).round()).is_continuous


@pytest.mark.parametrize(("scale", "offset"), [(10, 30), (7, 170), (1000, 3000)])
def test_methods_for_continuous_columns_take_rounded_measurements(scale, offset):
    frame = (scale * simulate_chain() + offset).round()
    assert causal.lingam(frame).graph == Graph.parse("x --> y --> z")
    assert causal.cause_or_effect(frame.x, frame.y).graph == Graph.parse("x --> y")
    assert causal.pc(frame, test="rank").graph == Graph.parse("x --- y --- z")


@pytest.mark.parametrize("code", [-999, -99, 9999])
def test_missing_value_code_is_refused_unless_declared(code):
    frame = simulate_chain()
    frame.loc[::40, "y"] = code
    with pytest.raises(ValueError, match=f"'y' holds {code}"):
        causal.pc(frame)
    assert as_cases(frame, types={"y": "continuous"}).is_continuous
    assert as_cases({"y": np.linspace(0, code, 50)}).is_continuous


def test_row_numbers_and_dates_are_named():
    frame = simulate_chain()
    assert "Row numbers are treated as a variable: index." in causal.pc(frame.reset_index()).notes
    with pytest.raises(ValueError, match="dates or durations in column 'day'"):
        causal.pc(frame.assign(day=pd.date_range("2020", periods=500)))
