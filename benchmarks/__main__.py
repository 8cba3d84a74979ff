"""Time the library and the explorers beside their peers, and write docs/speed.md."""

import argparse
import os
from importlib import import_module

import numpy as np

from .job import list_jobs
from .table import store_part

TOPICS = "algebra", "tables", "networks", "mixtures", "likelihood", "causal", "experiments"
TOPICS += "hidden", "effects", "phylo", "populations", "io"
PARTS = "explorers", "cold", *TOPICS


def measure_part(part, name_filter):
    module = import_module(f"benchmarks.{part}")
    if part not in TOPICS:
        yield from module.rows(name_filter)
    for job in list_jobs(module):
        if name_filter in job.name:
            yield from job.rows(np.random.default_rng())


def main():
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"{', '.join(PARTS)}; all by default")
    parser.add_argument("--only", default="", help="just print the jobs with this in their name")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    os.environ["TQDM_DISABLE"] = "1"
    for part in options.parts or PARTS:
        rows = []
        for row in measure_part(part, options.only):
            print(row, flush=True)
            rows.append(row)
        if not options.only:
            store_part(part, rows, PARTS)


if __name__ == "__main__":
    main()
