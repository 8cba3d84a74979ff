"""A square system of equations with parameters."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ...core.formatting import format_count, format_unknown_name_error
from ...core.types import Array
from ...core.validation import as_integer
from .circuit import Circuit, Node, Operand, Program, evaluate_expression

if TYPE_CHECKING:
    import sympy as sp

    from ..polynomials.expressions import PolynomialLike

MAX_UNKNOWNS, MAX_PARAMETERS = 40, 2000
_MAX_MAGNITUDE = 1e100

# Aliases are evaluated lazily, so `inspect.signature` works without importing sympy.
type FormulasLike = Sequence[PolynomialLike]
type NamesLike = Sequence[str | sp.Symbol]
# The arguments are circuit nodes, or any other values with + and *.
type Equations = Callable[[Sequence[Any], Sequence[Any]], Sequence[Any]]


def run_program(program: Program, *inputs: Array) -> Array:
    """Evaluate `program` on each row of the horizontally stacked `inputs`."""
    from .kernels import evaluate_rows

    blocks = [np.atleast_2d(block) for block in inputs]
    row_count = len(blocks[0])
    joined = np.hstack([np.broadcast_to(block, (row_count, block.shape[1])) for block in blocks])
    values = np.empty((row_count, len(program.outputs)), complex)
    evaluate_rows(program, np.array(joined, complex, order="C"), values)
    return values


def split_names(names: NamesLike) -> NamesLike:
    """Split text such as "mu, sigma" into names, and return any other sequence as it is."""
    return names.replace(",", " ").split() if isinstance(names, str) else names


def parse_formulas(formulas: FormulasLike, names: Sequence[str] | None = None) -> list[sp.Expr]:
    """Convert text, numbers or equations to sympy expressions, without evaluating text."""
    import sympy as sp

    from ..polynomials.parsing import parse_polynomial

    if isinstance(formulas, str):
        raise ValueError("Expected a list of formulas, got one string.")
    expressions = []
    for position, formula in enumerate(formulas, 1):
        try:
            if isinstance(formula, sp.Equality):
                formula = formula.lhs - formula.rhs
            if not isinstance(formula, sp.Expr):
                formula = parse_polynomial(str(formula), names, rational=True)
            for symbol in formula.free_symbols:
                if names is not None and symbol.name not in names:
                    raise ValueError(format_unknown_name_error("variable", symbol.name, names))
        except ValueError as error:
            raise ValueError(f"Formula {position}: {error}") from None
        expressions.append(formula)
    return expressions


def _as_complex_array(values: ArrayLike, length: int, noun: str, ndim: int) -> Array:
    try:
        array = np.array(values, complex, ndmin=ndim)
    except TypeError, ValueError, OverflowError:
        raise ValueError(f"The {noun}s must be numbers in a regular array.") from None
    if array.shape[ndim - 1 :] != (length,):
        expected = format_count(length, noun)
        raise ValueError(f"The system has {expected}, but the shape given is {array.shape}.")
    if len(invalid_indices := np.argwhere(~(np.abs(array) <= _MAX_MAGNITUDE))):
        location = f"{noun.capitalize()} {invalid_indices[0, -1] + 1}"
        raise ValueError(
            f"{location} must be a finite number, at most {_MAX_MAGNITUDE:.0e} in size."
        )
    return array


def _accept_all(points: Array) -> Array:
    return np.ones(len(points), bool)


class PolynomialSystem:
    """A square system of polynomial or rational equations with parameters.

    Parameters
    ----------
    equations : callable
        `equations(x, p)` returns the left-hand sides, using +, −, *, / and integer powers. It
        is called once, with symbolic arguments.
    unknowns : int
        The number of unknowns, which must equal the number of equations.
    parameters : int
        The number of parameters.
    identify : callable
        Maps solutions, one in each row, to rows that are equal for equivalent solutions. This
        removes symmetries such as label switching.
    is_wanted : callable
        Maps solutions to a Boolean mask of those that monodromy may keep, for equations that
        also have a spurious family of solutions.
    is_irreducible : bool
        Declares that the pairs (solution, parameters) form an irreducible variety, so that
        monodromy reaches every solution. This is detected if the parameters are the right-
        hand sides.

    Attributes
    ----------
    is_declared_irreducible : bool
        The value that was passed as `is_irreducible`.
    program : Program
        The instructions that evaluate the system and its derivatives.

    Examples
    --------
    >>> circle = PolynomialSystem(lambda x, p: [x[0] ** 2 + x[1] ** 2 - p[0], x[0] - x[1]], 2, 1)
    >>> circle.compute_residuals([[1, 1]], [2]).real
    array([[0., 0.]])
    """

    def __init__(
        self,
        equations: Equations,
        unknowns: int,
        parameters: int,
        *,
        identify: Callable[[Array], Array] = np.asarray,
        is_wanted: Callable[[Array], Array] = _accept_all,
        is_irreducible: bool = False,
    ) -> None:
        self.identify, self.is_wanted = identify, is_wanted
        self.unknowns = as_integer(unknowns, "The number of unknowns", 1, MAX_UNKNOWNS)
        self.parameters = as_integer(parameters, "The number of parameters", 1, MAX_PARAMETERS)
        circuit = Circuit()
        x, p, velocity = map(circuit.add_inputs, (self.unknowns, self.parameters, self.parameters))
        try:
            values = [circuit.as_node(value) for value in equations(x, p)]
        except IndexError as error:
            raise ValueError(
                "The equations use more unknowns or parameters than are given."
            ) from error
        if len(values) != self.unknowns:
            raise ValueError(
                f"The system must be square, but it has {format_count(len(values), 'equation')} "
                f"and {format_count(self.unknowns, 'unknown')}."
            )
        # The recorded arithmetic can be pickled, unlike most functions.
        self.equations: Equations = circuit.compile_program(values, x + p).interpret
        self.is_declared_irreducible = is_irreducible
        columns = [circuit.differentiate(values, {unknown: 1}) for unknown in x]
        columns += [values, circuit.differentiate(values, dict(zip(p, velocity, strict=True)))]
        outputs = [entry for row in zip(*columns, strict=True) for entry in row]
        self.program = circuit.compile_program(outputs)

    @classmethod
    def parse(
        cls, equations: FormulasLike, unknowns: NamesLike, parameters: NamesLike
    ) -> PolynomialSystem:
        """Create a system from text or sympy objects.

        Parameters
        ----------
        equations : sequence of str, sympy.Expr or sympy.Eq
            The equations, or their left-hand sides.
        unknowns : str or sequence of names or symbols
            The unknowns, in the order of a solution's coordinates.
        parameters : str or sequence of names or symbols
            The parameters, in the order in which their values are passed.

        Returns
        -------
        PolynomialSystem
            The system.
        """
        unknowns, parameters = split_names(unknowns), split_names(parameters)
        names = [str(name) for name in (*unknowns, *parameters)]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"The name {name} is given twice.")
        expressions = parse_formulas(equations, names)

        def evaluate_equations(x: Sequence[Node], p: Sequence[Node]) -> list[Operand]:
            values = dict(zip(names, [*x, *p], strict=True))
            return [evaluate_expression(expression, values) for expression in expressions]

        return cls(evaluate_equations, len(unknowns), len(parameters))

    def as_parameters(self, values: ArrayLike) -> Array:
        """Validate a vector of parameters.

        Parameters
        ----------
        values : array_like
            One finite number for each parameter.

        Returns
        -------
        ndarray of complex
            A copy of `values`.
        """
        return _as_complex_array(values, self.parameters, "parameter", 1)

    def as_points(self, values: ArrayLike) -> Array:
        """Validate values of the unknowns.

        Parameters
        ----------
        values : array_like
            One point, or one point in each row.

        Returns
        -------
        ndarray of complex
            A copy with the shape (points, unknowns).
        """
        return _as_complex_array(values, self.unknowns, "unknown", 2)

    def _evaluate_augmented_jacobian(
        self, points: Array, parameters: Array, velocity: Array
    ) -> Array:
        """Return each point's Jacobian, residuals, and their derivative along `velocity`."""
        values = run_program(self.program, points, parameters, velocity)
        return values.reshape(-1, self.unknowns, self.unknowns + 2)

    def _evaluate_checked(self, points: ArrayLike, parameters: ArrayLike) -> Array:
        inputs = self.as_points(points), self.as_parameters(parameters)
        table = self._evaluate_augmented_jacobian(*inputs, np.zeros(self.parameters))[..., :-1]
        if not (finite := np.isfinite(table).all(axis=(1, 2))).all():
            raise ValueError(
                f"The equations have a pole or overflow at point {finite.argmin() + 1}."
            )
        return table

    def compute_residuals(self, points: ArrayLike, parameters: ArrayLike) -> Array:
        """Evaluate the left-hand sides.

        Parameters
        ----------
        points : array_like
            Values of the unknowns, one point in each row.
        parameters : array_like
            Values of the parameters.

        Returns
        -------
        ndarray of complex
            The residuals, with the shape (points, equations).
        """
        return self._evaluate_checked(points, parameters)[..., -1]

    def compute_jacobians(self, points: ArrayLike, parameters: ArrayLike) -> Array:
        """Evaluate the derivatives with respect to the unknowns.

        Parameters
        ----------
        points : array_like
            Values of the unknowns, one point in each row.
        parameters : array_like
            Values of the parameters.

        Returns
        -------
        ndarray of complex
            The Jacobian matrices, with the shape (points, equations, unknowns).
        """
        return self._evaluate_checked(points, parameters)[..., :-1]

    def linearize(self, point: Array, parameters: Array) -> tuple[Array, Array]:
        """Linearize the system at one point, without validation.

        Parameters
        ----------
        point : ndarray
            Values of the unknowns.
        parameters : ndarray
            Values of the parameters.

        Returns
        -------
        residuals : ndarray of complex
            The left-hand sides.
        jacobian : ndarray of complex
            Their derivatives with respect to the unknowns, and then the parameters.
        """
        table = self._evaluate_augmented_jacobian(
            np.tile(point, (self.parameters, 1)), parameters, np.eye(self.parameters)
        )
        return table[0, :, -2], np.hstack([table[0, :, :-2], table[..., -1].T])

    @cached_property
    def is_irreducible(self) -> bool:
        """Whether the pairs (solution, parameters) are known to form an irreducible variety."""
        if self.is_declared_irreducible:
            return True
        # If F = f(x) + A·p with a constant A of full rank, that variety is an affine space.
        samples = np.random.default_rng(0).normal(size=(2, self.unknowns + self.parameters))
        first, second = (
            self.linearize(*np.split(sample, [self.unknowns]))[1][:, self.unknowns :]
            for sample in samples
        )
        return np.array_equal(first, second) and np.linalg.matrix_rank(first) == self.unknowns

    def __repr__(self) -> str:
        sizes = format_count(self.unknowns, "unknown"), format_count(self.parameters, "parameter")
        return "A polynomial system with {} and {}".format(*sizes)
