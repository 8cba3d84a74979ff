"""The inner loop of EM for latent classes."""

from typing import NamedTuple

import numpy as np

from ..core.jit import kernel
from ..core.types import Array


class CellRuns(NamedTuple):
    """The nonempty cells as runs of neighbours along the last variable, for vectorization."""

    starts: Array  # the index of each run among the nonempty cells, and then their number
    first_levels: Array  # the levels of each run's first cell, as columns of `profiles`


@kernel(fastmath={"reassoc", "contract"})
def run_em_iterations(
    runs: CellRuns,
    frequencies: Array,
    weights: Array,
    profiles: Array,
    probabilities: Array,
    tolerance: float,
) -> tuple[int, bool]:
    """Update `weights` and `profiles` in place, at most once for each row of `probabilities`.

    That row receives the cell probabilities before the update. Return the number of updates, and
    whether the largest change in `profiles` fell below `tolerance`.
    """
    (starts, first_levels), (class_count, level_count) = runs, profiles.shape
    prefix_products, totals, margins = (
        np.zeros(class_count),
        np.zeros(class_count),
        np.zeros((class_count, level_count)),
    )
    ratios, last_variable = np.empty(level_count), first_levels.shape[1] - 1
    for iteration in range(len(probabilities)):
        max_change = 0.0
        for run in range(len(first_levels)):
            start, length, column = (
                starts[run],
                starts[run + 1] - starts[run],
                first_levels[run, last_variable],
            )
            # 1. Compute the probabilities of the run's cells.
            for k in range(length):
                probabilities[iteration, start + k] = 0
            for c in range(class_count):
                prefix_product = weights[c]
                for variable in range(last_variable):
                    prefix_product *= profiles[c, first_levels[run, variable]]
                prefix_products[c] = prefix_product
                for k in range(length):
                    probabilities[iteration, start + k] += prefix_product * profiles[c, column + k]
            # 2. E-step: add each cell's expected frequency in each class to the margins.
            for k in range(length):
                ratios[k] = frequencies[start + k] / probabilities[iteration, start + k]
            for c in range(class_count):
                prefix_product, total = prefix_products[c], 0.0
                for k in range(length):
                    expected = ratios[k] * prefix_product * profiles[c, column + k]
                    margins[c, column + k] += expected
                    total += expected
                totals[c] += total
                for variable in range(last_variable):
                    margins[c, first_levels[run, variable]] += total
        # 3. M-step: normalize the margins, and clear them for the next iteration.
        for c in range(class_count):
            for level in range(level_count):
                # The floor keeps the arithmetic away from subnormal numbers, which are slow.
                updated = max(margins[c, level] / totals[c], 1e-30)
                max_change = max(max_change, abs(updated - profiles[c, level]))
                profiles[c, level], margins[c, level] = updated, 0
            weights[c], totals[c] = totals[c], 0
        if max_change < tolerance:
            return iteration + 1, True
    return len(probabilities), False
