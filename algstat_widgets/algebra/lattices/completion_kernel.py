"""Buchberger's algorithm on integer vectors.

A vector v stands for the binomial x^(v⁺) − x^(v⁻), and is oriented so that its first nonzero entry
is negative. That makes v⁺ the leading term in a reverse lexicographic order in which the first
column is the smallest variable. Only the first `variable_count` columns are variables; the others
are updated but never compared.

If the ideal is saturated in a variable (`is_saturated`), a binomial whose two terms share that
variable is a multiple of a smaller binomial, and is discarded without further reduction.
"""

# In a kernel, int and np.int64 are one type.
# mypy: disable-error-code="assignment, return-value"

from typing import NamedTuple

import numpy as np

from ...core.jit import borrowing_kernel, kernel, popcount
from ...core.types import Array
from .signature_kernel import BLOCK_SIZE, compute_signature, find_lowest_bit, find_possible_divisors

DONE, PAUSED, MOVES_FULL, PAIRS_FULL, OVERFLOWED = range(5)
MOVE_COUNT, PAIR_COUNT, INPUT_COUNT = range(3)  # indices into `CompletionState.counters`
_REDUCTION_OVERFLOWED, _REDUCED_TO_ZERO, _IRREDUCIBLE = -1, 0, 1

# Flags that relate an earlier move to the new one. Its quotient is lcm(lead, new lead) / new lead.
_SHARES_LEAD = 1  # the leading terms share a variable
_SHARES_TAIL = 2  # the trailing terms share a saturated variable
_HAS_LINEAR_DIVISOR = 4  # some quotient of degree 1 divides its quotient
_IS_LINEAR = 8  # it is the first move with this quotient of degree 1
_LINEAR_PAIR = _SHARES_LEAD | _HAS_LINEAR_DIVISOR | _IS_LINEAR

_CANDIDATE_ROW, _FLAG_ROW, _PARTNER_ROW = range(3)  # rows of the workspace; the others are scratch
_INDEX_MASK = 0xFFFFFFFF  # the low half of a packed pair or sort key is the index of a move
_MAX_ENTRY = 2**60
_U = np.uint64
_ONE = _U(1)


class CompletionProblem(NamedTuple):
    """The constant arguments of a completion."""

    inputs: Array  # moves, by increasing degree
    input_degrees: Array
    weights: Array  # the degree of each variable
    is_saturated: Array
    thresholds: Array  # the exponents that signatures distinguish
    max_degree: float  # S-pairs of higher degree are skipped


class CompletionState(NamedTuple):
    """The arrays that a completion updates in place."""

    moves: Array
    signatures: Array  # of the leading terms
    lead_supports: Array  # bit masks of variables, with the shape (words, moves)
    tail_supports: Array  # the same for trailing terms, of saturated variables only
    pair_degrees: Array  # the keys of a binary min-heap of S-pairs
    pairs: Array  # its values: two indices of moves, packed into one integer
    is_generator: Array  # for each input, whether it did not reduce to zero
    counters: Array


@kernel(inline="always")
def _find_divisor(
    vector: Array,
    sign: int,
    variable_count: int,
    moves: Array,
    signatures: Array,
    move_count: int,
    term_signature: np.uint64,
) -> int:
    """Return the index of the first move whose leading term divides (sign · vector)⁺, or −1."""
    for start in range(0, move_count, BLOCK_SIZE):
        candidate_mask = find_possible_divisors(signatures, start, term_signature)
        while candidate_mask:
            index = start + find_lowest_bit(candidate_mask)
            candidate_mask &= candidate_mask - _ONE
            if index < move_count:
                exceeds_term = False
                for j in range(variable_count):
                    exceeds_term |= moves[_U(index), j] > max(sign * vector[j], 0)
                if not exceeds_term:
                    return index
    return -1


