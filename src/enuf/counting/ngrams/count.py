"""Text to Counts: one stable counting sort for each order.

The corpus positions are kept sorted by the n-gram that starts at each, and labelled with that
n-gram's entry. Sorting them stably by the word before gives the next order, where a position's
old label is its link one level coarser. The new order only refines the old one, so the old label
of its new place is its bin.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from enuf.base.arrays import MISSING, Ids, Integers, offsets_of, release_freed_memory
from enuf.base.errors import DataError, UsageError, check_whole
from enuf.base.indexing import close_gaps, taken
from enuf.base.intrinsics import AHEAD, prefetch
from enuf.base.kernel import kernel
from enuf.base.work import parallel_map, ranges, report, thread_count
from enuf.counting.counts import Counts, Level, Located
from enuf.counting.lookup import find_entries
from enuf.data.text.corpus import Corpus
from enuf.data.text.vocabulary import BEGIN, END

MAX_ORDER = 64
MAX_TOKENS = 2**32 - 2
_NONE = 2**32 - 1  # the label of an n-gram that would run past the end of its sentence
_LONGEST_PIECE = 1 << 23


@dataclass(frozen=True)
class NgramInstances:
    """Text as instances: each word and each </s> is a value, and the words before are its bins."""

    corpus: Corpus
    order: int
    vocab_size: int | None = None

    def __post_init__(self) -> None:
        check_whole("order", self.order, 1, MAX_ORDER)

    @property
    def sizes(self) -> Integers:
        documents = self.corpus.documents
        return np.diff(documents - np.searchsorted(self.corpus.sentence_starts, documents))

    def take(self, documents: Integers) -> Self:
        return replace(self, corpus=self.corpus.take(documents))

    def cut(self, most: int) -> Self:
        return replace(self, corpus=self.corpus.cut(most))

    def count(self) -> Counts:
        words = len(self.corpus.vocabulary)
        levels = count_ngrams(self.corpus.tokens, words, self.order)
        return Counts(levels, possible_values(words, self.vocab_size))

    def locate(self, counts: Counts) -> Located:
        return locate_ngrams(counts, self.corpus.tokens)


def possible_values(words: int, vocab_size: int | None) -> int:
    """Every word but <s> can be a value. `vocab_size` raises their number."""
    return max(words - 1, vocab_size or 0)


def count_ngrams(tokens: Ids, words: int, order: int) -> list[Level]:
    """The levels of orders 1 to `order`, from whole sentences whose ids are below `words`."""
    if len(tokens) > MAX_TOKENS:
        raise DataError(f"more than {MAX_TOKENS:,} tokens cannot be counted in one piece")
    if order > MAX_ORDER:
        raise UsageError(f"order must be at most {MAX_ORDER}")
    places = np.arange(len(tokens), dtype=np.uint32)
    places, labels, seen = _sort_by_word_before(tokens, words, places, None, keep_places=order > 1)
    seen[BEGIN] = 0
    levels = [Level(np.array([0, words], np.uint32), np.arange(words, dtype=np.uint32), seen)]
    for n in range(2, order + 1):
        report("counting", (n - 1) / order)
        places, suffixes, _ = _sort_by_word_before(tokens, words, places, labels, n < order)
        release_freed_memory(len(tokens))
        start, count, coarser = _runs(labels, suffixes, levels[-1].entries)
        labels = suffixes if n < order else suffixes[:0].copy()
        del suffixes
        levels.append(Level(start, taken(levels[-1].value, coarser), count, coarser))
    return levels


def locate_ngrams(counts: Counts, tokens: Ids) -> Located:
    """The bin and entry at each depth of every token but <s>."""
    instance = tokens != BEGIN
    entry: Integers = tokens.astype(np.int64)
    bins: list[Integers] = [np.zeros(np.count_nonzero(instance), np.int64)]
    entries = [entry[instance]]
    for level in counts.levels[1:]:
        context = np.where(instance, np.roll(entry, 1), MISSING)
        entry = find_entries(level, context, tokens, counts.levels[0].entries)
        bins.append(context[instance])
        entries.append(entry[instance])
    return Located(bins, entries)


def _sort_by_word_before(
    tokens: Ids, words: int, places: Ids, labels: Ids | None, keep_places: bool
) -> tuple[Ids, Ids, Ids]:
    """Step each place back by one, and sort stably by the word there.

    Gives the new places, their old labels (with none, their words) and the words' counts.
    """
    # Each piece needs a cursor for every word. Pieces stay short enough for Ctrl-C to get through.
    wanted = max(thread_count(), len(places) // _LONGEST_PIECE)
    pieces = ranges(len(places), max(1, min(wanted, len(places) // (4 * words + 65536))))
    word = np.empty(len(places), np.uint32)
    cursors = np.zeros((len(pieces), words), np.uint32)
    tasks = [(slice(*piece), cursor) for piece, cursor in zip(pieces, cursors, strict=True)]
    list(parallel_map(lambda t: _words_before(tokens, places[t[0]], word[t[0]], t[1]), tasks))
    seen = cursors.sum(axis=0, dtype=np.uint32)
    cursors[:] = np.cumsum(cursors, axis=0) - cursors + offsets_of(seen)[:-1].astype(np.uint32)
    old_labels, boundary = (word, _NONE) if labels is None else (labels, END)
    new_places = np.empty(len(places) * keep_places, np.uint32)
    new_labels = np.empty(len(places), np.uint32)

    def deal(task: tuple[slice, Ids]) -> None:
        piece, cursor = task
        _deal(
            word[piece], places[piece], old_labels[piece], boundary, cursor, new_places, new_labels
        )

    list(parallel_map(deal, tasks))
    return new_places, new_labels, seen


def _runs(contexts: Ids, labels: Ids, bins: int) -> tuple[Ids, Ids, Ids]:
    """Make each run of one (context, suffix) an entry, and relabel its places with that entry."""
    edges = [_next_context(contexts, first) for first, _ in ranges(len(labels))]
    pieces = [slice(*edge) for edge in zip(edges, [*edges[1:], len(labels)], strict=True)]
    firsts = offsets_of(
        np.array(list(parallel_map(lambda p: _count_runs(contexts[p], labels[p]), pieces)))
    )
    start = np.zeros(bins + 1, np.uint32)
    count, coarser = np.empty(firsts[-1], np.uint32), np.empty(firsts[-1], np.uint32)

    def fill(task: tuple[slice, int]) -> None:
        piece, first = task
        _fill_runs(contexts[piece], labels[piece], first, start, count, coarser)

    list(parallel_map(fill, list(zip(pieces, firsts[:-1].tolist(), strict=True))))
    close_gaps(start)
    return start, count, coarser


@kernel
def _words_before(tokens: Ids, places: Ids, word: Ids, seen: Ids) -> None:
    """The word before each place, counted. Before the first place comes the last: a </s>."""
    for i in range(len(places)):
        prefetch(tokens, places[min(i + AHEAD, len(places) - 1)] - 1)
        word[i] = tokens[places[i] - 1]
    for i in range(len(places)):
        seen[word[i]] += 1


@kernel
def _deal(
    word: Ids,
    places: Ids,
    labels: Ids,
    boundary: int,
    cursor: Ids,
    new_places: Ids,
    new_labels: Ids,
) -> None:
    """Move each place, less one, and its label to its word's cursor. `boundary` ends an n-gram."""
    for i in range(len(word)):
        soon = cursor[word[min(i + AHEAD, len(word) - 1)]]
        prefetch(new_labels, soon + 4)
        to = cursor[word[i]]
        cursor[word[i]] = to + 1
        new_labels[to] = _NONE if word[i] == boundary else labels[i]
        if len(new_places):
            prefetch(new_places, soon + 4)
            new_places[to] = places[i] - 1 if places[i] else len(new_places) - 1


