"""Our smallest layout: a quantised trie in blocks of 64 entries, of about two bytes an n-gram.

Every n-gram's suffix is listed. An n-gram's key is not its word but the place of that suffix among
its own siblings, which scoring has just found one order below, and which is most often 0.

A block's header has the place of its bit fields, in 5 bytes. Then each column has a width, in 1
byte, and a bit for each entry that is an exception, in 8. The fields are 64 probability codes, and
then each column's exceptions:

- keys other than 0;
- back-off codes other than 0, the commonest;
- numbers of children other than the order's `usual`, as running sums.

The header ends with the block's first child, in 5 bytes. The top order has only the first column.
"""

from typing import Any, NamedTuple, cast

import numpy as np

from enuf.base.arrays import MISSING, Array, Bytes, Floats, Ids, Integers
from enuf.base.container import require
from enuf.base.indexing import owners
from enuf.base.intrinsics import count_ones, load8, prefetch
from enuf.base.kernel import inline, method
from enuf.counting.ngrams.count import MAX_ORDER
from enuf.models.stores.bits import as_float, bits_at, eight_at, four_at, lowest, or_zero
from enuf.models.stores.closed import Batch, score_closed
from enuf.models.stores.memo import find_remembering
from enuf.models.stores.packed_trie import (
    FIRST,
    FOUND,
    KEY,
    LAST,
    NO_UNIGRAMS,
    OWN,
    ask,
    columns_of,
    read_entries,
    read_unigrams,
    search,
    search_one,
    with_unigrams,
)
from enuf.models.stores.store import Step
from enuf.models.trie.assembly import Order, assemble
from enuf.models.trie.trie import Trie

_FIELDS = "entries children headers header_bytes log10_bits log10_table backoff_table usual"
LEVEL = np.dtype([(name, np.int64) for name in _FIELDS.split()])
"""One order. `headers` and the tables of 32-bit floats are at these bytes of the data."""

BLOCK = 64
PLACE_BYTES, COLUMN_BYTES = 5, 9
KEYS, BACKOFFS, CHILDREN = range(3)
FIRST_CHILD_AT = PLACE_BYTES + 3 * COLUMN_BYTES
HEADER_BYTES = FIRST_CHILD_AT + PLACE_BYTES


