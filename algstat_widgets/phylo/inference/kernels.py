"""Felsenstein's pruning algorithm, as an interpreter for the instructions in `program`."""

import numpy as np

from ...core.jit import borrowing_kernel, kernel
from ...core.types import Array
from .program import ADJOINT, LANES, LOG, MAX_SLOPES, MESSAGE, MOMENTS, SLOPE, STORE
from .simd import fill, is_any_below, load, load_bit, log, store

# A slot is a vector for each class and base, the log of its scale, and its last scaling factor.
_RESCALE_BELOW = 2.0**-200
_TINY = 1e-300


@borrowing_kernel
def _run_block(
    program: Array,
    matrices: Array,
    root: Array,
    weights: Array,
    start: int,
    slots: Array,
    slopes: Array,
    totals: Array,
    site_values: Array,
) -> None:
    """Run `program` on the patterns from `start`, whose observations are in `slots`."""
    class_count = len(root)
    scale = 4 * class_count * LANES
    stride = scale + 2 * LANES
    weight, register = load(weights, start), fill(0.0)
    for row in range(len(program)):
        opcode, target, m = program[row, 0], program[row, 1], np.uint32(program[row, 2])
        a, b, c = program[row, 3] * stride, program[row, 4] * stride, program[row, 5] * stride
        if opcode == MESSAGE:
            output, total = target * stride, fill(_TINY)
            for k in range(class_count):
                i = 4 * LANES * k
                x0 = load(slots, a + i) * load(slots, b + i)
                x1 = load(slots, a + i + LANES) * load(slots, b + i + LANES)
                x2 = load(slots, a + i + 2 * LANES) * load(slots, b + i + 2 * LANES)
                x3 = load(slots, a + i + 3 * LANES) * load(slots, b + i + 3 * LANES)
                total = total + ((x0 + x1) + (x2 + x3))
                for j in range(4):
                    y = matrices[m, k, j, 0] * x0 + matrices[m, k, j, 1] * x1
                    y = y + matrices[m, k, j, 2] * x2 + matrices[m, k, j, 3] * x3
                    store(slots, output + i + j * LANES, y)
            log_scale, factor = load(slots, a + scale) + load(slots, b + scale), fill(1.0)
            if is_any_below(total, _RESCALE_BELOW):
                log_scale, factor = log_scale + log(total), 1.0 / total
                for i in range(output, output + scale, LANES):
                    store(slots, i, load(slots, i) * factor)
            store(slots, output + scale, log_scale)
            store(slots, output + scale + LANES, factor)
        elif opcode == STORE:
            store(site_values, target * site_values.shape[1] + start, register)
        elif opcode == MOMENTS:
            count = program[row, 3]
            output = (target + count) * LANES
            for j in range(count):
                y = weight * load(slopes, j * LANES)
                store(totals, (target + j) * LANES, load(totals, (target + j) * LANES) + y)
                for k in range(j + 1):
                    store(totals, output, load(totals, output) + y * load(slopes, k * LANES))
                    output += LANES
        elif opcode == SLOPE:
            likelihood = derivative = fill(0.0)
            for k in range(class_count):
                i = 4 * LANES * k
                x0, x1 = load(slots, c + i), load(slots, c + i + LANES)
                x2, x3 = load(slots, c + i + 2 * LANES), load(slots, c + i + 3 * LANES)
                for j in range(4):
                    y = matrices[m, k, j, 0] * x0 + matrices[m, k, j, 1] * x1
                    y = y + matrices[m, k, j, 2] * x2 + matrices[m, k, j, 3] * x3
                    outer = root[k, j] * load(slots, a + i) * load(slots, b + i)
                    likelihood = likelihood + outer * load(slots, c + i)
                    derivative = derivative + outer * y
                    i += LANES
            store(slopes, target * LANES, derivative / likelihood)
        else:
            likelihood = fill(0.0)
            for k in range(class_count):
                total = fill(0.0)
                for j in range(4):
                    i = (4 * k + j) * LANES
                    outer = root[k, j] * load(slots, a + i) * load(slots, b + i)
                    total = total + outer * load(slots, c + i)
                likelihood = likelihood + total
            if opcode == LOG:
                log_scale = load(slots, a + scale) + load(slots, b + scale) + load(slots, c + scale)
                register = log(likelihood) + log_scale
                store(totals, target * LANES, load(totals, target * LANES) + weight * register)
            elif opcode == ADJOINT:
                d, e, output = program[row, 6] * stride, program[row, 7] * stride, target * LANES
                factor = weight * load(slots, c + scale + LANES) / likelihood
                for k in range(class_count):
                    i = 4 * LANES * k
                    x0 = load(slots, d + i) * load(slots, e + i)
                    x1 = load(slots, d + i + LANES) * load(slots, e + i + LANES)
                    x2 = load(slots, d + i + 2 * LANES) * load(slots, e + i + 2 * LANES)
                    x3 = load(slots, d + i + 3 * LANES) * load(slots, e + i + 3 * LANES)
                    for j in range(4):
                        y = root[k, j] * load(slots, a + i) * load(slots, b + i) * factor
                        store(totals, output, load(totals, output) + y * x0)
                        store(totals, output + LANES, load(totals, output + LANES) + y * x1)
                        store(totals, output + 2 * LANES, load(totals, output + 2 * LANES) + y * x2)
                        store(totals, output + 3 * LANES, load(totals, output + 3 * LANES) + y * x3)
                        i += LANES
                        output += 4 * LANES


