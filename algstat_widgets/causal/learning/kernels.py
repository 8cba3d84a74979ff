"""Kernels of the searches. A query is a row (x, y, given …) of node indices."""

import math

import numpy as np

from ...core.jit import kernel
from ...core.types import Array

# The first entry of a cursor: the endpoint whose neighbours are enumerated (0 or 1), or EXHAUSTED.
FIRST_ENDPOINT = 0
EXHAUSTED = 2


@kernel
def compute_partial_correlations(correlation: Array, queries: Array, min_variance: float) -> Array:
    """Return ρ for each query, or NaN if a conditional variance is below `min_variance`.

    The LDLᵀ factorization is reused for the prefix that a query shares with the previous one.
    """
    query_count, width = queries.shape
    correlations = np.empty(query_count)
    lower = np.empty((width, width))  # by position in the query; x and y are eliminated last
    inverse_pivots, row = np.empty(width), np.empty(width)
    conditional_moments = np.empty((width, 3))  # var x, var y and cov(x, y), given each prefix
    for query in range(query_count):
        x, y = queries[query, 0], queries[query, 1]
        # 1. Find the prefix that this query shares with the previous one.
        prefix_length = 0
        while (
            query
            and prefix_length < width
            and queries[query, prefix_length] == queries[query - 1, prefix_length]
        ):
            prefix_length += 1
        if prefix_length < 2:
            prefix_length = 2
            conditional_moments[1, 0] = 1.0
            conditional_moments[1, 1] = 1.0
            conditional_moments[1, 2] = correlation[x, y]
        # 2. Extend the factorization by the remaining conditioning nodes.
        for j in range(prefix_length, width):
            node = queries[query, j]
            pivot, covariance_x, covariance_y = 1.0, correlation[x, node], correlation[y, node]
            for i in range(2, j):
                entry = correlation[queries[query, i], node]
                for h in range(2, i):
                    entry -= row[h] * lower[i, h]
                row[i] = entry
                lower[j, i] = entry * inverse_pivots[i]
                pivot -= entry * lower[j, i]
                covariance_x -= entry * lower[0, i]
                covariance_y -= entry * lower[1, i]
            inverse_pivots[j] = 1 / pivot if pivot > min_variance else np.nan
            lower[0, j] = covariance_x * inverse_pivots[j]
            lower[1, j] = covariance_y * inverse_pivots[j]
            conditional_moments[j, 0] = conditional_moments[j - 1, 0] - covariance_x * lower[0, j]
            conditional_moments[j, 1] = conditional_moments[j - 1, 1] - covariance_y * lower[1, j]
            conditional_moments[j, 2] = conditional_moments[j - 1, 2] - covariance_x * lower[1, j]
        # 3. Convert the conditional moments to a correlation.
        variance_x = conditional_moments[width - 1, 0]
        variance_y = conditional_moments[width - 1, 1]
        covariance_xy = conditional_moments[width - 1, 2]
        is_nonsingular = (
            variance_x > min_variance
            and variance_y > min_variance
            and covariance_xy * covariance_xy < variance_x * variance_y
        )
        correlations[query] = (
            covariance_xy / math.sqrt(variance_x * variance_y) if is_nonsingular else np.nan
        )
    return correlations


