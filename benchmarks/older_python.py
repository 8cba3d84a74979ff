"""Peers that have no wheel for our Python. uv runs each in an older one, where it times itself."""

import pickle
import subprocess
import sys
from functools import cache

from .job import Seconds

PYTHON = "3.13"
WORKER = """
import importlib, pickle, sys, time

while sys.stdin.buffer.peek():
    module, name, arguments = pickle.load(sys.stdin.buffer)
    function = getattr(importlib.import_module(module), name)
    start = time.perf_counter()
    answer = function(*arguments)
    print(time.perf_counter() - start, flush=True)
    del answer
"""


@cache
def _start_worker(package):
    uv = [sys.executable, "-m", "uv", "run", "--quiet", "--no-project", "--python", PYTHON]
    command = [*uv, "--with", package, "python", "-c", WORKER]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def call_in_older_python(package, function, *arguments):
    """A peer's call for a job. `function` is a module's name, a dot, and a name in it."""

    def call():
        worker = _start_worker(package)
        pickle.dump((*function.split("."), arguments), worker.stdin)
        worker.stdin.flush()
        return Seconds(worker.stdout.readline())

    return call
