"""`enuf.select`."""

import math
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from enuf.api.load import is_model, retokenized, text_model
from enuf.base.arrays import Floats
from enuf.base.errors import DataError, UsageError, check_choice, check_whole
from enuf.base.files import PathName, check_output, open_output
from enuf.base.work import Progress, working
from enuf.counting.ngrams.count import MAX_ORDER, NgramInstances
from enuf.data.inputs import Input, Reading, describe
from enuf.data.text.corpus import Corpus, read_corpus
from enuf.data.text.pool import Pool
from enuf.data.text.tokenizer import Tokenizer
from enuf.estimators.registry import find_estimator
from enuf.models.ngram.model import Model
from enuf.models.ngram.selection import Judge, Kept, below, best, sample_pool
from enuf.models.ngram.text_model import TextModel
from enuf.models.trie.build import build_trie

METHODS = ("difference", "perplexity")

_SHARE = re.compile(r"(\d*\.?\d+(?:e-\d{1,2})?)\s*(%?)")
_CHARACTERS_A_TOKEN = 5


@dataclass(frozen=True)
class Selection:
    kept: int
    total: int
    threshold: float | None
    """The worst score that was kept, in bits a token."""
    texts: list[Any] | None = field(default=None, repr=False)
    """With no `output`, the chosen lines, JSONL records or items, in the pool's order."""
    scores: Floats | None = field(default=None, repr=False, compare=False)
    notices: tuple[str, ...] = ()


def select(
    *pool: Input,
    like: Input | TextModel,
    against: Input | TextModel | None = None,
    by: str | None = None,
    keep: str | float | None = None,
    max_perplexity: float | None = None,
    output: PathName | Callable[[Kept], object] | None = None,
    order: int = 3,
    tokenize: Any = None,
    lower: bool | None = None,
    sentences: str | None = None,
    format: str | None = None,
    field: str = "text",
    encoding: str = "utf-8",
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Selection:
    """Keep the lines, JSONL records or items of a pool that are most like some text or model.

    By "difference" (Moore and Lewis), a text scores its cross-entropy under `like` less that under
    `against`, which is by default a sample of the pool. That of n tokens is scaled by n / (n + 10),
    since a short text is weak evidence. By "perplexity" nothing is subtracted or scaled.
    `keep` is a share ("10%", the default, or 0.1) or a number of texts. `output` is a file, or a
    function that takes each batch.
    """
    if not pool:
        raise UsageError("give at least one input")
    check_whole("order", order, 1, MAX_ORDER)
    by = by or ("difference" if max_perplexity is None else "perplexity")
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
    units = Pool(pool, Reading(Tokenizer(), format, field, encoding), again=not max_perplexity)
    with working(threads, progress), closing(units):
        options = tokenize, lower, sentences
        reading = Reading(Tokenizer().but(*options), None, field, encoding)
        if is_model(like):
            model = retokenized(text_model(like), *options)  # type: ignore[arg-type]
        else:
            corpus = read_corpus([like], reading)  # type: ignore[list-item]
            model = _train(corpus.without_rare_words(2 if by == "difference" else 1), order)
        judge = Judge(model)
        if is_model(against):
            judge = Judge(model, [retokenized(text_model(against), *options)])  # type: ignore[arg-type]
        elif against is not None:
            judge = Judge(model, [_rival(model, against, field=field, encoding=encoding)])  # type: ignore[arg-type]
        elif by == "difference":
            judge = _against_the_pool(model, units, seed)
        if max_perplexity is None:
            batches = best(units, judge, how_many)
        else:
            batches = below(units, judge, math.log2(max_perplexity))
        return _deliver(batches, output, pool, model.notices if is_model(like) else ())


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


def _against_the_pool(model: TextModel, pool: Pool, seed: int) -> Judge:
    """Two samples, each as large as the model's data, so that no text scores under its own."""
    made = getattr(model, "training", {})
    tokens = made.get("instances") or max(getattr(model, "sizes", [len(model.vocabulary)]))
    per_token = 1 if model.tokenizer.tokenize == "chars" else _CHARACTERS_A_TOKEN
    places, texts = sample_pool(pool, 2 * tokens * per_token, seed)
    worded = [
        i for i, text in enumerate(texts) if len(text.strip() if isinstance(text, str) else text)
    ]
    if len(worded) < 2:
        return Judge(model)
    halves = worded[::2], worded[1::2]
    rivals = [_rival(model, iter([texts[i] for i in half])) for half in halves]
    return Judge(model, rivals, np.sort(places[halves[0]]))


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
