"""The words of a column of text, in any script."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from enuf.base.arrays import Array, Bytes, Integers
from enuf.base.hashing import mix
from enuf.base.kernel import inline, kernel
from enuf.data.tables.arrow import Texts, pa, pc, to_numpy, to_texts
from enuf.data.tables.stored_texts import to_buffers
from enuf.data.tables.table import Table
from enuf.data.text.characters import find_tokens

_PIECE_BYTES = 1 << 18


class Words(NamedTuple):
    """Text i has the words first[i]:first[i + 1], and word w is text[begin[w]:end[w]]."""

    text: Bytes
    begin: Integers
    end: Integers
    first: Integers

    @classmethod
    def of(cls, texts: Texts) -> "Words":
        """In lower case, as `--tokenize words` cuts them."""
        lower = pc.replace_substring(pc.utf8_lower(texts).fill_null(""), "\n", " ")
        offsets, data = to_buffers(pc.utf8_replace_slice(lower, 0, 0, " "))
        text, begin, end = find_tokens(data.tobytes(), "words")
        return cls(text, begin, end, np.searchsorted(begin, offsets))

    def hashes(self) -> Array:
        hashes = np.empty(len(self.begin), np.uint64)
        _hash_all(self.text, self.begin, self.end, hashes)
        return hashes


def cells_as_text(table: Table, name: str) -> Texts:
    """A list of words reads as those words."""
    cells = table.cells[table.find(name)].combine_chunks()
    if pa.types.is_nested(cells.type):
        return pc.binary_join(
            cells.cast(pa.large_list(pa.large_string())), pa.scalar(" ", pa.large_string())
        )
    return to_texts(cells)


def in_pieces(texts: Texts) -> list[Texts]:
    """Slices of a size that suits one task."""
    ends = np.cumsum(to_numpy(pc.binary_length(texts).fill_null(0)) + 1, dtype=np.int64)
    cuts = np.flatnonzero(np.diff(ends // _PIECE_BYTES, prepend=0))
    edges = np.unique([0, *cuts, len(texts)]).tolist()
    return [texts[first:last] for first, last in pairwise(edges)]


def hash_texts(texts: Texts) -> Array:
    offsets, data = to_buffers(texts)
    hashes = np.empty(len(texts), np.uint64)
    _hash_all(data.copy(), offsets[:-1].copy(), offsets[1:].copy(), hashes)
    return hashes


@inline
def hash_span(text: Bytes, begin: int, end: int) -> Any:
    """A hash of text[begin:end]."""
    state = np.uint64(end - begin)
    for at in range(begin, end):
        state = (state ^ np.uint64(text[at])) * np.uint64(0x100000001B3)
    return mix(state, 0)


@kernel
def _hash_all(text: Bytes, begin: Integers, end: Integers, hashes: Array) -> None:
    """A hash of each span of the text."""
    for span in range(len(hashes)):
        hashes[span] = hash_span(text, begin[span], end[span])
