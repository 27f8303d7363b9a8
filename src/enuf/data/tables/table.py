"""A table in memory: named columns, and the sentences and documents that its rows form."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from enuf.base.arrays import MISSING, Array, Floats, Integers
from enuf.base.errors import DataError, UsageError
from enuf.data.tables.arrow import SAMPLE, Texts, pa, pc, to_numpy, to_spelling, to_texts, unlisted
from enuf.data.tables.classes import class_names, doubtful
from enuf.data.tables.gaps import are_gaps
from enuf.data.tables.numbers import Numerals, UnreadableError, plain_numbers
from enuf.data.tables.times import parse_times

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
    """The decimal mark, where the format or the first rows show it."""
    aliases: dict[str, str] = field(default_factory=dict)
    """Other names for columns, such as those that they had in the file."""
    _columns: dict[str, Column] = field(default_factory=dict, init=False, repr=False)
    _labels: dict[str, Column] = field(default_factory=dict, init=False, repr=False)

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
        found = match_names(name, self.names) or match_names(
            self.aliases.get(name, name), self.names
        )
        if len(found) == 1:
            return found[0]
        problem = "several columns are named" if found else "no column is named"
        raise UsageError(f"{self.name}: {problem} {name!r}; the columns are {listed(self.names)}")

    def has(self, name: str) -> bool:
        return bool(match_names(name, self.names)) or name in self.aliases

    def is_flat(self, name: str) -> bool:
        """Whether each cell is one value, and not a list or a record."""
        return not pa.types.is_nested(self.cells[name].type)

    def column(self, name: str) -> Column:
        name = self.find(name)
        if name not in self._columns:
            self._columns[name] = Column.of(self._strings(name))
        return self._columns[name]

    def labels(self, name: str) -> Column:
        """A column as the classes to learn, each under its commonest spelling. NA is MISSING.

        The tags of a sequence are taken as they stand.
        """
        name = self.find(name)
        column = self.column(name)
        if self.sentences is not None or self._is_parsed(name):
            return column
        if name not in self._labels:
            names = class_names(column.values, np.bincount(column.ids[column.ids >= 0]))
            if twins := doubtful(column.values, names):
                raise DataError(
                    f"{self.name}, column {name!r}: {listed(twins)} differ only by case; "
                    "spell each class one way, or give different classes different names"
                )
            self._labels[name] = column.rewritten(names)
        return self._labels[name]

    def texts(self, name: str) -> list[str]:
        """Each cell exactly as it was written, and "" for an empty one."""
        texts: list[str] = self._strings(self.find(name)).fill_null("").to_pylist()
        return texts

    def numbers(self, name: str, *, whole: bool = False) -> Floats:
        """A column as numbers, with NaN for an empty cell or NA. 12% is 0.12.

        1,234 and 1.234 are read as the rest of the column shows, or else the format. Where the
        numbers must be `whole`, as sizes are, both are 1234.
        """
        name = self.find(name)
        if self._is_parsed(name):
            numbers = to_numpy(self.cells[name].cast(pa.float64(), safe=False))
            return np.where(np.isinf(numbers), np.nan, numbers)
        return self._read(name, Numerals.of(self.column(name).values), None, whole)

    def as_numbers(self, name: str, mark: str | None = None) -> Floats | None:
        """The column as `numbers` gives it, or None if it holds something else.

        `mark` is the `decimal_mark` of this column in training, as a few new rows may not show it.
        """
        if self._is_parsed(name := self.find(name)):
            return self.numbers(name)
        if not self._is_text(name):
            return None
        if (numbers := plain_numbers(self.cells[name])) is not None:
            return numbers
        start = Column.of(self.cells[name][:SAMPLE]).values
        if len(start) > SAMPLE / 10 and np.isnan(Numerals.of(start).read(".")).mean() > 0.5:
            return None
        numerals = Numerals.of(self.column(name).values)
        return self._read(name, numerals, mark, False) if numerals.are_numbers() else None

    def decimal_mark(self, name: str, known: str | None = None) -> str:
        """The mark that a column's numbers show, or else the `known` one, or else the table's."""
        if not self._is_text(name := self.find(name)):
            return "."
        with self._placing(name):
            return Numerals.of(self.column(name).values).mark(self.decimal, known)

    def as_times(self, name: str) -> Floats | None:
        """The column as seconds since 1970, with NaN for a gap, or None if it is not dates.

        It is None too where no row shows whether the day or the month comes first.
        """
        cells = self.cells[name := self.find(name)]
        if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
            times = cells.cast(pa.timestamp("us"), safe=False)
            return to_numpy(times.cast(pa.int64())) / 1e6
        if not self._is_text(name):
            return None
        start = _without_gaps(Column.of(cells[:SAMPLE])).values
        if len(start) and not parse_times(start):
            return None
        column = _without_gaps(self.column(name))
        readings = parse_times(column.values)
        return np.append(readings[0], np.nan)[column.ids] if len(readings) == 1 else None

    def take(self, rows: Integers) -> Self:
        """These rows, in rising order, of a table that has no sentences."""
        cells = {name: column.take(rows) for name, column in self.cells.items()}
        files = {int(np.searchsorted(rows, first)): name for first, name in self.files.items()}
        return replace(self, cells=cells, lines=self.lines[rows], files=files)

    def with_column(self, name: str, cells: Any) -> Self:
        return replace(self, cells={**self.cells, name: cells})

    def as_sequence(self) -> Self:
        """Where the format has no sentences, each file becomes one, and a document too."""
        files = np.array(list(self.files))
        return replace(self, sentences=files, documents=files) if self.sentences is None else self

    def opens(self) -> Array:
        """Whether each row opens a sentence, where the table is taken `as_sequence`."""
        opens = np.zeros(self.rows, bool)
        opens[self.as_sequence().sentences] = True
        return opens

    def _is_text(self, name: str) -> bool:
        return self.cells[name].type in (pa.string(), pa.large_string())

    def _is_parsed(self, name: str) -> bool:
        """Whether the format itself says that the cells are numbers."""
        kinds = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal
        return any(is_kind(self.cells[name].type) for is_kind in kinds)

    def _read(self, name: str, numerals: Numerals, mark: str | None, whole: bool) -> Floats:
        with self._placing(name):
            numbers = numerals.checked(numerals.mark(self.decimal, mark, whole))
        return np.append(numbers, np.nan)[self.column(name).ids]

    @contextmanager
    def _placing(self, name: str) -> Iterator[None]:
        try:
            yield
        except UnreadableError as error:
            row = int(np.argmax(self.column(name).ids == error.place))
            raise DataError(f"{self.place(row)}, column {name!r}: {error}") from None

    def _strings(self, name: str) -> Texts:
        cells = unlisted(self.cells[name])
        try:
            return cells if cells.type == pa.string() else to_spelling(cells)
        except pa.ArrowException:
            raise DataError(f"{self.name}: column {name!r} holds {cells.type}, not text") from None


def _without_gaps(column: Column) -> Column:
    return column.rewritten(pc.if_else(are_gaps(column.values), "", column.values))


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
