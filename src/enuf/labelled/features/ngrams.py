"""Texts to hashed counts of their word and character n-grams, in any script."""

from typing import Any, NamedTuple

import numpy as np

from enuf.base.arrays import Array, Floats, Integers, offsets_of
from enuf.base.hashing import mix
from enuf.base.kernel import inline, kernel
from enuf.base.work import parallel_map
from enuf.data.tables.arrow import Texts
from enuf.data.tables.words import Words, hash_span, in_pieces

BUCKETS = 1 << 22
"""Word n-grams hash into the lower half, and character n-grams into the upper."""

_LONGEST_GRAM = 5  # characters, of which a word's edges are one each
_LONGEST_WORD = 40  # bytes. The rest of a longer word gives no character n-grams.
_EDGE = 32


class Counted(NamedTuple):
    """Text i has the buckets in bucket[start[i]:start[i + 1]], each so many `times`."""

    start: Integers
    bucket: Integers
    times: Floats


def count_ngrams(texts: Texts, characters: bool) -> Counted:
    """Words, pairs of words and how the text opens; with `characters`, each word's n-grams too."""

    def count(piece: Texts) -> tuple[Integers, Integers, Floats]:
        words = Words.of(piece)
        most = 3 * len(words.begin) + len(piece)
        most += _LONGEST_GRAM * (len(words.text) + 2 * len(words.begin)) if characters else 0
        bucket, times = np.empty(most, np.int32), np.empty(most, np.float32)
        sizes = np.empty(len(piece), np.int64)
        used = _count(words, characters, sizes, bucket, times)
        return sizes, bucket[:used].copy(), times[:used].copy()

    pieces = list(parallel_map(count, in_pieces(texts)))
    sizes, bucket, times = map(np.concatenate, zip(*pieces, strict=True))
    return Counted(offsets_of(sizes), bucket, times)


@kernel
def _count(words: Words, characters: bool, sizes: Integers, bucket: Integers, count: Floats) -> int:
    """Append each text's distinct buckets and their counts, and set `sizes`. Gives their number."""
    longest = np.max(words.first[1:] - words.first[:-1]) + 1
    grams = np.empty(longest * (3 + _LONGEST_GRAM * (_LONGEST_WORD + 2) * characters), np.int32)
    points = np.empty(_LONGEST_WORD + 2, np.int64)
    place = np.zeros(min(4 * len(grams), 2 * BUCKETS), np.int32)
    used = 0
    for row in range(len(sizes)):
        found = 0
        previous = opening = np.uint64(0)
        for word in range(words.first[row], words.first[row + 1]):
            own = hash_span(words.text, words.begin[word], words.end[word])
            grams[found], grams[found + 1] = _lower_half(own), _lower_half(mix(previous, own))
            found += 2
            previous = own
            opening = mix(opening + np.uint64(1), own)
            if 0 < word - words.first[row] < 3:
                grams[found] = _lower_half(opening)
                found += 1
            if characters:
                found = _add_characters(words, word, points, grams, found)
        sizes[row] = _tally(grams[:found], place, bucket[used:], count[used:])
        used += sizes[row]
    return used


@inline
def _lower_half(hashed: Any) -> int:
    """A bucket below BUCKETS / 2."""
    return np.int64(hashed & np.uint64(BUCKETS // 2 - 1))  # type: ignore[return-value]


@inline
def _add_characters(words: Words, word: int, points: Integers, grams: Array, found: int) -> int:
    """Append the buckets of a word's character n-grams to grams[:found], and give the new end."""
    length = 0
    points[0] = _EDGE
    for at in range(words.begin[word], min(words.end[word], words.begin[word] + _LONGEST_WORD)):
        if words.text[at] & 0xC0 != 0x80:  # in UTF-8, this byte opens a character
            length += 1
            points[length] = 0
        points[length] = points[length] << 8 | words.text[at]
    points[length + 1] = _EDGE
    for first in range(length + 1):
        gram = mix(0, points[first])
        for last in range(first + 1, min(first + _LONGEST_GRAM, length + 2)):
            gram = mix(gram, points[last])
            if length > 1 or last - first == 2:  # a lone character has only itself to give
                grams[found] = BUCKETS // 2 + _lower_half(gram)
                found += 1
    return found


@inline
def _tally(grams: Array, place: Array, bucket: Integers, count: Floats) -> int:
    """List the distinct grams and their counts, and give their number. `place` is a hash table."""
    slots, distinct = min(3 * len(grams) + 1, len(place)), 0
    for slot in range(slots):
        place[slot] = -1
    for gram in grams:
        slot = (int(gram) % (BUCKETS // 2)) * slots // (BUCKETS // 2)
        while place[slot] >= 0 and bucket[place[slot]] != gram:
            slot = slot + 1 if slot + 1 < slots else 0
        if place[slot] < 0:
            place[slot], bucket[distinct], count[distinct] = distinct, gram, 0
            distinct += 1
        count[place[slot]] += 1
    return distinct
