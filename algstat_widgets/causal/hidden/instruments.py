"""The instrumental inequality: a test of a hidden-variable model that implies no independence."""

import itertools
import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast, override

import numpy as np

from ...core.formatting import format_fixed, format_probability
from ...core.report import Report, Summary
from ...core.types import Array
from ...core.validation import as_weights
from ...data.provenance import format_input_notes
from ...data.table import Table
from ..cases import resolve_weights
from ..frequencies import Weights
from ..graph import Graph, Node
from ..learning.independence import as_level
from ..models.discrete import DiscreteModel
from ..samples import MAX_LEVELS, FrameLike, convert_to_frame

_TOLERANCE = 1e-12


@dataclass(frozen=True, repr=False, eq=False)
class InstrumentalInequality(Report):
    """The left sides of the instrumental inequality, and a test of it.

    Attributes
    ----------
    sums : dict
        Σ_y max_z P(x, y | z) for each level x of the treatment.
    pvalue : float or None
        For counts, an upper bound on the p-value. None for exact probabilities.
    alpha : float
        The level of the test.
    notes : tuple of str
        What a file reader dropped from the input.
    """

    sums: dict[Hashable, float]
    pvalue: float | None = None
    alpha: float = 0.05
    notes: tuple[str, ...] = ()

    @property
    def value(self) -> float:
        """The largest of the sums."""
        return max(self.sums.values())

    @property
    def holds(self) -> bool:
        """False if a sum exceeds 1, in a sample by more than sampling error explains."""
        return self.value <= 1 + _TOLERANCE or (
            self.pvalue is not None and self.pvalue > self.alpha
        )

    @override
    def summary(self) -> Summary:
        evidence = "" if self.pvalue is None else f" (p ≤ {format_probability(self.pvalue, 2)})"
        if not self.holds:
            status, verdict = "fails", f"No valid instrument gives these shares{evidence}."
        elif self.value > 1 + _TOLERANCE:
            status, verdict = "is not rejected", f"Sampling error can explain the excess{evidence}."
        else:
            status, verdict = "holds", "That does not prove the instrument valid."
        return Summary(
            f"The instrumental inequality {status}",
            [[str(level), format_fixed(total)] for level, total in self.sums.items()],
            ["treatment x", "Σ_y max_z P(x, y | z), at most 1"],
            [verdict, *self.notes],
        )


def _compute_sum_pvalue(successes: Array, sizes: Array) -> float:
    """Test that independent binomial probabilities add up to at most 1."""
    from scipy.stats import hypergeom

    if (excess := (successes / sizes).sum() - 1) <= _TOLERANCE:
        return 1.0
    if len(sizes) > 2:  # Hoeffding's inequality
        return math.exp(-2 * excess**2 / (1 / sizes).sum())
    # Fisher's exact test of p₀ ≤ 1 − p₁
    total = successes[0] + sizes[1] - successes[1]
    return float(hypergeom.sf(successes[0] - 1, sizes.sum(), total, sizes[0]))


def _compute_pvalue_bound(counts: Array) -> float:
    """Apply Bonferroni's bound over the inequalities, one per x and choice of z for each y."""
    counts = counts[np.argsort(-counts.sum(axis=(1, 2)), kind="stable")]
    counts = counts[:, counts.any(axis=(0, 2))][:, :, counts.any(axis=(0, 1))]
    instrument_count, treatment_count, outcome_count = counts.shape
    sizes, min_pvalue = counts.sum(axis=(1, 2)), 1.0
    # A rare level of the instrument often has the largest share by chance, so drop them in turn.
    for x, kept_count in itertools.product(range(treatment_count), range(2, instrument_count + 1)):
        cells = counts[:kept_count, x]
        choices = (cells / sizes[:kept_count, None]).argmax(axis=0)
        successes = np.bincount(choices, cells[choices, np.arange(outcome_count)], instrument_count)
        chosen = np.flatnonzero(successes)
        min_pvalue = min(min_pvalue, _compute_sum_pvalue(successes[chosen], sizes[chosen]))
    inequality_count = treatment_count * (instrument_count**outcome_count - instrument_count)
    return min(1.0, min_pvalue * min(max(inequality_count, 1), 10**300))


