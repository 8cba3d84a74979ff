"""Progress display, time limits and interruption advice for long computations."""

import time
from collections.abc import Iterator
from contextvars import ContextVar
from copy import copy
from threading import Lock
from types import TracebackType
from typing import Any, Self

from .errors import TooLarge
from .validation import as_number

BAR_DELAY_SECONDS = 5
_OPERATIONS_PER_BATCH = 10**9  # as an upper bound: at most a few tenths of a second in a kernel
_ACTIVE_MONITOR: ContextVar[ProgressMonitor | None] = ContextVar("active_monitor", default=None)
_BAR_LOCK = Lock()


class _Clock:
    """A monotonic clock that excludes the time spent compiling or loading kernels."""

    excluded_seconds = 0.0

    def get_time(self) -> float:
        return time.monotonic() - self.excluded_seconds


CLOCK = _Clock()


class ProgressMonitor:
    """The progress bar and the deadline of one computation.

    Inside its `with` block, `check_deadlines` and nested monitors also enforce its deadline, and a
    KeyboardInterrupt gets `advice` as a note. The bar appears only after `BAR_DELAY_SECONDS`.

    Parameters
    ----------
    description : str
        The name of the computation, as the subject of a sentence.
    total : int, optional
        The number of units of work, if it is known.
    unit : str
        The plural name of a unit of work.
    seconds : float, optional
        The time limit. It counts from the first check, so that imports are excluded.
    advice : str
        What the user can change after a timeout or an interruption.
    """

    def __init__(
        self,
        description: str,
        total: int | None = None,
        unit: str = "steps",
        *,
        seconds: float | None = None,
        advice: str = "",
    ) -> None:
        self.description, self.total, self.unit, self.advice = description, total, unit, advice
        self.completed_count = 0
        self._seconds = None if seconds is None else as_number(seconds, "seconds", 0)
        self._stage = description
        self._parent = _ACTIVE_MONITOR.get()
        self._first_check_time: float | None = None
        self._bar_due_time = time.monotonic() + BAR_DELAY_SECONDS
        self._bar: Any = None

    def __enter__(self) -> Self:
        self._context_token = _ACTIVE_MONITOR.set(self)
        return self

    def __exit__(
        self,
        error_type: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        _ACTIVE_MONITOR.reset(self._context_token)
        if self._bar is not None:
            self._bar.close()
        if isinstance(error, KeyboardInterrupt) and self.advice:
            error.add_note(f"{self.description} was interrupted. {self.advice}")

    def check_deadline(self) -> None:
        """Raise `TooLarge` if this deadline or an enclosing one has passed."""
        if self._parent is not None:
            self._parent.check_deadline()
        if self._seconds is not None:
            now = CLOCK.get_time()
            self._first_check_time = self._first_check_time or now
            if now - self._first_check_time > self._seconds:
                raise TooLarge(
                    f"{self.description} took more than {self._seconds:g} seconds. {self.advice}"
                )

    def update(self, count: int = 1) -> None:
        """Add `count` completed units of work, and check the deadlines."""
        self.completed_count += count
        if time.monotonic() > self._bar_due_time:
            self._refresh_bar()
        self.check_deadline()

    def set_stage(self, stage: str) -> None:
        """Show `stage` on the bar in place of the description."""
        self._stage = stage

    def create_silent_child(self) -> Self:
        """Return a monitor with the same deadline and no bar, for a nested computation."""
        child = copy(self)
        child._parent, child._seconds, child._bar_due_time = self, None, float("inf")
        return child

    def _refresh_bar(self) -> None:
        from tqdm import tqdm

        with _BAR_LOCK:
            if self._bar is None:
                settings = {"unit": f" {self.unit}", "initial": self.completed_count}
                self._bar = tqdm(desc=self._stage, total=self.total, leave=False, **settings)
            self._bar.set_description(self._stage, refresh=False)
            self._bar.update(self.completed_count - self._bar.n)


def check_deadlines() -> None:
    """Raise `TooLarge` if the deadline of any enclosing computation in this thread has passed."""
    if (monitor := _ACTIVE_MONITOR.get()) is not None:
        monitor.check_deadline()


def get_batch_size(operations_per_item: int) -> int:
    """Return how many items a kernel may process between two checks of the deadlines."""
    return max(_OPERATIONS_PER_BATCH // max(operations_per_item, 1), 1)


def iterate_batches(item_count: int, operations_per_item: int) -> Iterator[tuple[int, int]]:
    """Yield (start, stop) ranges of bounded work, and check the deadlines after each."""
    batch_size = get_batch_size(operations_per_item)
    for start in range(0, item_count, batch_size):
        yield start, min(start + batch_size, item_count)
        check_deadlines()
