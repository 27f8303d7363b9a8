"""The study of a text of any size. Past memory, each training of the curve is built in parts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from enuf.base.arrays import Array, Integers
from enuf.base.errors import DataError
from enuf.base.work import report, working
from enuf.counting.ngrams.count import possible_values
from enuf.data.inputs import Input, describe
from enuf.data.text.vocabulary import BEGIN, MARKS
from enuf.estimators.discounting import Discounting
from enuf.estimators.estimator import Estimator
from enuf.forecasting.answer import Study
from enuf.forecasting.measuring.curves import measure, measure_across
from enuf.forecasting.measuring.duplicates import find_repeats
from enuf.forecasting.measuring.folds import LEAST_FOLDS, deal
from enuf.forecasting.measuring.pilot import Doubts
from enuf.forecasting.measuring.rarefaction import rarefy_pieces, spectrum_of
from enuf.forecasting.tasks.text import TextEvidence, study_of, study_text, with_copies
from enuf.models.ngram.scoring import BITS_PER_LOG10
from enuf.models.ngram.training import Recipe
from enuf.scale.budget import counting_bytes
from enuf.scale.corpus import SpilledCorpus
from enuf.scale.job import Job, Resources
from enuf.scale.scoring import score_in_parts
from enuf.scale.spilling import Spilled
from enuf.scale.training import obstacle

_REPEATS_BYTES = 48  # for each token in which repeats are sought, if its sentences are short


@dataclass(frozen=True)
class _MeasuredEvidence(TextEvidence):
    across: dict[str, float]
    """The losses from one half of the input to the other."""

    def all_doubts(self) -> Doubts:
        if self.doubts.too_little:
            return self.doubts
        curves = self.unseen()
        rates = [self.across[f"unseen {depth}"] for depth in range(len(curves))]
        nearest = int(np.argmin(np.abs(np.array(rates) - 1 / 3)))
        return self.doubts.with_drift(curves[nearest], rates[nearest])


def study_within(
    inputs: Sequence[Input],
    recipe: Recipe,
    resources: Resources,
    estimator: Estimator,
    seed: int = 0,
    top: int | None = None,
) -> Study:
    job = Job(inputs, recipe, resources)
    why = "the next word is forecast only in memory" if top else obstacle(estimator, recipe)
    if job.fits(3 if why else 2, why):
        text = job.recipe.read(inputs)
        with working(job.threads(len(text.corpus.tokens) * counting_bytes(text.order))):
            study = study_text(text, estimator, seed, top)
        return replace(study, warnings=(*job.notices, *study.warnings))
    assert isinstance(estimator, Discounting)
    with job.spilled() as spilled:
        return _study_in_parts(job, spilled, estimator, seed)


def _study_in_parts(job: Job, spilled: Spilled, estimator: Discounting, seed: int) -> Study:
    recipe, where = job.recipe, describe(job.inputs)
    report("looking for copies")
    given = folds = deal(SpilledCorpus.of(spilled), seed)
    few = folds.was_cut or len(folds) < LEAST_FOLDS
    if few and spilled.spool.longest > max(folds.instances // 12, 1000):
        raise DataError(
            f"{where}: a sentence of {spilled.spool.longest:,} tokens can be cut into folds only "
            "in memory; give more --memory, or try --sentences split"
        )
    step = 1 + spilled.spool.edges[-1] * _REPEATS_BYTES // job.budget.left()
    sample, sampled = folds.data.thinned(step, recipe.reading.tokenizer)
    copies, repeats = find_repeats(sample) if len(sampled) else (np.zeros(0, bool), 0.0)
    del sample
    if copies.any():
        folds = deal(folds.data.take(np.delete(np.arange(len(folds.sizes)), sampled[copies])), seed)
    doubts = replace(Doubts.of(folds, "tokens", repeats), was_cut=given.was_cut or folds.was_cut)
    values = possible_values(spilled.spool.words, recipe.vocab_size)
    with working(threads=1):  # one training at a time, with all the workers
        scorer = partial(_losses, estimator, values)
        curves = measure(folds, lambda _: scorer)
        across = {} if doubts.too_little else measure_across(folds, lambda _: scorer)

    seen = np.zeros(spilled.spool.words, np.int64)

    def instances() -> Iterator[Integers]:
        for tokens in folds.data.pieces():
            np.add.at(seen, tokens, 1)
            yield tokens[tokens != BEGIN].astype(np.int64)

    words = rarefy_pieces(instances(), len(seen), folds.sizes)
    types = int(np.count_nonzero(seen[len(MARKS) :]))
    evidence = _MeasuredEvidence(doubts, curves, [words], types, across)
    study = study_of(evidence, given.documents, estimator, recipe.order, values)
    how = "The text was studied in parts, so unseen n-grams were measured on held-out samples"
    how += f", and copies were sought in one sentence of every {step}." if step > 1 else "."
    study = replace(
        study,
        spectrum={"words": spectrum_of(seen[len(MARKS) :])},
        assumptions=(*study.assumptions, how),
        warnings=spilled.notices + study.warnings,
    )
    return with_copies(study, given.instances) if copies.any() else study


def _losses(
    estimator: Discounting, values: int, training: SpilledCorpus, test: SpilledCorpus
) -> dict[str, Array]:
    """What `text_losses` gives."""
    tokens = test.tokens()
    log10, matched = score_in_parts(training, tokens, estimator, values)
    instance, places = tokens != BEGIN, np.arange(len(tokens))
    history = (places - np.maximum.accumulate(places * ~instance))[instance]
    bits = -BITS_PER_LOG10 * log10[instance]
    losses: dict[str, Array] = {"cross_entropy": bits}
    for depth in range(training.spilled.spool.order):
        unseen = matched[instance] <= np.minimum(depth, history)
        losses |= {f"unseen {depth}": unseen, f"bits unseen {depth}": np.where(unseen, bits, 0)}
    return losses
