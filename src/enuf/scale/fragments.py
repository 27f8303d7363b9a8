"""Counting a stretch of text that may begin or end inside a sentence."""

import numpy as np

from enuf.base.arrays import MISSING, Array, Ids, offsets_of
from enuf.counting.counts import Counts, Level
from enuf.counting.ngrams.count import count_ngrams, locate_ngrams
from enuf.data.text.vocabulary import END

_END = np.array([END], np.uint32)


def count_fragment(tokens: Ids, history: int, words: int, order: int) -> list[Level]:
    """The n-grams that end after the first `history` tokens. Others stay as contexts, unseen."""
    unfinished = len(tokens) > 0 and tokens[-1] != END
    if unfinished:
        tokens = np.append(tokens, _END)
    levels = count_ngrams(tokens, words, order)
    if history:
        _uncount(levels, tokens[:history], slice(1, None))
    if unfinished:
        _uncount(levels, tokens[-order:], slice(-1, None))
        return _without_unseen_ends(levels)
    return levels


def _uncount(levels: list[Level], tokens: Ids, instances: slice) -> None:
    located = locate_ngrams(Counts(levels, 0), np.append(_END, tokens))  # nothing follows a </s>
    for level, entries in zip(levels, located.entries, strict=True):
        np.subtract.at(level.count, entries[instances][entries[instances] != MISSING], 1)


def _without_unseen_ends(levels: list[Level]) -> list[Level]:
    """Drop the n-grams that only the added </s> made. No other has one as context or suffix."""
    real = np.ones(levels[0].entries, bool)
    for depth, level in enumerate(levels[1:], 1):
        start, coarser = level.start[np.append(real, True)], _numbers(real)[level.coarser]
        real = (level.count > 0) | (level.value != END)
        start = _numbers(real)[start]
        levels[depth] = Level(start, level.value[real], level.count[real], coarser[real])
    return levels


def _numbers(real: Array) -> Ids:
    return offsets_of(real).astype(np.uint32)
