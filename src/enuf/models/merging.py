"""Weighted back-off models to one, which lists every n-gram that any of them lists."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from enuf.base.arrays import Array, Floats, Ids, Integers, offset_type, offsets_of
from enuf.base.work import parallel_map, report
from enuf.models.assembly import Order, assemble
from enuf.models.suffixes import ROOT, chunks, follow, layers, no_links, normalised, probabilities
from enuf.models.trie import Trie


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
            keys = keys[np.append(True, keys[1:] > keys[:-1])[: len(keys)]]
            list(parallel_map(partial(_place, keys), list(zip(parts, own, strict=True))))
            del own
        contexts = keys // words
        value = (keys - contexts * words).astype(np.uint32)
        log10 = _mixed(parts, contexts, value)
        if n == 1:
            log10 -= np.log10(probabilities(log10).sum() or 1)
        start = offsets_of(np.bincount(contexts, minlength=bins)).astype(offset_type(len(keys)))
        yield Order(start, value, log10, np.zeros(len(keys), np.float32))


def _place(union: Integers, own: tuple[Part, Integers]) -> None:
    part, keys = own
    part.places = union.searchsorted(keys)


def _mixed(parts: list[Part], contexts: Integers, words: Ids) -> Floats:
    """The mixture's log10 for these n-grams. Moves each part's states on to them."""
    log10 = np.empty(len(words), np.float32)
    states = [np.empty(len(words), part.links.dtype) for part in parts]

    def task(chunk: slice) -> None:
        total = np.zeros(len(words[chunk]))
        for part, after in zip(parts, states, strict=True):
            after[chunk], share = part.step(contexts[chunk], words[chunk])
            total += share
        with np.errstate(divide="ignore"):
            log10[chunk] = np.minimum(np.log10(total), 0)

    list(parallel_map(task, chunks(len(words))))
    for part, after in zip(parts, states, strict=True):
        part.states = after
    return log10
