"""The columns that lie beside the text in a table, and look like its labels."""

from contextlib import suppress
from pathlib import Path

from enuf.base.errors import EnufError
from enuf.data.formats import format_of
from enuf.data.inputs import Reading
from enuf.data.text.from_jsonl import parse_record, read_records

_ROWS = 10_000


def label_columns(path: Path | None, reading: Reading) -> list[str]:
    """Those named like labels, and then those with few values. A pipe cannot be read again."""
    if path is None or not path.is_file():
        return []
    columns: dict[str, list[str]] = {}
    with suppress(EnufError):  # a folder's first file may be one that was left out
        columns = _first_rows(path, reading)
    others = [name for name in columns if name.strip().lower() != reading.field.lower()]
    named = [name for name in others if name.lower() in ("label", "labels", "class", "target")]
    few = [name for name in others if 1 < len(set(columns[name])) <= len(columns[name]) / 5]
    return list(dict.fromkeys(named + few))


def _first_rows(path: Path, reading: Reading) -> dict[str, list[str]]:
    format = format_of(path, reading.format)
    columns: dict[str, list[str]] = {}
    if format.name == "jsonl":
        for line in next(read_records(path, reading.encoding), ([], ()))[0][:_ROWS]:
            for name, value in parse_record(line).items():
                if not isinstance(value, dict):
                    columns.setdefault(name, []).append(str(value))
        return columns
    if format.holds != "rows":
        return {}
    from enuf.data.text.from_tables import read_parts  # needs PyArrow

    table = next(read_parts(path, format, reading.field, reading.encoding, whole_rows=True))
    for name in table.names:
        with suppress(EnufError):
            columns[name] = table.texts(name)[:_ROWS]
    return columns
