"""What every explorer with a `data` parameter must do."""

import html

import numpy as np
import pandas as pd
import pytest

import algstat_widgets as aw
from tests.widgets.frontend_stub import get_controls, get_frame, send_event, set_option, upload_text

LABELS = ["<b>", "$x$", "=1+1", "Zoë"]
DRAW_NO_LABELS = {"ExactTest", "FiberWalk", "NetworkTest"}
LIBRARY_CALLS = {
    "HardyWeinberg": aw.tables.hardy_weinberg_test,
    "Independence": aw.tables.independence_test,
    "ExactTest": aw.tables.independence_test,
    "FiberWalk": aw.tables.fiber,
    "ModelBuilder": lambda data: aw.tables.LogLinearModel.graphical(data, []),
    "Swaps": lambda data: list(aw.networks.swaps(data)),
    "NetworkTest": lambda data: list(aw.networks.swaps(data)),
    "PearsonMixture": aw.mixtures.fit_moments,
    "MomentsAgainstEM": aw.mixtures.fit_moments,
    "SearchReplay": aw.causal.pc,
    "CauseOrEffect": aw.causal.cause_or_effect,
}


def build_file(explorer_class):
    """Return a file for this explorer, saved as a spreadsheet program in Europe saves it."""
    rng, name = np.random.default_rng(0), explorer_class.__name__
    column_count = {"CauseOrEffect": 2, "SearchReplay": 4}.get(name, 1)
    values = rng.normal(size=(60, column_count)) + 4 * rng.integers(2, size=(60, 1))
    grid = pd.DataFrame([[3, 1], [2, 4]], pd.Index(LABELS[:2], name="<b>"), LABELS[2:])
    edges = pd.DataFrame(zip(LABELS, [*LABELS[1:], "Bo"], strict=True), columns=["from", "to"])
    samples = pd.DataFrame(values.cumsum(axis=1), columns=LABELS[:column_count])
    primates = aw.datasets.primates()
    style = {"sep": ";", "decimal": ",", "index": False, "lineterminator": "\r\n"}
    if name == "HardyWeinberg":
        return "<b>/<b>;<b>/$x$;$x$/$x$\r\n3;2;1\r\n"
    return {
        "read_table": grid.to_csv(**style | {"index": True}),
        "read_samples": samples.to_csv(**style),
        "read_network": edges.to_csv(**style),
        "read_alignment": "".join(
            f">{label}\n{primates[taxon]}\n"
            for label, taxon in zip(LABELS, primates.names, strict=False)
        ),
    }[explorer_class.data.file.reader]


@pytest.fixture(
    params=[
        explorer_class
        for explorer_class in aw.widgets.catalog()
        if "data" in explorer_class.parameters()
    ],
    ids=lambda explorer_class: explorer_class.__name__,
)
def explorer(request):
    """An explorer that shows the upload mine.csv."""
    explorer = request.param()
    send_event(explorer, type="resume", dark=False)
    assert get_frame(explorer)["source"] is None
    upload_file(explorer)
    yield explorer
    explorer.close()


def upload_file(explorer):
    upload_text(explorer, build_file(type(explorer)))
    assert (explorer.error, get_shown_name(explorer)) == ("", "mine.csv")


def get_shown_name(explorer):
    return (get_frame(explorer)["source"] or {}).get("name")


def assert_name_matches_data(explorer, uploaded):
    is_drawn = explorer.data is uploaded and getattr(explorer, "mode", "data") == "data"
    assert get_shown_name(explorer) == ("mine.csv" if is_drawn else None)


def list_control_values(control):
    match control["kind"]:
        case "slider":
            return [control["min"], control["max"]]
        case "choice":
            return [value for value, _ in control["options"]]
        case "choices":
            return [[0, control["options"][1][0]]]
        case "grid":
            return [{"cell": [0, 1], "text": "1,000"}]
    return [True, False]


def test_labels_are_shown_as_typed(explorer):
    frame = get_frame(explorer)
    svg = "".join(mark for layer in frame["layers"] for mark in layer)
    assert "<b>" not in svg
    text = html.unescape(svg) + repr([frame["controls"], frame["readouts"], frame["caption"]])
    assert any(label in text for label in LABELS) or type(explorer).__name__ in DRAW_NO_LABELS


def test_the_name_follows_the_data_through_examples_and_reset(explorer):
    for event in [
        {"type": "reset"},
        *({"type": "preset", "name": name} for name in explorer.presets),
    ]:
        upload_file(explorer)
        uploaded = explorer.data
        send_event(explorer, **event)
        assert explorer.error == ""
        assert_name_matches_data(explorer, uploaded)
        assert get_shown_name(explorer) is None


def test_the_name_follows_the_data_through_every_control(explorer):
    for control in get_controls(explorer):
        upload_file(explorer)
        uploaded = explorer.data
        for value in list_control_values(control):
            send_event(explorer, type="set", name=control["name"], value=value)
            assert_name_matches_data(explorer, uploaded)
        if control["kind"] == "grid":
            assert 1000 in np.ravel(explorer.data.counts)
            assert get_shown_name(explorer) is None
    send_event(explorer, type="step")
    assert_name_matches_data(explorer, uploaded)


def test_a_failed_upload_keeps_the_earlier_data_under_their_own_name(explorer):
    uploaded = explorer.data
    upload_text(explorer, "\0\0\0\0\0\0", name="broken.csv")
    assert explorer.error.startswith("broken.csv: ")
    assert (explorer.data is uploaded, get_shown_name(explorer)) == (True, "mine.csv")
    for control in get_controls(explorer):
        if control["kind"] == "slider":
            send_event(explorer, type="set", name=control["name"], value=control["max"])
    assert_name_matches_data(explorer, uploaded)


def test_nothing_of_an_example_reaches_the_next_upload(explorer):
    expected = get_frame(explorer)["controls"], explorer.picture.render_layers()
    for name in explorer.presets:
        send_event(explorer, type="preset", name=name)
        upload_file(explorer)
        assert get_frame(explorer)["controls"] == expected[0], name
    assert explorer.picture.render_layers() == expected[1]


def test_nothing_that_was_clicked_or_dragged_reaches_the_next_upload(explorer):
    expected = explorer.picture.render_layers()
    for name, target in list(explorer.picture.get_targets().items()):
        if name not in ("population", "model"):  # these set a slider or a menu of the model
            send_event(
                explorer, type="drag", name=name, x=target.box.left + 9, y=target.box.top - 9
            )
    upload_file(explorer)
    assert explorer.picture.render_layers() == expected


def test_each_file_starts_from_automatic_options(explorer):
    expected = explorer.picture.render_layers()
    for name, option in type(explorer).data.options.items():
        set_option(explorer, name, [*option.choices, "1"][0])
        assert name in get_frame(explorer)["upload"]["entries"]
    upload_file(explorer)
    assert (get_frame(explorer)["upload"]["entries"], explorer.picture.render_layers()) == (
        {},
        expected,
    )


def test_a_path_is_named_until_other_data_are_assigned(explorer, tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text(build_file(type(explorer)), "utf-8", newline="")
    other = type(explorer)(data=path)
    assert get_frame(other)["source"] == get_frame(explorer)["source"]
    other.data = None
    assert get_shown_name(other) is None
    other.reset()
    assert get_shown_name(other) == "mine.csv"
    other.close()


def test_data_work_in_the_library(explorer):
    call = LIBRARY_CALLS.get(type(explorer).__name__, aw.io.as_alignment)
    assert call(explorer.data)
    explorer.reset()
    assert call(explorer.data)
