"""Linear structural equation models: each node is a weighted sum of its parents, plus noise."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ...core.formatting import format_count, format_list, format_unknown_name_error
from ...core.types import Array
from ...core.validation import as_finite, as_integer, as_number
from ..graph import Graph, GraphLike, Node, as_dag
from ..samples import MAX_MAGNITUDE, MIN_RESIDUAL_VARIANCE

if TYPE_CHECKING:
    import sympy as sp

type Weight = ArrayLike | sp.Expr
type EdgeWeights = Weight | Iterable[Weight] | Mapping[tuple[Node, Node], Weight]
"""One weight for all edges, one for each of `dag.edges`, or one per (parent, child)."""

type NoiseVariances = float | sp.Expr | Iterable[float | sp.Expr] | Mapping[Node, float | sp.Expr]
"""One variance for all nodes, one per node in the order of `dag.nodes`, or some by node."""


def _broadcast_to_count(values: Any, count: int, value_noun: str, owner_noun: str) -> list[Any]:
    items = list(values) if np.iterable(values) else [values] * count
    if len(items) != count:
        raise ValueError(
            f"The graph has {format_count(count, owner_noun)}, "
            f"but got {format_count(len(items), value_noun)}."
        )
    return items


def as_edge_weights(dag: Graph, weights: EdgeWeights) -> list[Any]:
    """Return one validated weight for each of `dag.edges`."""
    if isinstance(weights, Mapping):
        pairs = dict.fromkeys(edge[:2] for edge in dag.edges)
        for pair in weights:
            if pair not in pairs:
                raise ValueError(format_unknown_name_error("edge", pair, pairs))
        if missing := [edge for edge in dag.edges if edge[:2] not in weights]:
            raise ValueError(f"The edge {missing[0]} has no weight.")
        weights = [weights[pair] for pair in pairs]
    return [
        weight if hasattr(weight, "free_symbols") else as_finite(weight, "Weights")
        for weight in _broadcast_to_count(weights, len(dag.edges), "weight", "edge")
    ]


def create_edge_symbols(dag: Graph) -> list[sp.Symbol]:
    """Return the symbols a12, a13, … for `dag.edges`, with the nodes numbered from 1."""
    import sympy as sp

    separator = "" if len(dag.nodes) < 10 else "_"
    names = (separator.join(str(dag.index(end) + 1) for end in edge[:2]) for edge in dag.edges)
    return [sp.Symbol(f"a{name}") for name in names]


def as_noise_variances(dag: Graph, variances: NoiseVariances) -> list[Any]:
    """Return one validated variance for each of `dag.nodes`. A mapping's default is 1."""
    if isinstance(variances, Mapping):
        dag.resolve_nodes(list(variances))
        variances = [variances.get(node, 1) for node in dag.nodes]
    values = _broadcast_to_count(variances, len(dag.nodes), "variance", "node")
    for node, value in zip(dag.nodes, values, strict=True):
        if not hasattr(value, "free_symbols"):
            as_number(value, f"The noise variance of {node}", 0)
    return values


