"""Text or counts in memory to a model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from enuf.base.errors import UsageError, check_whole
from enuf.base.files import PathName
from enuf.counting.counts import Counts
from enuf.counting.ngrams.class_history import Classes, ClassInstances, class_ids
from enuf.counting.ngrams.count import MAX_ORDER, NgramInstances, locate_ngrams, possible_values
from enuf.data.inputs import Input, Reading
from enuf.data.text.corpus import read_corpus
from enuf.data.text.vocabulary import Vocabulary
from enuf.data.text.word_lists import read_vocabulary
from enuf.estimators.estimator import Estimator
from enuf.estimators.tuning import Trial
from enuf.models.formats.count_files import read_levels
from enuf.models.ngram.class_model import ClassModel
from enuf.models.ngram.model import Model
from enuf.models.trie.build import build_trie


@dataclass(frozen=True)
class Recipe:
    """How inputs become n-grams: the options that `train`, `counts` and `compare` share."""

    reading: Reading
    order: int = 3
    vocab: PathName | Iterable[str] | None = None
    vocab_size: int | None = None
    min_count: int = 1
    max_vocab: int | None = None
    classes: Classes | None = None

    def __post_init__(self) -> None:
        check_whole("order", self.order, 1, MAX_ORDER)
        check_whole("min_count", self.min_count, 1)
        for option in ("vocab_size", "max_vocab"):
            if getattr(self, option) is not None:
                check_whole(option, getattr(self, option), 1, 10**15)

    def vocabulary(self) -> Vocabulary | None:
        return None if self.vocab is None else read_vocabulary(self.vocab, self.reading)

    @property
    def is_open(self) -> bool:
        """Whether nothing says how many words there can be."""
        return (
            self.vocab is None and self.vocab_size is None and not self.reading.tokenizer.definition
        )

    def read(self, inputs: Sequence[Input]) -> NgramInstances:
        corpus = read_corpus(inputs, self.reading, self.vocabulary(), training=True)
        corpus = corpus.without_rare_words(self.min_count, self.max_vocab)
        if self.classes is None:
            return NgramInstances(corpus, self.order, self.vocab_size)
        classes = class_ids(self.classes, corpus, self.reading.encoding)
        return ClassInstances(corpus, self.order, self.vocab_size, classes=classes)

    def read_like(self, training: NgramInstances, other: Input) -> NgramInstances:
        """Held-out or test text, in the training's vocabulary."""
        corpus = read_corpus([other], self.reading, training.corpus.vocabulary)
        return replace(training, corpus=corpus)

    def read_counts(self, inputs: Sequence[Input]) -> tuple[Counts, Vocabulary]:
        if self.classes is not None:
            raise UsageError("classes need text, not counts")
        limits = self.vocabulary(), self.min_count, self.max_vocab
        levels, words = read_levels(inputs, self.reading, self.order, *limits)
        return Counts(levels, possible_values(len(words), self.vocab_size)), words


def train_text(
    inputs: Sequence[Input],
    recipe: Recipe,
    estimator: Estimator,
    prune: Sequence[int] = (),
    held_out: Input | None = None,
    seed: int = 0,
) -> Model | ClassModel:
    text = recipe.read(inputs)
    held = None if held_out is None else recipe.read_like(text, held_out)
    estimator = estimator.tuned(text, held, seed)
    counts, vocabulary, notices = text.count(), text.corpus.vocabulary, text.corpus.notices
    classes = text.classes if isinstance(text, ClassInstances) else None
    documents = len(text.corpus.documents) - 1
    del text, held  # before smoothing, when memory peaks
    model = model_of(counts, vocabulary, recipe, estimator, prune, documents, notices)
    if classes is None:
        return model
    return ClassModel(
        model.trie, classes, vocabulary, model.tokenizer, model.training, model.notices
    )


def train_counts(
    inputs: Sequence[Input],
    recipe: Recipe,
    estimator: Estimator,
    prune: Sequence[int] = (),
    held_out: Input | None = None,
) -> Model:
    """Train on count files. They have no documents to split, so tuning needs held-out text."""
    if estimator.needs_held_out and (held_out is None or estimator.two_way):
        remedy = "train it on text" if estimator.two_way else "give it text with --held-out"
        raise UsageError(f"{estimator.name} cannot be tuned on counts alone: {remedy}")
    counts, vocabulary = recipe.read_counts(inputs)
    if held_out is not None:
        tokens = read_corpus([held_out], recipe.reading, vocabulary).tokens
        estimator = estimator.fitted(Trial(counts, locate_ngrams(counts, tokens)))
    return model_of(counts, vocabulary, recipe, estimator, prune, None, ())


def training_facts(
    estimator: Estimator, instances: int, documents: int | None, values: int, prune: Sequence[int]
) -> dict[str, Any]:
    """What a model remembers of how it was made, but for each order's `parameters`."""
    return {
        "estimator": estimator.name,
        **{
            setting.rstrip("_"): getattr(estimator, setting)
            for setting in ("lambda_", "weights", "cutoff")
            if getattr(estimator, setting, None) is not None
        },
        "instances": instances,
        "documents": documents,
        "vocab_size": values,
        "prune": list(prune),
    }


def model_of(
    counts: Counts,
    vocabulary: Vocabulary,
    recipe: Recipe,
    estimator: Estimator,
    prune: Sequence[int],
    documents: int | None,
    notices: Sequence[str],
) -> Model:
    instances = int(counts.levels[0].count.sum())
    facts = training_facts(estimator, instances, documents, counts.values, prune)
    trie, facts["parameters"], said = build_trie(counts, estimator, prune, consume=True)
    return Model(trie, vocabulary, recipe.reading.tokenizer, facts, (*notices, *said))
