"""Numerical maximization of the likelihood within the bounds of the parameters."""

import numpy as np

from ..core.types import Array
from .counts import log_likelihood
from .model import Model

_START_COUNT = 8
_MIN_PROBABILITY = 1e-12  # below it the logarithm is continued linearly, to stay finite


def maximize_within_bounds(model: Model, counts: Array) -> tuple[Array, Array] | None:
    """Return the best parameters and distribution that L-BFGS-B reaches from the best samples.

    `counts` must be positive. The result is None if no run ends at a distribution.
    """
    from scipy.optimize import minimize

    frequencies = counts / counts.sum()

    def compute_loss(parameters: Array) -> tuple[float, Array]:
        probabilities = model.evaluate(parameters[None]).ravel()
        clipped = np.maximum(probabilities, _MIN_PROBABILITY)
        logarithms = np.log(clipped) + (probabilities - clipped) / _MIN_PROBABILITY
        gradient = model.differentiate(parameters[None])[0].real @ (frequencies / clipped)
        return -frequencies @ logarithms, -gradient

    samples, distributions = model.parameter_samples
    starts = samples[np.argsort(-log_likelihood(distributions, counts))[:_START_COUNT]]
    bounds = [model.bounds] * len(model.parameters) if model.bounds else None
    options = {"ftol": 1e-15, "gtol": 1e-10, "maxiter": 300}
    with np.errstate(all="ignore"):
        runs = [
            minimize(
                compute_loss, start, jac=True, bounds=bounds, options=options, method="L-BFGS-B"
            )
            for start in starts
        ]
    for run in sorted((run for run in runs if np.isfinite(run.fun)), key=lambda run: run.fun):
        distribution = model.evaluate(run.x[None])[0]
        if distribution.min() > -_MIN_PROBABILITY:
            return run.x, np.maximum(distribution, 0)
    return None