def covariance(dag: GraphLike, weights: EdgeWeights, variances: NoiseVariances = 1) -> Array:
    """Compute the covariance matrix Σ = (I − A)⁻ᵀ D (I − A)⁻¹ of a linear model.

    Parameters
    ----------
    dag : GraphLike
        The DAG.
    weights : EdgeWeights
        The entries of A: one for all edges, one for each of `dag.edges`, or {(parent,
        child): weight}. Each is a number, a sympy expression or an array.
    variances : NoiseVariances
        The noise variances on the diagonal of D: one for all nodes, one per node, or {node:
        variance} with the default 1.

    Returns
    -------
    Array
        Σ in the order of `dag.nodes`. The axes of array weights follow its own two.

    Examples
    --------
    >>> covariance("X --> Y", [2])
    array([[1., 2.],
           [2., 5.]])
    """
    dag = as_dag(dag, allow_latent=True)
    values = as_edge_weights(dag, weights)
    weight = {edge[:2]: value for edge, value in zip(dag.edges, values, strict=True)}
    noise = as_noise_variances(dag, variances)
    is_symbolic = any(hasattr(value, "free_symbols") for value in (*values, *noise))
    try:
        batch_shape = np.broadcast_shapes(*(shapes := set(map(np.shape, values))))
    except ValueError:
        raise ValueError(
            f"Arrays of weights must have one shape, not {format_list(shapes)}."
        ) from None
    sigma = np.zeros(
        (len(dag.nodes), len(dag.nodes), *batch_shape), object if is_symbolic else float
    )
    for node in dag.topological_order():
        j = dag.index(node)
        parents = [(dag.index(parent), weight[parent, node]) for parent in dag.parents(node)]
        with np.errstate(all="ignore"):
            sigma[j] = sigma[:, j] = sum(a * sigma[i] for i, a in parents)
            sigma[j, j] = noise[j] + sum(a * sigma[j, i] for i, a in parents)
    if not is_symbolic and not sigma.max(initial=0) <= MAX_MAGNITUDE**2:
        raise ValueError(f"These weights make a variance larger than {MAX_MAGNITUDE**2:.0e}.")
    return sigma


def condition_on(sigma: Array, k: int) -> Array:
    """Return the covariance given variable k: a Schur complement, zero in row and column k."""
    return sigma - sigma[:, k, None] * (sigma[k] / sigma[k, k])


def compute_partial_correlations(
    sigma: Array, pairs: Sequence[tuple[int, int]], given: Sequence[int]
) -> Array:
    """Return ρ of each pair given `given`, with the trailing axes of `sigma`."""
    x, y = np.transpose(pairs)
    floor = MIN_RESIDUAL_VARIANCE * np.abs(np.einsum("ii...->i...", sigma))

    def compute_deviation(k: int | Array) -> Array:
        if not np.all(sigma[k, k] > floor[k]):
            raise ValueError("A variable has no variance left once others are regressed out.")
        return np.sqrt(sigma[k, k])

    for k in given:
        compute_deviation(k)
        sigma = condition_on(sigma, k)
    return sigma[x, y] / compute_deviation(x) / compute_deviation(y)


def partial_correlation(
    sigma: ArrayLike, x: int, y: int, given: Sequence[int] = ()
) -> float | Array:
    """Compute the correlation of two variables after regressing others out of both.

    Parameters
    ----------
    sigma : ArrayLike
        A covariance matrix, which may have further axes after its own two.
    x, y : int
        The indices of the two variables.
    given : Sequence[int]
        The indices of the conditioning variables.

    Returns
    -------
    float | Array
        The partial correlation, with the further axes of `sigma`.

    Raises
    ------
    ValueError
        If the indices repeat, or their submatrix is not symmetric and positive definite.
    """
    matrix = as_finite(sigma, "Covariances")
    if matrix.ndim < 2 or len(matrix) != matrix.shape[1] or len(matrix) < 2:
        raise ValueError(
            f"A covariance matrix must be square and at least 2 × 2, not {matrix.shape}."
        )
    indices = [as_integer(k, "A variable's index", 0, len(matrix) - 1) for k in (x, y, *given)]
    if len(set(indices)) < len(indices):
        raise ValueError(f"The variables must differ, but they are {x}, {y} and {list(given)}.")
    block = matrix[np.ix_(indices, indices)]
    if not np.allclose(block, block.swapaxes(0, 1), atol=1e-9 * np.abs(block).max(initial=0)):
        raise ValueError("A covariance matrix must be symmetric.")
    (rho,) = compute_partial_correlations(block, [(0, 1)], range(2, len(indices)))
    if np.any(np.abs(rho) > 1 + 1e-9):
        raise ValueError("The covariance matrix is not positive definite.")
    return rho
