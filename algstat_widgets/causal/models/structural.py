"""Acyclic structural equation models, and random DAGs."""

import copy
from collections.abc import Callable, Mapping
from functools import partial
from typing import override

import numpy as np
from numpy.typing import ArrayLike

from ...core.formatting import format_list
from ...core.types import Array, Seed
from ...core.validation import as_choice, as_finite, as_integer, as_number
from ..graph import Graph, GraphLike, Node, as_dag, remove_incident_edges
from ..samples import Covariance
from .base import CausalModel
from .linear import EdgeWeights, NoiseVariances, as_edge_weights, as_noise_variances, covariance
from .noises import NOISES, NoiseLike


class StructuralModel(CausalModel):
    """A model in which each node is a function of its parents and its own noise.

    Parameters
    ----------
    dag : GraphLike
        The DAG, which may declare latent nodes.
    equations : Mapping[Node, Callable[..., ArrayLike]]
        The function of each node. It takes one array for each of `dag.parents(node)`, and then the
        noise. A node with no parents needs none.
    noise : NoiseLike
        "gaussian", "uniform", "laplace", "exponential", or a function of (generator, size).

    Attributes
    ----------
    dag : Graph
        The DAG.
    equations : dict
        The function of each node that has one.
    noise : callable
        The noise sampler.

    Examples
    --------
    >>> model = StructuralModel("X --> Y", {"Y": lambda x, noise: x**3 + noise})
    >>> model.sample(100, rng=0).shape
    (100, 2)
    """

    def __init__(
        self,
        dag: GraphLike,
        equations: Mapping[Node, Callable[..., ArrayLike]],
        noise: NoiseLike = "gaussian",
    ) -> None:
        self.dag, self.equations = as_dag(dag, allow_latent=True), dict(equations)
        self.nodes, self.latent = self.dag.nodes, self.dag.roles.latent
        self.dag.resolve_nodes(list(self.equations))
        for node in self.dag.nodes:
            if (node in equations or self.dag.parents(node)) and not callable(equations.get(node)):
                raise ValueError(f"{node} needs an equation: a function of its parents and noise.")
        self.noise = noise if callable(noise) else NOISES[as_choice(noise, "noise", NOISES)]

    def do(self, settings: Mapping[Node, float], *, variance: float = 0) -> StructuralModel:
        """Intervene on nodes, which removes their incoming edges.

        Parameters
        ----------
        settings : Mapping[Node, float]
            The value of each intervention target.
        variance : float
            If positive, the targets are randomized about their values with this variance.

        Returns
        -------
        StructuralModel
            The interventional model.
        """
        targets, variance = self._validate_intervention(settings, variance)
        target_equations = {
            node: _create_linear_equation([variance**0.5], value) for node, value in targets.items()
        }
        return StructuralModel(
            remove_incident_edges(self.dag, targets), self.equations | target_equations, self.noise
        )

    @override
    def _draw_values(self, size: int, generator: np.random.Generator) -> dict[Node, Array]:
        values = {node: self.noise(generator, size) for node in self.nodes}
        for node in filter(self.equations.__contains__, self.dag.topological_order()):
            with np.errstate(all="ignore"):
                node_values = self.equations[node](
                    *(values[x] for x in (*self.dag.parents(node), node))
                )
            values[node] = as_finite(node_values, f"The values of {node}")
        return values

    def __repr__(self) -> str:
        return f"{type(self).__name__} on {self.dag}"


def _compute_weighted_sum(
    coefficients: list[float], intercept: float, *inputs: Array
) -> float | Array:
    return intercept + sum(a * x for a, x in zip(coefficients, inputs, strict=True))


def _create_linear_equation(
    coefficients: list[float], intercept: float
) -> Callable[..., ArrayLike]:
    return partial(_compute_weighted_sum, coefficients, intercept)  # a closure would not pickle


