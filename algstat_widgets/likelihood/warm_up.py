"""Compile EM for latent classes, and the path tracker."""

from . import critical_points, fit_latent_classes, models


def warm_up() -> None:
    """Call each kernel once, to fill the cache."""
    critical_points(models.hardy_weinberg(), [1, 2, 3])
    fit_latent_classes([[2, 1], [1, 2]], starts=1, rng=0)
