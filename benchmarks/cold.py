"""What compiling costs: each topic's kernels in a new process, with numba's cache empty or full."""

import os
import subprocess
import sys
import tempfile
import time

from algstat_widgets.warm_up import list_topics

from .job import read_memory_bytes
from .table import Row, format_duration, format_megabytes

# The child reports its own peak: the one that its parent can ask for includes the parent's.
_CHILD = """
import pathlib, runpy
runpy.run_module("algstat_widgets.warm_up", run_name="__main__")
print(pathlib.Path("/proc/self/status").read_text())
"""


def _measure_warm_up(topic, cache):
    start = time.perf_counter()
    status = subprocess.check_output(
        [sys.executable, "-c", _CHILD, topic],
        env=os.environ | {"NUMBA_CACHE_DIR": cache},
        text=True,
    )
    return {
        "ours": format_duration(time.perf_counter() - start),
        "memory": format_megabytes(read_memory_bytes("VmHWM", status)),
    }


def rows(only):
    for topic in list_topics():
        if only in topic:
            with tempfile.TemporaryDirectory() as cache:
                for state in ("empty cache", "full cache"):
                    yield Row(f"First calls of `{topic}`", state, **_measure_warm_up(topic, cache))
