"""What the five systems share: they train, apply, evaluate and forecast in one way."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from enuf.base.arrays import Array, Integers
from enuf.base.defaults import AT
from enuf.base.errors import DataError, UsageError
from enuf.base.parsing import TargetLike
from enuf.base.results import Result
from enuf.base.work import report
from enuf.data.folds import Folds, cross_validation, deal, effective_documents, shuffled
from enuf.data.tables.arrow import Texts
from enuf.data.tables.table import Column
from enuf.forecasting.answer import Question
from enuf.forecasting.extrapolating.projection import Projection
from enuf.forecasting.extrapolating.score import project_score
from enuf.forecasting.measuring.curves import Scorer
from enuf.forecasting.measuring.designs import Effort
from enuf.forecasting.measuring.measurement import Curve
from enuf.forecasting.measuring.pilot import Evidence, Pilot
from enuf.forecasting.study import Study, Task, run_study
from enuf.report.forecast import describe
from enuf.report.result import Forecast
from enuf.systems.readers.examples import Examples, ids_in, texts_of
from enuf.theory.floor import wilson

FOLDS = 10
_LEAST_BLOCKS = 96
_Z = NormalDist().inv_cdf(0.95)


@dataclass(frozen=True)
class Assessment(Result):
    """A system's row of Table 1. Rates are fractions, and `low` to `high` is a 90% interval."""

    system: str
    accuracy: float
    low: float
    high: float
    baseline: float
    baseline_name: str
    cases: int
    method: str
    """What the cases were: a test set, or cross-validation."""
    m: int
    L: int
    notices: tuple[str, ...]
    forecast: Forecast | None = None

    @property
    def m_to_L(self) -> float:
        return self.m / self.L if self.L else float("inf")

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"m:L": self.m_to_L}

    def __str__(self) -> str:
        return self.describe()

    def describe(self, width: int = 100) -> str:
        lost = "; the system does not beat it" * (self.accuracy <= self.baseline)
        lines = [
            f"accuracy  {self.accuracy:.1%} (90% interval {self.low:.1%} to {self.high:.1%})",
            f"baseline  {self.baseline:.1%} ({self.baseline_name}{lost})",
            f"cases     {self.cases:,} ({self.method})",
            f"m         {self.m:,}",
            f"L         {self.L:,}",
            f"m:L       {self.m_to_L:,.3g}",
        ]
        return "\n".join(lines + (["", describe(self.forecast, width)] if self.forecast else []))


class System(ABC):
    """A subclass reads its training data and calls `__init__`. Cases hold the truth as "label"."""

    name: ClassVar[str]
    baseline_name: str
    noun = "instances"
    """What the sizes of its training documents count."""
    supervised = True
    """Whether the training data are labelled cases, which can be cross-validated."""
    labels: Texts
    """All that it can decide."""

    def __init__(self, training: Examples) -> None:
        self.training = training
        report("training")
        self.fit(training)

    @abstractmethod
    def read(self, source: Any, labelled: bool) -> Examples:
        """Cases to decide."""

    @abstractmethod
    def fit(self, training: Examples) -> None:
        """Learn from all of the training data or a part. Replace attributes; change none."""

    @abstractmethod
    def decide(self, cases: Examples) -> Column: ...

    @abstractmethod
    def baseline(self, cases: Examples) -> Column: ...

    @abstractmethod
    def size(self) -> tuple[int, int]:
        """m and L, reckoned as the paper does for this system."""

    def apply(self, source: Any) -> list[str]:
        """The label of each new case."""
        return list(texts_of(self.decide(self.read(source, labelled=False))))

    def evaluate(self, test: Any = None, *, seed: int = 0) -> Assessment:
        """Accuracy on labelled cases. With none, it is cross-validated by whole documents."""
        cases, notices = self._test_cases(test)
        marks = [self._marks(cases)] if cases is not None else self._cross_validate(seed)
        method = f"{len(marks)}-fold cross-validation" if cases is None else "test set"
        right, plain, sizes = map(np.concatenate, zip(*marks, strict=True))
        return Assessment(
            self.name,
            float(right.mean()),
            *interval(right, sizes),
            float(plain.mean()),
            self.baseline_name,
            len(right),
            method,
            *self.size(),
            notices,
        )

    def forecast(
        self,
        test: Any = None,
        *,
        at: float | Iterable[float] = AT,
        target: TargetLike | None = None,
        seed: int = 0,
    ) -> Forecast:
        """The error with more training data: on these cases, or else on held-out documents."""
        question = Question.of(at, target)
        question.check_metric(["error"])
        task = _SystemTask(self, self._test_cases(test)[0])
        return Forecast.of(run_study(task, seed), question)

    def unseen(self, cases: Examples) -> Array:
        """Which test cases to keep: a system may know that its training text holds some."""
        return np.ones(len(cases), bool)

    def _test_cases(self, test: Any) -> tuple[Examples | None, tuple[str, ...]]:
        if test is None:
            if not self.supervised:
                raise UsageError(f"{self.name} learns with no labels here, so it needs --test")
            return None, ()
        cases = test if isinstance(test, Examples) else self.read(test, labelled=True)
        given, notices = cases["label"], []
        foreign = ids_in(self.labels, given) < 0
        if foreign.any():
            example = given.values[given.ids[foreign.argmax()]].as_py()[:40]
            cause = f"a label that {self.name} never gives, such as {example!r}"
            if foreign.all():
                own = self.labels[0].as_py()[:40]
                raise DataError(f"every test case has {cause}; its own are like {own!r}")
            notices.append(f"test cases with {cause}, count as wrong: {foreign.sum():,}")
        kept = self.unseen(cases)
        if not kept.any():
            raise DataError("every test case is also in the training text")
        if left_out := np.count_nonzero(~kept):
            notices.append(f"test cases left out, as the training text holds them: {left_out:,}")
        return cases.rows(np.flatnonzero(kept)), tuple(notices)

    def _marks(self, cases: Examples) -> tuple[Array, Array, Integers]:
        """Where the system is right, where its baseline is, and the sizes of the documents."""
        return _right(self.decide(cases), cases), _right(self.baseline(cases), cases), cases.sizes

    def _cross_validate(self, seed: int) -> list[tuple[Array, Array, Integers]]:
        data = deal(self.training, seed).data
        order = shuffled(len(data.sizes), seed)
        if len(order) < 2:
            raise DataError("there is too little data to cross-validate: give --test")
        splits = cross_validation(data, np.array_split(order, min(FOLDS, len(order))))
        return [self._refitted(training)._marks(test) for training, test in splits]

    def _refitted(self, training: Examples) -> Self:
        system = copy(self)
        system.fit(training)
        return system


