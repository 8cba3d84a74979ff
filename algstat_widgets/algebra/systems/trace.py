"""The trace test: numerical evidence that no solution is missing.

As the parameters vary along a line p + t·v, the solutions form a curve. Slice it with
t·(y − c) = τ, where y is a generic coordinate. The sum of y over the slice is a linear function of
τ, and the sum over any proper subset is not. At τ = 0 the slice consists of the solutions at p,
and of further points with y = c, which monodromy must find as well.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ...core.progress import ProgressMonitor
from ...core.types import Array, Seed
from ...core.validation import as_integer
from .circuit import Circuit, Node, Operand
from .homotopy import StartSystem, track_paths_with_retries
from .monodromy import DEFAULT_SECONDS, MAX_SOLUTIONS, TIMEOUT_ADVICE, run_monodromy
from .paths import draw_complex_normal
from .system import PolynomialSystem, run_program

_LINEARITY_TOLERANCE = 1e-10  # for the trace's second difference, relative to its terms


def trace_test(
    start: StartSystem,
    invariants: Callable[[Sequence[Node]], Sequence[Operand]] = list,
    *,
    max_solutions: int = MAX_SOLUTIONS,
    seconds: float | None = DEFAULT_SECONDS,
    rng: Seed = None,
) -> StartSystem:
    """Test whether a start system has all solutions, and add those that it lacks.

    The test cannot detect a component of the solution variety that `start` misses, so it confirms
    only if `start` is exhaustive or the system is irreducible.

    Parameters
    ----------
    start : StartSystem
        The start system.
    invariants : callable
        Required if the system has `identify`: `invariants(x)` returns rational functions that
        are equal exactly for equivalent solutions.
    max_solutions : int
        The maximum number of points in the slice, past which the search stops.
    seconds : float or None
        The time limit.
    rng : int or numpy.random.Generator, optional
        The seed or random generator.

    Returns
    -------
    StartSystem
        The completed start system, with the outcome in `confirmed`.

    Raises
    ------
    TooLarge
        If `seconds` is exceeded.
    """
    system, generator = start.system, np.random.default_rng(rng)
    max_solutions = as_integer(max_solutions, "max_solutions", 1)
    n, m = system.unknowns, system.parameters
    circuit = Circuit()
    functions = [circuit.as_node(value) for value in invariants(circuit.add_inputs(n))]
    invariant_program = circuit.compile_program(functions)
    weights = draw_complex_normal(generator, len(functions))
    weights /= np.median(np.abs(run_program(invariant_program, start.points) @ weights))

    def evaluate_sliced_equations(
        unknowns: Sequence[Node], parameters: Sequence[Node]
    ) -> list[Operand]:
        (*x, t), (c, tau) = unknowns, parameters[-2:]
        moved = [parameters[i] + t * parameters[m + i] for i in range(m)]
        y = sum(value * weight for value, weight in zip(invariants(x), weights, strict=True))
        return [*system.equations(x, moved), t * (y - c) - tau]

    def compute_keys(points: Array) -> Array:
        keys = system.identify(points[:, :n])
        return np.column_stack([keys.reshape(len(keys), math.prod(keys.shape[1:])), points[:, n]])

    def is_admissible(points: Array) -> Array:
        return system.is_wanted(points[:, :n])

    sliced_system = PolynomialSystem(
        evaluate_sliced_equations, n + 1, 2 * m + 2, identify=compute_keys, is_wanted=is_admissible
    )
    base_parameters = np.r_[start.parameters, draw_complex_normal(generator, m + 1), 0]
    shift = np.r_[np.zeros(2 * m + 1), draw_complex_normal(generator, 1)]

    def is_linear(points: Array) -> bool:
        for step in shift, 0.3j * shift:  # a second direction, in case a path is lost
            slices = [
                track_paths_with_retries(
                    sliced_system, points, base_parameters, base_parameters + i * step, 1
                )
                for i in (-1, 0, 1)
            ]
            if all(endpoints.regular.all() for endpoints in slices):
                break
        else:
            return False
        below, middle, above = (
            run_program(invariant_program, endpoints.points[:, :n]) @ weights
            for endpoints in slices
        )
        size = np.abs([below, middle, above]).sum()
        return bool(abs((below + above - 2 * middle).sum()) < _LINEARITY_TOLERANCE * size)

    seeds = np.column_stack([start.points, np.zeros(start.degree)])
    with ProgressMonitor("The trace test", seconds=seconds, advice=TIMEOUT_ADVICE):
        points = run_monodromy(
            sliced_system, base_parameters, seeds, generator, is_linear, max_solutions
        )
        solutions = points[np.abs(points[:, n]) < 1e-9, :n]
        if len(solutions) < start.degree:
            return replace(start, confirmed=False)
        is_exhaustive = start.is_exhaustive and len(solutions) == start.degree
        confirmed = (is_exhaustive or system.is_irreducible) and is_linear(points)
    return StartSystem(system, start.parameters, solutions, confirmed, is_exhaustive)
