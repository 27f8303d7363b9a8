"""What an indicator makes of a cell's text: a suffix, a shape, a step, words or classes."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from enuf.base.arrays import Integers, offsets_of
from enuf.base.errors import DataError, UsageError
from enuf.data.tables.arrow import Texts, pa, pc, to_numpy, to_texts
from enuf.data.tables.numbers import Numerals
from enuf.data.tables.read import read_table

_HAIR = 1e-9  # 0.3 / 0.1 falls just short of 3
_SHAPES = {r"\p{Lu}+": "X", r"[\p{Ll}\p{Lo}\p{M}]+": "x", r"\p{N}+": "9"}


class ClassMap(NamedTuple):
    """The classes of words[i] are classes[start[i]:start[i + 1]]."""

    words: Texts
    start: Integers
    classes: Texts

    @classmethod
    def of(cls, source: Any, encoding: str = "utf-8") -> "ClassMap":
        """From a mapping of each word to a class or several, or a file of word and class."""
        if isinstance(source, cls):
            return source
        if isinstance(source, Mapping):
            pairs = [(word, each) for word, classes in source.items() for each in _several(classes)]
            source = {"1": [pair[0] for pair in pairs], "2": [pair[1] for pair in pairs]}
        in_file = isinstance(source, str | os.PathLike)
        table = read_table(source, encoding=encoding, columns=[] if in_file else None)
        if len(table.names) != 2:
            raise DataError(f"{table.name}: a class map has two columns: a word, and a class of it")
        words, classes = map(table.column, table.names)
        rows = np.flatnonzero((words.ids >= 0) & (classes.ids >= 0))
        rows = rows[np.argsort(words.ids[rows], kind="stable")]
        start = offsets_of(np.bincount(words.ids[rows], minlength=len(words.values)))
        return cls(words.values, start, classes.values.take(classes.ids[rows]))

    def lists(self, texts: Texts) -> Any:
        lists = pa.LargeListArray.from_arrays(self.start, self.classes)
        return lists.take(pc.index_in(texts, value_set=self.words))


def transform(
    texts: Texts, names: Sequence[str], maps: Mapping[str, ClassMap], mark: str = "."
) -> tuple[Texts, Integers]:
    """What the texts become, and the place of the text that each came from, in order.

    `mark` is the decimal mark of the numbers among them.
    """
    parents = np.arange(len(texts))
    for name in names:
        if name in maps or name == "words":
            lists = maps[name].lists(texts) if name in maps else pc.utf8_split_whitespace(texts)
            texts, parents = lists.flatten(), parents[to_numpy(pc.list_parent_indices(lists))]
        elif name == "lower":
            texts = pc.utf8_lower(texts)
        elif name == "shape":
            for letters, mark in _SHAPES.items():
                texts = pc.replace_substring_regex(texts, letters, mark)
        elif affix := re.fullmatch(r"(suffix|prefix)([1-9]\d{0,3})", name):
            length = int(affix[2])
            ends = (-length, 2**31) if affix[1] == "suffix" else (0, length)
            texts = pc.utf8_slice_codeunits(texts, *ends)
        elif (step := re.fullmatch(r"step(\d{1,20}(\.\d{1,40})?)", name)) and float(step[1]):
            with np.errstate(over="ignore"):
                steps = np.floor(Numerals.of(texts).read(mark) / float(step[1]) + _HAIR)
            texts = pc.coalesce(to_texts(pa.array(steps, from_pandas=True)), texts)
        else:
            choices = ", ".join(["lower", "shape", "words", "suffix3", "prefix3", "step10", *maps])
            raise UsageError(
                f"there is no transform {name!r}: use {choices}, or name a map with --classes"
            )
    return texts, parents


def refuse_unused_maps(names: Sequence[str], maps: Mapping[str, ClassMap]) -> None:
    """Call this when these transforms have made nothing of a whole column of training data."""
    for name in filter(maps.__contains__, names):
        raise DataError(
            f"the class map {name!r}: none of its words is in the column; the word comes first"
        )


def _several(classes: object) -> Iterable[object]:
    return classes if isinstance(classes, Iterable) and not isinstance(classes, str) else [classes]
