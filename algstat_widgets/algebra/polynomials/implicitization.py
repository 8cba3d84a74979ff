"""From a parametrization to the equations of its image."""

from collections.abc import Mapping, Sequence

import sympy as sp

from .expressions import PolynomialLike, PolynomialsLike, as_expressions, collect_symbols
from .groebner import DEFAULT_SECONDS
from .ideal import Ideal
from .parsing import VariablesLike, as_symbols
from .toric import toric_ideal

_MAX_RESULTANT_DEGREE = 16  # sympy cannot stop a resultant at a deadline


def _implicitize_monomial_map(
    functions: list[sp.Expr], coordinates: Sequence[sp.Symbol], seconds: float | None
) -> Ideal | None:
    """Return the rescaled toric ideal if every function is a nonconstant term, and else None."""
    parameters = collect_symbols(functions)
    if not all(item.free_symbols and item.is_polynomial() for item in functions):
        return None
    terms = [sp.Poly(item, *parameters).terms() for item in functions]
    if any(len(item) != 1 or not any(item[0][0]) for item in terms):
        return None
    exponents, coefficients = zip(*(item[0] for item in terms), strict=True)
    toric = toric_ideal(list(zip(*exponents, strict=True)), coordinates, seconds=seconds)
    rescaling = {p: p / factor for p, factor in zip(coordinates, coefficients, strict=True)}
    generators = (item.xreplace(rescaling).as_content_primitive()[1] for item in toric.generators)
    return Ideal(generators, coordinates, seconds=seconds)


def _implicitize_plane_curve(
    graph: list[sp.Expr],
    parameters: list[sp.Symbol],
    coordinates: Sequence[sp.Symbol],
    seconds: float | None,
) -> Ideal | None:
    """Return the ideal of a plane curve of low degree, and None for any other map.

    The resultant is a power of the curve's equation, and is much faster than a Gröbner basis.
    """
    if len(graph) != 2 or len(parameters) != 1:
        return None
    first, second = (sp.Poly(p, *parameters, *coordinates).clear_denoms(True)[1] for p in graph)
    if not 0 < max(first.degree(), second.degree()) <= _MAX_RESULTANT_DEGREE:
        return None
    equation = first.resultant(second).sqf_part()
    sign = sp.sign(equation.LC("grevlex"))
    return Ideal([(sign * equation).as_expr()], coordinates, seconds=seconds)


def implicitize(
    parametrization: Mapping[str | sp.Symbol, PolynomialLike] | PolynomialsLike,
    coordinates: VariablesLike | None = None,
    *,
    seconds: float | None = DEFAULT_SECONDS,
) -> Ideal:
    """Compute the ideal of all polynomials that vanish on the image of a rational map.

    Parameters
    ----------
    parametrization : mapping, str or iterable
        A mapping {coordinate: function}, or the functions alone. They are polynomials or
        quotients of polynomials, and each of their symbols is a parameter.
    coordinates : str or iterable of names or symbols, optional
        The coordinates, unless `parametrization` is a mapping. By default p1, p2, ….
    seconds : float or None
        The time limit for the Gröbner or Markov basis.

    Returns
    -------
    Ideal
        The ideal of the Zariski closure of the image.

    Examples
    --------
    >>> implicitize({"x": "(1 - t^2)/(1 + t^2)", "y": "2t/(1 + t^2)"})
    Ideal('x^2 + y^2 - 1', 'x y')
    """
    if isinstance(parametrization, Mapping):
        coordinates, parametrization = list(parametrization), parametrization.values()
    functions = as_expressions(parametrization, None, rational=True)
    default_names = [f"p{n + 1}" for n in range(len(functions))]
    coordinates = as_symbols(default_names if coordinates is None else coordinates)
    if len(coordinates) != len(functions) or not functions:
        raise ValueError(
            f"Expected {len(coordinates)} functions, one per coordinate, got {len(functions)}."
        )
    if (toric := _implicitize_monomial_map(functions, coordinates, seconds)) is not None:
        return toric
    # Fresh symbols, so that a coordinate may share its name with a parameter.
    dummies = {item: sp.Dummy(f"_{item.name}") for item in collect_symbols(functions)}
    fractions = [sp.fraction(sp.cancel(item.xreplace(dummies))) for item in functions]
    graph = [p * bottom - top for p, (top, bottom) in zip(coordinates, fractions, strict=True)]
    eliminated = list(dummies.values())
    if (curve := _implicitize_plane_curve(graph, eliminated, coordinates, seconds)) is not None:
        return curve
    denominator = sp.lcm_list([bottom for _, bottom in fractions])
    if denominator.free_symbols:  # keep the parameters away from the poles
        eliminated.insert(0, sp.Dummy("__inverse"))
        graph.append(1 - eliminated[0] * sp.sqf_part(denominator))
    return Ideal(graph, [*eliminated, *coordinates], seconds=seconds).eliminate(eliminated)
