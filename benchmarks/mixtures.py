"""Moments against PHCpack and NumPy, and EM against scikit-learn."""

import warnings

import numpy as np

from algstat_widgets import mixtures
from algstat_widgets.mixtures import Mixture
from algstat_widgets.mixtures.equations import get_start_system
from algstat_widgets.mixtures.family import Family
from algstat_widgets.mixtures.moments import compute_moments_and_jacobians
from algstat_widgets.mixtures.multivariate import list_exponents
from tests.mixtures.random_mixtures import generate_mixture

from .job import job
from .likelihood import make_phcpack_call

FAMILIES = {"k = 2": Family(2), "k = 3": Family(3), "k = 4, known weights": Family(4, True)}
VALUES = {"300 values": 300, "10⁴ values": 10**4, "10⁵ values": 10**5}


def build_variance_equations(moments):
    """The equations for two Gaussians, as polynomials in weights, means and variances."""
    import sympy as sp

    values = {sp.Symbol(f"m{n}"): moment for n, moment in enumerate(moments, 1)}
    values |= {sp.Symbol(f"sigma{i}"): sp.sqrt(sp.Symbol(f"v{i}")) for i in (1, 2)}
    return [(item.lhs - item.rhs).subs(values).expand() for item in mixtures.moment_equations(2)]


def track_paths_with_numpy(points, start, target):
    """All paths at once, each with its own step: Runge–Kutta, then two of Newton's."""
    sizes = np.sqrt(np.cumprod([1.0, *range(1, 9)]))
    start, target = (np.r_[1, 0, 0, item] * sizes for item in (start, target))

    def solve(x, t=None):
        values, jacobians = compute_moments_and_jacobians(x.reshape(-1, 3, 3), 8)
        sides = target - start + 0 * values if t is None else start + t * (target - start) - values
        return np.linalg.solve(jacobians, sides[..., None])[..., 0]

    points, times = points.copy(), np.zeros((len(points), 1))
    steps = np.full((len(points), 1), 0.02)
    while len(active := np.flatnonzero((times < 1) & (steps > 1e-12))):
        x, h = points[active], np.minimum(steps[active], 1 - times[active])
        a = solve(x)
        b = solve(x + h / 2 * a)
        c = solve(x + h / 2 * b)
        x = x + h / 6 * (a + 2 * b + 2 * c + solve(x + h * c))
        for _ in range(2):
            x += (update := solve(x, times[active] + h))
        is_accepted = (np.abs(update) < 1e-5 * (1 + np.abs(x))).all(axis=1)
        points[active[is_accepted]], times[active[is_accepted]] = (
            x[is_accepted],
            times[active[is_accepted]] + h[is_accepted],
        )
        steps[active] = h * np.where(is_accepted, 1.5, 0.5)[:, None]
    return points[times[:, 0] >= 1]


@job("Moment equations", FAMILIES, peer="PHCpack", of=[mixtures.solve_moments])
def moment_equations(rng, family):
    truth = generate_mixture(family.k, rng)
    moments = truth.moments(family.order + 1)
    weights = truth.weights if family.known_weights else None
    get_start_system(family)
    peer = make_phcpack_call(build_variance_equations(moments[:5])) if family.k == 2 else None
    return lambda: mixtures.solve_moments(moments, family.k, weights=weights), peer


@job(
    "Three Gaussians, while a mean moves",
    {"1 frame": 1, "3 frames": 3, "30 frames": 30},
    peer="NumPy homotopy",
    of=[mixtures.solve_moments],
)
def dragging(rng, frames):
    truth, start = generate_mixture(3, rng), get_start_system(Family(3))
    moved = [truth.means + np.array([0.02 * frame, 0, 0]) for frame in range(frames)]
    moments = [Mixture(truth.weights, means, truth.variances).moments(9) for means in moved]
    targets = [mixtures.solve_moments(item, 3).paths.parameters for item in moments]

    def ours():
        result = None
        for item in moments:
            result = mixtures.solve_moments(item, 3, previous=result)

    return ours, lambda: [
        track_paths_with_numpy(start.points, start.parameters, item) for item in targets
    ]


@job(
    "Two Gaussians from a sample",
    {"1,000 values": 1000, "10⁶ values": 10**6, "10⁷ values": 10**7},
    peer="`numpy.std` alone",
    of=[mixtures.fit_moments],
)
def from_a_sample(rng, size):
    values = generate_mixture(2, rng).sample(size, rng=rng)
    return lambda: mixtures.fit_moments(values), values.std


@job("EM for Gaussians, 50 iterations", VALUES, peer="scikit-learn", of=[mixtures.fit_em])
def em(rng, size):
    from sklearn.mixture import GaussianMixture

    start = generate_mixture(3, rng)
    values = start.sample(size, rng=rng)
    peer = GaussianMixture(
        3,
        covariance_type="spherical",
        tol=0,
        max_iter=50,
        init_params="random_from_data",
        weights_init=start.weights,
        means_init=start.means[:, None],
        precisions_init=1 / start.variances,
    )

    def theirs():
        with warnings.catch_warnings(action="ignore"):  # that it has not converged
            peer.fit(values[:, None])

    return lambda: mixtures.fit_em(values, start=start, tolerance=0, max_iterations=50), theirs


@job("Bootstrap of two Gaussians, 200 draws", VALUES, of=[mixtures.bootstrap])
def bootstrap(rng, size):
    values = Mixture([0.4, 0.6], [0, rng.uniform(4, 6)], [1, 1]).sample(size, rng=rng)
    return lambda: mixtures.bootstrap(values, rng=rng)


@job(
    "Cumulants to order 4 in 4 dimensions",
    {"1,000 rows": 1000, "10⁵ rows": 10**5, "10⁶ rows": 10**6},
    peer="NumPy, moments only",
    of=[mixtures.sample_moments, mixtures.cumulants],
)
def cumulants(rng, size):
    data = rng.normal(size=(size, 4))

    def theirs():
        pairs = np.array(
            [np.prod(data.T[np.repeat(range(4), a)], axis=0) for a in list_exponents(4, 2)]
        )
        return pairs @ pairs.T / size

    return lambda: mixtures.cumulants(mixtures.sample_moments(data, 4)), theirs


@job(
    "Dimension of a moment variety",
    {"19 parameters": (2, 3, 3), "62 parameters": (3, 5, 4), "659 parameters": (10, 10, 4)},
    of=[mixtures.moment_variety],
)
def moment_variety(rng, shape):
    return lambda: mixtures.moment_variety(*shape, rng=rng)


@job(
    "Formulas for two Gaussians",
    {"1 dimension, order 4": (1, 4), "2, order 4": (2, 4), "3, order 5": (3, 5)},
    of=[mixtures.symbolic_moments, mixtures.symbolic_cumulants, mixtures.moment_equations],
)
def formulas(_, shape):
    from sympy.core.cache import clear_cache

    clear_cache()
    functions = mixtures.symbolic_moments, mixtures.symbolic_cumulants
    return lambda: [mixtures.moment_equations(2), *(item(2, *shape) for item in functions)]


@job("Pearson's elimination", {"5 equations": None}, of=[mixtures.derive_nonic])
def nonic(*_):
    from sympy.core.cache import clear_cache

    clear_cache()
    return mixtures.derive_nonic.__wrapped__
