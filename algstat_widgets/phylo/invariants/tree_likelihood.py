"""All critical points of the likelihood on a small tree."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from ... import likelihood
from ...core.errors import TooLarge
from ...core.types import Array
from ...core.validation import as_counts
from ...data.alignment import AlignmentLike
from ..patterns.counts import count_observed_patterns
from ..substitution.probabilities import pattern_probabilities
from ..substitution.symmetry import (
    build_equivariant_model,
    compute_orbit_labels,
    format_parameter_name,
    get_symmetry_group,
)
from ..trees.tree import Tree, as_tree

_MAX_LEAVES = {"CFN": 4, "JC69": 3}


def _sum_by_orbit(patterns: Array, model: str) -> Array:
    """Merge the patterns of each orbit, which have equal probabilities, into one outcome."""
    labels = compute_orbit_labels(model, np.indices(patterns.shape).reshape(patterns.ndim, -1))
    return np.array([patterns.ravel()[labels == label].sum() for label in np.unique(labels)])


@lru_cache(maxsize=8)
def build_likelihood_model(tree: Tree, model: str) -> likelihood.Model:
    """Build the model whose parameter aᵢ is the probability of one substitution on branch i."""
    state_count = get_symmetry_group(model).shape[1]
    if len(tree.leaves) > _MAX_LEAVES.get(model.upper(), 0):
        raise TooLarge(
            f"The limit is CFN on four leaves or JC69 on three, got {model} on {len(tree.leaves)}."
        )
    branches = range(1, len(list(tree.nodes())))

    def compute_probabilities(*values: object) -> Array:
        process = build_equivariant_model(tree, model, lambda branch, _: values[branch - 1])
        return _sum_by_orbit(pattern_probabilities(tree, process), model)

    names = [format_parameter_name(branch, 1) for branch in branches]
    return likelihood.Model(compute_probabilities, names, bounds=(0, 1 / state_count))


def critical_points(
    tree: Tree | str, model: str, data: AlignmentLike | ArrayLike
) -> likelihood.CriticalPoints:
    """Find all complex solutions of the likelihood equations on a small tree.

    Parameters
    ----------
    tree : Tree or str
        A tree, or its Newick text.
    model : {"CFN", "JC69"}
        CFN on up to four leaves, or JC69 on up to three.
    data : Alignment, path, dict or array_like
        An alignment, or pattern counts in the order of the leaves. For CFN, an alignment is
        recoded as purines and pyrimidines.

    Returns
    -------
    CriticalPoints
        The global maximum is `.best`.
    """
    tree, state_count = as_tree(tree), get_symmetry_group(model).shape[1]
    likelihood_model, shape = (
        build_likelihood_model(tree.without_lengths(), model),
        (state_count,) * len(tree.leaves),
    )
    if isinstance(data, np.ndarray | list | tuple):
        counts = as_counts(data, "Pattern counts")
    else:
        counts = count_observed_patterns(data, tree.leaves).reshape(
            [4 // state_count, state_count] * len(shape)
        )
        counts = counts.sum(axis=tuple(range(0, counts.ndim, 2)))
    if counts.shape != shape:
        raise ValueError(f"data must be pattern counts of shape {shape}, got {counts.shape}.")
    return likelihood.critical_points(likelihood_model, _sum_by_orbit(counts, model))
