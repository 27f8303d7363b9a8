"""Text of unknown size, held in memory for as long as it might fit."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from enuf.base.arrays import Ids, Integers
from enuf.base.errors import DataError
from enuf.data.corpus import Corpus, join_sentences
from enuf.data.sentences import Sentences, read_sentences
from enuf.data.sources import Input, Reading, describe, no_documents
from enuf.data.vocabulary import END, MARKS, Vocabulary


class Text:
    """One pass over some inputs. What `fits` has read is not read again."""

    def __init__(self, inputs: Sequence[Input], reading: Reading, fixed: Vocabulary | None) -> None:
        self.inputs, self.reading, self.fixed = inputs, reading, fixed
        self.vocabulary = Vocabulary.of() if fixed is None else fixed
        self.notices: list[str] = []
        self._held: deque[Sentences] = deque()
        self._rest = read_sentences(
            inputs, reading, self.vocabulary, self.notices, grow=fixed is None
        )

    def fits(self, has_room: Callable[[int, int], bool]) -> bool:
        """Read on until the text ends, or until has_room(tokens, words) fails."""
        tokens = sum(len(batch.tokens) for batch in self._held)
        for batch in self._rest:
            self._held.append(replace(batch, begun=no_documents()))
            tokens += len(batch.tokens)
            if tokens and not has_room(tokens, len(self.vocabulary)):
                return False
        if not tokens:
            raise DataError(f"{describe(self.inputs)}: no data: there is no text to read")
        return True

    def sample(self, most: int) -> Ids:
        """The first tokens, ended like a sentence."""
        self.fits(lambda tokens, _: tokens < most)
        enough = np.searchsorted(np.cumsum([len(batch.tokens) for batch in self._held]), most) + 1
        tokens = np.concatenate([batch.tokens[:most] for batch in islice(self._held, int(enough))])
        return np.append(tokens[:most], np.uint32(END))

    def __iter__(self) -> Iterator[Sentences]:
        while self._held:
            yield self._held.popleft()
        yield from self._rest

    def corpus(self) -> Corpus:
        tokenizer = self.reading.tokenizer
        corpus = join_sentences(self, self.vocabulary, tokenizer, scatter=self.fixed is None)
        self.vocabulary = corpus.vocabulary
        return replace(corpus, notices=tuple(self.notices))


def common_words(
    vocabulary: Vocabulary, seen: Integers, min_count: int, max_vocab: int | None
) -> Vocabulary:
    """The marks, and the `max_vocab` commonest words that were seen `min_count` times or more."""
    seen = seen[len(MARKS) :]
    commonest = np.argsort(-seen, kind="stable")[:max_vocab]
    kept = np.sort(commonest[seen[commonest] >= min_count]) + len(MARKS)
    return Vocabulary(vocabulary.spans.take(np.append(np.arange(len(MARKS)), kept)))
