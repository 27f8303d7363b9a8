"""The mean of a forest and boosted trees. They err differently, so it often beats both."""

from collections.abc import Mapping
from dataclasses import dataclass

from enuf.base.arrays import Array, Floats, Integers
from enuf.labelled.features.features import Features
from enuf.labelled.labels import Labels
from enuf.labelled.learners.boosting import Boosting
from enuf.labelled.learners.forest import Forest
from enuf.labelled.learners.learner import Predictor, Sample, with_prefix, without_prefix
from enuf.metrics.metric import LabelKind


@dataclass(frozen=True)
class Average(Predictor):
    kind: LabelKind
    forest: Predictor
    boosting: Predictor

    @property
    def outputs(self) -> int:
        return self.forest.outputs

    def estimates(self, features: Features, rows: Integers) -> Floats:
        return (self.forest.estimates(features, rows) + self.boosting.estimates(features, rows)) / 2

    def arrays(self) -> dict[str, Array]:
        return with_prefix("forest", self.forest.arrays()) | with_prefix(
            "boosting", self.boosting.arrays()
        )


class Ensemble(Boosting):
    name, title = "ensemble", "a forest averaged with boosted trees"

    def fit(self, sample: Sample) -> Predictor:
        return Average(sample.labels.kind, sample.fitted(Forest()), sample.fitted(Boosting()))

    def estimates(self, sample: Sample, rows: Integers) -> Floats:
        return (Forest().estimates(sample, rows) + Boosting().estimates(sample, rows)) / 2

    def restore(self, arrays: Mapping[str, Array], features: Features, labels: Labels) -> Predictor:
        parts = (
            it.restore(without_prefix(it.name, arrays), features, labels)
            for it in (Forest(), Boosting())
        )
        return Average(labels.kind, *parts)
