"""Every member of a bzip2 or xz file.

Python's own readers stop in silence at a later member that starts badly, and at xz's padding.
"""

import io
from collections.abc import Callable
from typing import Any, BinaryIO

_CHUNK = 1 << 16


class Members(io.RawIOBase):
    def __init__(self, packed: BinaryIO, decompressor: Callable[[], Any]) -> None:
        self._packed, self._new, self._member = packed, decompressor, decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data:
            packed = b""
            if self._member.eof:
                if not (packed := self._after_padding()):
                    return 0
                self._member = self._new()
            elif self._member.needs_input and not (packed := self._packed.read(_CHUNK)):
                raise EOFError("it is cut short")
            data = self._member.decompress(packed, len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _after_padding(self) -> bytes:
        rest: bytes = self._member.unused_data.lstrip(b"\0")
        while not rest and (more := self._packed.read(_CHUNK)):
            rest = more.lstrip(b"\0")
        return rest
