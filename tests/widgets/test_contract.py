"""What every explorer in the catalog must do."""

import gc
import re
import weakref
from xml.etree import ElementTree

import ipywidgets
import matplotlib
import numpy as np
import pytest

import algstat_widgets as aw
from tests.widgets.frontend_stub import get_controls, get_frame, send_event


@pytest.fixture(params=aw.widgets.catalog(), ids=lambda cls: cls.__name__)
def explorer_class(request):
    return request.param


@pytest.fixture
def explorer(explorer_class):
    instance = explorer_class()
    send_event(instance, type="resume", dark=False)
    yield instance
    instance.close()


def assert_valid_frame(explorer):
    """Check the frame that the page shows, which may have a partial result."""
    frame = get_frame(explorer)
    assert frame["error"] == ""
    svg = "".join(fragment for layer in frame["layers"] for fragment in layer)
    ElementTree.fromstring(f"<svg>{svg}</svg>")
    texts = [svg, frame["caption"], *(value for _, value in frame["readouts"])]
    assert not re.search(r"(?<![a-z])(nan|inf)(?![a-z])", " ".join(texts))


def iterate_modes(explorer):
    mode = explorer.parameters().get("mode")
    for name in mode.options if mode else [None]:
        send_event(explorer, type="reset")
        if name:
            explorer.mode = name
        yield


def list_extreme_values(control):
    match control["kind"]:
        case "slider":
            return [control["min"], control["max"]]
        case "choice" if control["name"] != "mode":
            return [value for value, _ in control["options"]]
        case "switch":
            return [True, False]
    return []


def test_handles_the_extreme_values_of_every_control(explorer):
    for _ in iterate_modes(explorer):
        for control in get_controls(explorer):
            for value in list_extreme_values(control):
                send_event(explorer, type="set", name=control["name"], value=value)
                assert_valid_frame(explorer)


def test_handles_random_settings_and_drags(explorer):
    rng = np.random.default_rng(0)
    for _ in iterate_modes(explorer):
        for _ in range(8):
            controls = [
                control for control in get_controls(explorer) if list_extreme_values(control)
            ]
            for control in rng.permutation(controls)[:3]:
                options = list_extreme_values(control)
                if control["kind"] == "slider":
                    options += rng.uniform(*options, 3).tolist()
                send_event(
                    explorer,
                    type="set",
                    name=control["name"],
                    value=options[rng.integers(len(options))],
                )
            assert_valid_frame(explorer)
            for name in rng.permutation(list(explorer.runtime_state.output.picture.get_targets()))[
                :1
            ]:
                send_event(
                    explorer,
                    type="drag",
                    name=name,
                    x=rng.uniform(-200, 1200),
                    y=rng.uniform(-200, 700),
                )
            send_event(explorer, type="step")
            assert_valid_frame(explorer)


def test_presets_end_in_the_picture_that_their_repr_gives(explorer):
    assert explorer.presets
    for name in explorer.presets:
        send_event(explorer, type="preset", name=name)
        assert_valid_frame(explorer)
        while get_frame(explorer)["partial"]:
            send_event(explorer, type="refine")
            assert_valid_frame(explorer)
        copy = eval(repr(explorer), {"aw": aw, "data": getattr(explorer, "data", None)})
        assert copy.picture.render_layers() == get_frame(explorer)["layers"][1:]
        copy.close()


def test_exports_without_touching_matplotlibs_state(explorer, tmp_path):
    settings = matplotlib.rcParams.copy()
    for suffix, signature in {"pdf": b"%PDF", "svg": b"<?xml"}.items():
        explorer.savefig(tmp_path / f"figure.{suffix}")
        assert (tmp_path / f"figure.{suffix}").read_bytes().startswith(signature)
    bundle, _ = explorer._repr_mimebundle_()
    assert bundle["text/plain"] == f"aw.widgets.{type(explorer).__name__}()"
    assert bundle["image/png"].startswith("iVBOR")
    assert "application/vnd.jupyter.widget-view+json" in bundle
    assert dict.items(matplotlib.rcParams) == dict.items(settings)


def test_suspending_and_closing_release_memory(explorer_class):
    widgets_before = set(ipywidgets.Widget.get_manager_state()["state"])
    explorer = explorer_class()
    send_event(explorer, type="resume", dark=False)
    layers, picture = get_frame(explorer)["layers"], weakref.ref(explorer.picture)
    send_event(explorer, type="suspend")
    assert picture() is None
    send_event(explorer, type="resume", dark=False)
    assert get_frame(explorer)["layers"] == layers
    reference = weakref.ref(explorer)
    explorer.close()
    del explorer
    gc.collect()
    assert reference() is None
    assert set(ipywidgets.Widget.get_manager_state()["state"]) <= widgets_before
