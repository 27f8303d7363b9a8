"""A linear model: a support vector machine for classes, and ridge regression for numbers.

N-grams are weighted by TF-IDF, and more where the training rows that have them share a class.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from enuf.base.arrays import Array, Floats, Integers
from enuf.base.container import stored
from enuf.labelled.features.features import Features
from enuf.labelled.features.weighting import Weighting
from enuf.labelled.labels import Labels
from enuf.labelled.learners.coordinate_descent import multiply, ridge_for, solve
from enuf.labelled.learners.learner import Learner, Predictor, Sample, probabilities_from
from enuf.labelled.learners.shortlist import ShortlistModel, fit_shortlisted
from enuf.metrics.metric import LabelKind

_MOST_OUTPUTS = 256
_MOST_WEIGHTS = 1 << 26
_SLOPES = np.geomspace(0.25, 32, 22)
_CALIBRATION_PARTS, _CALIBRATION_ROWS = 5, 5000


@dataclass(frozen=True)
class LinearModel(Predictor):
    kind: LabelKind
    weighting: Weighting
    weights: Floats
    """By feature and output. The last row is the intercept's."""
    calibration: Floats
    """A slope and an offset, from a margin to a number or to log odds."""

    @property
    def outputs(self) -> int:
        return self.weights.shape[1]  # type: ignore[no-any-return]

    def margins(self, features: Features, rows: Integers) -> Floats:
        margins = np.empty((len(rows), self.outputs), np.float32)
        multiply(self.weighting.apply(features, rows), self.weights, margins)
        return margins

    def estimates(self, features: Features, rows: Integers) -> Floats:
        scores = self.margins(features, rows) * self.calibration[0] + self.calibration[1]
        return scores if self.kind == "numbers" else probabilities_from(scores, self.kind)

    def arrays(self) -> dict[str, Array]:
        own = {"weights": self.weights, "calibration": self.calibration}
        return own | self.weighting.arrays()

    @classmethod
    def restore(cls, arrays: Mapping[str, Array], features: Features, labels: Labels) -> Self:
        weighting = Weighting.restore(arrays, features)
        weights = stored(arrays, "weights", np.float32, (weighting.width + 1, labels.outputs))
        return cls(labels.kind, weighting, weights, stored(arrays, "calibration", np.float64, (2,)))


class Linear(Learner):
    name, title = "linear", "a linear model"

    def fit(self, sample: Sample) -> Predictor:
        fit = fit_shortlisted if _has_many_classes(sample.labels) else fit_linear
        model = fit(sample)
        if not sample.calibrated or model.kind == "numbers":
            return model
        return replace(model, calibration=np.array([_platt_slope(fit, sample), 0.0]))

    def restore(self, arrays: Mapping[str, Array], features: Features, labels: Labels) -> Predictor:
        kind = ShortlistModel if _has_many_classes(labels) else LinearModel
        return kind.restore(arrays, features, labels)


def fit_linear(sample: Sample) -> LinearModel:
    return sample.once("linear", lambda: _fit(sample))


def _has_many_classes(labels: Labels) -> bool:
    return labels.kind == "classes" and labels.outputs > _MOST_OUTPUTS


def _fit(sample: Sample) -> LinearModel:
    labels, rows = sample.labels, sample.rows
    weighting = Weighting.of(sample.features, labels, rows, _MOST_WEIGHTS // labels.outputs)
    if labels.kind == "numbers":
        numbers = labels.values[rows]
        calibration = np.array([numbers.std() or 1, numbers.mean()])
        targets = ((numbers - calibration[1]) / calibration[0]).astype(np.float32)[:, None]
    else:
        calibration = np.array([2.5 if labels.outputs == 1 or labels.kind == "sets" else 5.0, 0])
        targets = 2 * labels.targets(rows) - 1
    weights = np.zeros((weighting.width + 1, labels.outputs), np.float32)
    x, everything = weighting.apply(sample.features, rows), np.arange(len(rows))
    solve(
        x,
        everything,
        targets,
        ridge_for(weighting, len(rows)),
        labels.kind != "numbers",
        sample.seed,
        weights,
    )
    return LinearModel(labels.kind, weighting, weights, calibration)


def _platt_slope(fit: Callable[[Sample], Any], sample: Sample) -> float:
    """The slope under which a model of most of the rows finds the others' labels likeliest."""
    held, kind = sample.parts(_CALIBRATION_PARTS) == 0, sample.labels.kind
    if held.all():
        return 1.0
    rows = sample.rows[held][: min(_CALIBRATION_ROWS, 2**20 // sample.labels.outputs + 100)]
    margins = fit(sample.only(~held)).margins(sample.features, rows)
    truth, doubt = sample.labels.targets(rows), 1 / (len(rows) + 2)
    is_one_of = kind != "sets" and truth.shape[1] > 1
    truth += doubt * ((1 / truth.shape[1] if is_one_of else 0.5) - truth)  # so the slope is finite

    def likelihood(slope: float) -> float:
        p = probabilities_from(slope * margins.astype(float), kind).clip(1e-15, 1 - 1e-15)
        return float((truth * np.log(p) + (0 if is_one_of else (1 - truth) * np.log1p(-p))).sum())

    return float(max(_SLOPES, key=likelihood))
