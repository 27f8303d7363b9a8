"""Linear interpolation of models, exactly or merged into one back-off model.

The vocabulary is the union. A model gives nothing to a word that it does not know, and its <unk>
goes to the mixture's <unk>, so the mixture sums to 1 and <unk> costs what it did. In a history,
a word that a model does not know is its <unk>.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from enuf.base.arrays import Array, Bytes, Floats, Ids
from enuf.base.errors import DataError, UsageError
from enuf.base.files import PathName
from enuf.base.work import Progress, parallel_map, report, working
from enuf.data.inputs import Input, Reading, describe
from enuf.data.text.sentences import read_sentences
from enuf.data.text.tokenizer import Tokenizer
from enuf.data.text.vocabulary import BEGIN, MARKS, UNKNOWN, Vocabulary, WordIds
from enuf.models.ngram.model import Model
from enuf.models.ngram.packed_model import PackedModel
from enuf.models.ngram.text_model import State, TextModel
from enuf.models.trie.links import probabilities
from enuf.models.trie.merge import Part, merge

_LENGTH_BYTES = 4
_MOST_STEPS = 2000
_SETTLED = 1e-6
_LEAST_WEIGHT = 1e-6  # a tuned weight of 0 would make that model's own words impossible


@dataclass(frozen=True, eq=False, repr=False)
class Mixture(TextModel):
    """p = the sum of weight times p over the models. Make one with `enuf.mix`."""

    models: tuple[TextModel, ...]
    weights: tuple[float, ...]
    vocabulary: Vocabulary
    tokenizer: Tokenizer
    notices: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, models: Sequence[TextModel], weights: Sequence[float], tokenizer: Tokenizer
    ) -> Self:
        words = Vocabulary.of()
        used = [model.vocabulary for model, weight in zip(models, weights, strict=True) if weight]
        for vocabulary in used:
            words.add(vocabulary.spans)
        # A spelling that was chosen wins over <unk>, and that over having none.
        words.unknown = max(
            (it.unknown for it in used), key=lambda it: (it > "", it != words.unknown)
        )
        notices = tuple(notice for model in models for notice in model.notices)
        return cls(tuple(models), tuple(weights), words.scattered()[0], tokenizer, notices)

    @property
    def order(self) -> int:
        return max(model.order for model, _, _ in self._parts)

    def score_ids(self, tokens: Ids) -> tuple[Floats, Bytes]:
        tokens = self.checked(tokens)
        total, longest = np.zeros(len(tokens)), np.zeros(len(tokens), np.uint8)
        for weight, (probability, matched) in zip(self._used, self._each(tokens), strict=True):
            total += weight * probability
            np.maximum(longest, matched, out=longest)
        total[tokens == BEGIN] = 1
        with np.errstate(divide="ignore"):
            return np.log10(total).astype(np.float32), longest

    def begin(self, *, sentence: bool = True) -> State:
        return _joined([model.begin(sentence=sentence) for model, _, _ in self._parts])

    def _advance(self, state: State, word: str) -> tuple[float, State, int, int]:
        """A state is those of the models, each after its length."""
        state, total, longest, after = state or self.begin(sentence=False), 0.0, 0, []
        id = int(self.vocabulary.ids([word])[0]) if word != MARKS[BEGIN] else UNKNOWN
        for weight, (model, _, known) in zip(self._used, self._parts, strict=True):
            end = _LENGTH_BYTES + int.from_bytes(state[:_LENGTH_BYTES])
            log10, own, matched, _ = model._advance(state[_LENGTH_BYTES:end], word)
            if end > len(state) or math.isnan(log10):
                return math.nan, b"", 0, id
            if known[id]:
                total, longest = total + weight * 10**log10, max(longest, matched)
            state = state[end:]
            after.append(own)
        return math.log10(total) if total else -math.inf, _joined(after), longest, id

    def distribution(self, history: Ids) -> Floats:
        total = np.zeros(len(self.vocabulary))
        for weight, (model, ids, known) in zip(self._used, self._parts, strict=True):
            total += weight * known * model.distribution(ids[history])[ids]
        return total

    def tuned(self, inputs: Sequence[Input], reading: Reading) -> Self:
        """With the weights that make this text likeliest, found by EM from weights above 0."""
        notices = list(self.notices)
        batches = read_sentences(inputs, reading, self.vocabulary, notices)
        shares = np.concatenate(
            [
                np.empty((len(self.models), 0)),
                *parallel_map(self._shares, (b.tokens for b in batches)),
            ],
            axis=1,
        )
        if not shares.size:
            raise DataError(f"{describe(inputs)}: no data: there is no text to tune on")
        weights = np.array(self.weights)
        for _ in range(_MOST_STEPS):
            report("tuning the weights")
            old, weights = weights, weights * (shares @ (1 / (weights @ shares))) / shares.shape[1]
            if np.abs(weights - old).max() < _SETTLED:
                break
        weights = np.maximum(weights, _LEAST_WEIGHT)
        found = tuple((weights / weights.sum()).tolist())
        return replace(self, weights=found, notices=tuple(notices))

    def merged(self, *, threads: int | None = None, progress: Progress | None = None) -> Model:
        """One back-off model. An n-gram that any model lists has the mixture's probability."""
        parts = []
        with working(threads, progress):
            for weight, (model, ids, known) in zip(self._used, self._parts, strict=True):
                model = model.merged() if isinstance(model, Mixture) else model
                model = model.unpacked() if isinstance(model, PackedModel) else model
                if not isinstance(model, Model):
                    raise UsageError("only back-off models whose histories are words can be merged")
                parts.append(Part(model.trie, weight, ids, known))
            trie = merge(parts)
        made = [dict(getattr(model, "training", {})) for model in self.models]
        training = {"estimator": "mixture", "weights": list(self.weights), "models": made}
        return Model(trie, self.vocabulary, self.tokenizer, training, self.notices)

    def save(self, path: PathName, **work: Any) -> None:
        """Save the merged model."""
        self.merged(**work).save(path, **work)

    def __repr__(self) -> str:
        weights = ", ".join(f"{weight:.3g}" for weight in self.weights)
        return f"<Mixture of order {self.order}: {len(self.vocabulary):,} words, weights {weights}>"

    @property
    def _used(self) -> list[float]:
        return list(filter(None, self.weights))

    @cached_property
    def _parts(self) -> list[tuple[TextModel, Ids, Array]]:
        """Each model in use, its id for each of our words, and whether it knows that word."""
        models = [model for model, weight in zip(self.models, self.weights, strict=True) if weight]
        ids = [model.vocabulary.ids(self.vocabulary.spans) for model in models]
        unknown = np.arange(len(self.vocabulary)) == UNKNOWN
        return [(m, own, (own != UNKNOWN) | unknown) for m, own in zip(models, ids, strict=True)]

    def _each(self, tokens: Ids) -> Iterator[tuple[Floats, Bytes]]:
        for model, ids, known in self._parts:
            (log10, matched), knows = model.score_ids(ids[tokens].view(WordIds)), known[tokens]
            yield probabilities(log10) * knows, matched * knows

    def _shares(self, tokens: Ids) -> Floats:
        """A row of probabilities for each model, for the tokens that some model can predict."""
        shares = np.stack([probability for probability, _ in self._each(tokens)])
        return np.compress((tokens != BEGIN) & shares.any(axis=0), shares, axis=1)


def _joined(states: list[State]) -> State:
    return b"".join(len(state).to_bytes(_LENGTH_BYTES) + state for state in states)
