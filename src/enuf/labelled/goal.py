"""What a model is judged by: the metrics, the main one first, and the class of interest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from enuf.base.arrays import Array, Floats, Integers
from enuf.base.errors import OptionError, UsageError
from enuf.data.tables.arrow import pa
from enuf.data.tables.classes import class_places
from enuf.data.tables.table import listed
from enuf.forecasting.measuring.measurement import Statistics
from enuf.labelled.labels import Labels
from enuf.labelled.learners.learner import Predictions
from enuf.metrics.entity_f1 import are_entity_tags
from enuf.metrics.metric import KINDS_IN_WORDS, Metric, Outcome
from enuf.metrics.registry import METRICS

_DOMINANT = 0.85  # where one class has this share of the rows, accuracy misleads
_YES = ("1", "1.0", "true", "yes", "y", "pos", "positive")
_BOOST = 0.35  # with it, the threshold for a rare class lies near half of its usual F1
_MOST_RANKED_CLASSES = 256


@dataclass(frozen=True)
class Goal:
    labels: Labels
    names: tuple[str, ...]
    metrics: dict[str, Metric]
    positive: int | None
    favours_rare: bool
    """Whether the main metric was asked for, and rewards naming rare classes."""

    @classmethod
    def of(cls, labels: Labels, asked: Sequence[str] = (), positive: object = None) -> Self:
        names = tuple(labels.names.to_pylist())
        seen = _class_sizes(labels, np.flatnonzero(labels.known))
        place = _positive(labels, names, seen, positive)
        usual = _usual_metrics(labels, names, seen, positive is not None)
        metrics = {}
        for name in dict.fromkeys([*asked, *(usual[-1:] if asked else usual)]):
            metric = METRICS[name]
            if labels.kind not in metric.kinds or (
                name == "entity_f1" and not are_entity_tags(names)
            ):
                held = "no tags like B-PER" if name == "entity_f1" else KINDS_IN_WORDS[labels.kind]
                raise UsageError(
                    f"{name} cannot judge column {labels.column!r}, which holds {held}"
                )
            if metric.needs_probabilities and len(names) > _MOST_RANKED_CLASSES:
                raise UsageError(f"{name} takes at most {_MOST_RANKED_CLASSES} classes")
            if metric.follows_positive and place is not None:
                metric = replace(metric, label=f"{metric.label} for {names[place][:40]!r}")
            elif metric.follows_positive:
                pooled = labels.kind == "sets" and not metric.needs_probabilities
                metric = replace(metric, label=f"{'micro' if pooled else 'macro'}-{metric.label}")
            metrics[name] = metric
        favours_rare = bool(asked) and METRICS[asked[0]].favours_rare
        return cls(labels, names, metrics, place, favours_rare)

    @property
    def main(self) -> str:
        return next(iter(self.metrics))

    @property
    def needs_probabilities(self) -> bool:
        return any(each.needs_probabilities for each in self.metrics.values())

    @property
    def needs_calibration(self) -> bool:
        return self.favours_rare or "log_loss" in self.metrics

    def class_sizes(self, rows: Integers) -> Integers:
        return _class_sizes(self.labels, rows)

    def boost(self, rows: Integers) -> Floats | None:
        """For a model of these rows, the factor on each class's odds (Menon and others, 2021)."""
        if not self.favours_rare:
            return None
        share = (self.class_sizes(rows) + 1) / (len(rows) + 2)
        boost = (
            np.maximum((1 - share) / share, 1) if self.labels.kind == "sets" else 1 / share
        ) ** _BOOST
        return np.asarray(boost, np.float32)

    def outcome(self, rows: Integers, predictions: Predictions, opens: Array | None) -> Outcome:
        truth, said = self.labels.values, predictions
        centre = float(truth[self.labels.known.argmax()]) if self.labels.kind == "numbers" else 0.0
        opens = None if opens is None else opens[rows]
        return Outcome(
            truth[rows], said.value, self.names, said.probabilities, self.positive, opens, centre
        )

    def statistics(self, outcome: Outcome) -> dict[str, Statistics]:
        return {
            name: Statistics(partial(_of_part, it, outcome), it.score)
            for name, it in self.metrics.items()
        }

    def baseline(self) -> tuple[str, float] | None:
        """The answer that needs no model, in words, and its error or RMSE."""
        rows = np.flatnonzero(self.labels.known)
        if self.labels.kind == "numbers":
            return "the mean", float(self.labels.values[rows].std())
        if self.labels.kind == "sets":
            return None
        seen = self.class_sizes(rows)
        return repr(self.names[seen.argmax()][:60]), float(1 - seen.max() / len(rows))


def _of_part(metric: Metric, outcome: Outcome, rows: slice) -> Floats:
    return metric.statistics(outcome.part(rows))


def _class_sizes(labels: Labels, rows: Integers) -> Integers:
    if labels.kind == "numbers":
        return np.zeros(0, int)
    values = labels.values[rows]
    return np.asarray(
        values.sum(axis=0) if values.ndim == 2 else np.bincount(values, minlength=len(labels.names))
    )


def _positive(labels: Labels, names: tuple[str, ...], seen: Integers, given: object) -> int | None:
    """Of two classes, by default the rare one, or else the one that says yes, or else the rarer."""
    if given is None:
        if labels.kind != "classes" or len(names) != 2:
            return None
        yes = [place for place, name in enumerate(names) if name.casefold() in _YES]
        return yes[0] if yes and seen.max() < _DOMINANT * seen.sum() else int(seen.argmin())
    place = int(class_places(labels.names, pa.array([str(given).strip()], pa.large_string()))[0])
    if place < 0:
        choices = f"the labels are {listed(names)}" if names else "the label is a number"
        raise OptionError("positive", f"cannot be {given!r}: {choices}")
    return place


def _usual_metrics(
    labels: Labels, names: tuple[str, ...], seen: Integers, has_positive: bool
) -> list[str]:
    """The last is always measured."""
    if labels.kind == "numbers":
        return ["rmse"]
    if labels.kind == "tags" and are_entity_tags(names):
        return ["entity_f1", "error"]
    if labels.kind == "sets" or has_positive:
        return ["f1", "error"]
    if len(names) > 1 and seen.max() >= _DOMINANT * seen.sum():
        return ["f1", "average_precision", "error"] if len(names) == 2 else ["macro_f1", "error"]
    return ["error"]
