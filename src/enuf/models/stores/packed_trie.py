"""What the two bit-packed tries share: the search among a node's children, and reading entries.

Their keys are sorted and spread evenly, so a key's place can be guessed. Such a layout has these
methods, for the entry of an order that `level` describes:

- `key_place(level, entry)`: the bit at which its key starts, and the key's width;
- `log10_of(level, entry)` and `backoff_of(level, entry)`;
- `children(level, entry)`: their range in the next order, which lies within that order.
"""

from typing import Any, NamedTuple

import numpy as np

from enuf.base.arrays import MISSING, Array, Floats, Ids, Integers, frozen
from enuf.base.container import require
from enuf.base.intrinsics import choose, prefetch
from enuf.base.kernel import inline, kernel
from enuf.base.work import parallel_ranges
from enuf.models.stores.bits import bits_at
from enuf.models.stores.closed import Batch

MOST_ENTRIES = 2**31 - 1
"""In one order, so that an entry and a key fit in one number."""
UNIGRAM = np.dtype(
    [("log10", "f4"), ("backoff", "f4"), ("first", "u4"), ("last", "u4"), ("key", "u4")]
)
"""A word's entry, unpacked when the model is opened, because every token reads one."""
NO_UNIGRAMS = frozen(np.empty(0, UNIGRAM))

# Rows of a batch's work. A token's n-gram so far has the children FIRST:LAST, and KEY and OWN are
# the layout's. FOUND has the entry of each of `rows`. The others are the queue of searches.
FIRST, LAST, KEY, OWN, FOUND, _ASKED, _LOWER, _UPPER, _PROBES, _PLACES, _SPARE = range(11)
_HALF = 32
_KEY_MASK, _NEXT = (1 << _HALF) - 1, 1 << _HALF | 1


@inline
def _guess(lower: int, upper: int, key: int) -> Any:
    """Where a key would be if those between two bounds were spread evenly.

    A bound is an entry in its upper half and a key in its lower. `upper` is just outside.
    """
    span, entries = (
        np.float32(np.int32(upper - lower)),
        np.float32(np.int32(upper - lower >> _HALF)),
    )
    share = (np.float32(np.int32(key - lower)) + np.float32(0.5)) / span
    share = share if share < np.float32(0.999999) else np.float32(0.999999)
    share = share if share > np.float32(0) else np.float32(0)
    return (lower >> _HALF) + np.int32(share * entries)


@inline
def _narrowed(lower: int, upper: int, key: int, entry: int, met: int) -> tuple[int, int, bool]:
    """The bounds after meeting this entry and its key, and whether the search goes on."""
    lower = choose(met < key, (entry << _HALF | met) + _NEXT, lower)
    upper = choose(met > key, entry << _HALF | met, upper)
    return lower, upper, (met != key) & (lower | _KEY_MASK < upper)


@inline
def search_one(store: Any, level: Any, key: int, beyond: int, low: int, high: int) -> Any:
    """The entry in low:high that has this key, or MISSING. All their keys are below `beyond`."""
    lower, upper, going = low << _HALF, high << _HALF | beyond, low < high
    while going:
        entry = _guess(lower, upper, key)
        place, width = store.key_place(level, entry)
        met = bits_at(store.data, place, width)
        if met == key:
            return entry
        lower, upper, going = _narrowed(lower, upper, key, entry, met)
    return MISSING


@inline
def ask(work: Array, waiting: int, token: Any, key: int, beyond: int, low: int, high: int) -> int:
    """Queue a token's `search_one`, and give the length of the queue."""
    row = np.uint64(waiting)
    work[_ASKED, row] = np.int64(token) << _HALF | key
    work[_LOWER, row], work[_UPPER, row] = low << _HALF, high << _HALF | beyond
    return waiting + (low < high)


