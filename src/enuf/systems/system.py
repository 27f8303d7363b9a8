"""What the five systems share: they train, apply, evaluate and forecast in one way."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from enuf.base.arrays import Array, Integers
from enuf.base.errors import DataError, UsageError
from enuf.base.work import report
from enuf.data.tables.arrow import Texts
from enuf.data.tables.table import Column
from enuf.forecasting.answer import Question, Study, TargetLike, conclude
from enuf.forecasting.extrapolating.power_law import project_score
from enuf.forecasting.measuring.curves import Curve, Effort, measure
from enuf.forecasting.measuring.folds import deal, effective_documents
from enuf.forecasting.measuring.pilot import Doubts
from enuf.forecasting.results import Forecast
from enuf.systems.readers.examples import Examples, ids_in, texts_of

FOLDS = 10
_LEAST_BLOCKS = 96
_Z = NormalDist().inv_cdf(0.95)
_EFFORT = Effort(training=1, rounds=1)


@dataclass(frozen=True)
class Assessment:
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
        """What `enuf system --json` prints."""
        forecast = self.forecast and self.forecast.to_dict()
        return vars(self) | {"m:L": self.m_to_L, "forecast": forecast}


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
        at: float | Iterable[float] = (2, 10, 100),
        target: TargetLike | None = None,
        seed: int = 0,
    ) -> Forecast:
        """The error with more training data: on these cases, or else on held-out documents."""
        question = Question.of(at, target)
        question.check_metric(["error"])
        cases, _ = self._test_cases(test)

        def score(training: Examples, held_out: Examples) -> dict[str, ArrayLike]:
            system = self._refitted(training)
            if cases is None:
                return {"error": ~_right(system.decide(held_out), held_out)}
            return {"error": 1 - _right(system.decide(cases), cases).mean()}

        training = self.training
        if cases is not None:  # nothing is held out, so cutting leaks nothing and evens the folds
            training = training.cut(max(len(training) // _LEAST_BLOCKS, 1))
        folds = deal(training, seed)
        doubts = Doubts.of(folds, self.noun)
        curves, assumptions = measure(folds, lambda _: score, _EFFORT), doubts.assumptions()
        if cases is not None and curves:
            # Every run meets the same cases, so the runs' spread leaves out the luck of those.
            right = _right(self.decide(cases), cases)
            low, high = interval(right, cases.sizes)
            curve = curves["error"]
            curves["error"] = Curve(
                np.append(curve.instances, folds.instances),
                np.append(curve.values, 1 - right.mean()),
                float(np.hypot(curve.noise, (high - low) / (2 * _Z))),
            )
            assumptions = (
                "New data comes from the same source as this. Scores are on the test set.",
            )
        study = Study(
            folds.instances,
            folds.documents,
            {name: project_score(name, curve, doubts) for name, curve in curves.items()},
            noun=self.noun,
            too_little=doubts.too_little,
            assumptions=assumptions,
            warnings=doubts.warnings(),
        )
        return conclude(study, question)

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
        order = np.random.default_rng(seed).permutation(len(data.sizes))
        if len(order) < 2:
            raise DataError("there is too little data to cross-validate: give --test")
        return [
            self._refitted(data.take(np.setdiff1d(order, fold)))._marks(data.take(fold))
            for fold in np.array_split(order, min(FOLDS, len(order)))
        ]

    def _refitted(self, training: Examples) -> Self:
        system = copy(self)
        system.fit(training)
        return system


def interval(right: Array, sizes: Integers) -> tuple[float, float]:
    """Wilson's 90% interval, with the cases discounted as far as errors cluster in documents."""
    rate, cases = float(right.mean()), float(len(right))
    documents = effective_documents(sizes)
    if 0 < rate < 1 and documents > 1:
        excess = np.add.reduceat(right - rate, np.cumsum(sizes) - sizes)
        variance = float(excess @ excess) / cases**2 * documents / (documents - 1)
        cases = min(cases, rate * (1 - rate) / variance) if variance else cases
    spread = _Z**2 / cases
    reach = (spread * rate * (1 - rate) + spread**2 / 4) ** 0.5
    low, high = ((rate + spread / 2 + sign * reach) / (1 + spread) for sign in (-1, 1))
    return max(low, 0.0), min(high, 1.0)


def _right(decided: Column, cases: Examples) -> Array:
    right: Array = ids_in(cases["label"].values, decided) == cases["label"].ids
    return right
