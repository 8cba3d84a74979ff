"""Compile EM, and the path tracker that three Gaussians use."""

from . import Mixture, fit_em, solve_moments


def warm_up() -> None:
    """Run both on a small input, which fills the cache of compiled kernels."""
    mixture = Mixture([0.2, 0.5, 0.3], [-2, 0.5, 3], [0.5, 1, 0.25])
    solve_moments(mixture.moments(8), 3)
    fit_em(mixture.sample(100, rng=0), start=mixture)
