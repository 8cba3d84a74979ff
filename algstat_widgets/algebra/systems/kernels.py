"""The predictor-corrector path tracker.

Paths advance in parallel, one in each SIMD lane. Real and imaginary parts are separate arrays with
the lane as the last axis, so that evaluation and Gaussian elimination are vectorized. Results are
written to arguments, because returning an array turns an interruption into a SystemError.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from ...core.jit import kernel
from ...core.types import Array
from .circuit import RECIPROCAL, Program
from .tracker_arguments import ParameterArcs, PathState, TrackerOptions

_LANE_COUNT = 64
_FMA_FLAGS = {"contract"}  # fused multiply-add, with NaN and infinity still honoured
_MIN_SCALE = 0.05  # errors are relative to a coordinate's magnitude, or to this if larger
_INITIAL_STEP = 0.01


@kernel(inline="always")
def _multiply_complex(z: complex, w: complex) -> complex:
    """Return z·w. numba's own product handles infinities, and halves the tracker's speed."""
    return complex(z.real * w.real - z.imag * w.imag, z.real * w.imag + z.imag * w.real)


@kernel(inline="always")
def _scale_complex(factor: float, z: complex) -> complex:
    return complex(factor * z.real, factor * z.imag)


@kernel(fastmath=_FMA_FLAGS)
def _run_instructions(code: Array, re: Array, im: Array, lane_count: int) -> None:
    for row in range(len(code)):
        r, a, b, c = code[row, 0], code[row, 1], code[row, 2], code[row, 3]
        if b == RECIPROCAL:
            for i in range(lane_count):
                x, y = re[a, i], im[a, i]
                scale = 1 / (x * x + y * y)
                re[r, i], im[r, i] = x * scale, -y * scale
        else:
            for i in range(lane_count):
                x, y, u, v, p, q = re[a, i], im[a, i], re[b, i], im[b, i], re[c, i], im[c, i]
                re[r, i], im[r, i] = p + x * u - y * v, q + x * v + y * u


def _generate_fma(_context: Any, _a: Any, _b: Any, _c: Any) -> Any:
    """Generate the instruction that computes a·b + c with one rounding."""
    real = types.float64
    return real(real, real, real), lambda _c, builder, _s, operands: builder.fma(*operands)


fma: Any = intrinsic(_generate_fma)


@kernel(fastmath=False)
def _add_product(a: float, b: float, c: float) -> tuple[float, float]:
    """Return a·b + c and its rounding error."""
    product = a * b
    total = product + c
    rounded_c = total - product
    return total, (product - (total - rounded_c)) + (c - rounded_c) + fma(a, b, -product)


@kernel(fastmath=False)
def _run_compensated(code: Array, re: Array, im: Array, lane_count: int) -> None:
    """Run `code` with compensated arithmetic, which keeps the digits of sums that cancel."""
    rounding_errors = np.zeros(len(re), np.complex128)
    for i in range(lane_count):
        for row in range(len(code)):
            r, a, b, c = code[row, 0], code[row, 1], code[row, 2], code[row, 3]
            x, y = re[a, i], im[a, i]
            if b == RECIPROCAL:
                inverse = _scale_complex(1 / (x * x + y * y), complex(x, -y))
                p, error1 = _add_product(-x, inverse.real, 1.0)
                q, error2 = _add_product(-x, inverse.imag, 0.0)
                residual = complex(
                    fma(y, inverse.imag, p) + error1, fma(-y, inverse.real, q) + error2
                )
                re[r, i], im[r, i] = inverse.real, inverse.imag
                rounding_errors[r] = _multiply_complex(
                    inverse, residual - _multiply_complex(inverse, rounding_errors[a])
                )
                continue
            u, v = re[b, i], im[b, i]
            p, error1 = _add_product(x, u, re[c, i])
            q, error2 = _add_product(x, v, im[c, i])
            re[r, i], error3 = _add_product(-y, v, p)
            im[r, i], error4 = _add_product(y, u, q)
            propagated_error = (
                _multiply_complex(rounding_errors[a], complex(u, v))
                + _multiply_complex(complex(x, y), rounding_errors[b])
                + rounding_errors[c]
            )
            rounding_errors[r] = propagated_error + complex(error1 + error3, error2 + error4)
        for r in range(len(re)):
            re[r, i], im[r, i] = (
                re[r, i] + rounding_errors[r].real,
                im[r, i] + rounding_errors[r].imag,
            )


@kernel
def _allocate_registers(constants: Array, register_count: int) -> tuple[Array, Array]:
    re, im = (
        np.zeros((register_count, _LANE_COUNT + 8)),
        np.zeros((register_count, _LANE_COUNT + 8)),
    )
    for r in range(len(constants)):
        for i in range(_LANE_COUNT):
            re[r, i], im[r, i] = constants[r].real, constants[r].imag
    return re, im


@kernel
def evaluate_rows(program: Program, inputs: Array, values: Array) -> None:
    """Write the outputs of `program` for each row of `inputs` to `values`."""
    code, constants, outputs, register_count = program
    re, im = _allocate_registers(constants, register_count)
    for start in range(0, len(inputs), _LANE_COUNT):
        lane_count = min(_LANE_COUNT, len(inputs) - start)
        for i in range(lane_count):
            for j in range(inputs.shape[1]):
                value = inputs[start + i, j]
                re[len(constants) + j, i], im[len(constants) + j, i] = value.real, value.imag
        _run_instructions(code, re, im, lane_count)
        for i in range(lane_count):
            for j in range(len(outputs)):
                values[start + i, j] = complex(re[outputs[j], i], im[outputs[j], i])


@kernel(fastmath=_FMA_FLAGS, inline="always")
def _subtract_product(re: Array, im: Array, r: int, a: int, b: int, lane_count: int) -> None:
    for i in range(lane_count):
        x, y, u, v, p, q = re[a, i], im[a, i], re[b, i], im[b, i], re[r, i], im[r, i]
        re[r, i], im[r, i] = p - x * u + y * v, q - x * v - y * u


@kernel(fastmath=_FMA_FLAGS)
def _solve_linear_systems(
    re: Array, im: Array, n: int, lane_count: int, pivot_sizes: Array, pivots: Array
) -> None:
    """Solve in place, with row pivoting, for the last two columns of n × (n + 2) matrices."""
    width = n + 2
    for k in range(n):
        diagonal = k * width + k
        for i in range(lane_count):
            pivot_sizes[i], pivots[i] = 4 * (abs(re[diagonal, i]) + abs(im[diagonal, i])), diagonal
        for entry in range(diagonal + width, n * width, width):
            for i in range(lane_count):
                magnitude = abs(re[entry, i]) + abs(im[entry, i])
                pivots[i] = entry if magnitude > pivot_sizes[i] else pivots[i]
                pivot_sizes[i] = magnitude if magnitude > pivot_sizes[i] else pivot_sizes[i]
        for i in range(lane_count):
            if pivots[i] != diagonal:
                for j in range(width - k):
                    a, b = np.uint64(diagonal + j), np.uint64(pivots[i] + j)
                    re[a, i], re[b, i], im[a, i], im[b, i] = re[b, i], re[a, i], im[b, i], im[a, i]
        for i in range(lane_count):
            x, y = re[diagonal, i], im[diagonal, i]
            scale = 1 / (x * x + y * y)
            re[diagonal, i], im[diagonal, i] = x * scale, -y * scale
        for entry in range(diagonal + 1, diagonal + width - k):
            for i in range(lane_count):
                x, y, u, v = re[entry, i], im[entry, i], re[diagonal, i], im[diagonal, i]
                re[entry, i], im[entry, i] = x * u - y * v, x * v + y * u
        for lower_entry in range(diagonal + width, n * width, width):
            for j in range(1, width - k):
                _subtract_product(re, im, lower_entry + j, lower_entry, diagonal + j, lane_count)
    for k in range(n - 1, 0, -1):
        for row in range(k):
            for j in range(n, width):
                _subtract_product(
                    re, im, row * width + j, row * width + k, k * width + j, lane_count
                )


@kernel(fastmath=_FMA_FLAGS)
def run_tracker(
    program: Program, arcs: ParameterArcs, options: TrackerOptions, state: PathState
) -> None:
    """Track each row of `state.points` in place, as `state.s` decreases from 1 to 0.

    The predictor is a cubic through the last two points, and the corrector is Newton's method. The
    step size adapts so that the second Newton update is `options.contraction` times the first.
    """
    code, constants, outputs, register_count = program
    targets, offsets, gamma, min_s = arcs
    contraction, tolerance, max_steps, is_compensated = options
    x, s, slope, last_update = state
    (path_count, n), m, first_input = x.shape, targets.shape[1], len(constants)
    re, im = _allocate_registers(constants, register_count)
    matrix_re, matrix_im = _allocate_registers(constants[:0], len(outputs))
    pivot_sizes, pivots = np.zeros(_LANE_COUNT), np.zeros(_LANE_COUNT, np.int64)
    iterate, step, first_update = x.copy(), np.zeros(path_count), np.zeros(path_count)
    quadratic, cubic = (
        np.zeros((path_count, n), np.complex128),
        np.zeros((path_count, n), np.complex128),
    )
    ratio, update_counts, step_counts = (
        np.zeros(path_count),
        np.zeros(path_count, np.int64),
        np.zeros(path_count, np.int64),
    )
    lane_paths, lane_count, next_path = np.zeros(_LANE_COUNT, np.int64), 0, 0
    while lane_count or next_path < path_count:
        # 1. Assign pending paths to the free lanes.
        while lane_count < _LANE_COUNT and next_path < path_count:
            lane_paths[lane_count] = next_path
            lane_count, next_path = lane_count + 1, next_path + 1
        # 2. Load each iterate, and the parameters and their velocity at the next s.
        for i in range(lane_count):
            path = np.uint64(lane_paths[i])
            next_s = s[path] - step[path]
            arc_factor = 1 + _scale_complex(next_s, gamma - 1)
            arc_factor = _scale_complex(
                1 / (arc_factor.real**2 + arc_factor.imag**2), arc_factor.conjugate()
            )
            for j in range(n):
                r = np.uint64(first_input + j)
                re[r, i], im[r, i] = iterate[path, j].real, iterate[path, j].imag
            for j in range(m):
                r, velocity_register = (
                    np.uint64(first_input + n + j),
                    np.uint64(first_input + n + m + j),
                )
                arc_offset = _multiply_complex(
                    _multiply_complex(gamma, arc_factor), offsets[path, j]
                )
                value, velocity = (
                    targets[path, j] + _scale_complex(next_s, arc_offset),
                    _multiply_complex(arc_factor, arc_offset),
                )
                re[r, i], im[r, i] = value.real, value.imag
                re[velocity_register, i], im[velocity_register, i] = velocity.real, velocity.imag
        # 3. Evaluate the system, and solve for the Newton update and the tangent.
        padded_count = (lane_count + 7) // 8 * 8  # full SIMD vectors avoid a scalar remainder loop
        if is_compensated:
            _run_compensated(code, re, im, lane_count)
        else:
            _run_instructions(code, re, im, padded_count)
        for entry in range(len(outputs)):
            source = outputs[entry]
            for i in range(padded_count):
                matrix_re[entry, i], matrix_im[entry, i] = re[source, i], im[source, i]
        _solve_linear_systems(matrix_re, matrix_im, n, padded_count, pivot_sizes, pivots)

        unfinished_count = 0
        for i in range(lane_count):
            # 4. Apply the Newton update, and measure its relative size.
            path, update_size = np.uint64(lane_paths[i]), 0.0
            for j in range(n):
                r, z = np.uint64(j * (n + 2) + n), iterate[path, j]
                a, b = matrix_re[r, i], matrix_im[r, i]
                update_size += (a * a + b * b) / (z.real * z.real + z.imag * z.imag + _MIN_SCALE**2)
                iterate[path, j] = z - complex(a, b)
            update_size, previous_size, is_done = np.sqrt(update_size), last_update[path], False
            last_update[path] = update_size
            if update_counts[path] == 0:
                first_update[path], ratio[path] = update_size, 0.0
            elif update_counts[path] == 1 and update_size > tolerance:
                ratio[path] = update_size / previous_size
            update_counts[path] += 1

            # 5. Refine an endpoint while the updates shrink; otherwise accept or reject the step.
            if s[path] == 0:
                if update_size < previous_size:
                    for j in range(n):
                        x[path, j] = iterate[path, j]
                is_done = not 1e-12 < update_size < 0.5 * previous_size
            elif (
                update_size < tolerance
                or update_size < 3 * contraction * first_update[path]
                or step_counts[path] == 0
            ):
                # Accept: fit a Hermite cubic to the last two points, and adapt the step size.
                h, inverse = step[path], 1 / step[path] if step_counts[path] else 0.0
                for j in range(n):
                    r = np.uint64(j * (n + 2) + n + 1)
                    new_slope = -complex(matrix_re[r, i], matrix_im[r, i])
                    chord, old_slope = (
                        _scale_complex(inverse, x[path, j] - iterate[path, j]),
                        slope[path, j],
                    )
                    quadratic[path, j] = _scale_complex(
                        inverse, _scale_complex(3, chord) - _scale_complex(2, new_slope) - old_slope
                    )
                    cubic[path, j] = _scale_complex(
                        inverse**2, new_slope + old_slope - _scale_complex(2, chord)
                    )
                    x[path, j], slope[path, j] = iterate[path, j], new_slope
                error_ratio = max(ratio[path], first_update[path]) / contraction
                growth = min(max(0.9 / np.sqrt(np.sqrt(error_ratio)), 0.4), 3.0)
                s[path] -= h
                step[path], update_counts[path] = (
                    h * growth if step_counts[path] else _INITIAL_STEP,
                    0,
                )
            elif (
                not update_size < (0.3 if update_counts[path] == 1 else 0.4 * previous_size)
                or update_counts[path] > 3
            ):
                # Reject: Newton's method converges too slowly.
                step[path], update_counts[path] = 0.4 * step[path], 0

            # 6. Predict the next point from the cubic, and release the lane of a finished path.
            if update_counts[path] == 0 and s[path] > 0:
                step_counts[path] += 1
                h = step[path] = s[path] if 1.1 * step[path] > s[path] else step[path]
                is_done = s[path] < min_s or h < 1e-9 * s[path] or step_counts[path] > max_steps
                for j in range(n):
                    secant = slope[path, j] - _scale_complex(
                        h, quadratic[path, j] - _scale_complex(h, cubic[path, j])
                    )
                    iterate[path, j] = x[path, j] - _scale_complex(h, secant)
            elif s[path] == 0:
                step[path] = 0
            if not is_done:
                lane_paths[unfinished_count] = path
                unfinished_count += 1
        lane_count = unfinished_count
