"""The Python end of the protocol; `static/session.js` is the page's end.

A page sends numbered batches of events without waiting for replies. The session applies all that
have arrived, skipping superseded pointer positions. It replies with a patch of the frame, which
acknowledges the last batch of each page.

Jupyter retains every widget, even after its cell is run again. So a page suspends an explorer when
its last view is removed, and resumes it for a new view.
"""

import signal
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from itertools import zip_longest
from typing import assert_never

from ..drawing.theme import PALETTES
from ..messages import rewrite_control_error
from ..model import ExplorerModel
from ..parameters import Control
from ..scene.projection import project_overlay
from ..state import Lifecycle
from .events import (
    AnimateEvent,
    AnswerEvent,
    Batch,
    Command,
    ControlEvent,
    DownloadEvent,
    Event,
    OpenUploadEvent,
    PageEvent,
    PointerEvent,
    PresetEvent,
    ProtocolError,
    UploadChunk,
    UploadCommand,
    UploadOptionEvent,
    parse_message,
)
from .frames import Frame, SceneReference, compute_patch
from .transport import SceneRenderer, Transport
from .upload import UploadSession

_CONTINUOUS_TYPES = ("slide", "drag")
# An explorer's author bounds the work for these events, but not for typed text or files.
_BOUNDED_TYPES = (*_CONTINUOUS_TYPES, "click", "preset", "step", "tick")
_INLINE_TYPES = (*_BOUNDED_TYPES, "drag_idle", "set_theme")
_MAX_INLINE_SECONDS = 0.015
# Seconds of incremental work before the next frame. None is unlimited; other events get 0.
_TIME_BUDGETS = {"refine": 0.04, "resume": None, "download": None, "animate": None}
_get_cpu_time = getattr(time, "thread_time", time.perf_counter)  # WebAssembly has no thread clock


