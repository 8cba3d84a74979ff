"""The interface through which a `FrontendSession` reaches its pages."""

from collections.abc import Callable, Sequence
from typing import Protocol

from ..scene.scene import Body, Scene
from .frames import SessionMessage


class ScenePlot(Protocol):
    """The page's model of a 3D scene."""

    camera: list[float]
    model_id: str


class SceneRenderer(Protocol):
    """An interactive rendering of a `Scene`, such as a `LiveScene`."""

    @property
    def plot(self) -> ScenePlot:
        """The page's model of the scene."""

    def reset_camera(self) -> None:
        """Restore the initial camera."""

    def select_overlay_solids(self, scene: Scene, is_dragging: bool, /) -> list[Body]:
        """Return the solids that changed during the current drag, for rendering as SVG."""

    def update_plot(self, scene: Scene, palette: dict[str, str], /) -> None:
        """Render all other solids."""

    def release_to_pool(self) -> None:
        """Offer the renderer for reuse by another explorer."""

    def close(self) -> None:
        """Release all resources."""


class Transport(Protocol):
    """A channel to the pages. Its owner passes their messages to `receive_message`.

    A subclass must implement `send_message`. The other methods have defaults.
    """

    def send_message(self, message: SessionMessage, buffers: Sequence[bytes] = ()) -> None:
        """Deliver a JSON-serializable `message` and its binary `buffers` to every page."""

    def schedule_call(self, callback: Callable[[], None]) -> None:
        """Run `callback` on the main thread, now or after the messages that have arrived."""
        callback()

    def acquire_scene_renderer(self, scene: Scene) -> SceneRenderer | None:
        """Return a renderer for `scene`, or None to leave the 3D scene out of the frames."""
        return None
