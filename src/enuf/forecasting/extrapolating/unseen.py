"""The future of an unseen rate, and of the number of types.

On the probit scale, an unseen rate falls along a nearly straight line in the logarithm of size.
"""

from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from enuf.base.arrays import Floats
from enuf.forecasting.extrapolating.blend import Blend, Trend, box_cox, level_of_few, trend_of
from enuf.forecasting.extrapolating.mixture import outlook_of
from enuf.forecasting.extrapolating.projection import FACTORS, STEPS, Projection
from enuf.forecasting.extrapolating.weights import WEIGHTS
from enuf.forecasting.measuring.measurement import Curve
from enuf.forecasting.measuring.pilot import FEW_DOCUMENTS, Pilot
from enuf.forecasting.measuring.rarefaction import Rarefaction

_NORMAL = NormalDist()
_PSEUDOCOUNT = 0.2  # keeps rates of 0 and 1 on the scale
_PRECISE = 0.02  # with more noise than this, in probits, the latest bend is chance


def to_probit(rates: ArrayLike, instances: int) -> Floats:
    shares = (np.asarray(rates) * instances + _PSEUDOCOUNT) / (instances + 2 * _PSEUDOCOUNT)
    return np.vectorize(_NORMAL.inv_cdf, otypes=[float])(np.clip(shares, 1e-15, 1 - 1e-15))  # type: ignore[no-any-return]


def from_probit(probits: ArrayLike, instances: int) -> Floats:
    shares = np.vectorize(_NORMAL.cdf, otypes=[float])(probits)
    return np.clip((shares * (instances + 2 * _PSEUDOCOUNT) - _PSEUDOCOUNT) / instances, 0, 1)  # type: ignore[no-any-return]


def unseen_blend(curve: Curve, pilot: Pilot) -> Blend:
    probits = to_probit(curve.values, pilot.instances)
    level, slope = trend_of(curve, pilot.instances, probits, reach=0.4)
    latest = trend_of(curve, pilot.instances, probits, reach=0.2).slope
    slope, rate = min(slope, 0), _NORMAL.cdf(level)
    density = max(_NORMAL.pdf(level), 1e-15)
    noise = min(max(curve.noise, np.sqrt(rate * (1 - rate) / pilot.instances)) / density, 1)

    if_open, if_closed, closed = slope * STEPS, slope * STEPS, 0.0
    if outlook := outlook_of(curve, pilot.instances):
        ahead = to_probit(rate * np.array([outlook.if_open, outlook.if_closed]), pilot.instances)
        if_open, if_closed = ahead - ahead[:, :1]
        closed = outlook.closed * (pilot.documents >= FEW_DOCUMENTS)
    late = STEPS - box_cox(0.5)
    terms = {
        "slope": slope * box_cox(0.5),
        "mixture": if_open,
        "bend": (min(latest, 0) - slope) * box_cox(0.3) / (1 + (noise / _PRECISE) ** 2),
        # What the pilot's own slope says fades, and the slope usual in language takes over.
        "usual slope": max(10 * slope, -1) * late,
        "repeats": slope * box_cox(0.1) * np.sqrt(pilot.repeats),
    }
    return Blend(
        Trend(level, slope),
        noise,
        pilot,
        {name: (1 - closed) * gain for name, gain in terms.items()},
        known=closed * if_closed,
        own_deviations={
            "level of few": level_of_few(min(curve.noise / density, 1), pilot),
            "may be closed": np.sqrt(closed * (1 - closed)) * (if_closed - if_open),
            "distance when rare": (1 - rate) ** 8 * STEPS,
        },
    )


@dataclass(frozen=True)
class UnseenRate:
    """An unseen rate's future, for the forecasts that build on it."""

    blend: Blend

    @classmethod
    def of(cls, curve: Curve, pilot: Pilot) -> Self:
        return cls(unseen_blend(curve, pilot))

    def expected(self, lag: float = 0) -> Floats:
        """At each of STEPS, or `lag` log steps before each."""
        level, slope = self.blend.trend
        ahead = np.interp(STEPS - lag, STEPS, self.blend.change(WEIGHTS["unseen"]))
        probits = level + ahead + slope * np.minimum(STEPS - lag, 0)
        return from_probit(probits, self.blend.pilot.instances)

    def lines(self) -> Floats:
        """The forecast, and the low and the high end of its interval."""
        return from_probit(self.blend.lines(WEIGHTS["unseen"]), self.blend.pilot.instances)

    def doubt(self) -> Floats:
        """How far the low end falls beyond the forecast's fall."""
        value, low, _ = self.lines()
        return np.maximum(value - low - (value[0] - low[0]), 0)  # type: ignore[no-any-return]


def project_unseen(label: str, curve: Curve, pilot: Pilot) -> Projection:
    return Projection(label, "rate", curve, pilot.instances, *UnseenRate.of(curve, pilot).lines())


def project_types(words: Rarefaction, types: int, pilot: Pilot) -> Projection:
    """New types come at the unseen rate of the documents' word lists, where a word counts once."""
    listed = replace(words, instances=words.types * words.spread)
    entries = round(listed.instances.sum())
    rate = project_unseen("", listed.unseen(), replace(pilot, instances=entries))
    found = entries * FACTORS * np.array([rate.value, rate.low, rate.high])
    new = np.cumsum(found[:, 1:] + found[:, :-1], axis=1) * STEPS[1] / 2
    lines = types + np.pad(new, [(0, 0), (1, 0)])
    seen = words.seen()
    curve = replace(seen, values=np.maximum(seen.values - seen.values[-1] + types, 0))  # no marks
    return Projection("word types", "count", curve, pilot.instances, *lines, rising=True)