@contextmanager
def _allow_keyboard_interrupt() -> Iterator[None]:
    """Restore the default SIGINT handler, since a kernel ignores the signal between cells."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous_handler)


def _is_superseded(event: Event, next_event: Event | None) -> bool:
    return (
        isinstance(event, ControlEvent | PointerEvent)
        and isinstance(next_event, ControlEvent | PointerEvent)
        and event.type in _CONTINUOUS_TYPES
        and (event.type, event.name) == (next_event.type, next_event.name)
    )


class FrontendSession:
    """Apply the events of any number of pages to an explorer, and send them its frames.

    Parameters
    ----------
    explorer : ExplorerModel
        The explorer. The session becomes its display.
    transport : Transport
        The channel to the pages.

    Attributes
    ----------
    frame : Frame
        The latest frame. A page starts from a copy of it, and then applies patches.
    response_seconds : float
        The CPU time of the latest response to a drag, click, preset or step.
    """

    def __init__(self, explorer: ExplorerModel, transport: Transport) -> None:
        self._explorer, self._state, self._transport = explorer, explorer.runtime_state, transport
        self._upload = UploadSession(explorer)
        self._pending_batches: deque[Batch] = deque()
        self._current_events: list[Event] = []
        self._acknowledged: dict[str, int] = {}
        self._page_theme = "light"
        self._renderer: SceneRenderer | None = None
        self.response_seconds = 0.0
        self.frame = self._build_frame(version=1, is_dragging=False)
        self._state.display = self

    @property
    def camera(self) -> list[float] | None:
        """The camera of the 3D scene as the user has rotated it, or None if there is no scene."""
        return list(self._renderer.plot.camera) if self._renderer else None

    def reset_camera(self) -> None:
        """Return the 3D scene to its initial camera."""
        if self._renderer:
            self._renderer.reset_camera()

    def close(self) -> None:
        """Discard the pending events, the upload and the 3D renderer."""
        self._pending_batches.clear()
        self._upload.discard_file()
        if self._renderer:
            self._renderer.close()
        self._renderer = None

    def publish_frame(self, is_dragging: bool = False) -> None:
        """Send a patch for the current state. While events are being applied, do nothing."""
        with self._state.lock:
            if self._current_events:
                return
            previous = self.frame
            self.frame = self._build_frame(previous["version"] + 1, is_dragging)
            patch = compute_patch(previous, self.frame)
            self._transport.send_message({"type": "patch", "patch": patch})
            if self._renderer and (viewport := self._state.output.picture.viewport):
                theme = self._explorer.theme
                palette = PALETTES[self._page_theme if theme == "auto" else theme]
                self._renderer.update_plot(viewport.scene, palette)

    def _build_frame(self, version: int, is_dragging: bool) -> Frame:
        explorer, lifecycle = self._explorer, self._state.lifecycle
        picture = self._state.output.picture
        scene, overlay = self._describe_scene(is_dragging)
        return {
            "version": version,
            "acknowledged": dict(self._acknowledged),
            "suspended": not lifecycle.is_visible,
            "partial": lifecycle is Lifecycle.PARTIAL and not explorer.error,
            "description": explorer.alt_text,
            "size": [picture.width, picture.height],
            "layers": [overlay, *picture.render_layers()],
            "scene": scene,
            "readouts": list(map(list, picture.readouts.items())),
            "caption": picture.caption,
            "error": explorer.error,
            "controls": [] if lifecycle is Lifecycle.SUSPENDED else self._describe_controls(),
            "presets": list(explorer.presets),
            "stepSeconds": explorer.seconds_per_step if explorer.can_play else None,
            "playing": explorer.playing,
            "theme": explorer.theme,
            "presentation": explorer.presentation,
            **self._upload.build_frame_fields(),
        }

    def _describe_scene(self, is_dragging: bool) -> tuple[SceneReference | None, list[str]]:
        """Return the reference to the 3D scene and its SVG overlay."""
        viewport = self._state.output.picture.viewport
        if viewport is None or not self._state.lifecycle.is_visible:
            return None, []
        self._renderer = self._renderer or self._transport.acquire_scene_renderer(viewport.scene)
        if self._renderer is None:
            return None, []
        plot = self._renderer.plot
        solids = self._renderer.select_overlay_solids(viewport.scene, is_dragging)
        overlay = [mark.to_svg() for mark in project_overlay(solids, viewport.box, plot.camera)]
        return {"box": list(viewport.box), "model": plot.model_id}, overlay

    def _describe_controls(self) -> list[Control]:
        explorer = self._explorer
        return [
            {"name": name, "label": parameter.label, **control}
            for name, parameter in explorer.parameters().items()
            if parameter.label
            and parameter.mode in (None, getattr(explorer, "mode", None))
            and (control := parameter.control(explorer))
        ]

    def receive_message(self, content: object, buffers: Sequence[bytes] = ()) -> None:
        """Handle one message from a page.

        Raises
        ------
        ProtocolError
            If `content` is not a valid `PageMessage`. None of its events is applied, and the pages
            show the error.
        """
        try:
            message = parse_message(content)
            if isinstance(message, UploadChunk) and len(buffers) != 1:
                raise ProtocolError(f"upload_chunk must have 1 buffer, got {len(buffers)}.")
        except ProtocolError as error:
            self._explorer.show_error(error)
            raise
        if isinstance(message, UploadChunk):
            self._upload.add_chunk(message.key, buffers[0])
        else:
            self._enqueue_batch(message)

    def _enqueue_batch(self, batch: Batch) -> None:
        """Apply a cheap batch on the receiving thread, and schedule any other on the main thread.

        The first replies before the kernel's status message. On the main thread, work can be
        interrupted, a backlog is merged, and matplotlib is safe to use.
        """
        self._pending_batches.append(batch)
        if (
            self.response_seconds < _MAX_INLINE_SECONDS
            and len(self._pending_batches) == 1
            and all(event.type in _INLINE_TYPES for event in batch.events)
        ):
            self._process_batches()
        else:
            self._transport.schedule_call(self._process_batches)

    def _process_batches(self) -> None:
        with self._state.lock:
            if not self._pending_batches:
                return
            events, start_time = list[Event](), _get_cpu_time()
            while self._pending_batches:
                batch = self._pending_batches.popleft()
                self._acknowledged[batch.page] = batch.number
                events += batch.events
            self._current_events = events
            try:
                for event, next_event in zip_longest(events, events[1:]):
                    if not _is_superseded(event, next_event):
                        self._apply_event_or_show_error(event)
            finally:
                self._current_events = []
                self.publish_frame(bool(events) and events[-1].type in _CONTINUOUS_TYPES)
                if any(event.type in _BOUNDED_TYPES for event in events):
                    self.response_seconds = _get_cpu_time() - start_time

    def _apply_event_or_show_error(self, event: Event) -> None:
        time_budget = _TIME_BUDGETS.get(event.type, 0)
        try:
            with self._state.limit_time(time_budget), _allow_keyboard_interrupt():
                self._apply_event(event)
        except (Exception, KeyboardInterrupt) as error:
            self._explorer.show_error(error)

    def _apply_event(self, event: Event) -> None:
        explorer = self._explorer
        match event:
            case ControlEvent():
                self._apply_control_event(event)
            case PointerEvent():
                self._apply_pointer_event(event)
            case Command():
                self._apply_command(event)
            case PresetEvent():
                self._upload.dismiss_question()
                explorer.preset(event.name)
            case PageEvent():
                self._page_theme = "dark" if event.dark else "light"
                if event.type == "resume":
                    self._state.resume()
            case DownloadEvent():
                self._send_file(event.page, f".{event.format}", explorer.export(event.format))
            case AnimateEvent():
                file = BytesIO()
                explorer.animate(file, event.name, format="gif")
                self._send_file(event.page, f"-{event.name}.gif", file.getvalue())
            case OpenUploadEvent() | UploadOptionEvent() | AnswerEvent() | UploadCommand():
                self._upload.apply_event(event)
            case _:
                assert_never(event)

    def _apply_control_event(self, event: ControlEvent) -> None:
        explorer = self._explorer
        parameter = explorer.parameters()[event.name]
        try:
            explorer.update(**{event.name: parameter.from_control(explorer, event.value)})
        except ValueError as error:
            message = rewrite_control_error(str(error), event.name, parameter.label)
            raise ValueError(message) from error

    def _apply_pointer_event(self, event: PointerEvent) -> None:
        # The target may have disappeared since the page sent the event.
        if target := self._state.output.picture.get_targets().get(event.name):
            parameters, values = self._explorer.parameters(), target.callback(event.x, event.y)
            self._explorer.update(**{name: parameters[name].snap(values[name]) for name in values})

    def _apply_command(self, command: Command) -> None:
        explorer = self._explorer
        match command.type:
            case "play":
                explorer.play()
            case "step":
                explorer.step()
            case "stop":
                explorer.stop()
            case "tick":
                if explorer.playing:
                    explorer.step()
            case "reset":
                self._upload.dismiss_question()
                explorer.reset()
            case "refine":
                if not self._state.lifecycle.is_complete:
                    self._state.apply_changes({})
            case "drag_idle":
                pass  # the reply is a frame with no overlay
            case "suspend":
                if self._renderer:
                    self._renderer.release_to_pool()
                self._renderer = None
                self._state.suspend()
                self._upload.discard_file()
            case "request_frame":
                self._transport.send_message({"type": "frame", "frame": self.frame})
            case _:
                assert_never(command.type)

    def _send_file(self, page: str, suffix: str, content: bytes) -> None:
        name = f"{type(self._explorer).__name__}{suffix}"
        self._transport.send_message({"type": "file", "name": name, "page": page}, [content])
