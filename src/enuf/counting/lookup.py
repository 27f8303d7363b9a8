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
SCRATCH_ROWS = 9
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
    """`find_batch` for the pairs first:last, a batch at a time."""
    scratch = np.empty((SCRATCH_ROWS, BATCH), np.int64)
    for begin in range(first, last, BATCH):
        end = min(begin + BATCH, last)
        find_batch(start, value, value_ids, bins[begin:end], wanted[begin:], found[begin:], scratch)


@inline
def _count_below(value: Ids, at: int, size: int, bound: int) -> int:
    """How many of the sorted value[at:at + size] are below `bound`. `size` is at most LANES."""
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
    scratch: Array,
) -> None:
    """Set found[i] to the entry of (bins[i], wanted[i]). `scratch` is SCRATCH_ROWS by as many.

    An interpolation search for each pair, all in step. The first `waiting` rows of the queue are
    the searches that are not settled. If a row's `key` is there at all, it is in value[low:high].
    Each step is a loop of its own, so that those that only calculate become vector code.
    """
    item, key = scratch[0], scratch[1]  # which pair the row is, and the value that it wants
    low, high, at = scratch[2], scratch[3], scratch[4]  # its range, and its window in that
    density = scratch[5]  # the bin's entries for each value id
    below, met = scratch[6], scratch[7]  # how many of the window are lower, and the next value
    unsettled = scratch[8]
    answer = requeued = below  # each is written when the one before has been read
    waiting = 0
    for i in range(len(bins)):
        found[i] = MISSING
    for i in range(len(bins)):
        prefetch(start, bins[i])
        item[np.uint64(waiting)] = i
        waiting += bins[i] != MISSING
    for row in range(waiting):
        asked = np.uint64(item[row])
        bin = np.uint64(bins[asked])
        key[row], low[row], high[row] = wanted[asked], start[bin], start[bin + np.uint64(1)]
    per_id = (1 << 2 * _SCALE) // value_ids
    for row in range(waiting):  # guess, as if the bin's values were spread evenly
        density[row] = (high[row] - low[row]) * per_id >> _SCALE
        at[row] = _window(low[row], high[row], low[row] + (key[row] * density[row] >> _SCALE))
    turn = 0
    while waiting and len(value):
        for row in range(waiting):
            prefetch(value, at[row])
            prefetch(value, at[row] + LANES - 1)
        for row in range(waiting):  # compare each window with its key
            size = choose(high[row] - at[row] < LANES, high[row] - at[row], LANES)
            below[row] = _count_below(value, at[row], size, key[row])
        for row in range(waiting):
            place = at[row] + below[row]
            nearest = choose(place < len(value), place, len(value) - 1)
            met[row] = value[np.uint64(nearest)]
        listed, waiting = waiting, 0
        turn += 1
        for row in range(listed):  # found, absent, or to the left or right of the window
            place = at[row] + below[row]
            hit = (met[row] == key[row]) & (place < high[row])
            left = (below[row] == 0) & (at[row] > low[row]) & ~hit
            right = (below[row] == LANES) & (place < high[row]) & (met[row] < key[row])
            unsettled[row] = left | right
            answer[row] = choose(hit, place, MISSING)
        for row in range(listed):
            found[np.uint64(item[row])] = answer[row]
        for row in range(listed):
            requeued[np.uint64(waiting)] = row
            waiting += unsettled[row]
        for row in range(waiting):  # narrow the range, and guess again
            old = np.uint64(requeued[row])
            right = met[old] < key[old]
            place = at[old] + LANES * right
            guess = place + ((key[old] - met[old]) * density[old] >> _SCALE)
            lower, upper = choose(right, place, low[old]), choose(right, high[old], place)
            item[row], key[row], density[row] = item[old], key[old], density[old]
            low[row], high[row] = lower, upper
            at[row] = _window(lower, upper, guess if turn < _GUESSES else (lower + upper) >> 1)


@inline
def find_one(value: Ids, value_ids: int, low: int, high: int, key: int, guess: int) -> int:
    """One search of `find_batch`: the place of `key` in value[low:high], or MISSING."""
    density, turn = (high - low) / value_ids, 0
    while low < high:
        at = _window(low, high, guess if turn < _GUESSES else (low + high) >> 1)
        below = _count_below(value, at, min(high - at, LANES), key)
        place = min(at + below, high - 1)
        met = int(np.int64(value[np.uint64(place)]))
        if met == key:
            return place
        if 0 < below < LANES:
            break
        low, high = choose(below > 0, at + LANES, low), choose(below > 0, high, at)
        guess, turn = place + int((key - met) * density), turn + 1
    return MISSING


@inline
def _window(low: int, high: int, guess: int) -> int:
    """Where to look next in low:high: around the guess, as far as the range allows."""
    at = guess - LANES // 2
    at = choose(at < high - LANES, at, high - LANES)
    return choose(at > low, at, low)  # type: ignore[no-any-return]
