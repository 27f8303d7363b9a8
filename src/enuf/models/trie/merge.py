"""Weighted back-off models to one, which lists every n-gram that any of them lists."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from enuf.base.arrays import Array, Floats, Ids, Integers, offset_type
from enuf.base.indexing import close_gaps
from enuf.base.kernel import kernel
from enuf.base.work import parallel_map, report
from enuf.models.trie.assembly import Order, assemble
from enuf.models.trie.links import ROOT, chunks, follow, layers, no_links, normalised, probabilities
from enuf.models.trie.trie import Trie


class Part:
    """One model's view of the union's n-grams of the order in hand.

    `ids` is its id for each word of the union, and `known` says which of those words it knows.
    """

    def __init__(self, trie: Trie, weight: float, ids: Ids, known: Array) -> None:
        self.trie, self.ids, self.weights = trie, ids, weight * known
        self.links = no_links(trie)
        for _ in layers(trie, self.links):
            pass
        self.our_word = np.empty(trie.words, np.int64)
        self.our_word[ids[known]] = np.flatnonzero(known)
        self.places: Integers = self.our_word
        """Where each of the model's own n-grams lies among the union's."""
        self.states: Integers = np.array([ROOT], self.links.dtype)
        """The model's longest context after each of the union's n-grams."""

    def keys(self, n: int) -> Integers:
        """The model's n-grams as the union's context times its vocabulary size, plus its word."""
        trie = self.trie
        if n > trie.order:
            return np.empty(0, np.int64)
        contexts = trie.entries(n - 1)
        sizes = np.diff(trie.start[contexts.start : contexts.stop + 1])
        keys: Integers = np.repeat(self.places * len(self.ids), sizes)
        keys += self.our_word[trie.value[trie.entries(n)]]
        return keys

    def step(self, contexts: Integers, words: Ids) -> tuple[Integers, Floats]:
        """The state after each n-gram, and the model's weighted probability for it."""
        entries, log10 = follow(
            self.trie, self.links, self.states.take(contexts), self.ids.take(words)
        )
        if entries.max(initial=0) >= len(self.trie.backoff):  # the top order is no context
            entries = np.where(entries < len(self.trie.backoff), entries, self.links.take(entries))
        return entries, self.weights.take(words) * probabilities(log10)


def merge(parts: list[Part]) -> Trie:
    return normalised(assemble(list(_merged_orders(parts))))


def _merged_orders(parts: list[Part]) -> Iterator[Order]:
    words, order = len(parts[0].ids), max(part.trie.order for part in parts)
    keys, bins = np.arange(words), 1
    for n in range(1, order + 1):
        report("merging", (n - 1) / order)
        if n > 1:
            own = list(parallel_map(partial(Part.keys, n=n), parts))
            keys, bins = np.concatenate(own), len(keys)
            keys.sort(kind="stable")  # merges the runs that are already sorted
            keys = keys[: _drop_repeats(keys)]
            list(parallel_map(partial(_place, keys), list(zip(parts, own, strict=True))))
            del own
        value, log10 = _mixed(parts, keys)
        if n == 1:
            log10 -= np.log10(probabilities(log10).sum() or 1)
        start = np.zeros(bins + 1, offset_type(len(keys)))
        _find_starts(keys, words, start)
        yield Order(start, value, log10, np.zeros(len(keys), np.float32))


def _place(union: Integers, own: tuple[Part, Integers]) -> None:
    part, keys = own
    part.places = union.searchsorted(keys)


def _mixed(parts: list[Part], keys: Integers) -> tuple[Ids, Floats]:
    """These n-grams' last words and the mixture's log10. Moves each part's states on to them."""
    words, log10 = np.empty(len(keys), np.uint32), np.empty(len(keys), np.float32)
    states = [np.empty(len(words), part.links.dtype) for part in parts]

    def task(chunk: slice) -> None:
        contexts = keys[chunk] // len(parts[0].ids)
        words[chunk], total = keys[chunk] - contexts * len(parts[0].ids), np.zeros(len(contexts))
        for part, after in zip(parts, states, strict=True):
            after[chunk], share = part.step(contexts, words[chunk])
            total += share
        with np.errstate(divide="ignore"):
            log10[chunk] = np.minimum(np.log10(total), 0)

    list(parallel_map(task, chunks(len(words))))
    for part, after in zip(parts, states, strict=True):
        part.states = after
    return words, log10


@kernel
def _drop_repeats(keys: Integers) -> int:
    """Move the distinct ones of these sorted keys to the front, and give their number."""
    size, last = 0, -1
    for key in keys:
        keys[np.uint64(size)] = key
        size, last = size + (key != last), key
    return size


@kernel
def _find_starts(keys: Integers, words: int, start: Integers) -> None:
    """From sorted keys, context * words + word, where the entries of each context start."""
    for entry in range(len(keys)):
        start[np.uint64(keys[entry]) // np.uint64(words) + np.uint64(1)] = entry + 1
    close_gaps(start)
