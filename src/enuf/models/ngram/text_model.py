"""What every model of text shares: scoring and prediction."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from enuf.base.arrays import Bytes, Floats, Ids, Integers
from enuf.base.errors import UsageError, check_whole
from enuf.base.work import Progress, working
from enuf.data.inputs import Input, Reading, check_is_text, paths_or_texts
from enuf.data.text.sentences import read_sentences
from enuf.data.text.tokenizer import Tokenizer
from enuf.data.text.vocabulary import BEGIN, UNKNOWN, Vocabulary, WordIds
from enuf.models.ngram.scoring import Score, Scoring
from enuf.models.trie.predict import Prediction


class TextModel:
    """What any model of text can do, given a vocabulary, a tokenizer and `score_ids`."""

    vocabulary: Vocabulary
    tokenizer: Tokenizer
    notices: tuple[str, ...]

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

    def predict(
        self, context: str | Sequence[str] = "", *, top: int = 10, start: bool = True
    ) -> list[Prediction]:
        """The likeliest next words, best first, with </s> and <unk> among them.

        `top=0` gives every word but <s>. With `start=False` the context begins in mid-sentence.
        """
        check_whole("top", top, 0)
        history = self.history(context, start=start)
        if top:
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
        # After <s>, an unknown word stands for no history at all.
        row = np.concatenate([np.array([BEGIN, UNKNOWN] * (BEGIN not in history), "u4"), history])
        rows = np.tile(np.append(row, np.uint32(0)), (len(self.vocabulary), 1))
        rows[:, -1] = np.arange(len(rows))
        log10 = self.score_ids(rows.ravel().view(WordIds))[0]
        log10 = log10.reshape(rows.shape)[:, -1].astype(float)
        log10[BEGIN] = -np.inf
        return probabilities_of(log10)

    def likeliest(self, history: Ids, top: int) -> tuple[Integers, Floats]:
        """The ids and probabilities of the best `top` words after these ids."""
        probabilities = self.distribution(history)
        words = np.argsort(-probabilities, kind="stable")
        words = words[words != BEGIN][:top]
        return words, probabilities[words]


def probabilities_of(log10: Floats) -> Floats:
    """10 ** each number, kept within a 32-bit float, whatever a model's file holds."""
    return np.asarray(10 ** np.minimum(log10, 38))
