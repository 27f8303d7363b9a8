"""The task of an n-gram model: cross-entropy, and what is still unseen."""

import shlex
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from enuf.base.arrays import MISSING, Array, Floats, Ids, Integers
from enuf.base.files import files_of
from enuf.base.work import report
from enuf.counting.counts import Counts
from enuf.counting.lookup import find_entries
from enuf.counting.ngrams.count import NgramInstances
from enuf.data.folds import Data, Folds
from enuf.data.inputs import Input, Reading
from enuf.data.leaks.passages import find_repeats
from enuf.data.text.labels import label_columns
from enuf.data.text.vocabulary import BEGIN, MARKS
from enuf.estimators.estimator import Estimator
from enuf.estimators.evaluate import probabilities
from enuf.estimators.kneser_ney import KneserNey
from enuf.forecasting.extrapolating.entropy import by_match, project_entropy
from enuf.forecasting.extrapolating.projection import Projection
from enuf.forecasting.extrapolating.unseen import project_types, project_unseen
from enuf.forecasting.measuring.curves import Scorer
from enuf.forecasting.measuring.measurement import Curve
from enuf.forecasting.measuring.pilot import Evidence, Pilot, drift_of_unseen
from enuf.forecasting.measuring.rarefaction import Rarefaction, rarefy, spectrum_of
from enuf.forecasting.results import Source
from enuf.forecasting.study import Study, Task
from enuf.forecasting.tasks.next_word import next_word_losses, with_next_word

METRICS = ("cross_entropy", "unseen_words", "unseen_ngrams", "word_types")


@dataclass(frozen=True)
class TextEvidence(Evidence):
    """The curves are those of `token_losses`."""

    ngrams: list[Rarefaction]
    """By depth. Past the end of this list, the measured curves stand in."""
    word_types: int

    def unseen(self) -> list[Curve]:
        order = sum(name.startswith("unseen") for name in self.curves)
        measured = [self.curves[f"unseen {depth}"] for depth in range(len(self.ngrams), order)]
        return [each.unseen() for each in self.ngrams] + measured


class NgramTask(Task[Data]):
    """What a text in memory and a text in parts share."""

    noun = "tokens"
    estimator: Estimator
    order: int
    vocab_size: int
    subwords: bool
    """Whether the vocabulary is a tokenizer's, so that no more words can ever turn up."""
    repeats = 0.0

    @abstractmethod
    def find_copies(self, folds: Folds[Data]) -> tuple[Integers, float]:
        """The documents that copy earlier text, and the others' share of repeated sentences."""

    @abstractmethod
    def rarefy(self, folds: Folds[Data]) -> tuple[list[Rarefaction], Array]:
        """The n-grams of as many orders as can be held, and how often each word was seen."""

    def deal(self, seed: int) -> Folds[Data]:
        folds = super().deal(seed)
        copies, self.repeats = self.find_copies(folds)
        return folds.without(copies)

    def measure(self, folds: Folds[Data], pilot: Pilot) -> TextEvidence:
        curves = super().measure(folds, pilot).curves
        report("finding what is still unseen")
        ngrams, seen = self.rarefy(folds)
        self._words = seen[len(MARKS) :]
        types = int(np.count_nonzero(self._words))
        return TextEvidence(replace(pilot, repeats=self.repeats), curves, ngrams, types)

    def drift(self, folds: Folds[Data], evidence: TextEvidence) -> float:
        """As the order whose unseen rate is nearest to a third shows it."""
        rates = np.array([each.across for each in evidence.ngrams])
        if len(rates) < self.order:
            across = self.across(folds)
            rates = np.array([across[f"unseen {depth}"] for depth in range(self.order)])
        nearest = int(np.abs(rates - 1 / 3).argmin())
        return drift_of_unseen(evidence.pilot, evidence.unseen()[nearest], rates[nearest])

    def project(self, evidence: TextEvidence) -> dict[str, Projection]:
        projections = project_text(evidence, isinstance(self.estimator, KneserNey))
        if self.subwords:
            projections["word_types"] = _filling(projections["word_types"], len(self._words))
        return projections

    def finish(self, study: Study) -> Study:
        curves, name, warnings = study.evidence.curves, self.estimator.name, study.warnings
        if curves and "cross_entropy" not in curves:
            warnings += (
                f"{name} gives some unseen n-grams no probability, so its cross-entropy is "
                "infinite and is left out.",
            )
        charge = f"an unknown word is charged as one of {self.vocab_size:,} possible words"
        return replace(
            study,
            sources=_sources(curves, self.order) if "cross_entropy" in curves else (),
            spectrum={"words": spectrum_of(self._words)},
            facts={"order": self.order, "estimator": name, "vocab_size": self.vocab_size},
            assumptions=(*study.assumptions, f"At every size, {charge}."),
            warnings=warnings,
        )


