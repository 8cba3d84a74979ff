"""Small loops of the optimizers, on which NumPy's overhead would dominate."""

import math

import numpy as np

from ...core.jit import borrowing_kernel, kernel
from ...core.types import Array

_MAX_TERMS = 256


@kernel(fastmath={"reassoc", "contract"})
def compute_steps(
    active: Array,
    points: Array,
    gradients: Array,
    curvatures: Array,
    history: Array,
    counts: Array,
    steps: Array,
) -> None:
    """Write the L-BFGS step of each active problem, by the two-loop recursion.

    `history[problem]` is a ring buffer; the entry at `counts[problem]` is not yet valid.
    """
    memory, size = history.shape[1], history.shape[3]
    alphas, inverses = np.empty(memory), np.empty(memory)
    for p in active:
        first = max(counts[p] - memory + 1, 0)
        for i in range(size):
            steps[p, i] = gradients[p, i]
        for index in range(counts[p] - 1, first - 1, -1):
            k, product, projection = index % memory, 0.0, 0.0
            for i in range(size):
                product += history[p, k, 0, i] * history[p, k, 1, i]
                projection += history[p, k, 0, i] * steps[p, i]
            inverses[k] = 1 / product if product > 1e-12 else 0.0
            alphas[k] = projection * inverses[k]
            for i in range(size):
                steps[p, i] -= alphas[k] * history[p, k, 1, i]
        for i in range(size):
            steps[p, i] /= curvatures[p, i]
        for index in range(first, counts[p]):
            k, projection = index % memory, 0.0
            for i in range(size):
                projection += history[p, k, 1, i] * steps[p, i]
            for i in range(size):
                steps[p, i] += (alphas[k] - projection * inverses[k]) * history[p, k, 0, i]
        excess = 1.0  # over a trust region that grows with each variable
        for i in range(size):
            excess = max(excess, abs(steps[p, i]) / (0.1 + 0.7 * abs(points[p, i])))
        for i in range(size):
            steps[p, i] /= excess


@borrowing_kernel
def _expand_series(generator: Array, class_rates: Array, powers: Array, weights: Array) -> int:
    """Write exp(rA) = Σ weights[k, r] · powers[k] by uniformization; return the number of terms.

    With μ above all exit rates, the powers are those of I + A/μ, and the weights are Poisson(rμ).
    """
    speed = 1e-3
    for i in range(4):
        speed = max(speed, -generator[i, i])
    largest = speed * class_rates[-1]
    term_count = min(int(largest + 7 * math.sqrt(largest)) + 7, len(powers))
    for i in range(4):
        for j in range(4):
            powers[0, i, j] = i == j
            powers[1, i, j] = (i == j) + generator[i, j] / speed
    for k in range(2, term_count):
        for i in range(4):
            for j in range(4):
                total = 0.0
                for m in range(4):
                    total += powers[k - 1, i, m] * powers[1, m, j]
                powers[k, i, j] = total
    for c in range(len(class_rates)):
        weights[0, c] = math.exp(-speed * class_rates[c])
        for k in range(1, term_count):
            weights[k, c] = weights[k - 1, c] * (speed * class_rates[c] / k)
    return term_count


@kernel
def exponentiate(generators: Array, class_rates: Array, matrices: Array) -> None:
    """Add exp(class_rates[c] · generators[g]) to `matrices[g, c]`. The rates are increasing."""
    powers, weights = np.empty((_MAX_TERMS, 4, 4)), np.empty((_MAX_TERMS, len(class_rates)))
    for g in range(len(generators)):
        for k in range(_expand_series(generators[g], class_rates, powers, weights)):
            for c in range(len(class_rates)):
                for i in range(4):
                    for j in range(4):
                        matrices[g, c, i, j] += weights[k, c] * powers[k, i, j]


@kernel
def backpropagate_exponential(
    generators: Array, class_rates: Array, adjoints: Array, gradients: Array
) -> None:
    """Add to `gradients[g]` the derivatives by a generator, given those by its exponentials."""
    powers, weights = np.empty((_MAX_TERMS, 4, 4)), np.empty((_MAX_TERMS, len(class_rates)))
    by_power = np.empty((_MAX_TERMS + 1, 4, 4))  # divided by μ
    for g in range(len(generators)):
        term_count = _expand_series(generators[g], class_rates, powers, weights)
        for k in range(term_count - 1, 0, -1):
            for i in range(4):
                for j in range(4):
                    total = 0.0
                    for c in range(len(class_rates)):
                        total += weights[k - 1, c] * class_rates[c] * adjoints[g, c, i, j]
                    total /= k
                    if k < term_count - 1:
                        for m in range(4):
                            total += by_power[k + 1, i, m] * powers[1, j, m]
                    by_power[k, i, j] = total
            for i in range(4):
                for j in range(4):
                    total = 0.0
                    for m in range(4):
                        total += powers[k - 1, m, i] * by_power[k, m, j]
                    gradients[g, i, j] += total
