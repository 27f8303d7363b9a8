"""Many short strings as places in one buffer of UTF-8, so that kernels can work on them."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from enuf.base.arrays import Array, Bytes, Integers, frozen, offsets_of
from enuf.base.intrinsics import load8, store8
from enuf.base.kernel import inline

PADDING = 16
"""Kernels move several bytes at a time, so a buffer has this many to spare at its end."""


class Spans(NamedTuple):
    """String i is text[begin[i]:end[i]]."""

    text: Bytes
    begin: Integers
    end: Integers

    @classmethod
    def of(cls, strings: Iterable[bytes]) -> Self:
        pieces = list(strings)
        offsets = offsets_of(np.fromiter(map(len, pieces), np.int64, len(pieces)))
        return cls(padded(b"".join(pieces)), offsets[:-1], offsets[1:])

    @classmethod
    def ended_by(cls, separator: bytes, text: bytes) -> Self:
        """The strings of `text`, each of which is followed by this one byte."""
        buffer = padded(text)
        end = np.flatnonzero(buffer[: len(text)] == ord(separator))
        return cls(buffer, np.append(0, end + 1)[:-1], end)

    def take(self, chosen: Array | slice) -> Self:
        return type(self)(self.text, self.begin[chosen], self.end[chosen])


def padded(text: bytes) -> Bytes:
    return frozen(np.frombuffer(text + bytes(PADDING), np.uint8))


@inline
def copy_span(text: Bytes, begin: int, end: int, out: Bytes, at: int) -> int:
    """Copy a string to out[at:] and give its end there. May overwrite the PADDING that follows."""
    store8(out, at, load8(text, begin))
    store8(out, at + 8, load8(text, begin + 8))
    if end - begin > 16:
        done = 16
        while done < end - begin:
            store8(out, at + done, load8(text, begin + done))
            done += 8
    return at + end - begin
