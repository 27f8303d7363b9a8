"""KenLM's default layout: a hash table for each order, which holds only a hash of each n-gram."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from enuf.base.arrays import MISSING, Array, Bytes, Floats, Ids, Integers, offsets_of
from enuf.base.container import require
from enuf.base.intrinsics import AHEAD, choose, prefetch
from enuf.base.kernel import inline, kernel, method
from enuf.base.work import parallel_map, ranges, report
from enuf.models.stores.bits import SIGN, as_float, eight_at, four_at
from enuf.models.stores.closed import Batch, score_closed
from enuf.models.stores.leftwards import backed_off, forwards, remember, word_of
from enuf.models.stores.store import Step
from enuf.models.trie.assembly import Rows
from enuf.models.trie.trie import Trie

LEVEL = np.dtype([(name, np.int64) for name in ("entries", "at", "slots", "slot_bytes")])
"""One order's table. The unigrams' slots are by id, and have no keys."""

_KEY_BYTES = 8
_OF_SUFFIX, _OF_WORD = np.uint64(8978948897894561157), np.uint64(17894857484156487943)
_IDS, _KEYS, _PLACES, _OPEN = range(4)  # rows of a batch's work
_CANDIDATES_A_TASK = 1 << 26


class Probing(NamedTuple):
    data: Bytes
    levels: Array
    ids: Ids

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(self.levels["entries"][1:].tolist())

    @method
    def score_range(
        self, first: int, last: int, tokens: Ids, scores: Floats, matched: Bytes
    ) -> None:
        score_closed(self, first, last, tokens, scores, matched)

    @method
    def find_unigrams(self, batch: Batch) -> None:
        level, work = self.levels[1], batch.work
        for i in range(len(batch.words)):
            work[_IDS, i] = work[_KEYS, i] = word = self.ids[batch.words[i]]
            prefetch(self.data, level.at + word * level.slot_bytes)
        for i in range(len(batch.words)):
            at = level.at + work[_IDS, i] * level.slot_bytes
            batch.log10[i], batch.backoff[i], work[_OPEN, i] = _values(self.data, at)

    @method
    def find_longer(self, n: int, batch: Batch, count: int) -> int:
        level, data, rows, work = self.levels[n], self.data, batch.rows, batch.work
        ids, keys, places, is_open = work[_IDS], work[_KEYS], work[_PLACES], work[_OPEN]
        wanted = found = 0
        for row in range(count):
            rows[np.uint64(wanted)] = i = rows[row]
            wanted += is_open[i]
        for row in range(wanted):
            i = rows[row]
            keys[i] = key = _longer(keys[i], ids[np.uint64(i - n + 1)])
            places[row] = _home(level, key)
        for row in range(-AHEAD, wanted):
            soon = places[np.uint64(min(row + AHEAD, max(wanted - 1, 0)))]
            prefetch(data, soon)
            prefetch(data, soon + 64)
            prefetch(data, soon + 112)
            if row >= 0:
                i = rows[np.uint64(row)]
                at = _probe(data, level, np.uint64(keys[i]), places[np.uint64(row)])
                rows[np.uint64(found)], places[np.uint64(found)] = i, at
                found += at != MISSING
        for row in range(found):
            i = rows[row]
            batch.log10[i], batch.backoff[i], is_open[i] = _values(data, places[row])
        return found

    @method
    def advance(self, state: Integers, word: int, after: Integers, zero: float) -> Step:
        data, own = self.data, np.int64(self.ids[word])
        key = np.uint64(own)
        for n in range(2, len(state) + 2):  # no key depends on a look-up, so all can load at once
            key = _longer(key, word_of(state[n - 2]))
            after[n - 1] = at = _home(self.levels[n], key)
            prefetch(data, at)
        log10, backoff, is_open = _values(data, self.levels[1].at + own * self.levels[1].slot_bytes)
        key, n, kept = np.uint64(own), 1, remember(after, 1, own, backoff, 0)  # type: ignore[arg-type]
        while is_open and n <= len(state):
            earlier = word_of(state[n - 1])
            key = _longer(key, earlier)
            at = _probe(data, self.levels[n + 1], key, after[n])
            if at == MISSING:
                break
            n += 1
            log10, backoff, is_open = _values(data, at)
            if n < len(self.levels) - 1:
                kept = remember(after, n, earlier, backoff, kept)
        return backed_off(log10, state, n), n, kept

    def unpacked(self) -> Trie:
        words = int(self.ids.max()) + 1
        unigrams = self._table(1, 0, np.float32, 2)[:words]
        return forwards(self.ids, -np.abs(unigrams[:, 0]), unigrams[:, 1], self._rows(words))

    def _table(self, n: int, at: int, kind: type[np.generic], fields: int = 1) -> Array:
        """Some fields of each slot of an order, which start at this byte of the slot."""
        _, first, slots, slot_bytes = self.levels[n].tolist()
        strides = slot_bytes, np.dtype(kind).itemsize
        return np.ndarray((slots, fields), kind, self.data.data, first + at, strides)

    def _rows(self, words: int) -> Iterator[Rows]:
        """Find what each hash stands for, by trying every n-gram whose two halves are known.

        An n-gram's context and suffix overlap. So its suffix is one of those that follow its
        context's suffix. For bigrams that is every word, and the work grows as their square.
        """
        first_word = value = np.arange(words, dtype=np.uint32)
        keys, low, high = value.astype(np.uint64), np.zeros(words, int), np.full(words, words)
        for n in range(2, len(self.levels)):
            stored = self._table(n, 0, np.uint64)[:, 0]
            slots = np.flatnonzero(stored)
            pairs = self._halves(n, stored[slots], first_word, keys, low, high)[slots]
            require(np.all(pairs != MISSING), f"a {n}-gram's key stands for no words")
            by_context = np.argsort(pairs[:, 0], kind="stable")
            slots, (contexts, suffixes) = slots[by_context], pairs[by_context].T.copy()
            start = offsets_of(np.bincount(contexts, minlength=len(keys)))
            first_word, value, keys = first_word[contexts], value[suffixes], stored[slots]
            low, high = start[suffixes], start[suffixes + 1]
            numbers = self._table(n, _KEY_BYTES, np.float32, 1 + (n < len(self.levels) - 1))[slots]
            yield Rows(contexts, value, -np.abs(numbers[:, 0]), numbers[:, 1:].ravel())

    def _halves(
        self, n: int, stored: Array, first_word: Ids, keys: Array, low: Integers, high: Integers
    ) -> Integers:
        """For each slot of an order, its context and suffix in the order below, or MISSING."""
        shift = np.uint64(64 - (32 * len(stored) + 8).bit_length())
        sieve, bit = np.zeros(1 << 61 - int(shift), np.uint8), stored >> shift
        np.bitwise_or.at(sieve, bit >> 3, (1 << (bit & 7)).astype(np.uint8))
        pairs = np.full((self.levels[n]["slots"], 2), MISSING)
        pieces = ranges(len(keys), int((high - low).sum()) // _CANDIDATES_A_TASK + 1)
        arrays: Any = first_word, keys, low, high, sieve, shift, pairs
        for done, _ in enumerate(parallel_map(lambda it: _try(*it, self, n, *arrays), pieces)):
            report(f"recovering the {n}-grams", done / len(pieces))
        return pairs


@inline
def _longer(key: Any, word: Any) -> Any:
    """The key of an n-gram, from that of its suffix and its first word."""
    return np.uint64(key) * _OF_SUFFIX ^ np.uint64(word + 1) * _OF_WORD


@inline
def _home(level: Any, key: Any) -> Any:
    """The byte at which the search for a key starts."""
    return level.at + np.int64(key % np.uint64(level.slots)) * level.slot_bytes


@inline
def _probe(data: Bytes, level: Any, key: Any, at: int) -> Any:
    """The byte at which this key's values start, or MISSING. A damaged table may have no gap."""
    end = level.at + level.slots * level.slot_bytes
    for _ in range(level.slots):
        met = eight_at(data, at)
        if min(met, met ^ key) == 0:
            return choose(met == 0, MISSING, at + _KEY_BYTES)
        at = at + level.slot_bytes if at + level.slot_bytes < end else level.at
    return MISSING


@inline
def _values(data: Bytes, at: int) -> tuple[Any, Any, bool]:
    """An n-gram's probability and back-off weight, and whether a longer one ends with it."""
    log10 = four_at(data, at)
    return as_float(log10 | SIGN), as_float(four_at(data, at + 4)), log10 < SIGN


@kernel
def _try(
    first: int,
    last: int,
    store: Probing,
    n: int,
    first_word: Ids,
    keys: Array,
    low: Integers,
    high: Integers,
    sieve: Bytes,
    shift: Any,
    pairs: Integers,
) -> None:
    """Join each context c of first:last to the suffixes low[c]:high[c], and note what is stored.

    `sieve` has a bit set for the top bits of each stored key, and turns most candidates away.
    """
    level = store.levels[n]
    for context in range(first, last):
        word = first_word[context]
        for suffix in range(np.uint64(low[context]), np.uint64(high[context])):
            key = _longer(keys[suffix], word)
            if sieve[key >> shift >> np.uint64(3)] >> (key >> shift & np.uint64(7)) & np.uint64(1):
                at = _probe(store.data, level, key, _home(level, key))
                if at != MISSING:
                    slot = (at - level.at) // level.slot_bytes
                    pairs[slot, 0], pairs[slot, 1] = context, suffix
