"""L-BFGS on many problems in lockstep, so that one pass over the data serves all of them."""

from collections.abc import Callable

import numpy as np

from ...core.types import Array

_MEMORY = 30
_MAX_EVALUATIONS = 400
_MIN_STEP_SCALE = 1e-6
_MAX_SURROGATE_ROUNDS = 6

type Objective = Callable[[Array, Array], tuple[Array, Array]]


def maximize_batch(
    evaluate: Objective,
    start: Array,
    curvatures: Array,
    get_tolerance: Callable[[Array], Array | float],
) -> tuple[Array, Array]:
    """Return the maximizing point of each problem, and its value.

    Parameters
    ----------
    evaluate
        Maps points, and the indices of their problems, to values and gradients.
    start
        One row for each problem.
    curvatures
        The diagonal of the initial negative Hessian, shaped like `start`.
    get_tolerance
        Maps the current values to tolerances. A problem has converged when both its last gain and
        its predicted gain are smaller.
    """
    from .optimizer_kernels import compute_steps

    active, points = np.arange(len(start)), start.copy()
    values, gradients = evaluate(points, active)
    history = np.zeros((len(start), _MEMORY, 2, start.shape[1]))  # steps and changes of gradient
    counts, scales = np.zeros(len(start), np.int64), np.ones(len(start))
    steps, gains = np.empty_like(points), np.zeros(len(start))
    for _ in range(_MAX_EVALUATIONS):
        compute_steps(active, points, gradients, curvatures, history, counts, steps)
        slopes = np.vecdot(steps, gradients)
        is_open = (np.maximum(slopes, gains) > get_tolerance(values)) & (scales > _MIN_STEP_SCALE)
        if not len(active := active[is_open[active]]):
            break
        step, slope = steps[active] * scales[active, None], (slopes * scales)[active]
        new_values, new_gradients = evaluate(points[active] + step, active)
        gain = new_values - values[active]
        history[active, counts[active] % _MEMORY, 0] = step
        history[active, counts[active] % _MEMORY, 1] = gradients[active] - new_gradients
        if not (is_better := gain >= 1e-4 * slope).all():  # backtrack to the top of a parabola
            shrinkage = slope[~is_better] / (2 * (slope - gain)[~is_better])
            scales[active[~is_better]] *= np.fmax(shrinkage, 0.1)
        moved = active[is_better]
        points[moved] += step[is_better]
        values[moved], gradients[moved] = new_values[is_better], new_gradients[is_better]
        gains[moved], scales[moved] = gain[is_better], 1
        counts[moved] += 1
    return points, values


def approach_by_surrogate(
    evaluate: Objective,
    surrogate: Objective,
    scale: float,
    start: Array,
    curvatures: Array,
    tolerance: float,
) -> Array:
    """Return a point near the maximum of one costly problem, from few calls of `evaluate`.

    `scale` times `surrogate` is a cheap function with about the same Hessian. Each round maximizes
    it plus the linear term that makes its gradient exact at the current point.
    """
    indices, point = np.arange(1), start[None]
    value, gradient = evaluate(point, indices)
    for _ in range(_MAX_SURROGATE_ROUNDS):
        base, slope = surrogate(point, indices)
        correction = gradient - scale * slope
        offset = scale * base + np.vecdot(correction, point)

        def predict_gain(
            points: Array, _: Array, correction: Array = correction, offset: Array = offset
        ) -> tuple[Array, Array]:
            values, slopes = surrogate(points, indices)
            gains = scale * values + np.vecdot(correction, points) - offset
            return gains, scale * slopes + correction

        trial, gain = maximize_batch(
            predict_gain, point, curvatures[None], lambda gains: tolerance / 4 + 1e-4 * gains
        )
        if gain[0] < 10 * tolerance:
            return trial[0]
        trial_value, gradient = evaluate(trial, indices)
        if not trial_value[0] > value[0]:
            break
        point, value = trial, trial_value
    return point[0]
