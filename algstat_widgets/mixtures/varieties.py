"""The dimension of a moment variety, and the fiber of the smallest defective one."""

import itertools
from dataclasses import dataclass
from typing import override

import numpy as np
from numpy.typing import ArrayLike

from ..core.errors import TooLarge
from ..core.formatting import format_count
from ..core.report import Report, Summary
from ..core.types import Array, Seed
from ..core.validation import as_finite, as_integer, as_number
from .moments import require_finite
from .multivariate import (
    Exponent,
    MultivariateMixture,
    compute_component_moments,
    decrement_exponent,
    list_exponents,
)

MAX_PARAMETERS = 700
_PRIME = 2**31 - 1  # a product of two residues fits in 64 bits


@dataclass(frozen=True, repr=False, eq=False)
class MomentVariety(Report):
    """The variety of the moments up to `order` of all mixtures of k Gaussians in n dimensions.

    Attributes
    ----------
    k : int
        The number of components.
    n : int
        The dimension of the data.
    order : int
        The highest total degree of the moments.
    parameters : int
        The number of free parameters of a mixture.
    moments : int
        The number of moments, which is the dimension of the ambient space.
    dimension : int
        The dimension of the variety.
    """

    k: int
    n: int
    order: int
    parameters: int
    moments: int
    dimension: int

    @property
    def expected_dimension(self) -> int:
        """The smaller of `parameters` and `moments`."""
        return min(self.parameters, self.moments)

    @property
    def defect(self) -> int:
        """The expected dimension minus the actual one."""
        return self.expected_dimension - self.dimension

    @property
    def fiber_dimension(self) -> int:
        """The dimension of the set of mixtures that share general moments."""
        return self.parameters - self.dimension

    @override
    def summary(self) -> Summary:
        names = "parameters", "moments", "dimension", "defect", "fiber_dimension"
        verdict = "Infinitely" if self.fiber_dimension else "Only finitely"
        return Summary(
            f"{format_count(self.k, 'Gaussian')} in {format_count(self.n, 'dimension')}, "
            f"moments up to order {self.order}",
            [(name.replace("_", " "), str(getattr(self, name))) for name in names],
            notes=[f"{verdict} many mixtures have the same moments as a general one."],
        )


def _compute_rank_modulo_prime(matrix: Array) -> int:
    """Return the rank of `matrix` modulo `_PRIME`, by Gaussian elimination."""
    rank = 0
    while matrix.size:
        nonzero = np.flatnonzero(matrix[:, 0])
        if len(nonzero):
            pivot = matrix[nonzero[0]] * pow(int(matrix[nonzero[0], 0]), -1, _PRIME) % _PRIME
            matrix = np.delete(matrix, nonzero[0], axis=0)
            matrix, rank = (matrix - matrix[:, :1] * pivot) % _PRIME, rank + 1
        matrix = matrix[:, 1:]
    return rank


def _sample_tangent_space(n: int, order: int, generator: np.random.Generator) -> list[list[int]]:
    """Return the derivatives of a random Gaussian's weighted moments, up to constant factors.

    By the heat equation, a derivative by σᵢⱼ is a second derivative by μᵢ and μⱼ.
    """
    mean, half = generator.integers(_PRIME, size=n), generator.integers(_PRIME, size=(n, n))
    moments = compute_component_moments(mean.tolist(), (half + half.T).tolist(), order)

    def differentiate_by_mean(values: dict[Exponent, int], i: int) -> dict[Exponent, int]:
        return {a: a[i] and a[i] * values[decrement_exponent(a, i)] % _PRIME for a in values}

    first = [differentiate_by_mean(moments, i) for i in range(n)]
    second = [
        differentiate_by_mean(first[i], j)
        for i, j in itertools.combinations_with_replacement(range(n), 2)
    ]
    return [[value % _PRIME for value in row.values()] for row in (moments, *first, *second)]


