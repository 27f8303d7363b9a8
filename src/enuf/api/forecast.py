"""`enuf.forecast`: one verb for text, labelled rows, any learner, and curves measured elsewhere."""

from collections.abc import Callable, Mapping
from typing import Any, Unpack

from enuf.api import options as shared
from enuf.api import verb_options as groups
from enuf.api.text import inputs_of
from enuf.api.text_forecast import study_text
from enuf.api.verb import pick, settle, verb
from enuf.base.errors import OptionError, UsageError
from enuf.base.work import working
from enuf.forecasting.answer import Question
from enuf.forecasting.study import Study, run_study
from enuf.forecasting.tasks.any_learner import LearnerTask, of_function
from enuf.forecasting.tasks.scikit_learn import Fitter
from enuf.report.result import Forecast

Given = Mapping[str, Any]


@verb
def forecast(*data: Any, **options: Unpack[groups.ForecastOptions]) -> Forecast:
    """How good a model is now, how good it will be with `at` times the data, and what to collect.

    forecast("corpus/", order=3, target="perplexity=150")
    forecast("tickets.csv", label="topic", target="macro_f1=0.9")
    forecast(pipeline, X, y, groups=authors)
    forecast(train_and_score, X, y)
    forecast(curve={1000: 0.71, 2000: 0.76, 4000: 0.80})
    """
    asked = settle(pick(options, groups.Asking), groups.Asking, "a forecast")
    question = Question.of(
        asked["at"], asked["target"], asked["cost"], asked["min_gain"], asked["round_cost"]
    )
    study: Callable[[tuple[Any, ...], Question, Given], Study]
    if "curve" in options:
        study = _of_curve
    elif not data:
        raise UsageError("give at least one input, or a curve")
    elif hasattr(data[0], "fit"):
        study = _of_estimator
    elif callable(data[0]):
        study = _of_function
    elif "label" in options:
        study = _of_table
    else:
        study, data = study_text, tuple(inputs_of(data))
    if (report := asked["report"]) is not None:
        from enuf.report.html import check_report, title_of

        maps = options.get("classes")
        check_report(
            report,
            [
                *data,
                *map(options.get, ("curve", "test", "chosen")),
                *getattr(maps, "values", list)(),
            ],
        )
    if asked["unit"] is not None and options.get("by") is not None:
        raise OptionError("unit", "cannot go with by")
    result = Forecast.of(study(data, question, options).in_unit(asked["unit"]), question)
    if report is not None:
        result.save_report(report, title=title_of(data or [options["curve"]], options.get("label")))
    return result


def _of_table(inputs: tuple[Any, ...], question: Question, given: Given) -> Study:
    from enuf.api.tables import study_table  # PyArrow is slow to load

    return study_table(inputs, question, settle(given, groups.TableForecast, "labelled data"))


def _of_estimator(data: tuple[Any, ...], question: Question, given: Given) -> Study:
    options, columns = settle(given, groups.EstimatorForecast, "a learner"), data[1:]
    seed, is_scored = options["seed"], options["scoring"] is not None
    fitter = Fitter.of(data[0], columns, options["scoring"], options["params"], seed)
    question.check_metric(fitter.scorers)
    task = LearnerTask(
        fitter, columns, options["groups"], is_scored, seed, cv=options["cv"], in_processes=True
    )
    return run_study(task, seed)


def _of_function(data: tuple[Any, ...], question: Question, given: Given) -> Study:
    options = settle(given, groups.FunctionForecast, "a function, which gives its own score")
    learner, seed = of_function(data[0], data[1:]), options["seed"]
    task = LearnerTask(
        learner, data[1:], options["groups"], options["higher_is_better"], seed, cv=options["cv"]
    )
    with working(options["threads"] or 1):  # a function may not be safe on threads
        return run_study(task, seed)


def _of_curve(inputs: tuple[Any, ...], question: Question, given: Given) -> Study:
    from enuf.forecasting.runs.runs import read_runs  # PyArrow is slow to load
    from enuf.forecasting.runs.study import study_runs

    options = settle(given, groups.CurveForecast, "a curve")
    if inputs:
        raise UsageError("give either inputs or a curve, not both")
    columns = options["size"], options["score"], options["by"]
    runs = read_runs(options["curve"], *columns, **pick(options, shared.Files))
    return study_runs(runs, question, options["higher_is_better"], options["family"])
