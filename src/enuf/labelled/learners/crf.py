"""A linear-chain conditional random field (Lafferty and others, 2001), trained by AdaGrad.

The forward pass drops tags that have next to no chance, so hundreds of tags cost little more than
a few. Training hides features at random, so that spelling and context each learn to do the job.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from enuf.base.arrays import MISSING, Array, Floats, Integers
from enuf.base.container import stored
from enuf.base.hashing import below, mix
from enuf.base.kernel import inline, kernel
from enuf.data.documents import positions
from enuf.labelled.features.features import Features, Sparse
from enuf.labelled.features.weighting import Weighting
from enuf.labelled.labels import Labels
from enuf.labelled.learners.learner import Learner, Predictions, Predictor, Sample
from enuf.metrics.metric import LabelKind

_MOST_TAGS = 2000
_MOST_WEIGHTS = 1 << 25
_EPOCHS = 8
_RATE = 0.15
_HIDDEN = 25  # features in a hundred
_NEGLIGIBLE = 1e-5
_LEAST_GRADIENT = 2e-3
_LONGEST = 1000  # a longer sentence is taken in pieces


class _Chain(NamedTuple):
    emission: Floats
    """By feature and tag."""
    transition: Floats
    """By the tag before, or one more for the start, and the tag."""


class _Work(NamedTuple):
    """Most are by token and tag."""

    factor: Floats
    """exp(transition)."""
    potential: Floats
    forward: Floats
    marginal: Floats
    expected: Floats
    """How often each transition is expected."""

    @classmethod
    def of(cls, chain: _Chain) -> "_Work":
        potential, forward, marginal = np.empty((3, _LONGEST, chain.emission.shape[1]), np.float32)
        factor = np.exp(chain.transition.clip(-20, 20))
        return cls(factor, potential, forward, marginal, np.zeros_like(factor))


@dataclass(frozen=True)
class Tagger(Predictor):
    kind: LabelKind
    weighting: Weighting
    """Only its places are used."""
    chain: _Chain

    @property
    def outputs(self) -> int:
        return int(self.chain.emission.shape[1])

    def estimates(self, features: Features, rows: Integers) -> Floats:
        return np.asarray(self.predict(features, rows, probabilities=True).probabilities)

    def predict(
        self,
        features: Features,
        rows: Integers,
        boost: Floats | None = None,
        probabilities: bool = False,
    ) -> Predictions:
        """The likeliest sequence, with each tag's marginal probability."""
        tags, sure = np.empty(len(rows), np.int64), np.empty(len(rows))
        marginals = np.empty((len(rows) * probabilities, self.outputs), np.float32)
        text = _Text.of(features, rows, self.weighting)
        _tag(text, self.chain, _Work.of(self.chain), tags, sure, marginals)
        return Predictions(tags, sure, marginals if probabilities else None)

    def arrays(self) -> dict[str, Array]:
        return self.chain._asdict() | self.weighting.arrays()


class _Text(NamedTuple):
    x: Sparse
    place: Integers
    rows: Integers
    starts: Integers
    """Of the sentences among `rows`, then the end."""

    @classmethod
    def of(cls, features: Features, rows: Integers, weighting: Weighting) -> "_Text":
        opens = features.opens[rows] | (np.diff(rows, prepend=-2) != 1)
        starts = np.append(np.flatnonzero(positions(opens) % _LONGEST == 0), len(rows))
        return cls(features.sparse, weighting.place, rows.astype(np.int64), starts)


