"""Simulate gene trees and sites under the multispecies coalescent."""

import numpy as np

from ...core.errors import TooLarge
from ...core.formatting import format_list
from ...core.types import Array, Seed
from ...core.validation import as_integer, as_number
from ...data.alignment import Alignment
from ..trees.tree import Tree, as_tree
from .models import Model, as_model
from .simulation import as_site_count, draw_child_states, simulate_in_chunks

MAX_SPECIES, MAX_BASES = 200, 10**8
MAX_LOCUS_LENGTH = 10**6
_BASES_PER_CHUNK = 2**20


def simulate_gene_trees(
    species: Tree, locus_count: int, generator: np.random.Generator
) -> tuple[Array, Array]:
    """Return parents and branch lengths by [locus, node], with leaves first and the root last."""
    leaves, rows = species.leaves, np.arange(locus_count)
    parents = np.zeros((locus_count, 2 * len(leaves) - 1), np.int64)
    # The extra last column absorbs the padding index −1.
    lengths = np.zeros((locus_count, 2 * len(leaves)))
    next_node = np.full(locus_count, len(leaves))

    def coalesce_lineages(node: Tree) -> Array:
        """Return the lineages at the top of the branch, one row per locus, padded with −1."""
        child_lineages = [coalesce_lineages(child) for child in node.children]
        lineages = np.hstack(child_lineages or [np.full((locus_count, 1), leaves.index(node.name))])
        if node is not species and node.length is None:
            raise ValueError(f"The branch above {format_list(node.leaves)} has no length.")
        remaining_time = np.full(
            locus_count, np.inf if node is species else as_number(node.length, "A length", 0)
        )
        while remaining_time.any():
            lineages = -np.sort(-lineages)
            lineage_count = (lineages >= 0).sum(axis=1)
            lineages = lineages[:, : lineage_count.max()]
            waiting_time = generator.exponential(size=locus_count) / np.maximum(
                lineage_count * (lineage_count - 1) / 2, 1e-300
            )
            coalesces, elapsed_time = (
                (waiting_time < remaining_time) & (lineage_count > 1),
                np.minimum(waiting_time, remaining_time),
            )
            length_increment = np.where(
                (lineage_count > 1) | (node is not species), elapsed_time, 0
            )
            lengths[rows[:, None], lineages] += length_increment[:, None]
            coalescing_rows, remaining_time = (
                rows[coalesces],
                np.where(coalesces, remaining_time - elapsed_time, 0),
            )
            first = generator.integers(lineage_count[coalescing_rows])
            second = (
                first + 1 + generator.integers(lineage_count[coalescing_rows] - 1)
            ) % lineage_count[coalescing_rows]
            for column, successor in ((first, next_node[coalescing_rows]), (second, -1)):
                parents[coalescing_rows, lineages[coalescing_rows, column]] = next_node[
                    coalescing_rows
                ]
                lineages[coalescing_rows, column] = successor
            next_node[coalescing_rows] += 1
        return lineages

    coalesce_lineages(species)
    return parents, lengths[:, :-1]


def simulate_coalescent(
    species: Tree | str,
    sites: int,
    theta: float = 0.1,
    model: Model | str = "JC69",
    *,
    locus_length: int = 1,
    rng: Seed = None,
) -> Alignment:
    """Simulate sites under the multispecies coalescent, with one sequence for each leaf.

    Parameters
    ----------
    species : Tree or str
        A rooted tree with lengths in coalescent units. Leaves of length 0 below one node are
        individuals of one population.
    sites : int
        The length of the alignment.
    theta : float
        The population mutation rate. One coalescent unit is θ/2 substitutions per site.
    model : Model or str
        The substitution model, or the name of a group-based one.
    locus_length : int
        The number of adjacent sites that share a gene tree; 1 gives unlinked sites.
    rng : int or Generator, optional
        The seed or generator of the random numbers.

    Returns
    -------
    Alignment

    Raises
    ------
    TooLarge
        Above 200 leaves or 10⁸ bases.
    """
    locus_length = as_integer(locus_length, "locus_length", 1, MAX_LOCUS_LENGTH)
    species, model, generator = as_tree(species), as_model(model), np.random.default_rng(rng)
    names, rate = species.leaves, as_number(theta, "theta", 0) / 2
    if len(names) > MAX_SPECIES:
        raise TooLarge(f"species has {len(names):,} leaves, and the limit is {MAX_SPECIES}.")

    def simulate_chunk(site_count: int) -> Array:
        locus, site = np.arange(site_count) // locus_length, np.arange(site_count)
        parents, lengths = simulate_gene_trees(species, locus[-1] + 1, generator)
        states = np.empty((site_count, parents.shape[1]), np.uint8)
        states[:, -1] = generator.choice(len(model.root), site_count, p=model.root)
        for node in reversed(range(parents.shape[1] - 1)):
            parent_states = states[site, parents[locus, node]]
            states[:, node] = draw_child_states(
                parent_states, model.matrix(rate * lengths[:, node])[locus], generator
            )
        return states.T[: len(names)]

    sites = as_site_count(sites, species, model, MAX_BASES)
    loci_per_chunk = max(_BASES_PER_CHUNK // len(names) // locus_length, 1)
    return simulate_in_chunks(names, sites, loci_per_chunk * locus_length, simulate_chunk)
