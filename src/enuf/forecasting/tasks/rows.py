"""What the tasks of labelled rows share: their folds follow the `Holdout`."""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from enuf.base.errors import DataError
from enuf.data.documents import Documents
from enuf.data.folds import Folds, deal, in_order
from enuf.data.leaks.holdout import Holdout
from enuf.forecasting.measuring.designs import Size, forward, on_test_set
from enuf.forecasting.study import Study, Task

Rows = TypeVar("Rows", bound=Documents)


class RowsTask(Task[Rows]):
    """Its `data` has the documents of `holdout`."""

    holdout: Holdout

    def deal(self, seed: int) -> Folds[Rows]:
        if self.holdout.is_forward and self.holdout.test is None:
            return in_order(self.data, seed)
        return deal(self.data, seed, self.holdout.strata, self.holdout.is_whole)

    def design(self, folds: Folds[Rows]) -> list[Size]:
        if self.holdout.test is not None:
            return on_test_set(folds, len(self.tested(folds)))
        return forward(folds) if self.holdout.is_forward else self.shuffled_design(folds)

    def tested(self, folds: Folds[Rows]) -> Folds[Rows]:
        test, is_chosen, data = self.holdout.test, self.holdout.is_chosen, folds.data
        if test is not None:
            return deal(replace(data, rows=test.rows, offsets=test.offsets), folds.seed)
        if is_chosen is None:
            return folds
        tested = folds.only(~is_chosen[data.rows[np.cumsum(folds.sizes) - folds.sizes]])
        if not tested.totals.all():
            raise DataError("too few of the rows are a random sample to test on: give a test set")
        return tested

    def shuffled_design(self, folds: Folds[Rows]) -> list[Size]:
        return super().design(folds)

    def drift(self, folds: Folds[Rows], evidence: Any) -> float:
        """Tests on later rows, or on rows of the user's choice, have met the drift already."""
        holdout = self.holdout
        is_met = holdout.is_forward or holdout.test is not None or holdout.is_chosen is not None
        return 0.0 if is_met or holdout.is_sorted else self.shuffled_drift(folds, evidence)

    def shuffled_drift(self, folds: Folds[Rows], evidence: Any) -> float:
        return super().drift(folds, evidence)

    def finish(self, study: Study) -> Study:
        assumptions = study.assumptions
        if self.holdout.test is not None:
            assumptions = (
                "New data comes from the same source as this. Scores are on the test set.",
            )
        elif self.holdout.is_forward:
            assumptions = (
                "Each test is on later rows than its training. More data is a longer history.",
            )
        facts = study.facts | (
            {} if self.holdout.overlap is None else {"test_overlap": self.holdout.overlap}
        )
        return replace(
            study,
            facts=facts,
            assumptions=assumptions,
            warnings=(*self.holdout.notices, *study.warnings),
        )
