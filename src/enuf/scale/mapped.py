"""Reading a mapped file within a budget: its pages count as memory until they are given back."""

import mmap
from collections.abc import Iterable
from typing import Any, BinaryIO, cast

from enuf.base.arrays import Array, release_freed_memory


def release(array: Array) -> None:
    """Give back the pages of the file that this array is a view of. They reload when read."""
    base: Any = array
    while hasattr(base, "base") or isinstance(base, memoryview):
        base = base.obj if isinstance(base, memoryview) else base.base
    if isinstance(base, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        base.madvise(mmap.MADV_DONTNEED)


def releasing(file: BinaryIO, array: Array) -> BinaryIO:
    """The same file, for a writer that reads through a mapped array as it goes."""

    release_freed_memory()

    class Releasing:
        write = staticmethod(file.write)

        def writelines(self, pieces: Iterable[bytes]) -> None:
            file.writelines(pieces)
            release(array)

    return cast(BinaryIO, Releasing())
