"""An essential graph that is updated locally when the parents of a few nodes change."""

from collections import deque
from collections.abc import Mapping, Sequence

from ..bitsets import NodeIndex, NodeMask, maximum_cardinality_search, to_indices
from ..graph import Graph, Node
from .pdag import Pdag


class EssentialGraph:
    """One member DAG (`parents`), and the edges on which all members agree (`compelled`).

    `targeted` holds, for each node, the bit mask of the experiments that intervene on it. An edge
    between nodes with different masks is compelled, as if each experiment were a further parent of
    its targets.

    References
    ----------
    Chickering (1995), UAI 11.
    """

    def __init__(self, parents: Sequence[NodeMask], targeted: Sequence[int] = ()) -> None:
        node_count = len(parents)
        self._targeted = targeted or [0] * node_count
        self.parents, self.compelled = [0] * node_count, [0] * node_count
        self.adjacent, self.undirected = [0] * node_count, [0] * node_count
        self.possible_children = [0] * node_count  # undirected neighbours and compelled children
        self._compelled_children = [0] * node_count
        self.set_parents(dict(enumerate(parents)))

    def _find_compelled_parents(self, node: NodeIndex) -> NodeMask:
        """Return the parents of `node` whose edges are compelled.

        All are, unless the topologically last parent has the others as its own parents, and no
        further compelled parent.
        """
        parent_mask = self.parents[node]
        for parent in to_indices(parent_mask):
            if parent_mask & ~self.parents[parent] == 1 << parent:
                targets_differ = self._targeted[parent] != self._targeted[node]
                return (
                    parent_mask
                    if targets_differ or self.compelled[parent] & ~parent_mask
                    else self.compelled[parent]
                )
        return parent_mask

    def set_parents(self, parents: Mapping[NodeIndex, NodeMask]) -> NodeMask:
        """Replace parent sets in the member DAG, and return the nodes whose edges changed."""
        changed = 0
        for node, new_parents in parents.items():
            for other in to_indices(self.parents[node] ^ new_parents):
                self.adjacent[node] ^= 1 << other
                self.adjacent[other] ^= 1 << node
                changed |= 1 << node | 1 << other
            self.parents[node] = new_parents
        queue = deque(parents)
        for node in parents:
            queue += to_indices(self.adjacent[node] & ~self.parents[node])
        while queue:
            node = queue.popleft()
            if flipped := self.compelled[node] ^ self._find_compelled_parents(node):
                self.compelled[node] ^= flipped
                for other in to_indices(flipped):
                    self._compelled_children[other] ^= 1 << node
                changed |= flipped | 1 << node
                queue += to_indices(self.adjacent[node] & ~self.parents[node])
        for node in to_indices(changed):
            self.possible_children[node] = self.adjacent[node] & ~self.compelled[node]
            self.undirected[node] = self.possible_children[node] & ~self._compelled_children[node]
        return changed

    def reorient_from(self, *first: NodeIndex) -> None:
        """Switch to a member DAG in which `first` precede the rest of their chain component."""
        for node, predecessors in maximum_cardinality_search(self.undirected, first).items():
            self.parents[node] = self.compelled[node] | predecessors

    def to_graph(self, nodes: Sequence[Node]) -> Graph:
        """Convert to a `Graph` on `nodes`."""
        pdag = Pdag(self.adjacent)
        pdag.undirected, pdag.parents = self.undirected, self.compelled
        pdag.children = self._compelled_children
        return pdag.to_graph(nodes)
