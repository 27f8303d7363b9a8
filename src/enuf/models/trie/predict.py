"""The likeliest next words of a back-off model."""

import heapq
from typing import NamedTuple

import numpy as np

from enuf.base.arrays import MISSING, Floats, Ids, Integers
from enuf.base.bisection import bisect
from enuf.base.kernel import inline, kernel


class Prediction(NamedTuple):
    value: str
    probability: float


@inline
def successor(start: Integers, value: Ids, context: int, word: int) -> int:
    """The entry of this word after this context, or MISSING."""
    if context == MISSING:
        return MISSING
    return bisect(value, start[context], start[context + 1], word)


@inline
def advance(start: Integers, value: Ids, contexts: Integers, word: int) -> None:
    """Move on by one word. contexts[k] is the entry of the last k + 1 words, or MISSING."""
    for k in range(len(contexts) - 1, 0, -1):
        contexts[k] = successor(start, value, contexts[k - 1], word)
    if len(contexts):
        contexts[0] = word


@inline
def shadowed(start: Integers, value: Ids, contexts: Integers, length: int, word: int) -> bool:
    """Whether a context of more than `length` words has its own probability for this word."""
    for k in range(length, len(contexts)):
        if successor(start, value, contexts[k], word) != MISSING:
            return True
    return False


@kernel
def contexts_after(start: Integers, value: Ids, history: Ids, contexts: Integers) -> None:
    """`advance` the contexts over each word of a history."""
    for word in history:
        advance(start, value, contexts, np.int64(word))  # type: ignore[arg-type]


@kernel
def likeliest(
    start: Integers,
    value: Ids,
    log10: Floats,
    backoff: Floats,
    ranked: Integers,
    contexts: Integers,
    words: Integers,
    scores: Floats,
) -> int:
    """Fill `words` and their log10 `scores` with the best, best first, and give their number.

    `ranked` lists the unigrams from the likeliest down, so that few of them need be tried. Words
    with no probability are left out, and ties go to the lower id.
    """
    best = [(-np.inf, 0)] * len(words)  # a heap of (score, -word)
    weight = 0.0
    for length in range(len(contexts), -1, -1):
        context = contexts[length - 1] if length else 0
        if context == MISSING:
            continue
        first, last = (start[context], start[context + 1]) if length else (0, len(ranked))
        least = best[0][0]
        for place in range(np.int64(first), np.int64(last)):
            entry = place if length else ranked[place]
            score = weight + log10[entry]
            if score < least and not length:
                break
            if score >= least:
                word = np.int64(value[entry])
                if (score, -word) > best[0] and not shadowed(start, value, contexts, length, word):  # type: ignore[arg-type]
                    heapq.heapreplace(best, (score, -word))  # type: ignore[misc]
                    least = best[0][0]
        weight += backoff[context] if length else 0
    found = 0
    for place in range(len(words) - 1, -1, -1):
        scores[place], negated = heapq.heappop(best)
        words[place] = -negated
        found += scores[place] > -np.inf
    return found
