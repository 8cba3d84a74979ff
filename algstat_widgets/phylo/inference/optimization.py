"""Maximize the likelihood of one topology over its branch lengths and model parameters."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ...core.types import Array
from .program import ADJOINT, LOG, MESSAGE, MOMENTS, ONES, SLOPE, build_instructions
from .quasi_newton import approach_by_surrogate, maximize_batch
from .reversible import MAX_RATE_VARIANCE, MIN_RATE_VARIANCE, PAIRS, ReversibleModel
from .site_patterns import SitePatterns
from .topology import Topology

MIN_LENGTH, MAX_LENGTH = 1e-8, 10.0
_MIN_EXCHANGE_RATE, _MAX_EXCHANGE_RATE = 1e-4, 1e3
_MIN_PATTERNS_FOR_SURROGATE, _SITES_PER_SURROGATE_SITE = 200_000, 30


class Messages:
    """The instructions that send a partial likelihood along each edge to each inner node.

    Attributes
    ----------
    program
        MESSAGE instructions, which use the edge index as the matrix index.
    slots
        The slot of the message for (edge, receiving node).
    inputs
        For each of these slots, the two slots whose product was sent.
    edge_operands
        For each edge, the operands `a` to `e` of ADJOINT.
    free_slot
        The first slot that the program leaves unused.
    """

    def __init__(self, topology: Topology) -> None:
        self.slots: dict[tuple[int, int], int] = {}
        self.inputs: dict[int, tuple[int, ...]] = {}
        first_edge = topology.incident[0][0]
        outward = topology.traverse_from(first_edge, topology.get_far_node(first_edge, 0))
        inward = [(edge, topology.get_far_node(edge, node)) for edge, node in reversed(outward)]
        rows: list[tuple[int, ...]] = []
        operands = {}
        for edge, node in inward + outward:
            if node >= topology.leaf_count:
                sender = topology.get_far_node(edge, node)
                sources = [self.slots[e, sender] for e in topology.incident[sender] if e != edge]
                slot = self.slots[edge, node] = topology.leaf_count + 1 + len(rows)
                self.inputs[slot] = tuple(sources) or (1 + sender, ONES)
                rows.append((MESSAGE, slot, edge, *self.inputs[slot], 0, 0, 0))
        for (edge, node), slot in self.slots.items():
            others = [self.slots[e, node] for e in topology.incident[node] if e != edge]
            operands[edge] = (*others, slot, *self.inputs[slot])
        self.program = np.array(rows, np.int32)
        self.edge_operands = np.array([operands[edge] for edge in range(len(operands))])
        self.free_slot = topology.leaf_count + 1 + len(rows)

    def build_gradient_program(self, class_count: int) -> Array:
        """Its totals are the log-likelihood, then the derivatives by each edge's matrices."""
        targets = 1 + 16 * class_count * np.arange(len(self.edge_operands))
        likelihood = build_instructions(LOG, 0, 0, *self.edge_operands[0, :3])
        adjoints = build_instructions(ADJOINT, targets, 0, *self.edge_operands.T)
        return np.vstack([self.program, likelihood, adjoints])


@dataclass(frozen=True, eq=False)
class FittedTopology:
    """A topology with optimized lengths, and the model and patterns that they were fitted to."""

    patterns: SitePatterns
    topology: Topology
    messages: Messages
    model: ReversibleModel
    log_likelihood: float


def estimate_length_curvatures(
    patterns: SitePatterns, messages: Messages, model: ReversibleModel, lengths: Array
) -> Array:
    """Estimate the negative second derivatives by √length from the squared slopes of the sites."""
    edge_count = len(lengths)
    slopes = build_instructions(SLOPE, 0, edge_count, *messages.edge_operands.T[:3])
    moments = build_instructions(MOMENTS, 2 * np.arange(edge_count), 0, 1)
    program = np.vstack([messages.program, np.hstack([slopes, moments]).reshape(-1, 8)])
    totals = patterns.run_program(
        program, model.compute_matrices(lengths), model.root, 2 * edge_count
    )
    gradient, information = totals.reshape(-1, 2).T
    return 4 * lengths * information + 2 * np.abs(gradient) + 1


