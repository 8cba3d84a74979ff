"""Test by BIC whether fewer components fit a sample equally well."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from ..core.types import Array
from .family import Family
from .mixture import Mixture
from .sample import Sample

_DECISIVE_JARQUE_BERA = 100  # χ² with 2 degrees of freedom


def iterate_single_gaussian(
    sample: Sample, standard_moments: Array, mean: float, std: float
) -> Iterator[Mixture]:
    """Yield the fit of one Gaussian, unless skewness and kurtosis already rule it out."""
    skewness, kurtosis = standard_moments[2:4]  # every family with k > 1 has four moments
    if sample.size * (skewness**2 / 6 + (kurtosis - 3) ** 2 / 24) < _DECISIVE_JARQUE_BERA:
        yield Mixture.from_solution(np.array([[1], [mean], [std**2]]))


def find_sufficient_count(
    sample: Sample, fit: Mixture, smaller_fits: Iterable[Mixture], family: Family
) -> int | None:
    """Return the size of the first of `smaller_fits` whose BIC is at most that of `fit`.

    Counts that are not whole numbers give no sample size, and so the result None.
    """
    if len(fit.means) == 1 or (sample.counts is not None and np.any(sample.counts % 1)):
        return None

    def compute_bic(mixture: Mixture, parameter_count: int) -> float:
        return parameter_count * math.log(sample.size) - 2 * mixture.log_likelihood(sample)

    for smaller_fit in smaller_fits:
        smaller_family = Family(len(smaller_fit.means), equal_variances=family.equal_variances)
        if compute_bic(smaller_fit, smaller_family.order) <= compute_bic(fit, family.order):
            return smaller_family.k
    return None


def format_sufficient_count(component_count: int | None) -> tuple[str, ...]:
    """Return the note for a result of `find_sufficient_count`, if it needs one."""
    if component_count is None:
        return ()
    subject = "One Gaussian fits" if component_count == 1 else f"{component_count} Gaussians fit"
    return (f"{subject} as well by BIC, so this fit is no evidence for more components.",)
