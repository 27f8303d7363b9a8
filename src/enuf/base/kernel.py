"""The decorators that compile a function, with the one set of options that all kernels share.

Kernels often index with `np.uint64(i)`. Numba wraps a signed index round if it is negative, and
that test, which an unsigned index skips, keeps a loop from becoming vector code.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from inspect import Parameter, Signature, signature
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import overload_method

from enuf.base.kernel_cache import PackageCache
from enuf.base.work import report

Function = TypeVar("Function", bound=Callable[..., Any])

COMPILING = "compiling"

_INLINED = {"error_model": "numpy", "forceinline": True, "_nrt": False}


def kernel(function: Function) -> Function:
    """Compile on first call, cache on disk, and run without the GIL."""
    compiled = numba.njit(nogil=True, error_model="numpy", _nrt=True)(function)
    with suppress(RuntimeError):  # nowhere to write the cache: compile on every run
        compiled._cache = PackageCache(function)
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """A small step of a kernel's inner loop, compiled into its callers."""
    return cast(Function, numba.njit(**_INLINED)(function))


def method(function: Function) -> Function:
    """`inline` for a method of a NamedTuple, so that one kernel can serve several such classes."""
    _declare(function.__name__, tuple(signature(function).parameters))
    return function


@cache
def _declare(name: str, parameters: tuple[str, ...]) -> None:
    def find(self: Any, *_: Any) -> Any:
        return getattr(self.instance_class, name, None)

    listed = [Parameter(each, Parameter.POSITIONAL_OR_KEYWORD) for each in parameters]
    cast(Any, find).__signature__ = Signature(listed)
    overload_method(numba.types.BaseNamedTuple, name, strict=False, jit_options=_INLINED)(find)


def callback(function: Callable[..., Any], kinds: Any) -> Any:
    """What `numba.cfunc` gives, but with the kernels' cache."""
    from numba.core.ccallback import CFunc

    compiled: Any = CFunc(function, (kinds.args, kinds.return_type), {}, {"error_model": "numpy"})
    with suppress(RuntimeError):
        compiled._cache = PackageCache(function)
    compiled.compile()
    return compiled


class _CompileNotice(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        report(COMPILING)

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _CompileNotice())