class _SystemTask(Task[Examples]):
    """A system's error: on these cases, or else on held-out documents."""

    effort = Effort(training=1, rounds=1)

    def __init__(self, system: System, cases: Examples | None) -> None:
        self.data, self.noun, self._system, self._cases = (
            system.training,
            system.noun,
            system,
            cases,
        )
        if cases is not None:  # nothing is held out, so cutting leaks nothing and evens the folds
            self.data = self.data.cut(max(len(self.data) // _LEAST_BLOCKS, 1))

    def scorer(self, example: Examples) -> Scorer[Examples]:
        def error(training: Examples, held_out: Examples) -> dict[str, ArrayLike]:
            system, cases = self._system._refitted(training), self._cases
            if cases is None:
                return {"error": ~_right(system.decide(held_out), held_out)}
            return {"error": 1 - _right(system.decide(cases), cases).mean()}

        return error

    def measure(self, folds: Folds[Examples], pilot: Pilot) -> Evidence:
        evidence, cases = super().measure(folds, pilot), self._cases
        if cases is None or not evidence.curves:
            return evidence
        # Every run meets the same cases, so the runs' spread leaves out the luck of those.
        right, curve = _right(self._system.decide(cases), cases), evidence.curves["error"]
        low, high = interval(right, cases.sizes)
        with_today = Curve(
            np.append(curve.instances, folds.instances),
            np.append(curve.values, 1 - right.mean()),
            float(np.hypot(curve.noise, (high - low) / (2 * _Z))),
        )
        return Evidence(pilot, {"error": with_today})

    def project(self, evidence: Evidence) -> dict[str, Projection]:
        return {"error": project_score("error", evidence.curves["error"], evidence.pilot)}

    def finish(self, study: Study) -> Study:
        assumption = "New data comes from the same source as this. Scores are on the test set."
        return study if self._cases is None else replace(study, assumptions=(assumption,))


def interval(right: Array, sizes: Integers) -> tuple[float, float]:
    """Wilson's 90% interval, with the cases discounted as far as errors cluster in documents."""
    rate, cases = float(right.mean()), float(len(right))
    documents = effective_documents(sizes)
    if 0 < rate < 1 and documents > 1:
        excess = np.add.reduceat(right - rate, np.cumsum(sizes) - sizes)
        variance = float(excess @ excess) / cases**2 * documents / (documents - 1)
        cases = min(cases, rate * (1 - rate) / variance) if variance else cases
    return wilson(rate, cases, -_Z), wilson(rate, cases, _Z)


def _right(decided: Column, cases: Examples) -> Array:
    right: Array = ids_in(cases["label"].values, decided) == cases["label"].ids
    return right