def _guess_model_curvatures(model: ReversibleModel, site_count: int, tree_length: float) -> Array:
    """Guess the same for the model: a rate's information is the number of its substitutions."""
    shares = np.bincount(model.rate_indices, np.outer(*[model.frequencies] * 2)[PAIRS])
    total_rate = shares @ model.parameters[: len(shares)]
    visible_changes = site_count * tree_length / (1 + tree_length / 20) / 2
    curvatures = 4 * visible_changes * shares / total_rate
    if model.has_gamma:
        information = site_count * (tree_length / (1 + tree_length)) ** 2
        curvatures = np.append(curvatures, 2 * information / (1 + model.parameters[-1]))
    return curvatures + 1


def fit_topology(
    patterns: SitePatterns,
    topology: Topology,
    model: ReversibleModel,
    tolerance: float,
    free_edges: Array | None = None,
) -> FittedTopology:
    """Optimize the lengths and `model` jointly, to within about `tolerance` of log-likelihood.

    The variables are square roots. That makes the curvature of a count nearly constant, and turns
    a maximum at length 0 into an ordinary one. Edges outside the mask `free_edges` get length 0.
    """
    messages, edge_count = Messages(topology), len(topology.lengths)
    program = messages.build_gradient_program(len(model.root))
    lower = np.full(edge_count + len(model.parameters), _MIN_EXCHANGE_RATE)
    upper = np.full(len(lower), _MAX_EXCHANGE_RATE)
    lower[:edge_count], upper[:edge_count] = MIN_LENGTH, MAX_LENGTH
    if model.has_gamma:
        lower[-1], upper[-1] = MIN_RATE_VARIANCE, MAX_RATE_VARIANCE

    def evaluate_objective(
        roots: Array, _: Array, data: SitePatterns = patterns
    ) -> tuple[Array, Array]:
        values = np.minimum(lower + roots[0] ** 2, upper)
        lengths, trial = values[:edge_count], model.with_parameters(values[edge_count:])
        matrices = trial.compute_matrices(lengths)
        totals = data.run_program(program, matrices, trial.root, 1 + matrices[:-1].size)
        return totals[:1], 2 * roots * (values < upper) * trial.backpropagate(lengths, totals[1:])

    # The gradient vanishes at a root of 0, so no free variable starts there.
    lengths = np.clip(topology.lengths, 0.05 / patterns.site_count, MAX_LENGTH / 2)
    if free_edges is not None:
        lengths *= free_edges
    parameters = np.clip(model.parameters, 5 * lower[edge_count:], 0.9 * upper[edge_count:])
    curvatures = np.append(
        estimate_length_curvatures(patterns, messages, model, lengths + MIN_LENGTH),
        _guess_model_curvatures(model, patterns.site_count, lengths.sum()),
    )
    start = np.sqrt(np.append(lengths, parameters))
    if len(patterns.weights) > _MIN_PATTERNS_FOR_SURROGATE:
        subsample = patterns.subsample(patterns.site_count // _SITES_PER_SURROGATE_SITE)
        surrogate, scale = partial(evaluate_objective, data=subsample), _SITES_PER_SURROGATE_SITE
        start = approach_by_surrogate(
            evaluate_objective, surrogate, scale, start, curvatures, tolerance
        )
    (roots,), (log_likelihood,) = maximize_batch(
        evaluate_objective, start[None], curvatures[None], lambda _: tolerance
    )
    values, topology = np.minimum(lower + roots**2, upper), topology.copy()
    topology.lengths = values[:edge_count]
    fitted_model = model.with_parameters(values[edge_count:])
    return FittedTopology(patterns, topology, messages, fitted_model, float(log_likelihood))
