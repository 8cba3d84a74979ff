"""Samplers that keep every step, for explorers."""

from dataclasses import dataclass

import numpy as np

from ...core.types import Array, Seed
from ...sampling import effective_size
from ...sampling.running import RunningTest
from ..loglinear.fit import LogLinearFit
from ..loglinear.model import LogLinearModel
from .fiber import Fiber
from .statistics import STATISTIC_NAMES, TableScorer, parse_statistic_kind


@dataclass(frozen=True, eq=False)
class WalkTrace:
    """Step i proposes `signs[i]` times move `moves[i]`, from `path[i]` to the table `targets[i]`.

    Tables are indices in the fiber's `tables`; a target of −1 has a negative entry.
    """

    path: Array
    moves: Array
    signs: Array
    targets: Array


def trace_walk(fiber: Fiber, moves: Array, start: int, steps: int, rng: Seed = None) -> WalkTrace:
    """Run a Metropolis walk on an enumerated fiber, adding ±1 times a move at each step."""
    generator, weights = np.random.default_rng(rng), fiber.probabilities.tolist()
    index_by_table = {table.tobytes(): index for index, table in enumerate(fiber.tables)}
    move_indices, signs = (
        generator.integers(len(moves), size=steps),
        generator.choice([-1, 1], steps),
    )
    path, targets = [start], []
    for step, uniform in zip(
        (moves[move_indices].T * signs).T, generator.random(steps), strict=True
    ):
        current = path[-1]
        targets.append(target := index_by_table.get((fiber.tables[current] + step).tobytes(), -1))
        path.append(
            target if target >= 0 and uniform * weights[current] < weights[target] else current
        )
    return WalkTrace(np.array(path), move_indices, signs, np.array(targets))


def compute_total_variation(fiber: Fiber, visits: Array) -> float:
    """Compute the distance between visit frequencies and the hypergeometric distribution."""
    return float(np.abs(visits / visits.sum() - fiber.probabilities).sum() / 2)


def create_running_test(
    fit: LogLinearFit[LogLinearModel], statistic: str, law: str, draws: int, rng: Seed
) -> RunningTest:
    """Sample `draws` tables from the fiber of `fit`, with the statistic of each."""
    fiber, kind = (
        Fiber(fit.model, fit.observed, fit.expected.counts),
        parse_statistic_kind(statistic),
    )
    scorer = TableScorer.from_expected(fiber.expected, kind)
    tables = fiber.sample(draws, law, check_mixing=False, rng=rng)  # stderr reflects slow mixing
    values, observed = (
        scorer.compute_statistics(tables.reshape(draws, -1)),
        float(scorer.compute_statistics(fiber.counts)[0]),
    )
    is_independent = law == "hypergeometric" and fiber.create_plan is not None
    return RunningTest(
        title="Exact test" if law == "hypergeometric" else "Uniform sampling: no valid test",
        statistic_name=STATISTIC_NAMES[kind],
        observed=observed,
        samples=tables.astype(np.min_scalar_type(tables.max())),
        values=values,
        efficiency=None if is_independent else max(effective_size(values), 1) / draws,
        df=fit.df,
        asymptotic_pvalue=fit.asymptotic_pvalue(observed),
    )
