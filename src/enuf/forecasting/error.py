"""The study of a learner that is right or wrong on each instance, and has bins."""

from collections.abc import Callable
from dataclasses import dataclass

from numpy.typing import ArrayLike

from enuf.base.arrays import Array
from enuf.forecasting.conclusion import Study
from enuf.forecasting.curves import Curve, Scorer, measure, measure_across
from enuf.forecasting.folds import Data, deal
from enuf.forecasting.guards import Doubts
from enuf.forecasting.projection import project_rate

Mistakes = Callable[[Data, Data], tuple[Array, Array]]
"""Trains and tests. For each test instance: whether it is wrong, and whether its bin is empty."""


@dataclass(frozen=True)
class ErrorEvidence:
    doubts: Doubts
    curves: dict[str, Curve]
    across: dict[str, float]
    """The losses from one half of the input to the other."""


def study_error(data: Data, prepare: Callable[[Data], Mistakes[Data]], seed: int = 0) -> Study:
    """Measure and continue `error` and `empty_bins`. `prepare` is called once for each size."""

    def scorer(example: Data) -> Scorer[Data]:
        mistakes = prepare(example)

        def losses(training: Data, test: Data) -> dict[str, ArrayLike]:
            wrong, empty = mistakes(training, test)
            return {"error": wrong, "empty_bins": empty, "error_when_empty": wrong * empty}

        return losses

    folds = deal(data, seed)
    doubts = Doubts.of(folds, "instances")
    curves = measure(folds, scorer)
    across = measure_across(folds, scorer) if not doubts.too_little else {}
    projections = {
        name: project_rate(name.replace("_", " "), curves[name], doubts)
        for name in ("error", "empty_bins")
        if curves
    }
    return Study(
        folds.instances,
        folds.documents,
        projections,
        too_little=doubts.too_little,
        assumptions=doubts.assumptions(),
        warnings=doubts.warnings(),
        evidence=ErrorEvidence(doubts, curves, across),
    )
