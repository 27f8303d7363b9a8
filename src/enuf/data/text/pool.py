"""A pool of texts to choose from: each line of a text file, JSONL record or item of an iterable."""

import pickle
import tempfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from enuf.base.errors import UsageError
from enuf.base.files import display_name, files_of
from enuf.data.formats import format_of
from enuf.data.inputs import Input, Reading
from enuf.data.text.from_jsonl import read_filled_lines, read_records, text_of
from enuf.data.text.layouts import refuse_other_layouts

_ITEMS_A_BATCH = 1 << 12


class Units(NamedTuple):
    """A batch of the pool, as it was written."""

    written: list[Any]
    source: str = ""
    lines: Sequence[int] = ()
    field: str | None = None
    """Where the text is, if these are JSONL records."""

    def text(self, unit: int) -> Any:
        if self.field is None:
            return self.written[unit]
        return text_of(self.written[unit], self.field, self.source, self.lines[unit])

    def texts(self) -> list[Any]:
        return self.written if self.field is None else [*map(self.text, range(len(self.written)))]


class Pool:
    """Iterate for batches. If `again`, what can be read only once is copied to a scratch file."""

    def __init__(self, inputs: Sequence[Input], reading: Reading, *, again: bool) -> None:
        self._sources = [source for given in inputs for source in _sources(given)]
        self._reading, self._again = reading, again
        self._copies: dict[int, Any] = {}

    def __iter__(self) -> Iterator[Units]:
        for number, source in enumerate(self._sources):
            lasts = source.is_file() if isinstance(source, Path) else isinstance(source, Sequence)
            if lasts or not self._again:
                yield from self._read(source)
            elif copy := self._copies.get(number):
                copy.seek(0)
                while copy.peek(1):
                    yield pickle.load(copy)  # our own file, which has no name
            else:
                copy = self._copies[number] = tempfile.TemporaryFile()  # noqa: SIM115
                for units in self._read(source):
                    pickle.dump(units, copy)
                    yield units

    def close(self) -> None:
        for copy in self._copies.values():
            copy.close()

    def _read(self, source: Any) -> Iterator[Units]:
        if not isinstance(source, Path):
            items = iter(source)
            while batch := list(islice(items, _ITEMS_A_BATCH)):
                yield Units(batch)
            return
        format = format_of(source, self._reading.format).name
        if format not in ("text", "jsonl"):
            raise UsageError(
                f"{display_name(source)}: a pool is lines of text or JSONL, not {format}"
            )
        field = self._reading.field if format == "jsonl" else None
        read = read_filled_lines if field is None else read_records
        for number, (lines, numbers) in enumerate(read(source, self._reading.encoding)):
            if number == 0 and field is None and self._reading.format is None:
                start = "\n".join([*lines, ""])
                refuse_other_layouts(start, self._reading.field, display_name(source))
            yield Units(lines, display_name(source), numbers, field)


def _sources(given: Any) -> list[Any]:
    if files := files_of(given):
        return files
    if (
        isinstance(given, bytes | dict)
        or hasattr(given, "columns")
        or not hasattr(given, "__iter__")
    ):
        raise UsageError(f"a pool is a path, or an iterable of texts, not {type(given).__name__}")
    return [given]
