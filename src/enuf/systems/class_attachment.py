"""Resnik and Hearst: attachment by the WordNet classes of the preposition's object."""

from numbers import Real
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import logit, stdtr

from enuf.base.arrays import Floats, Integers
from enuf.base.errors import UsageError
from enuf.base.files import PathName
from enuf.counting.keyed import Keyed, key_of
from enuf.data.tables.table import Column
from enuf.estimators.dirichlet import Dirichlet
from enuf.estimators.evaluate import probabilities
from enuf.systems.readers.examples import Examples, ids_in
from enuf.systems.readers.phrases import ATTACHMENTS, TO_NOUN, TO_VERB, WORDS, read_phrases
from enuf.systems.readers.tagged import read_tables
from enuf.systems.readers.wordnet import WordNet
from enuf.systems.system import System
from enuf.theory.slots import slots

_PRIOR = Dirichlet((1, 1, 4))
_SOURCES = ("verb", "noun", None)
"""Each gives evidence with the preposition and a class. None is those two alone."""


class ClassAttachment(System):
    """Each class of the object gives odds on the verb, and their t statistic decides.

    With a `confidence`, such as 0.9, the verb and noun decide alone where t falls short of it.
    """

    name = "class-attachment"
    noun = "phrases"
    labels = ATTACHMENTS
    baseline_name = "the preposition alone"

    def __init__(
        self,
        train: Any,
        *,
        wordnet: PathName | None = None,
        confidence: float | None = None,
        encoding: str = "utf-8",
    ) -> None:
        if wordnet is None:
            raise UsageError("class-attachment needs --wordnet")
        if confidence is not None and not (isinstance(confidence, Real) and 0.5 <= confidence < 1):
            raise UsageError(f"confidence must be at least 0.5 and below 1, not {confidence!r}")
        self._confidence, self._encoding = confidence, encoding
        training = Examples.joined([read_phrases(it, True) for it in read_tables(train, encoding)])
        self._wordnet = WordNet(wordnet)
        super().__init__(self._with_classes(training))

    def read(self, source: Any, labelled: bool) -> Examples:
        return self._with_classes(read_phrases(source, labelled, self._encoding))

    def fit(self, training: Examples) -> None:
        rows, label = np.nonzero(training["classes"].ids >= 0)[0], training["label"].ids
        # A phrase counts once in each of its classes, but only once in a bin with no class.
        self._chains = {}
        for source in _SOURCES:
            *words, by_class = self._keys(training, source)
            coarse = Keyed.of(words, label, 2)
            self._chains[source] = coarse.then(Keyed.of([by_class], label[rows], 2))

    def decide(self, cases: Examples) -> Column:
        rows = np.nonzero(cases["classes"].ids >= 0)[0]
        keys = {source: self._keys(cases, source) for source in _SOURCES}
        verb, noun, alone = (
            self._odds(source, [*(each[rows] for each in words), by_class])
            for source, (*words, by_class) in keys.items()
        )
        by_verb, by_noun, prior = (self._odds(source, it[:-1]) for source, it in keys.items())
        odds, classes = verb + noun + alone - 2 * prior[rows], np.bincount(rows)
        mean = np.bincount(rows, odds) / classes
        if self._confidence:
            with np.errstate(all="ignore"):  # one class, or classes that all agree
                variance = np.bincount(rows, (odds - mean[rows]) ** 2) / (classes - 1)
                t = mean / np.sqrt(variance / classes)
            sure = stdtr(classes - 1, np.abs(t)) >= self._confidence
            mean = np.where(sure, mean, by_verb + by_noun - prior)
        return Column(np.where(mean > 0, TO_VERB, TO_NOUN), ATTACHMENTS)

    def baseline(self, cases: Examples) -> Column:
        odds = self._odds(None, self._keys(cases, None)[:-1])
        return Column(np.where(odds > 0, TO_VERB, TO_NOUN), ATTACHMENTS)

    def size(self) -> tuple[int, int]:
        verbs, nouns, prepositions = (len(self.training[name].values) for name in WORDS[:3])
        classes = self.training["classes"].ids
        bins = (verbs + nouns) * prepositions * len(np.unique(classes[classes >= 0]))
        return len(self.training), slots(bins, 2)

    def _with_classes(self, cases: Examples) -> Examples:
        """Those of each object's first sense. Those that WordNet lacks, mostly names, form one."""
        objects = ["number" if it == "0" else it for it in cases["object"].values.to_pylist()]
        known = self._wordnet.classes(objects, senses=1)
        shares = csr_array(hstack([known, csr_array(np.diff(known.indptr)[:, None] == 0)]))
        sizes = np.diff(shares.indptr)
        classes = np.full((len(objects), sizes.max()), -1)
        classes[np.arange(sizes.max()) < sizes[:, None]] = shares.indices
        return cases.having(classes=Column(classes[cases["object"].ids], range(shares.shape[1])))

    def _keys(self, cases: Examples, source: str | None) -> list[Integers]:
        """The preposition, then with the source's word, for each case; then with each class."""
        keys, parts = [], []
        for name in filter(None, ("preposition", source)):
            known = self.training[name].values
            parts.append((ids_in(known, cases[name]), len(known)))
            keys.append(key_of(*parts))
        classes = cases["classes"]
        by_class = key_of((keys[-1][:, None], 1), (classes.ids, len(classes.values)))
        return [*keys, by_class[classes.ids >= 0]]

    def _odds(self, source: str | None, keys: list[Integers]) -> Floats:
        """The log odds on the verb, from as many levels as there are keys."""
        chain = self._chains[source].down_to(len(keys))
        odds: Floats = logit(probabilities(chain.counts, _PRIOR, chain.locate(keys, TO_VERB)))
        return odds
