"""Standard output, and other files that the process was started with."""

import re
import sys
from collections.abc import Iterable
from typing import Any, BinaryIO, cast

from enuf.base.errors import DataError

_CONTROL_BYTES = re.compile(rb"[\0-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]")
_NAMED = {"-": 1, "/dev/stdout": 1, "/dev/stderr": 2}


def descriptor_of(output: object) -> int | None:
    """The open file that an output stands for. To open it anew would undo a shell's >>."""
    numbered = re.fullmatch(r"/(?:dev|proc/self)/fd/(\d{1,9})", str(output))
    return int(numbered[1]) if numbered else _NAMED.get(str(output))


def standard_output() -> BinaryIO:
    """A terminal is shown the control characters in users' text, and obeys none."""
    if sys.stdout is None:
        raise DataError("standard output is closed")
    return cast(BinaryIO, _Terminal()) if sys.stdout.isatty() else sys.stdout.buffer


class _Terminal:
    def write(self, piece: Any) -> None:
        shown = _CONTROL_BYTES.sub(lambda found: b"\\u%04x" % found[0][-1], bytes(piece))
        sys.stdout.buffer.write(shown)

    def writelines(self, pieces: Iterable[Any]) -> None:
        for piece in pieces:
            self.write(piece)

    def flush(self) -> None:
        sys.stdout.buffer.flush()
