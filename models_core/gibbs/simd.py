"""Explicit SIMD on sixteen float32 lanes, and arrays padded and aligned for it.

numba's own vectoriser suits long loops, not a hundred topics and a search among them. With plain
numba loops in place of this module, SCTM and LDA take 1.5 to 1.7 times as long and BTM 2.4 to 3.3
times, which misses the targets of twice tomotopy's speed for LDA and 8 times bitermplus's for BTM.

LLVM maps the vectors to any processor's own. No index is checked, so rows must be padded.
Each intrinsic returns its signature and a function that emits its instructions; numba passes the
typing context as the first argument, which callers leave out.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

LANES = 16
Lanes = Any  # for annotations: such a value exists only in compiled code

_INDEX = ir.IntType(32)
_FLOATS, _INDICES = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(_INDEX, LANES)
_ZEROS = _FLOATS([0.0] * LANES)

_CACHE_LINE = 128  # Apple's, and the pair that others fetch together
_HUGE_PAGE = 2**21


class _LanesType(types.Type):
    pass


_LANES = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


@intrinsic
def load(_: Any, row: Any, start: Any) -> Any:
    """row[start : start + LANES], from float32 or int32."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, row, *arguments)
        vector = builder.load(address, align=4)
        return vector if row.dtype == types.float32 else builder.sitofp(vector, _FLOATS)

    return _LANES(row, types.intp), emit


@intrinsic
def store(_: Any, row: Any, start: Any, lanes: Any) -> Any:
    """Write to row[start : start + LANES], of float32 or int32."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = arguments[2]
        vector = vector if row.dtype == types.float32 else builder.fptosi(vector, _INDICES)
        builder.store(vector, _address(context, builder, row, *arguments[:2]), align=4)

    return types.void(row, types.intp, _LANES), emit


@intrinsic
def prefetch(_: Any, row: Any, start: Any) -> Any:
    """Ask for row[start : start + LANES] to be brought into the cache."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, row, *arguments)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INDEX, _INDEX, _INDEX])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        for_reading, nearest_cache, of_data = _INDEX(0), _INDEX(3), _INDEX(1)
        builder.call(function, [address, for_reading, nearest_cache, of_data])

    return types.void(row, types.intp), emit


@intrinsic
def broadcast(_: Any, value: Any) -> Any:
    """One value in every lane."""
    return _LANES(types.float32), lambda _, builder, __, values: _broadcast(builder, *values)


@intrinsic
def add(_: Any, left: Any, right: Any) -> Any:
    return _LANES(_LANES, _LANES), lambda _, builder, __, values: builder.fadd(*values)


@intrinsic
def multiply(_: Any, left: Any, right: Any) -> Any:
    return _LANES(_LANES, _LANES), lambda _, builder, __, values: builder.fmul(*values)


@intrinsic
def extract_lane(_: Any, lanes: Any, index: Any) -> Any:
    signature = types.float32(_LANES, types.intp)
    return signature, lambda _, builder, __, values: builder.extract_element(*values)


@intrinsic
def insert_lane(_: Any, lanes: Any, index: Any, value: Any) -> Any:
    """The lanes with `value` at `index`; unchanged if there is no such lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, index, value = arguments
        chosen = builder.icmp_signed("==", _INDICES(list(range(LANES))), _broadcast(builder, index))
        return builder.select(chosen, _broadcast(builder, value), vector)

    return _LANES(_LANES, types.int32, types.float32), emit


@intrinsic
def reduce_add(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        for half in (8, 4, 2, 1):
            partners = _INDICES([lane ^ half for lane in range(LANES)])
            sums = builder.fadd(sums, builder.shuffle_vector(sums, sums, partners))
        return builder.extract_element(sums, _INDEX(0))

    return types.float32(_LANES), emit


@intrinsic
def prefix_sums(_: Any, lanes: Any) -> Any:
    """The cumulative sum, in four shifts."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        for shift in (1, 2, 4, 8):
            sources = _INDICES([LANES - shift + lane for lane in range(LANES)])
            sums = builder.fadd(sums, builder.shuffle_vector(_ZEROS, sums, sources))
        return sums

    return _LANES(_LANES), emit


@intrinsic
def count_up_to(_: Any, lanes: Any, limit: Any) -> Any:
    """How many lanes are at most `limit`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        within = builder.fcmp_ordered("<=", arguments[0], _broadcast(builder, arguments[1]))
        bits = builder.zext(builder.bitcast(within, ir.IntType(LANES)), ir.IntType(64))
        return builder.ctpop(bits)

    return types.int64(_LANES, types.float32), emit


def _broadcast(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, LANES)(None), value, _INDEX(0))
    return builder.shuffle_vector(first, first, _INDICES([0] * LANES))


def _address(context: Any, builder: Any, row_type: Any, row: Any, start: Any) -> Any:
    element = builder.gep(context.make_array(row_type)(context, builder, row).data, [start])
    vector = _FLOATS if row_type.dtype == types.float32 else _INDICES
    return builder.bitcast(element, vector.as_pointer())


def aligned_zeros(*shape: int, dtype: type = np.float32) -> np.ndarray:
    """Zeros on cache lines of their own, so that cores do not slow each other (false sharing)."""
    size = np.dtype(dtype).itemsize * math.prod(shape)
    # Large tables are read at random, and on small pages finding a row costs more than reading
    # it. numpy asks the system for huge pages from 4 MiB up; room that is never touched is free.
    boundary = _HUGE_PAGE if size > _HUGE_PAGE // 8 else _CACHE_LINE
    buffer = np.zeros(size + 3 * boundary, np.uint8)
    start = -buffer.ctypes.data % boundary + boundary
    return buffer[start : start + size].view(dtype).reshape(shape)


def padded_zeros(*shape: int, dtype: type = np.float32) -> np.ndarray:
    """The same for a 32-bit type, with each row lengthened to whole vectors."""
    return aligned_zeros(*shape[:-1], math.ceil(shape[-1] / LANES) * LANES, dtype=dtype)


def padded_copy(values: np.ndarray) -> np.ndarray:
    """The values as float32, padded likewise."""
    copy = padded_zeros(*values.shape)
    copy[..., : values.shape[-1]] = values
    return copy
