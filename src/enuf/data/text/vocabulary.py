"""Words and their ids: a hash table on bytes."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self, overload

import numpy as np

from enuf.base.arrays import Array, Bytes, Ids, Integers, frozen
from enuf.base.errors import DataError
from enuf.base.intrinsics import load8, prefetch
from enuf.base.kernel import inline, kernel
from enuf.data.text.spans import PADDING, Spans, copy_span

MARKS = ("<unk>", "<s>", "</s>")
UNKNOWN, BEGIN, END = range(3)
CAPITAL_UNKNOWN = "<UNK>"
MAX_WORDS = 2**31 - 1

_MIX = np.uint64(0x9E3779B97F4A7C15)
_LONG = np.uint64(1 << 63)
_BATCH = 256


class WordIds(np.ndarray[Any, Any]):
    """Ids that are known to be a vocabulary's, and so not a subword tokenizer's."""

    __array_priority__ = 1  # joined to other arrays, they stay so


class Vocabulary(Sequence[str]):
    """A list of distinct words. In a model's, the ids 0, 1 and 2 are <unk>, <s> and </s>.

    Word i is text[start[i]:start[i + 1] - 1]: a line end follows each.
    """

    unknown = MARKS[UNKNOWN]
    """How an ARPA file spells <unk>, if it lists it. Kaldi needs its symbol table's spelling."""

    def __init__(self, words: Spans | None = None, room: int = 0) -> None:
        self._text: Bytes = np.zeros(PADDING, np.uint8)
        self._start: Integers = np.zeros(1, np.int64)
        self._size = 0
        self._slots = _empty_slots(max(room, 0 if words is None else len(words.begin)))
        if words is not None:
            self.add(words)

    @classmethod
    def of(cls, words: Iterable[str] = ()) -> Self:
        """The three marks, then these words."""
        return cls(Spans.of(map(str.encode, (*MARKS, *words))))

    @property
    def spans(self) -> Spans:
        start = self._start[: self._size + 1]
        return Spans(frozen(self._text[: start[-1] + PADDING]), start[:-1], start[1:] - 1)

    @property
    def arrays(self) -> tuple[Array, Bytes, Integers]:
        """What `look_up` needs, for kernels that call it."""
        return self._slots, self._text, self._start

    def ids(self, words: Spans | Iterable[str]) -> Ids:
        """The id of each word: that of <unk> for one that is not here."""
        spans = words if isinstance(words, Spans) else Spans.of(map(str.encode, words))
        ids = np.empty(len(spans.begin), np.uint32)
        look_up(*spans, *self.arrays, self._size, 0, ids)
        return ids if spans is words else ids.view(WordIds)

    def add(self, words: Spans) -> Ids:
        """The id of each word, giving the next ids to those that are new."""
        text, begin, end = words
        ids = np.empty(len(begin), np.uint32)
        used = int(self._start[self._size])
        self._text = _with_room(self._text, used, used + len(text) + len(begin) + PADDING)
        self._start = _with_room(self._start, self._size + 1, self._size + 1 + len(begin))
        done = 0
        while True:
            room = len(self._slots) // 2
            found, self._size = look_up(
                text, begin[done:], end[done:], *self.arrays, self._size, room, ids[done:]
            )
            done += found
            if done == len(ids):
                return ids
            if self._size >= MAX_WORDS:
                raise DataError(f"more than {MAX_WORDS:,} distinct words")
            slots = _empty_slots(2 * room)
            _move_slots(self._slots, slots)
            self._slots = slots

    def scattered(self) -> tuple[Self, Ids]:
        """The same words in hash order after the marks, and the new id of each old one.

        Ids then do not depend on the order of the text, and any set of words spreads evenly
        over them, which lets a look-up guess where a word lies.
        """
        keys, ids = self._slots[self._slots[:, 0] != 0].T
        hashes = np.empty(self._size, np.uint64)
        hashes[ids] = _scramble(_scramble(keys))  # unrelated to the order of the slots
        old_ids = np.append(np.arange(len(MARKS)), len(MARKS) + np.argsort(hashes[len(MARKS) :]))
        new_ids = np.empty(self._size, np.uint32)
        new_ids[old_ids] = np.arange(self._size)
        return self.take(old_ids), new_ids

    def take(self, ids: Integers) -> Self:
        """A vocabulary of these words, in this order."""
        taken = type(self)(self.spans.take(ids))
        taken.unknown = self.unknown
        return taken

    def __len__(self) -> int:
        return self._size

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return [self[word] for word in range(self._size)[index]]
        word = range(self._size)[index]
        return self._text[self._start[word] : self._start[word + 1] - 1].tobytes().decode()

    def __iter__(self) -> Iterator[str]:
        text, begin, end = self.spans
        pieces = map(text.tobytes().__getitem__, map(slice, begin.tolist(), end.tolist()))
        return map(bytes.decode, pieces)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self[int(self.ids([word])[0])] == word

    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int:
        if value not in self:
            raise ValueError(f"{value!r} is not in the vocabulary")
        return int(self.ids([value])[0])

    def __repr__(self) -> str:
        return f"<Vocabulary of {self._size:,} words>"


