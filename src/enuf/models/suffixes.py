"""Each n-gram's link to its longest listed suffix, and the sums that back-off weights must meet."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from enuf.base.arrays import MISSING, Floats, Ids, Integers
from enuf.base.work import parallel_map, ranges
from enuf.counting.lookup import find_entries
from enuf.counting.spectrum import bin_totals
from enuf.models.assembly import owners
from enuf.models.trie import Trie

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
        return bin_totals(self.start, probabilities(log10))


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

    def task(chunk: slice) -> None:
        entries[chunk], log10[chunk] = _follow(trie, links, contexts[chunk], words[chunk])

    list(parallel_map(task, chunks(len(words))))
    return entries, log10


def _follow(trie: Trie, links: Integers, contexts: Integers, words: Ids) -> tuple[Integers, Floats]:
    entries, weight = words.astype(np.int64), np.zeros(len(words), np.float32)
    waiting = np.arange(len(words))
    while (inside := contexts != ROOT).any():
        waiting, contexts = waiting[inside], contexts[inside]
        found = find_entries(trie, contexts, words[waiting], trie.words)  # type: ignore[arg-type]
        entries[waiting] = np.maximum(found, entries[waiting])
        absent = np.flatnonzero(found == MISSING)
        waiting, contexts = waiting[absent], contexts[absent]
        weight[waiting] += trie.backoff[contexts]
        contexts = links[contexts]
    return entries, weight + trie.log10[entries]


def layers(trie: Trie, links: Integers) -> Iterator[Layer]:
    """Go up through the orders, filling in `links`. Each reads only the weights below its own."""
    for n in range(2, trie.order + 1):
        contexts, entries = trie.entries(n - 1), trie.entries(n)
        start = trie.start[contexts.start : contexts.stop + 1]
        start = start - start[0]
        shorter = np.repeat(links[contexts], np.diff(start))
        links[entries], lower = follow(trie, links, shorter, trie.value[entries])
        yield Layer(contexts, entries, start, lower)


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
    for layer in layers(result, no_links(trie)):
        own, lower = parallel_map(layer.sums, [log10[layer.entries], layer.lower])
        left = np.maximum(1 - lower, 0)
        old = probabilities(np.minimum(backoff[layer.contexts], _LARGEST_WEIGHT))
        weight = np.where(
            left > _NOISE, (np.maximum(1 - own, 0) + _NOISE * old) / (left + _NOISE), old
        )
        total = own + weight * left
        if (wrong := (np.abs(total - 1) > 10 * _NOISE) & (total > 0)).any():
            total[~wrong] = 1
            log10[layer.entries] -= np.log10(total)[owners(layer.start)]
            weight /= total
        with np.errstate(divide="ignore"):
            backoff[layer.contexts] = np.where(np.diff(layer.start) > 0, np.log10(weight), 0)
    return result


def context_totals(trie: Trie, unigram_total: float) -> Floats:
    """The sum of p(w | h) over all words, for each context h."""
    links, totals = no_links(trie), np.full(len(trie.backoff) + 1, unigram_total)
    for layer in layers(trie, links):
        own, lower = parallel_map(layer.sums, [trie.log10[layer.entries], layer.lower])
        left = totals[links[layer.contexts]] - lower
        totals[layer.contexts] = own + probabilities(trie.backoff[layer.contexts]) * left
    return totals[:-1]
