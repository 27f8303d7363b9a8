"""The future of the error of a learner that has bins."""

import numpy as np

from enuf.base.arrays import Floats
from enuf.forecasting.extrapolating.blend import Blend, box_cox, trend_of
from enuf.forecasting.extrapolating.projection import FACTORS, STEPS, Projection
from enuf.forecasting.extrapolating.score import project_rate
from enuf.forecasting.extrapolating.unseen import UnseenRate
from enuf.forecasting.extrapolating.weights import WEIGHTS
from enuf.forecasting.measuring.pilot import Evidence
from enuf.theory.floor import Floor

_FEW_INSTANCES = 2.0  # a bin that was empty this many log steps ago has few instances now
_PRIOR_INSTANCES = 3
_SPARSE = (0.7, 0.9)  # the empty-bin mass over which the curve takes over from the bins


def project_error(evidence: Evidence, floor: Floor) -> Projection:
    """A better forecast than the curve alone gives, once the floor is known."""
    curve = evidence.curves["error"]
    lines = error_blend(evidence, floor).lines(WEIGHTS["error"])
    # Where nearly all the finest bins are empty, they say little, and the curve itself says more.
    sparse = np.interp(evidence.curves["empty_bins"].values[-1], _SPARSE, (0, 1))
    plain = project_rate("error", curve, evidence.pilot)
    value, low, high = lines + sparse * np.minimum([plain.value, plain.low, plain.high] - lines, 0)
    # The line stops at the best guess of the floor, and the band at the least.
    value, high = np.maximum([value, high], min(floor.estimate, curve.values[-1]))
    error = Projection("error", "rate", curve, evidence.pilot.instances, value, low, high)
    return error.within(min(floor.low, curve.values[-1]), 1)


def error_blend(evidence: Evidence, floor: Floor) -> Blend:
    """The error above the floor shrinks as the empty bins do, and as those with few instances."""
    curves, pilot = evidence.curves, evidence.pilot
    error, empty = curves["error"], curves["empty_bins"]
    trend = trend_of(error, pilot.instances, error.values, reach=0.6)
    unseen = UnseenRate.of(empty, pilot)
    rate, earlier = unseen.expected(), unseen.expected(_FEW_INSTANCES)
    when_empty, prior = curves["error_when_empty"].values, _PRIOR_INSTANCES / pilot.instances
    penalties = (when_empty + prior * error.values) / (empty.values + prior) - (
        error.values - when_empty + prior * error.values
    ) / (1 - empty.values + prior)
    penalty = trend_of(error, pilot.instances, penalties, reach=1).level
    room = max(trend.level - floor.estimate, 0)
    terms = {
        "with empty bins": room * _shrinking(rate, prior),
        "with rare bins": room * _shrinking(earlier, prior),
        "bins that fill": max(penalty, 0) * (rate - rate[0]),
    }
    deviations = {
        "empty bins": unseen.doubt() * min(max(penalty, room / (rate[0] + prior)), 1),
        "floor": (floor.high - floor.low) * -np.expm1(-STEPS / 3),
        "distance": box_cox(0.2),
        "sparse": rate[0] * trend.level * STEPS,
    }
    return Blend(trend, error.noise, pilot, terms, own_deviations=deviations)


def _shrinking(rate: Floats, prior: float) -> Floats:
    """A rate's relative change. One too small to measure is taken to halve with each fourfold."""
    return (rate + prior / np.sqrt(FACTORS)) / (rate[0] + prior) - 1  # type: ignore[no-any-return]