@inline
def search(store: Any, level: Any, batch: Batch, waiting: int) -> int:
    """Serve the queue in step. List the tokens that are FOUND in `rows`, and give their number.

    A search that is not settled goes back on the queue, so that no branch depends on a key. Each
    step is a loop of its own, so that it becomes vector code or its loads wait together.
    """
    rows, work, data, found = batch.rows, batch.work, store.data, 0
    asked, lowers, uppers, probes = work[_ASKED], work[_LOWER], work[_UPPER], work[_PROBES]
    places = met = outcomes = work[_PLACES]  # each is written when the one before has been read
    entries, going, hits = work[FOUND], work[_SPARE], work[_SPARE + 1]
    next_lowers, next_uppers = work[_SPARE + 2], work[_SPARE + 3]
    while waiting:
        for row in range(waiting):
            probes[row] = _guess(lowers[row], uppers[row], asked[row])
        for row in range(waiting):
            place, width = store.key_place(level, probes[row])
            prefetch(data, place >> 3)
            places[row] = place << 6 | width
        for row in range(waiting):
            met[row] = bits_at(data, places[row] >> 6, places[row])
        for row in range(waiting):
            key, seen = asked[row] & _KEY_MASK, met[row]
            lower, upper, goes = _narrowed(lowers[row], uppers[row], key, probes[row], seen)
            next_lowers[row], next_uppers[row] = lower, upper
            outcomes[row] = goes | np.int64(seen == key) << _HALF
        tally = 0  # of those that go on, and above them of the hits
        for row in range(waiting):
            going[np.uint32(tally)] = hits[np.uint64(tally >> _HALF)] = row
            tally += outcomes[row]
        for hit in range(tally >> _HALF):
            old, new = np.uint64(hits[hit]), np.uint64(found + hit)
            rows[new], entries[new] = asked[old] >> _HALF, probes[old]
        waiting, found = tally & _KEY_MASK, found + (tally >> _HALF)
        for row in range(waiting):
            old = np.uint64(going[row])
            asked[row], lowers[row], uppers[row] = asked[old], next_lowers[old], next_uppers[old]
    return found


@inline
def read_unigrams(store: Any, batch: Batch) -> None:
    """`find_unigrams`. It leaves each word's key in KEY."""
    work = batch.work
    for i in range(len(batch.words)):
        unigram = store.unigrams[batch.words[i]]
        batch.log10[i], batch.backoff[i] = unigram.log10, unigram.backoff
        work[FIRST, i], work[LAST, i], work[KEY, i] = unigram.first, unigram.last, unigram.key


@inline
def read_entries(store: Any, n: int, batch: Batch, count: int) -> None:
    """Read the entries of order n that `search` found."""
    level, rows, work = store.levels[n], batch.rows, batch.work
    for row in range(count if n == len(store.levels) - 1 else 0):
        batch.log10[rows[row]] = store.log10_of(level, work[FOUND, row])
    for row in range(count if n < len(store.levels) - 1 else 0):
        i, entry = rows[row], work[FOUND, row]
        log10, backoff = store.log10_of(level, entry), store.backoff_of(level, entry)
        work[FIRST, i], work[LAST, i] = store.children(level, entry)
        batch.log10[i], batch.backoff[i] = log10, backoff


def with_unigrams(store: Any, keys: Integers) -> Any:
    """The store with its `unigrams`, where word w is entry keys[w]. Call this inside `checking`."""
    require(store.levels["entries"].max() <= MOST_ENTRIES, "an order has too many n-grams")
    columns, unigrams = columns_of(store, 1), np.zeros(len(keys), UNIGRAM)
    unigrams["log10"], unigrams["key"] = columns.log10[keys], keys
    if len(columns.backoff):
        unigrams["backoff"] = columns.backoff[keys]
        unigrams["first"], unigrams["last"] = columns.start[keys], columns.start[keys + 1]
    return store._replace(unigrams=unigrams)


class Columns(NamedTuple):
    """The entries of one order. At the top, they have no back-off weights and no children."""

    key: Ids
    log10: Floats
    backoff: Floats
    start: Integers
    """The children of entry e are start[e]:start[e + 1]."""


def columns_of(store: Any, n: int) -> Columns:
    """Every entry of one order. Call this inside `checking`."""
    entries, children = store.levels[n]["entries"], store.levels[n]["children"]
    contexts = entries * (n < len(store.levels) - 1)
    key, log10 = np.empty(entries, np.uint32), np.empty(entries, np.float32)
    columns = Columns(key, log10, np.empty(contexts, np.float32), np.full(contexts + 1, children))
    parallel_ranges(_read_columns, entries, store, n, columns)
    start = columns.start
    require(start[0] == 0 and np.all(start[:-1] <= start[1:]), "contexts overlap")
    return columns


@kernel
def _read_columns(first: int, last: int, store: Any, n: int, columns: Columns) -> None:
    """Fill in the entries first:last of order n."""
    level = store.levels[n]
    for entry in range(first, last):
        place, width = store.key_place(level, entry)
        columns.key[entry] = bits_at(store.data, place, width)
        columns.log10[entry] = store.log10_of(level, entry)
        if len(columns.backoff):
            columns.backoff[entry] = store.backoff_of(level, entry)
            columns.start[entry] = store.children(level, entry)[0]
