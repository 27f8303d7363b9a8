"""JSONL in a pipe or under another name, which would pass for lines of text."""

import re

from enuf.base.errors import DataError
from enuf.data.inputs import HEAD_BYTES

_RECORD = re.compile(r'\s*\{\s*"[^"\n]*"\s*:')


def refuse_records(start: str, field: str, name: str) -> None:
    """Refuse text whose first line opens a JSON object that has this field."""
    line = start[:HEAD_BYTES].lstrip().partition("\n")[0]
    if _RECORD.match(line) and re.search(rf'"{re.escape(field.rpartition(".")[2])}"\s*:', line):
        raise DataError(f"{name}: JSON records, not text; say --format jsonl or text")
