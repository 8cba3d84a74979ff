"""The contents of one frame of an explorer."""

from collections.abc import Sequence
from typing import NamedTuple

from .drawing.marks import Box
from .drawing.panel import Limits, Panel, Target
from .scene.scene import Scene

WIDTH = 960


class Viewport(NamedTuple):
    """A 3D scene and the box that it occupies in a picture."""

    box: Box
    scene: Scene


class Picture:
    """A canvas 960 units wide that holds 2D panels and at most one 3D scene.

    Positions on it are in picture units, with the origin at the top left and y increasing
    downwards. A box is (left, top, width, height).

    Parameters
    ----------
    height : float
        Height in picture units.

    Attributes
    ----------
    width : int
        Width in picture units, always 960.
    panels : list of Panel
        The panels, in drawing order.
    viewport : Viewport or None
        The 3D scene and its box, if there is one.
    readouts : dict of str to str
        Labelled values that the explorer displays with the picture.
    caption : str
        Text that the explorer displays with the picture.

    Examples
    --------
    >>> picture = Picture(200)
    >>> panel = picture.panel((100, 50, 200, 100), x=(0, 2), y=(0, 1))
    >>> panel.to_picture_units((1, 0)).tolist()
    [200.0, 150.0]
    """

    def __init__(self, height: float) -> None:
        self.width, self.height = WIDTH, height
        self.panels: list[Panel] = []
        self.viewport: Viewport | None = None
        self.readouts: dict[str, str] = {}
        self.caption = ""

    def panel(
        self,
        box: Sequence[float],
        x: Limits = (0, 1),
        y: Limits = (0, 1),
        *,
        title: str = "",
        clip: bool = False,
    ) -> Panel:
        """Add a 2D panel.

        Parameters
        ----------
        box : sequence of float
            (left, top, width, height) in picture units. The title and axes are drawn outside
            the box, so leave a margin for them.
        x, y : tuple of float, default (0, 1)
            Data coordinates of the (left, right) and (bottom, top) edges.
        title : str, optional
            Text above the panel.
        clip : bool, default False
            Whether to clip lines, polygons and rectangles to the box.

        Returns
        -------
        Panel
            The new panel.
        """
        panel = Panel(Box(*box), x, y, clip)
        if title:
            panel.add_title(title)
        self.panels.append(panel)
        return panel

    def scene(
        self, box: Sequence[float], eye: tuple[float, float, float], *, title: str = ""
    ) -> Scene:
        """Add a 3D scene, centred on the origin.

        Parameters
        ----------
        box : sequence of float
            (left, top, width, height) in picture units.
        eye : tuple of float
            Initial camera position (x, y, z).
        title : str, optional
            Text above the scene.

        Returns
        -------
        Scene
            The new scene.

        Raises
        ------
        ValueError
            If the picture already has a scene.
        """
        if self.viewport is not None:
            raise ValueError("This picture already has a 3D scene; at most one is allowed.")
        self.panel(box, title=title)
        self.viewport = Viewport(Box(*box), Scene(eye))
        return self.viewport.scene

    def get_targets(self) -> dict[str, Target]:
        """Return the pointer targets of all panels.

        Returns
        -------
        dict of str to Target
            The targets by name.
        """
        return {target.name: target for panel in self.panels for target in panel.targets}

    def render_layers(self) -> list[list[str]]:
        """Render the panels and pointer targets as SVG elements.

        Returns
        -------
        list of list of str
            One layer per panel, then one for the targets. A change in one panel therefore
            leaves the indices of the other panels' elements unchanged.
        """
        targets = sorted(self.get_targets().values(), key=lambda target: -target.box.width)
        return [
            *([mark.to_svg() for mark in panel.marks] for panel in self.panels),
            [target.to_svg() for target in targets],
        ]
