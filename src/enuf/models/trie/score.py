"""The back-off rule on a Trie, for many tokens at once.

p(w | h) is that of the entry (h, w) if there is one, and otherwise backoff(h) times p(w | h less
its first word). Working order by order over a batch lets the look-ups wait for memory together.
"""

import numpy as np

from enuf.base.arrays import MISSING, Bytes, Floats, Ids, Integers, frozen
from enuf.base.intrinsics import choose, prefetch
from enuf.base.kernel import kernel
from enuf.base.work import parallel_ranges
from enuf.counting.lookup import BATCH, SCRATCH_ROWS, find_batch
from enuf.data.text.vocabulary import BEGIN
from enuf.models.trie.trie import Trie

_SHORT = 100  # so few tokens wait on each cache miss in turn, and gain from early loads


def score_tokens(trie: Trie, tokens: Ids) -> tuple[Floats, Bytes]:
    """Each token's log10 probability and the order of the longest n-gram that matched it.

    <s> starts a new history, and scores 0 at order 0. Ids must be below `trie.words`.
    """
    log10, matched = np.empty(len(tokens), np.float32), np.empty(len(tokens), np.uint8)
    parallel_ranges(score_range, len(tokens), *trie.arrays.values(), frozen(tokens), log10, matched)
    return log10, matched


@kernel
def score_range(
    first: int,
    last: int,
    orders: Integers,
    start: Integers,
    value: Ids,
    log10: Floats,
    backoff: Floats,
    tokens: Ids,
    scores: Floats,
    matched: Bytes,
) -> None:
    """Set the log10 `scores` and `matched` orders of tokens[first:last], on a Trie's arrays.

    For each token of a batch, after order n: `entry` is its n-gram or MISSING, `best` its longest
    n-gram so far, and `weight` the sum of the back-off weights of the longer contexts that lack
    it. Its score is log10[best] + weight. Each step is a loop of its own, to become vector code.
    """
    order = len(orders) - 1
    room = min(BATCH, last - first) + order
    work = np.empty((4 + SCRATCH_ROWS) * room, np.int64)
    entry, context = work[:room], work[room : 2 * room]
    best, longest = work[2 * room : 3 * room], work[3 * room : 4 * room]
    scratch = work[4 * room :].reshape(SCRATCH_ROWS, room)
    floats = np.empty(2 * room, np.float32)
    weight = floats[:room]
    context_weight = best_log10 = floats[room:]  # the second is needed after the last of the first
    for begin in range(first, last, BATCH):
        history = min(begin, order - 1)
        words = tokens[begin - history : min(begin + BATCH, last)]
        size = len(words)
        for i in range(size):
            entry[i], best[i], longest[i], weight[i] = words[i], words[i], 1, 0
        for n in range(2, order + 1):
            context[0] = MISSING
            for i in range(size - 1):
                context[i + 1] = choose(words[i + 1] == BEGIN, MISSING, entry[i])
            find_batch(start, value, orders[1], context[:size], words, entry, scratch)
            for i in range(size if size < _SHORT else 0):
                prefetch(log10, entry[i])
                prefetch(backoff, entry[i])
            for i in range(size):
                hit = entry[i] != MISSING
                best[i], longest[i] = choose(hit, entry[i], best[i]), choose(hit, n, longest[i])
                context[i] = choose(hit, MISSING, context[i])  # only one that lacks it is weighed
            for i in range(size):
                context_weight[i] = backoff[np.uint64(choose(context[i] != MISSING, context[i], 0))]
            for i in range(size):
                total = weight[i] + context_weight[i]
                weight[i] = total if context[i] != MISSING else weight[i]
                weight[i] = np.float32(0) if entry[i] != MISSING else weight[i]
        for i in range(size):
            prefetch(log10, best[i])
        for i in range(size):
            best_log10[i] = log10[np.uint64(best[i])]
        for i in range(size - history):
            at, here = np.uint64(begin + i), np.uint64(history + i)
            total, scored = best_log10[here] + weight[here], words[here] != BEGIN
            scores[at], matched[at] = total if scored else np.float32(0), longest[here] * scored
