"""The edge store, which gives the number of edges between two nodes.

The `store` is a bit matrix for small simple graphs, and otherwise a hash table whose entries hold
the pair's key in the high bits and the count in the low bits.
"""

# In a kernel, int and np.int64 are one type.
# mypy: disable-error-code="assignment, return-value"

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..core.jit import borrowing_kernel, kernel
from ..core.types import Array

_COUNT_BITS = 23
_U = np.uint64


class ChainConfig(NamedTuple):
    """The constant settings of a chain: the kind of graph, its storage and the model."""

    node_count: int
    directed: bool
    multiple: bool
    dense: bool
    uses_prefetch: bool  # whether the state exceeds the CPU cache
    fixes_degrees: bool
    reciprocation: int  # 1 fixes the number of mutual dyads, and 2 that at each node
    uses_excursions: bool
    label_count: int


def _define_prefetch(_typing: Any, array: Any, index: Any) -> Any:
    """Define the intrinsic `prefetch(array, index)`. This is our only use of numba's `cgutils`."""

    def generate_code(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        start = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(start, [values[1]]), ir.IntType(8).as_pointer())
        options = [ir.IntType(32)(value) for value in (0, 3, 1)]  # read, high locality, data
        function_type = ir.FunctionType(
            ir.VoidType(), [value.type for value in (address, *options)]
        )
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        builder.call(function, [address, *options])

    return types.void(array, index), generate_code


prefetch: Any = intrinsic(_define_prefetch)


@kernel(inline="always")
def get_pair_key(config: ChainConfig, u: int, v: int) -> np.uint64:
    """Return the index of the pair (u, v) in the flattened adjacency matrix."""
    return _U(
        u * config.node_count + v if config.directed else min(u, v) * config.node_count + max(u, v)
    )


@kernel(inline="always")
def _hash_key(store: Array, key: np.uint64) -> np.uint64:
    return key * _U(0x9E3779B97F4A7C15) >> _U(32) & _U(len(store) - 1)


@borrowing_kernel
def _find_slot(store: Array, key: np.uint64) -> np.uint64:
    slot = _hash_key(store, key)
    while store[slot] and store[slot] >> _U(_COUNT_BITS) != key:
        slot = slot + _U(1) & _U(len(store) - 1)
    return slot


@kernel(inline="always")
def count_edges_between(config: ChainConfig, store: Array, u: int, v: int) -> int:
    """Return the number of edges from `u` to `v`."""
    key = get_pair_key(config, u, v)
    if config.dense:
        return np.int64(store[key >> _U(6)] >> (key & _U(63)) & _U(1))
    return np.int64(store[_find_slot(store, key)] & _U(2**_COUNT_BITS - 1))


@borrowing_kernel
def _update_hashed_count(store: Array, key: np.uint64, sign: int) -> None:
    slot, mask = _find_slot(store, key), _U(len(store) - 1)
    count = np.int64(store[slot] & _U(2**_COUNT_BITS - 1)) + sign
    store[slot] = key << _U(_COUNT_BITS) | _U(count) if count else _U(0)
    next_slot = slot + _U(1) & mask
    while not count and store[next_slot]:  # backward-shift deletion keeps probe sequences intact
        if (
            next_slot - _hash_key(store, store[next_slot] >> _U(_COUNT_BITS)) & mask
            >= next_slot - slot & mask
        ):
            store[slot], store[next_slot], slot = store[next_slot], _U(0), next_slot
        next_slot = next_slot + _U(1) & mask


@kernel(inline="always")
def update_edge_count(config: ChainConfig, store: Array, u: int, v: int, sign: int) -> None:
    """Add (`sign` = 1) or remove (`sign` = −1) one edge from `u` to `v`."""
    key = get_pair_key(config, u, v)
    if config.dense:
        store[key >> _U(6)] ^= _U(1) << (key & _U(63))
    else:
        _update_hashed_count(store, key, sign)


@kernel(inline="always")
def prefetch_pair(config: ChainConfig, store: Array, u: int, v: int) -> None:
    """Prefetch the entry of `store` for the pair (u, v)."""
    key = get_pair_key(config, u, v)
    prefetch(store, key >> _U(6) if config.dense else _hash_key(store, key))
