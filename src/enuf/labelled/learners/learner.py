"""What a learner is: it takes a sample of labelled rows, and gives a predictor."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from enuf.base.arrays import Array, Floats, Integers
from enuf.base.errors import UsageError
from enuf.labelled.features.features import Features
from enuf.labelled.labels import Labels
from enuf.metrics.metric import KINDS_IN_WORDS, LabelKind

Made = TypeVar("Made")

_BATCH_CELLS = 1 << 22


@dataclass(frozen=True)
class Sample:
    """Some rows to train on."""

    features: Features
    labels: Labels
    rows: Integers
    document: Integers
    """For each row of the table, a number that those which must stay together share."""
    seed: int = 0
    calibrated: bool = False
    """Whether the probabilities will be read, and not only the likeliest class."""
    _made: dict[str, Any] = field(default_factory=dict, init=False)

    def once(self, key: str, make: Callable[[], Made]) -> Made:
        """Work that the learners of one sample share."""
        if key not in self._made:
            self._made[key] = make()
        made: Made = self._made[key]
        return made

    def fitted(self, learner: "Learner") -> "Predictor":
        return self.once(f"fitted {learner.name}", lambda: learner.fit(self))

    def parts(self, count: int) -> Integers:
        """For each of `rows`, one of this many random parts. A document stays whole."""
        documents, document = np.unique(self.document[self.rows], return_inverse=True)
        return np.random.default_rng(self.seed).permutation(len(documents))[document] % count

    def only(self, chosen: Array) -> "Sample":
        return Sample(self.features, self.labels, self.rows[chosen], self.document, self.seed)


class Predictions(NamedTuple):
    """For each row."""

    value: Array
    """As in `Labels.values`."""
    confidence: Floats
    """The probability of that value, or NaN for a number."""
    probabilities: Floats | None = None
    """That of every class, if they were asked for."""


class Predictor(ABC):
    """A trained model. All that it needs is in `arrays`, so its file holds no code."""

    kind: LabelKind

    @property
    @abstractmethod
    def outputs(self) -> int:
        """As in `Labels`."""

    @abstractmethod
    def estimates(self, features: Features, rows: Integers) -> Floats:
        """By row and output, as in `Labels.targets`: a probability or a number."""

    def arrays(self) -> dict[str, Array]:
        raise UsageError("only pickle could save this model, so save it yourself from Python")

    def predict(
        self,
        features: Features,
        rows: Integers,
        boost: Floats | None = None,
        probabilities: bool = False,
    ) -> Predictions:
        """`boost` multiplies each class's odds before the likeliest is taken."""
        batches = np.array_split(rows, 1 + len(rows) * self.outputs // _BATCH_CELLS)
        parts = [self.decide(self.estimates(features, it), boost, probabilities) for it in batches]
        columns: Any = zip(*parts, strict=True)
        return Predictions._make(it[0] if it[0] is None else np.concatenate(it) for it in columns)

    def decide(self, estimates: Floats, boost: Floats | None, keep: bool) -> Predictions:
        if self.kind == "numbers":
            return Predictions(estimates[:, 0].astype(float), np.full(len(estimates), np.nan))
        if self.kind == "sets":
            value = estimates * (1 if boost is None else boost) > 1 - estimates
            sure = np.where(value, estimates, 1 - estimates).prod(axis=1)
        else:
            if self.outputs == 1:
                estimates = np.hstack([1 - estimates, estimates])
            value = (estimates if boost is None else estimates * boost).argmax(axis=1)
            sure = estimates[np.arange(len(value)), value]
        return Predictions(value, sure, estimates if keep else None)


class Learner(ABC):
    name: str
    title: str
    """What a verdict calls its model."""
    kinds: ClassVar[tuple[LabelKind, ...]] = ("classes", "sets", "numbers")

    @abstractmethod
    def fit(self, sample: Sample) -> Predictor: ...

    def test(
        self, sample: Sample, rows: Integers, boost: Floats | None, probabilities: bool
    ) -> Predictions:
        """What a model of the sample says of these rows."""
        return sample.fitted(self).predict(sample.features, rows, boost, probabilities)

    def restore(self, arrays: Mapping[str, Array], features: Features, labels: Labels) -> Predictor:
        """A predictor from its `arrays`. Check each with `require` before a kernel sees it."""
        raise ValueError(f"{self.name} has no stored form")

    def objection(self, features: Features, labels: Labels) -> str | None:
        """Why it cannot learn from this data, if it cannot."""
        return (
            None
            if labels.kind in self.kinds
            else f"it does not learn {KINDS_IN_WORDS[labels.kind]}"
        )

    def is_worth_trying(self, features: Features, labels: Labels) -> bool:
        """Whether it could be the best for such data."""
        return self.objection(features, labels) is None

    def prepared(self, features: Features) -> Features:
        """The features that it learns from, where it makes its own."""
        return features


def probabilities_from(scores: Floats, kind: LabelKind) -> Floats:
    """The softmax over classes, or else the logistic function of each score."""
    if kind == "sets" or scores.shape[1] == 1:
        return np.asarray(0.5 + 0.5 * np.tanh(scores / 2))
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=1, keepdims=True))


def with_prefix(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def without_prefix(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    start = f"{prefix}."
    return {name.removeprefix(start): it for name, it in arrays.items() if name.startswith(start)}
