"""Render the API reference in docs/api/ with griffe2md: `python -m scripts.reference`."""

import re
from pathlib import Path

import griffe
from griffe2md import ConfigDict, render_object_docs

import algstat_widgets

ROOT = Path(__file__).parents[1]
OUTPUT_DIRECTORY = ROOT / "docs" / "api"
MODULES = sorted([*algstat_widgets.__all__, "likelihood.models"])
INDEX_HEADER = """# API reference

Each page has the full signatures, parameters and members of one package, as `help(name)` gives
them. `python -m scripts.reference` writes the pages from the docstrings.

| Package | Contents |
|---|---|
"""
CONFIG: ConfigDict = {
    "docstring_style": "numpy",
    "heading_level": 1,
    "inherited_members": False,
    "line_length": 100,
    "members_order": "alphabetical",
    "show_if_no_docstring": False,
    "show_object_full_path": False,
    "show_root_members_full_path": False,
    "show_submodules": False,
    "summary": False,
}
# The anchors that griffe2md links to exist only on a site built by MkDocs.
_CROSS_REFERENCE = re.compile(r"\[([^][]+)\]\(#[\w.]+\)")


def load_package() -> griffe.Module:
    return griffe.load(
        "algstat_widgets", search_paths=[ROOT], docstring_parser="numpy", resolve_aliases=True
    )


def main() -> None:
    package = load_package()
    OUTPUT_DIRECTORY.mkdir(exist_ok=True)
    index_rows = []
    for name in MODULES:
        summary = package[name].docstring.value.partition("\n")[0]
        index_rows.append(f"| [`aw.{name}`](api/{name}.md) | {summary} |\n")
        page = render_object_docs(package[name], CONFIG, format_md=True)
        page = _CROSS_REFERENCE.sub(r"\1", page)
        (OUTPUT_DIRECTORY / f"{name}.md").write_text(page, encoding="utf-8")
    (ROOT / "docs" / "api.md").write_text(INDEX_HEADER + "".join(index_rows), encoding="utf-8")


if __name__ == "__main__":
    main()
