"""The Jupyter widget around an explorer. No other module imports anywidget."""

import asyncio
import base64
import json
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, override

from anywidget import AnyWidget
from ipywidgets import Layout
from traitlets import Dict, Unicode

from ..drawing.theme import build_stylesheet
from ..model import ExplorerModel
from ..scene.scene import Scene
from .frames import SessionMessage
from .session import FrontendSession
from .transport import SceneRenderer, Transport

STATIC_DIRECTORY = Path(__file__).parents[1] / "static"
# The protocol's messages travel under this key. All other custom messages belong to the user.
ENVELOPE_KEY = "algstat"


def _read_static_file(name: str) -> str:
    return (STATIC_DIRECTORY / name).read_text(encoding="utf-8")


def _serialize_assets() -> str:
    """Return the stylesheet and the source of each ES module as JSON, for `static/loader.js`."""
    names = sorted(path.name for path in STATIC_DIRECTORY.glob("*.js") if path.name != "loader.js")
    modules = {name: _read_static_file(name) for name in names}
    stylesheet = build_stylesheet() + _read_static_file("explorer.css")
    return json.dumps({"modules": modules, "stylesheet": stylesheet})


def _restore_mimebundle_method(widget: AnyWidget) -> None:
    """Undo the shadowing of `_repr_mimebundle_` by None in ipywidgets' `close`."""
    widget.__dict__.pop("_repr_mimebundle_", None)


def _forward_custom_message(
    widget: JupyterExplorer, content: object, buffers: Sequence[bytes]
) -> None:
    if isinstance(content, dict) and ENVELOPE_KEY in content:
        widget.frontend_session.receive_message(content[ENVELOPE_KEY], buffers)


class CommTransport(Transport):
    """A transport over the custom messages of a widget's comm."""

    def __init__(self, widget: AnyWidget) -> None:
        self._widget = widget
        self._main_loop: asyncio.AbstractEventLoop | None = None
        with suppress(RuntimeError):  # there is no loop outside a kernel
            self._main_loop = asyncio.get_running_loop()

    @override
    def send_message(self, message: SessionMessage, buffers: Sequence[bytes] = ()) -> None:
        self._widget.send({ENVELOPE_KEY: message}, list(buffers))

    @override
    def schedule_call(self, callback: Callable[[], None]) -> None:
        if self._main_loop is not None and self._main_loop.is_running():
            self._main_loop.call_soon_threadsafe(callback)
        else:
            callback()

    @override
    def acquire_scene_renderer(self, scene: Scene) -> SceneRenderer:
        from ..scene.live_scene import LiveScene  # k3d is slow to import

        return LiveScene.acquire(scene)


class JupyterExplorer(ExplorerModel, AnyWidget):
    """An `ExplorerModel` that is a widget.

    Attributes
    ----------
    frontend_session : FrontendSession
        The session with all pages that are connected to the kernel.
    """

    _esm = Unicode(_read_static_file("loader.js")).tag(sync=True)
    _assets = Unicode(_serialize_assets()).tag(sync=True)
    # A page reads the whole frame from this trait when it connects, and then receives patches.
    _frame = Dict().tag(sync=True, to_json=lambda _, widget: widget.frontend_session.frame)

    def __init__(self, **values: object) -> None:
        super().__init__(**values)
        # A `Layout` from the caller may be shared with other widgets, so `close` leaves it open.
        self._owned_layout = None if isinstance(values.get("layout"), Layout) else self.layout
        self.on_msg(_forward_custom_message)

    @override
    def open(self) -> None:
        if self.comm is None:
            self.frontend_session = FrontendSession(self, CommTransport(self))
        super().open()

    @override
    def close(self) -> None:
        if getattr(self, "comm", None) is not None:  # `__del__` also runs after a failed `__init__`
            super().close()
            if self._owned_layout is not None:
                self._owned_layout.close()
            AnyWidget.close(self)
            _restore_mimebundle_method(self)  # a closed explorer still displays its picture

    @override
    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, Any], dict[str, Any]]:
        with warnings.catch_warnings():
            # The live view has the browser's fonts, but matplotlib's may lack a user's characters.
            warnings.filterwarnings("ignore", "Glyph .* missing")
            png = base64.b64encode(self.export("png", dpi=120)).decode()
        bundle = {"text/plain": repr(self), "image/png": png}
        metadata = {"image/png": {"width": self.picture.width}}
        if self.comm is not None:
            widget_bundle, widget_metadata = super()._repr_mimebundle_() or ({}, {})
            bundle, metadata = widget_bundle | bundle, widget_metadata | metadata
        return bundle, metadata
