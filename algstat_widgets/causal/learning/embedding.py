"""The blocks of numeric features on which the mixed score fits its Gaussian likelihood."""

import math

import numpy as np

from ...core.errors import TooLarge
from ...core.types import Array
from ..cases import Cases
from .features import build_features, encode_levels, normalize_rows, transform_column

RIDGE = 1e-6  # keeps determinants positive when one column's levels determine another's
MAX_FEATURES = 5_000


def compute_log_determinant(matrices: Array) -> Array:
    """Return the logarithm of the determinant of each positive definite matrix."""
    return np.linalg.slogdet(matrices)[1]


def _has_nonmonotone_effect(block: Array, others: list[Array]) -> bool:
    """Return whether the rows of `block` after the trend raise the BIC of some pair of columns."""
    case_count = block.shape[1]
    for other in others:
        for cross in block[1:] @ other[:1].T, block[1:] @ other.T:
            unexplained = (1 + RIDGE) * np.eye(len(cross)) - cross @ cross.T
            if -case_count * compute_log_determinant(unexplained) > cross.size * math.log(
                case_count
            ):
                return True
    return False


def embed_cases(cases: Cases) -> list[Array]:
    """Return orthonormal rows for each column: its transformed values, or its level contrasts.

    An ordinal column keeps only its trend, unless the other contrasts explain some column. So
    Likert items cost one parameter per edge, and nominal codes are still read as nominal.
    """
    blocks, column_types, feature_count = [], list(cases.column_types.values()), 0
    for column, column_type in zip(cases.values, column_types, strict=True):
        trend, codes = transform_column(column, column_type), encode_levels(column, column_type)
        blocks.append(np.linalg.qr(normalize_rows(build_features(trend, codes)).T)[0].T)
        if (feature_count := feature_count + len(blocks[-1])) > MAX_FEATURES:
            raise TooLarge(
                f"The mixed score takes at most {MAX_FEATURES:,} numeric columns and levels in "
                "all. Use pc, or fewer columns."
            )
    return [
        block[:1]
        if column_types[index] == "ordinal"
        and not _has_nonmonotone_effect(block, blocks[:index] + blocks[index + 1 :])
        else block
        for index, block in enumerate(blocks)
    ]
