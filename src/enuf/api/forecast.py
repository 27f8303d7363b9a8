"""`enuf.forecast`: one verb for text, labelled rows, any learner, and curves measured elsewhere."""

from collections.abc import Callable, Iterable, Sequence
from inspect import getfullargspec
from typing import Any

from enuf.base.errors import UsageError, check_whole
from enuf.base.files import PathName
from enuf.base.work import Progress, working
from enuf.counting.ngrams.count import NgramInstances
from enuf.data.inputs import Reading
from enuf.data.text.tokenizer import Tokenizer
from enuf.estimators.estimator import Estimator
from enuf.estimators.registry import find_estimator
from enuf.forecasting.answer import Question, TargetLike, conclude
from enuf.forecasting.results import Forecast
from enuf.forecasting.tasks import next_word
from enuf.forecasting.tasks.any_learner import study_learner
from enuf.forecasting.tasks.given_curve import study_measured
from enuf.forecasting.tasks.text_in_parts import study_within
from enuf.models.ngram.training import Recipe
from enuf.scale.job import Resources

TEXT_METRICS = ("cross_entropy", "unseen_words", "unseen_ngrams", "word_types")


def forecast(
    *data: Any,
    at: float | Iterable[float] = (2, 10, 100),
    target: TargetLike | None = None,
    cost: float | None = None,
    min_gain: float | str | None = None,
    report: PathName | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Forecast:
    """How good a model is now, how good it will be with `at` times the data, and what to collect.

        forecast("corpus/", order=3, target="perplexity=150")
        forecast("rows.csv", label="attachment", bins=["verb,preposition", "preposition"])
        forecast(pipeline, X, y, groups=authors)
        forecast(train_and_score, X, y)
        forecast(curve={1000: 0.71, 2000: 0.76, 4000: 0.80})

    `cost` is the price of one instance, and `min_gain` the least gain that is worth a doubling.
    `report` is an HTML file to write.
    The other options are the command's, with underscores; a learner takes `groups`, `scoring`
    and `higher_is_better`.
    """
    question = Question.of(at, target, cost, min_gain)
    check_whole("seed", seed, 0)
    options = {name: value for name, value in options.items() if value is not None}
    handle: Callable[..., Forecast]
    if "curve" in options:
        kind, handle = "a curve", _of_curve
    elif not data:
        raise UsageError("give at least one input, or a curve")
    elif hasattr(data[0], "fit") or callable(data[0]):
        kind, handle = "a learner", _of_learner
        if not hasattr(data[0], "fit"):
            threads = 1 if threads is None else threads  # a function may not be safe on threads
    elif "label" in options:
        from enuf.api.labelled import forecast_labelled  # it needs the [tables] extra

        kind, handle = "labelled data", forecast_labelled
    else:
        kind, handle = "text; for labelled data, name the label", _of_text
    takers = [handle, _recipe] if handle is _of_text else [handle]
    known = {name for taker in takers for name in getfullargspec(taker).kwonlyargs}
    if unknown := sorted(options.keys() - known):
        raise UsageError(f"{unknown[0]} is not an option for {kind}")
    if report is not None:
        from enuf.report.html import check_report, title_of

        class_maps = dict(options.get("classes") or {}).values()
        check_report(report, [*data, options.get("curve"), *class_maps])
    with working(threads, progress):
        result = handle(data, question, seed=seed, **options)
    if report is not None:
        result.save_report(report, title=title_of(data or [options["curve"]], options.get("label")))
    return result


def read_text(inputs: Sequence[Any], **options: Any) -> NgramInstances:
    return _recipe(**options).read(inputs)


def _recipe(
    *,
    order: int = 3,
    vocab_size: int = 1_000_000,
    tokenize: str | None = None,
    lower: bool | None = None,
    sentences: str | None = None,
    format: str | None = None,
    field: str = "text",
    encoding: str = "utf-8",
) -> Recipe:
    reading = Reading(Tokenizer().but(tokenize, lower, sentences), format, field, encoding)
    return Recipe(reading, order, vocab_size=vocab_size)


def _of_text(
    inputs: tuple[Any, ...],
    question: Question,
    *,
    seed: int,
    estimator: str | Estimator = "kneser-ney",
    top: int | None = None,
    memory: int | str | None = None,
    scheduler: Any = None,
    scratch: PathName | None = None,
    **reading: Any,
) -> Forecast:
    if top is not None:
        check_whole("top", top, 1, next_word.MOST_TOP)
    question.check_metric(TEXT_METRICS + (next_word.METRICS if top else ()))
    chosen = find_estimator(estimator)
    resources = Resources(memory, scheduler, scratch)
    return conclude(
        study_within(inputs, _recipe(**reading), resources, chosen, seed, top), question
    )


def _of_learner(
    data: tuple[Any, ...],
    question: Question,
    *,
    seed: int,
    groups: Any = None,
    scoring: Any = None,
    higher_is_better: bool | None = None,
) -> Forecast:
    study = study_learner(data[0], data[1:], question, groups, scoring, higher_is_better, seed)
    return conclude(study, question)


def _of_curve(
    inputs: tuple[Any, ...],
    question: Question,
    *,
    seed: int,
    curve: Any,
    size: str | None = None,
    score: str | None = None,
    higher_is_better: bool | None = None,
    format: str | None = None,
    encoding: str = "utf-8",
) -> Forecast:
    if inputs:
        raise UsageError("give either inputs or a curve, not both")
    study = study_measured(curve, size, score, higher_is_better, format, encoding)
    return conclude(study, question)