def moment_variety(k: int, n: int, order: int, *, rng: Seed = 0) -> MomentVariety:
    """Compute the dimension of a Gaussian mixture's moment variety.

    The dimension is the exact rank of the Jacobian at a random point, modulo a prime. That rank is
    never too large, so a defect of 0 is proved. A positive defect is checked at a second point;
    each point errs with a probability below rank · order / 2³¹.

    Parameters
    ----------
    k : int
        The number of components.
    n : int
        The dimension of the data.
    order : int
        The highest total degree.
    rng : int or Generator, default 0
        The seed or generator for the random points.

    Returns
    -------
    MomentVariety
        The dimension, the defect and the fiber dimension.

    Raises
    ------
    TooLarge
        If there are more than 700 parameters or 5,000 moments.

    References
    ----------
    Améndola, Ranestad and Sturmfels (2017), Int. Math. Res. Not.

    Examples
    --------
    >>> moment_variety(2, 3, 3).defect
    2
    """
    k, n, generator = as_integer(k, "k", 1), as_integer(n, "n", 1), np.random.default_rng(rng)
    parameters = k * (n + 1) * (n + 2) // 2 - 1
    if parameters > MAX_PARAMETERS:
        raise TooLarge(f"The mixture has {parameters:,} parameters; the limit is {MAX_PARAMETERS}.")
    order = as_integer(order, "order", 1)
    moments, dimension = len(list_exponents(n, order)) - 1, 0
    for _ in range(2):
        if dimension < min(parameters, moments):
            jacobian = np.vstack([_sample_tangent_space(n, order, generator) for _ in range(k)])
            dimension = max(
                dimension, _compute_rank_modulo_prime(jacobian) - 1
            )  # the weights sum to 1
    return MomentVariety(k, n, order, parameters, moments, dimension)


@np.errstate(all="ignore")
def fiber_covariances(mixture: MultivariateMixture, weight: ArrayLike, stretch: ArrayLike) -> Array:
    """Compute the covariances of `along_fiber` for arrays of weights and stretches.

    Parameters
    ----------
    mixture : MultivariateMixture
        A mixture with two components.
    weight, stretch : array_like
        As in `along_fiber`. They are broadcast against each other.

    Returns
    -------
    ndarray, shape (..., 2, n, n)
        The two covariance matrices at each point of the fiber.
    """
    if not isinstance(mixture, MultivariateMixture) or len(mixture.weights) != 2:
        raise ValueError("mixture must be a MultivariateMixture with two components.")
    (a, b), (first, second) = mixture.weights, mixture.covariances
    line = np.outer(*[mixture.means[0] - mixture.means[1]] * 2)
    total = a * first + b * second + a * b * line
    skew = a * b * (3 * (first - second) + (b - a) * line)
    w = as_finite(weight, "Weights")[..., None, None]
    c = as_finite(stretch, "Stretches")[..., None, None]
    if not np.all((w > 0) & (w < 1)) or not c.all():
        raise ValueError("weight must lie strictly between 0 and 1, and stretch must be nonzero.")
    if any(
        1 not in sizes and sizes[0] != sizes[1]
        for sizes in zip(w.shape[::-1], c.shape[::-1], strict=False)
    ):
        raise ValueError(f"The shapes {w.shape[:-2]} and {c.shape[:-2]} do not broadcast.")
    difference = (skew / (w * (1 - w) * c) - (1 - 2 * w) * c**2 * line) / 3
    within = total - w * (1 - w) * c**2 * line
    covariances = np.stack([within + (1 - w) * difference, within - w * difference], axis=-3)
    require_finite(covariances, "The covariances")
    return covariances


def along_fiber(mixture: MultivariateMixture, weight: float, stretch: float) -> MultivariateMixture:
    """Return another mixture of two Gaussians with the same moments up to order 3.

    With δ = μ₁ − μ₂, the third cumulant in the direction t is the product
    α₁α₂ · δ·t · (3 tᵀ(Σ₁ − Σ₂)t + (α₂ − α₁)(δ·t)²). It fixes the direction of δ, but Σ₁ − Σ₂ can
    compensate for any weight and any length of δ.

    Parameters
    ----------
    mixture : MultivariateMixture
        A mixture with two components.
    weight : float
        The new first weight, strictly between 0 and 1.
    stretch : float
        The nonzero factor by which δ is multiplied.

    Returns
    -------
    MultivariateMixture
        Far along the fiber a covariance is not positive definite; see `is_admissible`.
    """
    weight, stretch = as_number(weight, "weight"), as_number(stretch, "stretch")
    covariances = fiber_covariances(mixture, weight, stretch)
    gap = stretch * (mixture.means[0] - mixture.means[1])
    means = mixture.weights @ mixture.means + np.outer([1 - weight, -weight], gap)
    return MultivariateMixture([weight, 1 - weight], means, covariances)
