"""Sixteen float32 values as one, for the loops over topics.

numba's own vectoriser suits long loops. Over a hundred topics it spends most of its time on
set-up and remainders, so these loops name their vectors. LLVM maps them to any processor's own.
Rows that they read are padded to whole vectors (see arrays.py), and no index is checked.

Each intrinsic returns its signature and a function that emits its instructions; numba passes the
typing context as the first argument, which callers leave out.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

LANES = 16
Lanes = Any  # for annotations: such a value exists only in compiled code

_INDEX = ir.IntType(32)
_FLOATS, _INDICES = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(_INDEX, LANES)
_ZEROS = _FLOATS([0.0] * LANES)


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
def spread(_: Any, value: Any) -> Any:
    """One value in every lane."""
    return _LANES(types.float32), lambda _, builder, __, values: _spread(builder, *values)


@intrinsic
def add(_: Any, left: Any, right: Any) -> Any:
    return _LANES(_LANES, _LANES), lambda _, builder, __, values: builder.fadd(*values)


@intrinsic
def multiply(_: Any, left: Any, right: Any) -> Any:
    return _LANES(_LANES, _LANES), lambda _, builder, __, values: builder.fmul(*values)


@intrinsic
def lane_at(_: Any, lanes: Any, index: Any) -> Any:
    signature = types.float32(_LANES, types.intp)
    return signature, lambda _, builder, __, values: builder.extract_element(*values)


@intrinsic
def with_lane(_: Any, lanes: Any, index: Any, value: Any) -> Any:
    """The lanes with `value` at `index`; unchanged if there is no such lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, index, value = arguments
        chosen = builder.icmp_signed("==", _INDICES(list(range(LANES))), _spread(builder, index))
        return builder.select(chosen, _spread(builder, value), vector)

    return _LANES(_LANES, types.int32, types.float32), emit


@intrinsic
def total_of(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        for half in (8, 4, 2, 1):
            partners = _INDICES([lane ^ half for lane in range(LANES)])
            sums = builder.fadd(sums, builder.shuffle_vector(sums, sums, partners))
        return builder.extract_element(sums, _INDEX(0))

    return types.float32(_LANES), emit


@intrinsic
def running_sums(_: Any, lanes: Any) -> Any:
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
        within = builder.fcmp_ordered("<=", arguments[0], _spread(builder, arguments[1]))
        bits = builder.zext(builder.bitcast(within, ir.IntType(LANES)), ir.IntType(64))
        return builder.ctpop(bits)

    return types.int64(_LANES, types.float32), emit


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, LANES)(None), value, _INDEX(0))
    return builder.shuffle_vector(first, first, _INDICES([0] * LANES))


def _address(context: Any, builder: Any, row_type: Any, row: Any, start: Any) -> Any:
    element = builder.gep(context.make_array(row_type)(context, builder, row).data, [start])
    vector = _FLOATS if row_type.dtype == types.float32 else _INDICES
    return builder.bitcast(element, vector.as_pointer())
