"""Symbolic moment equations, and Pearson's elimination."""

from __future__ import annotations

import math
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from ..core.errors import TooLarge
from ..core.validation import as_integer
from .moments import RingElement, gaussian_moments
from .multivariate import Moments, compute_mixture_moments, cumulants

if TYPE_CHECKING:
    import sympy as sp

MAX_TERMS = 300_000


def moment_equations(k: int = 2, order: int | None = None) -> list[sp.Eq]:
    """Build the moment equations of a mixture of univariate Gaussians.

    Parameters
    ----------
    k : int, default 2
        The number of components.
    order : int, optional
        The highest order. The default, 3k − 1, gives as many equations as unknowns.

    Returns
    -------
    list of sympy.Eq
        The equations for m₀ … m_order, in the symbols `alpha{c}`, `mu{c}` and `sigma{c}`.
    """
    import sympy as sp

    k = as_integer(k, "k", 1, 9)
    order = 3 * k - 1 if order is None else as_integer(order, "order", 1, 30)
    weights, means, deviations = (
        sp.symbols(f"{name}1:{k + 1}") for name in ("alpha", "mu", "sigma")
    )
    _, mu, sd = sp.ring("mu sd", sp.ZZ)  # ring elements expand each product
    moments = gaussian_moments(mu, sd**2, order)
    parts = list(zip(weights, means, deviations, strict=True))
    return [
        sp.Eq(
            sum(weight * moments[n].as_expr(*component) for weight, *component in parts),
            sp.Symbol(f"m{n}") if n else 1,
        )
        for n in range(order + 1)
    ]


@cache
def derive_nonic() -> sp.Expr:
    """Eliminate all unknowns but x = μ₁μ₂ from the centred moment equations of two Gaussians.

    The equations for m₀ … m₃ are linear in the weights and variances. What remains of those for
    m₄ and m₅ is symmetric in the means, so it is a pair of polynomials in x and s = μ₁ + μ₂.
    Their resultant in s is −4x⁴ times the nonic.

    Returns
    -------
    sympy.Expr
        Pearson's nonic, in x, m₃, λ₄ and λ₅.
    """
    import sympy as sp
    from sympy.polys.polyfuncs import symmetrize

    x, s, m2, m3, lambda4, lambda5 = sp.symbols("x s m2 m3 lambda4 lambda5")
    means, variances = sp.symbols("mu1:3"), sp.symbols("v1:3")
    ring, *unknowns = sp.field([*means, *variances, m2, m3, lambda4, lambda5], sp.QQ)
    mu1, mu2 = unknowns[:2]
    weights = mu2 / (mu2 - mu1), mu1 / (mu1 - mu2)  # from m₀ = 1 and m₁ = 0

    def compute_moment(n: int, v1: RingElement, v2: RingElement) -> RingElement:
        first, second = gaussian_moments(mu1, v1, n)[n], gaussian_moments(mu2, v2, n)[n]
        return weights[0] * first + weights[1] * second

    linear = [
        compute_moment(2, *unknowns[2:4]).as_expr() - m2,
        compute_moment(3, *unknowns[2:4]).as_expr() - m3,
    ]
    solved = [ring.from_expr(value) for value in next(iter(sp.linsolve(linear, variances)))]
    targets = {4: 3 * m2**2 - lambda4 / 3, 5: 10 * m2 * m3 - lambda5 / 3}
    remaining = []
    for n, target in targets.items():
        numerator = (compute_moment(n, *solved) - ring.from_expr(target)).numer.as_expr()
        remaining.append(symmetrize(numerator, *means, formal=True, symbols=[s, x])[0])
    _, factors = sp.factor_list(sp.resultant(*remaining, s))
    return sp.collect(max((factor for factor, _ in factors), key=lambda f: sp.degree(f, x)), x)


def _expand_moments_or_cumulants(k: int, n: int, order: int, as_cumulants: bool) -> Moments:
    import sympy as sp

    k, n = as_integer(k, "k", 1, 9), as_integer(n, "n", 1, 9)
    components, axes, order = range(1, k + 1), range(1, n + 1), as_integer(order, "order", 1, 12)
    # A cumulant expands into about as many terms as there are monomials of its degree.
    variables = k * min(n, order) if as_cumulants else min(n, order)
    if k * math.comb(n + order, n) * math.comb(variables + order, order) > MAX_TERMS:
        raise TooLarge(f"The formulas for k = {k}, n = {n} and order {order} are too long.")
    weights = [f"alpha{c}" for c in components]
    means = [[f"mu{c}_{i}" for i in axes] for c in components]
    covariances = [
        [[f"sigma{c}_{min(i, j)}{max(i, j)}" for j in axes] for i in axes] for c in components
    ]
    names = sorted({*weights, *np.ravel(means).tolist(), *np.ravel(covariances).tolist()})
    variable = np.frompyfunc(dict(zip(names, sp.ring(names, sp.ZZ)[1:], strict=True)).get, 1, 1)
    weight_variables = variable(weights).tolist()
    weight_variables[-1] = 1 - sum(weight_variables[:-1])
    moments = compute_mixture_moments(
        weight_variables, variable(means), variable(covariances), order
    )
    values = cumulants(moments) if as_cumulants else moments
    return {exponent: value.as_expr() for exponent, value in values.items()}


def symbolic_moments(k: int, n: int, order: int) -> Moments:
    """Expand the moments of a Gaussian mixture as polynomials in its parameters.

    Component c has the weight `alpha{c}`, the means `mu{c}_{i}` and the covariances
    `sigma{c}_{ij}`. The last weight is 1 minus the others.

    Parameters
    ----------
    k : int
        The number of components.
    n : int
        The dimension of the data.
    order : int
        The highest total degree.

    Returns
    -------
    dict
        The sympy polynomial for each tuple of exponents.

    Examples
    --------
    >>> symbolic_moments(1, 2, 2)[1, 1]
    mu1_1*mu1_2 + sigma1_12
    """
    return _expand_moments_or_cumulants(k, n, order, False)


def symbolic_cumulants(k: int, n: int, order: int) -> Moments:
    """Expand the cumulants of a Gaussian mixture, in the symbols of `symbolic_moments`.

    Parameters
    ----------
    k : int
        The number of components.
    n : int
        The dimension of the data.
    order : int
        The highest total degree.

    Returns
    -------
    dict
        The sympy polynomial for each tuple of exponents.
    """
    return _expand_moments_or_cumulants(k, n, order, True)
