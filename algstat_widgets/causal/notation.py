"""The `Edge` type, and arrow notation such as `A --> B; B <-> C; C o-o D`."""

import json
import re
from collections.abc import Hashable, Sequence
from typing import NamedTuple

TAIL, ARROW, CIRCLE = "-", ">", "o"
DIRECTED = TAIL, ARROW


class Edge(NamedTuple):
    """An edge with a mark at each end: "-" (tail), ">" (arrowhead) or "o" (circle).

    Attributes
    ----------
    source : Hashable
        The first endpoint.
    target : Hashable
        The second endpoint.
    at_source : str
        The mark at `source`, by default a tail.
    at_target : str
        The mark at `target`, by default an arrowhead.
    """

    source: Hashable
    target: Hashable
    at_source: str = TAIL
    at_target: str = ARROW

    def reversed(self) -> Edge:
        """Swap the endpoints together with their marks.

        Returns
        -------
        Edge
            The same edge, with `target` as its source.
        """
        return Edge(self.target, self.source, self.at_target, self.at_source)

    @property
    def is_directed(self) -> bool:
        """Whether the edge is source --> target."""
        return self.at_source == TAIL and self.at_target == ARROW

    @property
    def symbol(self) -> str:
        """The marks in arrow notation, such as "o->"."""
        return f"{self.at_source.replace(ARROW, '<')}-{self.at_target}"

    def __str__(self) -> str:
        return f"{write_name(self.source)} {self.symbol} {write_name(self.target)}"


def write_name(node: Hashable) -> str:
    """Return the name of `node`, quoted if arrow notation requires it."""
    name = str(node)
    return name if re.fullmatch(r"[\w.]*\w", name) else json.dumps(name, ensure_ascii=False)


def write_path(edges: Sequence[Edge]) -> str:
    """Return the arrow notation of a sequence of consecutive edges."""
    steps = (f"{edge.symbol} {write_name(edge.target)}" for edge in edges)
    return " ".join([write_name(edges[0].source), *steps])
