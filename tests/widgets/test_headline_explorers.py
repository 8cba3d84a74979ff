import numpy as np
import pandas as pd
import pytest

import algstat_widgets as aw
from tests.widgets.frontend_stub import drag_target, send_event


def test_dragging_genotypes_keeps_the_sample_size_and_labels():
    explorer = aw.widgets.HardyWeinberg()
    drag_target(explorer, "data", dy=60)
    assert sum(explorer.data.counts) == 1000
    assert explorer.data.labels == ("MM", "MN", "NN")
    assert explorer.result.fit.theta == pytest.approx(0.5425, abs=1e-3)
    assert explorer.result.test.pvalue < 1e-10


@pytest.mark.parametrize("counts", [(1, 0, 0), (0, 1, 0), (0, 0, 7), (10**7, 0, 10**7)])
def test_degenerate_genotypes_draw(counts):
    assert aw.widgets.HardyWeinberg(data=counts).picture.caption


def test_a_parameter_brings_its_mode_along():
    explorer = aw.widgets.Independence(data=[[1, 2], [3, 4]])
    assert explorer.mode == "data"
    explorer.odds_ratio = 2
    assert explorer.mode == "distribution"
    assert aw.tables.odds_ratio(explorer.result.point) == pytest.approx(2)
    assert eval(repr(explorer)).mode == "distribution"


def test_editing_a_table():
    explorer = aw.widgets.Independence(mode="data")
    send_event(explorer, type="set", name="data", value={"grow": [1, 0]})
    assert explorer.data.shape == (5, 4)
    assert "empty: Eye = 5" in explorer.picture.caption
    for text, cause in {"2.5": "Eye = Blue, Hair = Red) is 2.5", "many": "'many'"}.items():
        send_event(explorer, type="set", name="data", value={"cell": [1, 2], "text": text})
        assert cause in explorer.error
    send_event(explorer, type="set", name="data", value={"cell": [4, 0], "text": "9"})
    assert (explorer.error, explorer.result.test.df) == ("", 12)


def test_the_largest_table_and_one_with_empty_parts_draw():
    counts = np.random.default_rng(0).poisson(0.3, (15, 15))
    assert aw.widgets.Independence(data=counts).result.minors.shape == (105, 105)


def test_exact_moments_recover_the_mixture_on_the_sliders():
    explorer = aw.widgets.PearsonMixture(exact=True)
    drag_target(explorer, "peak2", dx=40)
    assert explorer.mean2 == pytest.approx(1.95)
    assert explorer.result.best.means == pytest.approx([-1.5, 1.95])


def test_a_series_is_fitted_under_its_name():
    explorer = aw.widgets.PearsonMixture(data=aw.datasets.old_faithful()["waiting"])
    assert ">waiting<" in str(explorer.picture.render_layers())
    assert eval(repr(explorer)).data == explorer.data


def test_cancelling_paths_lose_the_direct_edge():
    explorer = aw.widgets.Faithfulness()
    explorer.preset("Two paths cancel")
    assert "accepts 1 ⊥ 3, and loses 1 → 3" in explorer.picture.caption


def test_the_lake_presets_show_what_they_promise():
    explorer = aw.widgets.LakeInvariants()
    explorer.preset("Felsenstein zone, long sequences")
    assert (explorer.result.test.split, explorer.result.parsimony.argmax()) == ("12|34", 1)
    explorer.preset("K81 misleads Lake")
    assert 1 in explorer.result.test.supported
    explorer.preset("Human, gorilla, macaque, lemur")
    assert explorer.result.test.plus == (25, 1, 0)


def test_new_data_drops_taxa_that_it_lacks():
    explorer = aw.widgets.LakeInvariants(taxa=["Pan", "Pongo", "Gorilla", "Hylobates"])
    explorer.data = dict.fromkeys("abcd", "ACGT")
    assert explorer.result.test.taxa == tuple("abcd")


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("HardyWeinberg", {"data": (1, -2, 3)}, "negative"),
        ("HardyWeinberg", {"theta": float("nan")}, "theta must be a finite"),
        ("Independence", {"data": [[0, 0], [0, 0]]}, "empty"),
        ("Independence", {"data": pd.DataFrame([[1, None], [2, 3]])}, "no value"),
        ("PearsonMixture", {"data": [2, 2, 2]}, "constant"),
        ("LakeInvariants", {"taxa": ["Pan", "Pongo", "gorilla", "Yeti"]}, "mean 'Gorilla'"),
    ],
)
def test_bad_input_raises_shows_and_changes_nothing(name, values, cause):
    explorer = getattr(aw.widgets, name)()
    result = explorer.result
    with pytest.raises(ValueError, match=cause):
        explorer.update(**values)
    assert cause in explorer.error
    assert (repr(explorer), explorer.result) == (f"aw.widgets.{name}()", result)