@kernel
def _next_context(contexts: Ids, at: int) -> int:
    """The first place from `at` on where a new context begins."""
    while 0 < at < len(contexts) and contexts[at] == contexts[at - 1]:
        at += 1
    return at


@kernel
def _count_runs(contexts: Ids, suffixes: Ids) -> int:
    """How many distinct (context, suffix) pairs there are. Equal pairs are adjacent."""
    runs = 0
    context = suffix = _NONE
    for i in range(len(suffixes)):
        runs += (suffixes[i] != _NONE) & ((contexts[i] != context) | (suffixes[i] != suffix))
        context, suffix = contexts[i], suffixes[i]
    return runs


@kernel
def _fill_runs(
    contexts: Ids, labels: Ids, first: int, start: Ids, count: Ids, coarser: Ids
) -> None:
    """Each place rewrites its run's entry and its bin's end, so that no branch finds the runs."""
    entry, length = first - 1, 0
    context = suffix = _NONE
    for i in range(len(labels)):
        if labels[i] != _NONE:
            new = (contexts[i] != context) | (labels[i] != suffix)
            context, suffix = contexts[i], labels[i]
            entry += new
            length = length * (1 - new) + 1
            count[np.uint64(entry)], coarser[np.uint64(entry)] = length, suffix
            start[np.uint64(context + 1)] = entry + 1
            labels[i] = entry
