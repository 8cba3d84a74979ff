"""Linear models with feedback and hidden common causes, observed at equilibrium."""

import copy
from collections.abc import Mapping
from typing import override

import numpy as np

from ...core.formatting import format_list
from ...core.types import Array
from ...core.validation import as_number
from ..graph import Graph, Node
from .base import CausalModel
from .linear import NoiseVariances, as_noise_variances

type PairValues = Mapping[tuple[Node, Node], float]


def _as_pair_values(values: PairValues, description: str) -> dict[tuple[Node, Node], float]:
    if not isinstance(values, Mapping) or not all(
        isinstance(pair, tuple) and len(pair) == 2 for pair in values
    ):
        raise ValueError(f"Give each {description} for a pair of nodes, as in {{('X', 'Y'): 0.5}}.")
    return {
        pair: as_number(value, f"The {description} of {pair}") for pair, value in values.items()
    }


class CyclicModel(CausalModel):
    """The equilibrium x = Bx + noise of a linear model with Gaussian noise.

    Parameters
    ----------
    weights : PairValues
        The entries of B, as {(cause, effect): weight}. Cycles are allowed.
    confounding : PairValues | None
        The noise covariances due to hidden common causes, as {(x, y): covariance}.
    variances : NoiseVariances
        The noise variances, as for `covariance`.

    Attributes
    ----------
    nodes : tuple
        The nodes that occur in the arguments.

    Raises
    ------
    ValueError
        If I − B is singular, or the noise covariance is not positive definite.

    Examples
    --------
    >>> CyclicModel({("X", "Y"): 0.5, ("Y", "X"): -0.5}).do({"X": 2}).means()
    {'X': 2.0, 'Y': 1.0}
    """

    def __init__(
        self,
        weights: PairValues,
        confounding: PairValues | None = None,
        variances: NoiseVariances = 1.0,
    ) -> None:
        edge_weights = _as_pair_values(weights, "weight")
        noise_covariances = _as_pair_values(
            {} if confounding is None else confounding, "covariance"
        )
        graph = Graph(
            [*edge_weights, *noise_covariances], variances if isinstance(variances, Mapping) else ()
        )
        self.nodes = graph.nodes
        if not self.nodes:
            raise ValueError("A model needs at least one node.")
        self._noise = np.diag(np.asarray(as_noise_variances(graph, variances), float))
        self._weights, self._intercepts = np.zeros_like(self._noise), np.zeros(len(self.nodes))
        for (x, y), weight in edge_weights.items():
            self._weights[graph.index(y), graph.index(x)] = weight
        for pair, covariance in noise_covariances.items():
            indices = list(map(graph.index, pair))
            self._noise[indices, indices[::-1]] = covariance
        if np.linalg.eigvalsh(self._noise)[0] <= 0:
            raise ValueError("The confounding is too strong for noises with these variances.")
        self._mixing = self._compute_mixing_matrix()

    def _compute_mixing_matrix(self) -> Array:
        system = np.eye(len(self.nodes)) - self._weights
        if np.abs(np.linalg.eigvals(system)).min() < 1e-7:
            raise ValueError("The feedback has a gain of 1, so there is no single equilibrium.")
        return np.linalg.inv(system)

    def do(self, settings: Mapping[Node, float], *, variance: float = 0) -> CyclicModel:
        """Intervene on nodes, which removes their incoming edges and their confounding.

        Parameters
        ----------
        settings : Mapping[Node, float]
            The mean of each intervention target.
        variance : float
            The variance of each target about its mean.

        Returns
        -------
        CyclicModel
            The interventional model.
        """
        targets, variance = self._validate_intervention(settings, variance)
        model = copy.deepcopy(self)
        for node, value in targets.items():
            k = self.nodes.index(node)
            model._weights[k] = model._noise[k] = model._noise[:, k] = 0
            model._noise[k, k], model._intercepts[k] = variance, value
        model._mixing = model._compute_mixing_matrix()
        return model

    def means(self) -> dict[Node, float]:
        """Compute the means at equilibrium.

        Returns
        -------
        dict[Node, float]
            The mean of each node.
        """
        return dict(zip(self.nodes, (self._mixing @ self._intercepts).tolist(), strict=True))

    @override
    def _draw_values(self, size: int, generator: np.random.Generator) -> dict[Node, Array]:
        noise = generator.multivariate_normal(
            self._intercepts, self._noise, size, check_valid="ignore"
        )
        return dict(zip(self.nodes, self._mixing @ noise.T, strict=True))

    def __repr__(self) -> str:
        return f"CyclicModel on {format_list(self.nodes)}"
