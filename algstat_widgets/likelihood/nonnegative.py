"""Nonnegative rank: the least number of independent tables that mix to a given one.

Scaled to add up to 1, the columns of a matrix of rank 3 are points in a plane, inside the polygon
in which that plane meets the simplex. The nonnegative rank is 3 exactly when a triangle fits
between the points and the polygon.
"""

import itertools
from dataclasses import dataclass
from typing import override

import numpy as np

from ..core.report import Report, Summary
from ..core.types import Array
from ..core.validation import as_number, make_read_only
from .counts import CountsLike, as_nonnegative_array

_TOLERANCE = 1e-9
MAX_SIDE = 60


@dataclass(frozen=True, repr=False, eq=False)
class NonnegativeRank(Report):
    """The rank of a matrix, and bounds on its nonnegative rank.

    Attributes
    ----------
    rank : int
        The numerical rank.
    lower : int
        A lower bound on the nonnegative rank.
    upper : int
        An upper bound on the nonnegative rank.
    triangle : ndarray or None
        If both ranks are 3, three distributions as rows, whose mixtures give every column.
    """

    rank: int
    lower: int
    upper: int
    triangle: Array | None = None

    @override
    def summary(self) -> Summary:
        value = self.lower if self.lower == self.upper else f"between {self.lower} and {self.upper}"
        return Summary(f"Rank {self.rank}, nonnegative rank {value}")


class _ColumnPlane:
    """The affine span of the columns, as the complex plane with their mean at 0."""

    def __init__(self, columns: Array) -> None:
        self.centre = columns.mean(axis=0)
        u, singular_values, vt = np.linalg.svd(columns - self.centre, full_matrices=False)
        self.points = u[:, 0] + 1j * u[:, 1]
        self.normals = singular_values[0] * vt[0] + 1j * singular_values[1] * vt[1]

    def to_distribution(self, z: complex | list[complex]) -> Array:
        return self.centre + (np.multiply.outer(z, self.normals.conj())).real

    def intersect_boundary(self, start: complex, direction: complex) -> complex:
        """Return the point at which a ray leaves the outer polygon."""
        rates = (direction / abs(direction) * self.normals.conj()).real
        is_approaching = rates < -_TOLERANCE * np.abs(self.normals)
        distance = np.min(self.to_distribution(start)[is_approaching] / -rates[is_approaching])
        return start + distance * direction / abs(direction)

    def find_next_corner(self, corner: complex) -> complex:
        """Return the far end of the tangent from `corner` that has all points on its left."""
        rays = self.points - corner
        rays = rays[np.abs(rays) > _TOLERANCE]
        return self.intersect_boundary(corner, rays[np.angle(rays / -corner).argmin()])

    def list_start_corners(self) -> list[complex]:
        """Return the candidates for a first corner.

        If a triangle fits, one has a corner of the polygon or a side through two points.
        """
        corners = []
        for a, b in itertools.permutations(self.points, 2):
            if abs(b - a) > _TOLERANCE and _are_left_of_line(self.points, a, b):
                corners.append(self.intersect_boundary(a, a - b))
        for i, j in itertools.combinations(range(len(self.normals)), 2):
            m, n = self.normals[i], self.normals[j]
            if abs(cross := (m.conjugate() * n).imag) > _TOLERANCE * abs(m * n):
                corner = 1j * (self.centre[i] * n - self.centre[j] * m) / cross
                corners += [corner] if self.to_distribution(corner).min() > -_TOLERANCE else []
        return corners


def _are_left_of_line(points: Array, start: complex, end: complex) -> bool:
    return bool(((points - start) * np.conj(end - start)).imag.min() > -_TOLERANCE)


def _find_nested_triangle(columns: Array) -> Array | None:
    plane = _ColumnPlane(columns)
    for first in plane.list_start_corners():
        second = plane.find_next_corner(first)
        third = plane.find_next_corner(second)
        if abs(third - first) > _TOLERANCE and _are_left_of_line(plane.points, third, first):
            return make_read_only(plane.to_distribution([first, second, third]).clip(0))
    return None


def rectangle_table(a: float, b: float) -> Array:
    """Build a 4×4 distribution of rank 3 whose columns are the points (±a, ±b) in [−1, 1]².

    Its nonnegative rank is 3 if (1 + a)(1 + b) ≤ 2, and otherwise 4.

    Parameters
    ----------
    a : float
        The half-width of the rectangle, from 0 to 1.
    b : float
        The half-height of the rectangle, from 0 to 1.

    Returns
    -------
    ndarray
        The table of probabilities.
    """
    x = as_number(a, "a", 0, 1) * np.array([1, 1, -1, -1])
    y = as_number(b, "b", 0, 1) * np.array([1, -1, -1, 1])
    return np.array([1 + x, 1 - x, 1 + y, 1 - y]) / 16


def nonnegative_rank(table: CountsLike) -> NonnegativeRank:
    """Compute or bound the nonnegative rank of a matrix.

    The result is exact for rank up to 2 and for full rank. For rank 3, it decides whether the
    nonnegative rank is 3.

    Parameters
    ----------
    table : array_like or Table
        A nonnegative, nonzero matrix with at most 60 rows and columns.

    Returns
    -------
    NonnegativeRank
        The rank, and bounds on the nonnegative rank.

    References
    ----------
    Kubjas, Robeva and Sturmfels (2015), Ann. Statist. 43:422.

    Examples
    --------
    >>> nonnegative_rank([[1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 1, 1], [1, 0, 0, 1]])
    Rank 3, nonnegative rank 4
    """
    matrix = as_nonnegative_array(table, "The entries")
    if matrix.ndim != 2 or not matrix.any() or max(matrix.shape) > MAX_SIDE:
        raise ValueError(
            f"table must be a matrix that is not zero, with at most {MAX_SIDE} rows and columns, "
            f"got shape {matrix.shape} and total {matrix.sum():g}."
        )
    nonzero_columns = matrix[:, matrix.any(axis=0)]
    columns = (nonzero_columns / nonzero_columns.sum(axis=0)).T
    rank = int(np.linalg.matrix_rank(columns, _TOLERANCE))
    upper = min(len(columns), int(nonzero_columns.any(axis=1).sum()))
    if rank != 3:
        return NonnegativeRank(rank, rank, rank if rank < 3 else upper)
    triangle = _find_nested_triangle(columns)
    return NonnegativeRank(3, 4, upper) if triangle is None else NonnegativeRank(3, 3, 3, triangle)
