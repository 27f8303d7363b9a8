"""A Trie of only some words and orders."""

from collections.abc import Iterator

import numpy as np

from enuf.base.arrays import MISSING, Integers
from enuf.base.indexing import owners
from enuf.models.trie.assembly import Order, Rows, assemble_rows, orders_of
from enuf.models.trie.trie import Trie


def restricted(trie: Trie, words: Integers, order: int, alone: int | None = None) -> Trie:
    """The n-grams of these words, which are renumbered by their places, up to this order.

    Their numbers do not change. The word `alone` keeps only its unigram.
    """
    unigrams, *longer = orders_of(trie)[:order]
    ids = np.full(trie.words, MISSING)
    ids[words] = np.arange(len(words))
    if alone is not None:
        ids[alone] = MISSING

    def rows() -> Iterator[Rows]:
        places = ids
        for start, value, log10, backoff in longer:
            contexts, own = places[owners(start)], ids[value]
            kept = (contexts != MISSING) & (own != MISSING)
            places = np.where(kept, np.cumsum(kept) - 1, MISSING)
            weights = backoff[kept[: len(backoff)]]
            yield Rows(contexts[kept], own[kept].astype(np.uint32), log10[kept], weights)

    backoff = unigrams.backoff[words] if longer else unigrams.backoff
    first = Order.of_unigrams(unigrams.log10[words], backoff)
    return assemble_rows(first, np.arange(len(words)), rows())
