"""An inferred tree, and the evidence for each of its edges."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import override

import numpy as np

from ...core.formatting import format_count, format_list, format_number
from ...core.report import Report, Summary
from ...core.types import Array
from ..substitution.models import Model
from ..trees.tree import Tree
from .quartet_votes import QuartetVoter
from .stationarity import SymmetryTest

WEAK_SUPPORT = 0.7
_METHOD_NAMES = {
    "likelihood": "maximum likelihood",
    "nonstationary": "maximum likelihood under the general Markov model",
    "logdet": "log-determinant distances",
    "erik+2": "Erik+2 scores",
    "split": "split scores",
    "svdquartets": "SVDquartets",
    "coalescent": "quartet scores under the coalescent",
}


@dataclass(frozen=True, eq=False)
class EdgeEvidence:
    """An inner edge AB|CD, compared with its rearrangements AC|BD and AD|BC.

    Attributes
    ----------
    subtrees : tuple of tuple of str
        The taxa of A, B, C and D, each from the nearest to the edge.
    support : float
        Between 0 and 1; see `infer_tree`.
    decided : bool
        False if the edge has no lead over a rearrangement. The tree then contracts it.
    length : float or None
        In expected substitutions per site.
    log_likelihood_leads : tuple of float or None
        The lead over AC|BD and over AD|BC, each with the five nearest lengths optimized.
    """

    subtrees: tuple[tuple[str, ...], ...]
    support: float
    decided: bool
    length: float | None
    log_likelihood_leads: tuple[float, ...] | None
    _voter: QuartetVoter = field(repr=False)

    @property
    def sides(self) -> list[tuple[str, ...]]:
        """The taxa on the two sides, the smaller side first."""
        names, near = self._voter.alignment.names, {*self.subtrees[0], *self.subtrees[1]}
        sides = [tuple(n for n in names if (n in near) == is_near) for is_near in (True, False)]
        return sorted(sides, key=len)

    @property
    def weak(self) -> bool:
        """Whether the edge is undecided or has less than 70% support."""
        return not self.decided or self.support < WEAK_SUPPORT

    @cached_property
    def _quartet_indices(self) -> Array:
        index = self._voter.alignment.index
        return self._voter.select_quartets([list(map(index, taxa)) for taxa in self.subtrees])

    @property
    def quartets(self) -> tuple[tuple[str, ...], ...]:
        """Quartets with one taxon from each subtree."""
        names = self._voter.alignment.names
        return tuple(tuple(names[leaf] for leaf in quartet) for quartet in self._quartet_indices)

    @cached_property
    def weights(self) -> Array:
        """For each quartet, the weights that its flattenings give AB|CD, AC|BD and AD|BC."""
        return self._voter.weigh_counts(self._voter.counter.count_quartets(self._quartet_indices))

    @cached_property
    def sites(self) -> Array:
        """For each quartet, the number of sites at which all four taxa have a base."""
        return self._voter.counter.count_quartets(self._quartet_indices).sum(axis=(1, 2, 3, 4))

    @property
    def agreement(self) -> float:
        """The share of the quartets whose flattenings prefer this edge."""
        return float(np.mean(self.weights[:, 0] > self.weights[:, 1:].max(axis=1)))


@dataclass(frozen=True, repr=False, eq=False)
class InferredTree(Report):
    """A tree with branch lengths and support, and how it was chosen.

    Attributes
    ----------
    tree : Tree
        Unrooted unless an outgroup was given. Undecided edges are contracted.
    edges : tuple of EdgeEvidence
        All inner edges, also the undecided ones.
    sites : int
        The length of the alignment.
    method : str
        The method that chose the topology; never "auto".
    notes : tuple of str
        Why that method was used, and other remarks.
    model : Model or None
        The stationary model that was fitted with the branch lengths; None for "nonstationary".
    log_likelihood : float or None
        Of the tree under the fitted model.
    symmetry : SymmetryTest or None
        The test of stationarity.
    omitted_taxa : tuple of str
        Taxa that have no data, and are not in the tree.
    """

    tree: Tree
    edges: tuple[EdgeEvidence, ...]
    sites: int
    method: str
    notes: tuple[str, ...] = ()
    model: Model | None = None
    log_likelihood: float | None = None
    symmetry: SymmetryTest | None = None
    omitted_taxa: tuple[str, ...] = ()

    @property
    def newick(self) -> str:
        """The tree as Newick text, with support in percent."""
        return self.tree.newick

    @override
    def summary(self) -> Summary:
        sides = {edge: sorted(edge.sides[0]) for edge in self.edges}
        rows = [
            (
                format_list(sides[edge], 5),
                "" if edge.length is None or not edge.decided else format_number(edge.length, 3),
                f"{edge.support:.0%}" + " weak" * edge.weak if edge.decided else "cannot decide",
            )
            for edge in sorted(self.edges, key=lambda edge: (len(sides[edge]), sides[edge]))
        ]
        notes = list(self.notes)
        if self.omitted_taxa:
            notes.append(f"Omitted because they have no data: {format_list(self.omitted_taxa)}.")
        if count := sum(not edge.decided for edge in self.edges):
            notes.append(
                f"The data cannot decide {format_count(count, 'edge')}; the tree omits them."
            )
        title = (
            f"Tree of {len(self.tree.leaves)} taxa from {format_count(self.sites, 'site')}, "
            f"by {_METHOD_NAMES[self.method]}"
        )
        return Summary(title, rows, ["edge", "length", "support"], [*notes, self.newick])
