"""Text of unknown size, held in memory for as long as it might fit."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from enuf.base.arrays import Ids
from enuf.base.errors import DataError
from enuf.base.files import COMPRESSIONS, STANDARD_STREAM, find_files
from enuf.counting.ngrams.count import NgramInstances
from enuf.data.inputs import Input, Reading, describe, no_origins
from enuf.data.text.corpus import Corpus, join_sentences, with_known_words
from enuf.data.text.sentences import Sentences, read_sentences
from enuf.data.text.vocabulary import END, Vocabulary
from enuf.models.ngram.training import Recipe


class Text:
    """One pass over some inputs. What `fits` has read is not read again."""

    def __init__(self, inputs: Sequence[Input], reading: Reading, fixed: Vocabulary | None) -> None:
        self.inputs, self.reading, self.fixed = inputs, reading, fixed
        self.vocabulary = reading.tokenizer.vocabulary() if fixed is None else fixed
        self.notices: list[str] = []
        self._held: deque[Sentences] = deque()
        self._rest = read_sentences(
            inputs, reading, self.vocabulary, self.notices, grow=fixed is None
        )
        if fixed is not None:
            self._rest = with_known_words(self._rest, inputs)

    @cached_property
    def files(self) -> list[Path]:
        """Any other input stands as "-"."""
        paths = [i if isinstance(i, str | os.PathLike) else STANDARD_STREAM for i in self.inputs]
        return [file for path in paths for file in find_files(path)]

    def stored_bytes(self) -> int | None:
        """About how long the input is when unpacked. None if that cannot be known."""
        if not all(file.is_file() for file in self.files):
            return None
        return sum(f.stat().st_size * (1 + 5 * (f.suffix in COMPRESSIONS)) for f in self.files)

    def fits(self, has_room: Callable[[int, int], bool]) -> bool:
        """Read on until the text ends, or until has_room(tokens, words) fails."""
        tokens = sum(len(batch.tokens) for batch in self._held)
        for batch in self._rest:
            self._held.append(replace(batch, begun=no_origins()))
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


@dataclass(frozen=True)
class Held(Recipe):
    """A recipe for a text of which some has been read already."""

    text: Text = field(kw_only=True, repr=False)

    def vocabulary(self) -> Vocabulary | None:
        return self.text.fixed

    def read(self, inputs: Sequence[Input]) -> NgramInstances:
        corpus = self.text.corpus().without_rare_words(self.min_count, self.max_vocab)
        return NgramInstances(corpus, self.order, self.vocab_size)
