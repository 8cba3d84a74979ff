import pytest
from playwright.sync_api import expect
from scipy.stats import chi2_contingency

import algstat_widgets as aw
from algstat_widgets import cli


def choose_file(view, name, content):
    file = {"name": name, "mimeType": "text/plain", "buffer": content}
    view.root.locator("[type=file]").set_input_files(file)


def test_a_semicolon_file_gives_the_right_p_value(notebook):
    view = notebook.show_explorer("e = aw.widgets.Independence(); e")
    view.click_button("Your data")
    text = "Étude\r\n\r\n;<b>;$x$;Total\r\n=1+1;12;5;17\r\nnon;7;21;28\r\nTotal;19;26;45\r\n"
    choose_file(view, "étude.csv", text.encode("cp1252"))
    for label in ("<b>", "$x$", "=1+1"):
        expect(view.root.locator(".picture")).to_contain_text(label)
    expected = chi2_contingency([[12, 5], [7, 21]], correction=False).pvalue
    assert float(notebook.evaluate_repr("float(e.result.test.pvalue)")) == pytest.approx(expected)
    view.root.get_by_label("Paste data").click()
    notebook.page.keyboard.type("dose,1,2,3\na,5,6,7\nb,1,4,1")
    expect(view.root.get_by_label("Paste data")).to_have_value("dose,1,2,3\na,5,6,7\nb,1,4,1")
    view.click_button("Use the text")
    expect(view.root.locator(".question")).to_contain_text("Pasted text: Line 1 may hold counts")
    view.root.get_by_text("Options").click()
    view.select_option("first row", "labels")
    expect(view.root.locator(".question")).to_be_hidden()
    assert notebook.evaluate_repr("e.data.shape") == "(2, 3)"


def test_questions_are_answered_by_keyboard_and_the_name_follows_the_data(notebook):
    view = notebook.show_explorer("e = aw.widgets.ExactTest(); e")
    question, source = view.root.locator(".question"), view.root.locator(".source")
    answers, keyboard = question.locator(".answers button"), notebook.page.keyboard
    view.click_button("Your data")
    view.root.get_by_role("button", name="Choose a file").focus()
    choose_file(view, "<i>.csv", b"<u>,2019,2023\nyes,12,5\nno,7,21\nTotal,19,26\n")
    expect(answers.first).to_be_focused()
    expect(answers.first.locator("th")).to_have_text(["<u>", "2019", "2023"])
    expect(source).to_be_hidden()
    keyboard.press("ArrowRight")
    keyboard.press("Enter")
    expect(question.locator("header")).to_contain_text("is called a total")
    view.click_button("Undo your choices")
    expect(question.locator("header")).to_contain_text("Line 1")
    keyboard.press("Enter")
    expect(source).to_contain_text("<i>.csv2 × 2, 45 cases; left out")
    expect(view.root.get_by_label("first row")).to_have_value("labels")
    assert notebook.evaluate_repr("e.data.counts.tolist()") == "[[12, 5], [7, 21]]"
    view.select_option("Examples", "Hair and eye colour")
    expect(source).to_be_hidden()
    view.click_button("Back to your data")
    expect(source).to_contain_text("<i>.csv")
    choose_file(view, "second.csv", b"3,1\n2,5\n")
    expect(source).to_contain_text("second.csv2 × 2, 11 cases")
    expect(view.root.get_by_label("first row")).to_have_value("")


def test_pasted_nodes_bring_their_groups(notebook):
    view = notebook.show_explorer("e = aw.widgets.NetworkTest(); e")
    view.click_button("Your data")
    view.root.get_by_label("Paste data").fill("from,to\na,b\nb,c\nc,d\nd,e\ne,a")
    view.click_button("Use the text")
    view.root.get_by_text("Options").click()
    view.root.get_by_label("nodes and groups", exact=True).click()
    notebook.page.keyboard.type("name,group\na,x\nb,x\nc,y\nd,y\ne,y")
    view.root.get_by_label("nodes and groups", exact=True).blur()
    expect(view.get_control("model")).to_contain_text("edges between groups")
    assert (
        notebook.evaluate_repr("''.join(group for _, group in e.data.nodes(data='group'))")
        == "'xxyyy'"
    )


def test_a_file_larger_than_a_websocket_message_arrives(notebook):
    view = notebook.show_explorer("e = aw.widgets.LakeInvariants(); e")
    view.click_button("Your data")
    rows = (f">taxon{n}\n{'ACGT' * 750_000}\n" for n in range(4))
    choose_file(view, "large.fasta", "".join(rows).encode())
    expect(view.root.locator(".controls")).to_contain_text("taxon3")
    assert notebook.evaluate_repr("e.data.sites") == "3000000"


def test_a_sweep_downloads_as_a_gif(notebook):
    view = notebook.show_explorer("aw.widgets.HardyWeinberg()")
    with notebook.page.expect_download() as download:
        view.root.get_by_label("Download").select_option("gif:theta")
    assert download.value.path().read_bytes().startswith(b"GIF89a")


def test_the_static_edition_shows_every_explorer(lab, tmp_path):
    cli.main(["--html", str(tmp_path)])
    page = lab.browser.new_page(offline=True)
    page.goto((tmp_path / "index.html").as_uri())
    for explorer in aw.widgets.catalog():
        picture = page.get_by_alt_text(explorer.__name__, exact=True)
        assert picture.evaluate("image => image.naturalWidth") > 500
    page.get_by_alt_text("HardyWeinberg", exact=True).click()
    expect(page.locator("h1")).to_contain_text("Hardy–Weinberg")
    assert page.locator("math").first.bounding_box()["width"] > 0
    page.locator("[rel=next]").click()
    expect(page.locator("h1")).to_contain_text("Independence")
    page.close()
    for chapter in cli.list_chapter_paths():
        html = (tmp_path / f"{chapter.stem}.html").read_text("utf-8")
        assert 'class="latex"' not in html
        assert "<mi>\\" not in html  # how latex2mathml passes on a command that it does not know
        assert '.ipynb"' not in html
