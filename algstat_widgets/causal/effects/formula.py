"""A formula for an interventional distribution: its text, its LaTeX and its value."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...core.formatting import format_list
from ...core.types import Array
from ...core.validation import as_weights
from ..graph import Node
from ..models.discrete import DiscreteModel
from ..notation import write_name
from .terms import Probability, Product, Ratio, Sum, Term

type JointLike = DiscreteModel | ArrayLike
"""A model, or an array of probabilities or counts with one axis per node."""


def _format_latex_name(node: Node) -> str:
    """Return `node` in LaTeX, with full-width forms of TeX, HTML and Markdown metacharacters."""
    name = str(node)
    if match := re.fullmatch(r"([A-Za-z])([0-9]*)", name):
        return f"{match[1]}_{{{match[2]}}}" if match[2] else name
    escaped = re.sub(r"[\\{}$%#&_^~<>`*\[\]]", lambda special: chr(ord(special[0]) + 0xFEE0), name)
    return rf"\text{{{' '.join(escaped.split())}}}"


@dataclass(frozen=True)
class _TermFormatter:
    """Renders terms as text or LaTeX. `primes` counts the enclosing sums that rebind a node."""

    nodes: Sequence[Node]
    latex: bool
    primes: Mapping[Node, int]

    def format_names(self, nodes: Iterable[Node]) -> str:
        name, prime = (_format_latex_name, "'") if self.latex else (write_name, "′")
        ordered = sorted(nodes, key=self.nodes.index)
        return ", ".join(name(node) + prime * self.primes[node] for node in ordered)

    def format_probability(self, variables: Iterable[Node], *conditions: str) -> str:
        bar, given = r" \mid " if self.latex else " | ", ", ".join(filter(None, conditions))
        return f"P({self.format_names(variables)}{bar if given else ''}{given})"

    def format_term(self, term: Term) -> str:
        match term:
            case Probability(variables, given):
                return self.format_probability(variables, self.format_names(given))
            case Sum(bound_variables, body):
                primes = {
                    **self.primes,
                    **{node: self.primes.get(node, -1) + 1 for node in bound_variables},
                }
                inner = _TermFormatter(self.nodes, self.latex, primes)
                sign = r"\sum" if self.latex else "Σ"
                return f"{sign}_{{{inner.format_names(bound_variables)}}} {inner.format_term(body)}"
            case Ratio(_, numerator, denominator):
                top, bottom = self.format_term(numerator), self.format_term(denominator)
                return rf"\frac{{{top}}}{{{bottom}}}" if self.latex else f"[{top}] / [{bottom}]"
            case Product(factors):
                ordered = sorted(factors, key=lambda factor: isinstance(factor, Sum))
                factor_texts = [
                    self._format_factor(term_factor, term_factor is ordered[-1])
                    for term_factor in ordered
                ]
                return (r"\, " if self.latex else " ").join(factor_texts)

    def _format_factor(self, term: Term, is_last: bool) -> str:
        """Return a factor's text, with brackets that end the scope of an inner summation sign."""
        text = self.format_term(term)
        if isinstance(term, Sum) and not is_last:
            return rf"\left[{text}\right]" if self.latex else f"[{text}]"
        return f"({text})" if isinstance(term, Ratio) and not self.latex else text


def _evaluate_term(term: Term, joint: Array, axes: Mapping[Node, int]) -> Array:
    """Return an array with all axes of `joint`. NaN marks a condition of probability zero."""

    def compute_margin(variables_to_keep: frozenset[Node]) -> Array:
        return joint.sum(
            tuple(axes[node] for node in axes if node not in variables_to_keep), keepdims=True
        )

    match term:
        case Probability(_, given):
            return compute_margin(term.free_variables) / compute_margin(given)
        case Sum(variables, body):
            return _evaluate_term(body, joint, axes).sum(
                tuple(axes[node] for node in variables), keepdims=True
            )
        case Ratio(_, numerator, denominator):
            return _evaluate_term(numerator, joint, axes) / _evaluate_term(denominator, joint, axes)
        case Product(factors):
            result = np.ones([1] * joint.ndim)
            for factor in factors:
                value = _evaluate_term(factor, joint, axes)
                result = np.where((result == 0) | (value == 0), 0, result * value)
            return result


