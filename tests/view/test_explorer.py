import asyncio
import re
import signal
import threading
import time
from pathlib import Path

import ipywidgets
import pytest

from algstat_widgets.view import Explorer, Slider, remembered
from algstat_widgets.view.frontend.frames import compute_patch
from tests.widgets.frontend_stub import drag_target, get_frame, send_event


class Reciprocal(Explorer):
    """One over x."""

    x = Slider(1, 0, 4, "x", step=0.5)

    def compute(self):
        self.calls = [*getattr(self, "calls", []), (self.x, threading.get_ident())]
        return 1 / self.x

    def draw(self, picture, result):
        panel = picture.panel((0, 0, 400, 400), (0, 4), (0, 4))
        panel.text(2, 2, "fixed")
        panel.handle("point", self.x, result, "data", lambda x, y: {"x": x})


def test_observers_see_the_new_result_and_links_work_both_ways():
    explorer, slider, observations = Reciprocal(), ipywidgets.FloatSlider(), []
    explorer.observe(lambda change: observations.append((change.new, explorer.result)), "x")
    ipywidgets.link((explorer, "x"), (slider, "value"))
    slider.value = 2
    drag_target(explorer, "point", dx=190)
    assert observations == [(2, 0.5), (4, 0.25)]
    assert slider.value == 4


def test_any_exception_is_displayed_and_rolled_back():
    explorer = Reciprocal(x=2)
    send_event(explorer, type="slide", name="x", value=0)
    assert explorer.error.startswith("ZeroDivisionError")
    assert (explorer.x, explorer.result) == (2, 0.5)
    send_event(explorer, type="set", name="x", value="3")
    send_event(explorer, type="reset")
    assert (explorer.error, repr(explorer)) == ("", "Reciprocal(x=2.0)")


def test_an_unknown_parameter_is_named():
    with pytest.raises(ValueError, match="Unknown parameter 'y'"):
        Reciprocal(y=1)


def test_a_backlog_is_drawn_once_on_the_main_loop():
    async def run_scenario():
        explorer = Reciprocal()
        explorer.frontend_session.response_seconds = 1  # a slow explorer

        def send_slides():
            for value in (2, 3, 4):
                send_event(explorer, type="slide", name="x", value=value)

        thread = threading.Thread(target=send_slides)
        thread.start()
        thread.join()
        await asyncio.sleep(0)
        return explorer.calls[1:]

    assert asyncio.run(run_scenario()) == [(4, threading.get_ident())]


def test_a_quick_explorer_handles_a_click_inline_and_typed_text_on_the_main_loop():
    async def is_handled_inline(**event):
        explorer = Reciprocal()
        thread = threading.Thread(target=send_event, args=[explorer], kwargs=event)
        thread.start()
        thread.join()
        await asyncio.sleep(0)
        assert explorer.x == 2
        return explorer.calls[-1][1] == thread.ident

    assert asyncio.run(is_handled_inline(type="click", name="point", x=200, y=0))
    assert not asyncio.run(is_handled_inline(type="set", name="x", value="2"))


@pytest.mark.parametrize(("low", "high"), [(1, 3000), (0.001, 0.5), (50, 10**7)])
def test_a_logarithmic_slider_reaches_both_ends_in_whole_steps(low, high):
    slider = Slider(low, low, high, "x", step=0.05, log=True)
    explorer = type("Wide", (Reciprocal,), {"x": slider})()
    control = slider.control(explorer)
    steps = (control["max"] - control["min"]) / control["step"]
    assert steps == pytest.approx(round(steps))
    assert [slider.from_control(explorer, control[end]) for end in ("min", "max")] == [low, high]


class Refined(Reciprocal):
    """One over x, to more and more digits."""

    @remembered("x", stages=(1, 2, 3))
    def compute(self, digits):
        time.sleep(0.05 * (digits == 2))  # longer than the time budget
        return round(super().compute(), digits)


def test_the_page_gets_partial_results_and_code_only_the_last():
    explorer, partial_results = Refined(), []
    send_event(explorer, type="resume", dark=False)
    send_event(explorer, type="slide", name="x", value=3)
    while get_frame(explorer)["partial"]:
        partial_results.append(explorer.runtime_state.output.result)
        send_event(explorer, type="refine")
    assert (partial_results, explorer.result) == ([0.3, 0.33], 0.333)
    send_event(explorer, type="slide", name="x", value=1.5)
    assert explorer.result == 0.667
    assert not get_frame(explorer)["partial"]


def test_an_interrupt_is_rolled_back_and_displayed(monkeypatch):
    explorer = Reciprocal()
    monkeypatch.setattr(explorer, "compute", lambda: signal.raise_signal(signal.SIGINT))
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)  # as a kernel has it between cells
    try:
        send_event(explorer, type="set", name="x", value="2")
    finally:
        assert signal.signal(signal.SIGINT, before) == signal.SIG_IGN
    assert (explorer.error, explorer.x) == ("Interrupted.", 1)


def test_only_changed_marks_are_sent():
    explorer = Reciprocal()
    before = get_frame(explorer)
    explorer.x = 2
    changes = compute_patch(before, get_frame(explorer))
    assert "fixed" not in str(changes)
    assert "circle" in str(changes)


def test_the_example_in_the_manual_runs():
    manual = (Path(__file__).parents[2] / "docs" / "writing-explorers.md").read_text("utf-8")
    namespace = {"__name__": "lecture"}
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], namespace)
    explorer = namespace["Coin"](p=0.5, tosses=2)
    assert explorer.result == pytest.approx([0.25, 0.5, 0.25])
    assert explorer.export("png").startswith(b"\x89PNG")
