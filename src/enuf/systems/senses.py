"""Yarowsky: a word's sense from the hundred words around it, with no labels or with them."""

from typing import Any

import numpy as np

from enuf.base.arrays import MISSING, Array, Integers
from enuf.base.errors import DataError, UsageError
from enuf.base.files import PathName
from enuf.counting.keyed import key_of, tally
from enuf.counting.windows import count_windows
from enuf.data.inputs import Reading
from enuf.data.tables.arrow import Texts, matches, pc, ranks
from enuf.data.tables.read import read_table
from enuf.data.tables.table import Column, Table
from enuf.data.text.tokenizer import Tokenizer
from enuf.estimators.dirichlet import Dirichlet
from enuf.estimators.witten_bell import WittenBell
from enuf.models.evidence import Profiles
from enuf.systems.readers.contexts import REACH, read_contexts
from enuf.systems.readers.examples import Examples, ids_in
from enuf.systems.readers.roget import read_roget
from enuf.systems.readers.tagged import joined, read_untagged, stem
from enuf.systems.system import System
from enuf.theory.slots import slots

_DISTANCES = np.abs(np.arange(-REACH, REACH + 1)).clip(1).astype(float)
_POSITIONS = ((0,), (-1,), (1,), (-2,), (2,), (-2, -1), (-1, 1), (1, 2))


def senses(
    train: Any,
    *,
    roget: PathName | None = None,
    categories: Any = None,
    encoding: str = "utf-8",
) -> System:
    """With `roget`, it learns from plain text. Without, it learns from labelled contexts."""
    if roget is not None:
        return RogetSenses(train, roget=roget, categories=categories, encoding=encoding)
    if categories is not None:
        raise UsageError("categories are those of a thesaurus: name it with --roget")
    return LabelledSenses(train, encoding=encoding)


class RogetSenses(System):
    """Profiles each category by the words near its members, and picks the best-fitting profile.

    `categories` is a table of word, sense and category. Without it, a sense is a category.
    """

    name = "senses"
    noun = "words"
    baseline_name = "each word's commonest sense in the test set"
    supervised = False

    def __init__(
        self, train: Any, *, roget: PathName, categories: Any = None, encoding: str = "utf-8"
    ) -> None:
        thesaurus, self._encoding = read_roget(roget, encoding), encoding
        self._senses = _read_senses(categories, thesaurus, encoding)
        self.labels = self._senses["label"].values
        reading = Reading(Tokenizer("words", lower=True, sentences="none"), encoding=encoding)
        text = read_untagged(train, reading)
        words = text["word"].values
        stems = text["word"].rewritten(pc.if_else(matches(words, r"^\pL"), stem(words), ""))
        member, category = thesaurus.column("word"), thesaurus.column("category")
        members = ids_in(stems.values, member.rewritten(stem(member.values)))
        self._members = tally(category.ids, members, (len(category.values), len(stems.values))) > 0
        if not self._members.nnz:
            raise DataError("the training text has no word that is in the thesaurus")
        rows = np.flatnonzero(stems.ids >= 0)
        super().__init__(text.rows(rows, word=Column(stems.ids[rows], stems.values)))

    def read(self, source: Any, labelled: bool) -> Examples:
        cases = read_contexts(source, labelled, self._encoding)
        return _with_items(cases, self._senses["item"].values)

    def fit(self, training: Examples) -> None:
        self._text = training
        self._seen = np.bincount(training["word"].ids, minlength=self._members.shape[1])

    def decide(self, cases: Examples) -> Column:
        words, context = self._text["word"], cases["context"]
        senses = self._senses.rows(
            np.flatnonzero(np.isin(self._senses["item"].ids, cases["item"].ids))
        )
        needed, category = ranks(senses["category"].ids)
        # Each member has the same say in all, so that a common one cannot take over its category.
        members = (self._members[needed] * (1 / np.maximum(self._seen, 1))).tocsr()
        near = count_windows(words.ids, self._text.documents, members, REACH)
        near = near * (1 / near.sum(axis=1).clip(1e-9))[:, None]
        # A profile sums to 1, so the prior mixes it evenly with the text as a whole.
        profiles = Profiles.of(near, self._seen.astype(float), Dirichlet())

        clues = ids_in(words.values, context.rewritten(stem(context.values)))
        scores = profiles.scores(_weighed(_without_word(clues), len(self._seen), _DISTANCES**-0.5))
        possible = senses["item"].ids == cases["item"].ids[:, None]
        scores = np.where(possible, scores[:, category], -np.inf)
        return Column(senses["label"].ids[scores.argmax(axis=1)], senses["label"].values)

    def baseline(self, cases: Examples) -> Column:
        return _commonest(cases, cases)

    def size(self) -> tuple[int, int]:
        categories, words = self._members.shape
        sizes = self.training.sizes
        reach = np.minimum(sizes - 1, REACH)
        return int((reach * (2 * sizes - reach - 1)).sum()), slots(words, categories)


