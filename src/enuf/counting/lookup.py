"""Finding the entries of many (bin, value) pairs at once.

The values of a bin are sorted and spread evenly over their range, so a value's place can be
guessed. One vector comparison settles a window around the guess. A search that is not settled
goes back on the queue, so that the memory it needs next loads while the others are served.
"""

import numpy as np

from enuf.base.arrays import MISSING, Array, Ids, Integers, frozen
from enuf.base.intrinsics import LANES, choose, count_below, prefetch
from enuf.base.kernel import inline, kernel
from enuf.base.work import parallel_ranges
from enuf.counting.counts import Level

BATCH = 256
QUEUE_COLUMNS = 5
_GUESSES = 5  # then halve the range, so that uneven values cost no more than a binary search
_SCALE = 20  # bits of fraction in a density


def find_entries(level: Level, bins: Integers, values: Integers, value_ids: int) -> Integers:
    """The entry of each (bin, value), or MISSING. Values are below `value_ids`."""
    found = np.empty(len(bins), np.int64)
    wanted = frozen(np.ascontiguousarray(values, np.uint32))
    arrays = frozen(level.start), frozen(level.value), np.ascontiguousarray(bins, np.int64)
    parallel_ranges(_find_range, len(bins), *arrays, wanted, value_ids, found)
    return found


@kernel
def _find_range(
    first: int,
    last: int,
    start: Integers,
    value: Ids,
    bins: Integers,
    wanted: Ids,
    value_ids: int,
    found: Integers,
) -> None:
    queue = np.empty((BATCH, QUEUE_COLUMNS), np.int64)
    for begin in range(first, last, BATCH):
        end = min(begin + BATCH, last)
        find_batch(start, value, value_ids, bins[begin:end], wanted[begin:], found[begin:], queue)


@inline
def _enqueue(
    queue: Array, row: int, item: int, low: int, high: int, guess: int, density: int, value: Ids
) -> None:
    """Queue a search of value[low:high], with its window as near the guess as the range allows."""
    at = max(low, min(guess - LANES // 2, high - LANES))
    prefetch(value, at)
    prefetch(value, min(at + LANES, high) - 1)
    place = np.uint64(row)
    queue[place, 0], queue[place, 1], queue[place, 2] = item, low, high
    queue[place, 3], queue[place, 4] = at, density


@inline
def _count_below(value: Ids, at: int, size: int, bound: int) -> int:
    if at + LANES <= len(value):
        return count_below(value, at, size, bound)  # type: ignore[no-any-return]
    below = 0
    while below < size and value[at + below] < bound:
        below += 1
    return below


@kernel
def find_batch(
    start: Integers,
    value: Ids,
    value_ids: int,
    bins: Integers,
    wanted: Ids,
    found: Integers,
    queue: Array,
) -> None:
    """Set found[i] to the entry of (bins[i], wanted[i]). `queue` has a row for each i."""
    listed = 0
    for i in range(len(bins)):
        found[i] = MISSING
        prefetch(start, max(bins[i], 0))
        queue[np.uint64(listed), 0] = i
        listed += bins[i] != MISSING
    per_id = (1 << _SCALE) / value_ids
    waiting = 0
    for row in range(listed):
        i = queue[row, 0]
        bin = np.uint64(bins[np.uint64(i)])
        low, high = np.int64(start[bin]), np.int64(start[bin + np.uint64(1)])
        density = np.int64((high - low) * per_id)
        guess = low + (wanted[np.uint64(i)] * density >> _SCALE)
        _enqueue(queue, waiting, i, low, high, guess, density, value)  # type: ignore[arg-type]
        waiting += low < high  # type: ignore[assignment]
    turn = 0
    while waiting:
        listed, waiting, turn = waiting, 0, turn + 1
        for row in range(listed):
            i, low, high = queue[row, 0], queue[row, 1], queue[row, 2]
            at, density = queue[row, 3], queue[row, 4]
            key = np.int64(wanted[np.uint64(i)])
            size = min(LANES, high - at)
            below = _count_below(value, at, size, key)  # type: ignore[arg-type]
            nearest = at + min(below, size - 1)
            distance = key - value[np.uint64(nearest)]
            found[np.uint64(i)] = choose(distance == 0, nearest, MISSING)
            low, high = choose(below > 0, at + below, low), choose(below < size, at + below, high)
            guess = nearest + (distance * density >> _SCALE)
            guess = choose(turn < _GUESSES, guess, (low + high) >> 1)
            unsettled = (distance != 0) & (low < high)
            _enqueue(queue, waiting, i, low, high, choose(unsettled, guess, at), density, value)
            waiting += unsettled
