"""Verma constraints: equalities from hidden variables that are not conditional independences."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import override

import numpy as np

from ...core.errors import TooLarge
from ...core.formatting import format_list
from ...core.report import Report, Summary
from ...core.types import Array
from ..bitsets import find_cliques, find_reachable_mask, to_indices
from ..graph import Graph, GraphLike, Node, Nodes, as_admg
from ..hidden.projection import latent_projection, mag
from ..models.discrete import DiscreteModel
from .formula import Formula, JointLike
from .identification import identify

MAX_NODES = 10
_TOLERANCE = 1e-12


@dataclass(frozen=True, repr=False, eq=False)
class VermaConstraint(Report):
    """The statement that a formula does not depend on some variables that appear in it.

    Attributes
    ----------
    formula : Formula
        The formula, whose value does not depend on `free_of`.
    """

    formula: Formula

    @property
    def free_of(self) -> tuple[Node, ...]:
        """The variables on which the value of `formula` does not depend."""
        return self.formula.arbitrary

    @property
    def axes(self) -> tuple[Node, ...]:
        """The axes of the array that `values` returns."""
        return (*self.free_of, *self.formula.axes)

    def values(self, joint: JointLike, nodes: Sequence[Node] | None = None) -> Array:
        """Evaluate the formula at every level of its variables.

        Parameters
        ----------
        joint, nodes : JointLike
            As for `Formula.evaluate`.

        Returns
        -------
        Array
            The values, with one axis for each of `axes`.
        """
        causes = (*self.free_of, *self.formula.cause)
        return dataclasses.replace(self.formula, cause=causes).evaluate(joint, nodes)

    def gap(self, joint: JointLike, nodes: Sequence[Node] | None = None) -> float:
        """Measure the violation of the constraint.

        Parameters
        ----------
        joint, nodes : JointLike
            As for `Formula.evaluate`.

        Returns
        -------
        float
            The largest range of a value over the levels of `free_of`: 0 if the constraint holds.
        """
        return float(np.ptp(self.values(joint, nodes), tuple(range(len(self.free_of)))).max())

    @override
    def summary(self) -> Summary:
        formula = self.formula
        title = (
            f"{formula.format_term(formula.term)} does not depend on {format_list(self.free_of)}"
        )
        return Summary(title, notes=[f"It equals {formula.query()}."])


def _create_generic_model(admg: Graph) -> DiscreteModel:
    """Return a generic model, with one latent parent for each maximal clique of <-> edges."""
    cliques = [
        clique
        for clique in find_cliques(admg.build_masks(admg.siblings), 2 ** len(admg.nodes) - 1)
        if to_indices(clique)[1:]
    ]
    edges: list[Sequence[Node]] = [edge for edge in admg.edges if edge.is_directed]
    for members in cliques:
        if not any(members != other and members & other == members for other in cliques):
            cause = object()
            edges += [(cause, admg.nodes[child]) for child in to_indices(members)]
    return DiscreteModel.random(Graph(edges, admg.nodes), rng=0)


def verma_constraints(graph: GraphLike, latent: Nodes = ()) -> list[VermaConstraint]:
    """Find equality constraints that a graph implies and its independences do not.

    A set that <-> connects responds only to its parents, so its formula from `identify` cannot
    depend on other nodes. An equation is kept if it fails in a generic model of the MAG, which has
    the same independences.

    Parameters
    ----------
    graph : GraphLike
        A DAG or an ADMG.
    latent : Nodes
        Nodes to project out, besides those that the graph declares latent.

    Returns
    -------
    list[VermaConstraint]
        The constraints. The list need not be complete.

    Raises
    ------
    TooLarge
        For more than 10 observed nodes.

    References
    ----------
    Tian and Pearl (2002), On the testable implications of causal models with hidden variables.

    Examples
    --------
    >>> verma_constraints("A --> B --> C --> D; B <-> D")
    [Σ_{B} P(B | A) P(D | A, B, C) does not depend on A
    It equals P(D | do(C)).]
    """
    admg = latent_projection(as_admg(graph), latent)
    if len(admg.nodes) > MAX_NODES:
        raise TooLarge(
            f"verma_constraints tries every subset, and takes {MAX_NODES} observed nodes, not "
            f"{len(admg.nodes):,}. Declare some as latent."
        )
    sibling_masks, candidates = admg.build_masks(admg.siblings), []
    for members in sorted(range(1, 2 ** len(admg.nodes)), key=int.bit_count):
        if (
            find_reachable_mask(
                [siblings & members for siblings in sibling_masks], members & -members
            )
            != members
        ):
            continue
        effects = [admg.nodes[node] for node in to_indices(members)]
        causes = {parent for node in effects for parent in admg.parents(node)} - set(effects)
        formula = identify(admg, causes, effects).formula if causes else None
        if formula is not None and formula.arbitrary:
            candidates.append(VermaConstraint(formula))
    if not candidates:
        return []
    mag_model = _create_generic_model(mag(admg))
    joint = mag_model.joint().sum(tuple(range(len(admg.nodes), len(mag_model.nodes))))
    return [constraint for constraint in candidates if constraint.gap(joint) > _TOLERANCE]
