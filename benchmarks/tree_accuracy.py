"""Compare `infer_tree` with IQ-TREE on simulated alignments: `python -m benchmarks.tree_accuracy`.

IQ-TREE's trees and times are cached in the temporary directory, keyed on the alignment.
"""

import argparse
import hashlib
import json
import os
import tempfile
import time
import zlib
from pathlib import Path

import numpy as np

from algstat_widgets import phylo
from algstat_widgets.phylo.warm_up import warm_up
from tests.phylo.random_trees import (
    generate_drifting_model,
    generate_random_tree,
    mask_blocks,
    redraw_lengths,
)

from .phylo import IQTREE_OPTIONS, run_iqtree

CACHE_DIRECTORY = Path(tempfile.gettempdir(), "algstat-iqtree-cache")
# Each setting has its (taxa, sites, replicates).
SETTINGS = {
    "Ordinary": [(6, 300, 40), (12, 1000, 20), (30, 2000, 5), (100, 1000, 2), (16, 50_000, 2)],
    "Close relatives": [(6, 650, 40), (30, 1000, 8), (100, 300, 3)],
    "Distant relatives": [(8, 1000, 40), (30, 1000, 3), (8, 20_000, 2)],
    "30% missing": [(12, 1000, 10), (40, 1000, 2)],
    "Mild drift": [(8, 1000, 15)],
    "Drift": [(8, 1000, 30), (8, 20_000, 10)],
    "Drift, gamma rates": [(8, 1000, 15), (8, 20_000, 3)],
}
LARGE_SETTINGS = {"Ordinary": [(100, 50_000, 1)]}


def simulate_replicate(setting, taxon_count, site_count, rng):
    tree = generate_random_tree(taxon_count, rng)
    if "Distant" in setting or "drift" in setting.lower():
        tree = redraw_lengths(tree, rng, inner=(0.01, 0.05), outer=(0.05, 0.6))
    else:
        mean_length = 0.005 if setting == "Close relatives" else 0.06
        tree = redraw_lengths(tree, rng, inner=(0, 2 * mean_length), outer=(0, 3 * mean_length))
    if "drift" in setting.lower():
        model = generate_drifting_model(tree, rng, strength=2 if setting == "Mild drift" else 9)
    else:
        model = phylo.GTR(rng.uniform(0.5, 1.5, 6) * [1, 4, 1, 1, 4, 1], rng.dirichlet([15] * 4))
    if setting != "Drift":
        model = phylo.with_gamma(model, rng.uniform(0.3, 1.2), classes=16)
    alignment = phylo.simulate(tree, site_count, model, rng=rng)
    return tree, mask_blocks(alignment, 0.3, rng) if setting == "30% missing" else alignment


def measure_times(function):
    """Return the result, the elapsed seconds, and the CPU seconds including child processes."""

    def read_clocks():
        return np.array([time.perf_counter(), time.process_time() + sum(os.times()[2:4])])

    start = read_clocks()
    return function(), *(read_clocks() - start).tolist()


def get_cached_iqtree_result(alignment, refresh):
    path = CACHE_DIRECTORY / f"{hashlib.sha256(alignment.letters.tobytes()).hexdigest()}.json"
    if refresh or not path.exists():
        tree, *seconds = measure_times(lambda: run_iqtree(alignment, *IQTREE_OPTIONS))
        CACHE_DIRECTORY.mkdir(exist_ok=True)
        path.write_text(json.dumps([tree.newick, *seconds]))
    newick, *seconds = json.loads(path.read_text())
    return phylo.Tree.parse(newick), *seconds


def compare_with_iqtree(tree, alignment, options):
    true_splits = tree.splits()
    peer_tree, *peer_seconds = get_cached_iqtree_result(alignment, options.refresh)
    result, *seconds = measure_times(
        lambda: phylo.infer_tree(alignment, method=options.method, rng=0)
    )
    # IQ-TREE resolves a polytomy at random, with length 10⁻⁶. So undecided edges count for us too.
    is_true = np.array([bool(true_splits & set(map(frozenset, e.sides))) for e in result.edges])
    is_confident = np.array([edge.decided and edge.support >= 0.95 for edge in result.edges])
    return (
        len(true_splits),
        is_true.sum(),
        len(peer_tree.splits() & true_splits),
        is_confident.sum(),
        (is_confident & ~is_true).sum(),
        *seconds,
        *peer_seconds,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--refresh", action="store_true", help="run IQ-TREE even if it is cached")
    parser.add_argument("--large", action="store_true", help="run 100 taxa × 50,000 sites instead")
    parser.add_argument("--setting", default="", help="only settings that start with this text")
    parser.add_argument("--method", default="auto")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    warm_up()  # loads the kernels
    print(
        "| Setting | Taxa × sites | Edges | True, ours | True, IQ-TREE | False of ≥ 95% support "
        "| Seconds, ours | Speed-up | In CPU time |\n|---|---|--:|--:|--:|--:|--:|--:|--:|"
    )
    for setting, shapes in (LARGE_SETTINGS if options.large else SETTINGS).items():
        for *shape, count in shapes if setting.startswith(options.setting) else ():
            rng = np.random.default_rng([options.seed, zlib.crc32(setting.encode()), *shape])
            rows = [
                compare_with_iqtree(*simulate_replicate(setting, *shape, rng), options)
                for _ in range(count)
            ]
            *counts, confident, false, elapsed, cpu, peer_elapsed, peer_cpu = np.sum(rows, axis=0)
            cells = [
                setting,
                "{} × {:,}".format(*shape),
                *(f"{value:.0f}" for value in counts),
                f"{false:.0f} of {confident:.0f}",
                f"{elapsed / count:.2g}",
                f"{peer_elapsed / elapsed:.1f}×",
                f"{peer_cpu / cpu:.1f}×",
            ]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
