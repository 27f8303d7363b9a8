"""The study of a learner that is right or wrong on each instance, and has bins."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from enuf.base.arrays import Array, Floats
from enuf.forecasting.answer import Study
from enuf.forecasting.extrapolating.blend import Outlook, glide, trend_of
from enuf.forecasting.extrapolating.power_law import project_rate
from enuf.forecasting.extrapolating.projection import FACTORS, STEPS, Projection
from enuf.forecasting.extrapolating.unseen import project_unseen, unseen_ahead
from enuf.forecasting.extrapolating.weights import WEIGHTS
from enuf.forecasting.measuring.curves import Curve, Scorer, measure, measure_across
from enuf.forecasting.measuring.folds import Data, deal
from enuf.forecasting.measuring.pilot import Doubts
from enuf.theory.floor import Floor

_FEW_INSTANCES = 2.0  # a bin that was empty this many log steps ago has few instances now
_PRIOR_INSTANCES = 3
_SPARSE = (0.7, 0.9)  # the empty-bin mass over which the curve takes over from the bins

Mistakes = Callable[[Data, Data], tuple[Array, Array]]
"""Trains and tests. For each test instance: whether it is wrong, and whether its bin is empty."""


@dataclass(frozen=True)
class ErrorEvidence:
    doubts: Doubts
    curves: dict[str, Curve]
    across: dict[str, float]
    """The losses from one half of the input to the other."""

    def all_doubts(self) -> Doubts:
        if not self.across:
            return self.doubts
        lone_rows = self.doubts.documents >= self.doubts.instances
        if lone_rows and self.across["error"] > self.curves["error"].values.max():
            return self.doubts  # sorted by label or by bin, which says nothing about new data
        return self.doubts.with_drift(self.curves["empty_bins"], self.across["empty_bins"])


def study_error(data: Data, prepare: Callable[[Data], Mistakes[Data]], seed: int = 0) -> Study:
    """Measure and continue `error` and `empty_bins`. `prepare` is called once for each size."""

    def scorer(example: Data) -> Scorer[Data]:
        mistakes = prepare(example)

        def losses(training: Data, test: Data) -> dict[str, ArrayLike]:
            wrong, empty = mistakes(training, test)
            return {"error": wrong, "empty_bins": empty, "error_when_empty": wrong * empty}

        return losses

    folds = deal(data, seed)
    doubts, curves = Doubts.of(folds, "instances"), measure(folds, scorer)
    across = {} if doubts.too_little else measure_across(folds, scorer)
    evidence = ErrorEvidence(doubts, curves, across)
    doubts, projections = evidence.all_doubts(), {}
    if curves:
        projections["error"] = project_rate("error", curves["error"], doubts)
        projections["empty_bins"] = project_unseen("empty bins", curves["empty_bins"], doubts)
    return Study(
        folds.instances,
        folds.documents,
        projections,
        too_little=doubts.too_little,
        assumptions=doubts.assumptions(),
        warnings=doubts.warnings(),
        evidence=evidence,
    )


def project_error(evidence: ErrorEvidence, floor: Floor) -> Projection:
    """A better forecast than the curve alone gives, once the floor is known."""
    curve = evidence.curves["error"]
    lines = np.array(error_outlook(evidence, floor).lines(WEIGHTS["error"]))
    # While the finest bins are nearly all empty, the coarser levels do the learning. The empty
    # bins then say little about it, and the curve itself says more.
    sparse = np.interp(evidence.curves["empty_bins"].values[-1], _SPARSE, (0, 1))
    plain = project_rate("error", curve, evidence.all_doubts())
    value, low, high = lines + sparse * np.minimum([plain.value, plain.low, plain.high] - lines, 0)
    # The line stops at the best guess of the floor, and the band at the least.
    value, high = np.maximum([value, high], min(floor.estimate, curve.values[-1]))
    error = Projection("error", "rate", curve, evidence.doubts.instances, value, low, high)
    return error.within(min(floor.low, curve.values[-1]), 1)


def error_outlook(evidence: ErrorEvidence, floor: Floor) -> Outlook:
    """The error above the floor shrinks as the empty bins do, and as those with few instances."""
    curves, doubts = evidence.curves, evidence.all_doubts()
    error, empty = curves["error"], curves["empty_bins"]
    trend = trend_of(error, doubts.instances, error.values, reach=0.6)
    rate, earlier = (unseen_ahead(empty, doubts, lag) for lag in (0, _FEW_INSTANCES))
    when_empty, prior = curves["error_when_empty"].values, _PRIOR_INSTANCES / doubts.instances
    penalties = (when_empty + prior * error.values) / (empty.values + prior) - (
        error.values - when_empty + prior * error.values
    ) / (1 - empty.values + prior)
    penalty = trend_of(error, doubts.instances, penalties, reach=1).level
    room = max(trend.level - floor.estimate, 0)
    gains = {
        "with empty bins": room * _shrinking(rate, prior),
        "with rare bins": room * _shrinking(earlier, prior),
        "bins that fill": max(penalty, 0) * (rate - rate[0]),
    }
    ends = project_unseen("", empty, doubts)
    spread = (ends.high - ends.low - (ends.high[0] - ends.low[0])).clip(0) / 2
    unsure = {
        "empty bins": spread * min(max(penalty, room / (rate[0] + prior)), 1),
        "floor": (floor.high - floor.low) * -np.expm1(-STEPS / 3),
        "distance": glide(0.2),
    }
    return Outlook(trend, error.noise, doubts, gains, own_risks=unsure)


def _shrinking(rate: Floats, prior: float) -> Floats:
    """A rate's relative change. One too small to measure is taken to halve with each fourfold."""
    return (rate + prior / np.sqrt(FACTORS)) / (rate[0] + prior) - 1  # type: ignore[no-any-return]
