"""Substitution models. Bases are in the order A, C, G, T."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, override

import numpy as np
from numpy.typing import ArrayLike

from ...core.formatting import format_list, format_unknown_name_error
from ...core.types import Array
from ...core.validation import as_number, as_scalars, as_weights
from ..trees.tree import LengthLike, Tree, as_length

# With A, C, G, T as 0 to 3, the type of a substitution is the XOR of its two bases:
# 1 is A↔C and G↔T, 2 a transition (A↔G and C↔T), and 3 is A↔T and C↔G.
TRANSITION = 2
_SUBSTITUTION_TYPES = np.bitwise_xor.outer(np.arange(4), np.arange(4))


class Model:
    """The base of all substitution models.

    `root` is the distribution at the root. A subclass overrides `matrix`, or else `branch`.
    """

    @property
    def root(self) -> Array:
        """The distribution of the state at the root."""
        return np.full(4, 0.25)

    def matrix(self, length: LengthLike) -> Array:
        """Compute the transition matrix of a branch.

        Parameters
        ----------
        length : float, array_like or sympy expression
            The expected number of substitutions per site.

        Returns
        -------
        ndarray
            P(child state | parent state) in the last two axes, after the axes of `length`.

        Raises
        ------
        ValueError
            If the model differs between branches or sites.
        """
        raise ValueError(
            "matrix(length) needs a model with one process for all branches and sites."
        )

    def branch(self, node: Tree) -> Array:
        """Compute the transition matrix of the branch above a node.

        Parameters
        ----------
        node : Tree
            The child end of the branch.

        Returns
        -------
        ndarray
        """
        if node.length is None:
            raise ValueError(f"The branch above {format_list(node.leaves)} has no length.")
        return self.matrix(node.length)

    def require_tree(self, tree: Tree) -> None:
        """Raise `ValueError` if the model names a branch that a tree lacks.

        Parameters
        ----------
        tree : Tree
            The tree on which the model will be used.
        """

    @property
    def classes(self) -> Sequence[tuple[float, Model]]:
        """The weight and model of each site class. Only a mixture has more than one."""
        return [(1, self)]


def as_distribution(values: ArrayLike, parameter_name: str) -> Array:
    """Validate and normalize probabilities along the last axis. Symbols are not checked."""
    array = as_scalars(values, parameter_name)
    if array.dtype == object:
        return array
    array = as_weights(array, parameter_name)
    if not array.ndim or not array.size or np.abs(array.sum(axis=-1) - 1).max() > 1e-6:
        raise ValueError(f"{parameter_name} must add up to 1{' in each row' * (array.ndim > 1)}.")
    return array / array.sum(axis=-1, keepdims=True)


def _resolve_length_and_exp(lengths: LengthLike) -> tuple[Any, Callable[[Any], Any]]:
    length = as_length(lengths)
    if isinstance(length, np.ndarray):
        return length, np.exp
    from sympy import exp

    return length, exp


@dataclass(frozen=True)
class CFN(Model):
    """The binary symmetric model of Cavender, Farris and Neyman."""

    @property
    @override
    def root(self) -> Array:
        return np.full(2, 0.5)

    @override
    def matrix(self, length: LengthLike) -> Array:
        distance, exp = _resolve_length_and_exp(length)
        decay = exp(-2 * distance)
        return np.stack([1 + decay, 1 - decay], axis=-1)[..., _SUBSTITUTION_TYPES[:2, :2]] / 2


@dataclass(frozen=True)
class K81(Model):
    """Kimura's three-parameter model.

    Attributes
    ----------
    transition : float
        The relative rate of A↔G and C↔T.
    transversion_ac : float
        The relative rate of A↔C and G↔T.
    transversion_at : float
        The relative rate of A↔T and C↔G.
    """

    transition: float = 4.0
    transversion_ac: float = 1.5
    transversion_at: float = 0.5

    def __post_init__(self) -> None:
        if not sum(as_number(rate, name, 0) for name, rate in vars(self).items()):
            raise ValueError("At least one rate must be positive.")

    @override
    def matrix(self, length: LengthLike) -> Array:
        distance, exp = _resolve_length_and_exp(length)
        rate_ag, rate_ac, rate_at = self.transition, self.transversion_ac, self.transversion_at
        if hasattr(distance, "free_symbols"):
            from sympy import nsimplify

            rate_ag, rate_ac, rate_at = map(nsimplify, (rate_ag, rate_ac, rate_at))
        time = 2 * distance / (rate_ag + rate_ac + rate_at)
        x, y, z = (
            exp(-time * rate) for rate in (rate_ac + rate_at, rate_ag + rate_at, rate_ag + rate_ac)
        )  # the eigenvalues
        first_row = [1 + x + y + z, 1 - x + y - z, 1 + x - y - z, 1 - x - y + z]
        entries = np.stack(first_row, axis=-1) / 4
        return (entries if entries.dtype == object else np.maximum(entries, 0))[
            ..., _SUBSTITUTION_TYPES
        ]


def K80(kappa: float = 4.0) -> K81:
    """Build Kimura's two-parameter model.

    Parameters
    ----------
    kappa : float
        The ratio κ of the transition rate to the rate of each transversion.

    Returns
    -------
    K81
    """
    return K81(as_number(kappa, "kappa", 0), 1, 1)


def JC69() -> K81:
    """Build the Jukes–Cantor model, in which all substitutions have the same rate.

    Returns
    -------
    K81
    """
    return K80(1)


def get_by_model_name[T](model: object, entries: Mapping[str, T], description: str) -> T:
    """Return the entry for the name `model`, ignoring case."""
    if str(model).upper() not in entries:
        raise ValueError(format_unknown_name_error(description, model, entries))
    return entries[str(model).upper()]


def as_model(model: Model | str) -> Model:
    """Return a `Model` unchanged, or build the named one with its default rates."""
    constructors: dict[str, Callable[[], Model]] = {
        "CFN": CFN,
        "JC69": JC69,
        "K80": K80,
        "K81": K81,
    }
    return model if isinstance(model, Model) else get_by_model_name(model, constructors, "model")()
