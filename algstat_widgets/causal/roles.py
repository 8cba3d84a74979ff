"""What a graph declares besides its edges: its kind, and the roles of its nodes."""

from collections.abc import Hashable
from typing import NamedTuple

GRAPH_KINDS = ("dag", "pdag", "mag", "pag")
ANCESTRAL_KINDS = ("mag", "pag")


class Roles(NamedTuple):
    """The nodes that have each role, in the order of `Graph.nodes`.

    Attributes
    ----------
    latent
        Unobserved nodes.
    selected
        Selection nodes, on which every observation is conditioned.
    exposure
        The default cause of `identify` and `backdoor_sets`.
    outcome
        Their default effect.
    adjusted
        Nodes that every back-door set must contain.
    """

    latent: tuple[Hashable, ...] = ()
    selected: tuple[Hashable, ...] = ()
    exposure: tuple[Hashable, ...] = ()
    outcome: tuple[Hashable, ...] = ()
    adjusted: tuple[Hashable, ...] = ()

    def group_by_node(self) -> dict[Hashable, list[str]]:
        """Invert the mapping from roles to nodes.

        Returns
        -------
        dict[Hashable, list[str]]
            The role names of each node that has a role.
        """
        names: dict[Hashable, list[str]] = {}
        for role, nodes in zip(self._fields, self, strict=True):
            for node in nodes:
                names.setdefault(node, []).append(role)
        return names


ROLE_NAMES = {role: role for role in Roles._fields} | {"unobserved": "latent"}
"""The role that each accepted spelling stands for."""
