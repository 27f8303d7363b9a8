"""A measured curve continued to larger sizes, with its 90% interval."""

from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from enuf.base.arrays import Floats
from enuf.forecasting.curves import Curve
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


def project_rate(label: str, curve: Curve, instances: int, doubt: float = 1.0) -> Projection:
    sizes, values = np.log(curve.instances / instances), probit(curve.values)
    slope, level = np.polyfit(sizes[-4:], values[-4:], 1) if len(sizes) > 1 else (0, values[0])
    line = level + min(slope, 0) * STEPS
    noise = curve.noise / NormalDist().pdf(level)
    half = doubt * np.hypot(Z90 * noise * (1 + STEPS / 2), 0.04 * STEPS)
    return Projection(label, "rate", curve, instances, *unprobit([line, line - half, line + half]))
