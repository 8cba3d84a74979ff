"""Kernels for contingency table counts and the G² statistic."""

import math

import numpy as np

from ...core.jit import borrowing_kernel, kernel
from ...core.types import Array

_MAX_CELLS = 2**20
_MIN_SERIES_COUNT = 8  # the expected count from which three terms give a cell's mean to about 1%


@kernel
def assign_cell_indices(codes: Array, level_counts: Array, nodes: Array, cells: Array) -> int:
    """Write each case's cell index to `cells`, and return their bound, at most the case count."""
    cells[:], cell_count = 0, 1
    for node in nodes:
        node_codes, factor = codes[node], np.uint32(level_counts[node])
        for case in range(len(cells)):
            cells[case] = cells[case] * factor + node_codes[case]
        cell_count *= level_counts[node]
        # Renumber the occupied cells, so that the indices stay below the case count.
        if cell_count > len(cells):
            compact_indices, cell_count = np.zeros(cell_count, np.uint32), 0
            for case, cell in enumerate(cells):
                if not compact_indices[cell]:
                    cell_count += 1
                    compact_indices[cell] = cell_count
                cells[case] = compact_indices[cell] - 1
    return cell_count


@borrowing_kernel
def _compute_expected_term(row_total: int, column_total: int, total: int, xlogx: Array) -> float:
    """Return E[x log(x / expected)] for a hypergeometric cell count x with these margins."""
    expected, complement = row_total * (column_total / total), total - row_total - column_total
    if expected >= _MIN_SERIES_COUNT:
        relative_variance = (
            (1 - row_total / total) * (1 - column_total / total) * total / (total - 1)
        )
        skew = (total - 2 * row_total) / total * (total - 2 * column_total) / (total - 2)
        return relative_variance / 2 * (1 + (relative_variance / 2 - skew / 3) / expected)
    x, weight, mass, mean = max(-complement, 0), 1.0, 0.0, 0.0
    while weight > 1e-6 * mass:
        mass, mean = mass + weight, mean + weight * xlogx[x]
        weight *= (row_total - x) * (column_total - x) / ((x + 1) * (complement + x + 1))
        x += 1
    return mean / mass - expected * math.log(expected)


@borrowing_kernel
def _compute_g_square(table: Array, xlogx: Array, column_totals: Array) -> tuple[float, float]:
    """Return G², and the larger of its conditional mean and its nominal degrees of freedom."""
    half_statistic, total, row_count, column_count = 0.0, 0, 0, 0
    for j in range(table.shape[1]):
        column_total = 0
        for i in range(table.shape[0]):
            column_total += table[i, j]
        half_statistic -= xlogx[column_total]
        total += column_total
        column_totals[column_count] = column_total
        column_count += column_total > 0
    if column_count < 2:
        return 0.0, 0.0
    mean = 0.0
    for i in range(table.shape[0]):
        row_total = 0
        for j in range(table.shape[1]):
            row_total, half_statistic = row_total + table[i, j], half_statistic + xlogx[table[i, j]]
        if row_total:
            half_statistic, row_count = half_statistic - xlogx[row_total], row_count + 1
            for j in range(column_count):
                mean += _compute_expected_term(row_total, column_totals[j], total, xlogx)
    return 2 * max(half_statistic + xlogx[total], 0.0), max(
        2 * mean, (row_count - 1) * (column_count - 1)
    )


@kernel
def accumulate_g_squares(
    codes: Array, level_counts: Array, xlogx: Array, queries: Array, totals: Array
) -> None:
    """Add each stratum's G² and degrees of freedom to its query's row of `totals`."""
    strata = np.empty(codes.shape[1], np.uint32)
    column_totals = np.empty(level_counts.max(), np.int64)
    for query in range(len(queries)):
        # 1. Assign each case to a stratum of the conditioning set.
        if query == 0 or queries.shape[1] > 2:
            stratum_count = assign_cell_indices(codes, level_counts, queries[query, 2:], strata)
        x, y = codes[queries[query, 0]], codes[queries[query, 1]]
        row_count = level_counts[queries[query, 0]]
        column_count = level_counts[queries[query, 1]]
        strata_per_block = min(_MAX_CELLS // (row_count * column_count), stratum_count)
        for start in range(0, stratum_count, strata_per_block):
            # 2. Count the tables of one block of strata.
            tables = np.zeros((strata_per_block, row_count, column_count), np.int32)
            for case in range(len(strata)):
                if start <= strata[case] < start + strata_per_block:
                    tables[np.uint32(strata[case] - start), x[case], y[case]] += 1
            # 3. Sum their statistics.
            for stratum in range(strata_per_block):
                statistic, df = _compute_g_square(tables[stratum], xlogx, column_totals)
                totals[query, 0] += statistic
                totals[query, 1] += df
