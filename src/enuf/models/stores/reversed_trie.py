"""KenLM's trie: records of a few bit fields, whose children add a word on the left."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from enuf.base.arrays import MISSING, Array, Bytes, Floats, Ids, Integers
from enuf.base.container import require
from enuf.base.indexing import owners
from enuf.base.intrinsics import LANES, count_below, prefetch
from enuf.base.kernel import inline, method
from enuf.counting.counts import Level
from enuf.counting.lookup import find_entries
from enuf.models.stores.bits import SIGN, as_float, bits_at, four_at
from enuf.models.stores.closed import Batch, score_closed
from enuf.models.stores.leftwards import backed_off, forwards, remember, word_of
from enuf.models.stores.memo import find_remembering
from enuf.models.stores.packed_trie import (
    FIRST,
    FOUND,
    KEY,
    LAST,
    NO_UNIGRAMS,
    Columns,
    ask,
    columns_of,
    read_entries,
    read_unigrams,
    search,
    search_one,
)
from enuf.models.stores.store import Step
from enuf.models.trie.assembly import Rows
from enuf.models.trie.trie import Trie

_FIELDS = """entries children at record_bits word_bits log10_at log10_bits log10_table
    backoff_at backoff_bits backoff_table pointer_at pointer_bits steps hints"""
LEVEL = np.dtype([(name, np.int64) for name in _FIELDS.split()])
"""One order's records. `at` is a bit of the file, and each other `_at` a bit of a record. A value
with a table is a code. Where pointers lack their top bits, `steps` and `hints` are above 0."""

HINT_SHIFT = 4


class ReversedTrie(NamedTuple):
    data: Bytes
    levels: Array
    ids: Ids
    steps: Ids
    """For each order, the records at which the pointers' top bits rise, then LANES huge ones."""
    hints: Ids
    """For each 16th record, the place in `steps` after the last that it has passed."""
    unigrams: Array = NO_UNIGRAMS

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(self.levels["entries"][1:].tolist())

    @method
    def key_place(self, level: Any, entry: int) -> tuple[int, int]:
        return level.at + entry * level.record_bits, level.word_bits

    @method
    def log10_of(self, level: Any, entry: int) -> Any:
        at = level.at + entry * level.record_bits + level.log10_at
        code, table = bits_at(self.data, at, level.log10_bits), level.log10_table
        return as_float(four_at(self.data, table + 4 * code) if table else code | SIGN)

    @method
    def backoff_of(self, level: Any, entry: int) -> Any:
        at = level.at + entry * level.record_bits + level.backoff_at
        code, table = bits_at(self.data, at, level.backoff_bits), level.backoff_table
        return as_float(four_at(self.data, table + 4 * code) if table else code)

    @method
    def children(self, level: Any, entry: int) -> tuple[int, int]:
        at, width = level.at + entry * level.record_bits + level.pointer_at, level.pointer_bits
        low, high = bits_at(self.data, at, width), bits_at(self.data, at + level.record_bits, width)
        if level.steps:
            step, following = _pass(self.steps, _hint(self.hints, level, entry), entry)
            low += step - level.steps - 1 << width
            high += following - level.steps - 1 << width
        return low, min(high, level.children)

    @method
    def score_range(
        self, first: int, last: int, tokens: Ids, scores: Floats, matched: Bytes
    ) -> None:
        score_closed(self, first, last, tokens, scores, matched)

    @method
    def find_unigrams(self, batch: Batch) -> None:
        read_unigrams(self, batch)

    @method
    def find_longer(self, n: int, batch: Batch, count: int) -> int:
        return find_remembering(self, n, batch, count)

    @method
    def look_for(self, n: int, batch: Batch, count: int) -> int:
        level, work, waiting = self.levels[n], batch.work, 0
        for i in batch.rows[:count]:
            earlier = work[KEY, np.uint64(i - n + 1)]
            waiting = ask(work, waiting, i, earlier, len(self.ids), work[FIRST, i], work[LAST, i])
        found = search(self, level, batch, waiting)
        for row in range(found):
            prefetch(self.data, self.key_place(level, work[FOUND, row] + 2)[0] >> 3)
        for row in range(found if level.steps else 0):
            prefetch(self.steps, _hint(self.hints, level, work[FOUND, row]))
        read_entries(self, n, batch, found)
        return found

    @method
    def advance(self, state: Integers, word: int, after: Integers, zero: float) -> Step:
        entry = earlier = np.int64(self.ids[word])
        n, kept = 1, 0
        while n < len(self.levels) - 1:
            level: Any = self.levels[n]
            kept = remember(after, n, earlier, self.backoff_of(level, entry), kept)  # type: ignore[arg-type]
            if n > len(state):
                break
            earlier = word_of(state[n - 1])  # type: ignore[assignment]
            low, high = self.children(level, entry)  # type: ignore[arg-type]
            child = search_one(self, self.levels[n + 1], earlier, len(self.ids), low, high)  # type: ignore[arg-type]
            if child == MISSING:
                break
            n, entry = n + 1, child
        return backed_off(self.log10_of(self.levels[n], entry), state, n), n, kept  # type: ignore[arg-type]

    def unpacked(self) -> Trie:
        unigrams = columns_of(self, 1)
        return forwards(self.ids, unigrams.log10, unigrams.backoff, self._rows(unigrams))

    def _rows(self, below: Columns) -> Iterator[Rows]:
        """A record's parent is its suffix. Its context is a child of its suffix's context."""
        words = len(below.key)
        value, contexts = np.arange(words, dtype=np.uint32), np.zeros(words, np.int64)
        parents = Level(np.array([0, words]), value, value)
        for n in range(2, len(self.levels)):
            these, suffixes = columns_of(self, n), owners(below.start)
            require(np.all(these.key < words), "a word is not in the vocabulary")
            rising = (these.key[1:] > these.key[:-1]) | (suffixes[1:] > suffixes[:-1])
            require(rising.all(), f"the {n}-grams are out of order")
            contexts = find_entries(parents, contexts[suffixes], these.key, words)  # type: ignore[assignment]
            require(np.all(contexts != MISSING), f"a {n}-gram has no context")
            value, parents, below = value[suffixes], Level(below.start, these.key, these.key), these
            yield Rows(contexts, value, these.log10, these.backoff)


@inline
def _hint(hints: Ids, level: Any, record: int) -> Any:
    """Where in `steps` to start to look for this record."""
    return np.int64(hints[np.uint64(level.hints + (record >> HINT_SHIFT))])


@inline
def _pass(steps: Ids, at: Any, record: int) -> Any:
    """The first place from `at` on whose step lies beyond this record, and beyond the next."""
    own, passed = at, LANES
    while passed == LANES:
        own += count_below(steps, at, LANES, record + 1)
        passed = count_below(steps, at, LANES, record + 2)
        at += passed
    return own, at
