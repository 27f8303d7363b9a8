"""`enuf.select`."""

import math
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Unpack

import numpy as np
import orjson

from enuf.api import verb_options as groups
from enuf.api.load import is_model, retokenized, text_model
from enuf.api.text import inputs_of, reading_of
from enuf.api.verb import settle, verb
from enuf.base.arrays import Floats
from enuf.base.errors import DataError, UsageError, check_choice, check_whole
from enuf.base.files import check_output, open_output
from enuf.base.results import UNLISTED, Result
from enuf.counting.ngrams.count import MAX_ORDER, NgramInstances
from enuf.data.inputs import Input, Reading, describe, paths_or_texts
from enuf.data.text.corpus import Corpus, read_corpus
from enuf.data.text.pool import Pool
from enuf.estimators.registry import find_estimator
from enuf.models.ngram.model import Model
from enuf.models.ngram.selection import Criterion, Kept, below, best, sample_pool, trained_on
from enuf.models.ngram.text_model import TextModel
from enuf.models.trie.build import build_trie

METHODS = ("difference", "perplexity")

_SHARE = re.compile(r"(\d*\.?\d+(?:e-\d{1,2})?)\s*(%?)")
_CHARACTERS_A_TOKEN = 5


@dataclass(frozen=True)
class Selection(Result):
    kept: int
    total: int
    threshold: float | None
    """The worst score that was kept: in bits a token, or the lead of a row's likeliest class."""
    texts: list[Any] | None = field(default=None, repr=False, metadata=UNLISTED)
    """With no `output`, the chosen lines, JSONL records or items, in the pool's order."""
    scores: Floats | None = field(default=None, repr=False, metadata=UNLISTED, compare=False)
    notices: tuple[str, ...] = field(default=(), metadata=UNLISTED)


@verb
def select(*inputs: Any, **given: Unpack[groups.SelectOptions]) -> Selection:
    """Keep the lines, JSONL records or items of a pool that are most like some text or model.

    By "difference" (Moore and Lewis), a text scores its cross-entropy under `like` less that under
    `against`, which is by default a sample of the pool. That of n tokens is scaled by n / (n + 10),
    since a short text is weak evidence. By "perplexity" nothing is subtracted or scaled.
    `keep` is a share ("10%", the default, or 0.1) or a number of texts. `output` is a file, or a
    function that takes each batch.

    With `improve`, keep instead the unlabelled rows whose labels would teach that model most.
    """
    if "improve" in given:
        return _to_label(inputs, settle(given, groups.RowSelection, "a model to improve"))
    if "like" not in given:
        raise UsageError("say what to select for: a text to be like, or a model to improve")
    options, pool = settle(given, groups.TextSelection, "select"), inputs_of(inputs)
    like, against = paths_or_texts(options["like"]), paths_or_texts(options["against"])
    order, keep, max_perplexity = options["order"], options["keep"], options["max_perplexity"]
    output, reading = options["output"], reading_of(options)
    check_whole("order", order, 1, MAX_ORDER)
    by = options["by"] or ("difference" if max_perplexity is None else "perplexity")
    check_choice("by", by, METHODS)
    if by == "perplexity" and against is not None:
        raise UsageError("against is for selecting by difference, not by perplexity")
    if max_perplexity is not None and (keep is not None or by != "perplexity"):
        raise UsageError("max_perplexity is a cut of its own: leave out keep and by")
    if max_perplexity is not None and not 1 <= max_perplexity < math.inf:
        raise UsageError(f"max_perplexity must be a number of at least 1, not {max_perplexity!r}")
    how_many = _how_many("10%" if keep is None else keep)
    if isinstance(output, str | os.PathLike):
        check_output(output, [*pool, like, against])
    units = Pool(pool, reading, again=not max_perplexity)
    with closing(units):
        if is_model(like):
            model = retokenized(text_model(like), options)
        else:
            corpus = read_corpus([like], replace(reading, format=None))
            model = _train(corpus.without_rare_words(2 if by == "difference" else 1), order)
        criterion = Criterion(model)
        if is_model(against):
            criterion = Criterion(model, [retokenized(text_model(against), options)])
        elif against is not None:
            rival = _rival(model, against, field=reading.field, encoding=reading.encoding)
            criterion = Criterion(model, [rival])
        elif by == "difference":
            criterion = _against_the_pool(model, units, options["seed"])
        if max_perplexity is None:
            batches = best(units, criterion, how_many)
        else:
            batches = below(units, criterion, math.log2(max_perplexity))
        return _deliver(batches, output, pool, model.notices if is_model(like) else ())


