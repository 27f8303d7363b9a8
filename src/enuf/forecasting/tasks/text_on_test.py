"""The task of an n-gram model that is scored on the user's own test text."""

from dataclasses import replace
from functools import partial

import numpy as np

from enuf.counting.ngrams.count import NgramInstances
from enuf.data.folds import Folds, deal
from enuf.data.leaks.passages import find_repeats, overlap
from enuf.estimators.estimator import Estimator
from enuf.forecasting.extrapolating.projection import Projection
from enuf.forecasting.extrapolating.scale import Scale
from enuf.forecasting.extrapolating.score import project_on, project_rate
from enuf.forecasting.measuring.curves import Scorer
from enuf.forecasting.measuring.designs import Size, on_test_set
from enuf.forecasting.measuring.pilot import Evidence
from enuf.forecasting.study import Study, Task
from enuf.forecasting.tasks.text import text_losses

METRICS = ("cross_entropy", "unseen_words", "unseen_ngrams")


class TextOnTestTask(Task[NgramInstances]):
    """What counts say of the training text's own future does not hold for another text."""

    noun = "tokens"

    def __init__(
        self, text: NgramInstances, test: NgramInstances, estimator: Estimator, seed: int
    ) -> None:
        self.data, self._test, self._estimator, self._seed = text, test, estimator, seed

    def deal(self, seed: int) -> Folds[NgramInstances]:
        folds = super().deal(seed)
        return folds.without(np.flatnonzero(find_repeats(folds.data.corpus)[0]))

    def tested(self, folds: Folds[NgramInstances]) -> Folds[NgramInstances]:
        return deal(self._test, folds.seed)

    def design(self, folds: Folds[NgramInstances]) -> list[Size]:
        return on_test_set(folds, len(self.tested(folds)))

    def scorer(self, example: NgramInstances) -> Scorer[NgramInstances]:
        return partial(text_losses, self._estimator.tuned(example, seed=self._seed), None)

    def drift(self, folds: Folds[NgramInstances], evidence: Evidence) -> float:
        return 0.0

    def project(self, evidence: Evidence) -> dict[str, Projection]:
        curves, pilot, order, found = evidence.curves, evidence.pilot, self.data.order, {}
        if "cross_entropy" in curves:
            found["cross_entropy"] = project_on(
                Scale(False, "bits", 0), "cross-entropy", curves["cross_entropy"], pilot
            )
        return found | {
            "unseen_words": project_rate("unseen words", curves["unseen 0"], pilot),
            "unseen_ngrams": project_rate(
                f"unseen {order}-grams", curves[f"unseen {order - 1}"], pilot
            ),
        }

    def finish(self, study: Study) -> Study:
        seen = overlap(self.data.corpus, self._test.corpus)
        facts = {"order": self.data.order, "estimator": self._estimator.name, "test_overlap": seen}
        notice = f"{seen:.1%} of the test text also stands in the training text."
        return replace(
            study,
            facts=facts,
            units={"sentences": len(self.data.corpus.sentence_starts)},
            assumptions=(
                "New text comes from the same source as this. Scores are on the test text.",
            ),
            warnings=(*self.data.corpus.notices, *study.warnings, *[notice] * (seen >= 0.001)),
        )
