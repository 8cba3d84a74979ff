"""All critical points of the likelihood, and their number for general data."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import override

import numpy as np

from ..algebra.systems.homotopy import Solutions, is_real
from ..algebra.systems.monodromy import DEFAULT_SECONDS
from ..core.formatting import format_count, format_fixed, format_list
from ..core.progress import ProgressMonitor
from ..core.report import Report, Summary
from ..core.types import Array
from ..core.validation import make_read_only
from .bounded import maximize_within_bounds
from .counts import CountsLike, as_nonnegative_array, log_likelihood
from .model import Formulas, Model

_ZERO_COUNT_FACTOR = 1e-7  # replaces a zero count, relative to the least positive count
_SINGULAR_TOLERANCE = 1e-3
_LOG_LIKELIHOOD_TOLERANCE = 1e-7  # of the log-likelihood per observation
_NONCRITICAL_MAXIMUM_NOTE = "The likelihood is highest at a boundary, singular or limiting point."
_TIMEOUT_ADVICE = "Raise seconds=, or use a model with fewer parameters or lower degrees."


def _fill_empty_cells(counts: Array) -> Array:
    return np.where(counts > 0, counts, _ZERO_COUNT_FACTOR * counts[counts > 0].min())


def _as_model(model: Model | Formulas) -> Model:
    return model if isinstance(model, Model) else Model(model)


@dataclass(frozen=True, repr=False, eq=False)
class MLDegree(Report):
    """The maximum likelihood degree of a model.

    Attributes
    ----------
    degree : int
        The number of complex critical distributions that were found for generic data.
    confirmed : bool
        Whether a trace test showed that no critical point is missing.
    evidence : str
        A sentence that says how `degree` was established.
    """

    degree: int
    confirmed: bool
    evidence: str

    @override
    def summary(self) -> Summary:
        return Summary(f"ML degree {self.degree}", notes=[self.evidence])


def ml_degree(model: Model | Formulas, *, seconds: float | None = DEFAULT_SECONDS) -> MLDegree:
    """Count the complex distributions that are critical points for generic data.

    Parameters
    ----------
    model : Model or sequence
        The model, or its formulas.
    seconds : float or None
        The time limit.

    Returns
    -------
    MLDegree
        The count, and whether a trace test confirmed it.

    Raises
    ------
    TooLarge
        If `seconds` is exceeded, or the degree exceeds 1,500.

    References
    ----------
    Hoşten, Khetan and Sturmfels (2005), Found. Comput. Math. 5:389.

    Examples
    --------
    >>> ml_degree(["(1 - t)^2", "2t(1 - t)", "t^2"]).degree
    1
    """
    with ProgressMonitor("The ML degree", seconds=seconds, advice=_TIMEOUT_ADVICE):
        start = _as_model(model).start_system
    return MLDegree(start.degree, start.confirmed, start.evidence)


@dataclass(frozen=True, repr=False, eq=False)
class CriticalPoint(Report):
    """A critical point of the likelihood.

    Attributes
    ----------
    distribution : ndarray
        The probabilities, which may be negative or complex.
    parameters : ndarray or None
        One preimage, or None if the model has redundant parameters.
    kind : str
        "maximum", "saddle" or "minimum" in the simplex, and otherwise "negative" or
        "complex". It is "singular" where several positive points coincide for non-generic
        data, and "boundary" for a maximum of the model that is not a smooth critical point.
    log_likelihood : float or None
        The value Σ uᵢ log pᵢ, or None outside the simplex.
    in_bounds : bool
        Whether a real preimage was found within the model's bounds, if it has any.
    """

    distribution: Array
    parameters: Array | None
    kind: str
    log_likelihood: float | None
    in_bounds: bool

    def _format_row(self) -> list[str]:
        kind = self.kind + ("" if self.in_bounds else ", out of bounds")
        if self.log_likelihood is None:
            return [self.kind, "", ""]
        return [
            kind,
            format_fixed(self.log_likelihood),
            format_list(map(format_fixed, self.distribution.flat), 9),
        ]

    @override
    def summary(self) -> Summary:
        return Summary(
            "Critical point", [self._format_row()], ["kind", "log-likelihood", "distribution"]
        )


@dataclass(frozen=True, repr=False, eq=False)
class CriticalPoints(Report):
    """The critical points of the likelihood for given counts.

    Attributes
    ----------
    points : tuple of CriticalPoint
        The distinct critical distributions: the positive ones first, by decreasing
        likelihood.
    ml_degree : MLDegree
        The number of critical points for generic data.
    paths : Solutions
        The result of the parameter homotopy.
    notes : tuple of str
        Warnings about empty cells, missing paths and the global maximum.
    model : Model
        The model.
    counts : ndarray
        The counts, flattened.
    """

    points: tuple[CriticalPoint, ...]
    ml_degree: MLDegree
    paths: Solutions
    notes: tuple[str, ...]
    model: Model
    counts: Array

    @property
    def positive(self) -> tuple[CriticalPoint, ...]:
        """The critical points in the simplex, by decreasing likelihood."""
        return tuple(point for point in self.points if point.log_likelihood is not None)

    @property
    def maxima(self) -> tuple[CriticalPoint, ...]:
        """The local maxima among `positive`."""
        return tuple(point for point in self.points if point.kind == "maximum")

    @property
    def real_count(self) -> int:
        """The number of critical points with a real distribution."""
        return sum(point.kind != "complex" for point in self.points)

    @cached_property
    def best(self) -> CriticalPoint:
        """The maximum likelihood estimate within the bounds of the model.

        This is the highest critical point in bounds, unless a numerical search finds a higher
        likelihood. That point is not among `points`, and has the kind "boundary".
        """
        model, counts = self.model, self.counts
        critical = next((point for point in self.positive if point.in_bounds), None)
        optimum = maximize_within_bounds(model, _fill_empty_cells(counts))
        if optimum is not None:
            candidate = _build_critical_point(model, *optimum, "boundary", counts)
            if critical is None or _get_log_likelihood(candidate) > (
                _get_log_likelihood(critical) + _LOG_LIKELIHOOD_TOLERANCE * counts.sum()
            ):
                return candidate
        if critical is None:
            raise ValueError("Found no parameters within the bounds that give a distribution.")
        return critical

    @override
    def summary(self) -> Summary:
        rows = [point._format_row() for point in self.positive]
        with suppress(ValueError):
            if self.best.kind == "boundary":
                rows.append(["maximum in bounds, not critical", *self.best._format_row()[1:]])
        return Summary(
            f"{format_count(len(self.points), 'critical point')}, {self.real_count} real, "
            f"{len(self.positive)} positive",
            rows,
            header=["kind", "log-likelihood", "distribution"] if rows else [],
            notes=[self.ml_degree.evidence, *self.notes],
        )


def _get_log_likelihood(point: CriticalPoint) -> float:
    return -np.inf if point.log_likelihood is None else point.log_likelihood


def _classify_by_hessian(tangents: Array, hessian: Array) -> str:
    """Classify a point by its Hessian along real tangents, as the parameters may be complex."""
    directions = np.linalg.svd(np.vstack([tangents.real, tangents.imag]))[2][: len(tangents)]
    change = np.linalg.lstsq(tangents.T, directions.T, rcond=None)[0]
    curvatures = np.linalg.eigvalsh((change.T @ hessian @ change).real)
    return "maximum" if curvatures.max() < 0 else "minimum" if curvatures.min() > 0 else "saddle"


def _build_critical_point(
    model: Model, values: Array, p: Array, kind: str, counts: Array
) -> CriticalPoint:
    values, in_bounds = values.real if is_real(values).all() else values, True
    if model.bounds or model.is_identifiable:
        low, high = model.bounds or (-np.inf, np.inf)
        in_bounds = bool(np.isrealobj(values) and low <= values.min() and values.max() <= high)
    value = None if kind in ("complex", "negative") else float(log_likelihood(p.ravel(), counts))
    parameters = make_read_only(values) if model.is_identifiable else None
    return CriticalPoint(make_read_only(p), parameters, kind, value, in_bounds)


def _iterate_regular_points(
    model: Model, paths: Solutions, counts: Array
) -> Iterator[CriticalPoint]:
    values, tangents = model.complete_parameters(paths.points), model.compute_tangents(paths.points)
    hessians = model.system.compute_jacobians(paths.points, paths.parameters)
    for index, p in enumerate(model.evaluate(values)):
        kind = "complex"
        if is_real(p).all():
            p = p.real
            kind = (
                _classify_by_hessian(tangents[index], hessians[index])
                if p.min() > 0
                else "negative"
            )
        yield _build_critical_point(model, values[index], p, kind, counts)


def _iterate_singular_points(
    model: Model, paths: Solutions, counts: Array
) -> Iterator[CriticalPoint]:
    """Yield the positive distributions at singular endpoints, to about four digits."""
    values, distinct_distributions = model.complete_parameters(paths.singular), list[Array]()
    for parameters, p in zip(values, model.evaluate(values), strict=True):
        is_new = all(
            np.abs(p - other).max() > _SINGULAR_TOLERANCE for other in distinct_distributions
        )
        if is_new and is_real(p, _SINGULAR_TOLERANCE).all() and p.real.min() > 0:
            distinct_distributions.append(p)
            yield _build_critical_point(model, parameters, p.real, "singular", counts)


def _assign_real_preimages(model: Model, points: list[CriticalPoint]) -> Iterator[CriticalPoint]:
    """Yield `points`, with a real preimage within the bounds wherever one can be found."""
    unresolved = [
        point
        for point in points
        if point.kind in ("maximum", "saddle", "minimum", "singular")
        and (not point.in_bounds or np.iscomplexobj(np.asarray(point.parameters)))
    ]
    tolerances = [
        _SINGULAR_TOLERANCE if point.kind == "singular" else 1e-10 for point in unresolved
    ]
    preimages = model.find_preimages([point.distribution for point in unresolved], tolerances)
    preimage_by_point = dict(zip(unresolved, preimages, strict=True))
    for point in points:
        if (values := preimage_by_point.get(point)) is None:
            yield point
        else:
            parameters = make_read_only(values) if model.is_identifiable else None
            yield replace(point, parameters=parameters, in_bounds=True)


def _get_sort_key(point: CriticalPoint) -> tuple[float, bool, list[float]]:
    """Order by decreasing likelihood, with ties broken by the distribution and not by rounding."""
    value = float(f"{_get_log_likelihood(point):.11g}")
    return -value, point.kind == "complex", point.distribution.real.round(8).tolist()


def _list_optimality_warnings(
    model: Model, points: list[CriticalPoint], counts: Array
) -> list[str]:
    """Return the reasons why `points[0]` may not be the model's global maximum."""
    value = points[0].log_likelihood if points else None
    if value is None:
        return [f"No critical point is a positive distribution. {_NONCRITICAL_MAXIMUM_NOTE}"]
    sampled_maximum = log_likelihood(model.parameter_samples[1], counts).max(initial=-np.inf)
    if (
        points[0].kind not in ("maximum", "singular")
        or sampled_maximum > value + 1e-6 * counts.sum()
    ):
        return [_NONCRITICAL_MAXIMUM_NOTE]
    if not points[0].in_bounds:
        return ["The highest critical point needs parameters out of bounds."]
    return []


