"""Compiled functions that Python calls as it calls its own built-in ones.

A kernel takes about 0.15 microseconds to accept each array, which is longer than it takes to score
a word. A built-in function has its arrays bound to it, and reads its arguments through CPython's
C API. It holds the GIL, and must check each argument's type. An object is its address here.
"""

import ctypes
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils

from enuf.base.intrinsics import borrowed, intrinsic
from enuf.base.kernel import callback, inline

_FAST_CALL = 0x80
_OBJECT = _ADDRESS = _SIZE = types.intp
FAILED = 0
"""What a function of the C API gives when it has set an exception. Pass it on."""


def _api(name: str, result: Any, *parameters: Any) -> Any:
    return types.ExternalFunction(name, result(*parameters))


new_float = _api("PyFloat_FromDouble", _OBJECT, types.float64)
new_int = _api("PyLong_FromSsize_t", _OBJECT, _SIZE)
new_bytes = _api("PyBytes_FromStringAndSize", _OBJECT, _ADDRESS, _SIZE)
new_tuple = _api("PyTuple_New", _OBJECT, _SIZE)
set_item = _api("PyTuple_SetItem", types.intc, _OBJECT, _SIZE, _OBJECT)
is_true = _api("PyObject_IsTrue", types.intc, _OBJECT)
set_type_error = _api("PyErr_BadArgument", types.intc)
utf8_of = _api("PyUnicode_AsUTF8AndSize", _ADDRESS, _OBJECT, _ADDRESS)
bytes_of = _api("PyBytes_AsString", _ADDRESS, _OBJECT)
bytes_size = _api("PyBytes_Size", _SIZE, _OBJECT)
bytearray_of = _api("PyByteArray_AsString", _ADDRESS, _OBJECT)
bytearray_size = _api("PyByteArray_Size", _SIZE, _OBJECT)
resize_bytearray = _api("PyByteArray_Resize", types.intc, _OBJECT, _SIZE)
_type_of = _api("PyObject_Type", _OBJECT, _OBJECT)
_is_subtype = _api("PyType_IsSubtype", types.intc, _OBJECT, _OBJECT)
_release = _api("Py_DecRef", types.void, _OBJECT)


@inline
def is_instance(given: int, kind: int) -> bool:
    """Whether an object's memory is that of this class. `__class__` cannot feign it."""
    own = _type_of(given)
    fits: bool = own == kind or _is_subtype(own, kind) != 0
    _release(own)
    return fits


def builtin(function: Callable[..., int], bound: tuple[Any, ...]) -> Callable[..., Any]:
    """A built-in function that runs function(self, arguments, count), where `unbound(self)` is
    `bound`: nested tuples of integers and C-contiguous arrays."""
    table = _Table(np.fromiter(_numbers(bound), np.int64))
    table.owned = bound
    definition = _definition(function, numba.typeof(bound))[0]
    make = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)
    new = make(("PyCFunction_NewEx", ctypes.pythonapi))
    made: Callable[..., Any] = new(ctypes.addressof(definition), table, None)
    return made


class _Table(bytes):
    """The function's `self`. It keeps alive the arrays whose addresses it holds."""

    owned: object


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


@cache
def _definition(function: Callable[..., int], bound: Any) -> tuple[_MethodDefinition, object]:
    """CPython keeps only the definition's address, so it and its code stay for good."""
    compiled = callback(function, _OBJECT(types.CPointer(bound), types.CPointer(_OBJECT), _SIZE))
    return _MethodDefinition(function.__name__.encode(), compiled.address, _FAST_CALL), compiled


def _numbers(value: Any) -> Iterator[int]:
    if isinstance(value, tuple):
        for part in value:
            yield from _numbers(part)
    elif isinstance(value, np.ndarray):
        assert value.flags.c_contiguous
        yield from (value.ctypes.data, *value.shape)
    else:
        yield value


def _unbound(_: Any, self: Any) -> Any:
    """The tuple whose `_numbers` are in a `_Table`. Its arrays are borrowed."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        cell, given = (
            context.get_value_type(types.int64),
            builder.ptrtoint(*arguments, cgutils.intp_t),
        )
        address = context.compile_internal(builder, _contents, _ADDRESS(_OBJECT), [given])
        table, places = builder.inttoptr(address, cell.as_pointer()), iter(range(1 << 16))

        def number() -> Any:
            return builder.load(builder.gep(table, [cell(next(places))]))

        def value(kind: Any) -> Any:
            if isinstance(kind, types.BaseTuple):
                return context.make_tuple(builder, kind, [value(part) for part in kind])
            if not isinstance(kind, types.Array):
                return number()
            return borrowed(context, builder, kind, number(), [number() for _ in range(kind.ndim)])

        return value(signature.return_type)

    return self.dtype(self), build


def _contents(table: int) -> Any:
    return bytes_of(table)


unbound = intrinsic(_unbound)
