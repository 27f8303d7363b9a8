"""Choosing texts from a pool by their cross-entropy, in memory that does not grow with the pool."""

import math
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from enuf.base.arrays import Array, Floats, Integers
from enuf.base.work import parallel_map, report
from enuf.data.inputs import Reading
from enuf.data.text.pool import Pool, Units
from enuf.data.text.sentences import read_sentences
from enuf.data.text.vocabulary import BEGIN, MARKS, UNKNOWN, WordIds
from enuf.models.ngram.scoring import BITS_PER_LOG10
from enuf.models.ngram.text_model import TextModel

_DIGIT = 16  # bits of a score that one pass over the scores settles
_NEUTRAL_TOKENS = 10  # pad a difference, or the noise of very short texts fills the top ranks


class Kept(NamedTuple):
    written: list[Any]
    scores: Floats
    records: bool
    seen: int
    """The size of the batch that they were chosen from."""

    def lines(self) -> bytes:
        """The texts as a file holds them. The tokens of a list are joined by spaces."""
        texts = (t if isinstance(t, str) else " ".join(map(str, t)) for t in self.written)
        return "".join(text.removesuffix("\n") + "\n" for text in texts).encode()


@dataclass(frozen=True)
class Criterion:
    """Scores a text in bits a token: lower is better, and infinite for an empty text."""

    model: TextModel
    against: Sequence[TextModel] = ()
    """Their cross-entropy is subtracted. Of two, the second serves the texts in `sampled`."""
    sampled: Integers | None = None
    """The places in the pool, in order, of the texts that the first was trained on."""

    def __call__(self, first: int, units: Units) -> Floats:
        texts = units.texts()
        models = [self.model, *self.against]
        if self._share_unknown:
            (own, *others), tokens = cross_entropies(models, texts)
        else:
            each = [
                cross_entropies([m], texts, most)
                for m, most in zip(models, self._ceilings, strict=True)
            ]
            (own, *others), tokens = [bits[0] for bits, _ in each], each[0][1]
        if self.sampled is not None:
            low, high = np.searchsorted(self.sampled, [first, first + len(texts)])
            places = self.sampled[low:high] - first
            others[0][places] = others[-1][places]
        with np.errstate(invalid="ignore"):
            trust = tokens / (tokens + _NEUTRAL_TOKENS)
            scores = ((own - others[0]) * trust if others else own).astype(np.float32)
        return np.where(np.isnan(scores), np.float32(np.inf), scores)

    @property
    def _share_unknown(self) -> bool:
        """Whether <unk> stands for the same words on both sides of a difference."""
        return {id(model.vocabulary) for model in self.against} == {id(self.model.vocabulary)}

    @cached_property
    def _ceilings(self) -> list[float]:
        return [_unknown_ceiling(model) for model in (self.model, *self.against)]


def trained_on(model: TextModel) -> int:
    """The number of tokens that a model has seen, or the least that it can be."""
    if parts := getattr(model, "models", ()):
        return sum(map(trained_on, parts))
    instances = getattr(model, "training", {}).get("instances")
    return int(instances or max(getattr(model, "sizes", [len(model.vocabulary)])))


def _unknown_ceiling(model: TextModel) -> float:
    """The highest log10 probability that one unknown word may have.

    Where training counted rare words as <unk>, the model gives it the probability of them all.
    One of them is then worth no more than a word seen once, or than the model's rarest.
    """
    alone, first = (model.distribution(np.array(history, np.uint32)) for history in ([], [BEGIN]))
    if all(p[UNKNOWN] <= 1.001 * p[len(MARKS) :].min(initial=1) for p in (alone, first)):
        return math.inf
    return math.log10(alone[alone > 0].min(initial=1 / trained_on(model)))


def cross_entropies(
    models: Sequence[TextModel], texts: list[Any], ceiling: float = math.inf
) -> tuple[Floats, Floats]:
    """A row of bits a token for each model, and the tokens. The models share a vocabulary.

    No unknown word has a log10 probability above `ceiling`.
    """
    log10, tokens = np.zeros((len(models), len(texts))), np.zeros(len(texts))
    for batch in read_sentences(
        [iter(texts)], Reading(models[0].tokenizer), models[0].vocabulary, []
    ):
        tokens += np.bincount(batch.documents, np.diff(batch.starts) - 1, len(texts))
        for model, row in zip(models, log10, strict=True):
            scores = model.score_ids(batch.tokens.view(WordIds))[0]
            if ceiling < math.inf:
                np.minimum(scores, ceiling, out=scores, where=batch.tokens == UNKNOWN)
            sums = np.add.reduceat(scores, batch.starts[:-1], dtype=float)
            row += np.bincount(batch.documents, sums, len(texts))
    with np.errstate(invalid="ignore"):
        return -BITS_PER_LOG10 * log10 / tokens, tokens


