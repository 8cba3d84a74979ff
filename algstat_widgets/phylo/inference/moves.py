"""The likelihood of many rearrangements of a tree, evaluated together in passes over the data."""

from collections.abc import Sequence

import numpy as np

from ...core.types import Array
from .optimization import MAX_LENGTH, MIN_LENGTH, FittedTopology
from .program import LOG, MESSAGE, MOMENTS, SLOPE, STORE, build_instructions
from .topology import Move

_TRIANGLE = np.tril_indices(5)
_TOTALS_PER_MOVE = 1 + 5 + len(_TRIANGLE[0])  # log-likelihood, gradient, information
_MAX_NEWTON_STEPS = 12
_IDENTITY = np.eye(5)


class MoveBatch:
    """Each move is a quartet AB|CD of partial likelihoods, with five lengths of its own.

    Attributes
    ----------
    lengths
        For each move, the lengths of `Topology.get_local_edges`.
    """

    def __init__(self, fit: FittedTopology, moves: Sequence[Move]) -> None:
        self._fit, topology, messages = fit, fit.topology, fit.messages
        self._shared_lengths = topology.lengths.tolist()
        tree_lengths = topology.lengths.tolist()
        # Moves that share the start of their paths share the messages along it.
        path_slots: dict[tuple[int, ...], int] = {}
        path_rows, inputs, lengths = [], [], []
        for move in moves:
            pruned, path, nodes = move.pruned, move.path, move.nodes
            merged = topology.get_third_edge(nodes[0], pruned, path[0])
            sources = messages.inputs[messages.slots[merged, nodes[0]]]
            length = tree_lengths[merged] + tree_lengths[path[0]]
            for depth in range(1, len(path) - 1):
                if (key := (pruned, *path[:depth])) not in path_slots:
                    slot = path_slots[key] = messages.free_slot + 6 + len(path_slots)
                    path_rows.append((MESSAGE, slot, len(self._shared_lengths), *sources, 0, 0, 0))
                    self._shared_lengths.append(length)
                side = topology.get_third_edge(nodes[depth], path[depth - 1], path[depth])
                sources = path_slots[key], messages.slots[side, nodes[depth]]
                length = tree_lengths[path[depth]]
            side = topology.get_third_edge(nodes[-1], path[-2], path[-1])
            ends = (side, nodes[-1]), (pruned, nodes[0]), (path[-1], nodes[-1])
            inputs.append([sources, *(messages.inputs[messages.slots[end]] for end in ends)])
            outer = [tree_lengths[edge] for edge, _ in ends]
            if len(path) == 2:  # an NNI: the old inner edge is shared among all five
                third_length = tree_lengths[path[0]] / 3
                lengths.append(
                    [
                        length - 2 * third_length,
                        *(x + third_length for x in outer),
                        third_length / 2,
                    ]
                )
            else:
                lengths.append([length, outer[0], outer[1], 0.75 * outer[2], 0.25 * outer[2]])
        self._prefix = np.vstack([messages.program, np.array(path_rows, np.int32).reshape(-1, 8)])
        self._inputs = np.array(inputs)
        self.lengths = np.clip(lengths, 0.3 / fit.patterns.site_count, MAX_LENGTH)

    def _build_program(self, indices: Array, last_opcode: int) -> Array:
        """Build the program for the moves at `indices`. It ends with LOG, STORE or MOMENTS."""
        a, b, c, d, from_ab, from_cd = (self._fit.messages.free_slot + i for i in range(6))
        rate_matrix = len(self._shared_lengths) + 5 * len(indices)
        rows = [(MESSAGE, slot, 0, 0, 0, 0) for slot in (a, b, c, d)]
        rows += [(MESSAGE, from_cd, 0, c, d, 0), (LOG, 0, 0, a, b, from_cd)]
        if last_opcode == STORE:
            rows.append((STORE, 0, 0, 0, 0, 0))
        elif last_opcode == MOMENTS:
            rows += [
                (MESSAGE, from_ab, 0, a, b, 0),
                (SLOPE, 0, rate_matrix, b, from_cd, a),
                (SLOPE, 1, rate_matrix, a, from_cd, b),
                (SLOPE, 2, rate_matrix, d, from_ab, c),
                (SLOPE, 3, rate_matrix, c, from_ab, d),
                (SLOPE, 4, rate_matrix, a, b, from_cd),
                (MOMENTS, 0, 0, 5, 0, 0),
            ]
        program = np.zeros((len(indices), len(rows), 8), np.int32)
        program[:, :, :6] = rows
        positions = np.arange(len(indices))
        program[:, :5, 2] = len(self._shared_lengths) + 5 * positions[:, None] + np.arange(5)
        program[:, :4, 3:5] = self._inputs[indices]
        if last_opcode == MOMENTS:
            program[:, 6, 2] = program[:, 4, 2]
            program[:, 5, 1] = _TOTALS_PER_MOVE * positions
            program[:, -1, 1] = _TOTALS_PER_MOVE * positions + 1
        else:
            program[:, 5:, 1] = positions[:, None]
        return np.vstack([self._prefix, program.reshape(-1, 8)])

    def _run_program(
        self, lengths: Array, indices: Array, last_opcode: int, total_count: int
    ) -> Array:
        model = self._fit.model
        matrices = model.compute_matrices(np.append(self._shared_lengths, lengths))
        program = self._build_program(indices, last_opcode)
        totals = self._fit.patterns.run_program(
            program, matrices, model.root, total_count * len(indices)
        )
        return totals.reshape(len(indices), total_count)

    def compute_gains(self) -> Array:
        """Return each move's change in log-likelihood at its current `lengths`."""
        totals = self._run_program(self.lengths, np.arange(len(self.lengths)), LOG, 1)
        return totals[:, 0] - self._fit.log_likelihood

    def optimize(self, precision: float) -> Array:
        """Optimize `lengths` by Newton steps, and return the changes in log-likelihood.

        A move stops when its predicted improvement is below `precision` times its own change.
        """
        gains = np.full(len(self.lengths), -np.inf)
        active, trial = np.arange(len(gains)), self.lengths.copy()
        for _ in range(_MAX_NEWTON_STEPS):
            totals = self._run_program(trial, active, MOMENTS, _TOTALS_PER_MOVE)
            trial_gains = totals[:, 0] - self._fit.log_likelihood
            is_better = trial_gains > gains[active]
            is_flat = np.abs(trial_gains - gains[active]) < 1e-3
            gains[active[is_better]] = trial_gains[is_better]
            self.lengths[active[is_better]] = trial[is_better]
            stepped, predicted = _take_newton_step(trial, totals[:, 1:6], totals[:, 6:])
            trial = np.where(is_better[:, None], stepped, (trial + self.lengths[active]) / 2)
            is_converged = predicted < 0.01 + precision * np.abs(trial_gains)
            continues = ~(is_better & is_converged | is_flat)
            active, trial = active[continues], trial[continues]
            if not len(active):
                break
        return gains

    def compute_block_gains(self, block_length: int) -> Array:
        """Return the changes in log-likelihood [move, block] on runs of `block_length` sites."""
        fit, count = self._fit, len(self.lengths)
        program = np.vstack(
            [
                self._build_program(np.arange(count), STORE),
                build_instructions(LOG, count, 0, *fit.messages.edge_operands[0, :3]),
                build_instructions(STORE, count, 0),
            ]
        )
        matrices = fit.model.compute_matrices(np.append(self._shared_lengths, self.lengths))
        sums = fit.patterns.sum_by_block(program, matrices, fit.model.root, count + 1, block_length)
        return sums[:-1] - sums[-1]


def _take_newton_step(lengths: Array, gradient: Array, triangle: Array) -> tuple[Array, Array]:
    """Return the next lengths and the predicted improvement.

    The Hessian is the sum of the outer products of the sites' slopes. The term −gradient/length on
    its diagonal, as in an interior-point method, lets a length approach 0 without passing it.
    """
    hessian = np.empty((len(lengths), 5, 5))
    hessian[:, *_TRIANGLE] = hessian[:, *_TRIANGLE[::-1]] = triangle
    damping = np.maximum(-gradient, 0) / lengths + 1e-9 * hessian.diagonal(0, 1, 2) + 1e-3
    step = np.linalg.solve(hessian + damping[..., None] * _IDENTITY, gradient[..., None])[..., 0]
    stepped = np.clip(lengths + step, np.maximum(lengths / 50, MIN_LENGTH), 4 * lengths + 0.05)
    return np.minimum(stepped, MAX_LENGTH), (step * gradient).sum(axis=1)
