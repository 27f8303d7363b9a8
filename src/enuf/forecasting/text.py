"""The evidence that a text gives about its n-gram model: curves, and what is still unseen."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from enuf.base.arrays import MISSING
from enuf.base.work import parallel_map
from enuf.counting.ngrams import NgramInstances
from enuf.data.vocabulary import BEGIN, MARKS
from enuf.estimators.estimator import Estimator
from enuf.estimators.evaluate import gather, probabilities
from enuf.forecasting.conclusion import Study
from enuf.forecasting.curves import Curve, measure
from enuf.forecasting.folds import deal
from enuf.forecasting.guards import Doubts
from enuf.forecasting.projection import (
    FACTORS,
    STEPS,
    Projection,
    glide,
    project_rate,
    trend_of,
    with_band,
)
from enuf.forecasting.rarefaction import Rarefaction, rarefy
from enuf.forecasting.repeats import find_repeats


@dataclass(frozen=True)
class TextEvidence:
    doubts: Doubts
    documents: int
    copies: int
    curves: dict[str, Curve]
    ngrams: list[Rarefaction]
    word_types: int


def examine(text: NgramInstances, estimator: Estimator, seed: int = 0) -> TextEvidence:
    folds = deal(text, seed)
    documents, instances = folds.documents, folds.instances
    copies, repeats = find_repeats(folds.data.corpus)
    if copies.any():
        distinct = deal(folds.data.take(np.flatnonzero(~copies)), seed)
        folds = replace(distinct, was_cut=folds.was_cut or distinct.was_cut)
    counts = folds.data.count()
    entries = folds.data.locate(counts).entries
    for depth in range(1, len(entries)):
        shorter = entries[depth] == MISSING
        entries[depth][shorter] = entries[depth - 1][shorter] + counts.levels[depth].entries
    ngrams = list(parallel_map(lambda types: rarefy(types, folds.sizes), entries))
    curves = measure(folds, lambda example: partial(losses, estimator.tuned(example, seed=seed)))
    doubts = Doubts.of(folds, "tokens", 0, repeats)
    types = int(np.count_nonzero(counts.levels[0].count[len(MARKS) :]))
    return TextEvidence(doubts, documents, instances - folds.instances, curves, ngrams, types)


def losses(
    estimator: Estimator, training: NgramInstances, test: NgramInstances
) -> dict[str, ArrayLike]:
    counts = training.count()
    located = test.locate(counts)
    bits = -np.log2(probabilities(counts, estimator, located))
    matched = sum(
        gather(level.count, entries, 0) > 0
        for level, entries in zip(counts.levels, located.entries, strict=True)
    )
    tokens = test.corpus.tokens
    places = np.arange(len(tokens))
    before = (places - np.maximum.accumulate(places * (tokens == BEGIN)))[tokens != BEGIN]
    losses: dict[str, ArrayLike] = {"cross_entropy": bits}
    for depth in range(len(counts.levels)):
        unseen = matched <= np.minimum(depth, before)
        losses[f"unseen {depth}"] = unseen
        losses[f"bits unseen {depth}"] = bits * unseen
    return losses


def study_text(text: NgramInstances, estimator: Estimator, seed: int = 0) -> Study:
    evidence = examine(text, estimator, seed)
    doubts, projections = evidence.doubts, {}
    if evidence.curves:
        curve = evidence.curves["cross_entropy"]
        level, slope, _ = trend_of(curve, doubts.instances, curve.values, 1)
        lines = with_band(level + min(slope, 0) * glide(0.1), curve.noise, 0.12, doubts)
        words = project_rate("unseen words", evidence.ngrams[0].unseen(), doubts)
        rates = np.array([words.value, words.low, words.high]) * FACTORS
        types = (
            evidence.word_types
            + evidence.ngrams[0].found_in(1)
            / words.now
            * (np.cumsum(rates, 1) - rates[:, :1])
            * STEPS[1]
        )
        projections = {
            "cross_entropy": Projection(
                "cross-entropy", "bits", curve, doubts.instances, *lines
            ).within(0),
            "unseen_words": words,
            "unseen_ngrams": project_rate(
                f"unseen {text.order}-grams", evidence.ngrams[-1].unseen(), doubts
            ),
            "word_types": Projection(
                "word types",
                "count",
                evidence.ngrams[0].seen(),
                doubts.instances,
                types[0],
                types[1],
                types[2],
                True,
            ),
        }
    return Study(
        doubts.instances,
        evidence.documents,
        projections,
        "tokens",
        doubts.too_little,
        assumptions=doubts.assumptions(),
        warnings=text.corpus.notices + doubts.warnings(),
    )
