"""A mixture of Gaussians on the line."""

import cmath
from dataclasses import dataclass
from numbers import Complex
from typing import Any, ClassVar, cast, override

import numpy as np
from numpy.typing import ArrayLike

from ..core.formatting import format_number
from ..core.report import Report, Summary
from ..core.types import Array, Seed
from ..core.validation import as_finite, as_integer, as_number, make_read_only
from ..data.bins import SampleLike
from .moments import MAX_MAGNITUDE, MAX_ORDER, MAX_SAMPLE_VALUES, gaussian_moments, require_finite
from .multivariate import cumulants
from .sample import Sample, as_sample


def _format_complex(value: complex) -> str:
    if not value.imag:
        return format_number(value.real)
    sign = "+" if value.imag > 0 else "−"
    return f"{format_number(value.real)} {sign} {format_number(abs(value.imag))}i"


def _as_real_or_complex(values: ArrayLike, parameter_name: str) -> Array:
    """Return a finite array that is real if possible, and otherwise complex."""
    try:
        return np.array(as_finite(values, parameter_name), ndmin=1)
    except ValueError:
        array = np.array(values, object, ndmin=1)
        if not all(isinstance(value, Complex) and cmath.isfinite(value) for value in array.flat):
            raise
        return array.astype(complex)


@dataclass(frozen=True, repr=False, eq=False, init=False)
class Mixture(Report):
    """A mixture of univariate Gaussians.

    A solution of the moment equations may have negative or complex parameters.

    Attributes
    ----------
    weights : ndarray
        The mixing weights, which sum to 1.
    means : ndarray
        The mean of each component.
    variances : ndarray
        The variance of each component.

    Examples
    --------
    >>> Mixture([0.5, 0.5], [-1, 1], [1, 1]).moments(4)
    array([ 0.,  2.,  0., 10.])
    """

    weights: Array
    means: Array
    variances: Array

    COLUMNS: ClassVar = ("weights", "means", "standard deviations")

    def __init__(self, weights: ArrayLike, means: ArrayLike, variances: ArrayLike) -> None:
        for name, values in {"weights": weights, "means": means, "variances": variances}.items():
            object.__setattr__(
                self, name, make_read_only(_as_real_or_complex(values, f"The {name}"))
            )
        shapes = self.weights.shape, self.means.shape, self.variances.shape
        if set(shapes) != {(self.weights.size,)}:
            raise ValueError(
                f"weights, means and variances must be flat and of equal length, "
                f"got shapes {shapes}."
            )
        if abs(self.weights.sum() - 1) > 1e-6 * np.abs(self.weights).sum():
            raise ValueError(
                f"The weights must sum to 1, got {_format_complex(self.weights.sum())}."
            )

    @classmethod
    def from_solution(cls, solution: Array) -> Mixture:
        """Wrap a solution of the moment equations, without validation.

        Parameters
        ----------
        solution : ndarray, shape (3, k)
            The weights, means and variances.

        Returns
        -------
        Mixture
            A read-only view of `solution`.
        """
        mixture = object.__new__(cls)
        vars(mixture).update(
            zip(("weights", "means", "variances"), make_read_only(solution), strict=True)
        )
        return mixture

    @property
    def is_admissible(self) -> bool:
        """Whether this is a distribution: real, with nonnegative weights and positive variances."""
        real = not any(map(np.iscomplexobj, (self.weights, self.means, self.variances)))
        return real and bool(self.weights.min() >= 0 and self.variances.min() > 0)

    def _require_admissible(self) -> None:
        if not self.is_admissible:
            raise ValueError(
                "The mixture is not a distribution: a weight or variance is not positive."
            )

    def moments(self, order: int) -> Array:
        """Compute the raw moments.

        Parameters
        ----------
        order : int
            The highest order.

        Returns
        -------
        ndarray
            m₁ … m_order.
        """
        order = as_integer(order, "order", 1, MAX_ORDER)
        with np.errstate(over="ignore", invalid="ignore"):
            moments = (
                np.array(gaussian_moments(self.means, self.variances, order)[1:]) @ self.weights
            )
        require_finite(moments, "The moments")
        return moments

    def cumulants(self, order: int) -> Array:
        """Compute the cumulants.

        Parameters
        ----------
        order : int
            The highest order.

        Returns
        -------
        ndarray
            κ₁ … κ_order.
        """
        return np.array([self.mean, *cumulants(self.subtract_mean().moments(order))[1:]])

    @property
    def mean(self) -> Any:
        """The mean of the mixture."""
        return (self.weights @ self.means).item()

    def subtract_mean(self) -> Mixture:
        """Shift the mixture to mean 0, where its raw moments are best conditioned.

        Returns
        -------
        Mixture
            The distribution of X − E[X].
        """
        return self.rescale(-self.mean, 1)

    def rescale(self, shift: float, scale: float) -> Mixture:
        """Apply an affine map to the variable.

        Parameters
        ----------
        shift : float
            The intercept of the map.
        scale : float
            The slope of the map.

        Returns
        -------
        Mixture
            The distribution of shift + scale · X.
        """
        scale = as_number(scale, "scale", -MAX_MAGNITUDE, MAX_MAGNITUDE)
        return Mixture(self.weights, shift + scale * self.means, scale**2 * self.variances)

    def _compute_log_densities(self, x: Array) -> Array:
        self._require_admissible()
        with np.errstate(divide="ignore", over="ignore"):  # either gives the density 0
            squares = (x[..., None] - self.means) ** 2 / self.variances
            return np.log(self.weights / np.sqrt(2 * np.pi * self.variances)) - squares / 2

    def compute_component_densities(self, x: ArrayLike) -> Array:
        """Evaluate the weighted density of each component.

        Parameters
        ----------
        x : array_like
            The points.

        Returns
        -------
        ndarray
            The shape of `x`, and a last axis for the components.
        """
        return np.exp(self._compute_log_densities(as_finite(x, "The points")))

    def pdf(self, x: ArrayLike) -> Array:
        """Evaluate the probability density.

        Parameters
        ----------
        x : array_like
            The points.

        Returns
        -------
        ndarray
            The density, in the shape of `x`.
        """
        return self.compute_component_densities(x).sum(axis=-1)

    def log_likelihood(self, values: Sample | SampleLike, counts: ArrayLike | None = None) -> float:
        """Compute the log-likelihood of a sample.

        Parameters
        ----------
        values : array_like, Series, Bins or Sample
            The observations, in one column.
        counts : array_like, optional
            The frequency of each value, for binned data.

        Returns
        -------
        float
            The sum of the log-densities.
        """
        if isinstance(values, Sample):
            sample = as_sample(values, counts)
        else:  # unlike `as_sample`, this accepts constant values
            sample = Sample(cast(Array, values), cast(Array, counts))
        total = 0.0
        for x, block_counts in sample.iterate_blocks():
            log_densities = np.logaddexp.reduce(self._compute_log_densities(x), axis=1)
            total += float(
                log_densities.sum() if block_counts is None else log_densities @ block_counts
            )
        return total

    def transform_noise(self, uniform: Array, normal: Array) -> Array:
        """Map standard noise to a sample, which then varies smoothly with the parameters.

        Parameters
        ----------
        uniform : ndarray
            Uniform variates on [0, 1), which select the components.
        normal : ndarray
            As many standard normal variates.

        Returns
        -------
        ndarray
            The observations.
        """
        self._require_admissible()
        component = sum((uniform >= edge for edge in np.cumsum(self.weights)[:-1]), 0)
        return self.means[component] + np.sqrt(self.variances)[component] * normal

    def sample(self, size: int, *, rng: Seed = None) -> Array:
        """Draw a random sample.

        Parameters
        ----------
        size : int
            The number of observations.
        rng : int or Generator, optional
            The seed or random generator.

        Returns
        -------
        ndarray, shape (size,)
            The observations.
        """
        size, generator = as_integer(size, "size", 1, MAX_SAMPLE_VALUES), np.random.default_rng(rng)
        return self.transform_noise(generator.random(size), generator.standard_normal(size))

    def format_columns(self, digits: int = 4) -> list[str]:
        """Format the parameters of an admissible mixture. A mean within rounding of 0 shows as 0.

        Parameters
        ----------
        digits : int, default 4
            The number of significant digits.

        Returns
        -------
        list of str
            The weights, means and standard deviations, as in `COLUMNS`.
        """
        deviations = np.sqrt(self.variances)
        means = np.where(np.abs(self.means) < 1e-9 * deviations, 0, self.means)
        parts = self.weights, means, deviations
        return [", ".join(format_number(value, digits) for value in part) for part in parts]

    @override
    def summary(self) -> Summary:
        rows = zip(self.weights, self.means, self.variances, strict=True)
        return Summary(
            "Gaussian mixture",
            [[_format_complex(value) for value in row] for row in rows],
            header=["weight", "mean", "variance"],
        )


def as_distribution(mixture: object, name: str) -> Mixture:
    """Return `mixture` if it is an admissible `Mixture`. `name` is the parameter's, for errors."""
    if not isinstance(mixture, Mixture) or not mixture.is_admissible:
        raise ValueError(f"{name} must be a Mixture with positive weights and variances.")
    return mixture