class LinearModel(StructuralModel):
    """A model in which each node is a weighted sum of its parents, plus noise.

    Parameters
    ----------
    dag : GraphLike
        The DAG, which may declare latent nodes.
    weights : EdgeWeights
        One number per edge, in any form that `covariance` takes.
    variances : NoiseVariances
        The noise variances, as for `covariance`.
    noise : NoiseLike
        The noise distribution, as for `StructuralModel`.

    Attributes
    ----------
    weights : dict
        The weight of each (parent, child) pair.
    variances : dict
        The noise variance of each node.
    intercepts : dict
        The intercept of each node: 0, except for intervention targets.
    """

    def __init__(
        self,
        dag: GraphLike,
        weights: EdgeWeights,
        variances: NoiseVariances = 1.0,
        noise: NoiseLike = "gaussian",
    ) -> None:
        dag = as_dag(dag, allow_latent=True)
        values = as_finite(as_edge_weights(dag, weights), "Weights").tolist()
        if np.ndim(values) != 1:
            raise ValueError(
                f"weights must be one number per edge: expected shape ({len(values)},), "
                f"got {np.shape(values)}."
            )
        self.weights = {edge[:2]: value for edge, value in zip(dag.edges, values, strict=True)}
        self.variances = dict(zip(dag.nodes, as_noise_variances(dag, variances), strict=True))
        self.intercepts = dict.fromkeys(dag.nodes, 0.0)
        super().__init__(dag, self._build_equations(dag), noise)

    def _build_equations(self, dag: Graph) -> dict[Node, Callable[..., ArrayLike]]:
        return {
            node: _create_linear_equation(
                [*(self.weights[x, node] for x in dag.parents(node)), variance**0.5],
                self.intercepts[node],
            )
            for node, variance in self.variances.items()
        }

    @override
    def do(self, settings: Mapping[Node, float], *, variance: float = 0) -> LinearModel:
        """Intervene on nodes, which removes their incoming edges.

        Parameters
        ----------
        settings : Mapping[Node, float]
            The value of each intervention target.
        variance : float
            If positive, the targets are randomized about their values with this variance.

        Returns
        -------
        LinearModel
            The interventional model, which is linear again.

        Examples
        --------
        >>> LinearModel("A --> B --> C", [2, 3]).do({"B": 1}).means()
        {'A': 0.0, 'B': 1.0, 'C': 3.0}
        """
        targets, variance = self._validate_intervention(settings, variance)
        model = copy.copy(self)
        model.dag, model.intercepts = (
            remove_incident_edges(self.dag, targets),
            self.intercepts | targets,
        )
        model.weights = {edge[:2]: self.weights[edge[:2]] for edge in model.dag.edges}
        model.variances = self.variances | dict.fromkeys(targets, variance)
        model.equations = model._build_equations(model.dag)
        return model

    def means(self) -> dict[Node, float]:
        """Compute the means.

        Returns
        -------
        dict[Node, float]
            The mean of each node.
        """
        means = dict(self.intercepts)
        for y in self.dag.topological_order():
            means[y] += sum(self.weights[x, y] * means[x] for x in self.dag.parents(y))
            as_number(means[y], f"The mean of {y}")
        return means

    def effect(self, cause: Node, effect: Node) -> float:
        """Compute a total causal effect.

        Parameters
        ----------
        cause : Node
            The intervention target.
        effect : Node
            The outcome.

        Returns
        -------
        float
            The change in the mean of `effect` when `cause` is set one unit higher.
        """
        self.dag.index(effect)
        return self.do({cause: 1}).means()[effect] - self.do({cause: 0}).means()[effect]

    @classmethod
    def random(
        cls, dag: GraphLike, *, noise: NoiseLike = "gaussian", rng: Seed = None
    ) -> LinearModel:
        """Draw weights with random signs and magnitudes uniform between 0.3 and 1.

        Parameters
        ----------
        dag : GraphLike
            The DAG.
        noise : NoiseLike
            The noise distribution, as for `StructuralModel`.
        rng : Seed
            A seed or a generator.

        Returns
        -------
        LinearModel
            The random model, with noise variances of 1.
        """
        dag, generator = as_dag(dag, allow_latent=True), np.random.default_rng(rng)
        magnitudes = generator.uniform(0.3, 1, len(dag.edges))
        return cls(dag, magnitudes * generator.choice([-1, 1], len(magnitudes)), noise=noise)

    def covariance(self, n: int | None = None) -> Covariance:
        """Compute the exact covariance of the observed nodes.

        Parameters
        ----------
        n : int | None
            The sample size that tests and scores assume.

        Returns
        -------
        Covariance
            The covariance, which the searches accept in place of data.

        Raises
        ------
        ValueError
            If a node has a noise variance of 0.
        """
        if constant_nodes := [node for node, variance in self.variances.items() if not variance]:
            raise ValueError(
                f"The covariance is singular, with {format_list(constant_nodes)} held constant. "
                "Pass variance= to do() to randomize its targets."
            )
        sigma = covariance(self.dag, list(self.weights.values()), self.variances)
        indices = list(map(self.dag.index, self.observed))
        return Covariance(sigma[np.ix_(indices, indices)], self.observed, n)


def compute_edge_probability(nodes: int, degree: float) -> float:
    """Return the edge probability that gives an expected degree of `degree`, capped at 1."""
    return min(as_number(degree, "degree", 0) / max(nodes - 1, 1), 1)


def random_dag(nodes: int, degree: float = 2, *, rng: Seed = None) -> Graph:
    """Draw an Erdős–Rényi DAG with a random causal order.

    Parameters
    ----------
    nodes : int
        The number of nodes, at most 10,000.
    degree : float
        The expected number of neighbours of a node.
    rng : Seed
        A seed or a generator.

    Returns
    -------
    Graph
        A DAG on the nodes X1, X2, ….
    """
    size, generator = as_integer(nodes, "nodes", 1, 10_000), np.random.default_rng(rng)
    names = [f"X{index + 1}" for index in range(size)]
    order, probability = generator.permutation(size), compute_edge_probability(size, degree)
    edges = [
        (names[parent], names[child])
        for rank, child in enumerate(order)
        for parent in order[:rank][generator.random(rank) < probability]
    ]
    return Graph(edges, names)
