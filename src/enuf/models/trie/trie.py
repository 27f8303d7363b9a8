"""The n-grams of a back-off model, in four flat arrays."""

from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Self

import numpy as np

from enuf.base.arrays import Array, Floats, Ids, Integers, frozen, offset_type, offsets_of
from enuf.base.container import require
from enuf.base.kernel import kernel
from enuf.base.work import parallel_ranges
from enuf.counting.ngrams.count import MAX_ORDER


@dataclass(frozen=True)
class Trie:
    """Entries are numbered through all orders: the unigrams by word id, then the bigrams, and so
    on, each order sorted by context and then by word.

    Every n-gram's context is an entry. Its suffix need not be.
    """

    orders: Integers
    """The n-grams of order n are the entries orders[n - 1]:orders[n]."""
    start: Integers
    """Below the top order, entry e is the context of the entries start[e]:start[e + 1]."""
    value: Ids
    """The last word of each entry."""
    log10: Floats
    """The probability of that word after its context. Zero is minus infinity."""
    backoff: Floats
    """Below the top order, the log10 weight of words that do not follow this context."""

    def __post_init__(self) -> None:
        for name, array in self.arrays.items():
            object.__setattr__(self, name, frozen(array))

    def __reduce__(self) -> tuple[type[Self], tuple[Array, ...]]:
        return type(self), tuple(self.arrays.values())

    @property
    def arrays(self) -> dict[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def order(self) -> int:
        return len(self.orders) - 1

    @property
    def words(self) -> int:
        return int(self.orders[1])

    def entries(self, n: int) -> slice:
        return slice(int(self.orders[n - 1]), int(self.orders[n]))

    def keeping(self, kept: Array) -> Self:
        """Only the entries of this mask, which holds every unigram and each kept one's context."""
        before = offsets_of(kept)
        contexts = kept[: len(self.backoff)]
        start = before[self.start[np.append(contexts, True)]].astype(offset_type(before[-1]))
        return type(self)(
            before[self.orders], start, self.value[kept], self.log10[kept], self.backoff[contexts]
        )

    def check(self, words: int) -> None:
        """Refuse arrays from a file that could send a kernel out of bounds."""
        orders, start = self.orders, self.start
        types = [array.dtype.name for array in (orders, self.value, self.log10, self.backoff)]
        require(types == ["int64", "uint32", "float32", "float32"], "wrong types")
        require(start.dtype in (np.uint32, np.int64), "wrong types")
        require(
            1 <= self.order <= MAX_ORDER and orders[0] == 0 and orders[1] == words, "bad orders"
        )
        require(all(first <= last for first, last in pairwise(orders.tolist())), "bad orders")
        require(len(self.value) == len(self.log10) == orders[-1], "wrong lengths")
        require(len(self.backoff) == len(start) - 1 == orders[-2], "wrong lengths")
        require(np.array_equal(start[orders[:-1]], orders[1:]), "contexts lead to the wrong order")
        require(not any(parallel_ranges(_falls, len(self.backoff), start)), "contexts overlap")
        largest = parallel_ranges(lambda a, b: self.value[a:b].max(initial=0), len(self.value))
        require(max(largest) < words, "a word is not in the vocabulary")
        require(np.array_equal(self.value[:words], np.arange(words)), "unigrams are out of order")


@kernel
def _falls(first: int, last: int, start: Integers) -> bool:
    """Whether any of start[first:last] is above the next."""
    these, following = start[first:last], start[first + 1 : last + 1]
    falls = False
    for i in range(len(these)):
        falls |= following[i] < these[i]
    return falls
