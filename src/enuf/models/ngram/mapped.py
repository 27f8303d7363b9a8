"""A model that is mapped from a file pickles as that file's path."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import xxhash

from enuf.base.container import map_file
from enuf.base.errors import DataError
from enuf.base.files import PathName
from enuf.data.text.tokenizer import Tokenizer

_SAMPLES = 16
_SAMPLE_BYTES = 1 << 12


class MappedFile(NamedTuple):
    path: str
    fingerprint: int
    load: Callable[[str], Any]

    @classmethod
    def at(cls, path: PathName, load: Callable[[str], Any]) -> Self:
        return cls(str(Path(path).resolve()), _fingerprint(path), load)

    def is_unchanged(self) -> bool:
        with suppress(DataError):
            return _fingerprint(self.path) == self.fingerprint
        return False

    def reopen(self, tokenizer: Tokenizer) -> Any:
        if not self.is_unchanged():
            raise DataError(f"{self.path}: missing, or changed since its model was pickled")
        return replace(self.load(self.path), tokenizer=tokenizer)


def reduced(model: Any) -> tuple[Callable[..., Any], tuple[Any, ...]]:
    """`__reduce__` for a model with a `file`. Once that has changed, the n-grams are pickled."""
    if model.file is not None and model.file.is_unchanged():
        return model.file.reopen, (model.tokenizer,)
    return type(model), tuple(getattr(model, it.name) for it in fields(model) if it.name != "file")


def _fingerprint(path: PathName) -> int:
    """Of a few pieces of the file. The last holds an .enuf file's checksums."""
    data = map_file(path)
    ends = range(len(data), 0, -(len(data) // _SAMPLES + 1))
    pieces = (data[max(end - _SAMPLE_BYTES, 0) : end].data for end in ends)
    return xxhash.xxh3_64_intdigest(b"".join(pieces), len(data))
