"""Hindle and Rooth: a preposition attaches to whichever of the verb and noun attracts it more."""

from typing import Any

import numpy as np

from enuf.base.arrays import MISSING, Array, Floats, Integers
from enuf.base.errors import DataError
from enuf.counting.keyed import Keyed
from enuf.data.tables.table import Column
from enuf.estimators.dirichlet import Dirichlet
from enuf.estimators.evaluate import probabilities
from enuf.systems.readers.examples import Examples, ids_in
from enuf.systems.readers.phrases import (
    ATTACHMENTS,
    TO_NOUN,
    TO_VERB,
    WORDS,
    find_phrases,
    is_phrases,
    read_phrases,
)
from enuf.systems.readers.tagged import read_tables, tagged_text
from enuf.systems.system import System
from enuf.theory.slots import slots

_PRIOR = Dirichlet((1, 20))
_ROUNDS = 3
_SURE = 2.0  # bits of association that settle an ambiguous phrase


class Attachment(System):
    """Learns from tagged text, with no attachments marked, or from labelled phrases."""

    name = "attachment"
    labels = ATTACHMENTS
    baseline_name = "always the noun"

    def __init__(self, train: Any, *, encoding: str = "utf-8") -> None:
        self._encoding, tables = encoding, read_tables(train, encoding)
        self.supervised = all(map(is_phrases, tables))
        self.noun = "phrases" if self.supervised else "verbs and nouns"
        training = Examples.joined(
            [
                read_phrases(it, True) if is_phrases(it) else find_phrases(tagged_text(it))
                for it in tables
            ]
        )
        if (
            not len(training["preposition"].values)
            or training["preposition"].ids.max(initial=MISSING) < 0
        ):
            raise DataError(
                f"{tables[0].name}: no preposition follows a verb or noun; the tags must be those "
                "of Brown, the Penn Treebank or Universal Dependencies"
            )
        super().__init__(training)

    def read(self, source: Any, labelled: bool) -> Examples:
        return read_phrases(source, labelled, self._encoding)

    def fit(self, training: Examples) -> None:
        """Counts the sure attachments, and then in each round those that they make clear."""
        verb, noun, preposition = (training[name].ids for name in WORDS[:3])
        label, none = training["label"].ids, len(training["preposition"].values)
        shares = np.array([label == TO_VERB, label == TO_NOUN], float)
        open_ = np.flatnonzero((label < 0) & (preposition >= 0))
        taken = np.where(preposition < 0, none, preposition)
        for rounds_left in range(_ROUNDS * bool(len(open_)), -1, -1):
            counted = (shares.sum(axis=0) > 0) | (preposition < 0)
            self._verbs, self._nouns = (
                _count(word, taken, none, share, counted)
                for word, share in zip((verb, noun), shares, strict=True)
            )
            if rounds_left:  # the last one splits what is still unclear
                bits = self._association(verb[open_], noun[open_], preposition[open_])
                unclear = (np.abs(bits) <= _SURE) * (rounds_left == 1) / 2
                shares[:, open_] = (bits > _SURE) + unclear, (bits < -_SURE) + unclear

    def decide(self, cases: Examples) -> Column:
        words = (ids_in(self.training[name].values, cases[name]) for name in WORDS[:3])
        return Column(np.where(self._association(*words) > 0, TO_VERB, TO_NOUN), ATTACHMENTS)

    def baseline(self, cases: Examples) -> Column:
        return Column(np.full(len(cases), TO_NOUN), ATTACHMENTS)

    def size(self) -> tuple[int, int]:
        prepositions = self.training["preposition"].ids
        heads = len(self._verbs.keys[1]) + len(self._nouns.keys[1])
        used = prepositions[prepositions >= 0]
        return len(used), slots(heads * len(np.unique(used)), 2)

    def unseen(self, cases: Examples) -> Array:
        """Tagged text may be the very text that the cases came from. Labelled rows may repeat."""
        if self.supervised:
            return super().unseen(cases)
        seen = np.column_stack([self.training[name].ids for name in WORDS])
        asked = np.column_stack([ids_in(self.training[it].values, cases[it]) for it in WORDS])
        seen = seen[(seen >= 0).all(axis=1)]
        _, kind = np.unique(np.concatenate([asked, seen]), axis=0, return_inverse=True)
        return ~np.isin(kind.ravel()[: len(cases)], kind.ravel()[len(cases) :])

    def _association(self, verb: Integers, noun: Integers, preposition: Integers) -> Floats:
        """log2 p(preposition | verb) / p(preposition | noun)"""
        by_verb, by_noun = (
            probabilities(it.counts, _PRIOR, it.locate([word], preposition))
            for it, word in ((self._verbs, verb), (self._nouns, noun))
        )
        return np.log2(by_verb / by_noun)


def _count(
    word: Integers, preposition: Integers, none: int, share: Floats, counted: Array
) -> Keyed:
    """Each word takes its share of the preposition after it, and for the rest takes `none`."""
    values = np.append(preposition, np.full(len(word), none))
    weights = np.append(share, 1 - share) * np.tile(counted & (word >= 0), 2)
    return Keyed.of([np.tile(word, 2)], values, none + 1, weights)
