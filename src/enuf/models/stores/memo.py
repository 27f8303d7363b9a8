"""A memo of the bigrams that a long text has met, for the packed tries.

Bigrams have the most siblings, so they take half of the search, and most of them recur.
"""

from typing import Any

import numpy as np

from enuf.base.intrinsics import prefetch
from enuf.base.kernel import inline
from enuf.models.stores.closed import WORK_ROWS, Batch
from enuf.models.stores.packed_trie import FIRST, KEY, LAST, OWN

_MIX = np.uint64(0x9E3779B97F4A7C15)
_KNOWN, _NEW, _SLOTS = range(WORK_ROWS - 3, WORK_ROWS)  # rows of a batch's work


@inline
def find_remembering(store: Any, n: int, batch: Batch, count: int) -> int:
    """`find_longer`, by `store.look_for`, which is spared the bigrams that are in the memo."""
    memo, rows, work = batch.memo, batch.rows, batch.work
    known, new, slots = work[_KNOWN], work[_NEW], work[_SLOTS]
    recalled = noted = 0
    if n == 2 and len(memo):
        for i in rows[:count]:
            slots[i] = slot = _pair(batch, i) * _MIX >> np.uint64(40) & np.uint64(len(memo) - 1)
            prefetch(memo, slot)
        for row, i in enumerate(rows[:count]):
            new[row] = memo[np.uint64(slots[i])].pair >> np.uint64(1) == _pair(batch, i)
        for row in range(count):
            i, is_known = rows[row], new[row]
            known[np.uint64(recalled)] = rows[np.uint64(noted)] = new[np.uint64(noted)] = i
            recalled, noted = recalled + is_known, noted + 1 - is_known
    found = searched = store.look_for(n, batch, count - recalled)
    for token in known[:recalled]:
        i = np.uint64(token)
        note = memo[np.uint64(slots[i])]
        batch.log10[i], batch.backoff[i] = note.log10, note.backoff
        work[FIRST, i], work[LAST, i] = note.first, note.last
        work[KEY, i], work[OWN, i], rows[np.uint64(found)] = note.key, note.own, i
        found += np.int64(note.pair & np.uint64(1))
    for token in new[:noted]:
        i = np.uint64(token)
        note = memo[np.uint64(slots[i])]
        note.pair = _pair(batch, i) << np.uint64(1)
        note.log10, note.backoff = batch.log10[i], batch.backoff[i]
        note.first, note.last = work[FIRST, i], work[LAST, i]
        note.key, note.own = work[KEY, i], work[OWN, i]
    for i in rows[: searched if noted else 0]:
        note = memo[np.uint64(slots[i])]
        note.pair |= np.uint64(note.pair >> np.uint64(1) == _pair(batch, i))
    return int(found)


@inline
def _pair(batch: Batch, i: Any) -> Any:
    """The two ids of the bigram that ends at a token, as one number of 63 bits that is not 0."""
    before = np.uint64(batch.words[np.uint64(i) - np.uint64(1)])
    return before << np.uint64(32) | np.uint64(batch.words[i]) + np.uint64(1)
