"""Stability selection for IDA: causes ranked by their frequency at the top in subsamples."""

import math
from dataclasses import dataclass, replace
from typing import override

import numpy as np

from ...core.formatting import format_count, format_number
from ...core.report import Report, Summary
from ...core.types import Seed
from ...core.validation import as_integer
from ..cases import as_cases
from ..column_types import TypeOverrides, describe_column_types
from ..frequencies import Weights
from ..graph import Node
from ..learning.constraint_based import run_pc
from ..learning.independence import as_level, as_test
from ..messages import MAX_SHOWN_ROWS, format_unknown_node_error
from ..monitoring import monitor_search
from ..samples import MIN_ROWS, Covariance, standardize_rows
from .possible_effects import ida_ranking

MAX_DRAWS = 100_000


@dataclass(frozen=True, repr=False, eq=False)
class StabilityRanking(Report):
    """The result of `ida_stability`. Each dict starts with the most stable cause.

    Attributes
    ----------
    effect : Node
        The outcome.
    top : int
        The number of causes that are selected in each subsample.
    draws : int
        The number of subsamples.
    frequencies : dict[Node, float]
        The fraction of subsamples in which each cause is selected.
    answered : dict[Node, float]
        The fraction of subsamples with no conflict at each cause.
    bounds : dict[Node, float]
        The median bound over the subsamples with no conflict, for causes that have any.
    notes : tuple[str, ...]
        Changes to the input, and the types of other than continuous columns.
    """

    effect: Node
    top: int
    draws: int
    frequencies: dict[Node, float]
    answered: dict[Node, float]
    bounds: dict[Node, float]
    notes: tuple[str, ...] = ()

    @override
    def summary(self) -> Summary:
        rows = [
            [
                str(cause),
                f"{self.frequencies[cause]:.0%}",
                format_number(bound, 3),
                f"{self.answered[cause]:.0%}",
            ]
            for cause, bound in list(self.bounds.items())[:MAX_SHOWN_ROWS]
        ]
        title = f"Causes of {self.effect}, over {format_count(self.draws, 'subsample')}"
        header = ["cause", f"in the top {self.top}", "median bound", "no conflict"]
        return Summary(title, rows, header, ["Bounds are in standard deviations.", *self.notes])


def ida_stability(
    data: object,
    effect: Node,
    alpha: float = 0.01,
    *,
    types: TypeOverrides = None,
    weights: Weights = None,
    top: int | None = None,
    draws: int = 100,
    seconds: float | None = None,
    rng: Seed = None,
) -> StabilityRanking:
    """Rank causes by how often PC and local IDA select them in random halves of the cases.

    The columns are standardized, so their units do not matter. A cause with a conflict, or with a
    bound of zero, is not selected.

    Parameters
    ----------
    data : table
        The observations, in any form that `as_cases` takes.
    effect : Node
        The outcome.
    alpha : float
        The significance level of PC.
    types, weights : TypeOverrides
        As for `as_cases`.
    top : int | None
        How many causes with the largest bounds to select in each subsample; by default the square
        root of the number of causes.
    draws : int
        The number of subsamples.
    seconds : float | None
        The time limit, or None for no limit.
    rng : Seed
        A seed or a generator.

    Returns
    -------
    StabilityRanking
        The selection frequency and the median bound of each cause.

    References
    ----------
    Stekhoven et al. (2012), Bioinformatics 28:2819.
    """
    alpha = as_level(alpha)
    sample = as_cases(data, types=types, weights=weights)
    nodes, values = sample.columns
    if effect not in nodes:
        raise ValueError(format_unknown_node_error("column", effect, nodes))
    case_count, causes = values.shape[1], [node for node in nodes if node != effect]
    if case_count < 2 * MIN_ROWS or not causes:
        raise ValueError(f"Subsampling needs at least {2 * MIN_ROWS} rows and two columns.")
    top = math.isqrt(len(causes)) if top is None else as_integer(top, "top", 1, len(causes))
    draws = as_integer(draws, "draws", 1, MAX_DRAWS)
    values, generator = standardize_rows(values)[0], np.random.default_rng(rng)
    top_counts = dict.fromkeys(causes, 0)
    bounds: dict[Node, list[float]] = {cause: [] for cause in causes}
    with monitor_search(
        "IDA", seconds, "pass fewer draws or a smaller alpha", "subsamples", draws
    ) as monitor:
        for _ in range(draws):
            subsample_values = values[:, generator.permutation(case_count)[: case_count // 2]]
            if not (ranges := np.ptp(subsample_values, axis=1)).all():
                raise ValueError(
                    f"Column {nodes[ranges.argmin()]!r} is constant in a half of the cases. "
                    "Leave it out."
                )
            subsample = replace(sample, values=subsample_values)
            source = Covariance.from_data(subsample.columns) if sample.is_continuous else subsample
            ranking = ida_ranking(
                source, run_pc(as_test(source), alpha, monitor.create_silent_child()), effect
            )
            for rank, (cause, bound) in enumerate(ranking.bounds.items()):
                top_counts[cause] += rank < top and bound > 0
                bounds[cause].append(bound)
            monitor.update()
    medians = {
        cause: float(np.median(cause_bounds))
        for cause, cause_bounds in bounds.items()
        if cause_bounds
    }
    causes.sort(key=lambda cause: (-top_counts[cause], -medians.get(cause, -1)))
    return StabilityRanking(
        effect,
        top,
        draws,
        {cause: top_counts[cause] / draws for cause in causes},
        {cause: len(bounds[cause]) / draws for cause in causes},
        {cause: medians[cause] for cause in causes if cause in medians},
        (*describe_column_types(sample.column_types), *sample.notes),
    )