@kernel(fastmath={"contract"})
def compute_likelihood_gains(
    correlation: Array, y: int, given: Array, min_variance: float
) -> Array:
    """Return −½ log(1 − ρ²) of y with each variable: 0 for y and `given`, NaN if collinear."""
    node_count = len(correlation)
    factor = np.empty((len(given), node_count))
    variance, covariance_y = np.ones(node_count), correlation[y].copy()
    # 1. Eliminate the conditioning nodes by a partial Cholesky factorization.
    for j in range(len(given)):
        node = given[j]
        for x in range(node_count):
            factor[j, x] = correlation[node, x]
        for i in range(j):
            weight = factor[i, node]
            for x in range(node_count):
                factor[j, x] -= weight * factor[i, x]
        scale = 1 / math.sqrt(variance[node])
        loading_y = factor[j, y] * scale
        for x in range(node_count):
            factor[j, x] *= scale
            variance[x] -= factor[j, x] ** 2
            covariance_y[x] -= factor[j, x] * loading_y
    # 2. Convert each partial correlation with y to a gain.
    gains = np.empty(node_count)
    for x in range(node_count):
        rho_squared = covariance_y[x] ** 2 / (variance[x] * variance[y])
        is_nonsingular = variance[x] > min_variance and 1 - rho_squared > min_variance
        gains[x] = -0.5 * math.log1p(-rho_squared) if is_nonsingular else np.nan
    gains[y] = 0
    for node in given:
        gains[node] = 0
    return gains


@kernel
def list_removable_edges(
    adjacent: Array, fixed: Array, order: Array, start: int, stop: int
) -> Array:
    """List the edges that are not `fixed`, from the nodes `order[start:stop]` to later nodes."""
    pairs, filled_count = np.empty(((stop - start) * len(order), 2), np.int32), 0
    for rank in range(start, stop):
        x = order[rank]
        for y in order[rank + 1 :]:
            if adjacent[x, y] and not fixed[x, y]:
                pairs[filled_count, 0], pairs[filled_count, 1] = x, y
                filled_count += 1
    return pairs[:filled_count]


@kernel
def find_single_separators(
    correlation: Array,
    threshold: float,
    pairs: Array,
    separators: Array,
    candidates: Array,
    starts: Array,
    members: Array,
) -> int:
    """Write each pair's first node that gives |ρ| < `threshold`, or −1; return the test count.

    Nodes are tried in the order of `fill_next_queries`. With thousands of columns nearly all tests
    condition on one node, and building their queries would take far longer than evaluating them.
    """
    separators[:], test_count, squared_threshold = -1, 0, threshold * threshold
    for pair in range(len(pairs)):
        x, y = pairs[pair, 0], pairs[pair, 1]
        correlations_x = correlation[x]
        correlations_y = correlation[y]
        is_neighbour_of_x = candidates[x]
        rho_xy = correlation[x, y]
        for endpoint in x, y:
            for node in members[
                starts[endpoint] : starts[endpoint + 1] if separators[pair] < 0 else 0
            ]:
                is_new = (
                    (node != x) & (node != y) & ((endpoint == x) | (not is_neighbour_of_x[node]))
                )
                rho_xz, rho_yz = correlations_x[node], correlations_y[node]
                test_count += is_new
                if is_new & (
                    (rho_xy - rho_xz * rho_yz) ** 2
                    < squared_threshold * (1 - rho_xz * rho_xz) * (1 - rho_yz * rho_yz)
                ):
                    separators[pair] = node
                    break
    return test_count


@kernel
def fill_neighbour_lists(adjacent: Array, order: Array, starts: Array, members: Array) -> None:
    """Write the rows of `adjacent` to `starts` and `members` in CSR form, sorted by `order`."""
    filled_count = 0
    for x in range(len(adjacent)):
        starts[x] = filled_count
        for y in order:
            if adjacent[x, y]:
                members[filled_count] = y
                filled_count += 1
    starts[len(adjacent)] = filled_count


