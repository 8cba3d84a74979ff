"""The whole complex plane as a disc, with infinity on the rim."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.formatting import format_number
from ..core.types import Array
from ..view import Picture

_CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 73))


class Disc:
    """A panel in which numbers at distance `unit` from `centre` lie halfway to the rim."""

    def __init__(
        self, picture: Picture, box: Sequence[float], title: str, centre: float, unit: float
    ) -> None:
        self.panel = picture.panel(box, (-1, 1), (-1, 1), title=title)
        self._centre, self._unit = centre, unit
        self.panel.line(_CIRCLE.real, _CIRCLE.imag, "muted", 1)
        self.panel.lines([[(-1, 0), (1, 0)], [(0, -1), (0, 1)]], "faint", 1)
        self.panel.text(0.76, 0.76, "∞", "muted")

    def _map_to_disc(self, numbers: ArrayLike) -> Array:
        z = np.atleast_1d(numbers) - self._centre + 0j
        return z / (self._unit + np.abs(z))

    def interval(self, low: float, high: float) -> None:
        """Highlight the interval of the real axis in which solutions are admissible."""
        ends = self._map_to_disc([low, high]).real
        self.panel.line(ends, 0, "fit", 12, opacity=0.15)
        for end, value in zip(ends, (low, high), strict=True):
            self.panel.text(end, 0, format_number(value), "muted", size=12, offset=(0, -17))

    def dots(self, numbers: ArrayLike, color: str, radius: float, **style: Any) -> None:
        """Draw complex `numbers` as dots, in the style of `Panel.dots`."""
        # Sorting makes the picture independent of the order of the solutions.
        z = np.sort_complex(self._map_to_disc(numbers).round(4))
        self.panel.dots(z.real, z.imag, color, radius, **style)