@borrowing_kernel
def _reduce_binomial(
    vector: Array,
    variable_count: int,
    is_saturated: Array,
    moves: Array,
    signatures: Array,
    move_count: int,
    thresholds: Array,
) -> int:
    """Reduce both terms of `vector` in place, and return the outcome of the reduction."""
    sign = 1
    while True:
        # 1. Orient the vector, so that its positive part is the leading term.
        first_nonzero = 0
        while first_nonzero < variable_count and vector[first_nonzero] == 0:
            first_nonzero += 1
        if first_nonzero == variable_count:
            return _REDUCED_TO_ZERO
        if vector[first_nonzero] > 0:
            for j in range(len(vector)):
                vector[j] = -vector[j]
        # 2. Find a divisor of the leading term (sign 1), or else of the trailing term (sign −1).
        term_signature = compute_signature(vector, sign, variable_count, thresholds)
        index = _find_divisor(
            vector, sign, variable_count, moves, signatures, move_count, term_signature
        )
        if index < 0:
            if sign < 0:
                return _IRREDUCIBLE
            sign = -1
            continue
        # 3. Stop if the reduced terms would share a saturated variable.
        shares_variable, divides_twice = False, True
        for j in range(variable_count):
            shares_variable |= (
                (moves[index, j] < 0) & (sign * vector[j] < 0) & (is_saturated[j] != 0)
            )
            divides_twice &= 2 * moves[index, j] <= max(sign * vector[j], 0)
        if shares_variable:
            return _REDUCED_TO_ZERO
        # 4. Subtract the largest possible multiple of the divisor.
        multiplier = 1
        if divides_twice:
            multiplier = _MAX_ENTRY
            for j in range(variable_count):
                if moves[index, j] > 0:
                    multiplier = min(multiplier, sign * vector[j] // moves[index, j])
            for j in range(len(vector)):
                if abs(moves[index, j]) > _MAX_ENTRY // multiplier:
                    return _REDUCTION_OVERFLOWED
        magnitude_bits = 0
        for j in range(len(vector)):
            vector[j] -= sign * multiplier * moves[index, j]
            magnitude_bits |= abs(vector[j])
        if magnitude_bits >= _MAX_ENTRY:
            return _REDUCTION_OVERFLOWED
        sign = 1


@kernel(inline="always")
def _push_pair(degrees: Array, pairs: Array, size: int, degree: float, pair: int) -> None:
    while size and degrees[(size - 1) >> 1] > degree:
        parent = (size - 1) >> 1
        degrees[size], pairs[size] = degrees[parent], pairs[parent]
        size = parent
    degrees[size], pairs[size] = degree, pair


@kernel(inline="always")
def _pop_pair(degrees: Array, pairs: Array, size: int) -> int:
    """Remove and return the pair of least degree. `size` is the heap's size afterwards."""
    min_pair, degree, pair, index = pairs[0], degrees[size], pairs[size], 0
    while 2 * index + 1 < size:
        child = 2 * index + 1
        child += child + 1 < size and degrees[child + 1] < degrees[child]
        if degrees[child] >= degree:
            break
        degrees[index], pairs[index], index = degrees[child], pairs[child], child
    degrees[index], pairs[index] = degree, pair
    return min_pair


@borrowing_kernel
def _find_pair_candidates(
    new_index: int, variable_count: int, moves: Array, leads: Array, tails: Array, workspace: Array
) -> int:
    """Filter the earlier moves by their supports into `_CANDIDATE_ROW`, and return their number.

    Afterwards `_FLAG_ROW` is 1 for the moves with `_SHARES_LEAD` and without `_SHARES_TAIL`. Only
    they need an S-pair; the other candidates can show that a pair is redundant.
    """
    candidates, flags, extra_counts, linear_variables = (
        workspace[_CANDIDATE_ROW],
        workspace[_FLAG_ROW],
        workspace[2],
        workspace[3],
    )
    # 1. Compare supports, and count the variables of each leading term that the new one lacks.
    for h in range(new_index):
        extra_counts[h] = flags[h] = 0
    for w in range(len(leads)):
        lead, tail, other_leads, other_tails = (
            leads[w, new_index],
            tails[w, new_index],
            leads[w],
            tails[w],
        )
        linear_variables[w] = 0
        for h in range(new_index):
            extra_counts[h] += popcount(other_leads[h] & ~lead)
            flags[h] |= _SHARES_LEAD * (other_leads[h] & lead != 0) | _SHARES_TAIL * (
                other_tails[h] & tail != 0
            )
    # 2. Find the quotients that are one such variable. They are few, and divide most others.
    count = 0
    for h in range(new_index):
        candidates[_U(count)] = h
        count += extra_counts[h] == 1
    for h in candidates[:count]:
        degree = variable = 0
        for j in range(variable_count):
            excess = max(moves[_U(h), j] - max(moves[_U(new_index), j], 0), 0)
            degree += excess
            variable += j * (excess > 0)
        if degree == 1 and not linear_variables[variable >> 6] >> (variable & 63) & 1:
            linear_variables[variable >> 6] |= 1 << (variable & 63)
            flags[h] |= _IS_LINEAR
    # 3. Flag their multiples.
    for w in range(len(leads)):
        linear_mask, other_leads = _U(linear_variables[w]), leads[w]
        for h in range(new_index):
            flags[h] |= _HAS_LINEAR_DIVISOR * (other_leads[h] & linear_mask != 0)
    # 4. Keep the moves that may need a pair, and those with a small quotient that may exclude one.
    count = 0
    for h in range(new_index):
        candidates[_U(count)] = h
        may_need_pair = (flags[h] == _SHARES_LEAD) | (flags[h] == _LINEAR_PAIR)
        count += may_need_pair | ((flags[h] < _HAS_LINEAR_DIVISOR) & (extra_counts[h] <= 2))
        flags[h] = flags[h] & (_SHARES_LEAD | _SHARES_TAIL) == _SHARES_LEAD
    return count


@borrowing_kernel
def _select_pair_partners(
    new_index: int, variable_count: int, moves: Array, leads: Array, tails: Array, workspace: Array
) -> int:
    """Write the moves that need an S-pair with the new one to `_PARTNER_ROW`; return their number.

    A pair is redundant if the quotient of another pair divides its own (Gebauer and Möller).
    """
    count, partner_count = (
        _find_pair_candidates(new_index, variable_count, moves, leads, tails, workspace),
        0,
    )
    keys, needs_pair, partners = (
        workspace[_CANDIDATE_ROW],
        workspace[_FLAG_ROW],
        workspace[_PARTNER_ROW],
    )
    variables, exponents = workspace[3], workspace[4]
    # 1. Pack (degree of the quotient, needs a pair, index) into one sort key for each candidate.
    min_key = _MAX_ENTRY
    for k in range(count):
        h, degree = keys[k], 0
        for j in range(variable_count):
            degree += max(moves[_U(h), j] - max(moves[_U(new_index), j], 0), 0)
        keys[k] = (min(degree, 2**26) * 2 + needs_pair[_U(h)]) << 32 | h
        min_key = min(min_key, keys[k])
    while count:
        # 2. Select the smallest key, and list the variables of its quotient.
        selected, size = min_key & _INDEX_MASK, 0
        partners[_U(partner_count)] = selected
        partner_count += needs_pair[_U(selected)]
        for j in range(variable_count):
            variables[_U(size)], exponents[_U(size)] = j, moves[_U(selected), j]
            size += moves[_U(selected), j] > max(moves[_U(new_index), j], 0)
        # 3. Remove the multiples of that quotient, and find the smallest remaining key.
        min_key, remaining_count = _MAX_ENTRY, 0
        for key in keys[:count]:
            sign_bits = 0
            for k in range(size):
                sign_bits |= moves[_U(key & _INDEX_MASK), _U(variables[k])] - exponents[k]
            keys[_U(remaining_count)] = key
            remaining_count += sign_bits < 0
            min_key = min(min_key, key | (sign_bits >= 0) * _MAX_ENTRY)
        count = remaining_count
    return partner_count


@kernel
def run_completion(problem: CompletionProblem, state: CompletionState, max_reductions: int) -> int:
    """Continue a completion by increasing degree for `max_reductions` reductions; return a status.

    Within a degree the S-pairs precede the inputs, so the inputs marked in `state.is_generator`
    generate the ideal minimally if it is saturated.
    """
    inputs, input_degrees, weights, is_saturated, thresholds, max_degree = problem
    moves, signatures, leads, tails, degrees, pairs, is_generator, counters = state
    variable_count = len(weights)
    workspace = np.empty((5, len(moves) + variable_count + 1), np.int64)
    for _ in range(max_reductions):
        move_count, pair_count, input_index = (
            counters[MOVE_COUNT],
            counters[PAIR_COUNT],
            counters[INPUT_COUNT],
        )
        if move_count == len(moves):
            return MOVES_FULL
        if pair_count + move_count > len(pairs):
            return PAIRS_FULL
        # 1. Write the input or S-pair of least degree into the first unused row.
        vector = moves[move_count]
        from_input = input_index < len(inputs) and (
            not pair_count or input_degrees[input_index] < degrees[0]
        )
        if from_input:
            for j in range(len(vector)):
                vector[j] = inputs[input_index, j]
            counters[INPUT_COUNT] += 1
        elif pair_count:
            counters[PAIR_COUNT] = pair_count = pair_count - 1
            pair = _pop_pair(degrees, pairs, pair_count)
            for j in range(len(vector)):
                vector[j] = moves[pair >> 32, j] - moves[pair & _INDEX_MASK, j]
        else:
            return DONE
        # 2. Reduce it by the moves so far.
        outcome = _reduce_binomial(
            vector, variable_count, is_saturated, moves, signatures, move_count, thresholds
        )
        if outcome == _REDUCTION_OVERFLOWED:
            return OVERFLOWED
        if outcome == _REDUCED_TO_ZERO:
            continue
        # 3. Store the remainder as a new move, with its signature and supports.
        if from_input:
            is_generator[input_index] = True
        signatures[move_count] = compute_signature(vector, 1, variable_count, thresholds)
        degree = 0.0
        for j in range(variable_count):
            bit = np.uint64(j & 63)
            leads[j >> 6, move_count] |= np.uint64(vector[j] > 0) << bit
            tails[j >> 6, move_count] |= np.uint64(vector[j] < 0 and is_saturated[j] != 0) << bit
            degree += weights[j] * max(vector[j], 0)
        counters[MOVE_COUNT] += 1
        if degree * (1 + 1e-8) > max_degree:
            continue
        # 4. Queue its S-pairs that no criterion excludes.
        for k in range(
            _select_pair_partners(move_count, variable_count, moves, leads, tails, workspace)
        ):
            degree = 0.0
            for j in range(variable_count):
                degree += weights[j] * max(vector[j], moves[workspace[_PARTNER_ROW, k], j], 0)
            if degree <= max_degree:
                _push_pair(
                    degrees,
                    pairs,
                    counters[PAIR_COUNT],
                    degree,
                    move_count << 32 | workspace[_PARTNER_ROW, k],
                )
                counters[PAIR_COUNT] += 1
    return PAUSED
