"""JSON records, and the text of each."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, compress
from typing import Any

import orjson

from enuf.base.errors import DataError
from enuf.base.files import PathName, display_name
from enuf.data.decoding import NotTextError, read_lines

_ARRAY = re.compile(r"\s*\[\s*\{")


def read_filled_lines(path: PathName, encoding: str) -> Iterator[tuple[list[str], Sequence[int]]]:
    """Batches of the lines that are not blank, and their numbers."""
    first = 1
    for lines in read_lines(path, encoding):
        numbers: Sequence[int] = range(first, first + len(lines))
        first += len(lines)
        if not all(map(str.strip, lines)):
            numbers = list(compress(numbers, map(str.strip, lines)))
            lines = list(filter(str.strip, lines))
        if lines:
            yield lines, numbers


def read_records(path: PathName, encoding: str) -> Iterator[tuple[list[str], Sequence[int]]]:
    """Batches of records, each as one line, and their lines or their places in one JSON array."""
    batches = read_filled_lines(path, encoding)
    for lines, numbers in batches:
        if not _ARRAY.match("".join(lines[:2])):
            yield lines, numbers
            yield from batches
            return
        try:
            records = json.loads("".join(chain(lines, *(later for later, _ in batches))))
        except (ValueError, RecursionError) as error:
            raise NotTextError(f"{display_name(path)}: not a JSON array ({error})") from None
        written = map(json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode, records)
        escaped = [line.encode(errors="backslashreplace").decode() for line in written]
        yield escaped, range(1, len(records) + 1)


def parse_record(line: str) -> Any:
    """Python's own JSON is allowed too, which has NaN and lone surrogates."""
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError:
        with suppress(ValueError, RecursionError):
            return json.loads(line)
        raise


def text_of(line: str, field: str, name: str, number: int) -> str:
    try:
        record = parse_record(line)
    except orjson.JSONDecodeError as error:
        cause = f"not a JSON record on one line ({error.msg}, at column {error.colno})"
    else:
        # "meta.body" is a nested field, unless a field has that very name.
        while isinstance(record, dict) and field not in record and "." in field:
            outer, _, inner = field.partition(".")
            if not isinstance(record.get(outer), dict):
                break
            record, field = record[outer], inner
        fields = record if isinstance(record, dict) else {}
        if field not in fields:
            field = next((key for key in fields if key.strip().lower() == field.lower()), field)
        if not isinstance(record, dict):
            cause = "not a JSON object"
        elif field not in record:
            cause = f"no field {field!r}; choose one of {', '.join(record)[:200]} with --field"
        elif record[field] is None or isinstance(record[field], str):
            return record[field] or ""
        elif record[field] != record[field]:  # NaN, as pandas has for an empty cell
            return ""
        else:
            cause = f"the field {field!r} is not text"
    raise (NotTextError if number == 1 else DataError)(f"{name}, line {number:,}: {cause}")
