"""The back-off rule for many tokens, on a layout that lists every n-gram's context and suffix.

There an n-gram is worth looking for only if both were found, which rules out most long ones. The
work goes order by order over a batch, so that the look-ups wait for memory together.
"""

from typing import Any, NamedTuple

import numpy as np

from enuf.base.arrays import Array, Bytes, Floats, Ids
from enuf.base.kernel import kernel
from enuf.data.text.vocabulary import BEGIN

WORK_ROWS = 17
NOTE = np.dtype(
    [
        ("pair", "u8"),
        ("log10", "f4"),
        ("backoff", "f4"),
        *((name, "u4") for name in ("first", "last", "key", "own")),
    ]
)
"""What a look-up left for a bigram. The lowest bit of `pair` says whether it was found."""
_BATCH = 500
_NOTES = 1 << 15


class Batch(NamedTuple):
    """Each array has a place for each token."""

    words: Ids
    rows: Ids
    """A list of the tokens in hand."""
    log10: Floats
    backoff: Floats
    """The values of each token's longest n-gram so far."""
    work: Array
    """Rows of numbers for the layout's own use."""
    memo: Array
    """Notes that last from batch to batch. A short text has none."""


@kernel
def score_closed(
    store: Any, first: int, last: int, tokens: Ids, scores: Floats, matched: Bytes
) -> None:
    """`Store.score_range`, with the sums in the sequence in which KenLM rounds them.

    `store.levels[n]` describes order n, from 1. `store.find_unigrams(batch)` fills in the values.
    `store.find_longer(n, batch, count)` looks for the n-grams that end at batch.rows[:count],
    fills in the values of those that it finds, lists them in `rows`, and gives their number.
    """
    order = len(store.levels) - 1
    room = min(_BATCH, last - first) + order
    work, floats = np.empty((WORK_ROWS, room), np.int64), np.empty((3, room), np.float32)
    memo = np.zeros(32 * _NOTES if last - first > _NOTES else 0, np.uint8).view(NOTE)
    numbers = np.empty((2, room), np.uint32)
    log10, backoff, weight, rows, longest = floats[0], floats[1], floats[2], numbers[0], numbers[1]
    for begin in range(first, last, _BATCH):
        history = min(begin, order - 1)
        words = tokens[begin - history : min(begin + _BATCH, last)]
        batch, size = Batch(words, rows, log10, backoff, work, memo), len(words)
        store.find_unigrams(batch)
        found = 0
        for i in range(size):
            longest[i], rows[np.uint64(found)] = 1, i
            found += (i > 0) & (words[i] != BEGIN)
        weight[0] = 0
        for n in range(2, order + 1):
            for i in range(size - 1):  # what a token pays if its context is there and it is not
                paid = backoff[i]
                weight[np.uint64(i + 1)] = paid if longest[i] == n - 1 else np.float32(0)
            count = 0
            for row in range(found):
                rows[np.uint64(count)] = token = rows[row]
                count += longest[np.uint64(token - 1)] == n - 1
            found = store.find_longer(n, batch, count)
            for row in range(found):
                longest[rows[row]], weight[rows[row]] = n, 0
            for i in range(size):
                log10[i] += weight[i]
        for i in range(size - history):
            at, here = np.uint64(begin + i), np.uint64(history + i)
            scored = words[here] != BEGIN
            scores[at], matched[at] = (
                log10[here] if scored else np.float32(0),
                longest[here] * scored,
            )
