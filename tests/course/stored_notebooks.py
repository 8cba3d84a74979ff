"""Readers for the stored chapter notebooks."""

import json
from functools import cache
from pathlib import Path

import nbformat

from algstat_widgets.cli import list_chapter_paths

CHAPTER_PATHS = {path.name[:2]: path for path in list_chapter_paths()}
DOCS_DIRECTORY = Path(__file__).parents[2] / "docs"


@cache
def read_cells(chapter):
    return nbformat.v4.to_notebook(json.loads(CHAPTER_PATHS[chapter].read_text("utf-8"))).cells


def read_code_cells(chapter):
    return [cell for cell in read_cells(chapter) if cell.cell_type == "code"]


def read_markdown(chapter):
    return "\n\n".join(cell.source for cell in read_cells(chapter) if cell.cell_type == "markdown")
