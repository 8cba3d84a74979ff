import pytest

from algstat_widgets import cli
from algstat_widgets.cli import static_site
from algstat_widgets.cli.markdown import render_markdown
from algstat_widgets.widgets import HardyWeinberg


def test_site_never_overwrites_a_foreign_page(tmp_path, capsys):
    (tmp_path / "index.html").write_text("my home page")
    with pytest.raises(SystemExit):
        cli.main(["--html", str(tmp_path)])
    assert "was not made by this command" in capsys.readouterr().err
    assert (tmp_path / "index.html").read_text() == "my home page"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Let $x_1$ be", 'display="inline"'),
        ("$$x_1$$", 'display="block"'),
        (r"\begin{matrix}1 & 2\end{matrix}", "<mtable>"),
        ("[next](01_ideals.ipynb#part)", 'href="01_ideals.html#part"'),
    ],
)
def test_markdown_has_mathml_and_links_to_pages(source, expected):
    assert expected in render_markdown(source)


def test_site_has_navigation_and_a_gallery(tmp_path, monkeypatch):
    monkeypatch.setattr(static_site, "catalog", lambda: [HardyWeinberg])
    notebook_paths = cli.list_chapter_paths()[:3]
    index_html = static_site.build_site(notebook_paths, tmp_path).read_text("utf-8")
    filenames = [f"{path.stem}.html" for path in notebook_paths]
    assert f'<a href="{filenames[2]}"><img src="explorers/HardyWeinberg.png"' in index_html
    assert HardyWeinberg.__doc__.partition(" ")[0] in index_html.partition("</b> ")[2][:20]
    chapter_html = (tmp_path / filenames[1]).read_text("utf-8")
    assert f'rel="prev" href="{filenames[0]}"' in chapter_html
    assert f'href="{filenames[1]}" aria-current="page"' in chapter_html
    assert f'rel="next" href="{filenames[2]}"' in chapter_html
