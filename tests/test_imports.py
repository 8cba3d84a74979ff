"""The import graph: declared dependencies, and no cycles."""

import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from itertools import takewhile
from pathlib import Path

import grimp
import networkx as nx
import pytest

PACKAGE = "algstat_widgets"


@pytest.fixture(scope="module")
def import_graph():
    return grimp.build_graph(PACKAGE, include_external_packages=True, cache_dir=None)


def normalize_name(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


def test_every_imported_library_is_declared(import_graph):
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
    declared = set(map(normalize_name, project["project"]["dependencies"]))
    libraries = {name.partition(".")[0] for name in import_graph.modules}
    libraries -= {PACKAGE, *sys.stdlib_module_names}
    distributions = packages_distributions()
    assert {normalize_name(distributions[name][0]) for name in libraries} - declared == set()


def test_sibling_modules_import_one_way_even_for_type_checking(import_graph):
    sibling_imports = nx.DiGraph()
    for importer in import_graph.find_descendants(PACKAGE):
        for imported in import_graph.find_modules_directly_imported_by(importer):
            paths = importer.split("."), imported.split(".")
            depth = sum(
                1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(*paths, strict=False))
            )
            if depth < min(map(len, paths)):
                sibling_imports.add_edge(*(".".join(path[: depth + 1]) for path in paths))
    assert sibling_imports
    assert next(nx.simple_cycles(sibling_imports), None) is None
