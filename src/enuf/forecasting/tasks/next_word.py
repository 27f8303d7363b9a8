"""Lauer's running example, the next-word predictor: its error, and the floor of its contexts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from enuf.base.arrays import Floats, offsets_of
from enuf.base.errors import check_whole
from enuf.counting.counts import Counts, Level
from enuf.counting.ngrams.count import NgramInstances
from enuf.data.inputs import Input, Reading
from enuf.data.text.corpus import read_corpus
from enuf.data.text.vocabulary import BEGIN
from enuf.estimators.estimator import Estimator
from enuf.forecasting.extrapolating.score import project_rate
from enuf.forecasting.study import Study
from enuf.models.ngram.model import Model
from enuf.models.ngram.scoring import Score
from enuf.models.trie.build import build_trie
from enuf.models.trie.rank import misses
from enuf.theory.floor import Floor, bracket_floor

METRICS = ("error", "top_k_error")
MOST_TOP = 1_000_000


@dataclass(frozen=True, kw_only=True)
class NextWordScore(Score):
    error: float
    """How often the likeliest word is not the next."""
    top: int
    top_k_error: float
    """How often the next word is not among the `top` likeliest."""
    floor: Floor
    """Of `error`, for any model of this order on this kind of text."""


def with_next_word_error(
    score: Score,
    model: Model,
    inputs: Sequence[Input],
    top: int,
    tokenize: str | None = None,
    lower: bool | None = None,
    sentences: str | None = None,
    **reading: Any,
) -> NextWordScore:
    """Test a model as a predictor of each next word, on files or iterables of text."""
    check_whole("top", top, 1, MOST_TOP)
    corpus = read_corpus(
        inputs, Reading(model.tokenizer.with_options(tokenize, lower, sentences), **reading)
    )
    tokens = model.vocabulary.ids(corpus.vocabulary.spans)[corpus.tokens]
    first, few = misses(model.trie, tokens, top)
    error = float(first.mean())
    blocks = [block.mean() for block in np.array_split(first, min(len(first), 24))]
    spread = float(np.std(blocks) / np.sqrt(max(len(blocks) - 1, 1)))
    counts = NgramInstances(corpus, model.order).count()
    values = len(model.vocabulary) + counts.values  # no fewer than the words that there can be
    floor = bracket_floor(_longest_contexts(counts), values, held_out=(error, spread))
    return NextWordScore(
        **vars(score), error=error, top=top, top_k_error=float(few.mean()), floor=floor
    )


def next_word_losses(
    counts: Counts, estimator: Estimator, test: NgramInstances, top: int
) -> dict[str, Floats]:
    """The losses of METRICS for each test instance."""
    tokens = test.corpus.tokens
    unseen = counts.levels[0].count[tokens[tokens != BEGIN]] == 0
    missed = misses(build_trie(counts, estimator).trie, tokens, top)
    return {name: np.maximum(each, unseen) for name, each in zip(METRICS, missed, strict=True)}


def with_next_word(study: Study, counts: Counts, top: int) -> Study:
    """Add the curves of METRICS to a study of text. `counts` are those of all of it."""
    curves, pilot = study.evidence.curves, study.evidence.pilot
    if METRICS[0] not in curves:
        return study
    labels = "next-word error", f"top-{top} error"
    projections = {
        name: project_rate(label, curves[name], pilot)
        for name, label in zip(METRICS, labels, strict=True)
    }
    held_out = float(curves["error"].values[-1]), curves["error"].noise
    floor = bracket_floor(_longest_contexts(counts), counts.values, held_out=held_out)
    remark = f"At this order, next-word error has a floor from {floor.low:.1%} to {floor.high:.1%}."
    return replace(
        study,
        projections=study.projections | projections,
        floor=floor,
        remarks=(*study.remarks, remark),
    )


def _longest_contexts(counts: Counts) -> Level:
    """Each instance in the finest bin that it has: near <s>, that is one of a lower order."""
    levels, seen = counts.levels, []
    for level, finer in zip(levels, [*levels[1:], None], strict=True):
        longer = 0.0 if finer is None else np.bincount(finer.coarser, finer.count, level.entries)  # type: ignore[arg-type]
        seen.append(level.count - longer)
    start = offsets_of(np.concatenate([np.diff(level.start) for level in levels]))
    return Level(start, np.concatenate([level.value for level in levels]), np.concatenate(seen))
