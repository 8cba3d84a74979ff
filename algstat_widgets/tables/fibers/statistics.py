"""Goodness-of-fit statistics that are sums over the cells."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...core.formatting import format_unknown_name_error
from ...core.types import Array
from .statistic_kinds import LIKELIHOOD_RATIO, PEARSON, PROBABILITY

if TYPE_CHECKING:
    from .scores_kernel import ScoreTable

STATISTIC_NAMES = ("Pearson's X²", "likelihood ratio G²", "−log weight of the table")
_KINDS = {"pearson": PEARSON, "likelihood-ratio": LIKELIHOOD_RATIO, "probability": PROBABILITY}
_MAX_WINDOW_ENTRIES = 2**20


def parse_statistic_kind(name: str) -> int:
    """Return the integer code of the statistic called `name`."""
    key = str(name).lower().replace("_", "-").replace(" ", "-")
    if key not in _KINDS:
        raise ValueError(format_unknown_name_error("statistic", name, _KINDS))
    return _KINDS[key]


@dataclass(frozen=True, eq=False)
class TableScorer:
    """One statistic, with each cell's term tabulated near its expected count."""

    kind: int
    expected: Array
    first_counts: Array
    window: Array

    @classmethod
    def from_expected(cls, expected: Array, kind: int) -> TableScorer:
        """Tabulate the terms of the statistic `kind` near the `expected` counts."""
        from .scores_kernel import tabulate_terms

        expected = expected.copy()  # a read-only array would compile every kernel again
        target_width = 12 * np.sqrt(expected.max()) + 12
        width = int(max(min(target_width, 512, _MAX_WINDOW_ENTRIES // len(expected)), 1))
        first_counts = np.maximum(expected.astype(np.int64) - width // 2, 0)
        window = np.empty((len(expected), width))
        tabulate_terms(kind, expected, first_counts, window)
        return cls(kind, expected, first_counts, window)

    @property
    def score_table(self) -> ScoreTable:
        """The same data as a named tuple, which kernels accept."""
        from .scores_kernel import ScoreTable

        return ScoreTable(self.kind, self.expected, self.first_counts, self.window)

    def compute_statistics(self, tables: Array) -> Array:
        """Compute the statistic of each row of `tables`."""
        from .scores_kernel import score_tables

        return score_tables(
            self.score_table, np.require(np.atleast_2d(tables), np.int64, ["C", "W"])
        )