@kernel
def fill_next_queries(
    pairs: Array,
    active: Array,
    cursors: Array,
    quota: int,
    candidates: Array,
    starts: Array,
    members: Array,
    pair_indices: Array,
    queries: Array,
) -> int:
    """Write up to `quota` more queries for each active pair, and return the number written.

    A cursor holds the endpoint whose neighbours are being enumerated, or EXHAUSTED, and then the
    positions of the next subset in its neighbour list. A subset common to both endpoints is written
    once.
    """
    size, filled_count = cursors.shape[1] - 1, 0
    for active_index in range(len(active)):
        pair, stop = active[active_index], filled_count + quota
        x, y = pairs[pair, 0], pairs[pair, 1]
        while filled_count < stop and cursors[active_index, 0] < EXHAUSTED:
            endpoint = cursors[active_index, 0]
            start = starts[pairs[pair, endpoint]]
            neighbour_count = starts[pairs[pair, endpoint] + 1] - start
            cursor_position = 0
            # 1. Write the current subset, unless it contains x or y or is a repeat.
            if size <= neighbour_count:
                is_valid, is_new = True, endpoint == FIRST_ENDPOINT
                for j in range(1, size + 1):
                    node = members[start + cursors[active_index, j]]
                    queries[filled_count, j + 1] = node
                    is_valid = is_valid and node != x and node != y
                    is_new = is_new or not candidates[x, node]
                if is_valid and is_new:
                    pair_indices[filled_count] = pair
                    queries[filled_count, 0] = x
                    queries[filled_count, 1] = y
                    filled_count += 1
                # 2. Find the last position of the cursor that can advance.
                cursor_position = size
                while (
                    cursor_position
                    and cursors[active_index, cursor_position]
                    == neighbour_count - size + cursor_position - 1
                ):
                    cursor_position -= 1
            # 3. Advance to the next subset, or at position 0 to the next endpoint.
            cursors[active_index, cursor_position] += 1
            for j in range(cursor_position + 1, size + 1):
                cursors[active_index, j] = cursors[active_index, j - 1] + 1 if j > 1 else 0
    return filled_count


@kernel
def tally_votes(
    pair_indices: Array,
    queries: Array,
    separated: Array,
    starts: Array,
    middles: Array,
    votes: Array,
) -> None:
    """Count the separating sets that exclude (column 0) and include (1) each middle node."""
    for query in range(len(pair_indices)):
        if separated[query]:
            for triple in range(starts[pair_indices[query]], starts[pair_indices[query] + 1]):
                contains_middle = 0
                for j in range(2, queries.shape[1]):
                    contains_middle += queries[query, j] == middles[triple]
                votes[triple, contains_middle] += 1


@kernel(fastmath=True, inline="always")
def _approximate_negative_exp(t: float) -> float:
    """Return exp(−t) for t ≥ 0, to about 10⁻¹³. Unlike a call of exp, it can be vectorized."""
    s = min(t, 40.0) * (-1 / 64)
    value = 1 / 720 + s * (1 / 5040 + s * (1 / 40320 + s * (1 / 362880)))
    value = 1 + s * (1 + s * (1 / 2 + s * (1 / 6 + s * (1 / 24 + s * (1 / 120 + s * value)))))
    for _ in range(6):
        value *= value
    return value


@kernel(fastmath=True)
def compute_residual_contrasts(values: Array, target: int, slopes: Array) -> Array:
    """Return E log cosh u and E u exp(−u²/2), for the residual u of `target` on each row.

    The residuals are standardized.
    """
    node_count, n = values.shape
    contrasts = np.empty((node_count, 2))
    for other in range(node_count):
        slope = slopes[other]
        scale = 1 / math.sqrt(1 - slope * slope)
        log_cosh_sum, gaussian_sum = 0.0, 0.0
        for start in range(0, n, 1000):  # a product of 1,000 factors below 2 cannot overflow
            response, regressor = values[target, start : start + 1000], values[other, start:]
            product = 1.0
            for i in range(len(response)):
                u = (response[i] - slope * regressor[i]) * scale
                log_cosh_sum += abs(u)
                product *= 1 + _approximate_negative_exp(2 * abs(u))
                gaussian_sum += u * _approximate_negative_exp(0.5 * u * u)
            log_cosh_sum += math.log(product)
        contrasts[other, 0], contrasts[other, 1] = log_cosh_sum / n - math.log(2), gaussian_sum / n
    return contrasts
