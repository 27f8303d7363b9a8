"""Lauer: the bracketing of three nouns, from the compounds of two nouns in tagged text."""

from typing import Any

import numpy as np

from enuf.base.arrays import Array
from enuf.base.errors import DataError, UsageError, check_choice
from enuf.base.files import PathName
from enuf.counting.keyed import tally
from enuf.data.tables.arrow import Texts, matches, pa
from enuf.data.tables.read import read_table
from enuf.data.tables.table import Column, Table
from enuf.estimators.dirichlet import Dirichlet
from enuf.models.evidence import Profiles
from enuf.systems.readers.examples import Examples, ids_in, labels_in
from enuf.systems.readers.roget import read_roget
from enuf.systems.readers.tagged import (
    NAME,
    NOUN,
    OTHER,
    column_of,
    following,
    kinds,
    read_tables,
    singular,
    tagged_text,
)
from enuf.systems.readers.wordnet import WordNet
from enuf.systems.system import System

MODELS = {"dependency": (1.0, 0.0), "adjacency": (0.0, 1.0), "both": (0.5, 0.5)}
"""The weights of the pairs (first, third) and (second, third), as rivals of (first, second)."""

BRACKETINGS = pa.array(["L", "R"], pa.large_string())

_NOUNS = ("w1", "w2", "w3")
_LEFT_ODDS = 2.0
_CLASS_WORTH = 0.5  # in sightings of the pair itself
_WIDEST = 0.02  # a WordNet class with a larger share of the nouns says nothing
_ALWAYS_NARROW = 50
_PRIOR = Dirichlet((100,))


class Compounds(System):
    """Brackets left unless the first two nouns are less associated than a rival pair.

    Association is between the classes of Roget, WordNet or both and, with `words`, the nouns too.
    """

    name = "compounds"
    noun = "pairs"
    labels = BRACKETINGS
    baseline_name = "always left"
    supervised = False

    def __init__(
        self,
        train: Any,
        *,
        roget: PathName | None = None,
        wordnet: PathName | None = None,
        model: str = "both",
        words: bool = True,
        encoding: str = "utf-8",
    ) -> None:
        check_choice("model", model, MODELS)
        if roget is None and wordnet is None and not words:
            raise UsageError("without the words themselves, compounds needs --roget or --wordnet")
        self._model, self._words, self._encoding = model, words, encoding
        self._roget = None if roget is None else _nouns_of(read_roget(roget, encoding))
        self._wordnet = None if wordnet is None else WordNet(wordnet)
        tables = read_tables(train, encoding)
        pairs = Examples.joined([_find_pairs(tagged_text(table)) for table in tables])
        if not len(pairs):
            raise DataError(
                f"{tables[0].name}: no two common nouns form a compound; the tags must be those "
                "of Brown, the Penn Treebank or Universal Dependencies"
            )
        self._nouns = pairs["pair"].values
        self._narrow: Array | None = None
        self._classes = self._classes_of(self._nouns)
        super().__init__(pairs)

    def read(self, source: Any, labelled: bool) -> Examples:
        """With no header, the columns are the three nouns and then L or R."""
        table = read_table(source, encoding=self._encoding)
        if table.names[0] == "1" and len(table.names) not in (3 + labelled, 4):
            raise DataError(f"{table.name}: with no header, give three nouns, and then L or R")
        names = {name: column_of(table, name, str(place)) for place, name in enumerate(_NOUNS, 1)}
        cases = Examples.of(table, names)
        if labelled:
            label = column_of(table, "bracketing", "label", "4")
            cases = cases.having(label=labels_in(table, label, BRACKETINGS, ("left", "right")))
        cells = pa.concat_arrays([cases[it].values.take(cases[it].ids) for it in _NOUNS])
        nouns = Column.of(singular(cells))
        return cases.having(nouns=Column(nouns.ids.reshape(3, -1).T, nouns.values))

    def fit(self, training: Examples) -> None:
        modifier, head = training["pair"].ids.T
        self._pairs = tally(head, modifier, (len(self._nouns), len(self._nouns)))
        # For classes each distinct pair counts once, so that a common one cannot take them over.
        by_class = (it.T @ (self._pairs > 0) @ it for it in self._classes)
        self._profiles = [Profiles.of(it, it.sum(axis=0), _PRIOR) for it in by_class]

    def decide(self, cases: Examples) -> Column:
        nouns = cases["nouns"]
        modifier, head = nouns.ids[:, [0, 0, 1]].ravel(), nouns.ids[:, [1, 2, 2]].ravel()
        thesauri = zip(self._profiles, self._classes_of(nouns.values), strict=True)
        ratios = [profiles.ratios(of[head], of[modifier]) for profiles, of in thesauri]
        strength = np.prod(ratios, axis=0) ** (1 / max(len(ratios), 1))  # 1, with no thesaurus
        if self._words:
            known = ids_in(self._nouns, Column(np.array([head, modifier]), nouns.values))
            seen = self._pairs[known[0].clip(0), known[1].clip(0)] * (known >= 0).all(axis=0)
            strength = seen + _CLASS_WORTH * strength
        odds = np.log(strength).reshape(-1, 3) @ [1, *(-it for it in MODELS[self._model])]
        return Column((odds + np.log(_LEFT_ODDS) < 0).astype(int), BRACKETINGS)

    def baseline(self, cases: Examples) -> Column:
        return Column(np.zeros(len(cases), int), BRACKETINGS)

    def size(self) -> tuple[int, int]:
        sides = [len(np.unique(it.indices)) for it in self._classes]
        sides += [len(self._nouns)] * self._words
        return len(self.training), sum(side**2 for side in sides)

    def _classes_of(self, nouns: Texts) -> list[Any]:
        """For each thesaurus, a sparse matrix that shares each noun between its classes."""
        found = []
        if self._roget is not None:
            word, category = self._roget
            shape = len(nouns), len(category.values)
            found.append(tally(ids_in(nouns, word), category.ids, shape) > 0)
        if self._wordnet is not None:
            classes = self._wordnet.classes(nouns.to_pylist(), senses=2)
            if self._narrow is None:  # the training nouns come first
                members = (classes > 0).sum(axis=0)
                most = max(_WIDEST * members.max(), _ALWAYS_NARROW)
                self._narrow = np.flatnonzero((members > 0) & (members <= most))
            found.append(classes[:, self._narrow])
        return [(it * (1 / it.sum(axis=1).clip(1e-9))[:, None]).tocsr() for it in found]


def _nouns_of(thesaurus: Table) -> tuple[Column, Column]:
    """Each noun in the singular, and its category."""
    word, category = thesaurus.column("word"), thesaurus.column("category")
    word, nouns = word.rewritten(singular(word.values)), matches(thesaurus.cells["part"], "^N$")
    return Column(word.ids[nouns], word.values), Column(category.ids[nouns], category.values)


def _find_pairs(text: Examples) -> Examples:
    """Two common nouns in a row, with no noun or name on either side."""
    words = text["word"]
    kind = np.where(matches(words.values, r"^\pL\pL+$")[words.ids], kinds(text), OTHER)
    after = following(kind, text.opens)
    linked = np.isin(kind, (NOUN, NAME)) & np.isin(after, (NOUN, NAME))
    alone = ~np.roll(linked, 1) & ~np.roll(linked, -1)
    rows = np.flatnonzero((kind == NOUN) & (after == NOUN) & alone)
    both = words.ids[np.column_stack([rows, rows + 1])]
    nouns = Column.of(singular(words.values).take(both.ravel()))
    return text.rows(rows, pair=Column(nouns.ids.reshape(-1, 2), nouns.values))
