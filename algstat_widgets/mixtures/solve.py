"""Solve the moment equations, by Pearson's nonic or by homotopy."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from numbers import Rational
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..algebra.systems import Solutions
from ..core.errors import TooLarge
from ..core.formatting import format_count, format_subscript, format_superscript
from ..core.types import Array
from ..core.validation import as_finite, as_integer, as_number, as_weights
from ..data.bins import SampleLike
from ..data.provenance import format_input_notes
from . import pearson
from .component_count import find_sufficient_count, format_sufficient_count, iterate_single_gaussian
from .equations import solve_by_homotopy
from .family import Family
from .mixture import Mixture, as_distribution
from .moments import MAX_MAGNITUDE, RingElement, compute_moments_and_jacobians, gaussian_moments
from .sample import Sample, as_sample
from .solutions import (
    MAX_ROUNDING_ERROR,
    MomentSolutions,
    as_mixture,
    explain_inadmissibility,
    select_admissible,
)
from .standardize import bound_moment_rounding, standardize_moments

# Standardized odd moments below this count as zero. Closer to symmetry than this, the fifth
# moment holds too few correct digits to tell the mixtures with equal means apart. Close to a
# Gaussian all cumulants are small, so the threshold shrinks with the excess kurtosis.
_SYMMETRY_TOLERANCE = 1e-7
_NEEDS_SIXTH = "Infinitely many such mixtures fit; give m₆ to single one out."
_SIXTH_TOO_SMALL = (
    "Infinitely many such mixtures match m₁ … m₅, but none also matches m₆, which is too small."
)
_PEARSON_FAMILY = Family(2)
_NO_ROOTS = np.zeros(0, complex)


class _MomentProblem(NamedTuple):
    family: Family
    weights: Sequence[float]
    moments: Array  # standardized
    noise: Array  # a bound on the rounding error of each


class _SolutionSet(NamedTuple):
    solutions: Array
    notes: tuple[str, ...] = ()
    roots: Array = _NO_ROOTS
    paths: Solutions | None = None
    error: float | None = None  # given for a degenerate case, where the Jacobian is singular


def standard_root(mixture: Mixture) -> float:
    """Compute the root of Pearson's nonic that corresponds to a mixture, in standard units.

    Parameters
    ----------
    mixture : Mixture
        An admissible mixture.

    Returns
    -------
    float
        x = μ₁μ₂ once the mixture has mean 0 and variance 1. It lies between −1 and 0.
    """
    mixture = as_distribution(mixture, "mixture")
    between = mixture.weights @ (mixture.means - mixture.weights @ mixture.means) ** 2
    return float(-between / (between + mixture.weights @ mixture.variances))


def _build_single_gaussian_solution(k: int) -> _SolutionSet:
    extra = "a second component is" if k == 2 else "further components are"
    notes = (f"These are the moments of one Gaussian, so {extra} not needed.",) * (k > 1)
    roots = np.zeros(9, complex) if k == 2 else _NO_ROOTS
    return _SolutionSet(np.array([[[1.0], [0], [1]]]), notes, roots, error=0.0)


def _solve_two_components(moments: Array, noise: float) -> _SolutionSet:
    moments = moments.copy()
    if abs(moments[2]) < noise:
        moments[2] = 0
    odd = max(abs(moments[2]), abs(moments[4]))
    symmetric = odd < max(noise, _SYMMETRY_TOLERANCE * min(1, 1e3 * abs(moments[3] - 3)))
    if symmetric:
        moments[[2, 4]] = 0
        if abs(moments[3] - 3) < max(noise, 1e-12):
            return _build_single_gaussian_solution(2)
    roots, solutions = pearson.solve_nonic(moments)
    if not symmetric or moments[3] < 3:
        return _SolutionSet(solutions, roots=roots)
    note = "The moments are symmetric with heavy tails, so the two means are equal."
    if len(moments) == 5:
        return _SolutionSet(solutions, (note, _NEEDS_SIXTH), roots)
    solutions = np.concatenate([solutions, [pearson.solve_equal_means(moments)]])
    excess = moments[3] - 3  # the formula divides by it, once for the means and twice for weights
    notes = (note,) if len(select_admissible(solutions[-1:])) else (note, _SIXTH_TOO_SMALL)
    return _SolutionSet(solutions, notes, roots, error=odd / excess + noise / excess**2)


def _solve_with_fewer_components(problem: _MomentProblem) -> _SolutionSet | None:
    """Try k − 1 components: moments that they match have only singular solutions for k."""
    family, _, moments, noise = problem
    fewer = problem._replace(family=Family(family.k - 1, False, family.equal_variances))
    fits = select_admissible(_find_solutions(fewer, None).solutions)
    gaps = np.abs(compute_moments_and_jacobians(fits, len(moments))[0][:, 1:] - moments)
    fits = fits[(gaps < 100 * noise.max()).all(axis=1)]
    if not len(fits):
        return None
    components = format_count(fits.shape[2], "Gaussian")
    note = f"These are the moments of {components}, so no more are needed."
    return _SolutionSet(fits, (note,), error=0.0)


def _find_solutions(problem: _MomentProblem, previous: Solutions | None) -> _SolutionSet:
    family, weights, moments, noise = problem
    order = family.order
    if family == _PEARSON_FAMILY:
        return _solve_two_components(moments[:6], noise[4])
    if np.all(np.abs(moments[:order] - gaussian_moments(0, 1, order)[1:])[2:] <= noise[2:order]):
        return _build_single_gaussian_solution(family.k)
    solutions, paths = solve_by_homotopy(family, moments, weights, previous)
    if paths.is_complete:
        return _SolutionSet(solutions, paths=paths)
    fewer = None if family.known_weights else _solve_with_fewer_components(problem)
    return fewer or _SolutionSet(solutions, (paths.shortfall,), paths=paths)


def _bound_rounding_error(jacobians: Array, noise: Array) -> float:
    try:
        inverses = np.linalg.inv(jacobians)[..., -len(noise) :]
    except np.linalg.LinAlgError:
        return math.inf
    return float((np.abs(inverses) @ noise).max(initial=0))


def _solve_and_rank(
    problem: _MomentProblem, mean: float, std: float, previous: MomentSolutions | None
) -> MomentSolutions:
    if previous is not None and not isinstance(previous, MomentSolutions):
        raise ValueError(f"previous must be a MomentSolutions, got {type(previous).__name__}.")
    if not 1 / MAX_MAGNITUDE < std < MAX_MAGNITUDE:
        raise ValueError(f"A standard deviation of {std:.3g} is too extreme to square; rescale.")
    family, _, moments, noise = problem
    # Step 1: solve, and select the admissible solutions.
    solution_set = _find_solutions(problem, previous.paths if previous else None)
    order = family.order
    fits, notes, misfits = select_admissible(solution_set.solutions), list(solution_set.notes), []
    values, jacobians = compute_moments_and_jacobians(fits, len(moments))
    if len(moments) > order:
        misfits = np.abs(values[:, -1] - moments[-1]).tolist()
    elif len(fits) > 1:
        notes.append(f"Give m{format_subscript(order + 1)} to rank the admissible solutions.")
    if not len(fits) and {_NEEDS_SIXTH, _SIXTH_TOO_SMALL}.isdisjoint(notes):
        notes.append(
            explain_inadmissibility(
                solution_set.solutions, solution_set.paths is None or solution_set.paths.is_complete
            )
        )
    # Step 2: bound the effect of rounding in the moments.
    error = solution_set.error
    if error is None:
        error = _bound_rounding_error(family.restrict_jacobians(jacobians), noise[:order])
    if error > MAX_ROUNDING_ERROR:
        distance = (
            f"by 10{format_superscript(math.ceil(math.log10(error)))}"
            if error < 0.1
            else "anywhere"
        )
        notes.append(f"Ill-conditioned: rounding in the moments may move a solution {distance}.")
    # Step 3: rank by misfit. Ties go to the more even weights, regardless of rounding noise.
    ranks = sorted(
        range(len(fits)), key=lambda i: (misfits and round(misfits[i], 8), -min(fits[i, 0]))
    )
    if len(misfits) > 1 and abs(misfits[ranks[1]] - misfits[ranks[0]]) < 1e-8:
        notes.append(f"The first two fit m{format_subscript(order + 1)} equally well.")
    return MomentSolutions(
        family=family,
        standard_solutions=solution_set.solutions,
        admissible=tuple(as_mixture(fits[rank], mean, std) for rank in ranks),
        misfits=tuple(sorted(misfits)),
        rounding_error=float(error),
        roots=solution_set.roots * std**2,
        paths=solution_set.paths,
        mean=mean,
        std=std,
        standard_moments=moments,
        notes=tuple(notes),
    )


def as_family(
    k: int, weights: ArrayLike | None, equal_variances: bool
) -> tuple[Family, list[float]]:
    """Validate the arguments of `solve_moments`, and return the family and its known weights."""
    family = Family(as_integer(k, "k", 1), weights is not None, bool(equal_variances))
    if family.k > family.max_k:
        raise TooLarge(
            f"k = {family.k} has too many solutions. The limit is 3, or 4 with known weights, "
            "or 6 with equal variances."
        )
    return family, [] if weights is None else as_known_weights(weights, family.k)


def as_known_weights(weights: ArrayLike, k: int) -> list[float]:
    """Validate `k` positive weights, and normalize their sum to exactly 1."""
    known_weights = as_weights(weights, "The weights")
    if known_weights.shape != (k,):
        raise ValueError(f"weights must have shape ({k},) for k = {k}, got {known_weights.shape}.")
    if not known_weights.all() or abs(known_weights.sum() - 1) > 1e-6:
        raise ValueError(f"weights must be positive and sum to 1, got {known_weights.tolist()}.")
    return (known_weights / known_weights.sum()).tolist()


def solve_moments(
    moments: Sequence[RingElement] | Array,
    k: int = 2,
    *,
    about: float = 0.0,
    weights: ArrayLike | None = None,
    equal_variances: bool = False,
    previous: MomentSolutions | None = None,
) -> MomentSolutions:
    """Find all mixtures of k Gaussians with the given raw moments.

    Parameters
    ----------
    moments : array_like
        m₁ … m₃ₖ₋₁ of X − `about`. Known `weights` and `equal_variances` each need k − 1 fewer.
        One more moment, if given, ranks the solutions. Fractions are centred exactly.
    k : int, default 2
        The number of components.
    about : float, default 0.0
        The point about which the moments are taken.
    weights : array_like, optional
        The k mixing weights, if they are known.
    equal_variances : bool, default False
        Whether all components share one variance.
    previous : MomentSolutions, optional
        A result for nearby moments, which shortens the homotopy.

    Returns
    -------
    MomentSolutions
        All complex solutions, and the admissible ones, ranked.

    Raises
    ------
    TooLarge
        If k exceeds 3, or 4 with known weights, or 6 with equal variances.

    References
    ----------
    Pearson (1894), Phil. Trans. R. Soc. A 185:71.

    Améndola, Faugère and Sturmfels (2016), J. Algebr. Stat. 7:14.

    Examples
    --------
    >>> truth = Mixture([0.3, 0.7], [-1, 2], [1, 0.5])
    >>> solve_moments(truth.moments(6), 2).best.means.round(6)
    array([-1.,  2.])
    """
    family, known_weights = as_family(k, weights, equal_variances)
    values, order = as_finite(moments, "The moments"), family.order
    if values.shape not in ((order,), (order + 1,)):
        raise ValueError(
            f"k = {family.k} needs the {order} raw moments from m₁ on, and may have one more, "
            f"but their shape is {values.shape}."
        )
    exact = all(isinstance(moment, Rational) for moment in moments)
    std, standard = standardize_moments(list(moments) if exact else values.tolist())
    mean = float(values[0])
    noise = bound_moment_rounding(standard, 0 if exact else 2 * abs(mean) / std)
    if noise[order - 1] > 1e-2 * max(1, np.abs(standard[:order]).max()):
        raise ValueError(
            f"The mean is {abs(mean) / std:.3g} standard deviations from 0, so rounding has "
            "erased the shape from these moments. Centre the data, or use fit_moments."
        )
    return _solve_and_rank(
        _MomentProblem(family, known_weights, standard, noise),
        as_number(about, "about") + mean,
        std,
        previous,
    )


def solve_sample_moments(
    sample: Sample, family: Family, weights: list[float], previous: MomentSolutions | None = None
) -> MomentSolutions:
    """Run `fit_moments` on validated arguments, without the comparison with fewer components."""
    mean, std, moments = sample.compute_standard_moments(family.order + 1)
    problem = _MomentProblem(family, weights, moments, 10 * bound_moment_rounding(moments, 0))
    return _solve_and_rank(problem, mean, std, previous)


def fit_moments(
    values: Sample | SampleLike,
    k: int = 2,
    *,
    counts: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    equal_variances: bool = False,
    previous: MomentSolutions | None = None,
) -> MomentSolutions:
    """Fit a Gaussian mixture to a sample by the method of moments.

    Binned values count at their midpoints, with no Sheppard's correction.

    Parameters
    ----------
    values : array_like, Series, Bins or Sample
        The observations, in one column.
    k : int, default 2
        The number of components.
    counts : array_like, optional
        The frequency of each value, for binned data.
    weights : array_like, optional
        The k mixing weights, if they are known.
    equal_variances : bool, default False
        Whether all components share one variance.
    previous : MomentSolutions, optional
        A result for nearby moments, which shortens the homotopy.

    Returns
    -------
    MomentSolutions
        The solutions, as from `solve_moments`, and whether fewer components fit as well.
    """
    sample = as_sample(values, counts)
    result = solve_sample_moments(sample, *as_family(k, weights, equal_variances), previous)
    result = replace(result, notes=(*result.notes, *format_input_notes(sample)))
    if result.k == 1 or not result.admissible:
        return result

    def iterate_smaller_fits() -> Iterator[Mixture]:
        yield from iterate_single_gaussian(sample, result.standard_moments, result.mean, result.std)
        for count in range(2, len(result.best.means)):
            family = Family(count, equal_variances=bool(equal_variances))
            yield from solve_sample_moments(sample, family, []).admissible[:1]

    count = find_sufficient_count(sample, result.best, iterate_smaller_fits(), result.family)
    notes = (*result.notes, *format_sufficient_count(count))
    return replace(result, sufficient_components=count, notes=notes)
