"""What every result shares."""

from dataclasses import dataclass, fields, is_dataclass
from typing import Any

UNLISTED = {"json": False}
"""The metadata of a field that is left out of the JSON."""


@dataclass(frozen=True)
class Result:
    def to_dict(self) -> dict[str, Any]:
        """What the command prints with --json."""
        return _as_dict(self)


def _as_dict(record: Any) -> dict[str, Any]:
    listed = (field.name for field in fields(record) if field.metadata != UNLISTED)
    return {name: _plain(getattr(record, name)) for name in listed}


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return _as_dict(value)
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return type(value)(map(_plain, value)) if type(value) in (list, tuple) else value
