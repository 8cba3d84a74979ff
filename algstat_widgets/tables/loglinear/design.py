"""Design matrices of hierarchical models. Cells are numbered in row-major order."""

import math
from typing import TYPE_CHECKING

import numpy as np

from ...core.types import Array
from .hierarchy import Facet, Facets

if TYPE_CHECKING:
    from scipy import sparse

type SparseMatrix = sparse.csc_array | sparse.csr_array  # evaluated lazily, without importing scipy


def compute_margin_indices(shape: tuple[int, ...], facet: Facet) -> Array:
    """Return the index of each cell in the flattened margin of `facet`."""
    margin_shape = [size if axis in facet else 1 for axis, size in enumerate(shape)]
    return np.broadcast_to(np.arange(math.prod(margin_shape)).reshape(margin_shape), shape).ravel()


def build_margin_matrix(shape: tuple[int, ...], facets: Facets) -> SparseMatrix:
    """Build the sparse matrix that maps a flattened table to its concatenated margins."""
    from scipy.sparse import csc_array

    starts = np.cumsum([0, *(math.prod(shape[axis] for axis in facet) for facet in facets)])
    rows = (
        np.stack([compute_margin_indices(shape, facet) for facet in facets], axis=1) + starts[:-1]
    )
    pointers = np.arange(0, rows.size + 1, len(facets))
    return csc_array(
        (np.ones(rows.size, np.int64), rows.ravel(), pointers), (starts[-1], len(rows))
    )


def extract_dense_columns(design: SparseMatrix, cells: Array) -> Array:
    """Return the columns `cells` of `design` as a dense array, without zero rows."""
    columns = design[:, cells]
    return columns.tocsr()[np.unique(columns.indices)].toarray()
