"""Background knowledge about the edges of a graph."""

from collections.abc import Iterable, Sequence

import numpy as np

from ...core.types import Array
from ..graph import Graph, GraphLike, Node, as_dag, as_graph


class Knowledge:
    """Background knowledge for `pc` and the FCI searches.

    Parameters
    ----------
    required : GraphLike
        The directed edges that must be present.
    forbidden : GraphLike
        The edges that must be absent. `A --> B` leaves `B --> A` possible, and `A --- B` forbids
        both directions.
    tiers : iterable of iterables of nodes
        Groups of nodes in temporal order. No edge points from a later tier to an earlier one.
    """

    def __init__(
        self,
        required: GraphLike = (),
        forbidden: GraphLike = (),
        tiers: Iterable[Iterable[Node]] = (),
    ) -> None:
        self.required, self.forbidden = as_dag(required), as_graph(forbidden)
        self.tiers = list(tiers)

    def to_matrices(self, nodes: Sequence[Node]) -> tuple[Array, Array]:
        """Convert the knowledge to Boolean matrices.

        Parameters
        ----------
        nodes : sequence
            The nodes, in the order of the rows and columns.

        Returns
        -------
        fixed, forbidden : ndarray of bool
            Whether x and y must be adjacent, and whether x --> y is forbidden.

        Raises
        ------
        ValueError
            If a node is in two tiers, or a required edge is also forbidden.
        """
        names = Graph(nodes=nodes)
        fixed, forbidden = np.zeros((2, len(nodes), len(nodes)), bool)
        for edge in self.forbidden.edges:
            x, y = map(names.index, edge[:2])
            forbidden[x, y] = True
            forbidden[y, x] |= not edge.is_directed
        earlier: list[int] = []
        for tier in self.tiers:
            members = [names.index(node) for node in names.resolve_nodes(tier)]
            if repeated := set(members) & set(earlier):
                raise ValueError(f"{nodes[min(repeated)]} is in two tiers.")
            forbidden[np.ix_(members, earlier)] = True
            earlier += members
        for edge in self.required.edges:
            x, y = map(names.index, edge[:2])
            if forbidden[x, y]:
                raise ValueError(
                    f"The edge {edge} is required, but also forbidden or against the tiers."
                )
            fixed[x, y] = fixed[y, x] = forbidden[y, x] = True
        return fixed, forbidden

    def __repr__(self) -> str:
        return f"Knowledge({str(self.required)!r}, {str(self.forbidden)!r}, {self.tiers})"


def as_knowledge(knowledge: Knowledge | None) -> Knowledge:
    """Validate `knowledge`, and replace None by an empty `Knowledge`."""
    if not isinstance(knowledge, Knowledge | None):
        raise ValueError("knowledge must be a Knowledge(required=…, forbidden=…, tiers=…).")
    return knowledge or Knowledge()
