"""KenLM's six kinds of binary file, mapped and not copied.

A file stores no offsets and no checksums. Its sections are measured from the header's counts, and
must fit its length. Its words are checked against their hashes.
"""

import struct
from typing import Any

import numpy as np

from enuf.base.arrays import Array, Bytes, Ids, Integers, frozen
from enuf.base.container import checking, map_file, require
from enuf.base.errors import DataError
from enuf.base.files import PathName
from enuf.base.intrinsics import LANES
from enuf.counting.ngrams.count import MAX_ORDER
from enuf.data.text.spans import Spans
from enuf.data.text.vocabulary import MARKS, MAX_WORDS, Vocabulary
from enuf.models.formats.arpa_words import unescaped
from enuf.models.stores import probing, reversed_trie
from enuf.models.stores.packed_trie import with_unigrams
from enuf.models.stores.probing import Probing
from enuf.models.stores.reversed_trie import HINT_SHIFT, ReversedTrie
from enuf.models.stores.store import PackedStore
from enuf.models.stores.word_hashes import HashedVocabulary, hashes_of

_NAME = b"mmap lm http://kheafield.com/code "
_SAMPLES = 0, 1, -0.5, 1, 2**32 - 1, 0, 1  # which show the sizes and byte order of numbers
_START = struct.pack("<56s3f3IQ", _NAME + b"format version 5\n", *_SAMPLES)
_SETTINGS = struct.Struct("<B3xfIB3xI")
_PROBING, _REST, _TRIE, _QUANTISED, _COMPRESSED, _BOTH = range(6)
_WORD_SLOT = np.dtype([("hash", "<u8"), ("id", "<u4")])
_MOST_CODE_BITS = 25


def read_kenlm(path: PathName) -> tuple[PackedStore, Vocabulary]:
    file = _Sections(map_file(path))
    with checking(path):
        require(not file.data[:88].tobytes().startswith(_NAME + b"incomplete"), "its build failed")
        if file.take(len(_START)).data != _START:
            raise DataError(f"{path}: not version 5 of KenLM's 64-bit, little-endian format")
        order, multiplier, kind, listed, version = _SETTINGS.unpack(file.take(_SETTINGS.size).data)
        known = kind <= _BOTH and version == (kind >= _TRIE) and listed <= 1
        require(known and 2 <= order <= MAX_ORDER, "its header makes no sense")
        counts = file.take(8 * order + 4)[:-4].view("<u8").tolist()
        require(max(counts) < 8 * len(file.data), "it is cut short")
        require(0 < counts[0] < MAX_WORDS, "its header makes no sense")
        store: PackedStore
        if kind < _TRIE:
            hashes, levels = _hash_tables(file, counts, multiplier, 4 * (kind == _REST))
            ids = _file_ids(hashes)
            store = Probing(file.data, frozen(levels), ids)
        else:
            hashes = _sorted_hashes(file, counts[0])
            levels, steps, hints = _records(file, counts, kind)
            ids = _file_ids(hashes)
            store = with_unigrams(ReversedTrie(file.data, frozen(levels), ids, steps, hints), ids)
        if listed:
            return store, _listed_words(file.data[file.at :], hashes, ids)
        return store, HashedVocabulary(np.append(_mark_hashes(), hashes[ids[3:]]), str(path))


class _Sections:
    def __init__(self, data: Bytes) -> None:
        self.data, self.at = data, 0

    def skip(self, size: int) -> int:
        """Pass over a section, and give its first byte."""
        require(self.at + size <= len(self.data), "it is cut short")
        self.at += size
        return self.at - size

    def take(self, size: int) -> Bytes:
        return self.data[self.skip(size) : self.at]


def _hash_tables(
    file: _Sections, counts: list[int], multiplier: float, spare: int
) -> tuple[Array, Array]:
    """The words' hashes by id, and the levels. Lower orders may have `spare` bytes a slot."""
    require(1 <= multiplier < 1e9, "its header makes no sense")
    slots = [max(count + 1, int(np.float32(multiplier) * np.float32(count))) for count in counts]
    version, words = file.take(8).view("<u4").tolist()
    table = file.take(_WORD_SLOT.itemsize * slots[0]).view(_WORD_SLOT)
    table = table[table["hash"] != 0]
    fits = version == 0 and len(table) + 1 == words <= counts[0] + 1
    require(fits and np.array_equal(np.sort(table["id"]), np.arange(1, words)), "bad word ids")
    hashes = np.zeros(words, np.uint64)
    hashes[table["id"]] = table["hash"]
    levels = np.zeros(len(counts) + 1, probing.LEVEL)
    levels[1] = words, file.skip((counts[0] + 1) * (8 + spare)), words, 8 + spare
    for n in range(2, len(levels)):
        size = 12 if n == len(counts) else 16 + spare
        levels[n] = counts[n - 1], file.skip(slots[n - 1] * size), slots[n - 1], size
    return hashes, levels


