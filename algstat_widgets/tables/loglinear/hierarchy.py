"""The combinatorics of hierarchical models. A facet is a sorted tuple of axes."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...core.errors import TooLarge

type Facet = tuple[int, ...]
type Facets = tuple[Facet, ...]

MAX_AXES_FOR_STATEMENTS = 14


class Independence(NamedTuple):
    """The `groups` of variables are mutually independent, conditional on `given`."""

    groups: tuple[tuple[str, ...], ...]
    given: tuple[str, ...]

    def __repr__(self) -> str:
        groups = (group[0] if len(group) == 1 else f"({', '.join(group)})" for group in self.groups)
        return " ⊥ ".join(groups) + (f" | {', '.join(self.given)}" if self.given else "")


def find_maximal_sets(sets: Iterable[Iterable[int]]) -> Facets:
    """Return the sets that no other contains, as sorted tuples."""
    unique = {frozenset(members) for members in sets} or {frozenset()}
    return tuple(sorted(tuple(sorted(a)) for a in unique if not any(a < b for b in unique)))


def list_edges(facets: Facets) -> set[tuple[int, int]]:
    """Return the pairs of axes that share a facet."""
    return {pair for facet in facets for pair in itertools.combinations(facet, 2)}


def find_maximal_cliques(axis_count: int, pairs: Iterable[Sequence[int]]) -> Facets:
    """Find the maximal cliques of a graph, adding one node at a time."""
    edge_set = {frozenset(pair) for pair in pairs}
    cliques: Facets = ((),)
    for axis in range(axis_count):
        extended = [(*(a for a in clique if {a, axis} in edge_set), axis) for clique in cliques]
        cliques = find_maximal_sets([*cliques, *extended])
    return cliques


def find_components(axes: Iterable[int], facets: Facets) -> list[set[int]]:
    """Find the connected components of the model's graph, restricted to `axes`."""
    groups_of_axes = [{axis} for axis in axes]
    for facet in facets:
        intersecting = [component for component in groups_of_axes if component.intersection(facet)]
        if intersecting:
            groups_of_axes = [
                component for component in groups_of_axes if component not in intersecting
            ] + [set().union(*intersecting)]
    return sorted(groups_of_axes, key=min)


def _find_boundary(component: set[int], facets: Facets) -> set[int]:
    return {axis for facet in facets if component.intersection(facet) for axis in facet} - component


def find_decomposition(axis_count: int, facets: Facets) -> tuple[Facet, Facet] | None:
    """Return two sets of axes that meet in a face, or None if the model is prime."""
    all_axes = set(range(axis_count))
    for facet in facets:
        for component in find_components(all_axes - set(facet), facets):
            side = component | _find_boundary(component, facets)
            if side != all_axes:
                return tuple(sorted(side)), tuple(sorted(all_axes - component))
    return None


def find_junction_order(facets: Facets) -> list[tuple[Facet, Facet]] | None:
    """Return the facets with their separators, or None if the model is not decomposable."""
    order: list[tuple[Facet, Facet]] = []
    remaining, covered_axes = list(facets), set[int]()
    while remaining:
        facet = max(remaining, key=lambda candidate: len(covered_axes.intersection(candidate)))
        separator = covered_axes.intersection(facet)
        if order and not any(separator <= set(earlier) for earlier, _ in order):
            return None
        order.append((facet, tuple(sorted(separator))))
        remaining.remove(facet)
        covered_axes.update(facet)
    return order


def list_faces(facets: Facets) -> set[Facet]:
    """Return all subsets of the facets."""
    return {
        face
        for facet in facets
        for size in range(len(facet) + 1)
        for face in itertools.combinations(facet, size)
    }


def list_minimal_non_faces(axis_count: int, facets: Facets) -> list[Facet]:
    """Return the minimal interactions that the model excludes."""
    present = list_faces(facets)
    candidates = {
        tuple(sorted({*face, axis})) for face in present for axis in range(axis_count)
    } - present
    return sorted(
        a for a in candidates if present.issuperset(itertools.combinations(a, len(a) - 1))
    )


def iterate_independences(names: Sequence[str], facets: Facets) -> Iterator[Independence]:
    """Yield one statement for each minimal separator of the graph."""
    if len(names) > MAX_AXES_FOR_STATEMENTS:
        raise TooLarge(f"Statements are listed for up to {MAX_AXES_FOR_STATEMENTS} variables.")
    axes = range(len(names))
    for size in range(len(names) - 1):
        for given in itertools.combinations(axes, size):
            groups_of_axes = find_components(set(axes) - set(given), facets)
            if (
                sum(_find_boundary(component, facets) == set(given) for component in groups_of_axes)
                > 1
            ):
                groups = tuple(
                    tuple(names[axis] for axis in sorted(component)) for component in groups_of_axes
                )
                yield Independence(groups, tuple(names[axis] for axis in given))
