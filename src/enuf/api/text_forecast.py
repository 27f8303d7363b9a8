"""What `forecast` does with text."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from enuf.api import options as shared
from enuf.api import verb_options as groups
from enuf.api.text import estimator_of, forecast_vocabulary, recipe_of
from enuf.api.verb import pick, settle
from enuf.base.errors import OptionError, check_whole
from enuf.base.files import display_name, files_of
from enuf.buying.budget import budget_of, in_words
from enuf.buying.sources import MOST_SOURCES, source_slices
from enuf.data.inputs import paths_or_texts
from enuf.forecasting.answer import Question
from enuf.forecasting.study import Study, run_study
from enuf.forecasting.tasks import next_word, text, text_on_test
from enuf.forecasting.tasks.text_in_parts import study_within
from enuf.scale.job import Job, Resources


def study_text(inputs: tuple[Any, ...], question: Question, given: Mapping[str, Any]) -> Study:
    options = settle(given, groups.TextForecast, "text; for labelled data, name the label")
    top, seed, budget = options["top"], options["seed"], budget_of(options)
    if top is not None:
        check_whole("top", top, 1, next_word.MOST_TOP)
    metrics = text.METRICS + (next_word.METRICS if top else ())
    question.check_metric(metrics if options["test"] is None else text_on_test.METRICS)
    estimator, recipe = estimator_of(options), recipe_of(options)
    recipe = replace(recipe, vocab_size=forecast_vocabulary(recipe, given.get("vocab_size")))
    job = Job(inputs, recipe, Resources(**pick(options, shared.Resources)))
    if options["test"] is None and options["by"] is None:
        return text.remarking_on_labels(
            study_within(job, estimator, seed, top), inputs, recipe.reading
        )

    if top is not None:
        raise OptionError("top", "cannot go with a test text or with sources")
    sources = None if options["by"] is None else _sources(inputs, options["by"])
    job.fits(3, "a test text and sources are forecast only in memory")
    whole = recipe.read(inputs)
    test = (
        None
        if options["test"] is None
        else recipe.read_like(whole, paths_or_texts(options["test"]))
    )
    task = (
        text.TextTask(whole, estimator, seed)
        if test is None
        else text_on_test.TextOnTestTask(whole, test, estimator, seed)
    )
    study = run_study(task, seed)
    if sources is None or study.too_little or "cross_entropy" not in study.projections:
        return study
    parts = {name: recipe.read_like(whole, source) for name, source in sources.items()}
    tuned, overall = estimator.tuned(whole, seed=seed), study.projections["cross_entropy"]
    slices = source_slices(whole, parts, test, tuned, overall, budget)
    return replace(study, slices=slices, remarks=(*study.remarks, in_words(slices, study.noun)))


def _sources(inputs: tuple[Any, ...], by: str) -> dict[str, Any]:
    """Each input, or each file of a single one."""
    if by != "source":
        raise OptionError("by", f"must be source for text, not {by!r}")
    if not all(files_of(each) or isinstance(each, list | tuple) for each in inputs):
        raise OptionError("by", "needs inputs that can be read twice")
    sources = (files_of(inputs[0]) or inputs) if len(inputs) == 1 else inputs
    if not 2 <= len(sources) <= MOST_SOURCES:
        raise OptionError("by", f"needs from 2 to {MOST_SOURCES} inputs, not {len(sources):,}")
    names = (
        display_name(it) if isinstance(it, str | os.PathLike) else f"input {at}"
        for at, it in enumerate(sources, 1)
    )
    return dict(zip(names, sources, strict=True))
