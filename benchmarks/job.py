"""How a topic's module states its benchmarks, and how one of them is timed.

    @job("PC", {"10 nodes": 10, "100 nodes": 100, "1,000 nodes": 1000}, peer="rival", of=[pc])
    def learning(rng, nodes):
        import rival

        data = ...
        return lambda: pc(data), lambda: rival.pc(data)

The sizes are a small one, a realistic one and ten times that. The function makes a new input from
`rng` for every round, so no cache of answers helps. It returns our call alone, or ours and the
peer's, with None for a size that the peer does not finish. It imports the peer itself, so that the
module loads without it. A peer in another process returns `Seconds`, to leave out its start-up.
"""

import ctypes
import gc
import re
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .table import Row, format_duration, format_megabytes, format_ratio

MAX_ROUNDS = 9
TIME_BUDGET_SECONDS = 1.5  # no new round starts after this


class Seconds(float):
    """A time that the peer measured itself."""


def _measure_seconds(function):
    start = time.perf_counter()
    result = function()
    return result if isinstance(result, Seconds) else time.perf_counter() - start


def read_memory_bytes(field_name, status=None):
    """Return bytes from a process's status as Linux gives it; by default from this one's."""
    status = status or Path("/proc/self/status").read_text()
    return 1024 * int(re.search(rf"{field_name}:\s*(\d+)", status)[1])


def _reset_peak_memory():
    """Release freed memory, reset Linux's record of the peak, and return the resident bytes."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    return read_memory_bytes("VmRSS")


@dataclass(frozen=True)
class Job:
    name: str
    sizes: dict
    peer: str
    of: list
    prepare: Callable

    def _calls(self, rng, size):
        calls = self.prepare(rng, size)
        return calls if isinstance(calls, tuple) else (calls, None)

    def rows(self, rng):
        for call in filter(None, self._calls(rng, next(iter(self.sizes.values())))):
            call()  # imports, and loading compiled code, are timed apart
        for label, size in self.sizes.items():
            own_times, peer_times, start = [], [], time.perf_counter()
            own_call, peer_call = self._calls(rng, size)
            baseline_bytes, peak_bytes = _reset_peak_memory(), None
            while True:
                own_times.append(_measure_seconds(own_call))
                peak_bytes = peak_bytes or read_memory_bytes("VmHWM")
                peer_times += [_measure_seconds(peer_call)] if peer_call else []
                if (
                    len(own_times) == MAX_ROUNDS
                    or time.perf_counter() - start > TIME_BUDGET_SECONDS
                ):
                    break
                own_call, peer_call = self._calls(rng, size)
            seconds, peer_cell, ratio_cell = statistics.median(own_times), "", ""
            if peer_times:
                peer_seconds = statistics.median(peer_times)
                peer_cell, ratio_cell = (
                    f"{self.peer}: {format_duration(peer_seconds)}",
                    format_ratio(peer_seconds / seconds),
                )
            yield Row(
                self.name,
                label,
                format_duration(seconds),
                peer_cell,
                ratio_cell,
                format_megabytes(peak_bytes - baseline_bytes),
            )


def job(name, sizes, *, of, peer=""):
    """`of` lists the public functions that the job calls."""
    return lambda prepare: Job(name, sizes, peer, of, prepare)


def list_jobs(module):
    return [member for member in vars(module).values() if isinstance(member, Job)]
