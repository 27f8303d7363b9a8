"""What every model of text shares: scoring and prediction."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from enuf.base.arrays import Bytes, Floats, Ids, Integers
from enuf.base.errors import UsageError, check_whole
from enuf.base.work import Progress, working
from enuf.data.inputs import Input, Reading, check_is_text, paths_or_texts
from enuf.data.text.sentences import read_sentences
from enuf.data.text.tokenizer import Tokenizer
from enuf.data.text.vocabulary import BEGIN, MARKS, UNKNOWN, Vocabulary, WordIds
from enuf.models.ngram.mapped import MappedFile
from enuf.models.ngram.scoring import Score, Scoring
from enuf.models.trie.predict import Prediction

State = bytes
"""What a model remembers of the words so far. Hashable; equal states have equal futures."""


class TextModel:
    """What any model of text can do, given a vocabulary, a tokenizer and `score_ids`."""

    vocabulary: Vocabulary
    tokenizer: Tokenizer
    notices: tuple[str, ...]
    file: MappedFile | None = None
    """The file that the model is mapped from, whose path is all that is pickled."""

    @property
    def order(self) -> int:
        raise NotImplementedError

    def score_ids(self, tokens: Ids) -> tuple[Floats, Bytes]:
        """The log10 probability and matched order of each id, in sentences that start with <s>."""
        raise NotImplementedError

    def checked(self, tokens: Ids) -> Ids:
        """These ids as a kernel needs them."""
        if self.tokenizer.definition and not isinstance(tokens, WordIds):
            raise UsageError(
                "a tokenizer's ids are not the model's: convert them with model.ids(ids), "
                "or take ids from model.vocabulary.ids(pieces)"
            )
        ids = np.asarray(tokens)
        if ids.size and not 0 <= ids.min() <= ids.max() < len(self.vocabulary):
            raise UsageError(f"ids must be from 0 to {len(self.vocabulary) - 1:,}")
        return np.ascontiguousarray(ids, np.uint32)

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
        for given in inputs:
            if isinstance(given, str):
                check_is_text(given)
        texts = [[given] if isinstance(given, str) else paths_or_texts(given) for given in inputs]
        with working(threads, progress):
            return self.scoring(*texts, per=per, **reading).collect()

    def scoring(
        self,
        *inputs: Input,
        per: str | None = None,
        tokenize: Any = None,
        lower: bool | None = None,
        sentences: str | None = None,
        format: str | None = None,
        field: str = "text",
        encoding: str = "utf-8",
    ) -> Scoring:
        """`score` as a stream of batches of rows. Here a bare string is a path."""
        how = Reading(
            self.tokenizer.with_options(tokenize, lower, sentences), format, field, encoding
        )
        return Scoring(self.score_ids, self.vocabulary, inputs, how, per)

    def ids(self, text: str | Sequence[str]) -> Ids:
        """The ids of a text or a list of tokens, with <s> and </s> around each sentence."""
        reading = Reading(self.tokenizer)
        batches = read_sentences([iter([text])], reading, self.vocabulary, [], empty=True)
        with working(threads=1):
            tokens = np.concatenate([batch.tokens for batch in batches])
        return tokens.view(WordIds)

    def log10(self, sentence: str | Sequence[str]) -> float:
        """The log10 probability of one sentence, its end included."""
        return float(self.score_ids(self.ids(sentence))[0].sum(dtype=float))

    def begin(self, *, sentence: bool = True) -> State:
        """The state at the start of a sentence, or with no history at all."""
        return np.array([BEGIN] * (sentence and self.order > 1), np.uint32).tobytes()

    def step(self, state: State, word: str) -> tuple[float, State]:
        """The log10 probability of one more word, or of "</s>", and the state after it."""
        if self.tokenizer.lower and not self.tokenizer.definition:
            word = word.lower()
        log10, after, _, _ = self._advance(state, word)
        if log10 != log10:
            raise UsageError("the state belongs to another model")
        return log10, after

    def _advance(self, state: State, word: str) -> tuple[float, State, int, int]:
        """`step`, then the word's matched order and its id. NaN if the state is not ours."""
        if len(state) % 4:
            return math.nan, b"", 0, UNKNOWN
        id = int(self.vocabulary.ids([word])[0]) if word != MARKS[BEGIN] else UNKNOWN
        tokens = np.append(np.frombuffer(state, np.uint32), np.uint32(id))
        log10, matched = self.score_ids(_in_a_sentence(tokens).view(WordIds))
        after = tokens[max(0, len(tokens) - self.order + 1) :]
        return float(log10[-1]), after.tobytes(), int(matched[-1]), id

    def predict(
        self,
        context: str | Sequence[str] = "",
        *,
        top: int = 10,
        start: bool = True,
        prefix: str | None = None,
    ) -> list[Prediction]:
        """The likeliest next words, best first, with </s> and <unk> among them.

        `top=0` gives every word but <s>. With `start=False` the context begins in mid-sentence.
        A `prefix`, even an empty one, keeps only the real words that start with it.
        """
        check_whole("top", top, 0)
        history = self.history(context, start=start)
        if prefix is not None:
            words = self._completions(prefix)
            words, probabilities = _best(words, self.distribution(history), top or len(words))
        elif top:
            words, probabilities = self.likeliest(history, min(top, len(self.vocabulary)))
        else:
            words, probabilities = TextModel.likeliest(self, history, len(self.vocabulary))
        spelt = self.vocabulary if top else list(self.vocabulary)
        return list(map(Prediction, map(spelt.__getitem__, words.tolist()), probabilities.tolist()))

    def history(self, context: str | Sequence[str], *, start: bool = True) -> Ids:
        """The ids of the context's last sentence, as far back as the model looks."""
        tokens = np.asarray(self.ids(context)[:-1])
        if self.tokenizer.tokenize == "chars" and len(tokens) > 1 and context[-1:] == " ":
            tokens = np.append(tokens, self.vocabulary.ids([" "])[0])  # reading drops it
        tokens = tokens[np.flatnonzero(tokens == BEGIN)[-1] + (not start) :]
        return tokens[max(0, len(tokens) - self.order + 1) :]

    def distribution(self, history: Ids) -> Floats:
        """The probability of each word id after these ids."""
        rows = np.tile(np.append(_in_a_sentence(history), np.uint32(0)), (len(self.vocabulary), 1))
        rows[:, -1] = np.arange(len(rows))
        log10 = self.score_ids(rows.ravel().view(WordIds))[0]
        log10 = log10.reshape(rows.shape)[:, -1].astype(float)
        log10[BEGIN] = -np.inf
        return probabilities_of(log10)

    def likeliest(self, history: Ids, top: int) -> tuple[Integers, Floats]:
        """The ids and probabilities of the best `top` words after these ids."""
        words = np.delete(np.arange(len(self.vocabulary)), BEGIN)
        return _best(words, self.distribution(history), top)

    def _completions(self, prefix: str) -> Integers:
        wanted = (prefix.lower() if self.tokenizer.lower else prefix).encode(errors="replace")
        text, begin, end = self.vocabulary.spans
        words = len(MARKS) + np.flatnonzero((end - begin)[len(MARKS) :] >= len(wanted))
        for place, byte in enumerate(wanted):
            words = words[text[begin[words] + place] == byte]
        return words


def _best(words: Integers, probabilities: Floats, top: int) -> tuple[Integers, Floats]:
    words = words[np.argsort(-probabilities[words], kind="stable")[:top]]
    return words, probabilities[words]


def _in_a_sentence(tokens: Ids) -> Ids:
    """After <s>, an unknown word stands for no history at all."""
    return np.concatenate([np.array([BEGIN, UNKNOWN] * (BEGIN not in tokens), np.uint32), tokens])


def probabilities_of(log10: Floats) -> Floats:
    """10 ** each number, kept within a 32-bit float, whatever a model's file holds."""
    return np.asarray(10 ** np.minimum(log10, 38))
