"""The course as static HTML that needs no kernel, script or network, rendered by nbconvert."""

import base64
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from inspect import getdoc
from pathlib import Path
from urllib.parse import quote

import nbformat
from jinja2 import Environment, FileSystemLoader
from nbconvert import HTMLExporter
from pygments.formatters import HtmlFormatter

from ..view import Explorer
from ..view.drawing.theme import PALETTES
from ..widgets import catalog
from .markdown import render_markdown

_TEMPLATES = Path(__file__).parent / "templates"
_GENERATOR_TAG = '<meta name="generator" content="algstat-widgets">'


@dataclass(frozen=True)
class Chapter:
    """A notebook with its title and the filename of its HTML page."""

    filename: str
    title: str
    notebook: nbformat.NotebookNode

    @classmethod
    def read(cls, path: Path) -> Chapter:
        """Read the notebook at `path`. Its first top-level heading is the title."""
        try:
            notebook = nbformat.read(path, as_version=4)
        except (ValueError, nbformat.ValidationError) as error:
            raise ValueError(f"{path} is not a notebook: {error}") from None
        markdown = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
        title = re.search(r"^# (.+)", markdown, re.MULTILINE)
        return cls(f"{path.stem}.html", title[1] if title else path.stem, notebook)


@dataclass(frozen=True)
class GalleryEntry:
    """An explorer's static image, and the first chapter that teaches it."""

    name: str
    description: str
    png: bytes
    chapter: Chapter | None


def collect_gallery(chapters: Sequence[Chapter]) -> list[GalleryEntry]:
    """Return an entry per explorer, with the image stored in a chapter or else a new export."""
    stored_images: dict[str, tuple[bytes, Chapter]] = {}
    for chapter in [*chapters[1:], *chapters[:1]]:  # the first chapter is only an overview
        for cell in chapter.notebook.cells:
            for data in (output.get("data", {}) for output in cell.get("outputs", [])):
                call = re.match(r"aw\.widgets\.(\w+)\(", data.get("text/plain", ""))
                if call and "image/png" in data:
                    stored_images.setdefault(
                        call[1], (base64.b64decode(data["image/png"]), chapter)
                    )

    def build_entry(explorer_class: type[Explorer]) -> GalleryEntry:
        png, chapter = stored_images.get(explorer_class.__name__) or (
            explorer_class().export("png", dpi=120),
            None,
        )
        return GalleryEntry(
            explorer_class.__name__, (getdoc(explorer_class) or "").partition("\n")[0], png, chapter
        )

    return list(map(build_entry, catalog()))


def _render_pages(chapters: Sequence[Chapter], gallery: Iterable[GalleryEntry]) -> dict[str, str]:
    exporter = HTMLExporter(
        template_file=str(_TEMPLATES / "cells.html.j2"),
        template_name="base",
        filters={"markdown": render_markdown},
    )
    templates = Environment(loader=FileSystemLoader(_TEMPLATES), autoescape=True)
    templates.filters["url"] = quote
    context = {
        "chapters": chapters,
        "generator": _GENERATOR_TAG,
        "palette": PALETTES["light"],
        "highlighting": HtmlFormatter().get_style_defs(".highlight"),
    }
    pages = {"index.html": templates.get_template("index.html.j2").render(context, gallery=gallery)}
    for index, chapter in enumerate(chapters):
        body, _ = exporter.from_notebook_node(chapter.notebook)
        template = templates.get_template("page.html.j2")
        pages[chapter.filename] = template.render(
            context, chapter_index=index, title=chapter.title, body=body
        )
    return pages


def build_site(notebook_paths: Sequence[Path], output_directory: Path) -> Path:
    """Write the site and return its index page. Only previously generated pages are overwritten."""
    chapters = list(map(Chapter.read, notebook_paths))
    for path in (
        output_directory / page
        for page in ["index.html", *(chapter.filename for chapter in chapters)]
    ):
        if path.exists() and _GENERATOR_TAG.encode() not in path.read_bytes():
            raise ValueError(
                f"{path} was not made by this command. Choose another output directory."
            )
    gallery = collect_gallery(chapters)
    pages = _render_pages(chapters, gallery)
    (output_directory / "explorers").mkdir(parents=True, exist_ok=True)
    for entry in gallery:
        (output_directory / "explorers" / f"{entry.name}.png").write_bytes(entry.png)
    for name, text in pages.items():
        (output_directory / name).write_text(text, encoding="utf-8")
    return output_directory / "index.html"
