"""A table in memory: named columns, and the sentences and documents that its rows form."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from enuf.base.arrays import MISSING, Array, Floats, Integers
from enuf.base.errors import DataError, UsageError
from enuf.data.tables.arrow import Texts, pa, pc, to_numpy, to_texts
from enuf.data.tables.numbers import UnreadableError, parse_numbers

_SYNONYMS = {"form": "word", "word": "form"}
_MOST_LISTED = 30
_MOST_PADDING = 10**7


@dataclass(frozen=True)
class Column:
    """Each row's id, and the text of each id. An empty cell is MISSING."""

    ids: Integers
    values: Texts

    @classmethod
    def of(cls, cells: Any) -> Self:
        """Cells as text, without the spaces around them. Ids follow first appearance."""
        encoded = pc.dictionary_encode(cells)
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        raw = cls(to_numpy(encoded.indices.fill_null(MISSING)), to_texts(encoded.dictionary))
        return raw.rewritten(pc.utf8_trim_whitespace(raw.values))

    def rewritten(self, texts: Texts) -> Self:
        """With a new text for each id. Ids whose texts are now the same become one."""
        encoded = pc.dictionary_encode(pc.if_else(pc.equal(texts, ""), None, texts))
        renamed = to_numpy(encoded.indices.fill_null(MISSING))
        return type(self)(translate(self.ids, renamed), encoded.dictionary)


def translate(ids: Integers, new_ids: Array) -> Array:
    """new_ids[ids], where MISSING stays MISSING."""
    return np.append(new_ids, np.array(MISSING, new_ids.dtype))[ids]


@dataclass(frozen=True)
class Table:
    cells: dict[str, Any]
    """Each column as it was read: a PyArrow chunked array."""
    lines: Integers
    """Each row's number in its file, for messages."""
    files: dict[int, str]
    """The first row of each file, and its name."""
    sentences: Integers | None = None
    """In a sequence format, the first row of each sentence."""
    documents: Integers | None = None
    """In a sequence format, the first row of each document."""
    notices: tuple[str, ...] = ()
    decimal: str | None = None
    """The decimal mark, where the format settles it."""
    _columns: dict[str, Column] = field(default_factory=dict, init=False, repr=False)

    @property
    def name(self) -> str:
        first, *others = self.files.values()
        return f"{first} and {len(others)} more" if others else first

    @property
    def names(self) -> list[str]:
        return list(self.cells)

    @property
    def rows(self) -> int:
        return len(self.lines)

    def place(self, row: int) -> str:
        """The file and row, to start a message."""
        file = self.files[max(first for first in self.files if first <= row)]
        return f"{file}, {'row' if self.sentences is None else 'line'} {self.lines[row]}"

    def find(self, name: str) -> str:
        """The column's real name. Case and spaces may differ; a wrong name lists the real ones."""
        found = match_names(name, self.names)
        if len(found) == 1:
            return found[0]
        problem = "several columns are named" if found else "no column is named"
        raise UsageError(f"{self.name}: {problem} {name!r}; the columns are {listed(self.names)}")

    def is_flat(self, name: str) -> bool:
        """Whether each cell is one value, and not a list or a record."""
        return not pa.types.is_nested(self.cells[name].type)

    def column(self, name: str) -> Column:
        name = self.find(name)
        if name not in self._columns:
            self._columns[name] = Column.of(self._strings(name))
        return self._columns[name]

    def labels(self, name: str) -> Column:
        """A column as the classes to learn."""
        return self.column(name)

    def texts(self, name: str) -> list[str]:
        """Each cell exactly as it was written, and "" for an empty one."""
        texts: list[str] = self._strings(self.find(name)).fill_null("").to_pylist()
        return texts

    def numbers(self, name: str, *, whole: bool = False) -> Floats:
        """A column as numbers, with NaN for an empty cell or NA. 12% is 0.12.

        1,234 and 1.234 are read as the rest of the column shows, or else the format. Where the
        numbers must be `whole`, as sizes are, both are 1234.
        """
        cells = self.cells[self.find(name)]
        if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
            return to_numpy(cells).astype(np.float64)
        column = self.column(name)
        try:
            numbers = parse_numbers(column.values.to_pylist(), whole, self.decimal)
        except UnreadableError as error:
            row = int(np.argmax(column.ids == error.place))
            raise DataError(f"{self.place(row)}, column {self.find(name)!r}: {error}") from None
        return np.array([*numbers, np.nan])[column.ids]

    def as_numbers(self, name: str) -> Floats | None:
        """The column as numbers, or None if it holds something else."""
        if not self.is_flat(name := self.find(name)):
            return None
        try:
            if self.cells[name].type in (pa.string(), pa.large_string()):
                parse_numbers(self.column(name).values[:50].to_pylist(), False, self.decimal)
            return self.numbers(name)
        except (DataError, UnreadableError):
            return None

    def as_times(self, name: str) -> Floats | None:
        """The column as seconds since 1970, with NaN for a gap, or None if it is not dates."""
        column = self.column(name)
        try:
            seconds = column.values.cast(pa.timestamp("us")).cast(pa.int64())
        except pa.ArrowException:
            return None
        return np.append(to_numpy(seconds) / 1e6, np.nan)[column.ids]

    def with_column(self, name: str, cells: Any) -> Self:
        return replace(self, cells={**self.cells, name: cells})

    def as_sequence(self) -> Self:
        """Where the format has no sentences, each file becomes one, and a document too."""
        files = np.array(list(self.files))
        return replace(self, sentences=files, documents=files) if self.sentences is None else self

    def _strings(self, name: str) -> Texts:
        cells = self.cells[name]
        if pa.types.is_floating(cells.type):
            cells = pc.if_else(pc.is_nan(cells), None, cells)
        try:
            return cells if cells.type == pa.string() else to_texts(cells)
        except pa.ArrowException:
            raise DataError(f"{self.name}: column {name!r} holds {cells.type}, not text") from None


