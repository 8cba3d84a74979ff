"""The orientation phase of PC: colliders by vote, then Meek's rules, with conflicts recorded."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ...core.formatting import format_list, format_overflow_note
from ...core.types import Array
from ...core.validation import as_choice
from ..bitsets import (
    NodeIndex,
    Triple,
    find_path,
    find_unshielded_triples,
    rows_to_masks,
    to_indices,
)
from ..graph import Node
from ..structure.pdag import Pdag
from .results import Recorder
from .skeleton import Skeleton, as_pdag

_MAX_SHOWN_CONFLICTS = 5
_MEEK_REASONS = {
    1: "the other way would make a new collider",
    2: "the other way would close a cycle",
    3: "the other way would force a cycle or a new collider",
    4: "the other way would force a cycle or a new collider",
}


class Conflict(NamedTuple):
    """Test results that fit no DAG, or contradict the background knowledge.

    Attributes
    ----------
    nodes : tuple
        The nodes involved.
    reason : str
        A description of the contradiction.
    """

    nodes: tuple[Node, ...]
    reason: str

    def __str__(self) -> str:
        return f"{format_list(self.nodes)}: {self.reason}"


def as_collider_rule(colliders: str) -> str:
    """Validate the `colliders` option."""
    return as_choice(colliders, "rule for colliders", ("majority", "conservative", "first"))


def format_orientation_warnings(
    conflicts: Sequence[Conflict], ambiguous: Sequence[Sequence[Node]]
) -> list[str]:
    """Return the notes that describe `conflicts` and `ambiguous` triples."""
    notes = [f"Conflict at {conflict}." for conflict in conflicts[:_MAX_SHOWN_CONFLICTS]]
    notes += format_overflow_note(len(conflicts), len(notes))
    if ambiguous:
        triples = format_list((" – ".join(map(str, triple)) for triple in ambiguous), 3)
        notes.append(f"The tests cannot say whether there is a collider at {triples}.")
    return notes


def classify_triples(
    skeleton: Skeleton, rule: str, max_given: int
) -> tuple[list[Triple], set[Triple]]:
    """Return the unshielded triples that are colliders, and those that are ambiguous.

    Every set of neighbours that separates the endpoints has a vote. If there is none, and under the
    rule "first", the set that removed the edge decides. A pair that background knowledge separated
    has no such set, so it is put to the vote under every rule.
    """
    from .kernels import tally_votes

    adjacent = rows_to_masks(skeleton.adjacent)
    middles_by_pair, triples_without_vote = defaultdict(list), []
    for x, middle, y in find_unshielded_triples(adjacent):
        if rule == "first" and skeleton.separating_sets.get_indices(x, y) is not None:
            triples_without_vote.append((x, middle, y))
        else:
            middles_by_pair[x, y].append(middle)
    triples = [(x, middle, y) for (x, y), middles in middles_by_pair.items() for middle in middles]
    votes = np.zeros((len(triples) + len(triples_without_vote), 2), np.int64)
    if triples:
        pairs = np.array(list(middles_by_pair), np.int32)
        starts = np.cumsum([0, *map(len, middles_by_pair.values())], dtype=np.int64)
        middles = np.array([middle for _, middle, _ in triples], np.int32)
        sizes = range(min(max(map(int.bit_count, adjacent)), max_given) + 1)
        for batch in skeleton.iterate_test_batches(pairs, skeleton.build_neighbour_lists(), sizes):
            tally_votes(*batch, starts, middles, votes)
    colliders, ambiguous = [], set()
    triples += triples_without_vote
    for (x, middle, y), (excluding_count, including_count) in zip(
        triples, votes.tolist(), strict=True
    ):
        if (
            excluding_count == including_count == 0
            and (separating_set := skeleton.separating_sets.get_indices(x, y)) is not None
        ):
            excluding_count = middle not in separating_set
            including_count = middle in separating_set
        if excluding_count == including_count or (
            rule == "conservative" and excluding_count and including_count
        ):
            ambiguous.add((x, middle, y))
        elif excluding_count > including_count:
            colliders.append((x, middle, y))
    return colliders, ambiguous


class Orientation:
    """A skeleton being oriented. A conflict is recorded, and never overwrites an orientation."""

    def __init__(self, adjacent: Array, recorder: Recorder) -> None:
        self.pdag, self.recorder = as_pdag(adjacent), recorder
        self.conflicts: list[Conflict] = []

    def _add_conflict(self, nodes: Iterable[NodeIndex], reason: str) -> None:
        self.conflicts.append(Conflict(self.recorder.get_names(nodes), reason))

    def apply_knowledge(self, forbidden: Array) -> None:
        """Orient each edge against its `forbidden` direction."""
        for y, x in np.argwhere(forbidden).tolist():
            self.pdag.orient_edge(x, y)
            self.recorder.add_step("knowledge", "{0} → {1} is known.", self.pdag.to_graph, (x, y))

    def orient_colliders(self, colliders: list[Triple]) -> None:
        """Orient both edges of each collider towards its middle node."""
        pdag = self.pdag
        arrowheads = {
            (end, middle): other for x, middle, y in colliders for end, other in ((x, y), (y, x))
        }
        for (end, middle), other in arrowheads.items():
            if pdag.parents[end] >> middle & 1:
                self._add_conflict((end, middle), "a collider contradicts the background knowledge")
            if not pdag.undirected[end] >> middle & 1:
                continue
            if (middle, end) in arrowheads:
                pdag.mark_conflict(end, middle)
                self._add_conflict(sorted((end, middle)), "colliders direct this edge both ways")
                text = "Colliders at both {0} and {1} claim this edge: a conflict."
            else:
                pdag.orient_edge(end, middle)
                text = "{0} → {1}, since {0} and {given} are separated without {1}."
            self.recorder.add_step("colliders", text, pdag.to_graph, (end, middle), [other])

    def apply_meek_rules(self, ambiguous: set[Triple]) -> None:
        """Apply Meek's rules, without using the `ambiguous` triples."""
        for x, y, rule, is_conflict in self.pdag.apply_meek_rules(ambiguous):
            text = f"{{0}} → {{1}} by rule {rule}: {_MEEK_REASONS[rule]}."
            if is_conflict:
                self._add_conflict((x, y), "Meek's rules direct this edge both ways")
                text = "The rules direct the edge between {0} and {1} both ways: a conflict."
            self.recorder.add_step("Meek's rules", text, self.pdag.to_graph, (x, y))

    def record_obstructions(self) -> None:
        """Record directed cycles, and undirected components with no consistent extension."""
        pdag = self.pdag
        unextendable, reported = pdag.find_extension()[1], 0
        for node in to_indices(unextendable):
            if not reported >> node & 1:
                cycle = find_path(pdag.children, pdag.children[node], 1 << node, ~unextendable)
                if cycle:
                    self._add_conflict(to_indices(cycle), "the directed edges form a cycle")
                    reported |= cycle
        undirected_part = Pdag(pdag.undirected)
        undirected_part.adjacent = pdag.adjacent  # other edges count only as shields
        chordless = undirected_part.find_extension()[1] if unextendable else 0
        for component in pdag.find_chain_components() if chordless else ():
            if chordless_nodes := chordless & component:
                self._add_conflict(
                    to_indices(chordless_nodes), "every direction makes a cycle or a new collider"
                )
                reported |= chordless_nodes
        if unextendable and not reported:
            endpoints = (
                node for node in to_indices(unextendable) if pdag.undirected[node] & unextendable
            )
            self._add_conflict(endpoints, "every direction makes a cycle or a new collider")
