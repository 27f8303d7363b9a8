"""What KenLM's two layouts share. Both find an n-gram from its last word leftwards.

So a cell of a state holds a word, and the back-off weight of the context that starts there. The
files number the words in their own way, and `ids` has their id for each of ours.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from enuf.base.arrays import Floats, Ids, Integers
from enuf.base.container import require
from enuf.base.kernel import inline
from enuf.data.text.vocabulary import BEGIN
from enuf.models.stores.bits import SIGN, as_float
from enuf.models.trie.assembly import Order, Rows, assemble_rows
from enuf.models.trie.trie import Trie


@inline
def word_of(cell: int) -> int:
    """The file's id of a cell's word."""
    return cell & 0xFFFFFFFF


@inline
def remember(after: Integers, n: int, word: int, backoff: Any, kept: int) -> int:
    """Write the cell of a context of n words, and give the length of the state so far.

    A back-off weight of minus zero says that nothing continues the context.
    """
    bits = np.int64(np.float32(backoff).view(np.uint32))
    after[n - 1] = bits << 32 | word
    return n if bits != SIGN else kept


@inline
def backed_off(log10: Any, state: Integers, matched: int) -> Any:
    """Add the weights of the contexts that lack the word."""
    for length in range(matched - 1, len(state)):
        log10 += as_float(state[length] >> 32)
    return log10


def forwards(ids: Ids, log10: Floats, backoff: Floats, rows: Iterator[Rows]) -> Trie:
    """A Trie of a file's unigrams and longer n-grams, with numbers as the ARPA reader has them."""
    ours = np.zeros(len(log10), np.uint32)
    ours[ids[::-1]] = np.arange(len(ids))[::-1]  # a mark that the file lacks shares <unk>'s id

    def converted(rows: Rows) -> Rows:
        value = ours[rows.value]
        return Rows(rows.contexts, value, _probabilities(rows.log10, value), _numbers(rows.backoff))

    words = np.arange(len(ids), dtype=np.uint32)
    unigrams = Order.of_unigrams(_probabilities(log10[ids], words), _numbers(backoff[ids]))
    return assemble_rows(unigrams, ours, map(converted, rows))


def _numbers(log10: Floats) -> Floats:
    require(np.all(log10 < 99), "a weight is out of range")
    return np.where((log10 <= -99) & (log10 > -100), -np.inf, log10 + 0)


def _probabilities(log10: Floats, value: Ids) -> Floats:
    return np.where(value == BEGIN, -np.inf, _numbers(log10))
