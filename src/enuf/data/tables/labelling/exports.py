"""What the readers of doccano, Prodigy and Label Studio share."""

import re
from collections.abc import Callable
from typing import Any

from enuf.base.errors import DataError, EnufError
from enuf.data.tables.delimited import read_delimited
from enuf.data.tables.file import TableFile
from enuf.data.tables.records import parse_records
from enuf.data.tables.table import Table

Reader = Callable[[TableFile], Table]


def export_reader(tool: str) -> Callable[[Callable[[TableFile, list[Any]], Table]], Reader]:
    """A reader of files from one of records, which may take the tool's own layout for granted."""

    def wrap(convert: Callable[[TableFile, list[Any]], Table]) -> Reader:
        def read(file: TableFile) -> Table:
            try:
                return convert(file, _records(file))
            except EnufError:
                raise
            except (LookupError, TypeError, AttributeError, ValueError, RecursionError) as error:
                raise DataError(
                    f"{file.name}: not as {tool} writes it ({repr(error)[:100]}); "
                    "say --format jsonl or csv to read the fields as they are"
                ) from None

        return read

    return wrap


def _records(file: TableFile) -> list[dict[str, Any]]:
    if re.match(rb"\s*[\[{]", file.text.data):
        return parse_records(file)
    table = read_delimited(file)
    rows = zip(*map(table.texts, table.names), strict=True)
    return [dict(zip(table.names, row, strict=True)) for row in rows]
