"""Standard widget features, and the private upstream APIs that explorers rely on."""

import ipywidgets
import pytest
from traitlets import Int, TraitError, validate

from algstat_widgets.view import Explorer, Slider
from tests.widgets.frontend_stub import get_frame, send_event

WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"


class Interval(Explorer):
    """The length of an interval."""

    low = Slider(1, 0, 10, "low")
    high = Slider(2, 0, 10, "high")
    scale = Int(1)

    @validate("low")
    def check_low(self, proposal):
        if proposal.value > self.high:
            raise TraitError("low must not exceed high.")
        return proposal.value

    @validate("high")
    def round_high(self, proposal):
        return round(proposal.value)

    def compute(self):
        return self.scale * (self.high - self.low)

    def draw(self, picture, result):
        picture.caption = str(result)


def send_comm_message(explorer, content):
    data = {"method": "custom", "content": content}
    explorer.comm.handle_msg({"content": {"data": data}, "buffers": []})


def test_a_validator_rejects_values_from_python_and_from_the_page():
    with pytest.raises(TraitError, match="must not exceed"):
        Interval(low=3)
    explorer = Interval()
    with pytest.raises(TraitError, match="must not exceed"):
        explorer.low = 3
    explorer.reset()
    send_event(explorer, type="slide", name="low", value=3)
    assert (explorer.low, get_frame(explorer)["error"]) == (1, "low must not exceed high.")


def test_a_validator_coerces_its_value_and_sees_the_whole_update():
    explorer, changes = Interval(), []
    explorer.observe(changes.append, "high")
    explorer.update(low=5, high=7.4)
    assert (explorer.high, explorer.result, changes[0].new) == (7, 2, 7)


def test_validation_waits_for_the_end_of_held_notifications():
    explorer = Interval()
    with explorer.hold_trait_notifications():
        explorer.low = 5
        explorer.high = 8
    assert explorer.result == 3


def test_custom_messages_reach_on_msg_and_protocol_messages_reach_the_session():
    explorer, contents = Interval(), []
    explorer.on_msg(lambda widget, content, buffers: contents.append(content))
    send_comm_message(explorer, {"type": "reset"})
    send_comm_message(explorer, "text")
    assert (contents, explorer.error) == ([{"type": "reset"}, "text"], "")
    events = [{"type": "slide", "name": "high", "value": 4}]
    batch = {"type": "batch", "page": "test", "number": 1, "events": events}
    send_comm_message(explorer, {"algstat": batch})
    assert explorer.result == 3


def test_the_constructor_takes_a_layout_and_other_traits():
    explorer = Interval(layout={"width": "50%"}, tooltip="Length", scale=10)
    assert (explorer.layout.width, explorer.tooltip, explorer.result) == ("50%", "Length", 10)
    assert explorer.get_state("layout") == {"layout": f"IPY_MODEL_{explorer.layout.model_id}"}
    explorer.close()
    assert explorer.layout.comm is None


def test_closing_leaves_a_shared_layout_open():
    layout = ipywidgets.Layout(width="50%")
    explorer = Interval(layout=layout)
    explorer.close()
    assert explorer.layout is layout
    assert layout.comm is not None


def test_a_connecting_page_reads_the_current_frame():
    explorer = Interval()
    explorer.high = 5
    frame = explorer.get_state()["_frame"]
    assert (frame["caption"], frame["description"]) == ("4.0", "The length of an interval.")


def test_a_closed_explorer_displays_only_its_picture():
    explorer = Interval()
    assert WIDGET_MIME_TYPE in explorer._repr_mimebundle_()[0]
    explorer.close()
    assert explorer._repr_mimebundle_()[0].keys() == {"text/plain", "image/png"}
