"""Each n-gram's link to its longest listed suffix, and the sums that back-off weights must meet."""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from enuf.base.arrays import MISSING, Floats, Ids, Integers, frozen
from enuf.base.indexing import owners
from enuf.base.intrinsics import choose, prefetch
from enuf.base.kernel import kernel
from enuf.base.work import parallel_map, parallel_ranges, ranges
from enuf.counting.lookup import BATCH, SCRATCH_ROWS, find_batch
from enuf.counting.spectrum import bin_totals
from enuf.models.trie.trie import Trie

ROOT = MISSING
"""The empty context. As an index it reaches the last place of an array, which is kept for it."""
LN10 = math.log(10)

_CHUNK = 1 << 16
_LARGEST_WEIGHT = 6
_NOISE = 1e-6  # of a sum of probabilities whose logarithms have 32 bits


class Layer(NamedTuple):
    """The n-grams (h, w) of one order above the first."""

    contexts: slice
    entries: slice
    start: Integers
    """As in the Trie, but numbered from 0."""
    lower: Floats
    """log10 p(w | h less its first word)."""

    def sums(self, log10: Floats) -> Floats:
        """The total probability in each context."""
        totals = np.empty(len(self.start) - 1)

        def task(chunk: slice) -> None:
            start = self.start[chunk.start : chunk.stop + 1]
            totals[chunk] = bin_totals(start - start[0], probabilities(log10[start[0] : start[-1]]))

        list(parallel_map(task, chunks(len(totals))))
        return totals


def probabilities(log10: Floats) -> Floats:
    natural = np.multiply(log10, LN10, dtype=float)
    return np.exp(natural, out=natural)


def chunks(size: int) -> list[slice]:
    """Pieces of an array that are small enough to stay in the cache."""
    return [slice(*piece) for piece in ranges(size, size // _CHUNK + 1)]


def no_links(trie: Trie) -> Integers:
    return np.full(len(trie.value), ROOT, np.int32 if len(trie.value) < 2**31 else np.int64)


def follow(trie: Trie, links: Integers, contexts: Integers, words: Ids) -> tuple[Integers, Floats]:
    """The back-off rule: the entry that predicts each word after its context, and the log10."""
    entries, log10 = np.empty(len(words), links.dtype), np.empty(len(words), np.float32)
    arrays = *trie.arrays.values(), links, contexts, frozen(words)
    parallel_ranges(_follow, len(words), *arrays, entries, log10)
    return entries, log10


@kernel
def _follow(
    first: int,
    last: int,
    orders: Integers,
    start: Integers,
    value: Ids,
    log10: Floats,
    backoff: Floats,
    links: Integers,
    contexts: Integers,
    words: Ids,
    entries: Integers,
    scores: Floats,
) -> None:
    """For each (context, word) in first:last: its longest entry, and log10 p(word | context).

    A context that lacks the word adds its back-off weight, and passes to its suffix by `links`.
    """
    work = np.empty((2 + SCRATCH_ROWS, BATCH), np.int64)
    for begin in range(first, last, BATCH):
        size = waiting = min(BATCH, last - begin)
        context, found, word = work[0, :size], work[1, :size], words[begin:]
        entry, score = entries[begin:], scores[begin:]
        for i in range(size):
            context[i], entry[i], score[i] = contexts[begin + i], word[i], 0
        while waiting and len(backoff):
            find_batch(start, value, orders[1], context, word, found, work[2:])
            waiting = 0
            for i in range(size):
                entry[i] = max(entry[i], found[i])
                context[i] = choose(found[i] == MISSING, context[i], ROOT)
                prefetch(log10, found[i])
                prefetch(backoff, context[i])
                prefetch(links, context[i])
            for i in range(size):
                if context[i] != ROOT:
                    score[i] += backoff[context[i]]
                    context[i] = links[context[i]]
                    waiting += context[i] != ROOT
        for i in range(size):
            score[i] += log10[entry[i]]


def layers(trie: Trie, links: Integers) -> Iterator[Layer]:
    """Go up through the orders, filling in `links`. Each reads only the weights below its own."""
    for n in range(2, trie.order + 1):
        contexts, entries = trie.entries(n - 1), trie.entries(n)
        start = trie.start[contexts.start : contexts.stop + 1]
        start = start - start[0]
        layer = Layer(contexts, entries, start, np.empty(start[-1], np.float32))
        list(parallel_map(partial(_link, trie, links, layer), chunks(len(layer.lower))))
        yield layer


def _link(trie: Trie, links: Integers, layer: Layer, chunk: slice) -> None:
    shorter = links[layer.contexts].take(owners(layer.start, chunk))
    words = trie.value[layer.entries][chunk]
    links[layer.entries][chunk], layer.lower[chunk] = follow(trie, links, shorter, words)


def normalised(trie: Trie) -> Trie:
    """The same n-grams, with the back-off weights that make each context sum to 1.

    Unigrams that sum to less than 1 keep the rest for words outside the vocabulary. Where a
    context leaves too little for a sum to measure, its old weight stays. Where no weight can
    help, as in a file that was not normalised, its own probabilities are scaled.
    """
    log10, backoff = trie.log10.copy(), trie.backoff.copy()
    result = Trie(trie.orders, trie.start, trie.value, log10, backoff)
    if (total := probabilities(log10[: trie.words]).sum()) > 1 + _NOISE:
        log10[: trie.words] -= np.log10(total)
    # What each context really sums to. A large weight above would magnify its rounding error.
    links, totals = no_links(trie), np.ones(len(backoff) + 1)
    if total > 1 - 10 * _NOISE:
        totals[-1] = probabilities(log10[: trie.words]).sum()
    for layer in layers(result, links):
        own, lower = layer.sums(log10[layer.entries]), layer.sums(layer.lower)
        left = np.maximum(totals[links[layer.contexts]] - lower, 0)
        old = probabilities(np.minimum(backoff[layer.contexts], _LARGEST_WEIGHT))
        weight = np.where(
            left > 10 * _NOISE, (np.maximum(1 - own, 0) + _NOISE * old) / (left + _NOISE), old
        )
        total = own + weight * left
        if (wrong := (np.abs(total - 1) > 10 * _NOISE) & (total > 0)).any():
            total[~wrong] = 1
            log10[layer.entries] -= np.log10(total)[owners(layer.start)]
            own, weight = layer.sums(log10[layer.entries]), weight / total
        with np.errstate(divide="ignore"):
            backoff[layer.contexts] = np.where(np.diff(layer.start) > 0, np.log10(weight), 0)
        totals[layer.contexts] = own + probabilities(backoff[layer.contexts]) * left
    return result


def context_totals(trie: Trie, unigram_total: float) -> Floats:
    """The sum of p(w | h) over all words, for each context h."""
    links, totals = no_links(trie), np.full(len(trie.backoff) + 1, unigram_total)
    for layer in layers(trie, links):
        own, lower = layer.sums(trie.log10[layer.entries]), layer.sums(layer.lower)
        left = totals[links[layer.contexts]] - lower
        totals[layer.contexts] = own + probabilities(trie.backoff[layer.contexts]) * left
    return totals[:-1]
