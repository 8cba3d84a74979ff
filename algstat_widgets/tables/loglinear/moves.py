"""Markov bases of hierarchical models, using their structure where possible."""

import itertools
import math
from functools import lru_cache, reduce

import numpy as np
from numpy.typing import ArrayLike

from ...algebra.lattices.markov import markov_basis, sort_moves
from ...algebra.lattices.pruning import minimize_markov_basis
from ...core.errors import TooLarge
from ...core.types import Array
from ...core.validation import MAX_TOTAL, as_finite, make_read_only
from . import hierarchy
from .design import build_margin_matrix, compute_margin_indices
from .hierarchy import Facet, Facets

MAX_ENTRIES = 3 * 10**7  # moves × cells
MAX_MOVES = 200_000

_NO_THREE_WAY = ((0, 1), (0, 2), (1, 2))

Shape = tuple[int, ...]


def _check_move_count(move_count: int, shape: Shape, max_moves: int) -> None:
    max_moves = min(max_moves, MAX_ENTRIES // math.prod(shape))
    if move_count > max_moves:
        raise TooLarge(
            f"The Markov basis takes more than {max_moves:,} moves. aw.tables.exact_test does not "
            "require one."
        )


def _build_moves_from_cells(cells: Array, signs: Array, size: int) -> Array:
    """Build one move from each row of cell indices, with one sign for each column."""
    moves = np.zeros((len(cells), size), np.int64)
    np.add.at(moves, (np.arange(len(cells))[:, None], cells), signs)
    return moves


def _build_cell_grid(shape: Shape, *groups: Facet) -> Array:
    """Return the cell indices, with the axes of each group merged into one."""
    sizes = [math.prod(shape[axis] for axis in group) for group in groups]
    order = [axis for group in groups for axis in group]
    return np.arange(math.prod(shape)).reshape(shape).transpose(order).reshape(sizes)


def _build_difference_moves(grid: Array) -> tuple[Array, Array]:
    """Build the ±1 pattern on two levels of every axis but the first, for each slice."""
    cells = grid[:, None]
    for size in grid.shape[1:]:
        pairs = np.transpose(np.triu_indices(size, 1))
        cells = cells[:, :, pairs].swapaxes(1, 2)
        cells = cells.reshape(cells.shape[0] * len(pairs), 2 * cells.shape[2], *cells.shape[4:])
    return cells, reduce(np.kron, [np.array([1, -1])] * (grid.ndim - 1))


def _lift_moves(
    moves: Array, shape: Shape, side: Facet, separator: Facet, max_moves: int
) -> list[Array]:
    """Lift each move of one side, extending its rows in every way to the other side's axes.

    A row gained and a row lost that agree on the shared axes get the same extension, so that the
    other side's margins do not change.
    """
    grid = _build_cell_grid(
        shape, side, tuple(axis for axis in range(len(shape)) if axis not in side)
    )
    group_of = compute_margin_indices(
        tuple(shape[a] for a in side), tuple(map(side.index, separator))
    )
    by_group, extension_count = np.argsort(group_of, kind="stable"), grid.shape[1]
    lifted, count = [], 0
    for move in moves:
        plus, minus = (
            np.repeat(by_group, np.maximum(sign * move[by_group], 0)) for sign in (1, -1)
        )
        count += extension_count ** len(plus)
        _check_move_count(count, shape, max_moves)
        choices = np.indices([extension_count] * len(plus)).reshape(len(plus), -1).T
        cells = np.hstack([grid[plus, choices], grid[minus, choices]])
        lifted.append(_build_moves_from_cells(cells, np.repeat([1, -1], len(plus)), grid.size))
    return lifted


def _glue_bases(shape: Shape, facets: Facets, sides: tuple[Facet, Facet], max_moves: int) -> Array:
    """Combine the lifts of both sides with the 2×2 swaps (Dobra, Hoşten and Sullivant)."""
    separator = tuple(axis for axis in sides[0] if axis in sides[1])
    grid = _build_cell_grid(
        shape, separator, *(tuple(a for a in side if a not in separator) for side in sides)
    )
    _check_move_count(
        len(grid) * math.prod(math.comb(n, 2) for n in grid.shape[1:]), shape, max_moves
    )
    parts = [_build_moves_from_cells(*_build_difference_moves(grid), grid.size)]
    for side in sides:
        side_facets = hierarchy.find_maximal_sets(
            [side.index(a) for a in facet if a in side] for facet in facets
        )
        moves = compute_hierarchical_basis(
            tuple(shape[axis] for axis in side), side_facets, max_moves
        )
        parts += _lift_moves(moves, shape, side, separator, max_moves)
    return sort_moves(minimize_markov_basis(np.vstack(parts))) if parts[1:] else parts[0]


def _get_markov_complexity(shape: Shape) -> int:
    """Return the most slices that a move needs in a model with no three-way interaction.

    On 2×b×K tables the moves are the cycles of a bipartite graph; on 3×3×K none needs more than
    five slices. Other shapes get 0.
    """
    a, b, _ = sorted(shape)
    return b if a == 2 else 5 if a == b == 3 else 0


def _extend_basis_by_symmetry(shape: Shape, complexity: int, max_moves: int) -> Array:
    """Copy the moves on the first slices of the longest axis to every subset of slices."""
    axis = int(np.argmax(shape))
    reduced_shape = (*shape[:axis], complexity, *shape[axis + 1 :])
    moves = compute_hierarchical_basis(reduced_shape, _NO_THREE_WAY, max_moves).reshape(
        -1, *reduced_shape
    )
    moves = np.moveaxis(moves, axis + 1, 1)
    used = moves.any(axis=(2, 3))
    groups = {
        n: moves[(used == (np.arange(complexity) < n)).all(axis=1), :n]
        for n in range(2, complexity + 1)
    }
    _check_move_count(
        sum(len(g) * math.comb(shape[axis], n) for n, g in groups.items()), shape, max_moves
    )
    parts = []
    for n, group in groups.items():
        for slices in itertools.combinations(range(shape[axis]), n):
            parts.append(np.zeros((len(group), *shape), np.int64))
            np.moveaxis(parts[-1], axis + 1, 1)[:, slices] = group
    return sort_moves(minimize_markov_basis(np.concatenate(parts).reshape(-1, math.prod(shape))))


@lru_cache(maxsize=32)
def compute_hierarchical_basis(shape: Shape, facets: Facets, max_moves: int = MAX_MOVES) -> Array:
    """Compute a minimal Markov basis, one flattened move per row, from the prime components."""
    if len(facets[0]) == len(shape):
        moves = np.zeros((0, math.prod(shape)), np.int64)
    elif sides := hierarchy.find_decomposition(len(shape), facets):
        moves = _glue_bases(shape, facets, sides, max_moves)
    elif facets == _NO_THREE_WAY and 0 < (complexity := _get_markov_complexity(shape)) < max(shape):
        moves = _extend_basis_by_symmetry(shape, complexity, max_moves)
    else:
        _check_move_count(math.prod(shape), shape, MAX_MOVES)
        moves = markov_basis(build_margin_matrix(shape, facets).toarray(), max_moves=max_moves)
    return make_read_only(moves)


def build_basic_moves(shape: Shape, facets: Facets) -> list[tuple[Array, Array]]:
    """Build the basic moves as (cell indices, signs), which span the integer kernel."""
    grids = [
        _build_cell_grid(
            shape,
            tuple(a for a in range(len(shape)) if a not in non_face),
            *((a,) for a in non_face),
        )
        for non_face in hierarchy.list_minimal_non_faces(len(shape), facets)
    ]
    count = sum(len(grid) * math.prod(math.comb(n, 2) for n in grid.shape[1:]) for grid in grids)
    if count > 20 * MAX_MOVES:
        raise TooLarge(f"A walk would need {count:,} moves; the limit is {20 * MAX_MOVES:,}.")
    return [_build_difference_moves(grid) for grid in grids]


def move_kinds(moves: ArrayLike) -> list[tuple[Array, int]]:
    """Group moves into orbits under permutations of the levels of each axis.

    Parameters
    ----------
    moves : array_like
        The moves, each in the shape of the table.

    Returns
    -------
    list of (ndarray, int)
        One move of each orbit, without its zero slices, and the number of moves in that orbit.
    """
    tables = as_finite(moves, "Moves")
    if tables.ndim < 2 or (tables % 1).any() or (abs(tables) > MAX_TOTAL).any():
        raise ValueError("moves must be a list of tables of integers.")
    trimmed_counts: dict[tuple[Shape, bytes], int] = {}
    for move in tables:
        trimmed_move = move[np.ix_(*map(np.unique, np.nonzero(move)))].astype(np.int64)
        trimmed_counts[trimmed_move.shape, trimmed_move.tobytes()] = (
            trimmed_counts.get((trimmed_move.shape, trimmed_move.tobytes()), 0) + 1
        )
    kinds = []
    while trimmed_counts:
        shape, content = next(iter(trimmed_counts))
        if math.prod(map(math.factorial, shape)) > 10**6:
            raise TooLarge(f"A move on {shape} levels has too many permutations to compare.")
        example = np.frombuffer(content, np.int64).reshape(shape)
        orbit = np.stack([example, -example])
        for axis, size in enumerate(shape, 1):
            orders = itertools.permutations(range(size))
            orbit = np.concatenate([orbit.take(order, axis) for order in orders])
        kinds.append(
            (example, sum(trimmed_counts.pop((shape, image.tobytes()), 0) for image in orbit))
        )
    return kinds
