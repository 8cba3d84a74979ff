"""Maximum likelihood on a table of dyads."""

import numpy as np

from ..core.types import Array
from ..tables.loglinear.design import SparseMatrix
from ..tables.loglinear.estimation import find_candidate_support, find_facial_set
from .dyads import DyadTable


def _fit_by_newton_cg(table: DyadTable, support: Array, max_iterations: int) -> Array | None:
    """Return the probability (for counts, the mean) of each state, or None on divergence.

    Conjugate gradients find each step, so the Hessian is never formed.
    """
    from scipy.sparse.linalg import LinearOperator, cg

    design, dyads, counts = table.design, table.dyads[:, None], table.counts
    is_poisson, squares = counts.shape[1] == 1, design.power(2)

    def center_rows(logs: Array, p: Array) -> Array:
        return logs if is_poisson else logs - np.einsum("ij,ij->i", p, logs)[:, None]

    def normalize_rows(weights: Array) -> Array:
        return weights if is_poisson else weights / np.einsum("ij->i", weights)[:, None]

    density = max(counts[:, -1].sum() + counts[:, 1:-1].sum() / 2, 1) / (dyads.sum() + 1)
    edges_in_state = {1: [1], 2: [0, 1], 4: [0, 1, 1, 2]}[counts.shape[1]]
    p = normalize_rows(support * density ** np.array(edges_in_state, float))
    for _ in range(max_iterations):
        mass = dyads * p

        def multiply_by_hessian(v: Array, p: Array = p, mass: Array = mass) -> Array:
            return (
                design @ (mass * center_rows((design.T @ v).reshape(p.shape), p)).ravel()
                + 1e-11 * v
            )

        gradient = design @ (counts - mass).ravel()
        diagonal = squares @ (mass if is_poisson else mass * (1 - p)).ravel() + 1e-6
        shape = len(gradient), len(gradient)
        preconditioner = LinearOperator(shape, lambda v, d=diagonal: v / d, dtype=float)
        absolute_tolerance = 1e-14 * np.linalg.norm(design @ counts.ravel())
        hessian = LinearOperator(shape, multiply_by_hessian, dtype=float)
        direction, _ = cg(
            hessian, gradient, rtol=1e-4, atol=absolute_tolerance, maxiter=300, M=preconditioner
        )
        step = np.where(support, center_rows((design.T @ direction).reshape(p.shape), p), 0)
        max_step = np.abs(step).max()
        p = normalize_rows(p * np.exp(step / max(max_step / 2, step.max(), 1)))
        if max_step < 1e-7:
            return p
    return None


def _append_dyad_total_rows(table: DyadTable) -> SparseMatrix:
    from scipy import sparse

    rows, states = table.counts.shape
    totals = sparse.kron(sparse.eye_array(rows), np.ones((1, states)))
    return table.design if states == 1 else sparse.vstack([table.design, totals], format="csc")


def estimate_state_probabilities(table: DyadTable) -> Array:
    """Compute the extended MLE. A linear program finds the support that zeros do not reveal."""
    design, counts = table.design, table.counts.ravel()
    support = find_candidate_support(design, counts)
    if len(counts) > 20_000:  # that program is slow here, and convergence shows it is not needed
        p = _fit_by_newton_cg(table, support.reshape(table.counts.shape), 60)
        if p is not None and (table.dyads[:, None] * p).ravel()[support].min() > 1e-11:
            return p
    support = find_facial_set(_append_dyad_total_rows(table), counts, support)
    p = _fit_by_newton_cg(table, support.reshape(table.counts.shape), 300)
    if p is None:
        raise ValueError("The maximum likelihood estimate does not converge for this network.")
    return p
