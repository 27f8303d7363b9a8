"""N-grams whose histories are the classes or stems of the words before."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from enuf.base.arrays import MISSING, Ids
from enuf.base.errors import DataError
from enuf.base.files import PathName, display_name
from enuf.counting.counts import Counts, Located
from enuf.counting.lookup import find_entries
from enuf.counting.ngrams.count import NgramInstances, possible_values
from enuf.counting.ngrams.from_counts import Lines, completed, levels_of
from enuf.data.text.corpus import Corpus
from enuf.data.text.vocabulary import BEGIN
from enuf.data.text.word_lists import read_classes

Classes = PathName | Mapping[str, str]
"""Each word's class or stem, or a file with a word and its class on each line."""


@dataclass(frozen=True, kw_only=True)
class ClassInstances(NgramInstances):
    """Classes have ids after the words', so a context is an entry whose count is zero."""

    classes: Ids
    """The id that stands for each word in a history. <s> stands for itself."""

    def count(self) -> Counts:
        tokens = self.corpus.tokens
        rows = windows(tokens, self.classes, self.order)[tokens != BEGIN]
        within = np.ones(rows.shape, bool)
        within[:, -2::-1] = np.logical_and.accumulate(rows[:, :0:-1] != BEGIN, axis=1)
        lines = Lines(rows[within], within.sum(axis=1), np.ones(len(rows), np.uint32))
        levels = levels_of(lines, int(self.classes.max()) + 1, self.order)
        values = possible_values(len(self.classes), self.vocab_size)
        return Counts(completed(levels, contexts=False), values)

    def locate(self, counts: Counts) -> Located:
        tokens, ids = self.corpus.tokens, counts.levels[0].entries
        instance, history = tokens != BEGIN, self.classes[tokens]
        located = Located([np.zeros(instance.sum(), np.int64)], [tokens[instance].astype(np.int64)])
        context = history.astype(np.int64)
        for level in counts.levels[1:]:
            bins = np.where(instance, np.roll(context, 1), MISSING)
            located.bins.append(bins[instance])
            located.entries.append(find_entries(level, bins, tokens, ids)[instance])
            context = find_entries(level, bins, history, ids).astype(np.int64)
        return located


def windows(tokens: Ids, classes: Ids, order: int) -> Ids:
    """A row for each token: the classes of the tokens before it, then the token itself."""
    history = np.append(np.full(order, BEGIN, np.uint32), classes[tokens])
    rows = sliding_window_view(history, order)[1:].copy()
    rows[:, -1] = tokens
    return rows


def class_ids(classes: Classes, corpus: Corpus, encoding: str = "utf-8") -> Ids:
    """The id of each word's class. A word that is not listed has a class of its own name."""
    given = classes if isinstance(classes, Mapping) else read_classes(classes, encoding)
    fold = str.lower if corpus.tokenizer.lower else str
    # Where case is folded, a word that is listed in lower case decides for its other forms.
    named = {fold(word): str(name) for word, name in given.items()}
    named |= {word: str(name) for word, name in given.items()}
    words = list(corpus.vocabulary)
    if named.keys().isdisjoint(words):
        where = "classes" if isinstance(classes, Mapping) else display_name(classes)
        raise DataError(f"{where}: none of its words is in the text; the word comes first")
    numbers: dict[str, int] = {}
    ids = [numbers.setdefault(named.get(word, word), len(words) + len(numbers)) for word in words]
    ids[BEGIN] = BEGIN
    return np.array(ids, np.uint32)
