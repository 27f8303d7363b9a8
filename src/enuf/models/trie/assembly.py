"""Building a Trie one order at a time, from n-grams that come in any sequence."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from enuf.base.arrays import MISSING, Array, Floats, Ids, Integers, offset_type, offsets_of
from enuf.base.indexing import owners, taken
from enuf.base.intrinsics import AHEAD, prefetch
from enuf.base.kernel import kernel
from enuf.base.work import parallel_map
from enuf.counting.lookup import find_entries
from enuf.models.trie.score import score_tokens
from enuf.models.trie.trie import Trie


class Order(NamedTuple):
    """The n-grams of one order, as in a Trie but numbered from 0."""

    start: Integers
    """N-gram c of the order below is the context of start[c]:start[c + 1]."""
    value: Ids
    log10: Floats
    backoff: Floats

    @classmethod
    def of_unigrams(cls, log10: Floats, backoff: Floats) -> "Order":
        words = len(log10)
        return cls(np.array([0, words]), np.arange(words, dtype=np.uint32), log10, backoff)


class Rows(NamedTuple):
    """The n-grams of one order, in any sequence."""

    contexts: Integers
    """The row of each one's context in the order below."""
    value: Ids
    log10: Floats
    backoff: Floats


def assemble(orders: list[Order]) -> Trie:
    first = offsets_of(np.array([len(order.value) for order in orders]))
    start = np.full(first[-2] + 1, first[-1], offset_type(first[-1]))
    for n, order in enumerate(orders[1:], 1):
        start[first[n - 1] : first[n]] = order.start[:-1]
        start[first[n - 1] : first[n]] += start.dtype.type(first[n])
    columns: tuple[list[Array], ...] = (
        [order.value for order in orders],
        [order.log10 for order in orders],
        [np.empty(0, np.float32), *(order.backoff for order in orders[:-1])],
    )
    return Trie(first, start, *parallel_map(np.concatenate, columns))


def orders_of(trie: Trie) -> list[Order]:
    """The opposite of `assemble`."""
    orders = [Order.of_unigrams(trie.log10[: trie.words], trie.backoff[: trie.words])]
    for n in range(2, trie.order + 1):
        contexts, these = trie.entries(n - 1), trie.entries(n)
        start = trie.start[contexts.start : contexts.stop + 1]
        orders.append(
            Order(start - start[0], trie.value[these], trie.log10[these], trie.backoff[these])
        )
    return orders


def assemble_rows(unigrams: Order, places: Integers, rows: Iterable[Rows]) -> Trie:
    """A Trie of n-grams in any sequence. `places` are the ids of the bigrams' contexts."""
    orders = [unigrams]
    for contexts, value, log10, backoff in rows:
        contexts = places[contexts].astype(np.int64, copy=False)
        orders.append(sorted_order(orders, contexts, value, log10, backoff))
        places = find_entries(orders[-1], contexts, value, len(unigrams.value))  # type: ignore[arg-type]
    return assemble(orders)


def ngram_of(trie: Trie, entry: int) -> list[int]:
    """The words of one entry."""
    if entry < trie.words:
        return [entry]
    context = int(np.searchsorted(trie.start, trie.start.dtype.type(entry), "right")) - 1
    return [*ngram_of(trie, context), int(trie.value[entry])]


def sorted_order(
    below: list[Order], contexts: Integers, value: Ids, log10: Floats, backoff: Floats
) -> Order:
    """The next order, from its n-grams in any sequence. An empty `backoff` stays empty."""
    bins, words = len(below[-1].value), len(below[0].value)
    start = np.zeros(bins + 2, offset_type(len(value)))
    columns: list[Array] = [value, log10, backoff]
    if not _count(contexts, value, start):
        word_start: Array = np.zeros(words + 2, start.dtype)
        _count(value, value, word_start)
        rows: Array = np.arange(len(value), dtype=start.dtype)
        by_word = np.empty_like(rows)
        _deal(rows, value, word_start, by_word)
        _deal(by_word, taken(contexts, by_word), start.copy(), rows)
        columns = [taken(column, rows) if len(column) else column for column in columns]
    return Order(start[1:], *columns)


def find_ngrams(orders: list[Order], words: Ids) -> Integers:
    """The number in its order of the n-gram in each column of `words`, or MISSING."""
    found: Integers = words[0].astype(np.int64)
    for order, following in zip(orders[1:], words[1:], strict=False):
        found = find_entries(order, found, following, len(orders[0].value))  # type: ignore[arg-type]
    return found


def add_ngrams(orders: list[Order], words: Ids) -> Integers:
    """Add these absent n-grams, and any contexts they lack, without changing a probability.

    Each takes the probability that backing off gave it. Gives the places in their order before
    which they went in.
    """
    n, size = len(words), len(orders[0].value)
    if (orphans := find_ngrams(orders, words[:-1]) == MISSING).any():
        add_ngrams(orders, words[:-1, orphans])
    keys, first = np.unique(find_ngrams(orders, words[:-1]) * size + words[-1], return_index=True)
    log10 = score_tokens(assemble(orders[:n]), words[:, first].T.ravel())[0][n - 1 :: n]
    old = orders[n - 1]
    at = np.searchsorted(owners(old.start) * size + old.value, keys)
    orders[n - 1] = Order(
        old.start + offsets_of(np.bincount(keys // size, minlength=len(old.start) - 1)),
        np.insert(old.value, at, words[-1, first]),
        np.insert(old.log10, at, log10),
        np.insert(old.backoff, at, 0),
    )
    if n < len(orders):
        start = orders[n].start
        orders[n] = orders[n]._replace(start=np.insert(start, at, start[at]))
    return at


@kernel
def _count(keys: Integers, value: Ids, start: Integers) -> bool:
    """Set start[k + 1] to the number of keys below k, and say whether (key, value) never falls."""
    in_order = True
    for i in range(len(keys)):
        prefetch(start, np.int64(keys[min(i + AHEAD, len(keys) - 1)]))
        start[np.uint64(keys[i]) + np.uint64(2)] += 1
    for i in range(1, len(keys)):
        in_order &= (keys[i - 1] < keys[i]) | (keys[i - 1] == keys[i]) & (value[i - 1] <= value[i])
    for k in range(1, len(start)):
        start[k] += start[k - 1]
    return in_order


@kernel
def _deal(rows: Integers, keys: Integers, start: Integers, out: Integers) -> None:
    """A stable counting sort of the rows by their keys. Uses up `start`."""
    place, last = start[1:], len(rows) - 1
    for i in range(len(rows)):
        prefetch(place, np.int64(keys[min(i + 2 * AHEAD, last)]))
        prefetch(out, np.int64(place[keys[min(i + AHEAD, last)]]))
        out[place[keys[i]]] = rows[i]
        place[keys[i]] += 1