@kernel
def run_program(
    program: Array,
    matrices: Array,
    root: Array,
    masks: Array,
    weights: Array,
    start: int,
    stop: int,
    slot_count: int,
    totals: Array,
    site_values: Array,
) -> None:
    """Run `program` on patterns `start` to `stop`, which are multiples of `LANES`.

    `matrices` has shape (matrix, class, 4, 4) and `root` (class, 4). `masks[block, taxon, lane]`
    has a bit for each possible base. The sums over patterns, times `weights`, go to `totals`.
    """
    class_count, taxon_count = len(root), masks.shape[1]
    scale = 4 * class_count * LANES
    stride = scale + 2 * LANES
    slots, slopes = np.empty(slot_count * stride), np.empty(MAX_SLOPES * LANES)
    lane_totals = np.empty(len(totals) * LANES)
    for i in range(len(lane_totals)):
        lane_totals[i] = 0.0
    for i in range(0, (taxon_count + 1) * stride, LANES):
        store(slots, i, fill(0.0 if i % stride == scale else 1.0))
    for first in range(start, stop, LANES):
        for taxon in range(taxon_count):
            for base in range(4):
                observed = load_bit(masks, first * taxon_count + taxon * LANES, base)
                for k in range(class_count):
                    store(slots, (taxon + 1) * stride + (4 * k + base) * LANES, observed)
        _run_block(program, matrices, root, weights, first, slots, slopes, lane_totals, site_values)
    for i in range(len(totals)):
        total = 0.0
        for lane in range(LANES):
            total += lane_totals[i * LANES + lane]
        totals[i] = total


@kernel
def index_patterns(letters: Array, mask_of_letter: Array, rows: Array, indices: Array) -> int:
    """Index the distinct columns of `letters[rows]` in order of appearance; return their count.

    The partition of the sites is refined by one taxon at a time, which reads memory in order.
    """
    count = 1
    for row in rows:
        refined = np.empty(16 * count, np.int32)
        for key in range(len(refined)):
            refined[key] = -1
        count = 0
        for site in range(len(indices)):
            key = 16 * indices[site] + mask_of_letter[letters[row, site]]
            if refined[key] < 0:
                refined[key] = count
                count += 1
            indices[site] = refined[key]
    return count
