"""Listing the suffixes that pruning has left out."""

import numpy as np

from enuf.base.arrays import Ids, Integers
from enuf.models.trie.assembly import add_ngrams, assemble, orders_of
from enuf.models.trie.links import layers, no_links
from enuf.models.trie.trie import Trie


def with_suffixes(trie: Trie) -> tuple[Trie, Integers]:
    """The same probabilities, with every n-gram's suffix listed; and each one's link to it."""
    while True:
        links = no_links(trie)
        lacking = [
            layer.entries.start + np.flatnonzero(links[layer.entries] < layer.contexts.start)
            for layer in layers(trie, links)
        ]
        if not any(map(len, lacking)):
            return trie, links
        orders = orders_of(trie)
        for n, entries in enumerate(lacking, 2):
            if len(entries):
                add_ngrams(orders, _words(trie, entries, n)[1:])
        trie = assemble(orders)


def _words(trie: Trie, entries: Integers, n: int) -> Ids:
    """A column for each of these n-grams."""
    words = np.empty((n, len(entries)), np.uint32)
    for row in words[::-1]:
        row[:] = trie.value[entries]
        entries = trie.start.searchsorted(entries.astype(trie.start.dtype), "right") - 1
    return words
