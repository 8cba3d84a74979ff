"""A Markov chain on block assignments, with the edge probabilities integrated out."""

# In a kernel, int and np.int64 are one type.
# mypy: disable-error-code="assignment"

import math

import numpy as np

from ..core.jit import borrowing_kernel, kernel
from ..core.types import Array
from ..sampling.random_kernel import draw_integer, draw_uniform


@borrowing_kernel
def _compute_block_pair_term(
    edge_counts: Array, sizes: Array, is_degree_corrected: bool, density: float, r: int, s: int
) -> float:
    """Return the term of blocks `r` and `s` in the log posterior.

    `edge_counts` counts an edge within a block twice.
    Plain blocks have uniform priors on their probabilities. Degree-corrected ones have Poisson
    counts, with the priors of Newman and Reinert (2016).
    """
    edges = edge_counts[r, s] / (1 + (r == s))
    dyads = sizes[r] * (sizes[s] - (r == s and not is_degree_corrected)) / (1 + (r == s))
    total = math.lgamma(edges + 1) + (math.lgamma(sizes[r] + 1.0) if r == s else 0)
    if not is_degree_corrected:
        return total + math.lgamma(dyads - edges + 1) - math.lgamma(dyads + 2)
    if r == s:
        ends = edge_counts[r].sum()
        total += ends * math.log(sizes[r]) + math.lgamma(sizes[r]) - math.lgamma(sizes[r] + ends)
    return total - (edges + 1) * math.log(density * dyads + 1)


@borrowing_kernel
def _move_node(
    neighbours: Array, blocks: Array, edge_counts: Array, sizes: Array, node: int, new_block: int
) -> None:
    old_block = blocks[node]
    for neighbour in neighbours:
        other = blocks[neighbour]
        edge_counts[old_block, other] -= 1
        edge_counts[other, old_block] -= 1
        edge_counts[new_block, other] += 1
        edge_counts[other, new_block] += 1
    sizes[old_block] -= 1
    sizes[new_block] += 1
    blocks[node] = new_block


@kernel
def run_block_chain(
    seed: np.uint64,
    starts: Array,
    neighbours: Array,
    blocks: Array,
    edge_counts: Array,
    is_degree_corrected: bool,
    power: float,
    step_count: int,
) -> float:
    """Take Metropolis steps on a power of the posterior, and return the log posterior.

    A step moves one node, and empties no block.
    """
    sizes, density, k = np.bincount(blocks), len(neighbours) / len(blocks) ** 2, len(edge_counts)
    terms, proposed_terms, total = np.empty((k, k)), np.empty((k, k)), 0.0
    # 1. Tabulate the term of each pair of blocks.
    for r in range(k):
        for s in range(r + 1):
            terms[r, s] = terms[s, r] = _compute_block_pair_term(
                edge_counts, sizes, is_degree_corrected, density, r, s
            )
            total += terms[r, s]
    for _ in range(step_count):
        # 2. Move a random node, and recompute the terms of its old and new block.
        seed, proposal = draw_integer(seed, len(blocks) * k)
        node, new_block = divmod(np.int64(proposal), k)
        old_block, adjacent, log_ratio = (
            blocks[node],
            neighbours[starts[node] : starts[node + 1]],
            0.0,
        )
        if old_block == new_block or sizes[old_block] == 1:
            continue
        _move_node(adjacent, blocks, edge_counts, sizes, node, new_block)
        for r in (old_block, new_block):
            for s in range(k):
                if (r, s) != (new_block, old_block):
                    proposed_terms[r, s] = proposed_terms[s, r] = _compute_block_pair_term(
                        edge_counts, sizes, is_degree_corrected, density, r, s
                    )
                    log_ratio += proposed_terms[r, s] - terms[r, s]
        # 3. Accept the move, or undo it.
        seed, uniform = draw_uniform(seed)
        if math.log(uniform) >= power * log_ratio:
            _move_node(adjacent, blocks, edge_counts, sizes, node, old_block)
            continue
        total += log_ratio
        for r in (old_block, new_block):
            for s in range(k):
                terms[r, s] = terms[s, r] = proposed_terms[r, s]
    return total
