"""Maximum likelihood for log-linear models. Tables are flat here, and designs sparse."""

from collections.abc import Sequence

import numpy as np

from ...core.errors import TooLarge
from ...core.types import Array
from .design import SparseMatrix

MAX_DENSE_ROWS = 5000
_TOLERANCE = 1e-13
_MAX_SWEEPS = 500
_TRIAL_SWEEPS, _TRIAL_TOTAL = 100, 10**7


def find_candidate_support(design: SparseMatrix, counts: Array) -> Array:
    """Return a mask of the cells that contribute to no sufficient statistic that is 0."""
    return design.T @ (design @ counts == 0) == 0


def find_facial_set(design: SparseMatrix, counts: Array, candidates: Array) -> Array:
    """Return a mask of the cells that are positive in some real table with the same statistics.

    The extended MLE is positive on exactly these (Fienberg and Rinaldo 2012). One linear program
    finds them: it looks for a direction with Au = 0 that raises as many zeros as it can.
    """
    from scipy import optimize, sparse

    zeros = np.flatnonzero(candidates & (counts == 0))
    if not len(zeros):
        return candidates
    positive = np.flatnonzero(counts)
    # A zero cell's increase is a rewarded part of at most 1, plus an unbounded part.
    matrix = sparse.hstack([design[:, zeros], design[:, zeros], design[:, positive]])
    sizes = len(zeros), len(zeros), len(positive)
    bounds = np.repeat([(0, 1), (0, np.inf), (-np.inf, np.inf)], sizes, axis=0)
    costs = np.repeat([-1, 0, 0], sizes)
    increase = optimize.linprog(costs, A_eq=matrix, b_eq=np.zeros(design.shape[0]), bounds=bounds).x
    facial_set = candidates.copy()
    facial_set[zeros] = increase[: len(zeros)] > 0.5
    return facial_set


def _compute_gram_matrix(design: SparseMatrix, weights: Array) -> Array:
    if design.shape[0] > MAX_DENSE_ROWS:
        raise TooLarge(
            f"The model has {design.shape[0]:,} sufficient statistics; with a boundary or slow "
            f"convergence, the limit is {MAX_DENSE_ROWS:,}."
        )
    return (design.multiply(weights) @ design.T).toarray()


def compute_rank(design: SparseMatrix, cells: Array) -> int:
    """Compute the rank of the columns of `design` in the mask `cells`."""
    gram = _compute_gram_matrix(design, cells.astype(float))
    scale = np.sqrt(np.maximum(gram.diagonal(), 1))
    return int(np.linalg.matrix_rank(gram / scale / scale[:, None], hermitian=True))


def run_proportional_fitting(
    margins: Sequence[Array], counts: Array, start: Array, sweeps: int = _MAX_SWEEPS
) -> tuple[Array, bool]:
    """Run iterative proportional fitting; return the table and whether it converged."""
    targets, fitted = [np.bincount(index, counts) for index in margins], start.astype(float)
    for _ in range(sweeps):
        max_change = 0.0
        for index, target in zip(margins, targets, strict=True):
            current = np.bincount(index, fitted)
            factors = np.divide(target, current, out=np.ones_like(current), where=current > 0)
            fitted *= factors[index]
            max_change = max(max_change, np.abs(factors - 1).max())
        if max_change < _TOLERANCE:
            return fitted, True
    return fitted, False


def _fit_by_newton(design: SparseMatrix, counts: Array, start: Array) -> Array:
    """Maximize the Poisson likelihood by Newton's method, from a table on the model."""
    fitted = start.astype(float)
    for _ in range(200):
        gram = _compute_gram_matrix(design, fitted)
        scale = np.sqrt(np.maximum(gram.diagonal(), 1e-300))
        gradient = design @ (counts - fitted) / scale
        direction = np.linalg.lstsq(gram / scale / scale[:, None], gradient, rcond=1e-13)[0]
        step = np.where(fitted > 0, design.T @ (direction / scale), 0)
        max_step = np.abs(step).max()
        fitted *= np.exp(step / max(max_step, 1))
        if max_step < 1e-9:
            return fitted
    raise ValueError("The fit does not converge. Are the entries of the design of similar size?")


def compute_extended_mle(
    design: SparseMatrix,
    margins: Sequence[Array] | None,
    counts: Array,
    cells: Array,
    is_decomposable: bool,
) -> Array:
    """Compute the MLE, which is 0 outside `cells`. `margins` is None for a general design."""
    # For a boundary MLE the error decays like 1/sweeps. So fast convergence, with no huge count
    # to mask a change, shows that the linear program is not needed.
    if margins and (is_decomposable or counts.sum() <= _TRIAL_TOTAL):
        fitted, has_converged = run_proportional_fitting(margins, counts, cells, _TRIAL_SWEEPS)
        if has_converged:
            return fitted
    fitted, has_converged = find_facial_set(design, counts, cells), False
    if margins:
        fitted, has_converged = run_proportional_fitting(margins, counts, fitted)
    return fitted if has_converged else _fit_by_newton(design, counts, fitted)
