"""How a curve of counts is continued: a linear blend of extrapolators, with fitted weights.

Each term of the blend says how far the curve will fall. Each end of the interval comes from another
blend, of variance components. All have a value for every step of STEPS.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from enuf.base.arrays import Floats
from enuf.data.folds import FOLDS
from enuf.forecasting.extrapolating.projection import STEPS
from enuf.forecasting.measuring.measurement import Curve, student_t
from enuf.forecasting.measuring.pilot import TINY, Pilot

_MANY_SOURCES = 1_000_000  # a longer file is a collection, and its drift shows how sources differ


class Weights(NamedTuple):
    terms: dict[str, float]
    good: dict[str, float]
    """The weight of each deviation's square, in the interval's good end."""
    bad: dict[str, float]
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


def level_of_few(noise: float, pilot: Pilot) -> Floats:
    """A few documents seldom include an unusual one, so their spread understates the noise."""
    return np.full_like(STEPS, noise / np.sqrt(pilot.documents))


@dataclass(frozen=True)
class Risks:
    """A change from today's level, and what may make it wrong. The last axis is the steps ahead."""

    change: Floats
    margin: Floats
    """Half the interval of today's level, by the spread between folds alone."""
    best: Floats
    """However unsure the forecast, a curve that has flattened does not suddenly plunge."""
    worst: Floats
    """Drift can take away the gain. Only new sources can make things worse than today."""
    deviations: dict[str, Floats]
    allowances: dict[str, Floats]
    """On the bad side only: new data may be less like this than its parts are alike."""

    def ends(self, weights: Weights) -> tuple[Floats, Floats]:
        """The good and the bad end of the change's interval."""
        squares = {name: deviation**2 for name, deviation in self.deviations.items()}
        below, above = (
            np.sqrt(self.margin**2 + _weighted(squares, side))
            for side in (weights.good, weights.bad)
        )
        bad = np.minimum.accumulate(self.change + above, axis=-1)
        bad = bad + _weighted(self.allowances, weights.allowances)
        best, worst = self.best - below[..., :1], self.worst + above[..., :1]
        return np.maximum(self.change - below, best), np.minimum(bad, worst)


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

    def risks(self, weights: Weights) -> Risks:
        pilot, change, slope = self.pilot, self.change(weights), self.trend.slope
        margin = student_t(max(min(pilot.documents, FOLDS) - 1, 1)) * self.noise + 0 * STEPS
        deviations = {
            "level": np.full_like(STEPS, slope),  # the curve stops short of today's size
            "noise": self.noise * box_cox(0.5),
            "few documents": change / np.sqrt(pilot.documents),
            "tiny pilot": change * np.sqrt(TINY / pilot.instances),
            "repeats": change * np.sqrt(pilot.repeats),
            "against the trend": change - min(slope, 0) * box_cox(0.2),
        }
        # Text from other sources does as badly as less text from these would.
        few_sources = pilot.was_cut / (1 + (pilot.instances / _MANY_SOURCES) ** 2)
        allowances = {
            "drift": abs(slope) * pilot.drift * box_cox(0.5),
            "new sources": abs(slope) * few_sources * box_cox(2),
        }
        steepest = 2 * min(slope, 0) - self.noise / 2
        best = np.minimum(2 * change, steepest * box_cox(0.1))
        worst = np.full_like(STEPS, np.inf if pilot.was_cut else 0)
        return Risks(change, margin, best, worst, deviations | self.own_deviations, allowances)

    def lines(self, weights: Weights) -> Floats:
        """The forecast, and the good and the bad end of its interval."""
        risks = self.risks(weights)
        good, bad = risks.ends(weights)
        rise = max(self.trend.slope - self.noise / 2, 0) * box_cox(0.2)  # it may go on
        lines: Floats = self.trend.level + np.array([risks.change, good, bad + rise])
        return lines


def _weighted(parts: dict[str, Floats], weights: dict[str, float]) -> Floats:
    total: Floats = np.sum([weight * parts[name] for name, weight in weights.items()], axis=0)
    return total
