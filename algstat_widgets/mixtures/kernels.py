"""The inner loop of EM."""

import numpy as np

from ..core.jit import kernel
from ..core.types import Array

COLLAPSED = -1  # in place of an iteration count
_COLLAPSE_THRESHOLD = 1e-10  # a standardized variance or a weight below this has collapsed


@kernel
def run_em_iterations(
    values: Array,
    frequencies: Array,
    parameters: Array,
    free_weights: bool,
    equal_variances: bool,
    trace: Array,
    tolerance: float,
) -> tuple[int, bool]:
    """Update the 3×k `parameters` in place, and record the mean log-likelihood before each update.

    Return the number of entries written to `trace`, or `COLLAPSED`, and whether EM has converged.
    """
    k = parameters.shape[1]
    sums, terms, log_normalizers = np.zeros((3, k)), np.zeros(k), np.zeros(k)
    for iteration in range(len(trace)):
        # Step 1 (E): accumulate the responsibility-weighted moments about the current means.
        log_likelihood = 0.0
        for j in range(k):
            log_normalizers[j] = np.log(parameters[0, j] / np.sqrt(2 * np.pi * parameters[2, j]))
            sums[0, j] = sums[1, j] = sums[2, j] = 0
        for i in range(len(values)):
            max_term, density = -np.inf, 0.0
            for j in range(k):
                deviation = values[i] - parameters[1, j]
                terms[j] = log_normalizers[j] - deviation**2 / (2 * parameters[2, j])
                max_term = max(max_term, terms[j])
            for j in range(k):
                terms[j] = np.exp(terms[j] - max_term)
                density += terms[j]
            log_likelihood += frequencies[i] * (max_term + np.log(density))
            for j in range(k):
                responsibility = frequencies[i] * terms[j] / density
                deviation = values[i] - parameters[1, j]
                sums[0, j] += responsibility
                sums[1, j] += responsibility * deviation
                sums[2, j] += responsibility * deviation * deviation
        # Step 2 (M): update the parameters, and measure their largest change.
        trace[iteration], pooled_variance, max_change, collapsed = log_likelihood, 0.0, 0.0, False
        for j in range(k):
            sums[2, j] -= sums[1, j] ** 2 / sums[0, j]
            pooled_variance += sums[2, j]
        for j in range(k):
            weight = sums[0, j] if free_weights else parameters[0, j]
            shift = sums[1, j] / sums[0, j]
            variance = pooled_variance if equal_variances else sums[2, j] / sums[0, j]
            max_change = max(
                max_change,
                abs(weight - parameters[0, j]),
                abs(shift),
                abs(variance / parameters[2, j] - 1),
            )
            parameters[0, j] = weight
            parameters[1, j] = parameters[1, j] + shift
            parameters[2, j] = variance
            collapsed = collapsed or not (
                variance > _COLLAPSE_THRESHOLD and sums[0, j] > _COLLAPSE_THRESHOLD
            )
        # Step 3: test the stopping criteria.
        if collapsed:
            return COLLAPSED, True
        if max_change < tolerance:
            return iteration + 1, True
    return len(trace), False
