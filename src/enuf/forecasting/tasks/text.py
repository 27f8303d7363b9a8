"""The study of a text and its n-gram model: cross-entropy, and what is still unseen."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from enuf.base.arrays import MISSING, Array, Integers
from enuf.base.work import report
from enuf.counting.counts import Counts
from enuf.counting.lookup import find_entries
from enuf.counting.ngrams.count import NgramInstances
from enuf.data.text.vocabulary import BEGIN, MARKS
from enuf.estimators.estimator import Estimator
from enuf.estimators.evaluate import probabilities
from enuf.forecasting.answer import Study
from enuf.forecasting.extrapolating.entropy import by_match, project_entropy
from enuf.forecasting.extrapolating.projection import Projection
from enuf.forecasting.extrapolating.unseen import project_types, project_unseen
from enuf.forecasting.measuring.curves import Curve, Scorer, measure
from enuf.forecasting.measuring.duplicates import find_repeats
from enuf.forecasting.measuring.folds import Folds, deal
from enuf.forecasting.measuring.pilot import Doubts
from enuf.forecasting.measuring.rarefaction import Rarefaction, rarefy, spectrum_of
from enuf.forecasting.results import Source
from enuf.forecasting.tasks.next_word import next_word_losses, with_next_word


@dataclass(frozen=True)
class TextEvidence:
    doubts: Doubts
    curves: dict[str, Curve]
    """The losses of `text_losses`."""
    ngrams: list[Rarefaction]
    """By depth. Past the end of this list, the measured curves stand in."""
    word_types: int

    def unseen(self) -> list[Curve]:
        order = sum(name.startswith("unseen") for name in self.curves)
        measured = [self.curves[f"unseen {depth}"] for depth in range(len(self.ngrams), order)]
        return [each.unseen() for each in self.ngrams] + measured

    def all_doubts(self) -> Doubts:
        """With drift, as the order whose unseen rate is nearest to a third shows it."""
        if self.doubts.too_little:
            return self.doubts
        ngrams = min(self.ngrams, key=lambda each: abs(each.across - 1 / 3))
        return self.doubts.with_drift(ngrams.unseen(), ngrams.across)


def study_text(
    text: NgramInstances, estimator: Estimator, seed: int = 0, top: int | None = None
) -> Study:
    """`top` adds the error of predicting the next word, and of missing it in that many tries."""
    given = folds = deal(text, seed)
    copies, repeats = find_repeats(folds.data.corpus)
    if copies.any():
        folds = deal(folds.data.take(np.flatnonzero(~copies)), seed)
    doubts = replace(Doubts.of(folds, "tokens", repeats), was_cut=given.was_cut or folds.was_cut)

    def prepare(example: NgramInstances) -> Scorer[NgramInstances]:
        return partial(text_losses, estimator.tuned(example, seed=seed), top)

    curves = measure(folds, prepare)
    report("finding what is still unseen")
    counts = folds.data.count()
    words = counts.levels[0].count[len(MARKS) :]
    ngrams = list(_rarefy_orders(folds, counts))
    evidence = TextEvidence(doubts, curves, ngrams, int(np.count_nonzero(words)))

    spectrum = {"words": spectrum_of(words)}
    if text.order > 1:
        spectrum[f"{text.order}-grams"] = spectrum_of(counts.levels[-1].count)
    study = study_of(evidence, given.documents, estimator, text.order, counts.values)
    study = replace(study, spectrum=spectrum, warnings=text.corpus.notices + study.warnings)
    if text.vocab_size and counts.values > text.vocab_size:
        raised = f"The text has more words than the vocabulary size, so it is {counts.values:,}."
        study = replace(study, warnings=(*study.warnings, raised))
    if top:
        study = with_next_word(study, curves, evidence.all_doubts(), counts, top)
    return with_copies(study, given.instances) if copies.any() else study


def study_of(
    evidence: TextEvidence, documents: int, estimator: Estimator, order: int, vocab_size: int
) -> Study:
    doubts, sources = evidence.all_doubts(), tuple[Source, ...]()
    warnings = doubts.warnings()
    if "cross_entropy" in evidence.curves:
        sources = _sources(evidence.curves, order)
    elif evidence.curves:
        warnings += (
            f"{estimator.name} gives some unseen n-grams no probability, so its cross-entropy is "
            "infinite and is left out.",
        )
    return Study(
        doubts.instances,
        documents,
        project_text(evidence, estimator.name) if evidence.curves else {},
        noun="tokens",
        too_little=doubts.too_little,
        sources=sources,
        facts={"order": order, "estimator": estimator.name, "vocab_size": vocab_size},
        assumptions=(
            *doubts.assumptions(),
            f"At every size, an unknown word is charged as one of {vocab_size:,} possible words.",
        ),
        warnings=warnings,
        evidence=evidence,
    )


def project_text(evidence: TextEvidence, estimator: str = "kneser-ney") -> dict[str, Projection]:
    doubts, unseen = evidence.all_doubts(), evidence.unseen()
    projections = {}
    if "cross_entropy" in evidence.curves:
        kneser_ney = estimator.startswith("kneser-ney")
        projections["cross_entropy"] = project_entropy(evidence.curves, unseen, doubts, kneser_ney)
    return projections | {
        "unseen_words": project_unseen("unseen words", unseen[0], doubts),
        "unseen_ngrams": project_unseen(f"unseen {len(unseen)}-grams", unseen[-1], doubts),
        "word_types": project_types(evidence.ngrams[0], evidence.word_types, doubts),
    }


def text_losses(
    estimator: Estimator, top: int | None, training: NgramInstances, test: NgramInstances
) -> dict[str, Array]:
    """Each token's bits, and for each depth, whether its n-gram is unseen and the bits if so."""
    counts = training.count()
    located = test.locate(counts)
    with np.errstate(divide="ignore"):  # an estimator may give no probability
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
        losses |= {f"unseen {depth}": unseen, f"bits unseen {depth}": np.where(unseen, bits, 0)}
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


def _sources(curves: dict[str, Curve], order: int) -> tuple[Source, ...]:
    shares, bits = by_match(curves, order)
    causes = {
        "words never seen": slice(0, 1),
        f"known words in {order}-grams never seen": slice(1, order),
        f"{order}-grams seen before" if order > 1 else "known words": slice(order, None),
    }
    return tuple(
        Source(label, float(bits[part].sum() / bits.sum()), float(shares[part].sum()))
        for label, part in causes.items()
        if shares[part].sum() > 1e-9 and bits.sum() > 0
    )


def with_copies(study: Study, instances: int) -> Study:
    """Sizes count the copies again, as if new data will have as many."""
    ratio = instances / study.instances
    projections = {
        name: replace(
            it, instances=instances, curve=replace(it.curve, instances=it.curve.instances * ratio)
        )
        for name, it in study.projections.items()
    }
    warning = (
        f"{instances - study.instances:,} tokens are in duplicates of earlier documents or "
        "passages. They count towards sizes, but were neither trained nor tested on."
    )
    return replace(
        study, instances=instances, projections=projections, warnings=(*study.warnings, warning)
    )
