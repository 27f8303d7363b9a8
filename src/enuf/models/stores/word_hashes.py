"""Words known by their MurmurHash64A alone, as KenLM knows them."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from enuf.base.arrays import Array, Bytes, Ids, Integers, frozen
from enuf.base.errors import DataError
from enuf.base.intrinsics import load8, prefetch
from enuf.base.kernel import inline, kernel
from enuf.data.text.spans import Spans
from enuf.data.text.vocabulary import MARKS, UNKNOWN, Vocabulary, WordIds
from enuf.models.formats.arpa_words import escaped
from enuf.models.stores.bits import lowest

_MIX, _SHIFT = np.uint64(0xC6A4A7935BD1E995), np.uint64(47)
_BATCH = 256


class HashedVocabulary(Vocabulary):
    """The words of a file that does not list them. They can be looked up, but not spelt."""

    def __init__(self, hashes: Array, name: str) -> None:
        super().__init__()
        self.table, self._size, self._name = table_of(hashes), len(hashes), name

    @property
    def spans(self) -> Spans:
        raise DataError(
            f"{self._name}: built without its word list, so it can only score text; "
            "to name its words, give them to enuf convert with --vocab"
        )

    def ids(self, words: Spans | Iterable[str]) -> Ids:
        spans = words if isinstance(words, Spans) else Spans.of(map(str.encode, words))
        ids = np.empty(len(spans.begin), np.uint32)
        find_words(self.table, *spans, ids)
        return ids if spans is words else ids.view(WordIds)

    def __getitem__(self, index: Any) -> Any:
        """A mark, or a stand-in such as #17."""
        word = range(self._size)[index]
        if isinstance(word, range):
            return [self[each] for each in word]
        return MARKS[word] if word < len(MARKS) else f"#{word}"

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and (word == MARKS[UNKNOWN] or bool(self.ids([word])[0]))


def word_table(vocabulary: Vocabulary, *, as_written: bool = False) -> Array:
    """The table of a vocabulary's words, or of their spellings in ARPA."""
    if isinstance(vocabulary, HashedVocabulary):
        return vocabulary.table
    return table_of(hashes_of(escaped(vocabulary.spans) if as_written else vocabulary.spans))


def hashes_of(words: Spans) -> Array:
    hashes = np.empty(len(words.begin), np.uint64)
    _hash_each(*words, hashes)
    return hashes


def table_of(hashes: Array) -> Array:
    """Slots of (hash, id), at most half full. <unk> is left out, since a miss gives its id."""
    table = np.zeros((1 << (2 * len(hashes)).bit_length(), 2), np.uint64)
    _fill(hashes, table)
    return frozen(table)


@inline
def murmur(text: Bytes, begin: int, end: int) -> Any:
    """Appleby's public-domain hash of text[begin:end], with seed 0. It needs no padding."""
    hashed = np.uint64(end - begin) * _MIX
    while begin + 8 <= end:
        eight = load8(text, begin) * _MIX
        hashed = (hashed ^ (eight ^ eight >> _SHIFT) * _MIX) * _MIX
        begin += 8
    tail = np.uint64(0)
    if begin + 8 <= len(text):
        tail = lowest(load8(text, begin), 8 * (end - begin))
    else:
        for at in range(end - 1, begin - 1, -1):
            tail = tail << np.uint64(8) | np.uint64(text[np.uint64(at)])
    hashed = (hashed ^ tail) * (_MIX if begin < end else np.uint64(1))
    hashed = (hashed ^ hashed >> _SHIFT) * _MIX
    return hashed ^ hashed >> _SHIFT


@inline
def _slot(table: Array, hashed: Any) -> Any:
    """The slot that holds this hash, or the free one where it belongs."""
    mask = np.uint64(len(table) - 1)
    slot = hashed & mask
    while min(table[slot, 0], table[slot, 0] ^ hashed) != 0:
        slot = slot + np.uint64(1) & mask
    return slot


@inline
def find_word(table: Array, word: Bytes) -> Any:
    """The id of one word."""
    return np.int64(table[_slot(table, murmur(word, 0, len(word))), 1])


@kernel
def find_words(table: Array, text: Bytes, begin: Integers, end: Integers, ids: Ids) -> None:
    """Fill in the id of each word text[begin[i]:end[i]]."""
    hashes = np.empty(min(len(ids), _BATCH), np.uint64)
    for first in range(0, len(ids), _BATCH):
        size = min(_BATCH, len(ids) - first)
        for i in range(size):
            hashes[i] = murmur(text, begin[first + i], end[first + i])
            prefetch(table, 2 * np.int64(hashes[i] & np.uint64(len(table) - 1)))
        for i in range(size):
            ids[first + i] = table[_slot(table, hashes[i]), 1]


@kernel
def _hash_each(text: Bytes, begin: Integers, end: Integers, hashes: Array) -> None:
    """Fill in the hash of each word text[begin[i]:end[i]]."""
    for i in range(len(hashes)):
        hashes[i] = murmur(text, begin[i], end[i])


@kernel
def _fill(hashes: Array, table: Array) -> None:
    """Enter each hash but the first under its place. A hash of 0 would look like a free slot."""
    for word in range(1, len(hashes)):
        if hashes[word]:
            slot = _slot(table, hashes[word])
            table[slot, 0], table[slot, 1] = hashes[word], word