def _sorted_hashes(file: _Sections, words: int) -> Array:
    hashes: Array = file.take(8 + 8 * words).view("<u8")[:-1].copy()
    require(hashes[0] == words - 1, "bad word ids")
    hashes[0] = 0
    require(np.all(hashes[:-1] < hashes[1:]), "its words are out of order")
    return hashes


def _records(file: _Sections, counts: list[int], kind: int) -> tuple[Array, Ids, Ids]:
    """A ReversedTrie's levels, steps and hints."""
    order = len(counts)
    levels: Any = np.zeros(order + 1, reversed_trie.LEVEL).view(np.recarray)
    levels.entries[1:], levels.children[1:-1] = counts, counts[1:]
    levels.word_bits[2:], levels.log10_bits, levels.backoff_bits[:-1] = (
        counts[0].bit_length(),
        31,
        32,
    )
    levels.log10_at, levels.backoff_at = levels.word_bits, levels.word_bits + 31
    if kind in (_QUANTISED, _BOTH):
        _read_quantiser(file, levels[2:])
    levels.pointer_at = levels.word_bits + levels.log10_bits + levels.backoff_bits
    unigrams, at = levels[1], file.at
    unigrams.at, unigrams.record_bits = 8 * at, 128
    unigrams.backoff_at, unigrams.pointer_at, unigrams.pointer_bits = 32, 64, 57
    file.skip(16 * (counts[0] + 2))
    steps, hints = [np.zeros(1, np.int64)], [np.zeros(1, np.int64)]
    for level in levels[2:]:
        entries, children = int(level.entries), int(level.children)
        level.pointer_bits = children.bit_length()
        if kind in (_COMPRESSED, _BOTH) and level.backoff_bits:
            level.pointer_bits, own = _read_steps(file, entries, children)
            level.steps, level.hints = sum(map(len, steps)), sum(map(len, hints))
            hinted = np.arange(0, entries + 1, 1 << HINT_SHIFT)
            hints.append(level.steps + own.searchsorted(hinted, "right"))
            steps += [own.clip(0, 2**32 - 1), np.full(LANES, 2**32 - 1)]
        level.record_bits = level.pointer_at + level.pointer_bits
        level.at = 8 * file.skip(((entries + 1) * int(level.record_bits) + 7) // 8 + 8)
    joined = (frozen(np.concatenate(each).astype(np.uint32)) for each in (steps, hints))
    return levels.view(reversed_trie.LEVEL, np.ndarray), next(joined), next(joined)


def _read_quantiser(file: _Sections, levels: Any) -> None:
    """Note the tables of the orders from 2 up. A record's back-off code comes first."""
    version, log10_bits, backoff_bits = file.take(8)[:3].tolist()
    require(version == 2 and max(log10_bits, backoff_bits) <= _MOST_CODE_BITS, "bad quantiser")
    require(min(log10_bits, backoff_bits), "bad quantiser")
    levels.log10_bits, levels.backoff_bits[:-1] = log10_bits, backoff_bits
    levels.backoff_at, levels.log10_at = levels.word_bits, levels.word_bits + levels.backoff_bits
    for level in levels:
        level.log10_table = file.skip(4 << log10_bits)
        level.backoff_table = file.skip(4 << backoff_bits if level.backoff_bits else 0)


def _read_steps(file: _Sections, entries: int, children: int) -> tuple[int, Integers]:
    """How many bits a record keeps of its pointer, and the records at which the others rise."""
    begin, whole = file.at, children.bit_length()
    version, limit = file.take(2).tolist()
    cuts = range(min(whole, limit) + 1)
    kept = whole - min(cuts, key=lambda cut: 64 * (children >> whole - cut) - cut * (entries + 1))
    size, first = 8 * ((children >> kept) + 1), begin + -begin % 8 + 8
    file.skip(size + 13)
    steps = file.data[first : first + size].view("<i8")
    require(version == 0 and steps[0] == 0 and np.all(steps[:-1] <= steps[1:]), "contexts overlap")
    return kept, steps


def _mark_hashes() -> Array:
    return hashes_of(Spans.of(map(str.encode, MARKS)))


def _file_ids(hashes: Array) -> Ids:
    """The file's id for each of ours: the marks, then the words by hash, which spreads them."""
    by_hash = np.argsort(hashes)
    require(np.diff(hashes[by_hash]).all(), "a word is listed twice")
    marks = [0, *(int(np.argmax(hashes == mark)) for mark in _mark_hashes()[1:])]
    return frozen(np.append(marks, by_hash[~np.isin(by_hash, marks)]).astype(np.uint32))


def _listed_words(listing: Bytes, hashes: Array, ids: Ids) -> Vocabulary:
    words = Spans.ended_by(b"\0", listing.tobytes())
    require(len(words.end) >= len(hashes), "it is cut short")
    require(words.end[len(hashes) - 1] == len(listing) - 1, "it has bytes past its end")
    require(np.array_equal(hashes_of(words)[1:], hashes[1:]), "a word does not match its hash")
    vocabulary = Vocabulary.of()
    vocabulary.add(unescaped(words.take(ids[len(MARKS) :])))
    require(len(vocabulary) == len(ids), "a word is listed twice")
    return vocabulary
