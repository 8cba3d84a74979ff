"""Moments and cumulants in n dimensions. The key (2, 0, 1) stands for the mean of X₁²X₃."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, override

import numpy as np
from numpy.typing import ArrayLike

from ..core.errors import TooLarge
from ..core.formatting import format_number
from ..core.report import Report, Summary
from ..core.types import Array, Seed
from ..core.validation import as_finite, as_integer, as_scalars, make_read_only
from .moments import MAX_ORDER, MAX_SAMPLE_VALUES, RingElement, require_finite
from .sample import as_frequencies

MAX_MOMENTS = 5000
_BLOCK_ENTRIES = 2**16

type Exponent = tuple[int, ...]
type Moments = dict[Exponent, RingElement]


def list_exponents(n: int, order: int) -> list[Exponent]:
    """Return the exponents in `n` variables of total degree 0 to `order`, sorted by degree."""
    order = as_integer(order, "order", 1, MAX_ORDER)
    if math.comb(n + order, order) > MAX_MOMENTS:
        raise TooLarge(
            f"In {n} dimensions there are {math.comb(n + order, order):,} moments up to order "
            f"{order}; the limit is {MAX_MOMENTS:,}."
        )
    return [
        tuple(factors.count(i) for i in range(n))
        for degree in range(order + 1)
        for factors in itertools.combinations_with_replacement(range(n), degree)
    ]


def decrement_exponent(exponent: Exponent, i: int) -> Exponent:
    """Return `exponent` with entry `i` reduced by 1."""
    return (*exponent[:i], exponent[i] - 1, *exponent[i + 1 :])


def _split_first_variable(exponent: Exponent) -> tuple[int, Exponent]:
    """Return the first variable of a monomial, and the monomial divided by it."""
    i = next(i for i, power in enumerate(exponent) if power)
    return i, decrement_exponent(exponent, i)


def _halve_monomial(exponent: Exponent) -> tuple[Exponent, Exponent]:
    """Factor a monomial into two, the first of half the degree, rounded down."""
    cuts = [total // 2 for total in itertools.accumulate(exponent, initial=0)]
    first = tuple(b - a for a, b in itertools.pairwise(cuts))
    return first, tuple(a - b for a, b in zip(exponent, first, strict=True))


def compute_component_moments(
    mean: Sequence[RingElement], covariance: RingElement, order: int
) -> Moments:
    """Compute a Gaussian's moments from order 0 on by Stein's identity, for numbers or symbols."""
    zero, *others = list_exponents(len(mean), order)
    moments: Moments = {zero: 1}
    for exponent in others:
        i, rest = _split_first_variable(exponent)
        moments[exponent] = mean[i] * moments[rest] + sum(
            power * covariance[i][j] * moments[decrement_exponent(rest, j)]
            for j, power in enumerate(rest)
            if power
        )
    return moments


def compute_mixture_moments(
    weights: Iterable[RingElement],
    means: Iterable[RingElement],
    covariances: Iterable[RingElement],
    order: int,
) -> Moments:
    """Compute a mixture's moments from order 1 on, for numbers or symbols."""
    parts = [
        compute_component_moments(*component, order)
        for component in zip(means, covariances, strict=True)
    ]
    return {
        exponent: sum(weight * part[exponent] for weight, part in zip(weights, parts, strict=True))
        for exponent in list(parts[0])[1:]
    }


@np.errstate(over="ignore", invalid="ignore")
def cumulants(moments: Mapping[Exponent, RingElement] | Sequence[RingElement] | Array) -> Any:
    """Convert raw moments to cumulants.

    Parameters
    ----------
    moments : sequence or dict
        Numbers or symbols: a list m₁, m₂, …, or a dict keyed by tuples of exponents.

    Returns
    -------
    list or dict
        The cumulants, in the form of `moments`.

    Examples
    --------
    >>> cumulants([0, 2, 0, 10])
    [0, 2, 0, -2]
    """
    if not isinstance(moments, Mapping):
        if as_scalars(moments, "Moments").ndim != 1:
            raise ValueError("Give the moments m₁, m₂, … as a flat list, or as a dict by exponent.")
        return list(cumulants({(n,): moment for n, moment in enumerate(moments, 1)}).values())
    if not all(isinstance(key, tuple) for key in moments) or len(set(map(len, moments))) > 1:
        raise ValueError("The keys of the moments must be tuples of exponents, all of one length.")
    as_scalars(list(moments.values()), "Moments")
    known_cumulants: Moments = {}
    for exponent in sorted(filter(any, moments), key=sum):
        rest, value = _split_first_variable(exponent)[1], moments[exponent]
        for part in filter(any, itertools.product(*(range(power + 1) for power in rest))):
            other = tuple(a - b for a, b in zip(exponent, part, strict=True))
            if part not in known_cumulants or other not in known_cumulants:
                missing = other if part in known_cumulants else part
                raise ValueError(f"The cumulant {exponent} needs the moment {missing}.")
            multiplicity = math.prod(map(math.comb, rest, part, strict=True))
            value = value - multiplicity * moments[part] * known_cumulants[other]
        known_cumulants[exponent] = value
    require_finite(list(known_cumulants.values()), "The cumulants")
    return known_cumulants


