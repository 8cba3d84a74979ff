"""Hybrid scans against HyDe (the package phyde), and species trees."""

import tempfile
from pathlib import Path

from algstat_widgets import phylo
from tests.phylo.random_trees import generate_random_tree

from .job import job
from .older_python import call_in_older_python

# Runs in the peer's process. Like our call, it reads the files and tests all triples.
HYDE_SCAN = """
import phyde
data = phyde.HydeData(*arguments, quiet=True)
results = [data.test_triple(*triple) for triple in data.list_triples()]
"""


def describe_sizes(*shapes):
    return {
        f"{count} populations of {size} × {sites:,} sites": (count, size, sites)
        for count, size, sites in shapes
    }


def simulate_populations(rng, count, size, sites):
    """Return an alignment and its map. Individuals differ by 0.2%."""

    def add_individuals(node):
        individuals = (phylo.Tree(f"{node.name}_{index}", 0.001) for index in range(size))
        children = tuple(map(add_individuals, node.children)) or tuple(individuals)
        return phylo.Tree(length=node.length, children=children)

    alignment = phylo.simulate(
        add_individuals(generate_random_tree(count, rng, 0.01)), sites, "K80", rng=rng
    )
    return alignment, {name: name.partition("_")[0] for name in alignment.names}


@job(
    "Hybrid tests of all triples, from files",
    describe_sizes((6, 1, 10_000), (8, 3, 10_000), (12, 2, 100_000)),
    peer="HyDe",
    of=[phylo.scan_hybrids],
)
def scan_hybrids(rng, shape):
    alignment, populations = simulate_populations(rng, *shape)
    directory = tempfile.TemporaryDirectory()  # Removed when the two calls are released.
    data_path, map_path = Path(directory.name, "data.phy"), Path(directory.name, "map.txt")
    rows = "".join(f"{name}\t{alignment[name]}\n" for name in alignment.names)
    data_path.write_text(f"{len(alignment)} {alignment.sites}\n{rows}")
    map_path.write_text("".join(f"{name}\t{group}\n" for name, group in populations.items()))
    arguments = str(data_path), str(map_path), "t0", len(alignment), shape[0], alignment.sites

    def run_scan(_directory=directory):
        return phylo.scan_hybrids(data_path, "t0", populations=map_path)

    return run_scan, call_in_older_python(
        "phyde", "builtins.exec", HYDE_SCAN, {"arguments": arguments}
    )


@job(
    "A species tree with support",
    describe_sizes((6, 1, 10_000), (20, 4, 100_000), (50, 2, 10**6)),
    of=[phylo.infer_tree],
)
def infer_species_tree(rng, shape):
    alignment, populations = simulate_populations(rng, *shape)
    return lambda: phylo.infer_tree(alignment, populations=populations)
