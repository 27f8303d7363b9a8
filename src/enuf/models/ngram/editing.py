"""What speech recipes do to a finished model: fewer words, a lower order, another unknown word."""

from dataclasses import replace

import numpy as np

from enuf.base.arrays import Integers
from enuf.base.errors import DataError, UsageError, check_whole
from enuf.data.text.characters import WHITE_SPACE
from enuf.data.text.vocabulary import BEGIN, END, MARKS, UNKNOWN, Vocabulary
from enuf.models.formats.arpa_reader import MISSING_UNKNOWN
from enuf.models.ngram.model import Model
from enuf.models.trie.links import normalised, probabilities
from enuf.models.trie.restrict import restricted

NO_UNKNOWN = "none"


def with_order(model: Model, order: int) -> Model:
    """Without the longer n-grams."""
    check_whole("order", order, 1, model.order)
    return replace(
        model, trie=restricted(model.trie, np.arange(model.trie.words), order), file=None
    )


def with_words(model: Model, listed: Vocabulary, name: str) -> Model:
    """Only the n-grams of the listed words. Text in those words scores as it did."""
    ids = model.vocabulary.ids(listed.spans)
    ids[: len(MARKS)] = range(len(MARKS))
    kept = np.append(UNKNOWN, np.flatnonzero(ids != UNKNOWN))
    if len(kept) == len(MARKS):
        raise DataError(f"{name}: none of its words is in the model")
    vocabulary = listed.take(kept)
    if listed.unknown == MARKS[UNKNOWN] or not model.vocabulary.unknown:
        vocabulary.unknown = model.vocabulary.unknown
    trie = restricted(model.trie, ids[kept], model.order)
    return replace(model, trie=trie, vocabulary=vocabulary, file=None)


def check_unknown(word: str | None) -> None:
    is_word = isinstance(word, str) and word and set(word).isdisjoint(WHITE_SPACE)
    if word is not None and (not is_word or word in (MARKS[BEGIN], MARKS[END])):
        raise UsageError(f"unk must be one word, such as [unk], or {NO_UNKNOWN}; not {word!r}")


def with_unknown(model: Model, word: str) -> Model:
    """With this spelling of the unknown word, or with no unknown word.

    Where the model has it as a word, the two become one, with the n-grams of the likelier.
    """
    words: Integers = np.arange(model.trie.words)
    trie, unigrams = model.trie, probabilities(model.trie.log10[words])
    same = UNKNOWN if word == NO_UNKNOWN else int(model.vocabulary.ids([word])[0])
    if same != UNKNOWN:
        words = np.delete(words, same)
    vocabulary = model.vocabulary.take(words)
    vocabulary.unknown = "" if word == NO_UNKNOWN else word
    if word == NO_UNKNOWN:
        trie, lost = restricted(trie, words, model.order, alone=UNKNOWN), unigrams[UNKNOWN]
        log10 = trie.log10.copy()
        log10[: trie.words] -= np.log10(unigrams[1:].sum() or 1)
        log10[UNKNOWN] = MISSING_UNKNOWN
    elif same != UNKNOWN:
        pair = unigrams[[UNKNOWN, same]]
        words[UNKNOWN] = (UNKNOWN, same)[pair.argmax()]
        trie, lost = restricted(trie, words, model.order), pair.min()
        log10 = trie.log10.copy()
        log10[UNKNOWN] += np.log10(1 + lost / (pair.max() or 1))
    else:
        return replace(model, vocabulary=vocabulary, file=None)
    trie = replace(trie, log10=log10)
    if lost > 10 ** (MISSING_UNKNOWN + 1):
        trie = normalised(trie)
    return replace(model, trie=trie, vocabulary=vocabulary, file=None)
