"""P-values for conditional independence in mixed data, from the covariance of residuals.

Both variables are regressed on a series basis of the conditioning set that grows with the cases.
The bias of the residual covariance is the product of the two approximation errors, and its variance
is estimated without assuming that the residual variances are constant.

Reference: Shah and Peters (2020), Ann. Stat. 48:1514, for the generalized covariance measure.
"""

import itertools
import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ...core.types import Array
from ..cases import Cases
from ..column_types import ColumnType, find_point_masses
from ..samples import compute_normal_scores
from .features import (
    build_features,
    build_indicators,
    encode_levels,
    normalize_rows,
    orthonormalize_rows,
    transform_column,
)

_MAX_RESPONSE_LEVELS = 12
_MAX_DEGREE = 8
_MAX_TERMS = 130
_MIN_RESIDUAL_DF = 5
_MAX_CACHED_VALUES = 2**23
_PRODUCTS_PER_BLOCK = 2**20
_MIN_STEEP_R_SQUARED = 0.4
_MAX_NEWTON_STEPS = 12


class _Variable(NamedTuple):
    """A column as a response, and as a regressor. Cases run along the last axis."""

    responses: Array
    has_trend: bool  # whether the first of several responses is also tested alone
    codes: Array | None  # the levels of a discrete column
    main_terms: Array
    bounded: Array | None  # the argument of a numeric column's polynomials, in (−1, 1)
    is_observed: Array | None  # false where a censored column is at a limit


def _build_variable(column: Array, column_type: ColumnType) -> _Variable:
    codes, trend = encode_levels(column, column_type), transform_column(column, column_type)
    if codes is not None:
        indicators = build_indicators(codes)
        if column_type == "ordinal":
            responses = build_features(trend, codes)
        else:  # Merging levels keeps the level of the test, and bounds its cost.
            responses = build_indicators(codes % _MAX_RESPONSE_LEVELS)
        has_trend = column_type == "ordinal" and len(responses) > 1
        return _Variable(normalize_rows(responses), has_trend, codes, indicators, None, None)
    main_terms, is_observed = [column], None
    if column_type == "censored":
        limits = find_point_masses(column)
        if not len(limits):  # declared by the user
            extremes = column.min(), column.max()
            limits = np.array([value for value in extremes if (column == value).sum() > 1])
        is_observed = ~np.isin(column, limits)
    elif column_type != "continuous":
        main_terms += [trend, *(column == value for value in find_point_masses(column))]
    bounded = np.tanh(compute_normal_scores(column) / 3)
    terms = normalize_rows(np.array(main_terms))
    return _Variable(normalize_rows(trend[None]), False, None, terms, bounded, is_observed)


@cache
def _list_monomials(variable_count: int, degree: int) -> list[tuple[int, int]]:
    """List monomials by degree, each as (index of a lower monomial, variable); 0 is constant."""
    indices: dict[tuple[int, ...], int] = {(): 0}
    for size in range(1, degree + 1):
        for factors in itertools.combinations_with_replacement(range(variable_count), size):
            indices[factors] = len(indices)
    return [(indices[factors[:-1]], factors[-1]) for factors in indices if factors]


def _choose_degree(variable_count: int, max_terms: float, max_degree: int) -> int:
    """Return the highest degree with at most `max_terms` nonconstant monomials."""
    degree = 0
    while (
        degree < max_degree and math.comb(variable_count + degree + 1, degree + 1) <= max_terms + 1
    ):
        degree += 1
    return degree


def _build_series(bounded: Array, indicators: Array) -> list[Array]:
    """Return polynomials in the rows of `bounded`, and their products with `indicators`."""
    variable_count, case_count = bounded.shape
    max_terms = min(case_count / 5, 4.5 * case_count ** (1 / 3), _MAX_TERMS)
    max_degree = min(round(1.5 * case_count**0.2), _MAX_DEGREE)
    degree = _choose_degree(variable_count, max_terms, max_degree)
    monomials = _list_monomials(variable_count, degree)
    series = np.ones((len(monomials) + 1, case_count))
    for index, (lower, variable) in enumerate(monomials, 1):
        np.multiply(series[lower], bounded[variable], out=series[index])
    terms = [series[1:]]
    if degree < 2 and variable_count <= max_terms:
        terms.append(bounded**2)
    if len(indicators):
        shared_degree = _choose_degree(variable_count, max_terms / len(indicators), degree - 1)
        shared = series[1 : math.comb(variable_count + shared_degree, shared_degree)]
        terms.append((indicators[:, None] * shared).reshape(-1, case_count))
    return terms


def _find_uncensored(given: Sequence[_Variable], case_count: int) -> Array:
    masks = [variable.is_observed for variable in given if variable.is_observed is not None]
    return np.flatnonzero(np.all(masks, axis=0)) if masks else np.arange(case_count)


