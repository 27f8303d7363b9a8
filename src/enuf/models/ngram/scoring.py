"""Scoring text with a model: totals, and a row for each token, sentence or document."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from enuf.base.arrays import Array, Bytes, Floats, Ids, Integers, offsets_of
from enuf.base.errors import DataError, check_choice
from enuf.base.kernel import kernel
from enuf.base.results import UNLISTED, Result
from enuf.base.work import parallel_map, report
from enuf.data.inputs import Input, Origins, Reading, describe, no_origins
from enuf.data.text.sentences import Sentences, read_sentences
from enuf.data.text.spans import Spans
from enuf.data.text.vocabulary import BEGIN, MARKS, UNKNOWN, Vocabulary, WordIds

UNITS = ("token", "sentence", "document")
BITS_PER_LOG10 = math.log2(10)

TokenScorer = Callable[[Ids], tuple[Floats, Bytes]]
Columns = dict[str, Array | Spans]
"""Rows of scores by column. Text stays as Spans, which can be printed with no loop in Python."""

_SUMS = 6
_LOG10, _LOG10_KNOWN, _LOG10_NONZERO, _TOKENS, _OOV, _ZEROS = range(_SUMS)


@dataclass(frozen=True)
class Score(Result):
    """How well a model predicts some text."""

    perplexity: float
    perplexity_known: float
    """With unknown words left out."""
    cross_entropy: float
    """In bits a token."""
    log10: float
    tokens: int
    """Words, and one </s> for each sentence."""
    oov: int
    """Words that the model does not know."""
    zeros: int
    """Tokens with a probability of zero. Even one makes the perplexity infinite."""
    perplexity_nonzero: float
    """With those tokens left out."""
    rows: dict[str, Array] | None = field(
        default=None, repr=False, compare=False, metadata=UNLISTED
    )
    """With `per`, columns that hold a row for each token, sentence or document."""
    notices: tuple[str, ...] = field(default=(), metadata=UNLISTED)


class Scoring:
    """One pass over some inputs, in bounded memory. Iterate for rows, then ask for the total."""

    def __init__(
        self,
        scorer: TokenScorer,
        vocabulary: Vocabulary,
        inputs: Sequence[Input],
        reading: Reading,
        per: str | None = None,
    ) -> None:
        if per is not None:
            check_choice("per", per, UNITS)
        self._scorer, self._known = scorer, vocabulary
        # Rows of tokens show unknown words as they were written, so the text has ids of its own.
        self._vocabulary = Vocabulary.of() if per == "token" else vocabulary
        self._known_ids = np.arange(len(MARKS), dtype=np.uint32)
        self._inputs, self._reading, self._per = inputs, reading, per
        self._sums = np.zeros(_SUMS)
        self._has_text = False
        self._last_place, self._last_position = (-1, -1), 0
        self._notices: list[str] = []

    def __iter__(self) -> Iterator[tuple[Columns, Origins]]:
        """Batches of rows. With rows of documents come those documents' records."""
        grow = self._per == "token"
        batches = read_sentences(
            self._inputs, self._reading, self._vocabulary, self._notices, grow=grow, empty=True
        )
        documents, first, carried = no_origins(), 0, np.zeros(_SUMS)
        for batch, log10, matched, sums in parallel_map(self._score, map(self._noted, batches)):
            self._sums += sums.sum(axis=0)
            # An empty record or string is a text, but an empty file is a mistake.
            self._has_text |= len(batch.tokens) > 2 * len(sums) or any(batch.begun.lines)
            report(f"scoring: {int(self._sums[_TOKENS]):,} tokens")
            if self._per is None:
                continue
            documents.extend(batch.begun)
            done, owner = batch.finished - first, batch.documents - first
            sources, lines = _spans_of(documents.sources), np.array(documents.lines, np.int64)
            finished = Origins._make(column[:done] for column in documents)
            documents, first = (
                Origins._make(column[done:] for column in documents),
                batch.finished,
            )
            if self._per == "document":
                totals = np.stack([np.bincount(owner, s, done + 1) for s in sums.T], 1, dtype=float)
                totals[0] += carried
                carried = totals[done]
                place = {"source": sources.take(slice(done)), "line": np.maximum(lines[:done], 1)}
                yield {**place, **_summaries(totals[:done])}, finished  # type: ignore[dict-item]
                continue
            sources, lines = sources.take(owner), np.where(lines[owner], lines[owner], batch.lines)
            if self._per == "sentence":
                yield {"source": sources, "line": lines, **_summaries(sums)}, finished
            else:
                yield self._token_rows(batch, sources, lines, log10, matched), finished

    def total(self, rows: dict[str, Array] | None = None) -> Score:
        if not self._has_text:
            raise DataError(f"{describe(self._inputs)}: no data: there is no text to score")
        log10 = float(self._sums[_LOG10])
        tokens, oov, zeros = map(int, self._sums[_TOKENS:])
        counted = tokens - np.array([0, oov, zeros], float)
        every, known, nonzero = _perplexity(self._sums[:_TOKENS], counted).tolist()
        bits, notices = -log10 * BITS_PER_LOG10 / tokens, tuple(self._notices)
        return Score(every, known, bits, log10, tokens, oov, zeros, nonzero, rows, notices)

    def collect(self, output: Callable[[Columns, Origins], object] | None = None) -> Score:
        """Run the whole pass. Its rows are kept, unless `output` takes each batch of them."""
        if output is not None:
            for batch in self:
                output(*batch)
            return self.total()
        parts = [{name: _as_array(column) for name, column in rows.items()} for rows, _ in self]
        rows = (
            {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
            if parts
            else None
        )
        return self.total(rows)

    def _noted(self, batch: Sentences) -> Sentences:
        """Find the model's ids for the words that this batch has added to the text's."""
        if self._per == "token":
            new = self._vocabulary.spans.take(slice(len(self._known_ids), None))
            self._known_ids = np.append(self._known_ids, self._known.ids(new))
        return batch

    def _score(self, batch: Sentences) -> tuple[Sentences, Floats, Bytes, Floats]:
        tokens = self._known_ids[batch.tokens] if self._per == "token" else batch.tokens
        log10, matched = self._scorer(tokens.view(WordIds))
        sums = np.empty((len(batch.lines), _SUMS))
        _sum_sentences(tokens, log10, batch.starts, sums)
        return batch, log10, matched, sums

    def _token_rows(
        self, batch: Sentences, sources: Spans, lines: Integers, log10: Floats, matched: Bytes
    ) -> Columns:
        scored = np.flatnonzero(batch.tokens != BEGIN)
        sentence = np.repeat(np.arange(len(lines)), np.diff(batch.starts) - 1)
        words = batch.tokens[scored]
        return {
            "source": sources.take(sentence),
            "line": lines[sentence],
            "position": scored - (batch.starts[:-1] - self._before(batch, lines))[sentence],
            "token": self._vocabulary.spans.take(words),
            "log10": log10[scored],
            "surprisal": np.float32(0) - log10[scored] * np.float32(BITS_PER_LOG10),
            "order": matched[scored],
            "oov": (self._known_ids[words] == UNKNOWN).view(np.uint8),
        }

    def _before(self, batch: Sentences, lines: Integers) -> Integers:
        """How many tokens the earlier sentences of each sentence's line or record have."""
        places = np.concatenate([[self._last_place], np.stack([batch.documents, lines], axis=1)])
        totals = offsets_of(np.diff(batch.starts) - 1) + self._last_position
        opens = np.append(np.diff(places, axis=0).any(axis=1), False)
        before: Integers = totals - np.maximum.accumulate(totals * opens)
        self._last_place, self._last_position = places[-1], before[-1]
        return before[:-1]


def _summaries(sums: Floats) -> Columns:
    return {
        "log10": sums[:, _LOG10].copy(),
        "tokens": sums[:, _TOKENS].astype(np.int64),
        "oov": sums[:, _OOV].astype(np.int64),
        "perplexity": _perplexity(sums[:, _LOG10], sums[:, _TOKENS]),
    }


def _perplexity(log10: Floats, tokens: Floats) -> Floats:
    with np.errstate(all="ignore"):
        return 10.0 ** (-log10 / tokens)


def _spans_of(names: list[str]) -> Spans:
    distinct = {name: number for number, name in enumerate(dict.fromkeys(names))}
    spans = Spans.of(name.encode(errors="replace") for name in distinct)
    return spans.take(np.fromiter(map(distinct.__getitem__, names), np.int64, len(names)))


def _as_array(column: Any) -> Array:
    if not isinstance(column, Spans):
        return column  # type: ignore[no-any-return]
    distinct = Vocabulary()
    ids = distinct.add(column)
    return np.array(list(distinct), object)[ids]


@kernel
def _sum_sentences(tokens: Ids, log10: Floats, starts: Integers, sums: Floats) -> None:
    """Fill a row of `sums` for each sentence tokens[starts[i]:starts[i + 1]].

    It has the log10 of all its tokens, of the known ones and of those above zero, and then its
    number of tokens, of unknown words and of zeros.
    """
    for sentence in range(len(sums)):
        first, last = starts[sentence], starts[sentence + 1]
        known = unknown = 0.0
        oov = 0
        for i in range(np.uint64(first), np.uint64(last)):
            if tokens[i] == UNKNOWN:
                unknown += log10[i]
                oov += 1
            else:
                known += log10[i]
        nonzero, zeros = known + unknown, 0
        if nonzero == -np.inf:
            nonzero = 0.0
            for i in range(first, last):
                nonzero += log10[i] if log10[i] > -np.inf else 0.0
                zeros += log10[i] == -np.inf
        sums[sentence, _LOG10_NONZERO], sums[sentence, _ZEROS] = nonzero, zeros
        sums[sentence, _LOG10], sums[sentence, _LOG10_KNOWN] = known + unknown, known
        sums[sentence, _TOKENS], sums[sentence, _OOV] = last - first - 1, oov
