"""The decorators that compile numerical loops with numba.

Importing numba takes most of a second, so a module of kernels is imported inside the function that
needs it. A kernel cannot be interrupted, so a Python driver gives it a bounded batch of work. It
takes arrays and never another function, which would defeat the cache. One that Python calls returns
no tuple with an array in it, or an interrupt would surface as a SystemError. Each topic's `warm_up`
module calls its kernels once, to fill that cache.
"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from numba import njit, types
from numba.core import event
from numba.extending import intrinsic, is_jitted

from .progress import CLOCK
from .source_digest import compute_source_digest


class _CompilationTimer(event.Listener):
    """Excludes the time under numba's compiler lock, which is reentrant, from all deadlines."""

    _depth, _start_time = 0, 0.0

    def on_start(self, _event: event.Event) -> None:
        if not self._depth:
            self._start_time = time.monotonic()
        self._depth += 1

    def on_end(self, _event: event.Event) -> None:
        self._depth -= 1
        if not self._depth:
            CLOCK.excluded_seconds += time.monotonic() - self._start_time


event.register("numba:compiler_lock", _CompilationTimer())


def _set_cache_stamp(dispatcher: Any, stamp: bytes) -> None:
    """Invalidate cached code unless it was saved with `stamp`. This uses private API of numba."""
    dispatcher._cache._cache_file._source_stamp = stamp


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile `function` with caching. Use as `@kernel`, or with numba's options as arguments."""
    if function is None:
        return partial(kernel, **options)
    dispatcher = njit(cache=True, nogil=True, error_model="numpy", **options)(function)
    if is_jitted(dispatcher):  # False under NUMBA_DISABLE_JIT
        # numba's own stamp covers one file, and misses callees and constants from other files.
        _set_cache_stamp(dispatcher, compute_source_digest(Path(function.__code__.co_filename)))
    return dispatcher


def borrowing_kernel(function: Callable[..., Any]) -> Any:
    """Compile a kernel that allocates nothing, without reference counts for arrays and slices."""
    return kernel(function, _nrt=False)


def _generate_popcount(_context: Any, _word: Any) -> Any:
    """Generate the instruction that counts the set bits of a uint64."""
    return types.int64(types.uint64), lambda _c, builder, _s, words: builder.ctpop(words[0])


popcount: Any = intrinsic(_generate_popcount)
