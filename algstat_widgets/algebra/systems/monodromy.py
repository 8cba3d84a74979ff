"""Monodromy: tracking a solution around a loop of parameters can yield another solution."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from ...core.errors import TooLarge
from ...core.progress import ProgressMonitor
from ...core.types import Array, Seed
from ...core.validation import as_integer
from .homotopy import StartSystem
from .paths import (
    SMALL_STEP_OPTIONS,
    PathEndpoints,
    draw_complex_normal,
    select_distinct_solutions,
    track_paths,
)
from .system import PolynomialSystem
from .total_degree import solve_total_degree

MAX_SOLUTIONS = 5000
DEFAULT_SECONDS = 300
TIMEOUT_ADVICE = "Raise seconds=, or use fewer unknowns or lower degrees."
_MAX_STALLED_ROUNDS = 8  # consecutive rounds of loops without a new solution
_PATHS_PER_ROUND = 48  # with fewer solutions, a round has several loops


def _find_start_pair(
    system: PolynomialSystem, generator: np.random.Generator, frozen_iterations: int
) -> tuple[Array, Array]:
    """Fit parameters to a random point, which also varies after `frozen_iterations` steps."""
    x, p = (
        draw_complex_normal(generator, system.unknowns),
        draw_complex_normal(generator, system.parameters),
    )
    for iteration in range(60):
        residuals, jacobian = system.linearize(x, p)
        if not np.isfinite(jacobian).all() or not np.isfinite(residuals).all():
            break
        if np.all(np.abs(residuals) <= 1e-12 * np.abs(jacobian).max(axis=1)):
            break
        jacobian[:, : len(x)] *= iteration >= frozen_iterations
        step = np.linalg.lstsq(jacobian, residuals, rcond=None)[0]
        x, p = x - step[: len(x)], p - step[len(x) :]
    return x, p


def _find_seed_solutions(
    system: PolynomialSystem, base_parameters: Array, generator: np.random.Generator
) -> Array:
    for _ in range(5):
        pairs = [
            _find_start_pair(system, generator, frozen_iterations)
            for frozen_iterations in (3, 3, 0, 0)
        ]
        points, starts = map(np.array, zip(*pairs, strict=True))
        solutions = select_distinct_solutions(
            system, track_paths(system, points, starts, base_parameters, options=SMALL_STEP_OPTIONS)
        ).points
        is_isolated = np.linalg.cond(system.compute_jacobians(solutions, base_parameters)) < 1e13
        solutions = solutions[is_isolated & system.is_wanted(solutions)]
        if len(solutions):
            return solutions
    raise ValueError(
        "Found no isolated solution for general parameters: the equations seem to be "
        "dependent or contradictory."
    )


def _track_random_loops(
    system: PolynomialSystem, base_parameters: Array, points: Array, generator: np.random.Generator
) -> PathEndpoints:
    loop_count = -(-_PATHS_PER_ROUND // len(points))
    # Loops of very different sizes reach the solutions of large norm.
    scales = np.exp(generator.normal(0.3, 0.7, (2, loop_count, 1)))
    vertices = np.repeat(
        scales * draw_complex_normal(generator, 2, loop_count, len(base_parameters)),
        len(points),
        axis=1,
    )
    points, active_paths = np.tile(points, (loop_count, 1)), np.arange(loop_count * len(points))
    base_rows = np.broadcast_to(base_parameters, vertices[0].shape)
    for start, target in pairwise([base_rows, *vertices, base_rows]):
        endpoints = track_paths(system, points, start[active_paths], target[active_paths])
        points, active_paths = endpoints.points[endpoints.regular], active_paths[endpoints.regular]
    return endpoints.select_rows(endpoints.regular).select_rows(system.is_wanted(points))


def run_monodromy(
    system: PolynomialSystem,
    base_parameters: Array,
    points: Array,
    generator: np.random.Generator,
    is_done: Callable[[Array], bool],
    max_solutions: int,
) -> Array:
    """Add solutions until `is_done` holds, `max_solutions` is exceeded, or the search stalls."""
    known, stalled_rounds = (
        select_distinct_solutions(
            system, track_paths(system, points, base_parameters, base_parameters)
        ),
        0,
    )
    with ProgressMonitor("Monodromy", unit="solutions") as monitor:
        while stalled_rounds < _MAX_STALLED_ROUNDS and 0 < len(known.points) <= max_solutions:
            if stalled_rounds == 0 and is_done(known.points):
                break
            previous_count = len(known.points)
            endpoints = _track_random_loops(system, base_parameters, known.points, generator)
            known = select_distinct_solutions(system, known.concatenate(endpoints))
            stalled_rounds = 0 if len(known.points) > previous_count else stalled_rounds + 1
            monitor.update(len(known.points) - previous_count)
    return known.points


def find_start_system(
    system: PolynomialSystem,
    *,
    degree: int | None = None,
    max_solutions: int = MAX_SOLUTIONS,
    seconds: float | None = DEFAULT_SECONDS,
    rng: Seed = None,
) -> StartSystem:
    """Solve a system for random complex parameters.

    Monodromy stays on one component of the variety of pairs (solution, parameters). So a
    total-degree homotopy supplies the first solutions, unless the system is declared irreducible.

    Parameters
    ----------
    system : PolynomialSystem
        The system.
    degree : int, optional
        The number of solutions, if it is known. Otherwise the search ends when monodromy
        loops find no new solutions.
    max_solutions : int
        The maximum number of solutions, and of paths in the total-degree homotopy.
    seconds : float or None
        The time limit.
    rng : int or numpy.random.Generator, optional
        The seed or random generator.

    Returns
    -------
    StartSystem
        The parameters and their solutions.

    Raises
    ------
    TooLarge
        If `seconds` or `max_solutions` is exceeded.
    ValueError
        If no isolated solution is found, or the number found differs from `degree`.

    References
    ----------
    Duff, Hill, Jensen, Lee, Leykin and Sommars (2019), IMA J. Numer. Anal. 39:1421.

    Examples
    --------
    >>> cubic = PolynomialSystem(lambda x, p: [x[0] ** 3 + p[0] * x[0] + p[1]], 1, 2)
    >>> np.sort(find_start_system(cubic, rng=0).solve([-7, 6]).real.ravel()).round(9)
    array([-3.,  1.,  2.])
    """
    max_solutions, generator = (
        as_integer(max_solutions, "max_solutions", 1),
        np.random.default_rng(rng),
    )
    expected_count = np.inf if degree is None else as_integer(degree, "degree", 1, max_solutions)
    base_parameters = draw_complex_normal(generator, system.parameters)
    points, is_exhaustive = np.empty((0, system.unknowns), complex), False
    with ProgressMonitor("The start system", seconds=seconds, advice=TIMEOUT_ADVICE):
        if not system.is_declared_irreducible:
            points, is_exhaustive = solve_total_degree(
                system, base_parameters, max_solutions, generator
            )
        if not len(points):
            points, is_exhaustive = _find_seed_solutions(system, base_parameters, generator), False
        seed_count = len(points)
        points = run_monodromy(
            system,
            base_parameters,
            points,
            generator,
            lambda solutions: len(solutions) >= expected_count,
            max_solutions,
        )
    if len(points) > max_solutions:
        raise TooLarge(f"The system has more solutions than the limit of {max_solutions:,}.")
    if degree is not None and len(points) != degree:
        raise ValueError(f"The degree was given as {degree}, but monodromy found {len(points)}.")
    # A solution that only monodromy found shows that the homotopy missed some.
    is_exhaustive = degree is not None or (is_exhaustive and len(points) == seed_count)
    return StartSystem(system, base_parameters, points, is_exhaustive=is_exhaustive)
