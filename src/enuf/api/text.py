"""From the options of a verb to the way that it reads text."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from enuf.api import options as shared
from enuf.api.verb import pick
from enuf.base.defaults import FORECAST_VOCABULARY
from enuf.base.errors import UsageError
from enuf.data.inputs import Reading, paths_or_texts
from enuf.data.text.tokenizer import Tokenizer
from enuf.estimators.estimator import Estimator
from enuf.estimators.registry import find_estimator
from enuf.models.ngram.training import Recipe


def inputs_of(given: Sequence[Any]) -> list[Any]:
    if not given:
        raise UsageError("give at least one input")
    return list(map(paths_or_texts, given))


def reading_of(options: Mapping[str, Any]) -> Reading:
    tokenizer = Tokenizer().with_options(**pick(options, shared.Tokenizing))
    assumed = options.get("tokenize") is None
    return Reading(tokenizer, **pick(options, shared.TextFiles), assumes_spaces=assumed)


def recipe_of(options: Mapping[str, Any], *, counts: bool = False) -> Recipe:
    """`counts` says that the inputs are count files, so that `format` is not about text."""
    reading = reading_of({**options, "format": None} if counts else options)
    classes = options.get("classes")
    if isinstance(classes, Mapping) and any(isinstance(it, os.PathLike) for it in classes.values()):
        classes, *others = classes.values()  # a file with a name, as bins need
        if others:
            raise UsageError("text takes one file of --classes")
    return Recipe(reading, classes=classes, **pick(options, shared.Order, shared.Words))


def forecast_vocabulary(recipe: Recipe, given: int | None) -> int | None:
    """The `vocab_size` of a forecast. A subword tokenizer's vocabulary is already whole."""
    return given or (None if recipe.reading.tokenizer.definition else FORECAST_VOCABULARY)


def estimator_of(options: Mapping[str, Any]) -> Estimator:
    named = "kneser-ney" if options["estimator"] is None else options["estimator"]
    return find_estimator(named, **pick(options, shared.EstimatorSettings))
