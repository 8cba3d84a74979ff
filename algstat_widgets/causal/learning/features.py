"""Numeric features of typed columns, shared by the regression test, the mixed score and IDA."""

import numpy as np

from ...core.types import Array
from ..cases import Cases
from ..column_types import MAX_ORDINAL_LEVELS, ColumnType
from ..samples import Columns, Covariance, as_categories, compute_normal_scores

MIN_MIXED_CASES = 20
_RANK_TOLERANCE = 1e-9


def encode_levels(column: Array, column_type: ColumnType) -> Array | None:
    """Return codes 0, 1, … if the column is modelled level by level, and otherwise None."""
    if column_type not in ("categorical", "ordinal"):
        return None
    levels, codes = np.unique(column, return_inverse=True)
    return codes if column_type == "categorical" or len(levels) <= MAX_ORDINAL_LEVELS else None


def build_indicators(codes: Array, first_level: int = 1) -> Array:
    """Return one row of zeros and ones for each level from `first_level` on."""
    return (codes == np.arange(first_level, codes.max() + 1)[:, None]).astype(float)


def transform_column(column: Array, column_type: ColumnType) -> Array:
    """Return the column on the scale where its regression on others is closest to linear."""
    if column_type == "count":
        return np.log1p(column)
    return column if column_type == "continuous" else compute_normal_scores(column)


def build_features(trend: Array, codes: Array | None) -> Array:
    """Return `trend` as the first row, then indicators that complete a basis of the levels."""
    return trend[None] if codes is None else np.vstack([trend, build_indicators(codes, 2)])


def orthonormalize_rows(rows: Array) -> Array:
    """Return an orthonormal basis of the span of `rows`, whose norms must be at most about 1."""
    from scipy.linalg.blas import dtrmm
    from scipy.linalg.lapack import dpstrf, dtrtri

    gram = rows @ rows.T
    if not len(rows) or gram.diagonal().max() <= _RANK_TOLERANCE:
        return rows[:0]
    if len(rows) == 1:
        return rows / np.sqrt(gram)
    factor, pivots, rank, _ = dpstrf(gram, _RANK_TOLERANCE, lower=1)
    inverse = dtrtri(factor[:rank, :rank], lower=1)[0]
    independent = rows[pivots[:rank] - 1].T  # Fortran order, so that BLAS works in place
    return dtrmm(1.0, inverse, independent, side=1, lower=1, trans_a=1, overwrite_b=1).T


def normalize_rows(rows: Array) -> Array:
    """Return `rows` with mean 0 and norm 1. A constant row becomes 0."""
    shifted = rows - rows[:, :1]
    shifted -= shifted.mean(axis=1, keepdims=True)
    return shifted / np.linalg.norm(shifted, axis=1, keepdims=True).clip(1e-300)


def check_mixed_cases(cases: Cases, method: str) -> None:
    """Raise if there are too few cases, or columns are duplicates or collinear."""
    if cases.size < MIN_MIXED_CASES:
        raise ValueError(
            f"{method} needs at least {MIN_MIXED_CASES} rows, not {cases.size}. If all columns "
            'are measurements, pass types="continuous".'
        )
    is_discrete = np.array([kind == "categorical" for kind in cases.column_types.values()])
    for selected, validate in (is_discrete, as_categories), (~is_discrete, Covariance.from_data):
        if selected.any():
            nodes = tuple(cases.nodes[index] for index in np.flatnonzero(selected))
            validate(Columns(nodes, cases.values[selected]))
