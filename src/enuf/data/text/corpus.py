"""A whole text in memory as word ids, and the choice of its vocabulary."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from enuf.base.arrays import Ids, Integers, offsets_of
from enuf.base.errors import DataError, check_whole
from enuf.base.kernel import kernel
from enuf.base.work import parallel_map
from enuf.data.inputs import Input, Reading, describe
from enuf.data.text.sentences import Sentences, read_sentences
from enuf.data.text.tokenizer import Tokenizer
from enuf.data.text.vocabulary import BEGIN, END, MARKS, Vocabulary


@dataclass(frozen=True)
class Corpus:
    tokens: Ids
    """<s>, the words and </s> of each sentence, end to end."""
    documents: Integers
    """Document d is tokens[documents[d]:documents[d + 1]]: whole sentences, at least one."""
    vocabulary: Vocabulary
    tokenizer: Tokenizer
    notices: tuple[str, ...] = ()

    @property
    def sentence_starts(self) -> Integers:
        return np.flatnonzero(self.tokens == BEGIN)

    def take(self, documents: Integers) -> Self:
        """These documents, in this order, with the same vocabulary."""
        begin, end = self.documents[:-1][documents], self.documents[1:][documents]
        offsets = offsets_of(end - begin)
        tokens = np.empty(offsets[-1], np.uint32)
        _gather(self.tokens, begin, offsets, tokens)
        return replace(self, tokens=tokens, documents=offsets)

    def cut(self, most: int) -> Self:
        """The same text with long documents cut into even blocks of about `most` tokens.

        Cuts fall between sentences. A sentence longer than two blocks is itself cut, and its
        pieces get marks.
        """
        sentences = np.append(self.sentence_starts, len(self.tokens))
        long_ones = np.flatnonzero(np.diff(sentences) > 2 * max(most, 3))
        inner = even_cuts(sentences[long_ones] + 1, sentences[long_ones + 1] - 1, most)
        tokens, documents = self.tokens, self.documents
        if len(inner):
            tokens = np.insert(tokens, np.repeat(inner, 2), np.tile([END, BEGIN], len(inner)))
            documents = documents + 2 * np.searchsorted(inner, documents)
            sentences = np.append(np.flatnonzero(tokens == BEGIN), len(tokens))
        wanted = even_cuts(documents[:-1], documents[1:], most)
        cuts = sentences[np.searchsorted(sentences, wanted)]
        return replace(self, tokens=tokens, documents=np.union1d(documents, cuts))

    def without_rare_words(self, min_count: int = 1, max_vocab: int | None = None) -> Self:
        """Words seen under `min_count` times, or past the `max_vocab` commonest, become <unk>."""
        check_whole("min_count", min_count, 1)
        if max_vocab is not None:
            check_whole("max_vocab", max_vocab, 1)
        if min_count == 1 and max_vocab is None:
            return self
        seen = np.bincount(self.tokens, minlength=len(self.vocabulary))
        vocabulary = common_words(self.vocabulary, seen, min_count, max_vocab)
        tokens = vocabulary.ids(self.vocabulary.spans)[self.tokens]
        return replace(self, tokens=tokens, vocabulary=vocabulary)


def common_words(
    vocabulary: Vocabulary, seen: Integers, min_count: int, max_vocab: int | None
) -> Vocabulary:
    """The marks, and the `max_vocab` commonest words that were seen `min_count` times or more."""
    seen = seen[len(MARKS) :]
    commonest = np.argsort(-seen, kind="stable")[:max_vocab]
    kept = np.sort(commonest[seen[commonest] >= min_count]) + len(MARKS)
    return vocabulary.take(np.append(np.arange(len(MARKS)), kept))


def read_corpus(
    inputs: Sequence[Input],
    reading: Reading,
    vocabulary: Vocabulary | None = None,
    *,
    training: bool = False,
) -> Corpus:
    """Read the inputs. With a vocabulary, its ids are kept and other words become <unk>.

    Text for `training` must have some word of it.
    """
    notices: list[str] = []
    words = reading.tokenizer.vocabulary() if vocabulary is None else vocabulary
    batches = read_sentences(inputs, reading, words, notices, grow=vocabulary is None)
    if training and vocabulary is not None:
        batches = with_known_words(batches, inputs)
    corpus = join_sentences(batches, words, reading.tokenizer, scatter=vocabulary is None)
    if not len(corpus.tokens):
        raise DataError(f"{describe(inputs)}: no data: there is no text to read")
    return replace(corpus, notices=tuple(notices))


def join_sentences(
    batches: Iterable[Sentences], vocabulary: Vocabulary, tokenizer: Tokenizer, *, scatter: bool
) -> Corpus:
    """One corpus from a stream. `scatter` renumbers the words as a model needs them."""
    pieces, starts, size, last = [], [], 0, -1
    for batch in batches:
        starts.append(size + batch.starts[:-1][np.diff(batch.documents, prepend=last) > 0])
        pieces.append((batch.tokens, size))
        size += len(batch.tokens)
        last = batch.documents.max(initial=last)
    new_ids = np.arange(len(vocabulary), dtype=np.uint32)
    if scatter:
        vocabulary, new_ids = vocabulary.scattered()
    tokens = np.empty(size, np.uint32)
    list(parallel_map(lambda piece: _renumber(piece[0], new_ids, tokens[piece[1] :]), pieces))
    return Corpus(tokens, np.concatenate([*starts, [size]]), vocabulary, tokenizer)


def with_known_words(batches: Iterable[Sentences], inputs: Sequence[Input]) -> Iterator[Sentences]:
    """The same batches, of which some word must be in the vocabulary that the user gave."""
    any_known = any_words = False
    for batch in batches:
        any_words = any_words or len(batch.tokens) > 0
        any_known = any_known or bool(batch.tokens.max(initial=0) >= len(MARKS))
        yield batch
    if any_words and not any_known:
        raise DataError(
            f"{describe(inputs)}: none of its words is in the --vocab; "
            "list a word a line, in the text's own case and tokens"
        )


def even_cuts(begin: Integers, end: Integers, most: int) -> Integers:
    """The places that cut each range into equal pieces of at most `most`."""
    pieces = np.maximum(-((begin - end) // most), 1)
    owner = np.repeat(np.arange(len(pieces)), pieces - 1)
    nth = np.arange(len(owner)) - offsets_of(pieces - 1)[owner] + 1
    cuts: Integers = begin[owner] + (end - begin)[owner] * nth // pieces[owner]
    return cuts


@kernel
def _renumber(tokens: Ids, new_ids: Ids, out: Ids) -> None:
    """out[i] = new_ids[tokens[i]]."""
    for i in range(len(tokens)):
        out[i] = new_ids[tokens[i]]


@kernel
def _gather(tokens: Ids, begin: Integers, offsets: Integers, out: Ids) -> None:
    """Copy the piece of `tokens` from each `begin` to its range of `offsets` in `out`."""
    for piece in range(len(begin)):
        source, target = tokens[begin[piece] :], out[offsets[piece] : offsets[piece + 1]]
        for i in range(len(target)):
            target[i] = source[i]
