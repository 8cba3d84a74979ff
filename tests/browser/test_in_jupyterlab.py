import urllib.request

import pytest
from playwright.sync_api import expect

import algstat_widgets as aw
from tests.browser.lab import NO_PROXY


@pytest.mark.parametrize("name", [cls.__name__ for cls in aw.widgets.catalog()])
def test_every_explorer_responds_to_input(notebook, name):
    view = notebook.show_explorer(f"e = aw.widgets.{name}(); e")
    pictures = set()
    scene = view.root.locator(".scene")
    scenes = set()

    def record_output():
        pictures.add(view.get_svg())
        if scene.is_visible():
            view.wait_for_scene()
            scenes.add(scene.screenshot())

    record_output()
    sliders = view.root.locator("[type=range]")
    if sliders.count():
        for key in ("End", "Home"):
            sliders.first.press(key)
            record_output()
    elif name == "HiddenNodes":  # its only target is a panel, with no node at the centre
        view.root.locator(".picture circle").first.click(force=True)
        record_output()
    else:
        view.root.locator(".click").last.click()
        record_output()
    assert len(pictures) > 1 or len(scenes) > 1
    view.click_button("Reset")
    view.wait_until_idle()
    assert notebook.evaluate_repr("e") == f"aw.widgets.{name}()"
    for handle in view.root.locator(".drag[width='32.0']").all()[:1]:
        view.drag_target(handle.get_attribute("data-target"), -25, -20)
        assert notebook.evaluate_repr("e") != f"aw.widgets.{name}()"
    expect(view.root.locator(".error")).to_be_hidden()


def test_two_views_and_a_linked_slider_stay_synchronized(notebook):
    first = notebook.show_explorer("e = aw.widgets.HardyWeinberg(); e")
    second = notebook.show_explorer("e")
    notebook.run_cell(
        "s = ipywidgets.FloatSlider(max=1); ipywidgets.link((e, 'theta'), (s, 'value'))"
    )
    second.drag_target("population", 90, 0)
    assert first.get_svg() == second.get_svg()
    assert 0.5 < float(notebook.evaluate_repr("s.value")) < 0.6
    notebook.run_cell("s.value = 0.8")
    expect(first.get_control("theta").locator("[type=text]")).to_have_value("0.8")


def test_bad_input_is_explained_in_place_and_the_explorer_goes_on(notebook):
    view = notebook.show_explorer("e = aw.widgets.HardyWeinberg(); e")
    before = view.get_svg()
    view.type_text("data", "-3", box=1)
    expect(view.root.locator(".error")).to_contain_text("negative, but the count of MN is -3")
    assert view.get_svg() == before
    view.type_text("data", "300", box=1)
    expect(view.root.locator(".error")).to_be_hidden()
    assert notebook.evaluate_repr("e.data.counts") == "(298, 300, 213)"


def test_labels_stay_text(notebook):
    levels = [["<b>x</b>", "$y$"], ["<img>", "=1+1"]]
    table = f"aw.tables.Table([[5, 2], [3, 4]], None, {levels})"
    view = notebook.show_explorer(f"aw.widgets.Independence(data={table})")
    expect(view.root.locator(".picture")).to_contain_text("<b>x</b>")
    expect(view.root.locator("img, .picture b, th b")).to_have_count(0)


LETTERING = """
from algstat_widgets.view import Explorer, Text

class Lettering(Explorer):
    words = Text("a", "words")

    def compute(self):
        return self.words

    def draw(self, picture, words):
        picture.panel((0, 0, 900, 300)).text(0.1 * len(words), 0.5, words, size=12 + len(words))
        picture.readouts["words"] = words

e = Lettering(); e
"""


def test_a_mark_that_is_changed_in_place_shows_any_text(notebook):
    view = notebook.show_explorer(LETTERING)
    for words in ["b", "", "c", 'x="1"', "d", "<i>&amp;", " ", "e=", "&", "f"]:
        view.type_text("words", words)
        assert view.root.locator(".picture").text_content() == words
        assert view.root.locator(".readouts b").text_content() == words
        assert view.get_layers() == notebook.render_layers("e")


def test_explorers_share_one_copy_of_the_modules(notebook):
    for name in ("HardyWeinberg", "Swaps"):
        notebook.show_explorer(f"aw.widgets.{name}()")
    assert notebook.page.evaluate("algstatAssets.size") == 1


def test_layout_and_custom_messages_work_as_in_any_widget(notebook):
    view = notebook.show_explorer("e = aw.widgets.HardyWeinberg(layout={'width': '600px'}); e")
    assert view.root.bounding_box()["width"] == pytest.approx(600, abs=5)
    notebook.run_cell("e.send({'type': 'custom'}); e.theta = 0.8")
    expect(view.get_control("theta").locator("[type=text]")).to_have_value("0.8")


def test_play_stop_presets_and_download(notebook):
    view = notebook.show_explorer("e = aw.widgets.HardyWeinberg(); e")
    view.click_button("Play")
    while int(notebook.evaluate_repr("e.seed")) < 2:
        notebook.page.wait_for_timeout(100)
    view.click_button("Stop")
    view.wait_until_idle()
    stopped = notebook.evaluate_repr("e.seed")
    notebook.page.wait_for_timeout(600)
    assert notebook.evaluate_repr("e.seed") == stopped
    view.select_option("Examples", "A rare allele")
    assert notebook.evaluate_repr("e.data.counts") == "(83, 13, 4)"
    with notebook.page.expect_download() as download:
        view.select_option("Download", "PDF")
    assert download.value.path().read_bytes().startswith(b"%PDF")


def test_rotating_the_scene_rotates_the_export(notebook):
    view = notebook.show_explorer(
        "e = aw.widgets.Independence(); before = e.export('png', dpi=40); e"
    )
    scene = view.root.locator(".scene")
    box, screenshot = scene.bounding_box(), scene.screenshot()
    mouse = notebook.page.mouse
    mouse.move(box["x"] + 100, box["y"] + 100)
    mouse.down()
    mouse.move(box["x"] + 180, box["y"] + 120, steps=3)
    mouse.up()
    notebook.page.wait_for_timeout(1000)
    assert scene.screenshot() != screenshot
    assert notebook.evaluate_repr("e.export('png', dpi=40) != before") == "True"


def test_a_reload_restores_the_explorer_and_dark_follows_the_page(lab):
    with lab.open_notebook() as notebook:
        view = notebook.show_explorer("import algstat_widgets as aw; aw.widgets.Faithfulness()")
        view.type_text("a12", "-0.25")
        before = view.get_svg()
        notebook.execute_command("docmanager:save")
        notebook.page.reload()
        view = notebook.get_view(0)
        assert view.get_svg() == before
        notebook.page.locator("canvas").first.wait_for()
        view.type_text("a12", "0.9")
        assert view.get_svg() != before
        notebook.page.evaluate("document.body.dataset.jpThemeLight = 'false'")
        expect(view.root).to_have_css("background-color", "rgb(17, 17, 17)")


def test_the_command_opens_the_first_chapter(lab):
    request = urllib.request.Request(lab.address, headers={"Authorization": f"token {lab.token}"})
    with NO_PROXY.open(request) as response:
        assert "/lab/tree/00_start_here.ipynb" in response.url


def test_the_browser_may_keep_the_icon_that_changes_with_each_input(lab):
    with NO_PROXY.open(f"{lab.address}/static/favicons/favicon-busy-1.ico") as response:
        assert "immutable" in response.headers["Cache-Control"]
