"""Playback for explorers whose default state is their last frame."""

from collections.abc import Mapping
from typing import Any, ClassVar, override

from ...view import Explorer


class RewindingExplorer(Explorer):
    """An explorer that returns to `rewind_values` when Play or Step is used at the last frame."""

    rewind_values: ClassVar[Mapping[str, Any]]

    @override
    def play(self) -> None:
        if self.advance() is None:
            self.update(**self.rewind_values)
        super().play()

    @override
    def step(self) -> None:
        if self.playing or self.advance() is not None:
            super().step()
        else:
            self.update(**self.rewind_values)