class Compact(NamedTuple):
    data: Bytes
    levels: Array
    unigrams: Array = NO_UNIGRAMS

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(self.levels["entries"][1:].tolist())

    def opened(self, words: int) -> "Compact":
        """Ready to score. Call this inside `checking`: headers are read with no other check."""
        levels, numbers = self.levels[1:], self.levels.view(np.int64)
        require(self.data.dtype == np.uint8 and len(self.data) >= 8, "wrong types")
        require(1 <= len(levels) <= MAX_ORDER and levels["entries"][0] == words, "bad orders")
        require(np.all((numbers >= 0) & (numbers <= 8 * len(self.data))), "wrong lengths")
        require(np.array_equal(levels["children"], [*levels["entries"][1:], 0]), "bad orders")
        require(np.all((levels["log10_bits"] <= 16) & (levels["usual"] <= 1)), "bad orders")
        require(np.all(levels["header_bytes"] <= HEADER_BYTES), "bad orders")
        ends = levels["headers"] + levels["entries"] // BLOCK * levels["header_bytes"]
        require(ends.max() + FIRST_CHILD_AT + 8 <= len(self.data), "wrong lengths")
        return cast(Compact, with_unigrams(self, np.arange(words)))

    @method
    def key_place(self, level: Any, entry: int) -> tuple[int, int]:
        return _exception(self.data, level, entry, KEYS)

    @method
    def log10_of(self, level: Any, entry: int) -> Any:
        at = _fields(self.data, _header(level, entry)) + (entry & BLOCK - 1) * level.log10_bits
        code = bits_at(self.data, at, level.log10_bits)
        return as_float(four_at(self.data, level.log10_table + 4 * code))

    @method
    def backoff_of(self, level: Any, entry: int) -> Any:
        at, width = _exception(self.data, level, entry, BACKOFFS)
        return as_float(four_at(self.data, level.backoff_table + 4 * bits_at(self.data, at, width)))

    @method
    def children(self, level: Any, entry: int) -> tuple[int, int]:
        data, header, place = self.data, _header(level, entry), entry & BLOCK - 1
        at, width, marks = _column(data, level, header, CHILDREN)
        before, odd = count_ones(lowest(marks, place)), np.int64(marks >> np.uint64(place)) & 1
        first = np.int64(lowest(load8(data, header + FIRST_CHILD_AT), 8 * PLACE_BYTES))
        first += (place - before) * level.usual
        low = first + bits_at(data, at + (before - 1) * width, width * (before > 0))
        summed = first + bits_at(data, at + before * width, width)
        return low, min(summed * odd + (low + level.usual) * (1 - odd), level.children)

    @method
    def score_range(
        self, first: int, last: int, tokens: Ids, scores: Floats, matched: Bytes
    ) -> None:
        score_closed(self, first, last, tokens, scores, matched)

    @method
    def find_unigrams(self, batch: Batch) -> None:
        read_unigrams(self, batch)
        for i in range(len(batch.words)):
            batch.work[OWN, i] = len(self.unigrams)

    @method
    def find_longer(self, n: int, batch: Batch, count: int) -> int:
        return find_remembering(self, n, batch, count)

    @method
    def look_for(self, n: int, batch: Batch, count: int) -> int:
        """A token's KEY is the place of its n-gram so far among its siblings, who number OWN."""
        level, work, waiting = self.levels[n], batch.work, 0
        for i in batch.rows[:count]:
            low, high = work[FIRST, np.uint64(i - 1)], work[LAST, np.uint64(i - 1)]
            prefetch(self.data, _header(level, low) + 8)
            waiting = ask(work, waiting, i, work[KEY, i], work[OWN, i], low, high)
        found = search(self, level, batch, waiting)
        for row, i in enumerate(batch.rows[:found]):
            entry, low = work[FOUND, row], work[FIRST, np.uint64(i - 1)]
            work[KEY, i], work[OWN, i] = entry - low, work[LAST, np.uint64(i - 1)] - low
            header = _header(level, entry)
            fields = _fields(self.data, header) + (entry & BLOCK - 1) * level.log10_bits
            end = np.int64(
                lowest(eight_at(self.data, header + level.header_bytes), 8 * PLACE_BYTES)
            )
            prefetch(self.data, fields >> 3)
            prefetch(self.data, end - 1)
            prefetch(self.data, end - 65)
        read_entries(self, n, batch, found)
        return found

    @method
    def advance(self, state: Integers, word: int, after: Integers, zero: float) -> Step:
        """A cell of a state is a context's entry."""
        key, siblings, matched, weight = word, self.levels[1].entries, 1, np.float32(0)
        after[0] = word
        for n in range(1, len(state) + 1):
            level, context = self.levels[n], state[n - 1]
            if not 0 <= context < level.entries:
                return np.nan, 0, 0
            low, high = self.children(level, context)
            high = high if matched == n else low
            after[n] = entry = search_one(self, self.levels[n + 1], key, siblings, low, high)
            if entry != MISSING:
                key, siblings, matched = entry - low, high - low, n + 1
            else:
                weight += or_zero(self.backoff_of(level, context), zero)
        kept = min(matched, len(self.levels) - 2)
        while kept:
            low, high = self.children(self.levels[kept], after[kept - 1])
            if low < high or self.backoff_of(self.levels[kept], after[kept - 1]) != 0:
                break
            kept -= 1
        log10 = self.log10_of(self.levels[matched], after[matched - 1])
        return or_zero(log10, zero) + weight, matched, kept

    def unpacked(self) -> Trie:
        below = columns_of(self, 1)
        orders = [Order.of_unigrams(below.log10, below.backoff)]
        suffixes = np.zeros(len(below.key), np.int64)
        for n in range(2, len(self.levels)):
            these, last = columns_of(self, n), orders[-1]
            parents = suffixes[owners(below.start)]
            suffixes = last.start[parents] + these.key
            require(np.all(suffixes < last.start[parents + 1]), f"a {n}-gram has no suffix")
            orders.append(Order(below.start, last.value[suffixes], these.log10, these.backoff))
            below = these
        return assemble(orders)


@inline
def _header(level: Any, entry: int) -> Any:
    """The byte at which the header of this entry's block starts."""
    return level.headers + (entry >> 6) * level.header_bytes


@inline
def _fields(data: Bytes, header: int) -> Any:
    """The bit at which a block's fields start."""
    return 8 * np.int64(lowest(load8(data, header), 8 * PLACE_BYTES))


@inline
def _column(data: Bytes, level: Any, header: int, column: int) -> tuple[int, int, Any]:
    """The bit at which a column's exceptions start, their width, and which entries they are."""
    at, width, marks = _fields(data, header) + BLOCK * level.log10_bits, 0, np.uint64(0)
    for each in range(column + 1):
        at += count_ones(marks) * width
        width = data[np.uint64(header + PLACE_BYTES + each * COLUMN_BYTES)] & 31
        marks = load8(data, header + PLACE_BYTES + each * COLUMN_BYTES + 1)
    return at, width, marks


@inline
def _exception(data: Bytes, level: Any, entry: int, column: int) -> tuple[int, int]:
    """The place and width of an entry's field in a column. One that is no exception has no bits."""
    (at, width, marks), place = _column(data, level, _header(level, entry), column), entry & 63
    odd = np.int64(marks >> np.uint64(place)) & 1
    return at + count_ones(lowest(marks, place)) * width, width * odd  # type: ignore[return-value]
