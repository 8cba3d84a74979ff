"""A numba type for `LANES` doubles that are processed by one SIMD instruction.

LLVM does not auto-vectorize the pruning loops, because their arrays may alias. It lowers this
explicit vector type to the registers of any CPU. Indices are not bounds-checked.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from .program import LANES

if TYPE_CHECKING:
    from numba.core.base import BaseContext
    from numba.core.typing import Signature

type Operands = Sequence[ir.Value]
type Intrinsic = tuple[Signature, Callable[..., ir.Value]]

_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
_INT64S = ir.VectorType(ir.IntType(64), LANES)
_INT32S = ir.VectorType(ir.IntType(32), LANES)
_BYTES = ir.VectorType(ir.IntType(8), LANES)
_FLAGS = ("contract",)  # allows fused multiply-add


class VectorType(types.Type):
    """The numba type of a vector of `LANES` doubles."""

    def __init__(self) -> None:
        super().__init__(f"float64x{LANES}")


_VECTOR = VectorType()


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: object, numba_type: VectorType) -> None:
        super().__init__(manager, numba_type, _DOUBLES)


def _broadcast(
    builder: ir.IRBuilder, value: ir.Value, vector_type: ir.VectorType = _DOUBLES
) -> ir.Value:
    if value.type == vector_type:
        return value
    first = builder.insert_element(vector_type(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INT32S(None))


def _register_operator(function: Callable[..., Any], instruction: str) -> None:
    operand_types = [(_VECTOR, _VECTOR), (types.float64, _VECTOR), (_VECTOR, types.float64)]

    def generate_ir(
        _context: BaseContext, builder: ir.IRBuilder, _signature: Signature, operands: Operands
    ) -> ir.Value:
        left, right = (_broadcast(builder, operand) for operand in operands)
        return getattr(builder, instruction)(left, right, flags=_FLAGS)

    type_callable(function)(lambda _: lambda a, b: _VECTOR if (a, b) in operand_types else None)
    for pair in operand_types:
        lower_builtin(function, *pair)(generate_ir)


_register_operator(operator.add, "fadd")
_register_operator(operator.mul, "fmul")
_register_operator(operator.truediv, "fdiv")


def _get_pointer(
    context: BaseContext,
    builder: ir.IRBuilder,
    signature: Signature,
    arguments: Operands,
    target: ir.Type,
) -> ir.Value:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), target.as_pointer())


def _fill(_context: object, _value: types.Type) -> Intrinsic:
    """Return a vector with `value` in every lane."""
    return _VECTOR(types.float64), lambda _c, builder, _s, values: _broadcast(builder, values[0])


def _load(_context: object, array: types.Type, _index: types.Type) -> Intrinsic:
    """Return `array.flat[index : index + LANES]` of a C-contiguous float64 array."""

    def generate_ir(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: Operands
    ) -> ir.Value:
        pointer = _get_pointer(context, builder, signature, arguments, _DOUBLES)
        return builder.load(pointer, align=8, typ=_DOUBLES)

    return _VECTOR(array, types.intp), generate_ir


def _store(
    _context: object, array: types.Type, _index: types.Type, _vector: types.Type
) -> Intrinsic:
    """Assign `vector` to `array.flat[index : index + LANES]`."""

    def generate_ir(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: Operands
    ) -> ir.Value:
        pointer = _get_pointer(context, builder, signature, arguments, _DOUBLES)
        builder.store(arguments[2], pointer, align=8)
        return context.get_dummy_value()

    return types.void(array, types.intp, _VECTOR), generate_ir


def _load_bit(
    _context: object, array: types.Type, _index: types.Type, _bit: types.Type
) -> Intrinsic:
    """Return bit number `bit` of `LANES` bytes of a uint8 array, as 0.0 or 1.0."""

    def generate_ir(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: Operands
    ) -> ir.Value:
        pointer = _get_pointer(context, builder, signature, arguments, _BYTES)
        masks = builder.zext(builder.load(pointer, align=1, typ=_BYTES), _INT32S)
        shifted = builder.lshr(masks, _broadcast(builder, arguments[2], _INT32S))
        return builder.sitofp(builder.and_(shifted, _INT32S([1] * LANES)), _DOUBLES)

    return _VECTOR(array, types.intp, types.int32), generate_ir


def _is_any_below(_context: object, _vector: types.Type, _threshold: types.Type) -> Intrinsic:
    def generate_ir(
        _context: BaseContext, builder: ir.IRBuilder, _signature: Signature, arguments: Operands
    ) -> ir.Value:
        below = builder.fcmp_ordered("<", arguments[0], _broadcast(builder, arguments[1]))
        mask_type = ir.IntType(LANES)
        return builder.icmp_unsigned("!=", builder.bitcast(below, mask_type), mask_type(0))

    return types.boolean(_VECTOR, types.float64), generate_ir


def _log(_context: object, _vector: types.Type) -> Intrinsic:
    """Return the natural logarithm of normal numbers, or -inf for 0.

    With x = m·2^e and m in [√½, √2), log m = 2 atanh((m − 1)/(m + 1)), summed as a power series.
    """

    def generate_ir(
        _context: BaseContext, builder: ir.IRBuilder, _signature: Signature, arguments: Operands
    ) -> ir.Value:
        def make_constant(value: float, vector_type: ir.VectorType = _DOUBLES) -> ir.Constant:
            return vector_type([value] * LANES)

        bits = builder.bitcast(arguments[0], _INT64S)
        offset = make_constant(np.float64(math.sqrt(0.5)).view(np.int64).item(), _INT64S)
        exponent = builder.ashr(builder.sub(bits, offset), make_constant(52, _INT64S))
        mantissa_bits = builder.sub(bits, builder.shl(exponent, make_constant(52, _INT64S)))
        mantissa = builder.bitcast(mantissa_bits, _DOUBLES)
        ratio = builder.fdiv(
            builder.fsub(mantissa, make_constant(1)), builder.fadd(mantissa, make_constant(1))
        )
        square, series = builder.fmul(ratio, ratio), make_constant(2 / 19)
        for power in range(17, 0, -2):
            product = builder.fmul(series, square, flags=_FLAGS)
            series = builder.fadd(product, make_constant(2 / power), flags=_FLAGS)
        exponent = builder.sitofp(builder.trunc(exponent, _INT32S), _DOUBLES)
        result = builder.fadd(
            builder.fmul(exponent, make_constant(math.log(2))), builder.fmul(series, ratio)
        )
        is_positive = builder.fcmp_ordered(">", arguments[0], make_constant(0))
        return builder.select(is_positive, result, make_constant(-math.inf))

    return _VECTOR(_VECTOR), generate_ir


fill: Any = intrinsic(_fill)
load: Any = intrinsic(_load)
store: Any = intrinsic(_store)
load_bit: Any = intrinsic(_load_bit)
is_any_below: Any = intrinsic(_is_any_below)
log: Any = intrinsic(_log)
