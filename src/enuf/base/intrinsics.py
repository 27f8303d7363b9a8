"""The few machine operations that Numba lacks, as portable LLVM. None checks its bounds."""

from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as _intrinsic

intrinsic: Any = _intrinsic

LANES = 16
AHEAD = 24
"""How many steps ahead a loop prefetches: about one trip to memory. 12 to 32 time alike."""
_I32, _I64 = ir.IntType(32), ir.IntType(64)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, pointee: Any) -> Any:
    """&array[index], from the first two arguments of an intrinsic."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), pointee.as_pointer())


def _spread(builder: Any, vector: Any, number: Any) -> Any:
    """One number in every lane."""
    first = builder.insert_element(vector(None), number, _I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_I32, LANES)(None))


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to load array[index] into the cache. Any index is harmless."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [address.type, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _I32(0), _I32(3), _I32(1)])

    return types.void(array, types.intp), build


def _load8(_: Any, array: Any, index: Any) -> Any:
    """The eight bytes from array[index] on, as one number."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, _I64), align=1)

    return types.uint64(array, types.intp), build


def _store8(_: Any, array: Any, index: Any, number: Any) -> Any:
    """Write one number over the eight bytes from array[index] on."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, _I64)
        builder.store(arguments[2], address, align=1)

    return types.void(array, types.intp, types.uint64), build


def _count_below(_: Any, array: Any, index: Any, size: Any, bound: Any) -> Any:
    """How many of array[index:index + size] are below `bound`. Reads LANES 32-bit numbers."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, mask = ir.VectorType(_I32, LANES), ir.IntType(LANES)
        spread = partial(_spread, builder, vector)
        window = builder.load(_address(context, builder, signature, arguments, vector), align=4)
        inside = builder.icmp_unsigned("<", vector(list(range(LANES))), spread(arguments[2]))
        below = builder.icmp_unsigned("<", window, spread(arguments[3]))
        bits = builder.bitcast(builder.and_(inside, below), mask)
        return builder.zext(builder.ctpop(bits), _I64)

    return types.int64(array, types.intp, types.uint32, types.uint32), build


def _outside(_: Any, array: Any, index: Any, least: Any, most: Any) -> Any:
    """A bit for each of the LANES bytes from array[index] on, set if it is outside least..most."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), LANES)
        window = builder.load(_address(context, builder, signature, arguments, vector), align=1)
        below = builder.icmp_unsigned("<", window, _spread(builder, vector, arguments[2]))
        above = builder.icmp_unsigned(">", window, _spread(builder, vector, arguments[3]))
        return builder.zext(builder.bitcast(builder.or_(below, above), ir.IntType(LANES)), _I64)

    return types.uint64(array, types.intp, types.uint8, types.uint8), build


def _choose(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """A conditional expression that never becomes a branch, for conditions that are coin flips."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        selected = builder.select(*arguments)
        selected.set_metadata("unpredictable", builder.module.add_metadata([]))
        return selected

    return types.int64(types.boolean, types.int64, types.int64), build


def borrowed(context: Any, builder: Any, kind: Any, address: Any, shape: list[Any]) -> Any:
    """For intrinsics: the C-contiguous array at an address, which owns nothing."""
    array = context.make_array(kind)(context, builder)
    strides = [_I64(context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
    for size in shape[:0:-1]:
        strides.insert(0, builder.mul(size, strides[0]))
    data = builder.inttoptr(address, array.data.type)
    context.populate_array(
        array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None
    )
    return array._getvalue()


def _array_at(_: Any, address: Any, size: Any, kind: Any) -> Any:
    """`numba.carray`, for an address that is a number, and for use in `inline` functions."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return borrowed(context, builder, signature.return_type, arguments[0], [arguments[1]])

    return types.Array(kind.instance_type, 1, "C")(types.int64, types.int64, kind), build


def _read_only(_: Any, array: Any) -> Any:
    """`frozen` inside a kernel, so that the kernels which it calls need no second compiling."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        context.nrt.incref(builder, array, arguments[0])
        return arguments[0]

    return array.copy(readonly=True)(array), build


def _count_ones(_: Any, bits: Any) -> Any:
    """How many bits of a number are set."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), build


def _on_stack(_: Any, size: Any) -> Any:
    """The address of a constant number of 64-bit cells, which last until the caller returns."""
    if not isinstance(size, types.IntegerLiteral):
        return None

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        with builder.goto_entry_block():
            cells = builder.alloca(_I64, size.literal_value)
        return builder.ptrtoint(cells, _I64)

    return types.int64(size), build


array_at = intrinsic(_array_at)
read_only = intrinsic(_read_only)
count_ones = intrinsic(_count_ones)
on_stack = intrinsic(_on_stack)
prefetch = intrinsic(_prefetch)
load8 = intrinsic(_load8)
store8 = intrinsic(_store8)
count_below = intrinsic(_count_below)
outside = intrinsic(_outside)
choose = intrinsic(_choose)
