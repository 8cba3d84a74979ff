"""Identifiability of a model's parameters from its pattern probabilities."""

import numpy as np
from numpy.typing import ArrayLike

from ...core.errors import TooLarge
from ...core.types import Array
from ...core.validation import as_integer, as_weights
from ..substitution.general_models import GeneralMarkov
from ..substitution.probabilities import pattern_probabilities
from ..substitution.symmetry import build_equivariant_model, get_symmetry_group
from ..trees.tree import Tree, as_tree

MAX_JACOBIAN_ENTRIES = 10**7  # of the Jacobian: seven taxa of DNA, with four classes
_NOT_STOCHASTIC_MESSAGE = (
    "The parameters that fit patterns are not probabilities: too few sites, or another model."
)


def _compute_random_jacobian(
    tree: Tree, model: str, generator: np.random.Generator
) -> tuple[Array, Array]:
    """Return the probabilities and their Jacobian at a random point.

    The probabilities are multilinear in the parameters, so finite differences are exact.
    """
    point: dict[tuple[int, ...], float] = {}

    def compute_probabilities(perturbed_key: tuple[int, ...] | None = None) -> Array:
        def get_parameter(*key: int) -> float:
            if key not in point:
                point[key] = generator.uniform(0.01, 0.1) + (0 if key[0] else 0.18)
            return point[key] + 0.05 * (key == perturbed_key)

        return pattern_probabilities(
            tree, build_equivariant_model(tree, model, get_parameter)
        ).ravel()

    baseline = compute_probabilities()
    return baseline, np.array([compute_probabilities(key) - baseline for key in list(point)])


def model_dimension(tree: Tree | str, model: str, classes: int = 1) -> tuple[int, int]:
    """Compute the dimension of a model as the numerical rank of its Jacobian.

    Parameters
    ----------
    tree : Tree or str
        A tree, or its Newick text.
    model : {"CFN", "JC69", "K80", "K81", "SSM", "GMM"}
        The name of an equivariant model.
    classes : int
        The number of mixture components.

    Returns
    -------
    dimension, parameter_count : int
        If they are equal, a generic distribution has only finitely many preimages.

    Raises
    ------
    TooLarge
        Above about 7 taxa of DNA with four classes.

    Examples
    --------
    >>> model_dimension("(a,b,(c,d));", "K81"), model_dimension("((a,b),(c,d));", "K81")
    ((15, 15), (15, 18))
    """
    tree, classes = as_tree(tree), as_integer(classes, "classes", 1, 50)
    state_count, branch_count = get_symmetry_group(model).shape[1], len(list(tree.nodes())) - 1
    if (
        state_count ** len(tree.leaves) * classes * branch_count * state_count * (state_count - 1)
        > MAX_JACOBIAN_ENTRIES
    ):
        raise TooLarge("The Jacobian is too large. The limit is 7 taxa of DNA, with four classes.")
    generator = np.random.default_rng(0)
    points, jacobians = zip(
        *(_compute_random_jacobian(tree, model, generator) for _ in range(classes)), strict=True
    )
    rows = np.vstack([*jacobians, *(point - points[0] for point in points[1:])])
    singular_values = np.linalg.svd(rows / np.sqrt(np.mean(points, axis=0)), compute_uv=False)
    return int(np.count_nonzero(singular_values > 1e-11 * singular_values[0])), len(rows)


def recover_parameters(patterns: ArrayLike) -> GeneralMarkov:
    """Recover the general Markov parameters of a three-leaf star tree from its distribution.

    The slices of the table along leaf 3 share their eigenvectors, which are the rows of the first
    matrix (Chang 1996).

    Parameters
    ----------
    patterns : array_like of shape (k, k, k)
        Pattern counts or probabilities.

    Returns
    -------
    GeneralMarkov
        On the leaves "1", "2" and "3". The hidden states are ordered to maximize the trace of the
        first matrix.

    Raises
    ------
    ValueError
        If the parameters are not identifiable, or are not probabilities.
    """
    from scipy.optimize import linear_sum_assignment

    joint = as_weights(patterns, "patterns")
    if joint.ndim != 3 or len(set(joint.shape)) > 1 or len(joint) < 2:
        raise ValueError(f"patterns must have shape (k, k, k) with k ≥ 2, got {joint.shape}.")
    if not joint.any():
        raise ValueError("patterns must have a positive entry, but all are zero.")
    joint, marginal = joint / joint.sum(), joint.sum(axis=2) / joint.sum()
    if np.linalg.cond(marginal) > 1e10:
        raise ValueError(
            "The parameters are not identifiable: the table of leaves 1 and 2 is singular."
        )
    values, vectors = np.linalg.eig(
        joint @ np.linspace(0, 1, len(marginal)) @ np.linalg.inv(marginal)
    )
    vectors = vectors.real
    if np.diff(np.sort(values.real)).min() < 1e-9:  # a complex pair shares its real part
        raise ValueError(
            "The parameters are not identifiable: the eigenvalues are not real and distinct."
        )
    if np.abs(vectors.sum(axis=0)).min() < 1e-9:
        raise ValueError(_NOT_STOCHASTIC_MESSAGE)
    first_matrix = (vectors / vectors.sum(axis=0)).T
    first_matrix = first_matrix[linear_sum_assignment(first_matrix.T, maximize=True)[1]]
    root_joint = np.tensordot(np.linalg.inv(first_matrix.T), joint, 1)  # root, leaf 2, leaf 3
    root = root_joint.sum(axis=(1, 2))
    if root.min() < 1e-9:
        raise ValueError(_NOT_STOCHASTIC_MESSAGE)
    matrices = (
        first_matrix,
        root_joint.sum(axis=2) / root[:, None],
        root_joint.sum(axis=1) / root[:, None],
    )
    if np.min(matrices) < -1e-9:
        raise ValueError(_NOT_STOCHASTIC_MESSAGE)
    return GeneralMarkov(root, dict(zip("123", np.clip(matrices, 0, 1), strict=True)))
