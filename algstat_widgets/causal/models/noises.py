"""The noise distributions of structural models. None is a closure, so that models pickle."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...core.types import Array
from ...core.validation import as_number


def _draw_gaussian(rng: np.random.Generator, size: int) -> Array:
    return rng.standard_normal(size)


def _draw_uniform(rng: np.random.Generator, size: int) -> Array:
    return rng.uniform(-(3**0.5), 3**0.5, size)


def _draw_laplace(rng: np.random.Generator, size: int) -> Array:
    return rng.laplace(0, 0.5**0.5, size)


def _draw_exponential(rng: np.random.Generator, size: int) -> Array:
    return rng.exponential(1, size) - 1


type NoiseSampler = Callable[[np.random.Generator, int], Array]
type NoiseLike = str | NoiseSampler

NOISES: dict[str, NoiseSampler] = {
    # Each has mean 0 and variance 1.
    "gaussian": _draw_gaussian,
    "uniform": _draw_uniform,
    "laplace": _draw_laplace,
    "exponential": _draw_exponential,
}


def _draw_blended(shape: float, rng: np.random.Generator, size: int) -> Array:
    from scipy.special import log_ndtr, ndtr

    z = rng.standard_normal(size)
    other = 12**0.5 * (ndtr(z) - 0.5) if shape < 0 else -log_ndtr(-z) - 1
    return (1 - abs(shape)) * z + abs(shape) * other


def blended_noise(shape: float) -> NoiseSampler:
    """Create a noise distribution that interpolates between uniform, Gaussian and exponential.

    Parameters
    ----------
    shape : float
        From −1 (uniform) through 0 (Gaussian) to 1 (exponential).

    Returns
    -------
    NoiseSampler
        A function of a generator and a size, for the `noise` parameter of a model.
    """
    return partial(_draw_blended, as_number(shape, "shape", -1, 1))