def _to_label(inputs: Sequence[Any], options: groups.RowSelection) -> Selection:
    from enuf.api.improve import select_rows  # PyArrow is slow to load

    keep, output = options["keep"], options["output"]
    chosen = select_rows(inputs, options, _how_many("10%" if keep is None else keep))
    rows, worst = chosen.written.to_pylist(), float(chosen.margins.max(initial=0))
    if callable(output):
        lines = [
            it if isinstance(it, str) else orjson.dumps(it, default=str).decode() for it in rows
        ]
        output(Kept([*filter(None, [chosen.header]), *lines], chosen.margins, True, chosen.total))
    notice = (
        "these rows are no random sample: once they are labelled, give them to forecast as --chosen"
    )
    texts, scores = (rows, chosen.margins) if output is None else (None, None)
    return Selection(len(rows), chosen.total, worst if rows else None, texts, scores, (notice,))


def _how_many(keep: str | float) -> Callable[[int], int]:
    """The number of texts to keep, given the pool's size."""
    if found := _SHARE.fullmatch(str(keep).strip()):
        amount = Fraction(found[1]) / (100 if found[2] else 1)
        if found[0].isdigit() and amount:
            return lambda _: int(amount)
        if 0 < amount <= 1:
            return lambda size: max(1, round(amount * size))
    raise UsageError(
        f"keep must be a share, such as 10% or 0.1, or a number of texts, not {keep!r}"
    )


def _train(corpus: Corpus, order: int) -> Model:
    counts = NgramInstances(corpus, order).count()
    trie = build_trie(counts, find_estimator("kneser-ney"), consume=True).trie
    return Model(trie, corpus.vocabulary, corpus.tokenizer, {"instances": len(corpus.tokens)})


def _rival(model: TextModel, text: Input, **reading: Any) -> Model:
    """A model of other text, with this one's order and vocabulary."""
    corpus = read_corpus([text], Reading(model.tokenizer, **reading), model.vocabulary)
    return _train(corpus, model.order)


def _against_the_pool(model: TextModel, pool: Pool, seed: int) -> Criterion:
    """Two samples, each as large as the model's data, so that no text scores under its own."""
    per_token = 1 if model.tokenizer.tokenize == "chars" else _CHARACTERS_A_TOKEN
    places, texts = sample_pool(pool, 2 * trained_on(model) * per_token, seed)
    worded = [
        i for i, text in enumerate(texts) if len(text.strip() if isinstance(text, str) else text)
    ]
    if len(worded) < 2:
        return Criterion(model)
    halves = worded[::2], worded[1::2]
    rivals = [_rival(model, iter([texts[i] for i in half])) for half in halves]
    return Criterion(model, rivals, np.sort(places[halves[0]]))


def _deliver(
    batches: Iterator[Kept], output: Any, pool: Sequence[Input], notices: tuple[str, ...]
) -> Selection:
    held: list[Kept] = []
    kept, total, worst = 0, 0, -math.inf
    with ExitStack() as stack:
        take = held.append if output is None else output
        if isinstance(output, str | os.PathLike):
            file = stack.enter_context(open_output(output))

            def take(batch: Kept) -> None:
                file.write(batch.lines())

        for batch in batches:
            take(batch)
            kept, total = kept + len(batch.written), total + batch.seen
            worst = float(batch.scores.max(initial=worst))
        if not total:
            raise DataError(f"{describe(pool)}: no data: there is no text to select from")
    texts = [text for batch in held for text in batch.written] if held else None
    scores = np.concatenate([batch.scores for batch in held]) if held else None
    return Selection(kept, total, worst if kept else None, texts, scores, notices)
