"""The split scores of every quartet of an alignment."""

import itertools
import math
from dataclasses import dataclass
from typing import override

import numpy as np

from ...core.formatting import format_count
from ...core.progress import ProgressMonitor
from ...core.report import Report, Summary
from ...core.types import Array
from ...data.alignment import AlignmentLike
from ...sampling.parallel import run_batches
from ..patterns.quartet_counter import QuartetCounter
from ..patterns.taxa import as_alignment_for_quartets
from .flattenings import ZERO_SCORE_TOLERANCE, quartet_scores, resolve_target_rank

MAX_TAXA = 105  # five million quartets
_QUARTETS_PER_BATCH = 256


@dataclass(frozen=True, repr=False, eq=False)
class QuartetScores(Report):
    """The split scores of all quartets of an alignment.

    Attributes
    ----------
    taxa : tuple of str
        The names of all taxa.
    quartets : ndarray of shape (n, 4)
        Each quartet, as indices into `taxa`.
    scores : ndarray of shape (n, 3)
        Its scores for 12|34, 13|24 and 14|23.
    sites : ndarray of shape (n,)
        Its number of complete sites.
    """

    taxa: tuple[str, ...]
    quartets: Array
    scores: Array
    sites: Array

    @override
    def summary(self) -> Summary:
        undecided_count = int((self.scores <= ZERO_SCORE_TOLERANCE).any(axis=1).sum())
        rows = [
            ("sites used", f"{self.sites.min():,} to {self.sites.max():,}"),
            ("undecided", f"{undecided_count:,}"),
        ]
        return Summary(
            f"Scores of {format_count(len(self.quartets), 'quartet')} of {len(self.taxa)} taxa",
            rows,
        )


def all_quartet_scores(
    alignment: AlignmentLike, *, method: str = "split", classes: int | None = None
) -> QuartetScores:
    """Compute `split_scores` for every quartet.

    Parameters
    ----------
    alignment : Alignment, path or dict
        4 to 105 aligned DNA sequences.
    method : {"split", "erik+2", "svdquartets"}
        The score; see `split_scores`.
    classes : int or None
        The number of site classes allowed, 1 to 3. None means 2 for "erik+2", and otherwise 1.

    Returns
    -------
    QuartetScores
    """
    alignment = as_alignment_for_quartets(
        alignment, MAX_TAXA, " infer_tree needs only some quartets."
    )
    quartet_count, counter = math.comb(len(alignment), 4), QuartetCounter(alignment)
    resolve_target_rank(method, classes)
    quartets = np.fromiter(
        itertools.combinations(range(len(alignment)), 4), (np.int64, 4), quartet_count
    )
    scores, sites = np.empty((quartet_count, 3)), np.empty(quartet_count, np.int64)

    def score_batch(start: int) -> None:
        batch = slice(start, start + _QUARTETS_PER_BATCH)
        counts = counter.count_quartets(quartets[batch])
        scores[batch] = quartet_scores(counts, method, classes)
        sites[batch] = counts.sum(axis=(1, 2, 3, 4))

    starts = range(0, quartet_count, _QUARTETS_PER_BATCH)
    with ProgressMonitor("Quartets", len(starts), "batches") as monitor:
        run_batches(score_batch, starts, monitor)
    return QuartetScores(alignment.names, quartets, scores, sites)
