"""What the systems train on and decide: columns of ids, in documents."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from enuf.base.arrays import Array, Integers, offsets_of
from enuf.base.errors import DataError
from enuf.data.documents import Documents, positions
from enuf.data.tables.arrow import Texts, pa, pc, places_in, to_numpy, to_texts
from enuf.data.tables.table import Column, Table, translate
from enuf.data.text.spans import Spans
from enuf.data.text.vocabulary import Vocabulary

_LONGEST_SENTENCE = 200


@dataclass(frozen=True)
class Examples:
    columns: Mapping[str, Column]
    """A subset keeps the ids of the whole. A column's ids may have several to a row."""
    documents: Integers
    """Where each document starts, then the end. None is empty."""
    opens: Array
    """Whether each row opens a sentence. Outside sequences, all do."""

    @classmethod
    def of(cls, table: Table, names: Mapping[str, str]) -> Self:
        """The table's columns under new names. An empty cell is refused."""
        columns = {new: table.column(old) for new, old in names.items()}
        for new, column in columns.items():
            if (empty := column.ids < 0).any():
                place = table.place(int(empty.argmax()))
                raise DataError(f"{place}: column {table.find(names[new])!r} is empty")
        every = np.arange(table.rows)
        documents = every if table.documents is None else table.documents
        opens = np.isin(every, every if table.sentences is None else table.sentences, kind="table")
        return cls(columns, np.append(documents, table.rows), opens)

    @classmethod
    def of_sentences(cls, sentences: Sequence[Sequence[str]]) -> Self:
        sizes = np.fromiter(map(len, sentences), np.int64, len(sentences))
        try:
            text = "\0".join([*map("\0".join, filter(len, sentences)), ""]).encode()
        except (TypeError, UnicodeError):
            text = b""
        vocabulary = Vocabulary()
        ids = vocabulary.add(Spans.ended_by(b"\0", text)).view(np.int32)
        if len(ids) != sizes.sum() or str in set(map(type, sentences)):
            raise DataError("each sentence must be a list of words, and each word text with no NUL")
        opens = np.zeros(len(ids), bool)
        opens[offsets_of(sizes)[:-1][sizes > 0]] = True
        words = Column(ids, words_of(vocabulary))
        return cls({"word": words}, np.unique([0, len(ids)]), opens)

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> Self:
        if len(parts) == 1:
            return cls(parts[0].columns, parts[0].documents, parts[0].opens)
        columns = {}
        for name in set.intersection(*(set(part.columns) for part in parts)):
            values = pc.unique(pa.concat_arrays([to_texts(part[name].values) for part in parts]))
            ids = np.concatenate([ids_in(values, part[name]) for part in parts])
            columns[name] = Column(ids, values)
        sizes = np.concatenate([part.sizes for part in parts])
        opens = np.concatenate([part.opens for part in parts])
        return cls(columns, offsets_of(sizes), opens)

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    def __len__(self) -> int:
        return len(self.opens)

    @property
    def sentences(self) -> Integers:
        """Where each sentence starts, then the end."""
        return np.append(np.flatnonzero(self.opens), len(self))

    @property
    def sizes(self) -> Integers:
        return np.diff(self.documents)

    def having(self, **columns: Column) -> Self:
        return replace(self, columns={**self.columns, **columns})

    def rows(self, rows: Integers, **columns: Column) -> Self:
        """These rows, which must rise. With `columns`, those stand in place of the present ones."""
        documents = np.unique(np.searchsorted(rows, self.documents))
        return type(self)(columns or self._at(rows), documents, self.opens[rows] | bool(columns))

    def take(self, documents: Integers) -> Self:
        taken = Documents(np.arange(len(self)), self.documents).take(documents)
        return type(self)(self._at(taken.rows), offsets_of(taken.sizes), self.opens[taken.rows])

    def cut(self, most: int) -> Self:
        documents = Documents(np.arange(len(self)), self.documents, positions(self.opens))
        blocks = documents.cut(most, _LONGEST_SENTENCE)
        offsets, opens = offsets_of(blocks.sizes), self.opens.copy()
        opens[offsets[:-1]] = True
        return type(self)(self.columns, offsets, opens)

    def _at(self, rows: Integers) -> dict[str, Column]:
        return {name: Column(it.ids[rows], it.values) for name, it in self.columns.items()}


def labels_in(table: Table, name: str, labels: Texts, words: Sequence[str]) -> Column:
    """A column as places among `labels`. Case is free, and each label may be spelt as its word."""
    column, spellings = table.column(name), [*pc.utf8_lower(labels).to_pylist(), *words]
    found = ids_in(pa.array(spellings), column.rewritten(pc.utf8_lower(column.values)))
    if (found < 0).any():
        row, choices = int(found.argmin()), " or ".join(labels.to_pylist())
        raise DataError(
            f"{table.place(row)}: a label is {choices}, not {table.texts(name)[row][:40]!r}"
        )
    return Column(found % len(labels), labels)


def ids_in(known: Texts, column: Column) -> Array:
    """A column's cells as places among the known texts, or MISSING."""
    return translate(column.ids, places_in(to_texts(known), to_texts(column.values)))


def words_of(vocabulary: Vocabulary) -> Texts:
    text, begin, end = vocabulary.spans
    offsets = pa.py_buffer(np.append(0, end + 1))
    lines = pa.LargeStringArray.from_buffers(len(begin), offsets, pa.py_buffer(text))
    return to_texts(pc.binary_slice(lines.view(pa.large_binary()), 0, -1))


def texts_of(column: Column) -> Array:
    return to_numpy(column.values)[column.ids]


def are_paths(source: Any) -> bool:
    items = source if isinstance(source, list | tuple) and source else [source]
    return all(isinstance(item, str | os.PathLike) for item in items)


def each_source(source: Any) -> list[Any]:
    """Several paths one by one, since their formats may differ; anything else as it is."""
    return list(source) if isinstance(source, list | tuple) and are_paths(source) else [source]