def _build_three_way_table(
    data: Any, names: list[Node], weights: Weights
) -> tuple[Array, Sequence[Hashable]]:
    """Return the counts by instrument, treatment and outcome, and the treatment's levels."""
    has_rows = hasattr(data, "columns") or isinstance(data, Mapping)
    if weights is not None and not has_rows:
        raise ValueError(f"weights applies to rows of data, not to {type(data).__name__}.")
    if isinstance(data, Table) and (names != ["Z", "X", "Y"] or set(names) <= set(data.names)):
        margin = data.margin(*cast("list[str]", names))
        return as_weights(margin.counts, "Counts"), margin.levels[1]
    if isinstance(data, DiscreteModel):
        axes = [data.dag.index(name) for name in names]
        table = np.einsum(data.joint(), list(range(len(data.nodes))), axes)
    elif has_rows:
        data, rows = resolve_weights(convert_to_frame(data), None, weights)
        data = data if rows is None else data.take(rows)
        Graph(nodes=data.columns).resolve_nodes(names)
        codes, levels = zip(*(data[name].factorize(sort=True) for name in names), strict=True)
        for name, column, column_levels in zip(names, codes, levels, strict=True):
            if (column < 0).any() or len(column_levels) > MAX_LEVELS:
                raise ValueError(
                    f"Column {name!r} must hold at most {MAX_LEVELS} categories, "
                    "and no missing values."
                )
        table = np.zeros([len(column_levels) for column_levels in levels])
        np.add.at(table, codes, 1)
        return table, levels[1].tolist()
    else:
        table = as_weights(data, "Counts")
        if table.ndim != 3:
            raise ValueError(
                f"Counts need the axes instrument, treatment and outcome, but have {table.ndim}."
            )
    return table, range(table.shape[1])


def instrumental_inequality(
    data: DiscreteModel | Table | FrameLike,
    instrument: Node = "Z",
    treatment: Node = "X",
    outcome: Node = "Y",
    *,
    alpha: float = 0.05,
    weights: Weights = None,
) -> InstrumentalInequality:
    """Test the instrumental inequality, which the graph Z --> X --> Y; X <-> Y implies.

    Parameters
    ----------
    data : DiscreteModel, DataFrame, dict, Table or array_like
        A model, cases, or a table. An array has the axes instrument, treatment and outcome. Integer
        entries are a sample, and other entries are exact probabilities.
    instrument, treatment, outcome : node
        The names of the three variables.
    alpha : float
        The significance level, if `data` is a sample.
    weights : column name, array_like or False, optional
        The number of cases in each row. False declares that no column holds such counts.

    Returns
    -------
    InstrumentalInequality

    References
    ----------
    Pearl (2009), Causality.

    Examples
    --------
    >>> instrumental_inequality([[[9, 0], [1, 0]], [[0, 9], [0, 1]]]).value
    1.8
    """
    names = [instrument, treatment, outcome]
    if any(first == second for first, second in itertools.combinations(names, 2)):
        raise ValueError("The instrument, the treatment and the outcome must all differ.")
    table, levels = _build_three_way_table(data, names, weights)
    table = table[table.any(axis=(1, 2))]
    if len(table) < 2:
        raise ValueError("At least two levels of the instrument must occur.")
    sums = (table / table.sum(axis=(1, 2), keepdims=True)).max(axis=0).sum(axis=1)
    is_sample = not isinstance(data, DiscreteModel) and not (table % 1).any()
    return InstrumentalInequality(
        dict(zip(levels, sums.tolist(), strict=True)),
        _compute_pvalue_bound(table) if is_sample else None,
        as_level(alpha),
        format_input_notes(data),
    )
