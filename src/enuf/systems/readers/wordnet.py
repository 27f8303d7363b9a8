"""WordNet's classes of nouns, read by NLTK from a folder of its database files."""

import io
import warnings
from collections.abc import Iterable
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from enuf.base.errors import DataError, import_extra
from enuf.base.files import PathName
from enuf.base.work import report
from enuf.counting.keyed import tally

_PARTS = ("noun", "verb", "adj", "adv")
_NEEDED = ["data.noun", "data.adj", *map("index.{}".format, _PARTS), *map("{}.exc".format, _PARTS)]
_LEXICOGRAPHERS_FILES = 45


class WordNet:
    def __init__(self, folder: PathName) -> None:
        report("reading WordNet")
        self._folder, self._lock = Path(folder).resolve(), Lock()
        for name in _NEEDED:
            if not (self._folder / name).is_file():
                raise DataError(f"{folder}: not a WordNet database folder: it has no {name}")
        nltk = import_extra("nltk", "systems")
        if str(self._folder) not in nltk.data.path:  # NLTK reads only its own data folders
            nltk.data.path.append(str(self._folder))
        self._damage = import_extra("nltk.corpus.reader.wordnet", "systems").WordNetError
        try:
            with warnings.catch_warnings(action="ignore"):  # that there are no other languages
                self._reader = _reader_class()(str(self._folder), None)
        except (self._damage, ValueError, StopIteration) as error:
            raise DataError(f"{folder}: WordNet is damaged ({error})") from None
        self._above: dict[Any, frozenset[int]] = {}

    def classes(self, nouns: Iterable[str], senses: int) -> Any:
        """A sparse matrix of each noun's share in each class. A class is a synset's offset.

        A noun is shared between its first few senses, and a sense lies in all its hypernyms.
        """
        rows, columns, shares, row = [], [], [], -1
        try:
            for row, noun in enumerate(nouns):
                with self._lock:  # the reader seeks in one open file
                    found = self._reader.synsets(noun.replace(" ", "_"), "n")[:senses]
                    classes = [each for sense in found for each in self._classes_of(sense)]
                rows += [row] * len(classes)
                columns += classes
                shares += [1 / max(len(found), 1)] * len(classes)
        except (self._damage, AttributeError, ValueError, UserWarning) as error:
            raise DataError(f"{self._folder}: WordNet is damaged ({error})") from None
        shape = row + 1, (self._folder / "data.noun").stat().st_size
        return tally(np.array(rows, int), np.array(columns, int), shape, np.array(shares))

    def _classes_of(self, synset: Any) -> frozenset[int]:
        if synset not in self._above:
            self._above[synset] = own = frozenset([synset.offset()])  # this also ends a cycle
            above = synset.hypernyms() + synset.instance_hypernyms()
            self._above[synset] = own.union(*map(self._classes_of, above))
        return self._above[synset]


def _reader_class() -> Any:
    base = import_extra("nltk.corpus.reader.wordnet", "systems").WordNetCorpusReader

    class Reader(base):  # type: ignore[misc,valid-type]
        """Debian's wordnet-base has no lexnames or index.sense, and classes need neither."""

        def open(self, file: str) -> Any:
            if file == "lexnames":
                return io.StringIO("".join(f"{n} {n} 0\n" for n in range(_LEXICOGRAPHERS_FILES)))
            return super().open(file)

        def map_wn(self, version: str = "wordnet") -> None:
            return None

    return Reader
