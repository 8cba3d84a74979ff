"""The Markov bases of 3×3×K tables stop gaining new kinds of move."""

from typing import Any, override

from ... import algebra, tables
from ...core.formatting import format_count
from ...core.types import Array
from ...view import Explorer, Integer, Picture
from .cells import draw_cells, get_cells_width

_MAX_SLICES = 6
_KINDS_CACHE: dict[int, list[tuple[Array, int]]] = {}


def _compute_move_kinds(slices: int) -> list[tuple[Array, int]]:
    """Compute the orbits from the design alone, without assuming the stabilization theorem."""
    model = tables.LogLinearModel((3, 3, slices), [[0, 1], [0, 2], [1, 2]])
    kinds = tables.move_kinds(algebra.markov_basis(model.design).reshape(-1, *model.shape))
    return sorted(kinds, key=lambda kind: (kind[0].shape[2], kind[0].shape))


class MoveKinds(Explorer):
    """The moves for 3×3×K tables with no three-way interaction, up to permuting the levels.

    `result` lists one move of each kind, with the number of moves of that kind.

    Attributes
    ----------
    slices : int
        K, from 2 to 6.
    """

    height = 420

    slices = Integer(3, 2, _MAX_SLICES, "slices K")

    presets = {"The last new kind": {"slices": 5}, "Nothing new": {"slices": 6}}
    seconds_per_step = 1.5

    @override
    def advance(self) -> dict[str, Any] | None:
        return {"slices": self.slices + 1} if self.slices < _MAX_SLICES else None

    def _get_available_slice_count(self) -> int:
        """Return `slices`, or the nearest cached value if there is no time to compute."""
        if self.slices not in _KINDS_CACHE and (not _KINDS_CACHE or self.has_time()):
            _KINDS_CACHE[self.slices] = _compute_move_kinds(self.slices)
        return min(_KINDS_CACHE, key=lambda cached_count: abs(cached_count - self.slices))

    @override
    def compute(self) -> list[tuple[Array, int]]:
        return _KINDS_CACHE[self._get_available_slice_count()]

    @override
    def draw(self, picture: Picture, result: list[tuple[Array, int]]) -> None:
        slices, rows = self._get_available_slice_count(), max(len(result), 3)
        picture.panel((130, 30, 340, 1), title="One move of each kind, slice by slice")
        picture.panel((560, 30, 330, 1), title=f"How many in the basis for 3×3×{slices}")
        max_count, step = max(count for _, count in result), 384 / rows
        panel = picture.panel((560, 34, 330, 384), (0, max_count), (rows - 0.5, -0.5))
        cell_size = min(step / 3.55, 370 / max(get_cells_width(move.shape) for move, _ in result))
        for row, (move, count) in enumerate(result):
            is_new = move.shape[2] == slices
            draw_cells(
                picture, (130, 34 + step * (row + 0.5) - cell_size * len(move) / 2), cell_size, move
            )
            panel.text(0, row, f"degree {move.clip(0).sum()}", anchor="right", offset=(-450, 0))
            half = 16 / step
            panel.rectangles(0, row - half, count, row + half, "data" if is_new else "model", 0.6)
            panel.text(count, row, f"{count:,}", anchor="left", offset=(6, 0), bold=True)
            panel.text(0, row, "new" * is_new, "data", anchor="right", offset=(-10, 0), bold=True)
        new_kind_count = sum(move.shape[2] == slices for move, _ in result)
        new_kinds_text = (
            f"Fewer slices have no room for the {format_count(new_kind_count, 'new kind')}."
        )
        picture.caption = (
            f"{sum(count for _, count in result):,} moves of {format_count(len(result), 'kind')}. "
            + (
                new_kinds_text
                if new_kind_count
                else f"None needs all {slices} slices, and no larger K adds a kind."
            )
        )
