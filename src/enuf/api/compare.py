"""`enuf.compare`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from inspect import getfullargspec
from typing import Any

import numpy as np

from enuf.base.errors import DataError, UsageError, check_whole
from enuf.base.files import PathName
from enuf.base.work import Progress, working
from enuf.counting.ngrams.class_history import Classes
from enuf.counting.ngrams.count import MAX_ORDER, NgramInstances
from enuf.data.inputs import Input, Reading, check_apart
from enuf.data.text.tokenizer import Tokenizer
from enuf.estimators.estimator import Estimator
from enuf.estimators.registry import ESTIMATORS, find_estimators
from enuf.estimators.tuning import BLOCKS, too_few
from enuf.forecasting.answer import Question
from enuf.forecasting.comparing.estimators import Comparison as Comparison
from enuf.forecasting.comparing.estimators import contest, cross_validation
from enuf.forecasting.comparing.orders import compare_orders
from enuf.forecasting.crossover import Advice
from enuf.forecasting.measuring.duplicates import find_repeats
from enuf.models.formats.count_files import holds_counts
from enuf.models.ngram.training import Recipe

_FORECAST_VOCABULARY = 1_000_000


def compare(*inputs: Any, label: str | None = None, **options: Any) -> Comparison | Advice:
    """Compare estimators and orders on text, or with a `label`, chains of bins on a table.

        compare("corpus/", test="test.txt", estimators=["katz", "kneser-ney"], orders=[2, 3])
        compare("rows.csv", label="attachment", chains=["preposition", "verb,preposition"])

    The options are the command's, with underscores.
    """
    if not inputs:
        raise UsageError("give at least one input")
    if label is None:
        plural = {"estimator": "estimators", "order": "orders"}  # as the other verbs spell them
        options = {plural.get(key, key): options[key] for key in options}
        if unknown := sorted(options.keys() - getfullargspec(compare_text).kwonlyargs):
            raise UsageError(f"{unknown[0]} is not an option for comparing on text")
        return compare_text(*inputs, **options)
    from enuf.api.labelled import compare_chains  # it needs the [tables] extra

    return compare_chains(*inputs, label=label, **{"chains": (), **options})


def compare_text(
    *inputs: Input,
    test: Input | None = None,
    folds: int | None = None,
    estimators: str | Estimator | Iterable[str | Estimator] | None = None,
    orders: int | Iterable[int] = (1, 2, 3),
    at: float | Iterable[float] = (2, 10, 100),
    forecast: bool = True,
    lambda_: float | None = None,
    weights: Sequence[float] | None = None,
    cutoff: int | None = None,
    held_out: Input | None = None,
    vocab: PathName | Iterable[str] | None = None,
    vocab_size: int | None = None,
    min_count: int = 1,
    max_vocab: int | None = None,
    classes: Classes | None = None,
    tokenize: str | None = None,
    lower: bool | None = None,
    sentences: str | None = None,
    format: str | None = None,
    field: str = "text",
    encoding: str = "utf-8",
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Score every estimator at every order on `test`, or on five `folds` of whole documents.

    With several orders, also `forecast` which of them is best `at` so many times the data.
    """
    named = [estimators] if isinstance(estimators, str | Estimator) else estimators
    settings = {"lambda_": lambda_, "weights": weights, "cutoff": cutoff}
    chosen = find_estimators(list(ESTIMATORS if named is None else named), **settings)
    orders = list(dict.fromkeys(orders)) if isinstance(orders, Iterable) else [orders]
    if not chosen or not orders:
        raise UsageError("give at least one estimator and one order")
    for order in orders:
        check_whole("order", order, 1, MAX_ORDER)
    check_whole("seed", seed, 0)
    if test is None:
        folds = 5 if folds is None else folds
        check_whole("folds", folds, 2, 1000)
    elif folds is not None:
        raise UsageError("give either a test set or folds, not both")
    if holds_counts(inputs, format):
        raise UsageError("a comparison needs text, not counts")
    check_apart("test", test, [*inputs, held_out])
    check_apart("held-out", held_out, inputs)
    factors = Question.of(at).at
    reading = Reading(Tokenizer().but(tokenize, lower, sentences), format, field, encoding)
    recipe = Recipe(reading, max(orders), vocab, vocab_size, min_count, max_vocab, classes)
    with working(threads, progress):
        text = recipe.read(inputs)
        held = None if held_out is None else recipe.read_like(text, held_out)
        notices, folded = list(text.corpus.notices), text
        if folds is not None and (too_few(text.sizes) or len(text.sizes) < folds):
            folded = text.cut(max(int(text.sizes.sum()) // max(BLOCKS, 2 * folds), 4))
            notices.append(f"the text has few documents, so {len(folded.sizes)} blocks stand in")
        splits: Iterable[tuple[NgramInstances, NgramInstances]]
        if test is None:
            copies = find_repeats(folded.corpus)[0]
            if copies.any():  # a fold would be tested on what the others trained on
                folded = folded.take(np.flatnonzero(~copies))
                notices.append(f"left out {copies.sum():,} documents that copy earlier text")
            splits = cross_validation(folded, folds or 0, seed)
        else:
            splits = [(text, tested := recipe.read_like(text, test))]
            notices += tested.corpus.notices
        is_open = vocab is None and vocab_size is None
        result = contest(splits, folds, chosen, orders, held, seed, open_vocabulary=is_open)
        if forecast and len(orders) > 1 and weights is None and not result.best.zeros:
            best = next(each for each in chosen if each.name == result.best.estimator)
            endless = replace(text, vocab_size=vocab_size or _FORECAST_VOCABULARY)
            try:
                advice = compare_orders(endless, sorted(orders), best, factors, seed)
                result = replace(result, advice=advice)
            except DataError as error:
                notices.append(f"no forecast for the orders: {error}")
    return replace(result, notices=(*notices, *result.notices))