class TextTask(NgramTask[NgramInstances]):
    """`top` adds the error of predicting the next word, and of missing it in that many tries."""

    def __init__(
        self, text: NgramInstances, estimator: Estimator, seed: int = 0, top: int | None = None
    ) -> None:
        self.data, self.estimator, self.order = text, estimator, text.order
        self._seed, self._top = seed, top
        self.subwords = bool(text.corpus.tokenizer.definition)

    def scorer(self, example: NgramInstances) -> Scorer[NgramInstances]:
        return partial(text_losses, self.estimator.tuned(example, seed=self._seed), self._top)

    def find_copies(self, folds: Folds[NgramInstances]) -> tuple[Integers, float]:
        copies, repeats = find_repeats(folds.data.corpus)
        return np.flatnonzero(copies), repeats

    def rarefy(self, folds: Folds[NgramInstances]) -> tuple[list[Rarefaction], Array]:
        self._counts = counts = folds.data.count()
        self.vocab_size = counts.values
        return list(_rarefy_orders(folds, counts)), counts.levels[0].count

    def finish(self, study: Study) -> Study:
        study, text, counts = super().finish(study), self.data, self._counts
        warnings, spectrum = text.corpus.notices + study.warnings, dict(study.spectrum)
        if text.order > 1:
            spectrum[f"{text.order}-grams"] = spectrum_of(counts.levels[-1].count)
        if text.vocab_size and counts.values > text.vocab_size:
            warnings += (
                f"The text has more words than the vocabulary size, so it is {counts.values:,}.",
            )
        units = {"sentences": len(text.corpus.sentence_starts)}
        study = replace(study, spectrum=spectrum, warnings=warnings, units=units)
        return with_next_word(study, counts, self._top) if self._top else study


def project_text(evidence: TextEvidence, kneser_ney: bool = True) -> dict[str, Projection]:
    pilot, unseen = evidence.pilot, evidence.unseen()
    projections = {}
    if "cross_entropy" in evidence.curves:
        projections["cross_entropy"] = project_entropy(evidence.curves, unseen, pilot, kneser_ney)
    return projections | {
        "unseen_words": project_unseen("unseen words", unseen[0], pilot),
        "unseen_ngrams": project_unseen(f"unseen {len(unseen)}-grams", unseen[-1], pilot),
        "word_types": project_types(evidence.ngrams[0], evidence.word_types, pilot),
    }


def remarking_on_labels(study: Study, inputs: Sequence[Input], reading: Reading) -> Study:
    """A table of texts and labels was most likely given to forecast the labels."""
    files = chain.from_iterable(map(files_of, inputs))
    if not (labels := label_columns(next(files, None), reading)):
        return study
    remark = (
        f"This forecasts the perplexity of the column {reading.field!r}, as text. To forecast how "
        f"well {labels[0]!r} can be predicted from it, say --label {shlex.quote(labels[0])}."
    )
    if study.too_little:  # its verdict has no remarks
        return replace(study, warnings=(*study.warnings, remark))
    return replace(study, remarks=(*study.remarks, remark))


def _filling(types: Projection, most: int) -> Projection:
    """Where there are only so many types, new ones come in proportion to those that are left."""
    left = max(most - types.now, 1e-9)
    new = np.array([types.value, types.low, types.high]) - types.now
    value, low, high = types.now - left * np.expm1(-new / left)
    return replace(types, value=value, low=low, high=high)


def text_losses(
    estimator: Estimator, top: int | None, training: NgramInstances, test: NgramInstances
) -> dict[str, Any]:
    counts = training.count()
    located = test.locate(counts)
    with np.errstate(divide="ignore"):  # an estimator may give no probability
        bits = -np.log2(probabilities(counts, estimator, located))
    found = [counts.levels[0].count[located.entries[0]] > 0]
    found += [entries != MISSING for entries in located.entries[1:]]
    losses = token_losses(test.corpus.tokens, bits, found)
    return losses | (next_word_losses(counts, estimator, test, top) if top else {})


def token_losses(tokens: Ids, bits: Floats, found: list[Array]) -> dict[str, Array]:
    """Each token's bits, and for each depth, whether its n-gram is unseen and the bits if so.

    `found` says for each depth whether training had the n-gram. Near the start of a sentence, the
    longest n-gram that there is stands in.
    """
    losses, instance = {"cross_entropy": bits}, tokens != BEGIN
    unseen, has_history = np.zeros(len(bits), bool), instance
    for depth, seen in enumerate(found):
        unseen = unseen | (has_history[instance] & ~seen)
        has_history = instance & np.roll(has_history, 1) if depth else instance
        losses |= {f"unseen {depth}": unseen, f"bits unseen {depth}": np.where(unseen, bits, 0)}
    return losses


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
    shares, bits = (each[:, -1] for each in by_match(curves, order))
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