def _empty_slots(words: int) -> Array:
    """A table of (key, id) that these many words leave at most half full. Key 0 is a free slot."""
    return np.zeros((1 << (2 * max(words, 8) - 1).bit_length(), 2), np.uint64)


def _with_room(array: Array, used: int, needed: int) -> Array:
    if needed <= len(array):
        return array
    larger = np.zeros(max(needed, 2 * used), array.dtype)
    larger[:used] = array[:used]
    return larger


def _scramble(key: Any) -> Any:
    mixed = (key ^ (key >> np.uint64(32))) * _MIX
    return mixed ^ (mixed >> np.uint64(29))


_hash = inline(_scramble)


@inline
def _key(text: Bytes, begin: int, end: int) -> Any:
    """A word of up to seven bytes is its own key. A longer one has a hash, marked _LONG."""
    length = end - begin
    if length < 8:
        own_bytes = (np.uint64(1) << np.uint64(8 * length)) - np.uint64(1)
        return load8(text, begin) & own_bytes | np.uint64(length + 1) << np.uint64(56)
    key = _hash(load8(text, end - 8) + np.uint64(length))
    while begin < end - 8:
        key = _hash(key ^ load8(text, begin))
        begin += 8
    return key | _LONG


@inline
def _same(text: Bytes, begin: int, end: int, other: Bytes, at: int) -> bool:
    """Whether a word of eight bytes or more also stands at other[at:]."""
    differs = load8(text, end - 8) ^ load8(other, at + end - begin - 8)
    while begin < end - 8:
        differs |= load8(text, begin) ^ load8(other, at)
        begin += 8
        at += 8
    return bool(differs == 0)


@kernel
def look_up(
    text: Bytes,
    begin: Integers,
    end: Integers,
    slots: Array,
    words: Bytes,
    start: Integers,
    size: int,
    room: int,
    ids: Ids,
) -> tuple[int, int]:
    """Fill `ids`. With no room a new word is unknown; otherwise it is added, until size == room.

    Gives the number of ids filled and the new size.
    """
    mask = np.uint64(len(slots) - 1)
    keys = np.empty(min(len(ids), _BATCH), np.uint64)
    for first in range(0, len(ids), _BATCH):
        last = min(first + _BATCH, len(ids))
        for i in range(first, last):
            keys[i - first] = _key(text, begin[i], end[i])
            prefetch(slots, 2 * np.int64(_hash(keys[i - first]) & mask))
        for i in range(first, last):
            key = keys[i - first]
            slot = _hash(key) & mask
            while slots[slot, 0] != 0:
                if slots[slot, 0] == key:
                    if key < _LONG:
                        break
                    word = np.int64(slots[slot, 1])
                    as_long = start[word + 1] - 1 - start[word] == end[i] - begin[i]
                    if as_long and _same(text, begin[i], end[i], words, start[word]):
                        break
                slot = (slot + np.uint64(1)) & mask
            if room and slots[slot, 0] == 0:
                if size == room:
                    return i, size
                slots[slot, 0], slots[slot, 1] = key, size
                at = copy_span(text, begin[i], end[i], words, start[size])
                words[at] = 10
                size += 1
                start[size] = at + 1
            ids[i] = slots[slot, 1]  # a free slot holds the id of <unk>
    return len(ids), size


@kernel
def _move_slots(old: Array, new: Array) -> None:
    """Put every (key, id) of a hash table into a larger, empty one."""
    mask = np.uint64(len(new) - 1)
    for i in range(len(old)):
        if old[i, 0] != 0:
            slot = _hash(old[i, 0]) & mask
            while new[slot, 0] != 0:
                slot = (slot + np.uint64(1)) & mask
            new[slot, 0], new[slot, 1] = old[i, 0], old[i, 1]
