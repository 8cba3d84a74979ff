"""The β model with just two parameters, whose polytope of degree sequences is a hexagon."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..core.types import Array, Seed
from ..core.validation import as_finite, as_integer, as_number
from .network import NetworkxGraph

MAX_NODES = 1000  # in each group


def _as_pair(values: ArrayLike, parameter_name: str) -> Array:
    pair = as_finite(values, parameter_name)
    if pair.shape[:1] != (2,):
        raise ValueError(
            f"{parameter_name} must have one entry for each of 2 groups, got shape {pair.shape}."
        )
    return pair


@dataclass(frozen=True)
class TwoGroups:
    """The β model on two groups of nodes, with one β for each group.

    Attributes
    ----------
    first : int
        The number of nodes in the first group, at most 1,000.
    second : int
        The number of nodes in the second group, at most 1,000.
    """

    first: int
    second: int

    def __post_init__(self) -> None:
        for name in ("first", "second"):
            object.__setattr__(self, name, as_integer(getattr(self, name), name, 1, MAX_NODES))

    @property
    def _zonotope_generators(self) -> Array:
        """The mean degrees due to all edges in the first group, across, and in the second."""
        return np.array([(self.first - 1, 0), (self.second, self.first), (0, self.second - 1)])

    @property
    def groups(self) -> Array:
        """The group, 0 or 1, of each node."""
        return np.repeat([0, 1], [self.first, self.second])

    def _compute_logits(self, beta: ArrayLike) -> Array:
        a, b = _as_pair(beta, "The values of β")
        return np.stack([2 * a, a + b, 2 * b], axis=-1)

    def compute_edge_probabilities(self, beta: ArrayLike) -> Array:
        """Compute the edge probabilities.

        Parameters
        ----------
        beta : array_like
            The parameter of each group.

        Returns
        -------
        ndarray
            The probability of an edge within the first group, across, and within the second.
        """
        return (1 + np.tanh(self._compute_logits(beta) / 2)) / 2

    def degrees(self, beta: ArrayLike) -> Array:
        """Compute the expected degree in each group.

        Parameters
        ----------
        beta : array_like
            The parameter of each group.

        Returns
        -------
        ndarray
        """
        return self.compute_edge_probabilities(beta) @ self._zonotope_generators

    @property
    def polytope(self) -> Array:
        """The vertices of the polytope of mean degrees."""
        return np.cumsum([*self._zonotope_generators, *-self._zonotope_generators], axis=0)

    def estimate_beta(self, degrees: ArrayLike, limit: float) -> Array:
        """Find the β with the given expected degrees.

        Parameters
        ----------
        degrees : array_like
            The mean degree in each group.
        limit : float
            The bound on the absolute value of β, attained on the boundary, where no MLE exists.

        Returns
        -------
        ndarray
        """
        from scipy.optimize import minimize

        sizes, limit = np.array([self.first, self.second]), as_number(limit, "limit", 0, 100)
        degrees = [
            as_number(entry, "A degree", -MAX_NODES, 3 * MAX_NODES)
            for entry in _as_pair(degrees, "Degrees")
        ]
        dyads = self._zonotope_generators @ sizes / 2

        def compute_loss(beta: Array) -> tuple[float, Array]:
            value = dyads @ np.logaddexp(0, self._compute_logits(beta)) - (sizes * degrees) @ beta
            return value, sizes * (self.degrees(beta) - degrees)

        return minimize(compute_loss, np.zeros(2), jac=True, bounds=[(-limit, limit)] * 2).x

    def simulate(self, beta: ArrayLike, *, rng: Seed = None) -> NetworkxGraph:
        """Sample a graph. For a fixed seed, it changes gradually with β.

        Parameters
        ----------
        beta : array_like
            The parameter of each group.
        rng : int or numpy.random.Generator, optional
            The seed or random number generator.

        Returns
        -------
        networkx.Graph
        """
        import networkx as nx

        beta = [as_number(entry, "β") for entry in _as_pair(beta, "The values of β")]
        uniforms = np.random.default_rng(rng).random((len(self.groups),) * 2)
        probabilities = self.compute_edge_probabilities(beta)[self.groups[:, None] + self.groups]
        graph = nx.empty_graph(len(self.groups))
        graph.add_edges_from(np.argwhere(np.triu(uniforms < probabilities, 1)).tolist())
        return graph
