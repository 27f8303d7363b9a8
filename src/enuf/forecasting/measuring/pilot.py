"""Reasons to trust a forecast less. Each widens its intervals, and says so."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from enuf.forecasting.measuring.curves import Curve
from enuf.forecasting.measuring.folds import LEAST_FOLDS, Folds, effective_documents

LEAST_INSTANCES = 100
TINY = 2000
_LEAST_UNSEEN = 50
FEW_DOCUMENTS = 15
_NOTABLE_DRIFT = 0.25
_NOTABLE_REPEATS = 0.02


@dataclass(frozen=True)
class Doubts:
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
    def of(cls, folds: Folds[Any], noun: str, repeats: float = 0.0) -> Self:
        too_little = len(folds) < LEAST_FOLDS or folds.instances < LEAST_INSTANCES
        documents = effective_documents(folds.sizes)
        return cls(folds.instances, noun, documents, folds.was_cut, too_little, repeats=repeats)

    def with_drift(self, unseen: Curve, across: float) -> Self:
        """`across` is the unseen rate between the input's halves, and `unseen` that at random."""
        half = np.interp(np.log(self.instances / 2), np.log(unseen.instances), unseen.values)
        if not _LEAST_UNSEEN < half * self.instances < self.instances - _LEAST_UNSEEN:
            return self
        # The size at which random data does as badly, between the sizes that were measured.
        size = np.interp(-across, -unseen.values, np.log(unseen.instances))
        drift = np.log(self.instances / 2) - size - 1 / np.sqrt(self.documents)
        return replace(self, drift=max(float(drift), 0))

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
