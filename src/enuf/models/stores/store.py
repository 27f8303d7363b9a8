"""What a layout of n-grams must do. Each is a NamedTuple of arrays, whose methods kernels call."""

from typing import Protocol

from enuf.base.arrays import Bytes, Floats, Ids, Integers
from enuf.models.trie.trie import Trie

Step = tuple[float, int, int]
"""A word's log10 probability, the order that matched it, and the length of the state after it."""


class Store(Protocol):
    def score_range(
        self, first: int, last: int, tokens: Ids, scores: Floats, matched: Bytes
    ) -> None:
        """Set the log10 `scores` and `matched` orders of tokens[first:last].

        <s> starts a new history, and scores 0 at order 0.
        """

    def advance(self, state: Integers, word: int, after: Integers, zero: float) -> Step:
        """Score one word, even <s>, and write the state after it.

        A state has a cell for each word that can still matter, the latest first. It may hold any
        numbers, but must be shorter than the order. If it cannot be this model's, the matched
        order may be 0. A stored minus infinity counts as `zero`.
        """


class PackedStore(Store, Protocol):
    """A layout that only scores. Other jobs unpack it."""

    @property
    def data(self) -> Bytes: ...

    @property
    def sizes(self) -> tuple[int, ...]:
        """The number of n-grams of each order."""

    def unpacked(self) -> Trie:
        """The same n-grams under the same ids. Call this inside `checking`."""
