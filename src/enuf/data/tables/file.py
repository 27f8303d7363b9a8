"""What the reader of a table's format is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from enuf.base.files import PathName, display_name, open_input
from enuf.data.decoding import read_text
from enuf.data.formats import HEAD_BYTES
from enuf.data.tables.arrow import Text


@dataclass(frozen=True)
class TableFile:
    path: PathName
    encoding: str
    wanted: Sequence[str]
    """Columns that must be there. They help to find the header under a title."""
    columns: Sequence[str] | None
    """Names for the columns of a table with no header."""
    empty_rows: bool = False
    """Whether a row of empty cells is kept."""

    @property
    def name(self) -> str:
        return display_name(self.path)

    @cached_property
    def text(self) -> Text:
        return Text.of(read_text(self.path, self.encoding))

    @cached_property
    def start(self) -> bytes:
        """The first bytes, or none of a pipe, which can be read only once."""
        return self.binary(HEAD_BYTES) if Path(self.path).is_file() else b""

    def binary(self, size: int = -1) -> bytes:
        with open_input(self.path) as stream:
            return stream.read(size)
