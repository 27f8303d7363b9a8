"""A model that any other learner makes of a table's features, and its form in an .enuf file."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self, get_args

import numpy as np

from enuf.base.arrays import Array, Floats, Integers
from enuf.base.container import Container, require, stored
from enuf.data.tables.stored_texts import store_texts, stored_texts
from enuf.data.tables.table import Table
from enuf.labelled.dataset import Dataset
from enuf.labelled.features.features import Features
from enuf.labelled.features.fields import FIELDS, Field
from enuf.labelled.labels import Labels
from enuf.labelled.learners.learner import (
    Learner,
    Predictions,
    Predictor,
    with_prefix,
    without_prefix,
)
from enuf.labelled.learners.registry import LEARNERS
from enuf.labelled.trained import Trained, stored_as
from enuf.metrics.metric import KINDS_IN_WORDS, LabelKind

KIND = "labelled"


@dataclass(frozen=True)
class FeatureModel(Trained):
    learner: str
    fields: tuple[Field, ...]
    predictor: Predictor
    boost: Floats | None

    @classmethod
    def fit(cls, dataset: Dataset, learner: Learner, seed: int) -> Self:
        labels, rows = dataset.goal.labels, dataset.holdout.documents.rows
        return cls(
            learner.name,
            tuple(dataset.features.fields),
            learner.fit(replace(dataset.sample(rows, seed), calibrated=True)),
            dataset.goal.boost(rows),
            label=labels.column,
            kind=labels.kind,
            names=labels.names,
            given=labels.as_given(dataset.features.table),
            instances=len(rows),
            notices=dataset.notices,
        )

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(each.name for each in self.fields))

    @property
    def levels(self) -> list[str]:
        return [self.learner]

    def predict(self, table: Table, probabilities: bool) -> tuple[Predictions, Integers]:
        features, rows = Features(table, self.fields), np.arange(table.rows)
        return self.predictor.predict(features, rows, self.boost, probabilities), 0 * rows

    def info(self) -> dict[str, Any]:
        return {
            "kind": "regressor" if self.kind == "numbers" else "classifier",
            "label": self.label,
            "learner": self.learner,
            "learns": KINDS_IN_WORDS[self.kind],
            "features": self.columns,
            "instances": self.instances,
            "values": len(self.names),
        }

    def parameters(self) -> dict[str, Any]:
        return {"learner": self.learner, "features": self.columns}

    def contents(self) -> tuple[str, dict[str, Any], dict[str, Array]]:
        kinds = {kind: name for name, kind in FIELDS.items()}
        facts = {
            "label": self.label,
            "label_kind": self.kind,
            "learner": self.learner,
            "instances": self.instances,
            "fields": [(kinds[type(each)], each.name) for each in self.fields],
        }
        arrays = with_prefix("model", self.predictor.arrays()) | store_texts("labels", self.names)
        arrays |= {} if self.boost is None else {"boost": self.boost}
        for place, field in enumerate(self.fields):
            for name, held in (
                (f"field.{place}.{it.name}", getattr(field, it.name)) for it in fields(field)[1:]
            ):
                arrays |= {name: held} if isinstance(held, np.ndarray) else store_texts(name, held)
        return KIND, facts, arrays


def read_feature_model(container: Container) -> FeatureModel:
    """Call this inside `checking`."""
    facts, arrays = container.facts, container.arrays
    found = tuple(
        _field(FIELDS[kind], str(name), without_prefix(f"field.{place}", arrays))
        for place, (kind, name) in enumerate(facts["fields"])
    )
    label, kind, names = str(facts["label"]), facts["label_kind"], stored_texts(arrays, "labels")
    require(
        found and kind in get_args(LabelKind) and (kind == "numbers" or len(names)),
        "it has no labels",
    )
    learner, empty = LEARNERS[facts["learner"]](), np.zeros(0, np.int64)
    require(kind in learner.kinds, "its learner does not suit its labels")
    features, labels = (
        Features(Table({}, empty, {0: ""}), found),
        Labels(label, kind, names, empty, empty),
    )
    return FeatureModel(
        learner.name,
        found,
        learner.restore(without_prefix("model", arrays), features, labels),
        stored(arrays, "boost", np.float32, (len(names),)) if "boost" in arrays else None,
        label=label,
        kind=kind,
        names=names,
        given=stored_as(names, facts["label_type"]),
        instances=int(facts["instances"]),
    )


def _field(kind: type[Field], name: str, arrays: Mapping[str, Array]) -> Field:
    parts = (it.name for it in fields(kind)[1:])
    field = kind(
        name, *(arrays[it].copy() if it in arrays else stored_texts(arrays, it) for it in parts)
    )
    require(field.is_sound(), f"its feature {name!r} makes no sense")
    return field