def _fit_logistic(design: Array, outcomes: Array) -> Array:
    """Return the fitted probabilities of Boolean `outcomes`; `design` has rows of unit variance."""
    from scipy.special import expit

    ridge = 1e-3 * np.eye(len(design))  # keeps the coefficients finite under separation
    coefficients, fitted = np.zeros(len(design)), np.full(len(outcomes), 0.5)
    for _ in range(_MAX_NEWTON_STEPS):
        gradient = design @ (outcomes - fitted) - ridge @ coefficients
        step = np.linalg.solve((design * (fitted * (1 - fitted))) @ design.T + ridge, gradient)
        coefficients += step
        fitted = expit(coefficients @ design)
        if gradient @ step < 0.1:
            break
    return fitted


class _Projection:
    """Least squares on one conditioning set.

    Cases where a censored member is at a limit are left out: its true value is unknown there, so
    conditioning on the recorded value would leave a dependence.
    """

    def __init__(self, given: Sequence[_Variable], case_count: int) -> None:
        rows = _find_uncensored(given, case_count)
        self._rows, case_count = slice(None) if len(rows) == case_count else rows, len(rows)
        self._residuals: dict[int, list[Array]] = {}
        self.residual_df, self.value_count = 0, case_count
        if case_count <= _MIN_RESIDUAL_DF:
            return
        is_saturated = self._assign_strata(given, case_count)
        terms = [variable.main_terms[:, self._rows] for variable in given if variable.codes is None]
        indicators = np.vstack(
            [np.empty((0, case_count))]
            + [
                variable.main_terms[:, self._rows]
                for variable in given
                if variable.codes is not None
            ]
        )
        self._linear_terms = [indicators, *terms] if terms else []
        self.value_count += indicators.size + sum(term.size for term in terms)
        if bounded := [
            variable.bounded[self._rows] for variable in given if variable.bounded is not None
        ]:
            terms += _build_series(np.array(bounded), indicators)
        design = np.vstack([indicators[:0] if is_saturated else indicators, *terms])
        design /= np.sqrt(np.einsum("ij,ij->i", design, design)).clip(1e-300)[:, None]
        self._basis = orthonormalize_rows(self._center_within_strata(design))
        leverage = np.einsum("ij,ij->j", self._basis, self._basis) + 1 / self._sizes[self._strata]
        self.variance_weights = 1 / (1 - leverage).clip(1e-3)
        self.residual_df = case_count - len(self._sizes) - len(self._basis)
        self.value_count += self._basis.size

    def _assign_strata(self, given: Sequence[_Variable], case_count: int) -> bool:
        """Give each combination of levels its own mean, if the cases suffice for that."""
        self._strata, self._sizes = np.zeros(case_count, np.intp), np.array([case_count])
        strata, sizes = self._strata, self._sizes
        for variable in given:
            if variable.codes is not None:
                cells = strata * (len(variable.main_terms) + 1) + variable.codes[self._rows]
                counts = np.bincount(cells)
                strata, sizes = ((counts > 0).cumsum() - 1)[cells], counts[counts > 0]
                if len(sizes) > case_count / 2:
                    return False
        self._strata, self._sizes = strata, sizes
        return True

    def _center_within_strata(self, rows: Array) -> Array:
        if len(self._sizes) == 1 or not len(rows):
            return rows - rows.mean(axis=1, keepdims=True)
        means = np.array([np.bincount(self._strata, row) for row in rows]) / self._sizes
        fitted = means.take(self._strata, axis=1)
        return np.subtract(rows, fitted, out=fitted)

    def _project_out(self, rows: Array) -> Array:
        centered = self._center_within_strata(rows)
        centered -= centered @ self._basis.T @ self._basis
        return centered

    def _refit_steps(self, variable: _Variable, responses: Array, residuals: Array) -> Array:
        """Return the residuals of a discrete or censored column after logistic fits of its steps.

        Polynomials cannot follow a steep step, and the error that two variables share would
        count as a dependence.
        """
        case_count, (indicators, *numeric) = responses.shape[1], self._linear_terms
        if len(responses) > 1 and not variable.has_trend:  # a level may lie between two others
            numeric += [terms[:1] ** 2 for terms in numeric]
        terms = normalize_rows(np.vstack([indicators, *numeric])) * math.sqrt(case_count)
        design, trend = np.vstack([np.ones(case_count), terms]), responses[0]
        if variable.is_observed is not None:
            for limit in np.unique(trend[~variable.is_observed[self._rows]]):
                gated = normalize_rows(_fit_logistic(design, trend == limit) * design)
                basis = orthonormalize_rows(self._project_out(gated))
                residuals = residuals - residuals @ basis.T @ basis
            return residuals
        if variable.has_trend:
            levels, first_cases = np.unique(trend, return_index=True)
            exceedances = [_fit_logistic(design, trend >= level) for level in levels[1:]]
            means = np.diff(responses[:, first_cases]) @ np.array(exceedances)
        else:
            means = np.array(
                [np.ptp(row) * _fit_logistic(design, row > row.min()) for row in responses]
            )
        return self._project_out(responses - means)

    def get_residuals(self, index: int, variable: _Variable) -> list[Array]:
        """Return orthonormal residuals of all responses, then of the trend if there is one."""
        if index not in self._residuals:
            responses = variable.responses[:, self._rows]
            residuals = self._project_out(responses)
            has_steps = variable.codes is not None or variable.is_observed is not None
            if self._linear_terms and has_steps:
                totals = responses.var(axis=1)
                unexplained = (residuals.var(axis=1) / totals.clip(1e-300))[totals > 1e-20]
                if unexplained.min(initial=1) < 1 - _MIN_STEEP_R_SQUARED:
                    residuals = self._refit_steps(variable, responses, residuals)
            blocks = [residuals, residuals[:1]] if variable.has_trend else [residuals]
            self._residuals[index] = [orthonormalize_rows(block) for block in blocks]
            self.value_count += residuals.size
        return self._residuals[index]

    def compute_pvalue(self, x: Array, y: Array) -> float:
        """Refer Pillai's trace of the residuals to two null laws, and return the larger p-value.

        The first assumes constant variances. The second is a gamma law with the moments under
        random signs of each case's product, and alone would reject too often for rare levels.
        """
        from scipy.special import betainc, gammaincc

        smaller, larger = sorted((len(x), len(y)))
        if not smaller or self.residual_df - larger < _MIN_RESIDUAL_DF:
            return 1.0
        cross = (x @ y.T).ravel()
        trace = cross @ cross
        error_df = smaller * (self.residual_df - larger)
        pooled_pvalue = betainc(error_df / 2, len(cross) / 2, max(1 - trace / smaller, 0))
        norms = np.einsum("ij,ij->j", x, x) * np.einsum("ij,ij->j", y, y) * self.variance_weights
        mean = norms.sum()
        squared_norm = mean**2 if larger == 1 else self._compute_covariance_norm(x, y)
        variance = 2 * (squared_norm - norms @ norms)
        if variance <= 1e-9 * mean**2:  # one case carries the whole statistic
            return 1.0
        return float(max(pooled_pvalue, gammaincc(mean**2 / variance, trace * mean / variance)))

    def _compute_covariance_norm(self, x: Array, y: Array) -> float:
        """Return the squared Frobenius norm of the robust covariance of the products."""
        width, weighted = len(x) * len(y), x * np.sqrt(self.variance_weights)
        covariance, step = np.zeros((width, width)), _PRODUCTS_PER_BLOCK // width
        for start in range(0, x.shape[1], step):
            block = slice(start, start + step)
            products = (weighted[:, None, block] * y[:, block]).reshape(width, -1)
            covariance += products @ products.T
        return float(np.vdot(covariance, covariance))


