"""The n-gram model that users hold: it scores text, and saves itself."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from enuf.base.arrays import Array, Bytes, Floats, Ids
from enuf.base.errors import UsageError
from enuf.base.files import COMPRESSIONS, PathName, format_suffix, open_output
from enuf.base.work import Progress, working
from enuf.data.sentences import read_sentences
from enuf.data.sources import Input, Reading, names_files
from enuf.data.spans import PADDING, Spans, padded
from enuf.data.tokenizer import Tokenizer, character_kinds
from enuf.data.vocabulary import BEGIN, END, MARKS, UNKNOWN, Vocabulary
from enuf.models.backoff import score_last, score_line, score_tokens
from enuf.models.container import Container, Streamed, require, write_container
from enuf.models.scoring import Score, Scoring
from enuf.models.trie import Trie

KIND = "ngram"

State = bytes
"""What a model remembers of the words so far. Hashable; equal states have equal futures."""

_ID_BYTES = 4
_LINE_PADDING = bytes(PADDING)


class TextModel:
    """What any model of text can do, given a vocabulary, a tokenizer and `score_ids`."""

    vocabulary: Vocabulary
    tokenizer: Tokenizer

    def score_ids(self, tokens: Ids) -> tuple[Floats, Bytes]:
        """The log10 probability and matched order of each id, in sentences that start with <s>."""
        raise NotImplementedError

    def score(
        self,
        *inputs: Input,
        per: str | None = None,
        threads: int | None = None,
        progress: Progress | None = None,
        **reading: Any,
    ) -> Score:
        """Score text: strings, iterables of strings or token lists, and `Path`s.

        `per` adds rows for each "token", "sentence" or "document". The other options are
        `format`, `field` and `encoding`, and `tokenize`, `lower` and `sentences` to override
        those that the model was trained with.
        """
        texts = [[given] if isinstance(given, str) else given for given in inputs]
        for given in filter(names_files, texts):
            raise UsageError(
                f"{given[0]!r} could be text or a file: "  # type: ignore[index]
                "pass a pathlib.Path for the file, or an iterator of strings for the text"
            )
        with working(threads, progress):
            return self.scoring(*texts, per=per, **reading).collect()

    def scoring(
        self,
        *inputs: Input,
        per: str | None = None,
        tokenize: str | None = None,
        lower: bool | None = None,
        sentences: str | None = None,
        **reading: Any,
    ) -> Scoring:
        """`score` as a stream of batches of rows. Here a bare string is a path."""
        how = Reading(self.tokenizer.but(tokenize, lower, sentences), **reading)
        return Scoring(self.score_ids, self.vocabulary, inputs, how, per)

    def ids(self, text: str | Sequence[str]) -> Ids:
        """The ids of a text or a list of tokens, with <s> and </s> around each sentence."""
        batches = read_sentences([iter([text])], Reading(self.tokenizer), self.vocabulary, [])
        with working(threads=1):
            tokens = np.concatenate([batch.tokens for batch in batches])
        return tokens if len(tokens) else np.array([BEGIN, END], np.uint32)

    def log10(self, sentence: str | Sequence[str]) -> float:
        """The log10 probability of one sentence, its end included."""
        return float(self.score_ids(self.ids(sentence))[0].sum(dtype=float))


@dataclass(frozen=True, eq=False, repr=False)
class Model(TextModel):
    """A back-off n-gram model. It never changes, so threads and processes can share it."""

    trie: Trie
    vocabulary: Vocabulary
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    training: Mapping[str, Any] = field(default_factory=dict)
    """How the model was made: its estimator, parameters and data sizes."""
    notices: tuple[str, ...] = ()

    @property
    def order(self) -> int:
        return self.trie.order

    @property
    def sizes(self) -> tuple[int, ...]:
        """The number of n-grams of each order."""
        return tuple(np.diff(self.trie.orders).tolist())

    def score_ids(self, tokens: Ids) -> tuple[Floats, Bytes]:
        ids = np.asarray(tokens)
        if ids.size and not 0 <= ids.min() <= ids.max() < len(self.vocabulary):
            raise UsageError(f"ids must be from 0 to {len(self.vocabulary) - 1:,}")
        return score_tokens(self.trie, np.ascontiguousarray(ids, np.uint32))

    def log10(self, sentence: str | Sequence[str]) -> float:
        if type(sentence) is str and self._line_arrays and "\n" not in sentence:
            line = (sentence.lower() if self.tokenizer.lower else sentence).encode()
            total = score_line(line + _LINE_PADDING, *self._line_arrays)
            if total == total and ("\r" not in sentence):
                return total
        return super().log10(sentence)

    def begin(self, *, sentence: bool = True) -> State:
        """The state at the start of a sentence, or with no history at all."""
        return BEGIN.to_bytes(_ID_BYTES, "little") if sentence and self.order > 1 else b""

    def step(self, state: State, word: str) -> tuple[float, State]:
        """The log10 probability of one more word, or of "</s>", and the state after it."""
        ids = state + self._packed_ids.get(
            word.lower() if self.tokenizer.lower else word, bytes(_ID_BYTES)
        )
        log10, matched = score_last(ids, *self._trie_arrays)
        if math.isnan(log10):
            raise UsageError("the state belongs to another model")
        return log10, ids[len(ids) - _ID_BYTES * min(matched, len(self.trie.orders) - 2) :]

    def save(
        self, path: PathName, *, threads: int | None = None, progress: Progress | None = None
    ) -> None:
        """Write .enuf, .arpa or compressed .arpa, by the extension. A failure changes nothing."""
        with working(threads, progress):
            if model_format(path) == ".enuf":
                write_ngrams(path, self.trie.arrays, self.vocabulary, self.tokenizer, self.training)
                return
            from enuf.models.arpa_writer import write_arpa

            with open_output(path) as file:
                write_arpa(file, self.trie, self.vocabulary)

    @classmethod
    def of_container(cls, container: Container) -> Self:
        """Call this inside `checking`."""
        arrays = dict(container.arrays)
        vocabulary = read_words(arrays.pop("words"), arrays.pop("word_ends"))
        require(tuple(vocabulary[: len(MARKS)]) == MARKS, "the sentence marks are missing")
        trie = Trie(**arrays)
        trie.check(len(vocabulary))
        facts = container.facts
        return cls(trie, vocabulary, Tokenizer(**facts["tokenizer"]), dict(facts["training"]))

    def __repr__(self) -> str:
        words, ngrams = len(self.vocabulary), sum(self.sizes)
        return f"<Model of order {self.order}: {words:,} words, {ngrams:,} n-grams>"

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        return type(self), (self.trie, self.vocabulary, self.tokenizer, self.training, self.notices)

    @cached_property
    def _trie_arrays(self) -> tuple[Array, ...]:
        return tuple(self.trie.arrays.values())

    @cached_property
    def _line_arrays(self) -> tuple[Array, ...]:
        """The arguments of `score_line`, or none if this tokenizer needs the full reader."""
        if self.tokenizer.tokenize == "chars" or self.tokenizer.sentences == "split":
            return ()
        return character_kinds(self.tokenizer.tokenize), *self.vocabulary.arrays, *self._trie_arrays

    @cached_property
    def _packed_ids(self) -> dict[str, bytes]:
        ids = {word: id.to_bytes(_ID_BYTES, "little") for id, word in enumerate(self.vocabulary)}
        return ids | {MARKS[BEGIN]: ids[MARKS[UNKNOWN]]}


def model_format(path: PathName) -> str:
    """The format in which a model of this name is written."""
    suffix = format_suffix(path)
    if suffix == ".arpa" or (suffix == ".enuf" and not str(path).lower().endswith(COMPRESSIONS)):
        return suffix
    raise UsageError(f"{path}: a model's name ends in .enuf, .arpa or .arpa.gz")


def write_ngrams(
    path: PathName,
    trie_arrays: Mapping[str, Array | Streamed],
    vocabulary: Vocabulary,
    tokenizer: Tokenizer,
    training: Mapping[str, Any],
) -> None:
    text, _, ends = vocabulary.spans
    arrays = {**trie_arrays, "words": text[:-PADDING], "word_ends": ends}
    write_container(
        path, KIND, {"tokenizer": asdict(tokenizer), "training": dict(training)}, arrays
    )


def read_words(words: Bytes, ends: Array) -> Vocabulary:
    """A vocabulary from a file's arrays: a line end follows each word, at `ends`."""
    require(words.dtype == np.uint8 and ends.dtype == np.int64, "wrong types")
    begins = np.append(0, ends + 1)[:-1]
    inside = np.all((begins >= 0) & (begins <= ends) & (ends < len(words)))
    require(inside and np.all(words[ends] == ord("\n")), "words overlap")
    text = words.tobytes()
    text.decode()
    vocabulary = Vocabulary(Spans(padded(text), begins, ends.copy()))
    require(len(vocabulary) == len(ends), "a word is listed twice")
    return vocabulary
