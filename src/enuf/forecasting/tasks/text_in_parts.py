"""The task of a text of any size. Past memory, each training of the curve is built in parts."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from enuf.base.arrays import Array, Integers
from enuf.base.errors import DataError
from enuf.base.work import report, working
from enuf.counting.ngrams.count import possible_values
from enuf.data.folds import LEAST_FOLDS, Folds
from enuf.data.inputs import describe
from enuf.data.leaks.passages import find_repeats
from enuf.data.text.vocabulary import BEGIN
from enuf.estimators.discounting import Discounting
from enuf.estimators.estimator import Estimator
from enuf.forecasting.measuring.curves import Scorer
from enuf.forecasting.measuring.rarefaction import Rarefaction, rarefy_pieces
from enuf.forecasting.study import Study, run_study
from enuf.forecasting.tasks.text import NgramTask, TextTask, token_losses
from enuf.models.ngram.scoring import BITS_PER_LOG10
from enuf.scale.budget import counting_bytes
from enuf.scale.corpus import SpilledCorpus
from enuf.scale.job import Job
from enuf.scale.scoring import score_in_parts
from enuf.scale.spilling import Spilled
from enuf.scale.training import only_in_memory

_REPEATS_BYTES = 48  # for each token in which repeats are sought, if its sentences are short


def study_within(job: Job, estimator: Estimator, seed: int = 0, top: int | None = None) -> Study:
    """The study of a job's text: in memory if it fits, and otherwise in parts."""
    why = only_in_memory(estimator, job.recipe)
    why = "the next word is forecast only in memory" if top else why
    if job.fits(3 if why else 2, why):
        text = job.recipe.read(job.inputs)
        with working(job.threads(len(text.corpus.tokens) * counting_bytes(text.order))):
            study = run_study(TextTask(text, estimator, seed, top), seed)
        return replace(study, warnings=(*job.notices, *study.warnings))
    assert isinstance(estimator, Discounting)
    with job.spilled() as spilled, working(threads=1):  # one training at a time, on all workers
        return run_study(TextInPartsTask(job, spilled, estimator), seed)


class TextInPartsTask(NgramTask[SpilledCorpus]):
    estimator: Discounting

    def __init__(self, job: Job, spilled: Spilled, estimator: Discounting) -> None:
        self.data, self.estimator = SpilledCorpus.of(spilled), estimator
        self.order = job.recipe.order
        self.vocab_size = possible_values(spilled.spool.words, job.recipe.vocab_size)
        self.subwords = bool(job.recipe.reading.tokenizer.definition)
        self._job, self._spilled = job, spilled
        self._step = 1 + spilled.spool.edges[-1] * _REPEATS_BYTES // job.budget.left()

    def scorer(self, example: SpilledCorpus) -> Scorer[SpilledCorpus]:
        def losses(training: SpilledCorpus, test: SpilledCorpus) -> dict[str, Array]:
            tokens = test.tokens()
            log10, matched = score_in_parts(training, tokens, self.estimator, self.vocab_size)
            instance = tokens != BEGIN
            found = [matched[instance] > depth for depth in range(self.order)]
            return token_losses(tokens, -BITS_PER_LOG10 * log10[instance], found)

        return losses

    def find_copies(self, folds: Folds[SpilledCorpus]) -> tuple[Integers, float]:
        report("looking for copies")
        longest, few = self._spilled.spool.longest, folds.was_cut or len(folds) < LEAST_FOLDS
        if few and longest > max(folds.instances // 12, 1000):
            raise DataError(
                f"{describe(self._job.inputs)}: a sentence of {longest:,} tokens can be cut into "
                "folds only in memory; give more --memory, or try --sentences split"
            )
        sample, sampled = folds.data.thinned(self._step, self._job.recipe.reading.tokenizer)
        copies, repeats = find_repeats(sample) if len(sampled) else (np.zeros(0, bool), 0.0)
        return sampled[copies], repeats

    def rarefy(self, folds: Folds[SpilledCorpus]) -> tuple[list[Rarefaction], Array]:
        seen = np.zeros(self._spilled.spool.words, np.int64)

        def instances() -> Iterator[Integers]:
            for tokens in folds.data.pieces():
                np.add.at(seen, tokens, 1)
                yield tokens[tokens != BEGIN].astype(np.int64)

        return [rarefy_pieces(instances(), len(seen), folds.sizes)], seen

    def finish(self, study: Study) -> Study:
        study = super().finish(study)
        how = "The text was studied in parts, so unseen n-grams were measured on held-out samples"
        if self._step > 1:
            how += f", and copies were sought in one sentence of every {self._step}"
        return replace(
            study,
            assumptions=(*study.assumptions, f"{how}."),
            warnings=self._spilled.notices + study.warnings,
        )