class ResidualTester:
    """A regression test on `cases`, with a cache of the fits on recent conditioning sets."""

    def __init__(self, cases: Cases) -> None:
        self._case_count = cases.size
        self._variables = [
            _build_variable(column, column_type)
            for column, column_type in zip(cases.values, cases.column_types.values(), strict=True)
        ]
        self._projections: dict[tuple[int, ...], _Projection] = {}
        self._cached_value_count = 0

    def count_uncensored(self, given: Sequence[int]) -> int:
        """Return the number of cases that a test with this conditioning set uses."""
        return len(_find_uncensored([self._variables[index] for index in given], self._case_count))

    def compute_pvalue(self, x: int, y: int, given: Sequence[int]) -> float:
        """Return the p-value of x ⊥ y | given, for column indices."""
        if self._cached_value_count > _MAX_CACHED_VALUES:
            self._projections, self._cached_value_count = {}, 0
        key = tuple(sorted(given))
        if (projection := self._projections.get(key)) is None:
            projection = _Projection([self._variables[index] for index in key], self._case_count)
            self._projections[key] = projection
        else:
            self._cached_value_count -= projection.value_count
        pvalue = 1.0
        if projection.residual_df > _MIN_RESIDUAL_DF:
            x_residuals, y_residuals = (
                projection.get_residuals(index, self._variables[index]) for index in (x, y)
            )
            pvalue = projection.compute_pvalue(x_residuals[0], y_residuals[0])
            if (
                len(x_residuals) + len(y_residuals) > 2
            ):  # Bonferroni over any dependence and a trend
                pvalue = min(
                    2 * pvalue, 2 * projection.compute_pvalue(x_residuals[-1], y_residuals[-1]), 1.0
                )
        self._cached_value_count += projection.value_count
        return pvalue
