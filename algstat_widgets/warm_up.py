"""Compile the numerical kernels into numba's cache: `python -m algstat_widgets.warm_up [TOPIC]`."""

import os
import sys
from importlib import import_module
from pathlib import Path

from .core.progress import ProgressMonitor


def list_topics() -> list[str]:
    """List the packages that have kernels."""
    return sorted(module.parent.name for module in Path(__file__).parent.glob("*/warm_up.py"))


def warm_up(names: list[str]) -> None:
    """Compile or load the kernels of the packages in `names`."""
    with ProgressMonitor("Compiling, which is needed only once", len(names), "topics") as monitor:
        for name in names:
            import_module(f"algstat_widgets.{name}.warm_up").warm_up()
            monitor.update()


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)  # a chapter may be running beside this
    warm_up(sys.argv[1:] or list_topics())
