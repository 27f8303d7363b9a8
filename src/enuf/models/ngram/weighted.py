"""Training on sources that weigh differently, by merging their discounted counts, as in pocolm.

To scale counts before discounting would leave no n-gram seen once, and so no usable discounts.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from enuf.base.arrays import offsets_of
from enuf.base.errors import UsageError
from enuf.counting.counts import Counts
from enuf.counting.ngrams.count import NgramInstances
from enuf.counting.spectrum import bin_totals
from enuf.data.inputs import Input
from enuf.data.text.corpus import Corpus, read_corpus
from enuf.data.text.vocabulary import Vocabulary
from enuf.estimators.discounting import Discounting
from enuf.estimators.estimator import Estimator, Shares
from enuf.models.ngram.model import Model
from enuf.models.ngram.training import Recipe, model_of


@dataclass(frozen=True)
class _Merged(Estimator):
    """In each bin, a source's shares count by its weight times its total there."""

    estimator: Discounting
    sources: Sequence[Counts]
    """Each has the entries of the whole, with its own counts."""
    scales: Sequence[float]

    def shares(self, counts: Counts, depth: int) -> Shares:
        level, notice = counts.levels[depth], None
        own, (rest, total) = np.zeros(level.entries), np.zeros((2, level.bins))
        sizes, parameters = np.diff(level.start), []
        for source, scale in zip(self.sources, self.scales, strict=True):
            shares = self.estimator.shares(source, depth)
            mass = scale * bin_totals(level.start, self.estimator.counted(source, depth))
            own += shares.own * np.repeat(mass, sizes)
            rest += shares.rest * mass
            total += mass
            parameters.append(shares.parameters)
            notice = notice or shares.notice
        rest[total == 0] = total[total == 0] = 1
        return Shares(own / np.repeat(total, sizes), rest / total, {"sources": parameters}, notice)


def train_weighted(
    inputs: Sequence[Input],
    weights: Sequence[float],
    recipe: Recipe,
    estimator: Estimator,
    prune: Sequence[int],
) -> Model:
    if len(weights) != len(inputs) or not all(0 < weight < math.inf for weight in weights):
        raise UsageError(f"give a source weight above 0 for each of the {len(inputs)} inputs")
    if not isinstance(estimator, Discounting) or estimator.backs_off or estimator.needs_held_out:
        raise UsageError("source weights need kneser-ney, witten-bell or absolute")
    corpus, documents = _by_source(inputs, recipe)
    text = NgramInstances(corpus, recipe.order, recipe.vocab_size)
    counts = text.count()
    sources = [_own_counts(counts, text.take(np.array([n]))) for n in range(len(inputs))]
    merged = _Merged(estimator, sources, [weight / max(weights) for weight in weights])
    model = model_of(counts, corpus.vocabulary, recipe, merged, prune, documents, corpus.notices)
    facts = {"estimator": estimator.name, "source_weights": list(map(float, weights))}
    return replace(model, training={**model.training, **facts})


def _by_source(inputs: Sequence[Input], recipe: Recipe) -> tuple[Corpus, int]:
    """All the text, with each input as one document; and the true number of documents."""
    fixed = recipe.vocabulary()
    parts = [read_corpus([given], recipe.reading, fixed, training=True) for given in inputs]
    words = Vocabulary.of()
    for part in parts:
        words.add(part.vocabulary.spans)
    words = fixed or words.scattered()[0]
    tokens = np.concatenate([words.ids(part.vocabulary.spans)[part.tokens] for part in parts])
    edges = offsets_of(np.array([len(part.tokens) for part in parts]))
    notices = tuple(notice for part in parts for notice in part.notices)
    corpus = Corpus(tokens, edges, words, recipe.reading.tokenizer, notices)
    documents = sum(len(part.documents) - 1 for part in parts)
    return corpus.without_rare_words(recipe.min_count, recipe.max_vocab), documents


def _own_counts(whole: Counts, source: NgramInstances) -> Counts:
    levels = []
    for level, entries in zip(whole.levels, source.locate(whole).entries, strict=True):
        count = np.bincount(entries + 1, minlength=level.entries + 1)[1:]  # less the MISSING
        levels.append(replace(level, count=count.astype(level.count.dtype)))
    return Counts(levels, whole.values)
