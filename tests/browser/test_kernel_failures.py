"""What happens to explorers when the kernel is busy, interrupted or restarted."""

from playwright.sync_api import expect

SLOW = """
import time

class Slow(aw.widgets.HardyWeinberg):
    def compute(self):
        time.sleep(60 * (self.theta == 0.9))
        return super().compute()

e = Slow(); e
"""


def test_dragging_while_another_cell_draws(notebook):
    view = notebook.show_explorer("e = aw.widgets.HardyWeinberg(); e")
    drawing = "other = aw.widgets.BetaModel(); stills = [other.export('png') for _ in range(12)]"
    notebook.run_cell(drawing, wait=False)
    view.drag_target("population", 80, 0, steps=30)
    assert notebook.evaluate_repr("len(set(stills)), e.theta > 0.5") == "(1, True)"
    assert view.get_layers() == notebook.render_layers("e")


def test_a_partial_result_is_refined(notebook):
    view = notebook.show_explorer("e = aw.widgets.SparsestPermutation(); e")
    view.type_text("a14", "0.7")
    assert view.get_layers() == notebook.render_layers("e")


def test_long_work_shows_a_notice_and_can_be_interrupted(notebook):
    view = notebook.show_explorer(SLOW)
    view.get_control("theta").locator("[type=text]").fill("0.9")
    view.get_control("theta").locator("[type=text]").press("Enter")
    expect(view.root.locator(".notice")).to_be_visible()
    notebook.control_kernel("interrupt")
    expect(view.root.locator(".error")).to_have_text("Interrupted.")
    view.type_text("theta", "0.6")
    assert notebook.evaluate_repr("e.theta") == "0.6"
    assert view.get_layers() == notebook.render_layers("e")


def test_an_explorer_is_suspended_with_no_view_and_resumed_in_a_new_one(notebook):
    notebook.show_explorer("e = aw.widgets.Independence(row=0.2); e")
    notebook.execute_command("notebook:clear-all-cell-outputs")
    while notebook.evaluate_repr("e.frontend_session.frame['suspended']") == "False":
        notebook.page.wait_for_timeout(100)
    view = notebook.show_explorer("ipywidgets.HBox([e])")
    assert view.root.locator(".scene").bounding_box()["width"] > 200
    view.wait_for_scene()
    assert view.get_layers() == notebook.render_layers("e")


def test_a_scene_recovers_from_a_lost_webgl_context(notebook):
    view = notebook.show_explorer("e = aw.widgets.Independence(); e")
    view.wait_for_scene()
    lose_context = (
        "canvas => canvas.getContext('webgl2').getExtension('WEBGL_lose_context').loseContext()"
    )
    notebook.page.locator(".algstat-explorer canvas").first.evaluate(lose_context)
    view.type_text("row", "0.4")
    view.wait_for_scene()
    notebook.errors.clear()  # k3d reports the loss


def test_after_a_restart_the_old_picture_is_marked_as_stale(lab):
    code = "import algstat_widgets as aw; e = aw.widgets.HardyWeinberg(); e"
    with lab.open_notebook() as notebook:
        old = notebook.show_explorer(code)
        notebook.control_kernel("restart")
        notebook.wait_for_kernel()
        old.root.locator("[type=range]").first.press("End")
        expect(old.root.locator(".notice")).to_contain_text("run this cell again")
        expect(old.root.locator(".notice")).to_be_visible()
        view = notebook.show_explorer(code)
        view.drag_target("population", 60, 0)
        assert view.get_layers() == notebook.render_layers("e")
