"""Slow, so `make soak` runs it and `make test` does not."""

import re
import time

import pytest
from playwright.sync_api import expect

from algstat_widgets.cli import list_chapter_paths
from conftest import KERNEL_MEGABYTES

NOTEBOOK_JSON = "jupyterapp.shell.currentWidget.model.toString()"
VISIBLE_EXPLORERS = (  # in order of construction, from the private registry of ipywidgets
    "[widget for widget in __import__('ipywidgets').widgets.widget._instances.values()"
    " if hasattr(widget, 'runtime_state') and widget.runtime_state.lifecycle.is_visible]"
)


def operate_control(view, control):
    for slider in control.locator("[type=range]").all():
        for key in ("End", "Home", "PageUp"):
            slider.press(key)
            yield
    for menu in control.locator("select").all():
        menu.select_option(index=menu.locator("option").count() - 1)
        yield
    for box in control.locator("[type=checkbox]").all():
        box.click()
        yield
    for box in control.locator("td [type=text]").all()[:1]:
        view.type_text(control.get_attribute("data-name"), box.input_value() + "0")
        yield


def operate_all_controls(view):
    """Yield after each action. A control that a menu has just hidden is skipped."""
    names = view.root.locator(".control").evaluate_all("all => all.map((row) => row.dataset.name)")
    for name in sorted(names, key=lambda name: name == "mode"):
        yield from operate_control(view, view.get_control(name))
    view.click_button("Reset")
    yield
    for target in view.root.locator("[data-target]").all()[-1:]:
        view.drag_target(target.get_attribute("data-target"), -30, 20)
        yield
    if view.root.get_by_role("button", name="Step", exact=True).is_visible():
        view.click_button("Step")
        yield
    view.root.get_by_label("Examples").select_option(index=1)
    yield


@pytest.mark.parametrize("chapter", [path.name for path in list_chapter_paths()])
def test_a_chapter_from_top_to_bottom(lab, chapter):
    with lab.open_notebook(chapter) as notebook:
        notebook.execute_command("notebook:run-all-cells")
        page = notebook.page
        assert not page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count()
        count = page.evaluate(NOTEBOOK_JSON).count('"model_id"')
        expect(page.locator(".explorer")).to_have_count(count)
        for index in range(count):
            view = notebook.get_view(index)
            view.wait_until_idle()
            if view.root.locator(".scene").is_visible():
                view.wait_for_scene()
            for _ in operate_all_controls(view):
                view.wait_until_idle()
                assert not re.match(r"\w+Error", view.root.locator(".error").text_content())
            assert view.get_layers() == notebook.render_layers(f"{VISIBLE_EXPLORERS}[{index}]")
        assert notebook.measure_kernel_megabytes() < KERNEL_MEGABYTES
        assert notebook.errors == []
    assert "Traceback" not in lab.log.read_text()


def measure_memory(notebook):
    time.sleep(3)  # until explorers with no view are suspended
    notebook.evaluate_repr(
        "__import__('ctypes').CDLL(None).malloc_trim(0)"
    )  # what glibc keeps in reserve
    return notebook.measure_kernel_megabytes(), notebook.measure_page_megabytes()


def measure_memory_growth(notebook, run_workload):
    """Return the growth in megabytes of the kernel and the page, after a warm-up round."""
    run_workload(0.15)
    before = measure_memory(notebook)
    run_workload(1)
    after = measure_memory(notebook)
    print(f"kernel and page: from {before} to {after} MB")
    assert after[0] < KERNEL_MEGABYTES
    return [new - old for old, new in zip(before, after, strict=True)]


@pytest.mark.parametrize("name", ["ExactTest", "Faithfulness", "SearchReplay"])
def test_running_a_cell_a_hundred_times(lab, name):
    with lab.open_notebook() as notebook:
        notebook.show_explorer(f"import algstat_widgets as aw; aw.widgets.{name}()")

        def rerun_cell(fraction):
            for _ in range(round(100 * fraction)):
                notebook.execute_command("notebook:run-cell")
                notebook.get_view(0).wait_until_idle()

        kernel, page = measure_memory_growth(notebook, rerun_cell)
        assert kernel < 12  # `Out` keeps each suspended explorer
        assert page < 5  # Jupyter keeps every widget: a bare slider leaves 3 MB
        view = notebook.get_view(0)
        if view.root.locator(".scene").is_visible():
            view.wait_for_scene()
        view.root.locator("[type=range]").first.press("Home")
        assert view.get_layers() == notebook.render_layers("_")
        assert notebook.errors == []


@pytest.mark.parametrize(
    ("name", "target"), [("Independence", "margins"), ("PearsonMixture", "extra")]
)
def test_dragging_for_a_minute(lab, name, target):
    with lab.open_notebook() as notebook:
        view = notebook.show_explorer(f"import algstat_widgets as aw; e = aw.widgets.{name}(); e")

        def drag_repeatedly(fraction):
            end = time.monotonic() + 60 * fraction
            while time.monotonic() < end:
                view.drag_target(target, -60, -40, steps=60)
                view.drag_target(target, 60, 40, steps=60)

        assert max(measure_memory_growth(notebook, drag_repeatedly)) < 10
        assert view.get_layers() == notebook.render_layers("e")
        assert notebook.errors == []
