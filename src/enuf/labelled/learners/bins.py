"""Lauer's bins as one learner among others, with a chain that each sample chooses for itself."""

from dataclasses import dataclass

from enuf.base.arrays import Floats, Integers
from enuf.counting.bins.binning import Binning
from enuf.counting.bins.forward_selection import Candidates
from enuf.counting.bins.instances import LabelledInstances, Placed
from enuf.labelled.count_rule import CountRule
from enuf.labelled.features.features import Features
from enuf.labelled.features.fields import Category, Number
from enuf.labelled.labels import Labels
from enuf.labelled.learners.learner import Learner, Predictions, Predictor, Sample
from enuf.metrics.metric import LabelKind
from enuf.models.decisions import Decider

_MOST_CELLS = 1 << 22
_MOST_NUMBERS = 3


@dataclass(frozen=True)
class BinsPredictor(Predictor):
    """For the rows of one table, which are already `placed`."""

    placed: Placed
    decider: Decider
    kind: LabelKind = "classes"

    @property
    def outputs(self) -> int:
        return 1 if self.placed.values == 2 else self.placed.values

    def estimates(self, features: Features, rows: Integers) -> Floats:
        return self.decider.decide(self.placed, rows, True).distribution[:, -self.outputs :]

    def predict(
        self,
        features: Features,
        rows: Integers,
        boost: Floats | None = None,
        probabilities: bool = False,
    ) -> Predictions:
        if boost is not None:
            return super().predict(features, rows, boost, probabilities)
        choices = self.decider.decide(self.placed, rows, probabilities)
        return Predictions(
            choices.value, choices.probability, choices.distribution if probabilities else None
        )


class Bins(Learner):
    name, title = "bins", "a look-up table"
    kinds = ("classes",)

    def is_worth_trying(self, features: Features, labels: Labels) -> bool:
        """Trees cut many numbers better than steps do, and in less time."""
        names = _columns(features)
        numbers = sum(type(each) is Number for each in features.fields)
        suits = (
            len(labels.names) > 1
            and 0 < len(names) * features.table.rows <= _MOST_CELLS
            and numbers <= max(_MOST_NUMBERS, len(names) / 2)
        )
        return suits and super().is_worth_trying(features, labels)

    def fit(self, sample: Sample) -> Predictor:
        features, label, rule = sample.features, sample.labels.column, CountRule(seed=sample.seed)
        table = features.table
        candidates = features.once(
            "candidates", lambda: Candidates.of(table, label, _columns(features), sample.document)
        )
        chain, _ = candidates.choose(sample.rows)
        placed = features.once(
            chain, lambda: Binning.of(table, label, chain).instances(table).placed
        )
        counts = LabelledInstances(sample.rows, placed=placed).count()
        return BinsPredictor(placed, rule.decider(chain, counts))


def _columns(features: Features) -> list[str]:
    return [each.name for each in features.fields if type(each) in (Category, Number)]
