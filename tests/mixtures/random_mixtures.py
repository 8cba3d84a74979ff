"""Random mixtures, and how far a result is from one."""

import numpy as np

from algstat_widgets.mixtures import Mixture


def flatten_parameters(mixture):
    return np.concatenate([mixture.weights, mixture.means, mixture.variances])


def compute_distance_to_nearest(truth, result):
    same_size = [fit for fit in result.admissible if len(fit.means) == len(truth.means)]
    gaps = (np.abs(flatten_parameters(fit) - flatten_parameters(truth)).max() for fit in same_size)
    return min(gaps, default=np.inf)


def generate_mixture(k, rng, equal_variances=False):
    """Weights of at least 0.1, and neighbouring means at least a standard deviation apart."""
    deviations = np.resize(rng.uniform(0.3, 2, 1 if equal_variances else k), k)
    gaps = np.maximum(deviations[1:], deviations[:-1]) * rng.uniform(1, 4, k - 1)
    means = np.cumsum([0, *gaps])
    weights = 0.1 + (1 - 0.1 * k) * rng.dirichlet(np.ones(k))
    return Mixture(weights, means - means.mean() + rng.normal(), deviations**2)