@dataclass(frozen=True, repr=False)
class Formula:
    """P(effect | do(cause), given) in terms of the observational distribution.

    Attributes
    ----------
    term : Term
        The right-hand side, as an expression tree.
    nodes : tuple[Node, ...]
        The observed nodes of the graph.
    cause : tuple[Node, ...]
        The intervention targets.
    effect : tuple[Node, ...]
        The outcomes.
    given : tuple[Node, ...]
        The conditioning nodes.
    """

    term: Term
    nodes: tuple[Node, ...]
    cause: tuple[Node, ...]
    effect: tuple[Node, ...]
    given: tuple[Node, ...] = ()

    @property
    def axes(self) -> tuple[Node, ...]:
        """The axes of the array that `evaluate` returns."""
        return (*self.cause, *self.given, *self.effect)

    @property
    def arbitrary(self) -> tuple[Node, ...]:
        """Variables that appear in the formula, though its value does not depend on them."""
        return tuple(
            node for node in self.nodes if node in self.term.free_variables - set(self.axes)
        )

    def format_term(self, term: Term, latex: bool = False) -> str:
        """Format a part of the right-hand side.

        Parameters
        ----------
        term : Term
            The formula's `term`, or a factor of it, or a side of its ratio.
        latex : bool
            Whether to return LaTeX rather than plain text.

        Returns
        -------
        str
            The text.
        """
        return self._create_formatter(latex).format_term(term)

    def _create_formatter(self, latex: bool) -> _TermFormatter:
        return _TermFormatter(self.nodes, latex, dict.fromkeys([*self.axes, *self.arbitrary], 0))

    def query(self, latex: bool = False) -> str:
        """Format the left-hand side.

        Parameters
        ----------
        latex : bool
            Whether to return LaTeX rather than plain text.

        Returns
        -------
        str
            The text, such as "P(Y | do(X))".
        """
        formatter, do = self._create_formatter(latex), r"\mathrm{do}" if latex else "do"
        action = f"{do}({formatter.format_names(self.cause)})"
        return formatter.format_probability(self.effect, action, formatter.format_names(self.given))

    def latex(self) -> str:
        """Format the equation as LaTeX.

        Returns
        -------
        str
            The source, without math delimiters.
        """
        return f"{self.query(True)} = {self.format_term(self.term, True)}"

    def __repr__(self) -> str:
        return f"{self.query()} = {self.format_term(self.term)}"

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex()}$"

    def evaluate(self, joint: JointLike, nodes: Sequence[Node] | None = None) -> Array:
        """Compute the interventional distribution from an observational one.

        Parameters
        ----------
        joint : JointLike
            A `DiscreteModel`, or an array of probabilities or counts. Variables that are not in the
            formula are summed out.
        nodes : Sequence[Node] | None
            The node of each axis of an array; by default the observed nodes of the graph.

        Returns
        -------
        Array
            The probabilities, indexed by the causes, the given nodes and the effects.

        Raises
        ------
        ValueError
            If the formula conditions on an event of probability zero.
        """
        if isinstance(joint, DiscreteModel):
            nodes, joint = joint.nodes, joint.joint()
        if hasattr(joint, "columns"):
            raise ValueError(
                "Expected an array of probabilities or counts with one axis for each node, not a "
                "DataFrame. Count the cases first, as with scipy.stats.contingency.crosstab."
            )
        table = as_weights(joint, "Probabilities")
        axes = self._get_axis_indices(table, self.nodes if nodes is None else tuple(nodes))
        with np.errstate(invalid="ignore", divide="ignore"):
            values = _evaluate_term(self.term, table, axes)
            # In a sample, the levels of an arbitrary variable disagree: weight them by frequency.
            frequencies = _evaluate_term(Probability(frozenset(self.arbitrary)), table, axes)
            frequencies = frequencies * np.isfinite(values).all(
                tuple(axes[node] for node in self.effect), keepdims=True
            )
            arbitrary_axes = tuple(axes[node] for node in self.arbitrary)
            values = np.where(frequencies > 0, values * frequencies, 0).sum(
                arbitrary_axes, keepdims=True
            )
            values = values / frequencies.sum(arbitrary_axes, keepdims=True)
        output_axes = [axes[node] for node in self.axes]
        shape = [table.shape[axis] for axis in output_axes]
        values = np.moveaxis(values, output_axes, range(len(output_axes)))
        values = np.broadcast_to(values.reshape(values.shape[: len(output_axes)]), shape).copy()
        if np.isnan(values).any():
            levels = zip((*self.cause, *self.given), np.argwhere(np.isnan(values))[0], strict=False)
            assignment = format_list(f"{node} = {level}" for node, level in levels)
            raise ValueError(
                f"{self.query()} is undefined at {assignment}: the formula conditions on an event "
                "that has probability zero in this distribution."
            )
        return values

    def _get_axis_indices(self, table: Array, nodes: tuple[Node, ...]) -> dict[Node, int]:
        axes = {node: axis for axis, node in enumerate(nodes)}
        if not table.ndim == len(nodes) == len(axes):
            raise ValueError(
                f"The table needs one axis for each of {format_list(nodes)}, but has {table.ndim}. "
                "Name its axes, each once, with nodes=."
            )
        if missing := [node for node in self.nodes if node not in axes]:
            raise ValueError(f"The distribution lacks {format_list(missing)}.")
        if not table.any():
            raise ValueError("The probabilities are all zero.")
        return axes