def critical_points(
    model: Model | Formulas,
    counts: CountsLike | Mapping[object, float],
    *,
    previous: CriticalPoints | None = None,
    seconds: float | None = DEFAULT_SECONDS,
) -> CriticalPoints:
    """Solve the likelihood equations for given counts.

    Parameters
    ----------
    model : Model or sequence
        The model, or its formulas.
    counts : array_like, Table or mapping
        The count of each outcome, in the model's shape or flattened.
    previous : CriticalPoints, optional
        A result for nearby counts, from which the paths are shorter.
    seconds : float or None
        The time limit.

    Returns
    -------
    CriticalPoints
        All critical points, with the global maximum as `best`.

    Raises
    ------
    TooLarge
        If `seconds` is exceeded.

    Examples
    --------
    >>> critical_points(["(1 - t)^2", "2t(1 - t)", "t^2"], [30, 50, 20]).best.parameters.round(9)
    array([0.45])
    """
    model = _as_model(model)
    if previous is not None and not isinstance(previous, CriticalPoints):
        raise ValueError(f"previous must be a CriticalPoints, got {type(previous).__name__}.")
    counts = list(counts.values()) if isinstance(counts, Mapping) else counts
    table = as_nonnegative_array(counts, "Counts")
    is_flat = table.ndim == 1 or len(model.shape) == 1
    if table.shape != model.shape and not (is_flat and table.size == np.prod(model.shape)):
        raise ValueError(f"counts must have the model's shape {model.shape}, got {table.shape}.")
    if not table.any():
        raise ValueError("Counts are empty: they are all zero.")
    u, notes = table.ravel(), []
    if not u.all():
        notes.append("Empty cells count as very small, so points on the boundary are approximate.")
    filled = _fill_empty_cells(u)
    with ProgressMonitor("The likelihood equations", seconds=seconds, advice=_TIMEOUT_ADVICE):
        start = model.start_system
        paths = start.solve(filled / filled.mean(), previous=previous.paths if previous else None)
    points = [*_iterate_regular_points(model, paths, u), *_iterate_singular_points(model, paths, u)]
    points = sorted(_assign_real_preimages(model, points), key=_get_sort_key)
    notes += [paths.shortfall] * (not paths.has_all_paths) + _list_optimality_warnings(
        model, points, u
    )
    return CriticalPoints(
        tuple(points), ml_degree(model), paths, tuple(notes), model, make_read_only(u.copy())
    )
