"""What every result shares."""

from dataclasses import dataclass, fields, is_dataclass
from typing import Any

UNLISTED = {"json": False}
"""The metadata of a field that is left out of the JSON."""
OPTIONAL = {"json": "if set"}
"""That of a field that is left out where it is None."""


@dataclass(frozen=True)
class Result:
    def to_dict(self) -> dict[str, Any]:
        """What the command prints with --json."""
        return _as_dict(self)


def _as_dict(record: Any) -> dict[str, Any]:
    listed = (each for each in fields(record) if each.metadata != UNLISTED)
    values = ((each, _plain(getattr(record, each.name))) for each in listed)
    return {each.name: it for each, it in values if it is not None or each.metadata != OPTIONAL}


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return _as_dict(value)
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return type(value)(map(_plain, value)) if type(value) in (list, tuple) else value
