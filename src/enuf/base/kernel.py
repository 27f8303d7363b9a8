"""The decorators that compile a function, with the one set of options that all kernels share.

Kernels often index with `np.uint64(i)`. Numba wraps a signed index round if it is negative, and
that test, which an unsigned index skips, keeps a loop from becoming vector code.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from enuf.base.kernel_cache import PackageCache
from enuf.base.work import report

Function = TypeVar("Function", bound=Callable[..., Any])

COMPILING = "compiling"


def kernel(function: Function) -> Function:
    """Compile on first call, cache on disk, and run without the GIL."""
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # nowhere to write the cache: compile on every run
        compiled._cache = PackageCache(function)
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """A small step of a kernel's inner loop, compiled into its callers."""
    return cast(Function, numba.njit(error_model="numpy", forceinline=True, _nrt=False)(function))


class _CompileNotice(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        report(COMPILING)

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _CompileNotice())
