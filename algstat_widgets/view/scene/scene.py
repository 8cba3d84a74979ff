"""The description of a 3D scene, which `live_scene` and `projection` both render."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...core.types import Array

FIELD_OF_VIEW = 30.0  # vertical, in degrees


@dataclass(frozen=True, eq=False)
class Surface:
    """A triangle mesh."""

    vertices: Array
    triangles: Array
    color: str
    opacity: float


@dataclass(frozen=True, eq=False)
class Segments:
    """Line segments of one colour and width."""

    ends: Array  # (segments, 2, 3)
    color: str
    width: float  # in the scene's units


@dataclass(frozen=True, eq=False)
class Balls:
    """Spheres of one colour and radius."""

    centres: Array
    color: str
    radius: float


@dataclass(frozen=True, eq=False)
class Tag:
    """A text label at a 3D position."""

    position: Array
    text: str
    color: str


type Body = Surface | Segments | Balls
type Solid = Body | Tag


class Scene:
    """A 3D scene of named objects.

    Create one with `Picture.scene`. An object keeps its name between frames, so that only changes
    are sent to the browser. Colour names are those of `Panel`, and sizes are in scene coordinates.

    Parameters
    ----------
    eye : tuple of float
        Initial camera position (x, y, z). The camera faces the origin, with the z-axis up.

    Attributes
    ----------
    camera : list of float
        Initial camera position, target and up vector, concatenated.
    solids : dict of str to Solid
        The objects by name.
    """

    def __init__(self, eye: tuple[float, float, float]) -> None:
        self.camera = [*eye, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]  # position, target, up
        self.solids: dict[str, Solid] = {}

    def surface(
        self, name: str, vertices: Array, triangles: Array, color: str, opacity: float = 1.0
    ) -> None:
        """Add a triangle mesh.

        Parameters
        ----------
        name : str
            Name of the object, unique within the scene.
        vertices : ndarray of shape (n, 3)
            Vertex coordinates.
        triangles : ndarray of shape (m, 3)
            Vertex indices of each triangle.
        color : str
            Colour name.
        opacity : float, default 1
            Opacity between 0 and 1.
        """
        self.solids[name] = Surface(vertices, triangles, color, opacity)

    def segments(self, name: str, ends: ArrayLike, color: str, width: float = 0.012) -> None:
        """Add line segments.

        Parameters
        ----------
        name : str
            Name of the object, unique within the scene.
        ends : array_like of shape (n, 2, 3)
            The two endpoints of each segment.
        color : str
            Colour name.
        width : float, default 0.012
            Diameter of the segments.
        """
        self.solids[name] = Segments(np.asarray(ends).reshape(-1, 2, 3), color, width)

    def balls(self, name: str, centres: ArrayLike, color: str, radius: float = 0.05) -> None:
        """Add spheres.

        Parameters
        ----------
        name : str
            Name of the object, unique within the scene.
        centres : array_like of shape (n, 3) or (3,)
            Coordinates of the centres.
        color : str
            Colour name.
        radius : float, default 0.05
            Radius of the spheres.
        """
        self.solids[name] = Balls(np.asarray(centres).reshape(-1, 3), color, radius)

    def tag(self, name: str, position: ArrayLike, text: str, color: str = "ink") -> None:
        """Add a text label.

        Parameters
        ----------
        name : str
            Name of the object, unique within the scene.
        position : array_like of shape (3,)
            Coordinates of the centre of the text.
        text : str
            Plain text.
        color : str, default "ink"
            Colour name.
        """
        self.solids[name] = Tag(np.asarray(position), text, color)
