"""A discrete model given by its parametrization, and its likelihood equations."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, override

import numpy as np
from numpy.typing import ArrayLike

from ..algebra.systems import PolynomialSystem, StartSystem, find_start_system, trace_test
from ..algebra.systems.circuit import Circuit, Node, evaluate_expression
from ..algebra.systems.paths import draw_complex_normal
from ..algebra.systems.system import NamesLike, parse_formulas, run_program, split_names
from ..core.formatting import format_count, format_list
from ..core.report import Report, Summary
from ..core.types import Array, Seed
from ..core.validation import as_finite

MAX_OUTCOMES = 256
MAX_DIMENSION = 14
MAX_DEGREE = 1500
_MAX_SLICE_POINTS = 3000  # of the trace test
_SAMPLE_COUNT, _PREIMAGE_START_COUNT, _GAUSS_NEWTON_STEPS = 500, 6, 16

type Formulas = Sequence[Any] | Array  # a list or table of text or sympy expressions


def _parse_probabilities(
    formulas: Formulas, parameters: NamesLike | None
) -> tuple[Callable[..., Array], list[str]]:
    table = np.array(formulas, dtype=object)
    if not table.ndim or table.size > MAX_OUTCOMES:
        raise ValueError(
            f"probabilities must be a list of formulas for 2 to {MAX_OUTCOMES} outcomes, "
            f"got shape {table.shape}."
        )
    given_names = None if parameters is None else [str(name) for name in parameters]
    # Factor, because the expansion of (1 − t)⁴ suffers cancellation near t = 1.
    expressions = [
        formula.factor() for formula in parse_formulas(table.ravel().tolist(), given_names)
    ]
    names = given_names or sorted(
        {symbol.name for expression in expressions for symbol in expression.free_symbols}
    )

    def compute_probabilities(*values: Node) -> Array:
        values_by_name = dict(zip(names, values, strict=True))
        return np.array(
            [evaluate_expression(expression, values_by_name) for expression in expressions]
        ).reshape(table.shape)

    return compute_probabilities, names


def _as_bounds(bounds: ArrayLike) -> tuple[float, float]:
    with suppress(TypeError, ValueError, OverflowError):
        low, high = map(float, np.asarray(bounds))
        if low < high:
            return low, high
    raise ValueError(f"bounds must be two numbers (low, high) with low < high, got {bounds!r}.")


def _sample_interval(
    low: float, high: float, size: tuple[int, int], generator: np.random.Generator
) -> Array:
    """Return random values between `low` and `high`, each of which may be infinite."""
    if np.isfinite([low, high]).all():
        return generator.uniform(low, high, size)
    values = generator.normal(size=size)
    if np.isfinite(low):
        return low + np.exp(2 * values)
    return high - np.exp(2 * values) if np.isfinite(high) else values


class Model(Report):
    """A discrete statistical model, given by a polynomial or rational parametrization.

    Parameters
    ----------
    probabilities : sequence, ndarray or callable
        A list or table of formulas, as text or sympy expressions, or a function of the
        parameters that returns one. The formulas are divided by their sum.
    parameters : str or sequence of names or symbols, optional
        The parameters, which may be redundant. Required if `probabilities` is a function;
        otherwise by default the symbols of the formulas, by name.
    bounds : (float, float), optional
        The interval in which every parameter lies. Its ends may be infinite.
    rng : int or numpy.random.Generator, optional
        The seed or random generator of the solver.

    Attributes
    ----------
    shape : tuple of int
        The shape of the table of outcomes.

    Examples
    --------
    >>> Model(["(1 - t)^2", "2t(1 - t)", "t^2"]).distributions([0.5])
    array([0.25, 0.5 , 0.25])
    """

    def __init__(
        self,
        probabilities: Formulas | Callable[..., Formulas],
        parameters: NamesLike | None = None,
        *,
        bounds: tuple[float, float] | None = None,
        rng: Seed = 0,
    ) -> None:
        parameters = None if parameters is None else split_names(parameters)
        if not callable(probabilities):
            probabilities, parameters = _parse_probabilities(probabilities, parameters)
        self.parameters = tuple(map(str, parameters or ()))
        if not self.parameters or len(set(self.parameters)) < len(self.parameters):
            raise ValueError("A model needs at least one parameter, each with its own name.")
        self.bounds = None if bounds is None else _as_bounds(bounds)
        self._generator = np.random.default_rng(rng)

        circuit = Circuit()
        inputs = circuit.add_inputs(len(self.parameters))
        table = np.array(probabilities(*inputs), object)
        self.shape = table.shape
        if not 2 <= np.prod(self.shape) <= MAX_OUTCOMES:
            raise ValueError(
                f"A model must have 2 to {MAX_OUTCOMES} outcomes, got {np.prod(self.shape):g}."
            )
        terms = [circuit.as_node(term) for term in table.ravel()]
        self._terms_program = circuit.compile_program(
            terms
        )  # can be pickled, unlike most functions
        for position, term in enumerate(terms, 1):
            if term.value == 0:
                raise ValueError(
                    f"Outcome {position} has probability 0; leave it out of the model."
                )
        normalized_terms = _normalize_terms(terms)
        self._probability_program = circuit.compile_program(normalized_terms)
        derivatives = [
            derivative
            for node in inputs
            for derivative in circuit.differentiate(normalized_terms, {node: 1})
        ]
        self._derivative_program = circuit.compile_program(derivatives)

        # Redundant parameters are fixed at generic values, which loses no generic distribution.
        self._generic_values = np.exp(
            0.5 * draw_complex_normal(self._generator, len(inputs)) + 0.7j
        )
        with np.errstate(all="ignore"):
            tangents = (
                self.differentiate(self._generic_values[None])[0]
                / self.evaluate(self._generic_values[None]).ravel()
            )
        if not np.isfinite(tangents).all():
            raise ValueError("The probabilities add up to 0, or one of them is 0 or overflows.")
        self._free_indices: list[int] = []
        for index in range(len(inputs)):
            if np.linalg.matrix_rank(tangents[[*self._free_indices, index]], 1e-9) > len(
                self._free_indices
            ):
                self._free_indices.append(index)
        if not 1 <= self.dimension <= MAX_DIMENSION:
            raise ValueError(
                f"The model has dimension {self.dimension}; it must be from 1 to {MAX_DIMENSION}."
            )

    @property
    def dimension(self) -> int:
        """The dimension of the model: the generic rank of the parametrization's Jacobian."""
        return len(self._free_indices)

    @property
    def is_identifiable(self) -> bool:
        """Whether a generic distribution has finitely many preimages."""
        return self.dimension == len(self.parameters)

    def _build_terms(self, values: Sequence[Node | complex] | Array) -> list[Node]:
        circuit = next(value.circuit for value in values if isinstance(value, Node))
        return [circuit.as_node(term) for term in self._terms_program.interpret(list(values))]

    def evaluate(self, values: Array) -> Array:
        """Evaluate the parametrization without validation.

        Parameters
        ----------
        values : ndarray
            Real or complex parameters, one set in each row. They may be poles.

        Returns
        -------
        ndarray
            One table of probabilities for each row.
        """
        probabilities = run_program(self._probability_program, values).reshape(
            len(values), *self.shape
        )
        return probabilities if np.iscomplexobj(values) else probabilities.real

    def distributions(self, parameters: ArrayLike) -> Array:
        """Compute the distributions at real parameters.

        Parameters
        ----------
        parameters : array_like
            Values of the parameters along the last axis.

        Returns
        -------
        ndarray
            The distributions, with the last axis of `parameters` replaced by `shape`.

        Raises
        ------
        ValueError
            If a formula divides by zero or overflows.
        """
        values = as_finite(parameters, "The parameters")
        if values.shape[-1:] != (len(self.parameters),):
            names = format_list(self.parameters)
            raise ValueError(f"The last axis must hold {names}, but the shape is {values.shape}.")
        probabilities = self.evaluate(values.reshape(-1, len(self.parameters)))
        if not np.isfinite(probabilities).all():
            raise ValueError("The formulas divide by zero or overflow at some of these parameters.")
        return probabilities.reshape(*values.shape[:-1], *self.shape)

    def differentiate(self, parameters: Array) -> Array:
        """Evaluate the Jacobian of the parametrization without validation.

        Parameters
        ----------
        parameters : ndarray
            Real or complex parameters, one set in each row.

        Returns
        -------
        ndarray of complex
            The derivatives, with the shape (rows, parameters, outcomes).
        """
        shape = len(parameters), len(self.parameters), int(np.prod(self.shape))
        return run_program(self._derivative_program, parameters).reshape(shape)

    def compute_tangents(self, points: Array) -> Array:
        """Compute the tangent vectors of the model at solutions of the likelihood equations.

        Parameters
        ----------
        points : ndarray
            Values of the unknowns of `system`, one point in each row.

        Returns
        -------
        ndarray of complex
            The derivatives of the distribution, with the shape (rows, dimension, outcomes).
        """
        return self.differentiate(self.complete_parameters(points))[:, self._free_indices]

    def complete_parameters(self, points: Array) -> Array:
        """Extend the unknowns of the likelihood equations by the fixed, redundant parameters.

        Parameters
        ----------
        points : ndarray
            Values of the unknowns of `system`, one point in each row.

        Returns
        -------
        ndarray
            All parameters, one set in each row.
        """
        values = np.tile(self._generic_values, (len(points), 1)).astype(points.dtype)
        values[:, self._free_indices] = points
        return values

    def _build_terms_from_unknowns(self, x: Sequence[Node]) -> list[Node]:
        return self._build_terms(self.complete_parameters(np.array([x], object))[0])

    @cached_property
    def system(self) -> PolynomialSystem:
        """The likelihood equations ∇ Σ uᵢ log pᵢ = 0, with solutions identified by distribution."""

        def compute_gradient(x: Sequence[Node], u: Sequence[Node]) -> list[Node | int]:
            terms = self._build_terms_from_unknowns(x)
            terms, counts = [*terms, sum(terms[1:], terms[0])], [*u, -sum(u)]
            ratios = [count / term for count, term in zip(counts, terms, strict=True)]
            columns = (unknown.circuit.differentiate(terms, {unknown: 1}) for unknown in x)
            return [
                sum(a * b for a, b in zip(ratios, derivatives, strict=True))
                for derivatives in columns
            ]

        sizes = self.dimension, int(np.prod(self.shape))
        # Over the smooth points, the data that make a point critical form a vector bundle.
        return PolynomialSystem(
            compute_gradient,
            *sizes,
            identify=self._evaluate_solutions,
            is_wanted=self._is_smooth,
            is_irreducible=True,
        )

    def _evaluate_solutions(self, points: Array) -> Array:
        return self.evaluate(self.complete_parameters(points))

    def _is_smooth(self, points: Array) -> Array:
        """Return a mask of the `points` with a Jacobian of full rank; the others are spurious."""
        tangents = self.compute_tangents(points)
        # The condition number misses points where all derivatives vanish, as in dimension 1.
        offsets = 1e-3 * (1 + np.abs(points)) * np.exp(1j * np.arange(1, self.dimension + 1))
        size, nearby_size = (
            np.abs(derivatives).max(axis=(1, 2))
            for derivatives in (tangents, self.compute_tangents(points + offsets))
        )
        return (np.linalg.cond(tangents) < 1e11) & (size > 1e-7 * nearby_size)

    @cached_property
    def start_system(self) -> StartSystem:
        """The critical points for generic complex data, computed once and trace-tested."""

        def compute_probabilities(x: Sequence[Node]) -> list[Node]:
            return _normalize_terms(self._build_terms_from_unknowns(x))

        # The deadline is that of the caller.
        generator = self._generator
        start = find_start_system(
            self.system, max_solutions=MAX_DEGREE, seconds=None, rng=generator
        )
        return trace_test(
            start,
            compute_probabilities,
            max_solutions=_MAX_SLICE_POINTS,
            seconds=None,
            rng=generator,
        )

    @cached_property
    def parameter_samples(self) -> tuple[Array, Array]:
        """Random parameters within the bounds and their positive distributions, as rows."""
        size, generator = (_SAMPLE_COUNT, len(self.parameters)), np.random.default_rng(0)
        low, high = self.bounds or (-np.inf, np.inf)
        values = _sample_interval(low, high, size, generator)
        probabilities = self.evaluate(values).reshape(_SAMPLE_COUNT, -1)
        is_positive = (np.isfinite(probabilities) & (probabilities > 0)).all(axis=1)
        return values[is_positive], probabilities[is_positive]

    def find_preimages(
        self, distributions: Sequence[Array], tolerances: Sequence[float]
    ) -> list[Array | None]:
        """Find real parameters within the bounds, by Gauss–Newton from the nearest samples.

        Parameters
        ----------
        distributions : sequence of ndarray
            The target distributions.
        tolerances : sequence of float
            For each target, the largest allowed error in a probability.

        Returns
        -------
        list of ndarray or None
            Parameters for each target, or None where none were found.
        """
        samples, probabilities = self.parameter_samples
        if not len(distributions) or not len(samples):
            return [None] * len(distributions)
        targets = np.reshape(distributions, (len(distributions), -1))
        nearest = np.argsort(-targets @ np.log(probabilities).T)[:, :_PREIMAGE_START_COUNT]
        values, targets = samples[nearest.ravel()], np.repeat(targets, nearest.shape[1], axis=0)
        damping = 1e-14 * np.eye(len(self.parameters))  # for redundant parameters
        with np.errstate(all="ignore"):
            for _ in range(_GAUSS_NEWTON_STEPS):
                residuals = self.evaluate(values).reshape(targets.shape) - targets
                jacobians = np.nan_to_num(self.differentiate(values).real).clip(-1e6, 1e6)
                normal = jacobians @ jacobians.swapaxes(1, 2)
                normal += damping * (1 + normal.max(axis=(1, 2), keepdims=True))
                values = values - np.linalg.solve(normal, jacobians @ residuals[..., None])[..., 0]
                values = values.clip(*self.bounds) if self.bounds else values
            residuals = np.abs(self.evaluate(values).reshape(targets.shape) - targets).max(axis=1)
        rows = zip(
            values.reshape(*nearest.shape, -1),
            residuals.reshape(nearest.shape) < np.c_[tolerances],
            strict=True,
        )
        return [
            candidates[is_preimage.argmax()] if is_preimage.any() else None
            for candidates, is_preimage in rows
        ]

    @override
    def summary(self) -> Summary:
        outcomes = "×".join(map(str, self.shape))
        return Summary(
            f"A model of dimension {self.dimension} for {outcomes} outcomes",
            notes=[
                f"{format_count(len(self.parameters), 'parameter')}: {format_list(self.parameters)}"
            ],
        )


def _normalize_terms(terms: list[Node]) -> list[Node]:
    total = sum(terms[1:], terms[0])
    if total.value == 0:
        raise ValueError("The probabilities add up to 0.")
    return [term / total for term in terms]
