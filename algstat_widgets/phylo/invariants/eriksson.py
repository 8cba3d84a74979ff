"""Eriksson's tree, from the scores of large splits."""

import itertools
from dataclasses import dataclass
from typing import override

import numpy as np

from ...core.formatting import format_count
from ...core.progress import ProgressMonitor
from ...core.report import Report, Summary
from ...data.alignment import AlignmentLike
from ..patterns.taxa import as_alignment_for_quartets
from ..trees.tree import Tree
from .large_splits import compute_sparse_split_score, label_distinct_patterns, select_complete_sites

MAX_TAXA = 30


@dataclass(frozen=True, repr=False, eq=False)
class SvdTree(Report):
    """A tree from Eriksson's method.

    Attributes
    ----------
    tree : Tree
        The topology, with no branch lengths.
    sites : int
        The number of complete sites.
    decided : bool
        False if too few patterns occur to resolve the tree fully.
    """

    tree: Tree
    sites: int
    decided: bool

    @property
    def newick(self) -> str:
        """The tree as Newick text."""
        return self.tree.newick

    @override
    def summary(self) -> Summary:
        notes = [self.newick, *["The data cannot decide the rest."] * (not self.decided)]
        return Summary(f"Eriksson's tree on {format_count(self.sites, 'site')}", notes=notes)


def svd_tree(alignment: AlignmentLike) -> SvdTree:
    """Build a tree by repeatedly joining the two clusters whose union has the least split score.

    The method compares splits of different sizes, which favours small ones; prefer `infer_tree`.

    Parameters
    ----------
    alignment : Alignment, path or dict
        4 to 30 aligned DNA sequences.

    Returns
    -------
    SvdTree

    References
    ----------
    Eriksson (2005).
    """
    alignment = as_alignment_for_quartets(alignment, MAX_TAXA, " Use infer_tree.")
    codes = select_complete_sites(alignment.to_codes())
    _, first_sites, counts = np.unique(
        label_distinct_patterns(codes), return_index=True, return_counts=True
    )
    distinct_patterns = codes.take(first_sites, axis=1)
    groups: dict[tuple[int, ...], Tree] = {(i,): Tree(n) for i, n in enumerate(alignment.names)}
    scores: dict[tuple[tuple[int, ...], ...], float] = {}
    with ProgressMonitor("Splits", unit="splits") as monitor:
        while len(groups) > 3:
            pairs = list(itertools.combinations(groups, 2))
            for a, b in (pair for pair in pairs if pair not in scores):
                scores[a, b] = compute_sparse_split_score(distinct_patterns, a + b, 4, counts)
                monitor.update()
            a, b = min(pairs, key=scores.__getitem__)
            if not scores[a, b]:
                break
            groups[(*a, *b)] = Tree(children=(groups.pop(a), groups.pop(b)))
    return SvdTree(Tree(children=tuple(groups.values())), codes.shape[1], len(groups) <= 3)
