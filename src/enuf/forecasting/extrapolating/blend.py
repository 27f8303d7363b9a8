"""How every curve is continued: a weighted sum of gains, and an interval from weighted risks.

A gain is one account of how far the curve will fall. A risk is one reason why that may be wrong.
Each has a value for every step of STEPS. The back-test fits their weights.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from enuf.base.arrays import Floats
from enuf.forecasting.extrapolating.projection import STEPS
from enuf.forecasting.measuring.curves import Curve
from enuf.forecasting.measuring.folds import FOLDS
from enuf.forecasting.measuring.pilot import TINY, Doubts

Z90 = 1.645


class Weights(NamedTuple):
    gains: dict[str, float]
    risks: dict[str, float]
    setbacks: dict[str, float]


class Trend(NamedTuple):
    """A curve at today's size, as a straight line in the logarithm of size."""

    level: float
    slope: float


def trend_of(curve: Curve, instances: int, values: Floats, reach: float) -> Trend:
    """Fit `values`, the curve's on some scale, with weights that fade over `reach` log steps."""
    steps = np.log(curve.instances / instances)
    weights = fading(steps, reach)
    centred = steps - steps @ weights
    slope = float((weights * centred) @ (values - values[-1]) / max(weights @ centred**2, 1e-12))
    return Trend(float((values - slope * steps) @ weights), slope)


def fading(steps: Floats, reach: float) -> Floats:
    weights = np.exp((steps - steps[-1]) / reach)
    return weights / weights.sum()  # type: ignore[no-any-return]


def glide(decay: float) -> Floats:
    """The change over STEPS of a slope that starts at 1 and fades as size ** -decay."""
    return -np.expm1(-decay * STEPS) / decay


@dataclass(frozen=True)
class Outlook:
    """A curve's future, on a scale where lower is better."""

    trend: Trend
    noise: float
    """The standard error of today's level."""
    doubts: Doubts
    gains: dict[str, Floats]
    """Changes from today's level, to be weighted."""
    known: Floats = field(default_factory=lambda: 0 * STEPS)
    """A change that needs no weight."""
    own_risks: dict[str, Floats] = field(default_factory=dict)
    """Beside those that every curve has."""

    def change(self, weights: Weights) -> Floats:
        change = self.known + _weighted(self.gains, weights.gains)
        return np.minimum.accumulate(np.minimum(change, 0))  # more data does no harm

    def margin(self) -> float:
        """Half the interval of today's level, by Student's t."""
        freedom = max(min(self.doubts.documents, FOLDS) - 1, 1)
        return Z90 * (1 + 0.93 / freedom + 0.9 / freedom**2) * self.noise

    def risks(self, change: Floats) -> dict[str, Floats]:
        doubts, ahead = self.doubts, glide(0.2)
        return {
            "change": change,
            "noise": self.noise * ahead,
            "few documents": change / np.sqrt(doubts.documents),
            "tiny pilot": change * np.sqrt(TINY / doubts.instances),
            "repeats": change * np.sqrt(doubts.repeats),
            "against the trend": change - min(self.trend.slope, 0) * ahead,
        } | self.own_risks

    def setbacks(self) -> dict[str, Floats]:
        """Risks on the bad side only: new data may be less like this than its parts are alike."""
        drift = abs(self.trend.slope) * self.doubts.drift * glide(0.5)
        return {"drift when cut" if self.doubts.was_cut else "drift": drift}

    def best_case(self, change: Floats) -> Floats:
        """However unsure the forecast, a curve that has flattened does not suddenly plunge."""
        steepest = 2 * min(self.trend.slope, 0) - self.noise / 2
        best: Floats = np.minimum(2 * change, steepest * glide(0.1))
        return best - self.margin()

    def worst_case(self) -> float:
        """Drift can take away the gain. Only new sources can make things worse than today."""
        return np.inf if self.doubts.was_cut else self.margin()

    def lines(self, weights: Weights) -> Floats:
        """The forecast, and the good and the bad end of its interval."""
        change = self.change(weights)
        squares = {name: risk**2 for name, risk in self.risks(change).items()}
        half = np.sqrt(self.margin() ** 2 + _weighted(squares, weights.risks))
        good = np.maximum(change - half, self.best_case(change))
        bad = np.minimum.accumulate(change + half) + _weighted(self.setbacks(), weights.setbacks)
        rise = max(self.trend.slope - self.noise / 2, 0) * glide(0.2)  # it may go on
        return self.trend.level + np.array(
            [change, good, np.minimum(bad, self.worst_case()) + rise]
        )


def _weighted(terms: dict[str, Floats], weights: dict[str, float]) -> Floats:
    return sum((weights.get(name, 0) * term for name, term in terms.items()), 0 * STEPS)