class Crf(Learner):
    name, title = "crf", "a conditional random field"
    kinds = ("tags",)

    def objection(self, features: Features, labels: Labels) -> str | None:
        if labels.outputs > _MOST_TAGS:
            return f"it takes at most {_MOST_TAGS:,} tags"
        return super().objection(features, labels)

    def fit(self, sample: Sample) -> Predictor:
        labels, tags = sample.labels, sample.labels.outputs
        weighting = Weighting.of(sample.features, labels, sample.rows, _MOST_WEIGHTS // tags)
        chain, squares = (
            _Chain(
                np.full((weighting.width, tags), it, np.float32),
                np.full((tags + 1, tags), it, np.float32),
            )
            for it in (0, 0.1)
        )
        text, work = _Text.of(sample.features, sample.rows, weighting), _Work.of(chain)
        truth, random = (
            labels.values[sample.rows].astype(np.int64),
            np.random.default_rng(sample.seed),
        )
        for seed in random.integers(2**62, size=_EPOCHS):
            _epoch(
                text, truth, random.permutation(len(text.starts) - 1), seed, chain, squares, work
            )
        chain.emission[:] *= 1 - _HIDDEN / 100
        return Tagger(labels.kind, weighting, chain)

    def restore(self, arrays: Mapping[str, Array], features: Features, labels: Labels) -> Predictor:
        weighting, tags = Weighting.restore(arrays, features), labels.outputs
        emission = stored(arrays, "emission", np.float32, (weighting.width, tags))
        transition = stored(arrays, "transition", np.float32, (tags + 1, tags))
        return Tagger(labels.kind, weighting, _Chain(emission, transition))


@kernel
def _epoch(
    text: _Text,
    truth: Integers,
    order: Integers,
    seed: int,
    chain: _Chain,
    squares: _Chain,
    work: _Work,
) -> None:
    """One step for each sentence, in this order. `squares` sums each weight's squared gradients."""
    tags, random = len(chain.transition) - 1, mix(0, seed)
    for sentence in order:
        first, last = text.starts[sentence], text.starts[sentence + 1]
        _infer(text, first, last, chain, random, _HIDDEN, work)
        for token in range(first, last):
            row, marginal = text.rows[token], work.marginal[token - first]
            marginal[truth[token]] -= 1
            work.expected[truth[token - 1] if token > first else tags, truth[token]] -= 1
            for k in range(tags):
                if abs(marginal[k]) > _LEAST_GRADIENT:
                    for at in range(text.x.start[row], text.x.start[row + 1]):
                        feature = _feature(text, at, random, _HIDDEN)
                        if feature != MISSING:
                            _step(chain.emission, squares.emission, feature, k, marginal[k])
        for token in range(first, last):
            for before in range(tags + 1):
                if before == tags or before == truth[token] or work.forward[token - first, before]:
                    for k in range(tags):
                        gradient = work.expected[before, k]
                        if abs(gradient) > _LEAST_GRADIENT:
                            _step(chain.transition, squares.transition, before, k, gradient)
                            work.factor[before, k] = np.exp(chain.transition[before, k])
                            work.expected[before, k] = 0


@inline
def _step(weights: Floats, squares: Floats, row: int, k: int, gradient: float) -> None:
    """AdaGrad's step on one weight."""
    squares[row, k] += gradient * gradient
    weights[row, k] -= np.float32(_RATE) * gradient / np.sqrt(squares[row, k])


@inline
def _feature(text: _Text, at: int, random: Any, hidden: int) -> int:
    """The feature at this place of x, or MISSING if training lacked it or it is hidden."""
    return MISSING if below(mix(random, at), 100) < hidden else text.place[text.x.column[at]]


@kernel
def _infer(
    text: _Text, first: int, last: int, chain: _Chain, random: Any, hidden: int, work: _Work
) -> None:
    """The forward-backward algorithm on one sentence: sets `marginal`, and adds to `expected`."""
    factor, forward, marginal = work.factor, work.forward, work.marginal
    tags = len(chain.transition) - 1
    for t in range(last - first):
        row, potential = text.rows[first + t], work.potential[t]
        for k in range(tags):
            potential[k], forward[t, k], marginal[t, k] = 0, 0 if t else factor[tags, k], 0
        for at in range(text.x.start[row], text.x.start[row + 1]):
            feature = _feature(text, at, random, hidden)
            if feature != MISSING:
                for k in range(tags):
                    potential[k] += chain.emission[np.uint64(feature), k]
        for before in range(tags if t else 0):
            share = forward[t - 1, before]
            if share:
                for k in range(tags):
                    forward[t, k] += share * factor[before, k]
        top, total = potential.max(), np.float32(1e-30)
        for k in range(tags):
            potential[k] = np.exp(potential[k] - top) if potential[k] > top - 20 else 0
            total += forward[t, k] * potential[k]
        for k in range(tags):
            potential[k] /= total
            forward[t, k] *= potential[k]
            forward[t, k] *= forward[t, k] > _NEGLIGIBLE
    for k in range(tags):
        marginal[last - first - 1, k] = forward[last - first - 1, k]
    for t in range(last - first - 1, -1, -1):
        for k in range(tags):
            if not marginal[t, k]:
                continue
            onward = marginal[t, k] / forward[t, k] * work.potential[t, k]
            work.expected[tags, k] += 0 if t else marginal[t, k]
            for before in range(tags if t else 0):
                if forward[t - 1, before]:
                    both = forward[t - 1, before] * factor[before, k] * onward
                    marginal[t - 1, before] += both
                    work.expected[before, k] += both


@kernel
def _tag(
    text: _Text, chain: _Chain, work: _Work, tags: Integers, sure: Floats, marginals: Floats
) -> None:
    """Viterbi's path and its tags' probabilities. `marginals` gets all, if it has room."""
    count = len(chain.transition) - 1
    best, came_from = np.empty((_LONGEST, count)), np.zeros((_LONGEST, count), np.int32)
    for sentence in range(len(text.starts) - 1):
        first, last = text.starts[sentence], text.starts[sentence + 1]
        _infer(text, first, last, chain, np.uint64(0), 0, work)
        for t in range(last - first):
            for k in range(count):
                best[t, k] = 0 if t or not work.forward[t, k] else work.factor[count, k]
                for before in range(count if t and work.forward[t, k] else 0):
                    score = best[t - 1, before] * work.factor[before, k]
                    if score > best[t, k]:
                        best[t, k], came_from[t, k] = score, before
                best[t, k] *= work.potential[t, k]
            best[t] /= best[t].max() + 1e-300
        tag = best[last - first - 1].argmax()
        for t in range(last - first - 1, -1, -1):
            tags[first + t], sure[first + t] = tag, work.marginal[t, tag]
            for k in range(count if len(marginals) else 0):
                marginals[first + t, k] = work.marginal[t, k]
            tag = came_from[t, tag]
