"""A table made ready for learning: its labels, its features, and how its rows are held out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from enuf.base.arrays import Integers
from enuf.base.errors import DataError
from enuf.data.folds import deal
from enuf.data.leaks.holdout import Holdout
from enuf.forecasting.measuring.curves import on_threads
from enuf.labelled.columns import Columns
from enuf.labelled.features.features import Features
from enuf.labelled.features.inference import infer_features
from enuf.labelled.goal import Goal
from enuf.labelled.label_kind import kind_of_label
from enuf.labelled.labels import Labels
from enuf.labelled.learners.learner import Learner, Sample
from enuf.labelled.learners.registry import candidates
from enuf.labelled.refusals import check_learnable
from enuf.metrics.metric import LabelKind, Outcome
from enuf.metrics.registry import METRICS

_PARTS = 4


@dataclass(frozen=True)
class Dataset:
    features: Features
    goal: Goal
    holdout: Holdout
    document: Integers
    """As in `Sample`."""
    learners: Sequence[Learner]
    notices: tuple[str, ...]

    @classmethod
    def of(
        cls,
        columns: Columns,
        learner: Learner | None = None,
        metrics: Sequence[str] = (),
        positive: object = None,
        kinds: Sequence[LabelKind] = (),
    ) -> Self:
        """A program that says which `kinds` its label may be is trusted with its columns too."""
        table = columns.table
        features, notices = infer_features(table, columns.features, columns.is_named, bool(kinds))
        possible = kinds or (METRICS[metrics[0]].kinds if metrics else ())
        kind = kind_of_label(
            columns,
            features,
            ("classes", "sets", "tags") if positive is not None and not possible else possible,
        )
        labels = Labels.read(table, columns.label, kind)
        if not labels.known.any() or (kind != "numbers" and not len(labels.names)):
            raise DataError(f"{table.name}: no row has a label in column {columns.label!r}")
        if not kinds:
            check_learnable(columns, features, labels, is_sure=bool(possible))
        goal, learners = Goal.of(labels, metrics, positive), candidates(learner, features, labels)
        holdout = columns.holdout(labels)
        notices = [*labels.notices(table), *notices]
        return cls(
            learners[0].prepared(features),
            goal,
            holdout,
            holdout.document(table.rows),
            learners,
            tuple(notices),
        )

    def outcome(self, learner: Learner, training: Integers, test: Integers, seed: int) -> Outcome:
        """What a model of some rows says of others."""
        goal, predictor = self.goal, learner.fit(self.sample(training, seed))
        said = predictor.predict(
            self.features, test, goal.boost(training), goal.needs_probabilities
        )
        return goal.outcome(test, said, self.features.opens if goal.labels.kind == "tags" else None)

    def held_out(self, learner: Learner, seed: int) -> tuple[Integers, Outcome]:
        """The test rows and their outcome: the user's own, or each quarter after the others."""
        holdout = self.holdout
        if holdout.test is not None:
            return holdout.test.rows, self.outcome(
                learner, holdout.documents.rows, holdout.test.rows, seed
            )
        folds = deal(holdout.documents, seed, holdout.strata, holdout.is_whole)
        everything = np.arange(len(folds))
        parts = np.array_split(everything, min(_PARTS, len(folds)))
        pairs = [(folds.take(np.delete(everything, it)).rows, folds.take(it).rows) for it in parts]
        outcomes = list(
            on_threads(lambda pair: self.outcome(learner, pair[0], pair[1], seed), pairs)
        )
        return np.concatenate([test for _, test in pairs]), Outcome.joined(outcomes)

    def sample(self, rows: Integers, seed: int) -> Sample:
        calibrated = self.goal.needs_calibration
        return Sample(self.features, self.goal.labels, rows, self.document, seed, calibrated)
