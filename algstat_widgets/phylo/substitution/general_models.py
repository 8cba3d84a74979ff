"""General rate matrices, the general Markov model, and mixtures."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, override

import numpy as np
from numpy.typing import ArrayLike

from ...core.formatting import format_fixed, format_list
from ...core.report import Report, Summary
from ...core.types import Array
from ...core.validation import as_finite, as_integer, as_number, as_weights
from ..trees.tree import LengthLike, Tree
from .models import Model, as_distribution, as_model


def _as_root_distribution(root: ArrayLike) -> Array:
    array = as_distribution(root, "root")
    if array.ndim != 1 or len(array) < 2:
        raise ValueError(f"root must have shape (k,) with k ≥ 2, got {array.shape}.")
    return array


def _as_shaped_array(
    values: ArrayLike, shape: tuple[int, ...], parameter_name: str = "rates"
) -> Array:
    array = as_finite(values, parameter_name)
    if array.shape != shape:
        raise ValueError(f"{parameter_name} must have shape {shape}, got {array.shape}.")
    return array


class RateMatrix(Model):
    """A continuous-time Markov process, scaled to one substitution per unit length at the root.

    Parameters
    ----------
    rates : array_like of shape (k, k)
        The relative rates from each row's state to each column's. The diagonal is ignored.
    root : array_like of shape (k,)
        The distribution at the root.

    Attributes
    ----------
    rates : ndarray of shape (k, k)
        The scaled rate matrix, whose rows sum to 0.
    """

    def __init__(self, rates: ArrayLike, root: ArrayLike) -> None:
        self._root = _as_root_distribution(root)
        diagonal = np.eye(len(self._root))
        rates = as_weights(np.where(diagonal, 0, _as_shaped_array(rates, diagonal.shape)), "rates")
        if not (total := self._root @ rates.sum(axis=1)):
            raise ValueError("At least one rate must be positive.")
        self.rates = (rates - np.diag(rates.sum(axis=1))) / total

    @property
    @override
    def root(self) -> Array:
        return self._root

    @override
    def matrix(self, length: LengthLike) -> Array:
        # Uniformization gives a series of positive terms; scaling and squaring keeps it short.
        uniformization_rate, identity = -self.rates.min(), np.eye(len(self._root))
        expected_jumps = uniformization_rate * as_weights(length, "Branch lengths")[..., None, None]
        squarings = max(math.frexp(expected_jumps.max(initial=0))[1] + 3, 0)
        expected_jumps, jump_matrix, result = (
            np.ldexp(expected_jumps, -squarings),
            identity + self.rates / uniformization_rate,
            identity,
        )
        for term in range(10, 0, -1):
            result = identity + expected_jumps / term * (result @ jump_matrix)
        for _ in range(squarings):
            result = result @ result
            result /= result.sum(axis=-1, keepdims=True)
        return result / result.sum(axis=-1, keepdims=True)


def GTR(exchange: ArrayLike, frequencies: ArrayLike) -> RateMatrix:
    """Build the general time-reversible model.

    Parameters
    ----------
    exchange : array_like of shape (6,)
        The exchange rates of AC, AG, AT, CG, CT and GT.
    frequencies : array_like of shape (4,)
        The stationary frequencies of A, C, G and T.

    Returns
    -------
    RateMatrix
    """
    upper = np.zeros((4, 4))
    upper[np.triu_indices(4, 1)] = as_weights(
        _as_shaped_array(exchange, (6,), "exchange"), "exchange"
    )
    root = _as_root_distribution(_as_shaped_array(frequencies, (4,), "frequencies"))
    return RateMatrix((upper + upper.T) * root, root)


def StrandSymmetric(rates: ArrayLike, gc_content: float = 0.5) -> RateMatrix:
    """Build a strand-symmetric model, in which complementary substitutions have equal rates.

    Parameters
    ----------
    rates : array_like of shape (6,)
        The rates of A→C, A→G, A→T, C→A, C→G and C→T.
    gc_content : float
        The total frequency of G and C at the root.

    Returns
    -------
    RateMatrix
    """
    rate_ac, rate_ag, rate_at, rate_ca, rate_cg, rate_ct = as_weights(
        _as_shaped_array(rates, (6,)), "rates"
    )
    upper_rows = np.array([[0, rate_ac, rate_ag, rate_at], [rate_ca, 0, rate_cg, rate_ct]])
    gc = as_number(gc_content, "gc_content", 0, 1)
    return RateMatrix(
        np.vstack([upper_rows, upper_rows[::-1, ::-1]]), np.array([1 - gc, gc, gc, 1 - gc]) / 2
    )


class GeneralMarkov(Model, Report):
    """The general Markov model, with any transition matrix on each branch.

    Parameters
    ----------
    root : array_like of shape (k,)
        The distribution at the root.
    branches : mapping
        The key of a branch is the name of its leaf, or the names of the leaves below it. The value
        is a k×k transition matrix, or a model, which then uses the branch's length.
    default : Model or str, optional
        The model of the branches that are not in `branches`.

    Attributes
    ----------
    branches : dict
        The matrix or model of each branch, by the frozenset of the leaves below it.
    """

    def __init__(
        self,
        root: ArrayLike,
        branches: Mapping[Any, Model | str | ArrayLike],
        default: Model | str | None = None,
    ) -> None:
        self._root = _as_root_distribution(root)
        self._default = None if default is None else self._as_branch_process(default)
        self.branches = {
            frozenset([key] if isinstance(key, str) else key): self._as_branch_process(process)
            for key, process in branches.items()
        }

    def _as_branch_process(self, branch: Model | str | ArrayLike) -> Model | Array:
        process: Model | Array
        if isinstance(branch, Model | str):
            process = as_model(branch)
            shape = process.root.shape * 2
        else:
            process = as_distribution(branch, "A transition matrix")
            shape = process.shape
        if shape != self._root.shape * 2:
            raise ValueError(
                f"Each of branches must have shape {self._root.shape * 2}, got {shape}."
            )
        return process

    @property
    @override
    def root(self) -> Array:
        return self._root

    @property
    def has_fixed_matrix(self) -> bool:
        """Whether some branch has a matrix that does not depend on its length."""
        processes = *self.branches.values(), self._default
        return any(isinstance(process, np.ndarray) for process in processes)

    @override
    def require_tree(self, tree: Tree) -> None:
        if self._default is not None:  # it would otherwise hide a misnamed branch
            clades = {frozenset(node.leaves) for node in tree.nodes() if node is not tree}
            for leaves in self.branches.keys() - clades:
                raise ValueError(
                    f"The tree has no branch above exactly {format_list(sorted(leaves))}."
                )

    @override
    def branch(self, node: Tree) -> Array:
        process = self.branches.get(frozenset(node.leaves), self._default)
        if process is None:
            raise ValueError(
                f"The model has no matrix for the branch above {format_list(node.leaves)}."
            )
        return process.branch(node) if isinstance(process, Model) else process

    @override
    def summary(self) -> Summary:
        def format_row(row: Array) -> str:
            return "  ".join(str(x) if row.dtype == object else format_fixed(x) for x in row)

        rows = [["root", format_row(self._root)]]
        for leaves, process in self.branches.items():
            lines = [repr(process)] if isinstance(process, Model) else map(format_row, process)
            rows += [
                ["" if i else format_list(sorted(leaves), 5), line] for i, line in enumerate(lines)
            ]
        return Summary("General Markov model", rows)


@dataclass(frozen=True)
class ScaledModel(Model):
    """`model` with all branch lengths multiplied by `rate`."""

    model: Model
    rate: float

    @property
    @override
    def root(self) -> Array:
        return self.model.root

    @override
    def require_tree(self, tree: Tree) -> None:
        self.model.require_tree(tree)

    @override
    def branch(self, node: Tree) -> Array:
        return self.model.branch(
            node if node.length is None else replace(node, length=self.rate * node.length)
        )


class Mixture(Model):
    """A mixture in which each site follows one of several models, on the same tree.

    Parameters
    ----------
    models : sequence of Model or str
        The components, all with the same number of states.
    weights : array_like, optional
        Their probabilities; by default equal.
    """

    def __init__(self, models: Sequence[Model | str], weights: ArrayLike | None = None) -> None:
        components = [as_model(model) for model in models]
        if len({len(component.root) for component in components}) != 1:
            state_counts = [len(component.root) for component in components]
            raise ValueError(f"models must have one common state count, got {state_counts}.")
        uniform = np.full(len(components), 1 / len(components))
        probabilities = as_distribution(uniform if weights is None else weights, "weights")
        if probabilities.shape != uniform.shape:
            raise ValueError(f"weights must have shape {uniform.shape}, got {probabilities.shape}.")
        pairs = zip(probabilities, components, strict=True)
        self._classes = [
            (weight * class_weight, component)
            for weight, model in pairs
            for class_weight, component in model.classes
        ]

    @property
    @override
    def classes(self) -> Sequence[tuple[float, Model]]:
        return self._classes

    @property
    @override
    def root(self) -> Array:
        return np.sum([weight * component.root for weight, component in self._classes], axis=0)

    @override
    def require_tree(self, tree: Tree) -> None:
        for _, component in self._classes:
            component.require_tree(tree)


def compute_gamma_rates(shape: float | Array, class_count: int) -> Array:
    """Return the mean rates of equally likely classes. A column of shapes gives a row for each."""
    from scipy.special import gammainc, gammaincinv

    masses = gammainc(shape + 1, gammaincinv(shape, np.arange(class_count + 1) / class_count))
    return class_count * (masses[..., 1:] - masses[..., :-1])


def with_gamma(model: Model | str, shape: float, classes: int = 4) -> Mixture:
    """Add discrete gamma rate variation across sites to a model.

    Parameters
    ----------
    model : Model or str
        A model with no fixed transition matrix.
    shape : float
        The shape of the gamma distribution, from 0.01 to 1000.
    classes : int
        The number of equally likely rate classes, each represented by its mean.

    Returns
    -------
    Mixture

    References
    ----------
    Yang (1994).
    """
    shape, classes = as_number(shape, "shape", 0.01, 1000), as_integer(classes, "classes", 1, 100)
    rates = compute_gamma_rates(shape, classes)
    weights, components = zip(*as_model(model).classes, strict=True)
    if any(
        isinstance(component, GeneralMarkov) and component.has_fixed_matrix
        for component in components
    ):
        raise ValueError("model has a fixed matrix, but gamma rates need to scale branch lengths.")
    return Mixture(
        [
            Mixture([ScaledModel(component, rate) for component in components], weights)
            for rate in rates
        ]
    )
