"""How every curve is continued: a linear blend of extrapolators, with fitted weights.

Each term of the blend says how far the curve will fall. The interval comes from a second blend, of
variance components. Each has a value for every step of STEPS. The back-test fits the weights.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from enuf.base.arrays import Floats
from enuf.data.folds import FOLDS
from enuf.forecasting.extrapolating.projection import STEPS
from enuf.forecasting.measuring.measurement import Curve, student_t
from enuf.forecasting.measuring.pilot import TINY, Pilot


class Weights(NamedTuple):
    terms: dict[str, float]
    deviations: dict[str, float]
    """The weight of each one's square."""
    allowances: dict[str, float]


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


def box_cox(decay: float) -> Floats:
    """The Box-Cox transform of each factor: the change if a slope of 1 fades as size ** -decay."""
    return -np.expm1(-decay * STEPS) / decay


@dataclass(frozen=True)
class Blend:
    """A curve's future, on a scale where lower is better."""

    trend: Trend
    noise: float
    """The standard error of today's level."""
    pilot: Pilot
    terms: dict[str, Floats]
    """Changes from today's level, to be weighted."""
    known: Floats = field(default_factory=lambda: 0 * STEPS)
    """A change that needs no weight."""
    own_deviations: dict[str, Floats] = field(default_factory=dict)
    """Beside those that every curve has."""

    def change(self, weights: Weights) -> Floats:
        change = self.known + _weighted(self.terms, weights.terms)
        return np.minimum.accumulate(np.minimum(change, 0))  # more data does no harm

    def margin(self) -> float:
        """Half the interval of today's level, by Student's t."""
        freedom = max(min(self.pilot.documents, FOLDS) - 1, 1)
        return student_t(freedom) * self.noise

    def deviations(self, change: Floats) -> dict[str, Floats]:
        pilot, ahead = self.pilot, box_cox(0.2)
        return {
            "change": change,
            "noise": self.noise * ahead,
            "few documents": change / np.sqrt(pilot.documents),
            "tiny pilot": change * np.sqrt(TINY / pilot.instances),
            "repeats": change * np.sqrt(pilot.repeats),
            "against the trend": change - min(self.trend.slope, 0) * ahead,
        } | self.own_deviations

    def allowances(self) -> dict[str, Floats]:
        """On the bad side only: new data may be less like this than its parts are alike."""
        drift = abs(self.trend.slope) * self.pilot.drift * box_cox(0.5)
        return {"drift when cut" if self.pilot.was_cut else "drift": drift}

    def best_case(self, change: Floats) -> Floats:
        """However unsure the forecast, a curve that has flattened does not suddenly plunge."""
        steepest = 2 * min(self.trend.slope, 0) - self.noise / 2
        best: Floats = np.minimum(2 * change, steepest * box_cox(0.1))
        return best - self.margin()

    def worst_case(self) -> float:
        """Drift can take away the gain. Only new sources can make things worse than today."""
        return np.inf if self.pilot.was_cut else self.margin()

    def lines(self, weights: Weights) -> Floats:
        """The forecast, and the good and the bad end of its interval."""
        change = self.change(weights)
        squares = {name: deviation**2 for name, deviation in self.deviations(change).items()}
        half = np.sqrt(self.margin() ** 2 + _weighted(squares, weights.deviations))
        good = np.maximum(change - half, self.best_case(change))
        bad = np.minimum.accumulate(change + half) + _weighted(
            self.allowances(), weights.allowances
        )
        rise = max(self.trend.slope - self.noise / 2, 0) * box_cox(0.2)  # it may go on
        return self.trend.level + np.array(
            [change, good, np.minimum(bad, self.worst_case()) + rise]
        )


def _weighted(terms: dict[str, Floats], weights: dict[str, float]) -> Floats:
    return sum((weights[name] * term for name, term in terms.items()), 0 * STEPS)
