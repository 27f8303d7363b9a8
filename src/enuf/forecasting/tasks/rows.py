"""What the tasks of labelled rows share: their folds follow the `Holdout`."""

from dataclasses import replace
from typing import Any, TypeVar

from enuf.data.documents import Documents
from enuf.data.folds import Folds, deal, in_order
from enuf.data.leaks.holdout import Holdout
from enuf.forecasting.measuring.designs import Size, forward
from enuf.forecasting.study import Study, Task

Rows = TypeVar("Rows", bound=Documents)


class RowsTask(Task[Rows]):
    """Its `data` has the documents of `holdout`."""

    holdout: Holdout

    def deal(self, seed: int) -> Folds[Rows]:
        if self.holdout.is_forward:
            return in_order(self.data, seed)
        return deal(self.data, seed, self.holdout.strata, self.holdout.is_whole)

    def design(self, folds: Folds[Rows]) -> list[Size]:
        return forward(folds) if self.holdout.is_forward else self.shuffled_design(folds)

    def shuffled_design(self, folds: Folds[Rows]) -> list[Size]:
        return super().design(folds)

    def drift(self, folds: Folds[Rows], evidence: Any) -> float:
        """Tests on later rows have met the drift already."""
        return 0.0 if self.holdout.is_forward else self.shuffled_drift(folds, evidence)

    def shuffled_drift(self, folds: Folds[Rows], evidence: Any) -> float:
        return super().drift(folds, evidence)

    def finish(self, study: Study) -> Study:
        assumptions = study.assumptions
        if self.holdout.is_forward:
            assumptions = (
                "Each test is on later rows than its training. More data is a longer history.",
            )
        return replace(
            study, assumptions=assumptions, warnings=(*self.holdout.notices, *study.warnings)
        )
