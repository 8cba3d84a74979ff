"""Simulate alignments on a tree."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from ...core.errors import TooLarge
from ...core.progress import ProgressMonitor
from ...core.types import Array, Seed
from ...core.validation import as_finite, as_integer
from ...data.alignment import BASES, Alignment
from ..trees.tree import Tree, as_tree
from .models import Model, as_model

MAX_BASES = 10**9
_SITES_PER_CHUNK = 2**16
_STATE_TO_LETTER = bytes.maketrans(bytes(range(4)), BASES.encode())


def as_site_count(sites: int, tree: Tree, model: Model, max_bases: int) -> int:
    """Validate `sites`, and that the alignment has at most four states and `max_bases` bases."""
    if len(model.root) > len(BASES):
        raise ValueError(
            f"model must have at most 4 states for an alignment, got {len(model.root)}."
        )
    sites, taxon_count = as_integer(sites, "sites", 1), len(tree.leaves)
    if sites * taxon_count > max_bases:
        raise TooLarge(
            f"sites is {sites:,}, and the limit is {max_bases // taxon_count:,} on this tree "
            f"({max_bases:,} bases)."
        )
    return sites


def simulate_in_chunks(
    names: Sequence[str], site_count: int, chunk_length: int, simulate_chunk: Callable[[int], Array]
) -> Alignment:
    """Concatenate the states [taxon, site] that `simulate_chunk(length)` returns."""
    chunks: list[list[str]] = [[] for _ in names]
    with ProgressMonitor("Simulation", site_count, "sites") as monitor:
        for start in range(0, site_count, chunk_length):
            states = simulate_chunk(min(chunk_length, site_count - start))
            for taxon_chunks, row in zip(chunks, states, strict=True):
                taxon_chunks.append(row.tobytes().translate(_STATE_TO_LETTER).decode())
            monitor.update(states.shape[1])
    return Alignment((name, "".join(chunks.pop(0))) for name in names)


def draw_child_states(parent_states: Array, matrix: Array, generator: np.random.Generator) -> Array:
    """Draw each site's next state, from one transition `matrix` or from one per site."""
    uniforms, child_states = (
        generator.random(len(parent_states)),
        np.zeros(len(parent_states), np.uint8),
    )
    rows = (
        matrix.take(parent_states, axis=0)
        if matrix.ndim == 2
        else matrix[np.arange(len(parent_states)), parent_states]
    )
    for threshold in itertools.accumulate(rows.T[:-1]):
        child_states += uniforms >= threshold
    return child_states


def _draw_child_states_by_thinning(
    parent_states: Array, matrix: Array, generator: np.random.Generator
) -> Array:
    """Draw only at the sites with a uniformized event, since most sites do not change."""
    event_probability, identity, child_states = (
        1 - matrix.diagonal().min(),
        np.eye(len(matrix)),
        parent_states.copy(),
    )
    event_sites = np.flatnonzero(generator.random(len(parent_states)) < event_probability)
    if len(event_sites):
        child_states[event_sites] = draw_child_states(
            parent_states[event_sites],
            identity + (matrix - identity) / event_probability,
            generator,
        )
    return child_states


def _get_numeric_matrix(model: Model, node: Tree) -> Array:
    matrix = as_finite(model.branch(node), "To simulate, transition probabilities")
    if matrix.ndim != 2:
        raise ValueError(
            f"To simulate, each branch must have one length, got shape {matrix.shape[:-2]}."
        )
    return matrix


def simulate(
    tree: Tree | str, sites: int, model: Model | str = "JC69", *, rng: Seed = None
) -> Alignment:
    """Simulate independent sites on a tree of any size.

    Parameters
    ----------
    tree : Tree or str
        A tree with branch lengths.
    sites : int
        The length of the alignment.
    model : Model or str
        The substitution model. The states of a binary model are written as A and C.
    rng : int or Generator, optional
        The seed or generator of the random numbers.

    Returns
    -------
    Alignment

    Raises
    ------
    TooLarge
        Above 10⁹ bases.
    """
    tree, model, generator = as_tree(tree), as_model(model), np.random.default_rng(rng)
    sites, (_, *nodes) = as_site_count(sites, tree, model, MAX_BASES), tree.nodes()
    model.require_tree(tree)
    weights, components = zip(*model.classes, strict=True)
    matrices = [
        [_get_numeric_matrix(component, node) for node in nodes] for component in components
    ]

    def simulate_class(class_index: int, site_count: int) -> Array:
        root = components[class_index].root
        root_states = generator.choice(len(root), site_count, p=root).astype(np.uint8)
        parent_stack, leaves = [root_states] * len(tree.children), []
        for node, matrix in zip(nodes, matrices[class_index], strict=True):
            states = _draw_child_states_by_thinning(parent_stack.pop(), matrix, generator)
            parent_stack += [states] * len(node.children)
            leaves += [] if node.children else [states]
        return np.array(leaves)

    def simulate_chunk(site_count: int) -> Array:
        if len(components) == 1:
            return simulate_class(0, site_count)
        sizes = enumerate(generator.multinomial(site_count, weights))
        sorted_states = np.hstack([simulate_class(*class_and_size) for class_and_size in sizes])
        return sorted_states.take(generator.permutation(site_count), axis=1)

    return simulate_in_chunks(tree.leaves, sites, _SITES_PER_CHUNK, simulate_chunk)
