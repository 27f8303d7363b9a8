"""The one driver of every forecast: deal the documents, measure the curves, and continue them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Self

import numpy as np

from enuf.base.errors import OptionError
from enuf.data.folds import Data, Folds, deal
from enuf.forecasting.extrapolating.projection import Projection
from enuf.forecasting.measuring.curves import (
    MEASURING,
    Mapper,
    Measurements,
    Scorer,
    curves_of,
    measure,
    on_threads,
)
from enuf.forecasting.measuring.designs import Effort, Size, rotation
from enuf.forecasting.measuring.measurement import Curve
from enuf.forecasting.measuring.pilot import Evidence, Pilot, drift_of_score
from enuf.forecasting.results import Frequency, Slice, Source, Suspects
from enuf.theory.floor import Floor


@dataclass(frozen=True)
class Study:
    """What was measured and projected. The fields that Forecast shares mean the same here."""

    instances: int
    documents: int
    projections: dict[str, Projection]
    noun: str = "instances"
    too_little: bool = False
    """Only today's values can be given."""
    floor: Floor | None = None
    sources: tuple[Source, ...] = ()
    spectrum: dict[str, tuple[Frequency, ...]] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    rivals: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """A score's name, and its curves, best first. A target for it is met by any of them."""
    remarks: tuple[str, ...] = ()
    """Further sentences for the verdict."""
    assumptions: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    units: dict[str, int] = field(default_factory=dict)
    """The size of the data in other units."""
    model: str = ""
    """Which model the forecast is for, in words, where that was for us to choose."""
    learner: str | None = None
    learners: dict[str, float] = field(default_factory=dict)
    saving: float | None = None
    """How many chosen labels do the work of one random one."""
    slices: tuple[Slice, ...] | None = None
    suspects: Suspects | None = None
    evidence: Any = None
    """What was measured, before any extrapolation. The back-test caches it."""

    @classmethod
    def of(cls, evidence: Evidence, documents: int, projections: dict[str, Projection]) -> Self:
        pilot = evidence.pilot
        return cls(
            pilot.instances,
            documents,
            projections,
            pilot.noun,
            evidence.too_little,
            assumptions=pilot.assumptions(),
            warnings=pilot.warnings(),
            evidence=evidence,
        )

    def in_unit(self, unit: str | None) -> Self:
        """New data is taken to have as many instances in each of the unit as this has."""
        if unit is None:
            return self
        counts = {self.noun: self.instances, "documents": self.documents} | self.units
        if unit not in counts:
            raise OptionError("unit", f"must be {' or '.join(counts)} for this data, not {unit!r}")
        return replace(self.resized(counts[unit]), noun=unit)

    def resized(self, instances: int) -> Self:
        """The same curves with every size in proportion, as in another unit."""
        ratio = instances / self.instances
        projections = {
            name: replace(
                each,
                instances=instances,
                curve=replace(each.curve, instances=each.curve.instances * ratio),
            )
            for name, each in self.projections.items()
        }
        return replace(self, instances=instances, projections=projections)


class Task(ABC, Generic[Data]):
    """Something to forecast. It must say how to train and test, and how its curves go on."""

    data: Data
    noun = "instances"
    effort = Effort()

    @abstractmethod
    def scorer(self, example: Data) -> Scorer[Data]:
        """How to train and test at one size, given one training set of that size to tune on."""

    @abstractmethod
    def project(self, evidence: Any) -> dict[str, Projection]:
        """The forecast of each metric, the main one first."""

    def deal(self, seed: int) -> Folds[Data]:
        return deal(self.data, seed)

    def design(self, folds: Folds[Data]) -> list[Size]:
        return rotation(folds, self.effort)

    def tested(self, folds: Folds[Data]) -> Folds[Data]:
        """The folds that the runs of `design` are tested on."""
        return folds

    def mapper(self) -> Mapper:
        """Where the runs take place."""
        return on_threads

    def curves(self, folds: Folds[Data], sizes: list[Size]) -> dict[str, Curve]:
        return curves_of(self.measurements(folds, sizes))

    def measurements(
        self, folds: Folds[Data], sizes: list[Size], stage: str = MEASURING
    ) -> Measurements:
        return measure(
            folds, sizes, self.scorer, self.effort.testing, self.mapper(), stage, self.tested(folds)
        )

    def measure(self, folds: Folds[Data], pilot: Pilot) -> Evidence:
        return Evidence(pilot, self.curves(folds, self.design(folds)))

    def across(self, folds: Folds[Data]) -> dict[str, float]:
        """Each score when one half of the input, in its own order, is tested on the other."""
        halves = folds.halves()
        curves = self.curves(halves, rotation(halves, Effort(rounds=1)))
        return {name: float(curve.values[0]) for name, curve in curves.items()}

    def drift(self, folds: Folds[Data], evidence: Any) -> float:
        """See `Pilot.drift`. By default, it is what the first curve shows."""
        name, curve = next(iter(evidence.curves.items()))
        return drift_of_score(evidence.pilot, curve, self.across(folds).get(name, np.nan))

    def finish(self, study: Study) -> Study:
        """Add whatever else this task knows: facts, a floor, warnings."""
        return study


def run_study(task: Task[Any], seed: int = 0) -> Study:
    folds = task.deal(seed)
    evidence = gather_evidence(task, folds)
    projections = task.project(evidence) if evidence.curves else {}
    study = task.finish(Study.of(evidence, folds.documents, projections))
    if not folds.copies:
        return study
    # Sizes count the copies again, as if new data will have as many.
    warning = (
        f"{folds.copies:,} {task.noun} are in duplicates of earlier documents or passages. "
        "They count towards sizes, but were neither trained nor tested on."
    )
    study = study.resized(folds.instances + folds.copies)
    return replace(study, warnings=(*study.warnings, warning))


def gather_evidence(task: Task[Data], folds: Folds[Data]) -> Evidence:
    evidence = task.measure(folds, Pilot.of(folds, task.noun))
    if evidence.too_little:
        return evidence
    return replace(evidence, pilot=replace(evidence.pilot, drift=task.drift(folds, evidence)))
