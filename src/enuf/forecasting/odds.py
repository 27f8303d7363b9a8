"""The chance of meeting a target at each size, and the step towards it that costs least."""

import math

import numpy as np

from enuf.base.arrays import Floats
from enuf.forecasting.extrapolating.projection import FACTORS, STEPS, Projection

HORIZON = 1000  # no size is promised beyond this many times the data
IN_SIGHT = FACTORS <= HORIZON * 1.001


def chance_of(projection: Projection, goal: float) -> Floats:
    """At each of FACTORS, the chance that the goal is met by then.

    Each side of the forecast is taken for a Laplace tail, with 5% beyond the interval's end.
    """
    sign = -1 if projection.rising else 1
    margin = sign * (goal - projection.value)
    good, bad = (np.abs(it - projection.value) for it in (projection.low, projection.high)[::sign])
    beyond = 0.5 * 10 ** -np.minimum(
        np.abs(margin) / (np.where(margin < 0, good, bad) + 1e-100), 99
    )
    return np.maximum.accumulate(np.where(margin < 0, beyond, np.where(bad > 0, 1 - beyond, 1)))


def size_where(line: Floats, goal: float, instances: int) -> int | None:
    """The first size in sight at which a line over FACTORS is at or below the goal."""
    met = np.flatnonzero((line <= goal) & IN_SIGHT)
    if not len(met):
        return None
    if met[0] == 0:
        return instances
    around = [met[0], met[0] - 1]
    return math.ceil(instances * math.exp(np.interp(goal, line[around], STEPS[around])))


def cheapest_step(chance: Floats, round_cost: float) -> float:
    """The factor to collect up to next, if the goal can be met at all.

    A long step may buy data that was not needed, and a short one may need another round, which
    costs `round_cost` times as much as today's data. Dynamic programming weighs the two.
    """
    factors, unmet = FACTORS[IN_SIGHT], chance[IN_SIGHT][-1] - chance[IN_SIGHT]
    ahead, best = np.zeros(len(factors)), 0  # the cost still to come, times the chance of it
    for here in range(len(factors) - 2, -1, -1):
        costs = unmet[here] * (factors[here + 1 :] - factors[here] + round_cost) + ahead[here + 1 :]
        ahead[here], best = costs.min(), here + 1 + int(costs.argmin())
    return float(factors[best])
