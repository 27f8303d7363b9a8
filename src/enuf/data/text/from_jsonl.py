"""The text of a JSONL record."""

import orjson

from enuf.base.errors import DataError
from enuf.data.decoding import NotTextError


def text_of(line: str, field: str, name: str, number: int) -> str:
    try:
        record = orjson.loads(line)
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
        else:
            cause = f"the field {field!r} is not text"
    raise (NotTextError if number == 1 else DataError)(f"{name}, line {number:,}: {cause}")
