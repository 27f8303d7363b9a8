"""The pilot sample, which is today's data, and what about it makes a forecast less sure."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from enuf.data.folds import LEAST_FOLDS, Folds, effective_documents
from enuf.forecasting.measuring.measurement import Curve

LEAST_INSTANCES = 100
LEAST_SIZES = 3
TINY = 2000
_LEAST_UNSEEN = 50
FEW_DOCUMENTS = 15
_NOTABLE_DRIFT = 0.25
_CHANCE = 3  # standard errors, within which two scores differ by chance
_NOTABLE_REPEATS = 0.02


@dataclass(frozen=True)
class Pilot:
    """Each weakness widens the intervals, and gets a warning."""

    instances: int
    noun: str = "instances"
    documents: float = math.inf
    """How many documents of equal size would give as much evidence."""
    was_cut: bool = False
    too_little: bool = False
    drift: float = 0.0
    """To one half of the input, the other half is worth exp(-drift) times as much random data."""
    repeats: float = 0.0
    """The share of instances in long sentences that an earlier document also has."""

    @classmethod
    def of(cls, folds: Folds[Any], noun: str) -> Self:
        too_little = len(folds) < LEAST_FOLDS or folds.instances < LEAST_INSTANCES
        documents = effective_documents(folds.sizes)
        return cls(folds.instances, noun, documents, folds.was_cut, too_little)

    def warnings(self) -> tuple[str, ...]:
        if self.too_little:
            return (
                f"Too little data: a forecast needs at least {LEAST_INSTANCES} {self.noun} "
                f"in {LEAST_FOLDS} documents or lines.",
            )
        notes = {
            "There are too few documents, so they were cut into contiguous blocks. The forecast "
            "is for more of the same; new sources will do worse.": self.was_cut,
            f"The data is worth only about {self.documents:.0f} documents of equal length, so the "
            "intervals are wider.": self.documents < FEW_DOCUMENTS and not self.was_cut,
            f"With under {TINY:,} {self.noun}, the curve may yet change its shape, so the "
            "intervals are wider.": self.instances < TINY,
            "The data drifts from its start to its end. The intervals allow for new data that "
            "drifts on; a random sample gives a surer forecast.": self.drift > _NOTABLE_DRIFT,
            f"{self.repeats:.0%} of the text is in sentences that other documents repeat, so the "
            "intervals are wider.": self.repeats > _NOTABLE_REPEATS,
        }
        return tuple(note for note, applies in notes.items() if applies)

    def assumptions(self) -> tuple[str, ...]:
        unit = "contiguous blocks" if self.was_cut else "whole documents"
        unit = self.noun if self.documents >= self.instances else unit
        return (f"New data comes from the same source as this. Scores are on held-out {unit}.",)


@dataclass(frozen=True)
class Evidence:
    """All that was measured."""

    pilot: Pilot
    curves: dict[str, Curve]

    @property
    def too_little(self) -> bool:
        short = any(len(curve.values) < LEAST_SIZES for curve in self.curves.values())
        return self.pilot.too_little or short


def drift_of_unseen(pilot: Pilot, unseen: Curve, across: float) -> float:
    """`across` is the unseen rate between the input's halves, and `unseen` that at random."""
    at_random = _at_half(pilot, unseen) * pilot.instances
    if not _LEAST_UNSEEN < at_random < pilot.instances - _LEAST_UNSEEN:
        return 0.0
    return _drift(pilot, unseen, across)


def drift_of_score(pilot: Pilot, curve: Curve, across: float) -> float:
    """The same from any score. On a flat curve, a little noise would look like much drift."""
    sign = 1 if curve.values[-1] <= curve.values[0] else -1
    loss = replace(curve, values=np.minimum.accumulate(sign * curve.values))
    if not sign * across - _at_half(pilot, loss) > _CHANCE * curve.noise:
        return 0.0
    return _drift(pilot, loss, sign * across)


def _at_half(pilot: Pilot, curve: Curve) -> float:
    return float(np.interp(np.log(pilot.instances / 2), np.log(curve.instances), curve.values))


def _drift(pilot: Pilot, loss: Curve, across: float) -> float:
    """How far below half the input lies the size at which random data does as badly."""
    size = np.interp(-across, -loss.values, np.log(loss.instances))
    return max(float(np.log(pilot.instances / 2) - size - 1 / np.sqrt(pilot.documents)), 0)
