"""Skeleton errors and CPU time on mixed data, beside bnlearn. Needs `Rscript` with bnlearn.

python -m benchmarks.mixed_graphs [dataset_count]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from algstat_widgets import causal

from .independence_levels import KINDS, draw_column

NODE_COUNT = 15
CASE_COUNT = 2000
R_SCRIPT = """
library(bnlearn)
data <- read.csv(commandArgs(TRUE)[1])
data[] <- lapply(data, function(x) if (length(unique(x)) <= 5) factor(x) else as.numeric(x))
searches <- list(function() pc.stable(data, alpha = 0.01), function() tabu(data))
for (search in searches) {
  seconds <- system.time(graph <- suppressWarnings(search()))[["user.self"]]
  cat(seconds, paste(arcs(graph)[, 1], arcs(graph)[, 2], sep = "-"), "\\n")
}
"""


def simulate_mixed_data(rng, node_count, case_count=CASE_COUNT, kinds=tuple(KINDS)):
    """Return a random DAG of mean degree 3, and a DataFrame with a random kind for each node."""
    dag = causal.random_dag(node_count, 3, rng=rng)
    columns, influences = {}, {}
    for node in sorted(dag.nodes, key=lambda node: len(dag.ancestors(node))):
        predictor, parents = np.zeros(case_count), dag.parents(node)
        for parent in parents:
            weight = rng.choice([-1, 1]) * rng.uniform(0.5, 1) / len(parents) ** 0.5
            predictor += weight * influences[parent]
        columns[node], influences[node] = draw_column(rng, rng.choice(kinds), predictor)
    return dag, pd.DataFrame(columns)[list(dag.nodes)]


def run_bnlearn(frame):
    """Yield the CPU seconds and the adjacent pairs of pc.stable, then of tabu."""
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "data.csv")
        frame.set_axis([f"v{index}" for index in range(frame.shape[1])], axis=1).to_csv(
            path, index=False
        )
        output = subprocess.check_output(["Rscript", "-", path], input=R_SCRIPT, text=True)
    for seconds, *arcs in map(str.split, output.splitlines()):
        pairs = {frozenset(frame.columns[int(end[1:])] for end in arc.split("-")) for arc in arcs}
        yield float(seconds), pairs


def get_adjacent_pairs(graph):
    return {frozenset(edge[:2]) for edge in graph.edges}


def run_search(search, frame):
    start = time.process_time()
    graph = search(frame).graph
    return time.process_time() - start, get_adjacent_pairs(graph)


def main(dataset_count):
    rng = np.random.default_rng(0)
    print(f"| Columns | Search | Missing edges | Extra edges | CPU seconds |\n{'|---' * 5}|")
    causal.pc(simulate_mixed_data(rng, 5)[1])  # loads the kernels
    for label, kinds in {
        "Continuous, binary, nominal": ("continuous", "binary", "nominal"),
        "All kinds": tuple(KINDS),
    }.items():
        records = []
        for _ in range(dataset_count):
            dag, frame = simulate_mixed_data(rng, NODE_COUNT, kinds=kinds)
            runs = [
                run_search(causal.pc, frame),
                run_search(causal.ges, frame),
                *run_bnlearn(frame),
            ]
            truth = get_adjacent_pairs(dag)
            records.append([[len(truth - pairs), len(pairs - truth), cpu] for cpu, pairs in runs])
        names = "`pc`", "`ges`", "bnlearn `pc.stable`", "bnlearn `tabu`"
        for name, (missing, extra, cpu) in zip(names, np.mean(records, axis=0), strict=True):
            print(f"| {label} | {name} | {missing:.1f} | {extra:.1f} | {cpu:.2f} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4)
