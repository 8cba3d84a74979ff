"""The solutions of the moment equations, and the selection of the admissible ones."""

from dataclasses import dataclass
from functools import cached_property
from typing import override

import numpy as np

from ..algebra.systems.homotopy import Solutions, is_real
from ..core.formatting import format_count, format_number, format_subscript
from ..core.report import Report, Summary
from ..core.types import Array
from .family import Family
from .mixture import Mixture

MAX_ROUNDING_ERROR = (
    1e-6  # in standard units; a solution that rounding may move further is ill-conditioned
)
_MIN_VARIANCE = 1e-12  # rounding residue in the variance of a point mass


def select_admissible(solutions: Array) -> Array:
    """Return the real solutions with nonnegative weights and positive variances."""
    real = solutions[is_real(solutions)].real
    return real[((real[:, 0] >= 0) & (real[:, 2] > _MIN_VARIANCE)).all(axis=1)]


def as_mixture(solution: Array, mean: float, std: float) -> Mixture:
    """Convert a standardized solution to the data's units, with components sorted by mean."""
    ordered = solution[:, np.lexsort(solution[:0:-1].real)]
    ordered *= np.array([[1 / ordered[0].sum()], [std], [std * std]])
    ordered[1] += mean
    return Mixture.from_solution(ordered)


def explain_inadmissibility(solutions: Array, is_complete: bool) -> str:
    """Return a sentence that counts the reasons why none of `solutions` is admissible."""
    real = solutions[is_real(solutions)].real
    weighted = int((real[:, 0] >= 0).all(axis=1).sum())
    reasons = {
        "not real": len(solutions) - len(real),
        "with a negative weight": len(real) - weighted,
        "with a variance that is not positive": weighted,
    }
    breakdown = ", ".join(f"{count} {reason}" for reason, count in reasons.items() if count)
    noun = "solution" if is_complete else "regular solution"
    return f"No {noun} is a distribution: {breakdown or 'there is none at all'}."


@dataclass(frozen=True, repr=False, eq=False)
class MomentSolutions(Report):
    """All solutions of the moment equations, up to relabelling the components.

    Attributes
    ----------
    family : Family
        The number of components, and the constraints on weights and variances.
    standard_solutions : ndarray, shape (solutions, 3, k)
        The complex weights, means and variances, for mean 0 and variance 1.
    admissible : tuple of Mixture
        The solutions that are distributions, best first.
    misfits : tuple of float
        The error of each in the next moment, in standard units, if that moment is known.
    rounding_error : float
        A bound on how far rounding in the moments may have moved the admissible solutions.
    roots : ndarray
        For two components, the roots x = μ₁μ₂ of Pearson's nonic, with the means centred.
    paths : Solutions or None
        The report of the homotopy, if one was used.
    mean : float
        The mean, which is the origin of the standard units.
    std : float
        The standard deviation, which is their scale.
    standard_moments : ndarray
        The standardized moments, from m₁ on.
    notes : tuple of str
        Warnings and special cases.
    sufficient_components : int or None
        For a sample, the least number of Gaussians, below k, that fit as well as `best` by BIC.
    """

    family: Family
    standard_solutions: Array  # (solutions, 3, k), for mean 0 and variance 1
    admissible: tuple[Mixture, ...]
    misfits: tuple[float, ...]
    rounding_error: float
    roots: Array
    paths: Solutions | None
    mean: float
    std: float
    standard_moments: Array
    notes: tuple[str, ...]
    sufficient_components: int | None = None

    @property
    def k(self) -> int:
        """The number of components."""
        return self.family.k

    @cached_property
    def solutions(self) -> tuple[Mixture, ...]:
        """All complex solutions, in the units of the data."""
        pairs = zip(self.standard_solutions, is_real(self.standard_solutions), strict=True)
        return tuple(as_mixture(x.real if real else x, self.mean, self.std) for x, real in pairs)

    @property
    def standard_roots(self) -> Array:
        """Pearson's x for any k: minus the variance between the means, in standard units."""
        weights, means, _ = self.standard_solutions.transpose(1, 0, 2)
        return -(weights * means**2).sum(axis=1)

    @property
    def real_count(self) -> int:
        """The number of real solutions."""
        return int(is_real(self.standard_solutions).sum())

    @property
    def is_ill_conditioned(self) -> bool:
        """Whether a solution may be missing, or an admissible one inaccurate; `notes` say why."""
        return self.rounding_error > MAX_ROUNDING_ERROR or not (
            self.paths is None or self.paths.is_complete
        )

    @property
    def best(self) -> Mixture:
        """The first admissible solution; a ValueError says why if there is none."""
        if not self.admissible:
            raise ValueError(" ".join(self.notes))
        return self.admissible[0]

    @override
    def summary(self) -> Summary:
        rows = [
            [str(rank + 1), *fit.format_columns(), format_number(round(self.misfits[rank], 6), 3)]
            if self.misfits
            else [str(rank + 1), *fit.format_columns(), ""]
            for rank, fit in enumerate(self.admissible)
        ]
        misfit = f"misfit of m{format_subscript(self.family.order + 1)}" if self.misfits else ""
        solution_count = format_count(len(self.standard_solutions), "complex solution")
        return Summary(
            f"{solution_count}, {len(rows)} admissible",
            rows,
            header=["", *Mixture.COLUMNS, misfit] if rows else [],
            notes=self.notes,
        )
