"""GTR and its submodels with gamma rates: transition matrices and their derivatives."""

from typing import Self

import numpy as np

from ...core.types import Array
from ..substitution.general_models import GTR, compute_gamma_rates, with_gamma
from ..substitution.models import Model

# For AC, AG, AT, CG, CT, GT, the index of the rate; and whether base frequencies are free.
SUBMODELS = {
    "JC69": ((0, 0, 0, 0, 0, 0), False),
    "K80": ((0, 1, 0, 0, 1, 0), False),
    "K81": ((0, 1, 2, 2, 1, 0), False),
    "SYM": ((0, 1, 2, 3, 4, 5), False),
    "F81": ((0, 0, 0, 0, 0, 0), True),
    "HKY": ((0, 1, 0, 0, 1, 0), True),
    "TN93": ((0, 1, 0, 0, 2, 0), True),
    "GTR": ((0, 1, 2, 3, 4, 5), True),
}
GAMMA_CLASSES = 4
MIN_RATE_VARIANCE, MAX_RATE_VARIANCE = 1e-3, 50.0  # the variance is 1 / shape
PAIRS = np.triu_indices(4, 1)
_IDENTITY = np.eye(4)
_STEP = 1e-6  # relative, for the derivative of the class rates


def compute_class_rates(variance: float | None) -> tuple[Array, Array]:
    """Return the rates of the gamma classes, and their derivatives by `variance`."""
    if variance is None:
        return np.ones(1), np.zeros(1)
    shapes = 1 / np.array([[variance], [variance * (1 + _STEP)]])
    rates, shifted_rates = compute_gamma_rates(shapes, GAMMA_CLASSES)
    return rates, (shifted_rates - rates) / (_STEP * variance)


class ReversibleModel:
    """A rate matrix with one substitution per unit length, in its eigenbasis.

    Parameters
    ----------
    rate_indices
        For AC, AG, AT, CG, CT and GT, the index of its exchange rate in `parameters`.
    frequencies
        The stationary distribution.
    parameters
        The exchange rates, followed by the variance of the gamma rates if there are any.
    """

    def __init__(self, rate_indices: Array, frequencies: Array, parameters: Array) -> None:
        self.rate_indices, self.frequencies, self.parameters = rate_indices, frequencies, parameters
        self.has_gamma = bool(len(parameters) > rate_indices.max() + 1)
        self.rate_variance = float(parameters[-1]) if self.has_gamma else None
        self.class_rates, self._class_rate_slopes = compute_class_rates(self.rate_variance)
        self.root = np.full((len(self.class_rates), 4), frequencies / len(self.class_rates))

        exchange = np.zeros((4, 4))
        exchange[PAIRS] = exchange[PAIRS[::-1]] = parameters[rate_indices]
        exit_rates = exchange @ frequencies
        self._mean_rate = exit_rates @ frequencies
        self.rate_matrix = (exchange * frequencies - _IDENTITY * exit_rates) / self._mean_rate
        roots = np.sqrt(frequencies)[:, None]
        self._eigenvalues, vectors = np.linalg.eigh(self.rate_matrix * roots / roots.T)
        self._right, self._left = vectors / roots, vectors * roots  # Q = right · Λ · leftᵀ
        # Column 4k + l is the outer product of right eigenvector k and left eigenvector l.
        self._basis = (self._right[:, None, :, None] * self._left[None, :, None, :]).reshape(16, 16)

    def with_parameters(self, parameters: Array) -> Self:
        """Return the same submodel with other `parameters`."""
        return type(self)(self.rate_indices, self.frequencies, parameters)

    @property
    def gamma_shape(self) -> float | None:
        """The shape of the gamma distribution, or None for equal rates."""
        return self.rate_variance and 1 / self.rate_variance

    def count_rate_matrix_parameters(self) -> int:
        """Count the free exchange rates and base frequencies."""
        return int(self.rate_indices.max()) + 3 * bool(np.ptp(self.frequencies))

    def to_model(self) -> Model:
        """Convert to the equivalent public `Model`."""
        model = GTR(self.parameters[self.rate_indices], self.frequencies)
        return model if self.gamma_shape is None else with_gamma(model, self.gamma_shape)

    def compute_matrices(self, lengths: Array) -> Array:
        """Return the transition matrices [length, class], with the rate matrices as a last row."""
        times = (lengths[:, None] * self.class_rates).reshape(-1, 1)
        matrices = np.empty((len(lengths) + 1, len(self.class_rates), 4, 4))
        # expm1 keeps the small off-diagonal entries of short branches accurate.
        changes = np.expm1(times * self._eigenvalues) @ self._basis[:, ::5].T
        matrices[:-1] = np.abs(changes.reshape(len(lengths), -1, 4, 4) + _IDENTITY)
        matrices[-1] = self.class_rates[:, None, None] * self.rate_matrix
        return matrices

    def backpropagate(self, lengths: Array, adjoints: Array) -> Array:
        """Turn derivatives by the transition matrices into those by `lengths` and `parameters`."""
        times = (lengths[:, None] * self.class_rates).reshape(-1, 1)
        changes = np.expm1(times * self._eigenvalues)
        rotated = adjoints.reshape(-1, 16) @ self._basis
        by_time = ((rotated[:, ::5] * (changes + 1)) @ self._eigenvalues).reshape(len(lengths), -1)

        # The derivative of exp(tQ) in the eigenbasis is a divided difference of exp(tλ).
        rotated = rotated.reshape(-1, 4, 4)
        gaps = self._eigenvalues[:, None] - self._eigenvalues
        is_tied = np.abs(gaps) < 1e-7
        differences = np.einsum("nkl,nk->kl", rotated, changes)
        differences -= np.einsum("nkl,nl->kl", rotated, changes)
        limits = np.einsum("nkl,nk->kl", rotated, times * (changes + 1))
        by_entry = self._left @ np.where(is_tied, limits, differences / (gaps + is_tied))
        by_entry = by_entry @ self._right.T

        # An exchange rate enters two rows of Q, their diagonal, and the normalization.
        by_scale = np.vdot(by_entry, self.rate_matrix)
        by_row = by_entry - (by_entry.diagonal() + by_scale * self.frequencies)[:, None]
        by_row *= self.frequencies / self._mean_rate
        gradient = [
            by_time @ self.class_rates,
            np.bincount(self.rate_indices, (by_row + by_row.T)[PAIRS]),
        ]
        if self.has_gamma:
            gradient.append([lengths @ by_time @ self._class_rate_slopes])
        return np.concatenate(gradient)


def create_initial_model(name: str, has_gamma: bool, base_counts: Array) -> ReversibleModel:
    """Start from transitions at three times the other rates, and empirical base frequencies."""
    indices, has_free_frequencies = SUBMODELS[name]
    rate_indices = np.array(indices)
    rates = np.bincount(rate_indices, [1, 3, 1, 1, 3, 1]) / np.bincount(rate_indices)
    counts = np.maximum(base_counts, 1e-4 * base_counts.sum() + 1e-9)
    frequencies = counts / counts.sum() if has_free_frequencies else np.full(4, 0.25)
    return ReversibleModel(rate_indices, frequencies, np.append(rates, [1.0] * has_gamma))
