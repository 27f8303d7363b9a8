"""`enuf.system` and `enuf.train_system`. They need the [tables] extra."""

import inspect
from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from typing import Any

from enuf.base.errors import UsageError, check_choice, check_whole
from enuf.base.work import Progress, working
from enuf.forecasting.answer import Question, TargetLike
from enuf.systems.system import Assessment, System

_MAKERS = {
    "tagger": "Tagger",
    "senses": "senses",
    "attachment": "Attachment",
    "compounds": "Compounds",
    "class-attachment": "ClassAttachment",
}


def train_system(
    name: str,
    train: Any,
    *,
    threads: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> System:
    """Train one of the systems of Lauer's Table 1. It can `apply`, `evaluate` and `forecast`."""
    check_choice("the system", name, _MAKERS)
    make = getattr(import_module(f"enuf.systems.{name.replace('-', '_')}"), _MAKERS[name])
    _, *known = inspect.signature(make).parameters.values()
    options = {option: value for option, value in options.items() if value is not None}
    for option in options.keys() - {each.name for each in known}:
        choices = ", ".join(each.name for each in known)
        raise UsageError(f"{name} has no option {option!r}; it takes {choices}")
    for each in known:
        if each.default is each.empty and each.name not in options:
            raise UsageError(f"{name} needs --{each.name}")
    with working(threads, progress):
        trained: System = make(train, **options)
    return trained


def system(
    name: str,
    *,
    train: Any,
    test: Any = None,
    forecast: bool = False,
    at: float | Iterable[float] | None = None,
    target: TargetLike | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Assessment:
    """Train a system and measure it, on `test` or by cross-validation.

    `forecast`, `at` or `target` adds a forecast of its error with more training data.
    """
    check_whole("seed", seed, 0)
    question = Question.of((2, 10, 100) if at is None else at, target)
    question.check_metric(["error"])
    with working(threads, progress):
        trained = train_system(name, train, **options)
        cases = None if test is None else trained.read(test, labelled=True)
        assessment = trained.evaluate(cases, seed=seed)
        if not forecast and at is None and target is None:
            return assessment
        ahead = trained.forecast(cases, at=question.at, target=question.target, seed=seed)
    return replace(assessment, forecast=ahead)
