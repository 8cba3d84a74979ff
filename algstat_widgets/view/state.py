"""The mutable state of one explorer: parameter values, result, picture and lifecycle."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from enum import Enum
from typing import NamedTuple, Protocol

from .picture import Picture


class Lifecycle(Enum):
    """Whether a page shows the explorer, and whether its result is complete."""

    HIDDEN = False, True  # the initial state
    SUSPENDED = False, False  # the result is computed again when it is next needed
    PARTIAL = True, False  # the page will ask for the result to be refined
    COMPLETE = True, True

    @property
    def is_visible(self) -> bool:
        """Whether a page shows the explorer."""
        return self.value[0]

    @property
    def is_complete(self) -> bool:
        """Whether the result is complete."""
        return self.value[1]


class Display(Protocol):
    """The object that presents an explorer's state, normally a `FrontendSession`."""

    @property
    def camera(self) -> list[float] | None:
        """The camera of the 3D scene as the user has rotated it, or None if there is no scene."""

    def publish_frame(self) -> None:
        """Present the current state."""

    def reset_camera(self) -> None:
        """Return the 3D scene to its initial camera."""

    def close(self) -> None:
        """Release all resources."""


class Output(NamedTuple):
    """The return value of an explorer's `compute`, and the picture that `draw` made of it."""

    result: object
    picture: Picture


class CacheEntry(NamedTuple):
    """The latest return value of a `remembered` method, and the parameter values that it used."""

    key: list[object]
    completed_stage_count: int
    value: object


class ExplorerState:
    """The state that an explorer shares with its parameters and its display.

    Parameters
    ----------
    values : mapping
        The initial parameter values, as `Parameter.wrap_value` returns them.
    render_output : callable
        Computes and draws with the current `values`.
    height : float
        The height of the empty picture that replaces a released one.

    Attributes
    ----------
    lock : threading.RLock
        Guards every change. Events may arrive on another thread than the one that runs cells.
    output : Output
        The latest output. It is partial or empty unless `lifecycle.is_complete`.
    time_budget : float or None
        The seconds that incremental work may take for one frame, or None for no limit.
    """

    def __init__(
        self, values: Mapping[str, object], render_output: Callable[[], Output], height: float
    ) -> None:
        self.lock = threading.RLock()
        self.values = values
        self.output = Output(None, Picture(height))
        self.lifecycle = Lifecycle.HIDDEN
        self.cache: dict[object, CacheEntry] = {}
        self.time_budget: float | None = None
        self.display: Display | None = None
        self._render_output, self._height = render_output, height
        self._deadline: float | None = None

    def _set_complete(self, is_complete: bool) -> None:
        self.lifecycle = Lifecycle((self.lifecycle.is_visible, is_complete))

    def publish_frame(self) -> None:
        """Notify the display, if there is one."""
        if self.display is not None:
            self.display.publish_frame()

    def apply_changes(self, changes: Mapping[str, object]) -> None:
        """Store `changes`, compute and draw. If that raises, the state is unchanged."""
        previous = self.values, self.lifecycle
        self.values, self._deadline = {**self.values, **changes}, None
        self._set_complete(True)  # until `check_time_budget` fails
        try:
            self.output = self._render_output()
        except BaseException:
            self.values, self.lifecycle = previous
            raise

    def check_time_budget(self) -> bool:
        """Return whether time remains since the first check. If not, mark the result partial."""
        if self.time_budget is None:
            return True
        now = time.monotonic()
        if self._deadline is None:
            self._deadline = now + self.time_budget
        if now >= self._deadline:
            self._set_complete(False)
        return self.lifecycle.is_complete

    @contextmanager
    def limit_time(self, time_budget: float | None) -> Iterator[None]:
        """Set `time_budget` within a `with` block."""
        previous, self.time_budget = self.time_budget, time_budget
        try:
            yield
        finally:
            self.time_budget = previous

    @contextmanager
    def preserve_values(self) -> Iterator[None]:
        """Restore `values` and `output` at the end of a `with` block."""
        previous = self.values, self.output
        try:
            yield
        finally:
            self.values, self.output = previous

    def complete_output(self) -> Output:
        """Return `output`, after computing it with no time limit if it is partial or released."""
        with self.lock:
            if not self.lifecycle.is_complete:
                with self.limit_time(None):
                    self.apply_changes({})
                self.publish_frame()
            return self.output

    def resume(self) -> None:
        """Mark the explorer as visible, and complete its output."""
        self.lifecycle = Lifecycle((True, self.lifecycle.is_complete))
        self.complete_output()

    def suspend(self) -> None:
        """Release everything but the parameter values."""
        self.cache.clear()
        self.output, self.lifecycle = Output(None, Picture(self._height)), Lifecycle.SUSPENDED