def match_names(name: str, names: Sequence[str]) -> list[str]:
    """The names that `name` could mean: itself, or else those that differ in case and spaces."""
    if name in names:
        return [name]
    for wanted in (_plain(name), _SYNONYMS.get(name)):
        if found := [other for other in names if _plain(other) == wanted]:
            return found
    return []


def named(columns: Iterable[tuple[object, Any]]) -> dict[str, Any]:
    """Columns by title. Spaces keep those of one title apart, so no name picks one by chance."""
    pairs = [(str(title), column) for title, column in columns]
    counts = Counter(title for title, _ in pairs)
    return {
        title + " " * place * (counts[title] > 1): column
        for place, (title, column) in enumerate(pairs, 1)
    }


def has_names(names: Sequence[str], wanted: Iterable[str]) -> bool:
    return all(match_names(name, names) for name in wanted)


def listed(names: Iterable[str]) -> str:
    """Users' names for a message: quoted where they are not plain, and not too many."""
    shown = [name if name.isprintable() and "," not in name else repr(name) for name in names]
    more = f" and {len(shown) - _MOST_LISTED} more" if len(shown) > _MOST_LISTED else ""
    return ", ".join(name[:60] for name in shown[:_MOST_LISTED]) + more


def check_shape(name: str, rows: int, columns: int, written: int) -> None:
    """Refuse a small file that would fill memory with the empty cells of a huge grid."""
    if rows * columns > _MOST_PADDING + 100 * written:
        raise DataError(
            f"{name}: {rows:,} rows by {columns:,} columns, and over 99% of the cells are absent; "
            "remove the stray cells or fields"
        )


def unreadable(name: str, kind: str, error: Exception) -> DataError:
    cause = str(error).partition("\n")[0][:200]
    return DataError(f"{name}: not a readable {kind} ({cause})")


def _plain(name: str) -> str:
    return " ".join(name.replace("_", " ").casefold().split())
