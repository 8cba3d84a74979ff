"""Data into an explorer, and animations out of it."""

import re
from pathlib import Path

import pytest
from PIL import Image

import algstat_widgets as aw
from tests.widgets.frontend_stub import (
    answer_question,
    get_frame,
    send_event,
    set_option,
    upload_text,
)


@pytest.fixture
def coin():
    page = (Path(__file__).parents[2] / "docs" / "writing-explorers.md").read_text("utf-8")
    namespace = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], namespace)
    return namespace["Coin"]()


def test_the_example_in_the_manual_works(coin):
    coin.preset("A fair coin")
    assert coin.result[0] == pytest.approx(2**-10)
    send_event(coin, type="drag", name="mean", x=930, y=340)
    assert coin.p == 1
    assert coin.export("pdf").startswith(b"%PDF")


def test_each_kind_of_file_reaches_its_explorer():
    explorer = aw.widgets.HardyWeinberg()
    upload_text(explorer, "AA;aa;Aa;Total\n30;21;49;100")
    assert explorer.data.counts == (30, 49, 21)
    explorer = aw.widgets.PearsonMixture(size=50)
    upload_text(explorer, aw.datasets.old_faithful().to_csv(sep=";", decimal=",", index=False))
    answer_question(explorer, "eruptions")
    assert (explorer.mode, explorer.data.values[0], explorer.size) == ("data", 3.6, 50)
    explorer = aw.widgets.CauseOrEffect()
    upload_text(explorer, "a,b,c,d,e,f\n1,2,3,7,1,2\n3,5,4,1,1,9\n2,1,1,4,5,5\n4,4,7,3,8,1")
    assert explorer.error.endswith("Set “columns” to a choice from: a, b, c, d, e, f.")
    explorer = aw.widgets.Swaps()
    upload_text(explorer, "from,to\n<b>,$x$\n=1+1,d\nd,<b>")
    assert tuple(explorer.data) == ("<b>", "$x$", "=1+1", "d")
    explorer = aw.widgets.LakeInvariants(taxa=aw.datasets.primates().names[:4])
    upload_text(explorer, ">a\nACGT\n>b\nACGT\n>c\nCCGT\n>d\nCAGT")
    assert (explorer.error, explorer.data.names) == ("", tuple("abcd"))


def test_groups_are_pasted_beside_a_network():
    explorer = aw.widgets.Swaps()
    upload_text(explorer, "from,to\na,b\nc,d")
    set_option(explorer, "nodes", "a x\nb x\nc y\nd y")
    assert dict(explorer.data.nodes(data="group")) == dict(zip("abcd", "xxyy", strict=True))


def test_a_path_is_read_from_python_but_never_from_the_page(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("3,1\n2,5")
    assert aw.widgets.Independence(data=str(path)).data.shape == (2, 2)
    explorer = aw.widgets.ModelBuilder()
    for attempt in (
        lambda: upload_text(explorer, str(path)),
        lambda: send_event(explorer, type="set", name="data", value=str(path)),
    ):
        attempt()
        assert explorer.error
        assert explorer.data == aw.datasets.berkeley()


@pytest.mark.parametrize(
    ("size", "cause"),
    [(None, "mine.csv: Line 3 has 'x'"), (99, "received 22 of 99 bytes"), (2**31, "100 MB")],
)
def test_a_bad_upload_changes_nothing(size, cause):
    explorer = aw.widgets.Independence()
    upload_text(explorer, ",a,b\nu,1,2\nv,3,x\nw,4,4", size=size)
    assert cause in explorer.error
    assert repr(explorer) == "aw.widgets.Independence()"


def test_a_sweep_has_a_frame_for_each_value_and_leaves_the_explorer(coin, tmp_path):
    before = coin.picture
    for name in ("sweep.gif", "sweep.png"):
        coin.animate(tmp_path / name, "p", frames=4, dpi=30)
        with Image.open(tmp_path / name) as image:
            assert image.n_frames == 4
    coin.animate(tmp_path / "sweep.pdf", "tosses", [1, 2, 3])
    assert b"/Count 3" in (tmp_path / "sweep.pdf").read_bytes()
    assert (coin.p, coin.tosses, coin.picture) == (0.3, 10, before)


def test_a_failed_sweep_keeps_the_old_file(coin, tmp_path):
    path = tmp_path / "sweep.gif"
    path.write_text("mine")
    for arguments, cause in [(("p", [0.5, 2]), "between 0 and 1"), (("q",), "Unknown parameter")]:
        with pytest.raises(ValueError, match=cause):
            coin.animate(path, *arguments, dpi=30)
    assert (path.read_text(), coin.p) == ("mine", 0.3)


def test_an_ambiguous_header_is_a_question_and_the_answer_is_described():
    explorer = aw.widgets.Independence()
    upload_text(explorer, "Smokes,2019,2023\nyes,12,5\nno,7,21\nTotal,19,26")
    answer_question(explorer, "Labels")
    assert explorer.data.counts.tolist() == [[12, 5], [7, 21]]
    assert get_frame(explorer)["source"]["description"].startswith("2 × 2, 45 cases; left out")


def test_answers_that_all_fail_alike_become_one_error():
    explorer = aw.widgets.Independence()
    upload_text(explorer, "1,2\n3,4\n5")
    assert get_frame(explorer)["question"] is None
    assert explorer.error.startswith("mine.csv: Line 3 has no value")


def test_unused_edge_weights_are_mentioned():
    explorer = aw.widgets.Swaps()
    upload_text(explorer, "source,target,weight\na,b,2\nb,c,3\nc,d,1")
    assert get_frame(explorer)["source"]["description"].endswith("edge weights are not used")
