"""A measured curve continued to larger sizes, with its 90% interval."""

from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from enuf.base.arrays import Floats
from enuf.forecasting.curves import Curve
from enuf.forecasting.guards import Doubts
from enuf.forecasting.results import Estimate, Unit

MOST_FACTOR = 1e6
FACTORS = np.geomspace(1, MOST_FACTOR, 241)
STEPS = np.log(FACTORS)
Z90 = 1.645

probit = np.vectorize(
    lambda rate: NormalDist().inv_cdf(min(max(rate, 1e-9), 1 - 1e-9)), otypes=[float]
)
unprobit = np.vectorize(NormalDist().cdf, otypes=[float])


@dataclass(frozen=True)
class Projection:
    """`value`, `low` and `high` hold the forecast at each of FACTORS times `instances`."""

    label: str
    unit: Unit
    curve: Curve
    instances: int
    value: Floats
    low: Floats
    high: Floats
    rising: bool = False

    @property
    def now(self) -> float:
        return float(self.value[0])

    def at(self, factor: float) -> Estimate:
        value, low, high = (
            float(np.interp(np.log(factor), STEPS, line))
            for line in (self.value, self.low, self.high)
        )
        return Estimate(factor, round(factor * self.instances), value, low, high)

    def within(self, least: float, most: float = np.inf) -> "Projection":
        value, low, high = np.clip([self.value, self.low, self.high], least, most)
        return replace(self, value=value, low=low, high=high)


class Trend(NamedTuple):
    """A curve at today's size, as a parabola in the logarithm of size."""

    level: float
    slope: float
    bend: float


def trend_of(curve: Curve, instances: int, values: Floats, reach: float) -> Trend:
    """Fit `values`, the curve's on some scale, with weights that fade over `reach` log steps."""
    steps = np.log(curve.instances / instances)
    degree = min(len(steps) - 1, 2)
    weights = np.exp((steps - steps[-1]) / (2 * reach))
    fit = np.linalg.lstsq(np.vander(steps, degree + 1, True) * weights[:, None], values * weights)[
        0
    ]
    level, slope, half_bend = np.append(fit, [0, 0])[:3].tolist()
    return Trend(level, slope, 2 * half_bend)


def glide(decay: float) -> Floats:
    """The change over STEPS of a slope that starts at 1 and fades as size ** -decay."""
    return -np.expm1(-decay * STEPS) / decay if decay else STEPS


def with_band(line: Floats, noise: float, spread: float, doubts: Doubts) -> Floats:
    half = np.hypot(Z90 * noise * (1 + STEPS / 2), spread * STEPS)
    return np.array([line, line - half, line + half])


def project_rate(label: str, curve: Curve, doubts: Doubts) -> Projection:
    level, slope, _ = trend_of(curve, doubts.instances, probit(curve.values), 0.5)
    lines = with_band(
        level + min(slope, 0) * STEPS, curve.noise / NormalDist().pdf(level), 0.04, doubts
    )
    return Projection(label, "rate", curve, doubts.instances, *unprobit(lines))
