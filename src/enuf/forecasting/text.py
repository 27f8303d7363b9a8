"""The evidence that a text gives about its n-gram model: curves, and what is still unseen."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from enuf.base.arrays import MISSING, Array, Integers
from enuf.counting.counts import Counts
from enuf.counting.lookup import find_entries
from enuf.counting.ngrams import NgramInstances
from enuf.data.vocabulary import BEGIN, MARKS
from enuf.estimators.estimator import Estimator
from enuf.estimators.evaluate import probabilities
from enuf.forecasting.conclusion import Study
from enuf.forecasting.curves import Curve, measure
from enuf.forecasting.folds import Folds, deal
from enuf.forecasting.guards import Doubts
from enuf.forecasting.next_word import next_word_losses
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
    curves: dict[str, Curve]
    """The losses of `text_losses`."""
    ngrams: list[Rarefaction]
    """By depth."""
    word_types: int


def text_losses(
    estimator: Estimator, top: int | None, training: NgramInstances, test: NgramInstances
) -> dict[str, Array]:
    """Each token's bits, and for each depth, whether its n-gram is unseen and the bits if so."""
    counts = training.count()
    located = test.locate(counts)
    bits = -np.log2(probabilities(counts, estimator, located))
    losses = {"cross_entropy": bits}
    unseen = counts.levels[0].count[located.entries[0]] == 0
    tokens = test.corpus.tokens
    instance = tokens != BEGIN
    has_history = instance
    for depth, entries in enumerate(located.entries):
        if depth:  # near the start of a sentence, the longest n-gram there is stands in
            unseen = unseen | (has_history[instance] & (entries == MISSING))
            has_history = instance & np.roll(has_history, 1)
        losses |= {f"unseen {depth}": unseen, f"bits unseen {depth}": bits * unseen}
    return losses | (next_word_losses(counts, estimator, test, top) if top else {})


def _rarefy_orders(folds: Folds[NgramInstances], counts: Counts) -> Iterator[Rarefaction]:
    """One order at a time, so that memory does not grow with the order."""
    tokens, words = folds.data.corpus.tokens, counts.levels[0].entries
    instance = tokens != BEGIN
    entries: Integers = tokens.astype(np.int64)
    types = entries[instance]
    yield rarefy(types, folds.sizes)
    for level in counts.levels[1:]:
        contexts = np.roll(entries, 1)
        contexts[~instance] = MISSING
        entries = find_entries(level, contexts, tokens, words)
        del contexts
        longer = entries[instance]
        shorter = np.flatnonzero(longer == MISSING)
        longer[shorter] = level.entries + np.unique(types[shorter], return_inverse=True)[1]
        types = longer
        yield rarefy(types, folds.sizes)


def study_text(
    text: NgramInstances, estimator: Estimator, seed: int = 0, top: int | None = None
) -> Study:
    folds = deal(text, seed)
    documents, instances = folds.documents, folds.instances
    copies, repeats = find_repeats(folds.data.corpus)
    if copies.any():
        distinct = deal(folds.data.take(np.flatnonzero(~copies)), seed)
        folds = replace(distinct, was_cut=folds.was_cut or distinct.was_cut)
    counts = folds.data.count()
    ngrams = list(_rarefy_orders(folds, counts))
    curves = measure(
        folds, lambda example: partial(text_losses, estimator.tuned(example, seed=seed), top)
    )
    types = int(np.count_nonzero(counts.levels[0].count[len(MARKS) :]))
    evidence = TextEvidence(Doubts.of(folds, "tokens", 0, repeats), curves, ngrams, types)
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
        instances,
        documents,
        projections,
        "tokens",
        doubts.too_little,
        assumptions=doubts.assumptions(),
        warnings=text.corpus.notices + doubts.warnings(),
        evidence=evidence,
    )