def sample_pool(pool: Pool, characters: int, seed: int) -> tuple[Integers, list[Any]]:
    """The places and texts of a random sample of about this size, in random order."""
    random = np.random.default_rng(seed)
    held: list[tuple[float, int, Any]] = []
    size, limit = 0, 1.0
    for first, units in _numbered(pool):
        report(f"sampling: {first:,} texts")
        keys = random.random(len(units.written))
        for unit in np.flatnonzero(keys < limit).tolist():
            held.append((keys[unit], first + unit, units.text(unit)))
            size += length(held[-1][2])
        if size > 2 * characters:
            held, size = _first_of(held, characters)
            limit = held[-1][0]
    held = _first_of(held, characters)[0]
    return np.array([place for _, place, _ in held], np.int64), [text for _, _, text in held]


def length(text: Any) -> int:
    """The characters of a string, or about as many for a list of tokens."""
    return len(text) if isinstance(text, str) else 5 * len(text)


def below(pool: Pool, criterion: Criterion, most: float) -> Iterator[Kept]:
    """The texts that score at most this, in one pass."""
    for units, scores in _scored(pool, criterion):
        yield _kept(units, scores, scores <= most)


def best(pool: Pool, criterion: Criterion, how_many: Callable[[int], int]) -> Iterator[Kept]:
    """The texts that score least, in the pool's order. Among equals the earlier ones are kept."""
    with tempfile.TemporaryFile() as file:
        size = sum(file.write(scores.tobytes()) for _, scores in _scored(pool, criterion)) // 4
        cut, ties = _cut(file, min(how_many(size), size))
        file.seek(0)
        for first, units in _numbered(pool):
            report("selecting", first / max(size, 1))
            scores = np.frombuffer(file.read(4 * len(units.written)), np.float32)
            ranks = _sortable(scores)
            chosen, equal = ranks < cut, np.flatnonzero(ranks == cut)[:ties]
            chosen[equal], ties = True, ties - len(equal)
            yield _kept(units, scores, chosen & (scores < np.inf))


def _first_of(held: list[tuple[float, int, Any]], characters: int) -> tuple[list[Any], int]:
    held.sort(key=lambda item: item[0])
    sizes = np.cumsum([0, *(length(text) for _, _, text in held)])
    enough = min(max(int(np.searchsorted(sizes, characters)), 2), len(held))
    return held[:enough], int(sizes[enough])


def _numbered(pool: Iterable[Units]) -> Iterator[tuple[int, Units]]:
    first = 0
    for units in pool:
        yield first, units
        first += len(units.written)


def _scored(pool: Pool, criterion: Criterion) -> Iterator[tuple[Units, Floats]]:
    def task(batch: tuple[int, Units]) -> tuple[Units, Floats]:
        report(f"scoring: {batch[0]:,} texts")
        return batch[1], criterion(*batch)

    return parallel_map(task, _numbered(pool))


def _kept(units: Units, scores: Floats, chosen: Array) -> Kept:
    written = [units.written[unit] for unit in np.flatnonzero(chosen).tolist()]
    return Kept(written, scores[chosen], units.field is not None, len(scores))


def _sortable(scores: Floats) -> Integers:
    """Whole numbers of 32 bits, in the same order as these floats."""
    bits = scores.view(np.int32).astype(np.int64)
    return np.where(bits < 0, ~bits, bits + 2**31)


def _cut(file: BinaryIO, wanted: int) -> tuple[int, int]:
    """The `_sortable` score of the last text to keep, and how many with that score to keep."""
    cut = 0
    for shift in (_DIGIT, 0):
        tally = np.zeros(1 << _DIGIT, np.int64)
        file.seek(0)
        while data := file.read(1 << 22):
            digits = (_sortable(np.frombuffer(data, np.float32)) >> shift) - (cut << _DIGIT)
            tally += np.bincount(digits[digits >> _DIGIT == 0], minlength=len(tally))
        digit = int(np.searchsorted(np.cumsum(tally), wanted))
        cut, wanted = cut << _DIGIT | digit, wanted - int(tally[:digit].sum())
    return cut, wanted
