"""Nearest-neighbour interchanges under the nonstationary model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.types import Array
from .nonstationary import (
    RATES_PER_EDGE,
    EdgeMatrices,
    NonstationaryFit,
    restart_roots,
    transpose_where,
)
from .program import ADJOINT, LOG, MESSAGE, STORE, build_instructions
from .quasi_newton import maximize_batch
from .topology import Move

_MIN_GAIN, _CLEAR_LEAD = 0.3, 20.0  # in log-likelihood
_MAX_ROUNDS = 30


class ArrangementBatch:
    """The three arrangements of each of `edges`, each with the rates of five edges refitted.

    The subtree A is on the side of the root. Arrangement 0 is the present AB|CD, and 1 and 2 are
    AC|BD and AD|BC.
    """

    def __init__(self, fit: NonstationaryFit, edges: Sequence[int]) -> None:
        self._fit, self._class_rates, topology = fit, fit.class_rates, fit.topology
        self._messages, children = fit.build_messages(), fit.find_child_nodes()
        self._tree_matrices = fit.orient_matrices(
            EdgeMatrices(fit.rate_roots, self._class_rates).matrices, fit.frequencies
        )
        self.moves: list[list[Move]] = []
        local_edges, inputs, is_outward = [], [], []
        for edge in edges:
            child = children[edge]
            parent = topology.get_far_node(edge, child)
            a, b = sorted(
                topology.get_other_edges(parent, edge),
                key=lambda other: (children[other] != parent, other != fit.root_edge),
            )
            c, d = topology.get_other_edges(child, edge)
            self.moves.append([Move(a, (edge, target), (parent, child)) for target in (c, d)])
            slots = {
                e: self._messages.slots[e, parent if e in (a, b) else child] for e in (a, b, c, d)
            }
            for outer in ((a, b, c, d), (a, c, b, d), (a, d, b, c)):
                local_edges.append([*outer, edge])
                inputs.append([self._messages.inputs[slots[e]] for e in outer])
                is_outward.append([children[a] == parent, *[False] * 4])
        self.local_edges, self._inputs = np.array(local_edges), np.array(inputs)
        self._is_outward = np.array(is_outward)
        self.rate_roots = fit.rate_roots[self.local_edges]
        # In a rival, the old inner edge's substitutions mostly move to the outer edges.
        is_rival = np.arange(len(local_edges)) % 3 > 0
        squares = self.rate_roots[is_rival] ** 2
        squares[:, :4] += squares[:, 4:] / 3
        squares[:, 4] /= 4
        self.rate_roots[is_rival] = restart_roots(np.sqrt(squares), fit.patterns.site_count)

    def _build_program_and_matrices(
        self, roots: Array, indices: Array, with_gradient: bool
    ) -> tuple[Array, Array, EdgeMatrices, Array]:
        """Return the program and its matrices, and the latter's two factors."""
        fit, count = self._fit, len(indices)
        edges = EdgeMatrices(roots, self._class_rates)
        factors = np.ones((5 * count, *fit.frequencies.shape, 1))
        factors[self.local_edges[indices].ravel() == fit.root_edge] = fit.frequencies[..., None]
        local = transpose_where(self._is_outward[indices].ravel(), factors * edges.matrices)
        matrices = np.concatenate([self._tree_matrices, local, local[4::5].swapaxes(2, 3)])

        a, b, c, d, from_ab, from_cd = (self._messages.free_slot + i for i in range(6))
        positions, inputs = np.arange(count)[:, None], np.moveaxis(self._inputs[indices], 2, 0)
        first = len(self._tree_matrices) + 5 * positions
        parts = [
            build_instructions(MESSAGE, np.array([a, b, c, d]), first + np.arange(4), *inputs),
            build_instructions(MESSAGE, from_cd, first + 4, c, d),
            build_instructions(LOG, positions, 0, a, b, from_cd),
        ]
        if with_gradient:
            targets = count + local[0].size * (5 * positions + np.arange(5))
            operands = np.array([[b, a, d, c], [from_cd, from_cd, from_ab, from_ab], [a, b, c, d]])
            parts += [
                build_instructions(MESSAGE, from_ab, first[-1] + 5 + positions, a, b),
                build_instructions(ADJOINT, targets[:, :4], 0, *operands, *inputs),
                build_instructions(ADJOINT, targets[:, 4:], 0, a, b, from_cd, c, d),
            ]
        else:
            parts.append(build_instructions(STORE, positions, 0))
        program = np.vstack([self._messages.program, np.hstack(parts).reshape(-1, 8)])
        return program, matrices, edges, factors

    def _compute_values_and_gradients(self, roots: Array, indices: Array) -> tuple[Array, Array]:
        program, matrices, edges, factors = self._build_program_and_matrices(
            roots, indices, with_gradient=True
        )
        total_count = len(indices) + edges.matrices.size
        totals = self._fit.patterns.run_program(
            program, matrices, self._fit.class_weights, total_count
        )
        adjoints = totals[len(indices) :].reshape(edges.matrices.shape)
        adjoints = factors * transpose_where(self._is_outward[indices].ravel(), adjoints)
        return totals[: len(indices)], edges.backpropagate(adjoints).reshape(roots.shape)

    def optimize(self, precision: float) -> Array:
        """Fit `rate_roots`, and return each edge's leads over its two rivals.

        A rival stops when a step gains less than `precision` times its deficit.
        """
        shape = len(self.local_edges), 5 * RATES_PER_EDGE
        roots, values = maximize_batch(
            self._compute_values_and_gradients,
            self.rate_roots.reshape(shape),
            self._fit.curvatures[self.local_edges].reshape(shape),
            lambda values: 0.03 + precision * np.abs(values - self._fit.log_likelihood),
        )
        self.rate_roots, values = roots.reshape(self.rate_roots.shape), values.reshape(-1, 3)
        return values[:, :1] - values[:, 1:]

    def compute_block_leads(self, block_length: int) -> Array:
        """Return the leads by [edge, rival, block], on runs of `block_length` sites."""
        fit, count = self._fit, len(self.local_edges)
        program, matrices, *_ = self._build_program_and_matrices(
            self.rate_roots, np.arange(count), with_gradient=False
        )
        sums = fit.patterns.sum_by_block(program, matrices, fit.class_weights, count, block_length)
        sums = sums.reshape(count // 3, 3, -1)
        return sums[:, :1] - sums[:, 1:]

    def apply_best_moves(self, leads: Array) -> NonstationaryFit:
        """Apply all improving interchanges that share no node, or the best if they interfere."""
        fit, gains = self._fit, -leads.min(axis=1)
        ranking = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > _MIN_GAIN)]
        for candidates in (ranking, ranking[:1]):
            topology, roots, used_nodes = fit.topology.copy(), fit.rate_roots.copy(), set[int]()
            for row in candidates:
                rival = leads[row].argmin()
                if used_nodes.isdisjoint((move := self.moves[row][rival]).nodes):
                    used_nodes.update(move.nodes)
                    topology.apply_move(move)
                    index = 3 * row + 1 + rival
                    roots[self.local_edges[index]] = self.rate_roots[index]
            result = replace(fit, topology=topology, rate_roots=roots).optimize()
            if result.log_likelihood > fit.log_likelihood + gains.max() / 2 or len(ranking) == 1:
                break
        return result


def climb_nonstationary(fit: NonstationaryFit) -> NonstationaryFit:
    """Apply interchanges until none improves the likelihood."""
    known_leads: dict[frozenset[int], float] = {}
    for _ in range(_MAX_ROUNDS):
        keys = fit.topology.compute_edge_keys()
        if not (edges := [e for e in keys if known_leads.get(keys[e], 0) < _CLEAR_LEAD]):
            break
        batch = ArrangementBatch(fit, edges)
        leads = batch.optimize(precision=0.05)
        known_leads.update(zip(map(keys.__getitem__, edges), leads.min(axis=1), strict=True))
        if leads.min() > -_MIN_GAIN:
            break
        if (improved := batch.apply_best_moves(leads)).log_likelihood <= fit.log_likelihood:
            break
        fit = improved
    return fit
