"""`enuf.compare`."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from enuf.api import options as shared
from enuf.api import verb_options as groups
from enuf.api.text import forecast_vocabulary, inputs_of, recipe_of
from enuf.api.verb import pick, settle, verb
from enuf.base.errors import DataError, UsageError, check_whole
from enuf.counting.ngrams.count import MAX_ORDER, NgramInstances
from enuf.data.folds import BLOCKS, cross_validation, in_blocks, shuffled, too_few
from enuf.data.inputs import check_apart, paths_or_texts
from enuf.data.leaks.passages import find_repeats
from enuf.estimators.registry import ESTIMATORS, find_estimators
from enuf.forecasting.answer import Question
from enuf.forecasting.comparing.estimators import Comparison, compare_estimators
from enuf.forecasting.comparing.orders import compare_orders
from enuf.forecasting.crossover import Advice
from enuf.models.formats.count_files import holds_counts

Splits = Iterable[tuple[NgramInstances, NgramInstances]]


@verb
def compare(*inputs: Any, **given: Unpack[groups.CompareOptions]) -> Comparison | Advice:
    """Compare estimators and orders on text, or with a `label`, chains of bins on a table.

    compare("corpus/", test="test.txt", estimators=["katz", "kneser-ney"], orders=[2, 3])
    compare("rows.csv", label="attachment", chains=["preposition", "verb,preposition"])
    """
    named = _several(given.get("estimators", given.get("estimator")))
    if "label" not in given:
        options = settle(given, groups.TextComparison, "comparing on text")
        return _compare_text(inputs_of(inputs), named or list(ESTIMATORS), options)
    from enuf.api.tables import compare_chains  # PyArrow is slow to load

    if len(named) > 1:
        raise UsageError("chains are compared with one estimator")
    given["estimator"] = next(iter(named), None)
    return compare_chains(inputs, settle(given, groups.ChainComparison, "labelled data"))


def _compare_text(
    inputs: list[Any], named: list[Any], options: groups.TextComparison
) -> Comparison:
    estimators = find_estimators(named, **pick(options, shared.EstimatorSettings))
    orders = _several(options["orders"] if options["order"] is None else options["order"])
    for order in orders:
        check_whole("order", order, 1, MAX_ORDER)
    test, held_out = paths_or_texts(options["test"]), paths_or_texts(options["held_out"])
    folds, seed, at = options["folds"], options["seed"], Question.of(options["at"]).at
    if test is None:
        folds = 5 if folds is None else folds
        check_whole("folds", folds, 2, 1000)
    elif folds is not None:
        raise UsageError("give either a test set or folds, not both")
    if holds_counts(inputs, options["format"]):
        raise UsageError("a comparison needs text, not counts")
    check_apart("test", test, [*inputs, held_out])
    check_apart("held-out", held_out, inputs)

    recipe = recipe_of({**options, "order": max(orders)})
    text = recipe.read(inputs)
    held = None if held_out is None else recipe.read_like(text, held_out)
    notices = list(text.corpus.notices)
    splits: Splits
    if folds is None:
        splits = [(text, tested := recipe.read_like(text, test))]
        notices += tested.corpus.notices
    else:
        splits = _in_folds(text, folds, seed, notices)
    result = compare_estimators(
        splits, folds, estimators, orders, held, seed, open_vocabulary=recipe.is_open
    )
    if options["forecast"] and len(orders) > 1 and not (options["weights"] or result.best.zeros):
        best = next(each for each in estimators if each.name == result.best.estimator)
        endless = replace(text, vocab_size=forecast_vocabulary(recipe, recipe.vocab_size))
        try:
            result = replace(result, advice=compare_orders(endless, sorted(orders), best, at, seed))
        except DataError as error:
            notices.append(f"no forecast for the orders: {error}")
    return replace(result, notices=(*notices, *result.notices))


def _in_folds(text: NgramInstances, folds: int, seed: int, notices: list[str]) -> Splits:
    if too_few(text.sizes) or len(text.sizes) < folds:
        text = in_blocks(text, max(BLOCKS, 2 * folds))
        notices.append(f"the text has few documents, so {len(text.sizes)} blocks stand in")
    copies = find_repeats(text.corpus)[0]
    if copies.any():  # a fold would be tested on what the others trained on
        text = text.take(np.flatnonzero(~copies))
        notices.append(f"left out {copies.sum():,} documents that copy earlier text")
    if len(text.sizes) < folds:
        raise DataError(f"too little data for {folds} folds: give a test set, or fewer folds")
    fold = shuffled(len(text.sizes), seed) % folds
    return cross_validation(text, [np.flatnonzero(fold == each) for each in range(folds)])


def _several(given: Any) -> list[Any]:
    if given is None:
        return []
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [given]
    if not (items := list(given)):
        raise UsageError("give at least one estimator and one order")
    return [item for place, item in enumerate(items) if item not in items[:place]]
