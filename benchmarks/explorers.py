"""Each explorer against `ipywidgets.interact`, in real JupyterLab."""

import itertools
import random
import statistics
import time
from functools import partial
from pathlib import Path

import algstat_widgets as aw
from algstat_widgets.view.picture import WIDTH
from tests.browser.lab import launch_lab

from .peer_figures import CLICKS
from .table import Row, format_duration, format_megabytes, format_ratio

ALSO_IPYMPL = {"HardyWeinberg", "Independence", "PearsonMixture", "Faithfulness", "LakeInvariants"}
INPUT_COUNT, DRAG_SECONDS, ADDED_LATENCY_MS = 24, 2, 100
OUR_KEYS = "PageDown", "PageDown", "PageUp", "PageUp"
PEER_KEYS = "ArrowLeft", "ArrowLeft", "ArrowRight", "ArrowRight"
STRIDE = 0.0618  # of a slider in each frame: nearly every frame differs, and few values repeat
PEERS = f"""
import sys
sys.path.append({str(Path(__file__).parents[1])!r})
from benchmarks.peer_figures import with_interact, with_ipympl
"""


def _pop_timestamps(page):
    return page.evaluate("[probe.inputs.splice(0), probe.frames.splice(0)]")


def _wait_until_idle(page, milliseconds):
    """Polling the page in every frame would compete with it for the processor."""
    is_idle = f"performance.now() - (probe.frames.at(-1) ?? 0) > {milliseconds}"
    time.sleep(milliseconds / 1000)
    page.wait_for_function(is_idle, polling=100)


def measure_latency(page, inputs, idle_ms, count=INPUT_COUNT):
    """Median seconds from an input to the changed picture."""
    delays = []
    for send_input in itertools.islice(itertools.cycle(inputs), count + 1):
        _pop_timestamps(page)
        time.sleep(random.random() / 60)  # at any time between two refreshes of the screen
        send_input()
        _wait_until_idle(page, idle_ms)
        input_times, frames = _pop_timestamps(page)
        delays += [
            (frame - input_times[0]) / 1000 for frame in frames[:1] if frame > input_times[0]
        ]
    return statistics.median(delays[1:])


def build_key_presses(page, handle, *order):
    handle.focus()
    return [lambda key=key: page.keyboard.press(key) for key in order]


def click_picture(view, x, y):
    box = view.root.locator(".picture").bounding_box()
    scale = box["width"] / WIDTH
    view.page.mouse.click(box["x"] + scale * x, box["y"] + scale * y)


def measure_frame_rate(page, handle, stride):
    """Changes within one refresh of a 60 Hz screen are seen as one."""
    _pop_timestamps(page)
    script = "(handle, [seconds, stride]) => probe.drag(handle, seconds, stride)"
    released = handle.evaluate(script, [DRAG_SECONDS, stride])
    _wait_until_idle(page, 700)
    frames = {
        timestamp * 60 // 1000 for timestamp in _pop_timestamps(page)[1] if timestamp <= released
    }
    return len(frames) / DRAG_SECONDS


def measure_peer(notebook, peer, code, name, stride):
    notebook.execute_command("notebook:clear-all-cell-outputs")
    cell = notebook.run_cell(f"{PEERS}with_{peer}({code}, {name!r})")
    cell.locator("img, canvas").first.wait_for()
    handle, page = cell.locator(".noUi-handle"), notebook.page
    time.sleep(1.5)
    seconds = measure_latency(page, build_key_presses(page, handle, *PEER_KEYS), 450)
    return seconds, measure_frame_rate(page, handle, stride) if name else None


def measure_explorer(notebook, title):
    """The input is the explorer's first slider or, where it has none, a click in the picture."""
    page, code = notebook.page, f"aw.widgets.{title}()"
    page.evaluate(Path(__file__).with_name("probe.js").read_text() + ";null")
    start = time.perf_counter()
    view = notebook.show_explorer(f"import algstat_widgets as aw; {code}")
    first = format_duration(time.perf_counter() - start)
    view.root.evaluate("root => probe.observeFrames(root)")
    time.sleep(1.5)
    handle, name, stride = view.root.locator("[type=range]").first, None, STRIDE
    if handle.count():
        name = view.root.locator(".slider").first.get_attribute("data-name")
        stride = max(handle.evaluate("({step, max, min}) => step / (max - min)"), STRIDE)
        seconds = measure_latency(page, build_key_presses(page, handle, *OUR_KEYS), 250)
        rate = measure_frame_rate(page, handle, stride)
        page.evaluate(f"probe.delay = {ADDED_LATENCY_MS}")
        measure_latency(page, build_key_presses(page, handle, *OUR_KEYS), 250, 3)
        remote_rate = measure_frame_rate(page, handle, stride)
        page.evaluate("probe.delay = 0")
    else:
        seconds = measure_latency(
            page, [partial(click_picture, view, *point) for point in CLICKS[title]], 250
        )
    memory = format_megabytes(2**20 * notebook.measure_kernel_megabytes())
    yield Row(f"`{title}`", "first picture", first, memory=memory)
    for peer in ("interact", "ipympl")[: 1 + (title in ALSO_IPYMPL)]:
        peer_seconds, peer_rate = measure_peer(notebook, peer, code, name, stride)
        comparison = (
            format_duration(seconds),
            f"{peer}: {format_duration(peer_seconds)}",
            format_ratio(peer_seconds / seconds),
        )
        yield Row(f"`{title}`", f"{f'`{name}`' if name else 'click'} to picture", *comparison)
        if name:
            comparison = f"{rate:.0f}/s", f"{peer}: {peer_rate:g}/s", format_ratio(rate / peer_rate)
            yield Row(f"`{title}`", "frames", *comparison)
    if name:
        comparison = f"{remote_rate:.0f}/s", "itself, nearby", format_ratio(remote_rate / rate)
        yield Row(f"`{title}`", f"frames, {ADDED_LATENCY_MS} ms away", *comparison)


def rows(only):
    with launch_lab() as lab:
        for explorer_class in aw.widgets.catalog():
            if only in explorer_class.__name__:
                with lab.open_notebook() as notebook:
                    yield from measure_explorer(notebook, explorer_class.__name__)