class LabelledSenses(System):
    """Naive Bayes on the words of the window, and on those in the nearest positions."""

    name = "senses"
    baseline_name = "each word's commonest sense"

    def __init__(self, train: Any, *, encoding: str = "utf-8") -> None:
        self._encoding = encoding
        super().__init__(read_contexts(train, True, encoding))

    def read(self, source: Any, labelled: bool) -> Examples:
        cases = read_contexts(source, labelled, self._encoding)
        cases = _with_items(cases, self.training["item"].values)
        words, context = self.training["context"].values, cases["context"]
        ids = ids_in(words, context)
        ids[(ids < 0) & (context.ids >= 0)] = len(words)  # a new word is not the edge of the text
        return cases.having(context=Column(ids, words))

    def fit(self, training: Examples) -> None:
        self._labelled, self.labels = training, training["label"].values

    def decide(self, cases: Examples) -> Column:
        decided = self.baseline(cases).ids
        for item in np.intersect1d(cases["item"].ids, self._labelled["item"].ids):
            known, asked = (it["item"].ids == item for it in (self._labelled, cases))
            senses, sense = ranks(self._labelled["label"].ids[known])
            contexts = [self._labelled["context"].ids[known], cases["context"].ids[asked]]
            clues = self._clues(np.concatenate(contexts))
            by_sense = _weighed(sense[:, None], len(senses), 1.0).T @ (clues[: len(sense)] > 0)
            profiles = Profiles.of(by_sense, by_sense.sum(axis=0), WittenBell())
            scores = profiles.scores(clues[len(sense) :]) + np.log(np.bincount(sense))
            decided[asked] = senses[scores.argmax(axis=1)]
        return Column(decided, self._labelled["label"].values)

    def baseline(self, cases: Examples) -> Column:
        return _commonest(self._labelled, cases)

    def size(self) -> tuple[int, int]:
        m = L = 0
        for item in range(len(self.training["item"].values)):
            known = self.training.rows(np.flatnonzero(self.training["item"].ids == item))
            clues = self._clues(known["context"].ids)
            m, L = m + clues.nnz, L + slots(clues.shape[1], len(np.unique(known["label"].ids)))
        return m, L

    def _clues(self, context: Integers) -> Any:
        """By case and clue. A clue is a word in the window, or the words at some positions."""
        size, kinds = len(self.training["context"].values) + 2, len(_POSITIONS) + 1
        keys = [key_of((_without_word(context), size), (np.array(0), kinds))]
        for kind, offsets in enumerate(_POSITIONS, 1):
            words = ((context[:, REACH + offset] + 1, size) for offset in offsets)
            keys.append(key_of(*words, (np.array(kind), kinds)))
        known, clues = ranks(np.column_stack(keys))
        return _weighed(clues, len(known), np.append(_DISTANCES**-0.3, np.ones(len(_POSITIONS))))


def _without_word(context: Integers) -> Integers:
    return np.where(np.arange(-REACH, REACH + 1) == 0, MISSING, context)


def _weighed(clues: Integers, size: int, weights: Array | float) -> Any:
    """A sparse matrix with a row for each case, from the ids of its clues."""
    return tally(np.arange(len(clues))[:, None], clues, (len(clues), size), weights)


def _read_senses(categories: Any, thesaurus: Table, encoding: str) -> Examples:
    """A row for each category of each sense: "item", "label", and the category's id."""
    table, known = thesaurus, thesaurus.column("category").values
    if categories is None:
        names = joined(table.cells["category"], table.cells["name"], " ")
        table = table.with_column("sense", names)
    else:
        table = read_table(categories, encoding=encoding, wanted=["word", "sense", "category"])
    senses = Examples.of(table, {"item": "word", "label": "sense", "category": "category"})
    category = ids_in(known, senses["category"])
    if (category < 0).any():
        row = int(category.argmin())
        number = table.texts("category")[row]
        raise DataError(f"{table.place(row)}: the thesaurus has no category {number!r}")
    item = senses["item"].rewritten(stem(senses["item"].values))
    return senses.having(item=item, category=Column(category, known))


def _with_items(cases: Examples, known: Texts) -> Examples:
    """The cases with their items as ids of known ones. A form such as harder finds hard."""
    ids = {item: place for place, item in enumerate(known.to_pylist())}
    found = []
    for item in cases["item"].values.to_pylist():
        forms = (item.removesuffix(ending) for ending in ("", "er", "est", "r", "st"))
        found.append(next((ids[form] for form in forms if form in ids), MISSING))
        if found[-1] == MISSING:
            form = cases["context"].ids[np.argmax(cases["item"].ids == len(found) - 1), REACH]
            raise DataError(f"no senses are known for {cases['context'].values[form].as_py()!r}")
    return cases.having(item=Column(np.array(found)[cases["item"].ids], known))


def _commonest(labelled: Examples, cases: Examples) -> Column:
    item, label = labelled["item"], labelled["label"]
    counts = tally(item.ids, label.ids, (len(item.values), len(label.values)))
    return Column(counts.argmax(axis=1)[cases["item"].ids], label.values)
