"""What the two bit-packed tries share: the search among a node's children, and reading entries.

Their keys are sorted and spread evenly, so a key's place can be guessed. Such a layout has these
methods, for the entry of an order that `level` describes:

- `key_place(level, entry)`: the bit at which its key starts, and the key's width;
- `log10_of(level, entry)` and `backoff_of(level, entry)`;
- `children(level, entry)`: their range in the next order, which lies within that order.
"""

from typing import Any, NamedTuple

import numpy as np

from enuf.base.arrays import MISSING, Floats, Ids, Integers
from enuf.base.container import require
from enuf.base.intrinsics import choose, prefetch
from enuf.base.kernel import inline, kernel
from enuf.base.work import parallel_ranges
from enuf.models.stores.bits import bits_at
from enuf.models.stores.closed import Batch

# Rows of a batch's work. A search is for KEY, which is below BEYOND, in the entries LOW:HIGH. It
# leaves the entry in AT. Reading an entry leaves its children in FIRST:LAST.
KEY, BEYOND, LOW, HIGH, AT, FIRST, LAST, OWN, _LEAST, _PLACE, _QUEUE = range(11)


@inline
def guess(low: int, high: int, key: int, least: int, beyond: int) -> Any:
    """Where `key` would be, if the keys in low:high were spread evenly over least:beyond."""
    share = (key - least + 0.5) / max(beyond - least, 1)
    return low + np.int64(min(max(share, 0.0), 1 - 1e-9) * (high - low))


@inline
def search_one(store: Any, level: Any, key: int, beyond: int, low: int, high: int) -> Any:
    """The entry in low:high that has this key, or MISSING."""
    least = 0
    while low < high:
        at = guess(low, high, key, least, beyond)
        place, width = store.key_place(level, at)
        met = bits_at(store.data, place, width)
        if met == key:
            return at
        right = met < key
        low, least = choose(right, at + 1, low), choose(right, met + 1, least)
        high, beyond = choose(right, high, at), choose(right, beyond, met)
    return MISSING


@inline
def search(store: Any, level: Any, batch: Batch, count: int) -> int:
    """`search_one` for batch.rows[:count], all in step. Keeps the rows that it finds, and counts.

    A search that is not settled goes back on the queue, so that no branch depends on a key.
    """
    rows, work, data = batch.rows, batch.work, store.data
    key, beyond, low, high, at = work[KEY], work[BEYOND], work[LOW], work[HIGH], work[AT]
    least, places, queue = work[_LEAST], work[_PLACE], work[_QUEUE]
    waiting = 0
    for row in range(count):
        queue[np.uint64(waiting)] = i = rows[row]
        least[i] = 0
        waiting += low[i] < high[i]
    while waiting:
        for row in range(waiting):
            i = np.uint64(queue[row])
            at[i] = entry = guess(low[i], high[i], key[i], least[i], beyond[i])
            place, width = store.key_place(level, entry)
            prefetch(data, place >> 3)
            places[row] = place << 6 | width
        listed, waiting = waiting, 0
        for row in range(listed):
            i = np.uint64(queue[row])
            met, wanted, entry = bits_at(data, places[row] >> 6, places[row]), key[i], at[i]
            right, left = met < wanted, met > wanted
            lower, upper = choose(right, entry + 1, low[i]), choose(left, entry, high[i])
            least[i], beyond[i] = choose(right, met + 1, least[i]), choose(left, met, beyond[i])
            low[i], high[i], queue[np.uint64(waiting)] = lower, upper, i
            waiting += (met != wanted) & (lower < upper)
    found = 0
    for row in range(count):  # only a search that found its key has any range left
        rows[np.uint64(found)] = i = rows[row]
        found += low[i] < high[i]
    return found


@inline
def read_entries(store: Any, n: int, batch: Batch, count: int) -> None:
    """Read the entries of order n that batch.rows[:count] are AT."""
    level, rows, work = store.levels[n], batch.rows, batch.work
    at, first, last = work[AT], work[FIRST], work[LAST]
    for row in range(count):
        batch.log10[rows[row]] = store.log10_of(level, at[rows[row]])
    for row in range(count if n < len(store.levels) - 1 else 0):
        i = rows[row]
        batch.backoff[i] = store.backoff_of(level, at[i])
        first[i], last[i] = store.children(level, at[i])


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
