"""Levels from n-grams that come with their counts, in any order and with any left out."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from enuf.base.arrays import Ids, Integers, offset_type, offsets_of
from enuf.counting.counts import Level
from enuf.counting.lookup import find_entries
from enuf.counting.ngrams.count import count_ngrams
from enuf.counting.spectrum import bin_totals
from enuf.data.text.vocabulary import BEGIN, END

_SHIFT = END + 1


class Lines(NamedTuple):
    """Some n-grams and their counts."""

    ids: Ids
    """The words of each, end to end."""
    lengths: Integers
    counts: Integers


def levels_of(lines: Lines, words: int, order: int) -> list[Level]:
    """Repeated n-grams add up. A context or suffix that is not listed has a count of zero."""
    levels, firsts = _parts_of(lines, words, order), offsets_of(lines.lengths)[:-1]
    lengths, counts, entries = lines.lengths, lines.counts, np.zeros(len(firsts), np.int64)
    kind = offset_type(int(counts.sum(dtype=float)))
    for depth, level in enumerate(levels):
        found = find_entries(level, entries, lines.ids[firsts + depth], words)
        longer = lengths > depth + 1
        count = np.bincount(found[~longer], counts[~longer], level.entries).astype(kind)
        levels[depth] = replace(level, count=count)
        firsts, lengths, counts = firsts[longer], lengths[longer], counts[longer]
        entries = found[longer].astype(np.int64, copy=False)
    return levels


def completed(levels: list[Level], *, contexts: bool = True) -> list[Level]:
    """Raise each count to that of the n-grams that end with it, and of those that follow it."""
    for depth in reversed(range(len(levels) - 1)):
        count, finer = levels[depth].count, levels[depth + 1]
        assert finer.coarser is not None
        least = np.bincount(finer.coarser, finer.count, len(count))
        if contexts:
            least = np.maximum(least, bin_totals(finer.start, finer.count))
        np.maximum(count, least.astype(count.dtype), out=count)
    levels[0].count[BEGIN] = 0
    return levels


def _parts_of(lines: Lines, words: int, order: int) -> list[Level]:
    """An entry for every run of words within a line. The counts mean nothing.

    The lines are counted as sentences, in ids moved up past a </s> that then only parts them.
    """
    tokens = np.insert(lines.ids + np.uint32(_SHIFT), offsets_of(lines.lengths)[1:], END)
    levels = count_ngrams(tokens, words + _SHIFT, order)
    real, numbers = np.ones(1, bool), np.zeros(1, np.uint32)
    for depth, level in enumerate(levels):
        start, coarser_numbers = level.start[np.append(real, True)], numbers
        real = level.value >= _SHIFT
        numbers = offsets_of(real).astype(np.uint32)
        coarser = None if level.coarser is None else coarser_numbers[level.coarser[real]]
        value = level.value[real] - np.uint32(_SHIFT)
        levels[depth] = Level(numbers[start], value, value[:0], coarser)
    return levels
