"""The edge marks of a PAG during orientation, and Zhang's ten rules."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from ..bitsets import (
    NodeIndex,
    NodeMask,
    Triple,
    find_reachable_mask,
    iter_adjacent_pairs,
    to_indices,
    to_mask,
)
from ..graph import Graph, Node
from ..notation import ARROW, CIRCLE, TAIL, Edge

# Given a discriminating path (…, b, c), returns whether b is a collider on it.
Discriminator = Callable[[list[int]], bool]


class Marks:
    """The marks of a PAG, which start as circles. Only a circle is ever replaced.

    `near[mark][x]` holds the neighbours y whose edge has that mark at x, and `far[mark][x]` those
    with that mark at y. The rules treat an `ambiguous` triple as neither a collider nor a
    non-collider.
    """

    def __init__(self, adjacent: Sequence[int], ambiguous: Iterable[Triple] = ()) -> None:
        self.adjacent, size = list(adjacent), len(adjacent)
        self.near = {CIRCLE: list(adjacent), ARROW: [0] * size, TAIL: [0] * size}
        self.far = {mark: list(sets) for mark, sets in self.near.items()}
        self._change_count = 0
        self._ambiguous_ends: dict[tuple[int, int], int] = {}
        for x, middle, y in ambiguous:
            for end, other in (x, y), (y, x):
                self._ambiguous_ends[end, middle] = (
                    self._ambiguous_ends.get((end, middle), 0) | 1 << other
                )

    def set_marks(self, mark: str, node: NodeIndex, others: NodeMask) -> None:
        """Replace by `mark` the circles at `node` on its edges to `others`."""
        others &= self.near[CIRCLE][node]
        if others:
            self._change_count += 1
            self.near[CIRCLE][node] ^= others
            self.near[mark][node] |= others
            for other in to_indices(others):
                self.far[CIRCLE][other] ^= 1 << node
                self.far[mark][other] |= 1 << node

    def get_parents(self, node: NodeIndex) -> NodeMask:
        """Return the nodes x with x --> `node`."""
        return self.near[ARROW][node] & self.far[TAIL][node]

    def get_children(self, node: NodeIndex) -> NodeMask:
        """Return the nodes y with `node` --> y."""
        return self.near[TAIL][node] & self.far[ARROW][node]

    def get_nonadjacent(self, node: NodeIndex) -> NodeMask:
        """Return the nodes that are neither `node` nor adjacent to it."""
        return ~(self.adjacent[node] | 1 << node)

    def _get_unshielded_ends(self, end: NodeIndex, middle: NodeIndex) -> NodeMask:
        """Return the nodes that can complete an unambiguous unshielded triple (end, middle, ·)."""
        return self.get_nonadjacent(end) & ~self._ambiguous_ends.get((end, middle), 0)

    def list_possible_parents(self) -> list[int]:
        """Return, for each node, the neighbours whose edge has no arrowhead at the neighbour."""
        return [
            neighbours & ~arrowheads
            for neighbours, arrowheads in zip(self.adjacent, self.far[ARROW], strict=True)
        ]

    def to_graph(self, nodes: Sequence[Node], order: Iterable[Node] = ()) -> Graph:
        """Return the PAG with the names `nodes`, listed in `order` if one is given."""

        def get_mark(node: NodeIndex, other: NodeIndex) -> str:
            return next(mark for mark, masks in self.near.items() if masks[node] >> other & 1)

        edges = (
            Edge(nodes[x], nodes[y], get_mark(x, y), get_mark(y, x))
            for x, y in iter_adjacent_pairs(self.adjacent)
        )
        graph = Graph(edges, order or nodes)
        graph.kind = "pag"
        return graph

    def orient_colliders(self, colliders: Iterable[Triple]) -> None:
        """Set both arrowheads at the middle node of each collider."""
        for x, middle, y in colliders:
            self.set_marks(ARROW, middle, 1 << x | 1 << y)

    def apply_rules(self, is_collider: Discriminator) -> None:
        """Apply the rules until no mark changes, the cheapest rules first.

        References
        ----------
        Zhang (2008), Artificial Intelligence 172:1873.
        """
        stages: list[Callable[[], None]] = [
            self._apply_arrowhead_rules,
            lambda: self._apply_discriminating_path_rule(is_collider),
            self._apply_selection_rules,
            self._apply_tail_rules,
        ]
        stage = 0
        while stage < len(stages):
            change_count = self._change_count
            stages[stage]()
            stage = stage + 1 if self._change_count == change_count else 0

    def _iterate_circles(self) -> Iterator[tuple[int, int]]:
        """Yield each circle mark, as its node and the other endpoint of its edge."""
        circles = self.near[CIRCLE]
        for node, others in enumerate(circles):
            yield from ((node, other) for other in to_indices(others) if circles[node] >> other & 1)

    def _apply_arrowhead_rules(self) -> None:
        """Apply rules 1 to 3."""
        arrowheads, arrow_targets = self.near[ARROW], self.far[ARROW]
        for b, c in self._iterate_circles():
            if not arrowheads[b]:
                continue
            if arrowheads[b] & self._get_unshielded_ends(c, b):
                self.set_marks(TAIL, b, 1 << c)
                self.set_marks(ARROW, c, 1 << b)
            elif (
                self.get_children(c) & arrowheads[b]
                or arrow_targets[c] & self.get_parents(b)
                or self._has_unshielded_pair(arrowheads[b] & self.near[CIRCLE][c], c)
            ):
                self.set_marks(ARROW, b, 1 << c)

    def _has_unshielded_pair(self, nodes: NodeMask, middle: NodeIndex) -> bool:
        return any(nodes & self._get_unshielded_ends(node, middle) for node in to_indices(nodes))

    def _find_discriminating_path(self, b: NodeIndex, c: NodeIndex) -> list[int]:
        """Return a shortest path (d, …, b, c) through colliders that are parents of c, or [].

        The node d is not adjacent to c.
        """
        inner, visited = self.get_parents(c), 1 << b
        paths = [[b, c]]
        for path in paths:
            for node in to_indices(self.far[ARROW][path[0]] & inner & ~visited):
                if path[0] == b or self.near[ARROW][path[0]] >> node & 1:
                    if starts := self.near[ARROW][node] & self.get_nonadjacent(c):
                        return [to_indices(starts)[0], node, *path]
                    visited |= 1 << node
                    paths.append([node, *path])
        return []

    def _apply_discriminating_path_rule(self, is_collider: Discriminator) -> None:
        """Apply rule 4."""
        for b, c in self._iterate_circles():
            if self.far[ARROW][b] & self.get_parents(c) and (
                path := self._find_discriminating_path(b, c)
            ):
                if is_collider(path):
                    self.set_marks(ARROW, b, 1 << c | 1 << path[-3])
                else:
                    self.set_marks(TAIL, b, 1 << c)
                self.set_marks(ARROW, c, 1 << b)

    def _find_uncovered_steps(
        self, successors: Sequence[int], a: NodeIndex, b: NodeIndex
    ) -> dict[int, int]:
        """Return the edges, by source, that can follow (a, b) on a walk with no shielded triple.

        The rules are stated for paths. Their proofs hold for walks, which take polynomial time to
        find.
        """
        visited: dict[int, int] = {}
        queue = [(a, b)]
        for previous, node in queue:
            if (
                unvisited := successors[node]
                & self._get_unshielded_ends(previous, node)
                & ~visited.get(node, 0)
            ):
                visited[node] = visited.get(node, 0) | unvisited
                queue += [(node, successor) for successor in to_indices(unvisited)]
        return visited

    def _apply_selection_rules(self) -> None:
        """Apply rules 5 to 7, which only selection bias triggers."""
        circle_neighbours = [
            near & far for near, far in zip(self.near[CIRCLE], self.far[CIRCLE], strict=True)
        ]
        for a, others in enumerate(circle_neighbours):
            for b in to_indices(others) if others.bit_count() > 1 else ():
                if self._find_uncovered_steps(circle_neighbours, a, b).get(a, 0) >> b & 1:
                    self.set_marks(TAIL, a, 1 << b)
        for b, c in self._iterate_circles():
            tails = self.far[TAIL][b]
            if tails & self.near[TAIL][b] or tails & self.near[CIRCLE][
                b
            ] & self._get_unshielded_ends(c, b):
                self.set_marks(TAIL, b, 1 << c)

    def _apply_tail_rules(self) -> None:
        """Apply rules 8 to 10, which turn a o-> c into a --> c."""
        forward = [
            others & ~self.near[ARROW][node] & ~self.far[TAIL][node]
            for node, others in enumerate(self.adjacent)
        ]

        @cache
        def find_reachable(a: NodeIndex, b: NodeIndex) -> NodeMask:
            nodes = 1 << b
            for successors in self._find_uncovered_steps(forward, a, b).values():
                nodes |= successors
            return nodes

        for a, c in self._iterate_circles():
            if not self.far[ARROW][a] >> c & 1:
                continue
            parents, first_steps = self.get_parents(c), forward[a] & ~(1 << c)
            if (
                self.near[TAIL][a] & forward[a] & parents
                or any(
                    find_reachable(a, b) >> c & 1
                    for b in to_indices(first_steps & self._get_unshielded_ends(c, a))
                )
                or (
                    parents
                    and self._has_unshielded_pair(
                        to_mask(
                            b for b in to_indices(first_steps) if find_reachable(a, b) & parents
                        ),
                        a,
                    )
                )
            ):
                self.set_marks(TAIL, a, 1 << c)

    def iterate_false_arrowheads(self) -> Iterator[tuple[int, int]]:
        """Yield the pairs (x, y) with an arrowhead at x and a directed path from x to y."""
        children = [self.get_children(node) for node in range(len(self.adjacent))]
        for x, arrowheads in enumerate(self.near[ARROW]):
            if arrowheads and children[x]:
                yield from (
                    (x, y)
                    for y in to_indices(arrowheads & find_reachable_mask(children, children[x]))
                )
