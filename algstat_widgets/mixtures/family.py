"""The unknown parameters of a mixture. A solution is a 3×k array: weights, means and variances."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.types import Array
from .moments import RingElement


@dataclass(frozen=True)
class Family:
    """Mixtures of k Gaussians, perhaps with known weights or with one variance for all."""

    k: int
    known_weights: bool = False
    equal_variances: bool = False

    @property
    def order(self) -> int:
        """The number of moments that determine finitely many solutions."""
        weights = 0 if self.known_weights else self.k - 1
        return weights + self.k + (1 if self.equal_variances else self.k)

    @property
    def max_k(self) -> int:
        """The limit of k. Beyond it there are tens of thousands of solutions, or too few digits."""
        return 6 if self.equal_variances else 4 if self.known_weights else 3

    @property
    def degree(self) -> int | None:
        """The number of solutions, where a formula gives it; monodromy then stops early."""
        k = self.k
        if self.known_weights:
            return (
                math.factorial(k + 1) // 2 if self.equal_variances else math.factorial(2 * k) >> k
            )
        return k * (k + 1) // 2 if self.equal_variances else None

    def split_parameters(
        self, unknowns: Sequence[RingElement], weights: Sequence[RingElement]
    ) -> list[Sequence[RingElement]]:
        """Return the weights, means and variances, from the unknowns and any known weights."""
        k, values = self.k, [*weights, *unknowns]
        variances = values[2 * k :] * (k if self.equal_variances else 1)
        return [values[:k], values[k : 2 * k], variances]

    def as_array(self, points: Array, weights: Sequence[float]) -> Array:
        """Convert the solver's points to solutions of shape (solutions, 3, k)."""
        columns = [np.full(len(points), weight) for weight in weights]
        return np.array(self.split_parameters(list(points.T), columns)).transpose(2, 0, 1)

    def restrict_jacobians(self, jacobians: Array) -> Array:
        """Restrict the Jacobians of m₀, m₁, … to this family's equations and unknowns."""
        k, full = self.k, jacobians[:, : self.order + 1]
        if self.equal_variances:
            full = np.dstack([full[..., : 2 * k], full[..., 2 * k :].sum(axis=2)])
        return full[:, 1:, k:] if self.known_weights else full


def sort_components(solutions: Array) -> Array:
    """Sort the components of each (3, k) solution into a canonical order."""
    sort_keys = (np.array([0.213 + 0.1j, 1 + 0.618j, 0.377 - 0.29j]) @ solutions).real
    return np.take_along_axis(solutions, np.argsort(sort_keys)[:, None], axis=2)