@np.errstate(over="ignore", invalid="ignore")
def sample_moments(data: ArrayLike, order: int, *, counts: ArrayLike | None = None) -> Moments:
    """Compute the raw moments of multivariate data.

    Parameters
    ----------
    data : array_like, shape (observations, n)
        One observation in each row.
    order : int
        The highest total degree.
    counts : array_like, optional
        The frequency of each row, for binned data.

    Returns
    -------
    dict
        The moments by exponent: the key (2, 0, 1) holds the mean of X₁²X₃.
    """
    rows = as_finite(data, "The data")
    rows = rows[:, None] if rows.ndim == 1 else rows
    if rows.ndim != 2 or not rows.size:
        raise ValueError(f"data must have one observation in each row, got shape {rows.shape}.")
    weights = None if counts is None else as_frequencies(counts, len(rows)).astype(float)
    _, *others = list_exponents(rows.shape[1], order)
    # Each moment is the inner product of two monomials of at most half the order.
    halves = list_exponents(rows.shape[1], (int(order) + 1) // 2)
    row_index = {exponent: row for row, exponent in enumerate(halves)}
    low_degree_count = sum(2 * sum(exponent) <= order for exponent in halves)
    factors = [_split_first_variable(monomial) for monomial in halves[1:]]
    inner = np.zeros((low_degree_count, len(halves)))
    length = max(_BLOCK_ENTRIES // len(halves), 1024)
    for start in range(0, len(rows), length):
        columns = rows[start : start + length].T.copy()
        products = np.ones((len(halves), columns.shape[1]))
        for product, (i, rest) in zip(products[1:], factors, strict=True):
            np.multiply(products[row_index[rest]], columns[i], out=product)
        weighted_products = (
            products[:low_degree_count]
            if weights is None
            else products[:low_degree_count] * weights[start : start + length]
        )
        inner += weighted_products @ products.T
    sums = np.array([inner[row_index[a], row_index[b]] for a, b in map(_halve_monomial, others)])
    require_finite(sums, "The moments")
    size = len(rows) if weights is None else weights.sum()
    return dict(zip(others, (sums / size).tolist(), strict=True))


@dataclass(frozen=True, repr=False, eq=False, init=False)
class MultivariateMixture(Report):
    """A mixture of k Gaussians in n dimensions.

    Attributes
    ----------
    weights : ndarray, shape (k,)
        The mixing weights, which sum to 1.
    means : ndarray, shape (k, n)
        The mean of each component.
    covariances : ndarray, shape (k, n, n)
        The symmetric covariance matrix of each component.

    Examples
    --------
    >>> MultivariateMixture([1], [[0, 0]], [[[1, 0.5], [0.5, 1]]]).moments(4)[2, 2]
    1.5
    """

    weights: Array
    means: Array
    covariances: Array

    def __init__(self, weights: ArrayLike, means: ArrayLike, covariances: ArrayLike) -> None:
        given = {"weights": weights, "means": means, "covariances": covariances}
        for name, values in given.items():
            object.__setattr__(self, name, make_read_only(as_finite(values, f"The {name}").copy()))
        k, n = self.means.shape if self.means.ndim == 2 else (0, 0)
        if not n or self.weights.shape != (k,) or self.covariances.shape != (k, n, n):
            shapes = ", ".join(str(getattr(self, name).shape) for name in given)
            raise ValueError(
                f"weights, means and covariances must have the shapes (k,), (k, n) and (k, n, n), "
                f"got {shapes}."
            )
        if abs(self.weights.sum() - 1) > 1e-6:
            raise ValueError(f"The weights must sum to 1, got {format_number(self.weights.sum())}.")
        for index, matrix in enumerate(self.covariances, 1):
            if np.abs(matrix - matrix.T).max() > 1e-9 * np.abs(matrix).max():
                raise ValueError(f"The covariance of component {index} is not symmetric.")

    @property
    def is_admissible(self) -> bool:
        """Whether no weight is negative and all covariances are positive definite."""
        return bool(self.weights.min() >= 0 and np.linalg.eigvalsh(self.covariances).min() > 0)

    def moments(self, order: int) -> Moments:
        """Compute the raw moments.

        Parameters
        ----------
        order : int
            The highest order.

        Returns
        -------
        dict
            The moments by exponent: the key (2, 0, 1) holds the mean of X₁²X₃.
        """
        weights, means = self.weights.tolist(), self.means.tolist()
        moments = compute_mixture_moments(weights, means, self.covariances.tolist(), order)
        require_finite(list(moments.values()), "The moments")
        return moments

    def cumulants(self, order: int) -> Moments:
        """Compute the cumulants.

        Parameters
        ----------
        order : int
            The highest order.

        Returns
        -------
        dict
            The cumulants, keyed like `moments`.
        """
        return cumulants(self.moments(order))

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
        ndarray, shape (size, n)
            One observation in each row.
        """
        if not self.is_admissible:
            raise ValueError(
                "The mixture is not a distribution: a weight or covariance is not positive."
            )
        size = as_integer(size, "size", 1, MAX_SAMPLE_VALUES // self.means.shape[1])
        generator = np.random.default_rng(rng)
        labels = generator.choice(len(self.weights), size, p=self.weights / self.weights.sum())
        points = generator.standard_normal((size, self.means.shape[1]))
        for label, root in enumerate(np.linalg.cholesky(self.covariances)):
            points[labels == label] = points[labels == label] @ root.T + self.means[label]
        return points

    @override
    def summary(self) -> Summary:
        def format_vector(values: Array) -> str:
            return ", ".join(format_number(round(value, 12)) for value in values.tolist())

        parts = zip(self.weights, self.means, self.covariances, strict=True)
        return Summary(
            f"Gaussian mixture in {self.means.shape[1]} dimensions",
            [
                [format_number(w), format_vector(mean), "; ".join(map(format_vector, rows))]
                for w, mean, rows in parts
            ],
            header=["weight", "mean", "covariance"],
        )
