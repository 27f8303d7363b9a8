"""A measured curve continued to larger sizes, with its 90% interval."""

from dataclasses import dataclass, field, replace

import numpy as np

from enuf.base.arrays import Floats
from enuf.forecasting.measuring.measurement import Curve
from enuf.forecasting.results import Estimate
from enuf.metrics.metric import Unit

MOST_FACTOR = 1e6
FACTORS = np.geomspace(1, MOST_FACTOR, 241)
STEPS = np.log(FACTORS)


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
    rising: bool = field(default=False, kw_only=True)
    most: float = field(default=np.inf, kw_only=True)
    """The top of a score's range, where its unit does not say."""
    stopped: Estimate | None = field(default=None, kw_only=True)
    """The end of a curve that was not measured as far as `instances`."""

    @property
    def now(self) -> float:
        return self.stopped.value if self.stopped else float(self.value[0])

    def carried_to(self, instances: int) -> "Projection":
        """The same forecast, by factors of a larger size."""
        if instances == self.instances:
            return self
        steps = STEPS + np.log(instances / self.instances)
        value, low, high = (np.interp(steps, STEPS, it) for it in (self.value, self.low, self.high))
        return replace(
            self, instances=instances, value=value, low=low, high=high, stopped=self.at(1)
        )

    def at(self, factor: float) -> Estimate:
        value, low, high = (
            float(np.interp(np.log(factor), STEPS, line))
            for line in (self.value, self.low, self.high)
        )
        return Estimate(factor, round(factor * self.instances), value, low, high)

    def within(self, least: float, most: float = np.inf) -> "Projection":
        value, low, high = np.clip([self.value, self.low, self.high], least, most)
        return replace(self, value=value, low=low, high=high)
