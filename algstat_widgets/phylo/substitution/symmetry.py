"""Equivariant models, whose matrices are invariant under a group of permutations of the bases."""

import itertools
from collections.abc import Callable
from functools import cache, reduce

import numpy as np

from ...core.types import Array, Seed
from ...core.validation import as_integer, as_number
from ..trees.tree import Tree, as_tree
from .general_models import GeneralMarkov, Mixture
from .models import Model, get_by_model_name

_ALL_PERMUTATIONS = np.array(list(itertools.permutations(range(4))))
SYMMETRY_GROUPS = {
    "JC69": _ALL_PERMUTATIONS,
    "K80": _ALL_PERMUTATIONS[_ALL_PERMUTATIONS[:, 0] ^ _ALL_PERMUTATIONS[:, 2] == 2],
    "K81": np.bitwise_xor.outer(np.arange(4), np.arange(4)),
    "SSM": np.array([[0, 1, 2, 3], [3, 2, 1, 0]]),
    "GMM": _ALL_PERMUTATIONS[:1],
    "CFN": np.array([[0, 1], [1, 0]]),
}


def get_symmetry_group(model: str) -> Array:
    """Return the permutations of the states that define `model`, one per row."""
    return get_by_model_name(model, SYMMETRY_GROUPS, "model")


def compute_orbit_labels(model: str, patterns: Array) -> Array:
    """Return, for each column of states, the least pattern index in its orbit."""
    group = get_symmetry_group(model)
    radix_weights = group.shape[1] ** np.arange(len(patterns))[::-1]
    return reduce(np.minimum, (radix_weights @ permutation[patterns] for permutation in group))


@cache
def _compute_parameter_indices(model: str, axis_count: int) -> Array:
    """Index the entries of a root distribution or matrix, so that tied entries share an index."""
    shape = (get_symmetry_group(model).shape[1],) * axis_count
    _, indices = np.unique(
        compute_orbit_labels(model, np.indices(shape).reshape(axis_count, -1)), return_inverse=True
    )
    return indices.reshape(shape)


def build_equivariant_model(
    tree: Tree, model: str, get_parameter: Callable[[int, int], object]
) -> GeneralMarkov:
    """Build `model` with the free parameters `get_parameter(branch, index)`; branch 0 is the root.

    The diagonal entries and the root's first entry are determined by the row sums of 1.
    """

    def build_stochastic_array(branch: int, parameter_indices: Array) -> Array:
        rows = np.atleast_2d(parameter_indices)
        dependent_keys = rows.diagonal()
        values = {
            key: 0 if key in dependent_keys else get_parameter(branch, key)
            for key in np.unique(rows).tolist()
        }
        table = np.array([[values[key] for key in row] for row in rows.tolist()], object)
        for row, keys, dependent_key in zip(table, rows, dependent_keys, strict=True):
            remainder, entry_count = 1 - row.sum(), int((keys == dependent_key).sum())
            row[keys == dependent_key] = remainder if entry_count == 1 else remainder / entry_count
        is_numeric = all(isinstance(entry, int | float) for entry in table.flat)
        return (table.astype(float) if is_numeric else table).reshape(parameter_indices.shape)

    nonroot_nodes = list(tree.nodes())[1:]
    matrices = {
        node.leaves: build_stochastic_array(branch, _compute_parameter_indices(model, 2))
        for branch, node in enumerate(nonroot_nodes, 1)
    }
    return GeneralMarkov(build_stochastic_array(0, _compute_parameter_indices(model, 1)), matrices)


def format_parameter_name(branch: int, key: int) -> str:
    """Return the name of a branch's parameter, such as "b3" for key 2 on branch 3."""
    return f"{chr(ord('a') - 1 + key)}{branch}"


def symbolic_model(tree: Tree | str, model: str) -> GeneralMarkov:
    """Build an equivariant model with a sympy symbol for each free parameter.

    Parameters
    ----------
    tree : Tree or str
        A tree, or its Newick text.
    model : {"CFN", "JC69", "K80", "K81", "SSM", "GMM"}
        The name of an equivariant model.

    Returns
    -------
    GeneralMarkov
        The symbols are a1, b1, … on the first branch in preorder, and so on.
    """
    import sympy as sp

    return build_equivariant_model(
        as_tree(tree), model, lambda branch, key: sp.Symbol(format_parameter_name(branch, key))
    )


def random_model(
    tree: Tree | str, model: str, classes: int = 1, *, change: float = 0.2, rng: Seed = None
) -> Model:
    """Draw random transition matrices with the symmetries of a model.

    Parameters
    ----------
    tree : Tree or str
        A tree, or its Newick text.
    model : {"CFN", "JC69", "K80", "K81", "SSM", "GMM"}
        The name of an equivariant model.
    classes : int
        The number of equally weighted mixture components.
    change : float
        The mean probability that a state changes along a branch, at most 0.5.
    rng : int or Generator, optional
        The seed or generator of the random numbers.

    Returns
    -------
    GeneralMarkov or Mixture
    """
    tree, generator, state_count = (
        as_tree(tree),
        np.random.default_rng(rng),
        get_symmetry_group(model).shape[1],
    )
    mean = as_number(change, "change", 0, 0.5) / (state_count - 1)

    def draw_parameter(branch: int, _: int) -> float:
        return float(
            mean * generator.uniform(0.1, 1.9)
            if branch
            else generator.uniform(0.8, 1.2) / state_count
        )

    components = [
        build_equivariant_model(tree, model, draw_parameter)
        for _ in range(as_integer(classes, "classes", 1, 100))
    ]
    return components[0] if classes == 1 else Mixture(components)
