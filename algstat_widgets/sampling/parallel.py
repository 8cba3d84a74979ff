"""Run batches of a sampler on several cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np

from ..core.progress import ProgressMonitor, check_deadlines
from ..core.types import Array

_MAX_THREADS = 8


@cache
def _get_cpu_quota() -> int:
    from joblib import cpu_count  # unlike os, it reads the limits of a container

    return cpu_count()


def get_thread_count() -> int:
    """Return the number of worker threads that the CPU affinity and quota allow, at most 8."""
    return min(os.process_cpu_count() or 1, _get_cpu_quota(), _MAX_THREADS)


def draw_seeds(generator: np.random.Generator, count: int) -> Array:
    """Draw one seed for each batch, so that results do not depend on the thread count."""
    return generator.integers(0, 2**64, count, np.uint64)


def run_batches(
    process_batch: Callable[[Any], Any],
    batches: Sequence[Any],
    monitor: ProgressMonitor | None = None,
) -> None:
    """Call `process_batch` on each batch in threads; kernels release the GIL."""
    thread_count = get_thread_count() if len(batches) > 1 else 1
    with ThreadPoolExecutor(thread_count) as pool:
        for _ in (pool.map if thread_count > 1 else map)(process_batch, batches):
            check_deadlines()  # here, because worker threads do not inherit the deadlines
            if monitor is not None:
                monitor.update()
