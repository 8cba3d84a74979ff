"""The probabilities of site patterns on a tree."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from ...core.types import Array
from ..patterns.validation import require_pattern_limit
from ..trees.tree import Tree, as_tree, resolve_leaf_order
from .models import Model, as_model


def pattern_probabilities(
    tree: Tree | str, model: Model | str = "JC69", taxa: Sequence[str] | None = None
) -> Array:
    """Compute the joint distribution of the states at the leaves.

    Parameters
    ----------
    tree : Tree or str
        A tree with branch lengths, and up to 12 leaves for DNA.
    model : Model or str
        The substitution model, or the name of a group-based one.
    taxa : sequence of str, optional
        The order of the leaves; by default from left to right.

    Returns
    -------
    ndarray
        One axis for each leaf, indexed by A, C, G, T. If branch lengths are arrays, their axes
        come first.

    Examples
    --------
    >>> float(pattern_probabilities("(a:0,b:0,c:0);")[0, 0, 0])
    0.25
    """
    tree, model = as_tree(tree), as_model(model)
    leaves, order, state_count = tree.leaves, resolve_leaf_order(tree, taxa), len(model.root)
    require_pattern_limit(len(leaves), state_count)
    model.require_tree(tree)

    def multiply_rowwise(table: Array, message: Array) -> Array:
        table = table[..., :, None] * message[..., None, :]
        return table.reshape(*table.shape[:-2], table.shape[-2] * table.shape[-1])

    def compute_message(node: Tree, model: Model) -> Array:
        """Return P(pattern of the leaves below | parent state), by Felsenstein's pruning."""
        messages = [compute_message(child, model) for child in node.children]
        return (
            model.branch(node) @ reduce(multiply_rowwise, messages)
            if messages
            else model.branch(node)
        )

    def compute_class_joint(weight: float, model: Model) -> Array:
        """Sum over the root while joining its last child, which avoids the largest table."""
        *first, last = (compute_message(child, model) for child in tree.children)
        table = (
            reduce(multiply_rowwise, first, weight * model.root[:, None]).swapaxes(-2, -1) @ last
        )
        return table.reshape(*table.shape[:-2], *[state_count] * len(leaves))

    joint = reduce(np.add, (compute_class_joint(*site_class) for site_class in model.classes))
    axes = [leaves.index(taxon) - len(leaves) for taxon in order]
    return np.moveaxis(joint, axes, range(-len(leaves), 0))
