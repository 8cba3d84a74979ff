"""The likelihood of the general Markov model in continuous time, with gamma rates.

Each edge has its own 12 substitution rates, times its length, and each class of sites its own base
frequencies at a central node. As for GTR, the optimizer's variables are square roots.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...core.types import Array
from .optimization import FittedTopology, Messages, estimate_length_curvatures
from .quasi_newton import maximize_batch
from .reversible import MAX_RATE_VARIANCE, MIN_RATE_VARIANCE, compute_class_rates
from .site_patterns import SitePatterns
from .topology import Topology

RATES_PER_EDGE = 12
_OFF_DIAGONAL = ~np.eye(4, dtype=bool)
_MIN_RATE, _MAX_RATE = 1e-9, 10.0
_TOLERANCE_PER_EDGE = 0.005


def restart_roots(roots: Array, site_count: int) -> Array:
    """Move variables away from 0, where their gradient vanishes."""
    floors = 0.02 * np.mean(roots**2, axis=-1, keepdims=True) + 0.02 / site_count
    return np.sqrt(np.clip(roots**2, floors, _MAX_RATE / 2))


class EdgeMatrices:
    """The transition matrices [edge, class] for `roots`, the square roots of the rates."""

    def __init__(self, roots: Array, class_rates: Array) -> None:
        from .optimizer_kernels import exponentiate

        self._roots, self._class_rates = roots.reshape(-1, RATES_PER_EDGE), class_rates
        self.generators = np.zeros((len(self._roots), 4, 4))
        self.generators[:, _OFF_DIAGONAL] = np.minimum(_MIN_RATE + self._roots**2, _MAX_RATE)
        self.generators[:, ~_OFF_DIAGONAL] = -self.generators.sum(axis=2)
        self.matrices = np.zeros((len(self._roots), len(class_rates), 4, 4))
        exponentiate(self.generators, class_rates, self.matrices)

    def backpropagate(self, adjoints: Array) -> Array:
        """Turn derivatives by `matrices` into those by `roots`."""
        from .optimizer_kernels import backpropagate_exponential

        by_entry = np.zeros_like(self.generators)
        backpropagate_exponential(self.generators, self._class_rates, adjoints, by_entry)
        by_rate = (by_entry - by_entry[:, ~_OFF_DIAGONAL, None])[:, _OFF_DIAGONAL]
        return 2 * self._roots * (self._roots**2 < _MAX_RATE) * by_rate


def transpose_where(mask: Array, matrices: Array) -> Array:
    """Transpose the matrices [edge, class] of the edges in `mask`."""
    return np.where(mask[:, None, None, None], matrices.swapaxes(2, 3), matrices)


def _find_central_node(topology: Topology) -> int:
    """Return the inner node whose largest subtree has the fewest leaves."""

    def count_largest_subtree(node: int) -> int:
        edges = topology.incident[node]
        return max(len(topology.traverse_from(e, topology.get_far_node(e, node))) for e in edges)

    return min(range(topology.leaf_count, len(topology.incident)), key=count_largest_subtree)


@dataclass(frozen=True, eq=False)
class NonstationaryFit:
    """A topology rooted at the node `root`, with the model's parameters.

    Attributes
    ----------
    root_edge
        An edge at `root` whose matrices are multiplied by `frequencies`.
    rate_roots, curvatures
        By [edge, rate]: the square roots of the rates, and the optimizer's initial curvatures.
    frequencies
        By [class, base].
    rate_variance
        Of the gamma rates; None for equal rates.
    """

    patterns: SitePatterns
    topology: Topology
    root: int
    root_edge: int
    rate_roots: Array
    curvatures: Array
    frequencies: Array
    rate_variance: float | None
    log_likelihood: float

    @classmethod
    def from_stationary(cls, fit: FittedTopology) -> Self:
        """Return the same distribution in this model's parameters."""
        topology, model, root = fit.topology, fit.model, _find_central_node(fit.topology)
        lengths = np.maximum(topology.lengths, np.median(topology.lengths) / 10)
        curvatures = estimate_length_curvatures(fit.patterns, fit.messages, model, lengths)
        return cls(
            fit.patterns,
            topology,
            root,
            topology.incident[root][0],
            rate_roots=np.sqrt(np.outer(topology.lengths, model.rate_matrix[_OFF_DIAGONAL])),
            curvatures=np.outer(curvatures, np.repeat(model.frequencies, 3)) + 1,
            frequencies=np.tile(model.frequencies, (len(model.class_rates), 1)),
            rate_variance=model.rate_variance,
            log_likelihood=fit.log_likelihood,
        )

    @property
    def class_rates(self) -> Array:
        """The relative rate of each site class."""
        return compute_class_rates(self.rate_variance)[0]

    @property
    def class_weights(self) -> Array:
        """The kernel's root distribution, given that `root_edge` carries the frequencies."""
        return np.full(self.frequencies.shape, 1 / len(self.frequencies))

    def find_child_nodes(self) -> dict[int, int]:
        """Map each edge to its end that is farther from the root; parents come first."""
        topology = self.topology
        return {
            edge: node
            for top in topology.incident[self.root]
            for edge, node in topology.traverse_from(top, topology.get_far_node(top, self.root))
        }

    def build_messages(self) -> Messages:
        """Matrix e goes towards the root along edge e, and matrix e + edge count away from it."""
        messages, children = Messages(self.topology), self.find_child_nodes()
        is_outward = [children[edge] == node for edge, node in messages.slots]
        messages.program[is_outward, 2] += len(children)
        return messages

    def orient_matrices(self, matrices: Array, frequencies: Array) -> Array:
        """Return the matrices for `build_messages`."""
        inward = matrices.copy()
        inward[self.root_edge] *= frequencies[..., None]
        return np.concatenate([inward, inward.swapaxes(2, 3)])

    def optimize(self) -> Self:
        """Fit all parameters for this topology."""
        messages, (edge_count, _) = self.build_messages(), self.rate_roots.shape
        class_count, site_count = len(self.frequencies), self.patterns.site_count
        program, children = messages.build_gradient_program(class_count), self.find_child_nodes()
        outward_slots = [messages.slots.get((edge, children[edge])) for edge in range(edge_count)]
        is_outward = messages.edge_operands[:, 2] == np.array(outward_slots)
        rate_count, class_weights = self.rate_roots.size, self.class_weights

        def unpack_parameters(point: Array) -> tuple[Array, Array, float | None]:
            squares = point[rate_count:-1].reshape(class_count, 4) ** 2 + 1e-9
            variance = min(MIN_RATE_VARIANCE + point[-1] ** 2, MAX_RATE_VARIANCE)
            return squares, squares.sum(axis=1, keepdims=True), self.rate_variance and variance

        def evaluate_objective(points: Array, _: Array) -> tuple[Array, Array]:
            squares, sums, variance = unpack_parameters(point := points[0])
            frequencies, (class_rates, rate_slopes) = squares / sums, compute_class_rates(variance)
            edges = EdgeMatrices(point[:rate_count], class_rates)
            matrices = self.orient_matrices(edges.matrices, frequencies)
            totals = self.patterns.run_program(
                program, matrices, class_weights, 1 + edges.matrices.size
            )
            adjoints = transpose_where(is_outward, totals[1:].reshape(edges.matrices.shape))
            by_frequency = np.vecdot(adjoints[self.root_edge], edges.matrices[self.root_edge])
            by_square = (by_frequency - np.vecdot(by_frequency, frequencies)[:, None]) / sums
            adjoints[self.root_edge] *= frequencies[..., None]
            by_class = np.einsum(
                "ecij,ecij->c", adjoints, edges.generators[:, None] @ edges.matrices
            )
            by_variance = by_class @ rate_slopes * (variance != MAX_RATE_VARIANCE)
            by_root = 2 * point[rate_count:] * np.append(by_square, by_variance)
            return totals[:1], np.append(edges.backpropagate(adjoints), by_root)[None]

        variance = np.clip(self.rate_variance or 0, 0.01, 0.9 * MAX_RATE_VARIANCE)
        start = np.append(
            restart_roots(self.rate_roots, site_count),
            np.sqrt(np.append(self.frequencies, variance)),
        )
        curvatures = np.append(
            self.curvatures, np.full(4 * class_count + 1, 2 * site_count / class_count)
        )
        (point,), (value,) = maximize_batch(
            evaluate_objective,
            start[None],
            curvatures[None],
            lambda _: _TOLERANCE_PER_EDGE * edge_count,
        )
        squares, sums, rate_variance = unpack_parameters(point)
        return replace(
            self,
            rate_roots=point[:rate_count].reshape(self.rate_roots.shape),
            frequencies=squares / sums,
            rate_variance=rate_variance,
            log_likelihood=float(value),
        )

    def compute_lengths(self) -> Array:
        """Return each edge's expected number of substitutions per site, by Simpson's rule."""
        class_rates = self.class_rates
        halves = EdgeMatrices(self.rate_roots, class_rates / 2)
        lengths, frequencies = np.empty(len(self.rate_roots)), {self.root: self.frequencies}
        for edge, child in self.find_child_nodes().items():
            top = frequencies[self.topology.get_far_node(edge, child)]
            middle = np.vecmat(top, halves.matrices[edge])
            frequencies[child] = np.vecmat(middle, halves.matrices[edge])
            mean = class_rates @ (top + 4 * middle + frequencies[child]) / (6 * len(class_rates))
            lengths[edge] = mean @ -halves.generators[edge].diagonal()
        return lengths
