"""Regression and a test of independence with Gaussian kernels, in time linear in the cases."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...core.types import Array
from ..samples import standardize_rows

_LANDMARKS_PER_VARIABLE = 24  # counting at most four variables
_RIDGES = np.geomspace(1e-7, 1e2, 28)


def _compute_squared_distances(points: Array, others: Array) -> Array:
    return np.maximum((points**2).sum(0)[:, None] + (others**2).sum(0) - 2 * points.T @ others, 0)


def build_kernel_features(values: Array) -> Array:
    """Return centred Nyström features of a Gaussian kernel; `values` has variables as rows.

    The kernel is exact at landmarks spread through the data. Its bandwidth is their median
    distance.
    """
    points = standardize_rows(values)[0]
    order = np.lexsort([*points, points.sum(axis=0)])
    landmark_ranks = (
        np.linspace(0, len(order) - 1, _LANDMARKS_PER_VARIABLE * min(len(points), 4))
        .round()
        .astype(int)
    )
    landmarks = points[:, order[landmark_ranks]]
    landmark_distances = _compute_squared_distances(landmarks, landmarks)
    bandwidth = np.median(landmark_distances[landmark_distances > 1e-12])
    eigenvalues, eigenvectors = np.linalg.eigh(np.exp(-landmark_distances / bandwidth))
    is_retained = eigenvalues > 1e-7 * eigenvalues[-1]
    features = np.exp(-_compute_squared_distances(points, landmarks) / bandwidth)
    features = features @ (eigenvectors[:, is_retained] / np.sqrt(eigenvalues[is_retained]))
    return features - features.mean(axis=0)


def _compute_ridge_residuals(centred: Array, inputs: Array, nonlinear_features: Array) -> Array:
    """Return the residuals of a linear plus a ridge fit, tuned by generalized cross-validation."""
    linear_basis = np.linalg.qr(inputs.T)[0]
    nonlinear_features -= linear_basis @ (linear_basis.T @ nonlinear_features)
    linear_residuals, n = centred - linear_basis @ (linear_basis.T @ centred), len(centred)
    eigenvalues, eigenvectors = np.linalg.eigh(nonlinear_features.T @ nonlinear_features)
    eigenvalues = np.maximum(eigenvalues, 0)
    projections = eigenvectors.T @ (nonlinear_features.T @ linear_residuals)
    inverses = 1 / (eigenvalues + n * _RIDGES[:, None])
    errors = (
        linear_residuals @ linear_residuals
        - (inverses * (2 - inverses * eigenvalues)) @ projections**2
    )
    residual_df = n - 1.4 * (
        inverses @ eigenvalues + len(inputs) + 1
    )  # the factor 1.4 limits overfitting
    best_index = np.argmin(
        np.where(residual_df > 0, errors / np.maximum(residual_df, 1e-9) ** 2, np.inf)
    )
    return linear_residuals - nonlinear_features @ (
        eigenvectors @ (inverses[best_index] * projections)
    )


class HsicResult(NamedTuple):
    """The result of an HSIC test. `statistic` has mean 1 under independence."""

    statistic: float
    pvalue: float


def run_hsic_test(x: Array, y: Array) -> HsicResult:
    """Test two sets of kernel features by the Hilbert–Schmidt independence criterion.

    The null distribution is a gamma distribution with matched moments.

    References
    ----------
    Gretton et al. (2008), NIPS 20:585.
    """
    from scipy.special import gammaincc

    x_gram, y_gram = x.T @ x, y.T @ y
    mean = np.trace(x_gram) * np.trace(y_gram)
    statistic = len(x) * ((x.T @ y) ** 2).sum() / mean
    shape = mean**2 / (2 * (x_gram**2).sum() * (y_gram**2).sum())
    return HsicResult(float(statistic), float(gammaincc(shape, shape * statistic)))


class Smoother:
    """Regressions among standardized variables, which are the rows of `values`."""

    def __init__(self, values: Array) -> None:
        self._values = values
        # The cache holds each single variable, and the last two larger groups.
        self._get_features = lru_cache(len(values) + 2)(
            lambda *rows: build_kernel_features(values[[*rows]])
        )

    def compute_residuals(self, y: int, parents: Sequence[int]) -> Array:
        """Return the residuals of y after kernel ridge regression on `parents`."""
        if not parents:
            return self._values[y]
        groups = [*([x] for x in parents), parents] if len(parents) > 1 else [parents]
        nonlinear_features = np.hstack([self._get_features(*group) for group in groups])
        return _compute_ridge_residuals(
            self._values[y], self._values[[*parents]], nonlinear_features
        )

    def run_independence_test(self, residuals: Array, regressors: Sequence[int]) -> HsicResult:
        """Test whether `residuals` are independent of the variables `regressors`."""
        if np.ptp(residuals) <= 1e-9:  # constant residuals are independent of everything
            return HsicResult(0.0, 1.0)
        return run_hsic_test(
            self._get_features(*regressors), build_kernel_features(residuals[None])
        )
