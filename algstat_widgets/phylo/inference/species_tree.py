"""A tree of populations that is consistent under the multispecies coalescent.

Of a quartet's three topologies, the species tree's is the most probable gene tree and the other
two are equally probable, also in the anomaly zone. The quartet scores are sums over sites that
inherit this order, and the search maximizes their total over all quartets.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import override

import numpy as np

from ...core.progress import ProgressMonitor, check_deadlines
from ...core.types import Array
from ...data.alignment import UNKNOWN, Alignment
from ...io.populations import Populations, PopulationSource, as_populations
from ..patterns.quartet_counter import QuartetCounter
from ..populations.frequencies import (
    BLOCK_COUNT,
    PooledSites,
    build_pair_index,
    count_base_copies,
    describe_pooling,
    multiply_pairs,
    require_population_count,
)
from ..populations.jackknife import compute_joint_test, compute_stderr
from ..trees.quartets import SPLIT_ORDERS
from .distances import build_distance_matrix
from .quartet_votes import QuartetVoter
from .result import EdgeEvidence, InferredTree
from .topology import Topology

MAX_POPULATIONS = 500
_MAX_CLOCK_POPULATIONS = 100  # the clock test takes cubic time and memory
_CLOCK_BLOCK_COUNT, _MAX_CLOCK_STATISTIC = 16, 3.0


class _PooledCounter(QuartetCounter):
    """Pattern counts of quartets of populations, averaged over their individuals."""

    def __init__(self, alignment: Alignment, populations: Populations) -> None:
        self._alignment, self._members = alignment, list(populations.values())

    @override
    def count_quartets(self, quartets: Array) -> Array:
        counts = np.zeros((len(quartets), 16, 16))
        for start in range(0, self._alignment.sites, 2**13):
            sites = np.arange(start, min(start + 2**13, self._alignment.sites))
            frequencies = {
                index: count_base_copies(self._alignment, members, sites).T / (2 * len(members))
                for index, members in enumerate(self._members)
                if index in quartets
            }
            for table, quartet in zip(counts, quartets.tolist(), strict=True):
                a, b, c, d = map(frequencies.__getitem__, quartet)
                table += (a[:, None] * b).reshape(16, -1) @ (c[:, None] * d).reshape(16, -1).T
        return counts.reshape(-1, 4, 4, 4, 4)


@dataclass(frozen=True, eq=False)
class _PooledVoter(QuartetVoter):
    """Gives each edge the flattenings of its pooled counts. `alignment` only names populations."""

    individuals: Alignment
    populations: Populations

    @cached_property
    def counter(self) -> QuartetCounter:
        return _PooledCounter(self.individuals, self.populations)


def _compute_distances(pooled: PooledSites) -> Array:
    """Return the share of mismatches between two populations at the variable sites."""
    count = len(pooled.names)
    matches, shared = np.zeros((2, count, count))
    for _, frequencies in pooled.iterate_chunks(4 * count):
        rows, coverage = frequencies.reshape(-1, *frequencies.shape[2:]), frequencies.sum(axis=0)
        matches += np.tensordot(rows, rows, ([0, 2], [0, 2]))
        shared += np.tensordot(coverage, coverage, ([0, 2], [0, 2]))
    pairs = np.tril_indices(count, -1)
    distances = 1 - matches[pairs] / np.maximum(shared[pairs], 1e-9)
    return build_distance_matrix(distances, shared[pairs][:, None, None], count)


def _is_clock_tenable(pooled: PooledSites) -> bool:
    """Test that the two largest distances of every triple are equal. No root is needed."""
    count = len(pooled.names)
    if count > _MAX_CLOCK_POPULATIONS:
        return False
    pair_index = build_pair_index(count)
    # Matches of a pair at the sites where a third population has data, as [block, third, pair].
    sums = np.zeros((_CLOCK_BLOCK_COUNT, count, count * (count - 1) // 2))
    for blocks, frequencies in pooled.iterate_chunks(sums.shape[2] + 4 * count):
        products = frequencies.sum(axis=0) @ multiply_pairs(frequencies).swapaxes(1, 2)
        for block, product in zip(range(BLOCK_COUNT)[blocks], products, strict=True):
            sums[block * _CLOCK_BLOCK_COUNT // BLOCK_COUNT] += product
    for taxon in range(count):
        j, k = np.delete(np.arange(count), taxon)[np.array(np.triu_indices(count - 1, 1))]
        i = np.full_like(j, taxon)
        matches = sums[:, [i, j, k], pair_index[[j, i, i], [k, k, j]]]
        ordered = np.take_along_axis(matches, matches.sum(axis=0).argsort(axis=0)[None], axis=1)
        gaps = ordered[:, 1] - ordered[:, 0]
        statistics = gaps.sum(axis=0) / compute_stderr(gaps, _CLOCK_BLOCK_COUNT)
        if np.square(statistics).mean() > _MAX_CLOCK_STATISTIC:
            return False
    return True


def _compute_leads(pooled: PooledSites, edges: list[list[list[int]]], has_clock: bool) -> Array:
    """Return the lead of AB|CD over AC|BD and AD|BC as [block, 2, edge].

    Scores are multilinear, so pooling each subtree sums over all quartets around the edge.
    """
    membership = np.zeros((4, len(edges), len(pooled.names)))
    for index, subtrees in enumerate(edges):
        for row, leaves in zip(membership[:, index], subtrees, strict=True):
            row[leaves] = 1
    scores = np.zeros((BLOCK_COUNT, 3, len(edges)))
    for blocks, frequencies in pooled.iterate_chunks(16 * len(pooled.names)):
        values = frequencies if has_clock else pooled.compute_contrasts(frequencies)
        subtree_values = [weights @ values for weights in membership]
        for split, order in enumerate(SPLIT_ORDERS):
            a, b, c, d = (subtree_values[position] for position in order)
            if has_clock:
                products = (a * b).sum(axis=0) * (c * d).sum(axis=0)
            else:
                products = (a * b * (c * d)[::-1]).sum(axis=0)
            scores[blocks, split] += products.sum(axis=-1)
    leads = scores[:, :1] - scores[:, 1:]
    return np.where(np.abs(leads) > 1e-11 * np.abs(scores[:, :1]), leads, 0)


def _search_by_interchanges(
    pooled: PooledSites, topology: Topology, has_clock: bool, report_progress: Callable[[], object]
) -> Array:
    """Interchange subtrees while the total score rises; return the leads of the inner edges."""
    known: dict[tuple[frozenset[int], ...], Array] = {}
    while True:
        check_deadlines()
        report_progress()
        subtrees = {edge: topology.list_subtrees(edge) for edge in topology.list_inner_edges()}
        keys = {edge: tuple(map(frozenset, parts)) for edge, parts in subtrees.items()}
        if pending := [edge for edge, key in keys.items() if key not in known]:
            leads = _compute_leads(pooled, [subtrees[edge] for edge in pending], has_clock)
            for index, edge in enumerate(pending):
                known[keys[edge]] = leads[..., index]
        changed_nodes: set[int] = set()
        for edge in pending:
            totals = known[keys[edge]].sum(axis=0)
            if totals.min() < -1e-9:
                del known[keys[edge]]  # Only edges that need no interchange stay cached.
                if changed_nodes.isdisjoint(topology.ends[edge]):
                    changed_nodes.update(topology.ends[edge])
                    topology.apply_interchange(edge, int(totals.argmin()))
        if not changed_nodes:
            return np.stack([known[key] for key in keys.values()], axis=-1)


def infer_species_tree(
    alignment: Alignment,
    source: PopulationSource,
    outgroup: str | Iterable[str] | None,
    seconds: float | None,
) -> InferredTree:
    """Infer the tree of the populations in `source`, without branch lengths. See `infer_tree`."""
    populations = as_populations(source, alignment.names)
    notes = describe_pooling(populations, alignment.names)
    omitted = tuple(
        name
        for name, members in populations.items()
        if all(alignment.to_codes([member]).min() == UNKNOWN for member in members)
    )
    populations = {name: members for name, members in populations.items() if name not in omitted}
    require_population_count(populations, MAX_POPULATIONS)
    with ProgressMonitor(
        "Inferring the tree",
        unit="passes",
        seconds=seconds,
        advice="Raise seconds, or use fewer taxa or sites.",
    ) as monitor:
        pooled = PooledSites(alignment, populations)
        has_clock = _is_clock_tenable(pooled)
        topology = Topology.from_distances(_compute_distances(pooled))
        leads = _search_by_interchanges(pooled, topology, has_clock, monitor.update)
    # The two-sided test of the best topology against the next allows for having selected it.
    statistics, pvalues, _ = compute_joint_test(leads)
    voter = _PooledVoter(
        Alignment(dict.fromkeys(pooled.names, "N")), "svdquartets", None, alignment, populations
    )
    edges = {
        edge: EdgeEvidence(
            tuple(tuple(pooled.names[i] for i in part) for part in topology.list_subtrees(edge)),
            support=round(max(1 - 2 * float(pvalues[index]), 0), 3),
            decided=bool(statistics[index] > 0),
            length=None,
            log_likelihood_leads=None,
            _voter=voter,
        )
        for index, edge in enumerate(topology.list_inner_edges())
    }
    supports = {index: edge.support for index, edge in edges.items() if edge.decided}
    reason = (
        "Scores count all shared bases, as the data do not reject a clock."
        if has_clock
        else "Scores use transversions only, which allows unequal rates of substitution."
    )
    tree = topology.to_tree(pooled.names, supports).without_lengths()
    return InferredTree(
        tree=tree if outgroup is None else tree.root_on(outgroup),
        edges=tuple(edges.values()),
        sites=alignment.sites,
        method="coalescent",
        notes=(*notes, reason),
        omitted_taxa=omitted,
    )
